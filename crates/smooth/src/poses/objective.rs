//! What the smoother minimises for a body: the disc's terms for the line, and the body's own field
//! for the obstacles.

use clearway_esdf::{Body, Disc, Gap, Stance};
use clearway_map::{Point, Pose, Vector};

use super::PoseSmoother;
use crate::banded::{Banded, Cholesky};
use crate::objective::{Objective, Weights, inverse_distance};
use crate::spline::Spline;

/// How many obstacle corners each quarter of the body watches at one sample.
const WATCHED: usize = 3;
/// How firmly a variable that must not change is held.
const RIGID: f64 = 1e9;
/// The least gap in cells that is preferred, so that the shortest path is still clear between samples.
const LEAST_GAP: f64 = 1.5;
/// A tip passes a corner so quickly that grazing it would cost little. So gaps under this many cells
/// are priced again, this many times over.
const GRAZE: f64 = 2.5;
const GRAZE_WEIGHT: f64 = 4.0;
/// How fast the preferred gap grows along the way from an end that has less.
const RAMP: f64 = 0.3;
/// The weight of an omnidirectional robot's turning, as of its tips' squared speed.
const TURNING: f64 = 0.3;

/// Where the robot faces along a curve.
pub(super) enum Facing {
    /// Along it (1) or against it (-1).
    Tangent(f64),
    /// These yaws at the controls, which are variables too.
    Free(Vec<f64>),
}

struct Sample {
    first: usize,
    share: f64,
    /// The point and the tangent, and how each moves with the span's controls.
    point: (Point, [Vector; 4]),
    tangent: (Vector, [Vector; 4]),
    /// Its weight, and the gap that is preferred there.
    weight: f64,
    preferred: f64,
    corners: std::ops::Range<usize>,
}

impl Sample {
    /// The price of having `share` of the preferred gap, and its first two derivatives. Each of its
    /// two terms is taken at no less than `floor` of its own range.
    #[inline]
    fn closeness(&self, share: f64, floor: f64) -> [f64; 3] {
        let (wide, scale) = (inverse_distance(share.max(floor)), (self.preferred / GRAZE).max(1.0));
        if share * scale >= 1.0 {
            return wide;
        }
        let near = inverse_distance((share * scale).max(floor)).map(|part| GRAZE_WEIGHT * part);
        [wide[0] + near[0], wide[1] + near[1] * scale, wide[2] + near[2] * scale * scale]
    }
}

/// The variables are the controls' sideways offsets and then, for [`Facing::Free`], how far their
/// tips swing.
pub(super) struct PoseObjective<'a> {
    body: Body<'a>,
    size: f64,
    line: Objective<'a>,
    facing: &'a Facing,
    /// How far along each control lies.
    distances: Vec<f64>,
    held: Vec<usize>,
    samples: Vec<Sample>,
    corners: Vec<Point>,
}

