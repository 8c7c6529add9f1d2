//! A path as the robot drives it: where it must stop, and how fast it may go everywhere else.

use clearway::{Planner, Point, Pose, SetupError, Vector};
use clearway_map::geometry::angle_between;
use clearway_map::wrap_angle;

use crate::collision_model;
use crate::input::check_pose;
use crate::limits::Limits;
use crate::mask::{MaskedPiece, SpeedMask};
use crate::motion::{between, rotated};

/// The robot stops at corners sharper than this many radians, which it could not round at speed
/// without leaving the path.
const SHARP: f64 = 0.5;
/// The turn at a corner is spread over this many metres of a long segment, so that the turn rate
/// is finite and the rest of the segment is straight.
const BLEND: f64 = 0.15;
/// A segment up to this many times [`BLEND`] is part of a bend, and turns along all its length. A
/// longer one has a straight part left between the turns at its ends.
const SHORT_SEGMENT_BLENDS: f64 = 3.0;
/// Shorter moves and smaller turns are rounding.
const TINY: f64 = 1e-9;

/// One segment of a velocity profile: the motion from one pose of a path to the next.
///
/// Its extent is a length and its rates are speeds; on the spot they are an angle and turn rates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ProfileSegment {
    pub from: Pose,
    /// Its yaw differs from `from`'s by the turn that is made: it is not wrapped.
    pub to: Pose,
    pub on_spot: bool,
    pub backwards: bool,
    pub extent: f64,
    pub top_rate: f64,
    pub acceleration: f64,
    /// The highest rate at its end from which all that follows can be driven. It is 0 at a stop.
    pub exit_rate: f64,
}

impl ProfileSegment {
    pub fn new(from: Pose, to: Pose, is_omni: bool, limits: &Limits) -> Self {
        let (step, turn) = (to.position() - from.position(), (to.yaw - from.yaw).abs());
        let (length, heading) = (step.norm(), rotated(Vector::x(), from.yaw.midpoint(to.yaw)));
        let (on_spot, to_the_rear) = (length <= TINY, step.dot(&heading) < -TINY);
        let (extent, top_rate, acceleration) = if on_spot {
            (turn, limits.turn_rate, limits.turn_acceleration)
        } else {
            let radius = length / turn;
            let rear_speed = limits.top_reverse_speed() * length / step.dot(&heading).abs();
            let top = if to_the_rear { rear_speed.min(limits.speed) } else { limits.speed };
            let in_bend =
                (limits.turn_rate * radius).min((limits.lateral_acceleration * radius).sqrt());
            (length, top.min(in_bend), limits.acceleration.min(limits.turn_acceleration * radius))
        };
        let backwards = to_the_rear && !is_omni;
        Self { from, to, on_spot, backwards, extent, top_rate, acceleration, exit_rate: 0.0 }
    }

    pub fn step(&self) -> Vector {
        self.to.position() - self.from.position()
    }

    pub fn turn(&self) -> f64 {
        self.to.yaw - self.from.yaw
    }

    /// The rate that is reached from `rate` over `extent`.
    pub fn rate_after(&self, rate: f64, extent: f64) -> f64 {
        (rate * rate + 2.0 * self.acceleration * extent).sqrt()
    }

    /// The highest rate at which the robot can pass from this segment to the `next`.
    fn junction(&self, next: &Self, limits: &Limits) -> f64 {
        if self.on_spot || next.on_spot {
            let turns_on = self.on_spot && next.on_spot && self.turn() * next.turn() > 0.0;
            return if turns_on { limits.turn_rate } else { 0.0 };
        }
        let angle = angle_between(self.step(), next.step()).abs();
        let radius = blended(self.extent).midpoint(blended(next.extent)) / angle;
        if angle > SHARP { 0.0 } else { (limits.lateral_acceleration * radius).sqrt() }
    }
}

