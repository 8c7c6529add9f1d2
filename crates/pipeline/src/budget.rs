//! What one query may spend: its time, and its working memory.

use std::time::{Duration, Instant};

use clearway_map::GridPoint;
use clearway_search::{Failure, Scratch};

use crate::Cancel;

/// A search is taken to be hard once it has used this share of its time.
const FIRST_TRY: f64 = 0.2;
/// It is then run with this weight of its heuristic, and then with these in turn, until this share
/// of the time is gone.
const HASTY_WEIGHT: f64 = 4.0;
const BETTER_WEIGHTS: [f64; 2] = [1.3, 0.0];
const IMPROVING: f64 = 0.8;

/// When to give up.
#[derive(Clone, Copy)]
pub(crate) struct Deadline<'a> {
    began: Instant,
    limit: Option<Duration>,
    cancel: Option<&'a Cancel>,
}

impl<'a> Deadline<'a> {
    pub(crate) fn new(began: Instant, seconds: Option<f64>, cancel: Option<&'a Cancel>) -> Self {
        Self { began, limit: seconds.map(Duration::from_secs_f64), cancel }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(Cancel::is_cancelled)
    }

    pub(crate) fn has_passed(&self) -> bool {
        self.is_cancelled() || self.limit.is_some_and(|limit| self.began.elapsed() >= limit)
    }

    /// The deadline after `share` of the time that is left.
    fn sooner(&self, share: f64) -> Self {
        let used = || self.began.elapsed();
        Self {
            limit: self.limit.map(|limit| used() + limit.saturating_sub(used()).mul_f64(share)),
            ..*self
        }
    }
}

pub(crate) struct Budget<'a> {
    pub deadline: Deadline<'a>,
    pub scratch: &'a mut Scratch,
    /// Where nodes were expanded, if that is wanted.
    pub expanded: Option<Vec<GridPoint>>,
    /// Searches that must still follow the present one.
    pub legs_left: usize,
    /// Whether the time limit kept a stage from finishing.
    pub cut_short: bool,
}

impl Budget<'_> {
    /// Runs `search`, which takes a weight for its heuristic, at least `weight`, and a test of whether to stop.
    ///
    /// Under a time limit, a search that proves hard is first done greedily, and then less so while
    /// time remains. Some is held back for the other legs and for smoothing.
    pub(crate) fn search_in_time<T>(
        &mut self,
        weight: f64,
        mut search: impl FnMut(f64, &dyn Fn() -> bool, &mut Scratch) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut until = |least: f64, deadline: Deadline<'_>| {
            search(weight.max(least), &|| deadline.has_passed(), self.scratch)
        };
        let share = (self.legs_left as f64 + 1.0).recip();
        match until(0.0, self.deadline.sooner(FIRST_TRY * share)) {
            Err(Failure::Stopped) => {}
            finished => return finished,
        }
        let mut best = until(HASTY_WEIGHT, self.deadline)?;
        let improving = self.deadline.sooner(IMPROVING * share);
        for least in BETTER_WEIGHTS {
            let Ok(better) = until(least, improving) else {
                self.cut_short = true;
                break;
            };
            best = better;
        }
        Ok(best)
    }
}
