//! `clearway queries`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clearway::SetupError;
use clearway::batch::{QuerySampler, map_in_order};
use clearway::files::{QueryRow, queries_csv};

use crate::options::Resolved;
use crate::output::{check_format, check_outputs, save_or_print};
use crate::progress;
use crate::setup::SetupArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A ROS map's YAML file, or a MovingAI .map
    map: PathBuf,
    /// How many to make
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    count: u64,
    /// The same seed gives the same queries
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The least straight-line distance from start to goal [default: a fifth of the root of the floor's area]
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    min_distance: Option<f64>,
    /// Give each end a yaw. A polygon's always have one
    #[arg(long)]
    headings: bool,
    /// Save them instead of printing them
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    #[command(flatten)]
    setup: SetupArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Resolved { mut config, files, .. } = self.setup.config.resolve()?;
        check_outputs(&self.out, files.iter().chain([&self.map]))?;
        check_format(self.out.as_deref(), &["csv"])?;
        // Smoothing decides nothing here, and a time limit would make the choice depend on load.
        (config.settings.smooth, config.settings.time_limit) = (false, None);
        let (_, planner) = self.setup.prepare(&self.map, &config)?;
        let mut sampler = QuerySampler::new(&planner, self.seed);
        sampler.headings |= self.headings;
        if let Some(distance) = self.min_distance {
            ensure!(distance >= 0.0, "--min-distance is {distance}; give 0 or more metres");
            sampler.min_distance = distance;
        }
        let (mut rows, bar) = (Vec::new(), progress::bar("queries", Some(self.count)));
        map_in_order(
            (0..self.count).map(Ok::<_, SetupError>),
            |number| sampler.query(number).map(|query| QueryRow::new(number.to_string(), query)),
            |made| {
                bar.inc(made.len() as u64);
                made.into_iter().try_for_each(|row| row.map(|row| rows.push(row)))
            },
        )?;
        drop(bar);
        save_or_print(self.out.as_deref(), &queries_csv(&rows))?;
        Ok(ExitCode::SUCCESS)
    }
}
