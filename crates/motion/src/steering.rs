//! The moves that a search may make with a drive, their costs, and how to join two poses.
//!
//! Yaws here are not wrapped. Between two poses the robot travels as its drive's
//! [`Interpolation`](crate::Interpolation) says.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::UnitComplex;

use crate::geometry::{angle_between, directions};
use crate::{Gear, Kinematics, Move, PlanarPose, STILL, Step, Vector, rotation, wrap_angle};

// Costs are lengths of forward travel. Those of turns and stops count in the robot's size.
/// A radian on the spot.
const SPIN_COST: f64 = 0.4;
/// Braking to rest and setting off again.
const STOP_COST: f64 = 1.0;
/// The share of that which is refunded at a path's end, where the robot stops anyway.
const FINAL_STOP_REFUND: f64 = 0.7;
/// A radian on a gentle arc, and how that grows with the arc's tightness, up to [`SPIN_COST`].
const BEND_COST: f64 = 0.1;
const TIGHTNESS_COST: f64 = 0.06;
/// A radian while sliding.
const SLIDING_TURN_COST: f64 = 0.2;
/// An arc that turns more radians than this within the robot's size is as slow as a stop.
const TIGHTEST_ARC: f64 = 6.0;
/// No link holds an arc that turns further: it would be a loop.
const WIDEST_ARC: f64 = 2.4;
/// A biarc whose ends face less than this much along its chord hides half a turn in a tiny arc.
const LEAST_BIARC_LEAD: f64 = 0.05;

// How far a search's primitives turn, in radians at its usual scale.
const GENTLE_TURN: f64 = 0.16;
const SHARP_TURN: f64 = 0.5;
const SHARPEST_PURSUIT: f64 = 1.0;
const SLIDING_TURN: f64 = 0.3;
const SPIN_TURN: f64 = 0.25;

/// The curvatures of nudges, in radians within the robot's size. The faintest eases a robot off a
/// wall that it stands along, where a sharper turn would swing its tail in.
const NUDGE_CURVATURES: [f64; 7] = [0.0, 0.06, -0.06, 0.4, -0.4, 3.0, -3.0];
const NUDGE_DIRECTIONS: u32 = 16;

/// Three moves that join two poses. Some may go nowhere.
pub type Link<P> = [Move<P>; 3];

/// A short move that a search may make from a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primitive {
    /// Its gear.
    pub gear: Gear,
    /// How far the origin moves.
    pub chord: Vector,
    /// How far the robot turns.
    pub turn: f64,
}

/// Where a search wants to go next, and how finely.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    /// The way to the point that it pursues.
    pub way: Vector,
    /// The turn that would bring a sliding robot evenly round to the goal's heading.
    pub turn: f64,
    /// The length of a move.
    pub step: f64,
    /// What the usual turns are scaled by.
    pub scale: f64,
    /// Whether obstacles are so near that gentle turns are needed in reverse too.
    pub is_tight: bool,
}

/// A way to edge out of a tight place, in many small steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nudge {
    /// Its gear.
    pub gear: Gear,
    /// The direction of travel in the robot's frame, or zero on the spot.
    pub along: Vector,
    /// The most that it turns for each unit of length that the body moves.
    pub curvature: f64,
}

/// A drive, with what it costs to move a robot of some size on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steering {
    /// The drive.
    pub kinematics: Kinematics,
    /// The length that turns and stops are measured by, in the poses' unit.
    pub size: f64,
    /// How many times as costly travel is in reverse as forwards.
    pub reverse_cost: f64,
    /// Whether moves are made backwards in time, as by a search from the goal. Their gears are
    /// those in which the robot will drive them.
    pub from_goal: bool,
}

impl Steering {
    /// 1 if a move in `gear` goes along the heading, and -1 if against it.
    #[inline]
    pub fn direction(&self, gear: Gear) -> f64 {
        if self.from_goal { -gear.sign() } else { gear.sign() }
    }

    /// The cost of turning a radian on the spot.
    #[inline]
    pub fn spin_cost(&self) -> f64 {
        SPIN_COST * self.size
    }

    /// The cost of a stop.
    #[inline]
    pub fn stop_cost(&self) -> f64 {
        if self.kinematics.slides() { 0.0 } else { STOP_COST * self.size }
    }

    /// The cost of a unit of travel in `gear`.
    #[inline]
    pub fn travel_cost(&self, gear: Gear) -> f64 {
        if gear == Gear::Reverse { self.reverse_cost } else { 1.0 }
    }

