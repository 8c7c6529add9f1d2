//! Poses along an optimised spline.

use clearway_map::{GridPose, Vector};
use clearway_motion::simd::angles_of;

use crate::Smoother;
use crate::spline::{Spline, WIDTH};
use crate::terms::Facing;

/// The most, in cells, that a move may cut off the curve.
const SAG: f64 = 0.1;
/// A curve that turns more radians than this within a polygon's reach is no better than a stop.
const TIGHTEST: f64 = 12.0;
/// A span that may turn more radians than this has a kink or a loop.
const KINK: f64 = 8.0;

/// Poses that the drive can follow in straight moves.
pub(crate) struct Curve {
    pub poses: Vec<GridPose>,
    /// Whether it grazes an obstacle or cuts across soft costs, and no better one was found.
    pub is_blemished: bool,
    /// For each end of a span, the index of its pose and its distance along the reference path.
    pub knots: Vec<(usize, f64)>,
    /// The indices of the poses on the spline's pins.
    pub pins: Vec<usize>,
}

impl Curve {
    /// Fails with the distance along the reference path of each span that bends too sharply.
    pub(crate) fn trace(
        smoother: &Smoother<'_>,
        spline: &Spline,
        facing: &Facing,
    ) -> Result<Self, Vec<f64>> {
        let (spacing, last) = (smoother.spacing.0, spline.controls.len() - 2);
        let capacity = (1.25 * spline.controls[last].distance / spacing) as usize + 2 * last;
        let (mut poses, mut tangents) =
            (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let (mut knots, mut kinks) = (Vec::with_capacity(last), Vec::new());
        for (first, span) in spline.controls.windows(WIDTH).enumerate() {
            let [a, b, c, d] = [0, 1, 2, 3].map(|k| *span[k].point);
            let [yaw, turn] = match facing {
                Facing::Tangent(_) => [0.0; 2],
                Facing::Free(yaws) => [yaws[first + 1], yaws[first + 2] - yaws[first + 1]],
            };
            knots.push((poses.len(), span[1].distance));
            let Some(count) = steps(smoother, [(c - a) * 0.5, c - b, (d - b) * 0.5], turn) else {
                kinks.push(span[1].distance.midpoint(span[2].distance));
                continue;
            };
            let (bend, step) = (a - b * 2.0 + c, f64::from(count).recip());
            let cubic = [
                (a + b * 4.0 + c) / 6.0,
                (c - a) * 0.5,
                bend * 0.5,
                (b - c * 2.0 + d - bend) / 6.0,
            ];
            let is_last = first + 2 == last;
            let fractions = (0..count + u32::from(is_last)).map(|index| f64::from(index) * step);
            poses.extend(fractions.clone().map(|t| GridPose {
                position: (cubic[0] + (cubic[1] + (cubic[2] + cubic[3] * t) * t) * t).into(),
                yaw: yaw + turn * t,
            }));
            if let Facing::Tangent(sign) = facing {
                let [p, q, r] = [1, 2, 3].map(|power| cubic[power] * (sign * power as f64));
                tangents.extend(fractions.map(|t| p + (q + r * t) * t));
            }
        }
        if !kinks.is_empty() {
            return Err(kinks);
        }
        angles_of(&tangents, |index, yaw| poses[index].yaw = yaw);
        knots.push((poses.len() - 1, spline.controls[last].distance));
        let pins = spline.pins.iter().map(|pin| knots[pin - 1].0).collect();
        Ok(Self { poses, is_blemished: false, knots, pins })
    }

    /// How far along the reference path the pose `index` came from.
    pub(crate) fn distance_of(&self, index: usize) -> f64 {
        let next = self.knots.partition_point(|knot| knot.0 <= index).min(self.knots.len() - 1);
        let [(first, from), (last, to)] = [self.knots[next - 1], self.knots[next]];
        from + (to - from) * (index - first) as f64 / (last - first) as f64
    }
}

/// How many moves a span needs, or `None` if it bends too sharply. Its velocity stays within the
/// hull of `velocities`, and a free yaw turns by `yaw_turn`.
#[inline]
fn steps(smoother: &Smoother<'_>, velocities: [Vector; 3], yaw_turn: f64) -> Option<u32> {
    let [u, v, w] = velocities;
    let fastest = u.norm_squared().max(v.norm_squared()).max(w.norm_squared()).sqrt();
    // The velocity's part along the middle one bounds the speed from below.
    let slowest = u.dot(&v).min(w.dot(&v)).min(v.norm_squared()) / v.norm();
    let swerve = (2.0 * u.perp(&v).abs().max(v.perp(&w).abs())).max(u.perp(&w).abs());
    let (turn, validator) = (swerve / (slowest * slowest), &smoother.validator);
    let swing = if smoother.kinematics.slides() { 0.0 } else { validator.footprint().swing().0 };
    if !(slowest > 0.0 && turn <= KINK && turn * swing <= TIGHTEST * fastest) {
        return None;
    }
    let metres = validator.world().frame().to_metres(clearway_map::Cells(fastest));
    let for_drive = smoother.kinematics.steps_for_curve(metres, turn.max(yaw_turn.abs()));
    let for_shape = (fastest / smoother.spacing.0).max((swerve / (slowest * 8.0 * SAG)).sqrt());
    Some(for_drive.max(for_shape as u32 + 1))
}
