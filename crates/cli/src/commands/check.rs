//! `clearway check`

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clearway::files::with_headings;
use clearway::{Pose, Verdict, Violation};

use crate::options::{PathArgs, Resolved};
use crate::output::{Format, check_outputs, parse_plot, save_picture};
use crate::report::clearance;
use crate::setup::SetupArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: PathArgs,
    /// Draw it, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = parse_plot)]
    plot: Option<PathBuf>,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    setup: SetupArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Resolved { config, files, .. } = self.setup.config.resolve()?;
        check_outputs(&self.plot, files.iter().chain(self.input.files()))?;
        let given = self.input.read()?;
        let path = with_headings(&given);
        let (site, planner) = self.setup.prepare(&self.input.map, &config)?;
        let verdict = planner.check(&path)?;
        let Verdict { is_clear, min_clearance, tightest: [x, y], length, violation, in_the_open } =
            verdict;
        let margin = planner.settings().margin;
        let clear = format!("clear: {length:.2} m, {}", clearance(min_clearance, in_the_open));
        let mut text = if in_the_open {
            clear
        } else if is_clear {
            format!("{clear}; tightest at ({x:.2}, {y:.2})")
        } else if min_clearance > 0.0 && margin > 0.0 {
            format!(
                "not clear: the clearance at ({x:.2}, {y:.2}) is {min_clearance:.3} m, but the margin is {margin} m"
            )
        } else {
            format!(
                "not clear: the robot meets an obstacle, a keepout zone, unknown space or the map's edge at ({x:.2}, {y:.2})"
            )
        };
        if let Some(Violation { index, rule }) = violation {
            let Pose { x, y, .. } = path[index];
            write!(text, "; not drivable: it {rule} at ({x:.2}, {y:.2})")?;
        }
        if let Some(plot) = &self.plot {
            save_picture(
                plot,
                &site.scene(planner.robot()).check(&site.name(), &text, &path, &verdict),
            )?;
        }
        let figures = [
            ("clear", is_clear.into()),
            ("min_clearance", min_clearance.into()),
            ("tightest", verdict.tightest.into()),
            ("length", length.into()),
            ("poses", given.len().into()),
            ("drivable", verdict.is_drivable().into()),
            ("in_the_open", in_the_open.into()),
        ];
        self.format.print(&(text + "\n"), &figures)?;
        Ok(if is_clear { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
