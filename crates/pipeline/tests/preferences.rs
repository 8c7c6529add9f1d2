//! Room, soft costs, headings, deadlines and cancelling.

mod scenes;

use clearway::{Algorithm, Cancel, GoalHeading, Map, Plan, PlanError, Pose, Query, cost};
use scenes::*;

fn cost_under(map: &Map, plan: &Plan) -> Vec<u8> {
    let cells =
        samples(plan.path(), 0.005).map(|point| map.frame().cell_containing(point).unwrap());
    cells.map(|cell| map.costs()[[cell.row, cell.col]]).collect()
}

#[test]
fn a_wide_door_wins_unless_the_shortest_is_asked_for() {
    for (radius, narrow) in [(0.235, 0.5), (0.21, 0.45), (0.22, 0.5)] {
        for offset in [0.0, 0.35, 0.8, 1.45] {
            let (x, y) = (5.0 + offset, 3.0 + offset);
            let in_door =
                |at: f64| (y..y + narrow).contains(&at) || (y + 1.1..y + 2.6).contains(&at);
            let map = scene(12.0, 9.0, |across, at| (x..x + 0.1).contains(&across) && !in_door(at));
            let ends = [x - 4.0, x + 4.0].map(|across| (across, y + narrow / 2.0));
            let door = |clearance| {
                crossing(
                    &planner(&map, radius, |s| s.clearance = clearance)
                        .plan(ends[0], ends[1])
                        .unwrap(),
                    x,
                )
            };
            assert!(door(0.5) > y + 1.1, "{radius} {offset}");
            assert!(door(0.0) < y + narrow, "{radius} {offset}");
        }
    }
}

#[test]
fn a_soft_zone_is_avoided_where_that_pays_and_its_corner_is_not_cut() {
    let zone = |top: f64| {
        painted(
            10.0,
            8.0,
            CELL,
            move |x, y| if (4.0..6.0).contains(&x) && y < top { 200 } else { 0 },
        )
    };
    for smooth in [true, false] {
        let plan = |map: &Map, weight| {
            planner(map, 0.22, |s| (s.smooth, s.cost_weight) = (smooth, weight))
                .plan((1.0, 2.0), (9.0, 2.0))
                .unwrap()
        };
        let low = zone(4.0);
        let depth = |at: clearway::Point| (at.x - 4.0).min(6.0 - at.x).min(4.0 - at.y);
        assert!(samples(plan(&low, 2.0).path(), 0.005).all(|at| depth(at) < CELL));
        assert!(plan(&low, 2.0).length() < 9.7);
        assert!(plan(&low, 0.0).length() < 8.01 && plan(&zone(7.2), 2.0).length() < 8.01);
    }
}

#[test]
fn only_the_origin_keeps_off_inscribed_cells() {
    let map = painted(10.0, 6.0, CELL, |x, y| {
        if (4.0..6.0).contains(&x) && !(4.0..4.1).contains(&y) { cost::INSCRIBED } else { 0 }
    });
    let planner = planner(&map, 0.3, |_| {});
    let plan = planner.plan((1.0, 2.0), (9.0, 2.0)).unwrap();
    assert!(!cost_under(&map, &plan).contains(&cost::INSCRIBED));
    assert!(planner.plan((1.0, 2.0), (5.0, 2.0)).unwrap_err().to_string().contains("253"));
}

#[test]
fn the_goal_heading_is_exact_either_or_free() {
    let map = scene(10.0, 6.0, |_, _| false);
    let arrival = |heading| {
        let plan = planner(&map, 0.22, |s| s.goal_heading = heading)
            .plan((1.0, 3.0), Pose::new(9.0, 3.0, 3.0))
            .unwrap();
        plan.path().last().unwrap().yaw
    };
    assert_eq!(arrival(GoalHeading::Exact), 3.0);
    assert!((arrival(GoalHeading::Either) - (3.0 - std::f64::consts::PI)).abs() < 1e-12);
    assert!(arrival(GoalHeading::Free).abs() < 1e-9);
}

#[test]
fn a_timeout_is_never_called_no_path_and_an_ample_limit_changes_nothing() {
    let map = scene(20.0, 20.0, |x, y| (10.0..10.1).contains(&x) && y < 18.0);
    for (algorithm, _) in &Algorithm::ALL[..2] {
        let plan = |limit| {
            planner(&map, 0.22, |s| (s.planner, s.time_limit) = (*algorithm, limit))
                .plan((1.0, 1.0), (19.0, 1.0))
        };
        assert_eq!(plan(Some(0.0)).unwrap_err().nav2_code(), 207);
        assert_eq!(plan(Some(1e5)).unwrap().path(), plan(None).unwrap().path());
        for limit in [2e-5, 1e-4, 5e-4, 3e-3] {
            match plan(Some(limit)) {
                Ok(plan) => assert_clear(&map, &plan, 0.22),
                Err(error) => assert_eq!(error.status(), "timeout"),
            }
        }
    }
}

#[test]
fn a_cancelled_query_says_so() {
    let (planner, cancel) =
        (planner(&scene(10.0, 6.0, |_, _| false), 0.22, |_| {}), Cancel::default());
    let query = Query::new((1.0, 1.0), (9.0, 5.0)).cancelled_by(&cancel);
    assert!(planner.solve(&query).is_ok());
    cancel.cancel();
    assert_eq!(planner.solve(&query).unwrap_err(), PlanError::Cancelled);
}
