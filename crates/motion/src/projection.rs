//! Where on a path a robot is.

use crate::geometry::fraction_along;
use crate::{PlanarPose, wrap_angle};

/// A place on a path, and how far a pose is from it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Projection {
    /// The index of the move that it lies on.
    pub index: usize,
    /// How far through that move it lies, from 0 to 1.
    pub fraction: f64,
    /// The distance from the pose, its heading's error included.
    pub distance: f64,
}

/// The place nearest to `pose` on a path, which is given as the two ends of each move.
///
/// A radian off the path's heading counts as `lever` off the path. A path may cross itself, and the
/// earlier pass is the one being driven: so the first place within `tie` of the nearest wins.
pub fn nearest_on_path<P: PlanarPose>(
    moves: impl Iterator<Item = [P; 2]> + Clone,
    pose: P,
    lever: f64,
    tie: f64,
) -> Option<Projection> {
    let places = moves.enumerate().map(|(index, [a, b])| {
        let (turn, error) = (wrap_angle(b.yaw() - a.yaw()), wrap_angle(pose.yaw() - a.yaw()));
        let fraction = if a.is_at(b) && turn != 0.0 {
            (error / turn).clamp(0.0, 1.0)
        } else {
            fraction_along(pose.position(), a.position(), b.position())
        };
        let offset = (a.chord_to(pose) - a.chord_to(b) * fraction).norm();
        let distance = offset + lever * wrap_angle(error - fraction * turn).abs();
        Projection { index, fraction, distance }
    });
    let least = places.clone().map(|place| place.distance).fold(f64::INFINITY, f64::min);
    { places }.find(|place| place.distance <= least + tie)
}
