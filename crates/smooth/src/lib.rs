//! Turns a clear path into a smooth one that is still clear, for a robot of any shape.
//!
//! The path is cut where the robot must stop. A cubic B-spline is laid along each stretch, and
//! L-BFGS moves its control points sideways to minimise a list of cost terms. Where the curve is not
//! clear, or grazes an obstacle, it gets more knots and is optimised again; where that does not
//! help, the stretch is cut in two. Everything is in grid coordinates: see [`clearway_map`].
//!
//! ```
//! use clearway_collision::{Footprint, Validator};
//! use clearway_esdf::World;
//! use clearway_map::{Cells, GridPoint, Map, Pose};
//! use clearway_motion::{Drive, Kinematics};
//! use clearway_smooth::{Fixed, Smoother, Weights};
//!
//! let map = Map::from_costs(ndarray::Array2::zeros((100, 100)), 0.05, Pose::default())?;
//! let (world, disc) = (World::new(&map, false, 32), Footprint::disc(Cells(4.0)));
//! let kinematics = Kinematics { drive: Drive::Differential, reverses: false };
//! let smoother = Smoother {
//!     validator: Validator::new(&world, &disc, Cells(0.0)),
//!     kinematics,
//!     weights: Weights::default(),
//!     clearance: Cells(10.0),
//!     spacing: Cells(1.0),
//!     iterations: 20,
//!     stop: &|| false,
//! };
//! let corner = [[20.0, 20.0], [80.0, 20.0], [80.0, 80.0]].map(|[x, y]| GridPoint::new(x, y));
//! let rough = kinematics.follow(&corner, None, &[]);
//! let smooth = smoother.smooth(&rough, &Fixed::default()).path;
//! assert!(rough.stops().len() == 1 && smooth.stops().is_empty());
//! # Ok::<(), clearway_map::MapError>(())
//! ```

mod banded;
mod config;
mod curve;
mod defects;
mod lbfgs;
mod reference;
mod scale;
mod smoother;
mod spline;
mod stretch;
mod terms;

pub use config::{Fixed, Smoother, Weights};
pub use smoother::Smoothed;
