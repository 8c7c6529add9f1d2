use crate::{Folder, number};

const OPEN: &str = "type octile\nheight 3\nwidth 5\nmap\n.....\n.....\n.....\n";
const SHORTEST: &str = "--no-smooth --clearance 0";

#[test]
fn every_format_has_the_true_lengths() {
    let folder = Folder::new();
    folder.write("a.map", OPEN);
    folder.write("a.map.scen", "version 1\n0\tgone/a.map\t5\t3\t0\t0\t4\t2\t4.82843\n");
    let compare = format!("compare a.map a.map.scen --planners astar,Lazy_Theta {SHORTEST}");
    let table = folder.json(&compare, 0);
    let (octile, straight) = (2.0 + 8_f64.sqrt(), 20_f64.sqrt());
    let [astar, lazy] = [0, 1].map(|row| &table["planners"][row]);
    assert!((number(&astar["length"]) - octile).abs() < 1e-9);
    assert!((number(&astar["excess_percent"]) - 100.0 * (octile / straight - 1.0)).abs() < 1e-9);
    assert_eq!((&lazy["planner"], number(&lazy["excess_percent"])), (&"lazy-theta".into(), 0.0));

    folder.text(&format!("{compare} --out t.md"), 0);
    let markdown = folder.read("t.md").replace(' ', "");
    assert!(markdown.contains("-:|\n|astar|1/1|4.83|7.97|"), "{markdown}");
    assert!(folder.text(&format!("{compare} --format csv"), 0).contains("\na.map,astar,1,1,4.828"));
    assert_eq!(folder.text(&format!("compare a.map.scen {SHORTEST}"), 0).lines().count(), 7);
}

#[test]
fn a_folder_pairs_scenarios_with_their_own_maps() {
    let folder = Folder::new();
    folder.write("set/maps/open/a.map", OPEN);
    folder.write("set/maps/walled/a.map", OPEN.replace(".....", "..@.."));
    folder.write("set/maps/open/unused.map", OPEN);
    let row = "0 C:\\old maps\\a.map 5 3 0 0 4 0 4.00\n";
    folder.write("set/scenarios/open/a.map.scen", format!("version 1.0\n{}", row.repeat(9)));
    folder.write("set/scenarios/walled/a-random-1.scen", format!("version 1.0\n{row}"));
    let table = folder.json("compare set --planners tiled --limit 4", 0);
    let counts = |rows: &serde_json::Value| {
        ["queries", "solved"].map(|key| number(&rows["planners"][0][key]))
    };
    assert_eq!(
        [&table["maps"][0], &table["maps"][1], &table].map(counts),
        [[4.0, 4.0], [1.0, 0.0], [5.0, 4.0]]
    );

    folder.write("set/scenarios/b.scen", row.replace("a.map", "b.map"));
    folder.refuses("compare set", "b.map, is missing");
    folder.refuses("compare set/maps", "no queries were found");
}

#[test]
fn the_picture_has_a_panel_for_each_planner_and_keeps_an_id_as_text() {
    let folder = Folder::new();
    folder.write(
        "room.queries.csv",
        "id,start_x,start_y,goal_x,goal_y\nshort,2,2,2,1\n<b>,-2,2,2,2\n",
    );
    folder.text("compare room.yaml --radius 0.22 --plot c.svg", 0);
    let svg = folder.read("c.svg");
    assert_eq!(svg.matches(" expanded</text>").count(), 5);
    assert!(svg.contains("Query &lt;b&gt; on") && svg.contains("time (ms)"));
    folder.refuses("compare room.yaml --radius 0.22 --plot c.svg --show 9", "has the id \"9\"");
}

#[test]
fn a_footprint_has_one_row() {
    let folder = Folder::new();
    folder.write("room.queries.csv", "start_x,start_y,goal_x,goal_y\n-4,2,-2,2\n");
    let compare = "compare room.yaml --footprint [[0.3,0.2],[0.3,-0.2],[-0.3,0]]";
    let table = folder.json(compare, 0);
    assert_eq!(
        (table["planners"].as_array().unwrap().len(), &table["planners"][0]["planner"]),
        (1, &"polygon".into())
    );
    folder.refuses(&format!("{compare} --planners astar,tiled"), "a footprint has one search");
}

#[test]
fn settings_files_are_rows_with_curvature_and_travel_time() {
    let folder = Folder::new();
    folder.write("a.map", OPEN);
    folder.write(
        "a.queries.csv",
        format!("start_x,start_y,goal_x,goal_y\n{}", "0.5,0.5,2.5,2.5\n".repeat(6)),
    );
    folder.write("grid.toml", "planner = 'astar'\nneighbours = 4");
    folder.write("free.toml", "planner = 'theta'");
    let limits = "--max-speed 1 --max-acceleration 1";
    let table =
        folder.json(&format!("compare a.map --configs grid.toml,free.toml {SHORTEST} {limits}"), 0);
    let [grid, free] = [0, 1].map(|row| &table["planners"][row]);
    assert_eq!([&grid["planner"], &free["planner"]], ["grid.toml", "free.toml"]);
    let is = |value, expected: f64| (number(value) - expected).abs() < 1e-6;
    assert!(is(&grid["peak_curvature"], std::f64::consts::FRAC_PI_2), "{grid}");
    assert!(
        is(&free["peak_curvature"], 0.0) && is(&free["travel_time"], 8_f64.sqrt() + 1.0),
        "{free}"
    );
    assert!(
        ["median_low_ms", "median_ms", "median_high_ms"].map(|key| number(&free[key])).is_sorted()
    );
}
