//! The terms that need no map: length, curvature, fidelity, via points and turning. Each is a sum
//! of squares, so they are gathered into one matrix.

use super::term::{Facing, Layout, Quadratic};
use crate::banded::Banded;
use crate::spline::WIDTH;

/// How firmly the curve is drawn to a via point, in cost per square cell.
const PIN_STIFFNESS: f64 = 50.0;
/// The weight of a free yaw's turning, as of the squared speed at which it swings the body.
const TURNING_WEIGHT: f64 = 0.3;
/// A change of curvature costs as curvature does over this share of the unit. That tells against a
/// swerve one way and back, and not against a steady bend round a corner.
const STEERING_LENGTH: f64 = 0.7;
/// A disc's curvature counts in this share of the unit.
const DISC_BENDING: f64 = 0.52;

pub(super) fn terms(layout: &Layout<'_>) -> Quadratic {
    let (Layout { spline, scale, smoother, .. }, count) = (layout, layout.variable_count());
    let mut sum = Quadratic { hessian: Banded::zeros(count), linear: vec![0.0; count] };
    let bending = if smoother.validator.footprint().is_disc() { DISC_BENDING } else { 1.0 };
    // The curvature at the control before, and its slopes.
    let mut last = (0.0, [0.0; 3]);
    for (first, span) in spline.controls.windows(WIDTH).enumerate() {
        let [before, from, to] = [span[0], span[1], span[2]];
        let (behind, ahead) = (from.distance - before.distance, to.distance - from.distance);
        // Length, to second order.
        for axis in 0..2 {
            let slopes = [-from.sideways[axis], to.sideways[axis]];
            sum.add_square(first + 1, 0.5 / ahead, to.point[axis] - from.point[axis], slopes);
        }
        if let Facing::Free(yaws) = layout.facing {
            let swing = scale.size * (yaws[first + 2] - yaws[first + 1]);
            sum.add_square(yaws.len() + first + 1, TURNING_WEIGHT / ahead, swing, [-1.0, 1.0]);
        }
        if first > 0 {
            let (around, unit) = (behind.midpoint(ahead), scale.bending_unit(from.distance));
            let area = (bending * unit).powi(2);
            let shares = [behind.recip(), -behind.recip() - ahead.recip(), ahead.recip()];
            let bend =
                (to.point - from.point) * shares[2] - (from.point - before.point) * shares[0];
            let slopes: [f64; 3] =
                std::array::from_fn(|k| shares[k] * span[k].sideways.dot(&from.sideways));
            let curvature = smoother.weights.curvature * area / around;
            sum.add_square(first, curvature, bend.dot(&from.sideways), slopes);
            let now = (bend.dot(&from.sideways) / around, slopes.map(|slope| slope / around));
            if first > 1 {
                let changes = [-last.1[0], now.1[0] - last.1[1], now.1[1] - last.1[2], now.1[2]];
                let weight = curvature * around * STEERING_LENGTH.powi(2) * area / behind;
                sum.add_square(first - 1, weight, now.0 - last.0, changes);
            }
            last = now;
            sum.add_square(
                first + 1,
                smoother.weights.fidelity * around / (unit * unit),
                0.0,
                [1.0],
            );
        }
    }
    for &pin in &spline.pins {
        let (control, sample) = (spline.controls[pin], spline.sample(pin - 1, 0.0));
        let miss = (sample.point - control.point).dot(&control.sideways);
        sum.add_square(sample.first, PIN_STIFFNESS, miss, sample.slopes(control.sideways));
    }
    sum
}
