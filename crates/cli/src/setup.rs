//! From a map's path and the options to a prepared planner.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clearway::files::{Benchmark, Queries, QueryRow};
use clearway::{Config, Map, Planner, Robot};
use clearway_plot::PlanPlotter;

use crate::options::{ConfigArgs, Threads};

/// What every command that plans is given, beside its map.
#[derive(clap::Args)]
pub struct SetupArgs {
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub config: ConfigArgs,
}

impl SetupArgs {
    /// Starts the threads, reads the map and prepares a planner.
    pub fn prepare(&self, map: &Path, config: &Config) -> Result<(Site, Planner)> {
        self.threads.start()?;
        let site = Site::open(map, config)?;
        let planner = site.planner(config)?;
        Ok((site, planner))
    }
}

/// A map as it was read, with the lethal threshold, and its keepout mask.
pub struct Site {
    pub path: PathBuf,
    pub map: Map,
    pub keepout: Option<Map>,
    pub load_time: Duration,
}

impl Site {
    pub fn open(path: &Path, config: &Config) -> Result<Self> {
        ensure!(
            !config.keepouts().contains(&None),
            "{}: Nav2's parameters enable a keepout filter whose mask was not found; give --keepout \
             MASK.yaml for each filter, or --keepout none to plan without",
            path.display()
        );
        let began = Instant::now();
        let map = Map::open(path)?.with_lethal_threshold(config.settings.lethal_percent());
        let keepout = config.keepout_mask(&map)?;
        Ok(Self { path: path.to_owned(), map, keepout, load_time: began.elapsed() })
    }

    /// The map with the keepout zones laid over it.
    pub fn masked(&self) -> Map {
        self.keepout.iter().fold(self.map.clone(), Map::with_keepout)
    }

    pub fn planner(&self, config: &Config) -> Result<Planner> {
        let name = self.path.display();
        ensure!(
            config.robot().is_some() || self.map.is_movingai(),
            "{name}: a ROS map needs a robot; give --radius, --footprint, --config or --nav2-params"
        );
        let map = self.masked();
        let robot = config.robot_on(&map).with_context(|| name.to_string())?;
        Ok(Planner::with_settings(&map, robot, config.settings.clone())?)
    }

    /// The rows of the file at `path`, each refused if it is a scenario's for another map.
    pub fn rows(&self, path: &Path, rows: Queries) -> impl Iterator<Item = Result<QueryRow>> {
        let (cols, rows_high) = (self.map.frame().cols(), self.map.frame().rows());
        let fits = move |size| [[cols, rows_high], [rows_high, cols]].contains(&size);
        rows.map(move |row| match row? {
            QueryRow {
                benchmark: Some(Benchmark { map, size: Some(size @ [width, height]), .. }),
                ..
            } if !fits(size) => bail!(
                "{}: it is for {map}, a MovingAI map of {width} x {height} cells, which {} is not",
                path.display(),
                self.path.display()
            ),
            QueryRow { benchmark: Some(Benchmark { map, .. }), .. } if !self.map.is_movingai() => {
                bail!(
                    "{}: it is for {map}, a MovingAI map, which {} is not",
                    path.display(),
                    self.path.display()
                )
            }
            row => Ok(row),
        })
    }

    pub fn scene<'a>(&'a self, robot: &'a Robot) -> PlanPlotter<'a> {
        PlanPlotter { map: &self.map, keepout: self.keepout.as_ref(), robot }
    }

    /// The map's file name, for titles.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}
