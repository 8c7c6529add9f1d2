//! Positions and headings in the plane.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Sub};

use nalgebra::{Isometry2, UnitComplex};
use serde::{Deserialize, Serialize};

/// A position in metres on the map, or in the robot's own frame.
pub type Point = nalgebra::Point2<f64>;
/// A displacement between two positions.
pub type Vector = nalgebra::Vector2<f64>;

/// Moves shorter than this, and turns smaller, are rounding.
pub const STILL: f64 = 1e-7;

/// A position in metres or in cells. Code that is generic over it cannot mix the two.
pub trait Position: Copy + PartialEq + Sub<Output = Vector> + Add<Vector, Output = Self> {}

impl Position for Point {}

/// A pose in metres or in cells.
pub trait PlanarPose: Copy + PartialEq {
    /// The type of its position.
    type Position: Position;

    /// The pose at `position` that faces `yaw`.
    fn at(position: Self::Position, yaw: f64) -> Self;

    /// Where it is.
    fn position(&self) -> Self::Position;

    /// Its heading, anticlockwise from the first axis.
    fn yaw(&self) -> f64;

    /// The pose in the same place that faces `yaw`.
    #[inline]
    fn facing(&self, yaw: f64) -> Self {
        Self::at(self.position(), yaw)
    }

    /// The same pose with its yaw changed by whole turns, to be nearest to that of `other`.
    #[inline]
    fn unwrapped_near(&self, other: Self) -> Self {
        self.facing(other.yaw() + wrap_angle(self.yaw() - other.yaw()))
    }

    /// The unit vector along its heading.
    #[inline]
    fn heading(&self) -> Vector {
        rotation(self.yaw()) * Vector::x()
    }

    /// The displacement from here to `other`.
    #[inline]
    fn chord_to(&self, other: Self) -> Vector {
        other.position() - self.position()
    }

    /// Whether `other` is in the same place, but for rounding.
    #[inline]
    fn is_at(&self, other: Self) -> bool {
        self.chord_to(other).norm_squared() <= STILL * STILL
    }
}

/// A position in metres and a heading in radians. It is stored as `[x, y, yaw]`.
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

    /// The transform from the robot's frame to the map's.
    #[inline]
    pub fn isometry(&self) -> Isometry2<f64> {
        Isometry2::new(self.position().coords, self.yaw)
    }

    /// Whether none of its numbers is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.yaw.is_finite()
    }
}

impl PlanarPose for Pose {
    type Position = Point;

    #[inline]
    fn at(position: Point, yaw: f64) -> Self {
        Self::at(position, yaw)
    }

    #[inline]
    fn position(&self) -> Point {
        self.position()
    }

    #[inline]
    fn yaw(&self) -> f64 {
        self.yaw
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

/// The rotation by `angle`, anticlockwise.
#[inline]
pub fn rotation(angle: f64) -> UnitComplex<f64> {
    UnitComplex::new(angle)
}

/// The same direction as `angle`, from -π to π.
#[inline]
pub fn wrap_angle(angle: f64) -> f64 {
    match angle.abs() {
        ..=PI => angle,
        // The sum or difference of two wrapped angles, which needs no division.
        ..=TAU => angle - TAU.copysign(angle),
        _ => wrap_many_turns(angle),
    }
}

/// Kept out of line, or the compiler would divide for every angle to save a branch.
#[cold]
#[inline(never)]
fn wrap_many_turns(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}
