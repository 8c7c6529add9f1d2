//! At which headings a body fits, for whole blocks of points at once.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use clearway_map::{Cell, Point, Pose, Vector};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use super::{Shape, Stance};
use crate::{World, simd_level};

/// A body that reaches further than this many cells gets a coarser lattice.
const FINEST_REACH: f64 = 64.0;
/// The room in cells that a point must leave, so that motions through it are easily proved.
const SPARE: f64 = 0.05;

/// For a lattice of points, the sectors of heading all through which a body is clear: one bit each.
///
/// The body can turn between neighbouring sectors, and move between points side by side that share
/// one. Only the rim of obstacles is looked at, so a body wholly within one seems to fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Headings {
    /// Cells between two points, each in the middle of a square of as many.
    pitch: usize,
    /// How many points away a blocked square can matter.
    reach: usize,
    /// For each point round a blocked square, the sectors that it rules out, in two halves.
    stamp: Vec<u64>,
}

impl Headings {
    /// How many sectors a circle has. Sector 0 is centred on yaw 0.
    pub const SECTORS: u32 = u128::BITS;
    /// The angle of one.
    pub const SECTOR: f64 = TAU / Self::SECTORS as f64;

    /// Prepares for `shape`, kept `margin` cells from obstacles, on any map.
    pub fn new(shape: &Shape, margin: f64) -> Self {
        let pitch = ((shape.radius + margin) / FINEST_REACH).ceil().max(1.0);
        let reach = (1.03 * (shape.radius + margin + SPARE) / pitch + 0.6) as isize + 1;
        let facings: Vec<Stance> = (0..Self::SECTORS)
            .map(|sector| Pose::new(0.0, 0.0, f64::from(sector) * Self::SECTOR).into())
            .collect();
        let mut stamp = Vec::new();
        for (up, right) in (-reach..=reach).flat_map(|up| (-reach..=reach).map(move |at| (up, at)))
        {
            let square = Point::new(-right as f64, -up as f64) * pitch;
            let swing = (square.coords.norm() + pitch) * (PI / f64::from(Self::SECTORS));
            let meets =
                |&facing: &Stance| meets(shape, facing, square, pitch, margin + SPARE + swing);
            let sectors = facings.iter().rev().fold(0, |bits, f| bits << 1 | u128::from(meets(f)));
            stamp.extend([sectors as u64, (sectors >> 64) as u64]);
        }
        Self { pitch: pitch as usize, reach: reach as usize, stamp }
    }

    /// Cells between two neighbouring points.
    #[inline]
    pub fn pitch(&self) -> usize {
        self.pitch
    }

    /// Where the point in a column and row of the lattice lies.
    #[inline]
    pub fn point(&self, at: Cell) -> Point {
        Point::new(at.col as f64 + 0.5, at.row as f64 + 0.5) * self.pitch as f64
    }

    /// The sectors of the `side` by `side` points from column and row `corner` on, row by row, or
    /// `None` if all are clear.
    pub fn block(&self, world: &World, corner: [isize; 2], side: usize) -> Option<Vec<u128>> {
        let (reach, pitch) = (self.reach as isize, self.pitch as isize);
        let obstacles = world.field().obstacles();
        let is_blocked = |col: isize, row: isize| {
            let cells = |at: isize| at * pitch..(at + 1) * pitch;
            cells(row).any(|row| cells(col).any(|col| obstacles.is_blocked(col, row)))
        };
        let around = |from: isize| from - reach..from + side as isize + reach;
        let mut rim = Vec::new();
        for row in around(corner[1]) {
            let cols = around(corner[0]);
            let next_blocked = |col: isize| {
                let rows = row * pitch..(row + 1) * pitch;
                let firsts = rows.filter_map(|row| {
                    obstacles.first_blocked(row, col * pitch, cols.end * pitch - 1)
                });
                firsts.min().map(|cell| if pitch == 1 { cell } else { cell.div_euclid(pitch) })
            };
            for col in std::iter::successors(next_blocked(cols.start), |col| next_blocked(col + 1))
            {
                let sides = [(-1, 0), (1, 0), (0, -1), (0, 1)];
                if sides.iter().any(|(right, up)| !is_blocked(col + right, row + up)) {
                    rim.push([col - corner[0], row - corner[1]]);
                }
            }
        }
        if rim.is_empty() && world.origin_field().is_none() {
            return None;
        }
        let mut closed = vec![0; 2 * side * side];
        dispatch!(simd_level(), simd => stamp_all(simd, self, &rim, side, &mut closed));
        let mut sectors: Vec<u128> = (closed.as_chunks::<2>().0.iter())
            .map(|&[low, high]| !(u128::from(low) | u128::from(high) << 64))
            .collect();
        if let Some(field) = world.origin_field() {
            for (index, bits) in sectors.iter_mut().enumerate() {
                let at = [corner[0] + (index % side) as isize, corner[1] + (index / side) as isize];
                let point = Point::from(at.map(|at| (at as f64 + 0.5) * pitch as f64));
                if !(world.frame().covers(point)
                    && field.point_is_clear(point, 0.49 * pitch as f64))
                {
                    *bits = 0;
                }
            }
        }
        Some(sectors)
    }
}

/// Whether the body comes within `gap` of the square of `side` round `middle`.
fn meets(shape: &Shape, facing: Stance, middle: Point, side: f64, gap: f64) -> bool {
    let (centre, near, far) =
        (facing.to_body(middle), gap + 0.5 * side, gap + FRAC_1_SQRT_2 * side);
    let estimate = shape.field.distance(centre);
    if estimate - shape.field.error() > far || estimate + shape.field.error() < near.min(2.0) {
        return estimate < near;
    }
    let distance = shape.outline.signed_distance(centre);
    let corner = |index: usize| {
        let [x, y] = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]][index % 4];
        facing.to_body(middle + Vector::new(x, y) * (0.5 * side))
    };
    let side_meets =
        |index| shape.outline.distance_to_segment(corner(index), corner(index + 1)) <= gap;
    distance <= near || (distance <= far && (0..4).any(side_meets))
}

#[simd]
fn stamp_all<S: Simd>(_: S, headings: &Headings, rim: &[[isize; 2]], side: usize, out: &mut [u64]) {
    let (reach, width) = (headings.reach as isize, 2 * headings.reach + 1);
    // The part of the block that a stamp covers along one axis, and where in the stamp that begins.
    let overlap = |at: isize| {
        let first = (at - reach).max(0);
        (first as usize..((at + reach + 1) as usize).min(side), (first - at + reach) as usize)
    };
    for &[col, row] in rim {
        let ((cols, left), (rows, bottom)) = (overlap(col), overlap(row));
        for (row, line) in rows.zip(bottom..) {
            let words = &mut out[2 * (row * side + cols.start)..][..2 * cols.len()];
            for (word, stamp) in words.iter_mut().zip(&headings.stamp[2 * (line * width + left)..])
            {
                *word |= stamp;
            }
        }
    }
}
