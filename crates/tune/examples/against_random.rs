//! Bayesian optimisation beside random search, at an equal number of trials, over ten seeds.
//!
//! `cargo run --release -p clearway-tune --example against_random -- MAP.yaml...`
//!
//! Each map's queries are in `MAP.queries.csv`. The robot is a disc of 0.22 m.

use std::error::Error;
use std::path::PathBuf;

use clearway::files::Queries;
use clearway::{Map, Planner, Robot};
use clearway_tune::{Method, Options, tune};

const SEEDS: u64 = 10;

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        "| Map | Queries | Bayesian | Random | Seeds won, tied, lost |\n|---|---|---|---|---|"
    );
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        let planner = Planner::new(&Map::open(&path)?, Robot::disc(0.22)?)?;
        let rows = Queries::open(path.with_extension("queries.csv"))?;
        let queries = rows.map(|row| row.map(|row| row.query)).collect::<Result<Vec<_>, _>>()?;
        let (mut training, mut held_out) = (Vec::new(), Vec::new());
        for seed in 0..SEEDS {
            let run = |method| {
                tune(&planner, &queries, &Options { seed, method, ..Options::default() }, |_, _| ())
            };
            let (bayesian, random) = (run(Method::Bayesian)?, run(Method::Random)?);
            training.push([bayesian.training.score, random.training.score]);
            held_out.push([bayesian.held_out.score, random.held_out.score]);
        }
        for (label, scores) in [("tuned on", training), ("held out", held_out)] {
            let mean = |method: usize| scores.iter().map(|s| s[method]).sum::<f64>() / SEEDS as f64;
            let [won, tied, lost] = [f64::lt, f64::eq, f64::gt]
                .map(|holds| scores.iter().filter(|[ours, random]| holds(ours, random)).count());
            let name = path.file_stem().unwrap_or_default().display();
            println!(
                "| {name} | {label} | {:.4} | {:.4} | {won}, {tied}, {lost} |",
                mean(0),
                mean(1)
            );
        }
    }
    Ok(())
}
