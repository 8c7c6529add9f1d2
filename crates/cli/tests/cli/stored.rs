//! Files that earlier releases wrote or read, in `tests/stored`.

use std::fs;

use crate::{Folder, number};

fn first_release() -> Folder {
    let folder = Folder::new();
    for entry in fs::read_dir("tests/stored/0.1.0").unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

#[test]
fn settings_keep_every_value() {
    let folder = first_release();
    let now = folder.text("settings --config cart.toml", 0);
    let stored = folder.read("cart.toml");
    let values: Vec<&str> =
        stored.lines().filter(|line| !line.starts_with('#') && line.contains('=')).collect();
    assert!(
        values.len() > 15 && values.iter().all(|line| now.lines().any(|kept| kept == *line)),
        "{now}"
    );
}

#[test]
fn results_are_checked_and_resumed() {
    let folder = first_release();
    let verdict = folder.json("check yard.map results.jsonl --id round --config cart.toml", 0);
    assert!(verdict["drivable"] == true && number(&verdict["length"]) > 9.0);
    let summary = folder
        .json("batch yard.map queries.csv --config cart.toml --out results.jsonl --resume", 0);
    assert_eq!(summary["resumed"], 2);
}

#[test]
fn a_scenario_runs() {
    first_release().text("simulate scenario.toml", 0);
}