    /// The cost of a move in `gear` after one in `before`. `turn` is not negative.
    #[inline]
    pub fn cost(&self, [before, gear]: [Gear; 2], length: f64, turn: f64) -> f64 {
        if self.kinematics.slides() {
            return length + SLIDING_TURN_COST * self.size * turn;
        }
        let tightness = turn * self.size / length.max(STILL);
        let stops = before != Gear::Spin && (gear != before || tightness > TIGHTEST_ARC);
        length * self.travel_cost(gear)
            + self.size * turn * (BEND_COST + TIGHTNESS_COST * tightness).min(SPIN_COST)
            + if stops { self.stop_cost() } else { 0.0 }
    }

    /// The cost of `moves`, each with the pose at which it begins, between moves in the gears
    /// `around`. [`Gear::Spin`] there stands for an end of the path.
    #[inline]
    pub fn cost_of<P: PlanarPose>(
        &self,
        around: [Gear; 2],
        moves: impl Iterator<Item = (P, Move<P>)>,
    ) -> f64 {
        let (mut total, mut before) = (0.0, around[0]);
        for (from, Move { gear, to }) in moves {
            let (length, turn) = (from.chord_to(to).norm(), (to.yaw() - from.yaw()).abs());
            if length > STILL || turn > STILL {
                total += self.cost([before, gear], length, turn);
                before = gear;
            }
        }
        // A move's cost holds any stop before it, so only one after the last is left to count.
        let stop = self.stop_cost();
        match (before, around[1]) {
            (Gear::Spin, Gear::Spin) if total > stop => total - FINAL_STOP_REFUND * stop,
            (Gear::Spin, _) | (_, Gear::Spin) => total,
            (last, next) => total + if last == next { 0.0 } else { stop },
        }
    }

    /// Whether a sliding robot may make the move from `a` to `b`.
    #[inline]
    fn may_slide<P: PlanarPose>(&self, a: P, b: P) -> bool {
        let step = || if self.from_goal { Step::between(b, a) } else { Step::between(a, b) };
        self.kinematics.reverses || !step().has_rearward_speed()
    }

    /// Calls `offer` with each plain way from `a` to `b`, whatever is in the way.
    pub fn links<P: PlanarPose>(&self, a: P, b: P, mut offer: impl FnMut(Link<P>)) {
        let spin = |to: P| Move { gear: Gear::Spin, to };
        let (chord, end) = (a.chord_to(b), b.unwrapped_near(a));
        if a.is_at(b) {
            let long_way = end.facing(end.yaw() - TAU.copysign(end.yaw() - a.yaw()));
            offer([a, a, end].map(spin));
            return offer([a, a, long_way].map(spin));
        }
        if self.kinematics.slides() {
            // Turning on the way, after it, or before it.
            let yaws = [[a.yaw(), end.yaw()], [a.yaw(); 2], [end.yaw(); 2]];
            for [from, to] in yaws.map(|[first, last]| [a.facing(first), b.facing(last)]) {
                if self.may_slide(from, to) {
                    offer([spin(from), Move { gear: Gear::Forward, to }, spin(end)]);
                }
            }
            if self.kinematics.reverses {
                return;
            }
        }
        let bearing = chord.y.atan2(chord.x);
        for &gear in self.kinematics.gears() {
            let along = if self.direction(gear) > 0.0 { bearing } else { bearing + PI };
            // The yaw at one end of an arc mirrors that at the other about the chord.
            let (leaving, arriving) = (wrap_angle(along - a.yaw()), wrap_angle(b.yaw() - along));
            let by_arc = |first_spin: f64, turn: f64| {
                let to = b.facing(a.yaw() + first_spin + turn);
                [
                    spin(a.facing(a.yaw() + first_spin)),
                    Move { gear, to },
                    spin(b.unwrapped_near(to)),
                ]
            };
            offer(by_arc(leaving, 0.0));
            if 2.0 * leaving.abs() < WIDEST_ARC {
                offer(by_arc(0.0, 2.0 * leaving));
            }
            if 2.0 * arriving.abs() < WIDEST_ARC {
                offer(by_arc(wrap_angle(leaving - arriving), 2.0 * arriving));
            }
            if let Some([joint, end]) = biarc(a, b, self.direction(gear)) {
                offer([Move { gear, to: joint }, Move { gear, to: end }, spin(end)]);
            }
        }
    }

