//! What a controller tells the robot to do.

use crate::motion::Velocity;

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
