//! Faults that users of other planners have met with round robots, each ruled out.

mod scenes;

use clearway::{
    Algorithm, End, Map, Obstruction, PlanError, Point, Pose, Query, Robot, Status, cost,
};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;
use scenes::*;

fn block(x: f64, y: f64) -> bool {
    (x - 5.0).abs() < 0.5 && (y - 3.0).abs() < 0.5
}

#[test]
fn no_segment_clips_a_cell_that_bresenham_misses() {
    let map = scene(0.6, 0.3, |x, y| (0.25..0.3).contains(&x) && (0.1..0.15).contains(&y));
    for ((algorithm, _), smooth) in Algorithm::ALL.into_iter().flat_map(|a| [(a, true), (a, false)])
    {
        let planner =
            planner(&map, 0.0, |s| (s.planner, s.smooth, s.clearance) = (algorithm, smooth, 0.0));
        let plan = planner.plan((0.025, 0.025), (0.525, 0.175)).unwrap();
        assert!(samples(plan.path(), 1e-5).all(|point| distance_at(&map, point, 0.01) > 0.0));
    }
}

#[test]
fn a_thin_wall_stops_every_radius() {
    let upright = scene(12.0, 3.0, |x, _| (6.0..6.05).contains(&x));
    let slanted = scene(12.0, 3.0, |x, y| (x - y - 4.0).abs() < 0.01);
    for map in [upright, slanted] {
        for radius in [0.0, 0.01, 0.025, 0.05, 0.22, 0.6] {
            let error = planner(&map, radius, |_| {}).plan((1.0, 1.5), (11.0, 1.5)).unwrap_err();
            assert_eq!((error.status(), error.nav2_code()), ("no_path", 208));
        }
        for (algorithm, _) in Algorithm::ALL {
            let result =
                planner(&map, 0.0, |s| s.planner = algorithm).plan((1.0, 1.5), (11.0, 1.5));
            assert_eq!(result.unwrap_err().status(), "no_path");
        }
    }
}

#[test]
fn smoothing_round_a_block_is_clear_at_any_spacing() {
    let map = scene(10.0, 6.0, block);
    for spacing in [0.01, 0.05, 0.3, 1.0, 20.0] {
        for clearance in [0.0, 0.5] {
            let planner =
                planner(&map, 0.5, |s| (s.spacing, s.clearance) = (Some(spacing), clearance));
            let plan = planner.plan((3.8, 3.0), (6.2, 3.1)).unwrap();
            assert_clear(&map, &plan, 0.5);
            assert!(
                plan.path()
                    .windows(2)
                    .all(|p| (p[1].position() - p[0].position()).norm() <= spacing)
            );
        }
    }
}

#[test]
fn hopeless_ends_get_their_status() {
    let map = scene(10.0, 6.0, |x, y| (0.9..1.0).contains(&(x - 7.0).abs().max((y - 3.0).abs())));
    let planner = planner(&map, 0.22, |_| {});
    let status = |start, goal| planner.plan(start, goal).unwrap_err().status();
    assert_eq!(status((1.0, 1.0), (7.0, 3.0)), "no_path");
    assert_eq!(status((1.0, 1.0), (10.001, 3.0)), "goal_outside_map");
    assert_eq!(status((-0.001, 1.0), (2.0, 3.0)), "start_outside_map");
    assert_eq!(status((1.0, 1.0), (1e300, -1e300)), "goal_outside_map");
    assert_eq!(status((1.0, 1.0), (f64::NAN, 3.0)), "invalid");
    assert_eq!(status((6.05, 3.0), (1.0, 1.0)), "start_blocked");
    assert!(planner.plan(Pose::new(1.0, 1.0, f64::INFINITY), (2.0, 2.0)).is_err());
    assert!(Robot::disc(f64::NAN).is_err() && Robot::disc(-1.0).is_err());
}

#[test]
fn very_short_queries_are_finite_with_true_headings() {
    let map = scene(4.0, 4.0, |_, _| false);
    for (algorithm, _) in Algorithm::ALL {
        let planner = planner(&map, 0.22, |s| s.planner = algorithm);
        for apart in [0.0, 1e-9, 0.004, 0.03, 0.09] {
            let (start, goal) = (Pose::new(2.01, 2.01, 1.0), Pose::new(2.01, 2.01 + apart, -2.0));
            let plan = planner.plan(start, goal).unwrap();
            assert_clear(&map, &plan, 0.22);
            assert_eq!((plan.path()[0], plan.path()[plan.path().len() - 1]), (start, goal));
            assert!(plan.length() <= apart + 1e-6);
        }
    }
    let plan = planner(&map, 0.22, |_| {}).plan((2.0, 2.0), (2.0, 2.09)).unwrap();
    assert!(plan.path().iter().all(|pose| (pose.yaw - std::f64::consts::FRAC_PI_2).abs() < 1e-6));
}

