//! A referee for the motion of any robot, with geometry from another library.

use std::collections::HashSet;
use std::f64::consts::{PI, TAU};

use clearway::{Drive, Map, Plan, PlanError, Planner, Point, Pose, Robot, Settings, Status, cost};
use clearway_control::{Limits, Trajectory, Waypoint};
use geo::{BoundingRect, Distance, Euclidean};

pub const FORKLIFT: &[[f64; 2]] = &[[0.9, 0.3], [0.9, -0.3], [-0.3, -0.3], [-0.3, 0.3]];
pub const CART: &[[f64; 2]] = &[[0.5, 0.2], [0.5, -0.2], [-0.5, -0.2], [-0.5, 0.2]];
pub const ELL: &[[f64; 2]] =
    &[[-0.2, -0.2], [0.4, -0.2], [0.4, 0.0], [0.0, 0.0], [0.0, 0.3], [-0.2, 0.3]];
/// Its origin is between its arms, outside it.
pub const FORK: &[[f64; 2]] = &[
    [-0.25, -0.25],
    [0.3, -0.25],
    [0.3, -0.15],
    [-0.1, -0.15],
    [-0.1, 0.15],
    [0.3, 0.15],
    [0.3, 0.25],
    [-0.25, 0.25],
];

pub const WIDE_CART: &[[f64; 2]] = &[[0.5, 0.25], [0.5, -0.25], [-0.5, -0.25], [-0.5, 0.25]];

pub fn prepared(map: &Map, robot: Robot, change: impl FnOnce(&mut Settings)) -> Planner {
    let mut settings = Settings::default();
    change(&mut settings);
    Planner::with_settings(map, robot, settings).unwrap()
}

pub fn polygon(corners: &[[f64; 2]]) -> Robot {
    Robot::polygon(corners).unwrap()
}

pub fn disc() -> Robot {
    Robot::disc(0.22).unwrap()
}

pub fn room(width: f64, height: f64) -> Map {
    super::scene(width, height, |_, _| false)
}

pub fn valid(planner: &Planner, plan: Result<Plan, PlanError>) -> Plan {
    let plan = plan.unwrap();
    assert_valid(planner, &plan);
    plan
}

pub fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

fn is_blocked(planner: &Planner, [col, row]: [i32; 2]) -> bool {
    planner
        .map()
        .costs()
        .get([row as usize, col as usize])
        .is_none_or(|&value| value >= cost::LETHAL)
}

/// Each row of blocked cells within `limit` of the body at `pose`: its first cell, and its clearance.
/// The map's origin must be at zero.
fn rows_near(planner: &Planner, pose: Pose, limit: f64) -> Vec<([i32; 2], f64)> {
    let ((sin, cos), cell) = (pose.yaw.sin_cos(), planner.map().frame().resolution());
    let place = |p: &Point| (pose.x + cos * p.x - sin * p.y, pose.y + sin * p.x + cos * p.y);
    let (body, radius): (geo::Geometry, f64) = match planner.robot().outline() {
        Some(outline) => {
            (geo::Polygon::new(outline.corners().iter().map(place).collect(), vec![]).into(), 0.0)
        }
        None => (geo::Point::new(pose.x, pose.y).into(), planner.robot().bounding_radius()),
    };
    let (bounds, mut found) = (body.bounding_rect().unwrap(), Vec::new());
    let span = |low: f64, high: f64| {
        ((low - limit - radius) / cell).floor() as i32..=((high + limit + radius) / cell) as i32
    };
    for row in span(bounds.min().y, bounds.max().y) {
        let cols =
            span(bounds.min().x, bounds.max().x).filter(|&col| is_blocked(planner, [col, row]));
        for run in cols.collect::<Vec<_>>().chunk_by(|a, b| a + 1 == *b) {
            let [left, right, bottom, top] =
                [run[0], run[run.len() - 1] + 1, row, row + 1].map(|at| f64::from(at) * cell);
            let cells = geo::Geometry::from(geo::Rect::new((left, bottom), (right, top)));
            found.push(([run[0], row], Euclidean.distance(&body, &cells) - radius));
        }
    }
    found
}

/// The distance from the body at `pose` to the obstacles, up to `limit`.
pub fn clearance_at(planner: &Planner, pose: Pose, limit: f64) -> f64 {
    rows_near(planner, pose, limit).into_iter().fold(limit, |least, row| least.min(row.1))
}

/// Poses along `path` between which no point of the body moves over `step`.
fn swept(planner: &Planner, path: &[Pose], step: f64) -> Vec<Pose> {
    let swing = planner.robot().outline().map_or(0.0, |_| planner.robot().bounding_radius());
    let moves = path.windows(2).flat_map(|pair| {
        let (a, chord, turn) = (
            pair[0],
            pair[1].position() - pair[0].position(),
            turn_between(pair[0].yaw, pair[1].yaw),
        );
        let count = ((chord.norm() + turn.abs() * swing) / step) as u32 + 1;
        let shares = (1..=count).map(move |index| f64::from(index) / f64::from(count));
        shares.map(move |share| Pose::at(a.position() + chord * share, a.yaw + turn * share))
    });
    std::iter::once(path[0]).chain(moves).collect()
}

