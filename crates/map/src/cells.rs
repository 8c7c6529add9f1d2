//! Lengths, points and poses in cells. Only a [`Frame`](crate::Frame) turns them into metres.

use std::ops::{Add, AddAssign, Deref, Sub, SubAssign};

use clearway_motion::{PlanarPose, Point, Position, Vector};
use nalgebra::{Isometry2, UnitComplex};

/// A length in cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Cells(pub f64);

/// A position in grid coordinates: cells from the outer corner of cell (0, 0).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GridPoint(Vector);

impl GridPoint {
    /// The point `x` cells along the rows and `y` cells up the columns.
    #[inline]
    pub const fn new(x: f64, y: f64) -> Self {
        Self(Vector::new(x, y))
    }

    /// The least of each coordinate.
    #[inline]
    pub fn inf(&self, other: &Self) -> Self {
        Self(self.0.inf(&other.0))
    }

    /// The greatest of each coordinate.
    #[inline]
    pub fn sup(&self, other: &Self) -> Self {
        Self(self.0.sup(&other.0))
    }
}

/// Its coordinates, as the way to it from the grid's corner.
impl Deref for GridPoint {
    type Target = Vector;

    #[inline]
    fn deref(&self) -> &Vector {
        &self.0
    }
}

impl From<Vector> for GridPoint {
    #[inline]
    fn from(coordinates: Vector) -> Self {
        Self(coordinates)
    }
}

impl Sub for GridPoint {
    type Output = Vector;

    #[inline]
    fn sub(self, other: Self) -> Vector {
        self.0 - other.0
    }
}

impl Add<Vector> for GridPoint {
    type Output = Self;

    #[inline]
    fn add(self, shift: Vector) -> Self {
        Self(self.0 + shift)
    }
}

impl Sub<Vector> for GridPoint {
    type Output = Self;

    #[inline]
    fn sub(self, shift: Vector) -> Self {
        Self(self.0 - shift)
    }
}

impl AddAssign<Vector> for GridPoint {
    #[inline]
    fn add_assign(&mut self, shift: Vector) {
        self.0 += shift;
    }
}

impl SubAssign<Vector> for GridPoint {
    #[inline]
    fn sub_assign(&mut self, shift: Vector) {
        self.0 -= shift;
    }
}

impl Position for GridPoint {}

/// A position in grid coordinates, and a heading anticlockwise from the direction of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GridPose {
    /// Where it is.
    pub position: GridPoint,
    /// The heading in radians.
    pub yaw: f64,
}

impl GridPose {
    /// The pose at (`x`, `y`) that faces `yaw`.
    #[inline]
    pub const fn new(x: f64, y: f64, yaw: f64) -> Self {
        Self { position: GridPoint::new(x, y), yaw }
    }

    /// The transform from the robot's frame, in cells, to the grid's.
    #[inline]
    pub fn isometry(&self) -> GridIsometry {
        GridIsometry(Isometry2::new(self.position.0, self.yaw))
    }
}

impl PlanarPose for GridPose {
    type Position = GridPoint;

    #[inline]
    fn at(position: GridPoint, yaw: f64) -> Self {
        Self { position, yaw }
    }

    #[inline]
    fn position(&self) -> GridPoint {
        self.position
    }

    #[inline]
    fn yaw(&self) -> f64 {
        self.yaw
    }
}

/// A [`GridPose`] as a transform, so that placing points takes no trigonometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridIsometry(Isometry2<f64>);

impl GridIsometry {
    /// The robot at `position`, turned by `rotation`.
    #[inline]
    pub fn new(position: GridPoint, rotation: UnitComplex<f64>) -> Self {
        Self(Isometry2::from_parts(position.0.into(), rotation))
    }

    /// The robot at `position`, facing along the unit vector `forward`.
    #[inline]
    pub fn facing(position: GridPoint, forward: Vector) -> Self {
        Self::new(position, UnitComplex::from_cos_sin_unchecked(forward.x, forward.y))
    }

    /// Where the robot's origin is.
    #[inline]
    pub fn position(&self) -> GridPoint {
        GridPoint(self.0.translation.vector)
    }

    /// What turns a direction in the robot's frame into the grid's.
    #[inline]
    pub fn rotation(&self) -> UnitComplex<f64> {
        self.0.rotation
    }

    /// The unit vector along the heading.
    #[inline]
    pub fn forward(&self) -> Vector {
        Vector::new(self.0.rotation.re, self.0.rotation.im)
    }

    /// A point of the robot's frame, in the grid's.
    #[inline]
    pub fn to_grid(&self, body: Point) -> GridPoint {
        GridPoint((self.0 * body).coords)
    }

    /// A point of the grid, in the robot's frame.
    #[inline]
    pub fn to_body(&self, grid: GridPoint) -> Point {
        self.0.inverse_transform_point(&grid.0.into())
    }
}
