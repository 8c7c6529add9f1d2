//! A path as the robot drives it: where it must stop, and how fast it may go everywhere else.

use clearway::{Pose, Scene, SetupError, Vector};
use clearway_motion::geometry::angle_between;
use clearway_motion::{
    Gear, Interpolation, Path, PlanarPose, Run, STILL, Step, blended, facing_along,
    without_stray_repeats,
};

use crate::input::check_pose;
use crate::limits::Limits;
use crate::mask::{MaskedPiece, SpeedMask};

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
    pub fn new(from: Pose, to: Pose, gear: Gear, limits: &Limits) -> Self {
        let (step, turn) = (Step::between(from, to), (to.yaw - from.yaw).abs());
        let (length, on_spot) = (from.chord_to(to).norm(), gear == Gear::Spin);
        let to_the_rear = step.ahead < -STILL;
        let (extent, top_rate, acceleration) = if on_spot {
            (turn, limits.turn_rate, limits.turn_acceleration)
        } else {
            let radius = length / turn;
            let rear_speed = limits.top_reverse_speed() * length / step.ahead.abs();
            let top = if to_the_rear { rear_speed.min(limits.speed) } else { limits.speed };
            let in_bend =
                (limits.turn_rate * radius).min((limits.lateral_acceleration * radius).sqrt());
            (length, top.min(in_bend), limits.acceleration.min(limits.turn_acceleration * radius))
        };
        let backwards = gear == Gear::Reverse;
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

    /// The highest rate at which the robot can pass from this segment to the `next` of its run.
    fn junction(&self, next: &Self, limits: &Limits) -> f64 {
        if self.on_spot {
            return limits.turn_rate;
        }
        let angle = angle_between(self.step(), next.step()).abs();
        let radius = blended(self.extent).midpoint(blended(next.extent)) / angle;
        (limits.lateral_acceleration * radius).sqrt()
    }
}

/// The segments of `path`: none if it goes nowhere.
pub(crate) fn segments(
    scene: &Scene,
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
    let limits = &limits.on(scene.kinematics());
    let (path, mut all) = (classified(scene, path, limits), Vec::<ProfileSegment>::new());
    let mut from = path.first();
    for Run { gear, moves } in path.runs() {
        let first = all.len();
        for pose in &path.poses()[moves.start + 1..=moves.end] {
            let to = pose.unwrapped_near(from);
            let segment = ProfileSegment::new(std::mem::replace(&mut from, to), to, gear, limits);
            if let Some(last) = all[first..].last_mut() {
                last.exit_rate = last.junction(&segment, limits);
            }
            all.extend((segment.extent > 0.0).then_some(segment));
        }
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
            from: Interpolation::Linear.between(whole.from, whole.to, start),
            to: if is_last {
                whole.to
            } else {
                Interpolation::Linear.between(whole.from, whole.to, end)
            },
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

/// `poses` with their gears. A disc is clear whichever way it faces, so if its drive cannot follow
/// the yaws that are given, it faces along the line between the first and the last.
fn classified(scene: &Scene, poses: &[Pose], limits: &Limits) -> Path<Pose> {
    let mut kinematics = scene.planned_kinematics();
    kinematics.reverses &= limits.top_reverse_speed() > 0.0;
    let (path, violation) = kinematics.classify(without_stray_repeats(poses));
    if violation.is_none() || scene.robot().outline().is_some() {
        return path;
    }
    let line: Vec<_> = path.poses().iter().map(Pose::position).collect();
    let faced = [path.first()].into_iter().chain(facing_along(&line)).chain([path.last()]);
    kinematics.classify(faced.collect()).0
}
