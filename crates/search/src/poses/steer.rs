//! The moves that a drive allows, and their prices.
//!
//! A path here is a list of poses whose yaws are not wrapped. Between two of them a differential
//! drive follows an arc, or turns on the spot.

use std::f64::consts::{PI, TAU};

use clearway_esdf::{Body, Stance, Track, risk};
use clearway_map::geometry::angle_between;
use clearway_map::{Pose, wrap_angle};

use super::Mobility;
use crate::Weights;

/// How many times as dear a cell is backwards as forwards.
pub(super) const REVERSE: f64 = 2.5;
/// The price of a radian on the spot, and of a stop, in bounding radii of travel.
pub(super) const SPIN: f64 = 0.4;
pub(super) const STOP: f64 = 1.0;
/// The price of a radian on a gentle arc, likewise.
const BEND: f64 = 0.1;
/// Moves shorter than this many cells are none.
pub(super) const STILL: f64 = 1e-7;
/// No arc turns further.
const WIDEST_ARC: f64 = 2.4;

/// Whether the robot last drove forwards (1) or backwards (-1), or is at rest (0).
pub(super) type Gear = i8;

/// The poses after each of three moves, some of which may be none.
pub(super) type Link = [Pose; 3];

/// A body on its drive, with the price of moving it in cells of plain length.
#[derive(Clone, Copy)]
pub(super) struct Steering<'a> {
    pub body: Body<'a>,
    pub mobility: Mobility,
    pub weights: Weights,
    /// The gear that stands for forwards: -1 while a path is followed from its end.
    pub sense: Gear,
    /// The length in cells that turns and steps are measured by.
    pub size: f64,
}

