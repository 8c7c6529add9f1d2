//! Every path is a good one: it neither grazes nor jogs, for any robot and any setting.

mod scenes;

use std::f64::consts::{PI, TAU};

use clearway::{
    Drive, Map, Plan, Planner, Point, Pose, Query, Robot, Settings, StopKind, Target, Unsmoothed,
    cost,
};
use clearway_control::{Limits, Trajectory};
use ndarray::{Array2, s};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use scenes::motion::*;
use scenes::quality::{graze, turning};
use scenes::{painted, planner, random_point, scene, within};

fn duration(planner: &Planner, plan: &Plan) -> f64 {
    let limits = Limits { speed: 1.0, ..Limits::default() };
    Trajectory::new(planner, plan.path(), &limits, None).unwrap().duration()
}

fn unsmoothed(planner: &Planner) -> Planner {
    let settings = Settings { smooth: false, ..planner.settings().clone() };
    planner.reconfigured(planner.robot().clone(), settings).unwrap()
}

fn through(start: impl Into<Target>, via: &[(f64, f64)], goal: impl Into<Target>) -> Query {
    via.iter().fold(Query::new(start, goal), |query, &at| query.via(at))
}

#[test]
fn a_small_robot_rounds_the_end_of_a_thin_wall_in_one_bend() {
    let map = scene(6.0, 6.0, |x, y| within(x, y, [3.0, 0.0, 3.05, 4.0]));
    let plan = planner(&map, 0.1, |_| {}).plan((1.88, 1.32), (3.9, 2.92)).unwrap();
    let [left, right] = turning(plan.path());
    assert!(plan.min_clearance() >= 0.15, "{}", plan.min_clearance());
    assert!(left < 0.25 && right < 3.2 && plan.unsmoothed().is_none(), "{left} {right}");
}

#[test]
fn asking_for_more_clearance_never_gives_less() {
    let map = Map::open("../../datasets/maze.yaml").unwrap();
    let queries = clearway::files::Queries::open("../../datasets/maze.queries.csv").unwrap();
    let planners =
        [0.25, 0.5, 1.0, 2.0].map(|wanted| planner(&map, 0.22, |s| s.clearance = wanted));
    for row in queries.take(25).map(Result::unwrap) {
        let kept =
            planners.each_ref().map(|planner| planner.solve(&row.query).unwrap().min_clearance());
        // The figure is a bound, good to half a cell.
        let slack = 0.5 * map.frame().resolution();
        assert!(
            kept[0] > 0.02 && kept.windows(2).all(|pair| pair[1] > pair[0] - slack),
            "{}: {kept:?}",
            row.id
        );
    }
}

#[test]
fn coarse_cells_do_not_bring_a_path_to_the_wall() {
    let map = painted(30.0, 20.0, 1.0, |x, y| {
        cost::LETHAL * u8::from(within(x, y, [15.0, 0.0, 16.0, 15.0]))
    });
    let plan = planner(&map, 0.25, |_| {}).plan((3.0, 3.0), (27.0, 3.0)).unwrap();
    let distances = scenes::samples(plan.path(), 0.01).map(|at| scenes::distance_at(&map, at, 2.0));
    let clearance = distances.fold(f64::MAX, f64::min) - 0.25;
    assert!((0.25..0.7).contains(&clearance), "{clearance}");
}

#[test]
fn a_soft_zone_or_a_lane_is_no_slower_for_being_smoothed() {
    let zone = painted(10.0, 6.0, 0.05, |x, y| 60 * u8::from(within(x, y, [4.0, 0.0, 6.0, 4.0])));
    let lanes = [0.3, 0.6, 1.2].map(|width| {
        let lane = [
            [0.0, 2.0, 3.0 + width, 2.0 + width],
            [3.0, 2.0, 3.0 + width, 4.5],
            [3.0, 4.0, 7.0 + width, 4.0 + width],
            [7.0, 2.0, 7.0 + width, 4.5],
            [7.0, 2.0, 10.0, 2.0 + width],
        ];
        painted(10.0, 6.0, 0.05, |x, y| {
            200 * u8::from(!lane.iter().any(|&part| within(x, y, part)))
        })
    });
    for (number, map) in [zone].iter().chain(&lanes).enumerate() {
        // A lane itself has four right angles.
        let smooth = planner(map, 0.25, |_| {});
        let [(ours, time), (rough, rough_time)] = [&smooth, &unsmoothed(&smooth)].map(|planner| {
            let plan = planner.plan((1.0, 2.1), (9.0, 2.1)).unwrap();
            (turning(plan.path()).iter().sum::<f64>(), duration(planner, &plan))
        });
        assert!(
            time <= rough_time && ours <= if number == 0 { rough } else { 1.1 * TAU },
            "{number}: {time} s, {ours} for {rough_time} s, {rough}"
        );
    }
}

