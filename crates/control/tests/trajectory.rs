//! Trajectories keep their limits, stay on their path, and waste no time.

use std::f64::consts::{FRAC_PI_2, PI};

use clearway::{Map, Planner, Point, Pose, Robot, Settings, cost};
use clearway_control::{Limits, SpeedMask, SpeedUnit, Trajectory};
use clearway_motion::wrap_angle;
use ndarray::{Array2, s};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const CART: [[f64; 2]; 4] = [[0.5, 0.2], [0.5, -0.2], [-0.5, -0.2], [-0.5, 0.2]];

fn on_floor(robot: Robot) -> Planner {
    Planner::new(&Map::from_costs(Array2::zeros((40, 40)), 0.5, Pose::default()).unwrap(), robot)
        .unwrap()
}

fn disc() -> Planner {
    on_floor(Robot::disc(0.2).unwrap())
}

fn poses<const N: usize>(numbers: [[f64; 3]; N]) -> [Pose; N] {
    numbers.map(Pose::from)
}

/// Validates the motion by differences of its poses, not by the speeds that it reports.
fn assert_within(trajectory: &Trajectory, limits: &Limits) {
    const STEP: f64 = 0.01;
    let mut last_speed = 0.0;
    for step in 0..(trajectory.duration() / STEP) as u32 + 2 {
        let [from, middle, to] =
            [0.0, 0.5, 1.0].map(|part| trajectory.at((f64::from(step) + part) * STEP));
        let speed = (to.pose.position() - from.pose.position()).norm() / STEP;
        let turn_rate = wrap_angle(to.pose.yaw - from.pose.yaw).abs() / STEP;
        assert!(speed <= limits.speed + 1e-9 && turn_rate <= limits.turn_rate + 1e-9, "{from:?}");
        assert!(speed * turn_rate <= limits.lateral_acceleration * 1.02, "{from:?}");
        assert!(
            (speed - last_speed).abs() <= limits.acceleration * STEP + 0.03 * speed,
            "{from:?}"
        );
        assert!((to.speed - from.speed).abs() <= limits.acceleration * STEP + 1e-9, "{from:?}");
        assert!((middle.speed.abs() - speed).abs() <= limits.acceleration * STEP + 0.03 * speed);
        last_speed = speed;
    }
    assert_eq!(last_speed, 0.0);
}

#[test]
fn a_straight_run_takes_the_time_that_physics_gives() {
    let limits = Limits { speed: 1.0, acceleration: 0.5, ..Limits::default() };
    let duration =
        |path: &[Pose]| Trajectory::new(&disc(), path, &limits, None).unwrap().duration();
    assert!((duration(&poses([[1.0, 1.0, 0.0], [11.0, 1.0, 0.0]])) - 12.0).abs() < 1e-9);
    assert!((duration(&poses([[1.0, 1.0, 0.0], [1.5, 1.0, 0.0]])) - 2.0).abs() < 1e-9);
    let dense: Vec<Pose> =
        (0..=200).map(|i| Pose::new(1.0 + 0.05 * f64::from(i), 1.0, 0.0)).collect();
    assert!((duration(&dense) - 12.0).abs() < 0.01);
    assert_eq!(duration(&[dense[0]; 3]), 0.0);
}

#[test]
fn a_bend_is_taken_at_the_lateral_limit_or_the_turn_rate() {
    let circle: Vec<Pose> = (0..250)
        .map(|i| f64::from(i) * 0.025)
        .map(|angle| Pose::new(5.0 + 2.0 * angle.sin(), 5.0 - 2.0 * angle.cos(), angle))
        .collect();
    for (turn_rate, expected) in [(5.0, 1.0), (0.3, 0.6)] {
        let limits =
            Limits { speed: 3.0, turn_rate, lateral_acceleration: 0.5, ..Limits::default() };
        let trajectory = Trajectory::new(&disc(), &circle, &limits, None).unwrap();
        assert!((trajectory.at(0.5 * trajectory.duration()).speed - expected).abs() < 0.01);
    }
}

#[test]
fn it_stops_to_turn_on_the_spot_and_to_reverse() {
    let path = poses([
        [2.0, 2.0, 0.0],
        [5.0, 2.0, 0.0],
        [4.0, 2.0, 0.0],
        [4.0, 2.0, FRAC_PI_2],
        [4.0, 5.0, FRAC_PI_2],
    ]);
    let (cart, limits) = (
        on_floor(Robot::polygon(&CART).unwrap()),
        Limits { reverse_speed: Some(0.2), ..Limits::default() },
    );
    let trajectory = Trajectory::new(&cart, &path, &limits, None).unwrap();
    assert_within(&trajectory, &limits);
    let at_rest = trajectory.waypoints().iter().filter(|at| at.speed == 0.0 && at.turn_rate == 0.0);
    assert_eq!(at_rest.map(|at| at.pose).collect::<Vec<_>>(), path);
    assert_eq!(trajectory.waypoints().iter().map(|at| at.speed).fold(0.0, f64::min), -0.2);
    assert!((trajectory.duration() - (7.0 + 5.4 + FRAC_PI_2 + 0.5 + 7.0)).abs() < 1e-9);

    let forwards_only = Limits { reverse_speed: Some(0.0), ..limits };
    let error = Trajectory::new(&cart, &path, &forwards_only, None).unwrap_err();
    assert!(error.to_string().contains("(5.00, 2.00)"), "{error}");
}

