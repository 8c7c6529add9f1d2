//! From each query's figures to a planner's row.

use std::time::Duration;

use clearway::batch::{Answer, milliseconds};
use clearway::{Planner, Status};
use clearway_tune::peak_curvature;

use crate::timing::Timing;

/// The chance that each end of a confidence interval lies on the wrong side: 95% in all.
const TAIL: f64 = 0.025;

/// One planner on one query.
pub struct Sample {
    pub time_ms: f64,
    /// Present if the path is clear throughout and ends on the goal.
    pub path: Option<PathFigures>,
}

pub struct PathFigures {
    pub length: f64,
    clearance: f64,
    turns: f64,
    expansions: f64,
    sight_checks: f64,
    peak_curvature: f64,
    /// NaN if the path cannot be timed.
    travel_time: f64,
}

impl Sample {
    pub fn of(answer: &Answer, planner: &Planner, timing: Option<&Timing>) -> Self {
        let plan = answer.outcome.as_ref().ok().filter(|plan| plan.status() == Status::Ok);
        let path = plan.map(|plan| PathFigures {
            length: plan.length(),
            clearance: plan.min_clearance(),
            turns: plan.work().turns as f64,
            expansions: plan.work().expansions as f64,
            sight_checks: plan.work().sight_checks as f64,
            peak_curvature: peak_curvature(planner, plan),
            travel_time: timing
                .and_then(|timing| timing.trajectory(planner, plan).ok())
                .map_or(f64::NAN, |trajectory| trajectory.duration()),
        });
        Self { time_ms: milliseconds(answer.time), path }
    }
}

/// Every planner on one map.
pub struct Trial {
    pub map: String,
    /// By planner, then by query.
    pub samples: Vec<Vec<Sample>>,
    /// By planner.
    pub preparation: Vec<Duration>,
    /// By query.
    pub published: Vec<Option<f64>>,
}

impl Trial {
    /// The shortest length that is known for a query, if every planner solved it.
    fn best_length(&self, query: usize) -> Option<f64> {
        let mut lengths =
            self.samples.iter().map(|column| Some(column[query].path.as_ref()?.length));
        let found = lengths.try_fold(f64::INFINITY, |best, length| Some(best.min(length?)))?;
        // Published lengths are rounded, some to two decimals; 0 stands for none.
        Some(
            self.published[query]
                .filter(|&length| 0.0 < length && length < found - 0.01)
                .unwrap_or(found),
        )
    }

    /// The index of the longest query that every planner solved, or else 0.
    pub fn longest(&self) -> usize {
        let solved =
            (0..self.published.len()).filter_map(|query| Some((query, self.best_length(query)?)));
        solved.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(query, _)| query)
    }
}

/// One planner's figures. Those of paths are over the queries that every planner solved, so that
/// they compare; times are over all queries. NaN stands for none.
pub struct Row {
    pub queries: usize,
    pub solved: usize,
    pub length: f64,
    pub excess_percent: f64,
    pub turns: f64,
    pub min_clearance: f64,
    pub expansions: f64,
    pub sight_checks: f64,
    pub peak_curvature: f64,
    pub travel_time: f64,
    pub median_ms: f64,
    /// The ends of the median's 95% confidence interval.
    pub median_interval_ms: [f64; 2],
    pub p99_ms: f64,
    pub prepare_ms: f64,
}

