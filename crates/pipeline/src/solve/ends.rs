//! Checking the places that a query names, and saying what is wrong with them.

use std::f64::consts::PI;
use std::time::Instant;

use clearway_map::{Cells, GridPoint, GridPose, Pose, cost};
use clearway_motion::wrap_angle;
use clearway_search::{Failure, Scratch};

use super::{Context, Solver};
use crate::index::Place;
use crate::{Cause, End, GoalHeading, Obstruction, PlanError, Query, Target};

/// How deep into an obstacle, in cells, a message measures.
const DEEPEST: f64 = 64.0;

impl Context<'_> {
    /// Where the robot sets out from: `start`, or the end of the way out from it.
    pub(crate) fn departure(
        self,
        start: Target,
        scratch: &mut Scratch,
    ) -> Result<Place, PlanError> {
        let query = Query::new(start, start);
        let mut solver = Solver::new(self, &query, Instant::now(), scratch);
        solver.on_map(End::Start)?;
        Ok(solver.leave_start()?.0)
    }
}

impl Solver<'_> {
    fn target(&self, end: End) -> Target {
        match end {
            End::Start => self.query.start,
            End::Via(index) => self.query.via[index],
            End::Goal => self.query.goal,
        }
    }

    /// `target` on the grid, wherever it is. `name` is for the message.
    pub(super) fn to_grid(
        &self,
        target: Target,
        name: impl std::fmt::Display,
    ) -> Result<Place, PlanError> {
        let Target { position, yaw } = target;
        if !position.iter().chain(&yaw).all(|value| value.is_finite()) {
            return Err(PlanError::Invalid(format!(
                "{name} has a value that is not a finite number; give metres and radians"
            )));
        }
        let pose = self.frame().pose_to_grid(Pose::at(position, yaw.unwrap_or(0.0)));
        Ok(Place { position: pose.position, yaws: yaw.map(|_| pose.yaw).into_iter().collect() })
    }

    /// A place of the query, wherever it is.
    pub(super) fn located(&self, end: End) -> Result<Place, PlanError> {
        let mut place = self.to_grid(self.target(end), end)?;
        match self.settings.goal_heading {
            _ if end != End::Goal => {}
            GoalHeading::Exact => {}
            GoalHeading::Either => {
                place.yaws.extend(place.yaws.first().map(|yaw| wrap_angle(yaw + PI)));
            }
            GoalHeading::Free => place.yaws.clear(),
        }
        Ok(place)
    }

    /// A place of the query that is on the map.
    pub(super) fn on_map(&self, end: End) -> Result<Place, PlanError> {
        let (place, frame) = (self.located(end)?, self.frame());
        let outside =
            || PlanError::OutsideMap { end, at: self.target(end).position, bounds: frame.bounds() };
        if frame.covers(place.position) { Ok(place) } else { Err(outside()) }
    }

    /// A place of the query at which the robot can stand.
    pub(super) fn standable(&self, end: End) -> Result<Place, PlanError> {
        let place = self.on_map(end)?;
        if place.is_clear(self.validator) {
            Ok(place)
        } else {
            Err(self.blocked(end, place.least_blocked(self.validator)))
        }
    }

    /// The error for a place at which the robot cannot stand, not even as `pose`.
    pub(super) fn blocked(&self, end: End, pose: GridPose) -> PlanError {
        let (frame, at, world) = (self.frame(), self.target(end).position, self.validator.world());
        let (cell, depth) = (frame.cell_containing(at), self.validator.penetration(pose));
        let why = match cell.map(|_| world.map().cost_at(at)) {
            Some(cost::UNKNOWN) if !world.allows_unknown() => Obstruction::Unknown,
            Some(cost::LETHAL) if !cell.is_some_and(|cell| world.map().is_keepout(cell)) => {
                let depth = world.field().obstacles().depth(pose.position, DEEPEST);
                Obstruction::Inside {
                    depth: frame.to_metres(Cells(depth.unwrap_or(DEEPEST))),
                    at_least: depth.is_none(),
                }
            }
            _ if self.validator.is_near_keepout(pose) => Obstruction::Keepout,
            Some(cost::INSCRIBED) if depth == Cells(0.0) => Obstruction::Inscribed,
            _ => Obstruction::TooClose { shortfall: frame.to_metres(depth) },
        };
        PlanError::Blocked { end, at, why }
    }

    pub(super) fn not_found(&self, end: End, cause: Cause) -> PlanError {
        PlanError::NotFound { end, at: self.target(end).position, cause }
    }

    /// The error for a search from `from` that did not reach `end`.
    pub(super) fn failure(&self, failure: Failure, from: GridPoint, end: End) -> PlanError {
        match (failure, self.settings.time_limit) {
            (Failure::NoPath, _) => PlanError::NoPath {
                from: self.frame().to_world(from),
                end,
                at: self.target(end).position,
                // Many failures are got round, so the planner measures only one that is final.
                bottleneck: None,
            },
            (Failure::NotFound, _) => self.not_found(end, Cause::GaveUp),
            (Failure::Stopped, Some(seconds)) if !self.budget.deadline.is_cancelled() => {
                PlanError::Timeout { seconds }
            }
            (Failure::Stopped, _) => PlanError::Cancelled,
        }
    }
}
