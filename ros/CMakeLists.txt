cmake_minimum_required(VERSION 3.18)
project(clearway_nav2 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)

# Finds `ARGN` and links `target` to them. Before Kilted, Nav2's packages do not all export targets.
macro(use_packages target)
  foreach(package ${ARGN})
    find_package(${package} REQUIRED)
    target_include_directories(${target} SYSTEM PUBLIC ${${package}_INCLUDE_DIRS})
    if(${package}_TARGETS)
      target_link_libraries(${target} PUBLIC ${${package}_TARGETS})
    else()
      target_link_libraries(${target} PUBLIC ${${package}_LIBRARIES})
    endif()
  endforeach()
  target_compile_features(${target} PUBLIC cxx_std_17)
endmacro()

find_package(ament_cmake REQUIRED)
# A workspace may hold a link to this folder alone.
get_filename_component(here . REALPATH)
add_subdirectory("${here}/../crates/capi" clearway)

add_library(clearway_nav2 SHARED src/planner.cpp src/plugin.cpp src/smoother.cpp)
use_packages(clearway_nav2
  geometry_msgs lifecycle_msgs nav2_core nav2_costmap_2d nav_msgs pluginlib rclcpp rclcpp_lifecycle)
target_link_libraries(clearway_nav2 PRIVATE clearway::clearway)
# The library's threads outlive the plugins, so it must never be unloaded. Its Rust symbols stay
# private, so that they meet no other plugin's.
target_link_options(clearway_nav2 PRIVATE
  "LINKER:-z,nodelete" "LINKER:--exclude-libs,ALL" "LINKER:--gc-sections")
pluginlib_export_plugin_description_file(nav2_core plugins.xml)
install(TARGETS clearway_nav2 LIBRARY DESTINATION lib)

# The test takes longer to compile than the plugins, and needs much more of Nav2.
option(CLEARWAY_TESTS "Build the test against Nav2's servers, and the benchmark" OFF)
if(CLEARWAY_TESTS)
  add_library(stack STATIC test/stack.cpp)
  use_packages(stack ament_index_cpp geometry_msgs lifecycle_msgs map_msgs nav2_msgs nav_msgs
    rclcpp rclcpp_action tf2_msgs)

  find_package(ament_cmake_gtest REQUIRED)
  enable_testing()
  ament_add_gtest(servers test/servers.cpp TIMEOUT 900)
  target_link_libraries(servers stack)

  add_executable(benchmark test/benchmark.cpp)
  target_link_libraries(benchmark PRIVATE stack)
  install(TARGETS benchmark DESTINATION lib/${PROJECT_NAME})
endif()

ament_package()
