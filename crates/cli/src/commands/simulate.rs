//! `clearway simulate`

mod animation;
mod table;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clearway::{Algorithm, Map};
use clearway_sim::{Control, Scenario, Simulator, Summary};
use indicatif::ProgressBar;
use rayon::prelude::*;

use self::table::Row;
use crate::options::Threads;
use crate::output::{TableFormat, check_outputs, parse_plot, save_or_print, save_picture};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file with the map, the robot, its limits, the movers and the sensor
    scenario: PathBuf,
    /// How many runs to make on each map, each with the next seed
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    runs: u32,
    /// The first run's seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// What drives the robot, with a row of results for each [default: the scenario's]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = one_of(&Control::ALL))]
    control: Vec<Control>,
    /// The global planners, likewise [default: the scenario's]
    #[arg(long, alias = "planner", value_name = "A,B,...", value_delimiter = ',', value_parser = one_of(&Algorithm::ALL))]
    planners: Vec<Algorithm>,
    /// Run on each of these maps instead of the scenario's
    #[arg(long, value_name = "MAP", num_args = 1..)]
    map: Vec<PathBuf>,
    /// Draw the first run: animated as .svg, or its trails as .png
    #[arg(long, value_name = "FILE", value_parser = parse_plot)]
    plot: Option<PathBuf>,
    /// Save the results instead of printing them
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How to write them [default: as the name given to --out suggests, or text]
    #[arg(long, value_enum)]
    format: Option<TableFormat>,
    #[command(flatten)]
    threads: Threads,
}

fn one_of<T: Copy + Send + Sync>(
    all: &'static [(T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    let named =
        |name: String| all.iter().find(|one| one.1 == name).expect("clap checked the name").0;
    PossibleValuesParser::new(all.iter().map(|one| one.1)).map(named)
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let scenario = Scenario::open(&self.scenario)?;
        let maps = if self.map.is_empty() { scenario.map.as_slice() } else { &self.map };
        ensure!(
            !maps.is_empty(),
            "{}: map is missing; name one there, or with --map",
            self.scenario.display()
        );
        check_outputs(self.out.iter().chain(&self.plot), maps.iter().chain([&self.scenario]))?;
        let format = TableFormat::choose(self.format, self.out.as_deref())?;
        self.threads.start()?;

        let variants = self.variants(&scenario);
        let count = u64::from(self.runs) * (variants.len() * maps.len()) as u64;
        let bar = progress::bar("simulating", Some(count));
        let rows = variants.iter().map(|variant| {
            let each =
                maps.par_iter().map(|map| Ok((map.as_path(), self.summarise(variant, map, &bar)?)));
            Ok(Row::new(variant, &each.collect::<Result<Vec<_>>>()?))
        });
        let rows = rows.collect::<Result<Vec<_>>>()?;
        drop(bar);

        if let Some(plot) = &self.plot {
            let title = self.scenario.file_name().unwrap_or_default().to_string_lossy();
            let (simulator, format) =
                (self.prepare(&variants[0], &maps[0])?, clearway_plot::Format::of(plot)?);
            save_picture(plot, &animation::picture(&title, &simulator, self.seed.into(), format))?;
        }
        save_or_print(self.out.as_deref(), &table::write(format, &rows))?;
        Ok(ExitCode::SUCCESS)
    }

    /// The scenario with each control, and with each planner where the control uses one.
    fn variants(&self, scenario: &Scenario) -> Vec<Scenario> {
        let controls =
            if self.control.is_empty() { &[scenario.control] } else { self.control.as_slice() };
        let planners = if self.planners.is_empty() {
            &[scenario.planning.planner]
        } else {
            self.planners.as_slice()
        };
        let mut variants = Vec::new();
        for &control in controls {
            for &planner in if control == Control::MppiAlone { &planners[..1] } else { planners } {
                let mut variant = scenario.clone();
                (variant.control, variant.planning.planner) = (control, planner);
                variants.push(variant);
            }
        }
        variants
    }

    fn prepare(&self, scenario: &Scenario, map: &Path) -> Result<Simulator> {
        let place = || format!("{}, on {}", self.scenario.display(), map.display());
        let opened =
            Map::open(map).with_context(|| format!("the map of {}", self.scenario.display()))?;
        Simulator::new(scenario.clone(), &opened).with_context(place)
    }

    fn summarise(&self, scenario: &Scenario, map: &Path, bar: &ProgressBar) -> Result<Summary> {
        let simulator = self.prepare(scenario, map)?;
        let run = |index: u32| simulator.run(u64::from(self.seed) + u64::from(index));
        // Added up in order, so that the figures do not depend on the threads.
        let runs: Vec<_> = (0..self.runs)
            .into_par_iter()
            .with_max_len(1)
            .map(run)
            .inspect(|_| bar.inc(1))
            .collect();
        Ok(runs.into_iter().collect())
    }
}
