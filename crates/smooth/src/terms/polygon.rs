//! The inverse distance from a polygon to obstacles: its vertices on the world's field, and the
//! obstacles' corners on its own.

use std::ops::Range;

use clearway_collision::Estimate;
use clearway_map::{GridIsometry, GridPoint, GridPose};

use super::barrier::inverse_distance;
use super::term::{Facing, Layout, Term, add_scaled};
use crate::banded::Banded;
use crate::spline::{Sample, WIDTH};

/// How many obstacle corners each quarter of the body watches at one sample, and how far beyond the
/// preferred clearance, in its size: the curve may yet move that way.
const WATCHED: usize = 3;
const WATCH_REACH: f64 = 0.2;
/// A vertex passes a corner so quickly that grazing it would cost little. So a clearance under this
/// many cells is counted again, this many times over.
const GRAZE: f64 = 2.5;
const GRAZE_WEIGHT: f64 = 10.0;
/// Samples lie this share of the clearance apart, and at least so many cells.
const SAMPLE_SPACING: f64 = 0.4;
const CLOSEST_SAMPLES: f64 = 0.7;
/// The fewest and the most samples in a span.
const SAMPLES: [f64; 2] = [2.0, 8.0];
/// The tangent is the chord over this fraction of a span to either side.
const TANGENT_STEP: f64 = 0.01;
/// The weight of each quarter of the body, so that two near a wall weigh as much as a disc does.
const QUARTER_WEIGHT: f64 = 0.5;
/// The Hessian is taken at no less than this share of each barrier's range.
const STEEPEST: f64 = 0.15;

struct Posed {
    /// How far through its span it lies.
    t: f64,
    sample: Sample,
    /// The tangent there, as a point, which moves with the controls in the same way.
    tangent: Sample,
    weight: f64,
    preferred: f64,
    /// Its part of the watched corners.
    corners: Range<usize>,
}

impl Posed {
    /// The cost of having `share` of the preferred clearance, and its first two derivatives. Each of
    /// its two barriers is taken at no less than `floor` of its own range.
    #[inline]
    fn barrier(&self, share: f64, floor: f64) -> [f64; 3] {
        let (wide, scale) = (inverse_distance(share.max(floor)), (self.preferred / GRAZE).max(1.0));
        if share * scale >= 1.0 {
            return wide;
        }
        let near = inverse_distance((share * scale).max(floor)).map(|part| GRAZE_WEIGHT * part);
        [wide[0] + near[0], wide[1] + near[1] * scale, wide[2] + near[2] * scale * scale]
    }
}

/// One quarter of the body's share of the preferred clearance, and that share's slopes.
struct Felt {
    share: f64,
    by_offset: [f64; WIDTH],
    /// In the swings of the two controls at the span's ends.
    by_swing: [f64; 2],
}

pub(super) struct Clearance<'a> {
    layout: Layout<'a>,
    samples: Vec<Posed>,
    corners: Vec<GridPoint>,
}

impl<'a> Clearance<'a> {
    pub(super) fn new(layout: Layout<'a>) -> Self {
        let Layout { spline, scale, smoother, .. } = layout;
        let posed = |first: usize, t: f64, count: f64| {
            let [behind, ahead] =
                [-TANGENT_STEP, TANGENT_STEP].map(|by| spline.sample(first, t + by));
            let moves = std::array::from_fn(|k| ahead.moves[k] - behind.moves[k]);
            let (from, length) = spline.extent(first);
            Posed {
                t,
                sample: spline.sample(first, t),
                tangent: Sample { first, point: (ahead.point - behind.point).into(), moves },
                weight: QUARTER_WEIGHT * smoother.weights.obstacle * length / count,
                preferred: scale.preferred(from + t * length),
                corners: 0..0,
            }
        };
        let samples = Vec::with_capacity(3 * spline.controls.len());
        let mut term = Self { layout, samples, corners: Vec::new() };
        let unmoved = vec![0.0; layout.variable_count()];
        for first in 0..spline.span_count() {
            let (length, at) =
                (spline.extent(first).1, term.place(&posed(first, 0.5, 1.0), &unmoved).0);
            let mut clearance = smoother.validator.rough_clearance(&at).min(length);
            smoother
                .validator
                .corners_near(&at, clearance, |_, near| clearance = clearance.min(near));
            let spacing = (SAMPLE_SPACING * clearance).max(CLOSEST_SAMPLES);
            let count = (length / spacing).clamp(SAMPLES[0], SAMPLES[1]) as u32;
            let fractions = (0..count).map(|index| (f64::from(index) + 0.5) / f64::from(count));
            term.samples.extend(fractions.map(|t| posed(first, t, count.into())));
        }
        term
    }

