// All that differs between Humble, Jazzy and Kilted, and Lyrical, told apart by Nav2's headers.
#pragma once

#include <clearway.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <nav2_core/global_planner.hpp>

#if __has_include(<nav2_core/planner_exceptions.hpp>)
#include <nav2_core/planner_exceptions.hpp>
#include <nav2_core/smoother_exceptions.hpp>
#else
#define CLEARWAY_HUMBLE
#include <nav2_core/exceptions.hpp>
#endif

#if __has_include(<nav2_ros_common/lifecycle_node.hpp>)
#define CLEARWAY_LYRICAL
#endif

namespace clearway_nav2 {

using geometry_msgs::msg::PoseStamped;
using nav_msgs::msg::Path;
using Parameters = std::vector<rclcpp::Parameter>;

#ifdef CLEARWAY_LYRICAL
using Server = nav2::LifecycleNode;
#else
using Server = rclcpp_lifecycle::LifecycleNode;
#endif

// Passes each distribution's createPlan on to one function.
class GlobalPlanner : public nav2_core::GlobalPlanner {
 public:
#if defined(CLEARWAY_HUMBLE)
  Path createPlan(const PoseStamped& start, const PoseStamped& goal) final {
    return plan(start, goal, {}, {});
  }
#elif defined(CLEARWAY_LYRICAL)
  Path createPlan(const PoseStamped& start, const PoseStamped& goal,
                  const std::vector<PoseStamped>& via, std::function<bool()> is_cancelled) final {
    return plan(start, goal, via, is_cancelled);
  }
#else
  Path createPlan(const PoseStamped& start, const PoseStamped& goal,
                  std::function<bool()> is_cancelled) final {
    return plan(start, goal, {}, is_cancelled);
  }
#endif

 private:
  virtual Path plan(const PoseStamped& start, const PoseStamped& goal,
                    const std::vector<PoseStamped>& via, std::function<bool()> is_cancelled) = 0;
};

#ifdef CLEARWAY_HUMBLE

using TransformError = nav2_core::PlannerException;

[[noreturn]] inline void fail_to_plan(clearway_status, const std::string& why) {
  throw nav2_core::PlannerException(why);
}

[[noreturn]] inline void fail_to_smooth(clearway_status, const std::string& why) {
  throw nav2_core::PlannerException(why);
}

// Humble cannot say when a change has been accepted. But it asks the newest callback first and
// stops at a refusal, so one that is added before the plugin's check comes after it.
inline std::shared_ptr<void> on_parameters_accepted(rclcpp_lifecycle::LifecycleNode& node,
                                                    std::function<void(const Parameters&)> apply) {
  return node.add_on_set_parameters_callback([apply](const Parameters& changes) {
    apply(changes);
    return rcl_interfaces::msg::SetParametersResult().set__successful(true);
  });
}

#else

using TransformError = nav2_core::PlannerTFError;

[[noreturn]] inline void fail_to_plan(clearway_status status, const std::string& why) {
  switch (status) {
    case CLEARWAY_CANCELLED:
      throw nav2_core::PlannerCancelled(why);
    case CLEARWAY_START_OUTSIDE_MAP:
      throw nav2_core::StartOutsideMapBounds(why);
    case CLEARWAY_GOAL_OUTSIDE_MAP:
      throw nav2_core::GoalOutsideMapBounds(why);
    case CLEARWAY_START_BLOCKED:
      throw nav2_core::StartOccupied(why);
    case CLEARWAY_GOAL_BLOCKED:
      throw nav2_core::GoalOccupied(why);
    case CLEARWAY_TIMEOUT:
      throw nav2_core::PlannerTimedOut(why);
    case CLEARWAY_NO_PATH:
      throw nav2_core::NoValidPathCouldBeFound(why);
    default:
      throw nav2_core::PlannerException(why);
  }
}

[[noreturn]] inline void fail_to_smooth(clearway_status status, const std::string& why) {
  switch (status) {
    case CLEARWAY_TIMEOUT:
      throw nav2_core::SmootherTimedOut(why);
    case CLEARWAY_BAD_ARGUMENT:
      throw nav2_core::InvalidPath(why);
    default:
      throw nav2_core::FailedToSmoothPath(why);
  }
}

inline std::shared_ptr<void> on_parameters_accepted(rclcpp_lifecycle::LifecycleNode& node,
                                                    std::function<void(const Parameters&)> apply) {
  return node.add_post_set_parameters_callback(apply);
}

#endif

}  // namespace clearway_nav2
