//! `clearway tune`

use crate::{Folder, number};

#[test]
fn tuning_writes_settings_that_config_reads_and_a_seed_repeats() {
    let folder = Folder::new();
    folder.text("queries room.yaml --radius 0.2 --count 45 --min-distance 5 --out q.csv", 0);
    let tune = "tune room.yaml q.csv --radius 0.2 --margin 0.02 --blend curvature --trials 15";
    let result = folder.json(&format!("{tune} --curvature-weight 0.01 --out a.toml"), 0);
    assert!(result["improved"] == true && number(&result["score"]) < 0.95, "{result}");
    assert_eq!([&result["training"]["queries"], &result["held_out"]["queries"]], [30, 15]);
    let text = folder.text(&format!("{tune} --curvature-weight 0.01 --out b.toml --threads 1"), 0);
    assert!(text.contains("beat the given weights"), "{text}");
    assert_eq!(folder.read("a.toml"), folder.read("b.toml"));

    let read_back = folder.text("settings --config a.toml", 0);
    let weight = format!("curvature_weight = {}", result["winner"]["curvature_weight"]);
    for line in [weight.as_str(), "radius = 0.2", "margin = 0.02"] {
        assert!(read_back.lines().any(|read| read == line), "{line}\n{read_back}");
    }
}

#[test]
fn tuning_keeps_defaults_that_are_as_good_and_a_failed_run_keeps_the_file() {
    let folder = Folder::new();
    let rows = |count| (0..count).map(|row| format!("-4,2,-2,2.{row:02}\n")).collect::<Vec<_>>();
    folder.write("q.csv", format!("start_x,start_y,goal_x,goal_y\n{}", rows(15).concat()));
    let tune = "tune room.yaml q.csv --radius 0.2 --out a.toml";
    assert!(folder.text(&format!("{tune} --trials 5"), 0).contains("the defaults are as good"));
    let kept = folder.read("a.toml");
    assert!(kept.ends_with(&folder.text("settings --radius 0.2", 0)));

    folder.refuses(&format!("{tune} --trials 1"), "give 2 to 1000");
    folder.refuses(&format!("{tune} --blend speed=1"), "`speed=1`");
    folder.write("q.csv", format!("start_x,start_y,goal_x,goal_y\n{}", rows(3).concat()));
    folder.refuses(tune, "q.csv: only 3 of 3");
    assert_eq!(folder.read("a.toml"), kept);
}
