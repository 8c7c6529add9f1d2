//! Where the way is shut, and the floor that can be reached.

mod scenes;

use std::collections::BinaryHeap;

use clearway::{
    Bottleneck, Cell, Drive, Map, PlanError, Planner, Point, Pose, Query, Robot, Settings, cost,
};
use ndarray::Array2;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use scenes::*;

const CART: [[f64; 2]; 4] = [[0.5, 0.25], [-0.5, 0.25], [-0.5, -0.25], [0.5, -0.25]];

fn cart(map: &Map) -> Planner {
    Planner::new(map, Robot::polygon(&CART).unwrap()).unwrap()
}

/// A 10 x 6 m room with walls 0.1 m thick. A door is its wall's x, its own lowest y, and its width.
fn walls(doors: &[[f64; 3]]) -> Map {
    scene(10.0, 6.0, |x, y| {
        let mut here = doors.iter().filter(|door| (door[0]..door[0] + 0.1).contains(&x)).peekable();
        here.peek().is_some() && here.all(|&[_, low, width]| !(low..low + width).contains(&y))
    })
}

#[track_caller]
fn shut(planner: &Planner, query: &Query) -> Option<Bottleneck> {
    let error = planner.solve(query).unwrap_err();
    assert_eq!(error.status(), "no_path", "{error}");
    error.bottleneck()
}

fn across() -> Query {
    Query::new((1.0, 3.0), (9.0, 3.0))
}

#[track_caller]
fn assert_is(found: Option<Bottleneck>, [x, low, width]: [f64; 3]) {
    let found = found.expect("a narrower robot would pass");
    let middle = Point::new(x + 0.05, low + 0.5 * width);
    assert!((found.width - width).abs() < 1e-9 && (found.at - middle).norm() < 0.06, "{found:?}");
}

#[test]
fn it_is_the_narrowest_door_of_the_widest_way() {
    for cells in 1..=9 {
        let width = f64::from(cells) * CELL;
        let door = [5.0, 4.0, width];
        // A narrower door beside it, wider ones before and after, and a cell's difference to each.
        let (beside, wider) = ([5.0, 1.0, width - CELL], width + CELL);
        let map = walls(&[[3.0, 2.0, wider], beside, door, [7.0, 0.0, wider]]);
        for planner in [planner(&map, 0.25, |_| {}), cart(&map)] {
            assert_is(shut(&planner, &across()), door);
            assert_is(shut(&planner, &Query::new((9.0, 5.0), (1.0, 1.0))), door);
        }
    }
}

#[test]
fn a_door_as_narrow_that_leads_elsewhere_is_not_named() {
    let (cupboard, door) = ([2.0, 3.0, 0.4], [6.0, 5.0, 0.4]);
    let planner = planner(&walls(&[cupboard, door]), 0.25, |_| {});
    assert_is(shut(&planner, &Query::new((2.5, 3.2), (9.0, 3.0))), door);
    assert_is(shut(&planner, &Query::new((9.0, 3.0), (2.5, 3.2))), door);
}

#[test]
fn the_message_says_where_and_by_how_much() {
    let planner = planner(&walls(&[[5.0, 4.0, 0.4]]), 0.2, |s| s.margin = 0.05);
    let message = planner.solve(&across()).unwrap_err().to_string();
    assert!(message.contains("narrows to 0.400 m at (5."), "{message}");
    assert!(message.contains("0.100 m less than the 0.500 m"), "{message}");
    assert!(!message.contains("move it"), "{message}");
}

#[test]
fn every_kind_of_query_gets_it() {
    let door = [5.0, 4.0, 0.4];
    let map = walls(&[door]);
    for (_, name) in clearway::Algorithm::ALL {
        let mut config = clearway::Config::new(Robot::disc(0.25).ok(), Settings::default());
        config.set_text("planner", name).unwrap();
        config.set_text("goal_tolerance", "0.5").unwrap();
        assert_is(shut(&config.planner(&map).unwrap(), &across()), door);
    }
    let planner = planner(&map, 0.25, |_| {});
    let mut there_and_back = Query::new((1.0, 3.0), (2.0, 3.0));
    there_and_back.via = vec![(9.0, 3.0).into()];
    assert_is(shut(&planner, &there_and_back), door);
    // From a start that touches a wall, and one that must escape first.
    for x in [0.25, 0.22] {
        assert_is(shut(&planner, &Query::new((x, 3.0), (9.0, 3.0))), door);
    }
    let line = [1.0, 9.0].map(|x| Pose::new(x, 3.0, 0.0));
    assert_is(planner.smooth(&line).unwrap_err().bottleneck(), door);
    assert_is(planner.replan(&line, &across()).unwrap_err().bottleneck(), door);
}

