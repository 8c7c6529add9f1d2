//! From a route on the grid to the proved path that the caller gets.

use std::f64::consts::{FRAC_PI_2, PI};

use clearway_map::{Pose, wrap_angle};

use super::Solver;
use crate::engine::Route;
use crate::{GoalHeading, Target, Verdict};

impl Solver<'_> {
    /// `route` in the world's frame, with the query's own numbers at its ends and via points and
    /// any escape before it, if that is clear.
    pub(super) fn certify(&self, route: Route) -> Option<(Vec<Pose>, Verdict)> {
        let (frame, query) = (self.world.frame(), self.query);
        let mut path = route.poses;
        if path.len() == 1 {
            path.push(path[0]);
        }
        for pose in &mut path {
            *pose = frame.pose_to_world(*pose);
        }
        for (&pin, &via) in route.pins.iter().zip(&query.via) {
            meet(via, &mut path, pin);
        }
        let last = path.len() - 1;
        meet(self.goal_for(path[last]), &mut path, last);
        if self.escape.is_empty() {
            meet(query.start, &mut path, 0);
        }
        let verdict = self.planner.verdict(&path);
        if !verdict.is_clear {
            return None;
        }
        if self.escape.is_empty() {
            return Some((path, verdict));
        }

        let spacing = if self.settings.smooth {
            self.settings.spacing_in_cells(frame.resolution())
        } else {
            f64::INFINITY
        };
        let escape = self
            .engine
            .subdivide(self.world, &Route { poses: self.escape.clone(), pins: Vec::new() }, spacing)
            .poses;
        path.splice(0..0, escape[..escape.len() - 1].iter().map(|&pose| frame.pose_to_world(pose)));
        meet(query.start, &mut path, 0);
        let verdict = self.planner.verdict(&path);
        Some((path, verdict))
    }

    /// What the last pose must be, for a route that arrives as `arrival`.
    fn goal_for(&self, arrival: Pose) -> Target {
        let Target { position, yaw } = self.query.goal;
        let yaw = yaw.and_then(|yaw| match self.settings.goal_heading {
            GoalHeading::Either if wrap_angle(yaw - arrival.yaw).abs() > FRAC_PI_2 => {
                Some(wrap_angle(yaw + PI))
            }
            GoalHeading::Exact | GoalHeading::Either => Some(yaw),
            GoalHeading::Free => None,
        });
        Target { position: if self.ends_short { arrival.position() } else { position }, yaw }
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
