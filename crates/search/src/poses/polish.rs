//! Ridding a route of needless stops and grazes, and moving its turns to where there is clearance.

use std::f64::consts::PI;

use clearway_map::GridPose;
use clearway_motion::{Gear, Move, PlanarPose};

use super::chain::{Chain, from_pose};
use super::job::Job;
use super::metric::PoseMetric;

/// How many poses before and after a stop a link that avoids it may begin and end, in turn.
const BYPASSES: [[usize; 2]; 10] =
    [[8, 8], [4, 4], [6, 2], [2, 6], [3, 3], [2, 2], [3, 1], [1, 3], [1, 2], [1, 1]];
/// Such a link must save this share of a stop's cost, or sampling errors could decide.
const LEAST_SAVING: f64 = 0.2;
/// Not to graze is worth so many of the robot's size, which pays for a stop or two.
const GRAZE_COST: f64 = 4.0;

/// Replaces stretches of `chain` that graze by ones that do not, and then those that hold a stop by
/// cheaper ones, until the job says to stop.
pub(super) fn polish(job: &Job<'_>, chain: &mut Chain) {
    let (wary, stop_cost) = (&job.wary, job.metric.steering.stop_cost());
    // One tight door makes the search give up its clearance everywhere.
    let grazes = |chain: &Chain, from: usize, to: usize| {
        !(wary.validator.pose_is_clear(chain.pose(from)) && wary.passes(chain.between(from, to)))
    };
    let any_grazes = grazes(chain, 0, chain.len() - 1);
    if any_grazes {
        replace_each(job, chain, |chain, at| {
            grazes(chain, at, at + 1).then_some(())?;
            let mut stretches = stretches_round(chain, at)
                .filter(|it| it.ends.iter().all(|&end| wary.validator.pose_is_clear(end)));
            stretches.find_map(|it| {
                it.bypass(
                    wary,
                    chain,
                    GRAZE_COST * job.metric.steering.size,
                    chain.gear_into(at + 1) == Gear::Spin,
                )
            })
        });
    }
    replace_each(job, chain, |chain, at| {
        (at > 0 && stop_cost > 0.0 && chain.gear_into(at) != chain.gear_into(at + 1))
            .then_some(())?;
        // The search heads for the goal, and so turns round only when it is about to have to.
        let is_cramped = chain.gear_into(at + 1) == Gear::Spin
            && job.metric.penalty_of(chain.between(at, at + 1), f64::INFINITY)
                > LEAST_SAVING * stop_cost;
        stretches_round(chain, at).find_map(|it| {
            let metric =
                if any_grazes && grazes(chain, it.from, it.to) { &job.metric } else { wary };
            it.bypass(metric, chain, -LEAST_SAVING * stop_cost, is_cramped)
        })
    });
}

/// Asks `better` at each pose of `chain` in turn for other moves near it, and takes them.
fn replace_each(
    job: &Job<'_>,
    chain: &mut Chain,
    better: impl Fn(&Chain, usize) -> Option<(Stretch, Vec<Move<GridPose>>)>,
) {
    // Costs are sampled, so two stretches can each seem cheaper than the other.
    let (mut at, mut changes_left) = (0, chain.len());
    while at + 1 < chain.len() && changes_left > 0 && job.go_on().is_ok() {
        if let Some((Stretch { from, to, .. }, moves)) = better(chain, at) {
            chain.replace(from, to, &moves);
            (at, changes_left) = (from, changes_left - 1);
        } else {
            at += 1;
        }
    }
}

/// The part of a chain between two of its poses.
#[derive(Clone, Copy)]
struct Stretch {
    from: usize,
    to: usize,
    ends: [GridPose; 2],
}

fn stretches_round(chain: &Chain, at: usize) -> impl Iterator<Item = Stretch> {
    let clipped = BYPASSES
        .map(|[before, after]| [at.saturating_sub(before), (at + after).min(chain.len() - 1)]);
    // Near an end of the chain, several are the same.
    let distinct =
        (0..clipped.len()).filter(move |&index| !clipped[..index].contains(&clipped[index]));
    distinct.map(move |index| {
        let [from, to] = clipped[index];
        Stretch { from, to, ends: [chain.pose(from), chain.pose(to)] }
    })
}

impl Stretch {
    /// Other clear moves between its ends, which cost under `extra` more than it does.
    fn bypass(
        self,
        metric: &PoseMetric<'_>,
        chain: &Chain,
        extra: f64,
        may_turn_round: bool,
    ) -> Option<(Self, Vec<Move<GridPose>>)> {
        let around = [chain.gear_into(self.from), chain.gear_into(self.to + 1)];
        let limit = Some(metric.cost_of(around, chain.between(self.from, self.to)) + extra)
            .filter(|limit| limit.is_finite())?;
        let plain = metric.connect(around, self.ends[0], self.ends[1], limit).map(Vec::from);
        let turned = || turning_round(metric, around, self.ends, limit);
        Some((self, plain.or_else(|| may_turn_round.then(turned)?)?))
    }
}

/// A clear way from `a` to `b` that costs under `limit`, and begins or ends with half a turn.
fn turning_round(
    metric: &PoseMetric<'_>,
    around: [Gear; 2],
    [a, b]: [GridPose; 2],
    limit: f64,
) -> Option<Vec<Move<GridPose>>> {
    let spin = |pose: GridPose| Move { gear: Gear::Spin, to: pose.facing(pose.yaw + PI) };
    let first = || {
        let link = metric.connect([Gear::Spin, around[1]], spin(a).to, b, limit)?;
        Some([&[spin(a)], &link[..]].concat())
    };
    let last = || {
        let link = metric.connect([around[0], Gear::Spin], a, spin(b).to, limit)?;
        Some([&link[..], &[spin(link[link.len() - 1].to)]].concat())
    };
    let is_good = |moves: &Vec<Move<GridPose>>| {
        metric.cost_of(around, from_pose(a, moves)) < limit && metric.passes(from_pose(a, moves))
    };
    first().filter(is_good).or_else(|| last().filter(is_good))
}
