//! What a batch came to.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use clearway::batch::milliseconds;
use clearway::{Planner, Status};

use crate::output::{Format, listing, short_number, short_time};
use crate::setup::Site;

#[derive(Default)]
pub struct Summary {
    /// How many results an earlier run made.
    pub resumed: u64,
    statuses: BTreeMap<String, u64>,
    total_time: Duration,
    worst_time: Duration,
}

impl Summary {
    pub fn add(&mut self, status: &str, time: Duration) {
        if let Some(count) = self.statuses.get_mut(status) {
            *count += 1;
        } else {
            self.statuses.insert(status.to_owned(), 1);
        }
        self.total_time = self.total_time.saturating_add(time);
        self.worst_time = self.worst_time.max(time);
    }

    /// `run_time` is by the clock, writing included.
    pub fn print(
        &self,
        format: Format,
        site: &Site,
        planner: &Planner,
        run_time: Duration,
    ) -> Result<()> {
        let queries: u64 = self.statuses.values().sum();
        let with_a_path = [Status::Ok, Status::NearGoal, Status::Escape];
        let solved: u64 =
            with_a_path.iter().filter_map(|status| self.statuses.get(status.name())).sum();
        let mean_time = self.total_time.div_f64(queries.max(1) as f64);
        let rate = (queries - self.resumed) as f64 / run_time.as_secs_f64();
        let (preparation, threads) = (planner.preparation(), rayon::current_num_threads());

        let statuses: Vec<_> =
            self.statuses.iter().map(|(status, count)| format!("{count} {status}")).collect();
        let [mean, worst, run, load, field, prepare] = [
            mean_time,
            self.worst_time,
            run_time,
            site.load_time,
            preparation.field,
            preparation.total,
        ]
        .map(short_time);
        let plural = if threads == 1 { "" } else { "s" };
        let mut lines = vec![
            ("statuses", statuses.join(", ")),
            ("a query", format!("{mean} on average, {worst} at worst")),
            (
                "the run",
                format!(
                    "{run} on {threads} thread{plural}, {} queries a second",
                    short_number(rate)
                ),
            ),
            ("setup", format!("load {load}, prepare {prepare} (the field {field})")),
        ];
        if self.resumed > 0 {
            lines.push(("resumed", format!("after {} results", self.resumed)));
        }
        let figures = [
            ("queries", queries.into()),
            ("solved", solved.into()),
            ("resumed", self.resumed.into()),
            ("statuses", serde_json::to_value(&self.statuses)?),
            ("load_ms", milliseconds(site.load_time).into()),
            ("field_ms", milliseconds(preparation.field).into()),
            ("prepare_ms", milliseconds(preparation.total).into()),
            ("mean_ms", milliseconds(mean_time).into()),
            ("worst_ms", milliseconds(self.worst_time).into()),
            ("run_ms", milliseconds(run_time).into()),
            ("threads", threads.into()),
        ];
        format.print(&listing(&format!("{solved} of {queries} queries solved"), &lines), &figures)
    }
}
