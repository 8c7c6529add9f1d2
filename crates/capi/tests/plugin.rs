//! What the Nav2 plugins do, called as they call it.
#![expect(unsafe_code, reason = "the functions take raw pointers")]

mod common;

use std::f64::consts::TAU;
use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::ptr::null;

use clearway_c::*;
use common::{GRID, describe, made, message};

type Pairs<'a> = &'a [(&'a str, &'a str)];

const RADIUS: f64 = 0.22;
const COSTMAP: Pairs = &[
    ("footprint_padding", "0.01"),
    ("robot_radius", "0.9"),
    ("plugins", "[static_layer, inflation_layer]"),
    ("filters", "[keepout]"),
    ("keepout.plugin", "nav2_costmap_2d::KeepoutFilter"),
    ("inflation_layer.plugin", "nav2_costmap_2d::InflationLayer"),
    ("inflation_layer.inflation_radius", "0.7"),
    ("inflation_layer.cost_scaling_factor", "3"),
];
/// Left, bottom, right and top. It leaves a gap of 1.5 m at either end.
const WALL: [f64; 4] = [4.8, 1.5, 5.2, 4.5];

fn with_parameters<T>(pairs: Pairs, call: impl FnOnce(*const Parameter, usize) -> T) -> T {
    let texts: Vec<_> = pairs
        .iter()
        .map(|&(name, value)| [name, value].map(|t| CString::new(t).unwrap()))
        .collect();
    let parameters: Vec<_> = texts
        .iter()
        .map(|[name, value]| Parameter { name: name.as_ptr(), value: value.as_ptr() })
        .collect();
    call(parameters.as_ptr(), parameters.len())
}

fn new(is_planner: bool, written: Pairs) -> Result<Box<Plugin>, Status> {
    with_parameters(written, |first, count| {
        made(|out| unsafe { clearway_plugin_new(c"Grid".as_ptr(), is_planner, first, count, out) })
    })
}

fn set(plugin: &Plugin, changes: Pairs, only_check: bool) -> Status {
    with_parameters(changes, |first, count| unsafe {
        clearway_plugin_set(Some(plugin), first, count, only_check)
    })
}

fn get(plugin: &Plugin, name: &CStr) -> String {
    let mut value = MaybeUninit::uninit();
    assert_eq!(unsafe { clearway_plugin_get(Some(plugin), name.as_ptr(), Some(&mut value)) }, 0);
    unsafe { CStr::from_ptr(value.assume_init().text) }.to_str().unwrap().to_owned()
}

fn notes(plugin: &Plugin) -> String {
    unsafe { CStr::from_ptr(clearway_plugin_take_notes(Some(plugin))) }.to_str().unwrap().to_owned()
}

/// The corners that Nav2 makes of a radius.
fn circle(radius: f64, padding: f64) -> Vec<Point> {
    let padded = |at: f64| if at == 0.0 { at } else { at * radius + padding.copysign(at) };
    let angles = (0..16).map(|index| f64::from(index) * TAU / 16.0);
    angles.map(|angle| Point { x: padded(angle.cos()), y: padded(angle.sin()) }).collect()
}

fn set_footprint(plugin: &Plugin, corners: &[Point], is_padded: bool) {
    let (first, count) = (corners.as_ptr(), corners.len());
    assert_eq!(unsafe { clearway_plugin_set_footprint(Some(plugin), first, count, is_padded) }, 0);
}

fn set_costmap_parameters(plugin: &Plugin, pairs: Pairs) {
    let status = with_parameters(pairs, |first, count| unsafe {
        clearway_plugin_set_costmap_parameters(Some(plugin), first, count)
    });
    assert_eq!(status, CLEARWAY_OK);
}

/// Gives the plugin `boxes` on `grid`, inflated as [`COSTMAP`] says.
fn set_costs(plugin: &Plugin, grid: &Grid, boxes: &[[f64; 4]]) {
    let half = 0.5 * grid.resolution;
    let cost = |index: usize| {
        let x = grid.origin.x + (index % grid.cols) as f64 * grid.resolution + half;
        let y = grid.origin.y + (index / grid.cols) as f64 * grid.resolution + half;
        let to_cells = |&[left, bottom, right, top]: &[f64; 4]| {
            let beyond = |at: f64, low: f64, high: f64| ((low - at).max(at - high) + half).max(0.0);
            beyond(x, left, right).hypot(beyond(y, bottom, top))
        };
        match boxes.iter().map(to_cells).fold(f64::INFINITY, f64::min) {
            ..1e-9 => 254,
            ..=RADIUS => 253,
            distance @ ..=0.7 => (252.0 * (-3.0 * (distance - RADIUS)).exp()) as u8,
            _ => 0,
        }
    };
    let costs: Vec<u8> = (0..grid.cols * grid.rows).map(cost).collect();
    assert_eq!(
        unsafe { clearway_plugin_set_costs(Some(plugin), Some(grid), costs.as_ptr(), RADIUS) },
        0
    );
}

