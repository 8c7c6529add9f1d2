//! Small maps, and a referee of paths that shares no code with the planner.
#![allow(dead_code, reason = "each test file uses its own part")]

pub mod motion;
pub mod quality;

use clearway::{Map, Plan, Planner, Point, Pose, Robot, Scene, Settings, cost};
use clearway_collision::Validator;
use clearway_esdf::World;
use ndarray::{Array2, s};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;

pub const CELL: f64 = 0.05;

/// A map of `width` by `height` metres whose cells have the cost that `paint` gives at their centres.
pub fn painted(width: f64, height: f64, cell: f64, paint: impl Fn(f64, f64) -> u8) -> Map {
    let shape = ((height / cell).round() as usize, (width / cell).round() as usize);
    let costs = Array2::from_shape_fn(shape, |(row, col)| {
        paint((col as f64 + 0.5) * cell, (row as f64 + 0.5) * cell)
    });
    Map::from_costs(costs, cell, Pose::default()).unwrap()
}

/// A map that is an obstacle where `blocked` says so.
pub fn scene(width: f64, height: f64, blocked: impl Fn(f64, f64) -> bool) -> Map {
    painted(width, height, CELL, |x, y| if blocked(x, y) { cost::LETHAL } else { cost::FREE })
}

/// Whether a point is in the rectangle of the given left, bottom, right and top.
pub fn within(x: f64, y: f64, [left, bottom, right, top]: [f64; 4]) -> bool {
    (left..right).contains(&x) && (bottom..top).contains(&y)
}

/// Rectangles of the given costs, and slanted walls, strewn over up to `side` cells each way.
pub fn clutter(random: &mut Random, side: usize, values: &[u8]) -> Map {
    let (rows, cols) = (random.random_range(side / 2..side), random.random_range(side / 2..side));
    let mut costs = Array2::zeros((rows, cols));
    for _ in 0..random.random_range(0..side / 2) {
        let (row, col) = (random.random_range(0..rows), random.random_range(0..cols));
        let (long, short) = (random.random_range(1..side / 3), random.random_range(1..4));
        let value = values[random.random_range(0..values.len())];
        match random.random_range(0..3) {
            0 => costs
                .slice_mut(s![row..rows.min(row + long), col..cols.min(col + short)])
                .fill(value),
            1 => costs
                .slice_mut(s![row..rows.min(row + short), col..cols.min(col + long)])
                .fill(value),
            _ => (0..long)
                .for_each(|step| costs[[(row + step) % rows, (col + step / short) % cols]] = value),
        }
    }
    Map::from_costs(costs, CELL, Pose::default()).unwrap()
}

pub fn random_point(random: &mut Random, map: &Map) -> Point {
    let (low, high) = map.frame().bounds();
    Point::new(random.random_range(low.x..high.x), random.random_range(low.y..high.y))
}

pub fn planner(map: &Map, radius: f64, change: impl FnOnce(&mut Settings)) -> Planner {
    let mut settings = Settings::default();
    change(&mut settings);
    Planner::with_settings(map, Robot::disc(radius).unwrap(), settings).unwrap()
}

/// The field and the costs that `scene` has prepared.
pub fn world(scene: &Scene) -> &World {
    Validator::from(scene).world()
}

/// The distance in metres from `point` to the nearest obstacle, up to `limit`.
pub fn distance_at(map: &Map, point: Point, limit: f64) -> f64 {
    let (frame, costs) = (map.frame(), map.costs());
    let (at, reach) = (frame.to_grid(point), (limit / frame.resolution()) as i64 + 1);
    let mut least = f64::INFINITY;
    for row in at.y as i64 - reach..=at.y as i64 + reach {
        for col in at.x as i64 - reach..=at.x as i64 + reach {
            if costs.get([row as usize, col as usize]).is_none_or(|&value| value >= cost::LETHAL) {
                let gap = |low: i64, value: f64| {
                    (low as f64 - value).max(value - low as f64 - 1.0).max(0.0)
                };
                least = least.min(gap(col, at.x).powi(2) + gap(row, at.y).powi(2));
            }
        }
    }
    limit.min(least.sqrt() * frame.resolution())
}

/// Points along `path`, at most `step` apart.
pub fn samples(path: &[Pose], step: f64) -> impl Iterator<Item = Point> {
    path.windows(2).flat_map(move |pair| {
        let (a, b) = (pair[0].position(), pair[1].position());
        let count = ((b - a).norm() / step) as u32 + 1;
        (0..=count).map(move |index| a + (b - a) * (f64::from(index) / f64::from(count)))
    })
}

/// Asserts that a disc of `radius` is clear along the plan, and that the plan's figures are honest.
pub fn assert_clear(map: &Map, plan: &Plan, radius: f64) {
    let (cell, limit) = (map.frame().resolution(), radius + 0.2);
    assert!(plan.path().len() >= 2 && plan.path().iter().all(Pose::is_finite));
    let least = samples(plan.path(), cell / 8.0)
        .map(|point| distance_at(map, point, limit))
        .fold(limit, f64::min);
    assert!(least >= radius - 1e-8 && least > 0.0, "the distance falls to {least}");
    assert!(plan.min_clearance() >= least - radius - 0.57 * cell);
    assert!(least == limit || plan.min_clearance() <= least - radius + 1e-8);
}

/// The turn at each inner pose of `path`.
pub fn turns(path: &[Pose]) -> Vec<f64> {
    let turn = |three: &[Pose]| {
        let (a, b) =
            (three[1].position() - three[0].position(), three[2].position() - three[1].position());
        a.perp(&b).atan2(a.dot(&b)).abs()
    };
    path.windows(3).map(turn).collect()
}

/// The y at which the plan first reaches `x`.
pub fn crossing(plan: &Plan, x: f64) -> f64 {
    samples(plan.path(), 0.01).find(|point| point.x >= x).unwrap().y
}

/// Asserts that `changed` plans as a fresh planner does. Returns how many of the random queries had a path.
pub fn assert_as_fresh(changed: &Planner, random: &mut Random) -> usize {
    let fresh =
        Planner::with_settings(changed.map(), changed.robot().clone(), changed.settings().clone())
            .unwrap();
    assert!(world(changed) == world(&fresh));
    let solved = (0..12).filter(|_| {
        let [start, goal] = [(); 2].map(|()| random_point(random, fresh.map()));
        let [ours, theirs] = [changed, &fresh]
            .map(|planner| planner.plan(start, goal).map(|plan| plan.path().to_vec()));
        assert!(ours == theirs, "{start} to {goal}");
        ours.is_ok()
    });
    solved.count()
}
