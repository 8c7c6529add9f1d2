use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::Folder;

const BATCH: &str = "batch room.yaml q.csv --radius 0.22";

fn with_queries(count: usize) -> Folder {
    let folder = Folder::new();
    folder.text(&format!("queries room.yaml --radius 0.22 --count {count} --out q.csv"), 0);
    folder
}

/// Each result's id and path.
fn paths(folder: &Folder, name: &str) -> Vec<(Value, Value)> {
    let records = folder.read(name);
    let records = records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.map(|mut record| (record["id"].take(), record["path"].take())).collect()
}

#[test]
fn queries_are_seeded_and_solvable() {
    let folder = with_queries(60);
    let again = |options: &str| {
        folder.text(&format!("queries room.yaml --radius 0.22 --count 60 {options}"), 0)
    };
    assert_eq!(again("--threads 3"), folder.read("q.csv"));
    let ends = |csv: &str| {
        csv.lines().skip(1).map(|row| row.split_once(',').unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    assert!(ends(&again("--seed 1")).iter().all(|row| !ends(&folder.read("q.csv")).contains(row)));
    assert_eq!(folder.json(&format!("{BATCH} --out r.jsonl"), 0)["statuses"]["ok"], 60);
    folder.refuses("queries room.yaml --radius 4", "where the robot fits");
    folder.refuses("queries room.yaml --radius 0.2 --min-distance 20", "20.00 m apart");
}

#[test]
fn results_are_in_order_on_any_number_of_threads() {
    let folder = with_queries(200);
    let summary = folder.json(&format!("{BATCH} --out 1.jsonl --threads 1"), 0);
    assert_eq!([&summary["queries"], &summary["solved"]], [200, 200]);
    assert!(
        summary["field_ms"].as_f64() <= summary["prepare_ms"].as_f64()
            && summary["load_ms"].is_f64()
    );
    folder.text(&format!("{BATCH} --out 3.jsonl --threads 3"), 0);
    let results = paths(&folder, "1.jsonl");
    assert!(results.iter().enumerate().all(|(index, (id, _))| *id == *index.to_string()));
    assert_eq!(results, paths(&folder, "3.jsonl"));
    let seventh = folder.json("check room.yaml 1.jsonl --id 7 --radius 0.22", 0);
    assert_eq!(seventh["poses"], results[7].1.as_array().unwrap().len());
    folder.refuses("check room.yaml 1.jsonl --radius 0.22", "several results");
}

#[test]
fn unsolved_queries_are_answers_and_ids_stay_text() {
    let folder = Folder::new();
    folder.write(
        "q.csv",
        "id,start_x,start_y,goal_x,goal_y\n=1+1,2,2,4.2,4.2\n\"a,\"\"b\",2,2,2,1\n",
    );
    assert_eq!(folder.json(&format!("{BATCH} --out r.jsonl"), 0)["solved"], 1);
    assert_eq!(paths(&folder, "r.jsonl")[0], ("=1+1".into(), Value::Null));
    folder.text(&format!("{BATCH} --out r.csv"), 0);
    let csv = folder.read("r.csv");
    assert!(csv.contains("\n'=1+1,no_path,,") && csv.contains("\n\"a,\"\"b\",ok,1"), "{csv}");
}

#[test]
fn a_bad_row_is_found_before_anything_is_written() {
    let folder = with_queries(3);
    folder.write("r.jsonl", "old");
    folder.write("q.csv", folder.read("q.csv") + "\n3,1,1,2,nan\n");
    folder.refuses(&format!("{BATCH} --out r.jsonl"), "q.csv, line 6: goal_y");
    folder.write("q.scen", "version 1\n0 a.map 200 120 1 1 2 2 1.41\n");
    folder.refuses("batch room.yaml q.scen --radius 0.2 --out r.jsonl", "a MovingAI map");
    assert_eq!(folder.read("r.jsonl"), "old");
}

#[test]
fn resume_keeps_whole_lines_and_refuses_other_work() {
    let folder = with_queries(20);
    folder.text(&format!("{BATCH} --out all.jsonl --resume"), 0);
    let all = folder.read("all.jsonl");
    let kept: String = all.split_inclusive('\n').take(7).collect();
    let torn = &all[..kept.len() + 50];
    folder.write("r.jsonl", torn);
    folder.refuses(
        &format!("{BATCH} --out r.jsonl --resume --margin 0.01"),
        "line 1: this result is for another",
    );
    assert_eq!(folder.read("r.jsonl"), torn);

    let summary = folder.json(&format!("{BATCH} --out r.jsonl --resume"), 0);
    assert_eq!([&summary["queries"], &summary["solved"], &summary["resumed"]], [20, 20, 7]);
    assert!(folder.read("r.jsonl").starts_with(&kept));
    assert_eq!(paths(&folder, "r.jsonl"), paths(&folder, "all.jsonl"));

    folder.write("notes.jsonl", "my notes");
    folder.refuses(&format!("{BATCH} --out notes.jsonl --resume"), "not a result");
}

#[cfg(unix)]
#[test]
fn a_killed_run_loses_neither_its_results_nor_the_old_file() {
    use std::io::Write;
    let folder = with_queries(10);
    // Enough rows to get past what the reader takes in at first.
    let csv = folder.read("q.csv").replace('\n', &format!(",{}\n", "x".repeat(20_000))).replacen(
        &"x".repeat(20_000),
        "note",
        1,
    );
    folder.write("r.jsonl", "old");
    let mut command =
        folder.command("batch room.yaml /dev/stdin --radius 0.22 --out r.jsonl --threads 1");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // The pipe stays open, so the run cannot end.
    child.stdin.as_mut().unwrap().write_all(csv.as_bytes()).unwrap();
    let started =
        || std::fs::read(folder.path("r.jsonl.partial")).is_ok_and(|bytes| bytes.contains(&b'\n'));
    while !started() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.read("r.jsonl"), "old");

    let summary = folder.json(&format!("{BATCH} --out r.jsonl --resume"), 0);
    assert!(summary["resumed"].as_u64() > Some(0) && !folder.path("r.jsonl.partial").exists());
    assert_eq!(paths(&folder, "r.jsonl").len(), 10);
}

#[cfg(unix)]
#[test]
fn a_second_run_on_one_file_is_refused() {
    use std::io::Write;
    for (flag, old) in [("--resume", None), ("", None), ("", Some("old"))] {
        let folder = with_queries(10);
        old.inspect(|old| folder.write("r.jsonl", old));
        let first = format!("batch room.yaml /dev/stdin --radius 0.22 --out r.jsonl {flag}");
        let mut command = folder.command(&first);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        // Empty rows get it past what the reader takes in at first. The open pipe holds it up.
        let rows = folder.read("q.csv") + &"\n".repeat(100_000);
        child.stdin.as_mut().unwrap().write_all(rows.as_bytes()).unwrap();
        let written = folder.path(if old.is_some() { "r.jsonl.partial" } else { "r.jsonl" });
        while !written.metadata().is_ok_and(|file| file.len() > 0) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(10));
        }
        for second in ["", "--resume"] {
            folder.refuses(&format!("{BATCH} --out r.jsonl {second}"), "another run is writing it");
        }
        assert!(child.wait().unwrap().success());
        assert_eq!(paths(&folder, "r.jsonl").len(), 10);
    }
}