#[test]
fn ends_off_cell_centres_are_exact_and_have_no_hook() {
    let map = scene(10.0, 6.0, block);
    let (start, goal) = (Point::new(1.049, 2.951), Point::new(8.951, 3.049));
    let plan = planner(&map, 0.22, |_| {}).plan(start, goal).unwrap();
    assert_eq!((plan.path()[0].position(), plan.path().last().unwrap().position()), (start, goal));
    assert!(turns(plan.path()).iter().all(|&turn| turn < 0.05));
    assert!((1..=2).contains(&plan.work().turns) && plan.searched().len() > 2);
}

#[test]
fn a_repeated_position_smooths_without_nan() {
    let map = Map::from_costs(ndarray::Array2::zeros((100, 100)), CELL, Pose::new(-2.0, -2.0, 0.0))
        .unwrap();
    let given =
        [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.57], [1.0, 1.0, 1.57]].map(Pose::from);
    let plan = planner(&map, 0.22, |_| {}).smooth(&given).unwrap();
    assert_clear(&map, &plan, 0.22);
    assert!(turns(plan.path()).iter().all(|&turn| turn < 0.2) && plan.length() < 2.0);
}

#[test]
fn a_given_path_through_an_obstacle_is_led_round_it() {
    let map = scene(10.0, 6.0, block);
    let planner = planner(&map, 0.22, |_| {});
    let given: Vec<Pose> =
        (10..=90).map(|step| Pose::new(0.1 * f64::from(step), 3.1, 0.0)).collect();
    assert!(!planner.check(&given).unwrap().is_clear);
    assert_clear(&map, &planner.smooth(&given).unwrap(), 0.22);
}

#[test]
fn a_slanted_wall_causes_no_wobble() {
    let slope = 7f64.to_radians().tan();
    let map = scene(20.0, 6.0, |x, y| y < slope * x);
    let plan =
        planner(&map, 0.22, |_| {}).plan((1.0, slope + 0.6), (19.0, 19.0 * slope + 0.6)).unwrap();
    assert!(
        turns(plan.path()).iter().sum::<f64>() < 0.5,
        "{}",
        turns(plan.path()).iter().sum::<f64>()
    );
    let middle: Vec<Pose> =
        plan.path().iter().copied().filter(|pose| (5.0..15.0).contains(&pose.x)).collect();
    assert!(turns(&middle).iter().sum::<f64>() < 0.03);
}

#[test]
fn a_narrow_corridor_is_taken_down_its_middle() {
    for width in [0.55, 0.7, 1.0] {
        let map =
            scene(12.0, 6.0, |x, y| (3.0..9.0).contains(&x) && !(3.0..3.0 + width).contains(&y));
        let plan = planner(&map, 0.22, |_| {}).plan((1.0, 1.0), (11.0, 1.0)).unwrap();
        for x in [4.5, 6.0, 7.5] {
            assert!(
                (crossing(&plan, x) - 3.0 - width / 2.0).abs() < 0.03,
                "{width}: {}",
                crossing(&plan, x)
            );
        }
    }
}

#[test]
fn resolution_does_not_change_the_route() {
    let paint = |x: f64, y: f64| {
        let blocked = ((3.0..3.4).contains(&x) && y < 4.0)
            || ((6.0..6.4).contains(&x) && (1.6..5.0).contains(&y));
        if blocked { cost::LETHAL } else { cost::FREE }
    };
    let plans = [0.2, 0.1, 0.05, 0.02].map(|cell| {
        planner(&painted(10.0, 7.0, cell, paint), 0.22, |_| {})
            .plan((1.0, 1.0), (9.0, 1.0))
            .unwrap()
    });
    for plan in &plans {
        assert!((plan.length() / plans[2].length() - 1.0).abs() < 0.03);
        assert!(crossing(plan, 6.2) < 1.6);
    }
}