impl Row {
    pub fn of(trials: &[Trial], planner: usize) -> Self {
        let samples = || trials.iter().flat_map(|trial| &trial.samples[planner]);
        let mut shared = Vec::new();
        for trial in trials {
            let with_best = |(query, sample): (usize, _)| Some((trial.best_length(query)?, sample));
            let paths = trial.samples[planner].iter().map(|sample| sample.path.as_ref());
            shared.extend(
                paths
                    .enumerate()
                    .filter_map(with_best)
                    .filter_map(|(best, path)| Some((best, path?))),
            );
        }
        let mean = |figure: fn(f64, &PathFigures) -> f64| {
            shared.iter().map(|&(best, path)| figure(best, path)).sum::<f64>() / shared.len() as f64
        };
        let mut times: Vec<f64> = samples().map(|sample| sample.time_ms).collect();
        times.sort_by(f64::total_cmp);
        let preparation: Duration = trials.iter().map(|trial| trial.preparation[planner]).sum();
        Self {
            queries: times.len(),
            solved: samples().filter(|sample| sample.path.is_some()).count(),
            length: mean(|_, path| path.length),
            excess_percent: mean(
                |best, path| if best > 0.0 { 100.0 * (path.length / best - 1.0) } else { 0.0 },
            ),
            turns: mean(|_, path| path.turns),
            min_clearance: shared.iter().map(|(_, path)| path.clearance).fold(f64::NAN, f64::min),
            expansions: mean(|_, path| path.expansions),
            sight_checks: mean(|_, path| path.sight_checks),
            peak_curvature: mean(|_, path| path.peak_curvature),
            travel_time: mean(|_, path| path.travel_time),
            median_ms: percentile(&times, 50),
            median_interval_ms: median_interval(&times),
            p99_ms: percentile(&times, 99),
            prepare_ms: milliseconds(preparation) / trials.len() as f64,
        }
    }
}

/// By nearest rank: always a time that was measured.
fn percentile(sorted: &[f64], percent: usize) -> f64 {
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

/// The sign test's interval, which assumes nothing of how times are distributed: the number of
/// samples below the true median is binomial. It needs six samples.
fn median_interval(sorted: &[f64]) -> [f64; 2] {
    let count = sorted.len();
    // In logarithms, since 2 to the power of -count underflows.
    let (mut log_chance, mut tail) = (-(count as f64) * std::f64::consts::LN_2, 0.0);
    let ranks = (0..count).take_while(|&below| {
        tail += log_chance.exp();
        log_chance += ((count - below) as f64 / (below + 1) as f64).ln();
        tail <= TAIL
    });
    ranks.last().map_or([f64::NAN; 2], |rank| [sorted[rank], sorted[count - 1 - rank]])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(time_ms: f64, length: Option<f64>) -> Sample {
        let path = |length| PathFigures {
            length,
            clearance: length / 100.0,
            turns: 1.0,
            expansions: 2.0,
            sight_checks: 3.0,
            peak_curvature: 4.0,
            travel_time: 5.0,
        };
        Sample { time_ms, path: length.map(path) }
    }

    #[test]
    fn the_median_has_the_sign_tests_interval() {
        let ranks = |count: u32| median_interval(&(1..=count).map(f64::from).collect::<Vec<_>>());
        assert!(ranks(5)[0].is_nan());
        let expected = [[1.0, 6.0], [6.0, 15.0], [40.0, 61.0], [4902.0, 5099.0]];
        assert_eq!([6, 20, 100, 10_000].map(ranks), expected);
    }

    #[test]
    fn paths_are_compared_where_all_solved_and_times_everywhere() {
        let trials = [Trial {
            map: String::new(),
            samples: vec![
                vec![sample(1.0, Some(10.0)), sample(9.0, Some(25.0)), sample(2.0, Some(99.0))],
                vec![sample(1.0, Some(15.0)), sample(1.0, Some(30.0)), sample(7.0, None)],
            ],
            preparation: vec![Duration::from_millis(4); 2],
            published: vec![Some(11.0), Some(20.0), None],
        }];
        let [a, b] = [0, 1].map(|planner| Row::of(&trials, planner));
        assert_eq!((a.solved, a.length, a.excess_percent, a.min_clearance), (3, 17.5, 12.5, 0.1));
        assert_eq!((b.solved, b.length, b.excess_percent, b.min_clearance), (2, 22.5, 50.0, 0.15));
        assert_eq!((a.median_ms, a.p99_ms, b.p99_ms, b.prepare_ms), (2.0, 9.0, 7.0, 4.0));
        assert_eq!(trials[0].longest(), 1);
    }
}
