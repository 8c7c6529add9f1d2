//! The interface as C calls it, with good and bad arguments.
#![expect(unsafe_code, reason = "the functions take raw pointers")]

mod common;

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr::{from_mut, null};

use clearway_c::*;
use common::{GRID, describe, made, message};

/// A wall at x 5 to 5.2 reaches up to y 4.
fn room() -> Map {
    let wall = |index: usize| index / 200 < 80 && (100..104).contains(&(index % 200));
    let cells: Vec<i8> = (0..200 * 120).map(|index| 100 * i8::from(wall(index))).collect();
    *made(|out| unsafe { clearway_map_from_occupancy(Some(&GRID), cells.as_ptr(), out) }).unwrap()
}

fn config(numbers: &[(&CStr, f64)]) -> Box<Config> {
    let mut config = made(|out| clearway_config_new(out)).unwrap();
    for (name, value) in [(c"radius", 0.2)].iter().chain(numbers) {
        let status =
            unsafe { clearway_config_set_number(Some(&mut config), name.as_ptr(), *value) };
        assert_eq!(status, CLEARWAY_OK);
    }
    config
}

fn planner() -> Box<Planner> {
    made(|out| clearway_planner_new(Some(&room()), Some(&config(&[])), out)).unwrap()
}

fn target(x: f64, y: f64) -> Target {
    Target { pose: Pose { x, y, yaw: f64::NAN }, any_heading: true }
}

fn query(from: f64, to: f64) -> Query {
    Query { start: target(from, 2.0), goal: target(to, 2.0), ..Query::default() }
}

fn plan(planner: &Planner, query: &Query) -> Result<Box<Plan>, Status> {
    made(|out| unsafe { clearway_planner_plan(Some(planner), Some(query), out) })
}

fn is_clear(planner: &Planner, path: &[Pose]) -> bool {
    let mut verdict = MaybeUninit::uninit();
    let status = unsafe {
        clearway_planner_check(Some(planner), path.as_ptr(), path.len(), Some(&mut verdict))
    };
    assert_eq!(status, CLEARWAY_OK);
    unsafe { verdict.assume_init() }.is_clear
}

#[test]
fn each_failure_has_nav2s_code() {
    let planner = planner();
    for (numbers, from, to, expected) in [
        (&[][..], -1.0, 8.0, CLEARWAY_START_OUTSIDE_MAP),
        (&[], 2.0, 99.0, CLEARWAY_GOAL_OUTSIDE_MAP),
        (&[], 5.1, 8.0, CLEARWAY_START_BLOCKED),
        (&[], 2.0, 5.1, CLEARWAY_GOAL_BLOCKED),
        (&[], 2.0, f64::NAN, CLEARWAY_BAD_ARGUMENT),
        (&[(c"time_limit", 0.0)], 2.0, 8.0, CLEARWAY_TIMEOUT),
        (&[(c"radius", 1.1)], 2.0, 8.0, CLEARWAY_NO_PATH),
    ] {
        assert_eq!(clearway_planner_reconfigure(Some(&planner), Some(&config(numbers))), 0);
        assert_eq!(plan(&planner, &query(from, to)).err(), Some(expected), "{}", message());
    }
}

#[test]
fn a_query_is_cancelled_midway_and_its_checker_is_then_left_alone() {
    unsafe extern "C" fn third_time(calls: *mut c_void) -> bool {
        let calls = unsafe { &mut *calls.cast::<u32>() };
        *calls += 1;
        *calls == 3
    }
    let mut calls = 0_u32;
    let context = (&raw mut calls).cast();
    let query = Query { is_cancelled: Some(third_time), context, ..query(2.0, 8.0) };
    assert_eq!((plan(&planner(), &query).err(), calls), (Some(CLEARWAY_CANCELLED), 3));
}

