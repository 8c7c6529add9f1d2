//! Searching with heading, for a robot of any shape.
//!
//! A disc as wide as the robot finds a route over [`Tiles`], and poses made on demand follow it from
//! both ends. Where the body cannot go the disc's way, a search of every pose finds another or shows
//! that there is none.

mod chain;
mod flood;
mod follow;
mod lead;
mod near;
mod quick;
mod space;
mod steer;
mod thorough;
mod tree;
mod turning;

use clearway_esdf::{Body, Disc, Headings, Track, World};
use clearway_map::{Point, Pose, Window};

use crate::{Failure, Metric, Scratch, Tiles, Weights};

use near::Wish;
use space::Space;
use steer::Steering;
use tree::Tree;

/// The least weight of the heuristic. Poses are too many to prove a route the cheapest.
const GREED: f64 = 1.7;
/// The cells of room that a path keeps beyond the margin if that is easily done.
const ROOM: f64 = 1.0;
/// The most that one move of a result turns.
const SHARPEST_MOVE: f64 = 0.25;

/// How a body may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mobility {
    /// Forwards along its heading, and turning on the spot.
    Forwards,
    /// Backwards too, at a higher price.
    Reversing,
    /// In any direction.
    Omni,
}

/// One search with heading. The body must be clear at every pose given.
#[derive(Clone, Copy)]
pub struct PoseRequest<'a> {
    /// The poses at which the path may begin: at least one, all at one position.
    pub starts: &'a [Pose],
    /// Those at which it may end, likewise.
    pub goals: &'a [Pose],
    /// As [`Request::greed`](crate::Request::greed).
    pub greed: f64,
    /// Asked every few microseconds whether to give up.
    pub stop: &'a dyn Fn() -> bool,
}

/// A path along which the body is clear.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PoseRoute {
    /// Its poses, at most 0.25 rad apart. A differential drive is clear on the
    /// [arcs](clearway_esdf::Track::Arc) between them too.
    pub poses: Vec<Pose>,
    /// Where the last quick searches reached poses.
    pub expanded: Vec<Point>,
}

/// What searches for one body on one drive share.
#[derive(Clone, Debug)]
pub struct Poses {
    mobility: Mobility,
    weights: Weights,
    /// The disc that leads: its centre in the robot's frame, and its radius with the margin.
    anchor: Point,
    radius: f64,
    /// Whether the body holds that disc, and so goes nowhere that it does not.
    holds_disc: bool,
    size: f64,
    tiles: Tiles,
    headings: Headings,
}

/// One search under way.
struct Job<'a> {
    poses: &'a Poses,
    steering: Steering<'a>,
    /// The same with a wider margin, which is tried first so that paths graze nothing needlessly.
    roomy: Steering<'a>,
    request: PoseRequest<'a>,
}

impl Job<'_> {
    fn go_on(&self) -> Result<(), Failure> {
        if (self.request.stop)() { Err(Failure::Stopped) } else { Ok(()) }
    }
}

impl Poses {
    /// Prepares for searches in the world of `body`.
    pub fn new(body: Body<'_>, mobility: Mobility, weights: Weights) -> Self {
        let (shape, inner) = (body.shape(), body.shape().inner_circle());
        let (low, high) = shape.outline().bounds();
        let half_width =
            0.5 * if mobility == Mobility::Omni { (high - low).min() } else { high.y - low.y };
        let holds_disc = inner.radius >= 0.85 * half_width;
        let (anchor, radius) = if holds_disc {
            (inner.centre, inner.radius)
        } else {
            (Point::new(0f64.clamp(low.x, high.x), 0.5 * (low.y + high.y)), 0.95 * half_width)
        };
        let (radius, size) = (radius + body.margin(), shape.bounding_radius().max(2.0));
        let tiles = Tiles::new(&lead_metric(body.world(), radius, size, weights));
        let headings = Headings::new(shape, body.margin());
        Self { mobility, weights, anchor, radius, holds_disc, size, tiles, headings }
    }

    /// Takes in an edit of `cells` in `world`.
    pub fn refresh(&mut self, world: &World, cells: &Window) {
        self.tiles.refresh(&self.metric(world), cells);
    }

    /// Takes in a shift of `world` by whole columns and rows.
    pub fn shift(&mut self, world: &World, shift: [isize; 2]) {
        self.tiles.shift(&self.metric(world), shift);
    }

    /// What the clear `path` costs, in cells of plain length.
    pub fn cost(&self, body: Body<'_>, path: &[Pose]) -> f64 {
        let poses = Track::unwrapped(path);
        self.steering(body).price_of([0, 0], poses[0], &poses[1..])
    }