    /// Calls `offer` with the short moves worth trying from `pose`, whose rotation is `facing`.
    #[inline]
    pub fn primitives<P: PlanarPose>(
        &self,
        pose: P,
        facing: UnitComplex<f64>,
        Aim { way, turn, step, scale, is_tight }: Aim,
        mut offer: impl FnMut(Primitive),
    ) {
        let forward = facing * Vector::x();
        let spin = |turn| Primitive { gear: Gear::Spin, chord: Vector::zeros(), turn };
        if self.kinematics.slides() {
            let turns = [0.0, turn, SLIDING_TURN * scale, -SLIDING_TURN * scale];
            let pursuing = turns.map(|turn| (way.cap_magnitude(step), turn));
            let around = directions(8).map(|along| (facing * along * step, 0.0));
            for (chord, turn) in pursuing.into_iter().chain(around) {
                if self.may_slide(pose, P::at(pose.position() + chord, pose.yaw() + turn)) {
                    offer(Primitive { gear: Gear::Forward, chord, turn });
                }
            }
        }
        for &gear in self.kinematics.gears().iter().filter(|_| self.minds_heading()) {
            let along = forward * self.direction(gear);
            let bearing = angle_between(along, way);
            let pursuit = (2.0 * bearing * step / way.norm().max(step))
                .clamp(-SHARPEST_PURSUIT, SHARPEST_PURSUIT);
            let (gentle, sharp) = (GENTLE_TURN * scale, SHARP_TURN * scale);
            let turns = [pursuit, 0.0, sharp, -sharp, gentle, -gentle];
            let count = if gear == Gear::Forward || is_tight { 6 } else { 4 };
            for turn in turns.into_iter().take(count) {
                offer(Primitive { gear, chord: rotation(0.5 * turn) * along * step, turn });
            }
            if gear == Gear::Forward {
                offer(spin(bearing));
            }
        }
        offer(spin(SPIN_TURN * scale));
        offer(spin(-SPIN_TURN * scale));
    }

    /// Whether the robot's heading limits where it can go next.
    #[inline]
    pub fn minds_heading(&self) -> bool {
        self.kinematics != Kinematics::HOLONOMIC
    }

    /// How many radians the direction of travel may be off the heading, in each gear.
    pub fn slip_allowed(&self) -> f64 {
        match self.kinematics {
            Kinematics::HOLONOMIC => PI,
            sliding if sliding.slides() => FRAC_PI_2,
            _ => 0.0,
        }
    }

    /// The ways in which a robot that faces `yaw` can edge out of a tight place. Slides are in
    /// directions that include the map's axes, since walls mostly follow those.
    pub fn nudges(&self, yaw: f64) -> Vec<Nudge> {
        let mut nudges = Vec::new();
        if self.kinematics.slides() {
            let slides = directions(NUDGE_DIRECTIONS).map(|along| rotation(-yaw) * along);
            let allowed =
                slides.filter(|along| self.kinematics.reverses || along.x >= -0.1 * STILL);
            nudges.extend(allowed.map(|along| Nudge {
                gear: Gear::Forward,
                along,
                curvature: 0.0,
            }));
        }
        for curvature in NUDGE_CURVATURES.map(|turn| turn / self.size) {
            let rolling =
                |&gear: &Gear| Nudge { gear, along: Vector::x() * gear.sign(), curvature };
            nudges.extend(self.kinematics.gears().iter().map(rolling));
        }
        let spins = [1.0, -1.0].map(|side| side / self.size);
        nudges.extend(spins.map(|curvature| Nudge {
            gear: Gear::Spin,
            along: Vector::zeros(),
            curvature,
        }));
        nudges
    }
}

/// The joint and the end of two arcs that meet without a corner, and whose tangents are all of one
/// length. `direction` is 1 along the headings and -1 against them.
fn biarc<P: PlanarPose>(a: P, b: P, direction: f64) -> Option<[P; 2]> {
    let ([first, last], chord) = ([a, b].map(|pose| pose.heading() * direction), a.chord_to(b));
    let (lead, span) = (chord.dot(&(first + last)), chord.norm_squared());
    let tangent = span / (lead + (lead * lead + (first - last).norm_squared() * span).sqrt());
    let to_joint = (chord + (first - last) * tangent) * 0.5;
    let into = 2.0 * angle_between(first, to_joint);
    let out = 2.0 * angle_between(chord - to_joint, last);
    let is_sound = lead > LEAST_BIARC_LEAD * span.sqrt() && into.abs().max(out.abs()) < WIDEST_ARC;
    let joint = P::at(a.position() + to_joint, a.yaw() + into);
    is_sound.then(|| [joint, b.facing(a.yaw() + into + out)])
}
