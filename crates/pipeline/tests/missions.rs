//! What a warehouse mission asks for: docking, pauses, facing forward, and the cost of reversing.

mod scenes;

use std::f64::consts::{FRAC_PI_2, PI};

use clearway::{Drive, GoalHeading, Plan, Pose, Query, StopKind};
use scenes::motion::*;
use scenes::{scene, within};

const DOCK: Pose = Pose::new(6.0, 5.2, FRAC_PI_2);

/// How many metres at the end of `plan` run straight up to the dock, facing `yaw`.
fn straight_end(plan: &Plan, yaw: f64) -> f64 {
    let is_on_line =
        |pose: &&Pose| (pose.x - DOCK.x).abs() < 1e-9 && turn_between(pose.yaw, yaw).abs() < 1e-9;
    DOCK.y - plan.path().iter().rev().take_while(is_on_line).last().unwrap().y
}

#[test]
fn a_path_ends_on_a_straight_approach_however_it_is_made() {
    let map = scene(10.0, 6.0, |x, y| within(x, y, [6.4, 4.5, 7.0, 6.0]));
    for robot in [disc(), polygon(CART), polygon(CART).with_drive(Drive::Omni)] {
        let planner = prepared(&map, robot.clone(), |s| s.approach = 1.5);
        let query = Query::new(Pose::new(1.0, 5.0, 0.0), DOCK);
        let first = valid(&planner, planner.solve(&query));
        let plain = prepared(&map, robot, |_| {}).solve(&query).unwrap();
        let moved = Query::new(first.path()[20], DOCK);
        let again = valid(&planner, planner.replan(first.path(), &moved));
        assert!(again.is_kept() && straight_end(&plain, DOCK.yaw) < 0.5);
        for plan in [&first, &again, &valid(&planner, planner.smooth(plain.path()))] {
            assert!(plan.path().last() == Some(&DOCK) && straight_end(plan, DOCK.yaw) > 1.499);
        }
        // A robot that is on its approach is not sent back to begin it again.
        let close = Query::new(Pose::new(6.01, 4.3, 1.55), DOCK);
        for plan in [planner.solve(&close), planner.replan(first.path(), &close)] {
            let plan = valid(&planner, plan);
            assert!(
                plan.length() < 0.91 && plan.path().iter().all(|pose| (pose.x - 6.0).abs() < 0.02)
            );
        }
        let askew = valid(&planner, planner.plan(Pose::new(5.7, 4.3, 1.55), DOCK));
        assert!(straight_end(&askew, DOCK.yaw) > 1.499);
    }
}

#[test]
fn an_approach_may_be_backwards_or_from_either_side() {
    let backing = prepared(&room(10.0, 6.0), polygon(CART), |s| s.approach = -1.0);
    let plan = valid(&backing, backing.plan((1.0, 1.0), Pose { yaw: -FRAC_PI_2, ..DOCK }));
    assert!(straight_end(&plan, -FRAC_PI_2) > 0.999);
    let either = prepared(&room(10.0, 9.0), polygon(CART), |s| {
        (s.approach, s.goal_heading) = (1.0, GoalHeading::Either);
    });
    let plan = valid(&either, either.plan((1.0, 1.0), Pose { yaw: -FRAC_PI_2, ..DOCK }));
    assert!(straight_end(&plan, FRAC_PI_2) > 0.999);
}

#[test]
fn an_approach_that_cannot_be_made_is_refused_with_its_cause() {
    let map = scene(10.0, 6.0, |x, y| within(x, y, [5.0, 4.0, 7.0, 4.1]));
    let refusal = |approach: f64, query: Query| {
        let error = prepared(&map, disc(), |s| s.approach = approach).solve(&query).unwrap_err();
        assert!(error.to_string().contains("approach"), "{error}");
        error.status()
    };
    assert_eq!(refusal(1.5, Query::new((1.0, 1.0), DOCK)), "goal_blocked");
    assert_eq!(refusal(900.0, Query::new((1.0, 1.0), DOCK)), "goal_blocked");
    assert_eq!(refusal(0.5, Query::new((1.0, 1.0), (6.0, 5.2))), "invalid");
    assert_eq!(refusal(-0.5, Query::new((1.0, 1.0), DOCK)), "invalid");
}