impl Steering<'_> {
    pub(super) fn slides(&self) -> bool {
        self.mobility == Mobility::Omni
    }

    pub(super) fn track(&self) -> Track {
        if self.slides() { Track::Straight } else { Track::Arc }
    }

    /// The gears that may be used, the preferred first.
    pub(super) fn gears(&self) -> impl Iterator<Item = Gear> + use<> {
        [self.sense, -self.sense]
            .into_iter()
            .take(1 + usize::from(self.mobility == Mobility::Reversing))
    }

    /// What a cell of travel costs beyond its length where the body has `gap` cells of room.
    #[inline]
    pub(super) fn surcharge(&self, stance: Stance, gap: f64) -> f64 {
        let (Weights { length, risk: weight, clearance, cost }, world) =
            (self.weights, self.body.world());
        let near = if gap < clearance && clearance > 0.0 {
            risk((gap.max(0.0) / clearance) as f32)
        } else {
            0.0
        };
        let soft = if world.has_costs() { cost * world.cost_at(stance.position) } else { 0.0 };
        (weight * f64::from(near) + soft) / length
    }

    /// The price of a move in `gear` after one in `before`, without surcharge.
    #[inline]
    pub(super) fn price(&self, [before, gear]: [Gear; 2], length: f64, turn: f64) -> f64 {
        if self.slides() {
            return length + 2.0 * BEND * self.size * turn;
        }
        // An arc much tighter than the robot is no better than a turn on the spot.
        let tightness = turn * self.size / length.max(STILL);
        let stops = before != 0 && (gear != before || tightness > 6.0);
        length * if gear == self.sense { 1.0 } else { REVERSE }
            + self.size
                * (turn * (BEND + 0.06 * tightness).min(SPIN) + if stops { STOP } else { 0.0 })
    }

    /// The price of the moves from `from` through `poses`, between those in the gears `around`.
    /// It is infinite if the body is seen at a glance to collide.
    pub(super) fn price_of(&self, around: [Gear; 2], from: Pose, poses: &[Pose]) -> f64 {
        self.least_price(around, from, poses) + self.surcharge_of(from, poses, f64::INFINITY)
    }

    /// The part of that price which depends on the map. Past `limit` it is infinite too.
    pub(super) fn surcharge_of(&self, mut from: Pose, poses: &[Pose], limit: f64) -> f64 {
        let mut total = 0.0;
        for &to in poses {
            let a = std::mem::replace(&mut from, to);
            let (length, turn) = ((to.position() - a.position()).norm(), to.yaw - a.yaw);
            if length <= STILL && turn.abs() <= STILL {
                continue;
            }
            let count = ((length + turn.abs() * self.size) / (0.6 * self.size)) as u32 + 1;
            for stance in self.track().stances(a, to, count) {
                let gap = self.body.rough_gap(stance);
                total += length / f64::from(count) * self.surcharge(stance, gap);
                if is_hopeless(gap) || total >= limit {
                    return f64::INFINITY;
                }
            }
        }
        total
    }

    /// The part of that price which does not.
    pub(super) fn least_price(&self, around: [Gear; 2], mut from: Pose, poses: &[Pose]) -> f64 {
        let (mut total, mut before) = (0.0, around[0]);
        for &to in poses {
            let a = std::mem::replace(&mut from, to);
            let (length, turn) = ((to.position() - a.position()).norm(), (to.yaw - a.yaw).abs());
            if length > STILL || turn > STILL {
                let gear = gear_of(a, to);
                total += self.price([before, gear], length, turn);
                before = gear;
            }
        }
        // The next move's price holds any stop before it, and at an end the robot stops anyway.
        let stop = if self.slides() { 0.0 } else { STOP * self.size };
        match (before, around[1]) {
            (0, 0) if total > stop => total - 0.7 * stop,
            (0, _) | (_, 0) => total,
            (last, next) => total + if last == next { 0.0 } else { stop },
        }
    }

    /// Whether the moves from `from`, which is clear, through `poses` are clear.
    pub(super) fn passes(&self, mut from: Pose, poses: &[Pose]) -> bool {
        poses.iter().all(|&to| {
            let from = std::mem::replace(&mut from, to);
            from == to || self.body.sweep(self.track(), from, to, &mut |_| {})
        })
    }

    /// Calls `offer` with each plain way from `a` to `b`, whatever is in the way.
    pub(super) fn links(&self, a: Pose, b: Pose, mut offer: impl FnMut(Link)) {
        let (chord, end) = (b.position() - a.position(), facing(a, b));
        if chord.norm() <= STILL {
            offer([a, a, end]);
            return offer([a, a, Pose { yaw: end.yaw - TAU.copysign(end.yaw - a.yaw), ..end }]);
        }
        if self.slides() {
            offer([a, a, end]);
            offer([a, Pose { yaw: a.yaw, ..end }, end]);
            return offer([a, Pose { yaw: end.yaw, ..a }, end]);
        }
        let direction = chord.y.atan2(chord.x);
        for gear in self.gears() {
            let along = if gear > 0 { direction } else { direction + PI };
            // The yaw at one end of an arc mirrors that at the other about the chord.
            let (leaving, arriving) = (wrap_angle(along - a.yaw), wrap_angle(b.yaw - along));
            let by_arc = |spin: f64, turn: f64| {
                let there = Pose { yaw: a.yaw + spin + turn, ..b };
                [Pose { yaw: a.yaw + spin, ..a }, there, facing(there, b)]
            };
            offer(by_arc(leaving, 0.0));
            if 2.0 * leaving.abs() < WIDEST_ARC {
                offer(by_arc(0.0, 2.0 * leaving));
            }
            if 2.0 * arriving.abs() < WIDEST_ARC {
                offer(by_arc(wrap_angle(leaving - arriving), 2.0 * arriving));
            }
            if let Some(link) = biarc(a, b, gear) {
                offer(link);
            }
        }
    }

    /// The cheapest clear link from `a` to `b` that costs under `limit` between the gears `around`.
    pub(super) fn connect(&self, around: [Gear; 2], a: Pose, b: Pose, limit: f64) -> Option<Link> {
        let mut priced = Vec::with_capacity(8);
        self.links(a, b, |link| {
            let least = self.least_price(around, a, &link);
            priced.push((least + self.surcharge_of(a, &link, limit - least), link));
        });
        priced.retain(|(price, _)| *price < limit);
        priced.sort_by(|a, b| a.0.total_cmp(&b.0));
        priced.into_iter().map(|(_, link)| link).find(|link| self.passes(a, link))
    }
}

