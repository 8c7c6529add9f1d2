//! The proof that all of a motion is clear.
//!
//! From a clear pose, a collision begins where a tip of the body meets an obstacle or an obstacle's
//! corner meets the outline. Each of those points follows a curve, in the other's frame, that is
//! within a known distance of its chord; the distance falls fourfold when the motion is halved.

use clearway_map::{Point, Pose, Vector, wrap_angle};

use super::{Body, Shape, Stance};

/// Motions longer than this many cells are halved before they are measured.
pub(super) const LONGEST: f64 = 32.0;
/// So are those whose curves stray further from their chords, in cells.
const LOOSEST: f64 = 1.0;

/// How the origin travels between two poses, while the yaw changes at a constant rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    /// In a straight line.
    Straight,
    /// On the arc whose direction turns with the yaw, as a differential drive does.
    Arc,
}

impl Track {
    /// `path` with its yaws changed by whole turns, so that each is nearest to the one before.
    pub fn unwrapped(path: &[Pose]) -> Vec<Pose> {
        let mut yaw = path.first().map_or(0.0, |first| first.yaw);
        let unwrapped = path.iter().map(|&pose| {
            yaw += wrap_angle(pose.yaw - yaw);
            Pose { yaw, ..pose }
        });
        unwrapped.collect()
    }

    /// The pose at `share` of the way from `a` to `b`. Yaws are taken as they are, not wrapped.
    #[inline]
    pub fn between(self, a: Pose, b: Pose, share: f64) -> Pose {
        let (turn, mut chord) = (b.yaw - a.yaw, b.position() - a.position());
        if self == Self::Arc && turn.abs() > 1e-9 && chord != Vector::zeros() {
            let stance = Stance::from(Pose { yaw: 0.5 * (share - 1.0) * turn, ..a });
            chord = stance.turn(chord) * ((0.5 * share * turn).sin() / (0.5 * turn).sin());
        } else {
            chord *= share;
        }
        Pose::at(a.position() + chord, a.yaw + share * turn)
    }

    /// The stances at the ends of `count` equal parts of the way from `a` to `b`, for estimates.
    #[inline]
    pub fn stances(self, a: Pose, b: Pose, count: u32) -> impl Iterator<Item = Stance> {
        let first = self.between(a, b, f64::from(count).recip());
        let by = Stance::from(Pose { yaw: first.yaw - a.yaw, ..a });
        let (mut stance, mut step) = (Stance::from(a), first.position() - a.position());
        (0..count).map(move |_| {
            stance = Stance { position: stance.position + step, forward: by.turn(stance.forward) };
            step = if self == Self::Arc { by.turn(step) } else { step };
            stance
        })
    }

    /// How far the origin can be from where the straight track has it, in a turn of up to π.
    #[inline]
    fn bulge(self, length: f64, turn: f64) -> f64 {
        if self == Self::Arc { length * turn * (0.126 + 0.015 * turn) } else { 0.0 }
    }
}

