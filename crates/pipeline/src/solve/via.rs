//! Via points: those that are too close to tell apart, and pauses at them.

use std::borrow::Cow;

use clearway_collision::Validator;
use clearway_map::{Point, Pose};
use clearway_motion::{PAUSE, PlanarPose};

use crate::index::Place;
use crate::{Query, Scene, Target};

/// Places are one if they are closer than a cell, and than this many metres on a coarse map.
const SAME_PLACE: f64 = 0.05;

/// `query`, with each via point that has no yaw moved onto a neighbour that is as good as the same
/// place. Meeting both exactly would take a stop and two turns on the spot.
pub(super) fn merged<'a>(scene: &Scene, query: &'a Query) -> Cow<'a, Query> {
    if query.via.is_empty() {
        return Cow::Borrowed(query);
    }
    let (frame, mut via) = (scene.map().frame(), query.via.clone());
    let moves_onto = |from: Target, onto: Point| {
        let place = Place { position: frame.to_grid(onto), yaws: Vec::new() };
        from.yaw.is_none()
            && (onto - from.position).norm() < frame.resolution().min(SAME_PLACE) * (1.0 - 1e-6)
            && frame.covers(place.position)
            && place.is_clear(Validator::from(scene))
    };
    let mut before = query.start.position;
    for target in &mut via {
        target.position = if moves_onto(*target, before) { before } else { target.position };
        before = target.position;
    }
    // What has a yaw cannot move, and nor can the goal, so what comes just before them does.
    let mut fixed = query.goal.position;
    for (target, &given) in via.iter_mut().zip(&query.via).rev() {
        if given.yaw.is_some() {
            fixed = given.position;
        } else if moves_onto(given, fixed) {
            target.position = fixed;
        }
    }
    Cow::Owned(Query { via, ..query.clone() })
}

/// `poses` with a pause at each of the indices `via` where the robot would not stop anyway.
pub(super) fn with_pauses(poses: &[Pose], via: &[usize]) -> Vec<Pose> {
    let rolls_through = |at: usize| match poses.get(at.wrapping_sub(1)..at + 2) {
        Some(&[before, here, after]) => !before.is_at(here) && !here.is_at(after),
        _ => false,
    };
    let count = |at| if via.binary_search(&at).is_ok() && rolls_through(at) { PAUSE } else { 1 };
    poses.iter().enumerate().flat_map(|(at, &pose)| std::iter::repeat_n(pose, count(at))).collect()
}
