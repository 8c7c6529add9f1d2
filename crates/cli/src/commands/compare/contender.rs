//! What each row of the comparison plans with.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clearway::{Algorithm, Config};

use crate::options::ConfigArgs;

/// The name of a polygon's row: it has one search, whatever `planner` is.
const POLYGON: &str = "polygon";

pub struct Contender {
    pub name: String,
    pub config: Config,
}

/// A row for each planner, or for each settings file, or for each of both. There is at least one.
pub fn all(options: &ConfigArgs, files: &[PathBuf], planners: &[String]) -> Result<Vec<Contender>> {
    if files.is_empty() {
        let config = options.resolve_with(None)?.config;
        let every = Algorithm::ALL.map(|(_, name)| name.to_owned());
        let is_open =
            planners.is_empty() && options.flag("planner").is_none() && !is_polygon(&config);
        return by_planner(&config, if is_open { &every } else { planners });
    }
    let mut all = Vec::new();
    for file in files {
        for row in by_planner(&options.resolve_with(Some(file))?.config, planners)? {
            let name = file.display().to_string();
            let name = if planners.is_empty() { name } else { format!("{name} {}", row.name) };
            all.push(Contender { name, ..row });
        }
    }
    ensure!(
        all.iter().all(|row| row.config.keepouts() == all[0].config.keepouts()),
        "--configs: the files name different keepout masks; choose one with --keepout"
    );
    let threshold = |row: &Contender| row.config.settings.lethal_cost_threshold;
    ensure!(
        all.iter().all(|row| threshold(row) == threshold(&all[0])),
        "--configs: the files differ in what is an obstacle; choose with --lethal-cost-threshold"
    );
    Ok(all)
}

/// `config` with each of `planners`, or else as it is.
fn by_planner(config: &Config, planners: &[String]) -> Result<Vec<Contender>> {
    ensure!(
        planners.len() <= 1 || !is_polygon(config),
        "--planners: a footprint has one search, so every row would be the same; leave it out, or \
         compare settings files with --configs"
    );
    let named = |config: Config| {
        let planner = config.values()["planner"].as_str().unwrap_or_default().to_owned();
        Contender { name: if is_polygon(&config) { POLYGON.to_owned() } else { planner }, config }
    };
    if planners.is_empty() {
        return Ok(vec![named(config.clone())]);
    }
    let with_planner = |planner: &String| {
        let mut config = config.clone();
        config.set_text("planner", planner)?;
        Ok(named(config))
    };
    planners.iter().map(with_planner).collect()
}

fn is_polygon(config: &Config) -> bool {
    config.robot().is_some_and(|robot| robot.outline().is_some())
}
