use crate::{Folder, number, poses};

const PLAN: &str = "plan room.yaml --nav2-params nav2/a.yaml --start -2,0.5,0 --goal 2,0.5,0";
const STRAIGHT: &str = "plan room.yaml --nav2-params nav2/a.yaml --start -2,0.5 --goal 2,0.5 --no-smooth --clearance 0";

fn with_params(costmap: &str, rest: &str) -> Folder {
    let folder = Folder::new();
    let costmap = format!("global_costmap/global_costmap:\n  ros__parameters: {{{costmap}}}\n");
    folder.write("nav2/a.yaml", costmap + rest);
    folder
}

fn with_filter(kind: &str, rest: &str) -> Folder {
    let filter = format!("zones: {{plugin: nav2_costmap_2d::{kind}, filter_info_topic: info}}");
    let folder = with_params(&format!("robot_radius: 0.2, filters: [zones], {filter}"), rest);
    folder.map("door", |x, y| x.abs() < 0.5 && y < 2.0);
    folder
}

fn servers(info: &str) -> String {
    format!(
        "teller:\n  ros__parameters: {{filter_info_topic: info, mask_topic: cells, {info}}}\n\
         holder:\n  ros__parameters: {{topic_name: cells, yaml_filename: ../door.yaml}}\n"
    )
}

fn takes_the_far_door(folder: &Folder, command: &str) -> bool {
    poses(&folder.json(command, 0)).iter().any(|pose| pose[1] > 3.0)
}

#[test]
fn a_footprint_under_a_wildcard_keeps_the_robot_out_of_a_door() {
    let wide =
        "/**:\n  ros__parameters:\n    footprint: '[[.6,.55],[.6,-.55],[-.6,-.55],[-.6,.55]]'\n";
    assert_eq!(with_params("robot_radius: 0.2", wide).json(PLAN, 1)["status"], "no_path");
}

#[test]
fn a_keepout_filter_is_obeyed_or_waived() {
    let named = with_filter("KeepoutFilter", &servers("type: 0"));
    assert!(takes_the_far_door(&named, PLAN));
    assert!(!takes_the_far_door(&named, &format!("{PLAN} --keepout none")));

    let unnamed = with_filter("KeepoutFilter", "");
    unnamed.refuses(PLAN, "give --keepout");
    assert!(takes_the_far_door(&unnamed, &format!("{PLAN} --keepout door.yaml")));
    assert!(!takes_the_far_door(&unnamed, &format!("{PLAN} --keepout none")));

    // The zones outlive the conversion to a settings file.
    let converted = PLAN.replace("--nav2-params nav2/a.yaml", "--config nav2/a.toml");
    for folder in [&named, &unnamed] {
        folder.text("settings --nav2-params nav2/a.yaml --out nav2/a.toml", 0);
    }
    assert!(takes_the_far_door(&named, &converted));
    unnamed.refuses(&converted, "give --keepout");
    unnamed.write("nav2/a.toml", "radius = 0.2\nkeepout = '../door.yaml'");
    assert!(takes_the_far_door(&unnamed, &converted));

    unnamed.map("far", |x, y| x.abs() < 0.5 && y > 2.0);
    let both = unnamed.json(&format!("{PLAN} --keepout door.yaml --keepout far.yaml"), 1);
    assert_eq!(both["status"], "no_path");
}

#[test]
fn limits_are_defaults_and_add_no_trajectory() {
    let controller =
        "controller_server:\n  ros__parameters: {FollowPath: {max_vel_x: 0.25, acc_lim_x: 2.5}}\n";
    let folder = with_params("robot_radius: 0.2", controller);
    assert!(folder.json(PLAN, 0).get("duration").is_none());
    let duration =
        |flags: &str| number(&folder.json(&format!("{STRAIGHT} {flags}"), 0)["duration"]);
    assert!((duration("--timed") - (4.0 / 0.25 + 0.1)).abs() < 0.05);
    assert!((duration("--max-speed 1") - (4.0 + 0.4)).abs() < 0.05);

    let folder = with_params("robot_radius: 0.2", &controller.replace("0.25", "$(var top)"));
    folder.refuses(&format!("{PLAN} --timed"), "the limit `speed` cannot be read");
    assert!(folder.json(&format!("{PLAN} --max-speed 1"), 0)["duration"].is_f64());
}

#[test]
fn a_speed_filter_is_obeyed_or_waived() {
    let timed = format!("{STRAIGHT} --max-speed 1");
    let duration =
        |folder: &Folder, flags| number(&folder.json(&format!("{timed} {flags}"), 0)["duration"]);
    let named = with_filter("SpeedFilter", &servers("type: 2, multiplier: 0.001"));
    assert!(duration(&named, "") > 10.0 && duration(&named, "--speed-mask none") < 6.1);
    let unnamed = with_filter("SpeedFilter", "");
    assert_eq!(unnamed.json(PLAN, 0)["status"], "ok");
    unnamed.refuses(&timed, "give --speed-mask");
}

#[test]
fn a_car_and_a_turned_map_or_mask_are_refused() {
    let car = "controller_server:\n  ros__parameters: {FollowPath.motion_model: Ackermann}\n";
    with_params("robot_radius: 0.2", car)
        .refuses(PLAN, "a.yaml: FollowPath.motion_model is Ackermann");
    for name in ["room.yaml", "door.yaml"] {
        let folder = with_filter("KeepoutFilter", &servers(""));
        folder.write(name, folder.read(name).replace("-1, 0]", "-1, 0.1]"));
        folder.refuses(PLAN, &format!("{name}: the origin of"));
    }
}

#[test]
fn the_lethal_threshold_binds_the_map_and_not_a_mask() {
    let folder = with_params("robot_radius: 0.2, lethal_cost_threshold: 65", "");
    let row = (0..200).map(|col| if col == 100 { 90 } else { 0 });
    let cells: Vec<u8> = row.cycle().take(200 * 120).collect();
    folder.write("grey.pgm", [b"P5\n200 120\n255\n", cells.as_slice()].concat());
    folder.write("grey.yaml", folder.read("room.yaml").replace("room", "grey") + "mode: raw\n");
    let on_grey = PLAN.replace("room", "grey");
    assert_eq!(folder.json(&on_grey, 1)["status"], "no_path");
    assert_eq!(folder.json(&format!("{on_grey} --lethal-cost-threshold 91"), 0)["status"], "ok");
    assert_eq!(folder.json("info grey.yaml --nav2-params nav2/a.yaml", 0)["occupied"], 120);
    assert_eq!(folder.json(&format!("{PLAN} --keepout grey.yaml"), 0)["status"], "ok");
}
