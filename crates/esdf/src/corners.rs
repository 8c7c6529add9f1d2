//! An index of the obstacles' convex corners.

use clearway_map::{GridPoint, Window};
use ndarray::Array2;

use crate::Obstacles;
use crate::bits::low_bits;

/// The side of a bucket in cells.
const SIDE: usize = 32;

/// The cell corners that touch exactly one blocked cell, in square buckets.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Corners {
    buckets: Array2<Box<[[u8; 2]]>>,
}

impl Corners {
    pub(crate) fn new(obstacles: &Obstacles) -> Self {
        let whole = Window::whole(obstacles.cols() + 1, obstacles.rows() + 1);
        let Window { cols, rows } = whole.coarsened(SIDE);
        let mut corners = Self { buckets: Array2::default((rows.end, cols.end)) };
        corners.refresh(obstacles, &whole);
        corners
    }

    /// Reads the corners in `window` again.
    pub(crate) fn refresh(&mut self, obstacles: &Obstacles, window: &Window) {
        let mut found = Vec::new();
        for bucket in window.coarsened(SIDE).cells() {
            let (left, bottom) = (bucket.col * SIDE, bucket.row * SIDE);
            let on_map = low_bits(SIDE.min(obstacles.cols() + 1 - left));
            for up in 0..SIDE.min(obstacles.rows() + 1 - bottom) {
                let [sw, se, nw, ne] = obstacles.around_corners(left, bottom + up);
                let mut convex = (sw ^ se ^ nw ^ ne) & !(sw & se) & !(nw & ne) & on_map;
                while convex != 0 {
                    found.push([convex.trailing_zeros() as u8, up as u8]);
                    convex &= convex - 1;
                }
            }
            self.buckets[[bucket.row, bucket.col]] = found.drain(..).collect();
        }
    }

    /// See [`Field::visit_corners_near`](crate::Field::visit_corners_near).
    #[inline]
    pub(crate) fn visit_near(
        &self,
        hull: &[GridPoint],
        margin: f64,
        mut visit: impl FnMut(GridPoint),
    ) {
        let side = SIDE as f64;
        let buckets = |low: f64, high: f64, count: usize| {
            ((low - margin) / side) as usize..(((high + margin) / side) as usize + 1).min(count)
        };
        let (low, high) = extent(hull.iter().map(|point| point.y));
        for row in buckets(low, high, self.buckets.nrows()) {
            let bottom = row as f64 * side;
            let (left, right) = span_between(hull, bottom - margin, bottom + side - 1.0 + margin);
            for col in buckets(left, right.max(0.0), self.buckets.ncols()) {
                for &[right, up] in &self.buckets[[row, col]] {
                    visit(GridPoint::new(
                        col as f64 * side + f64::from(right),
                        bottom + f64::from(up),
                    ));
                }
            }
        }
    }
}

#[inline]
fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), v| (low.min(v), high.max(v)))
}

/// The least and greatest x of the outline `hull` between two heights.
#[inline]
fn span_between(hull: &[GridPoint], bottom: f64, top: f64) -> (f64, f64) {
    let edges = hull.iter().zip(hull.iter().skip(1).chain(hull.first()));
    let crossing = edges.filter(|(a, b)| a.y.min(b.y) <= top && a.y.max(b.y) >= bottom);
    extent(crossing.flat_map(|(a, b)| {
        let slope = if a.y == b.y { 0.0 } else { (b.x - a.x) / (b.y - a.y) };
        [a, b].map(|end| end.x + slope * (end.y.clamp(bottom, top) - end.y))
    }))
}
