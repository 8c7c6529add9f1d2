//! The inverse distance from a disc to obstacles, on the world's field.

use clearway_collision::Disc;

use super::barrier::inverse_distance;
use super::term::{Layout, Quadratic, Term, add_scaled};
use crate::banded::Banded;
use crate::scale::{Probe, Station};
use crate::spline::{Sample, WIDTH};

/// The fewest and the most samples in a span.
const SAMPLES: [f64; 2] = [2.0, 8.0];
/// Samples are close enough that the end of a wall between two takes at most this share of the
/// clearance that they measure.
const UNSEEN_SHARE: f64 = 0.15;
/// Samples and springs are set for a clearance of at least this many cells.
const LEAST_NEAR: f64 = 0.3;
/// A spring draws the curve to the attainable clearance, and is as stiff as the inverse distance is
/// over this share of that.
const SPRING_WIDTH: f64 = 0.65;
/// The Hessian is taken at no less than this share of the preferred clearance, where it is so steep
/// that it would freeze the curve.
const STEEPEST: f64 = 0.1;

struct Weighted {
    sample: Sample,
    weight: f64,
    /// One over the clearance that is preferred there.
    per_clearance: f64,
}

pub(super) struct Clearance<'a> {
    layout: Layout<'a>,
    disc: Disc<'a>,
    samples: Vec<Weighted>,
}

impl<'a> Clearance<'a> {
    pub(super) fn new(layout: Layout<'a>, disc: Disc<'a>) -> Self {
        Self { layout, disc, samples: Vec::with_capacity(3 * layout.spline.controls.len()) }
    }

    /// Calls `feel` for each sample that has less than the preferred clearance, with the share of that
    /// which it has and the share's slopes.
    #[inline(always)]
    fn feel(&self, variables: &[f64], mut feel: impl FnMut(&Weighted, f64, [f64; WIDTH])) {
        for weighted @ Weighted { sample, per_clearance, .. } in &self.samples {
            let (clearance, rise) = self.disc.estimate(sample.at(variables));
            if clearance * per_clearance < 1.0 {
                feel(weighted, clearance * per_clearance, sample.slopes(rise * *per_clearance));
            }
        }
    }
}

impl Term for Clearance<'_> {
    fn evaluate(&self, variables: &[f64], gradient: &mut [f64]) -> f64 {
        let mut total = 0.0;
        self.feel(variables, |Weighted { sample, weight, .. }, share, slopes| {
            let [value, slope, _] = inverse_distance(share);
            total += weight * value;
            add_scaled(&mut gradient[sample.first..], weight * slope, slopes);
        });
        total
    }

    fn add_hessian(&self, variables: &[f64], hessian: &mut Banded<WIDTH>) {
        self.feel(variables, |Weighted { sample, weight, .. }, share, slopes| {
            hessian.add_outer(
                sample.first,
                weight * inverse_distance(share.max(STEEPEST))[2],
                slopes,
            );
        });
    }

    /// The springs push from the reference path, which is clear. The spline itself cuts corners, and
    /// may begin on the wrong side of a thin wall.
    fn add_springs(&self, model: &mut Quadratic) {
        let Layout { scale, spline, smoother, .. } = self.layout;
        for three in scale.stations.windows(3) {
            let Station { distance, probe: Probe { point, clearance, away, attainable }, .. } =
                three[1];
            if clearance >= scale.clearance {
                continue;
            }
            let wanted = attainable.min(scale.near_ends(distance, scale.end_ramp)).max(LEAST_NEAR);
            let target = wanted.max(clearance);
            let length = (0.5 * (three[2].distance - three[0].distance)).min(scale.size + wanted);
            let weight =
                length * smoother.weights.obstacle / (2.0 * (SPRING_WIDTH * target).powi(2));
            let sample = spline.sample_beside(distance);
            let lack = clearance + away.dot(&(sample.point - point)) - target;
            model.add_square(sample.first, weight, lack, sample.slopes(away));
        }
    }

    fn look_around(&mut self, variables: &[f64]) {
        let Layout { scale, spline, smoother, .. } = self.layout;
        self.samples.clear();
        for first in 0..spline.span_count() {
            let (from, length) = spline.extent(first);
            let clearance = self.disc.estimate(spline.sample(first, 0.5).at(variables)).0;
            // A point at distance d from two samples s apart is s² / 8d nearer to their chord.
            let near = (clearance - 0.25 * length).max(0.5 * clearance).max(LEAST_NEAR);
            let spacing = (8.0 * UNSEEN_SHARE * near * (near + scale.size)).sqrt();
            let count = (length / spacing).ceil().clamp(SAMPLES[0], SAMPLES[1]);
            let weight = smoother.weights.obstacle * length / count;
            self.samples.extend((0..count as u32).map(|index| {
                let t = (f64::from(index) + 0.5) / count;
                let per_clearance = scale.preferred(from + t * length).recip();
                Weighted { sample: spline.sample(first, t), weight, per_clearance }
            }));
        }
    }
}
