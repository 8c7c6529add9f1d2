//! Exact distances to the squares of blocked cells, for what the field's bounds leave open.

use clearway_map::{GridPoint, Vector};
use clearway_motion::geometry::project;

use crate::Obstacles;

/// The closest approach of a segment to the obstacles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    /// Its length in cells.
    pub distance: f64,
    /// Its end on the segment.
    pub on_segment: GridPoint,
    /// Its end on an obstacle.
    pub on_obstacle: GridPoint,
}

/// `value.floor()` without the library call that it is before SSE4.1.
#[inline]
pub fn floor(value: f64) -> isize {
    let truncated = value as i32;
    truncated as isize - isize::from(f64::from(truncated) > value)
}

impl Obstacles {
    /// The closest approach of the segment from `a` to `b`, if it is under `limit`. Both ends must
    /// be on the map. The work grows with `limit` and the segment's height.
    pub fn nearest(&self, a: GridPoint, b: GridPoint, limit: f64) -> Option<Nearest> {
        let (low, high, along) = (a.inf(&b), a.sup(&b), b - a);
        let (first, last) = (floor(low.x - limit), floor(high.x + limit));
        let rows = floor(low.y - limit).max(-1)..=floor(high.y + limit).min(self.rows() as isize);
        let per_height = if along.y == 0.0 { 0.0 } else { along.y.recip() };
        let (mut least, mut ends) = (limit * limit, None);
        for row in rows {
            let apart_by = |cell: isize, low: f64, high: f64| {
                (cell as f64 - high).max(low - cell as f64 - 1.0).max(0.0)
            };
            let rise = apart_by(row, low.y, high.y).powi(2);
            if rise >= least {
                continue;
            }
            // The distance is convex along a row, so only the first blocked cell on either side
            // of the segment's nearest point can be the closest.
            let fraction = ((row as f64 + 0.5 - a.y) * per_height).clamp(0.0, 1.0);
            let middle = floor(a.x + along.x * fraction);
            let sides =
                [self.last_blocked(row, first, middle), self.first_blocked(row, middle + 1, last)];
            for col in sides.into_iter().flatten() {
                if rise + apart_by(col, low.x, high.x).powi(2) < least {
                    let (near, far) = approach(a, b, GridPoint::new(col as f64, row as f64));
                    let squared = (far - near).norm_squared();
                    if squared < least {
                        (least, ends) = (squared, Some((near, far)));
                    }
                }
            }
        }
        ends.map(|(on_segment, on_obstacle)| Nearest {
            distance: least.sqrt(),
            on_segment,
            on_obstacle,
        })
    }

    /// How far `point` lies inside the obstacles, if a free cell is within `limit`.
    pub fn depth(&self, point: GridPoint, limit: f64) -> Option<f64> {
        self.way_out(point, limit).map(|way| way.norm())
    }

    /// From `point` to the nearest point of a free cell, if that is within `limit`.
    fn way_out(&self, point: GridPoint, limit: f64) -> Option<Vector> {
        // Most depths are small, and the work grows with the square of the limit.
        if let Some(way) = (limit > 2.0).then(|| self.way_out(point, limit / 4.0)).flatten() {
            return Some(way);
        }
        let span = |middle: f64| floor(middle - limit)..=floor(middle + limit);
        span(point.y)
            .flat_map(|row| span(point.x).map(move |col| (col, row)))
            .filter(|&(col, row)| !self.is_blocked(col, row))
            .map(|(col, row)| within(point, GridPoint::new(col as f64, row as f64)) - point)
            .filter(|way| way.norm() <= limit)
            .min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))
    }

    /// The distance from `point` to the obstacles' edge, negative inside them, and its gradient. `None`
    /// if that is beyond `limit`, or the point is on the edge.
    #[inline(never)]
    pub(crate) fn signed_distance(&self, point: GridPoint, limit: f64) -> Option<(f64, Vector)> {
        let is_near_map = point.x.abs().max(point.y.abs()) < 1e9;
        let (sign, way) = if is_near_map.then(|| self.is_blocked(floor(point.x), floor(point.y)))? {
            (-1.0, self.way_out(point, limit)?)
        } else {
            (1.0, point - self.nearest(point, point, limit)?.on_obstacle)
        };
        Some((sign * way.norm(), way.try_normalize(1e-12)?))
    }
}

/// The point nearest to `point` in the unit square whose lowest corner is `square`.
#[inline]
fn within(point: GridPoint, square: GridPoint) -> GridPoint {
    GridPoint::new(point.x.clamp(square.x, square.x + 1.0), point.y.clamp(square.y, square.y + 1.0))
}

/// The closest points of a segment and the unit square whose lowest corner is `square`.
fn approach(a: GridPoint, b: GridPoint, square: GridPoint) -> (GridPoint, GridPoint) {
    let (along, middle) = (b - a, square + Vector::repeat(0.5));
    let side = along.perp(&(middle - a));
    let apart = (middle - (a + along * 0.5)).abs() - along.abs() * 0.5;
    if side.abs() <= 0.5 * along.abs().sum() && apart.x <= 0.5 && apart.y <= 0.5 {
        let inside = within(project(middle, a, b), square);
        return (inside, inside);
    }
    // Between the ends, the closest corner is the one that lies furthest towards the segment's line.
    let towards = Vector::new(along.y, -along.x) * side;
    let corner = middle + towards.map(|part| 0.5f64.copysign(part));
    let beside = project(corner, a, b);
    let [mut best, rest @ ..] = [beside, a, b].map(|point| (point, within(point, square)));
    for pair in rest {
        if (pair.1 - pair.0).norm_squared() < (best.1 - best.0).norm_squared() {
            best = pair;
        }
    }
    best
}
