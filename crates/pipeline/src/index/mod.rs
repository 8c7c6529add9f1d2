//! The search's index: the one part of planning that depends on the robot's shape.
//!
//! A disc is searched for over positions, and its drive then follows the line. A polygon is searched
//! for over poses.

mod disc;
mod interface;
mod nearest;
mod polygon;

use clearway_collision::Validator;
pub(crate) use interface::{Index, Place, steering};

use crate::{Scene, Settings};

/// Prepares the index that suits the robot of `scene`.
pub(crate) fn new(scene: &Scene, settings: &Settings) -> Box<dyn Index> {
    let (validator, steering) = (Validator::from(scene), steering(scene, settings));
    match validator.disc() {
        Some(disc) => Box::new(disc::DiscIndex::new(disc, steering.kinematics, settings)),
        None => Box::new(polygon::PolygonIndex::new(validator, steering, settings)),
    }
}
