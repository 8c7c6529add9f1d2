//! The record of one query, as `plan` and `batch` write it.

use std::time::{Duration, Instant};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::files::csv_text;
use crate::{Plan, PlanError};

/// A query's outcome, with or without a path. It serialises as the result record.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The query's id.
    pub id: String,
    /// The plan, or why there is none.
    pub outcome: Result<Plan, PlanError>,
    /// All the work done for the query.
    pub time: Duration,
}

/// A duration as records give it.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl Answer {
    /// The columns of [`csv_row`](Self::csv_row).
    pub const CSV_HEADER: &str =
        "id,status,length,min_clearance,turns,expansions,sight_checks,time_ms,message\n";

    /// Runs and times `solve`.
    pub fn timed(id: String, solve: impl FnOnce() -> Result<Plan, PlanError>) -> Self {
        let began = Instant::now();
        let outcome = solve();
        Self { id, outcome, time: began.elapsed() }
    }

    /// `ok`, `no_path` and so on.
    pub fn status(&self) -> &'static str {
        self.outcome.as_ref().map_or_else(PlanError::status, |plan| plan.status().name())
    }

    /// Where and why, for any status but `ok`.
    pub fn message(&self) -> Option<String> {
        let plan = match &self.outcome {
            Ok(plan) => plan,
            Err(error) => return Some(error.to_string()),
        };
        let escape = plan.escape_length().map(|length| {
            let what = if plan.leaves_keepout {
                "in or beside a keepout zone"
            } else {
                "too close to an obstacle"
            };
            format!("the start is {what}, and the first {length:.3} m lead out")
        });
        let short = plan.goal_offset().zip(plan.path().last()).map(|(offset, end)| {
            let (x, y) = (end.x, end.y);
            format!(
                "the goal is out of reach; the path ends {offset:.3} m from it, at ({x:.3}, {y:.3})"
            )
        });
        escape.into_iter().chain(short).reduce(|first, second| format!("{first}; {second}"))
    }

    /// Its figures, without the path, as a line of CSV.
    pub fn csv_row(&self) -> String {
        let figures = self.outcome.as_ref().map_or(",,,,".to_owned(), |plan| {
            let (length, clearance, work) = (plan.length(), plan.min_clearance(), plan.work());
            format!("{length},{clearance},{},{},{}", work.turns, work.expansions, work.sight_checks)
        });
        let (id, status, time) = (csv_text(&self.id), self.status(), milliseconds(self.time));
        format!(
            "{id},{status},{figures},{time},{}\n",
            csv_text(&self.message().unwrap_or_default())
        )
    }
}

#[derive(serde::Serialize)]
struct StagesMs {
    search: f64,
    smooth: f64,
    certify: f64,
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_map(None)?;
        record.serialize_entry("id", &self.id)?;
        record.serialize_entry("status", self.status())?;
        if let Some(message) = self.message() {
            record.serialize_entry("message", &message)?;
        }
        record.serialize_entry("time_ms", &milliseconds(self.time))?;
        match &self.outcome {
            Ok(plan) => serialize_plan(plan, &mut record)?,
            Err(error) => {
                record.serialize_entry("nav2_code", &error.nav2_code())?;
                if let Some(bottleneck) = error.bottleneck() {
                    record.serialize_entry("bottleneck", &bottleneck)?;
                }
            }
        }
        record.end()
    }
}

fn serialize_plan<M: SerializeMap>(plan: &Plan, record: &mut M) -> Result<(), M::Error> {
    let (stages, work) = (plan.stages(), plan.work());
    let [search, smooth, certify] =
        [stages.search, stages.smooth, stages.certify].map(milliseconds);
    record.serialize_entry("stages_ms", &StagesMs { search, smooth, certify })?;
    record.serialize_entry("length", &plan.length())?;
    record.serialize_entry("min_clearance", &plan.min_clearance())?;
    if plan.is_in_the_open() {
        record.serialize_entry("in_the_open", &true)?;
    }
    record.serialize_entry("tightest", &[plan.tightest().x, plan.tightest().y])?;
    if let Some(offset) = plan.goal_offset() {
        record.serialize_entry("goal_offset", &offset)?;
    }
    if let Some(length) = plan.escape_length() {
        record.serialize_entry("escape_length", &length)?;
    }
    if plan.is_cut_short() {
        record.serialize_entry("cut_short", &true)?;
    }
    if let Some(why) = plan.unsmoothed() {
        record.serialize_entry("unsmoothed", &why)?;
    }
    if !plan.stops().is_empty() {
        record.serialize_entry("stops", plan.stops())?;
    }
    record.serialize_entry("expansions", &work.expansions)?;
    record.serialize_entry("sight_checks", &work.sight_checks)?;
    record.serialize_entry("turns", &work.turns)?;
    record.serialize_entry("path", plan.path())
}
