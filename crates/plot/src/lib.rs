//! Pictures of maps, paths and comparisons, drawn once and saved as SVG or PNG.
//!
//! A [`Canvas`] is a map with axes in metres to draw on, and a [`Scatter`] is a chart. Each becomes
//! a [`Panel`], and panels make up a [`Picture`]. A PNG is lettered in DejaVu Sans, whose
//! licence is in `LICENSE-DEJAVU`.
//!
//! ```
//! use clearway_map::{Map, Point, Pose};
//! use clearway_plot::{Canvas, Pen, Picture, View, color};
//!
//! let map = Map::from_costs(ndarray::Array2::zeros((40, 60)), 0.05, Pose::default())?;
//! let mut canvas = Canvas::new(&map, View::known(&map), 600.0);
//! let pen = Pen::solid(color::PATH, 2.0);
//! canvas.line([Point::new(0.5, 0.5), Point::new(2.5, 1.5)], pen);
//! canvas.legend_line("path", pen);
//! let picture = Picture::new("An empty room", "3 x 2 m", &[canvas.finish()], 1);
//! assert!(picture.png()?.starts_with(b"\x89PNG"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod axes;
mod canvas;
pub mod color;
mod picture;
mod plotter;
mod raster;
mod scatter;
mod svg;
mod view;

pub use canvas::Canvas;
pub use picture::{Format, Panel, Picture, PlotError};
pub use plotter::PlanPlotter;
pub use scatter::{Scatter, Series};
pub use svg::{Pen, escape};
pub use view::View;
