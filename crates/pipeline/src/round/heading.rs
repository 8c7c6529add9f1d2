//! A disc's yaw: its direction of travel.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use clearway_esdf::simd_level;
use clearway_map::{Point, Pose};
use fearless_simd::{dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

/// Each point facing the next, and the last as the one before it.
pub(super) fn along(points: &[Point]) -> Vec<Pose> {
    let mut poses: Vec<Pose> = points.iter().map(|&point| Pose::at(point, 0.0)).collect();
    if points.len() > 1 {
        dispatch!(simd_level(), simd => face_forwards(simd, points, &mut poses));
    }
    poses
}

#[simd]
fn face_forwards<S: Simd>(simd: S, points: &[Point], poses: &mut [Pose]) {
    for (index, chunk) in poses.chunks_mut(8).enumerate() {
        let steps: [_; 8] = std::array::from_fn(|lane| {
            let from = (8 * index + lane).min(points.len() - 2);
            points[from + 1] - points[from]
        });
        let angles = atan2(
            f64x8::from_fn(simd, |lane| steps[lane].y),
            f64x8::from_fn(simd, |lane| steps[lane].x),
        );
        for (pose, &yaw) in chunk.iter_mut().zip(angles.as_slice()) {
            pose.yaw = yaw;
        }
    }
}

/// The library's `atan2` would take a third of a long plan's time.
#[inline(always)]
fn atan2<S: Simd>(y: f64x8<S>, x: f64x8<S>) -> f64x8<S> {
    let (low, high) = (x.abs().min(y.abs()), x.abs().max(y.abs()).max(f64::MIN_POSITIVE));
    // Turning back by an eighth of a circle keeps the tangent under 0.42, where the series is quick.
    let is_steep = low.simd_gt(high * (SQRT_2 - 1.0));
    let tangent = is_steep.select(low - high, low) / is_steep.select(low + high, high);
    let square = -(tangent * tangent);
    let mut series = square * 0.0;
    for term in (0..17).rev() {
        series = series * square + f64::from(2 * term + 1).recip();
    }
    let angle = series * tangent;
    let angle = is_steep.select(angle + FRAC_PI_4, angle);
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_match_the_library() {
        let spiral: Vec<Point> = (0..999)
            .map(f64::from)
            .map(|t| Point::new(t * (0.37 * t).cos(), t * (0.37 * t).sin()))
            .collect();
        for (pose, pair) in along(&spiral).iter().zip(spiral.windows(2)) {
            let step = pair[1] - pair[0];
            assert!((pose.yaw - step.y.atan2(step.x)).abs() < 1e-14);
        }
        assert_eq!(along(&[Point::origin(); 2])[1].yaw, 0.0);
    }
}
