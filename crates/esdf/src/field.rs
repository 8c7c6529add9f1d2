//! The distance field that planning uses, and the bounds that it proves.

use std::ops::Range;

use clearway_map::{GridPoint, Vector, Window};
use ndarray::{Array2, ArrayView2};

use crate::corners::Corners;
use crate::{Obstacles, transform};

/// The squared distance from every cell corner to the nearest obstacle, in cells.
///
/// It is exact up to its reach and equal to the reach beyond, so it is always a lower bound. Inside
/// obstacles it is 0. Points off the map read as the nearest point on its edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    obstacles: Obstacles,
    corners: Corners,
    reach: u8,
    squared: Array2<u16>,
}

impl Field {
    pub(crate) fn new(obstacles: Obstacles, reach: u8) -> Self {
        let (cols, rows) = (obstacles.cols() + 1, obstacles.rows() + 1);
        let mut squared = Array2::zeros((rows, cols));
        transform::fill(&mut squared, &obstacles, reach, &Window::whole(cols, rows));
        Self { corners: Corners::new(&obstacles), obstacles, reach, squared }
    }

    /// Takes in `costs`, which lie `shift` columns and rows further on, and are the same where they
    /// overlap the old but for `cells`. Returns windows round the cells that count differently now.
    pub(crate) fn update(
        &mut self,
        costs: ArrayView2<'_, u8>,
        shift: [isize; 2],
        cells: &[Window],
    ) -> Vec<Window> {
        let (rows, cols) = self.squared.dim();
        let changed: Vec<Window> = if shift == [0, 0] {
            let flipped: Vec<Window> =
                cells.iter().filter_map(|cells| self.obstacles.refresh(costs, cells)).collect();
            for cells in &flipped {
                self.corners.refresh(&self.obstacles, &cells.grown(1, cols, rows));
            }
            flipped
        } else {
            self.obstacles = self.obstacles.renewed(costs);
            self.corners = Corners::new(&self.obstacles);
            self.squared = clearway_map::shifted(self.squared.view(), shift, 0);
            let rims = Window::rims(shift, 1, cols - 1, rows - 1)
                .into_iter()
                .filter(|rim| !rim.is_empty());
            rims.chain(cells.iter().cloned()).collect()
        };
        for corners in Window::merged(changed.iter().map(|cells| self.affected_by(cells))) {
            transform::fill(&mut self.squared, &self.obstacles, self.reach, &corners);
        }
        changed
    }

    /// The corners whose distance a change of `cells` can alter: those to which they are no further
    /// than the nearest obstacle was. That holds all the way from such a corner to the cells, so a
    /// line on which it holds nowhere bounds them.
    fn affected_by(&self, cells: &Window) -> Window {
        /// Lines are tried this many corners apart, and read at every so many.
        const STRIDE: usize = 4;
        let ((rows, cols), reach) = (self.squared.dim(), usize::from(self.reach));
        let most = cells.grown(reach + 1, cols, rows);
        let may_change = |col: usize, row: usize| {
            let apart = |at: usize, span: &Range<usize>| {
                span.start.saturating_sub(at).max(at.saturating_sub(span.end))
            };
            let squared = apart(col, &cells.cols).pow(2) + apart(row, &cells.rows).pow(2);
            // Both distances can differ by half a stride between two reads.
            (squared as f32).sqrt() <= f32::from(self.squared[[row, col]]).sqrt() + STRIDE as f32
        };
        let bounds = |own: &Range<usize>,
                      most: &Range<usize>,
                      along: &Range<usize>,
                      may_change: &dyn Fn(usize, usize) -> bool| {
            let is_calm = |&line: &usize| {
                !along.clone().step_by(STRIDE).chain([along.end - 1]).any(|at| may_change(line, at))
            };
            let low = (most.start..own.start).rev().step_by(2 * STRIDE).skip(1).find(is_calm);
            let high = (own.end + 1..most.end).step_by(2 * STRIDE).skip(1).find(is_calm);
            low.unwrap_or(most.start)..high.unwrap_or(most.end)
        };
        let cols = bounds(&cells.cols, &most.cols, &most.rows, &|col, row| may_change(col, row));
        Window {
            rows: bounds(&cells.rows, &most.rows, &cols, &|row, col| may_change(col, row)),
            cols,
        }
    }

