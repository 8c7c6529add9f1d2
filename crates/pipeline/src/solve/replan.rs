//! Planning again for a robot that is already following a path.

use clearway_esdf::Outline;
use clearway_map::geometry::fraction_along;
use clearway_map::{Pose, wrap_angle};

use super::Solver;
use crate::engine::{Route, Source};
use crate::{End, GoalHeading, Plan, PlanError, Target};

/// The share of the current cost that a new route must save, beyond the setting.
const SAVING_SHARE: f64 = 0.01;
/// The robot rejoins the path this many times as far ahead as it is off it.
const JOIN_RATIO: f64 = 8.0;
/// What a radian off the path's heading counts as for a polygon, in bounding radii off the path.
const SWING: f64 = 0.5;
/// Metres beyond which a join is a new route.
const LONGEST_JOIN: f64 = 8.0;
/// Metres of path given up on either side of a blocked stretch, to leave room for a gentle detour.
const DETOUR_ROOM: f64 = 1.5;

impl Solver<'_> {
    pub(crate) fn replan(&mut self, current: &[Pose]) -> Result<Plan, PlanError> {
        let start = self.leave_start()?;
        let frame = self.world.frame();
        let current: Vec<Pose> = current.iter().map(|&pose| frame.pose_to_grid(pose)).collect();
        let held = self.hold_course(start, &current).map(|plan| (self.cost(&plan), plan));
        let saving = self.settings.replan_saving / frame.resolution();
        let to_beat =
            held.as_ref().map_or(f64::INFINITY, |(cost, _)| cost * (1.0 - SAVING_SHARE) - saving);

        // No route is shorter than the straight line.
        let least = (self.located(End::Goal)?.position - start.position).norm();
        let fresh = (held.is_none() || to_beat > least).then(|| {
            self.ends_short = false;
            self.search_legs(start).and_then(|route| self.finish(&route, Source::Searched))
        });
        match (held, fresh) {
            (_, Some(Err(PlanError::Cancelled))) => Err(PlanError::Cancelled),
            (_, Some(Ok(fresh))) if self.cost(&fresh) < to_beat => Ok(fresh),
            // Reaching the goal is better than any saving.
            (Some((_, held)), Some(Ok(fresh)))
                if held.goal_offset.is_some() && fresh.goal_offset.is_none() =>
            {
                Ok(fresh)
            }
            (Some((_, mut held)), _) => {
                held.stages.search += self.began.elapsed().saturating_sub(held.stages.total());
                Ok(held)
            }
            (None, fresh) => fresh.expect("with nothing held, a search was made"),
        }
    }

    fn cost(&self, plan: &Plan) -> f64 {
        let frame = self.world.frame();
        self.engine.cost(
            self.world,
            &plan.path.iter().map(|&pose| frame.pose_to_grid(pose)).collect::<Vec<_>>(),
        )
    }

    /// The rest of `current` from `start` on, with detours where it is blocked, if it answers the query.
    fn hold_course(&mut self, start: Target, current: &[Pose]) -> Option<Plan> {
        let (goal, last) = (self.standable(End::Goal).ok(), current.last()?);
        let is_at = |pose: &Pose, target: Target| (pose.position() - target.position).norm() < 1e-6;
        let turn = |yaw: f64| wrap_angle(yaw - last.yaw).abs();
        let arrives = goal.is_some_and(|goal| {
            let either = self.heading(End::Goal) == GoalHeading::Either;
            is_at(last, goal)
                && goal.yaw.is_none_or(|yaw| {
                    turn(yaw) < 1e-6 || (either && turn(yaw + std::f64::consts::PI) < 1e-6)
                })
        });
        let tolerance = self.settings.goal_tolerance / self.world.frame().resolution();
        if !arrives
            && (last.position() - self.located(End::Goal).ok()?.position).norm()
                > tolerance.max(1e-6)
        {
            return None;
        }

        // The via points that the query still names must lie ahead on the path.
        let (mut pins, mut passed) = (Vec::new(), current.len());
        for index in (0..self.query.via.len()).rev() {
            let via = self.located(End::Via(index)).ok()?;
            passed = current[..passed].iter().rposition(|pose| is_at(pose, via))?;
            pins.insert(0, passed);
        }
        let reach = self.planner.robot().outline().map_or(0.0, Outline::bounding_radius);
        let swing = SWING * reach / self.world.frame().resolution();
        let rejoin = rejoining_index(&current[..=passed.min(current.len() - 1)], start, swing);
        let rest = &current[rejoin..];
        if arrives && self.engine.judge(self.world, rest).is_clear {
            let ends = [start, rest[0].into()];
            let join = self
                .engine
                .direct(self.world, ends)
                .or_else(|| self.search(ends[0], ends[1], GoalHeading::Exact).ok())?;
            // A robot that is cut off from the path, or far from it, is not following it any more.
            let (way, resolution) = (super::length(&join), self.world.frame().resolution());
            if way
                > (LONGEST_JOIN / resolution + swing)
                    .min(2.0 * (ends[1].position - start.position).norm() + swing + 1.0)
            {
                return None;
            }
            let pins = pins.iter().map(|pin| pin - rejoin + join.len() - 1).collect();
            let mut route = Route { poses: join, pins };
            route.append(rest);
            return self.finish(&route, Source::Kept).ok();
        }
        if !pins.is_empty() {
            return None;
        }
        let anchors = self.clear_stretches(rest);
        let route = self.repair(start, &anchors).ok()?;
        self.finish(&route, if self.settings.smooth { Source::Given } else { Source::Searched })
            .ok()
    }

    /// The poses of `path` that are well away from where it is blocked, between the query's ends.
    fn clear_stretches(&self, path: &[Pose]) -> Vec<Target> {
        let (frame, mut along) = (self.world.frame(), 0.0);
        let steps = path.windows(2).map(|pair| {
            along += super::length(pair) * frame.resolution();
            (pair[1], along, self.engine.judge(self.world, pair).is_clear)
        });
        let steps: Vec<(Pose, f64, bool)> = steps.collect();
        let blocked: Vec<f64> = steps.iter().filter(|step| !step.2).map(|step| step.1).collect();
        let is_far = |along: f64| {
            let next = blocked.partition_point(|&at| at < along - DETOUR_ROOM);
            blocked.get(next).is_none_or(|&at| at > along + DETOUR_ROOM)
        };
        let between =
            steps.iter().take(steps.len().saturating_sub(1)).filter(|step| is_far(step.1));
        let between = between.map(|step| frame.pose_to_world(step.0).into());
        [self.query.start].into_iter().chain(between).chain([self.query.goal]).collect()
    }
}

/// The pose of `path` to head for from `start`: the first that is a little beyond the nearest point.
/// A radian off the path's heading counts as `swing` cells off it.
fn rejoining_index(path: &[Pose], start: Target, swing: f64) -> usize {
    let mut nearest = (f64::INFINITY, 0, 0.0);
    for (index, pair) in path.windows(2).enumerate() {
        let (from, step) = (pair[0].position(), pair[1].position() - pair[0].position());
        let share = fraction_along(start.position, from, pair[1].position());
        let heading = pair[0].yaw + share * wrap_angle(pair[1].yaw - pair[0].yaw);
        let askew = start.yaw.map_or(0.0, |yaw| wrap_angle(yaw - heading).abs());
        let offset = (start.position - (from + step * share)).norm() + swing * askew;
        // Where the path crosses itself, the earlier pass is the one that is being driven.
        if offset < nearest.0 - 1e-9 {
            nearest = (offset, index + 1, (1.0 - share) * step.norm());
        }
    }
    let (offset, mut index, mut ahead) = nearest;
    while ahead < JOIN_RATIO * offset && index + 1 < path.len() {
        ahead += super::length(&path[index..=index + 1]);
        index += 1;
    }
    index
}
