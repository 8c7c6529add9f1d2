//! Inflated costmaps, handed over whole before each plan.

mod scenes;

use clearway::{Inflation, Map, Planner, Pose, Robot, Settings, cost};
use ndarray::{Array2, s};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use scenes::*;

const STOCK: Inflation =
    Inflation { inscribed_radius: 0.22, inflation_radius: 0.7, cost_scaling_factor: 3.0 };

/// `bare` as Nav2's inflation layer leaves it, by brute force.
fn inflated(bare: &Map, inflation: Inflation) -> Map {
    let (mut costs, reach) =
        (bare.costs().to_owned(), (inflation.inflation_radius / CELL).ceil() as isize);
    let around = (-reach..=reach).flat_map(|up| (-reach..=reach).map(move |right| (up, right)));
    let stamp =
        around.filter(|(up, right)| up * up + right * right <= reach * reach).map(|(up, right)| {
            let beyond =
                ((up * up + right * right) as f64).sqrt() * CELL - inflation.inscribed_radius;
            let soft = 252.0 * (-inflation.cost_scaling_factor * beyond).exp();
            (up, right, if beyond <= 0.0 { cost::INSCRIBED } else { soft as u8 })
        });
    let stamp: Vec<_> = stamp.collect();
    for ((row, col), _) in bare.costs().indexed_iter().filter(|cell| *cell.1 == cost::LETHAL) {
        for &(up, right, value) in &stamp {
            if let Some(cell) =
                costs.get_mut([row.wrapping_add_signed(up), col.wrapping_add_signed(right)])
            {
                *cell = value.max(*cell);
            }
        }
    }
    Map::from_costs(costs, CELL, bare.frame().origin()).unwrap().with_inflation(inflation).unwrap()
}

#[test]
fn inflation_that_is_told_changes_no_cost() {
    for seed in 0..12 {
        let random = &mut Random::seed_from_u64(seed);
        let bare = clutter(random, 200, &[cost::LETHAL]);
        let [inscribed_radius, beyond, cost_scaling_factor] =
            [0.0..0.9, 0.0..1.0, 0.0..10.0].map(|range| random.random_range(range));
        let inflation = Inflation {
            inscribed_radius,
            inflation_radius: inscribed_radius + beyond,
            cost_scaling_factor,
        };
        let told = planner(&inflated(&bare, inflation), inscribed_radius, |_| {});
        assert!(world(&told).costs() == bare.costs() && !world(&told).has_costs(), "{inflation:?}");
    }
    let negative = Inflation { inflation_radius: -1.0, ..STOCK };
    assert!(scene(1.0, 1.0, |_, _| false).with_inflation(negative).is_err());
}

#[test]
fn zones_still_steer_and_the_strip_along_a_wall_is_no_way_through_one() {
    let zoned = |zone: [f64; 4]| {
        let paint = |x, y| {
            if (0.5..3.5).contains(&y) { 120 * u8::from(within(x, y, zone)) } else { cost::LETHAL }
        };
        planner(&inflated(&painted(12.0, 4.0, CELL, paint), STOCK), 0.22, |_| {})
            .plan((1.0, 2.0), (11.0, 2.0))
            .unwrap()
    };
    assert!(crossing(&zoned([4.0, 0.0, 8.0, 2.3]), 6.0) > 2.3);
    assert!(zoned([3.0, 0.0, 9.0, 4.0]).path().iter().all(|pose| (pose.y - 2.0).abs() < 0.15));
}

#[test]
fn inscribed_cells_stay_closed_unless_the_robot_keeps_out_of_them_anyway() {
    let door = |width: f64, sill: u8| {
        let paint = |x: f64, y: f64| {
            if !(3.0..3.1).contains(&x) {
                0
            } else if (2.0..2.0 + width).contains(&y) {
                sill
            } else {
                cost::LETHAL
            }
        };
        painted(6.0, 4.0, CELL, paint)
    };
    let passes = |planner: &Planner| planner.plan((1.0, 2.2), (5.0, 2.2)).is_ok();
    assert!(passes(&planner(&inflated(&door(0.45, 0), STOCK), 0.22, |_| {})));
    assert!(!passes(&planner(&inflated(&door(0.45, cost::INSCRIBED), STOCK), 0.22, |_| {})));
    let large = planner(&inflated(&door(0.35, 0), STOCK), 0.22, |_| {});
    assert!(!passes(&large.with_robot(Robot::disc(0.1).unwrap()).unwrap()));
    assert!(passes(&planner(&door(0.35, 0), 0.1, |_| {})));
}

