//! `clearway tune`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clearway::Settings;
use clearway::files::{Queries, write_atomically};
use clearway_tune::{Blend, Figures, Options, Tuning, tune};
use serde_json::{Value, to_value};

use crate::options::Resolved;
use crate::output::{Format, check_format, check_outputs, listing, short_number, short_time};
use crate::progress;
use crate::setup::SetupArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A ROS map's YAML file, or a MovingAI .map
    map: PathBuf,
    /// A MovingAI .scen, or a CSV file of starts and goals like those that the robot gets
    queries: PathBuf,
    /// Where to write the settings, for --config
    #[arg(long, value_name = "FILE.toml")]
    out: PathBuf,
    /// How much length, clearance, curvature and time count. One that is left out does not
    #[arg(long, value_name = "NAME=WEIGHT,...", default_value_t)]
    blend: Blend,
    /// How many settings to try
    #[arg(long, value_name = "N", default_value_t = Options::default().trials)]
    trials: usize,
    /// The same seed gives the same result, unless time is in the blend
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Of more queries than this, a sample is used
    #[arg(long, value_name = "N", default_value_t = Options::default().max_queries)]
    max_queries: usize,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    setup: SetupArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Self { blend, trials, seed, max_queries, .. } = self;
        let options = Options { blend, trials, seed, max_queries, ..Options::default() };
        options.validate()?;
        let Resolved { mut config, files, .. } = self.setup.config.resolve()?;
        check_outputs([&self.out], files.iter().chain([&self.map, &self.queries]))?;
        check_format(Some(&self.out), &["toml"])?;
        let rows = Queries::open(&self.queries)?;
        let (site, planner) = self.setup.prepare(&self.map, &config)?;
        let queries = site.rows(&self.queries, rows).map(|row| Ok(row?.query));
        let queries = queries.collect::<Result<Vec<_>>>()?;

        let bar = progress::bar("tuning", Some(trials as u64));
        let tuning = tune(&planner, &queries, &options, |done, score| {
            bar.set_position(done as u64);
            bar.set_message(format!("tuning, best score {score:.3}"));
        })
        .with_context(|| self.queries.display().to_string())?;
        drop(bar);

        config.settings = tuning.recommended().clone();
        let (verdict, settings) = (verdict(&tuning), config.to_toml());
        let file = format!(
            "# Tuned for {blend} in {trials} trials, seed {seed}.\n# {verdict}\n{settings}"
        );
        write_atomically(&self.out, file.as_bytes())?;
        let mut lines = vec![("blend", blend.to_string())];
        lines.extend(details(&tuning));
        lines.push(("written", self.out.display().to_string()));
        let figures = [
            ("improved", tuning.held_out.is_better().into()),
            ("score", tuning.held_out.score.into()),
            ("unsolved", tuning.unsolved.into()),
            ("training", to_value(tuning.training)?),
            ("held_out", to_value(tuning.held_out)?),
            ("winner", to_value(&tuning.winner)?),
        ];
        self.format.print(&listing(&verdict, &lines), &figures)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn verdict(tuning: &Tuning) -> String {
    let (judged, count) = (tuning.held_out, tuning.held_out.queries);
    let values = |settings: &Settings| to_value(settings).unwrap_or_default();
    let (start, defaults) = (values(&tuning.start), values(&Settings::default()));
    let are_defaults = tuning.tuned.iter().all(|name| start[name] == defaults[name]);
    let start = if are_defaults { "the defaults" } else { "the given weights" };
    if judged.is_better() {
        let gain = 100.0 * (1.0 - judged.score);
        format!("The tuned weights beat {start} by {gain:.1}% on {count} held-out queries.")
    } else {
        format!("On {count} held-out queries {start} are as good as any found, so they are kept.")
    }
}

fn details(tuning: &Tuning) -> Vec<(&'static str, String)> {
    let Tuning { training, held_out, unsolved, .. } = tuning;
    let change = |show: fn(&Figures) -> String| {
        format!("{} to {}", show(&held_out.before), show(&held_out.after))
    };
    let (score, error) = (held_out.score, 2.0 * held_out.standard_error * held_out.score);
    let mut lines = vec![
        ("tuned on", format!("{} queries, score {:.3}", training.queries, training.score)),
        ("held out", format!("{} queries, score {score:.3} ± {error:.3}", held_out.queries)),
        ("  length", change(|mean| format!("{:.2} m", mean.length))),
        ("  clearance", change(|mean| format!("{:.3} m", mean.clearance))),
        ("  curvature", change(|mean| format!("{} /m", short_number(mean.curvature)))),
        ("  time", change(|mean| short_time(Duration::from_secs_f64(mean.time)))),
    ];
    if held_out.lost > 0 {
        lines.push(("  lost", format!("{} queries that had a path", held_out.lost)));
    }
    if *unsolved > 0 {
        lines.push(("left out", format!("{unsolved} queries without a path")));
    }
    if held_out.is_better() {
        let [start, winner]: [Value; 2] =
            [&tuning.start, &tuning.winner].map(|settings| to_value(settings).unwrap_or_default());
        let change = |name| format!("{} to {}", start[name], winner[name]).replace("null", "none");
        lines.extend(tuning.tuned.iter().map(|&name| (name, change(name))));
    }
    lines
}