fn running(written: Pairs) -> Box<Plugin> {
    let plugin = new(true, written).unwrap();
    set_costmap_parameters(&plugin, COSTMAP);
    set_footprint(&plugin, &circle(RADIUS, 0.0), false);
    set_costs(&plugin, &GRID, &[WALL]);
    plugin
}

fn query(from: [f64; 2], to: [f64; 2]) -> Query {
    let target = |[x, y]: [f64; 2]| Target { pose: Pose { x, y, yaw: 0.0 }, any_heading: false };
    Query { start: target(from), goal: target(to), ..Query::default() }
}

fn ask(plugin: &Plugin, query: &Query) -> Result<Box<Plan>, Status> {
    made(|out| unsafe { clearway_plugin_plan(Some(plugin), Some(query), out) })
}

fn cross(plugin: &Plugin) -> Result<Box<Plan>, Status> {
    ask(plugin, &query([1.0, 3.0], [9.0, 3.0]))
}

fn passes_above(plan: &Plan) -> bool {
    describe(plan).1.iter().any(|pose| pose.y > WALL[3])
}

#[test]
fn a_planner_takes_nav2s_names_and_a_smoother_does_not() {
    let written = [("plugin", "x"), ("tolerance", "0.5"), ("use_astar", "false"), ("margn", "1")];
    let planner = new(true, &written).unwrap();
    assert_eq!(get(&planner, c"goal_tolerance"), "0.5");
    assert_eq!(get(&planner, c"reverse"), "true");
    let said = notes(&planner);
    assert!(
        said.contains("took Grid.tolerance") && said.contains("ignored Grid.use_astar"),
        "{said}"
    );
    assert!(said.contains("did you mean `margin`") && said.lines().count() == 3, "{said}");
    assert_eq!(notes(&planner), "");
    assert_eq!(get(&new(false, &written).unwrap(), c"goal_tolerance"), "0.0");

    let both = new(true, &[("tolerance", "0.5"), ("goal_tolerance", "0.1")]).unwrap();
    assert_eq!(get(&both, c"goal_tolerance"), "0.1");
}

#[test]
fn a_bad_parameter_is_refused_with_its_cause() {
    for (written, cause) in [
        (&[("margin", "-1")][..], "Grid.margin: margin is -1"),
        (&[("tolerance", "-1")], "Grid.tolerance"),
        (&[("smooth", "auto")], "give true or false"),
        (&[("footprint", "[[0, 0], [1, 1]]")], "Grid.footprint"),
        (&[("radius", "0.2"), ("footprint", "[[1, 1], [1, -1], [-1, 0]]")], "both"),
        (&[("minimum_turning_radius", "0.4")], "car"),
    ] {
        assert_eq!(new(true, written).err(), Some(CLEARWAY_BAD_ARGUMENT));
        assert!(message().contains(cause), "{}", message());
    }
}

#[test]
fn settings_change_all_or_nothing() {
    let plugin = running(&[]);
    let shut = ("margin", "0.6");
    assert_eq!(set(&plugin, &[shut, ("neighbours", "5")], false), CLEARWAY_BAD_ARGUMENT);
    assert_eq!(set(&plugin, &[shut], true), CLEARWAY_OK);
    assert!(cross(&plugin).is_ok() && get(&plugin, c"margin") == "auto");
    assert_eq!(set(&plugin, &[shut, ("plugin", "x")], false), CLEARWAY_OK);
    assert_eq!(cross(&plugin).err(), Some(CLEARWAY_NO_PATH));
    assert_eq!(set(&plugin, &[("margin", "auto")], false), CLEARWAY_OK);
    assert!(cross(&plugin).is_ok());
}

