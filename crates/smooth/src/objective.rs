//! What the smoother minimises for a disc, as a function of its controls' sideways offsets.

use clearway_esdf::Disc;
use clearway_map::{Point, Vector};

use crate::banded::{Banded, Cholesky};
use crate::spline::Spline;

/// A sample depends on four controls.
const WIDTH: usize = 4;
/// How fast the preferred gap grows along the path from that of an end.
const GAP_RAMP: f64 = 0.12;
/// How firmly the curve is drawn to a pin, in cost per square cell.
const PIN_STIFFNESS: f64 = 50.0;

/// The weights of the smoother's terms, each summed along the path and relative to its length.
///
/// Distances within them count in units of the robot's size plus its preferred gap (one metre for
/// a radius of 0.22 m and a gap of 0.5 m), so the same weights suit any robot and resolution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// Of the squared distance from the input.
    pub fidelity: f64,
    /// Of the inverse distance to obstacles, which falls to 0 at the preferred gap.
    pub obstacle: f64,
    /// Of the squared curvature.
    pub curvature: f64,
    /// Of the map's soft costs, which run from 0 to 1.
    pub cost: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self { fidelity: 0.01, obstacle: 2.0, curvature: 0.4, cost: 2.0 }
    }
}

/// The inverse-distance term at `share` of the preferred gap, and its first two derivatives:
/// `(1 - x)² / (x + pole)` from 0 to 1, and its Taylor polynomial below.
#[inline]
pub(crate) fn inverse_distance(share: f64) -> [f64; 3] {
    const POLE: f64 = 0.1;
    let x = share.clamp(0.0, 1.0);
    let inverse = (x + POLE).recip();
    let ratio = (1.0 - x) * inverse;
    let (value, slope) = (ratio * (1.0 - x), -ratio * (2.0 + ratio));
    let bend = 2.0 * (1.0 + ratio).powi(2) * inverse;
    let below = share.min(0.0);
    [value + below * (slope + 0.5 * bend * below), slope + bend * below, bend]
}

/// A point of the curve at which obstacles and costs are felt.
struct Sample {
    first: usize,
    point: Point,
    moves: [Vector; WIDTH],
    /// The length of path that it stands for.
    length: f64,
    /// One over the gap that is preferred there.
    per_gap: f64,
}

impl Sample {
    #[inline]
    fn at(&self, offsets: &[f64]) -> Point {
        let [a, b, c, d] =
            std::array::from_fn(|k| self.moves[k] * offsets[self.first..][..WIDTH][k]);
        self.point + ((a + b) + (c + d))
    }
}

pub(crate) struct Objective<'a> {
    disc: Disc<'a>,
    weights: Weights,
    /// The quadratic terms are `½ uᵀ hessian u + linearᵀ u`.
    hessian: Banded<WIDTH>,
    linear: Vec<f64>,
    samples: Vec<Sample>,
}

impl<'a> Objective<'a> {
    /// `unit` is the distance in cells that the weights count in.
    pub(crate) fn new(
        disc: Disc<'a>,
        spline: &Spline,
        weights: Weights,
        clearance: f64,
        unit: f64,
    ) -> Self {
        let controls = &spline.controls;
        let mut objective = Self {
            disc,
            weights,
            hessian: Banded::zeros(controls.len()),
            linear: vec![0.0; controls.len()],
            samples: Vec::with_capacity(2 * controls.len()),
        };
        // An end that is close to an obstacle is left gently, not by a hook.
        let ends = [controls[1], controls[controls.len() - 2]].map(|end| {
            (end.distance, (disc.world().field().interpolate(end.point).0 - disc.radius()).max(1.0))
        });
        for (first, span) in controls.windows(WIDTH).enumerate() {
            let [before, from, to] = [span[0], span[1], span[2]];
            let (behind, ahead) = (from.distance - before.distance, to.distance - from.distance);
            let around = 0.5 * (behind + ahead);
            // Length, to second order.
            for axis in 0..2 {
                let moves = [-from.sideways[axis], to.sideways[axis]];
                objective.add_square(
                    first + 1,
                    0.5 / ahead,
                    to.point[axis] - from.point[axis],
                    moves,
                );
            }
            if first > 0 {
                let shares = [behind.recip(), -behind.recip() - ahead.recip(), ahead.recip()];
                let turn = ((to.point - from.point) * shares[2]
                    - (from.point - before.point) * shares[0])
                    .dot(&from.sideways);
                let moves: [f64; 3] =
                    std::array::from_fn(|k| shares[k] * span[k].sideways.dot(&from.sideways));
                objective.add_square(first, weights.curvature * unit * unit / around, turn, moves);
                objective.add_square(
                    first + 1,
                    weights.fidelity * around / (unit * unit),
                    0.0,
                    [1.0],
                );
            }
            for t in [0.25, 0.75] {
                let (point, moves) = spline.sample(first, t);
                let along = from.distance + t * ahead;
                let gap = ends
                    .iter()
                    .map(|(at, gap)| gap + GAP_RAMP * (along - at).abs())
                    .fold(clearance, f64::min);
                objective.samples.push(Sample {
                    first,
                    point,
                    moves,
                    length: 0.5 * ahead,
                    per_gap: gap.recip(),
                });
            }
        }
        for &pin in &spline.pins {
            let (control, (point, moves)) = (controls[pin], spline.sample(pin - 1, 0.0));
            let miss = (point - control.point).dot(&control.sideways);
            objective.add_square(
                pin - 1,
                PIN_STIFFNESS,
                miss,
                moves.map(|part| part.dot(&control.sideways)),
            );
        }
        objective
    }

