//! Taking the jitter out of a path from outside, before it is made clear and smoothed.
//!
//! The path is simplified (Douglas and Peucker, 1973) to a tolerance that follows its own noise.
//! Going back along the line counts as straying from it, so cusps and loops stay.

use std::f64::consts::PI;

use clearway_map::{Pose, Vector};
use clearway_motion::{rotation, wrap_angle};

use crate::{Scene, Target};

/// The median length of a third difference of noisy points, in standard deviations of a coordinate.
const THIRD_DIFFERENCE: f64 = 5.3;
/// The tolerance in those standard deviations...
const DEVIATIONS: f64 = 4.0;
/// ...is at least this share of a cell, and at most this many metres.
const LEAST_TOLERANCE: f64 = 0.1;
const MOST_TOLERANCE: f64 = 0.3;
/// Where the noise is over this share of a step, each point is averaged with so many on either side.
const NOISY: f64 = 0.2;
const NEIGHBOURS: usize = 2;
/// Points that are further apart than this many metres are waypoints, whose corners are meant.
const SPARSE: f64 = 0.25;
/// Recorded yaws tell the gears if their mean cosine to the line, either way, is at least this.
const TELLING: f64 = 0.9;

/// The poses of `path` that make its shape, with yaws that the drive can follow. The ends stay.
pub(super) fn without_jitter(scene: &Scene, path: &[Target]) -> Vec<Target> {
    let (kinematics, robot) = (scene.planned_kinematics(), scene.robot());
    let is_finite = |at: &Target| at.position.iter().chain(&at.yaw).all(|value| value.is_finite());
    let poses: Option<Vec<Pose>> =
        path.iter().map(|at| Some(Pose::at(at.position, at.yaw?))).collect();
    // A polygon that does not slide may need every pose of a manoeuvre.
    let steers = robot.outline().is_some() && !kinematics.slides();
    let is_drivable = || poses.is_some_and(|poses| kinematics.classify(poses).1.is_none());
    let step = path.iter().all(is_finite).then(|| usual_step(path)).flatten();
    let Some(step) = step.filter(|&step| step <= SPARSE && !(steers && is_drivable())) else {
        return path.to_vec();
    };
    let noise = noise(path);
    let path = &averaged(path, if noise > NOISY * step { NEIGHBOURS } else { 0 });
    let least = (LEAST_TOLERANCE * scene.map().frame().resolution()).min(MOST_TOLERANCE);
    let lever = if kinematics.slides() { robot.bounding_radius() } else { 0.0 };
    let kept = simplified(path, (DEVIATIONS * noise).clamp(least, MOST_TOLERANCE), lever);
    if steers {
        along_line(path, &kept, kinematics.reverses, robot.bounding_radius().max(step))
    } else {
        kept.iter().map(|&index| path[index]).collect()
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

fn usual_step(path: &[Target]) -> Option<f64> {
    let steps = path.windows(2).map(|pair| (pair[1].position - pair[0].position).norm());
    median(steps.filter(|&step| step > 0.0).collect())
}

/// Each pose replaced by the mean of it and `neighbours` on either side, or as many as there are.
fn averaged(path: &[Target], neighbours: usize) -> Vec<Target> {
    let mean = |(index, own): (usize, &Target)| {
        let by = neighbours.min(index).min(path.len() - 1 - index);
        let (near, share) = (&path[index - by..=index + by], ((2 * by + 1) as f64).recip());
        let shift: Vector = near.iter().map(|at| at.position - own.position).sum();
        let turn =
            |yaw: f64| near.iter().filter_map(|at| Some(wrap_angle(at.yaw? - yaw))).sum::<f64>();
        Target {
            position: own.position + shift * share,
            yaw: own.yaw.map(|yaw| yaw + turn(yaw) * share),
        }
    };
    path.iter().enumerate().map(mean).collect()
}

/// The standard deviation of a coordinate. Third differences are blind to speed and curvature.
fn noise(path: &[Target]) -> f64 {
    let third = |four: &[Target]| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| four[at].position);
        ((d - a) - (c - b) * 3.0).norm()
    };
    let moving = path.windows(4).map(third).filter(|&length| length > 0.0);
    median(moving.collect()).unwrap_or(0.0) / THIRD_DIFFERENCE
}

