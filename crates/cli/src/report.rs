//! Printing, saving and drawing one answer, for `plan` and `smooth`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clearway::batch::Answer;
use clearway::files::{path_csv, write_atomically};
use clearway::{Obstruction, Plan, PlanError, Planner, Stop, StopKind, Target, Unsmoothed};
use clearway_control::{Trajectory, Waypoint};
use clearway_map::text::has_extension;

use crate::output::{
    Format, check_format, check_outputs, listing, note, parse_plot, print, save_picture, short_time,
};
use crate::setup::Site;
use crate::timing::{self, Timing, TimingArgs};

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Save the result: the poses if the name ends in .csv, or else the whole result as JSON
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Draw it, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = parse_plot)]
    plot: Option<PathBuf>,
    /// What to print: a summary, the whole result, or the poses
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    pub timing: TimingArgs,
}

/// A result with its trajectory, if one was asked for.
#[derive(serde::Serialize)]
struct Timed<'a> {
    #[serde(flatten)]
    answer: &'a Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trajectory: Option<&'a [Waypoint]>,
}

impl ReportArgs {
    pub fn check_outputs<'a>(&'a self, inputs: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        check_outputs(self.out.iter().chain(&self.plot), inputs.chain(&self.timing.speed_mask))?;
        check_format(self.out.as_deref(), &["json", "jsonl", "csv"])
    }

    /// `stops` are the start, the via points and the goal.
    pub fn report(
        &self,
        site: &Site,
        planner: &Planner,
        timing: Option<&Timing>,
        stops: &[Target],
        answer: &Answer,
    ) -> Result<ExitCode> {
        if let Err(PlanError::Invalid(problem)) = &answer.outcome {
            bail!("{problem}");
        }
        if let Err(PlanError::Blocked { end, why: Obstruction::Keepout, .. }) = &answer.outcome {
            note(format_args!("note: {end} is in a keepout zone of the mask that --keepout names"));
        }
        let plan = answer.outcome.as_ref().ok();
        let trajectory =
            timing.zip(plan).map(|(timing, plan)| timing.trajectory(planner, plan)).transpose()?;
        let trajectory = trajectory.as_ref();
        let timed = Timed {
            answer,
            duration: trajectory.map(Trajectory::duration),
            trajectory: trajectory.map(Trajectory::waypoints),
        };
        let poses = |plan: &Plan| trajectory.map_or_else(|| path_csv(plan.path()), timing::csv);
        let json = || serde_json::to_string(&timed).map(|json| json + "\n");
        // The picture of a failure helps, but must not replace that of a plan.
        if let Some(path) = self.plot.as_ref().filter(|path| plan.is_some() || !path.exists()) {
            let (plotter, outcome) = (site.scene(planner.robot()), answer.outcome.as_ref());
            let picture = plotter.plan(&site.name(), &headline(answer), stops, outcome);
            save_picture(path, &picture)?;
        }
        if let Some((path, plan)) = self.out.as_ref().zip(plan) {
            let csv = has_extension(path, &["csv"])
                || (self.format == Format::Csv && !has_extension(path, &["json", "jsonl"]));
            write_atomically(path, if csv { poses(plan) } else { json()? }.as_bytes())?;
        }
        match (self.format, plan) {
            (Format::Json, _) => print(&json()?)?,
            (Format::Csv, Some(plan)) => print(&poses(plan))?,
            (Format::Text, Some(plan)) => {
                let mut lines = details(site, planner, answer, plan);
                lines.splice(1..1, trajectory.map(|timed| ("driving", timing::describe(timed))));
                print(&listing(&headline(answer), &lines))?;
            }
            (Format::Text, None) => print(&(headline(answer) + "\n"))?,
            (Format::Csv, None) => {}
        }
        // Poses alone cannot say that they fall short.
        if self.format == Format::Csv && answer.message().is_some() {
            note(headline(answer));
        }
        Ok(if plan.is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn headline(answer: &Answer) -> String {
    let figures = answer.outcome.as_ref().ok().map(|plan| match plan.escape_length() {
        Some(_) => format!("{:.2} m", plan.length()),
        None => {
            format!(
                "{:.2} m, {}",
                plan.length(),
                clearance(plan.min_clearance(), plan.is_in_the_open())
            )
        }
    });
    let parts: Vec<String> = figures.into_iter().chain(answer.message()).collect();
    format!("{}: {}", answer.status(), parts.join("; "))
}

/// How close a clear path comes to obstacles, in words.
pub fn clearance(least: f64, in_the_open: bool) -> String {
    if in_the_open {
        return "on open floor, with no obstacle near".to_owned();
    }
    // A lower bound stays one when it is shortened.
    format!("never closer than {:.2} m to an obstacle", (least * 100.0 + 1e-9).floor() / 100.0)
}

fn details(
    site: &Site,
    planner: &Planner,
    answer: &Answer,
    plan: &Plan,
) -> Vec<(&'static str, String)> {
    let (work, stages, tightest) = (plan.work(), plan.stages(), plan.tightest());
    let [total, search, smooth, certify, load, prepare] = [
        answer.time,
        stages.search,
        stages.smooth,
        stages.certify,
        site.load_time,
        planner.preparation().total,
    ]
    .map(short_time);
    let poses = format!("{} poses", plan.path().len());
    let path = if plan.is_in_the_open() {
        poses
    } else {
        format!("{poses}, tightest at ({:.2}, {:.2})", tightest.x, tightest.y)
    };
    let mut lines = vec![
        ("path", path),
        ("time", format!("{total}: search {search}, smooth {smooth}, certify {certify}")),
        ("setup", format!("load {load}, prepare {prepare}")),
    ];
    if work.expansions > 0 {
        let (expansions, checks) = (work.expansions, work.sight_checks);
        lines.insert(
            1,
            ("search", format!("{expansions} expansions, {checks} line-of-sight checks")),
        );
    }
    if !plan.stops().is_empty() {
        let stop = |stop: &Stop| {
            let (at, why) = (
                plan.path()[stop.index],
                match stop.kind {
                    StopKind::Turn => "turn",
                    StopKind::Reverse => "reverse",
                    StopKind::Via => "pause",
                },
            );
            format!("to {why} at ({:.2}, {:.2})", at.x, at.y)
        };
        lines.insert(1, ("stops", plan.stops().iter().map(stop).collect::<Vec<_>>().join(", ")));
    }
    if let Some(Unsmoothed::NoClearCurve | Unsmoothed::NotProved) = plan.unsmoothed() {
        lines.push(("note", "not smoothed throughout, since no clear curve was found; the path is proved clear all the same".into()));
    }
    if plan.is_cut_short() {
        lines.push((
            "note",
            "cut short by the time limit; the path is proved clear all the same".into(),
        ));
    }
    lines
}
