#include "stack.hpp"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <fstream>
#include <sstream>

#include <ament_index_cpp/get_package_prefix.hpp>
#include <geometry_msgs/msg/polygon_stamped.hpp>
#include <geometry_msgs/msg/twist_stamped.hpp>
#include <lifecycle_msgs/srv/change_state.hpp>
#include <nav_msgs/msg/odometry.hpp>
#include <tf2_msgs/msg/tf_message.hpp>

namespace clearway_nav2::test {
namespace {

constexpr std::chrono::milliseconds kStep{20}, kPollingPeriod{2};
constexpr std::chrono::seconds kTimeToExit{10};
// A change may miss the update that is under way, and is inflated in the next two.
constexpr int kUpdatesToSettle = 4;
constexpr size_t kDomains = 100;
constexpr int8_t kOccupied = 100;

}  // namespace

PoseStamped stamped(Pose pose) {
  PoseStamped message;
  message.header.frame_id = "map";
  message.pose.position.x = pose.x;
  message.pose.position.y = pose.y;
  message.pose.orientation.z = std::sin(pose.yaw / 2);
  message.pose.orientation.w = std::cos(pose.yaw / 2);
  return message;
}

Pose pose_of(const PoseStamped& message) {
  const auto& [at, turn] = std::tie(message.pose.position, message.pose.orientation);
  return {at.x, at.y, 2 * std::atan2(turn.z, turn.w)};
}

void isolate() {
  if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) {
    throw std::runtime_error(
        "no network namespace could be made; run as root, or allow user namespaces");
  }
  ifreq loopback{};
  std::snprintf(loopback.ifr_name, sizeof loopback.ifr_name, "lo");
  loopback.ifr_flags = IFF_UP | IFF_MULTICAST;
  const int handle = socket(AF_INET, SOCK_DGRAM, 0);
  const bool is_up = ioctl(handle, SIOCSIFFLAGS, &loopback) == 0;
  close(handle);
  if (!is_up) throw std::runtime_error("loopback could not be brought up; run as root");
  // Fast DDS would otherwise reach the machine's other nodes through shared memory.
  setenv("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4", /*overwrite=*/1);
}

void wait_until(const std::string& what, const std::function<bool()>& is_done) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!is_done()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("no sign of " + what);
    std::this_thread::sleep_for(kPollingPeriod);
  }
}

Stack::Stack() : context_(std::make_shared<rclcpp::Context>()) {
  // A domain of its own keeps each stack from meeting the remains of the last.
  static size_t count = 0;
  domain_ = count++ % kDomains;
  std::string folder = std::filesystem::temp_directory_path() / "clearway-XXXXXX";
  if (!mkdtemp(folder.data())) throw std::runtime_error("cannot make " + folder);
  folder_ = folder;

  rclcpp::InitOptions options;
  options.set_domain_id(domain_);
  options.auto_initialize_logging(false);
  context_->init(0, nullptr, options);
  node_ = std::make_shared<rclcpp::Node>(
      "tester", rclcpp::NodeOptions().context(context_).enable_rosout(false));
  simulate();
  kept_["footprints"] = node_->create_subscription<geometry_msgs::msg::PolygonStamped>(
      "global_costmap/published_footprint", 10,
      [this](const geometry_msgs::msg::PolygonStamped&) { ++costmap_updates_; });
  kept_["map"] = node_->create_subscription<nav_msgs::msg::OccupancyGrid>(
      "map", rclcpp::QoS(1).transient_local(),
      [this](nav_msgs::msg::OccupancyGrid::ConstSharedPtr served) {
        const std::lock_guard lock(mutex_);
        map_ = served;
      });

  rclcpp::ExecutorOptions executor_options;
  executor_options.context = context_;
  executor_ = std::make_unique<rclcpp::executors::SingleThreadedExecutor>(executor_options);
  executor_->add_node(node_);
  spinner_ = std::thread([this] { executor_->spin(); });
  wait_until("the executor", [&] { return executor_->is_spinning(); });
}

