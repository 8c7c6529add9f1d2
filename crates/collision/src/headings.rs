//! At which headings a body fits, for whole blocks of points at once.

use std::f64::consts::{PI, TAU};

use clearway_esdf::World;
use clearway_map::{Cell, Cells, GridPoint, GridPose};
use clearway_motion::simd::simd_level;
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::Footprint;
use crate::disc::point_is_clear;

/// A body that reaches further than this many cells gets a coarser lattice.
const FINEST_REACH: f64 = 64.0;
/// The clearance in cells that a point must leave, so that motions through it are easily proved.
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

    /// Prepares for `footprint`, kept `margin` from obstacles, on any map.
    pub fn new(footprint: &Footprint, Cells(margin): Cells) -> Self {
        let furthest = footprint.bounding_radius().0 + margin;
        let pitch = (furthest / FINEST_REACH).ceil().max(1.0);
        // Half a sector's swing adds under 3%, and a square reaches half a pitch from its middle.
        let reach = (1.03 * (furthest + SPARE) / pitch + 0.6) as isize + 1;
        let facings: Vec<_> = (0..Self::SECTORS)
            .map(|sector| GridPose::new(0.0, 0.0, f64::from(sector) * Self::SECTOR).isometry())
            .collect();
        let mut stamp = Vec::new();
        for (up, right) in (-reach..=reach).flat_map(|up| (-reach..=reach).map(move |at| (up, at)))
        {
            let square = GridPoint::new(-right as f64 * pitch, -up as f64 * pitch);
            let swing = (square.norm() + pitch) * (PI / f64::from(Self::SECTORS));
            let meets =
                |facing| footprint.meets_square(facing, square, pitch, margin + SPARE + swing);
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
    pub fn point(&self, at: Cell) -> GridPoint {
        let middle = |index: usize| (index as f64 + 0.5) * self.pitch as f64;
        GridPoint::new(middle(at.col), middle(at.row))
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
                let [x, y] = at.map(|at| (at as f64 + 0.5) * pitch as f64);
                let point = GridPoint::new(x, y);
                if !(world.frame().covers(point)
                    && point_is_clear(field, point, 0.49 * pitch as f64))
                {
                    *bits = 0;
                }
            }
        }
        Some(sectors)
    }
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