/// Whether a [rough gap](Body::rough_gap) is low enough to show a collision.
#[inline]
pub(super) fn is_hopeless(rough_gap: f64) -> bool {
    rough_gap < -0.73
}

/// `pose` with its yaw changed by whole turns to be nearest to that of `like`.
pub(super) fn facing(like: Pose, pose: Pose) -> Pose {
    Pose { yaw: like.yaw + wrap_angle(pose.yaw - like.yaw), ..pose }
}

/// The gear of the move from `a` to `b`.
pub(super) fn gear_of(a: Pose, b: Pose) -> Gear {
    let chord = b.position() - a.position();
    if chord.norm_squared() <= STILL * STILL {
        return 0;
    }
    let middle = Stance::from(Pose { yaw: 0.5 * (a.yaw + b.yaw), ..a });
    if middle.forward.dot(&chord) > 0.0 { 1 } else { -1 }
}

/// Two arcs that meet without a corner, and whose tangents are all of one length.
fn biarc(a: Pose, b: Pose, gear: Gear) -> Option<Link> {
    let [first, last] = [a, b].map(|pose| Stance::from(pose).forward * f64::from(gear));
    let chord = b.position() - a.position();
    let (lead, span) = (chord.dot(&(first + last)), chord.norm_squared());
    let tangent = span / (lead + (lead * lead + (first - last).norm_squared() * span).sqrt());
    let joint = a.position() + (chord + (first - last) * tangent) * 0.5;
    let into = 2.0 * angle_between(first, joint - a.position());
    let out = 2.0 * angle_between(b.position() - joint, last);
    let end = Pose { yaw: a.yaw + into + out, ..b };
    // With no lead, one arc shrinks to a point and hides half a turn.
    (lead > 0.05 * span.sqrt() && into.abs().max(out.abs()) < WIDEST_ARC).then_some([
        Pose::at(joint, a.yaw + into),
        end,
        end,
    ])
}

/// Continues `path` with `rest`, whose first pose is where `path` ends but for whole turns. Moves
/// that are none are left out, and turns on one spot become one.
pub(super) fn append(path: &mut Vec<Pose>, rest: &[Pose]) {
    let turns = path.last().map_or(0.0, |last| ((last.yaw - rest[0].yaw) / TAU).round() * TAU);
    let is_at = |a: &Pose, b: &Pose| (a.position() - b.position()).norm_squared() <= STILL * STILL;
    for pose in rest.iter().map(|pose| Pose { yaw: pose.yaw + turns, ..*pose }) {
        if let [.., before, last] = &path[..]
            && is_at(before, last)
            && is_at(last, &pose)
        {
            path.pop();
        }
        match path.last() {
            Some(last) if is_at(last, &pose) && (last.yaw - pose.yaw).abs() <= STILL => {}
            Some(last) if is_at(last, &pose) => path.push(Pose { yaw: pose.yaw, ..*last }),
            _ => path.push(pose),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_biarc_ends_on_its_goals_heading() {
        let a = Pose::new(3.0, 4.0, 0.3);
        // The first of these faces against the one arc that reaches it.
        for yaw in (0..40).map(|step| PI - 0.3 + 0.157 * f64::from(step)) {
            for nudge in [-1e-15, 0.0, 1e-15] {
                let end = biarc(a, Pose::new(20.0, 4.0, yaw + nudge), 1).map(|link| link[2].yaw);
                assert!(end.is_none_or(|end| wrap_angle(end - yaw).abs() < 1e-9));
            }
        }
    }
}
