//! Plain path following.

use clearway::{Pose, Scene, SetupError};

use crate::command::{Command, State};
use crate::feedback::FeedbackLaw;
use crate::input::check_state;
use crate::limits::Limits;
use crate::motion::Velocity;
use crate::tracker::{PathTracker, require_path};
use crate::tuning::Tuning;

/// Follows a path by feedback, blind to obstacles. It is the baseline that the
/// [`Controller`](crate::Controller) is measured against, and promises nothing about collisions.
#[derive(Clone, Debug)]
pub struct Follower {
    limits: Limits,
    tuning: Tuning,
    tracker: Option<PathTracker>,
}

impl Follower {
    /// A follower with no path yet. Of `tuning` it uses the period and the tolerances.
    ///
    /// # Errors
    /// If a limit or a setting is out of range.
    pub fn new(limits: Limits, tuning: Tuning) -> Result<Self, SetupError> {
        limits.validate()?;
        tuning.validate()?;
        Ok(Self { limits, tuning, tracker: None })
    }

    /// Takes the path to follow.
    ///
    /// # Errors
    /// As [`Controller::set_path`](crate::Controller::set_path).
    pub fn set_path(&mut self, scene: &Scene, path: &[Pose]) -> Result<(), SetupError> {
        self.tracker = Some(PathTracker::new(scene, path, &self.limits)?);
        Ok(())
    }

    /// The command for the next period.
    ///
    /// # Errors
    /// As [`Controller::step`](crate::Controller::step).
    pub fn step(
        &mut self,
        scene: &Scene,
        pose: Pose,
        velocity: Velocity,
    ) -> Result<Command, SetupError> {
        let Self { limits, tuning, tracker } = self;
        let limits = &limits.on(scene.kinematics());
        check_state(pose, velocity)?;
        let tracker = require_path(tracker.as_mut())?;
        tracker.update(scene, pose, limits, tuning)?;
        if tracker.ends_by_braking(pose, velocity, limits, tuning) {
            return Ok(Command::settling(limits.brake(velocity, tuning.period)));
        }
        let law =
            FeedbackLaw { limits, period: tuning.period, is_omni: scene.kinematics().slides() };
        let velocity = law.next(tracker.leg(), tracker.along, pose, velocity);
        Ok(Command { velocity, state: State::Driving })
    }
}