    /// The blocked cells.
    #[inline]
    pub fn obstacles(&self) -> &Obstacles {
        &self.obstacles
    }

    /// The distance up to which the field is exact.
    #[inline]
    pub fn reach(&self) -> f64 {
        self.reach.into()
    }

    /// The squared distances, indexed `[row, col]`: one more each way than the map has cells.
    #[inline]
    pub fn squared(&self) -> &Array2<u16> {
        &self.squared
    }

    /// The cell corner nearest to `point`, and its squared distance.
    #[inline(always)]
    pub fn nearest_corner(&self, point: GridPoint) -> (GridPoint, u16) {
        let (rows, cols) = self.squared.dim();
        let index = |value: f64, len: usize| ((value + 0.5) as i32).clamp(0, len as i32 - 1);
        let (col, row) = (index(point.x, cols), index(point.y, rows));
        (GridPoint::new(col.into(), row.into()), self.squared[[row as usize, col as usize]])
    }

    /// A proved lower bound on the distance, from a single read of the field.
    #[inline]
    pub fn lower_bound(&self, point: GridPoint) -> f64 {
        let (corner, squared) = self.nearest_corner(point);
        f64::from(squared).sqrt() - (corner - point).abs().sum()
    }

    /// A proved lower bound on the squared distance, which can be negative. It holds because the
    /// squared distance less `|point|²` is concave.
    #[inline]
    pub fn squared_lower_bound(&self, point: GridPoint) -> f64 {
        let (value, _, across) = bilinear(&self.squared, point);
        value - across.x * (1.0 - across.x) - across.y * (1.0 - across.y)
    }

    /// A proved lower bound on the distance along a segment: the root of the least of
    /// `(1 - t) D²(a) + t D²(b) - t (1 - t) |ab|²`, which the squared distance exceeds.
    #[inline]
    pub fn chord_bound(&self, a: GridPoint, b: GridPoint) -> f64 {
        let (from, to) = (self.squared_lower_bound(a), self.squared_lower_bound(b));
        let span = (b - a).norm_squared().max(f64::MIN_POSITIVE);
        let t = (0.5 - 0.5 * (to - from) / span).clamp(0.0, 1.0);
        (from + t * (to - from) - t * (1.0 - t) * span).max(0.0).sqrt()
    }

    /// A smooth estimate of the distance and its exact gradient, for optimisers. It proves nothing.
    #[inline(always)]
    pub fn interpolate(&self, point: GridPoint) -> (f64, Vector) {
        // The offset keeps the gradient finite on an obstacle's edge.
        const OFFSET: f64 = 0.01;
        let (value, slope, _) = bilinear(&self.squared, point);
        let distance = (value + OFFSET).sqrt();
        (distance, slope * (0.5 / distance))
    }

    /// As [`interpolate`](Self::interpolate), but exact close to obstacles and negative just inside
    /// them. There the corners say little: all those of a door one cell wide are at distance 0.
    #[inline(always)]
    pub fn interpolate_closely(&self, point: GridPoint) -> (f64, Vector) {
        /// Up to this many cells the distance is exact, and over one more it is blended.
        const EXACT: f64 = 1.5;
        let (rough, rise) = self.interpolate(point);
        if rough >= EXACT + 1.0 {
            return (rough, rise);
        }
        let Some((exact, away)) = self.obstacles.signed_distance(point, EXACT + 2.0) else {
            return (rough, rise);
        };
        let (share, slope) =
            if rough > EXACT { (EXACT + 1.0 - rough, rough - exact) } else { (1.0, 0.0) };
        (rough + share * (exact - rough), away * share + rise * (1.0 - share + slope))
    }

    /// Calls `visit` with every convex corner of the obstacles within `margin` of the convex
    /// polygon (or segment, or point) `hull`, and with some that are further.
    #[inline]
    pub fn visit_corners_near(
        &self,
        hull: &[GridPoint],
        margin: f64,
        visit: impl FnMut(GridPoint),
    ) {
        self.corners.visit_near(hull, margin, visit);
    }

