//! `clearway smooth`

use std::process::ExitCode;

use anyhow::Result;
use clearway::batch::Answer;

use crate::options::PathArgs;
use crate::output::check_outputs;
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
        let inputs = self.setup.files().chain(&self.report.timing.speed_mask);
        check_outputs(self.report.files(), inputs.chain(self.input.files()))?;
        let path = self.input.read()?;
        let (site, planner) =
            self.setup.prepare_for(&self.input.map, self.report.timing.allow_reversing())?;
        let answer = Answer::timed(self.input.id.unwrap_or("0".into()), || planner.smooth(&path));
        let ends: Vec<_> = path.first().into_iter().chain(path.last()).copied().collect();
        self.report.report(&site, &planner, &ends, &answer)
    }
}
