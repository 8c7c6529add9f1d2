//! A planner that follows a live costmap, and remembers its routes.

use std::collections::VecDeque;

use clearway::{
    Cancel, Cell, Config, End, Frame, Inflation, Map, Nav2Params, Plan, PlanError, Planner, Point,
    Pose, Query, Window,
};
use ndarray::{Array2, ArrayView2, s};

use super::parameters::Parameters;
use super::{COSTMAP_NODE, outline};
use crate::cancel::prepare;
use crate::status::{Result, bad_argument};

/// So many routes are kept, since a request through several poses asks for each leg in turn.
const MOST_ROUTES: usize = 64;
/// The costmap's parameters that the live cells and corners have overtaken.
const OVERTAKEN: [&str; 6] = [
    "footprint",
    "robot_radius",
    "filters",
    "lethal_cost_threshold",
    "unknown_cost_value",
    "inscribed_obstacle_cost_value",
];

/// The latest costmap.
enum Costs {
    Whole(Map),
    /// Where it differs from the planner's map. Finding that reads a large costmap once, where a copy
    /// and a comparison would take longer than the plan.
    Patches(Vec<(Cell, Array2<u8>)>),
}

#[derive(Default)]
pub(super) struct Live {
    costs: Option<Costs>,
    inscribed_radius: f64,
    /// The inflation layer's numbers, but for the inscribed radius.
    inflation: Option<Inflation>,
    corners: Vec<crate::Point>,
    is_padded: bool,
    costmap_parameters: Nav2Params,
    /// The plugin's parameters and the configuration that came of them, until the robot or the
    /// costmap's parameters change.
    derived: Option<(Parameters, Config)>,
    /// The planner, and what it was configured with.
    prepared: Option<(Planner, Config)>,
    /// The latest path to each goal, the newest first.
    routes: VecDeque<(Point, Vec<Pose>)>,
    pub notes: Vec<String>,
}

impl Live {
    pub fn set_costmap_parameters(&mut self, values: &[(&str, &str)]) {
        (self.costmap_parameters, self.derived) = Default::default();
        for (name, value) in values.iter().filter(|(name, _)| !OVERTAKEN.contains(name)) {
            self.costmap_parameters.set(COSTMAP_NODE, name, value);
        }
        self.inflation = self.costmap_parameters.inflation(0.0);
    }

    pub fn set_outline(&mut self, corners: &[crate::Point], is_padded: bool) {
        if is_padded != self.is_padded || !outline::is_same(corners, &self.corners) {
            (self.corners, self.is_padded, self.derived) = (corners.to_vec(), is_padded, None);
        }
    }

    /// Only copies what is new, since the caller holds the costmap's lock.
    pub fn set_costs(
        &mut self,
        frame: &Frame,
        costs: ArrayView2<'_, u8>,
        inscribed_radius: f64,
    ) -> Result<()> {
        let known = self.prepared.as_ref().map(|(planner, _)| planner.map());
        let changed =
            known.filter(|map| map.frame() == frame).map(|map| map.differences(costs, [0, 0]));
        self.costs = Some(match changed {
            Some(windows) => {
                let patches = windows.into_iter().map(|Window { cols, rows }| {
                    (
                        Cell { col: cols.start, row: rows.start },
                        costs.slice(s![rows, cols]).to_owned(),
                    )
                });
                Costs::Patches(patches.collect())
            }
            None => Costs::Whole(copied(frame, costs)?),
        });
        self.inscribed_radius = inscribed_radius;
        Ok(())
    }

    /// The latest costmap, with its inflation if that is known. Without, plans are only slower.
    fn latest_map(&mut self) -> Result<Map> {
        let (inscribed_radius, layer) = (self.inscribed_radius, self.inflation);
        let inflated =
            |map: &Map| map.clone().with_inflation(Inflation { inscribed_radius, ..layer? }).ok();
        let map = match (&mut self.costs, &mut self.prepared) {
            (Some(Costs::Whole(map)), _) => &*map,
            (Some(Costs::Patches(patches)), Some((planner, _))) => {
                let views: Vec<_> =
                    patches.iter().map(|(corner, patch)| (*corner, patch.view())).collect();
                planner.set_patches(&views)?;
                patches.clear();
                planner.map()
            }
            _ => return Err(bad_argument("there is no costmap yet; give one")),
        };
        match inflated(map) {
            Some(map) => Ok(map),
            // A map cannot be told that it is no longer inflated.
            None if map.inflation().is_some() => copied(map.frame(), map.costs()),
            None => Ok(map.clone()),
        }
    }

