//! Whatever is returned is clear and drivable: escapes, headings at via points, drives and stops.

mod scenes;

use std::f64::consts::{FRAC_PI_2, PI};

use clearway::{
    Drive, Map, Obstruction, PlanError, Planner, Point, Pose, Query, Robot, Rule, Status, StopKind,
    Target, cost,
};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use scenes::motion::*;
use scenes::{clutter, random_point, scene, within};

#[test]
fn an_escape_does_not_enter_a_post_that_it_began_clear_of() {
    let map = scene(6.0, 6.0, |x, y| within(x, y, [3.0, 3.0, 3.2, 3.2]));
    let planner = prepared(&map, polygon(FORKLIFT), |s| s.margin = 0.05);
    let plan = valid(&planner, planner.plan(Pose::new(2.7, 2.71, 3.1), (1.0, 5.0)));
    assert!(plan.status() == Status::Escape && plan.min_clearance() >= 0.0);
}

#[test]
fn a_cart_along_a_wall_escapes_by_swinging_its_tail() {
    for reverse in [true, false] {
        let planner = prepared(&room(30.0, 4.0), polygon(WIDE_CART), |s| {
            (s.margin, s.reverse) = (0.05, reverse);
        });
        for y in [0.29, 0.2505, 0.23] {
            let plan = valid(&planner, planner.plan(Pose::new(1.0, y, 0.0), (20.0, 2.0)));
            assert!(plan.escape_length().unwrap() < 4.0);
        }
    }
}

#[test]
fn a_cart_that_may_not_reverse_escapes_by_turning_on_the_spot() {
    let planner =
        prepared(&room(10.0, 6.0), polygon(WIDE_CART), |s| (s.margin, s.reverse) = (0.05, false));
    let plan = valid(&planner, planner.plan(Pose::new(9.411, 3.0, 0.5), (2.0, 3.0)));
    assert_eq!(plan.escape_length(), Some(0.0));
}

#[test]
fn an_overlap_with_a_wall_does_not_hide_a_post_in_line_with_it() {
    let map = scene(8.0, 4.0, |x, y| y < 1.0 && (x < 3.0 || (3.2..3.25).contains(&x)));
    let planner = prepared(&map, polygon(WIDE_CART), |s| s.reverse = false);
    match planner.plan(Pose::new(2.4, 1.23, 0.0), (6.0, 3.0)) {
        Ok(plan) => assert_valid(&planner, &plan),
        Err(error) => assert_eq!(error.status(), "start_blocked"),
    }
    let reversing = prepared(&map, polygon(WIDE_CART).with_drive(Drive::Omni), |_| {});
    valid(&reversing, reversing.plan(Pose::new(2.4, 1.23, 0.0), (6.0, 3.0)));
}

#[test]
fn a_robot_across_the_edge_of_a_keepout_zone_leaves_it_and_messages_name_the_zone() {
    let mask = scene(10.0, 6.0, |x, y| within(x, y, [1.0, 1.0, 4.0, 5.0]));
    let map = room(10.0, 6.0).with_keepout(&mask);
    for (robot, x) in [(polygon(FORKLIFT), 4.0), (polygon(WIDE_CART), 4.2), (disc(), 4.0)] {
        let planner = prepared(&map, robot.clone(), |_| {});
        let plan = valid(&planner, planner.plan(Pose::new(x, 3.0, 0.0), (8.0, 3.0)));
        let answer = clearway::batch::Answer::timed(String::new(), || Ok(plan));
        assert!(answer.status() == "escape" && answer.message().unwrap().contains("keepout"));
        for (start, goal) in
            [((2.5, 3.0), (8.0, 3.0)), ((8.0, 3.0), (2.5, 3.0)), ((8.0, 3.0), (4.1, 3.0))]
        {
            let error = planner.plan(start, goal).unwrap_err();
            assert!(
                matches!(error, PlanError::Blocked { why: Obstruction::Keepout, .. }),
                "{error}"
            );
            assert!(error.to_string().contains("keepout"));
        }
        // The same overlap with a real obstacle, on the map or seen since, is a crash.
        let mut seen = planner.clone();
        seen.add_points(
            &(0..80).map(|row| Point::new(3.97, 1.02 + 0.05 * f64::from(row))).collect::<Vec<_>>(),
        );
        for real in [prepared(&mask, robot, |_| {}), seen] {
            let result = real.plan(Pose::new(x, 3.0, 0.0), (8.0, 3.0));
            assert_eq!(result.unwrap_err().status(), "start_blocked");
        }
    }
}

