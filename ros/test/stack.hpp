// Nav2's real servers as child processes, and a simulated robot for them to serve.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <lifecycle_msgs/msg/transition.hpp>
#include <map_msgs/msg/occupancy_grid_update.hpp>
#include <nav2_msgs/action/compute_path_to_pose.hpp>
#include <nav_msgs/msg/occupancy_grid.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>

namespace clearway_nav2::test {

using geometry_msgs::msg::PoseStamped;
using lifecycle_msgs::msg::Transition;
using nav2_msgs::action::ComputePathToPose;
using nav_msgs::msg::Path;

// Whatever takes longer has hung, even on a busy machine.
constexpr std::chrono::seconds kPatience{120};
inline const std::string kCostmap = "global_costmap/global_costmap";

struct Pose {
  double x, y, yaw = 0;
};

PoseStamped stamped(Pose pose);
Pose pose_of(const PoseStamped& message);

// Moves this process to a network of its own, with only loopback, so that no real robot can hear
// it. Call it before any thread starts.
void isolate();

// Throws if `is_done` does not come true.
void wait_until(const std::string& what, const std::function<bool()>& is_done);

template <typename Future>
auto await(const std::string& what, Future future) {
  if (future.wait_for(kPatience) != std::future_status::ready) {
    throw std::runtime_error("no answer from " + what);
  }
  return future.get();
}

class Stack {
 public:
  Stack();
  ~Stack();

  // Writes a file that lasts as long as the stack.
  std::string write(const std::string& name, const std::string& content);
  // Starts a server as the node `name`. Each of `parameters` is a file's text; later ones win.
  void launch(const std::string& package, const std::string& program, const std::string& name,
              const std::vector<std::string>& parameters);
  bool change_state(const std::string& name, uint8_t transition);
  // Configures and activates a server.
  void bring_up(const std::string& name);
  // Starts a map_server, and returns once it has published its map.
  void serve_map(const std::string& yaml);
  // Interrupts a server, and returns its status from waitpid.
  int stop(const std::string& name);
  std::string log_of(const std::string& name) const;

  rcl_interfaces::msg::SetParametersResult set(const std::string& name,
                                               const std::vector<rclcpp::Parameter>& changes);
  rclcpp::ParameterValue get(const std::string& name, const std::string& parameter);

  Pose robot();
  void place_robot(Pose pose);
  // Calls `watcher` with the robot's pose at every step of the simulation.
  void watch_robot(std::function<void(Pose)> watcher);

  // The map as it was served.
  nav_msgs::msg::OccupancyGrid::ConstSharedPtr map();
  // Puts an obstacle of `side` metres round `centre` in the static layer, and removes the last one.
  void move_box(Pose centre, double side);
  // Returns once the global costmap holds whatever it has been told.
  void settle();

  ComputePathToPose::Result plan(Pose start, Pose goal, const std::string& planner = "GridBased");

  template <typename Service>
  auto call(const std::string& name, const typename Service::Request& request) {
    const auto client = kept(name, [&] { return node_->create_client<Service>(name); });
    wait_until(name, [&] { return client->service_is_ready(); });
    auto copy = std::make_shared<typename Service::Request>(request);
    return *await(name, client->async_send_request(copy));
  }

  template <typename Action>
  auto action(const std::string& name) {
    const auto client =
        kept(name, [&] { return rclcpp_action::create_client<Action>(node_, name); });
    wait_until(name, [&] { return client->action_server_is_ready(); });
    return client;
  }

  template <typename Action>
  auto send(const std::string& name, const typename Action::Goal& goal) {
    // Nav2 loses a goal that arrives while the thread of the last one is ending.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    auto handle = await(name, action<Action>(name)->async_send_goal(goal));
    if (!handle) throw std::runtime_error(name + " rejected a goal");
    return handle;
  }

  template <typename Action>
  auto act(const std::string& name, const typename Action::Goal& goal) {
    return *await(name, action<Action>(name)->async_get_result(send<Action>(name, goal))).result;
  }

  template <typename Message>
  void publish(const std::string& topic, const Message& message) {
    const auto publisher = kept(topic, [&] { return node_->create_publisher<Message>(topic, 10); });
    wait_until("a listener on " + topic, [&] { return publisher->get_subscription_count() > 0; });
    publisher->publish(message);
  }

 private:
  // Clients live as long as the node: in some versions of rclcpp, freeing one stalls the others.
  template <typename Make>
  auto kept(const std::string& name, Make make) -> decltype(make()) {
    auto& slot = kept_[name];
    if (!slot) {
      slot = make();
      // A server that has not yet discovered the client would lose its answer.
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
    return std::static_pointer_cast<typename decltype(make())::element_type>(slot);
  }

  void simulate();

  std::filesystem::path folder_;
  size_t domain_;
  rclcpp::Context::SharedPtr context_;
  rclcpp::Node::SharedPtr node_;
  std::unique_ptr<rclcpp::Executor> executor_;
  std::thread spinner_;
  std::map<std::string, std::shared_ptr<void>> kept_;
  std::map<std::string, pid_t> servers_;
  map_msgs::msg::OccupancyGridUpdate under_box_;
  std::atomic_int costmap_updates_{0};

  // Guards what follows, which the spinner's callbacks use.
  std::mutex mutex_;
  Pose robot_{1, 1};
  double speed_ = 0, turn_rate_ = 0;
  std::function<void(Pose)> watcher_;
  nav_msgs::msg::OccupancyGrid::ConstSharedPtr map_;
};

}  // namespace clearway_nav2::test
