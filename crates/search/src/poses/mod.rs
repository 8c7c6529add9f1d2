//! Searching with heading, for a robot of any shape on any drive.
//!
//! A disc as wide as the robot finds a reference path over [`Tiles`](crate::Tiles), and Hybrid A*
//! follows that from both ends. Where the body cannot go the disc's way, a search of the whole SE(2)
//! grid finds another or shows that there is none.

mod chain;
mod drivable;
mod flood;
mod goal_region;
mod grid;
mod guided;
mod hybrid;
mod job;
mod metric;
mod polish;
mod reference;
mod space;
mod tree;
mod turning;

use clearway_collision::{Headings, Validator};
use clearway_esdf::{Changes, World};
use clearway_map::{Cells, GridPoint, GridPose};
use clearway_motion::{Gear, Path, Steering};

use crate::{Failure, Scratch, Weights};
use chain::Chain;
pub use goal_region::GoalRegion;
use guided::LeadingDisc;
use job::Job;
use metric::PoseMetric;
use tree::Tree;

/// The least weight of the heuristic. Poses are too many to prove a route the cheapest.
const LEAST_HEURISTIC_WEIGHT: f64 = 1.7;
/// The clearance in cells that a path keeps if that is easily done, and the most of its ends' own.
const WARY_CLEARANCE: f64 = 1.0;
const WARY_SHARE: f64 = 0.7;
/// Ends with less clearance than this many cells cannot afford the guard against rounding.
const LEAST_GUARDED: f64 = 1e-3;
/// Turning moves are measured to this share of the ends' clearance, within these numbers of cells.
/// Finer proofs would pass moves that nobody wants, slowly.
const PRECISION_SHARE: f64 = 0.2;
const PRECISIONS: [f64; 2] = [1e-5, 0.04];
/// A tree files its poses in squares of this share of the robot's size.
const SQUARE_SIDE: f64 = 0.6;

/// One search with heading. The body must be clear at every pose given.
#[derive(Clone, Copy)]
pub struct PoseRequest<'a> {
    /// The poses at which the path may begin: at least one, all at one position.
    pub starts: &'a [GridPose],
    /// Those at which it may end, likewise.
    pub goals: &'a [GridPose],
    /// As [`Request::heuristic_weight`](crate::Request::heuristic_weight).
    pub heuristic_weight: f64,
    /// Asked every few microseconds whether to give up.
    pub stop: &'a dyn Fn() -> bool,
}

/// What a search with heading found.
#[derive(Clone, Debug, PartialEq)]
pub struct PoseRoute {
    /// A clear path. It stays clear with more poses on the drive's own
    /// [interpolation](clearway_motion::Kinematics::interpolation).
    pub path: Path<GridPose>,
    /// Where the last runs of Hybrid A* reached poses.
    pub expanded: Vec<GridPoint>,
}

/// What searches for one body on one drive share.
#[derive(Clone, Debug)]
pub struct PoseSearch {
    steering: Steering,
    weights: Weights,
    leader: LeadingDisc,
    headings: Headings,
}

impl PoseSearch {
    /// Prepares for searches with `validator`, whose world must then be given to every call.
    pub fn new(validator: Validator<'_>, steering: Steering, weights: Weights) -> Self {
        let leader = LeadingDisc::new(validator, &steering, weights);
        let headings = Headings::new(validator.footprint(), validator.margin());
        Self { steering, weights, leader, headings }
    }

    /// Takes in an update of `world`.
    pub fn update(&mut self, world: &World, changes: &Changes) {
        self.leader.update(world, changes);
    }

    /// What the clear `path` costs, as a length of plain travel.
    pub fn cost(&self, validator: Validator<'_>, path: &Path<GridPose>) -> Cells {
        Cells(self.metric(validator).cost_of([Gear::Spin; 2], path.moves()))
    }

