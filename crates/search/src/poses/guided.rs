//! Finding a reference path for Hybrid A*, and running that along it from both ends.

use clearway_collision::{Disc, Validator};
use clearway_esdf::{Changes, World};
use clearway_map::{Cells, GridPoint, Point, Window};
use clearway_motion::Steering;

use super::chain::Chain;
use super::hybrid::{Effort, HybridAStar};
use super::job::Job;
use super::reference::Reference;
use super::tree::Tree;
use crate::{Failure, Metric, Request, Scratch, Tiles, Weights};

/// The searches that are tried from either end: a quick one that keeps clear of obstacles, and then
/// a finer and more patient one.
const EFFORTS: [Effort; 2] = [
    Effort { patience: 60, scale: 1.0, is_wary: true },
    Effort { patience: 400, scale: 0.6, is_wary: false },
];
/// The largest circle in the body leads if it is at least this share of the body's width...
const FULL_WIDTH: f64 = 0.85;
/// ...and otherwise, as for a fork, a disc of this share of the width on the body's middle line.
const NOMINAL_WIDTH: f64 = 0.95;
/// That disc prefers at least this share of the robot's size as clearance, since the body needs
/// more than it does to turn.
const TURNING_CLEARANCE: f64 = 0.4;
/// The reference path is marked every so much of the robot's size.
const MARK_SPACING: f64 = 0.15;
/// A place for the disc is looked for at most this many cells from an end where it does not fit.
const FURTHEST_ENTRY: f64 = 64.0;

/// A disc about as wide as the robot, and its tiles. Its routes are the reference paths.
#[derive(Clone, Debug)]
pub(super) struct LeadingDisc {
    /// Its centre in the robot's frame.
    anchor: Point,
    /// Its radius, with the margin.
    radius: Cells,
    /// Whether the body holds it, and so goes nowhere that it does not.
    is_inscribed: bool,
    weights: Weights,
    tiles: Tiles,
}

impl LeadingDisc {
    pub(super) fn new(validator: Validator<'_>, steering: &Steering, weights: Weights) -> Self {
        let (inner, (size, middle)) =
            (validator.footprint().inscribed_circle(), validator.footprint().bounding_box());
        let half_width = 0.5 * if steering.kinematics.slides() { size.min() } else { size.y };
        let is_inscribed = inner.radius >= FULL_WIDTH * half_width;
        let (anchor, radius) = if is_inscribed {
            (inner.centre, inner.radius)
        } else {
            let nearest_origin = 0f64.clamp(middle.x - 0.5 * size.x, middle.x + 0.5 * size.x);
            (Point::new(nearest_origin, middle.y), NOMINAL_WIDTH * half_width)
        };
        let clearance = Cells(weights.clearance.0.max(TURNING_CLEARANCE * steering.size));
        let weights = Weights { risk: weights.risk.max(weights.length), clearance, ..weights };
        let radius = Cells(radius + validator.margin().0);
        let tiles = Tiles::new(&Metric::new(Disc::new(validator.world(), radius), weights));
        Self { anchor, radius, is_inscribed, weights, tiles }
    }

