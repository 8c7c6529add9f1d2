//! The `clearway` command: arguments in, results and pictures out.

mod commands;
mod memory;
mod options;
mod output;
mod progress;
mod report;
mod setup;
mod timing;

use std::process::ExitCode;

use clap::Parser;

/// Short, smooth paths for mobile robots, proved free of collision.
///
/// Units are metres, radians and seconds, in the map's frame.
#[derive(Parser)]
#[command(
    name = "clearway",
    version,
    max_term_width = 110,
    after_help = "Example:\n  clearway plan map.yaml --radius 0.22 --start 1,2 --goal 18,9,1.57 --plot plan.png\n\n\
                  Exit status: 0 done, 1 no plan or not clear, 2 bad input."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        output::note(format_args!("error: {error:#}"));
        ExitCode::from(2)
    })
}
