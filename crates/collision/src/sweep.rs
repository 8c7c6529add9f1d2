//! The proof that all of one motion is clear.
//!
//! From a clear pose, a collision begins where a vertex of the core meets an obstacle or an
//! obstacle's corner meets the outline. Each of those points follows a curve, in the other's frame,
//! that is within a known distance of its chord; the distance falls fourfold when the motion is
//! halved.

use clearway_esdf::floor;
use clearway_map::{GridIsometry, GridPoint, GridPose};
use clearway_motion::{Interpolation, PlanarPose};

use crate::disc::strip_is_clear;
use crate::footprint::Polygon;
use crate::{Footprint, Validator};

/// Motions longer than this many cells are halved before they are measured.
pub(crate) const LONGEST: f64 = 32.0;
/// So are those whose curves stray further from their chords, in cells.
const LOOSEST: f64 = 1.0;
/// The bounds from circles round the body hold for turns up to this many radians.
const WIDEST_TURN: f64 = 3.0;

/// A straight motion, as the proofs read it.
#[derive(Clone, Copy)]
pub(crate) struct Chord {
    pub from: GridIsometry,
    pub to: GridIsometry,
    pub length: f64,
    /// How far the robot turns, whichever way. It is 0 for a disc, to which that does not matter.
    pub turn: f64,
}

impl Validator<'_> {
    /// Whether the robot is clear all the way from `a` to `b`, both included, moving in a straight
    /// line and turning the short way.
    pub fn motion_is_clear(&self, a: GridPose, b: GridPose) -> bool {
        let b = b.unwrapped_near(a);
        (b.position.sum() + b.yaw).is_finite()
            && self.pose_is_clear(a)
            && self.sweep(Interpolation::Linear, a, b)
    }

    /// Whether the robot is clear from `a`, where it is known to be, to `b`. Yaws are taken as they
    /// are, not wrapped.
    #[inline]
    pub fn sweep(&self, along: Interpolation, a: GridPose, b: GridPose) -> bool {
        self.sweep_in_parts(along, a, b, &mut |_| {})
    }

    /// As [`sweep`](Self::sweep), and `passed` gets the end of each part that is proved. Straight
    /// motions between those ends, and any further poses on the way, are then clear too.
    #[inline]
    pub fn sweep_in_parts(
        &self,
        along: Interpolation,
        a: GridPose,
        b: GridPose,
        passed: &mut impl FnMut(GridPose),
    ) -> bool {
        match self.disc() {
            Some(disc) if along == Interpolation::Linear || a.yaw == b.yaw => {
                let is_clear = self.pose_is_clear(b)
                    && strip_is_clear(self.world.field(), a.position, b.position, disc.radius().0)
                    && self.origin_passes(a.position, b.position, 0.0);
                is_clear.then(|| passed(b)).is_some()
            }
            _ => self.sweep_halves(along, (a, a.isometry()), (b, b.isometry()), passed),
        }
    }

    fn sweep_halves(
        &self,
        along: Interpolation,
        (a, from): (GridPose, GridIsometry),
        (b, to): (GridPose, GridIsometry),
        passed: &mut impl FnMut(GridPose),
    ) -> bool {
        let (length, turn) = (a.chord_to(b).norm(), (b.yaw - a.yaw).abs());
        let (chord, bulge) = (Chord { from, to, length, turn }, along.bulge(length, turn));
        let needed = self.needed();
        let error = bulge + self.chord_error(&chord, needed + LOOSEST);
        let is_clear = if turn <= WIDEST_TURN && self.circle_bound(&chord) >= needed + bulge {
            true
        } else if length <= LONGEST && error <= LOOSEST {
            let enough = needed + error;
            let distance = self.chord_distance(&chord, enough + error, enough);
            if distance + error < needed {
                return false;
            }
            distance >= enough
        } else if self.is_on_map(&to) {
            false
        } else {
            return false;
        };
        if is_clear && self.origin_passes(a.position, b.position, bulge) {
            passed(b);
            return true;
        }
        if error <= self.precision && (is_clear || length <= LONGEST) {
            return false;
        }
        let middle = along.between(a, b, 0.5);
        let middle = (middle, middle.isometry());
        self.sweep_halves(along, (a, from), middle, passed)
            && self.sweep_halves(along, middle, (b, to), passed)
    }

    /// False for a robot that is surely off the map, and so needs no measuring.
    #[inline]
    pub(crate) fn is_on_map(&self, at: &GridIsometry) -> bool {
        self.world.frame().covers(at.to_grid(self.footprint.vertices[0]))
    }

    /// A lower bound on the core's distance to obstacles, from circles round it.
    #[inline]
    pub(crate) fn circle_bound(&self, &Chord { from, to, length, turn }: &Chord) -> f64 {
        let (Footprint { enclosing, core_reach, .. }, field) = (self.footprint, self.world.field());
        let halfway = |a: GridPoint, b: GridPoint| field.lower_bound(a + (b - a) * 0.5);
        let (a, b) = (from.to_grid(enclosing.centre), to.to_grid(enclosing.centre));
        let swing = 0.125 * turn * turn * enclosing.centre.coords.abs().sum();
        (halfway(a, b) - 0.5 * (b - a).norm() - swing - enclosing.radius)
            .max(halfway(from.position(), to.position()) - 0.5 * length - core_reach)
    }

    /// How far a vertex, or a corner within `limit`, can stray from its chord: an eighth of its
    /// greatest acceleration.
    #[inline]
    pub(crate) fn chord_error(&self, &Chord { length, turn, .. }: &Chord, limit: f64) -> f64 {
        0.125 * turn * (turn * (self.footprint.core_reach + limit + length) + 2.0 * length)
    }

    /// The least distance of any vertex's or corner's chord, or `limit` if that is less. It is minus
    /// infinity if the core is seen to collide at the end. Below `hopeless` it may stop looking.
    #[inline]
    pub(crate) fn chord_distance(&self, chord: &Chord, limit: f64, hopeless: f64) -> f64 {
        let (Chord { from, to, .. }, world) = (chord, self.world);
        let mut least = limit;
        for &vertex in &self.footprint.vertices {
            let end = to.to_grid(vertex);
            least = self.segment_distance(from.to_grid(vertex), end, least);
            if least < hopeless {
                let collides = world.field().obstacles().is_blocked(floor(end.x), floor(end.y));
                return if collides { f64::NEG_INFINITY } else { least };
            }
        }
        let Some(Polygon { outline, field, bounds }) = &self.footprint.polygon else {
            return least;
        };
        let enclosing = self.footprint.enclosing;
        let centres = [from.to_grid(enclosing.centre), to.to_grid(enclosing.centre)];
        let turn = (to.forward() - from.forward()).abs().sum();
        let swing = 0.25 * turn * enclosing.centre.coords.abs().sum();
        let (reach, half) = (enclosing.radius + least + swing, (centres[1] - centres[0]) * 0.5);
        let (middle, furthest) = (centres[0] + half, (reach + half.norm()).powi(2));
        world.field().visit_corners_near(&centres, reach, |corner| {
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
