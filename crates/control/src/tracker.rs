//! The path being driven, cut into legs at its stops, and the robot's place on it.

use std::f64::consts::PI;

use clearway::{Pose, Scene, SetupError};
use clearway_motion::wrap_angle;
use clearway_motion::{Gear, nearest_on_path};

use crate::course::{self, ProfileSegment};
use crate::limits::{Limits, MIN_LIMIT};
use crate::motion::Velocity;
use crate::tuning::Tuning;
use clearway_motion::Interpolation;

/// The share of the acceleration, turn rate and lateral acceleration that following the path may
/// use. The rest is left for correcting errors.
pub(crate) const FEEDFORWARD_SHARE: f64 = 0.8;
/// A leg is done this many metres from its end, since feedback never quite closes an error.
const LEG_END_TOLERANCE: f64 = 0.02;
/// Likewise at a disc's corners, which it may cut.
const DISC_CORNER_TOLERANCE: f64 = 0.15;
/// The robot aims to stop within this share of the goal's tolerances, so that a small error in
/// braking still leaves it within them.
const AIM_SHARE: f64 = 0.5;
/// The path counts as driven when what is left, less the braking distance, is under this many
/// position tolerances. It is above 1 because the path's end need not run straight to the goal.
const FINISH_TOLERANCES: f64 = 2.0;
/// The metres that a radian counts for when a disc turns at the goal. Any positive length
/// gives that turn a cost; this is about a small robot's radius.
const DISC_LEVER: f64 = 0.3;
/// Places whose distances from the robot differ by up to this many metres count as equally near, so
/// that an error in the pose does not skip a loop of the path.
const LOCATE_TOLERANCE: f64 = 0.05;
/// Stands in for a length of 0 as a divisor.
pub(crate) const MIN_LENGTH: f64 = 1e-12;

/// The part of a path between two stops.
///
/// It is a curve in x, y and `lever` times yaw, so a turn on the spot has a length too.
#[derive(Clone, Debug)]
pub(crate) struct Leg {
    segments: Vec<ProfileSegment>,
    /// How far along the leg each segment ends.
    ends: Vec<f64>,
    /// The metres that a radian counts for: 0 while a disc drives.
    pub lever: f64,
    /// The metres that the origin travels after this leg.
    beyond: f64,
}

/// A place on a [`Leg`].
pub(crate) struct Station<'a> {
    pub pose: Pose,
    pub segment: &'a ProfileSegment,
    /// How much of the segment's extent lies ahead.
    pub remaining: f64,
}

impl Station<'_> {
    /// The highest rate here from which all that follows can be driven.
    pub fn top_rate(&self) -> f64 {
        self.segment.rate_after(self.segment.exit_rate, self.remaining).min(self.segment.top_rate)
    }
}

impl Leg {
    fn new(segments: &[ProfileSegment], lever: f64) -> Self {
        let ends = segments.iter().scan(0.0, |total, segment| {
            *total += segment.step().norm().hypot(lever * segment.turn());
            Some(*total)
        });
        Self { segments: segments.to_vec(), ends: ends.collect(), lever, beyond: 0.0 }
    }

    pub fn length(&self) -> f64 {
        self.ends[self.ends.len() - 1]
    }

    fn index(&self, along: f64) -> usize {
        self.ends.partition_point(|&end| end < along).min(self.ends.len() - 1)
    }

    /// Where a segment begins, and its length.
    fn span(&self, index: usize) -> (f64, f64) {
        let start = index.checked_sub(1).map_or(0.0, |before| self.ends[before]);
        (start, (self.ends[index] - start).max(MIN_LENGTH))
    }

    pub fn station(&self, along: f64) -> Station<'_> {
        let index = self.index(along);
        let (segment, (start, length)) = (&self.segments[index], self.span(index));
        let fraction = ((along - start) / length).clamp(0.0, 1.0);
        let pose = Interpolation::Linear.between(segment.from, segment.to, fraction);
        Station { pose, segment, remaining: segment.extent * (1.0 - fraction) }
    }

    /// How far along the leg `pose` is. The search goes from `along` to the first local minimum of
    /// the distance, so it does not jump to another part of the leg that passes close by.
    pub fn project(&self, pose: Pose, along: f64) -> f64 {
        let fraction = |index: usize| {
            let segment = &self.segments[index];
            let turned = wrap_angle(pose.yaw - segment.from.yaw.midpoint(segment.to.yaw))
                + 0.5 * segment.turn();
            let moved = (pose.position() - segment.from.position()).dot(&segment.step());
            (moved + self.lever.powi(2) * turned * segment.turn()) / self.span(index).1.powi(2)
        };
        let mut index = self.index(along);
        while index > 0 && fraction(index) < 0.0 {
            index -= 1;
        }
        while index + 1 < self.ends.len() && fraction(index) > 1.0 {
            index += 1;
        }
        let (start, length) = self.span(index);
        (start + length * fraction(index).clamp(0.0, 1.0)).min(self.length())
    }
}

/// Tracks the robot's progress along the legs of a path.
///
/// The last leg has no length: it holds the robot at the goal.
#[derive(Clone, Debug)]
pub(crate) struct PathTracker {
    legs: Vec<Leg>,
    goal: Pose,
    current: usize,
    /// How far along the current leg the robot is.
    pub along: f64,
    is_located: bool,
}

