use crate::{Folder, number, poses};

const ACROSS: &str = "plan room.yaml --radius 0.22 --start -2.25,0.5,1.57 --goal 2,0.4";

#[test]
fn a_plan_has_exact_ends_and_the_same_digits_in_every_format() {
    let folder = Folder::new();
    let result = folder.json(&format!("{ACROSS} --out plan.csv"), 0);
    let path = poses(&result);
    assert_eq!(result["status"], "ok");
    assert_eq!((path[0], &path[path.len() - 1][..2]), ([-2.25, 0.5, 1.57], &[2.0, 0.4][..]));
    assert!((4.25..4.3).contains(&number(&result["length"])));
    assert!((0.2..=0.28).contains(&number(&result["min_clearance"])));
    assert!(number(&result["stages_ms"]["search"]) <= number(&result["time_ms"]));

    let csv = folder.text(&format!("{ACROSS} --format csv"), 0);
    assert_eq!(csv, folder.read("plan.csv"));
    let numbers =
        csv.lines().skip(1).flat_map(|line| line.split(',')).map(|n| n.parse::<f64>().unwrap());
    assert!(numbers.eq(path.concat()));
    assert!(folder.text(ACROSS, 0).starts_with("ok: 4.2"));
}

#[test]
fn a_failure_has_its_status_and_leaves_the_files_alone() {
    let folder = Folder::new();
    folder.write("old.json", "old");
    folder.write("old.svg", "old");
    let failures = [
        ("-9,0 --goal 2,2", "start_outside_map", 203),
        ("2,2 --goal 2,9", "goal_outside_map", 204),
        ("0.1,2 --goal 2,2", "start_blocked", 205),
        ("2,2 --goal 0.1,2", "goal_blocked", 206),
        ("2,2 --goal 4.2,4.2", "no_path", 208),
    ];
    for (ends, status, code) in failures {
        let result = folder.json(
            &format!("plan room.yaml --radius 0.22 --out old.json --plot old.svg --start {ends}"),
            1,
        );
        assert_eq!((&result["status"], &result["nav2_code"]), (&status.into(), &code.into()));
        assert!(result["message"].as_str().unwrap().contains('('), "it says where");
    }
    assert_eq!([folder.read("old.json"), folder.read("old.svg")], ["old", "old"]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 4, "no draft is left");
}

#[test]
fn near_misses_exit_0_and_say_so() {
    let folder = Folder::new();
    let near = folder
        .json("plan room.yaml --radius 0.22 --start -2,2 --goal 0.05,2 --goal-tolerance 0.5", 0);
    assert_eq!(near["status"], "near_goal");
    assert!((0.27..0.35).contains(&number(&near["goal_offset"])));
    let escape = folder.run("plan room.yaml --radius 0.22 --start -0.2,2 --goal -2,2 --format csv");
    assert!(escape.code == 0 && escape.stderr.starts_with("escape: "), "{}", escape.stderr);
}

#[test]
fn a_keepout_or_a_via_point_changes_the_door() {
    let folder = Folder::new();
    // The gap that it leaves in the lower door is too narrow for the body, though not for a point.
    folder.map("mask", |x, y| x.abs() < 0.5 && (0.0..0.7).contains(&y));
    for option in ["--keepout mask.yaml", "--via -1,3.5 --via 1,3.5"] {
        let path = poses(&folder.json(&format!("{ACROSS} {option}"), 0));
        assert!(path.iter().all(|[x, y, _]| x.abs() > 0.2 || *y > 3.2), "{option}");
    }
    let inside =
        folder.run("plan room.yaml --radius 0.1 --keepout mask.yaml --start 2,2 --goal -0.3,0.3");
    assert!(inside.code == 1 && inside.stderr.contains("the goal is in a keepout zone"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_map_too_large_for_the_memory_exits_2() {
    let folder = Folder::new();
    folder.write("room.pgm", b"P5\n20000 20000\n255\n");
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        r#"ulimit -v 200000 && exec "$0" info "$1""#,
        env!("CARGO_BIN_EXE_clearway"),
    ]);
    let output = shell.arg(folder.path("room.yaml")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("no room in memory for another 400 MB")
    );
}

#[test]
fn a_picture_names_its_parts_and_keeps_a_name_as_text() {
    let folder = Folder::new();
    let name = if cfg!(windows) { "é&b" } else { "é&<b>" };
    folder.write(&format!("{name}.yml"), folder.read("room.yaml"));
    folder.text(
        &format!("plan {name}.yml --radius 0.2 --start -2,2 --goal 2,2 --plot p.svg --expanded"),
        0,
    );
    let svg = folder.read("p.svg");
    for part in ["é&amp;", "x (m)", "before smoothing", "tightest", "expanded"] {
        assert!(svg.contains(part), "{part}");
    }
    assert!(!svg.contains("<b>"));
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let folder = Folder::new();
    folder.write("cut.yaml", folder.read("room.yaml").replace("room.pgm", "cut.pgm"));
    folder.write("cut.pgm", b"P5\n200 120\n255\n\0\0");
    let ends = "--start -2,2 --goal 2,2";
    let faults = [
        ("room.yaml", "needs a robot"),
        ("gone.yaml --radius 1", "gone.yaml: no such file"),
        ("cut.yaml --radius 1", "cut.pgm: the image is truncated"),
        ("room.pgm --radius 1", "give the map's YAML"),
        ("room.yaml --radius -1", "radius is -1"),
        ("room.yaml --radius nan", "radius is NaN"),
        ("room.yaml --radius 0,2", "give a number"),
        ("room.yaml --radius 0.2 --margin -0.1", "margin is -0.1"),
        ("room.yaml --radius 0.2 --time-limit nan", "--time-limit"),
        ("room.yaml --radius 0.2 --planner rrt", "lazy-theta"),
        ("room.yaml --radius 0.2 --via 1,nan", "finite numbers"),
        ("room.yaml --radius 0.2 --threads 0", "1 to 1024"),
        ("room.yaml --footprint [[0,0],[1,1]]", "three"),
        ("room.yaml --footprint [[0,0],[1,1],[1]]", "list its corners"),
        ("room.yaml --radius 0.2 --plot p.jpg", ".png or .svg"),
        ("room.yaml --radius 0.2 --out gone/p.json", "no such file or folder"),
        ("room.yaml --radius 0.2 --out room.pgm", "already reads"),
        ("room.yaml --radius 0.2 --out ./room.yaml", "already reads"),
    ];
    for (arguments, cause) in faults {
        folder.refuses(&format!("plan {arguments} {ends}"), cause);
    }
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    folder.write("real.json", "old");
    std::fs::set_permissions(folder.path("real.json"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.json", folder.path("link.json")).unwrap();
    folder.text(&format!("{ACROSS} --out link.json"), 0);
    assert!(folder.path("link.json").is_symlink() && folder.read("real.json").starts_with('{'));
    assert_eq!(folder.path("real.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_yaw_in_degrees_says_so_or_is_refused() {
    let folder = Folder::new();
    let plan = |yaw: &str| format!("plan room.yaml --radius 0.2 --start 2,2,{yaw} --goal 2,1");
    folder.refuses(&plan("90"), "likely in degrees");
    let first_yaw = |yaw| poses(&folder.json(&plan(yaw), 0))[0][2];
    assert_eq!(first_yaw("90deg"), std::f64::consts::FRAC_PI_2);
    assert!((first_yaw("6.5").cos() - 6.5_f64.cos()).abs() < 1e-12);
}
