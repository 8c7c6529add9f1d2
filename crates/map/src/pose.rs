//! Positions and headings in the plane.

use std::f64::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

/// A position, in metres or in cells as its user states.
pub type Point = nalgebra::Point2<f64>;
/// A displacement between two [`Point`]s.
pub type Vector = nalgebra::Vector2<f64>;

/// A position and a heading in radians. It is stored as `[x, y, yaw]`.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[serde(from = "[f64; 3]", into = "[f64; 3]")]
#[repr(C)]
pub struct Pose {
    /// The position along the first axis.
    pub x: f64,
    /// The position along the second axis.
    pub y: f64,
    /// The heading, anticlockwise from the first axis.
    pub yaw: f64,
}

impl Pose {
    /// The pose at (`x`, `y`) that faces `yaw`.
    #[inline]
    pub const fn new(x: f64, y: f64, yaw: f64) -> Self {
        Self { x, y, yaw }
    }

    /// The pose at `point` that faces `yaw`.
    #[inline]
    pub fn at(point: Point, yaw: f64) -> Self {
        Self::new(point.x, point.y, yaw)
    }

    /// Where it is.
    #[inline]
    pub fn position(&self) -> Point {
        Point::new(self.x, self.y)
    }

    /// Whether none of its numbers is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.yaw.is_finite()
    }
}

impl From<[f64; 3]> for Pose {
    fn from([x, y, yaw]: [f64; 3]) -> Self {
        Self { x, y, yaw }
    }
}

impl From<Pose> for [f64; 3] {
    fn from(pose: Pose) -> Self {
        [pose.x, pose.y, pose.yaw]
    }
}

/// The same direction as `angle`, from -π to π.
#[inline]
pub fn wrap_angle(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}
