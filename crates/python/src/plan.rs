//! `clearway.Plan`

use std::time::Duration;

use clearway::batch::{Answer, milliseconds};
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::convert::{self, pose_rows};
use crate::error::{Result, bad_input};
use crate::interpreter::Any;
use crate::picture::Picture;
use crate::shared::SharedPlanner;

/// A path that is proved clear, and what is known about it.
#[pyclass(frozen, module = "clearway")]
pub struct Plan {
    pub plan: clearway::Plan,
    /// For a notebook's picture. Holding the map itself would make every update copy it.
    pub maker: Option<SharedPlanner>,
}

#[pymethods]
impl Plan {
    /// The poses as a read-only array, a row of x, y and yaw for each.
    ///
    /// Between two of them the robot moves in a straight line and turns the short way, both at a
    /// constant rate. That motion is what is proved clear.
    #[getter]
    fn path<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<f64>> {
        convert::view(this, |this| pose_rows(this.plan.path()))
    }

    /// The poses before smoothing.
    #[getter]
    fn searched<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<f64>> {
        convert::view(this, |this| pose_rows(this.plan.searched()))
    }

    /// "ok"; "near_goal" if it ends short; "escape" if it starts too close to an obstacle.
    #[getter]
    fn status(&self) -> &'static str {
        self.plan.status().name()
    }

    /// The distance that the robot's origin travels.
    #[getter]
    fn length(&self) -> f64 {
        self.plan.length()
    }

    /// A proved lower bound on the clearance between body and obstacles.
    #[getter]
    fn min_clearance(&self) -> f64 {
        self.plan.min_clearance()
    }

    /// (x, y) of the robot's origin when the clearance is least.
    #[getter]
    fn tightest(&self) -> (f64, f64) {
        <[f64; 2]>::from(self.plan.tightest()).into()
    }

    /// Whether no obstacle is near enough to be measured, so that min_clearance is only a limit.
    #[getter]
    fn in_the_open(&self) -> bool {
        self.plan.is_in_the_open()
    }

    /// How far from the goal it ends, or None if on it.
    #[getter]
    fn goal_offset(&self) -> Option<f64> {
        self.plan.goal_offset()
    }

    /// The length of a first stretch that leads out from too close to an obstacle, or None.
    #[getter]
    fn escape_length(&self) -> Option<f64> {
        self.plan.escape_length()
    }

    /// Whether the time limit ended the work early. The path is proved clear all the same.
    #[getter]
    fn is_cut_short(&self) -> bool {
        self.plan.is_cut_short()
    }

    /// Why the path is not smoothed: "off", "time_limit", "no_clear_curve" or "not_proved". None if it is.
    #[getter]
    fn unsmoothed(&self) -> Option<&'static str> {
        self.plan.unsmoothed().map(clearway::Unsmoothed::name)
    }

    /// Whether Planner.replan() kept the current path, with a new join to it.
    #[getter]
    fn is_kept(&self) -> bool {
        self.plan.is_kept()
    }

    /// Where the robot must be at rest: dicts of the pose's "index" and a "kind", "turn", "reverse" or "via".
    #[getter]
    fn stops<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        convert::plain(py, &self.plan.stops())
    }

    /// The search's counts of "expansions", "sight_checks" and "turns".
    #[getter]
    fn work<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        convert::plain(py, &self.plan.work())
    }

    /// Milliseconds of work in all.
    #[getter]
    fn time_ms(&self) -> f64 {
        milliseconds(self.plan.stages().total())
    }

    /// Milliseconds of "search", "smooth" and "certify".
    #[getter]
    fn stages_ms<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py>> {
        let clearway::Stages { search, smooth, certify } = self.plan.stages();
        let stages = [("search", search), ("smooth", smooth), ("certify", certify)];
        stages.map(|(name, time): (_, Duration)| (name, milliseconds(time))).into_py_dict(py)
    }

    /// The result record as the command line writes it, and as `clearway check` reads it.
    #[pyo3(signature = (id = "0"))]
    fn to_json(&self, id: &str) -> Result<String> {
        let (outcome, time) = (Ok(self.plan.clone()), self.plan.stages().total());
        serde_json::to_string(&Answer { id: id.to_owned(), outcome, time }).map_err(bad_input)
    }

    fn _repr_png_(&self, py: Python<'_>) -> Result<Option<Vec<u8>>> {
        self.maker.as_ref().map(|maker| self.picture_on(py, &maker.current(py)).png(py)).transpose()
    }

    fn __repr__(&self) -> String {
        format!("<clearway.Plan {}: {}>", self.status(), self.summary())
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> Result<impl IntoPyObject<'py>> {
        let state = convert::packed(this.py(), &this.get().plan)?;
        Ok((this.get_type().getattr("_restore")?, (state,)))
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> Result<Self> {
        Ok(Self { plan: convert::unpacked(state)?, maker: None })
    }
}

impl Plan {
    /// This plan on the map of `planner`, with the floor that its robot sweeps.
    pub fn picture_on(&self, py: Python<'_>, planner: &clearway::Planner) -> Picture {
        py.detach(|| Picture::of_plan(planner, &self.plan, &self.summary()))
    }

    fn summary(&self) -> String {
        let (length, poses, clearance) =
            (self.length(), self.plan.path().len(), self.min_clearance());
        if self.in_the_open() {
            return format!("{length:.2} m in {poses} poses, on open floor");
        }
        format!("{length:.2} m in {poses} poses, least clearance {clearance:.3} m")
    }
}
