//! The controller in closed loop on small maps.

use clearway::{Drive, Map, Planner, Point, Pose, Robot, Vector, cost};
use clearway_control::{
    Command, Controller, Limits, Mover, State, Tuning, Velocity, distance_to_body,
};
use clearway_motion::wrap_angle;
use ndarray::{Array2, s};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const CART: [[f64; 2]; 4] = [[0.5, 0.2], [0.5, -0.2], [-0.5, -0.2], [-0.5, 0.2]];
const PERIOD: f64 = 0.05;
const LIMITS: Limits = Limits {
    speed: 1.0,
    reverse_speed: Some(0.4),
    acceleration: 1.0,
    turn_rate: 1.5,
    turn_acceleration: 3.0,
    lateral_acceleration: 0.8,
};

/// 8 x 5 m, with a wall at x = 4 that has a door of `door` cells about y = 2.5.
fn two_rooms(door: usize, origin: Pose, robot: Robot) -> Planner {
    let mut costs = Array2::zeros((100, 160));
    costs.slice_mut(s![.., 80..82]).fill(cost::LETHAL);
    costs.slice_mut(s![50 - door / 2..50 + door / 2, ..]).fill(cost::FREE);
    Planner::new(&Map::from_costs(costs, 0.05, origin).unwrap(), robot).unwrap()
}

fn disc() -> Robot {
    Robot::disc(0.25).unwrap()
}

fn robots() -> [Robot; 4] {
    let cart = Robot::polygon(&CART).unwrap();
    [disc(), disc().with_drive(Drive::Omni), cart.clone(), cart.with_drive(Drive::Omni)]
}

fn is_clear(planner: &Planner, from: Pose, to: Pose) -> bool {
    planner.check(&[from, to]).unwrap().is_clear
}

struct Rig {
    controller: Controller,
    pose: Pose,
    velocity: Velocity,
}

impl Rig {
    fn new(planner: &Planner, path: &[Pose], seed: u64) -> Self {
        let mut controller =
            Controller::new(LIMITS, Tuning { rollouts: 256, seed, ..Tuning::default() }).unwrap();
        controller.set_path(planner, path).unwrap();
        Self { controller, pose: path[0], velocity: Velocity::ZERO }
    }

    /// One period, which must keep the limits.
    fn step(&mut self, planner: &Planner, movers: &[Mover]) -> State {
        let Command { velocity: new, state } =
            self.controller.step(planner, self.pose, self.velocity, movers).unwrap();
        let (old, within) = (self.velocity, |value: f64, limit: f64| value.abs() <= limit + 1e-9);
        assert!(
            within(new.speed(), LIMITS.speed)
                && within(new.forward.min(0.0), 0.4)
                && within(new.turn, LIMITS.turn_rate)
        );
        assert!(within(
            (new.forward - old.forward).hypot(new.sideways - old.sideways),
            LIMITS.acceleration * PERIOD
        ));
        assert!(within(new.turn - old.turn, LIMITS.turn_acceleration * PERIOD));
        assert!(within(new.speed() * new.turn, LIMITS.lateral_acceleration), "{new:?}");
        assert!(new.sideways == 0.0 || planner.robot().drive() == Drive::Omni);
        (self.pose, self.velocity) = (new.advance(self.pose, PERIOD), new);
        state
    }

    /// Drives clear of the map until it arrives, and returns the seconds that took.
    fn finish(&mut self, planner: &Planner, goal: Pose, movers: &mut [Mover]) -> f64 {
        for step in 0..800 {
            let before = self.pose;
            let state = self.step(planner, movers);
            assert!(is_clear(planner, before, self.pose));
            for mover in &mut *movers {
                mover.position += mover.velocity * PERIOD;
                assert!(
                    distance_to_body(planner.robot(), self.pose, mover.position) > mover.radius,
                    "{:?} at {:?}: {mover:?}",
                    planner.robot(),
                    self.pose
                );
            }
            if state == State::Arrived {
                assert!((self.pose.position() - goal.position()).norm() <= 0.1);
                assert!(wrap_angle(self.pose.yaw - goal.yaw).abs() <= 0.1);
                return f64::from(step) * PERIOD;
            }
        }
        panic!("{:?} is stuck at {:?}", planner.robot(), self.pose);
    }
}