/// The segments of `path`: none if it goes nowhere.
pub(crate) fn segments(
    planner: &Planner,
    path: &[Pose],
    limits: &Limits,
    mask: Option<&SpeedMask>,
) -> Result<Vec<ProfileSegment>, SetupError> {
    limits.validate()?;
    if path.is_empty() {
        return Err(SetupError::Invalid("the path has no poses; give at least one".into()));
    }
    for pose in path {
        check_pose("a number in the path", *pose)?;
    }
    let mut poses =
        if collision_model::is_disc(planner) { facing_forwards(path) } else { path.to_vec() };
    for index in 1..poses.len() {
        let before = poses[index - 1].yaw;
        poses[index].yaw = before + wrap_angle(poses[index].yaw - before);
    }
    poses.dedup_by(|b, a| (b.position() - a.position()).norm().max((b.yaw - a.yaw).abs()) <= TINY);
    let is_omni = collision_model::is_omni(planner);
    let mut all: Vec<ProfileSegment> = poses
        .windows(2)
        .map(|pair| ProfileSegment::new(pair[0], pair[1], is_omni, limits))
        .collect();

    for index in 1..all.len() {
        all[index - 1].exit_rate = all[index - 1].junction(&all[index], limits);
    }
    // Within a bend, speeding up between two of its corners would only shake the robot.
    for index in 1..all.len() {
        let (entry, segment) = (all[index - 1].exit_rate, &mut all[index]);
        if entry.min(segment.exit_rate) > 0.0 && blended(segment.extent) == segment.extent {
            segment.top_rate = segment.top_rate.min(entry.max(segment.exit_rate));
        }
    }
    if let Some(mask) = mask {
        let mut in_force = limits.speed;
        all = all
            .iter()
            .flat_map(|segment| masked(segment, mask, limits.speed, &mut in_force))
            .collect();
    }
    let mut entry_rate = 0.0f64;
    for segment in all.iter_mut().rev() {
        if segment.top_rate == 0.0 {
            return Err(SetupError::Invalid(format!(
                "the speed allowed at ({:.2}, {:.2}) is 0, by the speed mask or because the path \
                 reverses there; allow more, or plan a path that avoids it",
                segment.from.x, segment.from.y
            )));
        }
        segment.exit_rate = segment.exit_rate.min(segment.top_rate).min(entry_rate);
        entry_rate = segment.rate_after(segment.exit_rate, segment.extent).min(segment.top_rate);
    }
    Ok(all)
}

/// `whole`, cut wherever the mask's speed limit changes.
fn masked(
    whole: &ProfileSegment,
    mask: &SpeedMask,
    top: f64,
    in_force: &mut f64,
) -> Vec<ProfileSegment> {
    if whole.on_spot {
        return vec![*whole];
    }
    let mut begun = 0.0;
    let piece = |MaskedPiece { end, limit }| {
        let (start, is_last) = (std::mem::replace(&mut begun, end), end == 1.0);
        ProfileSegment {
            from: between(whole.from, whole.to, start),
            to: if is_last { whole.to } else { between(whole.from, whole.to, end) },
            extent: whole.extent * (end - start),
            top_rate: whole.top_rate.min(limit),
            exit_rate: if is_last { whole.exit_rate } else { f64::INFINITY },
            ..*whole
        }
    };
    mask.pieces(whole.from.position(), whole.to.position(), top, in_force)
        .into_iter()
        .map(piece)
        .collect()
}

/// A disc's poses along the same line, with its turns at the ends and at sharp corners made on the
/// spot. Its heading does not matter to the proof.
fn facing_forwards(path: &[Pose]) -> Vec<Pose> {
    let mut points: Vec<Point> = path.iter().map(Pose::position).collect();
    points.dedup_by(|b, a| (*b - *a).norm() <= TINY);
    let facing = |point: Point, step: Vector| Pose::at(point, step.y.atan2(step.x));
    let mut poses = vec![path[0]];
    if let [first, second, ..] = points[..] {
        poses.push(facing(first, second - first));
    }
    for three in points.windows(3) {
        let (corner, before, after) = (three[1], three[1] - three[0], three[2] - three[1]);
        let angle = angle_between(before, after);
        if angle.abs() > SHARP {
            poses.extend([facing(corner, before), facing(corner, after)]);
            continue;
        }
        let (lead, trail) = (blended(before.norm()), blended(after.norm()));
        if lead < before.norm() {
            poses.push(facing(corner - before.normalize() * lead, before));
        }
        poses.push(facing(corner, rotated(before, angle * lead / (lead + trail))));
        if trail < after.norm() {
            poses.push(facing(corner + after.normalize() * trail, after));
        }
    }
    if let [.., before, last] = points[..] {
        poses.push(facing(last, last - before));
    }
    poses.extend(path.last());
    poses
}

/// How much of a segment takes part in the turn at either end.
fn blended(length: f64) -> f64 {
    if length > SHORT_SEGMENT_BLENDS * BLEND { BLEND } else { length }
}
