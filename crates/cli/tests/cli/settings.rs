use crate::Folder;

#[test]
fn flags_win_over_the_file_and_the_file_over_nav2() {
    let folder = Folder::new();
    folder.write(
        "nav2.yaml",
        "global_costmap: {global_costmap: {ros__parameters: {robot_radius: 0.3, resolution: 0.05}}}\n\
         planner_server: {ros__parameters: {GridBased: {tolerance: 0.5, allow_unknown: True}}}\n",
    );
    folder.write(
        "mine.toml",
        "goal_tolerance = 0.25\nmargin = 0.1\nsmooth = false\ndrive = 'omni'\n",
    );
    let run =
        folder.run("settings --margin 0.2 --smooth --config mine.toml --nav2-params nav2.yaml");
    for line in [
        "radius = 0.3",
        "allow_unknown = true",
        "goal_tolerance = 0.25",
        "margin = 0.2",
        "smooth = true",
        "drive = \"omni\"",
    ] {
        assert!(run.stdout.lines().any(|printed| printed == line), "{line}\n{}", run.stdout);
    }
    assert!(
        run.stderr
            .contains("ignored GridBased.tolerance, since the setting `goal_tolerance` is given"),
        "{}",
        run.stderr
    );
    assert!(run.stderr.contains("took robot_radius as radius = 0.3"));
    assert!(run.stderr.contains("ignored the global costmap's resolution"));
}

#[test]
fn the_printed_file_reads_back_the_same() {
    let folder = Folder::new();
    let flags =
        "--footprint [[.5,0.2],[0.5,-0.2],[-0.3,1e-7]] --time-limit 2 --planner theta --no-reverse";
    folder.text(&format!("settings {flags} --out a.toml"), 0);
    assert_eq!(folder.text("settings --config a.toml", 0), folder.read("a.toml"));
    assert!(
        folder
            .text("settings --config a.toml --time-limit none", 0)
            .contains("time_limit = \"none\"")
    );
    folder.write("a.toml", "\nclearence = 1");
    folder.refuses(
        "settings --config a.toml",
        "a.toml, line 2: there is no setting `clearence`; did you mean `clearance`?",
    );
}

/// A packaged crate has no manual beside it.
#[test]
fn the_manual_lists_every_setting_with_its_default() {
    let docs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    if !docs.is_dir() {
        return;
    }
    let manual = std::fs::read_to_string(docs.join("settings.md")).unwrap();
    let defaults = clearway::Config::default().values();
    for info in clearway::Settings::TABLE {
        let default = defaults[info.name].to_string().replace('"', "").replace("null", "none");
        let row = format!("| `{}` | {default} |", info.name);
        assert!(
            manual.contains(&row),
            "docs/settings.md lacks the row: {row}{} |",
            info.doc.concat()
        );
    }
}

#[test]
fn the_help_says_what_a_no_flag_does() {
    let help = Folder::new().text("plan --help", 0);
    assert!(help.contains("Never drive backwards") && !help.contains("Turn off"), "{help}");
}

#[test]
fn a_name_whose_format_cannot_be_written_is_refused() {
    let folder = Folder::new();
    folder.write("q.csv", "start_x,start_y,goal_x,goal_y\n2,2,2,1\n");
    let plan = "plan room.yaml --radius 0.2 --start 2,2 --goal 2,1";
    for command in [
        plan,
        "batch room.yaml q.csv --radius 0.2",
        "compare room.yaml q.csv --radius 0.2",
        "tune room.yaml q.csv --radius 0.2",
        "queries room.yaml --radius 0.2",
        "settings",
    ] {
        for end in ["xlsx", "png", "YAML"] {
            folder.refuses(&format!("{command} --out r.{end}"), &format!("cannot write .{end}"));
        }
    }
    folder.refuses(
        "compare room.yaml q.csv --radius 0.2 --format csv --out t.json",
        "different formats",
    );
    for name in ["result", "result.txt", "tmp.XkvBqLmZaa", "run.2"] {
        folder.text(&format!("{plan} --out {name}"), 0);
        assert!(folder.read(name).starts_with("{\"id\""));
    }
}