#[test]
fn a_disc_passes_a_tight_door_wherever_the_map_lies() {
    for origin in [Pose::default(), Pose::new(512_345.0, 5_412_345.0, 2.0)] {
        for drive in [Drive::Differential, Drive::Omni] {
            let planner = two_rooms(12, origin, disc().with_drive(drive));
            let place = |x, y, yaw| {
                planner.map().frame().pose_to_world(clearway_map::GridPose::new(x, y, yaw))
            };
            let goal = place(140.0, 20.0, 2.0);
            let plan = planner.plan(place(20.0, 20.0, 3.0), goal).unwrap();
            assert!(Rig::new(&planner, plan.path(), 0).finish(&planner, goal, &mut []) < 15.0);
        }
    }
}

#[test]
fn a_robot_that_cannot_stop_within_the_horizon_does_not_overshoot() {
    let floor = Map::from_costs(Array2::zeros((20, 200)), 0.2, Pose::default()).unwrap();
    let planner = Planner::new(&floor, disc()).unwrap();
    let path = [Pose::new(1.0, 2.0, 0.0), Pose::new(16.0, 2.0, 0.0)];
    let mut rig = Rig::new(&planner, &path, 0);
    let sluggish = Limits { acceleration: 0.05, ..LIMITS };
    rig.controller = Controller::new(sluggish, *rig.controller.tuning()).unwrap();
    rig.controller.set_path(&planner, &path).unwrap();
    assert!((0..1000).any(|_| rig.step(&planner, &[]) == State::Arrived || rig.pose.x > 16.1));
    assert!(rig.pose.x <= 16.1);
}

#[test]
fn a_cart_turns_on_the_spot_and_reverses_through_a_door() {
    let up = std::f64::consts::FRAC_PI_2;
    let path = [
        [2.0, 1.0, up],
        [2.0, 2.5, up],
        [2.0, 2.5, 2.0 * up],
        [6.0, 2.5, 2.0 * up],
        [5.5, 2.5, 2.0 * up],
    ]
    .map(Pose::from);
    for robot in &robots()[2..] {
        let planner = two_rooms(10, Pose::default(), robot.clone());
        assert!(Rig::new(&planner, &path, 0).finish(&planner, path[4], &mut []) < 22.0);
    }
}

#[test]
fn it_gets_round_a_mover_that_comes_head_on_or_stands_on_the_path() {
    let path = [Pose::new(1.0, 2.5, 0.0), Pose::new(7.0, 2.5, 0.0)];
    for robot in robots() {
        for (x, speed) in [(7.0, -0.6), (4.0, 0.0)] {
            let planner = two_rooms(100, Pose::default(), robot.clone());
            let mover = Mover {
                position: Point::new(x, 2.5),
                velocity: Vector::new(speed, 0.0),
                radius: 0.25,
            };
            assert!(Rig::new(&planner, &path, 0).finish(&planner, path[1], &mut [mover]) < 20.0);
        }
    }
}

#[test]
fn it_never_hits_the_map_even_on_a_path_through_walls_with_no_fear_of_them() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    for robot in robots().into_iter().cycle().take(8) {
        let planner = two_rooms(0, Pose::default(), robot);
        let mut draw =
            |x| Pose::new(x, random.random_range(1.0..4.0), random.random_range(-0.5..0.5));
        let path = [draw(1.5), draw(7.0)];
        let mut rig = Rig::new(&planner, &path, 0);
        let reckless = Tuning {
            rollouts: 16,
            steps: 4,
            obstacle_weight: 0.0,
            progress_weight: 1000.0,
            ..Tuning::default()
        };
        rig.controller = Controller::new(LIMITS, reckless).unwrap();
        rig.controller.set_path(&planner, &path).unwrap();
        for _ in 0..200 {
            let before = rig.pose;
            assert!(matches!(rig.step(&planner, &[]), State::Driving | State::Stopping));
            assert!(is_clear(&planner, before, rig.pose));
        }
        assert!(rig.pose.x > 3.3, "it came up to the wall: {:?}", rig.pose);
    }
}

