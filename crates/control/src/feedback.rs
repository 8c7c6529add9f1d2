//! The feedback law that steers the robot along a leg of its path.

use clearway::{Pose, Vector};
use clearway_motion::wrap_angle;

use crate::limits::Limits;
use crate::motion::Velocity;
use crate::tracker::{FEEDFORWARD_SHARE, Leg};
use clearway_motion::rotation;

/// The most of an error that `closing` removes in one period, so that a long period does not
/// overshoot.
const MAX_GAIN_PER_PERIOD: f64 = 0.5;
/// The highest proportional gain, per second, so that a short period does not make commands jerky.
const MAX_GAIN: f64 = 5.0;
/// Turns the offset from the path, once capped, into a velocity towards the path, per second.
const POSITION_GAIN: f64 = 2.0;
/// A differential drive aims at the path this many metres ahead when at rest, so that a small
/// offset does not turn it sharply.
const LOOKAHEAD_DISTANCE: f64 = 0.25;
/// It aims further ahead by this many seconds of travel, so that it does not weave at speed.
const LOOKAHEAD_TIME: f64 = 0.4;
/// Its speed falls to 0 at this heading error in radians, so that it turns before it drives off.
const MAX_HEADING_ERROR: f64 = 0.7;

/// Path following by feedback. It drives the follower, and gives MPPI a first guess.
pub(crate) struct FeedbackLaw<'a> {
    pub limits: &'a Limits,
    pub period: f64,
    pub is_omni: bool,
}

impl FeedbackLaw<'_> {
    /// The next velocity of a robot at `pose`, whose place on `leg` is `along`.
    pub fn next(&self, leg: &Leg, along: f64, pose: Pose, now: Velocity) -> Velocity {
        let Self { limits, period, is_omni } = *self;
        let (here, soon) = (leg.station(along), leg.station(along + now.speed() * period));
        let offset = here.pose.position() - pose.position();
        // The rate at which to close an error: the highest from which the robot can brake in time,
        // and proportional to the error once that is small.
        let closing = |error: f64, acceleration: f64| {
            let rate = (FEEDFORWARD_SHARE * acceleration * error.abs()).sqrt();
            rate.min(error.abs() * (MAX_GAIN_PER_PERIOD / period).min(MAX_GAIN)).copysign(error)
        };
        let steer = |error: f64| closing(error, limits.turn_acceleration);
        let to_path =
            offset.cap_magnitude(closing(offset.norm(), limits.acceleration)) * POSITION_GAIN;
        let yaw_error = wrap_angle(here.pose.yaw - pose.yaw);
        let (linear, turn) = if here.segment.on_spot {
            let still_to_turn = (leg.length() - along) / leg.lever * here.segment.turn().signum();
            (to_path, steer(yaw_error + still_to_turn))
        } else {
            let segment = soon.segment;
            let speed = soon.top_rate().max((limits.acceleration * period).min(segment.top_rate));
            let bend = segment.turn() / segment.extent * now.speed();
            if is_omni {
                (segment.step().normalize() * speed + to_path, bend + steer(yaw_error))
            } else {
                let cross_track = here.segment.step().normalize().perp(&offset);
                let lookahead = LOOKAHEAD_DISTANCE + LOOKAHEAD_TIME * now.speed();
                let error = wrap_angle(yaw_error + (cross_track / lookahead).atan());
                let speed = speed * (1.0 - (error / MAX_HEADING_ERROR).powi(2)).max(0.0);
                let forward = if segment.backwards { -speed } else { speed };
                ((rotation(pose.yaw) * Vector::new(forward, 0.0)), bend + steer(error))
            }
        };
        let own = rotation(-pose.yaw) * linear;
        let sideways = if is_omni { own.y } else { 0.0 };
        limits.approach(now, Velocity { forward: own.x, sideways, turn }, period)
    }
}
