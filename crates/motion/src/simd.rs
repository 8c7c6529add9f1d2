//! The choice of vector instructions, and trigonometry that the compiler can vectorise.
//!
//! A path has a pose in every cell, and the standard library's trigonometry on each would take a
//! third of a long plan's time.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::Vector;

/// The vector instructions that every kernel in clearway uses: the best that the processor has,
/// or the architecture's baseline if the environment variable `CLEARWAY_SIMD` is `baseline`.
#[inline]
pub fn simd_level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let baseline = std::env::var_os("CLEARWAY_SIMD").is_some_and(|name| name == "baseline");
        if baseline { Level::baseline() } else { Level::new() }
    });
    *LEVEL
}

/// Calls `write` with the index and the angle of each of `directions`, in order.
#[inline]
pub fn angles_of(directions: &[Vector], mut write: impl FnMut(usize, f64)) {
    dispatch!(simd_level(), simd => angles(simd, directions, &mut write));
}

#[simd]
fn angles<S: Simd>(simd: S, directions: &[Vector], write: &mut impl FnMut(usize, f64)) {
    for (block, chunk) in directions.chunks(8).enumerate() {
        let lanes: [Vector; 8] = std::array::from_fn(|lane| chunk[lane.min(chunk.len() - 1)]);
        let angles = atan2(
            f64x8::from_fn(simd, |lane| lanes[lane].y),
            f64x8::from_fn(simd, |lane| lanes[lane].x),
        );
        for (lane, &angle) in angles.as_slice()[..chunk.len()].iter().enumerate() {
            write(8 * block + lane, angle);
        }
    }
}

#[inline(always)]
fn atan2<S: Simd>(y: f64x8<S>, x: f64x8<S>) -> f64x8<S> {
    let (low, high) = (x.abs().min(y.abs()), x.abs().max(y.abs()).max(f64::MIN_POSITIVE));
    // Turning back by an eighth of a circle keeps the tangent under 0.42, where the series is quick.
    let is_steep = low.simd_gt(high * (SQRT_2 - 1.0));
    let tangent = is_steep.select(low - high, low) / is_steep.select(low + high, high);
    let square = -(tangent * tangent);
    // The odd and the even terms are summed apart, which halves the chain of dependent steps.
    let (fourth, mut even, mut odd) = (square * square, square * 0.0, square * 0.0);
    for pair in (0..9).rev() {
        even = even * fourth + f64::from(4 * pair + 1).recip();
        odd = odd * fourth + f64::from(4 * pair + 3).recip();
    }
    let series = even + odd * square;
    let angle = series * tangent;
    let angle = is_steep.select(angle + FRAC_PI_4, angle);
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}

/// [`wrap_angle`](crate::wrap_angle) without a branch.
#[inline(always)]
pub(crate) fn wrapped(angle: f64) -> f64 {
    // Adding this pushes the fraction out of a float's digits, which rounds it.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    angle - TAU * ((angle * TAU.recip() + ROUNDER) - ROUNDER)
}

/// The sine and cosine of `angle` to within 10⁻¹¹, without a branch.
#[inline(always)]
pub(crate) fn sin_cos(angle: f64) -> (f64, f64) {
    const INVERSE_FACTORIALS: [f64; 18] = {
        let (mut table, mut index) = ([1.0; 18], 1);
        while index < table.len() {
            table[index] = table[index - 1] / index as f64;
            index += 1;
        }
        table
    };
    /// The Taylor series whose first term has the power `first`, summed in pairs (Estrin's scheme).
    #[inline(always)]
    fn series(square: f64, first: usize) -> f64 {
        let (fourth, terms) = (square * square, &INVERSE_FACTORIALS[first..]);
        let pair = |at: usize| terms[at] + square * terms[at + 2];
        (pair(0) + fourth * pair(4))
            + fourth * fourth * (pair(8) + fourth * (pair(12) + fourth * terms[16]))
    }
    let half = 0.5 * wrapped(angle);
    let (sin, cos) = (half * series(-half * half, 1), series(-half * half, 0));
    (2.0 * sin * cos, cos * cos - sin * sin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trigonometry_matches_the_library() {
        let turns: Vec<f64> = (-499..500).map(|step| 0.037 * f64::from(step)).collect();
        let spiral: Vec<Vector> =
            turns.iter().map(|t| Vector::new(t.cos(), t.sin()) * (1.0 + t * t)).collect();
        let mut count = 0;
        angles_of(&spiral, |index, angle| {
            assert!((angle - spiral[index].y.atan2(spiral[index].x)).abs() < 1e-14);
            count += 1;
        });
        assert_eq!(count, spiral.len());
        for turn in turns {
            let (sin, cos) = sin_cos(turn);
            assert!((sin - turn.sin()).abs() < 1e-11 && (cos - turn.cos()).abs() < 1e-11);
        }
    }
}