impl PathTracker {
    pub fn new(scene: &Scene, path: &[Pose], limits: &Limits) -> Result<Self, SetupError> {
        let derated = Limits {
            acceleration: (limits.acceleration * FEEDFORWARD_SHARE).max(MIN_LIMIT),
            turn_rate: (limits.turn_rate * FEEDFORWARD_SHARE).max(MIN_LIMIT),
            lateral_acceleration: (limits.lateral_acceleration * FEEDFORWARD_SHARE).max(MIN_LIMIT),
            ..*limits
        };
        let segments = course::segments(scene, path, &derated, None)?;
        let (goal, is_disc) = (path[path.len() - 1], scene.robot().outline().is_none());
        let lever = if is_disc { 0.0 } else { scene.robot().bounding_radius() };
        let mut legs: Vec<Leg> = segments
            .split_inclusive(|segment| segment.exit_rate == 0.0)
            .filter(|leg| !(is_disc && leg[0].on_spot))
            .map(|leg| Leg::new(leg, lever))
            .collect();
        let hold = ProfileSegment::new(goal, goal, Gear::Spin, &derated);
        legs.push(Leg::new(&[hold], if is_disc { DISC_LEVER } else { lever }));
        let mut beyond = 0.0;
        for leg in legs.iter_mut().rev() {
            leg.beyond = beyond;
            beyond += leg.segments.iter().map(|segment| segment.step().norm()).sum::<f64>();
        }
        Ok(Self { legs, goal, current: 0, along: 0.0, is_located: false })
    }

    pub fn leg(&self) -> &Leg {
        &self.legs[self.current]
    }

    /// Moves the robot's place on to where it now is.
    pub fn update(
        &mut self,
        scene: &Scene,
        pose: Pose,
        limits: &Limits,
        tuning: &Tuning,
    ) -> Result<(), SetupError> {
        let (is_disc, last) = (scene.robot().outline().is_none(), self.legs.len() - 1);
        let is_off_goal =
            (pose.position() - self.goal.position()).norm() > tuning.position_tolerance;
        if self.current == last && is_off_goal {
            // Past the path's end but beside the goal, the robot turns and heads straight for it.
            let way = self.goal.position() - pose.position();
            let yaw = way.y.atan2(way.x);
            let backs = limits.top_reverse_speed() > 0.0 && (yaw - self.goal.yaw).cos() < 0.0;
            let yaw = if backs { yaw + PI } else { yaw };
            let turning = [pose, Pose { yaw, ..pose }, Pose { yaw, ..self.goal }, self.goal];
            let path: &[Pose] = if scene.kinematics().slides() && limits.top_reverse_speed() > 0.0 {
                &[pose, self.goal]
            } else {
                &turning
            };
            *self = Self::new(scene, path, limits)?;
        }
        if !self.is_located {
            self.locate(pose);
        }
        loop {
            self.along = self.leg().project(pose, self.along);
            let done = match self.legs.len() - self.current {
                1 => return Ok(()),
                3.. if is_disc => DISC_CORNER_TOLERANCE,
                _ => LEG_END_TOLERANCE.min(AIM_SHARE * tuning.position_tolerance),
            };
            if self.leg().length() - self.along > done {
                return Ok(());
            }
            (self.current, self.along) = (self.current + 1, 0.0);
        }
    }

    /// Finds the earliest place that is about as near as any, since a path may cross itself.
    fn locate(&mut self, pose: Pose) {
        let legs = self.legs.iter().enumerate();
        let mut places =
            legs.flat_map(|(leg, at)| (0..at.segments.len()).map(move |index| (leg, index)));
        let segments = places.clone().map(|(leg, index)| &self.legs[leg].segments[index]);
        let moves = segments.map(|segment| [segment.from, segment.to]);
        let nearest = nearest_on_path(moves, pose, 0.0, LOCATE_TOLERANCE).unwrap_or_default();
        let (leg, index) = places.nth(nearest.index).unwrap_or_default();
        let (start, length) = self.legs[leg].span(index);
        let along = start + length * nearest.fraction;
        (self.current, self.along, self.is_located) = (leg, along, true);
    }

    /// Whether braking from now on ends the journey at the goal.
    pub fn ends_by_braking(
        &self,
        pose: Pose,
        velocity: Velocity,
        limits: &Limits,
        tuning: &Tuning,
    ) -> bool {
        // Braking covers as much ground as holding the present velocity for this many seconds.
        let coast = 0.5 * (limits.stopping_time(velocity) - tuning.period).max(0.0);
        let is_within = |pose: Pose, share: f64| {
            (pose.position() - self.goal.position()).norm() <= share * tuning.position_tolerance
                && wrap_angle(pose.yaw - self.goal.yaw).abs() <= share * tuning.yaw_tolerance
        };
        let (rest, leg) = (velocity.advance(pose, coast), self.leg());
        // Being at the goal is not enough: a path may begin there, or pass it on the way.
        let ahead = if leg.segments[0].on_spot { 0.0 } else { leg.length() - self.along };
        ahead + leg.beyond
            <= velocity.speed() * coast + FINISH_TOLERANCES * tuning.position_tolerance
            && (is_within(rest, AIM_SHARE) || (is_within(rest, 1.0) && is_within(pose, 1.0)))
    }
}

/// The tracker, or an error if no path has been set.
pub(crate) fn require_path(
    tracker: Option<&mut PathTracker>,
) -> Result<&mut PathTracker, SetupError> {
    tracker.ok_or_else(|| SetupError::Invalid("there is no path to drive; set one first".into()))
}
