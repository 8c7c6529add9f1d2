//! Checks on the numbers that callers pass in.

use clearway::{Pose, SetupError};

use crate::motion::{Mover, Velocity};

/// The largest coordinate or yaw: beyond any map's, but small enough to square.
const MAX_COORDINATE: f64 = 1e10;
/// The largest speed, turn rate or radius: beyond any real one, but safe in single precision.
const MAX_MAGNITUDE: f64 = 1e3;

/// Refuses NaN, and numbers so large that their squares lose all meaning.
pub(crate) fn check_pose(name: &'static str, pose: Pose) -> Result<(), SetupError> {
    [pose.x, pose.y, pose.yaw]
        .into_iter()
        .try_for_each(|v| SetupError::check_range(name, v, -MAX_COORDINATE..=MAX_COORDINATE))
}

pub(crate) fn check_state(pose: Pose, velocity: Velocity) -> Result<(), SetupError> {
    check_pose("a number in the robot's pose", pose)?;
    for part in [velocity.forward, velocity.sideways, velocity.turn] {
        SetupError::check_range(
            "a number in the robot's velocity",
            part,
            -MAX_MAGNITUDE..=MAX_MAGNITUDE,
        )?;
    }
    Ok(())
}

pub(crate) fn check_mover(mover: &Mover) -> Result<(), SetupError> {
    check_pose("a number in a mover's position", Pose::at(mover.position, 0.0))?;
    SetupError::check_range("a mover's speed", mover.velocity.norm(), 0.0..=MAX_MAGNITUDE)?;
    SetupError::check_range("a mover's radius", mover.radius, 0.0..=MAX_MAGNITUDE)
}
