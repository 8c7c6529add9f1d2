//! What the robot's drive can do.

use clearway::{Kinematics, SetupError};
use serde::{Deserialize, Serialize};

use crate::motion::Velocity;

/// The least value of any limit but `reverse_speed`. Times are found by dividing by limits.
pub(crate) const MIN_LIMIT: f64 = 0.01;
/// The greatest value of any limit, far beyond any mobile robot's.
const MAX_LIMIT: f64 = 100.0;

/// Limits on the robot's motion, in metres, radians and seconds. The defaults suit a small indoor
/// robot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The top speed.
    pub speed: f64,
    /// The top speed backwards, if that is lower. 0 forbids reversing.
    pub reverse_speed: Option<f64>,
    /// How quickly the speed may rise or fall.
    pub acceleration: f64,
    /// The top rate of turn.
    pub turn_rate: f64,
    /// How quickly the rate of turn may rise or fall.
    pub turn_acceleration: f64,
    /// The most acceleration towards the inside of a bend.
    pub lateral_acceleration: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            speed: 0.5,
            reverse_speed: None,
            acceleration: 0.5,
            turn_rate: 1.0,
            turn_acceleration: 2.0,
            lateral_acceleration: 0.5,
        }
    }
}

impl Limits {
    /// Checks every value.
    ///
    /// # Errors
    /// Names the first that is out of range.
    pub fn validate(&self) -> Result<(), SetupError> {
        SetupError::check_range(
            "reverse_speed",
            self.reverse_speed.unwrap_or(0.0),
            0.0..=MAX_LIMIT,
        )?;
        [
            ("speed", self.speed),
            ("acceleration", self.acceleration),
            ("turn_rate", self.turn_rate),
            ("turn_acceleration", self.turn_acceleration),
            ("lateral_acceleration", self.lateral_acceleration),
        ]
        .into_iter()
        .try_for_each(|(name, value)| SetupError::check_range(name, value, MIN_LIMIT..=MAX_LIMIT))
    }

    /// The same limits on a drive that may be forbidden to reverse.
    pub(crate) fn on(&self, kinematics: Kinematics) -> Self {
        Self {
            reverse_speed: if kinematics.reverses { self.reverse_speed } else { Some(0.0) },
            ..*self
        }
    }

    pub(crate) fn top_reverse_speed(&self) -> f64 {
        self.reverse_speed.map_or(self.speed, |reverse| reverse.min(self.speed))
    }

    /// The velocity that comes nearest to `wanted` within `period` of moving at `now`.
    pub(crate) fn approach(&self, now: Velocity, wanted: Velocity, period: f64) -> Velocity {
        // The turn is bounded by the old speed and the speed by the new turn, so that the
        // lateral limit never asks for more than either acceleration gives.
        let most_turn = self.turn_rate.min(self.lateral_acceleration / now.speed());
        let turn_step = self.turn_acceleration * period;
        let turn = now.turn
            + (wanted.turn.clamp(-most_turn, most_turn) - now.turn).clamp(-turn_step, turn_step);
        let mut target = wanted.linear();
        target.x = target.x.max(-self.top_reverse_speed());
        let most_speed = self.speed.min(self.lateral_acceleration / turn.abs());
        let change = target.cap_magnitude(most_speed) - now.linear();
        let linear = now.linear() + change.cap_magnitude(self.acceleration * period);
        Velocity { forward: linear.x, sideways: linear.y, turn }
    }

    /// The least time in which the robot can stop from `velocity` without leaving its arc.
    pub(crate) fn stopping_time(&self, velocity: Velocity) -> f64 {
        (velocity.speed() / self.acceleration).max(velocity.turn.abs() / self.turn_acceleration)
    }

    /// The velocity after braking as hard as possible for `period`, along the same arc.
    pub(crate) fn brake(&self, now: Velocity, period: f64) -> Velocity {
        let time = self.stopping_time(now);
        if time <= period { Velocity::ZERO } else { now.scaled(1.0 - period / time) }
    }
}
