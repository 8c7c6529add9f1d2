//! What the smoother is given.

use clearway_collision::Validator;
use clearway_map::Cells;
use clearway_motion::Kinematics;

/// A polygon grazes within this many cells of its margin.
const GRAZE: f64 = 0.6;

/// Smooths paths for one robot. See the [crate's example](crate).
#[derive(Clone, Copy)]
pub struct Smoother<'a> {
    /// The robot in its world, with its margin.
    pub validator: Validator<'a>,
    /// Its drive.
    pub kinematics: Kinematics,
    /// What is minimised.
    pub weights: Weights,
    /// The clearance to keep where the passage allows it.
    pub clearance: Cells,
    /// The greatest distance between two poses of the result.
    pub spacing: Cells,
    /// The most iterations of L-BFGS on one curve.
    pub iterations: usize,
    /// Asked every few microseconds whether to give up. The rest is then only subdivided.
    pub stop: &'a dyn Fn() -> bool,
}

impl<'a> Smoother<'a> {
    /// The robot with so much more margin that what is clear for it does not graze.
    pub(crate) fn wary(&self) -> Validator<'a> {
        self.validator.guarded().widened(Cells(GRAZE.min(self.clearance.0)))
    }
}

/// The weights of the smoother's terms, each summed along the path and relative to its length.
///
/// Distances within them count in a unit that follows the robot's size and its preferred clearance,
/// so the same weights suit any robot and map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// Of the squared distance from the input.
    pub fidelity: f64,
    /// Of the inverse distance to obstacles, which falls to 0 at the preferred clearance.
    pub obstacle: f64,
    /// Of the squared curvature.
    pub curvature: f64,
    /// Of the map's soft costs, which run from 0 to 1.
    pub cost: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self { fidelity: 0.01, obstacle: 2.0, curvature: 0.4, cost: 2.0 }
    }
}

/// What smoothing must keep of a path, beyond the positions of its ends and via points.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "each is independent of the others")]
pub struct Fixed {
    /// The yaw at the start.
    pub start_yaw: bool,
    /// The yaw at each via point. Those that are not listed are free.
    pub via_yaws: Vec<bool>,
    /// A stop at each via point, so that no curve need pass through it.
    pub via_stops: bool,
    /// The yaw at the goal.
    pub goal_yaw: bool,
    /// Its loops, and every place where it doubles back. A searched path has no such meaning: a disc's
    /// may double back round the end of a wall, which is no reason to stop.
    pub shape: bool,
}