impl<'a> PoseObjective<'a> {
    /// The variables `held` stay 0. `ends` are the poses that the curve runs between.
    pub(super) fn new(
        smoother: &PoseSmoother<'a>,
        spline: &Spline,
        facing: &'a Facing,
        held: Vec<usize>,
        ends: [Pose; 2],
    ) -> Self {
        let (body, size) = (smoother.body, smoother.size());
        let reach = body.world().field().reach() - body.margin() - 1.0;
        let clearance = smoother.clearance.min(reach).max(LEAST_GAP);
        let weights = Weights { obstacle: 0.0, ..smoother.weights };
        let line =
            Objective::new(Disc::new(body.world(), 0.0), spline, weights, 1.0, smoother.unit());
        let distances: Vec<f64> = spline.controls.iter().map(|control| control.distance).collect();
        let gaps = ends.map(|end| body.gap(end, clearance).distance.max(LEAST_GAP));
        let sample = |first: usize, share: f64, count: u32| {
            let [behind, ahead] = [-0.01, 0.01].map(|by| spline.sample(first, share + by));
            let [from, to] = [1, 2].map(|k| spline.controls[first + k].distance);
            let along = from + share * (to - from);
            let left = spline.controls[spline.controls.len() - 2].distance - along;
            Sample {
                first,
                share,
                point: spline.sample(first, share),
                tangent: (ahead.0 - behind.0, std::array::from_fn(|k| ahead.1[k] - behind.1[k])),
                weight: 0.5 * (to - from) * smoother.weights.obstacle / f64::from(count),
                preferred: clearance.min(gaps[0] + RAMP * along).min(gaps[1] + RAMP * left),
                corners: 0..0,
            }
        };
        let (samples, corners) = (Vec::with_capacity(3 * distances.len()), Vec::new());
        let mut objective = Self { body, size, line, facing, distances, held, samples, corners };
        let unmoved = vec![0.0; objective.variable_count()];
        for first in 0..objective.distances.len() - 3 {
            // The less room there is, the less may a tip pass a corner between two samples.
            let length = objective.distances[first + 2] - objective.distances[first + 1];
            let stance = objective.stance(&sample(first, 0.5, 1), &unmoved).0;
            let mut gap = body.rough_gap(stance).min(length);
            body.corners_near(stance, gap, |_, near| gap = gap.min(near));
            let count = (length / (0.4 * gap).max(0.7)).clamp(2.0, 8.0) as u32;
            let shares = (0..count).map(|index| (f64::from(index) + 0.5) / f64::from(count));
            objective.samples.extend(shares.map(|share| sample(first, share, count)));
        }
        objective
    }

    pub(super) fn variable_count(&self) -> usize {
        self.distances.len() * if matches!(self.facing, Facing::Free(_)) { 2 } else { 1 }
    }

    /// The yaw at each control, for [`Facing::Free`].
    #[inline]
    pub(super) fn yaw(&self, yaws: &[f64], variables: &[f64], control: usize) -> f64 {
        yaws[control] + variables[yaws.len() + control] / self.size
    }

    /// The stance at `sample`, and how its yaw changes with the span's four offsets.
    #[inline]
    fn stance(&self, sample: &Sample, variables: &[f64]) -> (Stance, [f64; 4]) {
        let offsets = &variables[sample.first..][..4];
        let moved = |moves: &[Vector; 4]| {
            (moves[0] * offsets[0] + moves[1] * offsets[1])
                + (moves[2] * offsets[2] + moves[3] * offsets[3])
        };
        let position = sample.point.0 + moved(&sample.point.1);
        match self.facing {
            Facing::Tangent(sign) => {
                let tangent = sample.tangent.0 + moved(&sample.tangent.1);
                let per_speed = tangent.norm().max(1e-9).recip();
                let turns =
                    sample.tangent.1.map(|part| tangent.perp(&part) * per_speed * per_speed);
                (Stance { position, forward: tangent * (sign * per_speed) }, turns)
            }
            Facing::Free(yaws) => {
                let [from, to] = [1, 2].map(|k| self.yaw(yaws, variables, sample.first + k));
                (Pose::at(position, from + sample.share * (to - from)).into(), [0.0; 4])
            }
        }
    }

    /// Finds the corners that are nearest to each sample at `variables`, which alone are felt.
    pub(super) fn look_around(&mut self, variables: &[f64]) {
        self.corners.clear();
        for index in 0..self.samples.len() {
            let stance = self.stance(&self.samples[index], variables).0;
            let limit = self.samples[index].preferred + 0.3 * self.size;
            let mut nearest = [[(limit, Point::origin()); WATCHED]; 4];
            self.body.corners_near(stance, limit, |corner, gap| {
                let mut new = (gap, corner);
                for known in &mut nearest[self.body.quarter(stance.to_body(corner))] {
                    if new.0 < known.0 {
                        std::mem::swap(known, &mut new);
                    }
                }
            });
            let first = self.corners.len();
            self.corners.extend(
                nearest.iter().flatten().filter(|found| found.0 < limit).map(|found| found.1),
            );
            self.samples[index].corners = first..self.corners.len();
        }
    }