#[test]
fn the_robot_comes_to_rest_at_each_via_point_if_it_is_to() {
    for robot in [disc(), polygon(CART), disc().with_drive(Drive::Omni)] {
        let query = Query::new((1.0, 2.0), (7.0, 5.0)).via((4.0, 2.0)).via((7.0, 2.0));
        let planner = prepared(&room(10.0, 7.0), robot.clone(), |s| s.stop_at_via = true);
        let plan = valid(&planner, planner.solve(&query));
        for plan in [&plan, &valid(&planner, planner.replan(plan.path(), &query))] {
            let places: Vec<_> =
                plan.stops().iter().map(|stop| plan.path()[stop.index].position()).collect();
            assert_eq!(places, query.via.iter().map(|via| via.position).collect::<Vec<_>>());
        }
        assert!(robot.outline().is_some() || plan.stops()[0].kind == StopKind::Via);
        let rolling = prepared(&room(10.0, 7.0), robot, |_| {});
        assert!(valid(&rolling, rolling.solve(&query)).stops().len() < 2);
    }
}

#[test]
fn a_pose_that_another_planner_repeats_is_no_pause() {
    let planner = prepared(&room(10.0, 4.0), disc(), |_| {});
    let time = |xs: &[f64]| {
        let path: Vec<Pose> = xs.iter().map(|&x| Pose::new(x, 2.0, 0.0)).collect();
        clearway_control::Trajectory::new(
            &planner,
            &path,
            &clearway_control::Limits::default(),
            None,
        )
        .unwrap()
        .duration()
    };
    assert_eq!(time(&[1.0, 5.0, 5.0, 9.0]), time(&[1.0, 5.0, 9.0]));
    assert!(time(&[1.0, 5.0, 5.0, 5.0, 9.0]) > time(&[1.0, 5.0, 9.0]) + 0.1);
}

fn metres_backwards(plan: &Plan) -> f64 {
    let ahead = |pair: &[Pose]| {
        (pair[1].x - pair[0].x) * pair[0].yaw.cos() + (pair[1].y - pair[0].y) * pair[0].yaw.sin()
    };
    plan.path().windows(2).map(|pair| (-ahead(pair)).max(0.0)).sum()
}

#[test]
fn an_omni_base_faces_its_way_and_reverses_only_where_it_must() {
    let map = scene(12.0, 6.0, |x, y| x > 8.0 && (y - 2.0).abs() > 0.4);
    for robot in [disc(), polygon(CART)] {
        let planner =
            prepared(&map, robot.clone().with_drive(Drive::Omni), |s| s.face_forward = true);
        let differential = prepared(&map, robot.clone(), |_| {});
        for goal in [Pose::new(3.0, 5.0, 0.0), Pose::new(2.0, 2.0, 0.0)] {
            let plan = valid(&planner, planner.plan(Pose::new(3.0, 2.0, 0.0), goal));
            assert_drivable(&differential, plan.path());
            assert!(metres_backwards(&plan) < 0.01);
        }
        let out = valid(&planner, planner.plan(Pose::new(10.0, 2.0, 0.0), (2.0, 2.0)));
        assert!(robot.outline().is_none() || (2.0..3.2).contains(&metres_backwards(&out)));
    }
}

#[test]
fn the_cost_of_reversing_decides_between_backing_and_turning_round() {
    let backwards = |cost: f64| {
        let planner = prepared(&room(10.0, 6.0), polygon(CART), |s| s.reverse_cost = cost);
        metres_backwards(&valid(
            &planner,
            planner.plan(Pose::new(3.0, 3.0, PI), Pose::new(7.0, 3.0, PI)),
        ))
    };
    assert!(backwards(1.0) > 3.99 && backwards(10.0) < 0.01);
}
