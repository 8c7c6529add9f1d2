//! Queries, paths, settings and Nav2 parameters, as people really save them.

use std::path::Path;

use clearway::files::{Queries, csv_text, path_csv, read_path, with_headings};
use clearway::{Config, FileError, GoalHeading, Nav2Report, Point, Pose, Robot, Settings, Target};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const QUERIES: &str = "id,start_x,start_y,start_yaw,goal_x,goal_y\na,1.5,-2,0.25,3,4\nb,5,6,,7,8\n";
const SCENARIO: &str = "version 1\n0\tmaps/my map.map\t9\t8\t1\t2\t3\t4\t2.82843\n";
const RESULT: &str = r#"{"id": 7, "status": "ok", "path": [[1.5, -2, 0.25], [3, 4]]}"#;
const SETTINGS: &str =
    "version = 1\nfootprint = [[1, 1], [1, -1], [-1, 0]]\nplanner = \"theta\"\nspacing = 0.1\n";
const NAV2: &str = r#"
amcl:
  ros__parameters: {use_sim_time: $(var use_sim_time), laser_max_range: .inf, y: 1, y: 2}
local_costmap:
  local_costmap:
    ros__parameters: {robot_radius: 9.0}
global_costmap:
  global_costmap:
    ros__parameters:
      robot_radius: 0.22
      footprint: "[ [0.9, 0.3], [0.9, -0.3],
                    [-.4, -0.3], [-0.4, 0.3] ]"
      plugins: ["static_layer", "halo"]
      filters: ["zones"]
      zones: {plugin: "nav2_costmap_2d::KeepoutFilter", enabled: KEEPOUT_ZONE_ENABLED}
      inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer", inflation_radius: 5.0}
      halo: {plugin: "nav2_costmap_2d/InflationLayer", inflation_radius: 0.7, cost_scaling_factor: 3.0}
planner_server:
  ros__parameters:
    planner_plugins: ["Theta"]
    Theta.tolerance: 0.125
    Theta:
      plugin: "nav2_theta_star_planner::ThetaStarPlanner"
      allow_unknown: $(var explore)
      use_final_approach_orientation: True
      max_planning_time: 2.0
      how_many_corners: 4
      w_euc_cost: 1.5
      w_traversal_cost: 3.0
      w_heuristic_cost: 1.0
"#;

fn with_file<T>(
    name: &str,
    text: impl AsRef<[u8]>,
    read: impl FnOnce(&Path) -> Result<T, FileError>,
) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    read(&path).map_err(|error| {
        assert_eq!(error.path, path);
        error.to_string()
    })
}

fn queries(name: &str, text: impl AsRef<[u8]>) -> Result<Vec<(String, Target, Target)>, String> {
    with_file(name, text, |path| {
        Queries::open(path)?.map(|row| row.map(|r| (r.id, r.query.start, r.query.goal))).collect()
    })
}

fn path(text: impl AsRef<[u8]>) -> Result<Vec<Target>, String> {
    with_file("path", text, |path| read_path(path, None))
}

fn settings(text: impl AsRef<[u8]>) -> Result<Config, String> {
    let mut config = Config::default();
    with_file("a.toml", text, |path| config.apply_file(path)).map(|()| config)
}

