//! A disc's route, as the reference path and the heuristic of Hybrid A*.

use clearway_map::{GridPoint, Vector};

use crate::Metric;

/// Evenly spaced points along a route, each with the cost from the first.
#[derive(Clone)]
pub(super) struct Reference {
    marks: Vec<(GridPoint, f64)>,
    spacing: f64,
}

impl Reference {
    /// Marks the polyline `corners` about every `spacing` cells.
    pub(super) fn new(metric: &Metric<'_>, corners: &[GridPoint], spacing: f64) -> Self {
        let (mut marks, mut cost) = (vec![(corners[0], 0.0)], 0.0);
        for pair in corners.windows(2) {
            let count = ((pair[1] - pair[0]).norm() / spacing).round().max(1.0);
            let step: Vector = (pair[1] - pair[0]) / count;
            marks.extend((1..=count as u32).map(|index| {
                let point = pair[0] + step * f64::from(index);
                cost += step.norm() * (1.0 + metric.penalty(point));
                (point, cost)
            }));
        }
        Self { marks, spacing }
    }

    /// The same route from its other end.
    pub(super) fn reversed(&self) -> Self {
        let total = self.marks[self.marks.len() - 1].1;
        let marks = self.marks.iter().rev().map(|&(point, cost)| (point, total - cost)).collect();
        Self { marks, ..*self }
    }

    /// The mark nearest to `point` among those that lead downhill from the mark `from`.
    #[inline]
    pub(super) fn locate(&self, point: GridPoint, from: usize) -> usize {
        let distance =
            |at: usize| self.marks.get(at).map_or(f64::INFINITY, |m| (m.0 - point).norm_squared());
        let (mut at, mut least) = (from, distance(from));
        for stride in [4, 1, -1] {
            while let next = at.wrapping_add_signed(stride)
                && distance(next) < least
            {
                (at, least) = (next, distance(next));
            }
        }
        at
    }

    /// The point `distance` cells on from the mark `at`, or the last, and the cost from there on.
    #[inline]
    pub(super) fn ahead(&self, at: usize, distance: f64) -> (GridPoint, f64) {
        let last = self.marks.len() - 1;
        let (point, cost) = self.marks[(at + (distance / self.spacing) as usize).min(last)];
        (point, self.marks[last].1 - cost)
    }

    /// About how many cells there are from the mark `at` to the end.
    #[inline]
    pub(super) fn left(&self, at: usize) -> f64 {
        (self.marks.len() - 1 - at) as f64 * self.spacing
    }
}
