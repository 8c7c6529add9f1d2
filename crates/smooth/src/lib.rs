//! Turns a clear polyline into a smooth one that is still clear.
//!
//! A cubic B-spline is laid along the input, and L-BFGS moves its control points sideways to
//! minimise length, closeness to obstacles, curvature and distance from the input. The spline is
//! then sampled and proved clear; a stretch that fails is blended back onto the input.
//! [`PoseSmoother`] does the like for a polygon, with its heading.
//! Everything is in grid coordinates: see [`clearway_map`].
//!
//! ```
//! use clearway_esdf::{Disc, World};
//! use clearway_map::{Map, Point, Pose};
//! use clearway_smooth::{Smoother, Weights};
//!
//! let map = Map::from_costs(ndarray::Array2::zeros((100, 100)), 0.05, Pose::default())?;
//! let world = World::new(&map, false, 32);
//! let disc = Disc::new(&world, 4.0);
//! let smoother = Smoother { disc, weights: Weights::default(), clearance: 10.0, spacing: 1.0, iterations: 20 };
//! let corner = [Point::new(20.0, 20.0), Point::new(80.0, 20.0), Point::new(80.0, 80.0)];
//! let curve = smoother.smooth(&corner);
//! assert!(disc.polyline_is_clear(&curve.points) && curve.points.len() > 80);
//! # Ok::<(), clearway_map::MapError>(())
//! ```

mod banded;
mod curve;
mod guide;
mod lbfgs;
mod objective;
mod poses;
mod smoother;
mod spline;

pub use curve::Curve;
pub use objective::Weights;
pub use poses::PoseSmoother;
pub use smoother::Smoother;
