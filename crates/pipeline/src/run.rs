//! The state of one query: its deadline, and what it has done so far.

use std::time::{Duration, Instant};

use clearway_map::Point;
use clearway_search::{Failure, Scratch};

use crate::Cancel;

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

pub(crate) struct Run<'a> {
    pub deadline: Deadline<'a>,
    pub scratch: &'a mut Scratch,
    /// Where nodes were expanded, in grid coordinates, if that is wanted.
    pub expanded: Option<Vec<Point>>,
    /// Searches that must still follow the present one.
    pub legs_left: usize,
    /// Whether the time limit kept a stage from finishing.
    pub cut_short: bool,
}

impl Run<'_> {
    /// Runs `search`, which takes a factor for its heuristic and a test of whether to stop.
    ///
    /// Under a time limit, a search that proves hard is first done greedily, and then less so while
    /// time remains. Some is held back for the other legs and for smoothing.
    pub(crate) fn search_in_time<T>(
        &mut self,
        mut search: impl FnMut(f64, &dyn Fn() -> bool, &mut Scratch) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut until =
            |greed, deadline: Deadline<'_>| search(greed, &|| deadline.has_passed(), self.scratch);
        let share = (self.legs_left as f64 + 1.0).recip();
        match until(1.0, self.deadline.sooner(0.2 * share)) {
            Err(Failure::Stopped) => {}
            finished => return finished,
        }
        let mut best = until(4.0, self.deadline)?;
        let improving = self.deadline.sooner(0.8 * share);
        for greed in [1.3, 1.0] {
            let Ok(better) = until(greed, improving) else {
                self.cut_short = true;
                break;
            };
            best = better;
        }
        Ok(best)
    }
}
