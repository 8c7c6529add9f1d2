//! The picture of a comparison.

use anyhow::{Context, Result};
use clearway::files::QueryRow;
use clearway::{Point, Pose};
use clearway_plot::{Panel, Picture, Scatter, Series, View, color};

use super::contender::Contender;
use super::statistics::{Sample, Trial};
use crate::setup::Site;

const PANEL_PIXELS: f64 = 430.0;

pub fn row_with_id(rows: &[QueryRow], id: &str) -> Result<usize> {
    let index = rows.iter().position(|row| row.id == id);
    index.with_context(|| format!("--show: none of the queries being run has the id {id:?}"))
}

/// One query's panels, and the caption that explains them.
#[derive(Default)]
pub struct Paths {
    caption: String,
    panels: Vec<Panel>,
}

/// Each planner's path for one query, over what it expanded.
pub fn path_panels(site: &Site, row: &QueryRow, contenders: &[Contender]) -> Result<Paths> {
    let mut query = row.query.clone();
    query.record_expanded = true;
    let solve = |Contender { config, .. }: &Contender| {
        let planner = site.planner(config)?;
        anyhow::Ok((planner.robot().clone(), planner.solve(&query)))
    };
    let outcomes = contenders.iter().map(solve).collect::<Result<Vec<_>>>()?;
    let poses = outcomes
        .iter()
        .flat_map(|(_, plan)| plan)
        .flat_map(|plan| plan.path().iter().map(Pose::position));
    let view = View::around(&site.map, poses.chain([query.start.position, query.goal.position]));
    let mut panels = Vec::new();
    for ((Contender { name, .. }, (robot, outcome)), color) in
        contenders.iter().zip(&outcomes).zip(color::SERIES.iter().cycle())
    {
        let mut canvas = site.scene(robot).canvas(view, PANEL_PIXELS);
        match outcome {
            Ok(plan) => {
                canvas.title(&format!(
                    "{name}: {:.2} m, {} expanded",
                    plan.length(),
                    plan.work().expansions
                ));
                canvas.cells(plan.expanded().iter().map(|&at| Point::from(at)), "");
                canvas.path(robot, plan.path(), color);
            }
            Err(error) => canvas.title(&format!("{name}: {}", error.status())),
        }
        canvas.stops(&[query.start, query.goal]);
        panels.push(canvas.finish());
    }
    let caption = format!(
        "Query {} on {}. The nodes that each search expanded are yellow.",
        row.id,
        site.name()
    );
    Ok(Paths { caption, panels })
}

/// The paths, and after them time against length for every query that was solved.
pub fn picture(mut paths: Paths, trials: &[Trial], planners: &[&str]) -> Picture {
    let series = |((index, name), color): ((usize, &&str), _)| {
        let point = |sample: &Sample| Some([sample.path.as_ref()?.length, sample.time_ms]);
        let points = trials.iter().flat_map(|trial| &trial.samples[index]).filter_map(point);
        Series { name: (*name).to_owned(), color, points: points.collect() }
    };
    let series: Vec<_> =
        planners.iter().enumerate().zip(color::SERIES.into_iter().cycle()).map(series).collect();
    let chart = Scatter {
        title: "Every solved query",
        x_name: "length (m)",
        y_name: "time (ms)",
        series: &series,
    };
    paths.panels.push(chart.panel(PANEL_PIXELS - 10.0, 0.58 * PANEL_PIXELS));
    let columns = if paths.panels.len() == 4 { 2 } else { 3 };
    Picture::new("Planners compared", &paths.caption, &paths.panels, columns)
}
