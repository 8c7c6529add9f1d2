//! The path being driven, cut into legs at its stops, and the robot's place on it.

use std::f64::consts::PI;

use clearway::{Planner, Pose, SetupError};
use clearway_map::geometry::fraction_along;
use clearway_map::wrap_angle;

use crate::course::{self, Stretch};
use crate::motion::between;
use crate::{Limits, Tuning, Velocity, shape};

/// The share of each acceleration that following the path may use. The rest corrects errors.
pub(crate) const RESERVE: f64 = 0.8;
/// A leg is done this many metres from its end.
const DONE: f64 = 0.02;
/// Likewise at a disc's corners, which it may cut.
const DONE_AT_CORNER: f64 = 0.15;
/// The metres that a radian counts for when a disc turns at the goal.
const DISC_LEVER: f64 = 0.3;

/// A smooth curve in x, y and `lever` times yaw. Distances along it are measured in all three.
#[derive(Clone, Debug)]
pub(crate) struct Leg {
    stretches: Vec<Stretch>,
    /// How far along the leg each stretch ends.
    ends: Vec<f64>,
    /// The metres that a radian counts for: 0 while a disc drives.
    pub lever: f64,
    /// The metres that the origin travels after this leg.
    beyond: f64,
}

/// A place on a [`Leg`].
pub(crate) struct Station<'a> {
    pub pose: Pose,
    pub stretch: &'a Stretch,
    /// How much of the stretch's extent lies ahead.
    pub left: f64,
}

impl Station<'_> {
    /// The highest rate here from which all that follows can be driven.
    pub fn top_rate(&self) -> f64 {
        self.stretch.gain(self.stretch.exit_rate, self.left).min(self.stretch.top_rate)
    }
}

impl Leg {
    fn new(stretches: &[Stretch], lever: f64) -> Self {
        let ends = stretches.iter().scan(0.0, |total, stretch| {
            *total += stretch.step().norm().hypot(lever * stretch.turn());
            Some(*total)
        });
        Self { stretches: stretches.to_vec(), ends: ends.collect(), lever, beyond: 0.0 }
    }

    pub fn length(&self) -> f64 {
        self.ends[self.ends.len() - 1]
    }

    fn index(&self, along: f64) -> usize {
        self.ends.partition_point(|&end| end < along).min(self.ends.len() - 1)
    }

    /// Where a stretch begins, and its length.
    fn span(&self, index: usize) -> (f64, f64) {
        let start = index.checked_sub(1).map_or(0.0, |before| self.ends[before]);
        (start, (self.ends[index] - start).max(1e-12))
    }