    fn metric<'a>(&self, validator: Validator<'a>) -> PoseMetric<'a> {
        PoseMetric { validator, steering: self.steering, weights: self.weights }
    }

    fn job<'a>(&'a self, validator: Validator<'a>, request: &PoseRequest<'a>) -> Job<'a> {
        let ends = request.starts.iter().take(2).chain(request.goals.iter().take(2));
        let least = least_clearance(validator, ends);
        let validator = suited_to(validator, least);
        let wariness = Cells((WARY_SHARE * least).min(self.weights.clearance.0));
        Job {
            metric: self.metric(validator),
            wary: self.metric(validator.widened(wariness)),
            headings: &self.headings,
            heuristic_weight: request.heuristic_weight.max(LEAST_HEURISTIC_WEIGHT),
            stop: request.stop,
        }
    }

    fn trees(&self, roots: [&[GridPose]; 2]) -> [Tree; 2] {
        roots.map(|roots| Tree::new(roots, SQUARE_SIDE * self.steering.size))
    }

    /// Finds a path for the body that this was prepared for. If the drive reverses, it finds one
    /// wherever the body could slide through with a cell and a half to spare.
    ///
    /// # Errors
    /// If there is no path, none is found, or the request says to stop.
    pub fn search(
        &self,
        validator: Validator<'_>,
        request: &PoseRequest<'_>,
        scratch: &mut Scratch,
    ) -> Result<PoseRoute, Failure> {
        if request.starts.is_empty() || request.goals.is_empty() {
            return Err(Failure::NoPath);
        }
        let (job, mut trees) =
            (self.job(validator, request), self.trees([request.starts, request.goals]));
        let disc_weight = job.heuristic_weight / LEAST_HEURISTIC_WEIGHT;
        let mut chain = match self.leader.search(&job, disc_weight, &mut trees, scratch)? {
            Some(chain) => chain,
            None => grid::search(&job, &trees, scratch)?,
        };
        polish::polish(&job, &mut chain);
        let branches = trees.iter().flat_map(|tree| &tree.branches);
        let expanded = branches.map(|branch| branch.pose.position).collect();
        Ok(PoseRoute { path: job.metric.path_of(&chain), expanded })
    }

    /// As [`search`](Self::search), to the nearest pose of `region` that can be reached. The
    /// request's goals are ignored.
    ///
    /// # Errors
    /// If there is no such pose, none is found, or the request says to stop.
    pub fn search_near(
        &self,
        validator: Validator<'_>,
        request: &PoseRequest<'_>,
        region: GoalRegion<'_>,
        scratch: &mut Scratch,
    ) -> Result<PoseRoute, Failure> {
        let job = self.job(validator, &PoseRequest { goals: &[], ..*request });
        let mut space = job.space();
        let nearest = region.nearest_clear(&job, &mut space)?;
        match self.search(validator, &PoseRequest { goals: &[nearest], ..*request }, scratch) {
            Err(Failure::NoPath | Failure::NotFound) => {}
            result => return result,
        }
        let mut trees = self.trees([request.starts, &[nearest]]);
        self.leader.search_straight(&job, &mut trees, scratch)?;
        let reached = region.nearest_reached(&job, &mut space, &trees[0])?;
        self.search(validator, &PoseRequest { goals: &[reached], ..*request }, scratch)
    }
}

/// The cheapest clear way of at most three plain moves between two clear poses, if there is one.
/// `around` are the gears that the robot is in before and after it; [`Gear::Spin`] is at rest.
pub fn link(
    validator: Validator<'_>,
    steering: Steering,
    weights: Weights,
    [a, b]: [GridPose; 2],
    around: [Gear; 2],
) -> Option<Path<GridPose>> {
    let validator = suited_to(validator, least_clearance(validator, [a, b].iter()));
    let metric = PoseMetric { validator, steering, weights };
    Some(metric.path_of(&Chain::new(a, &metric.connect(around, a, b, f64::INFINITY)?)))
}

/// The least clearance at `ends`, or enough if that is more than a search keeps.
fn least_clearance<'a>(validator: Validator<'_>, ends: impl Iterator<Item = &'a GridPose>) -> f64 {
    let ample = Cells(WARY_CLEARANCE / WARY_SHARE);
    ends.fold(ample, |least, &pose| validator.clearance(pose, least)).0
}

/// `validator` for a search whose ends have `clearance`. Ends that all but touch take finer proofs
/// to leave.
fn suited_to(validator: Validator<'_>, clearance: f64) -> Validator<'_> {
    let validator = if clearance > LEAST_GUARDED { validator.guarded() } else { validator };
    validator
        .with_precision(Cells((PRECISION_SHARE * clearance).clamp(PRECISIONS[0], PRECISIONS[1])))
}
