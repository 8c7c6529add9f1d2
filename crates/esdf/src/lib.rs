//! How far is the robot from obstacles? This crate alone decides what collides.
//!
//! An obstacle is the whole square of a blocked cell, and all that lies outside the map.
//!
//! - [`SignedField`] is the exact signed distance, in metres, for callers' own optimisers.
//! - [`World`] holds what planning needs: a [`Field`] that is exact up to a reach and cheap to
//!   update, and the soft costs.
//! - [`Disc`] proves points, segments and polylines clear for a round robot.
//! - [`Body`] proves poses and motions clear for any [`Outline`], whose own field is a [`BodyField`].
//!
//! All but [`SignedField`] and [`BodyField`] work in grid coordinates: see [`clearway_map`].
//!
//! ```
//! use clearway_esdf::{Disc, World};
//! use clearway_map::{Map, Point, Pose, cost};
//!
//! let mut costs = ndarray::Array2::zeros((40, 40));
//! costs[[20, 20]] = cost::LETHAL;
//! let world = World::new(&Map::from_costs(costs, 0.05, Pose::default())?, false, 32);
//! let disc = Disc::new(&world, 4.0);
//! assert!(disc.segment_is_clear(Point::new(5.0, 15.0), Point::new(35.0, 15.0)));
//! assert!(!disc.segment_is_clear(Point::new(5.0, 17.0), Point::new(35.0, 17.0)));
//! # Ok::<(), clearway_map::MapError>(())
//! ```

mod bits;
mod body;
mod corners;
mod disc;
mod escape;
mod exact;
mod field;
mod lattice;
mod obstacles;
mod polyline;
mod risk;
mod signed;
mod simd;
mod transform;
mod uncapped;
mod world;

pub use bits::BitGrid;
pub use body::{
    Body, BodyField, Circle, Gap, Headings, Outline, OutlineError, Shape, Stance, Track,
};
pub use disc::Disc;
pub use exact::Nearest;
pub use field::Field;
pub use lattice::{Lattice, Placement};
pub use obstacles::Obstacles;
pub use polyline::Clearance;
pub use risk::risk;
pub use signed::SignedField;
pub use simd::simd_level;
pub use world::World;
