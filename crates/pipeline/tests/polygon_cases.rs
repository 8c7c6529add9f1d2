//! Robots that are not round, from search to proof.

mod scenes;

use std::f64::consts::{FRAC_PI_2, PI};

use clearway::{
    Cancel, Cell, Drive, GoalHeading, Map, Plan, PlanError, Planner, Pose, Query, Robot, Settings,
    Status, StopKind, cost,
};
use clearway_motion::wrap_angle;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use scenes::motion::{CART, ELL, FORK, FORKLIFT, assert_escapes_by_the_rule, clearance_at};
use scenes::{CELL, clutter, crossing, painted, random_point, scene, within, world};

fn planner(map: &Map, corners: &[[f64; 2]], change: impl FnOnce(&mut Settings)) -> Planner {
    let mut settings = Settings::default();
    change(&mut settings);
    Planner::with_settings(map, Robot::polygon(corners).unwrap(), settings).unwrap()
}

fn omni(planner: &Planner) -> Planner {
    planner.with_robot(planner.robot().clone().with_drive(Drive::Omni)).unwrap()
}

/// Asserts that the plan is clear, drivable and finely spaced, and returns its least clearance up to 0.15 m.
fn assert_sound(planner: &Planner, plan: &Plan) -> f64 {
    let (settings, mut least) = (planner.settings(), 0.15);
    for pair in plan.path().windows(2) {
        let (a, chord, turn) = (
            pair[0],
            pair[1].position() - pair[0].position(),
            wrap_angle(pair[1].yaw - pair[0].yaw),
        );
        assert!(
            turn.abs() <= 0.3
                && (!settings.smooth || chord.norm() <= settings.spacing.unwrap_or(CELL) + 1e-9)
        );
        if planner.robot().drive() == Drive::Differential && chord.norm() > 0.0 {
            let (slip, ahead) = (chord.y.atan2(chord.x) - a.yaw - 0.5 * turn).sin_cos();
            assert!(slip.abs() <= 0.05 && slip.abs() * chord.norm() <= 0.01, "it slides at {a:?}");
            assert!(settings.reverse || ahead > 0.0, "it reverses at {a:?}");
        }
        let count = ((chord.norm() + turn.abs()) / (0.6 * CELL)) as u32 + 1;
        for share in (0..=count).map(|step| f64::from(step) / f64::from(count)) {
            least = clearance_at(
                planner,
                Pose::at(a.position() + chord * share, a.yaw + turn * share),
                least,
            );
        }
    }
    assert!(
        plan.status() == Status::Escape || (least > 0.0 && least >= settings.margin - 1e-7),
        "the distance falls to {least}"
    );
    assert!(
        plan.min_clearance() >= least - 0.8 * CELL
            && (least == 0.15 || plan.min_clearance() <= least + 1e-7)
    );
    least
}

fn planned(planner: &Planner, start: [f64; 3], goal: [f64; 3]) -> Plan {
    let plan = planner.plan(Pose::from(start), Pose::from(goal)).unwrap();
    assert_eq!(
        (plan.status(), plan.path()[0], plan.path()[plan.path().len() - 1]),
        (Status::Ok, start.into(), goal.into())
    );
    assert_sound(planner, &plan);
    plan
}

/// Two rooms, and a door of `width` between them round y = 2.
fn door(width: f64) -> Map {
    scene(8.0, 6.0, |x, y| (3.9..4.1).contains(&x) && (y - 2.0).abs() > 0.5 * width)
}

/// A room on the left, from which a corridor 0.8 m wide leads east and then north into another.
fn elbow(x: f64, y: f64) -> bool {
    let floor =
        [[0.0, 0.0, 3.0, 3.0], [3.0, 1.0, 5.8, 1.8], [5.0, 1.0, 5.8, 4.0], [3.5, 4.0, 8.0, 7.0]];
    !floor.into_iter().any(|part| within(x, y, part))
}

