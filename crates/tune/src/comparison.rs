//! Two settings judged on the same queries.

use clearway::{Planner, Query};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Blend, Figures};

/// A gain smaller than this share is not worth a settings file.
const LEAST_GAIN: f64 = 0.005;

/// A query, and its figures under the starting settings.
pub(crate) type Case<'a> = (&'a Query, Figures);

/// How other settings fare against the starting ones, on the same queries.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// How many queries.
    pub queries: usize,
    /// How many of them the other settings did not solve. The figures leave these out.
    pub lost: usize,
    /// The mean figures under the starting settings.
    pub before: Figures,
    /// The mean figures under the others.
    pub after: Figures,
    /// The weighted geometric mean of the figures' ratios: under 1 is better.
    pub score: f64,
    /// The standard error of the score's logarithm.
    pub standard_error: f64,
}

impl Comparison {
    /// Plans every case with `planner`.
    pub(crate) fn of(planner: &Planner, cases: &[Case<'_>], blend: &Blend) -> Self {
        let measure = |&(query, before): &Case<'_>| Some((before, measure(planner, query, blend)?));
        Self::between(&cases.par_iter().filter_map(measure).collect::<Vec<_>>(), cases.len(), blend)
    }

    /// The starting settings against themselves.
    pub(crate) fn level(cases: &[Case<'_>], blend: &Blend) -> Self {
        let pairs: Vec<_> = cases.iter().map(|&(_, before)| (before, before)).collect();
        Self::between(&pairs, cases.len(), blend)
    }

    fn between(pairs: &[(Figures, Figures)], queries: usize, blend: &Blend) -> Self {
        let losses = || pairs.iter().map(|(before, after)| blend.loss(before, after));
        let count = pairs.len() as f64;
        let mean = losses().sum::<f64>() / count.max(1.0);
        let squares: f64 = losses().map(|loss| (loss - mean).powi(2)).sum();
        Self {
            queries,
            lost: queries - pairs.len(),
            before: Figures::mean(pairs.iter().map(|pair| pair.0)),
            after: Figures::mean(pairs.iter().map(|pair| pair.1)),
            score: mean.exp(),
            standard_error: (squares / (count * (count - 1.0)).max(1.0)).sqrt(),
        }
    }

    /// Whether the other settings lose no query, and gain over 0.5% and two standard errors.
    pub fn is_better(&self) -> bool {
        self.lost == 0 && -self.score.ln() > LEAST_GAIN.max(2.0 * self.standard_error)
    }
}

/// Where time counts, a query is planned three times to steady it.
pub(crate) fn measure(planner: &Planner, query: &Query, blend: &Blend) -> Option<Figures> {
    Figures::measure(planner, query, if blend.time > 0.0 { 3 } else { 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gain_counts_only_if_it_is_steady_and_loses_no_query() {
        let compare = |lengths: &[f64], queries| {
            let of = |length| Figures { length, ..Figures::default() };
            let pairs: Vec<_> = lengths.iter().map(|&length| (of(100.0), of(length))).collect();
            Comparison::between(&pairs, queries, &"length".parse().unwrap())
        };
        assert!((compare(&[90.0; 4], 4).score - 0.9).abs() < 1e-4);
        assert!(compare(&[90.0, 91.0, 89.0, 92.0], 4).is_better());
        assert!(!compare(&[90.0, 91.0, 89.0, 92.0], 5).is_better());
        assert!(!compare(&[50.0, 110.0, 105.0, 110.0], 4).is_better());
        assert!(!compare(&[99.9; 4], 4).is_better());
    }
}
