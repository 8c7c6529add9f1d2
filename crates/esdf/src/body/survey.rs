//! The proof for a whole path of a polygonal robot, with its least clearance.

use clearway_map::{Point, Pose};

use super::sweep::LONGEST;
use super::{Body, Stance, Track};
use crate::Clearance;

/// How far below the least distance found a bound may be and still end the work on its stretch.
const TOLERANCE: f64 = 0.4;
/// Stretches that stray further than this many cells from one straight motion are halved unmeasured.
const LOOSEST: f64 = 2.0;

impl Body<'_> {
    /// Judges the motion along `path`, which must be finite and not empty. The gap is measured up
    /// to a metre, and is minus the margin where the body overlaps an obstacle.
    pub fn path_clearance(&self, path: &[Pose]) -> Clearance {
        self.survey(path, self.world.frame().resolution().recip().max(self.margin) + 1.0)
    }

    /// Where the origin is when the body collides on `path`, if it does. This is quicker than
    /// [`path_clearance`](Self::path_clearance).
    pub fn fault_along(&self, path: &[Pose]) -> Option<Point> {
        let verdict = self.survey(path, self.needed() + TOLERANCE);
        (!verdict.is_clear).then_some(verdict.tightest)
    }

    /// Judges `path`, measuring distances up to `ceiling`.
    fn survey(&self, path: &[Pose], ceiling: f64) -> Clearance {
        let poses = Track::unwrapped(path);
        // Starting near the tightest pose lets bounds settle most of the rest.
        let samples = poses.iter().step_by(8).map(|&pose| (self.rough_gap(pose.into()), pose));
        let tight = samples.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(poses[0], |sample| sample.1);
        let mut survey =
            Survey { body: self, least: ceiling, tightest: tight.position(), bound: ceiling };
        for pose in [tight, poses[0], poses[poses.len() - 1]] {
            survey.found(self.distance(pose, survey.least), pose.position());
        }
        survey.settle(&poses);
        let (first, mut steps) = (poses[0].position(), poses.windows(2));
        let mut is_clear = survey.bound >= self.needed();
        if is_clear && self.world.origin_field().is_some() {
            let fault = steps.find(|s| !self.origin_passes(s[0].position(), s[1].position(), 0.0));
            is_clear = fault.is_none() && self.origin_passes(first, first, 0.0);
            survey.tightest = fault.map_or(survey.tightest, |step| step[1].position());
        }
        let gap = survey.bound - self.margin;
        Clearance {
            is_clear,
            gap: if is_clear { gap.max(0.0) } else { gap },
            tightest: survey.tightest,
        }
    }
}

/// Branch and bound over the stretches of a path.
struct Survey<'a> {
    body: &'a Body<'a>,
    /// The body comes at least this close to an obstacle, and where.
    least: f64,
    tightest: Point,
    /// A lower bound over every stretch settled so far.
    bound: f64,
}

impl Survey<'_> {
    fn found(&mut self, distance: f64, at: Point) {
        if distance < self.least {
            (self.least, self.tightest, self.bound) = (distance, at, self.bound.min(distance));
        }
    }

    /// A stretch with this lower bound needs no more work.
    fn enough(&self) -> f64 {
        let needed = self.body.needed();
        (self.least - TOLERANCE).max(if self.least < needed { 0.0 } else { needed })
    }

    fn settle(&mut self, poses: &[Pose]) {
        let (a, b, half) = (poses[0], poses[poses.len() - 1], poses.len() / 2);
        if poses.len() <= 2 {
            return self.settle_motion(a, b);
        }
        if (b.position() - a.position()).norm_squared() <= LONGEST * LONGEST {
            let (step, radius) = (((poses.len() - 1) as f64).recip(), self.body.shape.radius);
            let (mut shift, mut turn) = (0.0f64, 0.0f64);
            for (index, pose) in poses.iter().enumerate() {
                let even = Track::Straight.between(a, b, index as f64 * step);
                shift = shift.max((pose.position() - even.position()).norm_squared());
                turn = turn.max((pose.yaw - even.yaw).abs());
            }
            if self.measure(a, b, shift.sqrt(), turn * radius) {
                return;
            }
        }
        self.settle(&poses[..=half]);
        self.settle(&poses[half..]);
    }

    fn settle_motion(&mut self, a: Pose, b: Pose) {
        if !self.measure(a, b, 0.0, 0.0) {
            let middle = Track::Straight.between(a, b, 0.5);
            self.settle_motion(a, middle);
            self.settle_motion(middle, b);
        }
    }

    /// Measures a straight motion that stands for poses whose origins are up to `shift` from it, and
    /// whose tips swing up to `swing` more. False if that settles nothing.
    fn measure(&mut self, a: Pose, b: Pose, shift: f64, swing: f64) -> bool {
        let (body, from, to) = (self.body, Stance::from(a), Stance::from(b));
        if self.least <= 0.0 {
            return true;
        }
        if !body.world.frame().covers(to.to_grid(body.shape.tips[0])) {
            self.found(0.0, to.position);
            return true;
        }
        let (length, turn) = ((to.position - from.position).norm(), (b.yaw - a.yaw).abs());
        let mut bound = body.rough_bound(from, to, length, turn) - shift - swing;
        let error = shift + swing + body.chord_error(length, turn, self.least + LOOSEST);
        if bound < self.enough() && length <= LONGEST && error <= LOOSEST {
            // Only a short, well-known stretch says where the path is tightest.
            let is_sharp = error <= 0.25 * TOLERANCE && length <= 0.25 * LONGEST;
            let hopeless = if is_sharp { 1e-12 } else { self.enough() + error };
            let distance = body.chord_distance(from, to, self.least + error, hopeless);
            if is_sharp || distance < 0.0 {
                self.found(
                    (distance + error).max(0.0),
                    from.position + (to.position - from.position) * 0.5,
                );
            }
            bound = (distance - error).max(0.0);
            // Rounding could keep a motion that just touches the margin undecided for ever.
            if is_sharp && error <= body.precision {
                self.found(bound, self.tightest);
            }
        }
        if bound >= self.enough() {
            self.bound = self.bound.min(bound);
        }
        bound >= self.enough()
    }
}