Stack::~Stack() {
  for (const auto& [name, process] : servers_) {
    kill(process, SIGKILL);
    waitpid(process, nullptr, 0);
  }
  executor_->cancel();
  spinner_.join();
  context_->shutdown("done");
  std::filesystem::remove_all(folder_);
}

// A differential drive that obeys at once, and is always localised.
void Stack::simulate() {
  kept_["commands"] = node_->create_subscription<geometry_msgs::msg::TwistStamped>(
      "cmd_vel", 1, [this](const geometry_msgs::msg::TwistStamped& command) {
        const std::lock_guard lock(mutex_);
        speed_ = command.twist.linear.x;
        turn_rate_ = command.twist.angular.z;
      });
  const auto transforms = node_->create_publisher<tf2_msgs::msg::TFMessage>("tf", 10);
  const auto odometry = node_->create_publisher<nav_msgs::msg::Odometry>("odom", 10);
  kept_["steps"] = node_->create_wall_timer(kStep, [this, transforms, odometry] {
    const std::lock_guard lock(mutex_);
    const double seconds = std::chrono::duration<double>(kStep).count();
    robot_.x += seconds * speed_ * std::cos(robot_.yaw);
    robot_.y += seconds * speed_ * std::sin(robot_.yaw);
    robot_.yaw += seconds * turn_rate_;
    if (watcher_) watcher_(robot_);

    nav_msgs::msg::Odometry measured;
    measured.header.frame_id = "map";
    measured.header.stamp = node_->now();
    measured.child_frame_id = "base_link";
    measured.pose.pose = stamped(robot_).pose;
    measured.twist.twist.linear.x = speed_;
    measured.twist.twist.angular.z = turn_rate_;
    odometry->publish(measured);

    tf2_msgs::msg::TFMessage message;
    auto& link = message.transforms.emplace_back();
    link.header = measured.header;
    link.child_frame_id = measured.child_frame_id;
    link.transform.translation.x = robot_.x;
    link.transform.translation.y = robot_.y;
    link.transform.rotation = measured.pose.pose.orientation;
    transforms->publish(message);
  });
}

std::string Stack::write(const std::string& name, const std::string& content) {
  std::ofstream(folder_ / name, std::ios::binary) << content;
  return folder_ / name;
}

