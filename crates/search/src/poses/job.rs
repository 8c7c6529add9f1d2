//! One search with heading, while it is under way.

use clearway_collision::Headings;

use super::metric::PoseMetric;
use super::space::Space;
use crate::Failure;

pub(super) struct Job<'a> {
    pub metric: PoseMetric<'a>,
    /// The same with a wider margin, which is tried first so that paths graze nothing needlessly.
    pub wary: PoseMetric<'a>,
    pub headings: &'a Headings,
    pub heuristic_weight: f64,
    pub stop: &'a dyn Fn() -> bool,
}

impl<'a> Job<'a> {
    /// Fails once the caller has said to stop.
    pub(super) fn go_on(&self) -> Result<(), Failure> {
        if (self.stop)() { Err(Failure::Stopped) } else { Ok(()) }
    }

    /// The lattice of poses, none of which is worked out yet.
    pub(super) fn space(&self) -> Space<'a> {
        Space::new(self.headings, self.metric.validator)
    }
}