    fn metric<'a>(&self, world: &'a World) -> Metric<'a> {
        Metric::new(Disc::new(world, self.radius), self.weights)
    }

    pub(super) fn update(&mut self, world: &World, changes: &Changes) {
        self.tiles.update(&self.metric(world), changes);
    }

    /// A way between the roots of `trees`, along the disc's route. Without one, the trees keep what
    /// was reached. `heuristic_weight` is that of the disc's search.
    pub(super) fn search(
        &self,
        job: &Job<'_>,
        heuristic_weight: f64,
        trees: &mut [Tree; 2],
        scratch: &mut Scratch,
    ) -> Result<Option<Chain>, Failure> {
        let route = self.route(job, heuristic_weight, trees, scratch)?;
        route.map_or(Ok(None), |route| self.follow(job, &route, &EFFORTS, trees, scratch))
    }

    /// A short search along the straight line, which at least gets out of tight ends.
    pub(super) fn search_straight(
        &self,
        job: &Job<'_>,
        trees: &mut [Tree; 2],
        scratch: &mut Scratch,
    ) -> Result<Option<Chain>, Failure> {
        self.follow(job, &self.centres(trees), &EFFORTS[..1], trees, scratch)
    }

    /// Where the disc is at the first root of each tree.
    fn centres(&self, trees: &[Tree; 2]) -> [GridPoint; 2] {
        trees.each_ref().map(|tree| tree.branches[0].at.to_grid(self.anchor))
    }

    fn follow(
        &self,
        job: &Job<'_>,
        line: &[GridPoint],
        efforts: &[Effort],
        trees: &mut [Tree; 2],
        scratch: &mut Scratch,
    ) -> Result<Option<Chain>, Failure> {
        let spacing = MARK_SPACING * job.metric.steering.size;
        let forwards = Reference::new(&self.metric(job.metric.validator.world()), line, spacing);
        let backwards = forwards.reversed();
        // It is easier to leave a tight place than to aim for it.
        let [start, goal] = trees.each_ref().map(|tree| job.metric.clearance(&tree.branches[0].at));
        *trees = trees.each_ref().map(Tree::pruned);
        for &effort in efforts {
            for from_goal in [goal < start, goal >= start] {
                let mut metric = if effort.is_wary { job.wary } else { job.metric };
                metric.steering.from_goal = from_goal;
                let reference = if from_goal { &backwards } else { &forwards };
                let [first, second] = &mut *trees;
                let (tree, other) = if from_goal { (second, first) } else { (first, second) };
                let search = HybridAStar { metric, reference, anchor: self.anchor, effort };
                if let Some(chain) = search.run(job, tree, other, scratch)? {
                    return Ok(Some(if from_goal { chain.reversed() } else { chain }));
                }
            }
        }
        Ok(None)
    }

    /// The disc's route between the trees' roots. Fails if the lack of one shows that the body has
    /// none.
    fn route(
        &self,
        job: &Job<'_>,
        heuristic_weight: f64,
        trees: &[Tree; 2],
        scratch: &mut Scratch,
    ) -> Result<Option<Vec<GridPoint>>, Failure> {
        let (world, centres) = (job.metric.validator.world(), self.centres(trees));
        let (metric, reach) = (self.metric(world), job.metric.steering.size.min(FURTHEST_ENTRY));
        let [Some(start), Some(goal)] = centres.map(|centre| self.entry(&metric, centre, reach))
        else {
            return Ok(None);
        };
        let request = Request { start, goal, heuristic_weight, record: false, stop: job.stop };
        // A disc off the origin is elsewhere at another root, and is not bound by cells of cost 253.
        let is_everywhere = self.anchor == Point::origin()
            || (world.origin_field().is_none() && trees.iter().all(|tree| tree.roots == 1));
        let is_binding = self.is_inscribed && [start, goal] == centres && is_everywhere;
        match self.tiles.search(&metric, &request, scratch) {
            Ok(mut route) => {
                metric.shortcut(&mut route.points, job.stop);
                route.points.insert(0, centres[0]);
                route.points.push(centres[1]);
                route.points.dedup();
                Ok(Some(route.points))
            }
            Err(Failure::NoPath) if !is_binding => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    /// `point` if the disc can set out from there, or else the nearest within `reach` that it can.
    fn entry(&self, metric: &Metric<'_>, point: GridPoint, reach: f64) -> Option<GridPoint> {
        let (lattice, disc) = (self.tiles.lattice(), metric.disc());
        if disc.point_is_clear(point)
            && crate::route::entries(lattice, disc, point).next().is_some()
        {
            return Some(point);
        }
        let fits = lattice.fits();
        let around =
            Window::around(lattice.nearest(point), reach as usize, fits.cols(), fits.rows());
        let points =
            around.cells().filter(|at| fits.get(at.col, at.row)).map(|at| lattice.point(at));
        points.min_by(|&a, &b| (a - point).norm_squared().total_cmp(&(b - point).norm_squared()))
    }
}
