//! `clearway.Trajectory` and `clearway.SpeedMask`

use clearway_control::{Limits, SpeedUnit, Waypoint};
use ndarray::{Array1, Array2};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::config::{Keywords, field_names, refuse_others, take_limits};
use crate::convert;
use crate::error::{Result, bad_input};
use crate::interpreter::{Any, call};
use crate::map::Map;
use crate::path;
use crate::planner::Planner;

/// A Nav2 speed mask: a limit of `base + multiplier * occupancy` under the robot's origin.
///
/// `unit` is "percent" (of the top speed) or "m/s". An occupancy of 0 sets no limit.
#[pyclass(frozen, module = "clearway")]
pub struct SpeedMask(pub clearway_control::SpeedMask);

#[pymethods]
impl SpeedMask {
    #[new]
    #[pyo3(signature = (mask, *, unit, base, multiplier))]
    fn new(mask: &Map, unit: &str, base: f64, multiplier: f64) -> Result<Self> {
        let unit = match unit {
            "percent" => SpeedUnit::Percent,
            "m/s" => SpeedUnit::MetresPerSecond,
            _ => return Err(bad_input(format!(r#"unit is {unit:?}; give "percent" or "m/s""#))),
        };
        Ok(Self(clearway_control::SpeedMask::new(mask.0.clone(), unit, base, multiplier)?))
    }
}

/// A path with times and speeds, as quick as the limits and the speed mask allow.
///
/// It starts and ends at rest, and stops to turn on the spot and to reverse. Between two of its
/// waypoints the acceleration is constant. The keywords are those of clearway.Limits. They
/// and `speed_mask` default to those of the planner's `nav2_params`; "none" leaves its mask out.
#[pyclass(frozen, eq, module = "clearway")]
#[derive(PartialEq)]
pub struct Trajectory(clearway_control::Trajectory);

fn column<'py>(
    py: Python<'py>,
    waypoints: &[Waypoint],
    value: impl Fn(&Waypoint) -> f64,
) -> Bound<'py, PyArray1<f64>> {
    waypoints.iter().map(value).collect::<Array1<f64>>().into_pyarray(py)
}

fn poses<'py>(py: Python<'py>, waypoints: &[Waypoint]) -> Bound<'py, PyArray2<f64>> {
    let rows: Vec<[f64; 3]> = waypoints.iter().map(|waypoint| waypoint.pose.into()).collect();
    Array2::from(rows).into_pyarray(py)
}

#[pymethods]
impl Trajectory {
    #[new]
    #[pyo3(signature = (planner, path, *, speed_mask = None, **limits))]
    fn new(
        py: Python<'_>,
        planner: &Planner,
        path: &Any<'_>,
        speed_mask: Option<&Any<'_>>,
        limits: Option<&Keywords<'_>>,
    ) -> Result<Self> {
        let nav2 = planner.nav2();
        let given = take_limits(limits, &nav2)?;
        refuse_others(limits, &field_names::<Limits>())?;
        let mask = match speed_mask.map(|mask| (mask, mask.cast::<SpeedMask>())) {
            None => clearway_control::SpeedMask::from_nav2(&nav2)?,
            Some((_, Ok(mask))) => Some(mask.get().0.clone()),
            Some((word, _)) if word.extract::<&str>().is_ok_and(|word| word == "none") => None,
            Some((other, _)) => {
                return Err(bad_input(format!(
                    r#"speed_mask is {other:?}; give a SpeedMask or "none""#
                )));
            }
        };
        let (planner, mask) = (planner.current(py), mask.as_ref());
        let path = path::poses_to_drive(&planner, path)?;
        Ok(Self(py.detach(|| clearway_control::Trajectory::new(&planner, &path, &given, mask))?))
    }

    /// Seconds from start to goal.
    #[getter]
    fn duration(&self) -> f64 {
        self.0.duration()
    }

    /// Its waypoints: the path's poses, and more where it turns on the spot or changes acceleration.
    #[getter]
    fn waypoints<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        states(py, self.0.waypoints())
    }

    /// The robot's state at each of `times`. Before the start and after the end, it stands there.
    fn sample<'py>(&self, py: Python<'py>, times: &Any<'py>) -> PyResult<Any<'py>> {
        let times: PyReadonlyArray1<'_, f64> = convert::array(py, "times", (times,))?;
        let times = times.as_array();
        states(py, &py.detach(|| times.iter().map(|&time| self.0.at(time)).collect::<Vec<_>>()))
    }

    fn __repr__(&self) -> String {
        format!("<clearway.Trajectory of {:.2} s>", self.duration())
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> Result<impl IntoPyObject<'py>> {
        Ok((this.get_type().getattr("_restore")?, (convert::packed(this.py(), &this.get().0)?,)))
    }

    #[staticmethod]
    fn _restore(state: &[u8]) -> Result<Self> {
        convert::unpacked(state).map(Self)
    }
}

fn states<'py>(py: Python<'py>, waypoints: &[Waypoint]) -> PyResult<Any<'py>> {
    let columns = (
        column(py, waypoints, |it| it.time),
        poses(py, waypoints),
        column(py, waypoints, |it| it.speed),
        column(py, waypoints, |it| it.turn_rate),
    );
    call(py, "clearway.results", "States", columns)
}
