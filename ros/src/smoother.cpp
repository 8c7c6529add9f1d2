// The plugin for Nav2's smoother_server.

#include <mutex>
#include <optional>

#include <nav2_core/smoother.hpp>
#include <pluginlib/class_list_macros.hpp>

#include "plugin.hpp"

namespace clearway_nav2 {

class Smoother : public nav2_core::Smoother {
 public:
  void configure(const Server::WeakPtr& parent, std::string name, std::shared_ptr<tf2_ros::Buffer>,
                 std::shared_ptr<nav2_costmap_2d::CostmapSubscriber> costmap,
                 std::shared_ptr<nav2_costmap_2d::FootprintSubscriber> footprint) override {
    server_ = parent;
    costmap_ = costmap;
    footprint_ = footprint;
    plugin_.emplace(*parent.lock(), name, Plugin::Role::kSmoother);
  }

  void activate() override {
    timer_ = server_.lock()->create_wall_timer(kPreparingPeriod, [this] { prepare(); });
  }

  void deactivate() override {
    // When the process ends, this is called on another thread than the timer's.
    const std::lock_guard lock(mutex_);
    timer_.reset();
  }

  void cleanup() override {
    plugin_.reset();
    costmap_.reset();
    footprint_.reset();
  }

  bool smooth(Path& path, const rclcpp::Duration& max_time) override {
    try {
      const std::lock_guard lock(mutex_);
      const std::string frame = hand_over();
      if (!path.header.frame_id.empty() && path.header.frame_id != frame) {
        throw Failure(CLEARWAY_BAD_ARGUMENT, "the path is in the frame '" + path.header.frame_id +
                                                 "'; give it in the costmap's, '" + frame + "'");
      }
      auto result = plugin_->smooth(path, max_time.seconds());
      path = std::move(result.path);
      return !result.is_cut_short;
    } catch (const Failure& failure) {
      fail_to_smooth(failure.status, failure.what());
    }
  }

 private:
  // Returns the costmap's frame.
  std::string hand_over() {
    std::vector<geometry_msgs::msg::Point> on_map, corners;
    std_msgs::msg::Header published, local;
    if (!footprint_->getFootprintRaw(on_map, published) ||
        !footprint_->getFootprintInRobotFrame(corners, local)) {
      throw Failure(CLEARWAY_NO_PATH,
                    "the robot's footprint is not known; check the server's footprint_topic and "
                    "robot_base_frame, and that the costmap is active");
    }
    std::shared_ptr<nav2_costmap_2d::Costmap2D> costmap;
    try {
      costmap = costmap_->getCostmap();
    } catch (const std::runtime_error&) {
      throw Failure(CLEARWAY_NO_PATH, "no costmap has arrived; check the server's costmap_topic");
    }
    plugin_->set_footprint(corners, /*is_padded=*/true);
    plugin_->set_costs(*costmap, /*inscribed_radius=*/0);
    return published.frame_id;
  }

  // Prepares the first costmap that arrives. No more than that, since the server's other smoothers
  // read the same subscriber, which is not safe for two threads.
  void prepare() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !timer_) return;
    try {
      hand_over();
      timer_->cancel();
      plugin_->prepare();
    } catch (const std::exception&) {
      // A request meets the same fault, and reports it.
    }
  }

  rclcpp_lifecycle::LifecycleNode::WeakPtr server_;
  std::shared_ptr<nav2_costmap_2d::CostmapSubscriber> costmap_;
  std::shared_ptr<nav2_costmap_2d::FootprintSubscriber> footprint_;
  std::optional<Plugin> plugin_;
  // Held from a hand-over to the end of its smoothing.
  std::mutex mutex_;
  rclcpp::TimerBase::SharedPtr timer_;
};

}  // namespace clearway_nav2

PLUGINLIB_EXPORT_CLASS(clearway_nav2::Smoother, nav2_core::Smoother)