    pub fn station(&self, along: f64) -> Station<'_> {
        let index = self.index(along);
        let (stretch, (start, length)) = (&self.stretches[index], self.span(index));
        let fraction = ((along - start) / length).clamp(0.0, 1.0);
        let pose = between(stretch.from, stretch.to, fraction);
        Station { pose, stretch, left: stretch.extent * (1.0 - fraction) }
    }

    /// The nearest place to `pose` that is found by sliding from `along`.
    pub fn project(&self, pose: Pose, along: f64) -> f64 {
        let fraction = |index: usize| {
            let stretch = &self.stretches[index];
            let turned = wrap_angle(pose.yaw - stretch.from.yaw.midpoint(stretch.to.yaw))
                + 0.5 * stretch.turn();
            let moved = (pose.position() - stretch.from.position()).dot(&stretch.step());
            (moved + self.lever.powi(2) * turned * stretch.turn()) / self.span(index).1.powi(2)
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

/// The legs of a path. The last has no length: it holds the robot at the goal.
#[derive(Clone, Debug)]
pub(crate) struct Guide {
    legs: Vec<Leg>,
    goal: Pose,
    current: usize,
    pub along: f64,
    is_located: bool,
}

impl Guide {
    pub fn new(planner: &Planner, path: &[Pose], limits: &Limits) -> Result<Self, SetupError> {
        let gentle = Limits {
            acceleration: (limits.acceleration * RESERVE).max(0.01),
            turn_rate: (limits.turn_rate * RESERVE).max(0.01),
            lateral_acceleration: (limits.lateral_acceleration * RESERVE).max(0.01),
            ..*limits
        };
        let stretches = course::stretches(planner, path, &gentle, None)?;
        let (goal, is_round) = (path[path.len() - 1], shape::is_round(planner));
        let lever = if is_round { 0.0 } else { planner.robot().bounding_radius() };
        let mut legs: Vec<Leg> = stretches
            .split_inclusive(|stretch| stretch.exit_rate == 0.0)
            .filter(|leg| !(is_round && leg[0].on_spot))
            .map(|leg| Leg::new(leg, lever))
            .collect();
        let hold = Stretch::new(goal, goal, false, &gentle);
        legs.push(Leg::new(&[hold], if is_round { DISC_LEVER } else { lever }));
        let mut beyond = 0.0;
        for leg in legs.iter_mut().rev() {
            leg.beyond = beyond;
            beyond += leg.stretches.iter().map(|stretch| stretch.step().norm()).sum::<f64>();
        }
        Ok(Self { legs, goal, current: 0, along: 0.0, is_located: false })
    }

    pub fn leg(&self) -> &Leg {
        &self.legs[self.current]
    }

    /// Moves the robot's place on to where it now is.
    pub fn track(
        &mut self,
        planner: &Planner,
        pose: Pose,
        limits: &Limits,
        tuning: &Tuning,
    ) -> Result<(), SetupError> {
        let (is_round, last) = (shape::is_round(planner), self.legs.len() - 1);
        let is_astray = (pose.position() - self.goal.position()).norm() > tuning.position_tolerance;
        if self.current == last && is_astray {
            // Past the path's end but beside the goal, the robot turns and heads straight for it.
            let way = self.goal.position() - pose.position();
            let yaw = way.y.atan2(way.x);
            let backs = limits.top_reverse_speed() > 0.0 && (yaw - self.goal.yaw).cos() < 0.0;
            let yaw = if backs { yaw + PI } else { yaw };
            let turning = [pose, Pose { yaw, ..pose }, Pose { yaw, ..self.goal }, self.goal];
            let path: &[Pose] = if shape::is_omni(planner) && limits.top_reverse_speed() > 0.0 {
                &[pose, self.goal]
            } else {
                &turning
            };
            *self = Self::new(planner, path, limits)?;
        }
        if !self.is_located {
            self.locate(pose);
        }
        loop {
            self.along = self.leg().project(pose, self.along);
            let done = match self.legs.len() - self.current {
                1 => return Ok(()),
                3.. if is_round => DONE_AT_CORNER,
                _ => DONE.min(0.5 * tuning.position_tolerance),
            };
            if self.leg().length() - self.along > done {
                return Ok(());
            }
            (self.current, self.along) = (self.current + 1, 0.0);
        }
    }

    /// Finds the earliest place that is about as near as any, since a path may cross itself.
    fn locate(&mut self, pose: Pose) {
        let places = self.legs.iter().enumerate().flat_map(|(number, leg)| {
            leg.stretches.iter().enumerate().map(move |(index, stretch)| {
                let (offset, step) = (pose.position() - stretch.from.position(), stretch.step());
                let fraction = fraction_along(
                    pose.position(),
                    stretch.from.position(),
                    stretch.from.position() + step,
                );
                let (start, length) = leg.span(index);
                ((offset - step * fraction).norm(), number, start + length * fraction)
            })
        });
        let least = places.clone().map(|place| place.0).fold(f64::INFINITY, f64::min);
        let (_, leg, along) = { places }.find(|place| place.0 <= least + 0.05).unwrap_or_default();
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
        let coast = 0.5 * (limits.stopping_time(velocity) - tuning.period).max(0.0);
        let is_within = |pose: Pose, share: f64| {
            (pose.position() - self.goal.position()).norm() <= share * tuning.position_tolerance
                && wrap_angle(pose.yaw - self.goal.yaw).abs() <= share * tuning.yaw_tolerance
        };
        let (rest, leg) = (velocity.advance(pose, coast), self.leg());
        // A path that passes the goal, or begins at it, is not over there.
        let ahead = if leg.stretches[0].on_spot { 0.0 } else { leg.length() - self.along };
        ahead + leg.beyond <= velocity.speed() * coast + 2.0 * tuning.position_tolerance
            && (is_within(rest, 0.5) || (is_within(rest, 1.0) && is_within(pose, 1.0)))
    }
}
