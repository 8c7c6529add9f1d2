//! The signed distance transform on cell corners, with no cap.
//!
//! Columns are swept first. Along a row, the column that holds the nearest obstacle never moves
//! backwards; so finding it for a middle corner splits the columns left to try for either half.

use std::ops::Range;

use clearway_motion::simd::simd_level;
use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;
use ndarray::parallel::prelude::*;
use ndarray::{Array2, Axis};

use crate::Obstacles;

const LANES: usize = 16;

/// The signed distance at every corner, with `scale` for the side of a cell.
pub(crate) fn transform(obstacles: &Obstacles, scale: f32) -> Array2<f32> {
    let mut out = Array2::zeros((obstacles.rows() + 1, obstacles.cols() + 1));
    dispatch!(simd_level(), simd => sweep_columns(simd, obstacles, &mut out));
    out.axis_iter_mut(Axis(0)).into_par_iter().for_each_init(Scratch::default, |scratch, row| {
        let row = row.into_slice().expect("rows are contiguous");
        dispatch!(simd_level(), simd => sweep_row(simd, scratch, row, scale));
    });
    out
}

/// Sets each corner to its distance along its column from the outline of the obstacles, negative
/// inside them. One transform of the outline then serves both sides.
#[simd]
fn sweep_columns<S: Simd>(simd: S, obstacles: &Obstacles, out: &mut Array2<f32>) {
    let (rows, cols) = out.dim();
    let values = out.as_slice_mut().expect("a new array is contiguous");
    let far = (rows + cols) as f32;
    let mut running = vec![far; cols.next_multiple_of(64)];
    for (row, values) in values.chunks_exact_mut(cols).enumerate() {
        for (index, chunk) in running.chunks_exact_mut(64).enumerate() {
            let [sw, se, nw, ne] = obstacles.around_corners(index * 64, row);
            let (touched, inside) = (sw | se | nw | ne, sw & se & nw & ne);
            for (part, lanes) in chunk.chunks_exact_mut(LANES).enumerate() {
                let mask =
                    |bits: u64| mask32x16::from_bitmask(simd, bits >> (part * LANES) & 0xffff);
                let further = (f32x16::from_slice(simd, lanes).abs() + 1.0).min(far);
                let on_touched = mask(inside).select(-further, f32x16::splat(simd, 0.0));
                mask(touched).select(on_touched, further).store_slice(lanes);
            }
        }
        values.copy_from_slice(&running[..cols]);
    }
    running.fill(far);
    for values in values.chunks_exact_mut(cols).rev() {
        for (value, above) in values.iter_mut().zip(&mut running) {
            *above = if value.abs() < *above + 1.0 { value.abs() } else { *above + 1.0 };
            *value = above.copysign(*value);
        }
    }
}

#[derive(Default)]
struct Scratch {
    /// The squared distance along each column.
    rises: Vec<f32>,
    squared: Vec<f32>,
    /// Vectors of corners still to do, each run with the columns that can be nearest to it.
    waiting: Vec<(Range<usize>, Range<usize>)>,
}

#[simd]
fn sweep_row<S: Simd>(simd: S, scratch: &mut Scratch, row: &mut [f32], scale: f32) {
    let Scratch { rises, squared, waiting } = scratch;
    rises.clear();
    rises.extend(row.iter().map(|rise| rise * rise));
    rises.resize(row.len() + LANES, f32::INFINITY);
    squared.resize(row.len() + LANES, 0.0);
    let lanes = f32x16::from_fn(simd, |lane| lane as f32);
    waiting.push((0..row.len().div_ceil(LANES), 0..row.len()));
    while let Some((vectors, cols)) = waiting.pop() {
        if vectors.len() > 1 && vectors.len() * cols.len() > 4 * LANES {
            let middle = vectors.start.midpoint(vectors.end);
            let nearest = nearest_column(lanes, rises, middle * LANES, cols.clone());
            waiting.push((middle..vectors.end, nearest..cols.end));
            waiting.push((vectors.start..middle, cols.start..nearest + 1));
            continue;
        }
        for first in vectors.map(|vector| vector * LANES) {
            // Two columns at a time keep two chains of comparisons in flight.
            let mut across = lanes + (first as f32 - cols.start as f32);
            let mut least = [f32x16::splat(simd, f32::INFINITY); 2];
            for pair in rises[cols.start..=cols.end].chunks_exact(2) {
                let next = across - 1.0;
                least =
                    [least[0].min(across * across + pair[0]), least[1].min(next * next + pair[1])];
                across -= 2.0;
            }
            least[0].min(least[1]).store_slice(&mut squared[first..first + LANES]);
        }
    }
    for (value, squared) in row.iter_mut().zip(squared) {
        *value = (squared.sqrt() * scale).copysign(*value);
    }
}

/// The column, of `cols`, that holds the obstacle nearest to the corner in column `corner`.
#[inline(always)]
fn nearest_column<S: Simd>(
    lanes: f32x16<S>,
    rises: &[f32],
    corner: usize,
    cols: Range<usize>,
) -> usize {
    let mut across = lanes + (cols.start as f32 - corner as f32);
    let (mut least, mut offsets) = (lanes + f32::INFINITY, across);
    for first in cols.clone().step_by(LANES) {
        let squared =
            across * across + f32x16::from_slice(lanes.simd, &rises[first..first + LANES]);
        offsets = squared.simd_lt(least).select(across, offsets);
        least = least.min(squared);
        across += LANES as f32;
    }
    let offset =
        least.simd_eq(least.reduce_min()).select(offsets, lanes + f32::INFINITY).reduce_min();
    // The last vector reads on past `cols`, where a column can only tie.
    corner.wrapping_add_signed(offset as isize).min(cols.end - 1)
}
