//! Finding a line for the quick search to follow, and trying that from both ends.

use clearway_esdf::Stance;
use clearway_map::{Point, Pose, Window};

use super::follow::{Effort, Follow};
use super::lead::Lead;
use super::steer::Steering;
use super::tree::Tree;
use super::{GREED, Job, Poses};
use crate::{Failure, Metric, Request, Scratch};

/// The quick searches that are tried, from either end, before the thorough one.
const EFFORTS: [Effort; 2] = [
    Effort { patience: 60, scale: 1.0, is_roomy: true },
    Effort { patience: 400, scale: 0.6, is_roomy: false },
];

impl Poses {
    /// A path between the roots of `trees`, along the leading disc's route. Without one, the trees
    /// keep what was reached.
    pub(super) fn search_quickly(
        &self,
        job: &Job<'_>,
        trees: &mut [Tree; 2],
        scratch: &mut Scratch,
    ) -> Result<Option<Vec<Pose>>, Failure> {
        let ends = trees.each_ref().map(|tree| tree.branches[0].stance);
        match self.disc_route(job, ends, scratch)? {
            Some(route) => self.follow(job, &route, &EFFORTS, trees, scratch),
            None => self.search_straight(job, trees, scratch),
        }
    }

    /// A short search along the straight line, which at least gets out of tight ends.
    pub(super) fn search_straight(
        &self,
        job: &Job<'_>,
        trees: &mut [Tree; 2],
        scratch: &mut Scratch,
    ) -> Result<Option<Vec<Pose>>, Failure> {
        let line = trees.each_ref().map(|tree| tree.branches[0].stance.to_grid(self.anchor));
        self.follow(job, &line, &EFFORTS[..1], trees, scratch)
    }

    /// `path`, or a cheaper one that goes its way. The thorough search knows which way the body can
    /// go, but not what turning costs.
    pub(super) fn retrace(
        &self,
        job: &Job<'_>,
        path: Vec<Pose>,
        trees: &mut [Tree; 2],
        scratch: &mut Scratch,
    ) -> Vec<Pose> {
        let poses = super::laid(&job.steering, &path);
        let mut line: Vec<Point> =
            poses.iter().map(|&pose| Stance::from(pose).to_grid(self.anchor)).collect();
        let end = line[line.len() - 1];
        line.dedup_by(|next, kept| (*next - *kept).norm() < 0.3 * self.size);
        line.push(end);
        let price = |path: &[Pose]| job.steering.price_of([0, 0], path[0], &path[1..]);
        let other = self.follow(job, &line, &EFFORTS[..1], trees, scratch).ok().flatten();
        other.filter(|other| price(other) < price(&path)).unwrap_or(path)
    }

    fn follow(
        &self,
        job: &Job<'_>,
        line: &[Point],
        efforts: &[Effort],
        trees: &mut [Tree; 2],
        scratch: &mut Scratch,
    ) -> Result<Option<Vec<Pose>>, Failure> {
        let body = job.steering.body;
        let lead = Lead::new(&self.metric(body.world()), line, 0.15 * self.size);
        let leads = [lead.reversed(), lead];
        // It is easier to leave a tight place than to aim for it.
        let [start, goal] = trees.each_ref().map(|tree| body.rough_gap(tree.branches[0].stance));
        let first = usize::from(goal < start);
        *trees = trees.each_ref().map(Tree::pruned);
        for (&effort, side) in
            efforts.iter().flat_map(|effort| [(effort, first), (effort, 1 - first)])
        {
            let steering = Steering {
                sense: if side == 0 { 1 } else { -1 },
                ..if effort.is_roomy { job.roomy } else { job.steering }
            };
            let [tree, other] = trees.get_disjoint_mut([side, 1 - side]).expect("the sides differ");
            if let Some(mut path) =
                Follow::run(job, (steering, &leads[1 - side], effort), (tree, other), scratch)?
            {
                if side == 1 {
                    path.reverse();
                }
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// The leading disc's route between two stances. Fails if the lack of one shows that the body
    /// has none.
    fn disc_route(
        &self,
        job: &Job<'_>,
        ends: [Stance; 2],
        scratch: &mut Scratch,
    ) -> Result<Option<Vec<Point>>, Failure> {
        let (world, request) = (job.steering.body.world(), &job.request);
        let (metric, centres) = (self.metric(world), ends.map(|end| end.to_grid(self.anchor)));
        let [Some(start), Some(goal)] = centres.map(|centre| self.room_near(&metric, centre))
        else {
            return Ok(None);
        };
        let greed = (request.greed / GREED).max(1.0);
        let found = self.tiles.search(
            &metric,
            &Request { start, goal, greed, record: false, stop: request.stop },
            scratch,
        );
        let is_binding = self.holds_disc
            && [start, goal] == centres
            && (self.anchor == Point::origin()
                || (world.origin_field().is_none()
                    && request.starts.len() + request.goals.len() == 2));
        match found {
            Ok(mut route) => {
                metric.shortcut(&mut route.points, request.stop);
                route.points.insert(0, centres[0]);
                route.points.push(centres[1]);
                route.points.dedup();
                Ok(Some(route.points))
            }
            Err(Failure::NoPath) if !is_binding => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    /// `point` if the leading disc can set out from there, or else the nearest that it can.
    fn room_near(&self, metric: &Metric<'_>, point: Point) -> Option<Point> {
        let (lattice, disc) = (self.tiles.lattice(), metric.disc());
        if disc.point_is_clear(point)
            && crate::route::entries(lattice, disc, point).next().is_some()
        {
            return Some(point);
        }
        let (fits, reach) = (lattice.fits(), self.size.min(64.0) as usize);
        let around = Window::around(lattice.nearest(point), reach, fits.cols(), fits.rows());
        let points =
            around.cells().filter(|at| fits.get(at.col, at.row)).map(|at| lattice.point(at));
        points.min_by(|a, b| (a - point).norm_squared().total_cmp(&(b - point).norm_squared()))
    }
}