#[test]
fn there_is_none_unless_a_narrower_robot_would_pass() {
    let sealed = walls(&[[5.0, 0.0, 0.0]]);
    let slanted = scene(10.0, 6.0, |x, y| (x - y - 2.0).abs() < 0.01);
    let closed_to_origin = painted(10.0, 6.0, CELL, |x, _| {
        if (5.0..5.1).contains(&x) { cost::INSCRIBED } else { cost::FREE }
    });
    for map in [sealed, slanted, closed_to_origin] {
        assert_eq!(shut(&planner(&map, 0.25, |_| {}), &across()), None);
    }
}

/// Aisles 0.6 m wide that the cart fits in, with a corner that it cannot turn.
fn dog_leg() -> Map {
    scene(10.0, 6.0, |x, y| {
        let aisles = [[3.0, 1.0, 5.0, 1.6], [4.4, 1.0, 5.0, 5.0], [4.4, 4.4, 7.0, 5.0]];
        (3.0..7.0).contains(&x) && !aisles.iter().any(|&aisle| within(x, y, aisle))
    })
}

#[test]
fn a_polygon_that_is_too_long_is_not_called_too_wide() {
    let found = shut(&cart(&dog_leg()), &across()).unwrap();
    assert!((found.width - 0.6).abs() < 1e-9 && (found.robot_width - 0.5).abs() < 1e-9);
    assert!(found.to_string().contains("to turn"), "{found}");
}

#[test]
fn the_robots_width_is_that_which_its_drive_leads_with() {
    let (map, broad) = (walls(&[[5.0, 4.0, 0.4]]), CART.map(|[x, y]| [y, x]));
    for (drive, width) in [(Drive::Differential, 1.0), (Drive::Omni, 0.5)] {
        let planner = Planner::new(&map, Robot::polygon(&broad).unwrap().with_drive(drive));
        assert!((shut(&planner.unwrap(), &across()).unwrap().robot_width - width).abs() < 1e-9);
    }
}

/// Points to a cell's side in the brute-force search.
const FINE: usize = 4;

/// The width in metres of the widest way between two points, by Dijkstra's algorithm on exact
/// distances.
fn widest_way(distances: &Array2<f64>, ends: [Point; 2]) -> f64 {
    let pitch = CELL / FINE as f64;
    let [from, to] = ends.map(|end| [end.y, end.x].map(|at| (at / pitch).round() as usize));
    let mut done = Array2::from_elem(distances.dim(), false);
    let mut open = BinaryHeap::from([(distances[from].to_bits(), from)]);
    while let Some((least, at @ [row, col])) = open.pop() {
        if at == to {
            return 2.0 * f64::from_bits(least);
        }
        let around = |index: usize| index.saturating_sub(1)..=index + 1;
        for next in around(row).flat_map(|row| around(col).map(move |col| [row, col])) {
            if done.get(next) == Some(&false) {
                done[next] = true;
                open.push((least.min(distances[next].to_bits()), next));
            }
        }
    }
    0.0
}

#[test]
fn it_agrees_with_brute_force() {
    let (mut errors, mut sealed_count) = (Vec::new(), 0);
    for seed in 0..60 {
        let mut random = Random::seed_from_u64(seed);
        let map = clutter(&mut random, 80, &[cost::LETHAL]);
        let radius = random.random_range(0.06..0.25);
        let planner = planner(&map, radius, |s| s.escape_depth = 0.0);
        let (rows, cols) = map.costs().dim();
        let distances = Array2::from_shape_fn((rows * FINE + 1, cols * FINE + 1), |(row, col)| {
            let point = Point::new(col as f64, row as f64) * CELL / FINE as f64;
            distance_at(&map, point, radius + 2.0 * CELL)
        });
        let places = (0..400).map(|_| random_point(&mut random, &map));
        let places: Vec<Point> =
            places.filter(|&at| distance_at(&map, at, 1.0) > radius + CELL).take(16).collect();
        for &ends in places.as_chunks::<2>().0 {
            let Err(error @ PlanError::NoPath { .. }) = planner.plan(ends[0], ends[1]) else {
                continue;
            };
            let truth = widest_way(&distances, ends);
            let Some(found) = error.bottleneck() else {
                assert!(truth < 0.9 * CELL, "seed {seed}: a way {truth} m wide was missed");
                sealed_count += 1;
                continue;
            };
            assert!((found.width - truth).abs() < CELL, "seed {seed}: {found:?}, {truth}");
            errors.push((found.width - truth).abs() / CELL);
            // It is a gap of that width, and the widest way to either end passes it.
            let gap = 2.0 * distance_at(&map, found.at, 1.0);
            assert!((gap - found.width).abs() < 0.2 * CELL, "seed {seed}: {found:?}, {gap}");
            for end in ends {
                let there = widest_way(&distances, [end, found.at]);
                assert!(there >= truth - CELL, "seed {seed}: {found:?}, {there}");
            }
        }
    }
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!(errors.len() > 50 && sealed_count > 0 && mean < 0.1, "{errors:?}, {sealed_count}");
}

