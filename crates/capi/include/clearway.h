/* The C interface of clearway: short, smooth paths for mobile robots, proved free of collision.
 *
 * Units are metres, radians and seconds, in the map's frame. Strings are UTF-8.
 * A null argument is an error unless it is said to be allowed. Inputs are copied.
 * A function with an `out` object sets it to null if it fails; otherwise the caller frees it.
 * After any status but CLEARWAY_OK, clearway_last_error() says where and why.
 */

#ifndef CLEARWAY_H
#define CLEARWAY_H

/* Generated from the Rust source: UPDATE_HEADER=1 cargo test -p clearway-capi */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether a path is smoothed. One that is not is proved clear and drivable all the same.
typedef enum clearway_smoothing {
  // All of it is.
  CLEARWAY_SMOOTHING_DONE,
  // The setting `smooth` is off.
  CLEARWAY_SMOOTHING_OFF,
  // The time limit passed first.
  CLEARWAY_SMOOTHING_TIME_LIMIT,
  // Somewhere no clear curve was found, so the searched path's corners remain there.
  CLEARWAY_SMOOTHING_NO_CLEAR_CURVE,
  // The smoothed path failed the last check.
  CLEARWAY_SMOOTHING_NOT_PROVED,
} clearway_smoothing;

// A robot and its settings. Each call that sets something overrides only what it names, and
// changes nothing if it fails.
typedef struct clearway_config clearway_config;

// A grid of costs, and where it lies.
typedef struct clearway_map clearway_map;

// A path, and what is known about it.
typedef struct clearway_plan clearway_plan;

// A map and a robot, prepared once for many queries. Threads may share it: queries run side by
// side, and an update waits for those under way.
typedef struct clearway_planner clearway_planner;

// A Nav2 plugin's state: its parameters, and a planner that follows a live costmap. Threads may
// share it. Requests take turns, and reading or setting its own parameters never waits for one.
typedef struct clearway_plugin clearway_plugin;

// How a call ended: 0, a negative code for the caller's or the library's fault, or the code of
// Nav2's `ComputePathToPose` action for a query that has no plan.
typedef int32_t clearway_status;

// The type of a value.
typedef int32_t clearway_kind;

// The value of a setting.
typedef struct clearway_value {
  // Its type.
  clearway_kind kind;
  // It as a number: 1 for true, 0 for false, and NaN for text.
  double number;
  // It as it is typed. This lasts until another value is read on this thread.
  const char *text;
} clearway_value;

// A position in metres.
typedef struct clearway_point {
  double x;
  double y;
} clearway_point;

// A parameter of a running Nav2 node.
typedef struct clearway_nav2_value {
  // The node's full name, such as `/global_costmap/global_costmap`.
  const char *node;
  // The parameter's, such as `inflation_layer.inflation_radius`.
  const char *name;
  // Its value as ROS prints it: `0.550000`, `true` or `[static_layer, inflation_layer]`.
  const char *value;
} clearway_nav2_value;

// A position in metres, and a heading in radians anticlockwise from the x axis.
typedef struct clearway_pose {
  double x;
  double y;
  double yaw;
} clearway_pose;

// Where a grid's cells lie. Cell (col, row) is at index `row * cols + col`, and row 0 has the
// lowest y, as in a Nav2 costmap or a ROS occupancy grid.
typedef struct clearway_grid {
  // The width in cells.
  size_t cols;
  // The height in cells.
  size_t rows;
  // The side of a cell in metres.
  double resolution;
  // The outer corner of cell (0, 0), and the direction of its row.
  struct clearway_pose origin;
} clearway_grid;

