//! `clearway.Planner`

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use clearway::batch::map_in_order;
use clearway::files::{Queries, write_atomically};
use clearway::{Cell, Config, Nav2Report, PlanError, Point, Query, Target, cost};
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::config::{self, Keywords};
use crate::convert;
use crate::error::{Error, Result, bad_input};
use crate::interpreter::{Any, call};
use crate::map::Map;
use crate::picture::Picture;
use crate::plan::Plan;
use crate::shared::SharedPlanner;
use crate::threads::{Cancel, interruptible, interruptible_on_pool, on_pool};
use crate::{nav2, path};

/// Plans for one robot on one map. It is prepared once, and threads may share it.
///
/// The robot is a `radius`, or a `footprint` of (x, y) corners with a `drive`. `nav2_params` is
/// a Nav2 parameter file, or a dict of the same structure. `config` names a clearway settings file,
/// which wins over it. Other keywords win over both: settings_table() lists them. `keepout` names
/// keepout masks, or is "none" to leave out the keepout filter of Nav2's parameters.
///
/// A start, a goal or a via point is (x, y, yaw), or (x, y) for whichever heading suits the path.
/// A path is a Plan, or rows of either kind.
#[pyclass(frozen, module = "clearway")]
pub struct Planner {
    shared: SharedPlanner,
    /// Set late only by unpickling.
    nav2: OnceLock<Nav2Report>,
}

impl Planner {
    fn of(planner: clearway::Planner, nav2: Option<Nav2Report>) -> Self {
        Self {
            shared: SharedPlanner::new(planner),
            nav2: nav2.map(OnceLock::from).unwrap_or_default(),
        }
    }

    /// Nav2's limits and speed filter. Without its parameters there are none.
    pub fn nav2(&self) -> Nav2Report {
        self.nav2.get().cloned().unwrap_or_default()
    }

    /// See [`SharedPlanner::current`].
    pub fn current(&self, py: Python<'_>) -> Arc<clearway::Planner> {
        self.shared.current(py)
    }

    fn config(&self, py: Python<'_>) -> Config {
        let planner = self.current(py);
        Config::new(Some(planner.robot().clone()), planner.settings().clone())
    }

    fn made(this: &Bound<'_, Self>, plan: clearway::Plan) -> Plan {
        Plan { plan, maker: Some(this.get().shared.clone()) }
    }
}

fn query(start: &Any<'_>, goal: &Any<'_>, via: Option<&Any<'_>>) -> Result<Query> {
    let mut query = Query::new(convert::target("start", start)?, convert::target("goal", goal)?);
    query.via = via.map_or(Ok(Vec::new()), |via| path::targets("via", via))?;
    Ok(query)
}

fn scan(points: &Any<'_>) -> Result<Vec<Point>> {
    let points = convert::points("points", points)?;
    Ok(convert::pairs(&points).iter().map(|&point| point.into()).collect())
}

#[pymethods]
impl Planner {
    #[new]
    #[pyo3(signature = (map, **settings))]
    fn new(py: Python<'_>, map: &Map, settings: Option<&Keywords<'_>>) -> Result<Self> {
        let mut config = Config::default();
        let nav2 = config::apply(&mut config, settings)?;
        Ok(Self::of(on_pool(py, || config.planner(&map.0))??, nav2))
    }

    /// A planner with another robot or other settings, which shares this one's distance field.
    #[pyo3(signature = (**settings))]
    fn replace(&self, py: Python<'_>, settings: Option<&Keywords<'_>>) -> Result<Self> {
        let (current, mut config) = (self.current(py), self.config(py));
        let nav2 = config::apply(&mut config, settings)?.or_else(|| self.nav2.get().cloned());
        Ok(Self::of(on_pool(py, || config.reconfigure(&current))??, nav2))
    }

    /// A smooth path from `start` through each of `via` to `goal`, proved clear.
    ///
    /// Raises a PlanError that says where and why there is none.
    #[pyo3(signature = (start, goal, *, via = None, cancel = None))]
    fn plan(
        this: &Bound<'_, Self>,
        start: &Any<'_>,
        goal: &Any<'_>,
        via: Option<&Any<'_>>,
        cancel: Option<&Cancel>,
    ) -> Result<Plan> {
        let (planner, query) = (this.get().current(this.py()), query(start, goal, via)?);
        let plan =
            interruptible(this.py(), cancel, |stop| planner.solve(&query.cancelled_by(stop)));
        Ok(Self::made(this, plan??))
    }