void Stack::launch(const std::string& package, const std::string& program, const std::string& name,
                   const std::vector<std::string>& parameters) {
  std::vector<std::string> words{
      ament_index_cpp::get_package_prefix(package) + "/lib/" + package + "/" + program,
      "--ros-args", "--disable-external-lib-logs", "-r", program + ":__node:=" + name};
  for (const auto& text : parameters) {
    if (text.empty()) continue;
    const auto file = write(name + std::to_string(words.size()) + ".yaml", text);
    words.insert(words.end(), {"--params-file", file});
  }
  std::vector<char*> arguments;
  for (auto& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::string domain = "ROS_DOMAIN_ID=" + std::to_string(domain_);
  std::vector<char*> variables{domain.data()};
  for (char** variable = environ; *variable; ++variable) variables.push_back(*variable);
  variables.push_back(nullptr);

  const int log = open(write(name + ".log", "").c_str(), O_WRONLY | O_CLOEXEC);
  const pid_t process = fork();
  if (process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execve(arguments[0], arguments.data(), variables.data());
    _exit(EXIT_FAILURE);
  }
  close(log);
  if (process < 0) throw std::runtime_error("cannot start " + program);
  servers_[name] = process;
}

bool Stack::change_state(const std::string& name, uint8_t transition) {
  lifecycle_msgs::srv::ChangeState::Request request;
  request.transition.id = transition;
  return call<lifecycle_msgs::srv::ChangeState>(name + "/change_state", request).success;
}

void Stack::bring_up(const std::string& name) {
  if (!change_state(name, Transition::TRANSITION_CONFIGURE) ||
      !change_state(name, Transition::TRANSITION_ACTIVATE)) {
    throw std::runtime_error(name + " did not start:\n" + log_of(name));
  }
}

void Stack::serve_map(const std::string& yaml) {
  launch("nav2_map_server", "map_server", "map_server",
         {"map_server: {ros__parameters: {yaml_filename: '" + yaml + "'}}"});
  bring_up("map_server");
  wait_until("the map", [&] { return map() != nullptr; });
}

int Stack::stop(const std::string& name) {
  const pid_t process = servers_.extract(name).mapped();
  const auto deadline = std::chrono::steady_clock::now() + kTimeToExit;
  int status = 0;
  kill(process, SIGINT);
  while (waitpid(process, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) kill(process, SIGKILL);
    std::this_thread::sleep_for(kPollingPeriod);
  }
  return status;
}

std::string Stack::log_of(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(folder_ / (name + ".log")).rdbuf();
  return text.str();
}

rcl_interfaces::msg::SetParametersResult Stack::set(const std::string& name,
                                                    const std::vector<rclcpp::Parameter>& changes) {
  using Service = rcl_interfaces::srv::SetParametersAtomically;
  Service::Request request;
  for (const auto& change : changes) request.parameters.push_back(change.to_parameter_msg());
  return call<Service>(name + "/set_parameters_atomically", request).result;
}

rclcpp::ParameterValue Stack::get(const std::string& name, const std::string& parameter) {
  using Service = rcl_interfaces::srv::GetParameters;
  Service::Request request;
  request.names = {parameter};
  const auto values = call<Service>(name + "/get_parameters", request).values;
  return values.empty() ? rclcpp::ParameterValue() : rclcpp::ParameterValue(values[0]);
}

Pose Stack::robot() {
  const std::lock_guard lock(mutex_);
  return robot_;
}

void Stack::place_robot(Pose pose) {
  const std::lock_guard lock(mutex_);
  robot_ = pose;
}

void Stack::watch_robot(std::function<void(Pose)> watcher) {
  const std::lock_guard lock(mutex_);
  watcher_ = watcher;
}

nav_msgs::msg::OccupancyGrid::ConstSharedPtr Stack::map() {
  const std::lock_guard lock(mutex_);
  return map_;
}

void Stack::move_box(Pose centre, double side) {
  if (!under_box_.data.empty()) {
    publish("map_updates", under_box_);
    // The static layer queues one update, so a second would push this one out.
    settle();
  }
  const auto served = map();
  const auto& info = served->info;
  const int cells = std::lround(side / info.resolution);
  const auto first = [&](double metres, int size) {
    return std::clamp<int>(std::lround((metres - side / 2) / info.resolution), 0, size - cells);
  };
  under_box_.header.frame_id = "map";
  under_box_.x = first(centre.x - info.origin.position.x, info.width);
  under_box_.y = first(centre.y - info.origin.position.y, info.height);
  under_box_.width = under_box_.height = cells;
  under_box_.data.clear();
  for (int row = under_box_.y; row < under_box_.y + cells; ++row) {
    const auto begin = served->data.begin() + row * info.width + under_box_.x;
    under_box_.data.insert(under_box_.data.end(), begin, begin + cells);
  }
  auto box = under_box_;
  box.data.assign(box.data.size(), kOccupied);
  publish("map_updates", box);
  settle();
}

void Stack::settle() {
  // The costmap publishes the footprint after each update.
  const int settled = costmap_updates_ + kUpdatesToSettle;
  wait_until("the costmap's updates", [&] { return costmap_updates_ >= settled; });
}

ComputePathToPose::Result Stack::plan(Pose start, Pose goal, const std::string& planner) {
  ComputePathToPose::Goal request;
  request.start = stamped(start);
  request.goal = stamped(goal);
  request.use_start = true;
  request.planner_id = planner;
  return act<ComputePathToPose>("compute_path_to_pose", request);
}

}  // namespace clearway_nav2::test