#[test]
fn replanning_keeps_a_via_points_yaw_and_no_path_made_for_another_drive() {
    let planner = prepared(&room(6.0, 6.0), polygon(WIDE_CART), |_| {});
    let query = Query::new(Pose::new(1.0, 1.0, 0.0), Pose::new(3.0, 4.0, 1.57))
        .via(Pose::new(2.0, 1.0, 0.0));
    let first = valid(&planner, planner.solve(&query));
    let again = valid(&planner, planner.replan(first.path(), &query));
    assert!(again.is_kept() && again.path().contains(&Pose::new(2.0, 1.0, 0.0)));

    let sideways = Query::new(Pose::new(2.0, 1.0, 0.0), Pose::new(2.0, 5.0, 0.0));
    for robot in [polygon(WIDE_CART), disc()] {
        let (planner, omni) =
            (planner.with_robot(robot.clone()).unwrap(), robot.with_drive(Drive::Omni));
        let slide = planner.with_robot(omni).unwrap().solve(&sideways).unwrap();
        assert_eq!(planner.check(slide.path()).unwrap().violation.unwrap().rule, Rule::NoSideslip);
        assert!(!valid(&planner, planner.replan(slide.path(), &sideways)).is_kept());
    }
}

#[test]
fn a_via_point_beside_a_wall_is_reached_facing_a_way_that_leads_on() {
    let body = polygon(&[[0.5, 0.25], [0.5, -0.25], [-0.3, -0.25], [-0.3, 0.25]]);
    let planner = prepared(&room(6.0, 4.0), body, |s| s.reverse = false);
    let places: [Target; 3] =
        [Pose::new(1.0, 2.0, 0.0).into(), (5.45, 2.0).into(), (2.0, 3.0).into()];
    let plan = valid(&planner, planner.solve(&Query::new(places[0], places[2]).via(places[1])));
    assert!(plan.path().iter().any(|pose| pose.position() == places[1].position));
    let smoothed = valid(&planner, planner.smooth(&places));
    assert!(smoothed.path().iter().any(|pose| pose.x > 5.0));
}

#[test]
fn a_dead_end_aisle_is_entered_the_way_round_that_the_goal_needs() {
    let map = scene(12.0, 4.0, |x, y| x > 4.0 && (y - 2.0).abs() > 0.4);
    let planner = prepared(&map, polygon(WIDE_CART), |_| {});
    let query = Query::new(Pose::new(2.0, 2.0, 0.0), Pose::new(11.0, 2.0, PI)).via((9.0, 2.0));
    assert!(valid(&planner, planner.solve(&query)).length() < 9.5);
    assert!(
        valid(&planner, planner.smooth(&[query.start, query.via[0], query.goal])).length() < 9.5
    );
}

#[test]
fn a_robot_within_a_cell_of_its_goal_only_turns_unless_it_can_simply_drive_there() {
    let aisle = prepared(&room(6.0, 0.9), polygon(WIDE_CART), |s| {
        (s.reverse, s.goal_tolerance) = (false, 0.5);
    });
    let start = Pose::new(3.0, 0.45, 0.0);
    let behind = valid(&aisle, aisle.plan(start, Pose::new(2.98, 0.45, 0.0)));
    assert_eq!((behind.status(), behind.length()), (Status::NearGoal, 0.0));
    assert_eq!(valid(&aisle, aisle.plan(start, Pose::new(3.02, 0.45, 0.0))).status(), Status::Ok);
    for robot in [polygon(WIDE_CART), disc()] {
        let planner = prepared(&room(6.0, 6.0), robot, |s| s.goal_tolerance = 0.25);
        let beside = Query::new(Pose::new(3.0, 3.0, 0.0), Pose::new(3.0, 3.002, 0.3));
        for plan in [
            planner.solve(&beside),
            planner.replan(&[Pose::new(1.0, 3.0, 0.0), Pose::new(3.0, 3.002, 0.3)], &beside),
        ] {
            let plan = valid(&planner, plan);
            assert_eq!((plan.status(), plan.length()), (Status::NearGoal, 0.0));
            assert_eq!(plan.path().last().unwrap().yaw, 0.3);
        }
    }
}

