//! Exact tests against the squares of blocked cells, for what the field's bounds leave open.

use clearway_esdf::{Obstacles, floor};
use clearway_map::{GridPoint, Vector};

/// Overlaps up to this many cells are rounding, and count as touching.
pub(crate) const TOUCH: f64 = 1e-7;

/// Whether no blocked square overlaps the rectangle that reaches `half_length` either way from
/// `middle` along the unit vector `along`, and `half_width` to either side.
pub(crate) fn rectangle_is_free(
    obstacles: &Obstacles,
    middle: GridPoint,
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
        obstacles.first_blocked(row, floor(middle.x + left), -floor(right - middle.x) - 1).is_none()
    })
}

/// Whether a point that moves from `a` to `b`, both on the map, at most touches obstacles: it
/// enters none, and slips between no two that share an edge or a corner.
pub(crate) fn point_passes(obstacles: &Obstacles, a: GridPoint, b: GridPoint) -> bool {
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
        let below = |col| obstacles.is_blocked(col, row - 1);
        let above = |col| obstacles.is_blocked(col, row);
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

/// `a.max(b)` in one instruction, for numbers that are not NaN.
#[inline]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
