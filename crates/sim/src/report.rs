//! What runs measure.

use clearway::{Point, Pose};
use clearway_control::State;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// At rest at the goal.
    Reached,
    /// The robot touched a mover, whichever of them was moving.
    HitMover,
    /// It touched an obstacle of the map.
    HitMap,
    /// The time limit passed.
    TimedOut,
}

impl Outcome {
    /// Whether the robot touched anything.
    pub fn is_contact(self) -> bool {
        matches!(self, Self::HitMover | Self::HitMap)
    }

    /// Its name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reached => "reached",
            Self::HitMover => "hit_mover",
            Self::HitMap => "hit_map",
            Self::TimedOut => "timed_out",
        }
    }
}

/// The count, mean and greatest of some values, none of them negative.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    count: u64,
    sum: f64,
    most: f64,
}

impl Tally {
    pub(crate) fn add(&mut self, value: f64) {
        self.merge(Self { count: 1, sum: value, most: value });
    }

    fn merge(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            most: self.most.max(other.most),
        };
    }

    /// How many there were.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their mean, if there were any.
    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    /// The greatest, if there were any.
    pub fn most(&self) -> Option<f64> {
        (self.count > 0).then_some(self.most)
    }
}

/// One run of a scenario. All but its compute times follow from its seed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// Its seed.
    pub seed: u64,
    /// How it ended.
    pub outcome: Outcome,
    /// Simulated seconds until then.
    pub time: f64,
    /// The least clearance from the map's obstacles, up to a metre.
    pub least_map_gap: f64,
    /// The least clearance from a mover, if there are any.
    pub least_mover_gap: Option<f64>,
    /// Metres from the global path, at each command.
    pub tracking_error: Tally,
    /// Milliseconds of compute time for each command.
    pub control_ms: Tally,
    /// Milliseconds for each replan, the map's update included.
    pub replan_ms: Tally,
    /// How many replans gave a clear path.
    pub replans_solved: u64,
    /// How many of those left the path that the robot was on.
    pub reroutes: u64,
}

/// Many runs together. Collect it from [`Run`]s.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many there were.
    pub runs: u64,
    /// How many reached the goal.
    pub reached: u64,
    /// How many ended in a contact.
    pub collisions: u64,
    /// The seed and the outcome of each that did not reach the goal.
    pub failures: Vec<(u64, Outcome)>,
    /// Simulated seconds of those that did.
    pub travel_time: Tally,
    /// The least of any run's [`Run::least_map_gap`].
    pub least_map_gap: Option<f64>,
    /// The least of any run's [`Run::least_mover_gap`].
    pub least_mover_gap: Option<f64>,
    /// See [`Run::tracking_error`].
    pub tracking_error: Tally,
    /// See [`Run::control_ms`].
    pub control_ms: Tally,
    /// See [`Run::replan_ms`].
    pub replan_ms: Tally,
    /// See [`Run::replans_solved`].
    pub replans_solved: u64,
    /// See [`Run::reroutes`].
    pub reroutes: u64,
}

impl Summary {
    /// Counts the runs of `other` too.
    pub fn merge(&mut self, other: &Self) {
        let lesser = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::min);
        self.runs += other.runs;
        self.reached += other.reached;
        self.collisions += other.collisions;
        self.failures.extend(&other.failures);
        self.travel_time.merge(other.travel_time);
        self.least_map_gap = lesser(self.least_map_gap, other.least_map_gap);
        self.least_mover_gap = lesser(self.least_mover_gap, other.least_mover_gap);
        self.tracking_error.merge(other.tracking_error);
        self.control_ms.merge(other.control_ms);
        self.replan_ms.merge(other.replan_ms);
        self.replans_solved += other.replans_solved;
        self.reroutes += other.reroutes;
    }
}

impl From<Run> for Summary {
    fn from(run: Run) -> Self {
        let (is_reached, mut travel_time) = (run.outcome == Outcome::Reached, Tally::default());
        if is_reached {
            travel_time.add(run.time);
        }
        Self {
            runs: 1,
            reached: is_reached.into(),
            collisions: run.outcome.is_contact().into(),
            failures: if is_reached { Vec::new() } else { vec![(run.seed, run.outcome)] },
            travel_time,
            least_map_gap: Some(run.least_map_gap.max(0.0)),
            least_mover_gap: run.least_mover_gap.map(|clearance| clearance.max(0.0)),
            tracking_error: run.tracking_error,
            control_ms: run.control_ms,
            replan_ms: run.replan_ms,
            replans_solved: run.replans_solved,
            reroutes: run.reroutes,
        }
    }
}

impl FromIterator<Run> for Summary {
    fn from_iter<I: IntoIterator<Item = Run>>(runs: I) -> Self {
        let mut summary = Self::default();
        for run in runs {
            summary.merge(&run.into());
        }
        summary
    }
}

/// Where everything is at one time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// Simulated seconds from the start.
    pub time: f64,
    /// The robot.
    pub pose: Pose,
    /// The state of the command that brought it here.
    pub state: State,
    /// Each mover's centre.
    pub movers: Vec<Point>,
}

/// All that happened in a run, for a picture.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Recording {
    /// One for the start, and one after each command.
    pub moments: Vec<Moment>,
    /// Each global path, and the time from which it held.
    pub paths: Vec<(f64, Vec<Pose>)>,
}