#[test]
fn a_door_too_narrow_for_the_bounding_circle_is_passed_without_a_stop() {
    let plan =
        planned(&planner(&door(0.8), FORKLIFT, |_| {}), [1.0, 4.5, 0.0], [6.5, 4.5, FRAC_PI_2]);
    let ends = [plan.path()[0], plan.path()[plan.path().len() - 1]].map(|end| end.position());
    assert!(plan.stops().iter().all(|stop| ends.contains(&plan.path()[stop.index].position())));
    assert!(plan.min_clearance() > 0.03);
    let circle = Planner::new(&door(0.8), Robot::disc(0.95).unwrap()).unwrap();
    assert_eq!(circle.plan((1.5, 4.5), (6.5, 4.5)).unwrap_err().status(), "no_path");
}

#[test]
fn a_bend_that_only_the_inscribed_disc_takes_is_no_path_or_is_gone_round() {
    let (start, goal) = ([1.0, 1.4, 0.0], [6.0, 5.5, 0.0]);
    let shut = planner(&scene(8.0, 7.0, elbow), FORKLIFT, |_| {});
    assert!(
        shut.with_robot(Robot::disc(0.3).unwrap())
            .unwrap()
            .plan(Pose::from(start), Pose::from(goal))
            .is_ok()
    );
    for planner in [&omni(&shut), &shut] {
        assert_eq!(
            planner.plan(Pose::from(start), Pose::from(goal)).unwrap_err().status(),
            "no_path"
        );
    }
    let detour = [[0.0, 0.0, 1.5, 12.0], [0.0, 10.5, 7.0, 12.0], [5.5, 6.0, 7.0, 12.0]];
    let open =
        scene(8.0, 12.0, |x, y| elbow(x, y) && !detour.into_iter().any(|part| within(x, y, part)));
    let plan = planned(&planner(&open, FORKLIFT, |_| {}), start, goal);
    assert!(
        (15.0..23.0).contains(&plan.length()) && plan.stops().len() <= 3,
        "{} m, {:?}",
        plan.length(),
        plan.stops()
    );
}

#[test]
fn a_dead_end_is_left_backwards_unless_that_is_forbidden() {
    let (map, start, goal) = (scene(8.0, 7.0, elbow), [4.5, 1.4, 0.0], [1.5, 2.0, PI]);
    let plan = planned(&planner(&map, FORKLIFT, |_| {}), start, goal);
    assert!(plan.path()[1].x < start[0] && !plan.stops().is_empty());
    let forwards = planner(&map, FORKLIFT, |settings| settings.reverse = false);
    assert_eq!(forwards.plan(Pose::from(start), Pose::from(goal)).unwrap_err().status(), "no_path");
    planned(&forwards, goal, start);
}

#[test]
fn a_long_way_is_driven_forwards_and_a_short_one_backwards() {
    let planner = planner(&scene(14.0, 4.0, |_, _| false), FORKLIFT, |_| {});
    let backwards = |plan: &Plan| -> f64 {
        plan.path()
            .windows(2)
            .map(|pair| (-(pair[1].x - pair[0].x) * pair[0].yaw.cos()).max(0.0))
            .sum()
    };
    assert!(backwards(&planned(&planner, [12.0, 2.0, 0.0], [2.0, 2.0, 0.0])) < 1.0);
    let short = planned(&planner, [12.0, 2.0, 0.0], [11.5, 2.0, 0.0]);
    assert!((backwards(&short) - 0.5).abs() < 1e-6 && short.stops().is_empty());
}

#[test]
fn a_bay_that_takes_a_sideways_move_is_shuffled_or_slid_into() {
    let map = scene(5.0, 3.0, |x, y| y < 0.8 && !(1.9..3.1).contains(&x));
    let (planner, start, goal) = (planner(&map, CART, |_| {}), [1.0, 2.0, 0.0], [2.5, 0.3, 0.0]);
    assert!(
        planned(&planner, start, goal).stops().iter().any(|stop| stop.kind == StopKind::Reverse)
    );
    assert!(planned(&omni(&planner), start, goal).length() < 3.0);
}

