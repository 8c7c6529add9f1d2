use crate::{Folder, number, poses};

#[test]
fn check_judges_the_motion_between_poses() {
    let folder = Folder::new();
    folder.write("door.csv", "x,y\n-2,0.4\n2,0.4\n");
    folder.write("wall.csv", "x,y\n-2,2\n2,2\n");
    let door = folder.json("check room.yaml door.csv --radius 0.22 --plot door.svg", 0);
    assert!((0.155..=0.180_001).contains(&number(&door["min_clearance"])), "{door}");
    assert!(number(&door["tightest"][0]).abs() < 0.3 && number(&door["length"]) == 4.0);
    assert!(
        folder
            .text("check room.yaml door.csv --radius 0.22 --margin 0.2", 1)
            .contains("the margin is 0.2 m")
    );
    assert_eq!(folder.json("check room.yaml wall.csv --radius 0", 1)["clear"], false);
}

#[test]
fn what_plan_saves_can_be_smoothed_and_checked() {
    let folder = Folder::new();
    let robot = "--radius 0.22";
    let corners = folder.json(
        &format!("plan room.yaml {robot} --start -2,2.2 --goal 2,2 --no-smooth --out a.json"),
        0,
    );
    let smooth =
        folder.json(&format!("smooth room.yaml a.json {robot} --out b.csv --plot b.svg"), 0);
    assert!(poses(&smooth).len() > 2 * poses(&corners).len());
    assert_eq!(poses(&smooth).last().unwrap()[..2], [2.0, 2.0]);
    let verdict = folder.json(&format!("check room.yaml b.csv {robot}"), 0);
    assert_eq!(verdict["length"], smooth["length"]);
}

#[test]
fn a_polygon_without_yaws_faces_along_the_path() {
    let folder = Folder::new();
    let check =
        "check room.yaml path.csv --footprint [[0.8,0.2],[0.8,-0.2],[-0.8,-0.2],[-0.8,0.2]]";
    folder.write("path.csv", "x,y\n-0.4,1\n-0.4,3\n");
    folder.text(check, 0);
    folder.write("path.csv", "x,y,yaw\n-0.4,1,0\n-0.4,3,0\n");
    folder.text(check, 1);
}
