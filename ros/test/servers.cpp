// The plugins in Nav2's real servers, called as a user's nodes would call them.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <geometry_msgs/msg/polygon.hpp>
#include <nav2_msgs/action/compute_path_through_poses.hpp>
#include <nav2_msgs/action/follow_path.hpp>
#include <nav2_msgs/action/smooth_path.hpp>

#include "stack.hpp"

namespace clearway_nav2::test {
namespace {

using nav2_msgs::action::ComputePathThroughPoses;
using nav2_msgs::action::FollowPath;
using nav2_msgs::action::SmoothPath;
using Code = ComputePathToPose::Result;
using namespace std::chrono_literals;

constexpr double kCell = 0.05, kRadius = 0.22, kPadding = 0.01;
const std::string kPlanner = "planner_server", kSmoother = "smoother_server";

struct Box {
  double left, bottom, right, top;

  double distance(Pose to) const {
    return std::hypot(std::max({left - to.x, 0.0, to.x - right}),
                      std::max({bottom - to.y, 0.0, to.y - top}));
  }
};

// A room of 12 x 8 m. A wall in its middle has a gap of 1.8 m at either end, and a closet is shut.
const Box kWall{5.8, 2, 6.2, 6};
const std::vector<Box> kRoom{
    kWall,           {0, 0, 12, 0.2},  {0, 7.8, 12, 8}, {0, 0, 0.2, 8}, {11.8, 0, 12, 8},
    {9.8, 6, 10, 8}, {9.8, 5.8, 12, 6}};
const Pose kStart{2, 4, 0}, kGoal{10, 4, 1.5}, kInCloset{11, 7};

// Nav2's stock parameters, but for the line that names the plugin, and a quicker costmap.
const std::string kParameters = R"(
planner_server:
  ros__parameters:
    costmap_update_timeout: 60.0
    planner_plugins: [GridBased, NavFn]
    GridBased:
      plugin: "clearway_nav2::Planner"
      tolerance: 0.5
      use_astar: false
      allow_unknown: true
    NavFn: {plugin: "nav2_navfn_planner::NavfnPlanner"}
global_costmap:
  global_costmap:
    ros__parameters:
      update_frequency: 20.0
      publish_frequency: 10.0
      always_send_full_costmap: true
      robot_radius: 0.22
      resolution: 0.05
      track_unknown_space: true
      plugins: [static_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer", subscribe_to_updates: true}
      inflation_layer:
        plugin: "nav2_costmap_2d::InflationLayer"
        inflation_radius: 0.7
        cost_scaling_factor: 3.0
smoother_server:
  ros__parameters:
    transform_tolerance: 1.0
    smoother_plugins: [clearway]
    clearway: {plugin: "clearway_nav2::Smoother"}
controller_server:
  ros__parameters:
    enable_stamped_cmd_vel: true
    costmap_update_timeout: 60.0
    failure_tolerance: 2.0
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController"
      transform_tolerance: 1.0
local_costmap:
  local_costmap:
    ros__parameters:
      rolling_window: true
      width: 4
      height: 4
      resolution: 0.05
      robot_radius: 0.22
      plugins: [static_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer", subscribe_to_updates: true}
      inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer"}
)";

std::string for_costmap(const std::string& parameters) {
  return "global_costmap: {global_costmap: {ros__parameters: {" + parameters + "}}}";
}

double distance(Pose a, Pose b) { return std::hypot(a.x - b.x, a.y - b.y); }

double clearance(Pose pose, const std::vector<Box>& boxes) {
  double least = std::numeric_limits<double>::infinity();
  for (const auto& box : boxes) least = std::min(least, box.distance(pose));
  return least;
}

// The least distance from the robot's centre to `boxes`.
double clearance(const Path& path, const std::vector<Box>& boxes = kRoom) {
  EXPECT_FALSE(path.poses.empty());
  double least = std::numeric_limits<double>::infinity();
  for (const auto& pose : path.poses) least = std::min(least, clearance(pose_of(pose), boxes));
  return least;
}

bool passes_above_wall(const Path& path) {
  EXPECT_FALSE(path.poses.empty());
  return std::any_of(path.poses.begin(), path.poses.end(),
                     [](const auto& pose) { return pose.pose.position.y > kWall.top; });
}

// The sum of the changes in the direction of travel.
double turning(const Path& path) {
  double total = 0, before = NAN;
  for (size_t index = 1; index < path.poses.size(); ++index) {
    const Pose from = pose_of(path.poses[index - 1]), to = pose_of(path.poses[index]);
    if (distance(from, to) < 1e-6) continue;
    const double direction = std::atan2(to.y - from.y, to.x - from.x);
    if (!std::isnan(before)) total += std::abs(std::remainder(direction - before, 2 * M_PI));
    before = direction;
  }
  return total;
}

class Servers : public testing::Test, public Stack {
 protected:
  // Returns the path of the map's YAML file.
  std::string draw(const std::string& name, const std::vector<Box>& boxes, int cols = 240,
                   int rows = 160) {
    std::string image = "P5 " + std::to_string(cols) + " " + std::to_string(rows) + " 255\n";
    for (int row = rows - 1; row >= 0; --row) {
      for (int col = 0; col < cols; ++col) {
        image += clearance({(col + 0.5) * kCell, (row + 0.5) * kCell}, boxes) > 0 ? '\xfe' : '\0';
      }
    }
    return write(name + ".yaml", "{image: '" + write(name + ".pgm", image) +
                                     "', resolution: 0.05, origin: [0, 0, 0], negate: 0, "
                                     "occupied_thresh: 0.65, free_thresh: 0.2}");
  }

  void start_planner(const std::string& changes = "") {
    if (!map()) serve_map(draw("room", kRoom));
    launch("nav2_planner", "planner_server", kPlanner, {kParameters, changes});
    bring_up(kPlanner);
    settle();
  }

  bool has_logged(const std::string& text, const std::string& server = kPlanner) {
    return log_of(server).find(text) != std::string::npos;
  }

  void publish_footprint(const std::vector<Pose>& corners) {
    geometry_msgs::msg::Polygon outline;
    for (const auto& corner : corners)
      outline.points.emplace_back().set__x(corner.x).set__y(corner.y);
    publish("global_costmap/footprint", outline);
    settle();
  }

  void change(const std::string& node, const rclcpp::Parameter& parameter) {
    const auto result = set(node, {parameter});
    EXPECT_TRUE(result.successful) << result.reason;
    settle();
  }

  // Follows clearway's paths from where the robot is, planning again every second as Nav2 does.
  void drive_to(Pose goal, const std::function<void()>& before_each_plan) {
    launch("nav2_controller", "controller_server", "controller_server",
           {kParameters, controller_changes_});
    bring_up("controller_server");
    ComputePathToPose::Goal request;
    request.goal = stamped(goal);
    request.planner_id = "GridBased";
    wait_until("the robot at its goal", [&] {
      before_each_plan();
      FollowPath::Goal order;
      order.path = act<ComputePathToPose>("compute_path_to_pose", request).path;
      if (order.path.poses.empty()) throw std::runtime_error("there is no path");
      const auto end = action<FollowPath>("follow_path")
                           ->async_get_result(send<FollowPath>("follow_path", order));
      if (end.wait_for(1s) != std::future_status::ready) return false;
      EXPECT_EQ(end.get().code, rclcpp_action::ResultCode::SUCCEEDED);
      return true;
    });
    // The default tolerances of Nav2's goal checker, and a step of the simulation.
    EXPECT_LT(distance(robot(), goal), 0.3);
    EXPECT_LT(std::abs(std::remainder(robot().yaw - goal.yaw, 2 * M_PI)), 0.35);
    watch_robot({});
  }

  void TearDown() override {
    watch_robot({});
    if (!HasFailure()) return;
    for (const auto& name : {kPlanner, kSmoother, std::string("controller_server")}) {
      std::cout << log_of(name);
    }
  }

  // Parameters that win over the usual ones in the controller_server.
  std::string controller_changes_;
};

TEST_F(Servers, PlanWithOneLineChanged) {
  start_planner();
  // The map is prepared before anyone asks.
  wait_until("preparing", [&] { return has_logged("a disc of radius 0.220 m"); });
  EXPECT_TRUE(has_logged("margin of 0.010 m and a preferred clearance of 0.470 m"));
  EXPECT_TRUE(has_logged("ignored GridBased.use_astar"));
  const auto result = plan(kStart, kGoal);
  ASSERT_EQ(result.error_code, Code::NONE);
  EXPECT_EQ(result.path.header.frame_id, "map");
  EXPECT_EQ(result.path.poses.back().header, result.path.header);
  EXPECT_EQ(result.path.poses.front().pose, stamped(kStart).pose);
  EXPECT_EQ(distance(pose_of(result.path.poses.back()), kGoal), 0);
  EXPECT_NEAR(pose_of(result.path.poses.back()).yaw, kGoal.yaw, 1e-9);
  EXPECT_GT(clearance(result.path), 2 * kRadius);
}

TEST_F(Servers, PlanOnAMapThatArrivesLate) {
  launch("nav2_planner", "planner_server", kPlanner, {kParameters});
  bring_up(kPlanner);
  serve_map(draw("room", kRoom));
  settle();
  EXPECT_GT(clearance(plan(kStart, kGoal).path), kRadius);
}

TEST_F(Servers, FailWithNav2sCodes) {
  start_planner();
  EXPECT_EQ(plan({-1, 4}, kGoal).error_code, Code::START_OUTSIDE_MAP);
  EXPECT_EQ(plan({6, 4}, kGoal).error_code, Code::START_OCCUPIED);
  EXPECT_EQ(plan(kStart, kInCloset).error_code, Code::NO_VALID_PATH);
  EXPECT_TRUE(has_logged("no passage that the robot fits through"));
  EXPECT_EQ(plan(kStart, {NAN, 4}).error_code, Code::UNKNOWN);
  EXPECT_EQ(plan(kStart, {1e300, 4}).error_code, Code::GOAL_OUTSIDE_MAP);

  // A goal in the wall is within `tolerance` of the floor.
  const auto near = plan(kStart, {6, 4});
  ASSERT_EQ(near.error_code, Code::NONE);
  EXPECT_LE(distance(pose_of(near.path.poses.back()), {6, 4}), 0.5);
  change(kPlanner, {"GridBased.goal_tolerance", 0.0});
  EXPECT_EQ(plan(kStart, {6, 4}).error_code, Code::GOAL_OCCUPIED);
  change(kPlanner, {"GridBased.goal_tolerance", 5.0});
  EXPECT_EQ(plan(kStart, {-0.1, 4}).error_code, Code::GOAL_OUTSIDE_MAP);
  change(kPlanner, {"GridBased.time_limit", 0.0});
  EXPECT_EQ(plan(kStart, kGoal).error_code, Code::TIMEOUT);
}

TEST_F(Servers, ChangeSettingsAllOrNothing) {
  start_planner();
  EXPECT_EQ(get(kPlanner, "GridBased.goal_tolerance"), rclcpp::ParameterValue(0.5));
  EXPECT_EQ(get(kPlanner, "GridBased.smoothing_iterations").get_type(), rclcpp::PARAMETER_INTEGER);
  EXPECT_EQ(get(kPlanner, "GridBased.allow_unknown"), rclcpp::ParameterValue(true));
  EXPECT_EQ(get(kPlanner, "GridBased.margin"), rclcpp::ParameterValue("auto"));

  // A margin of 0.8 m would shut both gaps.
  const auto refusal = set(kPlanner, {{"GridBased.margin", 0.8}, {"GridBased.neighbours", 5}});
  EXPECT_FALSE(refusal.successful);
  EXPECT_NE(refusal.reason.find("give 4 or 8"), std::string::npos) << refusal.reason;
  EXPECT_FALSE(set(kPlanner, {{"GridBased.margin", std::nan("")}}).successful);
  EXPECT_FALSE(set(kPlanner, {{"GridBased.margin", rclcpp::ParameterValue()}}).successful);
  EXPECT_FALSE(set(kPlanner, {{"GridBased.footprint", "[[0, 0], [1, 1]]"}}).successful);
  EXPECT_EQ(plan(kStart, kGoal).error_code, Code::NONE);
  change(kPlanner, {"GridBased.margin", 0.8});
  EXPECT_EQ(plan(kStart, kGoal).error_code, Code::NO_VALID_PATH);

  // A setting outlives a cleanup.
  ASSERT_TRUE(change_state(kPlanner, Transition::TRANSITION_DEACTIVATE));
  ASSERT_TRUE(change_state(kPlanner, Transition::TRANSITION_CLEANUP));
  bring_up(kPlanner);
  settle();
  EXPECT_EQ(plan(kStart, kGoal).error_code, Code::NO_VALID_PATH);
  change(kPlanner, {"GridBased.margin", "auto"});
  EXPECT_EQ(plan(kStart, kGoal).error_code, Code::NONE);

  ASSERT_TRUE(change_state(kPlanner, Transition::TRANSITION_DEACTIVATE));
  ASSERT_TRUE(change_state(kPlanner, Transition::TRANSITION_CLEANUP));
  EXPECT_EQ(stop(kPlanner), 0);
}

TEST_F(Servers, RefuseToStartWithABadParameter) {
  launch("nav2_planner", "planner_server", kPlanner,
         {kParameters, "planner_server: {ros__parameters: {GridBased: {margin: -1.0}}}"});
  EXPECT_FALSE(change_state(kPlanner, Transition::TRANSITION_CONFIGURE));
  EXPECT_TRUE(has_logged("GridBased.margin: margin is -1; give a number from 0"));
  EXPECT_EQ(stop(kPlanner), 0);
}

TEST_F(Servers, FollowTheCostmapsRobot) {
  start_planner();
  change(kCostmap, {"robot_radius", 0.3});
  change(kCostmap, {"footprint_padding", 0.1});
  change(kCostmap, {"inflation_layer.inflation_radius", 0.6});
  EXPECT_GT(clearance(plan(kStart, kGoal).path), 0.4);
  EXPECT_TRUE(has_logged("0.300 m, with a margin of 0.100 m and a preferred clearance of 0.200 m"));

  // This cart's bounding circle fits neither gap.
  publish_footprint({{1.0, 0.3}, {-1.0, 0.3}, {-1.0, -0.3}, {1.0, -0.3}});
  EXPECT_EQ(plan(kStart, kGoal).error_code, Code::NONE);
  EXPECT_TRUE(has_logged("a polygon of 4 corners"));
  publish_footprint({{0.9, 0.9}, {-0.9, 0.9}, {-0.9, -0.9}, {0.9, -0.9}});
  EXPECT_EQ(plan(kStart, kGoal).error_code, Code::NO_VALID_PATH);

  publish_footprint({{0.3, 0.3}, {-0.3, -0.2}, {-0.3, 0.3}, {0.4, -0.3}});
  EXPECT_EQ(plan(kStart, kGoal).error_code, Code::UNKNOWN);
  EXPECT_TRUE(has_logged("cross"));
  publish_footprint({{0.3, 0.3}, {-0.3, 0.3}, {-0.3, -0.3}, {0.3, -0.3}});
  EXPECT_EQ(plan(kStart, kGoal).error_code, Code::NONE);
}

TEST_F(Servers, PassThroughPoses) {
  start_planner();
  ComputePathThroughPoses::Goal request;
  const std::vector<Pose> places{{4, 7, 0}, {8, 1, -1}, kGoal};
  for (const auto& place : places) request.goals.push_back(stamped(place));
  request.start = stamped(kStart);
  request.use_start = true;
  request.planner_id = "GridBased";
  const auto path = act<ComputePathThroughPoses>("compute_path_through_poses", request).path;
  EXPECT_GT(clearance(path), kRadius);
  auto next = path.poses.begin();
  for (const auto& place : places) {
    next = std::find_if(next, path.poses.end(),
                        [&](const auto& pose) { return distance(pose_of(pose), place) == 0; });
    EXPECT_NE(next, path.poses.end());
  }
}

TEST_F(Servers, KeepARouteUntilAnotherIsClearlyBetter) {
  start_planner();
  change(kPlanner, {"GridBased.replan_saving", 1.5});
  const Pose start{2, 3.3}, goal{9, 4}, lower_gap{6, 1.1}, upper_gap{6, 6.9};
  move_box(lower_gap, 1.6);
  EXPECT_TRUE(passes_above_wall(plan(start, goal).path));
  // The lower way opens. It is shorter, but not by enough to change to it.
  move_box(kInCloset, 0.3);
  EXPECT_FALSE(passes_above_wall(plan(start, {9.2, 4}).path));
  EXPECT_TRUE(passes_above_wall(plan(start, goal).path));
  move_box(upper_gap, 1.6);
  EXPECT_FALSE(passes_above_wall(plan(start, goal).path));
}

TEST_F(Servers, LeadTheRobotOutOfAnObstacle) {
  start_planner();
  const double depth = 0.12;
  for (const double yaw : {0.0, M_PI / 2, M_PI}) {
    const auto result = plan({kWall.left - kRadius + depth, 4, yaw}, kGoal);
    ASSERT_EQ(result.error_code, Code::NONE);
    EXPECT_GT(clearance(result.path), kRadius - depth - 1e-3);
  }
  publish_footprint({{0.4, 0.25}, {-0.4, 0.25}, {-0.4, -0.25}, {0.4, -0.25}});
  EXPECT_EQ(plan({kWall.left - 0.4 + depth, 4, 0}, kGoal).error_code, Code::NONE);
  EXPECT_EQ(plan({kWall.left - 0.25 + depth, 4, M_PI / 2}, kGoal).error_code, Code::NONE);
}

TEST_F(Servers, KeepOutOfAFiltersZones) {
  const Box zone{5, 6, 7, 8};
  launch("nav2_map_server", "map_server", "mask_server",
         {"mask_server: {ros__parameters: {topic_name: filter_mask, yaml_filename: '" +
          draw("mask", {zone}) + "'}}"});
  launch("nav2_map_server", "costmap_filter_info_server", "info_server",
         {"info_server: {ros__parameters: {mask_topic: /filter_mask}}"});
  bring_up("mask_server");
  bring_up("info_server");
  start_planner(
      for_costmap("filters: [keepout], keepout: {filter_info_topic: /costmap_filter_info,"
                  " plugin: 'nav2_costmap_2d::KeepoutFilter'}"));
  wait_until("the mask", [&] { return has_logged("Received filter mask"); });
  settle();
  const auto path = plan({2, 7}, {9, 7}).path;
  EXPECT_GT(clearance(path, {zone}), kRadius);
  EXPECT_GT(clearance(path), kRadius);
}

TEST_F(Servers, FollowARollingWindow) {
  place_robot({3, 4});
  start_planner(for_costmap("rolling_window: true, width: 8, height: 8"));
  EXPECT_EQ(plan(robot(), kGoal).error_code, Code::GOAL_OUTSIDE_MAP);
  for (const Pose pose : {Pose{4.33, 4.2}, Pose{4.71, 3.87}, Pose{5.02, 4.4}}) {
    place_robot(pose);
    settle();
    EXPECT_GT(clearance(plan(pose, {7.5, 4}).path), kRadius);
  }
}

TEST_F(Servers, CancelAPlanUnderWay) {
  // Theta* with no heuristic takes many seconds to cross this.
  serve_map(draw("field", {{70, 5, 71, 145}}, 3000, 3000));
  start_planner(
      "planner_server: {ros__parameters: {GridBased: {planner: theta, heuristic_weight: 0}}}\n" +
      for_costmap("publish_frequency: 0.0"));
  const std::string name = "compute_path_to_pose";
  ComputePathToPose::Goal request;
  request.goal = stamped({140, 140});
  request.planner_id = "GridBased";
  ASSERT_EQ(plan({1, 1}, {2, 2}).error_code, Code::NONE);
  const auto handle = send<ComputePathToPose>(name, request);
  const auto end = action<ComputePathToPose>(name)->async_get_result(handle);
  // The server itself would see a cancel that came before the plugin was called.
  std::this_thread::sleep_for(200ms);
  action<ComputePathToPose>(name)->async_cancel_goal(handle);
  EXPECT_EQ(await(name, end).code, rclcpp_action::ResultCode::CANCELED);
  EXPECT_EQ(plan({1, 1}, {2, 2}).error_code, Code::NONE);
}

TEST_F(Servers, SmoothAnotherPlannersPath) {
  launch("nav2_smoother", "smoother_server", kSmoother, {kParameters});
  bring_up(kSmoother);
  SmoothPath::Goal request;
  request.path.poses = {stamped(kStart), stamped(kGoal)};
  request.max_smoothing_duration = rclcpp::Duration(kPatience);
  request.check_for_collisions = true;
  const auto smooth = [&] { return act<SmoothPath>("smooth_path", request); };
  EXPECT_EQ(smooth().error_code, SmoothPath::Result::FAILED_TO_SMOOTH_PATH);
  EXPECT_TRUE(has_logged("footprint_topic", kSmoother));

  place_robot({9, 3, 0.7});
  start_planner();
  wait_until("preparing", [&] { return has_logged("a disc of radius 0.220 m", kSmoother); });
  EXPECT_TRUE(has_logged("a margin of 0.010 m", kSmoother));
  settle();
  // The straight line goes through the wall.
  EXPECT_GT(clearance(smooth().path), kRadius + kPadding);

  request.path = plan(kStart, kGoal, "NavFn").path;
  const auto result = smooth();
  ASSERT_EQ(result.error_code, SmoothPath::Result::NONE);
  EXPECT_TRUE(result.was_completed);
  EXPECT_GT(clearance(result.path), kRadius + kPadding);
  EXPECT_LT(turning(result.path), turning(request.path));
  EXPECT_EQ(passes_above_wall(result.path), passes_above_wall(request.path));

  request.max_smoothing_duration = rclcpp::Duration(1ns);
  EXPECT_EQ(smooth().error_code, SmoothPath::Result::TIMEOUT);
  request.max_smoothing_duration = rclcpp::Duration(kPatience);
  request.path.header.frame_id = "odom";
  EXPECT_EQ(smooth().error_code, SmoothPath::Result::INVALID_PATH);
  request.path.header.frame_id = "map";
  request.path.poses[1].pose.position.x = NAN;
  EXPECT_EQ(smooth().error_code, SmoothPath::Result::INVALID_PATH);
}

TEST_F(Servers, DriveRoundABoxThatAppears) {
  place_robot({3, 5, M_PI});
  start_planner();
  const Box box{7.9, 5.2, 8.5, 5.8};
  bool has_appeared = false;
  watch_robot(
      [=](Pose pose) { EXPECT_GT(std::min(clearance(pose, kRoom), box.distance(pose)), kRadius); });
  drive_to({9, 4.5, 1.5}, [&] {
    if (robot().x > 5 && !std::exchange(has_appeared, true)) move_box({8.2, 5.5}, 0.6);
  });
  EXPECT_TRUE(has_appeared);
}

TEST_F(Servers, DriveACart) {
  const std::string cart = "footprint: '[[0.6, 0.25], [-0.3, 0.25], [-0.3, -0.25], [0.6, -0.25]]'";
  controller_changes_ = "local_costmap: {local_costmap: {ros__parameters: {" + cart + "}}}";
  place_robot({4, 3, M_PI});
  // Pure pursuit does not reverse unless it is told to.
  start_planner(for_costmap(cart) +
                "\nplanner_server: {ros__parameters: {GridBased: {reverse: false}}}");
  watch_robot([](Pose pose) {
    // Three discs cover the cart.
    for (const double ahead : {-0.15, 0.15, 0.45}) {
      const Pose centre{pose.x + ahead * std::cos(pose.yaw), pose.y + ahead * std::sin(pose.yaw)};
      EXPECT_GT(clearance(centre, kRoom), std::hypot(0.15, 0.25));
    }
  });
  drive_to({8, 3, 1.5}, [] {});
}

}  // namespace
}  // namespace clearway_nav2::test

int main(int count, char** words) try {
  clearway_nav2::test::isolate();
  testing::InitGoogleTest(&count, words);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
