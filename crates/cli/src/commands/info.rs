//! `clearway info`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clearway::{Map, cost};
use clearway_plot::{Canvas, Picture, View};

use crate::output::{Format, check_outputs, listing, parse_plot, save_picture};
use crate::setup::Site;

#[derive(clap::Args)]
pub struct Args {
    /// A ROS map's YAML file, or a MovingAI .map
    map: PathBuf,
    /// Draw it, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = parse_plot)]
    plot: Option<PathBuf>,
    /// A Nav2 keepout mask to lay over it
    #[arg(long, value_name = "MASK.yaml")]
    keepout: Option<PathBuf>,
    /// How to print the description
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        check_outputs(&self.plot, self.keepout.iter().chain([&self.map]))?;
        let mut config = clearway::Config::default();
        if let Some(mask) = &self.keepout {
            config.set_text("keepout", &mask.to_string_lossy())?;
        }
        let site = Site::open(&self.map, &config)?;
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
        if let Some(plot) = &self.plot {
            let mut canvas = Canvas::new(&site.map, View::known(&site.map), 1000.0);
            site.keepout.iter().for_each(|mask| canvas.zones(mask));
            canvas.legend_map();
            save_picture(plot, &Picture::new(&site.name(), &size, &[canvas.finish()], 1))?;
        }
        let figures = [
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
        self.format.print(&listing(&self.map.to_string_lossy(), &lines), &figures)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Counted in bytes, a chunk at a time, which vectorises.
fn count(map: &Map, value: u8) -> usize {
    let cells = map.costs().to_slice().unwrap_or_default();
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&cell| u8::from(cell == value)).sum::<u8>();
    cells.chunks(224).map(|chunk| usize::from(in_chunk(chunk))).sum()
}