#[test]
fn an_omni_robot_that_may_not_reverse_turns_and_goes_forwards() {
    for robot in [polygon(WIDE_CART), disc()] {
        let planner =
            prepared(&room(8.0, 4.0), robot.with_drive(Drive::Omni), |s| s.reverse = false);
        assert!(
            valid(&planner, planner.plan(Pose::new(6.0, 2.0, 0.0), Pose::new(2.0, 2.0, 0.0)))
                .length()
                < 4.5
        );
    }
}

#[test]
fn an_omni_disc_goes_sideways() {
    let planner = prepared(&room(6.0, 6.0), disc().with_drive(Drive::Omni), |_| {});
    let plan = valid(&planner, planner.plan(Pose::new(3.0, 2.0, 0.0), Pose::new(3.0, 4.0, 0.0)));
    assert!(plan.stops().is_empty() && plan.path().iter().all(|pose| pose.yaw.abs() < 1e-9));
}

#[test]
fn a_disc_meets_a_via_points_yaw_and_lists_the_turn_if_that_takes_one() {
    let planner = prepared(&room(10.0, 4.0), disc(), |_| {});
    let through = |yaw| {
        let (via, ends) = (Pose::new(5.0, 2.0, yaw), [1.0, 9.0].map(|x| Pose::new(x, 2.0, 0.0)));
        let plan = valid(&planner, planner.solve(&Query::new(ends[0], ends[1]).via(via)));
        assert!(plan.path().contains(&via));
        plan.stops().iter().map(|stop| (plan.path()[stop.index].x, stop.kind)).collect::<Vec<_>>()
    };
    assert_eq!(through(FRAC_PI_2), [(5.0, StopKind::Turn)]);
    assert!(through(0.0).is_empty() && through(0.1).is_empty());
}

#[test]
fn an_omni_polygon_lists_the_corner_at_which_it_halts() {
    let planner = prepared(&room(10.0, 8.0), polygon(WIDE_CART).with_drive(Drive::Omni), |s| {
        s.smooth = false;
    });
    let query = Query::new(Pose::new(2.0, 2.0, 0.0), Pose::new(7.0, 4.0, 0.0)).via((5.0, 2.0));
    assert_eq!(valid(&planner, planner.solve(&query)).stops().len(), 1);
}

#[test]
fn a_search_that_gives_up_does_not_say_that_there_is_no_passage() {
    // The body fits its box by a millimetre, which is too fine for the search to say anything.
    let map = scene(6.0, 4.0, |x, y| x < 2.0 && !within(x, y, [0.5, 1.75, 1.55, 2.3]));
    let snug = polygon(&[[0.524, 0.274], [0.524, -0.274], [-0.524, -0.274], [-0.524, 0.274]]);
    let planner = prepared(&map, snug, |_| {});
    let error = planner.plan(Pose::new(1.025, 2.025, 0.0), (4.0, 2.0)).unwrap_err();
    assert!(error.status() == "no_path", "its inscribed disc is shut in, which is proof: {error}");
    let slit = scene(6.0, 4.0, |x, y| {
        x < 3.0
            && !within(x, y, [0.5, 1.75, 2.5, 2.3])
            && !within(x, y, [1.95, 0.5, 2.5, 2.3])
            && !within(x, y, [1.95, 0.5, 3.0, 1.1])
    });
    let error = prepared(&slit, planner.robot().clone(), |_| {})
        .plan(Pose::new(1.025, 2.025, 0.0), (4.5, 2.0))
        .unwrap_err();
    assert_eq!((error.status(), error.nav2_code()), ("not_found", 208), "{error}");
}