impl Body<'_> {
    /// Whether the body is clear all the way from `a` to `b`, both included, moving in a straight
    /// line and turning the short way.
    pub fn motion_is_clear(&self, a: Pose, b: Pose) -> bool {
        let b = Pose { yaw: a.yaw + wrap_angle(b.yaw - a.yaw), ..b };
        b.is_finite() && self.pose_is_clear(a) && self.sweep(Track::Straight, a, b, &mut |_| {})
    }

    /// Whether the body is clear along `track` from `a`, where it is known to be, to `b`. Yaws are
    /// taken as they are, not wrapped.
    ///
    /// `passed` gets the end of each stretch that is proved. Straight motions between those ends,
    /// and any further poses on the track, are then clear too.
    #[inline]
    pub fn sweep(&self, track: Track, a: Pose, b: Pose, passed: &mut impl FnMut(Pose)) -> bool {
        self.sweep_stances(track, (a, a.into()), (b, b.into()), passed)
    }

    fn sweep_stances(
        &self,
        track: Track,
        (a, from): (Pose, Stance),
        (b, to): (Pose, Stance),
        passed: &mut impl FnMut(Pose),
    ) -> bool {
        let (length, turn) = ((to.position - from.position).norm(), (b.yaw - a.yaw).abs());
        let (bulge, needed) = (track.bulge(length, turn), self.needed());
        let error = bulge + self.chord_error(length, turn, needed + LOOSEST);
        let is_clear = if turn <= 3.0 && self.rough_bound(from, to, length, turn) >= needed + bulge
        {
            true
        } else if length <= LONGEST && error <= LOOSEST {
            let enough = needed + error;
            let distance = self.chord_distance(from, to, enough + error, enough);
            if distance + error < needed {
                return false;
            }
            distance >= enough
        } else if self.world.frame().covers(to.to_grid(self.shape.tips[0])) {
            false
        } else {
            return false;
        };
        if is_clear && self.origin_passes(from.position, to.position, bulge) {
            passed(b);
            return true;
        }
        if error <= self.precision && (is_clear || length <= LONGEST) {
            return false;
        }
        let middle = track.between(a, b, 0.5);
        let middle = (middle, middle.into());
        self.sweep_stances(track, (a, from), middle, passed)
            && self.sweep_stances(track, middle, (b, to), passed)
    }

    /// A lower bound on the distance to obstacles during a straight motion, from circles round it.
    #[inline]
    pub(super) fn rough_bound(&self, from: Stance, to: Stance, length: f64, turn: f64) -> f64 {
        let Shape { hub, radius, .. } = *self.shape;
        let room = |a: Point, b: Point| self.room_at(a + (b - a) * 0.5);
        let (a, b) = (from.to_grid(hub.centre), to.to_grid(hub.centre));
        let swing = 0.125 * turn * turn * hub.centre.coords.abs().sum();
        (room(a, b) - 0.5 * (b - a).norm() - swing - hub.radius)
            .max(room(from.position, to.position) - 0.5 * length - radius)
    }

    /// How far, in a straight motion, a tip or a corner within `limit` can stray from its chord:
    /// an eighth of its greatest acceleration.
    #[inline]
    pub(super) fn chord_error(&self, length: f64, turn: f64, limit: f64) -> f64 {
        0.125 * turn * (turn * (self.shape.radius + limit + length) + 2.0 * length)
    }

    /// The least distance of any tip's or corner's chord, or `limit` if that is less. It is minus
    /// infinity if the body is seen to collide at `to`. Below `hopeless` it may stop looking.
    #[inline]
    pub(super) fn chord_distance(
        &self,
        from: Stance,
        to: Stance,
        limit: f64,
        hopeless: f64,
    ) -> f64 {
        let (Shape { outline, field, tips, bounds, hub, .. }, world) = (self.shape, self.world);
        let mut least = limit;
        for &tip in tips {
            let end = to.to_grid(tip);
            least = self.segment_distance(from.to_grid(tip), end, least);
            if least < hopeless {
                let cell = end.map(crate::exact::floor);
                let collides = world.field().obstacles().is_blocked(cell.x, cell.y);
                return if collides { f64::NEG_INFINITY } else { least };
            }
        }
        let hubs = [from.to_grid(hub.centre), to.to_grid(hub.centre)];
        let swing = (to.forward - from.forward).abs().sum() * hub.centre.coords.abs().sum();
        let (reach, half) = (hub.radius + least + 0.25 * swing, (hubs[1] - hubs[0]) * 0.5);
        let (middle, furthest) = (hubs[0] + half, (reach + half.norm()).powi(2));
        world.field().visit_corners_near(&hubs, reach, |corner| {
            if (corner - middle).norm_squared() > furthest {
                return;
            }
            let (a, b) = (from.to_body(corner), to.to_body(corner));
            let apart = (a.inf(&b) - bounds.1).sup(&(bounds.0 - a.sup(&b)));
            if apart.x >= least || apart.y >= least || least < 0.0 {
                return;
            }
            let half = (b - a) * 0.5;
            if field.distance(a + half) - field.error() - half.norm() < least {
                least = least.min(outline.distance_to_segment(a, b));
                if least == 0.0 && outline.contains(b) {
                    least = f64::NEG_INFINITY;
                }
            }
        });
        least
    }
}