// What a plan holds.
typedef struct clearway_plan_info {
  // The path, which lasts until the plan is freed. Between two poses the robot moves in a
  // straight line and turns the short way; that motion is what is proved clear.
  const struct clearway_pose *poses;
  // How many poses there are.
  size_t pose_count;
  // The distance that the robot's origin travels.
  double length;
  // A proved lower bound on the clearance between body and obstacles.
  double min_clearance;
  // Where the robot's origin is when the clearance is least.
  struct clearway_point tightest;
  // How far from the goal it ends: 0 unless the `goal_tolerance` setting was needed.
  double goal_offset;
  // The length of a first stretch that leads out from too close to an obstacle, or 0.
  double escape_length;
  // Whether the time limit ended the work early. The path is proved clear all the same.
  bool cut_short;
  // Whether `clearway_planner_replan` kept the current path, with a new join to it.
  bool kept;
  // Whether the path is smoothed, or why not.
  enum clearway_smoothing smoothing;
  // Whether no obstacle is near enough to be measured, so that `min_clearance` is only a limit.
  bool in_the_open;
} clearway_plan_info;

// Asked often, on the calling thread, whether to give up. It must be quick, and must not throw or
// call clearway. Null is allowed.
typedef bool (*clearway_is_cancelled)(void *context);

// A place to start from, pass or reach.
typedef struct clearway_target {
  // Where it is.
  struct clearway_pose pose;
  // Ignore the yaw, and take whichever heading suits the path.
  bool any_heading;
} clearway_target;

// One request for a path. Fill it with zeros, then set what is needed.
typedef struct clearway_query {
  // Where the robot is.
  struct clearway_target start;
  // Where it must end.
  struct clearway_target goal;
  // What it must pass through on the way, in order. Null is allowed if there is nothing.
  const struct clearway_target *via;
  // How many via points there are.
  size_t via_count;
  // Whether to give up. Null is allowed.
  clearway_is_cancelled is_cancelled;
  // Passed to `is_cancelled`.
  void *context;
} clearway_query;

// The verdict on a path.
typedef struct clearway_verdict {
  // Whether the whole motion is proved to keep the margin from every obstacle.
  bool is_clear;
  // Whether the robot's drive can make every move.
  bool is_drivable;
  // A proved lower bound on the clearance between body and obstacles.
  double min_clearance;
  // Where the robot's origin is when the clearance is least.
  struct clearway_point tightest;
  // The distance that the robot's origin travels.
  double length;
  // Whether no obstacle is near enough to be measured, so that `min_clearance` is only a limit.
  bool in_the_open;
  // The index of the first pose that the robot cannot reach clear of obstacles, or the number of
  // poses if the path is clear.
  size_t first_blocked;
  // The index of the first pose that the drive cannot reach from the one before, or the number of
  // poses if the path is drivable.
  size_t first_undrivable;
} clearway_verdict;

// A ROS parameter.
typedef struct clearway_parameter {
  // Its name. That of a plugin's own parameter lacks the plugin's name and the dot.
  const char *name;
  // Its value as ROS prints it: `0.55`, `true` or `[static_layer, inflation_layer]`.
  const char *value;
} clearway_parameter;

// One row of the table of settings. Its strings are static.
typedef struct clearway_setting {
  // Its key in the settings file.
  const char *name;
  // What it means, with its unit.
  const char *doc;
} clearway_setting;

// The narrowest place on the widest way to somewhere that the robot cannot reach.
typedef struct clearway_bottleneck {
  // Its middle.
  struct clearway_point at;
  // The distance between the obstacles on its two sides.
  double width;
  // The robot's width with its margin on both sides. A polygon may need more than this to turn.
  double robot_width;
} clearway_bottleneck;

// A rectangle of new costs.
typedef struct clearway_patch {
  // Its lowest column on the map.
  size_t col;
  // Its lowest row on the map.
  size_t row;
  // Its width in cells.
  size_t cols;
  // Its height in cells.
  size_t rows;
  // The cost of its first cell, followed by the rest of that row.
  const uint8_t *costs;
  // Cells from one of its rows to the next: `cols`, or the width of a costmap that it is part of.
  size_t stride;
} clearway_patch;

// True or false.
#define CLEARWAY_BOOL 0

// A whole number.
#define CLEARWAY_INTEGER 1

// A real number.
#define CLEARWAY_REAL 2

// A word or a list. A setting that is not set is the word `none`.
#define CLEARWAY_TEXT 3

// The call did what was asked.
#define CLEARWAY_OK 0