fn random_planner(random: &mut Random, map: &Map) -> Planner {
    let robot = match random.random_range(0..6) {
        shape @ 0..3 => {
            let scale = random.random_range(0.4..1.0);
            let corners = [CART, ELL, FORK][shape].iter().map(|corner| corner.map(|v| v * scale));
            polygon(&corners.collect::<Vec<_>>())
        }
        3 => polygon(&FORKLIFT.iter().map(|corner| corner.map(|v| 0.4 * v)).collect::<Vec<_>>()),
        _ => Robot::disc(random.random_range(0.02..0.25)).unwrap(),
    };
    let drive = if random.random_bool(0.35) { Drive::Omni } else { Drive::Differential };
    prepared(map, robot.with_drive(drive), |settings| {
        settings.margin = [0.0, 0.03, 0.08][random.random_range(0..3)];
        settings.clearance = [0.0, 0.2, 0.5][random.random_range(0..3)];
        settings.goal_tolerance = [0.0, 0.0, 0.3][random.random_range(0..3)];
        settings.spacing = [None, None, Some(0.02), Some(0.4)][random.random_range(0..4)];
        (settings.stop_at_via, settings.face_forward) =
            (random.random_bool(0.2), random.random_bool(0.2));
        (settings.reverse, settings.smooth) = (random.random_bool(0.6), random.random_bool(0.8));
    })
}

/// `CLEARWAY_SEEDS` sweeps more maps than the usual few.
#[test]
fn whatever_is_planned_smoothed_or_replanned_is_clear_and_drivable_and_lists_its_stops() {
    let seeds = std::env::var("CLEARWAY_SEEDS").map_or(90, |count| count.parse().unwrap());
    let (mut plans, mut escapes, mut kept) = (0, 0, 0);
    for seed in 0..seeds {
        println!("seed {seed}");
        let random = &mut Random::seed_from_u64(seed);
        let map =
            clutter(random, 70, if seed % 5 == 0 { &[150, cost::LETHAL] } else { &[cost::LETHAL] });
        let map = Map::from_costs(map.costs().to_owned(), 0.1, Pose::default()).unwrap();
        let planner = random_planner(random, &map);
        let margin = planner.settings().margin;
        let place = |random: &mut Random, least: f64, most: f64| {
            let mut poses = (0..300)
                .map(|_| Pose::at(random_point(random, &map), random.random_range(-PI..PI)));
            let pose = poses.find(|&pose| {
                (least..most).contains(&clearance_at(&planner, pose, margin + 0.02))
            })?;
            Some(Target {
                position: pose.position(),
                yaw: random.random_bool(0.6).then_some(pose.yaw),
            })
        };
        for round in 0..4 {
            let free = [(); 4].map(|()| place(random, margin + 1e-3, f64::INFINITY));
            let tight = place(random, [1e-5, -0.02][seed as usize % 2], margin + 1e-5)
                .filter(|_| round == 0);
            let [Some(start), Some(first), Some(second), Some(goal)] = free else { continue };
            let mut query = Query::new(tight.unwrap_or(start), goal);
            query.via = [first, second][..round % 3].to_vec();
            let places = [&[query.start], &query.via[..], &[goal]].concat();
            let mut results = vec![planner.solve(&query), planner.smooth(&places)];
            if let Ok(plan) = results[0].clone() {
                assert!(query.via.iter().all(|via| plan.path().iter().any(|pose| {
                    via.yaw.map_or((pose.position() - via.position).norm() < 0.05, |yaw| {
                        *pose == Pose::at(via.position, yaw)
                    })
                })));
                let Pose { x, y, yaw } = plan.path()[plan.path().len() / 8];
                let [dx, dy, turn] = [0.03, 0.03, 0.1].map(|most| random.random_range(-most..most));
                let mut moved = query.clone();
                moved.start = Pose::new(x + dx, y + dy, yaw + turn).into();
                results.extend([planner.replan(plan.path(), &moved), planner.smooth(plan.path())]);
            }
            for result in results {
                match result {
                    Ok(plan) => {
                        assert_valid(&planner, &plan);
                        escapes += usize::from(plan.status() == Status::Escape);
                        (plans, kept) = (plans + 1, kept + usize::from(plan.is_kept()));
                    }
                    Err(PlanError::NotFound { cause, .. }) => {
                        assert_eq!(cause, clearway::Cause::GaveUp);
                    }
                    Err(_) => {}
                }
            }
        }
    }
    assert!(plans > 500 && escapes > 60 && kept > 50, "{plans} {escapes} {kept}");
}
