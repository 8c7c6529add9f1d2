//! Leaving a start at which the robot is not clear.

use clearway_collision::Escape;
use clearway_map::{Cells, GridPoint, GridPose};
use clearway_motion::{Interpolation, Kinematics, Path, Steering};
use clearway_search::{Failure, escape};

use super::Solver;
use crate::index::Place;
use crate::{End, PlanError};

/// The first stretch of a plan, and the rule that it keeps.
pub(super) struct WayOut<'a> {
    pub path: Path<GridPose>,
    pub rule: Escape<'a>,
}

impl WayOut<'_> {
    pub(super) fn length(&self) -> Cells {
        Cells(self.path.length())
    }
}

impl<'a> Solver<'a> {
    /// Where the search begins: at the start, or at the end of a way out from it.
    pub(super) fn leave_start(&mut self) -> Result<(Place, Option<WayOut<'a>>), PlanError> {
        if self.budget.deadline.is_cancelled() {
            return Err(PlanError::Cancelled);
        }
        // Bad input comes before any verdict on the map.
        self.located(End::Goal)?;
        let start = self.on_map(End::Start)?;
        if start.is_clear(self.validator) {
            return Ok((start, None));
        }
        let pose = start.least_blocked(self.validator);
        self.has_escaped = true;
        match self.way_out(&start, pose) {
            Ok(way_out) => Ok((way_out.path.last().into(), Some(way_out))),
            Err(Failure::Stopped) => Err(self.failure(Failure::Stopped, start.position, End::Goal)),
            Err(Failure::NoPath | Failure::NotFound) => Err(self.blocked(End::Start, pose)),
        }
    }

    /// The way out from `start`, where the robot is at `pose`.
    fn way_out(&mut self, start: &Place, pose: GridPose) -> Result<WayOut<'a>, Failure> {
        let (validator, index, deadline) = (self.validator, self.index, self.budget.deadline);
        let deepest = self.frame().to_cells(self.settings.escape_depth);
        let rule = Escape::new(validator, pose, deepest).ok_or(Failure::NoPath)?;
        // A disc can turn to go any way, so it is led out as a point, and its drive follows that.
        let (is_disc, kinematics) = (validator.footprint().is_disc(), self.steering.kinematics);
        let steering = Steering {
            kinematics: if is_disc { Kinematics::HOLONOMIC } else { kinematics },
            ..self.steering
        };
        let (is_exit, stop) = (|pose| index.can_leave(validator, pose), || deadline.has_passed());
        let mut path = escape(&rule, steering, pose, &is_exit, &stop, self.budget.scratch)?;
        if is_disc {
            let points: Vec<GridPoint> = path.poses().iter().map(|pose| pose.position).collect();
            path = kinematics.follow(&points, start.yaws.first().copied(), &[]);
        }
        let spacing = self.settings.spacing_in_cells(self.frame());
        Ok(WayOut { path: path.subdivided(Interpolation::Linear, spacing.0), rule })
    }
}