/// The indices of the poses that are kept. A radian of yaw counts as `lever` metres.
fn simplified(path: &[Target], tolerance: f64, lever: f64) -> Vec<usize> {
    let (mut kept, mut ahead) = (vec![0], vec![path.len() - 1]);
    while let Some(&last) = ahead.last() {
        let first = kept[kept.len() - 1];
        match furthest(&path[first..=last], lever) {
            (error, index) if error > tolerance => ahead.push(first + index),
            _ => kept.extend(ahead.pop()),
        }
    }
    kept
}

/// How far `part` strays from the straight motion between its ends, and at which inner pose.
fn furthest(part: &[Target], lever: f64) -> (f64, usize) {
    let (first, last) = (part[0], part[part.len() - 1]);
    let length = (last.position - first.position).norm();
    let along = (last.position - first.position).try_normalize(0.0).unwrap_or_else(Vector::x);
    let (mut worst, mut reached) = ((0.0, 0), (0.0, 0));
    for (index, at) in part.iter().enumerate().take(part.len() - 1).skip(1) {
        let offset = at.position - first.position;
        let (ahead, aside) = (along.dot(&offset), along.perp(&offset));
        let within = ahead.clamp(0.0, length);
        let yaws = first.yaw.zip(last.yaw).zip(at.yaw);
        let swing = yaws.map_or(0.0, |((from, to), yaw)| {
            lever
                * wrap_angle(
                    yaw - from - wrap_angle(to - from) * within / length.max(f64::MIN_POSITIVE),
                )
        });
        reached = if ahead > reached.0 { (ahead, index) } else { reached };
        // Both ends of a step back are noisy, so it counts half.
        let back = (0.5 * (reached.0 - ahead), if reached.1 > 0 { reached.1 } else { index });
        for error in [(aside.hypot(ahead - within).max(swing.abs()), index), back] {
            worst = if error.0 > worst.0 { error } else { worst };
        }
    }
    worst
}

/// Poses at most `spacing` apart on the line through the poses `kept` of `path`, which keeps the links
/// between them near it. They face along it, or backwards where the recorded yaws say so.
fn along_line(path: &[Target], kept: &[usize], reverses: bool, spacing: f64) -> Vec<Target> {
    let moves = kept.windows(2).map(|ends| {
        let chord = path[ends[1]].position - path[ends[0]].position;
        let yaws = path[ends[0]..=ends[1]].iter().filter_map(|at| at.yaw);
        let heading: Vector = yaws.map(|yaw| rotation(yaw) * Vector::x()).sum();
        (chord, heading.try_normalize(0.0).unwrap_or_default().dot(&chord))
    });
    let moves: Vec<(Vector, f64)> = moves.collect();
    let slack: f64 = moves.iter().map(|(chord, ahead)| ahead.abs() - TELLING * chord.norm()).sum();
    let mut targets = vec![path[0]];
    for (ends, (chord, ahead)) in kept.windows(2).zip(moves) {
        let backs = reverses && slack > 0.0 && ahead < 0.0;
        let yaw = Some(chord.y.atan2(chord.x) + if backs { PI } else { 0.0 });
        // A leap in the recording gets no more poses than it had.
        let count = ((chord.norm() / spacing) as usize + 1).min(ends[1] - ends[0]);
        let position = |step: usize| path[ends[0]].position + chord * (step as f64 / count as f64);
        targets.extend((1..=count).map(|step| Target { position: position(step), yaw }));
    }
    targets.pop();
    targets.extend(path.last());
    targets
}
