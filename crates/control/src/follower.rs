//! Plain path following.

use clearway::{Planner, Pose, SetupError};
use clearway_map::wrap_angle;

use crate::guide::{Guide, Leg, RESERVE};
use crate::motion::rotated;
use crate::{Command, Limits, State, Tuning, Velocity, controller, shape};

/// Follows a path by feedback, blind to obstacles. It is the baseline that the
/// [`Controller`](crate::Controller) is measured against, and promises nothing about collisions.
#[derive(Clone, Debug)]
pub struct Follower {
    limits: Limits,
    tuning: Tuning,
    guide: Option<Guide>,
}

impl Follower {
    /// A follower with no path yet. Of `tuning` it uses the period and the tolerances.
    ///
    /// # Errors
    /// If a limit or a setting is out of range.
    pub fn new(limits: Limits, tuning: Tuning) -> Result<Self, SetupError> {
        limits.validate()?;
        tuning.validate()?;
        Ok(Self { limits, tuning, guide: None })
    }

    /// Takes the path to follow.
    ///
    /// # Errors
    /// As [`Controller::set_path`](crate::Controller::set_path).
    pub fn set_path(&mut self, planner: &Planner, path: &[Pose]) -> Result<(), SetupError> {
        self.guide = Some(Guide::new(planner, path, &self.limits)?);
        Ok(())
    }

    /// The command for the next period.
    ///
    /// # Errors
    /// As [`Controller::step`](crate::Controller::step).
    pub fn step(
        &mut self,
        planner: &Planner,
        pose: Pose,
        velocity: Velocity,
    ) -> Result<Command, SetupError> {
        let Self { limits, tuning, guide } = self;
        let guide = controller::check_state(guide.as_mut(), pose, velocity)?;
        guide.track(planner, pose, limits, tuning)?;
        if guide.ends_by_braking(pose, velocity, limits, tuning) {
            return Ok(Command::settling(limits.brake(velocity, tuning.period)));
        }
        let law = Law { limits, period: tuning.period, is_omni: shape::is_omni(planner) };
        let velocity = law.next(guide.leg(), guide.along, pose, velocity);
        Ok(Command { velocity, state: State::Driving })
    }
}

/// The feedback law, which also gives MPPI a first guess.
pub(crate) struct Law<'a> {
    pub limits: &'a Limits,
    pub period: f64,
    pub is_omni: bool,
}

impl Law<'_> {
    /// The next velocity of a robot at `pose`, whose place on `leg` is `along`.
    pub fn next(&self, leg: &Leg, along: f64, pose: Pose, now: Velocity) -> Velocity {
        let Self { limits, period, is_omni } = *self;
        let (here, soon) = (leg.station(along), leg.station(along + now.speed() * period));
        let offset = here.pose.position() - pose.position();
        // Closes an error as quickly as braking allows, and gently at the last.
        let closing = |error: f64, acceleration: f64| {
            let rate = (RESERVE * acceleration * error.abs()).sqrt();
            rate.min(error.abs() * (0.5 / period).min(5.0)).copysign(error)
        };
        let steer = |error: f64| closing(error, limits.turn_acceleration);
        let to_path = offset.cap_magnitude(closing(offset.norm(), limits.acceleration)) * 2.0;
        let yaw_error = wrap_angle(here.pose.yaw - pose.yaw);
        let (linear, turn) = if here.stretch.on_spot {
            let still_to_turn = (leg.length() - along) / leg.lever * here.stretch.turn().signum();
            (to_path, steer(yaw_error + still_to_turn))
        } else {
            let stretch = soon.stretch;
            let speed = soon.top_rate().max((limits.acceleration * period).min(stretch.top_rate));
            let bend = stretch.turn() / stretch.extent * now.speed();
            if is_omni {
                (stretch.step().normalize() * speed + to_path, bend + steer(yaw_error))
            } else {
                let aside = here.stretch.step().normalize().perp(&offset);
                let error = wrap_angle(yaw_error + (aside / (0.25 + 0.4 * now.speed())).atan());
                let speed = speed * (1.0 - (error / 0.7).powi(2)).max(0.0);
                let forward = if stretch.backwards { -speed } else { speed };
                (rotated(clearway::Vector::new(forward, 0.0), pose.yaw), bend + steer(error))
            }
        };
        let own = rotated(linear, -pose.yaw);
        let sideways = if is_omni { own.y } else { 0.0 };
        limits.approach(now, Velocity { forward: own.x, sideways, turn }, period)
    }
}
