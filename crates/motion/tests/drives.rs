//! The drives' rules against plain trigonometry, and the moves that they offer against those rules.

use std::f64::consts::PI;

use clearway_motion::{
    Drive, Gear, Kinematics, Move, Path, PlanarPose, Point, Pose, Rule, Steering, StopKind,
    nearest_on_path, wrap_angle,
};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

fn drives() -> impl Iterator<Item = Kinematics> + Clone {
    let both = |(drive, _)| [true, false].map(|reverses| Kinematics { drive, reverses });
    Drive::ALL.into_iter().flat_map(both)
}

fn random_pose(random: &mut Random, reach: f64) -> Pose {
    let [x, y, yaw] = [reach, reach, PI].map(|most| random.random_range(-most..most));
    Pose::new(x, y, yaw)
}

#[test]
fn a_differential_drives_rules_match_plain_trigonometry() {
    let (random, mut seen) = (&mut Random::seed_from_u64(1), [0; 4]);
    let drive = Kinematics { drive: Drive::Differential, reverses: false };
    for _ in 0..4000 {
        let from = random_pose(random, 50.0);
        let [length, slip, turn] = [0.4, 0.08, 0.4].map(|most| random.random_range(-most..most));
        let bearing: f64 = from.yaw + 0.5 * turn + slip;
        let (x, y) = (from.x + length * bearing.cos(), from.y + length * bearing.sin());
        // Enough poses at rest before it to reach a later block of the kernel.
        let mut poses = vec![from; random.random_range(1..70)];
        poses.push(Pose::new(x, y, wrap_angle(from.yaw + turn)));
        let (path, violation) = drive.classify(poses);
        let broken = [
            (slip.sin().abs() > 0.05 || (length * slip.sin()).abs() > 0.01, Rule::NoSideslip),
            (turn.abs() > 0.3, Rule::GentleTurns),
            (length < 0.0, Rule::NoReversing),
        ];
        let expected = broken.iter().position(|rule| rule.0);
        let index = path.gears().len() - 1;
        assert_eq!(violation.map(|v| (v.index, v.rule)), expected.map(|at| (index, broken[at].1)));
        assert_eq!(path.gears()[index], if length < 0.0 { Gear::Reverse } else { Gear::Forward });
        seen[expected.unwrap_or(3)] += 1;
    }
    assert!(seen.iter().all(|&count| count > 200), "{seen:?}");
}

#[test]
fn every_link_ends_on_its_goal_and_obeys_the_drive_in_the_gears_that_it_states() {
    let random = &mut Random::seed_from_u64(2);
    for kinematics in drives() {
        let steering = Steering { kinematics, size: 1.0, reverse_cost: 2.5, from_goal: false };
        for round in 0..300 {
            let a = random_pose(random, 3.0);
            let b = match round % 8 {
                0 => a.facing(1.0),
                // Facing against the one arc that reaches it.
                1 => Pose::new(a.x + 2.0, a.y, PI - a.yaw),
                _ => random_pose(random, 3.0),
            };
            let mut count = 0;
            steering.links(a, b, |link| {
                let mut path = Path::new(a);
                for next in link {
                    path.push(next, kinematics.interpolation(), 0.05);
                }
                assert!(path.last().is_at(b) && wrap_angle(path.last().yaw - b.yaw).abs() < 1e-6);
                let (classified, violation) = kinematics.classify(path.poses().to_vec());
                assert_eq!((classified.gears(), violation), (path.gears(), None));
                count += 1;
            });
            assert!(count > 0);
        }
    }
}

#[test]
fn every_drive_can_follow_any_polyline() {
    let random = &mut Random::seed_from_u64(3);
    for kinematics in drives().cycle().take(400) {
        let poses: Vec<Pose> =
            (0..random.random_range(1..6)).map(|_| random_pose(random, 2.0)).collect();
        let points: Vec<Point> = poses.iter().map(Pose::position).collect();
        let path: Path<Pose> = kinematics.follow(&points, Some(0.7), &[-2.0]);
        assert!(path.first().yaw == 0.7 && wrap_angle(path.last().yaw + 2.0).abs() < 1e-9);
        assert!(points.iter().all(|&at| path.poses().iter().any(|pose| pose.position() == at)));
        assert_eq!(kinematics.classify(path.into_poses()).1, None);
    }
}

#[test]
fn stops_are_the_joints_of_runs_and_the_turns_at_the_ends() {
    let mut path = Path::new(Pose::new(0.0, 0.0, 1.0));
    let go = |path: &mut Path<Pose>, gear, x| {
        let to = Pose { x, ..path.last() };
        path.push(Move { gear, to }, clearway_motion::Interpolation::Linear, 0.6);
    };
    path.spin_to(0.0);
    go(&mut path, Gear::Forward, 2.0);
    go(&mut path, Gear::Reverse, 1.0);
    path.spin_by(0.2);
    path.spin_by(-0.2);
    go(&mut path, Gear::Reverse, 0.5);
    let stops: Vec<_> = path.stops().iter().map(|s| (path.poses()[s.index].x, s.kind)).collect();
    assert_eq!(stops, [(0.0, StopKind::Turn), (2.0, StopKind::Reverse), (1.0, StopKind::Turn)]);
    assert_eq!(path.runs().count(), 6);
}

#[test]
fn where_a_path_crosses_itself_the_heading_and_then_the_order_decide() {
    let out_and_back = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 0.0, PI], [0.0, 0.0, PI]];
    let poses = out_and_back.map(Pose::from);
    let place = |yaw, lever| {
        let moves = poses.windows(2).map(|pair| [pair[0], pair[1]]);
        nearest_on_path(moves, Pose::new(1.0, 0.1, yaw), lever, 1e-9).unwrap()
    };
    assert_eq!((place(3.0, 0.0).index, place(3.0, 0.0).fraction), (0, 0.25));
    assert_eq!((place(3.0, 0.5).index, place(3.0, 0.5).fraction), (2, 0.75));
}