#[test]
fn an_obstacle_under_the_body_or_swept_by_a_turn_blocks() {
    let planner =
        planner(&scene(6.0, 6.0, |x, y| within(x, y, [3.5, 3.5, 3.55, 3.55])), FORKLIFT, |_| {});
    let (under, east, north) = (Pose::new(3.2, 3.52, 0.0), [3.0, 3.0, 0.0], [3.0, 3.0, FRAC_PI_2]);
    assert!(!planner.check(&[under]).unwrap().is_clear);
    assert_eq!(planner.plan(under, (1.0, 1.0)).unwrap_err().status(), "start_blocked");
    assert_eq!(planner.plan((1.0, 1.0), under).unwrap_err().status(), "goal_blocked");
    assert!(!planner.check(&[east.into(), north.into()]).unwrap().is_clear);
    planned(&planner, east, north);
}

#[test]
fn a_margin_moves_every_side_of_a_concave_or_off_centre_outline_outwards() {
    let map = scene(4.0, 4.0, |x, y| within(x, y, [2.0, 2.0, 2.05, 2.05]));
    let [bare, padded] =
        [0.0, 0.05].map(|margin| planner(&map, FORK, |settings| settings.margin = margin));
    // The post is 3 cm from the back, an outer side, a tip, an inner side and the notch's end.
    for (x, y) in [(2.33, 2.0), (2.0, 2.33), (1.67, 1.8), (1.9, 1.93), (2.07, 2.025)] {
        let pose = [Pose::new(x, y, 0.0)];
        assert!(
            bare.check(&pose).unwrap().is_clear && !padded.check(&pose).unwrap().is_clear,
            "at {x}, {y}"
        );
    }
    planned(&padded, [0.6, 0.6, 2.0], [2.0, 2.025, 0.0]);
}

#[test]
fn a_load_changes_the_plan_but_not_the_worlds_field() {
    let empty = planner(&door(0.6), CART, |_| {});
    planned(&empty, [1.5, 2.0, 0.0], [6.5, 2.0, 0.0]);
    let loaded = empty.with_robot(Robot::polygon(FORKLIFT).unwrap()).unwrap();
    assert!(std::ptr::eq(world(&empty), world(&loaded)));
    assert_eq!(loaded.plan((1.5, 2.0), (6.5, 2.0)).unwrap_err().status(), "no_path");
}

#[test]
fn ends_that_are_equal_or_close_give_short_plans() {
    let planner = planner(&door(1.0), FORKLIFT, |_| {});
    for planner in [&omni(&planner), &planner] {
        for goal in [[2.0, 3.0, 0.5], [2.0, 3.0, -2.0], [2.001, 3.002, 0.5], [2.0, 3.04, 0.6]] {
            assert!(planned(planner, [2.0, 3.0, 0.5], goal).length() < 0.1);
        }
    }
}

#[test]
fn a_goals_heading_is_exact_either_way_round_or_free() {
    let (map, start, goal) =
        (scene(8.0, 4.0, |_, _| false), Pose::new(1.5, 2.0, 0.0), Pose::new(6.0, 2.0, 3.0));
    for (heading, yaw) in
        [(GoalHeading::Exact, 3.0), (GoalHeading::Either, 3.0 - PI), (GoalHeading::Free, 0.0)]
    {
        let planner = planner(&map, FORKLIFT, |settings| settings.goal_heading = heading);
        let plan = planner.plan(start, goal).unwrap();
        assert_sound(&planner, &plan);
        assert!((plan.path()[plan.path().len() - 1].yaw - yaw).abs() < 0.01, "{heading:?}");
    }
    let plan = planner(&map, FORKLIFT, |_| {}).plan((2.0, 1.5), (6.0, 2.5)).unwrap();
    assert!(plan.stops().is_empty() && plan.length() < 4.13);
}