    /// Whether evenly spaced probes, all as far from obstacles as the field reaches, cover the
    /// strip. Unlike halving, this has no probe wait for another.
    #[inline]
    fn is_open_floor(&self, a: GridPoint, b: GridPoint, length: f64, radius: f64) -> bool {
        let full = u16::from(self.reach).pow(2);
        if self.nearest_corner(b).1 != full {
            return false;
        }
        // A probe reads a corner up to 0.71 cell away.
        let covered = 2.0 * (self.reach() - radius - 0.71);
        let count = (length / covered.max(1.0)) as u32 + 1;
        let step = (b - a) / f64::from(count);
        covered > 1.0
            && (0..count)
                .all(|index| self.nearest_corner(a + step * (f64::from(index) + 0.5)).1 == full)
    }

    /// Covers the strip within `radius` of a segment on the map with discs known to be empty,
    /// probing the middle of what is left, coarse to fine. Where a probe covers too little, `near`
    /// checks the stretch round it instead, and its `false` ends the walk.
    ///
    /// `near` gets the stretch's middle, the unit vector along it and half its length, which is at
    /// most `half_stretch`. The caps at the segment's ends are not looked at.
    #[inline]
    pub fn cover_strip(
        &self,
        (a, b): (GridPoint, GridPoint),
        radius: f64,
        half_stretch: f64,
        mut near: impl FnMut(GridPoint, Vector, f64) -> bool,
    ) -> bool {
        let length = (b - a).norm();
        if length == 0.0 {
            return true;
        }
        if self.is_open_floor(a, b, length, radius) {
            return true;
        }
        let along = (b - a) * length.recip();
        let worth_covering = (0.3 * half_stretch).max(1.0);
        // Every split halves an interval, so this is deep enough for any map.
        let mut waiting = [(0.0, 0.0); 24];
        let (mut count, mut from, mut to) = (0, 0.0, length);
        loop {
            let (middle, half) = (0.5 * (from + to), 0.5 * (to - from));
            let point = a + along * middle;
            let (corner, squared) = self.nearest_corner(point);
            let offset = corner - point;
            let spare = f64::from(squared) - (radius + along.perp(&offset).abs()).powi(2);
            let (covered_middle, covered_half) = if spare >= worth_covering.min(half + 1.0).powi(2)
            {
                (middle + along.dot(&offset), spare.sqrt())
            } else if near(point, along, half.min(half_stretch)) {
                (middle, half_stretch)
            } else {
                return false;
            };
            let (before, after) = (covered_middle - covered_half, covered_middle + covered_half);
            waiting[count] = (from, before);
            count += usize::from(before > from);
            if after < to {
                from = after;
            } else if count == 0 {
                return true;
            } else {
                count -= 1;
                (from, to) = waiting[count];
            }
        }
    }
}

/// The bilinear interpolation of values at integer points, its gradient, and the fractions of the
/// way across the square in which `point`, moved onto the grid, lies.
#[inline(always)]
pub(crate) fn bilinear<T: Copy + Into<f64>>(
    values: &Array2<T>,
    point: GridPoint,
) -> (f64, Vector, Vector) {
    let (rows, cols) = values.dim();
    let split = |value: f64, len: usize| {
        let index = (value as i32).min(len as i32 - 2).max(0);
        (index as usize, (value - f64::from(index)).clamp(0.0, 1.0))
    };
    let ((col, u), (row, v)) = (split(point.x, cols), split(point.y, rows));
    let at = |right: usize, up: usize| values[[row + up, col + right]].into();
    let across = Vector::new(u, v);
    let (value, slope) = blend([at(0, 0), at(1, 0), at(0, 1), at(1, 1)], across);
    (value, slope, across)
}

/// The bilinear blend of the values at a unit square's corners, and its gradient.
#[inline]
pub(crate) fn blend([sw, se, nw, ne]: [f64; 4], across: Vector) -> (f64, Vector) {
    let (south, north) = (sw + (se - sw) * across.x, nw + (ne - nw) * across.x);
    let slope = Vector::new((se - sw) * (1.0 - across.y) + (ne - nw) * across.y, north - south);
    (south + (north - south) * across.y, slope)
}
