<?xml version="1.0"?>
<package format="3">
  <name>clearway_nav2</name>
  <version>0.1.0</version>
  <description>Nav2 planner and smoother plugins whose paths are proved free of collision</description>
  <maintainer email="maintainers@clearway.invalid">The clearway maintainers</maintainer>
  <license>MIT</license>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <depend>geometry_msgs</depend>
  <depend>lifecycle_msgs</depend>
  <depend>nav2_core</depend>
  <depend>nav2_costmap_2d</depend>
  <depend>nav_msgs</depend>
  <depend>pluginlib</depend>
  <depend>rclcpp</depend>
  <depend>rclcpp_lifecycle</depend>

  <test_depend>ament_cmake_gtest</test_depend>
  <test_depend>ament_index_cpp</test_depend>
  <test_depend>map_msgs</test_depend>
  <test_depend>nav2_controller</test_depend>
  <test_depend>nav2_map_server</test_depend>
  <test_depend>nav2_msgs</test_depend>
  <test_depend>nav2_navfn_planner</test_depend>
  <test_depend>nav2_planner</test_depend>
  <test_depend>nav2_regulated_pure_pursuit_controller</test_depend>
  <test_depend>nav2_smac_planner</test_depend>
  <test_depend>nav2_smoother</test_depend>
  <test_depend>nav2_theta_star_planner</test_depend>
  <test_depend>rclcpp_action</test_depend>
  <test_depend>tf2_msgs</test_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