#[test]
fn a_path_is_kept_until_a_scan_blocks_it_and_is_then_mended() {
    let (planner, via) = (planner(), [target(2.0, 5.0)]);
    let query = Query { via: via.as_ptr(), via_count: 1, ..query(2.0, 8.0) };
    let first = plan(&planner, &query).unwrap();
    let (path, planner) = (describe(&first).1, Some(&*planner));
    assert!(path.iter().any(|pose| (pose.x - 2.0).hypot(pose.y - 5.0) < 1e-6));
    let (poses, count) = (path.as_ptr(), path.len());
    let again =
        made(|out| unsafe { clearway_planner_replan(planner, poses, count, Some(&query), out) });
    assert!(describe(&again.unwrap()).0.kept);

    let hit = Point { x: path[30].x, y: path[30].y };
    assert_eq!(unsafe { clearway_planner_add_points(planner, &raw const hit, 1) }, CLEARWAY_OK);
    assert!(!is_clear(planner.unwrap(), path));
    let mended =
        made(|out| unsafe { clearway_planner_smooth(planner, poses, count, out) }).unwrap();
    assert!(is_clear(planner.unwrap(), describe(&mended).1));

    assert_eq!(unsafe { clearway_planner_remove_points(planner, &raw const hit, 1) }, CLEARWAY_OK);
    assert!(is_clear(planner.unwrap(), path));
    assert_eq!(unsafe { clearway_planner_add_points(planner, &raw const hit, 1) }, CLEARWAY_OK);
    assert_eq!(clearway_planner_clear_points(planner), CLEARWAY_OK);
    assert!(is_clear(planner.unwrap(), path));
}

#[test]
fn the_latest_failure_says_where_the_way_is_shut() {
    let planner = planner();
    assert_eq!(clearway_planner_reconfigure(Some(&planner), Some(&config(&[(c"radius", 1.1)]))), 0);
    assert_eq!(plan(&planner, &query(2.0, 8.0)).err(), Some(CLEARWAY_NO_PATH));
    let mut out = MaybeUninit::uninit();
    assert!(clearway_last_bottleneck(Some(&mut out)) && clearway_last_bottleneck(None));
    let Bottleneck { at, width, robot_width } = unsafe { out.assume_init() };
    assert!((at.x - 5.1).hypot(at.y - 5.0) < 0.11, "{at:?}");
    assert!((width - 2.0).abs() < 1e-9 && (robot_width - 2.2).abs() < 1e-9);

    assert_eq!(plan(&planner, &query(2.0, 5.1)).err(), Some(CLEARWAY_GOAL_BLOCKED));
    assert!(!clearway_last_bottleneck(Some(&mut out)));
}

#[test]
fn a_keepout_mask_closes_the_gap() {
    let strip =
        Grid { cols: 1, rows: 1, resolution: 2.0, origin: Pose { x: 4.0, y: 4.0, yaw: 0.0 } };
    let mask = made(|out| unsafe { clearway_map_from_costs(Some(&strip), &254, out) }).unwrap();
    let mut map = room();
    assert_eq!(unsafe { clearway_map_add_keepout(&raw mut map, &raw const *mask) }, CLEARWAY_OK);
    let planner = planner();
    assert_eq!(clearway_planner_set_map(Some(&planner), Some(&map)), CLEARWAY_OK);
    assert_eq!(plan(&planner, &query(2.0, 8.0)).err(), Some(CLEARWAY_NO_PATH));
}

#[track_caller]
fn refused(status: Status, words: &str) {
    assert_eq!(status, CLEARWAY_BAD_ARGUMENT);
    assert!(message().contains(words), "{}", message());
}

#[test]
fn null_is_an_error_that_names_the_argument() {
    let (planner, mut config, query) = (planner(), config(&[]), query(2.0, 8.0));
    let (planner, name) = (Some(&*planner), c"margin".as_ptr());
    unsafe {
        refused(clearway_config_new(None), "`out`");
        refused(clearway_config_set(Some(&mut config), name, null()), "`value`");
        refused(clearway_config_set_number(None, name, 0.0), "`config`");
        refused(clearway_config_set_footprint(Some(&mut config), null(), 4), "`corners`");
        refused(clearway_config_load(Some(&mut config), null()), "`path`");
        refused(clearway_config_load_nav2_params(None, name), "`config`");
        refused(made(|out| clearway_map_open(null(), out)).err().unwrap(), "`path`");
        refused(
            made(|out| clearway_map_from_costs(Some(&GRID), null(), out)).err().unwrap(),
            "`costs`",
        );
        refused(made(|out| clearway_map_from_occupancy(None, &0, out)).err().unwrap(), "`grid`");
        refused(clearway_map_add_keepout(from_mut(&mut room()), null()), "`mask`");
        refused(made(|out| clearway_planner_new(None, Some(&config), out)).err().unwrap(), "`map`");
        refused(clearway_planner_reconfigure(planner, None), "`config`");
        refused(
            made(|out| clearway_planner_plan(None, Some(&query), out)).err().unwrap(),
            "`planner`",
        );
        refused(plan(planner.unwrap(), &Query { via_count: 2, ..query }).err().unwrap(), "`via`");
        refused(
            made(|out| clearway_planner_replan(planner, null(), 0, None, out)).err().unwrap(),
            "`query`",
        );
        refused(
            made(|out| clearway_planner_smooth(planner, null(), 3, out)).err().unwrap(),
            "`poses`",
        );
        refused(clearway_planner_check(planner, &raw const query.start.pose, 1, None), "`out`");
        refused(clearway_planner_set_map(planner, None), "`map`");
        refused(clearway_planner_set_patch(planner, None), "`patch`");
        refused(clearway_planner_add_points(planner, null(), 1), "`points`");
        refused(clearway_plan_describe(None, None), "`plan`");
    }
    clearway_config_free(None);
    clearway_map_free(None);
    clearway_planner_free(None);
    clearway_plan_free(None);
}

