//! Whole plans on random maps, against brute force.

mod scenes;

use std::collections::VecDeque;

use clearway::{Algorithm, Map, Point, Pose, Query, Status, cost};
use ndarray::Array2;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use scenes::*;

/// The points, a quarter of a cell apart, that a disc reaches from `start` with a cell to spare.
fn reachable(map: &Map, start: Point, radius: f64) -> Vec<Point> {
    let step = CELL / 4.0;
    // Between two points the gap can dip by a 64th of a cell. A point needs only free cells.
    let needed = radius + CELL / 2.0 + if radius > 0.0 { CELL / 60.0 } else { -1e-9 };
    let mut seen =
        Array2::from_elem((4 * map.frame().rows() + 2, 4 * map.frame().cols() + 2), false);
    let mut waiting =
        VecDeque::from([[(start.y / step).round() as usize, (start.x / step).round() as usize]]);
    let mut found = Vec::new();
    while let Some([row, col]) = waiting.pop_front() {
        let point = Point::new(col as f64 * step, row as f64 * step);
        if !std::mem::replace(&mut seen[[row, col]], true)
            && distance_at(map, point, needed) >= needed
        {
            found.push(point);
            waiting.extend([[row + 1, col], [row - 1, col], [row, col + 1], [row, col - 1]]);
        }
    }
    found
}

#[test]
fn every_passage_with_a_cell_to_spare_is_found_and_every_path_is_clear() {
    let mut solved = 0;
    for seed in 0..120 {
        let mut random = Random::seed_from_u64(seed);
        let map = clutter(&mut random, 110, &[cost::LETHAL]);
        let radius = [0.0, 0.02, 0.05, random.random_range(0.0..0.2)][seed as usize % 4];
        let algorithm = if seed % 3 == 0 {
            Algorithm::ALL[random.random_range(0..5)].0
        } else {
            Algorithm::Tiled
        };
        let (clearance, smooth) = ([0.0, 0.5][random.random_range(0..2)], random.random());
        let planner = planner(&map, radius, |s| {
            (s.planner, s.clearance, s.smooth) = (algorithm, clearance, smooth);
        });
        let points = reachable(&map, random_point(&mut random, &map), radius);
        for _ in 0..points.len().min(8) {
            let [start, goal] = [(); 2].map(|()| points[random.random_range(0..points.len())]);
            let plan =
                planner.plan(start, goal).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(plan.status(), Status::Ok);
            assert_clear(&map, &plan, radius);
            solved += 1;
        }
    }
    assert!(solved > 400, "{solved}");
}

#[test]
fn the_tiled_search_is_about_as_short_as_theta_star_on_cells() {
    let mut totals = [0.0; 2];
    for seed in 0..12 {
        let mut random = Random::seed_from_u64(seed);
        let map = clutter(&mut random, 160, &[cost::LETHAL]);
        let planners = [Algorithm::Tiled, Algorithm::Theta]
            .map(|a| planner(&map, 0.06, |s| (s.planner, s.clearance, s.smooth) = (a, 0.0, false)));
        for _ in 0..12 {
            let [start, goal] = [(); 2].map(|()| random_point(&mut random, &map));
            if let [Ok(tiled), Ok(cells)] =
                planners.each_ref().map(|planner| planner.plan(start, goal))
            {
                totals = [totals[0] + tiled.length(), totals[1] + cells.length()];
            }
        }
    }
    assert!(totals[1] > 100.0 && totals[0] < totals[1], "{totals:?}");
}

#[test]
fn a_distant_turned_origin_gives_the_same_path() {
    let map = scene(10.0, 6.0, |x, y| (5.0..5.2).contains(&x) && y < 4.0);
    let moved =
        Map::from_costs(map.costs().to_owned(), CELL, Pose::new(500_000.0, 9_000_000.0, 2.0))
            .unwrap();
    let [here, there] = [&map, &moved].map(|map| {
        let [start, goal] =
            [20.3, 180.3].map(|col| map.frame().to_world(clearway_map::GridPoint::new(col, 20.3)));
        let plan = planner(map, 0.22, |s| s.clearance = 0.0).plan(start, goal).unwrap();
        assert_clear(map, &plan, 0.22);
        plan.length()
    });
    assert!((here - there).abs() < 1e-4);
}

#[test]
fn arbitrary_numbers_never_panic_and_never_give_a_path_that_is_not_clear() {
    const ODD: [f64; 12] =
        [0.0, -0.0, 1e-300, 1e-9, 0.025, 0.05, 1.0, 999.0, 1e300, -1.0, f64::NAN, f64::INFINITY];
    let mut planned = 0;
    for seed in 0..600 {
        let mut random = Random::seed_from_u64(seed);
        let map =
            clutter(&mut random, 60, if seed % 2 == 0 { &[254] } else { &[90, 253, 254, 255] });
        let algorithm = Algorithm::ALL[seed as usize % 5].0;
        let mut number = |high: f64| match random.random_range(0..10) {
            0 => ODD[random.random_range(0..ODD.len())],
            1 | 2 => (random.random_range(0.0..high) / 0.025).round() * 0.025,
            _ => random.random_range(0.0..high),
        };
        let settings = clearway::Settings {
            planner: if seed % 3 == 0 { algorithm } else { Algorithm::Tiled },
            smooth: seed % 7 != 0,
            margin: number(0.03),
            clearance: number(0.6),
            goal_tolerance: number(0.5),
            curvature_weight: number(3.0),
            obstacle_weight: number(5.0),
            fidelity_weight: number(1.0),
            ..Default::default()
        };
        let Ok(planner) = clearway::Robot::disc(number(0.1))
            .and_then(|robot| clearway::Planner::with_settings(&map, robot, settings))
        else {
            continue;
        };
        for round in 0..10 {
            let poses = [(); 3].map(|()| Pose::new(number(2.0), number(2.0), number(7.0)));
            let query = Query::new(poses[0], poses[2]);
            let results = [
                planner.solve(&query),
                planner.solve(&query.clone().via(poses[1])),
                planner.smooth(&poses),
                planner.replan(&poses[round % 3..], &query),
            ];
            for plan in results.iter().flatten().filter(|plan| plan.status() != Status::Escape) {
                let needed = planner.robot().bounding_radius() + planner.settings().margin;
                assert!(
                    samples(plan.path(), 0.01)
                        .all(|point| distance_at(&map, point, needed) >= needed - 1e-8),
                    "seed {seed}"
                );
                planned += 1;
            }
        }
    }
    assert!(planned > 2000, "{planned}");
}
