# The parts of a Nav2 parameter file that concern planning, for a small round robot.
global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      resolution: 0.05
      robot_radius: 0.22
      plugins: ["static_layer", "inflation_layer"]
      static_layer:
        plugin: "nav2_costmap_2d::StaticLayer"
      inflation_layer:
        plugin: "nav2_costmap_2d::InflationLayer"
        inflation_radius: 0.7
        cost_scaling_factor: 3.0

planner_server:
  ros__parameters:
    planner_plugins: ["GridBased"]
    GridBased:
      plugin: "nav2_theta_star_planner::ThetaStarPlanner"
      allow_unknown: false
      how_many_corners: 8
      w_euc_cost: 1.0
      w_traversal_cost: 2.0
