//! Cutting a path into stretches, and joining their curves with turns on the spot.
//!
//! The path is cut where the robot reverses or doubles back, and at via points that have a yaw. Each
//! stretch becomes one curve, through any turns on the spot within it. One that cannot is cut in two
//! where it fails, and so keeps a stop only where it needs one.

use std::ops::Range;

use clearway_map::GridPose;
use clearway_motion::{Gear, Interpolation, Move, Path, PlanarPose, Step, wrap_angle};

use crate::curve::Curve;
use crate::reference::ReferencePath;
use crate::scale::Scale;
use crate::stretch::Stretch;
use crate::{Fixed, Smoother};

/// Stretches shorter than this many cells are too short for a curve.
const SHORTEST: f64 = 0.5;
/// Between two moves whose directions have a lower cosine the path doubles back.
const CUSP: f64 = -0.75;
/// How often a stretch is cut in two before it is left as it is.
const MOST_CUTS: u32 = 12;
/// A cut lies at least the robot's reach, or this share of the stretch, from its ends: cutting off
/// only a sliver would not change the curve.
const LEAST_CUT: f64 = 0.4;
/// The robot's reach counts as at least this many cells in that.
const LEAST_REACH: f64 = 3.0;
/// A turn on the spot under this many radians, beside an end of a stretch, is made on the curve.
const SMALL_TURN: f64 = 0.2;
/// A curve that fails within so many reaches of an end is tried again with other yaws there.
const NEAR_END: f64 = 2.0;
/// A robot that could slide faces along its curve if no move is further off its heading than this.
const FACES_ITS_WAY: f64 = 0.3;

/// A via point is passed on a curve if the path turns less than this many radians there. A sharper
/// curve swings wide by about a third of its turn times the unit, and must not do so on short legs.
const GENTLE_VIA: f64 = 0.8;

/// A smoothed path.
#[derive(Clone, Debug, PartialEq)]
pub struct Smoothed {
    /// It is clear, and has the input's via points.
    pub path: Path<GridPose>,
    /// Whether some of the input is left as it was, since no clear curve was found there in time.
    pub is_partial: bool,
    /// Whether some curve grazes an obstacle or cuts across soft costs.
    pub is_blemished: bool,
}

/// A path that is being smoothed.
struct Work<'a> {
    smoother: &'a Smoother<'a>,
    fixed: &'a Fixed,
    /// The input, its yaws not wrapped.
    poses: Vec<GridPose>,
    gears: &'a [Gear],
    /// The indices of the via points.
    via: &'a [usize],
    /// How many of them the result has passed.
    passed: usize,
    /// The result so far, once it has a pose, and its last yaw in the input's count of whole turns.
    out: Option<Path<GridPose>>,
    yaw: f64,
    /// About how many poses it will have.
    capacity: usize,
    is_partial: bool,
    is_blemished: bool,
}

/// The part of the input between two poses whose yaws are fixed, or the ends.
struct Section {
    poses: Range<usize>,
    /// The index of each move that is not a turn on the spot.
    travels: Vec<usize>,
    /// Whether the first and the last yaw may change.
    is_free: [bool; 2],
}

impl Smoother<'_> {
    /// Smooths `input`, along which the robot must be clear.
    pub fn smooth(&self, input: &Path<GridPose>, fixed: &Fixed) -> Smoothed {
        let mut poses = input.poses().to_vec();
        for index in 1..poses.len() {
            poses[index] = poses[index].unwrapped_near(poses[index - 1]);
        }
        let (gears, last, yaw) = (input.gears(), poses.len() - 1, poses[0].yaw);
        let mut work = Work {
            smoother: self,
            fixed,
            poses,
            gears,
            via: input.via(),
            passed: 0,
            out: None,
            yaw,
            capacity: (1.25 * input.length() / self.spacing.0) as usize + 2 * last + 32,
            is_partial: false,
            is_blemished: false,
        };
        let with_yaw = input.via().iter().zip(&fixed.via_yaws).filter(|(_, has_yaw)| **has_yaw);
        let ends = with_yaw.map(|(&index, _)| (index, true)).chain([(last, fixed.goal_yaw)]);
        let (mut first, mut has_yaw) = (0, fixed.start_yaw);
        for (end, ends_with_yaw) in ends {
            let travels = (first..end).filter(|&at| gears[at] != Gear::Spin).collect();
            work.section(&Section {
                poses: first..end,
                travels,
                is_free: [!has_yaw, !ends_with_yaw],
            });
            (first, has_yaw) = (end, true);
        }
        let Work { out, is_partial, is_blemished, .. } = work;
        Smoothed { path: out.expect("every section leaves a pose"), is_partial, is_blemished }
    }

    /// The length in cells that cuts are measured by.
    fn reach(&self) -> f64 {
        self.validator.footprint().bounding_radius().0.max(LEAST_REACH)
    }
}

