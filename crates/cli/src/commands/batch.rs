//! `clearway batch`

mod encoder;
mod journal;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use clearway::batch::{Answer, map_in_order};
use clearway::files::{Queries, QueryRow};

use self::encoder::Encoder;
use self::journal::Journal;
use self::summary::Summary;
use crate::options::Resolved;
use crate::output::{Format, check_format, check_outputs};
use crate::progress;
use crate::setup::SetupArgs;
use crate::timing::TimingArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A ROS map's YAML file, or a MovingAI .map
    map: PathBuf,
    /// A MovingAI .scen, or a CSV file of starts and goals
    queries: PathBuf,
    /// Where to write the results: one in JSON on each line, or their figures if the name ends in .csv
    #[arg(long, value_name = "FILE.jsonl")]
    out: PathBuf,
    /// Keep the results of an interrupted run, and go on after them
    #[arg(long)]
    resume: bool,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    setup: SetupArgs,
    #[command(flatten)]
    timing: TimingArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Resolved { mut config, nav2, files } = self.setup.config.resolve()?;
        self.timing.restrict(&mut config);
        let inputs = files.iter().chain(&self.timing.speed_mask).chain([&self.map, &self.queries]);
        check_outputs([&self.out], inputs)?;
        check_format(Some(&self.out), &["jsonl", "ndjson", "json", "csv"])?;
        let timing = self.timing.resolve(&nav2)?;
        let queries = Queries::open(&self.queries)?;
        let (site, planner) = self.setup.prepare(&self.map, &config)?;
        // A bad row is found before any result is written, unless the rows come from a pipe.
        let count = if self.queries.is_file() {
            let mut rows = site.rows(&self.queries, Queries::open(&self.queries)?);
            let count = rows.try_fold(0, |count, row| row.map(|_| count + 1))?;
            ensure!(count > 0, "{}: it has no queries; add a row", self.queries.display());
            Some(count)
        } else {
            None
        };
        let mut rows = site.rows(&self.queries, queries);
        let encoder = Encoder::new(&self.out, &planner, timing);
        let mut summary = Summary::default();
        let mut journal = if self.resume {
            Journal::resume(&self.out, &encoder, &mut rows, &mut summary)?
        } else {
            Journal::create(&self.out, &encoder)?
        };

        let bar = progress::bar("planning", count.map(|count| count - summary.resumed));
        let began = Instant::now();
        let solve = |row: QueryRow| {
            let answer = Answer::timed(row.id, || planner.solve(&row.query));
            (encoder.line(&answer, &row.query), answer.status(), answer.time)
        };
        map_in_order(rows, solve, |results| {
            bar.inc(results.len() as u64);
            for &(_, status, time) in &results {
                summary.add(status, time);
            }
            journal.append(results.iter().map(|(line, ..)| line.as_slice()))
        })?;
        journal.finish()?;
        drop(bar);
        summary.print(self.format, &site, &planner, began.elapsed())?;
        Ok(ExitCode::SUCCESS)
    }
}
