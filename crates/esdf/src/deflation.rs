//! Taking a costmap's inflation out of its costs.
//!
//! Inflation only restates the distance that the field holds. A cell whose cost is more than that
//! explains has one of its own, from a lane or a zone. Beside a wall, inflation hides such costs.

use clearway_map::{Cells, Frame, GridPoint, Inflation, cost};
use fearless_simd::{prelude::*, u8x64};
use ndarray::ArrayView2;

use crate::Field;

/// Inflation layers round differently, so a cost may be this much above the formula's.
const COST_ROUNDING: u8 = 2;
/// Radii that differ by less than this share are the same number, stored with fewer digits.
const RADIUS_ROUNDING: f64 = 1e-5;
/// Inscribed cells further than this many cells from an obstacle are kept, which is only slower.
const WIDEST_INSCRIBED: f64 = 62.0;
/// Cells of a row that are looked at together.
pub(crate) const CHUNK: usize = 64;

/// What one inflation explains on one grid.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Deflation {
    /// For each cost, the greatest squared distance in cells from an obstacle at which it is explained.
    /// Those that are not soft always are.
    furthest: [u16; 256],
    radius: usize,
    /// For each number of rows from an obstacle, within how many columns of it an inscribed cell is
    /// explained.
    half_widths: Vec<usize>,
}

/// How many cells from an obstacle `inflation` gives a cost. Nav2 rounds its radius up.
pub fn inflated_cells(inflation: Inflation, frame: &Frame) -> usize {
    let radius = frame.to_cells(inflation.inflation_radius).0.ceil().min(u8::MAX.into()) as usize;
    (0..radius)
        .find(|&cells| inflation.soft_cost_at(frame.to_metres(Cells(cells as f64))) == 0)
        .unwrap_or(radius)
}

impl Deflation {
    /// For a field of `reach`, and a robot that holds a circle of the radius `inscribed` round its
    /// origin. An inscribed cell that such a robot could enter stays closed to it.
    pub(crate) fn new(inflation: Inflation, frame: &Frame, reach: u8, inscribed: Cells) -> Self {
        let radius = inflated_cells(inflation, frame).min(usize::from(reach) - 1);
        let mut furthest = std::array::from_fn(|value| {
            if (1..usize::from(cost::INSCRIBED)).contains(&value) { 0 } else { u16::MAX }
        });
        for squared in 0..=(radius * radius) as u16 {
            let highest = inflation.soft_cost_at(frame.to_metres(Cells(f64::from(squared).sqrt())));
            furthest[1..=usize::from((highest + COST_ROUNDING).min(cost::HIGHEST_SOFT))]
                .fill(squared);
        }
        let closed =
            frame.to_cells(inflation.inscribed_radius).0.min(inscribed.0).min(WIDEST_INSCRIBED)
                * (1.0 + RADIUS_ROUNDING);
        let half_widths = (0..=closed as usize)
            .map(|rise| (closed * closed - (rise * rise) as f64).sqrt() as usize);
        Self { furthest, radius, half_widths: half_widths.collect() }
    }

    /// How many cells from a change of the obstacles a cell's own cost can change.
    pub(crate) fn reach(&self) -> usize {
        self.radius.max(self.half_widths.len()) + 2
    }

    /// Writes the own costs of the chunk that begins at the column and row `at`, whose costs are `values`.
    #[inline(always)]
    pub(crate) fn own_costs<S: Simd>(
        &self,
        simd: S,
        field: &Field,
        at: [usize; 2],
        values: &[u8],
        out: &mut [u8],
    ) {
        let padded = || std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(cost::FREE));
        let lanes =
            u8x64::from_slice(simd, &values.first_chunk::<CHUNK>().copied().unwrap_or_else(padded));
        for (out, &value) in out.iter_mut().zip(values) {
            *out = if value >= cost::LETHAL { value } else { cost::FREE };
        }
        let has_soft = (lanes.simd_gt(cost::FREE) & lanes.simd_lt(cost::INSCRIBED)).any_true();
        if has_soft {
            let mut furthest = [0; CHUNK];
            for (furthest, &value) in furthest.iter_mut().zip(values) {
                *furthest = self.furthest[usize::from(value)];
            }
            for (((out, &value), furthest), squared) in
                out.iter_mut().zip(values).zip(furthest).zip(centre_distances(field, at))
            {
                *out |= if squared > furthest { value } else { cost::FREE };
            }
        }
        let inscribed = lanes.simd_eq(cost::INSCRIBED).to_bitmask();
        if inscribed != 0 {
            let mut far = inscribed & !field.obstacles().near(at, &self.half_widths);
            while far != 0 {
                out[far.trailing_zeros() as usize] = cost::INSCRIBED;
                far &= far - 1;
            }
        }
    }

    /// The cost that inflation hides at a cell: that of the first cell which shows its own, on the way
    /// out from the obstacle. Otherwise the strip along a wall would be a cheap way through a zone.
    pub(crate) fn hidden_cost(
        &self,
        field: &Field,
        costs: ArrayView2<'_, u8>,
        [col, row]: [usize; 2],
    ) -> u8 {
        let (mut at, mut last) =
            (GridPoint::new(col as f64 + 0.5, row as f64 + 0.5), costs[[row, col]]);
        let away = field.interpolate(at).1.try_normalize(0.0).unwrap_or_default();
        for _ in 0..self.reach() {
            at += away;
            let (col, row) = (crate::floor(at.x) as usize, crate::floor(at.y) as usize);
            let Some(&value) = costs.get([row, col]).filter(|&&value| (1..=last).contains(&value))
            else {
                break;
            };
            if centre_distances(field, [col, row]).next() > Some(self.furthest[usize::from(value)])
            {
                return value;
            }
            last = value;
        }
        cost::FREE
    }
}

/// For the cells from a column and row on, the squared distance of the furthest corner. That is no
/// more than the distance between centres, which inflation goes by, and nearly always the same.
#[inline(always)]
fn centre_distances(field: &Field, [col, row]: [usize; 2]) -> impl Iterator<Item = u16> {
    let [below, above] = [row, row + 1]
        .map(|row| &field.squared().row(row).to_slice().expect("rows are contiguous")[col..]);
    let corners = below.iter().zip(&below[1..]).zip(above.iter().zip(&above[1..]));
    corners.map(|((a, b), (c, d))| (*a).max(*b).max((*c).max(*d)))
}