// An argument is null, not finite or out of range.
#define CLEARWAY_BAD_ARGUMENT -1

// A file is missing, or does not hold what it should.
#define CLEARWAY_BAD_FILE -2

// A fault in clearway itself. Free the planner that met it.
#define CLEARWAY_INTERNAL_ERROR -3

// The caller's `is_cancelled` returned true.
#define CLEARWAY_CANCELLED 200

// The start is not on the map.
#define CLEARWAY_START_OUTSIDE_MAP 203

// The goal, or a via point, is not on the map.
#define CLEARWAY_GOAL_OUTSIDE_MAP 204

// The robot cannot stand at the start.
#define CLEARWAY_START_BLOCKED 205

// The robot cannot stand at the goal, or at a via point.
#define CLEARWAY_GOAL_BLOCKED 206

// The `time_limit` setting passed before any path was found.
#define CLEARWAY_TIMEOUT 207

// No passage that the robot fits through leads to the goal, or none was found and proved. The
// message says which.
#define CLEARWAY_NO_PATH 208

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The default settings, and no robot yet.
clearway_status clearway_config_new(struct clearway_config **out);

// A copy, on which to try several changes that must all hold.
clearway_status clearway_config_copy(const struct clearway_config *config,
                                     struct clearway_config **out);

// Reads any setting that `clearway_setting_at` lists.
clearway_status clearway_config_get(const struct clearway_config *config,
                                    const char *name,
                                    struct clearway_value *out);

// Sets any key of the settings file to a value as it is typed: ("drive", "omni"),
// ("smooth", "false"), ("keepout", "none"), ("footprint", "[[0.5, 0.2], [0.5, -0.2], [-0.3, 0]]").
clearway_status clearway_config_set(struct clearway_config *config,
                                    const char *name,
                                    const char *value);

// Sets a key of the settings file to a number: `("radius", 0.22)`, `("time_limit", 0.05)`.
clearway_status clearway_config_set_number(struct clearway_config *config,
                                           const char *name,
                                           double value);

// Makes the robot a polygon with these corners, in its own frame: x forwards, y to the left.
clearway_status clearway_config_set_footprint(struct clearway_config *config,
                                              const struct clearway_point *corners,
                                              size_t count);

// Takes what a clearway settings file names.
clearway_status clearway_config_load(struct clearway_config *config, const char *path);

// Takes the robot, its drive and the preferences from a Nav2 parameter file. It fails if something
// that bears on safety cannot be taken, unless that has been set before.
clearway_status clearway_config_load_nav2_params(struct clearway_config *config, const char *path);

// As `clearway_config_load_nav2_params`, from the values of running nodes. Whatever has been set
// by name, or by a settings file, is left as it is.
clearway_status clearway_config_set_nav2_values(struct clearway_config *config,
                                                const struct clearway_nav2_value *values,
                                                size_t count);

// What became of the latest Nav2 parameters, one line an entry: what to look into, what was taken
// and what was ignored. It is never null, and lasts until more are taken or `config` is freed.
const char *clearway_config_nav2_report(const struct clearway_config *config);

// Frees a configuration. Planners made from it live on. Null is allowed.
void clearway_config_free(struct clearway_config *config);

// Copies a Nav2 costmap: 0 is free, up to 252 soft, 253 closed to the robot's origin, 254 an
// obstacle and 255 unknown.
clearway_status clearway_map_from_costs(const struct clearway_grid *grid,
                                        const uint8_t *costs,
                                        struct clearway_map **out);

// Copies a ROS occupancy grid: 0 is free, 100 an obstacle, -1 unknown, and values between soft.
clearway_status clearway_map_from_occupancy(const struct clearway_grid *grid,
                                            const int8_t *occupancy,
                                            struct clearway_map **out);

// Reads a ROS map's YAML file and its image, or a MovingAI `.map`.
clearway_status clearway_map_open(const char *path, struct clearway_map **out);

// Lays a Nav2 keepout mask over the map, so that no part of the robot enters its zones.
clearway_status clearway_map_add_keepout(struct clearway_map *map, const struct clearway_map *mask);