#[test]
fn a_costmap_that_changes_and_rolls_gives_what_a_fresh_planner_does() {
    let mut solved = 0;
    for seed in 0..6 {
        let random = &mut Random::seed_from_u64(seed);
        let values: &[u8] =
            [&[0, 254][..], &[0, 254, 90, 255], &[0, 254, 200, 253]][seed as usize % 3];
        let mut floor = Array2::<u8>::zeros((420, 460));
        let mut change = |random: &mut Random, count: usize, [col, row]: [usize; 2]| {
            for _ in 0..count {
                let ([left, bottom], [wide, high]) = (
                    [430, 390].map(|end| random.random_range(0..end)),
                    [(); 2].map(|()| random.random_range(1..20)),
                );
                floor
                    .slice_mut(s![bottom..bottom + high, left..left + wide])
                    .fill(values[random.random_range(0..values.len())]);
            }
            let origin = Pose::new(col as f64 * CELL, row as f64 * CELL, 0.0);
            let window = Map::from_costs(
                floor.slice(s![row..row + 260, col..col + 300]).to_owned(),
                CELL,
                origin,
            )
            .unwrap();
            if seed == 5 { window } else { inflated(&window, STOCK) }
        };
        let mut live =
            planner(&change(random, 80, [50, 50]), [0.22, 0.15][seed as usize / 4], |s| {
                s.allow_unknown = seed == 4;
            });
        for corner in
            [[50, 50], [50, 50], [53, 50], [53, 50], [101, 2], [101, 98], [20, 131], [20, 131]]
        {
            live.set_map(&change(random, 6, corner)).unwrap();
            solved += assert_as_fresh(&live, random);
        }
    }
    assert!(solved > 200, "{solved}");
}

#[test]
fn a_door_that_an_update_shuts_or_opens_is_known_to_the_next_query() {
    let map = |is_open: bool| {
        scene(30.0, 30.0, |x, y| {
            ((15.0..15.1).contains(&x) && !(is_open && y > 29.0))
                || (x % 1.5 < 0.1 && y % 1.5 < 0.1)
        })
    };
    let mut live = planner(&map(true), 0.22, |_| {});
    for is_open in [false, true, false] {
        live.set_map(&map(is_open)).unwrap();
        let result = live.plan((1.0, 1.0), (29.0, 1.0));
        assert_eq!(
            result.map(|_| ()).map_err(|error| error.status()),
            if is_open { Ok(()) } else { Err("no_path") }
        );
    }
}

#[test]
fn settings_that_each_query_reads_take_effect_with_nothing_prepared_again() {
    let map = scene(8.0, 4.0, |x, _| (5.0..5.1).contains(&x));
    for robot in [motion::disc(), motion::polygon(motion::CART)] {
        let strict = Planner::new(&map, robot.clone()).unwrap();
        let mut lenient = strict
            .reconfigured(robot, Settings { goal_tolerance: 2.0, ..Settings::default() })
            .unwrap();
        assert!(lenient.plan((1.0, 2.0), (6.0, 2.0)).unwrap().goal_offset().is_some());
        // What they share is copied before one of them changes it.
        lenient.set_map(&scene(8.0, 4.0, |_, _| false)).unwrap();
        assert!(lenient.plan((1.0, 2.0), (6.0, 2.0)).unwrap().goal_offset().is_none());
        assert_eq!(strict.plan((1.0, 2.0), (6.0, 2.0)).unwrap_err().status(), "no_path");
    }
}
