//! `clearway compare`

mod contender;
mod dataset;
mod figure;
mod statistics;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use clearway::Planner;
use clearway::batch::{Answer, map_in_order};
use clearway::files::{Queries, QueryRow};

use self::contender::Contender;
use self::dataset::Entry;
use self::statistics::{Sample, Trial};
use crate::options::Resolved;
use crate::output::{TableFormat, check_outputs, parse_plot, save_or_print, save_picture};
use crate::progress;
use crate::setup::{SetupArgs, Site};
use crate::timing::{Timing, TimingArgs};

/// Every query's figures are kept for the percentiles.
const MAX_QUERIES: usize = 5_000_000;

#[derive(clap::Args)]
#[command(mut_arg("threads", |arg| {
    arg.default_value("1").help("How many threads to use. More are quicker, and disturb the times")
}))]
pub struct Args {
    /// A map, a .scen file, or a folder of maps with their queries
    #[arg(value_name = "MAP|DATASET")]
    dataset: PathBuf,
    /// A MovingAI .scen, or a CSV file of starts and goals [default: found beside the map]
    queries: Option<PathBuf>,
    /// The planners to compare [default: all, or with --configs the one in each file]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', conflicts_with = "planner")]
    planners: Vec<String>,
    /// Settings files to compare, with a row for each. They win over --config, and flags over them
    #[arg(long, value_name = "A.toml,B.toml,...", value_delimiter = ',')]
    configs: Vec<PathBuf>,
    /// Run at most this many of each map's queries, evenly spread
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Draw one query's paths side by side, and time against length, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = parse_plot)]
    plot: Option<PathBuf>,
    /// The id of the first map's query to draw [default: the longest]
    #[arg(long, value_name = "ID", requires = "plot", allow_hyphen_values = true)]
    show: Option<String>,
    /// Save the table instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How to write the table [default: as the name given to --out suggests, or text]
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
    #[command(flatten)]
    setup: SetupArgs,
    #[command(flatten)]
    timing: TimingArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let entries = dataset::find(&self.dataset, self.queries.as_deref())?;
        let Resolved { nav2, files, .. } = self.setup.config.resolve()?;
        let mut contenders = contender::all(&self.setup.config, &self.configs, &self.planners)?;
        for contender in &mut contenders {
            self.timing.restrict(&mut contender.config);
        }
        let masks = &contenders[0].config;
        let inputs = entries.iter().flat_map(|entry| entry.queries.iter().chain([&entry.map]));
        let inputs = inputs.chain(&files).chain(&self.configs).chain(&self.timing.speed_mask);
        let inputs = inputs.chain(masks.keepouts().iter().flatten());
        check_outputs(self.out.iter().chain(&self.plot), inputs)?;
        let format = TableFormat::choose(self.format, self.out.as_deref())?;
        ensure!(
            masks.keepouts().is_empty() || entries.len() == 1,
            "a keepout mask suits one map; name that map, or give --keepout none"
        );
        // Travel times that nobody asked for are left out if Nav2's limits are incomplete.
        let timing = self.timing.resolve(&nav2)?.or_else(|| self.timing.timing(&nav2).ok());
        self.setup.threads.start()?;

        let (mut trials, mut panels) = (Vec::new(), figure::Paths::default());
        for (index, entry) in entries.iter().enumerate() {
            let site = Site::open(&entry.map, masks)?;
            let rows = self.rows(&site, entry)?;
            let shown = self
                .show
                .as_ref()
                .filter(|_| index == 0)
                .map(|id| figure::row_with_id(&rows, id))
                .transpose()?;
            let place = format!("{} ({} of {})", entry.name, index + 1, entries.len());
            let trial = run_trial(entry, &site, &rows, &contenders, timing.as_ref(), &place)?;
            if self.plot.is_some() && index == 0 {
                let row = &rows[shown.unwrap_or_else(|| trial.longest())];
                panels = figure::path_panels(&site, row, &contenders)?;
            }
            trials.push(trial);
        }

        let names: Vec<&str> = contenders.iter().map(|one| one.name.as_str()).collect();
        if let Some(plot) = &self.plot {
            save_picture(plot, &figure::picture(panels, &trials, &names))?;
        }
        save_or_print(self.out.as_deref(), &table::write(format, &trials, &names))?;
        Ok(ExitCode::SUCCESS)
    }

    fn rows(&self, site: &Site, entry: &Entry) -> Result<Vec<QueryRow>> {
        let mut rows = Vec::new();
        for path in &entry.queries {
            let before = rows.len();
            for row in site.rows(path, Queries::open(path)?) {
                ensure!(
                    rows.len() < MAX_QUERIES,
                    "{}: over {MAX_QUERIES} queries; use `clearway batch`",
                    path.display()
                );
                rows.push(row?);
            }
            ensure!(rows.len() > before, "{}: it has no queries; add a row", path.display());
        }
        let count = self.limit.map_or(rows.len(), |limit| rows.len().min(limit as usize));
        Ok((0..count).map(|pick| rows[(2 * pick + 1) * rows.len() / (2 * count)].clone()).collect())
    }
}

fn run_trial(
    entry: &Entry,
    site: &Site,
    rows: &[QueryRow],
    contenders: &[Contender],
    timing: Option<&Timing>,
    place: &str,
) -> Result<Trial> {
    let bar = progress::bar("", Some((rows.len() * contenders.len()) as u64));
    let (mut samples, mut preparation) = (Vec::new(), Vec::<Duration>::new());
    let mut is_point = true;
    for Contender { name, config } in contenders {
        bar.set_message(format!("{place}, {name}"));
        // Each prepares its own field, or the first would pay for the rest.
        let planner: Planner = site.planner(config)?;
        is_point &= planner.robot().bounding_radius() + planner.settings().margin == 0.0;
        let mut column = Vec::with_capacity(rows.len());
        let solve = |row: &QueryRow| {
            let answer = Answer::timed(String::new(), || planner.solve(&row.query));
            Sample::of(&answer, &planner, timing)
        };
        map_in_order(rows.iter().map(anyhow::Ok), solve, |done| {
            bar.inc(done.len() as u64);
            column.extend(done);
            Ok(())
        })?;
        samples.push(column);
        preparation.push(planner.preparation().total);
    }
    // A published length is a point's, on the bare map.
    let applies = is_point && site.keepout.is_none();
    let published =
        rows.iter().map(|row| row.benchmark.as_ref().filter(|_| applies).map(|b| b.octile_length));
    Ok(Trial { map: entry.name.clone(), samples, preparation, published: published.collect() })
}
