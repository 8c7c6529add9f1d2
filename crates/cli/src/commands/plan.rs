//! `clearway plan`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clearway::batch::Answer;
use clearway::{Query, Target};

use crate::options::{Resolved, parse_target};
use crate::report::ReportArgs;
use crate::setup::SetupArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A ROS map's YAML file, or a MovingAI .map
    map: PathBuf,
    /// Where the robot is. A yaw is in radians, or as 90deg. Without one, it takes whichever suits the path
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = parse_target, allow_hyphen_values = true)]
    start: Target,
    /// Where it must end
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = parse_target, allow_hyphen_values = true)]
    goal: Target,
    /// A place to pass on the way. Repeat it for more, in order
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = parse_target, allow_hyphen_values = true)]
    via: Vec<Target>,
    /// Show in the picture where the search expanded nodes
    #[arg(long, requires = "plot")]
    expanded: bool,
    /// The id that the result carries
    #[arg(long, default_value = "0", allow_hyphen_values = true)]
    id: String,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    setup: SetupArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Resolved { mut config, nav2, files } = self.setup.config.resolve()?;
        self.report.timing.restrict(&mut config);
        self.report.check_outputs(files.iter().chain([&self.map]))?;
        let timing = self.report.timing.resolve(&nav2)?;
        let (site, planner) = self.setup.prepare(&self.map, &config)?;
        let stops = [&[self.start], self.via.as_slice(), &[self.goal]].concat();
        let mut query = Query::new(self.start, self.goal);
        (query.via, query.record_expanded) = (self.via, self.expanded);
        let answer = Answer::timed(self.id, || planner.solve(&query));
        self.report.report(&site, &planner, timing.as_ref(), &stops, &answer)
    }
}