#[test]
fn via_points_are_passed_without_a_stop_and_with_their_yaw() {
    let planner = planner(&scene(10.0, 8.0, |_, _| false), CART, |_| {});
    for planner in [&omni(&planner), &planner] {
        let row = planner
            .solve(&Query::new((2.0, 2.0), (8.0, 2.0)).via((4.0, 2.0)).via((6.0, 2.0)))
            .unwrap();
        assert!(row.length() < 6.001 && row.path().windows(2).all(|pair| pair[1].x > pair[0].x));
        let bend = planner.solve(&Query::new((2.0, 2.0), (7.0, 6.0)).via((7.0, 2.0))).unwrap();
        assert!(
            bend.stops().is_empty()
                && bend.path().iter().any(|pose| (pose.x, pose.y) == (7.0, 2.0))
        );
        let facing = planner
            .solve(&Query::new((2.0, 2.0), (8.0, 2.0)).via(Pose::new(5.0, 4.0, 2.0)))
            .unwrap();
        assert!(facing.path().contains(&Pose::new(5.0, 4.0, 2.0)));
        for plan in [row, bend, facing] {
            assert_sound(planner, &plan);
        }
    }
}

#[test]
fn a_start_slightly_too_close_is_led_out() {
    let map = scene(12.0, 4.0, |_, y| y < 1.0);
    let planner = planner(&map, FORKLIFT, |settings| settings.margin = 0.05);
    for planner in [&omni(&planner), &planner] {
        for start in [[6.0, 1.33, 0.0], [6.0, 1.28, 0.0], [6.0, 1.88, -FRAC_PI_2], [6.0, 1.42, 0.5]]
        {
            let plan = planner.plan(Pose::from(start), Pose::new(2.0, 3.0, 0.0)).unwrap();
            assert_eq!((plan.status(), plan.path()[0]), (Status::Escape, start.into()));
            assert_sound(planner, &plan);
            assert_escapes_by_the_rule(planner, &plan);
        }
        assert_eq!(
            planner.plan(Pose::new(6.0, 1.2, 0.0), (2.0, 3.0)).unwrap_err().status(),
            "start_blocked"
        );
    }
}

#[test]
fn a_goal_in_a_wall_is_approached_from_the_side_that_can_be_reached() {
    let map = scene(8.0, 4.0, |x, _| (5.0..5.2).contains(&x));
    let (start, goal) = (Pose::new(1.0, 2.0, 0.0), Pose::new(5.15, 2.0, FRAC_PI_2));
    assert_eq!(planner(&map, CART, |_| {}).plan(start, goal).unwrap_err().status(), "goal_blocked");
    let planner = planner(&map, CART, |settings| settings.goal_tolerance = 0.6);
    let plan = planner.plan(start, goal).unwrap();
    let end = plan.path()[plan.path().len() - 1];
    assert!(
        plan.status() == Status::NearGoal
            && end.x < 4.8
            && end.yaw == goal.yaw
            && plan.goal_offset().unwrap() < 0.5
    );
    assert_sound(&planner, &plan);
}

#[test]
fn soft_costs_are_gone_round_and_only_the_origin_keeps_off_inscribed_cells() {
    for value in [200, cost::INSCRIBED] {
        let map =
            painted(
                10.0,
                6.0,
                CELL,
                |x, y| if within(x, y, [4.0, 0.0, 6.0, 3.5]) { value } else { 0 },
            );
        let planner = planner(&map, FORKLIFT, |_| {});
        let plan = planned(&planner, [1.5, 2.5, 0.0], [8.0, 2.5, 0.0]);
        assert!(
            plan.path().iter().all(|pose| !within(pose.x, pose.y, [4.03, 0.0, 5.97, 3.47])),
            "cost {value}"
        );
    }
    let slit = painted(10.0, 6.0, CELL, |x, y| {
        if (4.0..6.0).contains(&x) && (y - 3.0).abs() > 0.1 { cost::INSCRIBED } else { 0 }
    });
    let planner = planner(&slit, FORKLIFT, |_| {});
    assert!(
        (crossing(&planned(&planner, [1.5, 2.0, 0.0], [8.0, 2.0, 0.0]), 5.0) - 3.0).abs() <= 0.1
    );
    assert!(
        !planner.check(&[Pose::new(1.5, 2.0, 0.0), Pose::new(8.0, 2.0, 0.0)]).unwrap().is_clear
    );
}

