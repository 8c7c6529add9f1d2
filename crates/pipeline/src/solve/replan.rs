//! Planning again for a robot that is already following a path.

use clearway_map::{GridPose, Pose};
use clearway_motion::{Gear, Path, PlanarPose, nearest_on_path, wrap_angle};
use clearway_search::link;

use super::{Route, Solver, Source};
use crate::index::Place;
use crate::{End, PlanError, Target};

/// The share of the current cost that a new route must save, beyond the setting.
const SAVING_SHARE: f64 = 0.01;
/// The robot rejoins the path this many times as far ahead as it is off it.
const JOIN_RATIO: f64 = 8.0;
/// It goes further if that keeps the radius of the join's two arcs above this many metres.
const JOIN_RADIUS: f64 = 3.0;
/// What a radian off the path's heading counts as, in bounding radii off the path.
const HEADING_LEVER: f64 = 0.5;
/// A join that is longer than so many metres, or so many times the straight line, is a new route.
const LONGEST_JOIN: f64 = 8.0;
const JOIN_DETOUR: f64 = 2.0;
/// Metres of path given up on either side of a blocked stretch, so that the detour can be gentle.
const DETOUR_LEAD: f64 = 1.5;
/// A pose of the path meets a place if it is within this many cells and radians of it.
const SAME: f64 = 1e-6;

fn meets(pose: GridPose, place: &Place) -> bool {
    (pose.position - place.position).norm() < SAME
        && (place.yaws.is_empty()
            || place.yaws.iter().any(|yaw| wrap_angle(yaw - pose.yaw).abs() < SAME))
}

