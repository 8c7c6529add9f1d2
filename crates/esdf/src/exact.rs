//! Exact geometry against the squares of blocked cells, for what the field's bounds leave open.

use clearway_map::geometry::project;
use clearway_map::{Point, Vector};

use crate::Obstacles;

/// Overlaps up to this many cells are rounding, and count as touching.
pub(crate) const TOUCH: f64 = 1e-7;

/// The closest approach of a segment to the obstacles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    /// Its length in cells.
    pub distance: f64,
    /// Its end on the segment.
    pub on_segment: Point,
    /// Its end on an obstacle.
    pub on_obstacle: Point,
}

/// `value.floor()` without the library call that it is before SSE4.1.
#[inline]
pub(crate) fn floor(value: f64) -> isize {
    let truncated = value as i32;
    truncated as isize - isize::from(f64::from(truncated) > value)
}

impl Obstacles {
    /// The closest approach of the segment from `a` to `b`, if it is under `limit`. Both ends must
    /// be on the map. The work grows with `limit` and the segment's height.
    pub fn nearest(&self, a: Point, b: Point, limit: f64) -> Option<Nearest> {
        let (low, high, along) = (a.inf(&b), a.sup(&b), b - a);
        let (first, last) = (floor(low.x - limit), floor(high.x + limit));
        let rows = floor(low.y - limit).max(-1)..=floor(high.y + limit).min(self.rows() as isize);
        let per_height = if along.y == 0.0 { 0.0 } else { along.y.recip() };
        let (mut least, mut ends) = (limit * limit, None);
        for row in rows {
            let gap = |cell: isize, low: f64, high: f64| {
                (cell as f64 - high).max(low - cell as f64 - 1.0).max(0.0)
            };
            let rise = gap(row, low.y, high.y).powi(2);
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
                if rise + gap(col, low.x, high.x).powi(2) < least {
                    let (near, far) = approach(a, b, Point::new(col as f64, row as f64));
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

    /// Whether no blocked square overlaps the rectangle that reaches `half_length` either way from
    /// `middle` along the unit vector `along`, and `half_width` to either side.
    pub(crate) fn rectangle_is_free(
        &self,
        middle: Point,
        along: Vector,
        half_length: f64,
        half_width: f64,
    ) -> bool {
        // Separating axes: each pair of sides bounds x, in each row, about a slanted line.
        let band = |normal: Vector, half: f64| {
            if normal.x.abs() < 1e-9 {
                return (0.0, f64::INFINITY);
            }
            let per_x = normal.x.recip();
            (-normal.y * per_x, (half + 0.5 * normal.y.abs()) * per_x.abs())
        };
        let (end_slope, end_half) = band(along, half_length);
        let (side_slope, side_half) = band(Vector::new(-along.y, along.x), half_width);
        let extent = along.abs() * half_length + along.yx().abs() * half_width;
        let rows = floor(middle.y - extent.y)..-floor(-middle.y - extent.y);
        rows.into_iter().all(|row| {
            let height = row as f64 + 0.5 - middle.y;
            let (end, side) = (end_slope * height, side_slope * height);
            let left = larger(larger(end - end_half, side - side_half), -extent.x);
            let right = larger(larger(-end - end_half, -side - side_half), -extent.x);
            self.first_blocked(row, floor(middle.x + left), -floor(right - middle.x) - 1).is_none()
        })
    }

    /// Whether a point that moves from `a` to `b`, both on the map, at most touches obstacles: it
    /// enters none, and slips between no two that share an edge or a corner.
    pub(crate) fn point_passes(&self, a: Point, b: Point) -> bool {
        let (low, high) = (a.inf(&b), a.sup(&b));
        let span = |bottom: f64, top: f64| {
            let x_at = |y: f64| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
            let (p, q) = if a.y == b.y { (a.x, b.x) } else { (x_at(bottom), x_at(top)) };
            (low.y <= top && high.y >= bottom).then_some((p.min(q), p.max(q)))
        };
        let enters = |(left, right): (f64, f64), solid: &dyn Fn(isize) -> bool| {
            let (first, last) = (floor(left + TOUCH), floor(right - TOUCH));
            if first <= last { (first..=last).any(solid) } else { solid(first) && solid(last) }
        };
        (floor(low.y)..=floor(high.y + TOUCH)).all(|row| {
            let line = row as f64;
            let below = |col| self.is_blocked(col, row - 1);
            let above = |col| self.is_blocked(col, row);
            let pinched = |col| {
                (below(col - 1) && above(col) && !below(col) && !above(col - 1))
                    || (below(col) && above(col - 1) && !below(col - 1) && !above(col))
            };
            let in_row = span(line + TOUCH, line + 1.0 - TOUCH).is_some_and(|x| enters(x, &above));
            let on_line = span(line - TOUCH, line + TOUCH).is_some_and(|x| {
                enters(x, &|col| below(col) && above(col))
                    || (-floor(TOUCH - x.0)..=floor(x.1 + TOUCH)).any(pinched)
            });
            !in_row && !on_line
        })
    }

    /// How far `point` lies inside the obstacles, if a free cell is within `limit`.
    pub fn depth(&self, point: Point, limit: f64) -> Option<f64> {
        // Most depths are small, and the work grows with the square of the limit.
        if let Some(depth) = (limit > 2.0).then(|| self.depth(point, limit / 4.0)).flatten() {
            return Some(depth);
        }
        let span = |middle: f64| floor(middle - limit)..=floor(middle + limit);
        span(point.y)
            .flat_map(|row| span(point.x).map(move |col| (col, row)))
            .filter(|&(col, row)| !self.is_blocked(col, row))
            .map(|(col, row)| (within(point, Point::new(col as f64, row as f64)) - point).norm())
            .filter(|&depth| depth <= limit)
            .min_by(f64::total_cmp)
    }
}

/// `a.max(b)` in one instruction, for numbers that are not NaN.
#[inline]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The point nearest to `point` in the unit square whose lowest corner is `square`.
#[inline]
fn within(point: Point, square: Point) -> Point {
    Point::new(point.x.clamp(square.x, square.x + 1.0), point.y.clamp(square.y, square.y + 1.0))
}

/// The closest points of a segment and the unit square whose lowest corner is `square`.
fn approach(a: Point, b: Point, square: Point) -> (Point, Point) {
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
