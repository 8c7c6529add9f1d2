// Times clearway beside Nav2's planners in one planner_server, with a box moved before each plan.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "stack.hpp"

namespace clearway_nav2::test {
namespace {

constexpr size_t kDefaultQueries = 40;
// The box is this many metres wide, and this far from the start towards the goal.
constexpr double kBoxSide = 0.3, kBoxDistance = 1.2;
// The ratios at the end are for maps of so many cells or more.
constexpr double kLargeMap = 1e6;
// The sine of half a yaw that is only rounding.
constexpr double kUnturned = 1e-5;
// The first is clearway, which the others are compared with.
constexpr std::array kPlanners{"clearway", "NavFn", "ThetaStar", "Smac2D"};
using Figures = std::array<double, kPlanners.size()>;

// Nav2's stock robot and inflation. Each planner has its defaults, but none may end short of the
// goal, cross unknown space, or give up.
const std::string kParameters = R"(
planner_server:
  ros__parameters:
    expected_planner_frequency: 0.01
    costmap_update_timeout: 60.0
    planner_plugins: [clearway, NavFn, ThetaStar, Smac2D]
    clearway: {plugin: "clearway_nav2::Planner"}
    NavFn: {plugin: "nav2_navfn_planner::NavfnPlanner", tolerance: 0.0, allow_unknown: false}
    ThetaStar: {plugin: "nav2_theta_star_planner::ThetaStarPlanner", allow_unknown: false}
    Smac2D:
      plugin: "nav2_smac_planner::SmacPlanner2D"
      tolerance: 0.0
      allow_unknown: false
      max_iterations: -1
      max_planning_time: 60.0
global_costmap:
  global_costmap:
    ros__parameters:
      update_frequency: 20.0
      publish_frequency: 0.0
      robot_radius: 0.22
      footprint_padding: 0.0
      resolution: 0.05
      track_unknown_space: true
      plugins: [static_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer", subscribe_to_updates: true}
      inflation_layer:
        plugin: "nav2_costmap_2d::InflationLayer"
        inflation_radius: 0.7
        cost_scaling_factor: 3.0
)";

struct Query {
  Pose start, goal;
};

std::vector<std::string> fields_of(const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream stream(line.substr(0, line.find('\r')));
  for (std::string field; std::getline(stream, field, ',');) fields.push_back(field);
  return fields;
}

std::vector<Query> read_queries(const std::filesystem::path& path, size_t most) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) {
    throw std::runtime_error("cannot read " + path.string() + "; `clearway queries` writes one");
  }
  const auto columns = fields_of(line);
  std::vector<Query> queries;
  while (queries.size() < most && std::getline(file, line)) {
    const auto fields = fields_of(line);
    const auto number = [&](const std::string& column, bool is_needed) {
      const size_t index = std::find(columns.begin(), columns.end(), column) - columns.begin();
      if (index < fields.size() && !fields[index].empty()) return std::stod(fields[index]);
      if (is_needed) throw std::runtime_error(path.string() + " has a row without " + column);
      return 0.0;
    };
    const auto pose = [&](const std::string& end) {
      return Pose{number(end + "_x", true), number(end + "_y", true), number(end + "_yaw", false)};
    };
    queries.push_back({pose("start"), pose("goal")});
  }
  return queries;
}

struct Row {
  double cells = 0;
  // How many queries every planner solved. The times are of those alone.
  size_t shared = 0;
  Figures mean_ms{}, solved{};
};

Row measure(const std::filesystem::path& yaml, const std::vector<Query>& queries) {
  Stack stack;
  stack.serve_map(std::filesystem::absolute(yaml));
  if (std::abs(stack.map()->info.origin.orientation.z) > kUnturned) {
    throw std::runtime_error("the origin of " + yaml.string() +
                             " has a yaw, which Nav2 ignores; write 0, and make the queries again");
  }
  stack.place_robot(queries.at(0).start);
  stack.launch("nav2_planner", "planner_server", "planner_server", {kParameters});
  stack.bring_up("planner_server");
  // The first plan of each allocates its memory, and is not timed.
  wait_until("a path for the first query, which must have one", [&] {
    stack.settle();
    return stack.plan(queries[0].goal, queries[0].start, kPlanners[0]).error_code == 0;
  });
  for (const auto planner : kPlanners) stack.plan(queries[0].goal, queries[0].start, planner);

  Row row;
  row.cells = stack.map()->data.size();
  for (const auto& [start, goal] : queries) {
    const double bearing = std::atan2(goal.y - start.y, goal.x - start.x);
    stack.move_box(
        {start.x + kBoxDistance * std::cos(bearing), start.y + kBoxDistance * std::sin(bearing)},
        kBoxSide);
    Figures ms;
    bool is_shared = true;
    for (size_t index = 0; index < kPlanners.size(); ++index) {
      const auto result = stack.plan(start, goal, kPlanners[index]);
      ms[index] = 1e3 * rclcpp::Duration(result.planning_time).seconds();
      row.solved[index] += result.error_code == 0;
      is_shared &= result.error_code == 0;
    }
    if (!is_shared) continue;
    ++row.shared;
    for (size_t index = 0; index < ms.size(); ++index) {
      row.mean_ms[index] += (ms[index] - row.mean_ms[index]) / row.shared;
    }
  }
  return row;
}

void run(const std::vector<std::filesystem::path>& maps, size_t most_queries) {
  std::printf("| Map | Million cells | Queries timed |");
  for (const auto planner : kPlanners) std::printf(" %s ms (solved) |", planner);
  std::printf("\n|---|--:|--:|");
  for (size_t index = 0; index < kPlanners.size(); ++index) std::printf("--:|");
  std::printf("\n");
  Figures log_ratios{};
  size_t large = 0;
  for (const auto& yaml : maps) {
    const auto file = std::filesystem::path(yaml).replace_extension(".queries.csv");
    const auto queries = read_queries(file, most_queries);
    const Row row = measure(yaml, queries);
    const auto name = yaml.parent_path().filename() / yaml.stem();
    std::printf("| %s | %.2f | %zu of %zu |", name.c_str(), row.cells / 1e6, row.shared,
                queries.size());
    const bool counts = row.cells >= kLargeMap && row.shared > 0;
    large += counts;
    for (size_t index = 0; index < kPlanners.size(); ++index) {
      std::printf(" %.2f (%.0f) |", row.mean_ms[index], row.solved[index]);
      if (counts) log_ratios[index] += std::log(row.mean_ms[index] / row.mean_ms[0]);
    }
    std::printf("\n");
    std::fflush(stdout);
  }
  for (size_t index = 1; large > 0 && index < kPlanners.size(); ++index) {
    std::printf("%.1f times as fast as %s, on %zu large maps\n",
                std::exp(log_ratios[index] / large), kPlanners[index], large);
  }
}

}  // namespace
}  // namespace clearway_nav2::test

int main(int count, char** words) try {
  std::vector<std::filesystem::path> maps(words + 1, words + count);
  size_t queries = clearway_nav2::test::kDefaultQueries;
  if (maps.size() >= 2 && maps[0] == "--queries") {
    queries = std::strtoul(maps[1].c_str(), nullptr, 10);
    maps.erase(maps.begin(), maps.begin() + 2);
  }
  if (maps.empty() || queries == 0 || maps[0].string().rfind('-', 0) == 0) {
    throw std::runtime_error(
        "usage: benchmark [--queries N] MAP.yaml...\nEach map needs a MAP.queries.csv beside it.");
  }
  clearway_nav2::test::isolate();
  clearway_nav2::test::run(maps, queries);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
