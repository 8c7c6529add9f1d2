//! `clearway.Controller`

use clearway::{Point, Vector};
use clearway_control::{Limits, Mover, Tuning, Velocity};
use pyo3::prelude::*;

use crate::config::{Keywords, field_names, refuse_others, take_limits, take_numbers};
use crate::convert;
use crate::error::Result;
use crate::interpreter::{Any, call};
use crate::path;
use crate::planner::Planner;

/// Turns a path into velocity commands by MPPI, round moving obstacles.
///
/// It issues no command from which the robot cannot stop clear. The map, with every later update,
/// and the robot are the planner's. The keywords are those of clearway.ControllerSettings,
/// and the limits default to those of the planner's `nav2_params`.
/// One thread at a time may use it.
#[pyclass(module = "clearway")]
pub struct Controller {
    controller: clearway_control::Controller,
    planner: Py<Planner>,
}

fn velocity_of(value: &Any<'_>) -> Result<Velocity> {
    let wanted = "(forward, sideways, turn) as finite numbers";
    let [forward, sideways, turn] = convert::triple("velocity", value, wanted)?;
    Ok(Velocity { forward, sideways, turn })
}

fn movers_of(value: &Any<'_>) -> Result<Vec<Mover>> {
    let rows = convert::rows("movers", value, &[5])?;
    let mover = |row: ndarray::ArrayView1<'_, f64>| Mover {
        position: Point::new(row[0], row[1]),
        velocity: Vector::new(row[2], row[3]),
        radius: row[4],
    };
    Ok(rows.as_array().outer_iter().map(mover).collect())
}

#[pymethods]
impl Controller {
    #[new]
    #[pyo3(signature = (planner, path, **settings))]
    fn new(
        py: Python<'_>,
        planner: Py<Planner>,
        path: &Any<'_>,
        settings: Option<&Keywords<'_>>,
    ) -> Result<Self> {
        let (limits, tuning) =
            (take_limits(settings, &planner.get().nav2())?, take_numbers(settings)?);
        refuse_others(settings, &[field_names::<Limits>(), field_names::<Tuning>()].concat())?;
        let controller = clearway_control::Controller::new(limits, tuning)?;
        let mut this = Self { controller, planner };
        this.set_path(py, path)?;
        Ok(this)
    }

    /// Take another path to drive. The robot joins it where it is nearest.
    fn set_path(&mut self, py: Python<'_>, path: &Any<'_>) -> Result<()> {
        let planner = self.planner.get().current(py);
        let path = path::poses_to_drive(&planner, path)?;
        Ok(py.detach(|| self.controller.set_path(&planner, &path))?)
    }

    /// The Command for the next period, for a robot at `pose` that is moving at `velocity`.
    ///
    /// A velocity is (forward, sideways, turn) in the robot's frame. `movers` has a row of
    /// (x, y, vx, vy, radius) in the map's frame for each obstacle that is not on the map.
    #[pyo3(signature = (pose, velocity, movers = None))]
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        pose: &Any<'py>,
        velocity: &Any<'py>,
        movers: Option<&Any<'py>>,
    ) -> Result<Any<'py>> {
        let (pose, velocity) = (convert::pose("pose", pose)?, velocity_of(velocity)?);
        let (planner, movers) =
            (self.planner.get().current(py), movers.map(movers_of).transpose()?);
        let movers = movers.unwrap_or_default();
        let command = py.detach(|| self.controller.step(&planner, pose, velocity, &movers))?;
        let Velocity { forward, sideways, turn } = command.velocity;
        let fields = ((forward, sideways, turn), command.state.name());
        Ok(call(py, "clearway.results", "Command", fields)?)
    }

    /// Where a robot at `pose` is after holding `velocity` for one period, for simulations.
    fn advance(&self, pose: &Any<'_>, velocity: &Any<'_>) -> Result<(f64, f64, f64)> {
        let (pose, period) = (convert::pose("pose", pose)?, self.controller.tuning().period);
        Ok(<[f64; 3]>::from(velocity_of(velocity)?.advance(pose, period)).into())
    }

    /// Every limit and setting by name.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        let limits = convert::plain(py, self.controller.limits())?;
        Ok(limits.bitor(convert::plain(py, self.controller.tuning())?)?)
    }
}
