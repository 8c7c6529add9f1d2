//! Headings for a line of points. A disc is clear whichever way it faces, so its route is such a line.

use crate::geometry::angle_between;
use crate::simd::angles_of;
use crate::stops::is_sharp_corner;
use crate::{
    Gear, Interpolation, Kinematics, Move, Path, PlanarPose, Point, Pose, STILL, Step, Vector,
    rotation, wrap_angle,
};

/// The turn at a corner is spread over this many metres of a long segment.
const BLEND: f64 = 0.15;

impl Kinematics {
    /// The path on which the drive follows the polyline `points` exactly, from the yaw `start` to
    /// the handiest of the yaws `goals`. Without either, it takes whichever suits the line.
    ///
    /// A drive that can slide turns evenly on the way. Any other faces forwards, and turns on the
    /// spot at each corner.
    pub fn follow<P: PlanarPose>(
        self,
        points: &[P::Position],
        start: Option<f64>,
        goals: &[f64],
    ) -> Path<P> {
        let chords: Vec<Vector> = points.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let nearest_goal = |yaw: f64| {
            let turns = goals.iter().map(|goal| wrap_angle(goal - yaw));
            yaw + turns.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
        };
        let way = chords.iter().find(|chord| chord.norm() > STILL);
        let natural = || match way {
            Some(way) if !self.slides() => way.y.atan2(way.x),
            _ => nearest_goal(way.map_or(0.0, |way| way.y.atan2(way.x))),
        };
        let first = P::at(points[0], start.unwrap_or_else(natural));
        if self.slides() && way.is_some() {
            let path = sliding(first, points, nearest_goal(first.yaw()) - first.yaw());
            let backs =
                |(from, next): (P, Move<P>)| Step::between(from, next.to).has_rearward_speed();
            if self.reverses || !path.moves().any(backs) {
                return path;
            }
        }
        let mut path = Path::with_capacity(first, 4 * points.len() + 32);
        angles_of(&chords, |index, yaw| {
            if chords[index].norm_squared() > STILL * STILL {
                path.spin_to(yaw);
                path.extend(Gear::Forward, [P::at(points[index + 1], yaw)]);
            }
        });
        path.spin_to(nearest_goal(path.last().yaw()));
        path.without_end_spins([start.is_none() && way.is_some(), false])
    }
}

/// Along `points` from `first`, with `turn` spread evenly over the way.
fn sliding<P: PlanarPose>(first: P, points: &[P::Position], turn: f64) -> Path<P> {
    let lengths = points.windows(2).map(|pair| (pair[1] - pair[0]).norm());
    let (total, mut done, mut path) = (lengths.clone().sum::<f64>(), 0.0, Path::new(first));
    for (length, &point) in lengths.zip(&points[1..]) {
        done += length;
        let to = P::at(point, first.yaw() + turn * done / total);
        path.push(Move { gear: Gear::Forward, to }, Interpolation::Linear, f64::INFINITY);
    }
    path
}

/// How many metres of a segment take part in the turn at either end of it. A short one is part of
/// a bend, and turns all along.
#[inline]
pub fn blended(length: f64) -> f64 {
    if length > 3.0 * BLEND { BLEND } else { length }
}

/// Poses that face along `points`, for a controller to track. The robot turns on the spot at sharp
/// corners only, and rolls through the others, so unlike [`Kinematics::follow`] it may slip a little.
pub fn facing_along(points: &[Point]) -> Vec<Pose> {
    let mut points = points.to_vec();
    points.dedup_by(|b, a| (*b - *a).norm() <= STILL);
    let facing = |point: Point, step: Vector| Pose::at(point, step.y.atan2(step.x));
    let mut poses = Vec::with_capacity(points.len());
    if let [first, second, ..] = points[..] {
        poses.push(facing(first, second - first));
    }
    for three in points.windows(3) {
        let (corner, before, after) = (three[1], three[1] - three[0], three[2] - three[1]);
        if is_sharp_corner(before, after) {
            poses.extend([facing(corner, before), facing(corner, after)]);
            continue;
        }
        let (lead, trail) = (blended(before.norm()), blended(after.norm()));
        if lead < before.norm() {
            poses.push(facing(corner - before.normalize() * lead, before));
        }
        let turned = angle_between(before, after) * lead / (lead + trail);
        poses.push(facing(corner, rotation(turned) * before));
        if trail < after.norm() {
            poses.push(facing(corner + after.normalize() * trail, after));
        }
    }
    if let [.., before, last] = points[..] {
        poses.push(facing(last, last - before));
    }
    poses
}
