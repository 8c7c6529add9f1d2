//! One query, whatever the robot: search, smooth, validate, else fall back.

mod ends;
mod escape;
mod legs;
mod replan;
mod validate;

use std::time::{Duration, Instant};

use clearway_collision::Validator;
use clearway_map::{Frame, GridPose, Pose};
use clearway_motion::{Path, Steering};
use clearway_search::Scratch;
use clearway_smooth::{Fixed, Smoother};

use crate::budget::{Budget, Deadline};
use crate::index::{self, Index, Place};
use crate::measure::turns;
use crate::{End, GoalHeading, Plan, PlanError, Query, Scene, Settings, Stages, Target, Work};
use escape::WayOut;
use validate::Validated;

/// How many times as firmly the smoother keeps to a given path as to a searched one.
const GIVEN_FIDELITY: f64 = 100.0;

/// Where a query's route comes from.
#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    /// The search.
    Plan,
    /// This path, mended where it is not clear.
    Smooth(&'a [Target]),
    /// What is left of this path, unless the search finds a clearly better one.
    Replan(&'a [Pose]),
}

/// A clear and drivable path, before smoothing.
struct Route {
    path: Path<GridPose>,
    source: Source,
    /// Whether it ends short of the goal.
    ends_short: bool,
    /// Its smoothed path, if choosing the route has needed that already.
    smoothed: Option<Path<GridPose>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// The search, whose corners mean nothing to the user.
    Searched,
    /// The user, who wants its shape kept.
    Given,
    /// An earlier plan, which is smooth already.
    Kept,
}

/// One query under way.
pub(crate) struct Solver<'a> {
    scene: &'a Scene,
    validator: Validator<'a>,
    steering: Steering,
    index: &'a dyn Index,
    settings: &'a Settings,
    query: &'a Query,
    budget: Budget<'a>,
    /// Whether the route begins at the end of a way out, and so with a yaw of its own.
    has_escaped: bool,
    began: Instant,
    stages: Stages,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(
        scene: &'a Scene,
        index: &'a dyn Index,
        settings: &'a Settings,
        query: &'a Query,
        scratch: &'a mut Scratch,
    ) -> Self {
        let began = Instant::now();
        scratch.take_work();
        let budget = Budget {
            deadline: Deadline::new(began, settings.time_limit, query.cancel.as_ref()),
            scratch,
            expanded: query.record_expanded.then(Vec::new),
            legs_left: 0,
            cut_short: false,
        };
        let (validator, steering) = (scene.into(), index::steering(scene));
        Self {
            scene,
            validator,
            steering,
            index,
            settings,
            query,
            budget,
            has_escaped: false,
            began,
            stages: Stages::default(),
        }
    }

    /// The whole flow, for `plan`, `smooth` and `replan` alike.
    pub(crate) fn solve(&mut self, task: Task<'_>) -> Result<Plan, PlanError> {
        let (start, way_out) = self.leave_start()?;
        let mut route = self.search(task, &start)?;
        let smoothed = route.smoothed.take().or_else(|| self.smooth(&route));
        let validated =
            smoothed.and_then(|path| self.validate(way_out.as_ref(), path, &route).ok());
        let fallback = || self.validate(way_out.as_ref(), self.unsmoothed(&route), &route);
        match validated.map_or_else(fallback, Ok) {
            _ if self.budget.deadline.is_cancelled() => Err(PlanError::Cancelled),
            Ok(validated) => Ok(self.report(validated, way_out.as_ref(), &route)),
            Err(_) if route.source == Source::Kept => self.solve(Task::Plan),
            Err(cause) => Err(self.not_found(End::Goal, cause)),
        }
    }

    fn search(&mut self, task: Task<'_>, start: &Place) -> Result<Route, PlanError> {
        match task {
            Task::Plan => self.search_legs(start),
            Task::Smooth(path) => self.mend(start, path),
            Task::Replan(current) => self.keep_or_search(start, current),
        }
    }

    fn frame(&self) -> &'a Frame {
        self.scene.map().frame()
    }

    fn wants_smoothing(&self, route: &Route) -> bool {
        self.settings.smooth || route.source == Source::Given
    }

    /// The route smoothed, if that is wanted and there is time.
    fn smooth(&mut self, route: &Route) -> Option<Path<GridPose>> {
        let (settings, query, deadline) = (self.settings, self.query, self.budget.deadline);
        let is_wanted = self.wants_smoothing(route) && route.source != Source::Kept;
        let smoothed = (is_wanted && !deadline.has_passed()).then(|| {
            let (began, mut weights) = (Instant::now(), settings.smoothing_weights());
            weights.fidelity *= if route.source == Source::Given { GIVEN_FIDELITY } else { 1.0 };
            let smoother = Smoother {
                validator: self.validator,
                kinematics: self.steering.kinematics,
                weights,
                clearance: self.frame().to_cells(settings.clearance),
                spacing: settings.spacing_in_cells(self.frame()),
                iterations: settings.smoothing_iterations as usize,
                stop: &|| deadline.has_passed(),
            };
            let fixed = Fixed {
                start_yaw: query.start.yaw.is_some() || self.has_escaped,
                via_yaws: query.via.iter().map(|via| via.yaw.is_some()).collect(),
                goal_yaw: query.goal.yaw.is_some() && settings.goal_heading != GoalHeading::Free,
                cusps: route.source == Source::Given,
            };
            let path = smoother.smooth(&route.path, &fixed);
            self.stages.smooth += began.elapsed();
            path
        });
        self.budget.cut_short |= deadline.has_passed();
        smoothed
    }

    /// The route as it is, with as many poses as a smoothed one would have had.
    fn unsmoothed(&self, route: &Route) -> Path<GridPose> {
        if !self.wants_smoothing(route) {
            return route.path.clone();
        }
        let spacing = self.settings.spacing_in_cells(self.frame());
        route.path.subdivided(self.steering.kinematics.interpolation(), spacing.0)
    }

    fn report(
        &mut self,
        validated: Validated,
        way_out: Option<&WayOut<'_>>,
        route: &Route,
    ) -> Plan {
        let (Validated { path, verdict }, frame) = (validated, self.frame());
        let (work, expanded) =
            (self.budget.scratch.take_work(), self.budget.expanded.iter().flatten());
        let mut plan = Plan {
            verdict,
            goal_offset: route
                .ends_short
                .then(|| (path.last().position() - self.query.goal.position).norm()),
            escape_length: way_out.map(|way_out| frame.to_metres(way_out.length())),
            leaves_keepout: way_out
                .is_some_and(|way_out| self.validator.is_near_keepout(way_out.path.first())),
            cut_short: self.budget.cut_short,
            stops: path.stops(),
            kept: route.source == Source::Kept,
            searched: route.path.poses().iter().map(|&pose| frame.pose_to_world(pose)).collect(),
            expanded: expanded.map(|&point| frame.to_world(point).into()).collect(),
            work: Work {
                expansions: work.expansions,
                sight_checks: work.sight_checks,
                turns: turns(route.path.poses(), self.validator.reach()),
            },
            path: path.into_poses(),
            stages: Stages { search: Duration::ZERO, ..self.stages },
        };
        plan.stages.search = self.began.elapsed().saturating_sub(plan.stages.total());
        plan
    }
}
