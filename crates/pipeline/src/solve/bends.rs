//! Which path a plan's bends are counted on.

use clearway_map::{GridPose, Pose};

use super::{Route, Solver, Source};
use crate::measure::turns;

impl Solver<'_> {
    /// The bends of a searched `route`. The corners of any other mean nothing, so it has those of
    /// the `path` that it became.
    pub(super) fn bends(&self, route: &Route, path: &[Pose]) -> u64 {
        if route.source == Source::Searched {
            return turns(route.path.poses(), self.validator.reach());
        }
        let frame = self.frame();
        let path: Vec<GridPose> = path.iter().map(|&pose| frame.pose_to_grid(pose)).collect();
        turns(&path, self.validator.reach())
    }
}
