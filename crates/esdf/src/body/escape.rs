//! Leading a polygon out from slightly too close to an obstacle.

use clearway_map::geometry::directions;
use clearway_map::{Pose, Vector};

use super::{Body, Stance, Track};

const DIRECTIONS: u32 = 16;
/// How far in cells the gap may dip, as rounding does; and the depth, which is known less finely.
const DIP: f64 = 1e-5;
const DEEP_DIP: f64 = 0.02;
/// The room in cells that an escape ends with, so that a search can set out.
const ROOM: f64 = 0.1;

fn is_apart(body: Body<'_>, pose: Pose, shift: Vector) -> bool {
    body.distance(Pose::at(pose.position() + shift, pose.yaw), 1e-3) > 0.0
}

/// The shortest shift that takes the body, which overlaps an obstacle, off it. It is looked for up
/// to the body's size, and is that long if there is none.
fn way_off(body: Body<'_>, pose: Pose) -> Vector {
    let furthest = 2.0 * body.shape().bounding_radius();
    let reaches = std::iter::successors(Some(0.25), |reach| Some(1.5 * reach));
    let found = reaches.take_while(|&reach| reach < furthest).find_map(|reach| {
        let open = directions(DIRECTIONS).filter(|&along| is_apart(body, pose, along * reach));
        let shifts = open.map(|along| along * depth(body, pose, along * reach, 1e-3).max(1e-6));
        shifts.min_by(|a, b| a.norm().total_cmp(&b.norm()))
    });
    found.unwrap_or(Vector::x() * furthest)
}

/// How much of `shift`, which takes the body off the obstacles, is needed. It errs low by up to
/// `precision`.
fn depth(body: Body<'_>, pose: Pose, shift: Vector, precision: f64) -> f64 {
    let (along, mut low, mut high) = (shift.normalize(), 0.0, shift.norm());
    while high - low > precision {
        let middle = 0.5 * (low + high);
        *if is_apart(body, pose, along * middle) { &mut high } else { &mut low } = middle;
    }
    low
}

impl Body<'_> {
    /// How far the body at `pose` must move to clear the nearest obstacle by its margin.
    pub fn shortfall(self, pose: Pose) -> f64 {
        let distance = self.distance(pose, self.margin() + 1e-3);
        if distance > 0.0 {
            (self.margin() - distance).max(0.0)
        } else {
            self.margin() + way_off(self, pose).norm()
        }
    }

    /// The shortest of some plain ways from `start` to where the body is clear, along which the gap
    /// never shrinks. `gears` are 1 for forwards and -1 for backwards.
    pub fn way_out(
        self,
        (track, gears): (Track, &[f64]),
        start: Pose,
        stop: &dyn Fn() -> bool,
    ) -> Option<Vec<Pose>> {
        let (limit, size) = (self.margin() + 2.0 * ROOM, self.shape().bounding_radius());
        let off = if self.distance(start, limit) > 0.0 {
            Vector::x() * DEEP_DIP
        } else {
            way_off(self, start)
        };
        let off = off.normalize() * (off.norm() + 0.1);
        let gap = |pose: Pose| match self.distance(pose, limit) {
            0.0 if is_apart(self, pose, off) => -depth(self, pose, off, 0.5 * DEEP_DIP),
            0.0 => f64::NEG_INFINITY,
            distance => distance,
        };
        let mut moves: Vec<(Vector, f64)> = Vec::new();
        if track == Track::Straight {
            moves.extend(directions(DIRECTIONS).map(|along| {
                (Stance::from(Pose { yaw: -start.yaw, ..start }).turn(along) * 0.5, 0.0)
            }));
        }
        for sharpest in [0.0, 0.3, -0.3, 3.0, -3.0] {
            moves.extend(
                gears
                    .iter()
                    .map(|gear| (Vector::x() * (0.5 * gear), (sharpest / size).clamp(-0.2, 0.2))),
            );
        }
        let attempt = |(step, sharpest)| Attempt {
            poses: vec![start],
            step,
            sharpest,
            turn: sharpest,
            widest_gap: gap(start),
        };
        let mut attempts: Vec<Attempt> = moves.into_iter().map(attempt).collect();
        for _ in (0..(16.0 * size).clamp(64.0, 1024.0) as u32).take_while(|_| !stop()) {
            attempts.retain_mut(|attempt| attempt.advance(&gap));
            let is_out = |attempt: &Attempt| {
                attempt.widest_gap >= self.margin() + ROOM
                    && self.pose_is_clear(attempt.poses[attempt.poses.len() - 1])
            };
            if let Some(index) = attempts.iter().position(is_out) {
                return Some(attempts.swap_remove(index).poses);
            }
        }
        None
    }
}

/// One way of trying to get out: equal steps that each turn as far to one side as they may.
struct Attempt {
    poses: Vec<Pose>,
    /// The step, in the robot's frame.
    step: Vector,
    sharpest: f64,
    turn: f64,
    widest_gap: f64,
}

impl Attempt {
    /// Takes one more step, if any keeps the gap. Beside a wall only the faintest turn does at
    /// first, since the tail swings out; but each allows a sharper one after it.
    fn advance(&mut self, gap: &dyn Fn(Pose) -> f64) -> bool {
        let from = self.poses[self.poses.len() - 1];
        let floor = self.widest_gap - if self.widest_gap > 0.0 { DIP } else { DEEP_DIP };
        let turns = std::iter::successors(Some(self.turn), |turn| Some(0.5 * turn));
        for turn in turns.take_while(|turn| turn.abs() > 1e-8).chain([0.0]) {
            let chord = Stance::from(Pose { yaw: from.yaw + 0.5 * turn, ..from }).turn(self.step);
            let to = Pose::at(from.position() + chord, from.yaw + turn);
            let reached = gap(to);
            let holds = |share| gap(Track::Straight.between(from, to, share)) >= floor;
            if reached.is_finite() && reached >= floor && [0.5, 0.25, 0.75].into_iter().all(holds) {
                self.poses.push(to);
                self.widest_gap = self.widest_gap.max(reached);
                self.turn =
                    (4.0 * turn.abs()).max(1e-6).min(self.sharpest.abs()).copysign(self.sharpest);
                return true;
            }
        }
        false
    }
}
