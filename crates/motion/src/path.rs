//! A list of poses, with the gear of each move.

use crate::{Gear, Interpolation, Move, PlanarPose, STILL, wrap_angle};

/// The most radians between two poses of a turn or an arc. It is under the drive's limit, and fine
/// enough for a picture or a controller to show the sweep.
const TURN_STEP: f64 = 0.25;

/// At least one pose, and the gear of each move from one to the next. Every move turns the short
/// way. Whoever makes a move states its gear; see [`Kinematics::classify`](crate::Kinematics) for
/// poses from outside.
#[derive(Clone, Debug, PartialEq)]
pub struct Path<P> {
    poses: Vec<P>,
    gears: Vec<Gear>,
    via: Vec<usize>,
}

impl<P: PlanarPose> Path<P> {
    /// Standing at `start`.
    pub fn new(start: P) -> Self {
        Self::with_capacity(start, 16)
    }

    /// As [`new`](Self::new), with memory for about `poses` poses.
    pub fn with_capacity(start: P, poses: usize) -> Self {
        let mut path = Self::from_parts(Vec::with_capacity(poses), Vec::with_capacity(poses));
        path.poses.push(start);
        path
    }

    pub(crate) fn from_parts(poses: Vec<P>, gears: Vec<Gear>) -> Self {
        Self { poses, gears, via: Vec::new() }
    }

    /// The poses.
    #[inline]
    pub fn poses(&self) -> &[P] {
        &self.poses
    }

    /// The poses, without their gears.
    pub fn into_poses(self) -> Vec<P> {
        self.poses
    }

    /// The gear of the move that leaves each pose but the last.
    #[inline]
    pub fn gears(&self) -> &[Gear] {
        &self.gears
    }

    /// The indices of the poses that have been [marked](Self::mark_via), in order.
    pub fn via(&self) -> &[usize] {
        &self.via
    }

    /// Where it begins.
    #[inline]
    pub fn first(&self) -> P {
        self.poses[0]
    }

    /// Where it ends.
    #[inline]
    pub fn last(&self) -> P {
        self.poses[self.poses.len() - 1]
    }

    /// Each move, with the pose at which it begins.
    #[inline]
    pub fn moves(&self) -> impl Iterator<Item = (P, Move<P>)> + Clone {
        let pairs = self.poses.windows(2).zip(&self.gears);
        pairs.map(|(pair, &gear)| (pair[0], Move { gear, to: pair[1].unwrapped_near(pair[0]) }))
    }

    /// The distance that the origin travels.
    pub fn length(&self) -> f64 {
        self.poses.windows(2).map(|pair| pair[0].chord_to(pair[1]).norm()).sum()
    }

    /// Notes that the last pose so far meets a via point.
    pub fn mark_via(&mut self) {
        self.via.push(self.poses.len() - 1);
    }

    /// Goes on through `poses`, all in one `gear`.
    #[inline]
    pub fn extend(&mut self, gear: Gear, poses: impl IntoIterator<Item = P>) {
        self.poses.extend(poses);
        self.gears.resize(self.poses.len() - 1, gear);
    }

    /// Turns on the spot by `angle`, anticlockwise, unless that is only rounding.
    #[inline]
    pub fn spin_by(&mut self, angle: f64) {
        let from = self.last();
        self.push(
            Move { gear: Gear::Spin, to: from.facing(from.yaw() + angle) },
            Interpolation::Linear,
            f64::INFINITY,
        );
    }

    /// Turns on the spot to `yaw`, the short way.
    #[inline]
    pub fn spin_to(&mut self, yaw: f64) {
        self.spin_by(wrap_angle(yaw - self.last().yaw()));
    }

    /// Makes a move of any length or turn, in equal steps that are at most `spacing` long and turn
    /// little. A move that goes nowhere is left out.
    #[inline]
    pub fn push(&mut self, Move { gear, to }: Move<P>, along: Interpolation, spacing: f64) {
        let from = self.last();
        let (chord, turn) = (from.chord_to(to).norm(), (to.yaw() - from.yaw()).abs());
        if chord <= STILL && turn <= STILL {
            return;
        }
        // An arc is longer than its chord by less than this.
        let is_curved = along == Interpolation::Arc && chord > spacing;
        let length = chord * if is_curved { 1.0 + 0.06 * turn * turn } else { 1.0 };
        let count = (length / spacing).max(turn / (TURN_STEP + STILL)) as u32 + 1;
        let share = f64::from(count).recip();
        let between = (1..count).map(|step| along.between(from, to, f64::from(step) * share));
        self.extend(if chord <= STILL { Gear::Spin } else { gear }, between.chain([to]));
    }

    /// Goes on along `rest`, which begins at this path's last pose.
    pub fn append(&mut self, rest: &Self) {
        self.via.extend(rest.via.iter().map(|index| index + self.gears.len()));
        self.poses.extend(&rest.poses[1..]);
        self.gears.extend(&rest.gears);
    }

    /// The part from the pose `first` to the pose `last`, without its marks.
    pub fn part(&self, first: usize, last: usize) -> Self {
        Self::from_parts(self.poses[first..=last].to_vec(), self.gears[first..last].to_vec())
    }

    /// With a turn on the spot from `yaw` before it, the short way.
    pub fn after_spin_from(&self, yaw: f64) -> Self {
        let mut path = Self::new(self.first().facing(yaw));
        path.spin_to(self.first().yaw());
        path.append(self);
        path
    }

    /// Without its turns on the spot at the start, at the end, or both.
    pub fn without_end_spins(self, [at_start, at_end]: [bool; 2]) -> Self {
        let spins = |gear: &&Gear| **gear == Gear::Spin;
        let trailing = if at_end { self.gears.iter().rev().take_while(spins).count() } else { 0 };
        let last = self.gears.len() - trailing;
        let first = if at_start { self.gears[..last].iter().take_while(spins).count() } else { 0 };
        if first + trailing == 0 { self } else { self.part(first, last) }
    }

    /// The same motion with poses added, so that none is more than `spacing` from the next.
    pub fn subdivided(&self, along: Interpolation, spacing: f64) -> Self {
        let mut result = Self::with_capacity(self.first(), self.poses.len());
        let mut via = self.via.iter().peekable();
        for (index, pose) in self.poses.iter().enumerate() {
            if let Some(before) = index.checked_sub(1) {
                let to = pose.unwrapped_near(result.last());
                result.push(Move { gear: self.gears[before], to }, along, spacing);
            }
            while via.next_if_eq(&&index).is_some() {
                result.mark_via();
            }
        }
        result
    }

    /// The same path in another frame.
    #[inline]
    pub fn map<Q>(self, convert: impl FnMut(P) -> Q) -> Path<Q> {
        Path {
            poses: self.poses.into_iter().map(convert).collect(),
            gears: self.gears,
            via: self.via,
        }
    }
}