#[test]
fn via_points_that_are_closer_than_a_cell_are_one() {
    for robot in [disc(), polygon(CART)] {
        let planner = prepared(&room(10.0, 4.0), robot, |_| {});
        let close = [
            &[(5.0, 2.0), (5.0, 2.001)][..],
            &[(2.0, 2.01)],
            &[(8.01, 1.99)],
            &[(5.0, 2.0), (4.98, 2.0)],
        ];
        for via in close {
            let plan = valid(&planner, planner.solve(&through((2.0, 2.0), via, (8.0, 2.0))));
            assert!(
                plan.stops().is_empty()
                    && plan.path().iter().all(|pose| (pose.y - 2.0).abs() < 1e-6),
                "{via:?}"
            );
        }
    }
}

#[test]
fn rows_that_are_close_together_do_not_cross() {
    for (robot, apart) in [(disc(), 0.5), (disc(), 0.15), (disc(), 1.0), (polygon(CART), 0.5)] {
        let planner = prepared(&room(10.0, 10.0), robot, |_| {});
        let rows = (0..5).flat_map(|row| {
            let ends = if row % 2 == 0 { [2.0, 8.0] } else { [8.0, 2.0] };
            ends.map(|x| (x, 2.0 + apart * f64::from(row)))
        });
        let ends: Vec<(f64, f64)> = rows.collect();
        let plan = valid(&planner, planner.solve(&through(ends[0], &ends[1..9], ends[9])));
        let off_row = |pose: &Pose| (((pose.y - 2.0) / apart + 0.5).rem_euclid(1.0) - 0.5).abs();
        let strays = plan.path().iter().filter(|pose| (2.3..7.7).contains(&pose.x)).map(off_row);
        assert!(strays.fold(0.0, f64::max) < 0.3, "{apart}");
        let turned: f64 =
            plan.path().windows(2).map(|pair| turn_between(pair[0].yaw, pair[1].yaw).abs()).sum();
        assert!(turned < 1.25 * 4.0 * PI, "{apart}: {turned}");
    }
}

/// `ideal` each centimetre, with about `noise` metres of jitter and thrice that many radians.
fn recorded(length: f64, noise: f64, seed: u64, ideal: impl Fn(f64) -> Pose) -> Vec<Pose> {
    let mut random = Random::seed_from_u64(seed);
    let mut jitter = || noise * (0..12).map(|_| random.random_range(-0.5..0.5)).sum::<f64>();
    let poses = (0..=(100.0 * length) as u32).map(|step| ideal(0.01 * f64::from(step)));
    poses.map(|at| Pose::new(at.x + jitter(), at.y + jitter(), at.yaw + 3.0 * jitter())).collect()
}

fn robots() -> [Robot; 4] {
    [disc(), polygon(CART), polygon(CART).with_drive(Drive::Omni), disc().with_drive(Drive::Omni)]
}

#[test]
fn a_recorded_line_loses_its_jitter() {
    for (seed, robot) in (0..).zip(robots()) {
        let planner = prepared(&room(10.0, 4.0), robot, |_| {});
        for noise in [0.001, 0.01, 0.03] {
            let plan = valid(
                &planner,
                planner.smooth(&recorded(6.0, noise, seed, |s| Pose::new(2.0 + s, 2.0, 0.0))),
            );
            let on_the_way =
                plan.stops().iter().filter(|stop| (2.2..7.8).contains(&plan.path()[stop.index].x));
            assert!(
                (plan.length() - 6.0).abs() < 0.01 + 5.0 * noise,
                "{seed} {noise}: {}",
                plan.length()
            );
            assert!(
                on_the_way.count() == 0 && (noise > 0.01 || plan.stops().is_empty()),
                "{seed} {noise}: {:?}",
                plan.stops()
            );
        }
    }
}