// Says how a costmap was inflated, with the three numbers of Nav2's inflation layer. A planner then
// heeds only the costs that those do not explain, which makes updates quicker and paths smoother.
clearway_status clearway_map_set_inflation(struct clearway_map *map,
                                           double inscribed_radius,
                                           double inflation_radius,
                                           double cost_scaling_factor);

// Frees a map. Planners made from it live on. Null is allowed.
void clearway_map_free(struct clearway_map *map);

// Describes a plan.
clearway_status clearway_plan_describe(const struct clearway_plan *plan,
                                       struct clearway_plan_info *out);

// Frees a plan and its poses. Null is allowed.
void clearway_plan_free(struct clearway_plan *plan);

// Prepares a planner. The configuration must have a `radius` or a `footprint`. A keepout filter
// in Nav2's parameters needs its mask, there or on the map, or `none` as the setting `keepout`.
clearway_status clearway_planner_new(const struct clearway_map *map,
                                     const struct clearway_config *config,
                                     struct clearway_planner **out);

// As `clearway_planner_new`, but it returns as soon as `is_cancelled(context)` is true. The work
// then runs to its end on another thread, and is thrown away.
clearway_status clearway_planner_new_unless(const struct clearway_map *map,
                                            const struct clearway_config *config,
                                            clearway_is_cancelled is_cancelled,
                                            void *context,
                                            struct clearway_planner **out);

// Gives a planner another robot and settings, as when a load is picked up. It keeps its map, and
// its distance field if that still serves. Nothing is changed if the call fails.
clearway_status clearway_planner_reconfigure(const struct clearway_planner *planner,
                                             const struct clearway_config *config);

// Plans a path, and proves it clear. Without one, the status is Nav2's code for the reason.
clearway_status clearway_planner_plan(const struct clearway_planner *planner,
                                      const struct clearway_query *query,
                                      struct clearway_plan **out);

// As `clearway_planner_plan`, for a robot that is following the path `current`. What is left of
// that is kept, or led round what now blocks it, unless a new route is clearly better.
clearway_status clearway_planner_replan(const struct clearway_planner *planner,
                                        const struct clearway_pose *current,
                                        size_t count,
                                        const struct clearway_query *query,
                                        struct clearway_plan **out);

// Smooths a path from anywhere. Stretches that are not clear are planned anew.
clearway_status clearway_planner_smooth(const struct clearway_planner *planner,
                                        const struct clearway_pose *poses,
                                        size_t count,
                                        struct clearway_plan **out);

// As `clearway_planner_smooth`, but it gives up once `is_cancelled(context)` is true.
clearway_status clearway_planner_smooth_unless(const struct clearway_planner *planner,
                                               const struct clearway_pose *poses,
                                               size_t count,
                                               clearway_is_cancelled is_cancelled,
                                               void *context,
                                               struct clearway_plan **out);

// Validates a path from anywhere on the map as it is now. One that collides is no error: see
// `is_clear`.
clearway_status clearway_planner_check(const struct clearway_planner *planner,
                                       const struct clearway_pose *poses,
                                       size_t count,
                                       struct clearway_verdict *out);

// Frees a planner, which no thread may be using. Its plans live on. Null is allowed.
void clearway_planner_free(struct clearway_planner *planner);

// Makes the state of the plugin `name`, from the parameters that are written under that name. A
// planner also takes those of Nav2's own planners, such as `tolerance`. Any other gets a note.
clearway_status clearway_plugin_new(const char *name,
                                    bool is_planner,
                                    const struct clearway_parameter *parameters,
                                    size_t count,
                                    struct clearway_plugin **out);

// Reads a setting. `radius`, `footprint`, `margin` and `clearance` are the word `auto` while they
// follow the costmap.
clearway_status clearway_plugin_get(const struct clearway_plugin *plugin,
                                    const char *name,
                                    struct clearway_value *out);

// Changes settings from the next request on: all of them or, if one is bad, none. With `only_check`
// none is changed either way. Names that are not settings are passed over.
clearway_status clearway_plugin_set(const struct clearway_plugin *plugin,
                                    const struct clearway_parameter *parameters,
                                    size_t count,
                                    bool only_check);

