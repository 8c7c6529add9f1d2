//! The robot-centric field (Geng et al., "Robo-centric ESDF", IROS 2023).

use std::f64::consts::FRAC_1_SQRT_2;

use clearway_map::{Point, Vector};
use clearway_motion::simd::simd_level;
use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::Outline;
use crate::field::blend;

const LANES: usize = 16;
/// The most samples along a side, whatever spacing is asked for.
const MOST_SAMPLES: f64 = 256.0;

/// The signed distance to a robot's outline, in the robot's frame and the outline's units.
///
/// It is sampled once and bilinear between samples, so a query costs the same for any number of
/// corners. Up to its reach it is within [`error`](Self::error) of the truth; further out it
/// understates, and still grows with the distance.
///
/// ```
/// use clearway_esdf::{BodyField, Outline};
/// use clearway_map::Point;
///
/// let cart = Outline::new(&[[0.5, 0.2], [-0.5, 0.2], [-0.5, -0.2], [0.5, -0.2]].map(Point::from))?;
/// let field = BodyField::new(&cart, 0.025, 1.0);
/// assert!((field.distance(Point::new(0.1, 0.5)) - 0.3).abs() < 1e-6);
/// assert!((field.gradient(Point::new(0.1, 0.5)).y - 1.0).abs() < 1e-4);
/// # Ok::<(), clearway_esdf::OutlineError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BodyField {
    low: Point,
    spacing: f64,
    per_spacing: f64,
    /// The last column and row that a query can fall in.
    last: Vector,
    cols: usize,
    /// The values at the corners of each square, so that a query reads one place in memory.
    squares: Vec<[f32; 4]>,
}

impl BodyField {
    /// Samples `outline` every `spacing` up to `reach` beyond it, on a grid of at most 256 a side.
    pub fn new(outline: &Outline, spacing: f64, reach: f64) -> Self {
        let (low, high) = outline.bounds();
        let (low, size) = (low - Vector::repeat(reach), high - low + Vector::repeat(2.0 * reach));
        let spacing = spacing.max(size.max() / MOST_SAMPLES);
        let last = (size / spacing).map(f64::ceil);
        let (cols, rows) = (last.x as usize + 1, last.y as usize + 1);
        let sample_row = |row: usize| -> Vec<f32> {
            let at = |col: usize| low + Vector::new(col as f64, row as f64) * spacing;
            (0..=cols).map(|col| outline.signed_distance(at(col)) as f32).collect()
        };
        let (mut squares, mut south) = (Vec::with_capacity(cols * rows), sample_row(0));
        for row in 1..=rows {
            let north = sample_row(row);
            squares.extend((0..cols).map(|c| [south[c], south[c + 1], north[c], north[c + 1]]));
            south = north;
        }
        Self { low, spacing, per_spacing: spacing.recip(), last, cols, squares }
    }

    /// The most by which [`distance`](Self::distance) overstates, anywhere.
    #[inline]
    pub fn error(&self) -> f64 {
        self.spacing * (FRAC_1_SQRT_2 + 1e-3)
    }

    /// The distance at `point`.
    #[inline]
    pub fn distance(&self, point: Point) -> f64 {
        self.interpolate(point).0
    }

    /// The gradient at `point`, by central differences over one sample.
    #[inline]
    pub fn gradient(&self, point: Point) -> Vector {
        let change = |half: Vector| self.distance(point + half) - self.distance(point - half);
        let half = 0.5 * self.spacing;
        Vector::new(change(Vector::x() * half), change(Vector::y() * half)) * self.per_spacing
    }

    /// The distance at `point` and the exact gradient of that value, for optimisers.
    #[inline(always)]
    pub fn interpolate(&self, point: Point) -> (f64, Vector) {
        let grid = (point - self.low) * self.per_spacing;
        if grid.x >= 0.0 && grid.y >= 0.0 && grid.x <= self.last.x && grid.y <= self.last.y {
            self.within(grid)
        } else {
            self.beyond(grid)
        }
    }

    #[inline(always)]
    fn within(&self, grid: Vector) -> (f64, Vector) {
        let (col, row) = (grid.x as i32, grid.y as i32);
        let square = self.squares[row as usize * self.cols + col as usize];
        let (value, slope) =
            blend(square.map(f64::from), grid - Vector::new(col.into(), row.into()));
        (value, slope * self.per_spacing)
    }

    /// The body lies within the grid, so the way to it and the way off the grid meet at an angle
    /// that is at least right.
    fn beyond(&self, grid: Vector) -> (f64, Vector) {
        let edge = grid.zip_map(&self.last, |value, last| value.max(0.0).min(last));
        let ((value, slope), out) = (self.within(edge), (grid - edge) * self.spacing);
        let distance = (value * value + out.norm_squared()).sqrt();
        let rise = out.zip_map(&slope, |out, slope| if out == 0.0 { value * slope } else { out });
        (distance, rise / distance)
    }

    /// Writes the distance at each point (`x[i]`, `y[i]`) to `out[i]`, with vector instructions.
    ///
    /// # Panics
    /// If the three differ in length.
    pub fn distances(&self, x: &[f32], y: &[f32], out: &mut [f32]) {
        assert!(x.len() == out.len() && y.len() == out.len(), "one distance a point");
        dispatch!(simd_level(), simd => batch(simd, self, x, y, out));
    }

    /// The distances at 16 points, for use within a caller's own vector kernel.
    #[inline(always)]
    pub fn distance_lanes<S: Simd>(&self, simd: S, x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
        let scale = self.per_spacing as f32;
        let (x, y) = ((x - self.low.x as f32) * scale, (y - self.low.y as f32) * scale);
        let (u, v) = (x.max(0.0).min(self.last.x as f32), y.max(0.0).min(self.last.y as f32));
        let (col, row) = (u.floor(), v.floor());
        let indices: i32x16<S> = (row * self.cols as f32 + col).to_int();
        let mut gathered = [[0.0; 4]; LANES];
        for (square, &index) in gathered.iter_mut().zip(indices.as_slice()) {
            *square = self.squares[(index as u32 as usize).min(self.squares.len() - 1)];
        }
        let flat = gathered.as_flattened();
        let (a, b) = f32x16::from_slice(simd, &flat[..16])
            .deinterleave(f32x16::from_slice(simd, &flat[16..32]));
        let (c, d) = f32x16::from_slice(simd, &flat[32..48])
            .deinterleave(f32x16::from_slice(simd, &flat[48..]));
        let ((sw, nw), (se, ne)) = (a.deinterleave(c), b.deinterleave(d));
        let (south, north) = (sw + (se - sw) * (u - col), nw + (ne - nw) * (u - col));
        let value = south + (north - south) * (v - row);
        let out = ((x - u) * (x - u) + (y - v) * (y - v)) * (self.spacing * self.spacing) as f32;
        out.simd_eq(0.0).select(value, (value * value + out).sqrt())
    }
}

#[simd]
fn batch<S: Simd>(simd: S, field: &BodyField, x: &[f32], y: &[f32], out: &mut [f32]) {
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    let (out, out_rest) = out.as_chunks_mut::<LANES>();
    for ((x, y), out) in x.iter().zip(y).zip(out) {
        let (x, y) = (f32x16::from_slice(simd, x), f32x16::from_slice(simd, y));
        field.distance_lanes(simd, x, y).store_slice(out);
    }
    for ((&x, &y), out) in x_rest.iter().zip(y_rest).zip(out_rest) {
        *out = field.distance(Point::new(x.into(), y.into())) as f32;
    }
}
