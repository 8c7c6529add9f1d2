//! Velocities, and things that move.

use clearway::{Point, Pose, Vector};
use clearway_motion::{rotation, wrap_angle};
use serde::{Deserialize, Serialize};

/// A velocity in the robot's own frame, as in a ROS `Twist`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Velocity {
    /// Metres a second along the heading.
    pub forward: f64,
    /// Metres a second to the left. It is 0 for a differential drive.
    pub sideways: f64,
    /// Radians a second, anticlockwise.
    pub turn: f64,
}

impl Velocity {
    /// Standing still.
    pub const ZERO: Self = Self { forward: 0.0, sideways: 0.0, turn: 0.0 };

    /// Metres a second, in whichever direction.
    pub fn speed(&self) -> f64 {
        self.linear().norm()
    }

    /// Where a robot at `pose` is after holding this velocity for `seconds`.
    pub fn advance(&self, pose: Pose, seconds: f64) -> Pose {
        let half = 0.5 * self.turn * seconds;
        let chord = if half == 0.0 { seconds } else { seconds * half.sin() / half };
        let position = pose.position() + (rotation(pose.yaw + half) * self.linear()) * chord;
        Pose::at(position, wrap_angle(pose.yaw + 2.0 * half))
    }

    pub(crate) fn linear(&self) -> Vector {
        Vector::new(self.forward, self.sideways)
    }

    pub(crate) fn scaled(&self, by: f64) -> Self {
        Self { forward: self.forward * by, sideways: self.sideways * by, turn: self.turn * by }
    }
}

/// A round obstacle that is not on the map, such as a person, in the map's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mover {
    /// Where its centre is now.
    pub position: Point,
    /// Metres a second.
    pub velocity: Vector,
    /// Its radius.
    pub radius: f64,
}