/// The index of the first pose that is clear and at least the escape's length along the path.
fn end_of_escape(planner: &Planner, plan: &Plan) -> usize {
    let (Some(length), mut along, path) = (plan.escape_length(), 0.0, plan.path()) else {
        return 0;
    };
    let margin = planner.settings().margin;
    let is_out = |&index: &usize| {
        along += (path[index].position() - path[index - 1].position()).norm();
        assert!(along <= length + 1e-9, "it is not clear at the end of its escape");
        along >= length - 1e-9 && clearance_at(planner, path[index], margin + 0.01) > margin
    };
    (1..path.len()).find(is_out).expect("it ends clear")
}

/// Asserts that the escape never touches what it began clear of, and is never a millimetre closer to
/// obstacles than it has been while it is within its margin.
pub fn assert_escapes_by_the_rule(planner: &Planner, plan: &Plan) {
    let (start, margin) = (plan.path()[0], planner.settings().margin);
    let touching = |pose| {
        rows_near(planner, pose, 1e-6).into_iter().filter(|row| row.1 <= 0.0).map(|row| row.0)
    };
    // The obstacles that it begins in, as far as an escape can follow them.
    let (mut touched, mut waiting): (HashSet<_>, Vec<_>) =
        (touching(start).collect(), touching(start).collect());
    let (cols, rows) = (planner.map().frame().cols() as i32, planner.map().frame().rows() as i32);
    while let Some([col, row]) = waiting.pop() {
        let around = (0..9).map(|index| [col + index % 3 - 1, row + index / 3 - 1]);
        let near = around
            .filter(|[col, row]| (-9..cols + 9).contains(col) && (-9..rows + 9).contains(row));
        waiting.extend(near.filter(|&next| is_blocked(planner, next) && touched.insert(next)));
    }
    let mut widest = f64::NEG_INFINITY;
    for pose in swept(planner, &plan.path()[..=end_of_escape(planner, plan)], 0.004) {
        let clearance = clearance_at(planner, pose, margin + 0.02);
        assert!(clearance >= widest - 1e-3, "from {start:?} it falls from {widest} to {clearance}");
        assert!(
            touching(pose).all(|cell| touched.contains(&cell)),
            "from {start:?} it hits at {pose:?}"
        );
        widest = widest.max(clearance);
    }
}

/// Asserts that the robot's drive can make every move of `path`.
pub fn assert_drivable(planner: &Planner, path: &[Pose]) {
    let is_omni = planner.robot().drive() == Drive::Omni;
    let may_reverse =
        planner.settings().reverse && (is_omni || planner.robot().outline().is_some());
    for pair in path.windows(2) {
        let (a, chord, turn) = (
            pair[0],
            pair[1].position() - pair[0].position(),
            turn_between(pair[0].yaw, pair[1].yaw),
        );
        let (length, off) = (chord.norm(), chord.y.atan2(chord.x) - a.yaw);
        let slip = (off - 0.5 * turn).sin().abs();
        assert!(turn.abs() <= 0.3, "it turns {turn} at {a:?}");
        assert!(
            is_omni || length < 1e-7 || (slip <= 0.0501 && slip * length <= 0.01),
            "it slides at {a:?}"
        );
        assert!(
            may_reverse || off.cos().min((off - turn).cos()) * length > -1e-6,
            "it reverses at {a:?}"
        );
    }
}

/// Asserts that the trajectory is at rest at each stop, and nowhere else on the way.
pub fn assert_stops_agree(planner: &Planner, plan: &Plan) {
    let reverse_speed = (!planner.settings().reverse).then_some(0.0);
    let limits = Limits { reverse_speed, ..Limits::default() };
    let timed = Trajectory::new(planner, plan.path(), &limits, None).unwrap();
    let (path, waypoints) = (plan.path(), timed.waypoints());
    let rests = waypoints.chunk_by(|a, b| {
        a.speed == 0.0 && b.speed == 0.0 && (a.pose.position() - b.pose.position()).norm() < 1e-7
    });
    let mut rests: Vec<_> = rests.filter(|rest| rest[0].speed == 0.0).collect();
    // The robot is at rest at either end anyway, which is listed only if it turns there.
    let is_end =
        |rest: &[Waypoint]| rest == &waypoints[..1] || rest == &waypoints[waypoints.len() - 1..];
    rests.retain(|rest| !is_end(rest));
    let listed: Vec<Point> = plan.stops().iter().map(|stop| path[stop.index].position()).collect();
    assert_eq!(rests.len(), listed.len(), "{:?}", plan.stops());
    assert!(
        rests.iter().zip(listed).all(|(rest, stop)| (rest[0].pose.position() - stop).norm() < 1e-7)
    );
}

/// Asserts all that every plan promises of its motion.
pub fn assert_valid(planner: &Planner, plan: &Plan) {
    let (margin, path) = (planner.settings().margin, plan.path());
    assert_drivable(planner, path);
    assert_stops_agree(planner, plan);
    if plan.status() == Status::Escape {
        assert_escapes_by_the_rule(planner, plan);
    }
    let step = 0.4 * planner.map().frame().resolution();
    for pose in swept(planner, &path[end_of_escape(planner, plan)..], step) {
        let clearance = clearance_at(planner, pose, margin + 1e-3);
        let may_touch = planner.robot().outline().is_none();
        assert!(
            clearance >= margin - 1e-7 && (may_touch || clearance > 0.0),
            "{clearance} at {pose:?}"
        );
    }
    let verdict = planner.check(path).unwrap();
    assert!(verdict.is_drivable() && verdict.is_clear == (plan.status() != Status::Escape));
}
