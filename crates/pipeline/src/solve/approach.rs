//! Ending on a straight line along the goal's yaw, as docking needs.
//!
//! The query is solved as far as the line's entry, and the line is added before the last check.

use std::f64::consts::PI;
use std::time::Instant;

use clearway_collision::Validator;
use clearway_map::{Point, Pose};
use clearway_motion::{Gear, Interpolation, Move, Path, PlanarPose, wrap_angle};
use clearway_search::Scratch;

use super::{Context, Solver, Task};
use crate::{End, GoalHeading, Obstruction, Plan, PlanError, Query, Settings, Target};

/// A robot is on the line already, and need not go back to its entry, if it is within a cell or this
/// many metres of it, and faces along it to within this many radians.
const ON_LINE: f64 = 0.05;
const ALIGNED: f64 = 0.15;

/// The shortest plan that ends with the approach of `context`'s settings.
pub(super) fn dock(
    context: Context<'_>,
    query: &Query,
    task: Task<'_>,
    began: Instant,
    scratch: &mut Scratch,
) -> Result<Plan, PlanError> {
    let Context { scene, settings, .. } = context;
    let invalid = |why: &str| Err(PlanError::Invalid(why.to_owned()));
    let Some(yaw) = query.goal.yaw.filter(|_| settings.goal_heading != GoalHeading::Free) else {
        return invalid(
            "a straight approach runs along the goal's yaw; give one, or set approach to 0",
        );
    };
    if settings.approach < 0.0 && !scene.planned_kinematics().reverses {
        return invalid(
            "this robot does not reverse, so it cannot approach backwards; give a positive approach",
        );
    }
    // A dock is met exactly or not at all.
    let exact =
        Settings { goal_tolerance: 0.0, goal_heading: GoalHeading::Exact, ..settings.clone() };
    let context = Context { settings: &exact, ..context };
    let mut facing = |yaw: f64| {
        let query = Query { goal: Target { yaw: Some(yaw), ..query.goal }, ..query.clone() };
        along_line(context, &query, task, began, scratch)
    };
    let given = facing(yaw);
    if settings.goal_heading != GoalHeading::Either {
        return given;
    }
    match (given, facing(wrap_angle(yaw + PI))) {
        (Ok(given), Ok(turned)) => {
            Ok(if turned.length() < given.length() { turned } else { given })
        }
        (Err(_), turned @ Ok(_)) => turned,
        (given, Err(_)) => given,
    }
}

/// A plan that ends along the yaw of the query's goal.
fn along_line(
    context: Context<'_>,
    query: &Query,
    task: Task<'_>,
    began: Instant,
    scratch: &mut Scratch,
) -> Result<Plan, PlanError> {
    let Context { scene, settings, .. } = context;
    let (frame, length) = (scene.map().frame(), settings.approach);
    Solver::new(context, query, began, scratch).standable(End::Goal)?;
    let goal = Pose::at(query.goal.position, query.goal.yaw.expect("the caller gives one"));
    let (inwards, Target { position, yaw }) = (goal.heading() * length.signum(), query.start);
    let left = goal.position() - position;
    let is_on_line = (0.0..=length.abs()).contains(&left.dot(&inwards))
        && left.perp(&inwards).abs() <= frame.resolution().min(ON_LINE)
        && yaw.is_none_or(|yaw| wrap_angle(yaw - goal.yaw).abs() <= ALIGNED);
    if is_on_line && query.via.is_empty() {
        // With no clearance to seek, nothing bends what is left of the line.
        let settings = &Settings { obstacle_weight: 0.0, cost_weight: 0.0, ..settings.clone() };
        let ends = [query.start, query.goal];
        let task = if matches!(task, Task::Plan) { Task::Smooth(&ends) } else { task };
        return Solver::new(Context { settings, ..context }, query, began, scratch).solve(task);
    }

    let entry = Pose::at(goal.position() - goal.heading() * length, goal.yaw);
    let on_grid = [entry, goal].map(|end| frame.pose_to_grid(end));
    if let Some(at) = Validator::from(scene).guarded().collision_along(on_grid) {
        let why = Obstruction::Approach { at: frame.to_world(at) };
        return Err(PlanError::Blocked { end: End::Goal, at: goal.position(), why });
    }
    let spacing = frame.to_metres(settings.spacing_in_cells(frame));
    let (mut line, gear) =
        (Path::new(entry), if length < 0.0 { Gear::Reverse } else { Gear::Forward });
    line.push(
        Move { gear, to: goal },
        Interpolation::Linear,
        if settings.smooth { spacing } else { f64::INFINITY },
    );

    // The end of a path that is given gives way to the line.
    let is_outside = |at: Point| (at - goal.position()).norm() > length.abs() * (1.0 + 1e-6);
    let (mut targets, mut poses);
    let task = match task {
        Task::Plan => Task::Plan,
        Task::Smooth(path) => {
            targets =
                path[..=path.iter().rposition(|at| is_outside(at.position)).unwrap_or(0)].to_vec();
            targets.push(entry.into());
            Task::Smooth(&targets)
        }
        Task::Replan(path) => match path.iter().rposition(|pose| pose.is_at(entry)) {
            Some(last) => {
                poses = path[..last].to_vec();
                poses.push(entry);
                Task::Replan(&poses)
            }
            None => Task::Plan,
        },
    };
    let query = Query { goal: entry.into(), ..query.clone() };
    Solver { approach: &line.poses()[1..], ..Solver::new(context, &query, began, scratch) }
        .solve(task)
}
