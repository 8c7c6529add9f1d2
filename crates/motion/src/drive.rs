//! The one description of a drive.

use nalgebra::UnitComplex;
use serde::{Deserialize, Serialize};

use crate::{PlanarPose, Vector, rotation};

/// How a robot may move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Drive {
    /// Along its heading, forwards or backwards, and turning on the spot.
    #[default]
    Differential,
    /// In any direction, whichever way it faces.
    Omni,
}

impl Drive {
    /// Every one, with the name that users write.
    pub const ALL: [(Self, &str); 2] = [(Self::Differential, "differential"), (Self::Omni, "omni")];
}

/// A drive, and whether it may reverse. Every stage asks this what the robot can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinematics {
    /// The kind of drive.
    pub drive: Drive,
    /// Whether the robot may move with any speed to its rear.
    pub reverses: bool,
}

impl Kinematics {
    /// A robot that can make any motion.
    pub const HOLONOMIC: Self = Self { drive: Drive::Omni, reverses: true };

    /// Whether the robot can move sideways.
    #[inline]
    pub fn slides(self) -> bool {
        self.drive == Drive::Omni
    }

    /// The same drive, kept from reversing.
    pub fn forwards_only(self) -> Self {
        Self { reverses: false, ..self }
    }

    /// The gears in which it can travel, forwards first.
    #[inline]
    pub fn gears(self) -> &'static [Gear] {
        if self.reverses && !self.slides() {
            &[Gear::Forward, Gear::Reverse]
        } else {
            &[Gear::Forward]
        }
    }

    /// How it travels between two poses that a search has joined.
    #[inline]
    pub fn interpolation(self) -> Interpolation {
        if self.slides() { Interpolation::Linear } else { Interpolation::Arc }
    }
}

/// What kind of move the robot makes. It must come to rest to change from one to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gear {
    /// Travelling forwards. An omnidirectional drive is in this gear whichever way it slides.
    Forward,
    /// Travelling backwards.
    Reverse,
    /// Not travelling: turning on the spot, or at rest.
    Spin,
}

impl Gear {
    /// 1 forwards, -1 backwards, and 0 on the spot.
    #[inline]
    pub fn sign(self) -> f64 {
        match self {
            Self::Forward => 1.0,
            Self::Reverse => -1.0,
            Self::Spin => 0.0,
        }
    }
}

/// A move to a pose, from wherever the robot was before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move<P> {
    /// The gear that it is made in.
    pub gear: Gear,
    /// Where it ends. The yaw is not wrapped: it differs from the last by the turn that is made.
    pub to: P,
}

/// How the origin travels between two poses, while the yaw changes at a constant rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// In a straight line, as between the poses of a plan.
    Linear,
    /// On the arc whose direction turns with the yaw, as a differential drive does.
    Arc,
}

impl Interpolation {
    /// The pose at `share` of the way from `a` to `b`. Yaws are taken as they are, not wrapped.
    #[inline]
    pub fn between<P: PlanarPose>(self, a: P, b: P, share: f64) -> P {
        let (turn, mut chord) = (b.yaw() - a.yaw(), a.chord_to(b));
        if self == Self::Arc && turn.abs() > 1e-9 && chord != Vector::zeros() {
            let scale = (0.5 * share * turn).sin() / (0.5 * turn).sin();
            chord = rotation(0.5 * (share - 1.0) * turn) * chord * scale;
        } else {
            chord *= share;
        }
        P::at(a.position() + chord, a.yaw() + share * turn)
    }

    /// The position and rotation after each of `count` equal parts of the way from `a` to `b`.
    /// Rounding adds up along the way, so they serve estimates only.
    #[inline]
    pub fn samples<P: PlanarPose>(
        self,
        a: P,
        b: P,
        count: u32,
    ) -> impl Iterator<Item = (P::Position, UnitComplex<f64>)> {
        let first = self.between(a, b, f64::from(count).recip());
        let (turn, mut step) = (rotation(first.yaw() - a.yaw()), a.chord_to(first));
        let (mut position, mut facing) = (a.position(), rotation(a.yaw()));
        (0..count).map(move |_| {
            (position, facing) = (position + step, turn * facing);
            step = if self == Self::Arc { turn * step } else { step };
            (position, facing)
        })
    }

    /// An upper bound on how far the origin is from where a straight move would have it, over a
    /// chord of `length` and a `turn` of up to π.
    #[inline]
    pub fn bulge(self, length: f64, turn: f64) -> f64 {
        // The sagitta, `length / 2 * tan(turn / 4)`, is under this polynomial.
        if self == Self::Arc { length * turn * (0.126 + 0.015 * turn) } else { 0.0 }
    }
}
