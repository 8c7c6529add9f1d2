//! `simulate`, and plans with times and speeds.

use crate::{Folder, number};

const SCENARIO: &str = r#"version = 1
map = "../room.yaml"
start = [-4, 0.5, 0]
goal = [3, 0.5]
time_limit = 60
[robot]
radius = 0.25
[limits]
speed = 1
acceleration = 1
[controller]
rollouts = 160
[sensor]
range = 5
position_noise = 0.02
velocity_noise = 0.05
[[movers]]
radius = 0.25
route = [[-3, 0.5], [-1, 0.5]]
speed = [0.5, 0.8]
"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("runs/a.toml", SCENARIO);
    folder
}

#[test]
fn mppi_avoids_the_mover_that_plain_following_hits() {
    let folder = folder();
    let [mut one, mut two] = [1, 2].map(|threads| {
        folder.json(&format!("simulate runs/a.toml --runs 4 --threads {threads}"), 0)
    });
    assert_eq!(["runs", "reached", "collisions"].map(|key| number(&one[key])), [4.0, 4.0, 0.0]);
    assert!(number(&one["travel_time"]) > 7.0 && number(&one["replans_solved"]) > 20.0);
    for result in [&mut one, &mut two] {
        result.as_object_mut().unwrap().retain(|key, _| !key.contains("_ms"));
    }
    assert_eq!(one, two);
    let blind = folder.json("simulate runs/a.toml --runs 4 --seed 7 --control follow", 0);
    assert_eq!(blind["collisions"], 4);
    assert_eq!(
        (&blind["failures"][0]["seed"], &blind["failures"][0]["outcome"]),
        (&7.into(), &"hit_mover".into())
    );
}

#[test]
fn variants_and_maps_make_a_table_and_a_picture() {
    let folder = folder();
    folder.map("empty", |_, _| false);
    folder.write("runs/<&>.toml", SCENARIO);
    let run = "simulate runs/<&>.toml --runs 1 --control follow,mppi-alone --planners astar,tiled";
    folder.text(&format!("{run} --out all.csv --plot run.svg --map room.yaml empty.yaml"), 0);
    let table = folder.read("all.csv");
    let starts = ["control,planner,runs,", "follow,astar,2,", "follow,tiled,2,", "mppi-alone,,2,"];
    assert!(
        table.lines().count() == 4
            && table.lines().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{table}"
    );
    let picture = folder.read("run.svg");
    assert!(
        picture.contains("&lt;&amp;&gt;.toml") && picture.matches("<animateTransform").count() == 3
    );
    assert!(
        folder
            .text(&format!("{run} --plot run.png"), 0)
            .contains("follow on astar failed: seed 0 (hit mover)")
    );
}

#[test]
fn a_missing_or_impossible_value_is_named() {
    let folder = folder();
    for (good, bad, cause) in [
        ("version = 1", "", "missing field `version`"),
        ("version = 1", "version = 2\nfuture = 1", "version is 2"),
        ("map = \"../room.yaml\"", "", "map is missing"),
        ("room.yaml", "nowhere.yaml", "nowhere.yaml"),
        ("goal = [3, 0.5]", "", "missing field `goal`"),
        ("goal = [3, 0.5]", "goal = [nan, 0.5]", "finite numbers"),
        ("goal = [3, 0.5]", "goal = [0.1, 2]", "the goal (0.100, 2.000)"),
        ("goal = [3, 0.5]", "goal = [4.2, 4.2]", "no passage"),
        ("time_limit = 60", "time_limit = inf", "time_limit is inf"),
        ("[robot]\nradius = 0.25", "[robot]\nradius = -1", "radius is -1"),
        ("speed = 1\n", "speed = 0\n", "in [limits], speed is 0"),
        ("speed = 1\n", "sped = 1\n", "unknown field `sped`"),
        ("rollouts = 160", "rollouts = 4000000000", "in [controller], rollouts is"),
        ("range = 5", "", "missing field `range`"),
        ("position_noise = 0.02", "position_noise = -1", "position_noise is -1"),
        ("[0.5, 0.8]", "[0.8, 0.5]", "in mover 1, speed is 0.5"),
        ("[0.5, 0.8]", "\"fast\"", "[least, most]"),
        ("[-1, 0.5]]", "[2, 2]]", "route of mover 1 meets an obstacle"),
        ("[[-3, 0.5], [-1, 0.5]]", "[]", "route is empty"),
        ("[[-3, 0.5], [-1, 0.5]]", "[[-4, 0.6]]", "on the robot's start"),
    ] {
        assert!(SCENARIO.contains(good));
        folder.write("runs/bad.toml", SCENARIO.replace(good, bad));
        folder.refuses("simulate runs/bad.toml", cause);
    }
    folder.refuses("simulate runs/a.toml --out runs/a.toml", "already reads");
    folder.refuses("simulate runs/a.toml --out r.xlsx", "cannot write .xlsx");
}

#[test]
fn limits_give_a_plan_times_and_speeds() {
    let folder = Folder::new();
    let plan = "plan room.yaml --radius 0.2 --start -4.2,2 --goal -1.2,2";
    assert!(folder.json(plan, 0).get("trajectory").is_none());
    let timed = format!("{plan} --max-speed 1 --max-acceleration 1");
    let result = folder.json(&format!("{timed} --out timed.csv"), 0);
    assert!((number(&result["duration"]) - 4.0).abs() < 0.01);
    assert_eq!(result["trajectory"][0]["pose"], result["path"][0]);
    assert!(folder.read("timed.csv").starts_with("x,y,yaw,time,speed,turn_rate\n"));
    folder.text("check room.yaml timed.csv --radius 0.2", 0);

    folder.map("slow", |_, _| true);
    let masked = format!("{timed} --speed-mask slow.yaml");
    let slow = folder
        .json(&format!("{masked} --mask-unit percent --mask-base 100 --mask-multiplier -0.5"), 0);
    assert!((number(&slow["duration"]) - 6.5).abs() < 0.01);
    folder.refuses(&masked, "--mask-unit");
    folder.refuses(&format!("{plan} --max-speed -1"), "speed is -1");
}