#[test]
fn the_robot_follows_the_costmap_unless_it_is_given() {
    let plugin = running(&[]);
    let robot = || {
        assert_eq!(clearway_plugin_prepare(Some(&plugin)), CLEARWAY_OK, "{}", message());
        notes(&plugin)
    };
    let first =
        "a disc of radius 0.220 m, with a margin of 0.010 m and a preferred clearance of 0.470";
    assert!(robot().contains(first));
    assert_eq!(robot(), "");
    set_costmap_parameters(&plugin, &[COSTMAP, &[("footprint_padding", "0.08")]].concat());
    assert!(robot().contains("a margin of 0.080 m and a preferred clearance of 0.400 m"));

    let mut dented = circle(RADIUS, 0.0);
    dented[5].y -= 0.01;
    set_footprint(&plugin, &dented, false);
    assert!(robot().contains("a polygon of 16 corners"));
    assert_eq!(set(&plugin, &[("radius", "0.3")], false), CLEARWAY_OK);
    assert!(robot().contains("a disc of radius 0.300 m"));
}

#[test]
fn a_published_footprint_loses_its_padding_and_its_noise() {
    let plugin = new(false, &[]).unwrap();
    set_costs(&plugin, &GRID, &[WALL]);
    for far in [40.0, 73.3] {
        let rounded = |at: f64| f64::from((at + far) as f32) - far;
        let corners = circle(0.3, 0.05).into_iter();
        let corners: Vec<_> =
            corners.map(|at| Point { x: rounded(at.x), y: rounded(at.y) }).collect();
        set_footprint(&plugin, &corners, true);
        assert_eq!(clearway_plugin_prepare(Some(&plugin)), CLEARWAY_OK);
    }
    let said = notes(&plugin);
    assert!(said.contains("a disc of radius 0.300 m, with a margin of 0.050 m"), "{said}");

    let through = [1.0, 9.0].map(|x| Pose { x, y: 3.0, yaw: 0.0 });
    let smooth = |seconds| {
        made(|out| unsafe {
            clearway_plugin_smooth(Some(&plugin), through.as_ptr(), 2, seconds, out)
        })
    };
    assert_eq!(smooth(1e-9).err(), Some(CLEARWAY_TIMEOUT));
    for seconds in [0.0, 1e9, f64::NAN] {
        assert!(describe(&smooth(seconds).unwrap()).0.min_clearance >= 0.05);
    }
}

#[test]
fn bad_input_fails_only_until_it_is_mended() {
    assert_eq!(cross(&new(true, &[("radius", "0.2")]).unwrap()).err(), Some(CLEARWAY_BAD_ARGUMENT));
    let plugin = running(&[]);
    assert!(cross(&plugin).is_ok());
    let crossed = [[0.3, 0.3], [-0.3, -0.2], [-0.3, 0.3], [0.4, -0.3]];
    for corners in [&crossed[..], &crossed[..1], &[], &[[f64::NAN; 2]; 16]] {
        let corners: Vec<_> = corners.iter().map(|&[x, y]| Point { x, y }).collect();
        set_footprint(&plugin, &corners, false);
        assert_eq!(cross(&plugin).err(), Some(CLEARWAY_BAD_ARGUMENT));
        assert!(message().contains("footprint"), "{}", message());
    }
    set_footprint(&plugin, &circle(RADIUS, 0.0), false);
    let empty = Grid { cols: 0, ..GRID };
    assert_ne!(
        unsafe { clearway_plugin_set_costs(Some(&plugin), Some(&empty), null(), RADIUS) },
        0
    );
    assert_eq!(cross(&plugin).err(), Some(CLEARWAY_BAD_ARGUMENT));
    set_costs(&plugin, &GRID, &[WALL]);
    assert!(cross(&plugin).is_ok());
}

#[test]
fn a_goal_off_the_map_is_refused_whatever_the_tolerance() {
    let plugin = running(&[("tolerance", "1")]);
    let code = |from, to| ask(&plugin, &query(from, to)).err();
    assert_eq!(code([1.0, 3.0], [-0.1, 3.0]), Some(CLEARWAY_GOAL_OUTSIDE_MAP));
    assert_eq!(code([-1.0, 3.0], [-0.1, 3.0]), Some(CLEARWAY_START_OUTSIDE_MAP));
    assert_eq!(code([1.0, 3.0], [f64::NAN, 3.0]), Some(CLEARWAY_BAD_ARGUMENT));
    assert_eq!(code([1.0, 3.0], [5.0, 3.0]), None);
}

