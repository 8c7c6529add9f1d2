//! `clearway.Picture`

use std::path::PathBuf;

use clearway::Target;
use clearway::files::write_atomically;
use clearway_plot::{Canvas, Format, PlanPlotter, View};
use pyo3::prelude::*;

use crate::error::{Result, bad_input};

/// A drawing of a map or a plan. A notebook shows it.
#[pyclass(frozen, module = "clearway")]
pub struct Picture(pub clearway_plot::Picture);

impl Picture {
    pub fn of_map(map: &clearway::Map, caption: &str) -> Self {
        let mut canvas = Canvas::new(map, View::known(map), 860.0);
        canvas.legend_map();
        Self(clearway_plot::Picture::new("Map", caption, &[canvas.finish()], 1))
    }

    pub fn of_plan(planner: &clearway::Planner, plan: &clearway::Plan, caption: &str) -> Self {
        let path = plan.path();
        let ends: Vec<Target> =
            path.first().into_iter().chain(path.last()).map(|&it| it.into()).collect();
        let plotter = PlanPlotter { map: planner.map(), keepout: None, robot: planner.robot() };
        Self(plotter.plan("Plan", caption, &ends, Ok(plan)))
    }
}

#[pymethods]
impl Picture {
    /// It as an SVG document.
    fn svg(&self) -> &str {
        self.0.svg()
    }

    /// It as a PNG file's bytes.
    pub fn png(&self, py: Python<'_>) -> Result<Vec<u8>> {
        py.detach(|| self.0.png()).map_err(bad_input)
    }

    /// Write it to a file whose name ends in .png or .svg.
    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        py.detach(|| {
            let bytes = Format::of(&path).and_then(|format| self.0.encode(format));
            Ok(write_atomically(&path, &bytes.map_err(bad_input)?)?)
        })
    }

    fn _repr_png_(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.png(py)
    }
}
