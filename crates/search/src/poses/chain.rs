//! Making a path that slides into one that a drive can follow, and ridding that of stops.
//!
//! Any path with room round it can be followed in steps that are short enough (Laumond et al., "A
//! motion planner for nonholonomic mobile robots", 1994).

use clearway_esdf::{Stance, Track};
use clearway_map::Pose;
use clearway_map::geometry::angle_between;

use super::steer::{Gear, STOP, Steering, append, facing, gear_of};
use super::{Job, Mobility};
use crate::Failure;

/// How many poses ahead links are tried, in turn.
const LEAPS: [usize; 12] = [48, 36, 27, 20, 15, 11, 8, 6, 4, 3, 2, 1];
/// The most strokes to and fro in one shuffle.
const MOST_STROKES: u32 = 128;

/// A clear path from the first of `poses` to the last, between which the body can slide.
pub(super) fn drive_along(job: &Job<'_>, poses: &[Pose]) -> Result<Option<Vec<Pose>>, Failure> {
    let steering = &job.steering;
    let (mut path, mut at) = (poses[..1].to_vec(), 0);
    while at + 1 < poses.len() {
        let (from, gear) = (path[path.len() - 1], last_gear(&path));
        let mut leaps = LEAPS.map(|leap| (at + leap).min(poses.len() - 1)).to_vec();
        leaps.dedup();
        let mut found = None;
        // A link that makes no stop is worth a shorter leap.
        for (spare, &to) in
            [0.5, 5.0].iter().flat_map(|spare| leaps.iter().map(move |to| (spare, to)))
        {
            job.go_on()?;
            let way = poses[at..=to]
                .windows(2)
                .map(|pair| (pair[1].position() - pair[0].position()).norm());
            let sampled = |index: usize| {
                let stance = poses[index].into();
                steering.surcharge(stance, steering.body.rough_gap(stance))
            };
            let rate = 1.0 + (at..=to).map(sampled).sum::<f64>() / (to + 1 - at) as f64;
            let limit = way.sum::<f64>() * (rate + 0.9) + spare * STOP * steering.size;
            if let Some(link) = steering.connect([gear, 0], from, poses[to], limit) {
                found = Some((to, link.to_vec()));
                break;
            }
        }
        if found.is_none() && steering.mobility == Mobility::Reversing {
            for to in leaps.into_iter().filter(|to| to - at <= 8) {
                found = shuffle(job, from, facing(from, poses[to]))?.map(|strokes| (to, strokes));
                if found.is_some() {
                    break;
                }
            }
        }
        let Some((to, mut moves)) = found else { return Ok(None) };
        moves.insert(0, from);
        append(&mut path, &moves);
        at = to;
    }
    Ok(Some(path))
}

fn last_gear(path: &[Pose]) -> Gear {
    if let [.., a, b] = path { gear_of(*a, *b) } else { 0 }
}

/// Strokes to and fro that take the body sideways from `a` to `b`.
fn shuffle(job: &Job<'_>, a: Pose, b: Pose) -> Result<Option<Vec<Pose>>, Failure> {
    let steering = &job.steering;
    if !steering.body.sweep(Track::Straight, a, b, &mut |_| {}) {
        return Ok(None);
    }
    let (mut poses, mut done, mut share) = (Vec::new(), 0.0, 1.0f64);
    while done < 1.0 {
        job.go_on()?;
        share = share.min(1.0 - done);
        let [from, to] = [done, done + share].map(|share| Track::Straight.between(a, b, share));
        if let Some(stroke) = stroke(steering, from, to) {
            poses.extend(stroke);
            (done, share) = (done + share, 2.0 * share);
        } else if share * f64::from(MOST_STROKES) > 1.0 {
            share *= 0.5;
        } else {
            return Ok(None);
        }
    }
    Ok(Some(poses))
}

/// Out along the heading and back, each time turned a little towards `to`.
fn stroke(steering: &Steering<'_>, from: Pose, to: Pose) -> Option<[Pose; 5]> {
    let middle = Stance::from(Track::Straight.between(from, to, 0.5));
    let lengths = std::iter::successors(Some(0.5 * steering.size), |length| Some(0.5 * length));
    let both_ways = lengths.take_while(|&length| length > 0.1).flat_map(|length| [length, -length]);
    let strokes = both_ways.map(|length| {
        let far = middle.position + middle.forward * length;
        let [out, back] = [from, to].map(|end| {
            let turn = angle_between(middle.forward, (far - end.position()) * length);
            0.5 * (from.yaw + to.yaw) + turn
        });
        [
            Pose { yaw: out, ..from },
            Pose::at(far, out),
            Pose::at(far, back),
            Pose { yaw: back, ..to },
            to,
        ]
    });
    strokes.into_iter().find(|stroke| steering.passes(from, stroke))
}

/// Replaces stretches of `path` that hold a stop by cheaper links, until `stop` says not to.
pub(super) fn drop_stops(steering: &Steering<'_>, path: &mut Vec<Pose>, stop: &dyn Fn() -> bool) {
    const SPANS: [[usize; 2]; 10] =
        [[8, 8], [4, 4], [6, 2], [2, 6], [3, 3], [2, 2], [3, 1], [1, 3], [1, 2], [1, 1]];
    let gear = |path: &[Pose], into: usize| match (into.checked_sub(1), path.get(into)) {
        (Some(before), Some(&pose)) => gear_of(path[before], pose),
        _ => 0,
    };
    // Prices are sampled, so two stretches can each seem cheaper than the other.
    let (mut at, mut changes_left) = (1, path.len());
    while at + 1 < path.len() && changes_left > 0 && !steering.slides() && !stop() {
        let stops = gear(path, at) != gear(path, at + 1);
        let better = SPANS.iter().filter(|_| stops).find_map(|&[before, after]| {
            let (from, to) = (at.saturating_sub(before), (at + after).min(path.len() - 1));
            let around = [gear(path, from), gear(path, to + 1)];
            let price = steering.price_of(around, path[from], &path[from + 1..=to]);
            let limit =
                Some(price - 0.2 * STOP * steering.size).filter(|limit| limit.is_finite())?;
            Some((from, to, steering.connect(around, path[from], path[to], limit)?))
        });
        at += 1;
        if let Some((from, to, link)) = better {
            let (rest, start) = (path.split_off(to), path[from]);
            path.truncate(from + 1);
            append(path, &[start, link[0], link[1], link[2]]);
            append(path, &rest);
            (at, changes_left) = (from.max(1), changes_left - 1);
        }
    }
}