#[test]
fn each_goal_keeps_its_route_until_that_is_shut() {
    let plugin = running(&[("replan_saving", "1.5")]);
    let goes_above = |x| passes_above(&ask(&plugin, &query([1.0, 2.4], [x, 3.0])).unwrap());
    set_costs(&plugin, &GRID, &[WALL, [4.8, 0.0, 5.2, 1.5]]);
    assert!(goes_above(9.0));
    // The lower way opens. It is shorter, but not by enough to change to it.
    set_costs(&plugin, &GRID, &[WALL]);
    assert!(!goes_above(9.3) && goes_above(9.0));
    set_costs(&plugin, &GRID, &[WALL, [4.8, 4.5, 5.2, 6.0]]);
    assert!(!goes_above(9.0));
}

#[test]
fn a_robot_that_is_in_an_obstacle_is_led_out() {
    let plugin = running(&[]);
    let start = [WALL[0] - RADIUS + 0.12, 3.0];
    assert!(describe(&ask(&plugin, &query(start, [9.0, 3.0])).unwrap()).0.escape_length > 0.12);
    assert_eq!(set(&plugin, &[("escape_depth", "0.1")], false), CLEARWAY_OK);
    assert_eq!(ask(&plugin, &query(start, [9.0, 3.0])).err(), Some(CLEARWAY_START_BLOCKED));
}

#[test]
fn a_window_that_rolls_or_grows_gives_what_a_fresh_one_would() {
    let plugin = running(&[]);
    assert!(cross(&plugin).is_ok());
    for (x, cols, goal) in
        [(0.35, 200, [8.0, 2.0]), (-0.5, 200, [8.0, 4.0]), (0.0, 260, [12.0, 2.0])]
    {
        let (grid, fresh) =
            (Grid { cols, origin: Pose { x, ..GRID.origin }, ..GRID }, running(&[]));
        let lengths = [&plugin, &fresh].map(|plugin| {
            set_costs(plugin, &grid, &[WALL]);
            describe(&ask(plugin, &query([1.0, 3.0], goal)).unwrap()).0.length
        });
        assert!((lengths[0] - lengths[1]).abs() < 0.05, "{lengths:?}");
    }
}

#[test]
fn inflation_is_not_paid_for_twice() {
    let length = |scaling| {
        let plugin = running(&[("clearance", "0")]);
        assert_eq!(clearway_plugin_prepare(Some(&plugin)), CLEARWAY_OK);
        set_costmap_parameters(
            &plugin,
            &[COSTMAP, &[("inflation_layer.cost_scaling_factor", scaling)]].concat(),
        );
        describe(&cross(&plugin).unwrap()).0.length
    };
    // Costs that the layer's numbers do not explain push the path away from the wall.
    assert!(length("3") < length("30") - 0.1);
    assert!(length("3") < length("-1") - 0.1);
}

#[test]
fn the_latest_costmap_counts_whatever_came_between() {
    let (plugin, shut) = (running(&[]), [[4.8, 0.0, 5.2, 6.0]]);
    assert!(cross(&plugin).is_ok());
    set_costs(&plugin, &GRID, &shut);
    set_costs(&plugin, &GRID, &[WALL]);
    assert!(cross(&plugin).is_ok());

    // This spacing is too fine for the map, so the planner is lost along with the request.
    set_costs(&plugin, &GRID, &shut);
    assert_eq!(set(&plugin, &[("spacing", "0.0001")], false), CLEARWAY_OK);
    assert_eq!(cross(&plugin).err(), Some(CLEARWAY_BAD_ARGUMENT));
    assert_eq!(set(&plugin, &[("spacing", "none")], false), CLEARWAY_OK);
    assert_eq!(cross(&plugin).err(), Some(CLEARWAY_NO_PATH));
}

#[test]
fn a_request_is_cancelled_while_preparing_and_after() {
    unsafe extern "C" fn always(_: *mut std::ffi::c_void) -> bool {
        true
    }
    let plugin = running(&[]);
    let cancelled = Query { is_cancelled: Some(always), ..query([1.0, 3.0], [9.0, 3.0]) };
    for stage in ["preparing", "query"] {
        assert_eq!(ask(&plugin, &cancelled).err(), Some(CLEARWAY_CANCELLED));
        assert!(message().contains(stage));
        assert!(cross(&plugin).is_ok());
    }
}