    /// As plan(), for a robot at `start` that is following the path `current`.
    ///
    /// What is left of that is kept, or led round what now blocks it, unless a new route is better
    /// by the setting `replan_saving`. So the robot does not dither between two sides of an obstacle.
    #[pyo3(signature = (current, start, goal, *, via = None, cancel = None))]
    fn replan(
        this: &Bound<'_, Self>,
        current: &Any<'_>,
        start: &Any<'_>,
        goal: &Any<'_>,
        via: Option<&Any<'_>>,
        cancel: Option<&Cancel>,
    ) -> Result<Plan> {
        let (py, planner) = (this.py(), this.get().current(this.py()));
        let (current, query) = (path::poses_to_drive(&planner, current)?, query(start, goal, via)?);
        let plan =
            interruptible(py, cancel, |stop| planner.replan(&current, &query.cancelled_by(stop)));
        Ok(Self::made(this, plan??))
    }

    /// Plan from each of `starts` to its goal, on all cores unless `threads` is given.
    ///
    /// Returns a list in the same order. A query without a path has its PlanError there.
    #[pyo3(signature = (starts, goals, *, threads = None, cancel = None))]
    fn plan_batch<'py>(
        this: &Bound<'py, Self>,
        starts: &Any<'py>,
        goals: &Any<'py>,
        threads: Option<i64>,
        cancel: Option<&Cancel>,
    ) -> Result<Vec<Any<'py>>> {
        let (py, planner) = (this.py(), this.get().current(this.py()));
        let (starts, goals) = (path::targets("starts", starts)?, path::targets("goals", goals)?);
        if starts.len() != goals.len() {
            let (starts, goals) = (starts.len(), goals.len());
            return Err(bad_input(format!(
                "there are {starts} starts but {goals} goals; pair them"
            )));
        }
        let mut outcomes = Vec::with_capacity(starts.len());
        interruptible_on_pool(py, threads, cancel, |stop| {
            map_in_order(
                starts.into_iter().zip(goals).map(Ok),
                |(start, goal)| planner.solve(&Query::new(start, goal).cancelled_by(stop)),
                |done| {
                    outcomes.extend(done);
                    if stop.is_cancelled() { Err(PlanError::Cancelled) } else { Ok(()) }
                },
            )
        })??;
        let object = |outcome: std::result::Result<_, PlanError>| match outcome {
            Ok(plan) => Ok(Bound::new(py, Self::made(this, plan))?.into_any()),
            Err(error) => {
                Ok(PyErr::from(Error::from(error)).into_value(py).into_bound(py).into_any())
            }
        };
        outcomes.into_iter().map(object).collect()
    }

    /// Smooth a path from anywhere, keeping its ends and roughly its shape.
    ///
    /// Stretches that are not clear are planned anew, so the result is proved like any plan.
    #[pyo3(signature = (path, *, cancel = None))]
    fn smooth(this: &Bound<'_, Self>, path: &Any<'_>, cancel: Option<&Cancel>) -> Result<Plan> {
        let (planner, path) = (this.get().current(this.py()), path::targets("path", path)?);
        let plan = interruptible(this.py(), cancel, |stop| planner.smooth_unless(&path, stop));
        Ok(Self::made(this, plan??))
    }

    /// Validate a path from anywhere: is it clear, by how much, and where is it tightest?
    fn check<'py>(&self, py: Python<'py>, path: &Any<'py>) -> Result<Any<'py>> {
        let (planner, path) = (self.current(py), path::poses(path)?);
        let verdict = py.detach(|| planner.check(&path))?;
        let clearway::Verdict { is_clear, min_clearance, tightest: [x, y], length, .. } = verdict;
        let fields =
            (is_clear, min_clearance, (x, y), length, verdict.is_drivable(), verdict.in_the_open);
        Ok(call(py, "clearway.results", "Verdict", fields)?)
    }

    /// Booleans, indexed as the map's costs: the cells that the origin can get to from `start`.
    fn reachable<'py>(
        &self,
        py: Python<'py>,
        start: &Any<'py>,
    ) -> Result<Bound<'py, PyArray2<bool>>> {
        let (planner, start) = (self.current(py), convert::target("start", start)?);
        Ok(on_pool(py, || planner.reachable(start))??.into_pyarray(py))
    }

    /// Overwrite a rectangle of costs, as Map.from_costs() takes them, from cell [row, col] up.
    fn set_patch(&self, py: Python<'_>, row: i64, col: i64, costs: &Any<'_>) -> Result<()> {
        let costs: PyReadonlyArray2<'_, u8> = convert::array(py, "patch", (costs,))?;
        let (corner, costs) = (cell(row, col)?, costs.as_array());
        Ok(self.shared.update(py, |planner| planner.set_patch(corner, costs))??)
    }

    /// Set each cell, a row of (row, col), to its cost, or all to one cost.
    fn set_cells(&self, py: Python<'_>, cells: &Any<'_>, costs: &Any<'_>) -> Result<()> {
        let cells: PyReadonlyArray2<'_, i64> = convert::array(py, "cells", (cells,))?;
        let cells = cells.as_array();
        let costs: PyReadonlyArray1<'_, u8> =
            convert::array(py, "cell_costs", (costs, cells.nrows()))?;
        let changes = cells.outer_iter().zip(costs.as_array());
        let changes: Vec<_> =
            changes.map(|(at, &cost)| Ok((cell(at[0], at[1])?, cost))).collect::<Result<_>>()?;
        Ok(self.shared.update(py, |planner| planner.set_cells(&changes))??)
    }

    /// Make an obstacle of the cell under each (x, y) of a scan, given in the map's frame.
    ///
    /// Points that are off the map or not finite, as a scanner's misses are, change nothing.
    fn add_points(&self, py: Python<'_>, points: &Any<'_>) -> Result<()> {
        let points = scan(points)?;
        self.shared.update(py, |planner| planner.add_points(&points))
    }

    /// Undo add_points() for the cell under each (x, y): it gets back what it held before.
    ///
    /// So a wall or a keepout zone is never erased, nor what has been written since.
    fn remove_points(&self, py: Python<'_>, points: &Any<'_>) -> Result<()> {
        let points = scan(points)?;
        self.shared.update(py, |planner| planner.remove_points(&points))
    }

    /// As remove_points(), for every point that was added.
    fn clear_points(&self, py: Python<'_>) -> Result<()> {
        self.shared.update(py, clearway::Planner::clear_points)
    }

    /// Make `map` the planner's map, as when a costmap arrives whole. Only what differs is redone.
    fn set_map(&self, py: Python<'_>, map: &Map) -> Result<()> {
        Ok(self.shared.update(py, |planner| planner.set_map(&map.0))??)
    }

    /// Move the map as a rolling window, so that `center` is near its middle.
    ///
    /// Cells that come into view are read from the larger map `source`. They are unknown without
    /// one, or beyond it.
    #[pyo3(signature = (center, source = None))]
    fn roll_to(&self, py: Python<'_>, center: &Any<'_>, source: Option<&Map>) -> Result<()> {
        let (center, source) =
            (convert::target("center", center)?.position, source.map(|it| &it.0));
        Ok(self.shared.update(py, |planner| {
            let percent = planner.settings().lethal_percent();
            planner.roll_to(center, |point| {
                source.map_or(cost::UNKNOWN, |map| map.thresholded_cost_at(point, percent))
            })
        })??)
    }

    /// The map as it is now, with every update so far.
    #[getter]
    fn map(&self, py: Python<'_>) -> Map {
        Map(self.current(py).map().clone())
    }

    /// The robot and every setting, as the keywords that make this planner.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        let planner = self.current(py);
        let (robot, settings) =
            (convert::plain(py, planner.robot())?, convert::plain(py, planner.settings())?);
        Ok(robot.bitor(settings)?)
    }

    /// What became of `nav2_params`, or None if there were none.
    #[getter]
    fn nav2_report<'py>(&self, py: Python<'py>) -> PyResult<Option<Any<'py>>> {
        self.nav2.get().map(|report| nav2::report(py, report)).transpose()
    }

    /// Write the robot and every setting to a file that `config` and `--config` read.
    fn save_settings(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        Ok(write_atomically(&path, self.config(py).to_toml().as_bytes())?)
    }

    /// A plan on the map as it is now, with the floor that the robot sweeps.
    pub fn picture(&self, py: Python<'_>, plan: &Plan) -> Picture {
        plan.picture_on(py, &self.current(py))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let robot = serde_json::to_string(self.current(py).robot()).unwrap_or_default();
        format!("<clearway.Planner for {robot} on {}>", self.map(py).summary())
    }

    /// A pickle holds the map and the settings; loading it prepares the planner again.
    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> Result<((Map,), Any<'py>)> {
        Ok(((self.map(py),), self.settings(py)?))
    }

    fn __getstate__<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyBytes>>> {
        self.nav2.get().map(|report| convert::packed(py, report)).transpose()
    }

    fn __setstate__(&self, state: &[u8]) -> Result<()> {
        let report = convert::unpacked(state)?;
        self.nav2.get_or_init(|| report);
        Ok(())
    }
}

fn cell(row: i64, col: i64) -> Result<Cell> {
    let cell = usize::try_from(row).ok().zip(usize::try_from(col).ok());
    let negative = || bad_input(format!("row {row}, column {col} is off the map; count from 0"));
    cell.map(|(row, col)| Cell { col, row }).ok_or_else(negative)
}

/// (ids, starts, goals) from a MovingAI .scen, or a CSV file as `clearway batch` reads it.
#[pyfunction]
pub fn read_queries(py: Python<'_>, path: PathBuf) -> Result<impl IntoPyObject<'_>> {
    let end = |Target { position, yaw }| {
        PyTuple::new(py, [position.x, position.y].into_iter().chain(yaw).collect::<Vec<_>>())
    };
    let mut columns = (Vec::new(), Vec::new(), Vec::new());
    for row in Queries::open(path)? {
        let row = row?;
        py.check_signals()?;
        columns.extend([(row.id, end(row.query.start)?, end(row.query.goal)?)]);
    }
    Ok(columns)
}
