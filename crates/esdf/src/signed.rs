//! The exact signed distance field, in metres.

mod many;

use clearway_map::{Frame, GridPoint, Map, Point, Pose, Vector};
use ndarray::Array2;

use crate::field::bilinear;
use crate::{Obstacles, uncapped};

/// The distance to the nearest obstacle, negative inside obstacles and off the map, with no cap.
///
/// It is exact at cell corners and bilinear between them, where it can overstate by 0.15 cell; so
/// it serves optimisers and controllers, and the crate `clearway-collision` serves proofs.
///
/// ```
/// use clearway_map::{Map, Point, Pose};
///
/// let map = Map::from_costs(ndarray::Array2::zeros((100, 100)), 0.1, Pose::default())?;
/// let field = clearway_esdf::SignedField::new(&map, false);
/// assert!((field.distance(Point::new(2.0, 5.0)) - 2.0).abs() < 1e-6);
/// assert!((field.gradient(Point::new(2.0, 5.0)).x - 1.0).abs() < 1e-6);
/// # Ok::<(), clearway_map::MapError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SignedField {
    frame: Frame,
    metres: Array2<f32>,
}

impl SignedField {
    /// The field of `map`. Unknown cells are obstacles unless `allow_unknown`.
    pub fn new(map: &Map, allow_unknown: bool) -> Self {
        let frame = *map.frame();
        let metres =
            uncapped::transform(&Obstacles::of(map, allow_unknown), frame.resolution() as f32);
        Self { frame, metres }
    }

    /// The map's frame.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The distances at cell corners, indexed `[row, col]`: one more each way than there are cells.
    pub fn corner_values(&self) -> &Array2<f32> {
        &self.metres
    }

    /// The distance at a world point.
    #[inline]
    pub fn distance(&self, world: Point) -> f64 {
        self.distance_in_grid(self.frame.to_grid(world))
    }

    #[inline]
    fn distance_in_grid(&self, grid: GridPoint) -> f64 {
        let value = bilinear(&self.metres, grid).0;
        if self.frame.covers(grid) {
            return value;
        }
        let size = GridPoint::new(self.frame.cols() as f64, self.frame.rows() as f64);
        value - (grid - grid.sup(&GridPoint::default()).inf(&size)).norm() * self.frame.resolution()
    }

    /// The gradient at a world point along the world's axes, by central differences over one cell.
    #[inline]
    pub fn gradient(&self, world: Point) -> Vector {
        let grid = self.frame.to_grid(world);
        let change =
            |half: Vector| self.distance_in_grid(grid + half) - self.distance_in_grid(grid - half);
        let slope = Vector::new(change(Vector::new(0.5, 0.0)), change(Vector::new(0.0, 0.5)));
        self.frame.direction_to_world(slope / self.frame.resolution())
    }

    /// The distance and the gradient at `point`, both given in the frame of a robot at `robot`.
    pub fn in_robot_frame(&self, robot: Pose, point: Point) -> (f64, Vector) {
        let placement = robot.isometry();
        let world = placement * point;
        (self.distance(world), placement.inverse_transform_vector(&self.gradient(world)))
    }
}
