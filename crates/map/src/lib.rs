//! Grids of costs, and the frame between their cells and metres.
//!
//! Two coordinate systems appear throughout clearway. *World* coordinates are metres in the map's
//! frame. *Grid* coordinates count cells from the outer corner of cell (0, 0), so that cell
//! (`col`, `row`) is the square from (`col`, `row`) to (`col` + 1, `row` + 1). They have types of
//! their own ([`GridPoint`], [`GridPose`], [`Cells`]), and only a [`Frame`] converts.

mod cells;
pub mod cost;
mod difference;
mod error;
mod file;
mod frame;
mod grid;
mod inflation;
mod keepout;
mod shift;
pub mod text;
mod threshold;

pub use cells::{Cells, GridIsometry, GridPoint, GridPose};
pub use clearway_motion::{Point, Pose, Vector};
pub use error::{FileError, MapError};
pub use file::image_of;
pub use frame::{Cell, Frame, Window};
pub use grid::Map;
pub use inflation::Inflation;
pub use shift::shifted;
