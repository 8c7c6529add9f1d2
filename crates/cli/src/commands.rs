//! The commands, one to a file.

mod batch;
mod check;
mod compare;
mod info;
mod plan;
mod queries;
mod settings;
mod simulate;
mod smooth;
mod tune;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Plan one path
    Plan(plan::Args),
    /// Plan every query in a file
    Batch(batch::Args),
    /// Compare planners on a map with its queries, or on a folder of them
    Compare(compare::Args),
    /// Smooth a path from anywhere, and prove it clear
    Smooth(smooth::Args),
    /// Say whether a path is clear, by how much, and where it is tightest
    Check(check::Args),
    /// Describe and draw a map, and the floor that a robot can reach from a start
    Info(info::Args),
    /// Drive a scenario in closed loop among moving obstacles, over many seeds
    Simulate(simulate::Args),
    /// Make seeded, solvable queries for a map
    Queries(queries::Args),
    /// Tune the planner's weights for a map and its queries
    Tune(tune::Args),
    /// Print the settings in full, as a file that --config reads
    Settings(settings::Args),
}

impl Command {
    /// An error is bad input.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Plan(args) => args.run(),
            Self::Batch(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Smooth(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Info(args) => args.run(),
            Self::Simulate(args) => args.run(),
            Self::Queries(args) => args.run(),
            Self::Tune(args) => args.run(),
            Self::Settings(args) => args.run(),
        }
    }
}