    /// Where the body is at `posed`, and how its yaw changes with the span's offsets.
    #[inline]
    fn place(&self, posed: &Posed, variables: &[f64]) -> (GridIsometry, [f64; WIDTH]) {
        let position = posed.sample.at(variables);
        match self.layout.facing {
            Facing::Tangent(sign) => {
                let tangent = *posed.tangent.at(variables);
                let per_speed = tangent.norm().max(1e-9).recip();
                let turns =
                    posed.tangent.moves.map(|part| tangent.perp(&part) * per_speed * per_speed);
                (GridIsometry::facing(position, tangent * (sign * per_speed)), turns)
            }
            Facing::Free(yaws) => {
                let yaw =
                    |at: usize| yaws[at] + variables[yaws.len() + at] / self.layout.scale.size;
                let [from, to] = [1, 2].map(|k| yaw(posed.sample.first + k));
                (GridPose { position, yaw: from + posed.t * (to - from) }.isometry(), [0.0; WIDTH])
            }
        }
    }

    /// Calls `feel` for each quarter of the body that has less than the preferred clearance.
    #[inline(always)]
    fn feel(&self, variables: &[f64], mut feel: impl FnMut(&Posed, Felt)) {
        let validator = &self.layout.smoother.validator;
        for posed in &self.samples {
            let (at, turns) = self.place(posed, variables);
            let (corners, scale) = (&self.corners[posed.corners.clone()], posed.preferred.recip());
            for Estimate { clearance, by_position, by_yaw } in
                validator.estimates_by_quarter(&at, corners, posed.preferred)
            {
                if clearance < posed.preferred {
                    let slopes = posed.sample.slopes(by_position);
                    let by_offset =
                        std::array::from_fn(|k| (slopes[k] + by_yaw * turns[k]) * scale);
                    let swing = by_yaw * scale / self.layout.scale.size;
                    let by_swing = [(1.0 - posed.t) * swing, posed.t * swing];
                    feel(posed, Felt { share: clearance * scale, by_offset, by_swing });
                }
            }
        }
    }

    /// The index of the first swing that moves `posed`, if the yaw is free.
    #[inline]
    fn first_swing(&self, posed: &Posed) -> Option<usize> {
        let Facing::Free(yaws) = self.layout.facing else { return None };
        Some(yaws.len() + posed.sample.first + 1)
    }
}

impl Term for Clearance<'_> {
    fn evaluate(&self, variables: &[f64], gradient: &mut [f64]) -> f64 {
        let mut total = 0.0;
        self.feel(variables, |posed, felt| {
            let [value, slope, _] = posed.barrier(felt.share, f64::NEG_INFINITY);
            total += posed.weight * value;
            add_scaled(&mut gradient[posed.sample.first..], posed.weight * slope, felt.by_offset);
            if let Some(first) = self.first_swing(posed) {
                add_scaled(&mut gradient[first..], posed.weight * slope, felt.by_swing);
            }
        });
        total
    }

    fn add_hessian(&self, variables: &[f64], hessian: &mut Banded<WIDTH>) {
        self.feel(variables, |posed, felt| {
            let weight = posed.weight * posed.barrier(felt.share, STEEPEST)[2];
            hessian.add_outer(posed.sample.first, weight, felt.by_offset);
            if let Some(first) = self.first_swing(posed) {
                hessian.add_outer(first, weight, felt.by_swing);
            }
        });
    }

    /// Finds the corners that are nearest to each sample, which alone are felt.
    fn look_around(&mut self, variables: &[f64]) {
        let validator = &self.layout.smoother.validator;
        self.corners.clear();
        for index in 0..self.samples.len() {
            let at = self.place(&self.samples[index], variables).0;
            let limit = self.samples[index].preferred + WATCH_REACH * self.layout.scale.size;
            let mut nearest = [[(limit, GridPoint::default()); WATCHED]; 4];
            validator.corners_near(&at, limit, |corner, clearance| {
                let mut new = (clearance, corner);
                for known in &mut nearest[validator.quarter(at.to_body(corner))] {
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
}