#[test]
fn no_part_of_the_body_enters_a_keepout_zone() {
    let mask = scene(8.0, 6.0, |x, y| within(x, y, [3.5, 1.5, 4.5, 3.5]));
    let kept_out = scene(8.0, 6.0, |_, _| false).with_keepout(&mask);
    let plan = planned(&planner(&kept_out, FORKLIFT, |_| {}), [1.0, 2.8, 0.0], [6.5, 2.8, 0.0]);
    assert!(assert_sound(&planner(&mask, FORKLIFT, |_| {}), &plan) > 0.1);
}

#[test]
fn a_given_path_loses_its_needless_stop() {
    let planner = planner(&scene(6.0, 6.0, |_, _| false), CART, |_| {});
    let given =
        [[2.0, 2.0, 0.0], [3.0, 2.0, 0.0], [3.0, 2.0, 1.57], [3.0, 3.0, 1.57]].map(Pose::from);
    let plan = planner.smooth(&given).unwrap();
    assert_sound(&planner, &plan);
    assert!(plan.stops().is_empty() && plan.length() < 2.0, "{:?}", plan.stops());
}

#[test]
fn a_cancelled_or_late_query_says_so() {
    let (map, cancel) = (scene(8.0, 7.0, elbow), Cancel::default());
    let query = Query::new((1.0, 1.4), (6.0, 5.5));
    let late = planner(&map, FORKLIFT, |settings| settings.time_limit = Some(0.0));
    assert_eq!(late.solve(&query).unwrap_err().status(), "timeout");
    cancel.cancel();
    assert_eq!(
        planner(&map, FORKLIFT, |_| {}).solve(&query.cancelled_by(&cancel)),
        Err(PlanError::Cancelled)
    );
}

#[test]
fn an_updated_planner_plans_as_a_fresh_one() {
    let mut updated = planner(&door(1.2), FORKLIFT, |_| {});
    updated
        .set_patch(
            Cell { col: 78, row: 44 },
            ndarray::Array2::from_elem((10, 4), cost::LETHAL).view(),
        )
        .unwrap();
    let fresh = planner(updated.map(), FORKLIFT, |_| {});
    let [a, b] =
        [&updated, &fresh].map(|planner| planned(planner, [1.0, 4.5, 0.0], [6.5, 4.5, 1.0]));
    assert_eq!(a.path(), b.path());
}

#[test]
fn a_robot_a_little_off_its_path_rejoins_it_without_a_stop() {
    let planner = planner(&door(0.9), FORKLIFT, |_| {});
    let plan = planned(&planner, [1.0, 2.5, 0.0], [6.5, 2.0, 0.0]);
    for (index, aside, askew) in [(10, 0.0, 0.1), (15, 0.02, -0.05), (20, 0.0, 0.0)] {
        let Pose { x, y, yaw } = plan.path()[index];
        let query = Query::new(Pose::new(x, y + aside, yaw + askew), Pose::new(6.5, 2.0, 0.0));
        let kept = planner.replan(plan.path(), &query).unwrap();
        assert_sound(&planner, &kept);
        assert!(
            kept.stops().iter().all(|stop| kept.path()[stop.index].x == 6.5),
            "{:?}",
            kept.stops()
        );
    }
}

