//! The squared distance transform on cell corners, exact up to a reach.
//!
//! Columns are swept first. Each row then takes the least of `column² + offset²` over growing
//! offsets, a vector of corners at a time, until no further offset can win. That is more arithmetic
//! than a lower envelope of parabolas, but has no branch a corner.

use std::ops::Range;

use clearway_map::Window;
use clearway_motion::simd::simd_level;
use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64, u16x32};
use fearless_simd_macros::simd;
use ndarray::parallel::prelude::*;
use ndarray::{Array2, ArrayViewMut2, Axis, s};

use crate::Obstacles;

/// Rows given to a thread at once: few enough that their column distances stay in cache.
const BAND: usize = 128;
/// Offsets are tried this many at a time, unless none of their columns can win.
const GROUP: usize = 8;
const LANES: usize = 32;

/// Sets the corners of `squared` in `window` to the squared distance to an obstacle, or `reach`².
pub(crate) fn fill(squared: &mut Array2<u16>, obstacles: &Obstacles, reach: u8, window: &Window) {
    let fill_band = |(index, band): (usize, ArrayViewMut2<'_, u16>)| {
        let first = window.rows.start + index * BAND;
        let window = Window { cols: window.cols.clone(), rows: first..first + band.nrows() };
        dispatch!(simd_level(), simd => sweep(simd, band, obstacles, reach, &window));
    };
    let mut target = squared.slice_mut(s![window.rows.clone(), window.cols.clone()]);
    if target.is_empty() {
        return;
    }
    let is_small = target.len() < 1 << 18;
    let bands = target.axis_chunks_iter_mut(Axis(0), BAND);
    if is_small {
        bands.enumerate().for_each(fill_band);
    } else {
        bands.into_par_iter().enumerate().for_each(fill_band);
    }
}

#[simd]
fn sweep<S: Simd>(
    simd: S,
    mut target: ArrayViewMut2<'_, u16>,
    obstacles: &Obstacles,
    reach: u8,
    window: &Window,
) {
    let source = window.grown(reach.into(), obstacles.cols() + 1, obstacles.rows() + 1);
    let width = source.cols.len().next_multiple_of(64);
    let mut running = vec![reach; width];
    let mut from_below = Vec::with_capacity(width * window.rows.len());
    for row in source.rows.start..window.rows.end {
        step_columns(simd, &mut running, obstacles, source.cols.start, row, reach);
        if row >= window.rows.start {
            from_below.extend_from_slice(&running);
        }
    }

    let pad = usize::from(reach) + GROUP + LANES;
    let mut squares = vec![u16::MAX; width + 2 * pad];
    let mut least = [squares.clone(), squares.clone()];
    running.fill(reach);
    for row in (window.rows.start..source.rows.end).rev() {
        step_columns(simd, &mut running, obstacles, source.cols.start, row, reach);
        if row < window.rows.end {
            let index = row - window.rows.start;
            let columns = running.iter().zip(&from_below[index * width..]);
            for (square, (&above, &below)) in squares[pad..].iter_mut().zip(columns) {
                *square = u16::from(above.min(below)).pow(2);
            }
            let out = target.row_mut(index).into_slice().expect("rows are contiguous");
            let least = least_of_groups(&squares, &mut least, pad - GROUP..pad + width);
            combine_columns(
                simd,
                [&squares, least],
                pad + window.cols.start - source.cols.start,
                out,
            );
        }
    }
}

/// Moves the distances along each column on by one row.
#[inline(always)]
fn step_columns<S: Simd>(
    simd: S,
    running: &mut [u8],
    obstacles: &Obstacles,
    first_col: usize,
    row: usize,
    reach: u8,
) {
    for (index, chunk) in running.chunks_exact_mut(64).enumerate() {
        let touched = obstacles.touched_corners(first_col + index * 64, row);
        let further = u8x64::from_slice(simd, chunk).saturating_add(1).min(reach);
        let zero = u8x64::splat(simd, 0);
        mask8x64::from_bitmask(simd, touched).select(zero, further).store_slice(chunk);
    }
}

/// At each index in `span`, the least of the group of `squares` that begins there.
#[inline(always)]
fn least_of_groups<'a>(
    squares: &[u16],
    [a, b]: &'a mut [Vec<u16>; 2],
    span: Range<usize>,
) -> &'a [u16] {
    const { assert!(GROUP == 8) };
    widen(&squares[span.start..], 1, &mut a[span.clone()]);
    widen(&a[span.start..], 2, &mut b[span.clone()]);
    widen(&b[span.start..], 4, &mut a[span]);
    a
}

#[inline(always)]
fn widen(from: &[u16], by: usize, to: &mut [u16]) {
    for (least, (first, second)) in to.iter_mut().zip(from.iter().zip(&from[by..])) {
        *least = (*first).min(*second);
    }
}

#[inline(always)]
fn combine_columns<S: Simd>(simd: S, [squares, least]: [&[u16]; 2], first: usize, out: &mut [u16]) {
    for (index, chunk) in out.chunks_mut(LANES).enumerate() {
        let at = first + index * LANES;
        let (mut best, mut offset) = (load(simd, squares, at), 1);
        while best.simd_gt(saturated_square(offset)).any_true() {
            let [left, right] = [at + 1 - offset - GROUP, at + offset];
            let hope = load(simd, least, left)
                .min(load(simd, least, right))
                .saturating_add(saturated_square(offset));
            if best.simd_gt(hope).any_true() {
                let (left, right) =
                    (&squares[left..][..LANES + GROUP], &squares[right..][..LANES + GROUP]);
                for step in 0..GROUP {
                    let nearer = load(simd, left, GROUP - 1 - step).min(load(simd, right, step));
                    best = best.min(nearer.saturating_add(saturated_square(offset + step)));
                }
            }
            offset += GROUP;
        }
        if chunk.len() == LANES {
            best.store_slice(chunk);
        } else {
            chunk.copy_from_slice(&best.as_slice()[..chunk.len()]);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[u16], at: usize) -> u16x32<S> {
    u16x32::from_slice(simd, &values[at..][..LANES])
}

#[inline(always)]
fn saturated_square(offset: usize) -> u16 {
    (offset * offset).min(u16::MAX.into()) as u16
}
