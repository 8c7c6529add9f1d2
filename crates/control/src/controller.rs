//! From a path and the robot's state to a safe command.

use clearway::{Pose, Scene, SetupError};

use crate::collision_model::CollisionModel;
use crate::command::{Command, State};
use crate::feedback::FeedbackLaw;
use crate::input::{check_mover, check_state};
use crate::limits::Limits;
use crate::motion::{Mover, Velocity};
use crate::mppi::{Optimiser, Situation};
use crate::safety::Guard;
use crate::tracker::{PathTracker, require_path};
use crate::tuning::Tuning;

/// The most radians that the robot may turn in one period. The vector rollouts take the sine and
/// cosine of half this angle from a short series, which holds only for small angles.
const MAX_TURN_PER_PERIOD: f64 = 1.5;
/// The speeds tried for each proposal, as shares of the way from braking to the proposal's own.
/// Its turn rate is kept, so that the robot can steer away while it slows.
const SPEED_SHARES: [f64; 3] = [1.0, 0.5, 0.0];
/// The share of each proposal's speed and turn rate that is tried last, so that the robot can still
/// edge on where no full command is safe.
const LAST_RESORT_SHARE: f64 = 0.3;

/// Model predictive path integral control (Williams et al., 2017) along a global path.
///
/// The map, the robot's shape and its drive are those of the scene, or planner, given to each call, so changes
/// to the map count at once. See the [crate's example](crate).
#[derive(Clone, Debug)]
pub struct Controller {
    limits: Limits,
    tuning: Tuning,
    tracker: Option<PathTracker>,
    body: Option<CollisionModel>,
    optimiser: Optimiser,
}

impl Controller {
    /// A controller with no path yet.
    ///
    /// # Errors
    /// If a limit or a setting is out of range.
    pub fn new(limits: Limits, tuning: Tuning) -> Result<Self, SetupError> {
        tuning.validate()?;
        limits.validate()?;
        SetupError::check_range(
            "turn_rate times period",
            limits.turn_rate * tuning.period,
            0.0..=MAX_TURN_PER_PERIOD,
        )?;
        Ok(Self { limits, tuning, tracker: None, body: None, optimiser: Optimiser::new(&tuning) })
    }

    /// The limits that it keeps.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Its settings.
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// Takes the path to drive. The robot joins it where it is nearest.
    ///
    /// # Errors
    /// If the path is empty or not finite, or reverses where the limits forbid that.
    pub fn set_path(&mut self, scene: &Scene, path: &[Pose]) -> Result<(), SetupError> {
        self.tracker = Some(PathTracker::new(scene, path, &self.limits)?);
        Ok(())
    }

    /// The command for the next period, for a robot at `pose` that is moving at `velocity`.
    ///
    /// # Errors
    /// If there is no path yet, or a number is not finite.
    pub fn step(
        &mut self,
        scene: &Scene,
        pose: Pose,
        mut velocity: Velocity,
        movers: &[Mover],
    ) -> Result<Command, SetupError> {
        let Self { limits, tuning, tracker, body, optimiser } = self;
        let limits = &limits.on(scene.kinematics());
        check_state(pose, velocity)?;
        let tracker = require_path(tracker.as_mut())?;
        movers.iter().try_for_each(check_mover)?;
        body.take_if(|known| !known.is_of(scene));
        let body = &*body.get_or_insert_with(|| CollisionModel::of(scene));
        let law =
            FeedbackLaw { limits, period: tuning.period, is_omni: scene.kinematics().slides() };
        if !law.is_omni {
            velocity.sideways = 0.0;
        }
        tracker.update(scene, pose, limits, tuning)?;

        let guard = Guard { scene, body, limits, tuning, pose, movers };
        let braking = limits.brake(velocity, tuning.period);
        if tracker.ends_by_braking(pose, velocity, limits, tuning) && guard.allows(braking) {
            return Ok(Command::settling(braking));
        }
        let situation = Situation { guard: &guard, tracker, law: &law, velocity };
        let proposals = optimiser.propose(&situation);
        let allowed = candidates(proposals, braking)
            .map(|wanted| limits.approach(velocity, wanted, tuning.period))
            .find(|&command| command != braking && guard.allows(command));
        Ok(match allowed {
            Some(velocity) => Command { velocity, state: State::Driving },
            None if guard.expects_no_contact(braking) => {
                Command { velocity: braking, state: State::Stopping }
            }
            None => Command { velocity: braking, state: State::Emergency },
        })
    }

    /// Rolls out one motion at a time without vector instructions, for tests and benchmarks.
    #[doc(hidden)]
    pub fn use_scalar_rollouts(&mut self) {
        self.optimiser.is_scalar = true;
    }
}

/// The commands to offer the guard, in order of preference: each proposal at each of
/// [`SPEED_SHARES`], and then each at [`LAST_RESORT_SHARE`].
fn candidates(proposals: [Velocity; 4], braking: Velocity) -> impl Iterator<Item = Velocity> {
    let blend = move |wanted: Velocity, speed: f64, turn: f64| Velocity {
        forward: braking.forward + speed * (wanted.forward - braking.forward),
        sideways: braking.sideways + speed * (wanted.sideways - braking.sideways),
        turn: braking.turn + turn * (wanted.turn - braking.turn),
    };
    let speeds: &[f64] = if braking.speed() > 0.0 { &SPEED_SHARES } else { &[1.0] };
    let steered = proposals
        .into_iter()
        .flat_map(move |wanted| speeds.iter().map(move |&speed| blend(wanted, speed, 1.0)));
    steered.chain(proposals.map(|wanted| blend(wanted, LAST_RESORT_SHARE, LAST_RESORT_SHARE)))
}