#[test]
fn a_short_query_does_the_same_work_on_a_huge_map() {
    let [small, large] = [10.0, 200.0].map(|side| {
        planner(&scene(side, side, block), 0.22, |_| {}).plan((3.5, 3.0), (6.5, 3.0)).unwrap()
    });
    assert!(small.work().expansions > 0 && large.work().expansions <= 2 * small.work().expansions);
}

#[test]
fn long_thin_and_winding_maps_are_solved() {
    let thin = scene(2000.0, 1.2, |x, y| {
        (x % 50.0) < 0.1 && x > 10.0 && ((x / 50.0) as u32).is_multiple_of(2) == (y < 0.6)
    });
    assert!(
        planner(&thin, 0.22, |_| {}).plan((1.0, 0.6), (1999.0, 0.6)).unwrap().length() >= 1998.0
    );
    let winding = scene(30.0, 30.0, |x, y| {
        y % 1.0 > 0.95 && if (y as u32).is_multiple_of(2) { x < 29.0 } else { x > 1.0 }
    });
    let plan = planner(&winding, 0.22, |_| {}).plan((0.5, 0.5), (0.5, 29.5)).unwrap();
    assert!(plan.length() > 800.0);
    assert_clear(&winding, &plan, 0.22);
}

#[test]
fn order_and_threads_do_not_change_a_path() {
    let mut random = Random::seed_from_u64(3);
    let map = clutter(&mut random, 300, &[cost::FREE, cost::LETHAL]);
    let planner = planner(&map, 0.04, |_| {});
    let queries: Vec<[Point; 2]> =
        (0..500).map(|_| [(); 2].map(|()| random_point(&mut random, &map))).collect();
    let solve =
        |&[start, goal]: &[Point; 2]| planner.plan(start, goal).map(|plan| plan.path().to_vec());
    let forwards: Vec<_> = queries.iter().map(solve).collect();
    assert!(forwards.iter().flatten().count() > 50);
    assert!(queries.iter().rev().map(solve).eq(forwards.iter().rev().cloned()));
    assert!(queries.par_iter().map(solve).collect::<Vec<_>>() == forwards);
}

#[test]
fn a_start_slightly_too_close_escapes() {
    let map = scene(10.0, 6.0, |x, y| x < 1.0 || y < 1.0);
    for (start, radius, margin) in [
        ((1.2, 3.0), 0.22, 0.0),
        ((1.19, 1.2), 0.22, 0.0),
        ((1.25, 3.0), 0.22, 0.3),
        ((0.98, 3.0), 0.0, 0.0),
    ] {
        let plan = planner(&map, radius, |s| s.margin = margin).plan(start, (1.6, 5.0)).unwrap();
        assert_eq!(
            (plan.status(), plan.path()[0].position()),
            (Status::Escape, Point::new(start.0, start.1))
        );
        let (mut along, mut last, mut gap) = (0.0, plan.path()[0].position(), 0.0);
        for point in samples(plan.path(), 0.002) {
            along += (point - last).norm();
            let floor = if along <= plan.escape_length().unwrap() { gap } else { radius + margin };
            (last, gap) = (point, distance_at(&map, point, 0.7));
            assert!(gap >= floor - 1e-9);
        }
    }
    let error = planner(&map, 0.22, |_| {}).plan((1.16, 3.0), (5.0, 5.0)).unwrap_err();
    assert_eq!((error.status(), error.nav2_code()), ("start_blocked", 205));
}

#[test]
fn a_goal_in_a_wall_is_blocked_or_neared_from_the_reachable_side() {
    let map = scene(10.0, 6.0, |x, _| (5.0..5.25).contains(&x));
    let error = planner(&map, 0.22, |_| {}).plan((1.0, 3.0), (5.15, 3.0)).unwrap_err();
    assert!(
        error.status() == "goal_blocked" && error.to_string().contains("0.10 m inside"),
        "{error}"
    );
    let plan =
        planner(&map, 0.22, |s| s.goal_tolerance = 0.5).plan((1.0, 3.0), (5.15, 3.0)).unwrap();
    assert_clear(&map, &plan, 0.22);
    assert_eq!(plan.status(), Status::NearGoal);
    assert!((0.37..0.43).contains(&plan.goal_offset().unwrap()));
    assert!(planner(&map, 0.22, |s| s.goal_tolerance = 0.3).plan((1.0, 3.0), (5.2, 3.0)).is_err());
}

