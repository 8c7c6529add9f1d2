//! The proof for a whole path of a round robot, with its least clearance.

use clearway_map::Point;
use clearway_map::geometry::project;

use crate::disc::POINT;
use crate::exact::TOUCH;
use crate::{Disc, Field};

/// How far below the least distance found a bound may be and still end the work on its stretch.
const TOLERANCE: f64 = 0.25;
/// A run of points is measured as its chord if none strays further than this.
const STRAY: f64 = 0.1;
/// Longer stretches are halved before they are measured exactly.
const LONGEST: f64 = 20.0;

/// The verdict on a motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearance {
    /// Whether all of it is proved clear.
    pub is_clear: bool,
    /// A proved lower bound on the gap between robot and obstacles, in cells. It is within half a
    /// cell of the truth up to the field's reach, and negative where a disc overlaps an obstacle.
    pub gap: f64,
    /// Where the robot's origin is when the gap is least.
    pub tightest: Point,
}

impl Disc<'_> {
    /// Judges the motion along `points`, which must not be empty.
    pub fn polyline_clearance(&self, points: &[Point]) -> Clearance {
        let (field, radius) = (self.world().field(), self.radius());
        if let Some(&outside) = points.iter().find(|&&point| !self.world().frame().covers(point)) {
            return Clearance { is_clear: false, gap: -radius, tightest: outside };
        }
        let (bound, tightest) = Survey::run(field, points, radius - TOUCH);
        let segments = || points.iter().zip(points.iter().skip(1).chain(points.last()));
        let is_clear = if bound >= radius - TOUCH && bound > POINT {
            self.world().origin_field().is_none()
                || segments().all(|(&a, &b)| self.origin_is_clear(a, b))
        } else {
            // A point may touch, which a distance cannot tell from entering.
            bound >= radius - TOUCH && self.polyline_is_clear(points)
        };
        let gap = if is_clear { (bound - radius).max(0.0) } else { bound - radius };
        Clearance { is_clear, gap, tightest }
    }
}

/// Branch and bound over the stretches of a polyline.
struct Survey<'a> {
    field: &'a Field,
    /// The least distance that counts as clear.
    radius: f64,
    longest_step: f64,
    /// The least distance measured, and where.
    least: f64,
    tightest: Point,
    /// A lower bound over every stretch settled so far.
    bound: f64,
}

impl Survey<'_> {
    fn run(field: &Field, points: &[Point], radius: f64) -> (f64, Point) {
        let steps = points.windows(2).map(|pair| (pair[1] - pair[0]).norm_squared());
        let longest_step = steps.fold(0.0, f64::max).sqrt();
        // Starting near the tightest point lets bounds settle most of the rest.
        let stride = if longest_step < 2.0 { 4 } else { 1 };
        let samples = points.iter().step_by(stride).chain(points.last());
        let (squared, tightest) = samples
            .map(|&point| (field.nearest_corner(point).1, point))
            .min_by_key(|sample| sample.0)
            .expect("a path has a point");
        let ceiling = (field.reach() - 0.5 * LONGEST).max(radius + 1.0);
        let seen = f64::from(squared).sqrt();
        let least = if seen < field.reach() { ceiling.min(seen + 0.75) } else { ceiling };
        let mut survey = Survey { field, radius, longest_step, least, tightest, bound: least };
        survey.measure(tightest, tightest, 0.0);
        survey.settle(points);
        (survey.bound, survey.tightest)
    }

    fn accepts(&mut self, bound: f64) -> bool {
        let needed = if self.least < self.radius { 0.0 } else { self.radius };
        let settled = bound >= (self.least - TOLERANCE).max(needed);
        if settled {
            self.bound = self.bound.min(bound);
        }
        settled
    }

    /// A lower bound on the distance within `spread` of `point`.
    fn around(&self, point: Point, spread: f64) -> f64 {
        let (corner, squared) = self.field.nearest_corner(point);
        (f64::from(squared).sqrt() - (corner - point).abs().sum() - spread).max(0.0)
    }

    fn settle(&mut self, points: &[Point]) {
        let (a, b, half) = (points[0], points[points.len() - 1], points.len() / 2);
        if points.len() <= 2 {
            return self.settle_segment(a, b);
        }
        let spread = half as f64 * self.longest_step;
        if self.accepts(self.around(points[half], spread)) {
            return;
        }
        if spread <= 0.5 * LONGEST {
            let strays = points.iter().map(|&point| (point - project(point, a, b)).norm_squared());
            let stray = strays.fold(0.0, f64::max).sqrt();
            if self.accepts(self.field.chord_bound(a, b) - stray)
                || (stray <= STRAY && self.measure(a, b, stray))
            {
                return;
            }
        }
        self.settle(&points[..=half]);
        self.settle(&points[half..]);
    }

    fn settle_segment(&mut self, a: Point, b: Point) {
        let (middle, length) = (a + (b - a) * 0.5, (b - a).norm());
        if self.accepts(self.around(middle, 0.5 * length))
            || self.accepts(self.field.chord_bound(a, b))
        {
            return;
        }
        if length > LONGEST {
            self.settle_segment(a, middle);
            self.settle_segment(middle, b);
        } else {
            self.measure(a, b, 0.0);
        }
    }

    /// Measures a chord that stands for points up to `stray` from it; false if that settles nothing.
    fn measure(&mut self, a: Point, b: Point, stray: f64) -> bool {
        let limit = self.least + stray;
        let found = self.field.obstacles().nearest(a, b, limit);
        let distance = found.map_or(limit, |nearest| nearest.distance);
        if stray > 0.0 && distance - stray < self.radius && distance + stray >= self.radius {
            return false;
        }
        self.bound = self.bound.min((distance - stray).max(0.0));
        if let Some(nearest) = found.filter(|_| distance + stray < self.least) {
            (self.least, self.tightest) = (distance + stray, nearest.on_segment);
        }
        true
    }
}