    /// Drops the costmap, so that nothing is planned on one that is out of date.
    pub fn forget_costs(&mut self) {
        self.costs = None;
    }

    /// Drops what a call that failed midway may have left half done.
    pub fn recover(&mut self) {
        self.prepared = None;
        self.routes.clear();
    }

    fn config(&mut self, parameters: &Parameters) -> Result<Config> {
        if let Some((_, config)) = self.derived.as_ref().filter(|(known, _)| known == parameters) {
            return Ok(config.clone());
        }
        let (mut config, mut costmap) = (parameters.config()?, self.costmap_parameters.clone());
        outline::describe(&self.corners, self.is_padded, &mut costmap);
        config
            .apply_nav2(&costmap)
            .map_err(|error| bad_argument(format!("in the costmap, {error}")))?;
        self.derived = Some((parameters.clone(), config.clone()));
        Ok(config)
    }

    /// The planner, brought up to date. Its queries take at most `seconds`.
    pub fn planner(
        &mut self,
        parameters: &Parameters,
        seconds: Option<f64>,
        cancel: Option<&Cancel>,
    ) -> Result<&Planner> {
        let mut config = self.config(parameters)?;
        config.settings.time_limit =
            config.settings.time_limit.into_iter().chain(seconds).reduce(f64::min);
        let is_patched = matches!(self.costs, Some(Costs::Patches(_)));
        let map = &self.latest_map()?;

        let before = self.prepared.as_ref().map(|(_, config)| config);
        if before != Some(&config) {
            // A route that suited other settings would outlive them.
            self.routes.clear();
            let summary = summary(&config);
            if before.is_none_or(|before| self::summary(before) != summary) {
                self.notes.extend(summary);
            }
        }
        let size = |frame: &Frame| (frame.cols(), frame.rows(), frame.resolution());
        let updated = self.prepared.take().and_then(|(mut planner, before)| {
            (size(planner.map().frame()) == size(map.frame())).then_some(())?;
            if !is_patched || planner.map().inflation() != map.inflation() {
                planner.set_map(map).ok()?;
            }
            if before == config { Some(planner) } else { config.reconfigure(&planner).ok() }
        });
        // If preparing fails, the costmap must outlive the planner that held it.
        self.costs = Some(Costs::Whole(map.clone()));
        let planner = updated.map_or_else(|| prepare(&config, map, cancel), Ok)?;
        self.costs = Some(Costs::Patches(Vec::new()));
        Ok(&self.prepared.insert((planner, config)).0)
    }

    /// Keeps to the latest route to the same goal, unless a new one is clearly better.
    pub fn plan(&mut self, parameters: &Parameters, query: &Query) -> Result<Plan> {
        self.planner(parameters, None, query.cancel.as_ref())?;
        let (planner, _) = self.prepared.as_ref().expect("it has just been prepared");
        let (frame, goal) = (planner.map().frame(), query.goal.position);
        check_on_map(frame, End::Start, query.start.position)?;
        check_on_map(frame, End::Goal, goal)?;
        let known =
            self.routes.iter().position(|(end, _)| (end - goal).norm() < frame.resolution());
        let plan = planner.replan(known.map_or(&[], |index| &self.routes[index].1), query)?;
        known.and_then(|index| self.routes.remove(index));
        self.routes.push_front((goal, plan.path().to_vec()));
        self.routes.truncate(MOST_ROUTES);
        Ok(plan)
    }
}

fn copied(frame: &Frame, costs: ArrayView2<'_, u8>) -> Result<Map> {
    Ok(Map::from_costs(costs.to_owned(), frame.resolution(), frame.origin())?)
}

/// Nav2 refuses a goal off the map, even where its tolerance reaches onto it.
fn check_on_map(frame: &Frame, end: End, at: Point) -> Result<()> {
    // The planner has a better message for what is not finite.
    if frame.covers(frame.to_grid(at)) || !at.iter().all(|value| value.is_finite()) {
        return Ok(());
    }
    Err(PlanError::OutsideMap { end, at, bounds: frame.bounds() }.into())
}

/// What has been made of the costmap, for the log.
fn summary(config: &Config) -> Option<String> {
    let (robot, settings) = (config.robot()?, &config.settings);
    let reach = robot.bounding_radius();
    let shape = robot.outline().map_or_else(
        || format!("a disc of radius {reach:.3} m"),
        |outline| {
            format!("a polygon of {} corners that reaches {reach:.3} m", outline.corners().len())
        },
    );
    Some(format!(
        "the robot is {shape}, with a margin of {:.3} m and a preferred clearance of {:.3} m",
        settings.margin, settings.clearance
    ))
}
