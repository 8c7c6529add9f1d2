//! A path's runs, and the stops at their joints.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Gear, Path, PlanarPose, STILL, Vector, wrap_angle};

/// The cosine of 0.5 rad, the sharpest corner that a robot passes without stopping.
const CORNER_COSINE: f64 = 0.877_582_561_890_372_8;

/// A path that has one pose this many times in a row pauses there. Twice means nothing, since that
/// is how other planners join their legs.
pub const PAUSE: usize = 3;

/// Moves that the robot makes without coming to rest: in one gear, with no sharp corner, and, on
/// the spot, turning one way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// Their gear.
    pub gear: Gear,
    /// Their indices, which are those of the poses at which they begin.
    pub moves: Range<usize>,
}

/// Why the robot stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopKind {
    /// To turn on the spot, or to slide off in another direction.
    Turn,
    /// To change between forwards and backwards. It may turn on the spot there too.
    Reverse,
    /// For no other reason than that the path pauses there: see [`PAUSE`].
    Via,
}

/// A place on a path where the robot must be at rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stop {
    /// The index of the pose at which it comes to rest.
    pub index: usize,
    /// Why it does.
    pub kind: StopKind,
}

/// Whether the robot must stop between travelling in one direction and in another.
#[inline]
pub(crate) fn is_sharp_corner(before: Vector, after: Vector) -> bool {
    let dot = before.dot(&after);
    dot * dot.abs() < CORNER_COSINE.powi(2) * before.norm_squared() * after.norm_squared()
}

impl<P: PlanarPose> Path<P> {
    /// Its runs, in order. The robot is at rest between one and the next, and nowhere else on the
    /// way.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let (poses, gears, mut first) = (self.poses(), self.gears(), 0);
        std::iter::from_fn(move || {
            let gear = *gears.get(first)?;
            let goes_on = |&(three, &next): &(&[P], &Gear)| {
                let [a, b, c] = [three[0], three[1], three[2]];
                next == gear
                    && if gear == Gear::Spin {
                        wrap_angle(b.yaw() - a.yaw()) * wrap_angle(c.yaw() - b.yaw()) > 0.0
                    } else {
                        !is_sharp_corner(a.chord_to(b), b.chord_to(c))
                    }
            };
            let joints = poses[first..].windows(3).zip(&gears[first + 1..]);
            let moves = first..first + 1 + joints.take_while(goes_on).count();
            first = moves.end;
            Some(Run { gear, moves })
        })
    }

    /// Each place where the robot stops on the way, and each end at which it turns on the spot.
    pub fn stops(&self) -> Vec<Stop> {
        let (poses, mut stops) = (self.poses(), Vec::new());
        // The gear in which the robot last travelled, and where that ended.
        let (mut last_gear, mut index, mut has_turned) = (None, 0, false);
        for Run { gear, moves } in self.runs() {
            if gear == Gear::Spin {
                let turn = wrap_angle(poses[moves.start + 1].yaw() - poses[moves.start].yaw());
                has_turned |= moves.len() > 1 || turn.abs() > STILL;
                continue;
            }
            match last_gear {
                Some(last) if last != gear => stops.push(Stop { index, kind: StopKind::Reverse }),
                None if !has_turned => {}
                _ if !has_turned && moves.start > index => {
                    stops.push(Stop { index, kind: StopKind::Via });
                }
                _ => stops.push(Stop { index, kind: StopKind::Turn }),
            }
            (last_gear, index, has_turned) = (Some(gear), moves.end, false);
        }
        stops.extend(has_turned.then_some(Stop { index, kind: StopKind::Turn }));
        stops
    }
}

/// `poses` without the repeats that are too few to be a [`PAUSE`].
pub fn without_stray_repeats<P: PlanarPose>(poses: &[P]) -> Vec<P> {
    let is_same = |a: &P, b: &P| a.is_at(*b) && wrap_angle(b.yaw() - a.yaw()).abs() <= STILL;
    let kept =
        poses.chunk_by(is_same).flat_map(|same| if same.len() < PAUSE { &same[..1] } else { same });
    kept.copied().collect()
}
