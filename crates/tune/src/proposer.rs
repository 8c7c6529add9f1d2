//! Which point of the unit cube to try next.

use optimizer::param::ParamValue;
use optimizer::parameter::{FloatParam, Parameter};
use optimizer::sampler::{GpSampler, RandomSampler};
use optimizer::{Study, Trial};

/// Each round's share of the trials, and how far it looks from the best point so far. The library's
/// Gaussian process takes its length scales from the spread of its points, so it only learns fine
/// detail in a small box.
const ROUNDS: [(f64, f64); 3] = [(0.4, 1.0), (0.3, 0.25), (0.3, 0.12)];
/// The model is told of no loss further than this above the best: one wild trial would flatten all
/// that it knows of the good ones.
const WORST_EXCESS: f64 = 0.05;

/// How trials are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Where a Gaussian process expects the most improvement, in a box that closes in on the best.
    #[default]
    Bayesian,
    /// At random, as a baseline.
    Random,
}

/// Calls `loss` at `trials - 1` points of the unit cube, in search of its least. At `start` it is 0.
pub(crate) fn minimise<E>(
    method: Method,
    seed: u64,
    trials: usize,
    start: Vec<f64>,
    mut loss: impl FnMut(&[f64]) -> Result<f64, E>,
) -> Result<(), E> {
    let rounds = if method == Method::Random { &[(1.0, 1.0)] } else { &ROUNDS[..] };
    let (mut tried, mut share_done) = (vec![(start, 0.0_f64)], 0.0);
    for (round, (share, reach)) in (0..).zip(rounds) {
        let (best, least) =
            tried.iter().min_by(|a, b| a.1.total_cmp(&b.1)).cloned().unwrap_or_default();
        let bounds = |at: &f64| FloatParam::new((at - reach).max(0.0), (at + reach).min(1.0));
        let axes: Vec<FloatParam> = best.iter().map(bounds).collect();
        let point_of = |trial: &mut Trial| -> Vec<f64> {
            axes.iter().map(|axis| axis.suggest(trial).expect("the bounds are in order")).collect()
        };
        let study = new_study(method, seed.wrapping_mul(3).wrapping_add(round), axes.len());
        let tell = |trial, loss: f64| study.complete_trial(trial, loss.min(least + WORST_EXCESS));

        let is_near = |point: &[f64]| point.iter().zip(&best).all(|(a, b)| (a - b).abs() <= *reach);
        for (point, loss) in tried.iter().filter(|(point, _)| is_near(point)) {
            let values = point.iter().map(|&value| ParamValue::Float(value));
            study.enqueue(axes.iter().map(Parameter::id).zip(values).collect());
            let mut trial = study.ask();
            point_of(&mut trial);
            tell(trial, *loss);
        }
        share_done += share;
        while tried.len() < (share_done * trials as f64).round() as usize {
            let mut trial = study.ask();
            let point = point_of(&mut trial);
            let loss = loss(&point)?;
            tell(trial, loss);
            tried.push((point, loss));
        }
    }
    Ok(())
}

fn new_study(method: Method, seed: u64, axes: usize) -> Study<f64> {
    match method {
        Method::Bayesian => {
            let model = GpSampler::builder().n_startup_trials(axes + 2).noise_variance(1e-2);
            Study::minimize(model.seed(seed).build())
        }
        Method::Random => Study::minimize(RandomSampler::with_seed(seed)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_as_many_trials_it_comes_far_nearer_to_a_bowls_bottom_than_random_search() {
        let bowl = |point: &[f64]| 0.1 * point.iter().map(|x| (x - 0.8).powi(2)).sum::<f64>();
        let least = |method, seed| {
            let (mut least, mut calls) = (f64::MAX, 0);
            let loss = |point: &[f64]| {
                (least, calls) = (least.min(bowl(point)), calls + 1);
                Ok::<_, ()>(bowl(point) - bowl(&[0.5; 4]))
            };
            minimise(method, seed, 50, vec![0.5; 4], loss).unwrap();
            assert_eq!(calls, 49);
            least
        };
        let total = |method| (0..5).map(|seed| least(method, seed)).sum::<f64>();
        assert!(5.0 * total(Method::Bayesian) < total(Method::Random));
    }
}
