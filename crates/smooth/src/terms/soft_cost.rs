//! The map's soft costs under the robot's origin.
//!
//! A step in cost has no gradient. So at each sample the costs are read along a line across the
//! path and blurred along it, which makes the edge of a zone or a lane a slope.

use clearway_motion::geometry::left_of;

use super::term::{Layout, Quadratic, Term, add_scaled};
use crate::banded::Banded;
use crate::spline::{WIDTH, basis};

/// The costs are read at this many points to either side of the path...
const REACH: usize = 8;
const TAPS: usize = 2 * REACH + 1;
/// ...which lie this share of the unit apart, and a cell at least.
const TAP_SPACING: f64 = 0.1;
/// A first guess puts the curve at the cheapest of this many taps to either side.
const SPRING_TAPS: usize = 2;
/// A spring is as stiff as if the cost's whole rise lay within this many taps.
const SPRING_WIDTH: f64 = 2.0;
/// Samples in a span.
const SAMPLES: u32 = 2;

/// The blurred costs along one line across the path, times the sample's weight.
struct Section {
    first: usize,
    /// Where the unmoved curve crosses it, and how that moves with the span's offsets, in taps.
    place: f64,
    slopes: [f64; WIDTH],
    costs: [f64; TAPS],
}

impl Section {
    /// The cost at `variables`, and its slope and bend in taps: a cubic B-spline of the costs.
    #[inline]
    fn at(&self, variables: &[f64]) -> [f64; 3] {
        let shift: f64 = self.slopes.iter().zip(&variables[self.first..]).map(|(a, b)| a * b).sum();
        let within = (self.place + shift).clamp(1.0, (TAPS - 2) as f64 - 1e-9);
        let (index, t) = (within as usize, within - (within as usize) as f64);
        let [a, b, c, d] = std::array::from_fn(|k| self.costs[index + k - 1]);
        let value = basis(t).iter().zip([a, b, c, d]).map(|(weight, cost)| weight * cost).sum();
        let (bend, last_bend) = (a - 2.0 * b + c, b - 2.0 * c + d);
        let slope = 0.5 * (c - a) + t * (bend + 0.5 * t * (last_bend - bend));
        let slope = if within == self.place + shift { slope } else { 0.0 };
        [value, slope, bend + t * (last_bend - bend)]
    }

    /// A stiffness that stands for the costs beside the path.
    fn stiffness(&self) -> f64 {
        let rise = self.costs.iter().map(|cost| (cost - self.costs[REACH]).abs());
        let weighted = rise
            .enumerate()
            .map(|(tap, rise)| rise / (tap.abs_diff(REACH) as f64).max(SPRING_WIDTH).powi(2));
        weighted.fold(0.0, f64::max)
    }
}

pub(super) struct SoftCost(Vec<Section>);

impl SoftCost {
    pub(super) fn new(&Layout { spline, scale, smoother, reference, .. }: &Layout<'_>) -> Self {
        let (world, mut sections) = (smoother.validator.world(), Vec::new());
        for (first, step) in
            (0..spline.span_count()).flat_map(|first| (0..SAMPLES).map(move |step| (first, step)))
        {
            let (t, (from, length)) =
                ((f64::from(step) + 0.5) / f64::from(SAMPLES), spline.extent(first));
            let (sample, middle) = (spline.sample(first, t), reference.at(from + t * length));
            let along = spline.controls[first + 2].point - spline.controls[first + 1].point;
            let Some(across) = left_of(along).try_normalize(1e-9) else { continue };
            let spacing = (TAP_SPACING * scale.unit(from + t * length)).max(1.0);
            let mut read = [world.cost_at(middle); TAPS];
            for side in [-1, 1] {
                // What lies behind a wall must not draw the curve, so the last cost before it holds.
                let (mut cost, mut is_walled) = (read[REACH], false);
                for by in (1..=REACH as isize).map(|by| side * by) {
                    let point = middle + across * (spacing * by as f64);
                    is_walled |= f64::from(world.field().nearest_corner(point).1)
                        <= 0.25 * spacing * spacing;
                    cost = if is_walled { cost } else { world.cost_at(point) };
                    read[REACH.wrapping_add_signed(by)] = cost;
                }
            }
            if read.iter().all(|&cost| cost == read[0]) {
                continue;
            }
            // Widening what is costly first keeps the slope out of the zone, and the curve with it.
            let beside = |costs: &[f64; TAPS], tap: usize| {
                [costs[tap.saturating_sub(1)], costs[(tap + 1).min(TAPS - 1)]]
            };
            let widened =
                std::array::from_fn(|tap| beside(&read, tap).into_iter().fold(read[tap], f64::max));
            let weight = smoother.weights.cost * length / f64::from(SAMPLES);
            let blurred =
                |tap| 0.25 * (beside(&widened, tap).iter().sum::<f64>() + widened[tap] + read[tap]);
            sections.push(Section {
                first,
                place: REACH as f64 + across.dot(&(sample.point - middle)) / spacing,
                slopes: sample.slopes(across / spacing),
                costs: std::array::from_fn(|tap| weight * blurred(tap)),
            });
        }
        Self(sections)
    }
}

impl Term for SoftCost {
    fn evaluate(&self, variables: &[f64], gradient: &mut [f64]) -> f64 {
        let each = self.0.iter().map(|section| {
            let [value, slope, _] = section.at(variables);
            add_scaled(&mut gradient[section.first..], slope, section.slopes);
            value
        });
        each.sum()
    }

    fn add_hessian(&self, variables: &[f64], hessian: &mut Banded<WIDTH>) {
        for section in &self.0 {
            hessian.add_outer(section.first, section.at(variables)[2].abs(), section.slopes);
        }
    }

    fn add_springs(&self, model: &mut Quadratic) {
        for section in &self.0 {
            let outwards = (1..=SPRING_TAPS).flat_map(|by| [REACH - by, REACH + by]);
            let cheaper = |best: usize, tap: usize| {
                if section.costs[tap] < section.costs[best] { tap } else { best }
            };
            let miss = section.place - outwards.fold(REACH, cheaper) as f64;
            model.add_square(section.first, section.stiffness(), miss, section.slopes);
        }
    }
}