impl Work<'_> {
    fn section(&mut self, section: &Section) {
        let Range { start, end } = section.poses;
        if !section.is_free[0] || (section.travels.is_empty() && section.is_free[1]) {
            self.spin_to(self.poses[start]);
        }
        let goes_on = |&a: &usize, &b: &usize| self.goes_on(a, b);
        let counts: Vec<usize> = section.travels.chunk_by(goes_on).map(<[usize]>::len).collect();
        let mut first = 0;
        for count in counts {
            self.stretch(section, first..first + count, 0);
            first += count;
        }
        if !section.is_free[1] {
            self.spin_to(self.poses[end]);
        }
        self.pass_via_up_to(end);
    }

    /// Whether one curve may stand for the move `a` and the next that travels, `b`.
    fn goes_on(&self, a: usize, b: usize) -> bool {
        let way = |at: usize| self.poses[at].chord_to(self.poses[at + 1]).normalize();
        let (cosine, next) = (way(a).dot(&way(b)), self.via.partition_point(|&via| via <= a));
        let is_via = self.via.get(next).is_some_and(|&via| via <= b);
        let may_be_cusp =
            self.fixed.shape || is_via || !self.smoother.validator.footprint().is_disc();
        if self.gears[a] != self.gears[b]
            || (may_be_cusp && cosine <= CUSP)
            || (is_via && self.fixed.via_stops)
        {
            return false;
        }
        !is_via || {
            let before = next.checked_sub(1).map_or(0, |at| self.via[at]);
            let after =
                self.via[next..].iter().copied().find(|&via| via > b).unwrap_or(self.gears.len());
            let leg = |far: usize| self.poses[b].chord_to(self.poses[far]).norm();
            let turn = cosine.min(1.0).acos();
            turn < GENTLE_VIA
                || turn * Scale::open_unit_of(self.smoother) < leg(before).min(leg(after))
        }
    }

    fn out(&mut self) -> &mut Path<GridPose> {
        self.out.as_mut().expect("the result begins with a turn to its first yaw")
    }

    /// Marks the via points up to the input's pose `index` as met by the result's last pose.
    fn pass_via_up_to(&mut self, index: usize) {
        while self.via.get(self.passed).is_some_and(|&next| next <= index) {
            self.passed += 1;
            self.out().mark_via();
        }
    }

    /// Turns on the spot to the yaw of `pose`: the way that the input does, unless any way is clear.
    fn spin_to(&mut self, pose: GridPose) {
        let turn = pose.yaw - std::mem::replace(&mut self.yaw, pose.yaw);
        let Some(out) = &mut self.out else {
            return self.out = Some(Path::with_capacity(pose, self.capacity));
        };
        let is_free = self.smoother.validator.guarded().turns_freely(pose.position);
        out.spin_by(if is_free { wrap_angle(turn) } else { turn });
    }

    /// Smooths some of the section's travels, which are in one gear.
    fn stretch(&mut self, section: &Section, travels: Range<usize>, cuts: u32) {
        let moves = &section.travels[travels.clone()];
        let (first, last, reach) = (moves[0], moves[moves.len() - 1] + 1, self.smoother.reach());
        let reference =
            ReferencePath::new(self.poses[first..=last].iter().map(|pose| pose.position).collect());
        let length = reference.length();
        if length >= SHORTEST && cuts <= MOST_CUTS && !(self.smoother.stop)() {
            let fault = match self.curve_for(section, &travels, &reference) {
                Ok(curve) => return self.take(curve, first, &reference),
                Err(fault) => fault
                    .clamp(reach.min(LEAST_CUT * length), length - reach.min(LEAST_CUT * length)),
            };
            // A turn on the spot is the best place to cut.
            let demerit = |&cut: &usize| {
                let turns = moves[cut] > moves[cut - 1] + 1;
                (reference.distances[moves[cut] - first] - fault).abs()
                    - if turns { reach } else { 0.0 }
            };
            if let Some(cut) = (1..moves.len()).min_by(|a, b| demerit(a).total_cmp(&demerit(b))) {
                // A polygon's path has its stops where it needs them, but a disc needs none.
                self.is_partial |= self.smoother.validator.footprint().is_disc();
                self.stretch(section, travels.start..travels.start + cut, cuts + 1);
                return self.stretch(section, travels.start + cut..travels.end, cuts + 1);
            }
        }
        let Smoother { kinematics, spacing, .. } = *self.smoother;
        self.is_partial |= length >= SHORTEST && moves.len() > 1;
        for &at in moves {
            self.spin_to(self.poses[at]);
            self.pass_via_up_to(at);
            let (gear, to) = (self.gears[at], self.poses[at + 1]);
            self.yaw = to.yaw;
            let to = to.unwrapped_near(self.out().last());
            self.out().push(Move { gear, to }, kinematics.interpolation(), spacing.0);
        }
    }

    /// Goes on along `curve`, which stands for the input from its pose `first` on.
    fn take(
        &mut self,
        Curve { poses, pins, is_blemished, .. }: Curve,
        first: usize,
        reference: &ReferencePath,
    ) {
        self.is_blemished |= is_blemished;
        let (gear, mut done) = (self.gears[first], 0);
        self.spin_to(poses[0]);
        self.pass_via_up_to(first);
        for (pin, station) in pins.into_iter().zip(&self.stations(first, reference)[1..]) {
            self.out().extend(gear, poses[done + 1..=pin].iter().copied());
            self.pass_via_up_to(first + reference.next_index(*station) - 1);
            done = pin;
        }
        self.out().extend(gear, poses[done + 1..].iter().copied());
        self.yaw = poses[poses.len() - 1].yaw;
    }

    /// How far along a stretch its ends and the via points between them lie.
    fn stations(&self, first: usize, reference: &ReferencePath) -> Vec<f64> {
        let ahead = &self.via[self.via.partition_point(|&via| via < first)..];
        let within = ahead.iter().map_while(|via| reference.distances.get(via - first));
        let mut stations: Vec<f64> =
            [0.0].iter().chain(within).copied().chain([reference.length()]).collect();
        stations.dedup();
        stations
    }

    /// One clear curve for the travels, or how far along it fails. The yaws at its ends are in the
    /// input's count of whole turns.
    fn curve_for(
        &self,
        section: &Section,
        travels: &Range<usize>,
        reference: &ReferencePath,
    ) -> Result<Curve, f64> {
        let (smoother, moves) = (self.smoother, &section.travels[travels.clone()]);
        let (first, last) = (moves[0], moves[moves.len() - 1] + 1);
        let (ends, length) = ([self.poses[first], self.poses[last]], reference.length());
        let direction = self.direction(moves);
        let is_free = [
            section.is_free[0] && travels.start == 0,
            section.is_free[1] && travels.end == section.travels.len(),
        ];
        // The yaws before and after any turn on the spot beside each end.
        let next = section.travels.get(travels.end).map_or(section.poses.end, |&at| at);
        let beyond = [self.yaw, self.poses[next].yaw];
        let eased = [0, 1].map(|end| {
            let is_small = (beyond[end] - ends[end].yaw).abs() < SMALL_TURN;
            (!is_free[end] && (is_small || direction.is_none())).then_some(beyond[end])
        });
        let stations = self.stations(first, reference);
        let attempt = |yaws, handy_yaws| -> Result<Curve, f64> {
            let poses = &self.poses[first..=last];
            let mut curve = Stretch {
                smoother,
                poses,
                reference,
                stations: &stations,
                direction,
                keeps_shape: self.fixed.shape,
                yaws,
                handy_yaws,
            }
            .curve()?;
            for (end, index, distance) in [(0, 0, 0.0), (1, curve.poses.len() - 1, length)] {
                let pose = &mut curve.poses[index];
                *pose = if direction.is_some() { pose.unwrapped_near(ends[end]) } else { *pose };
                // The turn on the spot that joins the curve to the input must not collide or graze.
                let wary = Some(smoother.wary()).filter(|wary| wary.pose_is_clear(ends[end]));
                let validator = wary.unwrap_or(smoother.validator.guarded());
                let joins = || {
                    validator.turns_freely(pose.position)
                        || validator.sweep(Interpolation::Linear, ends[end], *pose)
                };
                (is_free[end] || joins()).then_some(()).ok_or(distance)?;
            }
            Ok(curve)
        };
        // A disc can turn on the spot anywhere, and a polygon where the input does.
        if smoother.validator.footprint().is_disc() && direction.is_some() {
            let handy = [0, 1].map(|end| (!is_free[end]).then_some(beyond[end]));
            return attempt([None; 2], handy).or_else(|_| attempt([None; 2], [None; 2]));
        }
        let surest = ends.map(|end| Some(end.yaw));
        match attempt(eased, [None; 2]) {
            Err(fault)
                if eased != surest && fault.min(length - fault) < NEAR_END * smoother.reach() =>
            {
                attempt(surest, [None; 2])
            }
            tried => tried,
        }
    }

    /// As [`Stretch::direction`], for `moves`.
    fn direction(&self, moves: &[usize]) -> Option<f64> {
        let kinematics = self.smoother.kinematics;
        let faces_its_way = |&at: &usize| {
            let step = Step::between(self.poses[at], self.poses[at + 1]);
            step.aside.abs() <= FACES_ITS_WAY * step.ahead
        };
        // Free yaws could easily turn a robot that may not reverse to face away from its path.
        let is_tangent =
            !kinematics.slides() || (!kinematics.reverses && moves.iter().all(faces_its_way));
        is_tangent.then(|| self.gears[moves[0]].sign())
    }
}
