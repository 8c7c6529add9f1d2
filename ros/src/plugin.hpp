// What the planner and the smoother share: a clearway_plugin, fed from ROS.
#pragma once

#include <clearway.h>

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "distribution.hpp"

namespace clearway_nav2 {

// How often a plugin that has had no request yet looks for a costmap to prepare.
constexpr std::chrono::milliseconds kPreparingPeriod{250};

// A failed call of the C interface.
struct Failure : std::runtime_error {
  Failure(clearway_status code, const std::string& why) : std::runtime_error(why), status(code) {}
  clearway_status status;
};

clearway_pose to_clearway(const PoseStamped& stamped);

class Plugin {
 public:
  enum class Role { kPlanner, kSmoother };
  struct Result {
    Path path;
    bool is_cut_short;
  };

  // Declares each setting as a parameter of `server` under `name`, and follows their changes.
  Plugin(rclcpp_lifecycle::LifecycleNode& server, const std::string& name, Role role);
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;

  // Each of these throws a Failure if it fails.
  void set_costmap_parameters(const Parameters& parameters);
  void set_footprint(const std::vector<geometry_msgs::msg::Point>& corners, bool is_padded);
  void set_costs(nav2_costmap_2d::Costmap2D& costmap, double inscribed_radius);
  void prepare();
  Result plan(const clearway_query& query, const std_msgs::msg::Header& header);
  Result smooth(const Path& path, double seconds);

 private:
  void log_notes();
  Result take(clearway_status status, clearway_plan* plan, const std_msgs::msg::Header& header);

  rclcpp::Logger logger_;
  std::string name_;
  std::shared_ptr<clearway_plugin> state_;
  std::shared_ptr<void> on_accepted_, on_proposed_;
};

}  // namespace clearway_nav2
