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