fn nav2(text: impl AsRef<[u8]>) -> Result<(Config, Nav2Report), String> {
    let mut config = Config::default();
    with_file("a.yaml", text, |path| config.apply_nav2_params(path)).map(|report| (config, report))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, String>, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn untidy_queries_read_as_the_clean_file() {
    let clean = vec![
        ("a".to_owned(), Pose::new(1.5, -2.0, 0.25).into(), (3.0, 4.0).into()),
        ("b".to_owned(), (5.0, 6.0).into(), (7.0, 8.0).into()),
    ];
    let forms = [
        QUERIES.to_owned(),
        QUERIES.replace('\n', "\r\n"),
        QUERIES.trim().replace('\n', "\r"),
        QUERIES.replace(',', "\t"),
        QUERIES.replace(',', " , "),
        QUERIES.replace(',', ";").replace('.', ",").replace('-', "\u{2212}"),
        QUERIES.replace('\n', ",\n \n,,,,,,\n# a remark\n"),
        QUERIES.replace("start_x", "Start X (m)").replace("start_yaw", "START_THETA"),
        QUERIES
            .replace(",1.5,", ", \"1.5\",")
            .replace("goal_y\n", "goal_y,note\n")
            .replace("4\n", "4,\"two\nlines\"\n"),
        format!("\u{feff}sep=,\nRuns of May, \"final\n\n{QUERIES}"),
    ];
    for form in forms {
        assert_eq!(queries("q.csv", &form).as_ref(), Ok(&clean), "{form}");
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{QUERIES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(queries("q.txt", utf16), Ok(clean));
}

#[test]
fn faults_in_queries_are_named_with_their_line() {
    let faults = [
        (",7,", ",nan,", "line 3: goal_x is \"nan\""),
        (",7,", ",,", "line 3: goal_x is empty"),
        ("\nb,5", "\r\n\r\n\r\nb,five", "line 5: start_x"),
        ("1.5", "1,5", "line 2: this row has 7 values"),
        ("1.5", "\"1,500\"", "line 2: start_x"),
        ("\na,", "\n\"a,", "line 2: a quote is never closed"),
        ("\nb,", "\nTotal,", "line 3: this looks like a row of totals"),
        ("goal_y", "gy", "no column is named goal_y"),
        ("start_yaw", "start_yaw (°)", "start_yaw is in deg"),
        ("id", "Goal X", "two columns could be goal_x"),
        (QUERIES, "", "the file is empty"),
    ];
    for (from, to, cause) in faults {
        assert_refused(queries("q.csv", QUERIES.replace(from, to)), cause);
    }
}

#[test]
fn a_scenario_has_cell_centres_and_counts_from_0() {
    for form in [SCENARIO.to_owned(), SCENARIO.replace('\t', " ").replace("n 1\n", "n 1.0\r\n\r\n")]
    {
        assert_eq!(
            queries("q.SCEN", form),
            Ok(vec![("0".into(), (1.5, 2.5).into(), (3.5, 4.5).into())])
        );
    }
    assert_refused(queries("q.scen", SCENARIO.replace("\t2.82843", "")), "line 2");
}

#[test]
fn a_scenario_of_version_0_has_no_size() {
    let rows = SCENARIO.replace("\t9\t8", "");
    for header in ["", "version 0\n", "version 0.0\n"] {
        let form = rows.replace("version 1\n", header);
        assert_eq!(queries("q.scen", form), queries("q.scen", SCENARIO), "{header}");
    }
    assert_refused(queries("q.scen", rows), "line 2");
}

#[test]
fn a_yaw_in_degrees_says_so_or_is_refused() {
    let yaw = |text| queries("q.csv", QUERIES.replace("0.25", text)).map(|rows| rows[0].1.yaw);
    for quarter in ["90deg", "90°", "90.0 DEG"] {
        assert_eq!(yaw(quarter), Ok(Some(std::f64::consts::FRAC_PI_2)));
    }
    assert_eq!(yaw("-12.5"), Ok(Some(-12.5)));
    assert_refused(yaw("90"), "line 2: a yaw of 90 is over two whole turns");
    assert_refused(path("x,y,yaw\n0,0,0\n1,1,-45"), "line 3: a yaw of -45");
    assert_refused(path("[[0, 0, 0], [1, 1, 45]]"), "pose 2: a yaw of 45");
    let unwrapped: Vec<_> =
        (0..99).map(|step| Pose::new(0.0, 0.0, 0.3 * f64::from(step))).collect();
    assert_eq!(path(path_csv(&unwrapped)), Ok(unwrapped.into_iter().map(Target::from).collect()));
}

#[test]
fn paths_in_every_form() {
    let clean = vec![Pose::new(1.5, -2.0, 0.25).into(), Point::new(3.0, 4.0).into()];
    let forms = [
        RESULT,
        "[[1.5,-2,0.25],\n [3,4]]",
        "Y;X;Heading\n-2;1,5;0,25\n4;3;",
        "# x y yaw\n 1.5  -2 2.5e-1\n 3 4\n",
    ];
    for form in forms {
        assert_eq!(path(form).as_ref(), Ok(&clean), "{form}");
    }
    assert_eq!(
        with_file("r", format!("{{\"id\": \"6\"}}\n{RESULT}"), |file| read_path(file, Some("7"))),
        Ok(clean)
    );
    let awkward = Pose::new(0.1 + 0.2, 4_649_776.224_819_179, 1e-300);
    assert_eq!(path(path_csv(&[awkward])), Ok(vec![awkward.into()]));
    assert_refused(path(r#"{"status": "no_path"}"#), "its status is no_path");
    assert_refused(path("x,y\n"), "no poses");
    assert_refused(path("1,2\n3,4\n"), "the header x,y");
    assert_refused(path(&RESULT[..50]), "EOF");
}

#[test]
fn missing_headings_follow_the_segments() {
    let corners = [(0.0, 0.0), (0.0, 0.0), (0.0, 2.0), (3.0, 2.0)].map(Target::from);
    let up = std::f64::consts::FRAC_PI_2;
    let expected =
        [[0.0, 0.0, up], [0.0, 2.0, up], [0.0, 2.0, 0.0], [3.0, 2.0, 0.0]].map(Pose::from);
    assert_eq!(with_headings(&corners), expected);
    assert_eq!(with_headings(&expected.map(Target::from)), expected);
}

#[test]
fn formulas_stay_text() {
    let cells = ["=A1", " @x", "-1+2", "-12", "a\"b", "plain"].map(csv_text);
    assert_eq!(cells, ["'=A1", "' @x", "'-1+2", "-12", "\"a\"\"b\"", "plain"]);
}

#[test]
fn a_settings_file_names_its_faults() {
    let clean = settings(SETTINGS).unwrap();
    assert_eq!(
        (clean.settings.spacing, clean.robot()),
        (Some(0.1), Robot::polygon(&[[1.0, 1.0], [1.0, -1.0], [-1.0, 0.0]]).ok())
    );
    assert_eq!(
        settings(format!(
            "\u{feff}{}",
            SETTINGS.replace('\n', "\r\n").replace("spacing", "Spacing")
        )),
        Ok(clean)
    );
    let faults = [
        ("spacing", "spaceing", "line 4: there is no setting `spaceing`; did you mean `spacing`?"),
        ("spacing", "robot_radius", "did you mean `radius`?"),
        ("spacing", "tolerance", "did you mean `goal_tolerance`?"),
        ("spacing", "radius", "contradicts"),
        ("0.1", "nan", "spacing is NaN"),
        ("0.1", "-1", "spacing is -1"),
        ("0.1", "0,1", "line 4"),
        ("0.1", "true", "give a number"),
        ("theta", "rrt", "one of `tiled`"),
        ("version = 1", "novelty = 1\nversion = 2", "update clearway"),
        ("planner", "[search]\nplanner", "no sections"),
    ];
    for (from, to, cause) in faults {
        assert_refused(settings(SETTINGS.replace(from, to)), cause);
    }
}

#[test]
fn nav2_parameters_become_settings() {
    let (config, report) = nav2(NAV2).unwrap();
    let expected = Settings {
        margin: 0.01,
        clearance: 0.39,
        goal_tolerance: 0.125,
        goal_heading: GoalHeading::Free,
        time_limit: Some(2.0),
        neighbours: 4,
        length_weight: 1.5,
        heuristic_weight: Some(1.0),
        cost_weight: 3.0,
        ..Settings::default()
    };
    let forklift = Robot::polygon(&[[0.9, 0.3], [0.9, -0.3], [-0.4, -0.3], [-0.4, 0.3]]).ok();
    assert_eq!(config, Config::new(forklift, expected));
    assert!(report.notices[0].starts_with("zones.enabled is KEEPOUT_ZONE_ENABLED"), "{report}");
    for ignored in ["Theta.allow_unknown", "cost_scaling_factor", "robot_radius"] {
        assert!(report.ignored.concat().contains(ignored), "{report}");
    }
    let namespaced = format!("/robot1:{}", NAV2.replace('\n', "\n  "));
    assert_eq!(nav2(&namespaced).unwrap().0, config);
    assert_refused(nav2(format!("{namespaced}{NAV2}")), "several namespaces");
}

#[test]
fn only_an_empty_footprint_gives_way_to_the_radius() {
    let with = |keys: &str| {
        nav2(format!(
            "global_costmap/global_costmap:\n  ros__parameters: {{robot_radius: 0.22, {keys}}}"
        ))
    };
    for empty in ["footprint: ''", "footprint: '[]'", "footprint: '[ ]'", "footprint: []"] {
        assert_eq!(with(empty).unwrap().0.robot(), Robot::disc(0.22).ok());
    }
    for malformed in [
        "'[[1, 1], [1, -1], [-1]]'",
        "'[[1, 1], [1, -1]]'",
        "'[[1, 1], [1, -1], [-1, 0]'",
        "$(var body)",
    ] {
        assert_refused(with(&format!("footprint: {malformed}")), "`footprint`");
    }
    assert_refused(with("footprint_padding: $(var padding)"), "`footprint_padding`");
    assert_refused(nav2("image: map.pgm"), "no `ros__parameters`");
}

#[test]
fn damaged_files_are_read_or_refused() {
    const PIECES: [&str; 14] =
        ["\"", ",", ";", "\n", "\r", "[", "]", "{", "-", "nan", "1e999", "é", "#", ": "];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut damage = |text: &str| {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..4) {
            let at = rng.random_range(0..bytes.len());
            let end = (at + rng.random_range(0..6)).min(bytes.len());
            let piece = PIECES.get(rng.random_range(0..=PIECES.len()));
            bytes.splice(
                at..end,
                piece.map_or(vec![rng.random()], |piece| piece.as_bytes().to_vec()),
            );
        }
        bytes
    };
    let finite = |end: &Target| Pose::at(end.position, end.yaw.unwrap_or(0.0)).is_finite();
    for _ in 0..300 {
        let rows = [queries("q.csv", damage(QUERIES)), queries("q.scen", damage(SCENARIO))];
        assert!(
            rows.iter().flatten().flatten().all(|(_, start, goal)| finite(start) && finite(goal))
        );
        assert!(
            [path(damage(RESULT)), path(damage("x,y\n1,2\n3,4\n"))]
                .iter()
                .flatten()
                .flatten()
                .all(finite)
        );
        for config in [settings(damage(SETTINGS)), nav2(damage(NAV2)).map(|(config, _)| config)]
            .into_iter()
            .flatten()
        {
            assert_eq!(settings(config.to_toml()), Ok(config));
        }
    }
}
