//! Global planning during a run: the path, and when to plan it again.

use clearway::{Cell, Plan, PlanError, Planner, Point, Pose, Query, Target, Window, cost};
use clearway_control::{Mover, distance_to_body};
use clearway_motion::nearest_on_path;

use crate::scenario::Scenario;

/// Movers slower than this many metres a second go on the planner's map. The controller deals with
/// the others, which will be elsewhere when the robot gets there.
const STANDING_SPEED: f64 = 0.3;
/// A robot that has not moved this many metres in [`STUCK_AFTER`] seconds needs another path.
const MIN_PROGRESS: f64 = 0.1;
const STUCK_AFTER: f64 = 4.0;
/// A robot further than this many metres from a path that the planner kept takes the new plan all
/// the same, since that includes a clear way back to the path.
const MAX_PATH_DISTANCE: f64 = 1.0;

/// Metres that the path keeps from a standing mover beyond the controller's `mover_margin`, so that
/// the controller can follow it without reaching that margin.
const EXTRA_MOVER_CLEARANCE: f64 = 0.1;

/// When and where the robot last made progress.
struct Milestone {
    time: f64,
    position: Point,
}

pub(crate) struct Navigator<'a> {
    /// The planner whose map has no movers on it.
    original: &'a Planner,
    planner: Planner,
    marked: Vec<Cell>,
    goal: Target,
    /// The clearance that the controller keeps from movers, and so the path must.
    mover_clearance: f64,
    pub path: Vec<Pose>,
    milestone: Milestone,
}

impl<'a> Navigator<'a> {
    pub fn new(original: &'a Planner, scenario: &Scenario, path: Vec<Pose>) -> Self {
        let (goal, mover_clearance) =
            (scenario.goal, scenario.controller.mover_margin + EXTRA_MOVER_CLEARANCE);
        let milestone = Milestone { time: 0.0, position: path[0].position() };
        Self {
            original,
            planner: original.clone(),
            marked: Vec::new(),
            goal,
            mover_clearance,
            path,
            milestone,
        }
    }

    /// Plans again among the movers that stand. Returns whether the path has changed.
    pub fn replan(&mut self, time: f64, pose: Pose, seen: &[Mover]) -> Result<bool, PlanError> {
        self.mark(pose, seen);
        let has_moved = (pose.position() - self.milestone.position).norm() > MIN_PROGRESS;
        let is_stuck = !has_moved && time - self.milestone.time > STUCK_AFTER;
        if has_moved || is_stuck {
            self.milestone = Milestone { time, position: pose.position() };
        }
        let query = Query::new(pose, self.goal);
        let plan: Plan = if is_stuck {
            self.planner.solve(&query)
        } else {
            self.planner.replan(&self.path, &query)
        }?;
        let is_new = !plan.is_kept() || self.distance(pose.position()) > MAX_PATH_DISTANCE;
        if is_new {
            self.path = plan.path().to_vec();
        }
        Ok(is_new)
    }

    /// Puts the standing movers on the planner's map, in place of those marked last time.
    fn mark(&mut self, pose: Pose, seen: &[Mover]) {
        let (map, robot) = (self.original.map(), self.original.robot());
        let frame = map.frame();
        let mut changes: Vec<(Cell, u8)> =
            self.marked.drain(..).map(|cell| (cell, map.costs()[[cell.row, cell.col]])).collect();
        // A measurement's error must not put an obstacle on the robot.
        let own_clearance = self.original.settings().margin + frame.resolution();
        for mover in seen.iter().filter(|mover| mover.velocity.norm() < STANDING_SPEED) {
            let Some(middle) = frame.cell_containing(mover.position) else { continue };
            let reach = mover.radius + self.mover_clearance.max(frame.resolution());
            let near = Window::around(
                middle,
                (reach / frame.resolution()) as usize + 1,
                frame.cols(),
                frame.rows(),
            );
            self.marked.extend(near.cells().filter(|&cell| {
                let centre = frame.cell_center(cell);
                (centre - mover.position).norm() <= reach
                    && distance_to_body(robot, pose, centre) > own_clearance
            }));
        }
        changes.extend(self.marked.iter().map(|&cell| (cell, cost::LETHAL)));
        self.planner.set_cells(&changes).expect("the cells are on the map");
    }

    /// How far `point` is from the path.
    pub fn distance(&self, point: Point) -> f64 {
        let ends = self.path.iter().zip(self.path.iter().skip(1).chain(self.path.last()));
        let nearest = nearest_on_path(ends.map(|(a, b)| [*a, *b]), Pose::at(point, 0.0), 0.0, 0.0);
        nearest.map_or(f64::INFINITY, |place| place.distance)
    }
}
