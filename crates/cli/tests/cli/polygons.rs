//! Robots that are not round, through every command.

use super::{Folder, number, poses};

const FORKLIFT: &str = "--footprint [[0.9,0.3],[0.9,-0.3],[-0.3,-0.3],[-0.3,0.3]]";

#[test]
fn a_forklift_passes_a_door_that_its_circle_does_not() {
    let (folder, ends) = (Folder::new(), "--start -3,2,3 --goal 2,2,0");
    assert_eq!(
        folder.json(&format!("plan room.yaml --radius 0.95 {ends}"), 1)["status"],
        "no_path"
    );
    let plan = folder.json(&format!("plan room.yaml {FORKLIFT} {ends} --plot plan.svg"), 0);
    assert_eq!(plan["stops"][0]["kind"], "turn");
    assert!(folder.read("plan.svg").contains("stop to turn or reverse"));

    folder.write("plan.json", plan.to_string());
    folder.text(&format!("check room.yaml plan.json {FORKLIFT}"), 0);
    folder.text("check room.yaml plan.json --radius 0.95", 1);
    let smoothed = folder.json(&format!("smooth room.yaml plan.json {FORKLIFT}"), 0);
    assert!((number(&smoothed["length"]) - number(&plan["length"])).abs() < 0.5);

    folder.write("queries.csv", "start_x,start_y,start_yaw,goal_x,goal_y,goal_yaw\n-3,2,3,2,2,0\n");
    folder.text(&format!("batch room.yaml queries.csv {FORKLIFT} --out all.jsonl"), 0);
    assert_eq!(poses(&serde_json::from_str(&folder.read("all.jsonl")).unwrap()), poses(&plan));
}

#[test]
fn only_an_omnidirectional_drive_slides() {
    let folder = Folder::new();
    for (drive, slides) in [("omni", true), ("differential", false)] {
        let plan =
            format!("plan room.yaml {FORKLIFT} --drive {drive} --start -3,1,0 --goal -3,3,0");
        assert_eq!(poses(&folder.json(&plan, 0)).iter().all(|pose| pose[2].abs() < 0.05), slides);
    }
}

#[test]
fn a_faulty_outline_is_named() {
    let folder = Folder::new();
    for (outline, cause) in [
        ("[[0,0],[1,0],[0,0]]", "at least three"),
        ("[[0,0],[1,1],[2,2]]", "no area"),
        ("[[0,0],[1,1],[1,0],[0,1]]", "crossing edges"),
        ("[[0,0],[1,nan],[0,1]]", "finite"),
        ("[[0,0],[1,1e999],[0,1]]", "finite"),
    ] {
        folder.refuses(
            &format!("plan room.yaml --start -3,2 --goal 2,2 --footprint {outline}"),
            cause,
        );
    }
}

#[test]
fn check_says_whether_the_drive_can_follow_a_path_without_changing_its_exit_status() {
    let folder = Folder::new();
    folder.write("sideways.json", "[[-3,0.5,0],[-3,2.5,0]]");
    let drivable = |drive: &str| {
        folder.json(&format!("check room.yaml sideways.json --radius 0.2 --drive {drive}"), 0)["drivable"].clone()
    };
    assert!(drivable("differential") == false && drivable("omni") == true);
}

#[test]
fn an_omni_polygon_with_no_speed_to_its_rear_turns_and_goes_forwards() {
    let robot = "--footprint [[0.5,0.25],[0.5,-0.25],[-0.5,-0.25],[-0.5,0.25]] --drive omni";
    for limit in ["--no-reverse --max-reverse-speed 0", "--max-reverse-speed 0"] {
        let result = Folder::new()
            .json(&format!("plan room.yaml {robot} {limit} --start=-1.5,2,0 --goal=-4,2,0"), 0);
        assert!(crate::poses(&result).iter().any(|pose| pose[2].abs() > 3.0));
    }
}

#[test]
fn a_mission_is_set_by_flags_and_a_result_says_if_it_is_not_smoothed() {
    let query = "plan room.yaml --radius 0.2 --start=-4,0 --via=-3,1 --goal=-1,2,0 --stop-at-via --approach 0.5";
    let result = Folder::new().json(query, 0);
    let path = crate::poses(&result);
    let stop = path[result["stops"][0]["index"].as_u64().unwrap() as usize];
    assert!(
        stop[..2] == [-3.0, 1.0]
            && path.contains(&[-1.5, 2.0, 0.0])
            && result.get("unsmoothed").is_none()
    );
    assert_eq!(Folder::new().json(&format!("{query} --no-smooth"), 0)["unsmoothed"], "off");
}
