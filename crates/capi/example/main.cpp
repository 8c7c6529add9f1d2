// What a Nav2 planner plugin does with clearway: keep a planner in step with a costmap, plan with
// a cancel checker, and turn failures into Nav2's codes. It exits 0 if all goes as expected.

#include <clearway.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

struct Free {
  void operator()(clearway_config* config) const { clearway_config_free(config); }
  void operator()(clearway_map* map) const { clearway_map_free(map); }
  void operator()(clearway_plan* plan) const { clearway_plan_free(plan); }
  void operator()(clearway_planner* planner) const { clearway_planner_free(planner); }
};
template <class T>
using Owned = std::unique_ptr<T, Free>;
using Path = std::vector<clearway_pose>;

struct Failure : std::runtime_error {
  explicit Failure(clearway_status code) : runtime_error(clearway_last_error()), code(code) {}
  clearway_status code;
};

void check(clearway_status status) {
  if (status != CLEARWAY_OK) throw Failure(status);
}

// Calls a function whose last parameter receives a new object.
template <class T, class Function, class... Args>
Owned<T> make(Function function, Args... args) {
  T* made = nullptr;
  check(function(args..., &made));
  return Owned<T>(made);
}

// Stands in for nav2_costmap_2d::Costmap2D: a room of 10 x 6 m.
struct Costmap {
  clearway_grid grid{200, 120, 0.05, {0.0, 0.0, 0.0}};
  std::vector<uint8_t> costs = std::vector<uint8_t>(grid.cols * grid.rows);

  void fill(const clearway_patch& part, uint8_t cost) {
    for (size_t row = part.row; row < part.row + part.rows; ++row) {
      std::fill_n(&costs[row * grid.cols + part.col], part.cols, cost);
    }
  }
  clearway_patch part(size_t col, size_t row, size_t cols, size_t rows) const {
    return {col, row, cols, rows, &costs[row * grid.cols + col], grid.cols};
  }
  Owned<clearway_map> copy() const {
    return make<clearway_map>(clearway_map_from_costs, &grid, costs.data());
  }
};

class Plugin {
 public:
  Plugin(const Costmap& costmap, const std::vector<clearway_point>& footprint) {
    auto config = make<clearway_config>(clearway_config_new);
    check(clearway_config_set_footprint(config.get(), footprint.data(), footprint.size()));
    check(clearway_config_set_number(config.get(), "margin", 0.01));
    check(clearway_config_set(config.get(), "drive", "differential"));
    planner_ = make<clearway_planner>(clearway_planner_new, costmap.copy().get(), config.get());
  }

  void update(const Costmap& whole) {
    check(clearway_planner_set_map(planner_.get(), whole.copy().get()));
  }
  void update(const clearway_patch& part) {
    check(clearway_planner_set_patch(planner_.get(), &part));
  }

  Path create_plan(clearway_pose start, clearway_pose goal, std::function<bool()> cancel_checker) {
    clearway_query query{};
    query.start.pose = start;
    query.goal.pose = goal;
    query.context = &cancel_checker;
    query.is_cancelled = [](void* checker) noexcept {
      return (*static_cast<std::function<bool()>*>(checker))();
    };
    auto plan = make<clearway_plan>(clearway_planner_plan, planner_.get(), &query);
    clearway_plan_info info;
    check(clearway_plan_describe(plan.get(), &info));
    std::printf("%.2f m in %zu poses, never closer than %.2f m\n", info.length, info.pose_count,
                info.min_clearance);
    return Path(info.poses, info.poses + info.pose_count);
  }

  bool is_clear(const Path& path) const {
    clearway_verdict verdict;
    check(clearway_planner_check(planner_.get(), path.data(), path.size(), &verdict));
    return verdict.is_clear;
  }

 private:
  Owned<clearway_planner> planner_;
};

bool fails_with(clearway_status expected, const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    std::printf("code %d: %s\n", failure.code, failure.what());
    return failure.code == expected;
  }
  return false;
}

int main() try {
  std::printf("clearway %s\n", clearway_version());
  Costmap costmap;
  costmap.fill(costmap.part(100, 0, 4, 80), 254);  // A wall, with a gap at the top.
  Plugin plugin(costmap, {{0.5, 0.2}, {-0.5, 0.2}, {-0.5, -0.2}, {0.5, -0.2}});
  const clearway_pose start{1.0, 1.0, 0.0}, goal{9.0, 1.0, 1.57};
  const auto never = [] { return false; };

  const Path path = plugin.create_plan(start, goal, never);
  bool ok = plugin.is_clear(path) && path.back().x == goal.x && path.back().yaw == goal.yaw;
  ok &= fails_with(CLEARWAY_CANCELLED, [&] { plugin.create_plan(start, goal, [] { return true; }); });
  ok &= fails_with(CLEARWAY_GOAL_BLOCKED, [&] { plugin.create_plan(start, {5.1, 1.0, 0.0}, never); });
  ok &= fails_with(CLEARWAY_BAD_ARGUMENT, [&] { Plugin(costmap, {{0.5, 0.2}, {-0.5, 0.2}}); });

  const clearway_patch gap = costmap.part(100, 80, 4, 40);
  costmap.fill(gap, 254);
  plugin.update(gap);
  ok &= !plugin.is_clear(path);
  ok &= fails_with(CLEARWAY_NO_PATH, [&] { plugin.create_plan(start, goal, never); });

  costmap.fill(costmap.part(100, 20, 4, 14), 0);  // A door of 0.7 m opens.
  plugin.update(costmap);
  ok &= plugin.is_clear(plugin.create_plan(start, goal, never));
  return ok ? 0 : 1;
} catch (const Failure& failure) {
  std::fprintf(stderr, "code %d: %s\n", failure.code, failure.what());
  return 1;
}
