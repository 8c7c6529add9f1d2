//! `clearway info`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clearway::ndarray::Array2;
use clearway::{Config, Map, PlanError, Pose, Robot, Target, cost};
use clearway_plot::{Canvas, Pen, Picture, View, color};

use crate::options::{Resolved, parse_target};
use crate::output::{Format, check_outputs, listing, note, parse_plot, save_picture};
use crate::setup::{SetupArgs, Site};

const WIDTH: f64 = 1000.0;

#[derive(clap::Args)]
pub struct Args {
    /// A ROS map's YAML file, or a MovingAI .map
    map: PathBuf,
    /// Draw it, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = parse_plot)]
    plot: Option<PathBuf>,
    /// Measure and draw the floor that the robot can reach from here
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = parse_target, allow_hyphen_values = true)]
    start: Option<Target>,
    /// How to print the description
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    setup: SetupArgs,
}

/// Where a robot can get to from a start.
struct Reach {
    robot: Robot,
    start: Target,
    cells: Result<Array2<bool>, PlanError>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Resolved { config, files, .. } = self.setup.config.resolve()?;
        check_outputs(&self.plot, files.iter().chain([&self.map]))?;
        self.setup.threads.start()?;
        let site = Site::open(&self.map, &config)?;
        let reach = self.start.map(|start| Reach::of(&site, &config, start)).transpose()?;
        if reach.is_none() && config.robot().is_some() {
            note("note: give --start to see the floor that the robot can reach");
        }
        let map = site.masked();
        let frame = map.frame();
        let (cols, rows, resolution, origin) =
            (frame.cols(), frame.rows(), frame.resolution(), frame.origin());
        let (width, height, (low, high)) =
            (cols as f64 * resolution, rows as f64 * resolution, frame.bounds());
        let size =
            format!("{cols} x {rows} cells of {resolution} m, or {width:.2} x {height:.2} m");
        let [free, occupied, unknown] =
            [cost::FREE, cost::LETHAL, cost::UNKNOWN].map(|value| count(&map, value));
        let soft = cols * rows - free - occupied - unknown;
        let share = |cells: usize| {
            let (percent, area) =
                (100.0 * cells as f64 / (cols * rows) as f64, cells as f64 * resolution.powi(2));
            format!("{percent:.1}%, {area:.1} m²")
        };
        let mut lines = vec![
            ("size", size.clone()),
            ("bounds", format!("x {:.2} to {:.2}, y {:.2} to {:.2}", low.x, high.x, low.y, high.y)),
            ("origin", format!("({}, {}), yaw {}", origin.x, origin.y, origin.yaw)),
            ("free", share(free)),
            ("occupied", share(occupied)),
            ("unknown", share(unknown)),
        ];
        if soft > 0 {
            lines.push(("soft cost", share(soft)));
        }
        let mut figures = vec![
            ("cols", cols.into()),
            ("rows", rows.into()),
            ("resolution", resolution.into()),
            ("origin", <[f64; 3]>::from(origin).into()),
            ("min_x", low.x.into()),
            ("min_y", low.y.into()),
            ("max_x", high.x.into()),
            ("max_y", high.y.into()),
            ("free", free.into()),
            ("soft", soft.into()),
            ("occupied", occupied.into()),
            ("unknown", unknown.into()),
        ];
        let mut caption = size;
        if let Some(Reach { cells, .. }) = &reach {
            let summary = match cells {
                Ok(cells) => {
                    let count = cells.iter().filter(|&&is_reached| is_reached).count();
                    let area = count as f64 * resolution.powi(2);
                    figures.extend([("reachable", count.into()), ("reachable_area", area.into())]);
                    caption = format!("{caption}; the robot's origin can reach {area:.1} m²");
                    format!("{}, by the robot's origin", share(count))
                }
                Err(error) => {
                    let (status, message) = (error.status(), error.to_string());
                    caption = format!("{status}: {message}");
                    figures.extend([("status", status.into()), ("message", message.into())]);
                    caption.clone()
                }
            };
            lines.push(("reachable", summary));
        }
        let has_failed = reach.as_ref().is_some_and(|reach| reach.cells.is_err());
        // The picture of a failure helps, but must not replace an earlier one.
        if let Some(plot) = self.plot.as_ref().filter(|path| !(has_failed && path.exists())) {
            save_picture(plot, &picture(&site, &caption, reach.as_ref()))?;
        }
        self.format.print(&listing(&self.map.to_string_lossy(), &lines), &figures)?;
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

impl Reach {
    fn of(site: &Site, config: &Config, start: Target) -> Result<Self> {
        let planner = site.planner(config)?;
        Ok(Self { robot: planner.robot().clone(), start, cells: planner.reachable(start) })
    }
}

fn picture(site: &Site, caption: &str, reach: Option<&Reach>) -> Picture {
    let mut canvas = Canvas::new(&site.map, View::known(&site.map), WIDTH);
    site.keepout.iter().for_each(|mask| canvas.zones(mask));
    canvas.legend_map();
    if let Some(Reach { robot, start, cells }) = reach {
        if let Ok(cells) = cells {
            canvas.reachable(cells.view());
        }
        let pose = Pose::at(start.position, start.yaw.unwrap_or(0.0));
        canvas.robot(robot, pose, Pen::solid(color::INK, 1.2));
        canvas.stops(&[*start]);
        canvas.legend_marker("start", color::START);
    }
    Picture::new(&site.name(), caption, &[canvas.finish()], 1)
}

/// Counted in bytes, a chunk at a time, which vectorises.
fn count(map: &Map, value: u8) -> usize {
    let cells = map.costs().to_slice().unwrap_or_default();
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&cell| u8::from(cell == value)).sum::<u8>();
    cells.chunks(224).map(|chunk| usize::from(in_chunk(chunk))).sum()
}
