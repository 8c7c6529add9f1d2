//! One query, whatever the robot's shape: search, smooth, certify.

mod certify;
mod ends;
mod legs;
mod replan;

use std::time::Instant;

use clearway_esdf::World;
use clearway_map::Pose;
use clearway_search::{Failure, Scratch};

use crate::engine::{Engine, Route, Source};
use crate::measure::{length, turns};
use crate::run::{Deadline, Run};
use crate::{End, Plan, PlanError, Planner, Query, Settings, Stages, Target, Work, stops};

/// Its routes are in grid coordinates.
pub(crate) struct Solver<'a> {
    planner: &'a Planner,
    world: &'a World,
    engine: &'a dyn Engine,
    settings: &'a Settings,
    query: &'a Query,
    began: Instant,
    run: Run<'a>,
    /// What leads the robot out from a start that is too close, or nothing.
    escape: Vec<Pose>,
    /// Whether the route ends short of the goal.
    ends_short: bool,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(planner: &'a Planner, query: &'a Query, scratch: &'a mut Scratch) -> Self {
        let (began, settings) = (Instant::now(), planner.settings());
        scratch.take_work();
        let run = Run {
            deadline: Deadline::new(began, settings.time_limit, query.cancel.as_ref()),
            scratch,
            expanded: query.record_expanded.then(Vec::new),
            legs_left: 0,
            cut_short: false,
        };
        let (world, engine) = (planner.world(), &*planner.engine);
        Self {
            planner,
            world,
            engine,
            settings,
            query,
            began,
            run,
            escape: Vec::new(),
            ends_short: false,
        }
    }

    pub(crate) fn plan(&mut self) -> Result<Plan, PlanError> {
        let start = self.leave_start()?;
        let route = self.search_legs(start)?;
        self.finish(&route, Source::Searched)
    }

    pub(crate) fn smooth_given(&mut self, path: &[Target]) -> Result<Plan, PlanError> {
        let start = self.leave_start()?;
        let route = self.repair(start, path)?;
        self.finish(&route, Source::Given)
    }

    /// Smooths `route` if there is time, and proves the result.
    fn finish(&mut self, route: &Route, source: Source) -> Result<Plan, PlanError> {
        let search = self.began.elapsed();
        let (mut proved, mut certify) = (None, std::time::Duration::ZERO);
        let mut prove = |route: Route| {
            let began = Instant::now();
            proved = self.certify(route);
            certify += began.elapsed();
            proved.is_some()
        };
        let stop = || self.run.deadline.has_passed();
        let spacing = self.settings.spacing_in_cells(self.world.frame().resolution());
        let mut cut_short = self.run.cut_short;
        if !self.settings.smooth && source != Source::Given {
            prove(route.clone());
            cut_short |= stop();
        } else if source == Source::Kept
            || stop()
            || !self.engine.smooth(
                self.world,
                route,
                (source, &self.yaws_given(route)),
                &stop,
                &mut prove,
            )
        {
            cut_short |= stop();
            prove(self.engine.subdivide(self.world, route, spacing));
        }

        let reached = route.poses[0].into();
        if self.run.deadline.is_cancelled() {
            return Err(PlanError::Cancelled);
        }
        let (path, verdict) =
            proved.ok_or_else(|| self.failure(Failure::NoPath, reached, End::Goal))?;
        let (frame, searched) = (self.world.frame(), self.run.scratch.take_work());
        let expanded =
            self.run.expanded.iter().flatten().map(|&point| frame.to_world(point).into());
        let (last, robot) = (path[path.len() - 1].position(), self.planner.robot());
        Ok(Plan {
            verdict,
            goal_offset: self.ends_short.then(|| (last - self.query.goal.position).norm()),
            escape_length: (!self.escape.is_empty())
                .then(|| length(&self.escape) * frame.resolution()),
            cut_short,
            stops: robot.outline().map_or_else(Vec::new, |_| stops::find(&path, robot.drive())),
            kept: source == Source::Kept,
            searched: route.poses.iter().map(|&pose| frame.pose_to_world(pose)).collect(),
            expanded: expanded.collect(),
            work: Work {
                expansions: searched.expansions,
                sight_checks: searched.sight_checks,
                turns: turns(
                    &route.poses,
                    (self.planner.robot().bounding_radius() + self.settings.margin)
                        / frame.resolution(),
                ),
            },
            path,
            stages: Stages {
                search,
                smooth: self.began.elapsed().saturating_sub(search + certify),
                certify,
            },
        })
    }
}