fn is_reached(cells: &Array2<bool>, x: f64, y: f64) -> bool {
    cells[[(y / CELL) as usize, (x / CELL) as usize]]
}

#[test]
fn a_discs_floor_ends_at_a_narrow_door() {
    let planner = planner(&walls(&[[3.0, 2.0, 0.6], [5.0, 4.0, 0.4]]), 0.25, |_| {});
    for start in [(1.0, 3.0), (0.22, 3.0)] {
        let cells = planner.reachable(start).unwrap();
        let area = cells.iter().filter(|&&cell| cell).count() as f64 * CELL * CELL;
        assert!((area - (2.5 + 1.4) * 5.5).abs() < 0.8, "{area}");
        assert!(is_reached(&cells, 4.0, 1.0) && !is_reached(&cells, 6.0, 4.2));
    }
    assert_eq!(planner.reachable((3.05, 5.0)).unwrap_err().status(), "start_blocked");
    assert_eq!(planner.reachable((-1.0, 5.0)).unwrap_err().status(), "start_outside_map");
}

#[test]
fn a_polygons_floor_ends_at_a_corner_that_it_cannot_turn() {
    for start in [Pose::new(1.0, 3.0, 2.0).into(), clearway::Target::from((1.0, 0.26))] {
        let cells = cart(&dog_leg()).reachable(start).unwrap();
        assert!(is_reached(&cells, 4.0, 1.3) && is_reached(&cells, 1.5, 5.6));
        assert!(!is_reached(&cells, 4.7, 3.0) && !is_reached(&cells, 9.0, 3.0));
    }
}

#[test]
fn a_robot_that_cannot_reverse_stays_in_a_dead_end() {
    let (map, facing_in) = (dog_leg(), Pose::new(3.8, 1.3, 0.0));
    let forwards = Settings { reverse: false, ..Settings::default() };
    let forwards = Planner::with_settings(&map, Robot::polygon(&CART).unwrap(), forwards).unwrap();
    let leaves =
        |planner: &Planner, start| is_reached(&planner.reachable(start).unwrap(), 1.0, 3.0);
    assert!(leaves(&cart(&map), facing_in) && !leaves(&forwards, facing_in));
    assert!(leaves(&forwards, Pose { yaw: std::f64::consts::PI, ..facing_in }));
}

#[test]
fn the_floor_is_where_plans_lead() {
    let (mut counts, mut disputed) = ([0, 0], 0);
    for seed in 0..12 {
        let mut random = Random::seed_from_u64(seed);
        let map = clutter(&mut random, 160, &[cost::LETHAL]);
        let small = Robot::polygon(&CART.map(|corner| corner.map(|at| 0.6 * at)));
        let robot = if seed % 2 == 0 { Robot::disc(0.21) } else { small };
        let planner = Planner::new(&map, robot.unwrap()).unwrap();
        let start = std::iter::repeat_with(|| random_point(&mut random, &map))
            .find(|&at| distance_at(&map, at, 1.0) > 0.35)
            .unwrap();
        let cells = planner.reachable(start).unwrap();
        for _ in 0..60 {
            let Cell { col, row } =
                map.frame().cell_containing(random_point(&mut random, &map)).unwrap();
            let goal = map.frame().cell_center(Cell { col, row });
            if distance_at(&map, goal, 1.0) > 0.27 {
                counts[usize::from(cells[[row, col]])] += 1;
                disputed += usize::from(planner.plan(start, goal).is_ok() != cells[[row, col]]);
            }
        }
    }
    // A passage with under a cell to spare may go either way.
    assert!(counts[0] > 10 && counts[1] > 50 && disputed <= 3, "{counts:?}, {disputed}");
}
