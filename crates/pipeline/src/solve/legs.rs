//! Joining searches into one route.

use clearway_map::Pose;
use clearway_search::Failure;

use super::Solver;
use crate::engine::Route;
use crate::{End, GoalHeading, PlanError, Target};

impl Route {
    /// Continues with `leg`, which begins where the route ends.
    pub(crate) fn append(&mut self, leg: &[Pose]) {
        self.poses.pop();
        self.poses.extend(leg);
    }

    /// Where the next leg begins.
    fn end(&self, start: Target) -> Target {
        self.poses.last().map_or(start, |&pose| pose.into())
    }
}

impl Solver<'_> {
    /// The route from `start` through each via point to the goal.
    pub(super) fn search_legs(&mut self, start: Target) -> Result<Route, PlanError> {
        let route = self.search_in_turn(start);
        let may_face_otherwise = start.yaw.is_none()
            && !self.query.via.is_empty()
            && self.planner.robot().outline().is_some();
        // The first leg chose the start's heading, and a later one may need another.
        if let Err(PlanError::NoPath { end, .. }) = route
            && may_face_otherwise
        {
            match self.search(start, self.located(end)?, self.heading(end)) {
                Ok(straight_there) => return self.search_in_turn(straight_there[0].into()),
                Err(Failure::Stopped) => return Err(self.failure(Failure::Stopped, start, end)),
                Err(Failure::NoPath) => {}
            }
        }
        route
    }

    fn search_in_turn(&mut self, start: Target) -> Result<Route, PlanError> {
        let count = self.query.via.len();
        let via: Vec<Target> =
            (0..count).map(|index| self.standable(End::Via(index))).collect::<Result<_, _>>()?;
        let mut route = Route::default();
        for (index, &to) in via.iter().enumerate() {
            self.run.legs_left = count - index;
            let from = route.end(start);
            let leg = self.search(from, to, GoalHeading::Exact);
            route.append(&leg.map_err(|failure| self.failure(failure, from, End::Via(index)))?);
            route.pins.push(route.poses.len() - 1);
        }
        self.run.legs_left = 0;
        let leg = self.reach_goal(route.end(start))?;
        route.append(&leg);
        Ok(route)
    }

    pub(super) fn search(
        &mut self,
        from: Target,
        to: Target,
        heading: GoalHeading,
    ) -> Result<Vec<Pose>, Failure> {
        if self.run.deadline.has_passed() {
            return Err(Failure::Stopped);
        }
        self.engine.search(self.world, [from, to], heading, &mut self.run)
    }

    /// The last leg: to the goal or, failing that, to within its tolerance.
    fn reach_goal(&mut self, from: Target) -> Result<Vec<Pose>, PlanError> {
        let heading = self.heading(End::Goal);
        let exact = self.standable(End::Goal).and_then(|goal| {
            self.search(from, goal, heading)
                .map_err(|failure| self.failure(failure, from, End::Goal))
        });
        let tolerance = self.settings.goal_tolerance / self.world.frame().resolution();
        let is_out_of_reach = matches!(
            exact,
            Err(PlanError::OutsideMap { .. }
                | PlanError::Blocked { .. }
                | PlanError::NoPath { .. })
        );
        if !is_out_of_reach || tolerance == 0.0 {
            return exact;
        }
        let ends = [from, self.located(End::Goal)?];
        match self.engine.search_near(self.world, ends, heading, tolerance, &mut self.run) {
            Ok(leg) => {
                self.ends_short = true;
                Ok(leg)
            }
            Err(Failure::NoPath) => exact,
            Err(stopped) => Err(self.failure(stopped, from, End::Goal)),
        }
    }

    /// A clear route from `start` along the given `path`: poses at which the robot cannot stand or
    /// that it cannot reach are left out, and a way is searched wherever it cannot go directly.
    pub(super) fn repair(&mut self, start: Target, path: &[Target]) -> Result<Route, PlanError> {
        let (mut route, mut stranded) = (Route::default(), None);
        for (index, &target) in path.iter().enumerate().take(path.len() - 1).skip(1) {
            let to = self.to_grid(target, format_args!("pose {} of the path", index + 1))?;
            let from = route.end(start);
            if self.run.deadline.has_passed() {
                return Err(self.failure(Failure::Stopped, from, End::Goal));
            }
            if !self.world.frame().covers(to.position)
                || self.engine.shortfall(self.world, to, GoalHeading::Exact).is_some()
            {
                continue;
            }
            // What adjoins a pose that could not be reached cannot be either, and needs no search.
            if stranded
                .take()
                .is_some_and(|last| self.engine.direct(self.world, [last, to]).is_some())
            {
                stranded = Some(to);
                continue;
            }
            let direct = self.engine.direct(self.world, [from, to]);
            match direct.map_or_else(|| self.search(from, to, GoalHeading::Exact), Ok) {
                Ok(leg) => route.append(&leg),
                Err(Failure::NoPath) => stranded = Some(to),
                Err(stopped) => return Err(self.failure(stopped, from, End::Goal)),
            }
        }
        let from = route.end(start);
        let direct = self
            .standable(End::Goal)
            .ok()
            .and_then(|goal| self.engine.direct(self.world, [from, goal]));
        route.append(&direct.map_or_else(|| self.reach_goal(from), Ok)?);
        Ok(route)
    }
}
