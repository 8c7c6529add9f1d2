#include "plugin.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <mutex>
#include <sstream>

namespace clearway_nav2 {
namespace {

void check(clearway_status status) {
  if (status != CLEARWAY_OK) throw Failure(status, clearway_last_error());
}

std::string to_text(const rclcpp::Parameter& parameter) {
  if (parameter.get_type() != rclcpp::PARAMETER_DOUBLE) return parameter.value_to_string();
  // ROS would print six decimals, in the process's locale.
  std::array<char, 32> digits;
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), parameter.as_double()).ptr};
}

rclcpp::ParameterValue to_ros(const clearway_value& value) {
  switch (value.kind) {
    case CLEARWAY_BOOL:
      return rclcpp::ParameterValue(value.number != 0);
    case CLEARWAY_INTEGER:
      return rclcpp::ParameterValue(static_cast<int64_t>(value.number));
    case CLEARWAY_REAL:
      return rclcpp::ParameterValue(value.number);
    default:
      return rclcpp::ParameterValue(value.text);
  }
}

// The parameters whose names begin with `prefix`, without it. Of two with one name, the later
// holds.
class Texts {
 public:
  Texts(const Parameters& parameters, const std::string& prefix) {
    for (const auto& parameter : parameters) {
      if (parameter.get_name().rfind(prefix, 0) != 0) continue;
      values_[parameter.get_name().substr(prefix.size())] = to_text(parameter);
    }
    for (const auto& [name, value] : values_) items_.push_back({name.c_str(), value.c_str()});
  }
  Texts(const Texts&) = delete;

  const clearway_parameter* data() const { return items_.data(); }
  size_t size() const { return items_.size(); }

 private:
  std::map<std::string, std::string> values_;
  std::vector<clearway_parameter> items_;
};

// What the server was started with, and then what it has kept from before a cleanup.
Parameters written_for(rclcpp_lifecycle::LifecycleNode& server, const std::string& prefix) {
  Parameters written;
  for (const auto& [name, value] :
       server.get_node_parameters_interface()->get_parameter_overrides()) {
    written.emplace_back(name, value);
  }
  clearway_setting setting;
  for (size_t index = 0; clearway_setting_at(index, &setting); ++index) {
    rclcpp::Parameter parameter;
    if (server.get_parameter(prefix + setting.name, parameter)) written.push_back(parameter);
  }
  return written;
}

}  // namespace

clearway_pose to_clearway(const PoseStamped& stamped) {
  const auto& at = stamped.pose.position;
  const auto& q = stamped.pose.orientation;
  const double yaw =
      std::atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z);
  return {at.x, at.y, yaw};
}

Plugin::Plugin(rclcpp_lifecycle::LifecycleNode& server, const std::string& name, Role role)
    : logger_(server.get_logger()), name_(name) {
  const std::string prefix = name + ".";
  const Texts written(written_for(server, prefix), prefix);
  clearway_plugin* state;
  check(clearway_plugin_new(name.c_str(), role == Role::kPlanner, written.data(), written.size(),
                            &state));
  state_.reset(state, clearway_plugin_free);
  log_notes();

  clearway_setting setting;
  for (size_t index = 0; clearway_setting_at(index, &setting); ++index) {
    if (server.has_parameter(prefix + setting.name)) continue;
    clearway_value value;
    check(clearway_plugin_get(state, setting.name, &value));
    rcl_interfaces::msg::ParameterDescriptor descriptor;
    descriptor.description = setting.doc;
    // A number may be whole or real, or a word such as `none`.
    descriptor.dynamic_typing = true;
    server.declare_parameter(prefix + setting.name, to_ros(value), descriptor,
                             /*ignore_override=*/true);
  }

  // A request must never read the server's parameters: while one is being set, the server holds
  // their lock and waits for the request to end. So changes are pushed.
  const auto set = [shared = state_, prefix](const Parameters& changes, bool only_check) {
    const Texts texts(changes, prefix);
    rcl_interfaces::msg::SetParametersResult result;
    result.successful =
        clearway_plugin_set(shared.get(), texts.data(), texts.size(), only_check) == CLEARWAY_OK;
    if (!result.successful) result.reason = clearway_last_error();
    return result;
  };
  on_accepted_ =
      on_parameters_accepted(server, [set](const Parameters& changes) { set(changes, false); });
  on_proposed_ = server.add_on_set_parameters_callback(
      [set](const Parameters& changes) { return set(changes, true); });
}

void Plugin::set_costmap_parameters(const Parameters& parameters) {
  const Texts texts(parameters, "");
  check(clearway_plugin_set_costmap_parameters(state_.get(), texts.data(), texts.size()));
}

void Plugin::set_footprint(const std::vector<geometry_msgs::msg::Point>& corners, bool is_padded) {
  std::vector<clearway_point> points;
  for (const auto& corner : corners) points.push_back({corner.x, corner.y});
  check(clearway_plugin_set_footprint(state_.get(), points.data(), points.size(), is_padded));
}

void Plugin::set_costs(nav2_costmap_2d::Costmap2D& costmap, double inscribed_radius) {
  const std::lock_guard lock(*costmap.getMutex());
  const clearway_grid grid{costmap.getSizeInCellsX(),
                           costmap.getSizeInCellsY(),
                           costmap.getResolution(),
                           {costmap.getOriginX(), costmap.getOriginY(), 0}};
  check(clearway_plugin_set_costs(state_.get(), &grid, costmap.getCharMap(), inscribed_radius));
}

void Plugin::prepare() {
  check(clearway_plugin_prepare(state_.get()));
  log_notes();
}

Plugin::Result Plugin::plan(const clearway_query& query, const std_msgs::msg::Header& header) {
  clearway_plan* planned;
  const auto status = clearway_plugin_plan(state_.get(), &query, &planned);
  return take(status, planned, header);
}

Plugin::Result Plugin::smooth(const Path& path, double seconds) {
  std::vector<clearway_pose> poses;
  for (const auto& pose : path.poses) poses.push_back(to_clearway(pose));
  clearway_plan* smoothed;
  const auto status =
      clearway_plugin_smooth(state_.get(), poses.data(), poses.size(), seconds, &smoothed);
  return take(status, smoothed, path.header);
}

void Plugin::log_notes() {
  const char* notes = clearway_plugin_take_notes(state_.get());
  if (*notes == '\0') return;
  std::istringstream lines(notes);
  for (std::string line; std::getline(lines, line);) {
    RCLCPP_INFO(logger_, "%s: %s", name_.c_str(), line.c_str());
  }
}

// Frees `plan`, and gives it as a message.
Plugin::Result Plugin::take(clearway_status status, clearway_plan* plan,
                            const std_msgs::msg::Header& header) {
  const std::unique_ptr<clearway_plan, void (*)(clearway_plan*)> owned(plan, clearway_plan_free);
  log_notes();
  check(status);
  clearway_plan_info info;
  check(clearway_plan_describe(plan, &info));
  Result result{Path(), info.cut_short};
  result.path.header = header;
  result.path.poses.resize(info.pose_count);
  for (size_t index = 0; index < info.pose_count; ++index) {
    const auto [x, y, yaw] = info.poses[index];
    auto& stamped = result.path.poses[index];
    stamped.header = header;
    stamped.pose.position.x = x;
    stamped.pose.position.y = y;
    stamped.pose.orientation.z = std::sin(yaw / 2);
    stamped.pose.orientation.w = std::cos(yaw / 2);
  }
  return result;
}

}  // namespace clearway_nav2