#[test]
fn limits_give_each_path_its_duration() {
    let folder = Folder::new();
    folder.write("q.csv", "start_x,start_y,goal_x,goal_y\n-4,2,-1,2\n2,2,4.2,4.2\n");
    let timed = format!("{BATCH} --max-speed 1 --max-acceleration 1");
    folder.text(&format!("{timed} --out r.jsonl"), 0);
    let results = folder.read("r.jsonl");
    let durations = results
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["duration"].as_f64());
    let durations: Vec<_> =
        durations.map(|seconds| seconds.map(|it| (100.0 * it).round())).collect();
    assert_eq!(durations, [Some(400.0), None]);
    folder.refuses(&format!("{BATCH} --max-speed 2 --out r.jsonl --resume"), "or limits");

    folder.text(&format!("{timed} --out r.csv"), 0);
    let csv = folder.read("r.csv");
    let last: Vec<_> = csv.lines().filter_map(|row| row.rsplit(',').next()).collect();
    assert_eq!((last[0], last[1].parse().map(f64::round), last[2]), ("duration", Ok(4.0), ""));
}

/// The checksum is the one that the first release wrote.
#[test]
fn results_of_the_first_release_can_be_resumed() {
    let folder = Folder::new();
    folder.write("a.map", "type octile\nheight 1\nwidth 3\nmap\n...\n");
    folder.write("q.csv", "start_x,start_y,goal_x,goal_y\n0.5,0.5,2.5,0.5\n");
    folder.write("r.jsonl", "{\"id\":\"0\",\"status\":\"ok\",\"inputs\":\"93d76fdb\"}\n");
    assert_eq!(folder.json("batch a.map q.csv --out r.jsonl --resume", 0)["resumed"], 1);
}