#[test]
fn unknown_space_is_named_or_allowed() {
    let map = painted(10.0, 6.0, CELL, |x, _| if x > 6.0 { cost::UNKNOWN } else { cost::FREE });
    let error = planner(&map, 0.22, |_| {}).plan((1.0, 3.0), (8.0, 3.0)).unwrap_err();
    assert!(matches!(error, PlanError::Blocked { end: End::Goal, why: Obstruction::Unknown, .. }));
    assert!(error.to_string().contains("unknown"));
    assert!(
        planner(&map, 0.22, |s| s.allow_unknown = true)
            .plan((1.0, 3.0), (8.0, 3.0))
            .unwrap()
            .length()
            < 7.01
    );
}

#[test]
fn no_part_of_the_body_enters_a_keepout_zone() {
    let mask =
        painted(
            10.0,
            6.0,
            0.2,
            |x, y| if block(x + 0.01, y + 0.01) { cost::LETHAL } else { cost::FREE },
        );
    let map = scene(10.0, 6.0, |_, _| false).with_keepout(&mask);
    let plan = planner(&map, 0.3, |s| s.clearance = 0.0).plan((1.0, 3.0), (9.0, 3.0)).unwrap();
    assert!(samples(plan.path(), 0.005).all(|point| distance_at(&mask, point, 0.5) >= 0.3 - 1e-9));
}

#[test]
fn via_points_are_met_exactly_and_smoothly() {
    let map = scene(10.0, 6.0, |_, _| false);
    let planner = planner(&map, 0.22, |_| {});
    let through = |via: &[(f64, f64)]| {
        let plan = planner
            .solve(&via.iter().fold(Query::new((1.0, 3.0), (9.0, 3.0)), |query, &at| query.via(at)))
            .unwrap();
        assert!(
            via.iter().all(|&(x, y)| plan.path().iter().any(|pose| (pose.x, pose.y) == (x, y)))
        );
        assert!(
            plan.path()
                .windows(2)
                .all(|p| p[0] != p[1] && (p[1].position() - p[0].position()).norm() <= CELL)
        );
        plan
    };
    let in_a_row = through(&[(1.0, 3.0), (3.0, 3.0), (3.0, 3.0), (6.0, 3.0), (9.0, 3.0)]);
    assert!(
        in_a_row.path().iter().all(|pose| (pose.y - 3.0).abs() < 1e-9)
            && (in_a_row.length() - 8.0).abs() < 1e-9
    );
    assert!(turns(through(&[(3.0, 5.0), (6.0, 1.0)]).path()).iter().all(|&turn| turn < 0.15));
    assert!((through(&[(6.0, 3.0), (2.0, 3.0)]).length() - 16.0).abs() < 1e-6);
}

#[test]
fn rounding_does_not_let_a_point_through_a_diagonal_wall() {
    let map = scene(1.0, 1.0, |x, y| (x + y - 1.0).abs() < 0.01);
    let planner = planner(&map, 0.0, |_| {});
    for (from, to) in (1..45).flat_map(|from| (55..99).map(move |to| (from, to))) {
        let path = [from, to].map(|at| f64::from(at) / 100.0).map(|at| Pose::new(at, at, 0.0));
        assert!(!planner.check(&path).unwrap().is_clear, "{path:?}");
    }
}

#[test]
fn a_disc_that_just_touches_a_wall_is_clear() {
    let origin = Pose::new(-10.0, -10.0, 0.0);
    let map = Map::from_costs(ndarray::Array2::zeros((100, 100)), CELL, origin).unwrap();
    for (radius, y) in [(0.2, -9.8), (0.3, -9.7), (0.35, -9.65), (0.22, -9.78)] {
        let planner = planner(&map, radius, |_| {});
        assert!(
            planner.check(&[Pose::new(-8.0, y, 0.0), Pose::new(-7.95, y, 0.0)]).unwrap().is_clear
        );
        for goal in [(-7.975, -8.0), (-6.0, y)] {
            assert_eq!(planner.plan((-7.975, y), goal).unwrap().status(), Status::Ok);
        }
    }
}

#[test]
fn a_tolerance_under_a_cell_is_honoured() {
    let map = scene(4.0, 4.0, |_, y| y < 1.0);
    let plan =
        planner(&map, 0.22, |s| s.goal_tolerance = 0.02).plan((1.0, 3.0), (2.0, 1.21)).unwrap();
    assert_clear(&map, &plan, 0.22);
    assert!((0.01..0.015).contains(&plan.goal_offset().unwrap()));
}