// Takes all the parameters of the costmap's node, for its padding and its inflation.
clearway_status clearway_plugin_set_costmap_parameters(const struct clearway_plugin *plugin,
                                                       const struct clearway_parameter *parameters,
                                                       size_t count);

// Takes the costmap's footprint, in the robot's frame. Nav2's 16 corners for a radius become a
// disc again. A published footprint `is_padded`. One that is no outline fails the next request.
clearway_status clearway_plugin_set_footprint(const struct clearway_plugin *plugin,
                                              const struct clearway_point *corners,
                                              size_t count,
                                              bool is_padded);

// Copies what is new in the costmap and does no more, so its lock need be held only for this. If the
// call fails, so do requests, until a good costmap is given. `inscribed_radius` is the one that the
// costmap was inflated with, and matters only if its parameters have been given.
clearway_status clearway_plugin_set_costs(const struct clearway_plugin *plugin,
                                          const struct clearway_grid *grid,
                                          const uint8_t *costs,
                                          double inscribed_radius);

// Does now what the next request would have to do first.
clearway_status clearway_plugin_prepare(const struct clearway_plugin *plugin);

// As `clearway_planner_replan` on the latest costmap, from the latest path to the same goal. A goal
// off the map is refused, whatever the tolerance.
clearway_status clearway_plugin_plan(const struct clearway_plugin *plugin,
                                     const struct clearway_query *query,
                                     struct clearway_plan **out);

// As `clearway_planner_smooth` on the latest costmap, within `seconds` if that is above 0.
clearway_status clearway_plugin_smooth(const struct clearway_plugin *plugin,
                                       const struct clearway_pose *poses,
                                       size_t count,
                                       double seconds,
                                       struct clearway_plan **out);

// What there is to log since the last call, a line each. It is never null, and lasts until the next
// call on this thread.
const char *clearway_plugin_take_notes(const struct clearway_plugin *plugin);

// Frees a plugin's state, which no thread may be using. Its plans live on. Null is allowed.
void clearway_plugin_free(struct clearway_plugin *plugin);

// Whether there is a setting with this index, counting from 0. If so, `out` gets it. The robot's
// `radius`, `footprint` and `drive` come first. Null is allowed.
bool clearway_setting_at(size_t index, struct clearway_setting *out);

// Where and why this thread's latest failed call failed, in UTF-8. It is never null, and lasts
// until another call fails on this thread.
const char *clearway_last_error(void);

// Whether this thread's latest failed call was a query whose way would open for a narrower robot.
// If so, `out` gets the place where it is shut. Null is allowed.
bool clearway_last_bottleneck(struct clearway_bottleneck *out);

// The library's version, such as "0.1.0".
const char *clearway_version(void);

// Makes `map` the planner's map, as when a costmap arrives whole. Only what differs is redone,
// also if it has rolled by whole cells. Nothing is changed if the call fails.
clearway_status clearway_planner_set_map(const struct clearway_planner *planner,
                                         const struct clearway_map *map);

// Overwrites a rectangle of the map, and redoes only what depends on it. Nothing is changed if
// the call fails.
clearway_status clearway_planner_set_patch(const struct clearway_planner *planner,
                                           const struct clearway_patch *patch);

// Makes an obstacle of the cell under each point of a scan, given in the map's frame. Points that
// are off the map or not finite, as a scanner's misses are, change nothing.
clearway_status clearway_planner_add_points(const struct clearway_planner *planner,
                                            const struct clearway_point *points,
                                            size_t count);

// Undoes `clearway_planner_add_points` for the cell under each point: it gets back what it held
// before. So a wall or a keepout zone is never erased, nor what has been written since.
clearway_status clearway_planner_remove_points(const struct clearway_planner *planner,
                                               const struct clearway_point *points,
                                               size_t count);

// As `clearway_planner_remove_points`, for every point that was added.
clearway_status clearway_planner_clear_points(const struct clearway_planner *planner);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CLEARWAY_H */
