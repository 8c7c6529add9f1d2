//! What moving costs.

use clearway_collision::{Disc, risk};
use clearway_map::{Cells, GridPoint};

/// Cells between two samples of the soft costs along a segment.
const COST_STEP: f64 = 1.5;
/// Those samples are trusted to this share of what they add up to.
const SAMPLED_SHARE: f64 = 0.04;
/// A preferred clearance under this many cells is none.
const LEAST_CLEARANCE: f64 = 0.01;

/// The cost of a cell of travel: `length`, plus `risk` times the [`risk`] of the clearance there, plus
/// `cost` times the map's soft cost from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// The weight of length. It must be above 0.
    pub length: f64,
    /// The weight of risk.
    pub risk: f64,
    /// The clearance at which risk falls to 0.
    pub clearance: Cells,
    /// The weight of soft costs.
    pub cost: f64,
}

impl Default for Weights {
    /// Length alone.
    fn default() -> Self {
        Self { length: 1.0, risk: 0.0, clearance: Cells(0.0), cost: 0.0 }
    }
}

/// A disc and the cost of moving it, in cells of plain length.
#[derive(Clone, Copy, Debug)]
pub struct Metric<'a> {
    pub(crate) disc: Disc<'a>,
    /// What routes are searched for, so that rounding cannot put them in collision.
    pub(crate) guarded: Disc<'a>,
    pub(crate) clearance: f64,
    risk_weight: f64,
    cost_weight: f64,
}

impl<'a> Metric<'a> {
    /// Costs the moves of `disc`. The clearance is cut down to what the world's field reaches.
    pub fn new(disc: Disc<'a>, weights: Weights) -> Self {
        let clearance =
            weights.clearance.0.min(disc.world().field().reach() - disc.radius().0 - 1.0);
        let has_risk = clearance > LEAST_CLEARANCE && weights.risk > 0.0;
        Self {
            disc,
            guarded: disc.guarded(),
            clearance: if has_risk { clearance } else { 0.0 },
            risk_weight: weights.risk / weights.length,
            cost_weight: if disc.world().has_costs() { weights.cost / weights.length } else { 0.0 },
        }
    }

    /// The disc that it measures for.
    pub fn disc(&self) -> Disc<'a> {
        self.disc
    }

    pub(crate) fn has_costs(&self) -> bool {
        self.cost_weight > 0.0
    }

    /// Whether a segment costs its length and no more.
    #[inline]
    pub fn is_length(&self) -> bool {
        self.clearance == 0.0 && !self.has_costs()
    }

    /// How wrong the cost of a line may be if it is `penalty` more than its length. Samples place each
    /// edge of a zone only to within a step.
    pub(crate) fn sampling_error(&self, penalty: f64) -> f64 {
        (SAMPLED_SHARE * penalty).min(0.5 * COST_STEP * self.cost_weight)
    }

    /// What a cell of travel at `point` costs beyond its length.
    #[inline]
    pub fn penalty(&self, point: GridPoint) -> f64 {
        let (world, mut total) = (self.disc.world(), 0.0);
        if self.clearance > 0.0 {
            let clearance = world.field().interpolate(point).0 - self.disc.radius().0;
            total +=
                self.risk_weight * f64::from(risk((clearance.max(0.0) / self.clearance) as f32));
        }
        if self.has_costs() {
            total += self.cost_weight * world.cost_at(point);
        }
        total
    }

    /// The cost of a segment at whose ends the disc is clear, if it is clear all along.
    #[inline]
    pub fn sight(&self, a: GridPoint, b: GridPoint) -> Option<f64> {
        let length = (b - a).norm();
        let risk = if self.clearance > 0.0 {
            self.risk_weight * self.guarded.sees_at_risk(a, b, Cells(self.clearance))?
        } else {
            self.guarded.sees(a, b).then_some(0.0)?
        };
        let soft =
            if self.has_costs() { self.disc.world().mean_cost(a, b, COST_STEP) } else { 0.0 };
        Some(length * (1.0 + self.cost_weight * soft) + risk)
    }

    /// The cost of a polyline from samples a cell or less apart, whether or not it is clear.
    pub fn estimate(&self, points: &[GridPoint]) -> f64 {
        let segment = |pair: &[GridPoint]| {
            let (along, count) = (pair[1] - pair[0], (pair[1] - pair[0]).norm().ceil().max(1.0));
            let samples = (0..count as u64)
                .map(|index| self.penalty(pair[0] + along * ((index as f64 + 0.5) / count)));
            along.norm() * (1.0 + samples.sum::<f64>() / count)
        };
        points.windows(2).map(segment).sum()
    }

    /// The cost of a polyline whose corners are clear, if all of it is.
    pub fn polyline_cost(&self, points: &[GridPoint]) -> Option<f64> {
        points.windows(2).map(|pair| self.sight(pair[0], pair[1])).sum()
    }
}
