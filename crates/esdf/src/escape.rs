//! Leading a disc out from slightly too close to an obstacle.

use clearway_map::geometry::directions;
use clearway_map::{Point, Vector};

use crate::Disc;

const DIRECTIONS: u32 = 32;
/// Cells between two looks at the gap.
const STEP: f64 = 0.25;
/// How deep into an obstacle, in cells, depth is measured.
const DEEPEST: f64 = 16.0;

impl Disc<'_> {
    /// How far the disc at `point` must move to clear the nearest obstacle.
    pub fn shortfall(self, point: Point) -> f64 {
        let obstacles = self.world().field().obstacles();
        match obstacles.nearest(point, point, self.radius() + 1.0) {
            Some(nearest) if nearest.distance > 0.0 => (self.radius() - nearest.distance).max(0.0),
            Some(_) => self.radius() + obstacles.depth(point, DEEPEST).unwrap_or(f64::INFINITY),
            None => 0.0,
        }
    }

    /// The nearest point that is clear and `leads_on`, and towards which the gap never shrinks.
    pub fn way_out(self, start: Point, leads_on: impl Fn(Point) -> bool) -> Option<Point> {
        let obstacles = self.world().field().obstacles();
        let away = obstacles
            .nearest(start, start, self.radius() + 1.0)
            .and_then(|near| (start - near.on_obstacle).try_normalize(0.0));
        let mut rays: Vec<Vector> = away.into_iter().chain(directions(DIRECTIONS)).collect();
        let steps = ((4.0 * self.radius() + DEEPEST) / STEP).min(4096.0) as u32;
        for step in 0..steps {
            let at = |ray: &Vector, step: u32| start + ray * (STEP * f64::from(step));
            rays.retain(|ray| gap_holds(self, at(ray, step), at(ray, step + 1)));
            let mut ends = rays.iter().map(|ray| at(ray, step + 1));
            if let Some(exit) =
                ends.find(|&end| self.guarded().point_is_clear(end) && leads_on(end))
            {
                return Some(exit);
            }
        }
        None
    }
}

/// Whether the gap is nowhere from `a` to `b` less than at `a`, and is still growing at `b`.
fn gap_holds(disc: Disc<'_>, a: Point, b: Point) -> bool {
    if !disc.world().frame().covers(b) {
        return false;
    }
    let (field, obstacles) = (disc.world().field(), disc.world().field().obstacles());
    let limit = f64::from(field.nearest_corner(a).1).sqrt().max(disc.radius()) + 2.0;
    let gap = obstacles.nearest(a, a, limit).map_or(limit, |nearest| nearest.distance);
    if gap == 0.0 {
        return match [a, b].map(|point| obstacles.depth(point, DEEPEST)) {
            [Some(0.0), _] => Disc::new(disc.world(), 0.0).segment_is_clear(a, b),
            [Some(before), Some(after)] => after < before,
            _ => false,
        };
    }
    obstacles.nearest(a, b, gap - 1e-9).is_none()
        && obstacles
            .nearest(b, b, limit)
            .is_none_or(|nearest| (b - nearest.on_obstacle).dot(&(b - a)) >= -1e-9)
}
