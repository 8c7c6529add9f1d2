//! Updates, rolling windows and replanning.

mod scenes;

use clearway::{Cell, Point, Query, Robot, cost};
use ndarray::Array2;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use scenes::*;

#[test]
fn updates_equal_a_fresh_build() {
    let mut solved = 0;
    for seed in 0..8 {
        let mut random = Random::seed_from_u64(seed);
        let values: &[u8] = if seed % 4 == 3 { &[0, 120, 253, 254] } else { &[0, 254] };
        let map = clutter(&mut random, 420, &[cost::LETHAL]);
        let mut planner = planner(&map, [0.0, 0.1, 0.17][seed as usize % 3], |s| {
            s.clearance = 0.25 * (seed % 2) as f64;
        });
        for round in 0..30 {
            let corner = Cell {
                col: random.random_range(0..map.frame().cols() - 30),
                row: random.random_range(0..map.frame().rows() - 30),
            };
            let patch = Array2::from_elem(
                (random.random_range(1..30), random.random_range(1..30)),
                values[random.random_range(0..values.len())],
            );
            let beside = Cell { col: corner.col / 2, ..corner };
            planner.set_patches(&[(corner, patch.view()), (beside, patch.t())]).unwrap();
            planner.add_points(&[
                random_point(&mut random, &map),
                random_point(&mut random, &map),
                Point::new(f64::NAN, 1.0),
            ]);
            if round % 10 == 9 {
                solved += assert_as_fresh(&planner, &mut random);
            }
        }
    }
    assert!(solved > 60, "{solved}");
}

#[test]
fn a_change_off_the_map_changes_nothing() {
    let map = scene(2.0, 2.0, |_, _| false);
    let mut planner = planner(&map, 0.1, |_| {});
    assert!(
        planner
            .set_cells(&[(Cell { col: 1, row: 1 }, 254), (Cell { col: 40, row: 1 }, 254)])
            .is_err()
    );
    assert!(
        planner
            .set_patch(Cell { col: 39, row: usize::MAX }, Array2::from_elem((2, 2), 254).view())
            .is_err()
    );
    assert!(planner.roll_to(Point::new(f64::NAN, 0.0), |_| 0).is_err());
    assert!(planner.map() == &map);
}

#[test]
fn a_rolling_window_equals_a_fresh_build() {
    let paint = |x: f64, y: f64| {
        if x.rem_euclid(3.1) < 0.4 && y.rem_euclid(4.3) < 2.0 { cost::LETHAL } else { 0 }
    };
    let mut random = Random::seed_from_u64(1);
    for side in [8.0, 31.0] {
        let mut planner = planner(&painted(side, side + 2.0, CELL, paint), 0.22, |_| {});
        let mut centre = Point::new(side / 2.0, side / 2.0);
        for step in [[2.5, 0.0], [-4.0, 3.0], [0.1, -7.0], [300.0, 1.0], [2.0, 2.0]] {
            centre += clearway::Vector::from(step);
            planner.roll_to(centre, |at| paint(at.x, at.y)).unwrap();
            let (low, high) = planner.map().frame().bounds();
            assert!(
                (low + (high - low) / 2.0 - centre).amax() < if side < 10.0 { 0.03 } else { 1.21 }
            );
            assert!(assert_as_fresh(&planner, &mut random) > 1);
        }
    }
}

#[test]
fn a_new_robot_shares_the_field() {
    let map =
        scene(10.0, 6.0, |x, y| (5.0..5.1).contains(&x) && !(1.0..1.7).contains(&y) && y < 4.5);
    let empty = planner(&map, 0.22, |s| s.clearance = 0.0);
    let loaded = empty.with_robot(Robot::disc(0.6).unwrap()).unwrap();
    assert!(std::ptr::eq(world(&empty), world(&loaded)));
    let doors = [&empty, &loaded]
        .map(|planner| crossing(&planner.plan((1.0, 1.3), (9.0, 1.3)).unwrap(), 5.0));
    assert!(doors[0] < 1.7 && doors[1] > 4.5);

    // One that outgrows the field still gets a true clearance.
    let huge = planner(&scene(10.0, 10.0, |_, _| false), 0.22, |_| {})
        .with_robot(Robot::disc(2.3).unwrap())
        .unwrap();
    assert!((huge.plan((2.9, 5.0), (5.0, 5.0)).unwrap().min_clearance() - 0.6).abs() < 0.025);
}

#[test]
fn jitter_before_a_pillar_does_not_change_sides() {
    let map = scene(10.0, 6.0, |x, y| (x - 5.0).hypot(y - 3.0) < 0.4);
    let planner = planner(&map, 0.22, |_| {});
    let mut plan = planner.plan((1.0, 3.0), (9.0, 3.0)).unwrap();
    let side = crossing(&plan, 5.0) > 3.0;
    for round in 0..20 {
        let jitter = if round % 2 == 0 { 0.02 } else { -0.02 };
        plan = planner
            .replan(
                plan.path(),
                &Query::new((1.0 + 0.01 * f64::from(round), 3.0 + jitter), (9.0, 3.0)),
            )
            .unwrap();
        assert!(plan.is_kept() && (crossing(&plan, 5.0) > 3.0) == side);
        assert_clear(&map, &plan, 0.22);
    }
}

#[test]
fn replanning_detours_when_blocked_and_switches_when_a_door_opens() {
    let map = scene(14.0, 8.0, |x, y| (7.0..7.1).contains(&x) && y < 6.0);
    let mut planner = planner(&map, 0.22, |_| {});
    let query = Query::new((1.0, 2.0), (13.0, 2.0));
    let first = planner.solve(&query).unwrap();

    planner.add_points(&[Point::new(4.0, crossing(&first, 4.0))]);
    let detour = planner.replan(first.path(), &query).unwrap();
    assert!(!detour.is_kept() && detour.length() < first.length() + 0.6);
    assert_clear(planner.map(), &detour, 0.22);
    assert!(planner.replan(detour.path(), &query).unwrap().is_kept());
    let astray = planner.replan(detour.path(), &Query::new((6.0, 1.0), (13.0, 2.0))).unwrap();
    assert!(!astray.is_kept());
    let elsewhere = planner.replan(detour.path(), &Query::new((1.0, 2.0), (13.0, 3.0))).unwrap();
    assert_eq!(elsewhere.path().last().unwrap().y, 3.0);

    planner.set_patch(Cell { col: 140, row: 20 }, Array2::zeros((40, 2)).view()).unwrap();
    assert!(planner.replan(detour.path(), &query).unwrap().length() < 12.1);
}
