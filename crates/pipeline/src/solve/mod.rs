//! One query, whatever the robot: search, smooth, validate, else fall back.

mod approach;
mod ends;
mod escape;
mod legs;
mod recorded;
mod replan;
mod smooth;
mod validate;
mod via;

use std::time::{Duration, Instant};

use clearway_collision::Validator;
use clearway_map::{Frame, GridPose, Pose};
use clearway_motion::{Path, Steering};
use clearway_search::Scratch;

use crate::budget::{Budget, Deadline};
use crate::index::{self, Index, Place};
use crate::measure::turns;
use crate::{End, Plan, PlanError, Query, Scene, Settings, Stages, Target, Unsmoothed, Work};
use escape::WayOut;
use smooth::Smoothed;
use validate::Validated;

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
    smoothed: Option<Smoothed>,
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
struct Solver<'a> {
    scene: &'a Scene,
    validator: Validator<'a>,
    steering: Steering,
    index: &'a dyn Index,
    settings: &'a Settings,
    query: &'a Query,
    /// The poses that follow the query's goal, if that is where a straight approach begins.
    approach: &'a [Pose],
    budget: Budget<'a>,
    /// Whether the route begins at the end of a way out, and so with a yaw of its own.
    has_escaped: bool,
    began: Instant,
    stages: Stages,
}

/// A planner's parts.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub scene: &'a Scene,
    pub index: &'a dyn Index,
    pub settings: &'a Settings,
}

/// Answers `query`.
pub(crate) fn answer(
    context: Context<'_>,
    query: &Query,
    task: Task<'_>,
    scratch: &mut Scratch,
) -> Result<Plan, PlanError> {
    let (began, query) = (Instant::now(), via::merged(context.scene, query));
    if context.settings.approach == 0.0 {
        Solver::new(context, &query, began, scratch).solve(task)
    } else {
        approach::dock(context, &query, task, began, scratch)
    }
}

impl<'a> Solver<'a> {
    fn new(
        Context { scene, index, settings }: Context<'a>,
        query: &'a Query,
        began: Instant,
        scratch: &'a mut Scratch,
    ) -> Self {
        scratch.take_work();
        let budget = Budget {
            deadline: Deadline::new(began, settings.time_limit, query.cancel.as_ref()),
            scratch,
            expanded: query.record_expanded.then(Vec::new),
            legs_left: 0,
            cut_short: false,
        };
        let (validator, steering) = (scene.into(), index::steering(scene, settings));
        Self {
            scene,
            validator,
            steering,
            index,
            settings,
            query,
            approach: &[],
            budget,
            has_escaped: false,
            began,
            stages: Stages::default(),
        }
    }

    /// The whole flow, for `plan`, `smooth` and `replan` alike.
    fn solve(&mut self, task: Task<'_>) -> Result<Plan, PlanError> {
        let (start, way_out) = self.leave_start()?;
        let mut route = self.search(task, &start)?;
        let smoothed = route.smoothed.take().unwrap_or_else(|| self.smooth(&mut route));
        let validated = self.validate(way_out.as_ref(), smoothed, &route).or_else(|_| {
            let fallback = self.fall_back(&mut route, Unsmoothed::NotProved);
            self.validate(way_out.as_ref(), fallback, &route)
        });
        match validated {
            _ if self.budget.deadline.is_cancelled() => Err(PlanError::Cancelled),
            Ok(validated) => Ok(self.report(validated, way_out.as_ref(), &route)),
            Err(_) if route.source == Source::Kept => self.solve(Task::Plan),
            Err(cause) => Err(self.not_found(End::Goal, cause)),
        }
    }

    fn search(&mut self, task: Task<'_>, start: &Place) -> Result<Route, PlanError> {
        match task {
            Task::Plan => self.search_legs(start),
            Task::Smooth(path) => self.mend(start, &recorded::without_jitter(self.scene, path)),
            Task::Replan(current) => self.keep_or_search(start, current),
        }
    }

    fn frame(&self) -> &'a Frame {
        self.scene.map().frame()
    }

    fn report(
        &mut self,
        validated: Validated,
        way_out: Option<&WayOut<'_>>,
        route: &Route,
    ) -> Plan {
        let (Validated { path, verdict, unsmoothed }, frame) = (validated, self.frame());
        let (work, expanded) =
            (self.budget.scratch.take_work(), self.budget.expanded.iter().flatten());
        let on_grid =
            |poses: &[Pose]| poses.iter().map(|&pose| frame.pose_to_grid(pose)).collect::<Vec<_>>();
        let mut plan = Plan {
            verdict,
            goal_offset: route
                .ends_short
                .then(|| (path.last().position() - self.query.goal.position).norm()),
            escape_length: way_out.map(|way_out| frame.to_metres(way_out.length())),
            leaves_keepout: way_out
                .is_some_and(|way_out| self.validator.is_near_keepout(way_out.path.first())),
            cut_short: self.budget.cut_short,
            unsmoothed,
            stops: path.stops(),
            kept: route.source == Source::Kept,
            searched: route.path.poses().iter().map(|&pose| frame.pose_to_world(pose)).collect(),
            expanded: expanded.map(|&point| frame.to_world(point).into()).collect(),
            work: Work {
                expansions: work.expansions,
                sight_checks: work.sight_checks,
                turns: match route.source {
                    Source::Given => turns(&on_grid(path.poses()), self.validator.reach()),
                    Source::Searched | Source::Kept => {
                        turns(route.path.poses(), self.validator.reach())
                    }
                },
            },
            path: path.into_poses(),
            stages: Stages { search: Duration::ZERO, ..self.stages },
        };
        plan.stages.search = self.began.elapsed().saturating_sub(plan.stages.total());
        plan
    }
}