#[test]
fn bad_sizes_names_and_files_are_refused_before_anything_is_read() {
    let (planner, mut config, cells) = (planner(), config(&[]), [0_u8; 4]);
    let patch = Patch { col: 0, row: 0, cols: 2, rows: 2, costs: cells.as_ptr(), stride: 2 };
    unsafe {
        let huge = Grid { cols: usize::MAX, ..GRID };
        refused(
            made(|out| clearway_map_from_costs(Some(&huge), &0, out)).err().unwrap(),
            "cells a side",
        );
        let set = |patch| clearway_planner_set_patch(Some(&planner), Some(&patch));
        refused(set(Patch { stride: 1, ..patch }), "stride");
        refused(set(Patch { stride: usize::MAX, ..patch }), "cannot be an array");
        refused(set(Patch { col: usize::MAX, ..patch }), "within the map");
        refused(
            clearway_planner_add_points(Some(&planner), &Point::default(), usize::MAX),
            "array",
        );
        let mut set = |name: &CStr, value| {
            clearway_config_set_number(Some(&mut config), name.as_ptr(), value)
        };
        refused(set(c"clearence", 1.0), "`clearance`");
        refused(set(c"time_limit", f64::NAN), "finite");
        refused(set(c"\xff", 1.0), "UTF-8");
        let empty = made(|out| clearway_config_new(out)).unwrap();
        refused(
            made(|out| clearway_planner_new(Some(&room()), Some(&empty), out)).err().unwrap(),
            "no robot",
        );
        let missing = made(|out| clearway_map_open(c"absent.yaml".as_ptr(), out));
        assert!(missing.err() == Some(CLEARWAY_BAD_FILE) && message().contains("absent.yaml"));
    }
}

#[test]
fn live_nav2_values_are_reported_and_a_keepout_must_be_settled() {
    let mut config = made(|out| clearway_config_new(out)).unwrap();
    let mut take = |values: &[[&CStr; 3]]| {
        let value = |[node, name, value]: &[&CStr; 3]| Nav2Value {
            node: node.as_ptr(),
            name: name.as_ptr(),
            value: value.as_ptr(),
        };
        let values: Vec<_> = values.iter().map(value).collect();
        unsafe { clearway_config_set_nav2_values(Some(&mut config), values.as_ptr(), values.len()) }
    };
    let car = [c"/controller_server", c"FollowPath.motion_model", c"Ackermann"];
    assert_eq!(take(&[car]), CLEARWAY_BAD_ARGUMENT);
    assert!(message().contains("is a car"));
    let costmap = c"/global_costmap/global_costmap";
    let values = [[costmap, c"robot_radius", c"0.2"], [costmap, c"filters", c"[keepout_filter]"]];
    assert_eq!(take(&values), CLEARWAY_OK);
    let report = unsafe { CStr::from_ptr(clearway_config_nav2_report(Some(&config))) };
    let report = report.to_str().unwrap();
    assert!(report.starts_with("  note: keepout_filter") && report.contains("radius = 0.2"));

    let prepare =
        |config: &Config| made(|out| clearway_planner_new(Some(&room()), Some(config), out));
    assert!(prepare(&config).is_err() && message().contains("`keepout`"));
    unsafe { clearway_config_set(Some(&mut config), c"keepout".as_ptr(), c"none".as_ptr()) };
    assert!(prepare(&config).is_ok());
}