    fn steering<'a>(&self, body: Body<'a>) -> Steering<'a> {
        Steering { body, mobility: self.mobility, weights: self.weights, sense: 1, size: self.size }
    }

    fn metric<'a>(&self, world: &'a World) -> Metric<'a> {
        lead_metric(world, self.radius, self.size, self.weights)
    }

    fn job<'a>(&'a self, body: Body<'a>, request: &PoseRequest<'a>) -> Job<'a> {
        // Ends that are all but touching take finer proofs to leave, and cannot afford the guard.
        let ends = [request.starts, request.goals].map(|poses| {
            let gaps = poses
                .iter()
                .map(|&pose| body.distance(pose, body.margin() + 2.0 * ROOM) - body.margin());
            gaps.take(2).fold(2.0 * ROOM, f64::min)
        });
        let gap = ends[0].min(ends[1]);
        let body = if gap > 1e-3 { body.guarded() } else { body }
            .with_precision((0.2 * gap).clamp(1e-5, 0.04));
        let room = ROOM.min(0.7 * gap).min(self.weights.clearance);
        let (steering, roomy) = (self.steering(body), self.steering(body.widened(room)));
        Job {
            poses: self,
            steering,
            roomy,
            request: PoseRequest { greed: request.greed.max(GREED), ..*request },
        }
    }

    /// Finds a path for the body that this was prepared for. Unless the drive goes forwards only,
    /// it finds one wherever the body could slide through with a cell and a half to spare.
    ///
    /// # Errors
    /// If there is no path, or the request says to stop.
    pub fn search(
        &self,
        body: Body<'_>,
        request: &PoseRequest<'_>,
        scratch: &mut Scratch,
    ) -> Result<PoseRoute, Failure> {
        if request.starts.is_empty() || request.goals.is_empty() {
            return Err(Failure::NoPath);
        }
        let job = self.job(body, request);
        let mut trees =
            [request.starts, request.goals].map(|roots| Tree::new(roots, 0.6 * self.size));
        let mut path = match self.search_quickly(&job, &mut trees, scratch)? {
            Some(path) => path,
            None => {
                self.retrace(&job, thorough::search(&job, &trees, scratch)?, &mut trees, scratch)
            }
        };
        let is_roomy = job.roomy.passes(path[0], &path[1..]);
        chain::drop_stops(
            if is_roomy { &job.roomy } else { &job.steering },
            &mut path,
            request.stop,
        );
        let branches = trees.iter().flat_map(|tree| &tree.branches);
        Ok(PoseRoute {
            poses: laid(&job.steering, &path),
            expanded: branches.map(|b| b.stance.position).collect(),
        })
    }

    /// As [`search`](Self::search), to the pose nearest to `point` and within `tolerance` that can
    /// be reached. It has one of `yaws`, or any if that is empty. The request's goals are ignored.
    ///
    /// # Errors
    /// If there is no such pose, or the request says to stop.
    pub fn search_near(
        &self,
        body: Body<'_>,
        request: &PoseRequest<'_>,
        (point, yaws, tolerance): (Point, &[f64], f64),
        scratch: &mut Scratch,
    ) -> Result<PoseRoute, Failure> {
        let (job, wish) = (
            self.job(body, &PoseRequest { goals: &[], ..*request }),
            Wish { point, yaws, tolerance },
        );
        let mut space = Space::new(&self.headings, job.steering.body);
        let nearest = wish.nearest_clear(&job, &mut space)?;
        match self.search(body, &PoseRequest { goals: &[nearest], ..*request }, scratch) {
            Err(Failure::NoPath) => {}
            result => return result,
        }
        let mut trees = [request.starts, &[nearest]].map(|roots| Tree::new(roots, self.size));
        self.search_straight(&job, &mut trees, scratch)?;
        let reached = wish.nearest_reached(&job, &mut space, &trees[0])?;
        self.search(body, &PoseRequest { goals: &[reached], ..*request }, scratch)
    }

    /// The cheapest clear way from `a` to `b` of at most three plain moves, if there is one.
    pub fn link(&self, body: Body<'_>, a: Pose, b: Pose) -> Option<Vec<Pose>> {
        let (starts, goals) = (&[a], &[b]);
        let steering =
            self.job(body, &PoseRequest { starts, goals, greed: 1.0, stop: &|| false }).steering;
        let ([first, second, third], mut path) =
            (steering.connect([0, 0], a, b, f64::INFINITY)?, Vec::new());
        steer::append(&mut path, &[a, first, second, third]);
        Some(laid(&steering, &path))
    }
}

/// The leading disc always prefers some room, since the body needs more than it does to turn.
fn lead_metric(world: &World, radius: f64, size: f64, weights: Weights) -> Metric<'_> {
    let (clearance, risk) = (weights.clearance.max(0.4 * size), weights.risk.max(weights.length));
    Metric::new(Disc::new(world, radius), Weights { risk, clearance, ..weights })
}

/// `path` with poses added until straight motions between them are clear, and none turns sharply.
fn laid(steering: &Steering<'_>, path: &[Pose]) -> Vec<Pose> {
    let (body, track) = (steering.body.with_precision(0.0), steering.track());
    let mut poses = path[..1].to_vec();
    for pair in path.windows(2) {
        let mut ends = Vec::new();
        if !steering.slides()
            && pair[0].yaw != pair[1].yaw
            && pair[0].position() != pair[1].position()
        {
            body.sweep(track, pair[0], pair[1], &mut |end| ends.push(end));
            ends.pop();
        }
        for to in ends.into_iter().chain([pair[1]]) {
            let from = poses[poses.len() - 1];
            let count = ((to.yaw - from.yaw).abs() / SHARPEST_MOVE) as u32 + 1;
            poses.extend(
                (1..count).map(|step| track.between(from, to, f64::from(step) / f64::from(count))),
            );
            poses.push(to);
        }
    }
    poses
}
