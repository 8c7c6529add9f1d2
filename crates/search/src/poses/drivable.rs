//! Making a path that slides into one that a drive can follow.
//!
//! Any path with clearance round it can be followed in steps that are short enough (Laumond et al.,
//! "A motion planner for nonholonomic mobile robots", 1994).

use clearway_map::GridPose;
use clearway_motion::geometry::angle_between;
use clearway_motion::{Gear, Interpolation, Move, PlanarPose};

use super::chain::{Chain, from_pose};
use super::job::Job;
use super::metric::PoseMetric;
use crate::Failure;

/// How many poses ahead links are tried, in turn.
const LEAPS: [usize; 12] = [48, 36, 27, 20, 15, 11, 8, 6, 4, 3, 2, 1];
/// A link may cost this much more for each cell than the slide that it replaces...
const DETOUR_ALLOWANCE: f64 = 0.9;
/// ...plus so many of the robot's size: first too little for a stop, since a link without one is
/// worth a shorter leap, then enough for a manoeuvre, and last for one that has no clearance.
const MANOEUVRE_ALLOWANCES: [f64; 3] = [0.5, 5.0, 50.0];
/// The longest leap that is made by shuffling, and the most strokes to and fro in it.
const LONGEST_SHUFFLE: usize = 8;
const MOST_STROKES: f64 = 128.0;
/// A stroke is at most this share of the robot's size long, and at least this many cells.
const LONGEST_STROKE: f64 = 0.5;
const SHORTEST_STROKE: f64 = 0.1;

/// A clear way from the first of `poses` to the last, between which the body can slide.
pub(super) fn drive_along(job: &Job<'_>, poses: &[GridPose]) -> Result<Option<Chain>, Failure> {
    let (mut chain, mut at) = (Chain::new(poses[0], &[]), 0);
    while at + 1 < poses.len() {
        let Some((leap, moves)) = leap_along(job, chain.last(), &poses[at..])? else {
            return Ok(None);
        };
        chain.extend(moves.into_iter());
        at += leap;
    }
    Ok(Some(chain))
}

/// How many poses a leap passes, and its moves.
type Leap = (usize, Vec<Move<GridPose>>);

/// A leap from `last` to one of the next of `poses`.
fn leap_along(
    job: &Job<'_>,
    last: Move<GridPose>,
    poses: &[GridPose],
) -> Result<Option<Leap>, Failure> {
    let (metric, mut leaps) = (&job.metric, LEAPS.map(|leap| leap.min(poses.len() - 1)).to_vec());
    leaps.dedup();
    for allowance in MANOEUVRE_ALLOWANCES {
        for &leap in &leaps {
            job.go_on()?;
            let slide = &poses[..=leap];
            let length: f64 = slide.windows(2).map(|pair| pair[0].chord_to(pair[1]).norm()).sum();
            let penalty =
                |pose: &GridPose| metric.penalty(pose.position, metric.clearance(&pose.isometry()));
            let rate = 1.0 + slide.iter().map(penalty).sum::<f64>() / slide.len() as f64;
            let limit = length * (rate + DETOUR_ALLOWANCE) + allowance * metric.steering.size;
            if let Some(link) = metric.connect([last.gear, Gear::Spin], last.to, poses[leap], limit)
            {
                return Ok(Some((leap, link.to_vec())));
            }
        }
    }
    let may_shuffle = metric.steering.kinematics.gears().contains(&Gear::Reverse);
    for leap in leaps.into_iter().filter(|&leap| may_shuffle && leap <= LONGEST_SHUFFLE) {
        if let Some(strokes) = shuffle(job, last.to, poses[leap].unwrapped_near(last.to))? {
            return Ok(Some((leap, strokes)));
        }
    }
    Ok(None)
}

/// Strokes to and fro that take the body sideways from `a` to `b`.
fn shuffle(
    job: &Job<'_>,
    a: GridPose,
    b: GridPose,
) -> Result<Option<Vec<Move<GridPose>>>, Failure> {
    if !job.metric.validator.sweep(Interpolation::Linear, a, b) {
        return Ok(None);
    }
    let (mut moves, mut done, mut share) = (Vec::new(), 0.0, 1.0f64);
    while done < 1.0 {
        job.go_on()?;
        share = share.min(1.0 - done);
        let [from, to] = [done, done + share].map(|at| Interpolation::Linear.between(a, b, at));
        if let Some(stroke) = stroke(&job.metric, from, to) {
            moves.extend(stroke);
            (done, share) = (done + share, 2.0 * share);
        } else if share * MOST_STROKES > 1.0 {
            share *= 0.5;
        } else {
            return Ok(None);
        }
    }
    Ok(Some(moves))
}

/// Out along the heading and back, each time turned a little towards `to`.
fn stroke(metric: &PoseMetric<'_>, from: GridPose, to: GridPose) -> Option<[Move<GridPose>; 5]> {
    let middle = Interpolation::Linear.between(from, to, 0.5);
    let (longest, forward) = (LONGEST_STROKE * metric.steering.size, middle.heading());
    let lengths = std::iter::successors(Some(longest), |length| Some(0.5 * length));
    let orders = [[Gear::Forward, Gear::Reverse], [Gear::Reverse, Gear::Forward]];
    let both_ways = |length: f64| orders.map(|gears| (length * gears[0].sign(), gears));
    let lengths = lengths.take_while(|&length| length > SHORTEST_STROKE).flat_map(both_ways);
    let mut strokes = lengths.map(|(length, [there, back])| {
        let far = middle.position + forward * length;
        let [out, home] = [from, to]
            .map(|end| middle.yaw + angle_between(forward, (far - end.position) * length));
        [
            (Gear::Spin, from.facing(out)),
            (there, GridPose::at(far, out)),
            (Gear::Spin, GridPose::at(far, home)),
            (back, to.facing(home)),
            (Gear::Spin, to),
        ]
        .map(|(gear, to)| Move { gear, to })
    });
    strokes.find(|stroke| metric.passes(from_pose(from, stroke)))
}