#[test]
fn smoothing_keeps_cusps_and_loops() {
    for (seed, robot) in (0..).zip(robots()) {
        let planner = prepared(&room(10.0, 8.0), robot, |_| {});
        let reach = |plan: &Plan| plan.path().iter().map(|pose| pose.x).fold(0.0, f64::max);
        let plain = valid(&planner, planner.smooth(&[(2.0, 2.0), (8.0, 2.0), (2.0, 2.0)]));
        assert!((reach(&plain) - 8.0).abs() < 1e-6 && plain.stops().len() == 1);

        // Out, part of the way back in reverse, and on again.
        let shunt =
            |s: f64| Pose::new(2.0 + if s < 4.0 { s } else { 2.0 + (s - 6.0).abs() }, 2.0, 0.0);
        let plan = valid(&planner, planner.smooth(&recorded(10.0, 0.01, seed, shunt)));
        assert!(
            (plan.length() - 10.0).abs() < 0.2 && plan.stops().len() == 2,
            "{seed}: {} {:?}",
            plan.length(),
            plan.stops()
        );
        assert!(seed != 1 || plan.stops().iter().all(|stop| stop.kind == StopKind::Reverse));

        let looped = |s: f64| {
            let round = (s - 3.0).clamp(0.0, TAU);
            Pose::new(2.0 + s - round + round.sin(), 4.0 - round.cos(), round)
        };
        let plan = valid(&planner, planner.smooth(&recorded(6.0 + TAU, 0.01, seed, looped)));
        let top = plan.path().iter().map(|pose| pose.y).fold(0.0, f64::max);
        let on_the_way =
            plan.stops().iter().filter(|stop| (2.2..7.8).contains(&plan.path()[stop.index].x));
        assert!(
            top > 4.7 && plan.length() > 11.0 && on_the_way.count() == 0,
            "{seed}: {top} {} {:?}",
            plan.length(),
            plan.stops()
        );
    }
}

#[test]
fn a_grid_path_with_no_real_yaws_is_smoothed_for_a_polygon_too() {
    let stairs = (0..160).map(|step| {
        Pose::new(8.0 - 0.05 * f64::from(step / 2), 2.0 + 0.05 * f64::from((step + 1) / 2), 0.0)
    });
    let planner = prepared(&room(10.0, 8.0), polygon(CART), |_| {});
    let plan = valid(&planner, planner.smooth(&stairs.collect::<Vec<_>>()));
    assert!(plan.length() < 6.0 && plan.stops().len() <= 2, "{} {:?}", plan.length(), plan.stops());
}

#[test]
fn a_cart_that_must_back_into_an_aisle_turns_in_the_hall() {
    for width in [0.7, 0.8, 1.0] {
        let map = scene(12.0, 4.0, |x, y| x > 4.0 && (y - 2.0).abs() > 0.5 * width);
        let planner = prepared(&map, polygon(WIDE_CART), |_| {});
        for start in [Pose::new(2.0, 2.0, 0.0), Pose::new(1.0, 1.0, 0.5), Pose::new(3.0, 3.0, -1.0)]
        {
            let plan = valid(&planner, planner.plan(start, Pose::new(9.0, 2.0, PI)));
            let least = plan
                .path()
                .iter()
                .map(|&pose| clearance_at(&planner, pose, 0.5))
                .fold(0.5, f64::min);
            assert!(least > (0.5 * width - 0.25) / 3.0, "{width} from {start:?}: {least}");
            for at in plan.stops().iter().map(|stop| plan.path()[stop.index]) {
                let swept = scenes::distance_at(&map, at.position(), 2.0)
                    - planner.robot().bounding_radius();
                assert!(swept > 0.1, "{width} from {start:?}: {swept} at {at:?}");
            }
        }
    }
}

#[test]
fn replanning_from_beside_the_path_joins_it_with_no_kink_or_stop() {
    let mut random = Random::seed_from_u64(1);
    for robot in [disc(), polygon(FORKLIFT), polygon(CART).with_drive(Drive::Omni)] {
        let (planner, goal) =
            (prepared(&room(14.0, 4.0), robot, |_| {}), Pose::new(12.0, 2.0, 0.0));
        let first = planner.plan(Pose::new(2.0, 2.0, 0.0), goal).unwrap();
        for side in [1.0, -1.0].repeat(20) {
            let [x, aside, yaw] =
                [2.0..10.0, 0.01..0.03, -0.03..0.03].map(|range| random.random_range(range));
            let query = Query::new(Pose::new(x, 2.0 + side * aside, yaw), goal);
            let plan = valid(&planner, planner.replan(first.path(), &query));
            let kink = scenes::turns(plan.path()).into_iter().fold(0.0, f64::max);
            assert!(
                plan.is_kept() && plan.stops().is_empty() && kink < 0.06,
                "{:?}: {kink}",
                query.start
            );
        }
    }
}

