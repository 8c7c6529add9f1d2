//! A site engineer's questions: where is the way shut, and where can the robot go?

use crate::{Folder, number};

#[test]
fn no_path_names_the_door_and_the_picture_marks_it() {
    let folder = Folder::new();
    folder.map("door", |x, y| (0.0..0.2).contains(&x) && !(3.0..3.8).contains(&y));
    let plan = "plan door.yaml --radius 0.45 --start -2,0.5 --goal 2,0.5";
    let bottleneck = &folder.json(&format!("{plan} --plot shut.svg"), 1)["bottleneck"];
    let [x, y] = [0, 1].map(|axis| number(&bottleneck["at"][axis]));
    assert!((x - 0.1).abs() < 0.11 && (y - 3.4).abs() < 0.01, "{bottleneck}");
    assert!((number(&bottleneck["width"]) - 0.8).abs() < 1e-9, "{bottleneck}");
    assert!(folder.read("shut.svg").contains("bottleneck, 0.80 m"));
    assert!(folder.text(plan, 1).contains("narrows to 0.800 m"));

    let sealed = folder.json("plan room.yaml --radius 0.2 --start 2,2 --goal 4.2,4.2", 1);
    assert!(sealed["status"] == "no_path" && sealed.get("bottleneck").is_none());
}

#[test]
fn info_measures_and_draws_the_floor_that_a_robot_reaches() {
    let folder = Folder::new();
    let area = |options: &str| {
        number(&folder.json(&format!("info room.yaml {options}"), 0)["reachable_area"])
    };
    // The closet is 1.6 m square, and doors of 1 m shut in a robot of 1.2 m.
    assert!((area("--radius 0.2 --start 4.2,4.2 --plot floor.svg") - 1.2 * 1.2).abs() < 0.15);
    assert!((area("--radius 0.6 --start -2,2") - 3.8 * 4.8).abs() < 0.6);
    assert!(area("--footprint [[.6,.3],[.6,-.3],[-.6,-.3],[-.6,.3]] --start -2,2,0") > 40.0);
    let drawn = folder.read("floor.svg");
    assert!(drawn.contains("reachable"));

    let blocked = folder.json("info room.yaml --radius 0.2 --start 0.1,2 --plot floor.svg", 1);
    assert!(blocked["status"] == "start_blocked" && folder.read("floor.svg") == drawn);
    folder.refuses("info room.yaml --start -2,2", "needs a robot");
    assert!(folder.run("info room.yaml --radius 0.2").stderr.contains("give --start"));
}

#[test]
fn open_floor_has_no_clearance_no_tightest_place_and_no_turns() {
    let folder = Folder::new();
    folder.map("hall", |_, _| false);
    let robot = "--footprint [[.5,.25],[.5,-.25],[-.5,-.25],[-.5,.25]]";
    let plan = format!("plan hall.yaml {robot} --start -2,1.5,0 --goal 2,2.5,0");
    for command in [
        format!("{plan} --out a.json"),
        format!("check hall.yaml a.json {robot}"),
        format!("smooth hall.yaml a.json {robot}"),
    ] {
        let said = folder.text(&format!("{command} --plot a.svg"), 0) + &folder.read("a.svg");
        assert!(said.contains("on open floor"), "{command}");
        for meaningless in ["closer than", "tightest", "turns"] {
            assert!(!said.contains(meaningless), "{command}: {meaningless}");
        }
        assert_eq!(folder.json(&command, 0)["in_the_open"], true);
    }
    let near = folder.text(&plan.replace("-2,1.5", "-2,-0.5"), 0);
    assert!(near.contains("never closer than 0.") && near.contains("tightest at"), "{near}");
}
