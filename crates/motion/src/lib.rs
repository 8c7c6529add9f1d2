//! How a robot moves: its poses, its drive, and paths that know their gears and stops.
//!
//! This crate alone knows what a drive can do. [`Kinematics`] says whether a motion obeys it, and
//! [`Steering`] lists its moves, their costs and the ways to join two poses. Nothing here knows of
//! obstacles.
//!
//! ```
//! use clearway_motion::{Drive, Gear, Kinematics, Pose, StopKind};
//!
//! let forwards_only = Kinematics { drive: Drive::Differential, reverses: false };
//! let there_and_back = [0.0, 2.0, 1.0].map(|x| Pose::new(x, 0.0, 0.0));
//! let (path, violation) = forwards_only.classify(there_and_back.to_vec());
//! assert_eq!(path.gears(), [Gear::Forward, Gear::Reverse]);
//! assert_eq!(path.stops()[0].kind, StopKind::Reverse);
//! assert_eq!(violation.unwrap().index, 1);
//! ```

mod drive;
mod follow;
pub mod geometry;
mod path;
mod pose;
mod projection;
mod rules;
pub mod simd;
mod steering;
mod stops;

pub use drive::{Drive, Gear, Interpolation, Kinematics, Move};
pub use follow::{blended, facing_along};
pub use path::Path;
pub use pose::{PlanarPose, Point, Pose, Position, STILL, Vector, rotation, wrap_angle};
pub use projection::{Projection, nearest_on_path};
pub use rules::{Rule, Step, Violation};
pub use steering::{Aim, Link, Nudge, Primitive, Steering};
pub use stops::{PAUSE, Run, Stop, StopKind, without_stray_repeats};
