//! Checking the places that a query names, and saying what is wrong with them.

use clearway_map::{cost, wrap_angle};
use clearway_search::Failure;

use super::Solver;
use crate::engine::Route;
use crate::{End, GoalHeading, Obstruction, PlanError, Target};

/// How deep into an obstacle, in cells, a message measures.
const DEEPEST: f64 = 64.0;

impl Solver<'_> {
    fn target(&self, end: End) -> Target {
        match end {
            End::Start => self.query.start,
            End::Via(index) => self.query.via[index],
            End::Goal => self.query.goal,
        }
    }

    pub(super) fn heading(&self, end: End) -> GoalHeading {
        if end == End::Goal { self.settings.goal_heading } else { GoalHeading::Exact }
    }

    /// Whether `route` must keep its yaw at its start, at each via point and at its end.
    pub(super) fn yaws_given(&self, route: &Route) -> Vec<bool> {
        let start = self.query.start.yaw.is_some() || !self.escape.is_empty();
        let via = self.query.via.iter().take(route.pins.len()).map(|via| via.yaw.is_some());
        let goal = self.query.goal.yaw.is_some() && self.heading(End::Goal) != GoalHeading::Free;
        [start].into_iter().chain(via).chain([goal]).collect()
    }

    /// `target` in grid coordinates, wherever it is.
    pub(super) fn to_grid(
        &self,
        target: Target,
        name: impl std::fmt::Display,
    ) -> Result<Target, PlanError> {
        let Target { position, yaw } = target;
        if !position.iter().chain(&yaw).all(|value| value.is_finite()) {
            return Err(PlanError::Invalid(format!(
                "{name} has a value that is not a finite number; give metres and radians"
            )));
        }
        let frame = self.world.frame();
        Ok(Target {
            position: frame.to_grid(position),
            yaw: yaw.map(|yaw| wrap_angle(yaw - frame.origin().yaw)),
        })
    }

    /// A place in grid coordinates, wherever it is.
    pub(super) fn located(&self, end: End) -> Result<Target, PlanError> {
        let target = self.to_grid(self.target(end), end)?;
        Ok(Target { yaw: target.yaw.filter(|_| self.heading(end) != GoalHeading::Free), ..target })
    }

    /// A place in grid coordinates, and how many cells of room the robot lacks there, if any.
    fn inspected(&self, end: End) -> Result<(Target, Option<f64>), PlanError> {
        let (target, frame) = (self.located(end)?, self.world.frame());
        if !frame.covers(target.position) {
            return Err(PlanError::OutsideMap {
                end,
                at: self.target(end).position,
                bounds: frame.bounds(),
            });
        }
        Ok((target, self.engine.shortfall(self.world, target, self.heading(end))))
    }

    /// A place in grid coordinates, at which the robot can stand.
    pub(super) fn standable(&self, end: End) -> Result<Target, PlanError> {
        let (target, shortfall) = self.inspected(end)?;
        shortfall.map_or(Ok(target), |shortfall| Err(self.blocked(end, shortfall)))
    }

    /// Where the search begins: the start, or the end of an escape from it.
    pub(super) fn leave_start(&mut self) -> Result<Target, PlanError> {
        if self.run.deadline.is_cancelled() {
            return Err(PlanError::Cancelled);
        }
        // Bad input comes before any verdict on the map.
        self.located(End::Goal)?;
        let (start, Some(shortfall)) = self.inspected(End::Start)? else {
            return self.located(End::Start);
        };
        let overlap = shortfall * self.world.frame().resolution() - self.settings.margin;
        let may_escape = overlap <= self.settings.escape_depth + 1e-9;
        let stop = || self.run.deadline.has_passed();
        let escape = may_escape.then(|| self.engine.escape(self.world, start, &stop)).flatten();
        if may_escape && escape.is_none() && stop() {
            return Err(self.failure(Failure::Stopped, start, End::Goal));
        }
        self.escape = escape.ok_or_else(|| self.blocked(End::Start, shortfall))?;
        Ok(self.escape[self.escape.len() - 1].into())
    }

    fn blocked(&self, end: End, shortfall: f64) -> PlanError {
        let (frame, at) = (self.world.frame(), self.target(end).position);
        let under =
            frame.cell_containing(at).map(|cell| self.world.map().costs()[[cell.row, cell.col]]);
        let why = match under {
            Some(cost::UNKNOWN) if !self.world.allows_unknown() => Obstruction::Unknown,
            Some(cost::LETHAL) => {
                let depth = self.world.field().obstacles().depth(frame.to_grid(at), DEEPEST);
                Obstruction::Inside {
                    depth: depth.unwrap_or(DEEPEST) * frame.resolution(),
                    at_least: depth.is_none(),
                }
            }
            Some(cost::INSCRIBED) if shortfall == 0.0 => Obstruction::Inscribed,
            _ => Obstruction::TooClose { shortfall: shortfall * frame.resolution() },
        };
        PlanError::Blocked { end, at, why }
    }

    /// The error for a search from `from`, in grid coordinates, that did not reach `end`.
    pub(super) fn failure(&self, failure: Failure, from: Target, end: End) -> PlanError {
        match (failure, self.settings.time_limit) {
            (Failure::NoPath, _) => PlanError::NoPath {
                from: self.world.frame().to_world(from.position),
                end,
                at: self.target(end).position,
            },
            (Failure::Stopped, Some(seconds)) if !self.run.deadline.is_cancelled() => {
                PlanError::Timeout { seconds }
            }
            (Failure::Stopped, _) => PlanError::Cancelled,
        }
    }
}