#[test]
fn a_result_says_why_it_is_not_smoothed_and_keeps_its_clearance_all_the_same() {
    let map = scene(6.0, 6.0, |x, y| within(x, y, [3.0, 0.0, 3.05, 4.0]));
    let plan = |change: fn(&mut Settings)| {
        planner(&map, 0.1, change).plan((1.88, 1.32), (3.9, 2.92)).unwrap()
    };
    let off = plan(|s| s.smooth = false);
    assert!(off.unsmoothed() == Some(Unsmoothed::Off) && off.min_clearance() > 0.1);
    // Nothing holds the curve off the wall, so none is clear.
    let failed =
        plan(|s| (s.obstacle_weight, s.fidelity_weight, s.curvature_weight) = (0.0, 0.0, 1000.0));
    assert_eq!(failed.unsmoothed(), Some(Unsmoothed::NoClearCurve));
}

/// Walls, posts and soft zones, at a scale that suits a robot of `size` metres with its clearance.
fn site(random: &mut Random, cell: f64, size: f64, is_soft: bool) -> Map {
    let side = (12.0 * size / cell).clamp(24.0, 700.0) as usize;
    let mut costs = Array2::zeros((side, side));
    for number in 0..9 {
        let value = if is_soft && number < 4 { random.random_range(20..250) } else { cost::LETHAL };
        let thick =
            if value == cost::LETHAL { random.random_range(1..=side / 24) } else { side / 5 };
        let long = random.random_range(1..side / 2);
        let [high, wide] = if random.random() { [thick, long] } else { [long, thick] };
        let [row, col] = [high, wide].map(|extent| random.random_range(0..=side - extent));
        costs.slice_mut(s![row..row + high, col..col + wide]).fill(value);
    }
    Map::from_costs(costs, cell, Pose::default()).unwrap()
}

/// `CLEARWAY_SEEDS` sweeps more sites than the usual few.
#[test]
fn at_any_scale_nothing_grazes_and_smoothing_costs_no_more_time_than_its_clearance_explains() {
    let seeds = std::env::var("CLEARWAY_SEEDS").map_or(120, |count| count.parse().unwrap());
    let (mut plans, mut failures) = (0, Vec::new());
    for seed in 0..seeds {
        let random = &mut Random::seed_from_u64(seed);
        let [radius, cell, clearance] = [[0.02, 1.0], [0.005, 2.0], [0.1f64, 2.0]]
            .map(|[low, high]| random.random_range(low.ln()..high.ln()).exp());
        let map = site(random, cell, radius + 0.5 * clearance, seed % 3 == 0);
        let smooth = planner(&map, radius, |s| s.clearance = clearance);
        let rough = unsmoothed(&smooth);
        // The field reaches 255 cells at most.
        let preferred = clearance.min(220.0 * cell - radius);
        for _ in 0..6 {
            let [start, goal]: [Point; 2] = [(); 2].map(|()| random_point(random, &map));
            let (Ok(plan), Ok(corners)) = (smooth.plan(start, goal), rough.plan(start, goal))
            else {
                continue;
            };
            if plan.escape_length().is_some() {
                continue;
            }
            plans += 1;
            // Each radian round an obstacle is longer by the clearance, which a metre a second takes as long.
            let explained =
                clearance.max(cell) * (turning(corners.path()).iter().sum::<f64>() + 1.0);
            let (time, allowed) =
                (duration(&smooth, &plan), 1.02 * duration(&rough, &corners) + explained);
            let grazed = graze(&map, plan.path(), radius, preferred);
            if time > allowed || grazed.is_some() || plan.unsmoothed().is_some() {
                failures.push(format!("seed {seed} ({radius:.2}, {cell:.3}, {clearance:.2}): {time:.1} s of {allowed:.1}, {grazed:.3?}, {:?}", plan.unsmoothed()));
            }
        }
    }
    assert!(failures.is_empty() && plans > 2 * seeds, "of {plans}: {failures:#?}");
}