    /// Calls `feel` with the share of the preferred gap that each quarter of the body has at
    /// `sample`, and that share's derivatives in the span's offsets and in its two swings.
    #[inline]
    fn gaps(
        &self,
        sample: &Sample,
        variables: &[f64],
        mut feel: impl FnMut(f64, [f64; 4], [f64; 2]),
    ) {
        let (stance, turns) = self.stance(sample, variables);
        let (corners, per_gap) = (&self.corners[sample.corners.clone()], sample.preferred.recip());
        for Gap { distance, by_position, by_yaw } in
            self.body.gaps_by_quarter(stance, corners, sample.preferred)
        {
            if distance < sample.preferred {
                let offsets = std::array::from_fn(|k| {
                    (by_position.dot(&sample.point.1[k]) + by_yaw * turns[k]) * per_gap
                });
                let swings = [1.0 - sample.share, sample.share]
                    .map(|part| part * by_yaw * per_gap / self.size);
                feel(distance * per_gap, offsets, swings);
            }
        }
    }

    /// The weight of the squared change of swing from each control to the next.
    fn turning(&self) -> impl Iterator<Item = (usize, f64)> {
        let spans =
            if matches!(self.facing, Facing::Free(_)) { self.distances.len() - 2 } else { 0 };
        (1..spans).map(|at| (at, TURNING / (self.distances[at + 1] - self.distances[at])))
    }

    /// The cost at `variables`, whose gradient is written to `gradient`.
    pub(super) fn evaluate(&self, variables: &[f64], gradient: &mut [f64]) -> f64 {
        let count = self.distances.len();
        let (by_offset, by_swing) = gradient.split_at_mut(count);
        let mut total = self.line.evaluate(&variables[..count], by_offset);
        by_swing.fill(0.0);
        if let Facing::Free(yaws) = self.facing {
            for (at, weight) in self.turning() {
                let swing =
                    self.size * (self.yaw(yaws, variables, at + 1) - self.yaw(yaws, variables, at));
                total += weight * swing * swing;
                by_swing[at] -= 2.0 * weight * swing;
                by_swing[at + 1] += 2.0 * weight * swing;
            }
        }
        for sample in &self.samples {
            self.gaps(sample, variables, |share, offsets, swings| {
                let [value, slope, _] = sample.closeness(share, f64::NEG_INFINITY);
                total += sample.weight * value;
                let offsets = by_offset[sample.first..].iter_mut().zip(offsets);
                for (sum, part) in
                    offsets.chain(by_swing.iter_mut().skip(sample.first + 1).zip(swings))
                {
                    *sum += sample.weight * slope * part;
                }
            });
        }
        for &variable in &self.held {
            gradient[variable] = 0.0;
        }
        total
    }

    /// The factor of the Hessian that is expected near `variables`.
    pub(super) fn preconditioner(&self, variables: &[f64]) -> Cholesky<4> {
        let (count, has_swings) = (self.distances.len(), matches!(self.facing, Facing::Free(_)));
        let mut hessian: Banded<4> = self.line.hessian().resized(variables.len());
        for (at, weight) in self.turning() {
            hessian.add_outer(count + at, 2.0 * weight, [-1.0, 1.0]);
        }
        for sample in &self.samples {
            self.gaps(sample, variables, |share, offsets, swings| {
                let weight = sample.weight * sample.closeness(share, 0.3)[2];
                hessian.add_outer(sample.first, weight, offsets);
                if has_swings {
                    hessian.add_outer(count + sample.first + 1, weight, swings);
                }
            });
        }
        for &variable in &self.held {
            hessian.add_outer(variable, RIGID, [1.0]);
        }
        hessian.factor()
    }
}
