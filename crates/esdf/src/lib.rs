//! Distance fields: of the map, and of the robot.
//!
//! An obstacle is the whole square of a blocked cell, and all that lies outside the map.
//!
//! - [`World`] holds what planning needs, in grid coordinates: a [`Field`] that is exact up to a
//!   reach and cheap to update, and the soft costs.
//! - [`BodyField`] is the distance to a robot's [`Outline`], in the robot's own frame.
//! - [`SignedField`] is the exact signed distance, in metres, for callers' own optimisers.
//!
//! Whether a robot collides is for the crate `clearway-collision` to say.
//!
//! ```
//! use clearway_esdf::World;
//! use clearway_map::{GridPoint, Map, Pose, cost};
//!
//! let mut costs = ndarray::Array2::zeros((40, 40));
//! costs[[20, 20]] = cost::LETHAL;
//! let world = World::new(&Map::from_costs(costs, 0.05, Pose::default())?, false, 32);
//! assert_eq!(world.field().lower_bound(GridPoint::new(17.0, 16.0)), 5.0);
//! # Ok::<(), clearway_map::MapError>(())
//! ```

mod bits;
mod body_field;
mod corners;
mod deflation;
mod exact;
mod field;
mod obstacles;
mod outline;
mod signed;
mod soft_costs;
mod transform;
mod uncapped;
mod world;

pub use bits::{BitGrid, low_bits};
pub use body_field::BodyField;
pub use deflation::inflated_cells;
pub use exact::{Nearest, floor};
pub use field::Field;
pub use obstacles::Obstacles;
pub use outline::{Outline, OutlineError};
pub use signed::SignedField;
pub use world::{Changes, World};
