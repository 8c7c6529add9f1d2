//! Whether a robot collides. This crate alone decides that.
//!
//! A [`Validator`] proves poses, motions and whole paths clear for a [`Footprint`], which is a disc
//! or a polygon. The planner, the smoother, escapes and the controller's guard all ask it.
//!
//! - [`Disc`] is its line of sight for a disc, which searches call directly.
//! - [`Lattice`] and [`Headings`] answer for many poses at once.
//! - [`Escape`] is the rule for leaving a start that is not clear.
//!
//! Everything is in grid coordinates: see [`clearway_map`].
//!
//! ```
//! use clearway_collision::{Footprint, Validator};
//! use clearway_esdf::{Outline, World};
//! use clearway_map::{Cells, GridPose, Map, Point, Pose, cost};
//!
//! let mut costs = ndarray::Array2::zeros((60, 60));
//! costs[[36, 36]] = cost::LETHAL;
//! let world = World::new(&Map::from_costs(costs, 0.05, Pose::default())?, false, 32);
//! let corners = [[0.5, 0.15], [-0.5, 0.15], [-0.5, -0.15], [0.5, -0.15]].map(Point::from);
//! let cart = Footprint::polygon(&Outline::new(&corners)?, world.frame(), Cells(10.0));
//! let validator = Validator::new(&world, &cart, Cells(0.0));
//! let (east, north) = (GridPose::new(30.0, 30.0, 0.0), GridPose::new(30.0, 30.0, 1.57));
//! assert!(validator.pose_is_clear(east) && validator.pose_is_clear(north));
//! assert!(!validator.motion_is_clear(east, north));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cover;
mod disc;
mod escape;
mod estimate;
mod footprint;
mod headings;
mod lattice;
mod layers;
mod path;
mod penetration;
mod risk;
mod squares;
mod sweep;
mod validator;

pub use cover::Circle;
pub use disc::{Disc, ESTIMATE_ERROR};
pub use escape::{Escape, Progress};
pub use estimate::{Estimate, shows_collision};
pub use footprint::Footprint;
pub use headings::Headings;
pub use lattice::{Lattice, Placement};
pub use path::Clearance;
pub use risk::risk;
pub use validator::Validator;