    /// The Hessian of the quadratic terms.
    pub(crate) fn hessian(&self) -> &Banded<WIDTH> {
        &self.hessian
    }

    /// Adds `weight (value + moves · u)²` for the offsets `u` from `first` on.
    #[inline]
    fn add_square<const N: usize>(
        &mut self,
        first: usize,
        weight: f64,
        value: f64,
        moves: [f64; N],
    ) {
        self.hessian.add_outer(first, 2.0 * weight, moves);
        for (linear, part) in self.linear[first..].iter_mut().zip(moves) {
            *linear += 2.0 * weight * value * part;
        }
    }

    /// The share of the preferred gap that is left at `point`, and its gradient.
    #[inline(always)]
    fn share(&self, sample: &Sample, point: Point) -> (f64, Vector) {
        let (distance, gradient) = self.disc.world().field().interpolate(point);
        let per_gap = sample.per_gap;
        ((distance - self.disc.radius()) * per_gap, gradient * per_gap)
    }

    /// The cost at `offsets`, whose gradient is written to `gradient`.
    pub(crate) fn evaluate(&self, offsets: &[f64], gradient: &mut [f64]) -> f64 {
        self.hessian.multiply(offsets, gradient);
        let mut total = 0.0;
        for ((slope, offset), linear) in gradient.iter_mut().zip(offsets).zip(&self.linear) {
            total += offset * (0.5 * *slope + linear);
            *slope += linear;
        }
        let has_costs = self.disc.world().has_costs();
        for sample in &self.samples {
            let point = sample.at(offsets);
            let (share, rise) = self.share(sample, point);
            if share >= 1.0 && !has_costs {
                continue;
            }
            let [value, slope, _] = inverse_distance(share);
            let (mut price, mut push) =
                (self.weights.obstacle * value, rise * (self.weights.obstacle * slope));
            if has_costs {
                let (cost, rise) = self.blurred_cost(point);
                (price, push) = (price + self.weights.cost * cost, push + rise * self.weights.cost);
            }
            total += sample.length * price;
            for (slope, part) in gradient[sample.first..][..WIDTH].iter_mut().zip(&sample.moves) {
                *slope += sample.length * push.dot(part);
            }
        }
        total
    }

    /// The soft cost over a few cells, so that the edge of a zone is a slope and not a step.
    fn blurred_cost(&self, point: Point) -> (f64, Vector) {
        const TAPS: [[f64; 2]; 5] =
            [[0.0, 0.0], [2.0, 1.0], [-1.0, 2.0], [-2.0, -1.0], [1.0, -2.0]];
        let taps =
            TAPS.iter().map(|&tap| self.disc.world().interpolate_cost(point + Vector::from(tap)));
        let (cost, rise) =
            taps.fold((0.0, Vector::zeros()), |sum, tap| (sum.0 + tap.0, sum.1 + tap.1));
        (cost / TAPS.len() as f64, rise / TAPS.len() as f64)
    }

    /// The offsets, of at most `longest` cells, that minimise a model with springs in place of the
    /// inverse distance. A taut path begins at that term's pole, where true steps are tiny.
    pub(crate) fn first_guess(&self, longest: f64) -> Vec<f64> {
        let (mut hessian, mut step) = (self.hessian.clone(), self.linear.clone());
        let field = self.disc.world().field();
        for sample in &self.samples {
            let point = sample.point;
            let (share, rise) = self.share(sample, point);
            if share < 1.0 {
                // In a passage, the gap grows only as far as its middle.
                let ahead =
                    rise * ((1.0 - share) / rise.norm_squared().max(0.25 * sample.per_gap.powi(2)));
                let beyond =
                    (field.interpolate(point + ahead).0 - self.disc.radius()) * sample.per_gap;
                let room = (0.5 * (1.0 + beyond)).max(share).min(1.0);
                let weight =
                    sample.length * self.weights.obstacle / (0.4 * room.max(0.0) + 0.02).powi(2);
                let moves = sample.moves.map(|part| part.dot(&rise));
                hessian.add_outer(sample.first, weight, moves);
                for (slope, part) in step[sample.first..].iter_mut().zip(moves) {
                    *slope += weight * (share - room) * part;
                }
            }
        }
        let factor = hessian.factor();
        factor.solve_lower(&mut step);
        factor.solve_upper(&mut step);
        step.into_iter().map(|slope| (-slope).clamp(-longest, longest)).collect()
    }

    /// The factor of the Hessian that is expected once the curve has moved off the obstacles.
    pub(crate) fn preconditioner(&self, offsets: &[f64]) -> Cholesky<WIDTH> {
        let mut hessian = self.hessian.clone();
        for sample in &self.samples {
            let (share, rise) = self.share(sample, sample.at(offsets));
            if share < 1.0 {
                let bend = inverse_distance(share.max(0.15))[2];
                let weight = sample.length * self.weights.obstacle * bend;
                hessian.add_outer(sample.first, weight, sample.moves.map(|part| part.dot(&rise)));
            }
        }
        hessian.factor()
    }
}