#[test]
fn a_disc_turns_to_face_its_way_before_it_leaves() {
    let path = poses([[2.0, 2.0, PI], [5.0, 2.0, 1.0]]);
    let trajectory = Trajectory::new(&disc(), &path, &Limits::default(), None).unwrap();
    assert!(trajectory.waypoints().iter().all(|at| at.speed == 0.0 || at.pose.yaw == 0.0));
    assert_eq!([-1.0, 1e9].map(|time| trajectory.at(time).pose), path);
}

#[test]
fn a_speed_mask_binds_from_its_very_edge() {
    let mut values = Array2::zeros((10, 40));
    values.slice_mut(s![.., 10..20]).fill(75i8);
    let zones = Map::from_occupancy(values.view(), 0.3, Pose::new(1.01, 0.0, 0.0)).unwrap();
    let (path, limits) =
        (poses([[0.0, 1.0, 0.0], [15.0, 1.0, 0.0]]), Limits { speed: 1.0, ..Limits::default() });
    let timed = |unit, base, multiplier| {
        let mask = SpeedMask::new(zones.clone(), unit, base, multiplier).unwrap();
        Trajectory::new(&disc(), &path, &limits, Some(&mask))
    };
    for trajectory in
        [timed(SpeedUnit::Percent, 100.0, -1.0), timed(SpeedUnit::MetresPerSecond, 0.1, 0.002)]
    {
        let trajectory = trajectory.unwrap();
        assert_within(&trajectory, &limits);
        for at in (0..3000).map(|step| trajectory.at(f64::from(step) * 0.01)) {
            if (4.01..=7.01).contains(&at.pose.x) {
                assert!((at.speed - 0.25).abs() < 1e-9, "{at:?}");
            } else if (8.0..14.0).contains(&at.pose.x) {
                assert!((at.speed - 1.0).abs() < 1e-9, "{at:?}");
            }
        }
    }
    assert!(
        timed(SpeedUnit::Percent, 75.0, -1.0).unwrap_err().to_string().contains("(4.01, 1.00)")
    );
}

#[test]
fn planned_paths_are_timed_within_limits_and_stay_clear() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut costs = Array2::zeros((160, 160));
    for _ in 0..14 {
        let (row, col) = (random.random_range(0..150), random.random_range(0..150));
        costs.slice_mut(s![row..row + 10, col..col + 10]).fill(cost::LETHAL);
    }
    let map = Map::from_costs(costs, 0.05, Pose::default()).unwrap();
    let mut timed = 0;
    for round in 0..60 {
        let settings = Settings { smooth: round % 3 != 0, ..Settings::default() };
        let planner = Planner::with_settings(&map, Robot::disc(0.2).unwrap(), settings).unwrap();
        let mut draw = |most: f64| random.random_range(0.2..most);
        let [start, goal] =
            [(); 2].map(|()| Pose::at(Point::new(draw(7.8), draw(7.8)), draw(6.0) - 3.0));
        let limits = Limits {
            speed: draw(2.0),
            reverse_speed: None,
            acceleration: draw(2.0),
            turn_rate: draw(2.0),
            turn_acceleration: draw(4.0),
            lateral_acceleration: draw(1.0),
        };
        let Ok(plan) = planner.plan(start, goal) else { continue };
        let trajectory = Trajectory::new(&planner, plan.path(), &limits, None).unwrap();
        assert_within(&trajectory, &limits);
        let driven: Vec<Pose> = trajectory.waypoints().iter().map(|at| at.pose).collect();
        let verdict = planner.check(&driven).unwrap();
        assert_eq!(verdict.is_clear, planner.check(plan.path()).unwrap().is_clear);
        assert!((verdict.length - plan.length()).abs() < 1e-9);
        assert_eq!((driven[0], driven[driven.len() - 1]), (start, goal));
        timed += 1;
    }
    assert!(timed > 20);
}

#[test]
fn bad_input_is_named() {
    let refusal = |path: &[Pose], limits| {
        Trajectory::new(&disc(), path, &limits, None).unwrap_err().to_string()
    };
    assert!(refusal(&[], Limits::default()).contains("no poses"));
    assert!(refusal(&[Pose::new(f64::NAN, 0.0, 0.0)], Limits::default()).contains("NaN"));
    assert!(
        refusal(&[Pose::default()], Limits { turn_rate: 0.0, ..Limits::default() })
            .contains("turn_rate is 0")
    );
}
