//! Ridding a route of needless stops, and moving its turns to where there is clearance.

use std::f64::consts::PI;

use clearway_map::GridPose;
use clearway_motion::{Gear, Move, PlanarPose};

use super::chain::{Chain, from_pose};
use super::metric::PoseMetric;

/// How many poses before and after a stop a link that avoids it may begin and end, in turn.
const BYPASSES: [[usize; 2]; 10] =
    [[8, 8], [4, 4], [6, 2], [2, 6], [3, 3], [2, 2], [3, 1], [1, 3], [1, 2], [1, 1]];
/// Such a link must save this share of a stop's cost, or sampling errors could decide.
const LEAST_SAVING: f64 = 0.2;

/// Replaces stretches of `chain` that hold a stop by cheaper ones, until `stop` says not to.
pub(super) fn drop_stops(metric: &PoseMetric<'_>, chain: &mut Chain, stop: &dyn Fn() -> bool) {
    let saving = LEAST_SAVING * metric.steering.stop_cost();
    // Costs are sampled, so two stretches can each seem cheaper than the other.
    let (mut at, mut changes_left) = (1, chain.len());
    while at + 1 < chain.len() && changes_left > 0 && saving > 0.0 && !stop() {
        let stops = chain.gear_into(at) != chain.gear_into(at + 1);
        // The search heads for the goal, and so turns round only when it is about to have to.
        let is_cramped = chain.gear_into(at + 1) == Gear::Spin
            && metric.penalty_of(chain.between(at, at + 1), f64::INFINITY) > saving;
        let better = BYPASSES.iter().filter(|_| stops).find_map(|&[before, after]| {
            let (from, to) = (at.saturating_sub(before), (at + after).min(chain.len() - 1));
            let (around, ends) = (
                [chain.gear_into(from), chain.gear_into(to + 1)],
                [from, to].map(|end| chain.pose(end)),
            );
            let limit = metric.cost_of(around, chain.between(from, to)) - saving;
            limit.is_finite().then_some(())?;
            let plain = metric.connect(around, ends[0], ends[1], limit).map(Vec::from);
            Some((
                from,
                to,
                plain.or_else(|| {
                    is_cramped.then(|| turning_round(metric, around, ends, limit))?
                })?,
            ))
        });
        at += 1;
        if let Some((from, to, moves)) = better {
            chain.replace(from, to, &moves);
            (at, changes_left) = (from.max(1), changes_left - 1);
        }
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
