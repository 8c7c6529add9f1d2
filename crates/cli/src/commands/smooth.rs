//! `clearway smooth`

use std::process::ExitCode;

use anyhow::Result;
use clearway::batch::Answer;

use crate::options::{PathArgs, Resolved};
use crate::report::ReportArgs;
use crate::setup::SetupArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: PathArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    setup: SetupArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Resolved { mut config, nav2, files } = self.setup.config.resolve()?;
        self.report.timing.restrict(&mut config);
        self.report.check_outputs(files.iter().chain(self.input.files()))?;
        let path = self.input.read()?;
        let timing = self.report.timing.resolve(&nav2)?;
        let (site, planner) = self.setup.prepare(&self.input.map, &config)?;
        let answer = Answer::timed(self.input.id.unwrap_or("0".into()), || planner.smooth(&path));
        let ends: Vec<_> = path.first().into_iter().chain(path.last()).copied().collect();
        self.report.report(&site, &planner, timing.as_ref(), &ends, &answer)
    }
}