#[test]
fn robots_far_smaller_or_larger_than_a_cell_are_planned_or_refused() {
    for (cell, scale) in [(1.0, 0.01), (1.0, 1.0), (0.01, 1.0), (0.05, 0.02), (0.05, 900.0)] {
        let map = painted(12.0, 8.0, cell, |x, y| {
            if within(x, y, [5.0, 0.0, 6.0, 5.0]) { cost::LETHAL } else { 0 }
        });
        let corners: Vec<[f64; 2]> =
            FORKLIFT.iter().map(|corner| corner.map(|v| v * scale)).collect();
        let planner = planner(&map, &corners, |_| {});
        match planner.plan(Pose::new(2.0, 2.0, 3.0), Pose::new(9.0, 2.0, 1.0)) {
            Ok(plan) => assert!(
                scale < 2.0 && plan.length() < 13.0 && planner.check(plan.path()).unwrap().is_clear
            ),
            Err(error) => assert!(scale > 2.0 && error.status() == "start_blocked", "{error}"),
        }
        let wild = [
            Pose::new(2.0, 2.0, 1e300),
            Pose::new(1e300, -1e300, -1e300),
            Pose::new(2.0, 2.0, 0.0),
        ];
        assert!(!planner.check(&wild).unwrap().is_clear);
    }
}

#[test]
fn a_robot_is_stored_and_read_back() {
    let robot = Robot::polygon(ELL).unwrap().with_drive(Drive::Omni);
    assert_eq!(
        serde_json::from_str::<Robot>(&serde_json::to_string(&robot).unwrap()).unwrap(),
        robot
    );
    assert_eq!(
        serde_json::from_str::<Robot>(r#"{"radius": 0.2}"#).unwrap(),
        Robot::disc(0.2).unwrap()
    );
    assert!(serde_json::from_str::<Robot>(r#"{"footprint": [[0, 0], [1, 1]]}"#).is_err());
}

/// A goal that the body slides to by a random walk with room to spare has a plan.
#[test]
fn whatever_can_be_slid_to_is_planned_and_plans_do_not_depend_on_order() {
    let (random, mut solved) = (&mut Random::seed_from_u64(7), 0);
    for round in 0..48 {
        let (map, corners) = (clutter(random, 110, &[cost::LETHAL]), [ELL, FORK, CART][round % 3]);
        let roomy = planner(&map, corners, |settings| settings.margin = 1.5 * CELL);
        let planner = planner(&map, corners, |settings| {
            settings.smooth = round % 5 != 0;
            settings.clearance = [0.5, 0.0][round / 8 % 2];
            settings.spacing = (round % 7 == 0).then_some(0.4);
        });
        let planner = if round % 4 == 0 { omni(&planner) } else { planner };
        let mut poses =
            (0..400).map(|_| Pose::at(random_point(random, &map), random.random_range(-PI..PI)));
        let Some(start) = poses.find(|&pose| roomy.check(&[pose]).unwrap().is_clear) else {
            continue;
        };
        let (mut goal, mut plans) = (start, Vec::new());
        for step in 1..=1500 {
            let [x, y, turn] = [0.2, 0.2, 0.4].map(|most| random.random_range(-most..most));
            let next = Pose::new(goal.x + x, goal.y + y, wrap_angle(goal.yaw + turn));
            if roomy.check(&[goal, next]).unwrap().is_clear {
                goal = next;
            }
            if step % 500 == 0 {
                plans.push((goal, planned(&planner, start.into(), goal.into())));
            }
        }
        solved += plans.len();
        assert!(
            plans
                .iter()
                .rev()
                .all(|(goal, plan)| planner.plan(start, *goal).unwrap().path() == plan.path())
        );
    }
    assert!(solved > 90);
}

#[test]
fn a_free_start_heading_suits_the_last_leg_too() {
    let planner = planner(&scene(6.0, 0.8, |_, _| false), CART, |_| {});
    let plan =
        planner.solve(&Query::new((1.0, 0.4), Pose::new(5.0, 0.4, PI)).via((3.0, 0.4))).unwrap();
    assert!(wrap_angle(plan.path()[0].yaw - PI).abs() < 0.5 && plan.length() < 4.1);
}