#[test]
fn it_says_when_it_can_only_stop_and_when_that_is_not_enough() {
    let planner = two_rooms(100, Pose::default(), disc());
    let path = [Pose::new(1.0, 2.5, 0.0), Pose::new(7.0, 2.5, 0.0)];
    for (distance, expected) in
        [(3.0, State::Driving), (0.7, State::Stopping), (0.2, State::Emergency)]
    {
        let mut rig = Rig::new(&planner, &path, 0);
        rig.velocity.forward = 1.0;
        let mover = Mover {
            position: Point::new(1.5 + distance, 2.5),
            velocity: Vector::zeros(),
            radius: 0.25,
        };
        assert_eq!(rig.step(&planner, &[mover]), expected);
        assert!(expected == State::Driving || (rig.velocity.forward - 0.95).abs() < 1e-9);
    }
}

#[test]
fn an_obstacle_added_to_the_map_counts_at_once() {
    let mut planner = two_rooms(20, Pose::default(), disc());
    let mut rig = Rig::new(&planner, &[Pose::new(1.0, 2.5, 0.0), Pose::new(7.0, 2.5, 0.0)], 0);
    while rig.pose.x < 3.1 {
        rig.step(&planner, &[]);
    }
    planner.add_points(
        &(0..100).map(|row| Point::new(4.02, 0.05 * f64::from(row) + 0.02)).collect::<Vec<_>>(),
    );
    for _ in 0..100 {
        rig.step(&planner, &[]);
        assert!(rig.pose.x <= 3.75);
    }
}

#[test]
fn a_robot_that_starts_slightly_inside_a_wall_leaves_it() {
    for (robot, y) in robots().into_iter().zip([0.23, 0.23, 0.48, 0.48]) {
        let planner = two_rooms(100, Pose::default(), robot);
        let up = std::f64::consts::FRAC_PI_2;
        let mut rig = Rig::new(&planner, &[Pose::new(2.0, y, up), Pose::new(2.0, 3.0, up)], 0);
        assert!(
            (0..200).any(|_| rig.step(&planner, &[]) == State::Arrived),
            "{:?}",
            planner.robot()
        );
    }
}

#[test]
fn a_seed_decides_the_commands_and_scalar_rollouts_agree() {
    let path = [Pose::new(2.5, 2.3, 0.0), Pose::new(7.0, 2.7, 0.0)];
    let movers =
        [Mover { position: Point::new(3.4, 2.7), velocity: Vector::new(0.1, -0.1), radius: 0.2 }];
    for robot in robots() {
        let planner = two_rooms(30, Pose::default(), robot);
        let drive = |seed, is_scalar| {
            let mut rig = Rig::new(&planner, &path, seed);
            if is_scalar {
                rig.controller.use_scalar_rollouts();
            }
            for _ in 0..6 {
                rig.step(&planner, &movers);
            }
            Vector::new(rig.velocity.forward + rig.velocity.sideways, rig.velocity.turn)
        };
        assert_eq!(drive(1, false), drive(1, false));
        assert!((drive(1, false) - drive(2, false)).norm() > 2e-3);
        assert!((drive(1, false) - drive(1, true)).norm() < 1e-3);
    }
}

#[test]
fn bad_input_is_named_and_a_lost_robot_stands_still() {
    let planner = two_rooms(20, Pose::default(), disc());
    let mut controller = Controller::new(LIMITS, Tuning::default()).unwrap();
    let here = Pose::new(1.0, 1.0, 0.0);
    assert!(
        controller
            .step(&planner, here, Velocity::ZERO, &[])
            .unwrap_err()
            .to_string()
            .contains("no path")
    );
    controller.set_path(&planner, &[here, Pose::new(2.0, 1.0, 0.0)]).unwrap();
    let ghost =
        Mover { position: Point::new(f64::NAN, 0.0), velocity: Vector::zeros(), radius: 0.2 };
    assert!(
        controller
            .step(&planner, here, Velocity::ZERO, &[ghost])
            .unwrap_err()
            .to_string()
            .contains("mover")
    );
    for lost in [Pose::new(-50.0, 1e9, 0.0), Pose::new(4.05, 0.5, 0.0)] {
        let command = controller.step(&planner, lost, Velocity::ZERO, &[]).unwrap();
        assert_eq!(command, Command { velocity: Velocity::ZERO, state: State::Stopping });
    }
    assert!(
        Controller::new(LIMITS, Tuning { steps: 0, ..Tuning::default() })
            .unwrap_err()
            .to_string()
            .contains("steps is 0")
    );
}
