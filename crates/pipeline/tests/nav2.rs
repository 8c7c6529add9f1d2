//! Nav2's parameters, read as ROS and Nav2 read them.

use std::fs;

use clearway::{Config, Drive, Map, Nav2Params, Nav2Report, Pose, Robot, SpeedFilter};
use ndarray::Array2;

const WIDE: &str = "footprint: '[[0.5, 0.45], [0.5, -0.45], [-0.5, -0.45], [-0.5, 0.45]]'";

fn wide() -> Option<Robot> {
    Robot::polygon(&[[0.5, 0.45], [0.5, -0.45], [-0.5, -0.45], [-0.5, 0.45]]).ok()
}

fn block(node: &str, keys: &str) -> String {
    format!("{node}:\n  ros__parameters: {{{keys}}}\n")
}

fn costmap(keys: &str) -> String {
    format!("global_costmap:\n  global_costmap:\n    ros__parameters: {{{keys}}}\n")
}

fn planner(keys: &str) -> String {
    costmap(WIDE) + &block("planner_server", &format!("GridBased: {{{keys}}}"))
}

fn controller(keys: &str) -> String {
    costmap(WIDE) + &block("controller_server", &format!("FollowPath: {{{keys}}}"))
}

/// Imports `yaml` under the settings `given`, from a folder that also holds `mask.yaml` and a file
/// of omnidirectional primitives.
fn import(yaml: &str, given: &[(&str, &str)]) -> Result<(Config, Nav2Report), String> {
    let folder = tempfile::tempdir().unwrap();
    let lattice = r#"{"lattice_metadata": {"motion_model": "omni"}}"#;
    for (name, text) in [("a.yaml", yaml), ("mask.yaml", ""), ("mine.json", lattice)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut config = Config::default();
    for (name, text) in given {
        config.set_text(name, text).unwrap();
    }
    let params = Nav2Params::open(folder.path().join("a.yaml")).map_err(|e| e.to_string())?;
    let report = config.apply_nav2(&params).map_err(|error| error.to_string())?;
    Ok((config, report))
}

#[track_caller]
fn config(yaml: &str) -> Config {
    import(yaml, &[]).unwrap_or_else(|error| panic!("{error}\n{yaml}")).0
}

#[track_caller]
fn assert_refused(yaml: &str, cause: &str) {
    let error = import(yaml, &[]).expect_err(yaml);
    assert!(error.contains(cause), "{error}\n{yaml}");
}

fn floor(yaw: f64) -> Map {
    Map::from_costs(Array2::zeros((40, 40)), 0.1, Pose::new(0.0, 0.0, yaw)).unwrap()
}

#[test]
fn blocks_and_wildcards_merge() {
    let radius = costmap("robot_radius: 0.2");
    let reaching = [
        "/**",
        "/*/*",
        "/global_costmap/*",
        "/global_costmap/**",
        "/*/global_costmap",
        "/**/global_costmap",
        "/**/global_costmap/global_costmap",
        "global_costmap/global_costmap",
    ];
    for node in reaching {
        for yaml in
            [block(node, WIDE) + &radius, radius.clone() + &block(node, WIDE), block(node, WIDE)]
        {
            assert_eq!(config(&yaml).robot(), wide(), "{yaml}");
        }
    }
    for between in ["", "---\n"] {
        assert_eq!(config(&format!("{}{between}{radius}---\n", costmap(WIDE))).robot(), wide());
    }
    for node in ["/*", "/local_costmap/**", "/**/local_costmap", "amcl"] {
        assert_eq!(config(&(block(node, WIDE) + &radius)).robot(), Robot::disc(0.2).ok(), "{node}");
    }
}

#[test]
fn the_name_that_first_appears_last_wins_however_general() {
    let [general, own] = [block("/**", "robot_radius: 0.3"), costmap("robot_radius: 0.2")];
    let radius = |blocks: &[&str]| config(&blocks.concat()).robot().unwrap().bounding_radius();
    assert_eq!(radius(&[&general, &own]), 0.2);
    assert_eq!(radius(&[&own, &general]), 0.3);
    assert_eq!(radius(&[&block("/**", "use_sim_time: true"), &own, &general]), 0.2);
    assert_eq!(radius(&[&own, &costmap("robot_radius: 0.4")]), 0.4);
}

#[test]
fn an_outer_block_counts_only_where_it_is_alone() {
    let outer = "  ros__parameters: {robot_radius: 0.3}\n";
    let (both, report) = import(&(costmap("robot_radius: 0.2") + outer), &[]).unwrap();
    assert_eq!(both.robot(), Robot::disc(0.2).ok());
    assert!(report.notices[0].contains("the block `global_costmap`"), "{report}");
    assert_eq!(config(&format!("global_costmap:\n{outer}")).robot(), Robot::disc(0.3).ok());
}

#[test]
fn one_namespace_is_inferred_and_two_are_refused() {
    let radius = |node: &str| block(node, "robot_radius: 0.2");
    for (general, own) in [
        ("/**", "/a/global_costmap/global_costmap"),
        ("/a/**", "/**/global_costmap"),
        ("/*/global_costmap/global_costmap", "amcl"),
        ("/*/global_costmap/*", "/a/global_costmap/global_costmap"),
    ] {
        assert_eq!(config(&(block(general, WIDE) + &radius(own))).robot(), wide(), "{general}");
    }
    assert_refused(&(radius("/a/**") + &radius("/b/global_costmap/*")), "namespaces (/a, /b)");
}

#[test]
fn values_are_spelt_as_ros_allows() {
    for (word, meaning) in [("yes", true), ("On", true), ("Y", true), ("NO", false), ("off", false)]
    {
        assert_eq!(
            config(&planner(&format!("allow_unknown: {word}"))).settings.allow_unknown,
            meaning
        );
    }
    assert_eq!(config(&planner("how_many_corners: 0x4")).settings.neighbours, 4);
    assert_eq!(config(&planner("how_many_corners: 010")).settings.neighbours, 8);
}

#[test]
fn a_negative_padding_shrinks_the_robot() {
    let padded = |robot: &str| config(&costmap(&format!("{robot}, footprint_padding: -0.05")));
    let dart = padded("footprint: '[[0.5, 0], [-0.3, 0.2], [-0.3, -0.2]]'");
    assert_eq!(dart.robot(), Robot::polygon(&[[0.45, 0.0], [-0.25, 0.15], [-0.25, -0.15]]).ok());
    assert_eq!(
        (padded("robot_radius: 0.3").robot(), dart.settings.margin),
        (Robot::disc(0.25).ok(), 0.0)
    );
}

#[test]
fn a_ros_1_file_is_called_one() {
    for yaml in ["robot_radius: 0.2\n", "global_costmap:\n  global_frame: map\n"] {
        assert_refused(yaml, "a ROS 1 parameter file");
    }
}

#[test]
fn a_car_is_refused_unless_the_drive_is_given() {
    let cars = [
        planner("plugin: nav2_smac_planner/SmacPlannerHybrid, minimum_turning_radius: 1.2"),
        planner("plugin: nav2_smac_planner::SmacPlannerHybrid"),
        planner("minimum_turning_radius: $(var radius)"),
        planner("plugin: nav2_smac_planner::SmacPlannerLattice"),
        planner(
            "plugin: nav2_smac_planner::SmacPlannerLattice, lattice_filepath: /1m/ackermann/output.json",
        ),
        controller("plugin: nav2_mppi_controller::MPPIController, motion_model: Ackermann"),
        controller("motion_model: mine, mine: {plugin: mppi::AckermannMotionModel}"),
        controller(
            "plugin: Shim, primary_controller: {plugin: MPPIController, motion_model: ackermann}",
        ),
        controller("plugin: teb_local_planner::TebLocalPlannerROS, min_turning_radius: 0.5"),
        controller("")
            + &block(
                "controller_server",
                "controller_plugins: [B, FollowPath], B.motion_model: Ackermann",
            ),
    ];
    for car in cars {
        assert_refused(&car, "is a car");
        let (config, report) = import(&car, &[("drive", "differential")]).unwrap();
        assert!(
            config.robot() == wide() && report.notices.concat().contains("is a car"),
            "{report}"
        );
    }
    for other in [
        controller("motion_model: DiffDrive, AckermannConstraints: {min_turning_r: 0.2}"),
        planner("plugin: nav2_smac_planner/SmacPlanner2D, minimum_turning_radius: 0.4"),
        planner("plugin: SmacPlannerLattice, lattice_filepath: /1m/diff/output.json"),
    ] {
        assert_eq!(config(&other).robot(), wide());
    }
}

#[test]
fn any_node_can_forbid_reversing() {
    let forwards = [
        controller("min_vel_x: 0"),
        controller("plugin: dwb_core::DWBLocalPlanner"),
        controller("plugin: nav2_mppi_controller::MPPIController, vx_min: 0.0"),
        controller("allow_reversing: no"),
        controller("plugin: Shim, primary_controller: RegulatedPurePursuitController"),
        controller("plugin: nav2_graceful_controller::GracefulController"),
        controller("vx_min: -0.3") + &block("velocity_smoother", "min_velocity: [0.0, 0.0, -1.0]"),
        planner("motion_model_for_search: DUBIN"),
        planner("plugin: SmacPlannerLattice, lattice_filepath: diff/output.json"),
    ];
    for yaml in forwards {
        let (config, report) = import(&yaml, &[]).unwrap();
        assert!(!config.settings.reverse && report.limits["reverse_speed"] == Some(0.0), "{yaml}");
        assert!(import(&yaml, &[("reverse", "true")]).unwrap().0.settings.reverse);
    }
    for yaml in [
        controller("plugin: nav2_mppi_controller::MPPIController"),
        controller("plugin: RegulatedPurePursuitController, allow_reversing: true, min_vel_x: 0.0"),
        planner("motion_model_for_search: REEDS_SHEPP"),
    ] {
        assert!(config(&yaml).settings.reverse, "{yaml}");
    }
}

#[test]
fn a_drive_is_omni_only_if_nothing_stops_it_going_sideways() {
    let drive = |yaml: &str| config(yaml).robot().unwrap().drive();
    let mppi = controller("plugin: MPPIController, motion_model: Omni");
    let lattice = planner("plugin: SmacPlannerLattice, lattice_filepath: mine.json");
    for omni in [&mppi, &lattice, &controller("plugin: dwb_core::DWBLocalPlanner, max_vel_y: 0.3")]
    {
        assert_eq!(drive(omni), Drive::Omni, "{omni}");
    }
    for differential in [
        mppi + &block("velocity_smoother", "max_velocity: [0.5, 0.0, 1.0]"),
        controller("plugin: MPPIController, motion_model: DiffDrive, vy_max: 0.5"),
        controller("plugin: somebody::Else, max_vel_y: 0.5"),
    ] {
        assert_eq!(drive(&differential), Drive::Differential, "{differential}");
    }
}

#[test]
fn the_lowest_of_each_limit_holds() {
    let yaml = controller(
        "plugin: MPPIController, vx_max: 0.8, vx_min: -0.3, wz_max: 1.9, ax_max: 3.0, ax_min: -1.5, \
         az_max: $(var spin)",
    ) + &block("velocity_smoother", "max_velocity: [1.0, 0.0, 0.0, 0.0, 0.0, 1.2]");
    let limits = import(&yaml, &[]).unwrap().1.limits;
    let names = ["speed", "reverse_speed", "turn_rate", "acceleration", "turn_acceleration"];
    assert_eq!(names.map(|name| limits[name]), [Some(0.8), Some(0.3), Some(1.2), Some(1.5), None]);
}

#[test]
fn what_bears_on_safety_is_read_or_must_be_given() {
    for (yaml, setting, value) in [
        (costmap("footprint: $(var body)"), "radius", "0.3"),
        (costmap("robot_radius: 0.2, footprint_padding: $(var pad)"), "margin", "0.1"),
        (controller("vx_min: $(var slowest)"), "reverse", "false"),
        (controller("motion_model: $(var model)"), "drive", "omni"),
        (planner("plugin: SmacPlannerLattice, lattice_filepath: /gone.json"), "drive", "omni"),
    ] {
        assert_refused(&yaml, &format!("`{setting}`"));
        let written = import(&yaml, &[(setting, value)]).unwrap().0.to_toml().replace('"', "");
        assert!(written.contains(&format!("\n{setting} = {value}\n")), "{written}");
    }
    assert_refused(&costmap("filters: $(var filters)"), "`filters`");
    assert_refused(&costmap("track_unknown_space: true, unknown_cost_value: 50"), "occupancy 50");
}

#[test]
fn clearance_follows_the_robot_in_use() {
    let yaml = costmap("robot_radius: 0.2, inflation_layer.inflation_radius: 0.7");
    let outline = "[[0.5, 0.4], [0.5, -0.4], [-0.5, -0.4], [-0.5, 0.4]]";
    let (before, report) = import(&yaml, &[("footprint", outline)]).unwrap();
    assert!(report.taken.concat().contains("clearance = 0.29"), "{report}");
    let mut after = config(&yaml);
    assert_eq!(after.settings.clearance, 0.49);
    after.set_text("footprint", outline).unwrap();
    assert_eq!((after.settings.clearance, &after), (0.29, &before));
    after.set_text("clearance", "0.29").unwrap();
    after.set_text("margin", "0.1").unwrap();
    assert_eq!(after.settings.clearance, 0.29);
}

fn filter(kind: &str, enabled: &str) -> String {
    let keys =
        format!("plugin: nav2_costmap_2d::{kind}, enabled: {enabled}, filter_info_topic: /info");
    costmap(&format!("robot_radius: 0.2, filters: [zones], zones: {{{keys}}}"))
}

fn servers(info: &str, file: &str) -> String {
    block("teller", &format!("filter_info_topic: info, mask_topic: /cells, {info}"))
        + &block("map_server", "yaml_filename: a.yaml")
        + &block("holder", &format!("topic_name: cells, yaml_filename: {file}"))
}

#[test]
fn a_keepout_filter_gets_its_mask_or_there_is_no_robot() {
    let enabled = filter("KeepoutFilter", "True");
    let named = config(&(enabled.clone() + &servers("type: 0", "mask.yaml")));
    assert!(named.keepouts()[0].as_ref().unwrap().ends_with("mask.yaml"));

    let nested = "robot_radius: 0.2, plugins: [box], box: {plugins: [k], k.plugin: KeepoutFilter}";
    let local = enabled.replace("global", "local") + &costmap("robot_radius: 0.2");
    for yaml in [&enabled, &(enabled.clone() + &servers("", "gone.yaml")), &costmap(nested), &local]
    {
        let mut config = config(yaml);
        assert!(
            config.robot_on(&floor(0.0)).unwrap_err().to_string().contains("`keepout`"),
            "{yaml}"
        );
        assert!(config.robot_on(&floor(0.0).with_keepout(&floor(0.0))).is_ok());
        config.set_text("keepout", "none").unwrap();
        assert_eq!(config.robot_on(&floor(0.0)), Robot::disc(0.2));
    }
    for enabled in ["off", "KEEPOUT_ZONE_ENABLED"] {
        let (config, report) = import(&filter("KeepoutFilter", enabled), &[]).unwrap();
        assert!(config.keepouts().is_empty());
        assert_eq!(report.notices.len(), usize::from(enabled != "off"), "{report}");
    }
    let second = "filters: [zones, more], more: {plugin: KeepoutFilter, filter_info_topic: more}";
    let two = import(&(enabled + &costmap(second)), &[("keepout", "one.yaml")]).unwrap().0;
    assert_eq!(two.keepouts(), [Some("one.yaml".into()), None]);
    assert!(two.robot_on(&floor(0.0).with_keepout(&floor(0.0))).is_err());
}

#[test]
fn a_speed_filter_is_reported_with_its_mask() {
    let found =
        |more: &str| import(&(filter("SpeedFilter", "true") + more), &[]).unwrap().1.speed_filter;
    assert_eq!(found(""), Some(SpeedFilter::Missing));
    let named = found(&servers("type: 1, base: 100.0, multiplier: -1.0", "mask.yaml"));
    assert!(matches!(
        named,
        Some(SpeedFilter::Mask { is_percent: true, base: 100.0, multiplier: -1.0, .. })
    ));
}

#[test]
fn a_turned_map_is_refused() {
    let config = config(&costmap(WIDE));
    assert!(config.robot_on(&floor(0.3)).unwrap_err().to_string().contains("a yaw of 0.3"));
    for harmless in [1e-6, std::f64::consts::TAU] {
        assert_eq!(config.robot_on(&floor(harmless)).ok(), wide());
    }
    let own = Config::new(wide(), config.settings);
    assert_eq!(own.robot_on(&floor(0.3)).ok(), wide());
}

#[test]
fn live_values_give_what_a_file_does() {
    let mut live = Nav2Params::default();
    for (node, name, value) in [
        ("/r1/global_costmap/global_costmap", "footprint", "[]"),
        ("/r1/global_costmap/global_costmap", "robot_radius", "0.300000"),
        ("/r1/global_costmap/global_costmap", "plugins", "[static_layer, halo]"),
        ("/r1/global_costmap/global_costmap", "halo.plugin", "nav2_costmap_2d::InflationLayer"),
        ("/r1/global_costmap/global_costmap", "halo.inflation_radius", "0.550000"),
        ("/r1/controller_server", "FollowPath.vx_min", "0.000000"),
    ] {
        live.set(node, name, value);
    }
    let mut from_live = Config::default();
    from_live.apply_nav2(&live).unwrap();
    let file = costmap("robot_radius: 0.3, inflation_layer.inflation_radius: 0.55")
        + &block("controller_server", "FollowPath.vx_min: 0.0");
    assert_eq!((from_live.settings.clearance, from_live.settings.reverse), (0.24, false));
    assert_eq!(from_live, config(&file));
}
