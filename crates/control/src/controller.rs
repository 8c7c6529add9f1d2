//! From a path and the robot's state to a safe command.

use clearway::{Planner, Pose, SetupError};

use crate::course::check_pose;
use crate::follower::Law;
use crate::guide::Guide;
use crate::mppi::{Optimiser, Situation};
use crate::safety::Guard;
use crate::shape::{self, Shape};
use crate::{Limits, Mover, Tuning, Velocity};

/// Why a [`Command`] is what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// On the way, and able to stop clear after this command.
    Driving,
    /// At rest at the path's end, within the tolerances.
    Arrived,
    /// No way on is safe for now, so the command brakes, or holds the robot still.
    Stopping,
    /// The command brakes as hard as the limits allow, but that is not expected to avoid a contact:
    /// something has appeared within the stopping distance.
    Emergency,
}

impl State {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Driving => "driving",
            Self::Arrived => "arrived",
            Self::Stopping => "stopping",
            Self::Emergency => "emergency",
        }
    }
}

/// What the robot should do for the next period.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Command {
    /// The velocity to hold. It can be reached from the present one within the limits.
    pub velocity: Velocity,
    /// Why.
    pub state: State,
}

impl Command {
    /// Braking at the goal.
    pub(crate) fn settling(velocity: Velocity) -> Self {
        let state = if velocity == Velocity::ZERO { State::Arrived } else { State::Driving };
        Self { velocity, state }
    }
}

/// Model predictive path integral control (Williams et al., 2017) along a global path.
///
/// The map, the robot's shape and its drive are those of the planner given to each call, so changes
/// to the map count at once. See the [crate's example](crate).
#[derive(Clone, Debug)]
pub struct Controller {
    limits: Limits,
    tuning: Tuning,
    guide: Option<Guide>,
    shape: Option<Shape>,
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
            0.0..=1.5,
        )?;
        Ok(Self { limits, tuning, guide: None, shape: None, optimiser: Optimiser::new(&tuning) })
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
    pub fn set_path(&mut self, planner: &Planner, path: &[Pose]) -> Result<(), SetupError> {
        self.guide = Some(Guide::new(planner, path, &self.limits)?);
        Ok(())
    }

    /// The command for the next period, for a robot at `pose` that is moving at `velocity`.
    ///
    /// # Errors
    /// If there is no path yet, or a number is not finite.
    pub fn step(
        &mut self,
        planner: &Planner,
        pose: Pose,
        mut velocity: Velocity,
        movers: &[Mover],
    ) -> Result<Command, SetupError> {
        let Self { limits, tuning, guide, shape, optimiser } = self;
        let guide = check_state(guide.as_mut(), pose, velocity)?;
        movers.iter().try_for_each(check_mover)?;
        shape.take_if(|known| !known.is_of(planner));
        let shape = &*shape.get_or_insert_with(|| Shape::of(planner));
        let law = Law { limits, period: tuning.period, is_omni: shape::is_omni(planner) };
        if !law.is_omni {
            velocity.sideways = 0.0;
        }
        guide.track(planner, pose, limits, tuning)?;

        let guard = Guard { planner, shape, limits, tuning, pose, movers };
        let braking = limits.brake(velocity, tuning.period);
        if guide.ends_by_braking(pose, velocity, limits, tuning) && guard.allows(braking) {
            return Ok(Command::settling(braking));
        }
        let situation = Situation { around: &guard, guide, law: &law, velocity };
        let proposals = optimiser.propose(&situation);
        let allowed = retreats(proposals, braking)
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

/// What to try in turn: each proposal, then its steering at less speed; last, a little of each.
fn retreats(proposals: [Velocity; 4], braking: Velocity) -> impl Iterator<Item = Velocity> {
    let tempered = move |wanted: Velocity, speed: f64, turn: f64| Velocity {
        forward: braking.forward + speed * (wanted.forward - braking.forward),
        sideways: braking.sideways + speed * (wanted.sideways - braking.sideways),
        turn: braking.turn + turn * (wanted.turn - braking.turn),
    };
    let speeds: &[f64] = if braking.speed() > 0.0 { &[1.0, 0.5, 0.0] } else { &[1.0] };
    let steered = proposals
        .into_iter()
        .flat_map(move |wanted| speeds.iter().map(move |&speed| tempered(wanted, speed, 1.0)));
    steered.chain(proposals.map(|wanted| tempered(wanted, 0.3, 0.3)))
}

pub(crate) fn check_state(
    guide: Option<&mut Guide>,
    pose: Pose,
    velocity: Velocity,
) -> Result<&mut Guide, SetupError> {
    check_pose("a number in the robot's pose", pose)?;
    for part in [velocity.forward, velocity.sideways, velocity.turn] {
        SetupError::check_range("a number in the robot's velocity", part, -1e3..=1e3)?;
    }
    guide.ok_or_else(|| SetupError::Invalid("there is no path to drive; set one first".into()))
}

fn check_mover(mover: &Mover) -> Result<(), SetupError> {
    check_pose("a number in a mover's position", Pose::at(mover.position, 0.0))?;
    SetupError::check_range("a mover's speed", mover.velocity.norm(), 0.0..=1e3)?;
    SetupError::check_range("a mover's radius", mover.radius, 0.0..=1e3)
}
