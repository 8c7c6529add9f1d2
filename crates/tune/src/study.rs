//! The trials, and the verdict on their winner.

use clearway::{Planner, Query, Settings, SetupError};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::comparison::{Case, measure};
use crate::proposer::minimise;
use crate::space::Space;
use crate::{Blend, Comparison, Method};

/// With fewer, the third that is held out could show nothing.
const FEWEST_QUERIES: usize = 15;

/// How to tune.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// What to tune for.
    pub blend: Blend,
    /// How many settings to try, the starting ones included: from 2 to 1000.
    pub trials: usize,
    /// It decides the trials, and which queries are held out.
    pub seed: u64,
    /// Of more queries than this, a sample is used.
    pub max_queries: usize,
    /// How trials are chosen.
    pub method: Method,
}

impl Default for Options {
    fn default() -> Self {
        let (blend, method) = Default::default();
        Self { blend, trials: 50, seed: 0, max_queries: 300, method }
    }
}

/// What tuning found.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    /// The planner's own settings.
    pub start: Settings,
    /// The best trial's settings.
    pub winner: Settings,
    /// The names of the settings that were tuned.
    pub tuned: Vec<&'static str>,
    /// The winner on the queries that chose it, which flatter it.
    pub training: Comparison,
    /// The winner on queries that played no part in choosing it.
    pub held_out: Comparison,
    /// How many queries were left out because the starting settings do not solve them.
    pub unsolved: usize,
}

impl Tuning {
    /// The winner if it [is better](Comparison::is_better) on the held-out queries, and otherwise
    /// the starting settings.
    pub fn recommended(&self) -> &Settings {
        if self.held_out.is_better() { &self.winner } else { &self.start }
    }
}

/// Tunes `planner`'s weights on two thirds of `queries`, and judges the winner on the rest. It
/// runs on rayon's current pool. After each trial, `progress` gets their count and the best score.
///
/// # Errors
/// If an option is out of range, or the planner solves fewer than 15 of the queries.
pub fn tune(
    planner: &Planner,
    queries: &[Query],
    options: &Options,
    mut progress: impl FnMut(usize, f64),
) -> Result<Tuning, SetupError> {
    options.validate()?;
    let Options { blend, seed, .. } = options;
    let (cases, unsolved) = solved_sample(planner, queries, options)?;
    let (held_out, training) = cases.split_at(cases.len() / 3);
    let with =
        |settings: &Settings| planner.reconfigured(planner.robot().clone(), settings.clone());

    let space = Space::new(planner.settings(), blend);
    let (mut winner, mut best) = (planner.settings().clone(), Comparison::level(training, blend));
    let mut done = 1;
    minimise(options.method, *seed, options.trials, space.start(), |point| {
        let settings = space.settings(point);
        let result = Comparison::of(&with(&settings)?, training, blend);
        if result.lost == 0 && result.score < best.score {
            (winner, best) = (settings, result);
        }
        done += 1;
        progress(done, best.score);
        Ok::<_, SetupError>(if result.lost > 0 { f64::INFINITY } else { result.score.ln() })
    })?;

    let start = planner.settings().clone();
    let held_out = if winner == start {
        Comparison::level(held_out, blend)
    } else {
        Comparison::of(&with(&winner)?, held_out, blend)
    };
    Ok(Tuning { start, winner, tuned: space.names(), training: best, held_out, unsolved })
}

impl Options {
    /// Checks every value.
    ///
    /// # Errors
    /// Names the first that is out of range.
    pub fn validate(&self) -> Result<(), SetupError> {
        let Self { trials, max_queries, .. } = self;
        let problem = if !(2..=1000).contains(trials) {
            format!("the number of trials is {trials}; give 2 to 1000")
        } else if *max_queries < FEWEST_QUERIES {
            format!("the most queries to use is {max_queries}; give {FEWEST_QUERIES} or more")
        } else {
            return self.blend.validate();
        };
        Err(SetupError::Invalid(problem))
    }
}

/// A shuffled sample of the queries, with how many of it were left out as unsolved.
fn solved_sample<'a>(
    planner: &Planner,
    queries: &'a [Query],
    options: &Options,
) -> Result<(Vec<Case<'a>>, usize), SetupError> {
    // A repeated query could be both tuned on and held out.
    let key = |query: &Query| format!("{:?}", (query.start, &query.via, query.goal));
    let mut seen = std::collections::HashSet::new();
    let mut shuffled: Vec<&Query> = queries.iter().collect();
    shuffled.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(options.seed));
    let distinct = shuffled.into_iter().filter(|query| seen.insert(key(query)));
    let sample: Vec<&Query> = distinct.take(options.max_queries).collect();
    let case = |&query| Some((query, measure(planner, query, &options.blend)?));
    let cases: Vec<Case<'_>> = sample.par_iter().filter_map(case).collect();
    if cases.len() < FEWEST_QUERIES {
        return Err(SetupError::Invalid(format!(
            "only {} of {} different queries have a path, and tuning needs {FEWEST_QUERIES}; add more",
            cases.len(),
            sample.len()
        )));
    }
    let unsolved = sample.len() - cases.len();
    Ok((cases, unsolved))
}