impl Solver<'_> {
    /// What is left of `current`, unless a new route is clearly better.
    pub(super) fn keep_or_search(
        &mut self,
        start: &Place,
        current: &[Pose],
    ) -> Result<Route, PlanError> {
        let held =
            self.turn_only(start).is_none().then(|| self.hold_course(start, current)).flatten();
        let Some(mut held) = held else { return self.search_legs(start) };
        let saving = self.frame().to_cells(self.settings.replan_saving).0;
        let to_beat = self.final_cost(&mut held) * (1.0 - SAVING_SHARE) - saving;
        // No route costs less than its length, nor is shorter than the straight line.
        if !held.ends_short
            && (self.located(End::Goal)?.position - start.position).norm() >= to_beat
        {
            return Ok(held);
        }
        let Ok(mut fresh) = self.search_legs(start) else { return Ok(held) };
        // Reaching the goal is better than any saving.
        let is_better = (held.ends_short && !fresh.ends_short)
            || (fresh.path.length() < to_beat && self.final_cost(&mut fresh) < to_beat);
        Ok(if is_better { fresh } else { held })
    }

    /// What `route` costs once it is smoothed, in cells.
    fn final_cost(&mut self, route: &mut Route) -> f64 {
        let smoothed = self.smooth(route);
        self.index.cost(self.validator, &route.smoothed.insert(smoothed).path).0
    }

    /// The rest of `current` from `start` on, with detours where the robot cannot follow it, if it
    /// answers the query.
    fn hold_course(&mut self, start: &Place, current: &[Pose]) -> Option<Route> {
        let (frame, kinematics) = (self.frame(), self.steering.kinematics);
        let (goal, last) =
            (self.located(End::Goal).ok()?, frame.pose_to_grid(current[current.len() - 1]));
        let tolerance = frame.to_cells(self.settings.goal_tolerance).0;
        ((last.position - goal.position).norm() <= tolerance.max(SAME)).then_some(())?;
        let on_grid: Vec<GridPose> = current.iter().map(|&pose| frame.pose_to_grid(pose)).collect();

        // The via points that the query still names must lie ahead on the path.
        let (mut via, mut first_via) = (Vec::new(), current.len() - 1);
        for index in (0..self.query.via.len()).rev() {
            let place = self.located(End::Via(index)).ok()?;
            first_via = on_grid[..=first_via].iter().rposition(|&pose| meets(pose, &place))?;
            via.insert(0, first_via);
        }
        let rejoin = self.rejoining_index(&on_grid[..=first_via], start);
        let (rest, violation) = kinematics.classify(current[rejoin..].to_vec());
        let rest = rest.map(|pose| frame.pose_to_grid(pose));
        let is_clear = self.validator.collision_along(rest.poses().iter().copied()).is_none();
        if is_clear && violation.is_none() && meets(last, &goal) {
            let mut path = self.join(start, &rest)?;
            let mut done = 0;
            for index in via.into_iter().map(|index| index - rejoin) {
                path.append(&rest.part(std::mem::replace(&mut done, index), index));
                path.mark_via();
            }
            path.append(&rest.part(done, rest.gears().len()));
            return Some(Route { path, source: Source::Kept, ends_short: false, smoothed: None });
        }
        // A path that was made for another drive is no guide to what this one should do.
        (via.is_empty() && (violation.is_none() || self.validator.footprint().is_disc()))
            .then_some(())?;
        let route = self.mend(start, &self.clear_stretches(rest.poses())).ok()?;
        Some(Route {
            source: if self.settings.smooth { Source::Given } else { Source::Searched },
            ..route
        })
    }

    /// The pose of `path` to head for from `start`: the first that is a little beyond the nearest
    /// point.
    fn rejoining_index(&self, path: &[GridPose], start: &Place) -> usize {
        let lever = if start.yaws.is_empty() { 0.0 } else { HEADING_LEVER * self.steering.size };
        let pose = GridPose::at(start.position, start.yaws.first().copied().unwrap_or(0.0));
        let moves = path.windows(2).map(|pair| [pair[0], pair[1]]);
        let Some(nearest) = nearest_on_path(moves, pose, lever, SAME) else { return 0 };
        let length = |index: usize| path[index].chord_to(path[index + 1]).norm();
        let (mut index, mut ahead) =
            (nearest.index + 1, (1.0 - nearest.fraction) * length(nearest.index));
        let gentle = 2.0 * (self.frame().to_cells(JOIN_RADIUS).0 * nearest.distance).sqrt();
        while ahead < gentle.max(JOIN_RATIO * nearest.distance) && index + 1 < path.len() {
            (index, ahead) = (index + 1, ahead + length(index));
        }
        index
    }

    /// A way from `start` onto `rest`, with no stop if that can be had. There is none for a robot
    /// that is far from the path, or cut off from it: that is not following it any more.
    fn join(&mut self, start: &Place, rest: &Path<GridPose>) -> Option<Path<GridPose>> {
        let (validator, onto, way) =
            (self.validator, rest.first(), rest.first().position - start.position);
        let gear = rest.gears().first().copied().unwrap_or(Gear::Spin);
        // The yaw at one end of an arc mirrors that at the other about the chord.
        let is_arc = self.steering.minds_heading() && way.norm() > SAME && gear != Gear::Spin;
        let mirrored = if is_arc { 2.0 * way.y.atan2(way.x) - onto.yaw } else { onto.yaw };
        let from = GridPose::at(start.position, start.yaws.first().copied().unwrap_or(mirrored));
        let weights = self.settings.search_weights(self.frame());
        let linked = || link(validator, self.steering, weights, [from, onto], [gear; 2]);
        let join = match validator.pose_is_clear(from).then(linked).flatten() {
            Some(join) => join.without_end_spins([start.yaws.is_empty(), false]),
            None => self.index.search(validator, [start, &onto.into()], &mut self.budget).ok()?,
        };
        let longest = self.frame().to_cells(LONGEST_JOIN).0.min(JOIN_DETOUR * way.norm() + 1.0);
        (join.length() <= longest + HEADING_LEVER * self.steering.size).then_some(join)
    }

    /// The poses of `path` that are well away from where it is blocked, between the query's ends.
    fn clear_stretches(&self, path: &[GridPose]) -> Vec<Target> {
        let (frame, mut along) = (self.frame(), 0.0);
        let steps = path.windows(2).map(|pair| {
            along += pair[0].chord_to(pair[1]).norm();
            (pair[1], along, self.validator.motion_is_clear(pair[0], pair[1]))
        });
        let steps: Vec<(GridPose, f64, bool)> = steps.collect();
        let blocked: Vec<f64> = steps.iter().filter(|step| !step.2).map(|step| step.1).collect();
        let lead = frame.to_cells(DETOUR_LEAD).0;
        let is_far = |along: f64| {
            let next = blocked.partition_point(|&at| at < along - lead);
            blocked.get(next).is_none_or(|&at| at > along + lead)
        };
        let between =
            steps.iter().take(steps.len().saturating_sub(1)).filter(|step| is_far(step.1));
        let between = between.map(|step| frame.pose_to_world(step.0).into());
        [self.query.start].into_iter().chain(between).chain([self.query.goal]).collect()
    }
}