#[test]
fn every_listed_setting_reads_back_as_it_can_be_set() {
    let read = |config: &Config, name| {
        let mut value = MaybeUninit::uninit();
        assert_eq!(unsafe { clearway_config_get(Some(config), name, Some(&mut value)) }, 0);
        let value = unsafe { value.assume_init() };
        (value.kind, unsafe { CStr::from_ptr(value.text) }.to_owned())
    };
    let original = config(&[(c"margin", 1.0)]);
    let mut copy = made(|out| clearway_config_copy(Some(&original), out)).unwrap();
    let (mut setting, mut count) = (MaybeUninit::uninit(), 0);
    while clearway_setting_at(count, Some(&mut setting)) {
        let Setting { name, doc } = unsafe { setting.assume_init() };
        assert!(unsafe { CStr::from_ptr(doc) }.to_bytes().ends_with(b"."));
        let value = read(&original, name);
        if unsafe { CStr::from_ptr(name) } != c"footprint" {
            assert_eq!(unsafe { clearway_config_set(Some(&mut copy), name, value.1.as_ptr()) }, 0);
        }
        assert_eq!(read(&copy, name), value);
        count += 1;
    }
    assert_eq!(count, clearway::Settings::TABLE.len() + 3);

    assert_eq!(unsafe { clearway_config_set_number(Some(&mut copy), c"margin".as_ptr(), 2.0) }, 0);
    for (name, kind, text) in [
        (c"margin", CLEARWAY_REAL, c"1.0"),
        (c"radius", CLEARWAY_REAL, c"0.2"),
        (c"neighbours", CLEARWAY_INTEGER, c"8"),
        (c"smooth", CLEARWAY_BOOL, c"true"),
        (c"drive", CLEARWAY_TEXT, c"differential"),
        (c"footprint", CLEARWAY_TEXT, c"none"),
    ] {
        assert_eq!(read(&original, name.as_ptr()), (kind, text.to_owned()));
    }
    let mut value = MaybeUninit::uninit();
    let status = unsafe { clearway_config_get(Some(&copy), c"margn".as_ptr(), Some(&mut value)) };
    assert!(status == CLEARWAY_BAD_ARGUMENT && message().contains("`margin`"));
}

#[test]
fn a_verdict_names_the_first_bad_poses() {
    let planner = planner();
    let first_bad = |path: &[Pose]| {
        let mut verdict = MaybeUninit::uninit();
        let (first, count) = (path.as_ptr(), path.len());
        assert_eq!(
            unsafe { clearway_planner_check(Some(&planner), first, count, Some(&mut verdict)) },
            0
        );
        let verdict = unsafe { verdict.assume_init() };
        [verdict.first_blocked, verdict.first_undrivable]
    };
    // The wall lies between the poses 4 and 5, which are both clear.
    let mut path: Vec<_> =
        (0..9).map(|x| Pose { x: f64::from(x) + 0.6, y: 2.0, yaw: 0.0 }).collect();
    for first in 0..5 {
        assert_eq!(first_bad(&path[first..]), [5 - first, 9 - first]);
    }
    assert_eq!(first_bad(&path[..5]), [5, 5]);
    (path[0].x, path[3].y) = (0.1, 3.0);
    assert_eq!(first_bad(&path), [0, 3]);
}

#[test]
fn preparing_and_smoothing_are_cancelled_when_asked() {
    unsafe extern "C" fn flag(context: *mut c_void) -> bool {
        unsafe { *context.cast::<bool>() }
    }
    let (planner, path) = (planner(), [2.0, 8.0].map(|x| Pose { x, y: 2.0, yaw: 0.0 }));
    for (mut is_set, expected) in [(false, None), (true, Some(CLEARWAY_CANCELLED))] {
        let context = from_mut(&mut is_set).cast();
        let prepared = made(|out| unsafe {
            clearway_planner_new_unless(Some(&room()), Some(&config(&[])), Some(flag), context, out)
        });
        let smoothed = made(|out| unsafe {
            clearway_planner_smooth_unless(
                Some(&planner),
                path.as_ptr(),
                2,
                Some(flag),
                context,
                out,
            )
        });
        assert_eq!([prepared.err(), smoothed.err()], [expected; 2]);
    }
}

#[test]
fn a_map_takes_only_an_inflation_that_makes_sense() {
    let mut map = room();
    assert_eq!(clearway_map_set_inflation(Some(&mut map), 0.2, 0.7, 3.0), CLEARWAY_OK);
    assert_eq!(clearway_map_set_inflation(Some(&mut map), 0.2, -0.7, 3.0), CLEARWAY_BAD_ARGUMENT);
    assert!(message().contains("-0.7"), "{}", message());
}
