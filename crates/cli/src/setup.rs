//! From a map's path and the options to a prepared planner.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clearway::files::{Benchmark, Queries, QueryRow};
use clearway::{Config, Map, Planner, Robot};
use clearway_plot::PlanPlotter;

use crate::options::{ConfigArgs, Threads};

/// What every command that plans is given, beside its map.
#[derive(clap::Args)]
pub struct SetupArgs {
    /// A Nav2 keepout mask. No part of the robot enters its zones
    #[arg(long, value_name = "MASK.yaml")]
    pub keepout: Option<PathBuf>,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub config: ConfigArgs,
}

impl SetupArgs {
    /// Starts the threads, reads the files and prepares a planner.
    pub fn prepare(&self, map: &Path) -> Result<(Site, Planner)> {
        self.prepare_for(map, true)
    }

    /// As [`prepare`](Self::prepare), for a robot whose speed limits may forbid reversing.
    pub fn prepare_for(&self, map: &Path, may_reverse: bool) -> Result<(Site, Planner)> {
        let mut config = self.config.resolve()?;
        config.settings.reverse &= may_reverse;
        self.threads.start()?;
        let site = Site::open(map, self.keepout.as_deref())?;
        let planner = site.planner(&config)?;
        Ok((site, planner))
    }

    /// The files that it reads, which no output may replace.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.keepout.iter().chain(self.config.files())
    }
}

/// A map as it was read, and its keepout mask.
pub struct Site {
    pub path: PathBuf,
    pub map: Map,
    pub keepout: Option<Map>,
    pub load_time: Duration,
}

impl Site {
    pub fn open(path: &Path, keepout: Option<&Path>) -> Result<Self> {
        let began = Instant::now();
        let (map, keepout) = (Map::open(path)?, keepout.map(Map::open).transpose()?);
        Ok(Self { path: path.to_owned(), map, keepout, load_time: began.elapsed() })
    }

    pub fn planner(&self, config: &Config) -> Result<Planner> {
        let Ok(robot) = config.robot_on(&self.map) else {
            bail!(
                "{}: a ROS map needs a robot; give --radius, --footprint, --config or --nav2-params",
                self.path.display()
            );
        };
        let map = self.keepout.iter().fold(self.map.clone(), Map::with_keepout);
        Ok(Planner::with_settings(&map, robot, config.settings.clone())?)
    }

    /// The rows of the file at `path`, each refused if it is a scenario's for another map.
    pub fn rows(&self, path: &Path, rows: Queries) -> impl Iterator<Item = Result<QueryRow>> {
        let (cols, rows_high) = (self.map.frame().cols(), self.map.frame().rows());
        let fits = move |size| {
            self.map.is_movingai() && [[cols, rows_high], [rows_high, cols]].contains(&size)
        };
        rows.map(move |row| match row? {
            QueryRow {
                benchmark: Some(Benchmark { map, size: size @ [width, height], .. }),
                ..
            } if !fits(size) => bail!(
                "{}: it is for {map}, a MovingAI map of {width} x {height} cells, which {} is not",
                path.display(),
                self.path.display()
            ),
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
