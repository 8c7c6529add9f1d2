// The plugin for Nav2's planner_server.

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

#include <lifecycle_msgs/msg/state.hpp>
#include <pluginlib/class_list_macros.hpp>

#include "plugin.hpp"

namespace clearway_nav2 {

// When configuring fails, the server stops the costmap's threads, which it has only just started.
// It hangs if one of them is not yet running.
constexpr std::chrono::milliseconds kTimeForThreadsToStart{500};

class Planner : public GlobalPlanner {
 public:
  void configure(const Server::WeakPtr& parent, std::string name, std::shared_ptr<tf2_ros::Buffer>,
                 std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap) override {
    server_ = parent;
    costmap_ = costmap;
    try {
      plugin_.emplace(*parent.lock(), name, Plugin::Role::kPlanner);
    } catch (const Failure&) {
      std::this_thread::sleep_for(kTimeForThreadsToStart);
      throw;
    }
    on_costmap_parameters_ =
        costmap->add_on_set_parameters_callback([stale = are_parameters_stale_](const Parameters&) {
          *stale = true;
          return rcl_interfaces::msg::SetParametersResult().set__successful(true);
        });
  }

  void activate() override {
    has_had_request_ = false;
    // The map may arrive at any time from now on.
    timer_ = server_.lock()->create_wall_timer(kPreparingPeriod, [this] { prepare(); });
    prepare();
  }

  void deactivate() override {
    // When the process ends, this is called on another thread than the timer's.
    const std::lock_guard lock(mutex_);
    timer_.reset();
  }

  void cleanup() override {
    on_costmap_parameters_.reset();
    plugin_.reset();
    costmap_.reset();
  }

 private:
  Path plan(const PoseStamped& start, const PoseStamped& goal, const std::vector<PoseStamped>& via,
            std::function<bool()> is_cancelled) override {
    has_had_request_ = true;
    std::vector<clearway_target> targets;
    for (const auto& pose : via) {
      PoseStamped on_map;
      if (!costmap_->transformPoseToGlobalFrame(pose, on_map)) {
        throw TransformError("a via point is in the frame '" + pose.header.frame_id +
                             "', which has no transform to the costmap's; give it in that frame");
      }
      targets.push_back({to_clearway(on_map), /*any_heading=*/true});
    }
    clearway_query query{};
    query.start.pose = to_clearway(start);
    query.goal.pose = to_clearway(goal);
    query.via = targets.data();
    query.via_count = targets.size();
    query.context = &is_cancelled;
    if (is_cancelled) {
      query.is_cancelled = [](void* checker) noexcept {
        return (*static_cast<std::function<bool()>*>(checker))();
      };
    }
    std_msgs::msg::Header header;
    header.frame_id = costmap_->getGlobalFrameID();
    header.stamp = costmap_->now();

    try {
      const std::lock_guard lock(mutex_);
      hand_over();
      return plugin_->plan(query, header).path;
    } catch (const Failure& failure) {
      fail_to_plan(failure.status, failure.what());
    }
  }

  void hand_over() {
    // Reading waits for a change that is under way, so none is missed.
    if (are_parameters_stale_->exchange(false)) {
      Parameters parameters;
      const auto names = costmap_->list_parameters({}, /*depth=*/0).names;
      for (const auto& name : names) {
        // Unlike get_parameters, this does not throw for one that has no value.
        rclcpp::Parameter parameter;
        if (costmap_->get_parameter(name, parameter)) parameters.push_back(parameter);
      }
      plugin_->set_costmap_parameters(parameters);
    }
    plugin_->set_footprint(costmap_->getUnpaddedRobotFootprint(), /*is_padded=*/false);
    plugin_->set_costs(*costmap_->getCostmap(),
                       costmap_->getLayeredCostmap()->getInscribedRadius());
  }

  // Keeps the planner up to date until the first request. From then on, each request does that.
  void prepare() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !timer_) return;
    if (has_had_request_) return timer_->cancel();
    // When the process ends, the costmap shuts down by itself.
    const auto state = costmap_->get_current_state().id();
    if (state != lifecycle_msgs::msg::State::PRIMARY_STATE_ACTIVE) return;
    try {
      hand_over();
      plugin_->prepare();
    } catch (const std::exception& error) {
      if (complaint_ == error.what()) return;
      complaint_ = error.what();
      RCLCPP_ERROR(costmap_->get_logger(), "clearway cannot plan yet: %s", error.what());
    }
  }

  rclcpp_lifecycle::LifecycleNode::WeakPtr server_;
  std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap_;
  std::optional<Plugin> plugin_;
  // Held from a hand-over to the end of its plan.
  std::mutex mutex_;
  // Shared with a callback on the costmap's thread.
  std::shared_ptr<std::atomic_bool> are_parameters_stale_ =
      std::make_shared<std::atomic_bool>(true);
  std::shared_ptr<void> on_costmap_parameters_;
  std::atomic_bool has_had_request_{false};
  std::string complaint_;
  rclcpp::TimerBase::SharedPtr timer_;
};

}  // namespace clearway_nav2

PLUGINLIB_EXPORT_CLASS(clearway_nav2::Planner, nav2_core::GlobalPlanner)
