//! The last check of every plan, made on the very numbers that the caller gets.

use std::f64::consts::{FRAC_PI_2, PI};
use std::time::Instant;

use clearway_map::{GridPose, Pose};
use clearway_motion::{Path, Violation, wrap_angle};

use super::escape::WayOut;
use super::smooth::Smoothed;
use super::{Route, Solver, via};
use crate::{Cause, GoalHeading, Target, Unsmoothed, Verdict};

/// A path that is proved drivable, and clear but for an escape that keeps its rule.
pub(super) struct Validated {
    pub path: Path<Pose>,
    pub verdict: Verdict,
    pub unsmoothed: Option<Unsmoothed>,
}

impl Solver<'_> {
    /// Proves `path`, which stands for `route`, after any way out from the start.
    pub(super) fn validate(
        &mut self,
        way_out: Option<&WayOut<'_>>,
        Smoothed { path, unsmoothed }: Smoothed,
        route: &Route,
    ) -> Result<Validated, Cause> {
        let began = Instant::now();
        let validated = self.prove(way_out, path, route.ends_short);
        self.stages.certify += began.elapsed();
        validated.map(|(path, verdict)| Validated { path, verdict, unsmoothed })
    }

    fn prove(
        &self,
        way_out: Option<&WayOut<'_>>,
        mut path: Path<GridPose>,
        ends_short: bool,
    ) -> Result<(Path<Pose>, Verdict), Cause> {
        let (scene, frame) = (self.scene, self.frame());
        if let Some(way_out) = way_out {
            let rest = std::mem::replace(&mut path, way_out.path.clone());
            path.append(&rest);
        }
        let (path, violation) = scene.kinematics().classify(self.in_metres(path, ends_short));
        if let Some(Violation { index, rule }) = violation {
            return Err(Cause::NotDrivable(rule, path.poses()[index].position()));
        }
        let exit = way_out.map_or(0, |way_out| way_out.path.gears().len());
        let mut clearance = scene.clearance_along(&path.poses()[exit..]);
        if !clearance.is_clear {
            return Err(Cause::NotClear(frame.to_world(clearance.tightest)));
        }
        if let Some(WayOut { rule, .. }) = way_out {
            let escape = &path.poses()[..=exit];
            let on_grid: Vec<GridPose> =
                escape.iter().map(|&pose| frame.pose_to_grid(pose)).collect();
            if !rule.is_kept_by(&on_grid, &|| self.budget.deadline.is_cancelled()) {
                return Err(Cause::NotClear(escape[0].position()));
            }
            let escaping = scene.clearance_along(escape);
            clearance = if escaping.least < clearance.least { escaping } else { clearance };
        }
        let verdict = scene.verdict(&path, clearance, None);
        Ok((path, verdict))
    }

    /// The poses of `path` in the map's frame, with the query's own numbers at its ends and via
    /// points.
    fn in_metres(&self, path: Path<GridPose>, ends_short: bool) -> Vec<Pose> {
        let (frame, marks) = (self.frame(), path.via().to_vec());
        let mut poses = path.map(|pose| frame.pose_to_world(pose)).into_poses();
        if poses.len() == 1 {
            poses.push(poses[0]);
        }
        for (&index, &target) in marks.iter().zip(&self.query.via) {
            meet(target, &mut poses, index);
        }
        let last = poses.len() - 1;
        meet(self.goal_for(poses[last], ends_short), &mut poses, last);
        meet(self.query.start, &mut poses, 0);
        poses.extend(self.approach);
        if self.settings.stop_at_via {
            poses = via::with_pauses(&poses, &marks);
        }
        poses
    }

    /// What the last pose must be, for a path that arrives as `arrival`.
    fn goal_for(&self, arrival: Pose, ends_short: bool) -> Target {
        let Target { position, yaw } = self.query.goal;
        let yaw = yaw.and_then(|yaw| match self.settings.goal_heading {
            GoalHeading::Either if wrap_angle(yaw - arrival.yaw).abs() > FRAC_PI_2 => {
                Some(wrap_angle(yaw + PI))
            }
            GoalHeading::Exact | GoalHeading::Either => Some(yaw),
            GoalHeading::Free => None,
        });
        Target { position: if ends_short { arrival.position() } else { position }, yaw }
    }
}

/// Puts the pose `index` of `path` on `target`, and with it a turn on the spot that it is part of.
fn meet(target: Target, path: &mut [Pose], index: usize) {
    let (spot, last) = (path[index].position(), path.len() - 1);
    // The ends of the path may be each other's neighbours, and have targets of their own.
    let turns = |at: &usize| path[*at].position() == spot;
    let before = (1..index).rev().take_while(turns).count();
    let after = (index + 1..last).take_while(turns).count();
    for pose in &mut path[index - before..=index + after] {
        *pose = Pose::at(target.position, pose.yaw);
    }
    path[index].yaw = target.yaw.unwrap_or(path[index].yaw);
}
