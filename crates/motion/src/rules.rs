//! Whether a motion obeys a drive.

use std::fmt;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use crate::simd::{simd_level, sin_cos, wrapped};
use crate::{Gear, Kinematics, Path, PlanarPose, Pose, STILL};

/// A straight move stands for a piece of a curve, so it may be this many radians off the mean
/// heading, and this many metres to its side.
const MOST_SLIP: f64 = 0.05;
const MOST_DRIFT: f64 = 0.01;
/// The most radians that one such move may turn.
const MOST_TURN: f64 = 0.3;
/// The share of those limits that curves are cut up for. The rest allows for rounding.
const HEADROOM: f64 = 0.9;
/// Moves are classified this many at a time, in a loop that the compiler vectorises.
const BLOCK: usize = 32;

/// One move, measured along and across the mean of its two headings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// How far it goes forwards.
    pub ahead: f64,
    /// How far it goes to the left.
    pub aside: f64,
    /// How far it turns anticlockwise, the short way.
    pub turn: f64,
}

impl Step {
    /// The move from `a` to `b`.
    #[inline(always)]
    pub fn between<P: PlanarPose>(a: P, b: P) -> Self {
        let (chord, turn) = (a.chord_to(b), wrapped(b.yaw() - a.yaw()));
        let (sin, cos) = sin_cos(a.yaw() + 0.5 * turn);
        Self { ahead: cos * chord.x + sin * chord.y, aside: cos * chord.y - sin * chord.x, turn }
    }

    /// Whether the robot has any speed to its rear at some moment of it.
    #[inline(always)]
    pub fn has_rearward_speed(self) -> bool {
        let (sin, cos) = sin_cos(0.5 * self.turn);
        self.ahead * cos - (self.aside * sin).abs() < -STILL
    }
}

/// A rule of a drive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Only an omnidirectional drive moves sideways.
    NoSideslip,
    /// A straight move may stand for a short piece of a bend only.
    GentleTurns,
    /// The drive has been told not to reverse.
    NoReversing,
}

/// What a move that breaks the rule does.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSideslip => f.write_str("slides sideways"),
            Self::GentleTurns => write!(f, "turns over {MOST_TURN} rad in one straight move"),
            Self::NoReversing => f.write_str("reverses"),
        }
    }
}

/// The first move of a path that the drive cannot make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    /// The index of the pose at which the move begins.
    pub index: usize,
    /// The rule that it breaks.
    pub rule: Rule,
}

/// A move's gear and the rules that it breaks, as bits: the compiler cannot vectorise enums.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Class(u8);

impl Class {
    const TRAVELS: u8 = 1;
    const BACKWARDS: u8 = 2;
    const BROKEN: [(u8, Rule); 3] =
        [(4, Rule::NoSideslip), (8, Rule::GentleTurns), (16, Rule::NoReversing)];

    #[inline(always)]
    #[expect(clippy::neg_cmp_op_on_partial_ord, reason = "NaN must break the rules")]
    #[expect(clippy::needless_bitwise_bool, reason = "the lazy operators would branch")]
    fn of(kinematics: Kinematics, step: Step) -> Self {
        let length = (step.ahead * step.ahead + step.aside * step.aside).sqrt();
        let bit = |bit: u8, is_set: bool| bit * u8::from(is_set);
        let [(sideslip, _), (sharp, _), (reversing, _)] = Self::BROKEN;
        let flags = if kinematics.slides() {
            bit(reversing, !kinematics.reverses && step.has_rearward_speed())
        } else {
            let (aside, backwards) = (step.aside.abs() - STILL, step.ahead < 0.0);
            bit(Self::BACKWARDS, backwards)
                | bit(sideslip, !(aside <= MOST_SLIP * length) | (aside > MOST_DRIFT))
                | bit(sharp, step.turn.abs() > MOST_TURN)
                | bit(reversing, !kinematics.reverses & backwards)
        };
        Self(bit(Self::TRAVELS | flags, !(length <= STILL)))
    }

    #[inline(always)]
    fn gear(self) -> Gear {
        match self.0 & (Self::TRAVELS | Self::BACKWARDS) {
            0 => Gear::Spin,
            Self::TRAVELS => Gear::Forward,
            _ => Gear::Reverse,
        }
    }

    fn broken_rule(self) -> Option<Rule> {
        Self::BROKEN.into_iter().find(|(bit, _)| self.0 & bit != 0).map(|(_, rule)| rule)
    }
}

impl Kinematics {
    /// Works out the gear of each move of a path from outside, and finds the first move that the
    /// drive cannot make. `poses` must not be empty.
    pub fn classify(self, poses: Vec<Pose>) -> (Path<Pose>, Option<Violation>) {
        let mut gears = Vec::with_capacity(poses.len());
        let violation = dispatch!(simd_level(), simd => classify(simd, self, &poses, &mut gears));
        (Path::from_parts(poses, gears), violation)
    }

    /// Into how many equal steps a smooth curve must be cut for the straight moves between their
    /// ends to obey the drive. It is `metres` long at most, and turns `turn` at most.
    #[inline]
    pub fn steps_for_curve(self, metres: f64, turn: f64) -> u32 {
        let steps = if self.slides() {
            turn / (HEADROOM * MOST_TURN)
        } else {
            // A chord is within half of the curve's turning of the mean of its end tangents.
            let slip = 0.5 * turn / HEADROOM;
            (slip / MOST_SLIP).max((metres * slip / MOST_DRIFT).sqrt())
        };
        (steps as u32).saturating_add(1)
    }
}

#[simd]
fn classify<S: Simd>(
    _: S,
    kinematics: Kinematics,
    poses: &[Pose],
    gears: &mut Vec<Gear>,
) -> Option<Violation> {
    let mut violation = None;
    for (from, to) in poses.chunks(BLOCK).zip(poses[1..].chunks(BLOCK)) {
        let mut classes = [Class(0); BLOCK];
        for ((class, &a), &b) in classes.iter_mut().zip(from).zip(to) {
            *class = Class::of(kinematics, Step::between(a, b));
        }
        let together = Class(classes.iter().fold(0, |bits, class| bits | class.0));
        if violation.is_none() && together.broken_rule().is_some() {
            let mut rules = (gears.len()..).zip(classes.map(Class::broken_rule));
            violation = rules.find_map(|(index, rule)| Some(Violation { index, rule: rule? }));
        }
        gears.extend(classes[..to.len()].iter().map(|class| class.gear()));
    }
    violation
}
