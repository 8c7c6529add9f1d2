//! The proof for a whole path, with its least clearance: branch and bound over its stretches.

use clearway_map::{Cells, GridIsometry, GridPoint, GridPose, Vector};
use clearway_motion::{Interpolation, PlanarPose};

use crate::Validator;
use crate::disc::{POINT, SNAP};
use crate::sweep::{Chord, LONGEST};

/// How far below the least distance found a bound may be and still end the work on its stretch.
const TOLERANCE: f64 = 0.35;
/// A stretch is measured as its chord only if it strays less than this many cells from that. A
/// polygon's is measured sooner, since its bounds from circles settle little near obstacles.
const LOOSEST_DISC: f64 = 0.1;
const LOOSEST_POLYGON: f64 = 2.0;
/// Only a stretch with less error than this, and a polygon's only if shorter than that, says where
/// the path is tightest.
const SHARP_ERROR: f64 = 0.1;
const SHARP_LENGTH: f64 = 8.0;
/// The first guess at the tightest pose looks at poses about this many cells apart.
const GUESS_SPACING: f64 = 6.0;
/// A polygon's clearance is measured up to this many metres.
const WIDEST_POLYGON: f64 = 1.0;
/// A disc's is measured up to this many cells short of the field's reach, where bounds are loose.
const REACH_RESERVE: f64 = 10.0;

/// The verdict on a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearance {
    /// Whether all of it is proved clear.
    pub is_clear: bool,
    /// A proved lower bound on the clearance beyond the margin. It is within half a cell of the
    /// truth up to a metre, and stops falling once the core meets an obstacle.
    pub least: Cells,
    /// Where the robot's origin is when the clearance is least.
    pub tightest: GridPoint,
}

impl Validator<'_> {
    /// Proves or refutes that the motion through `poses` is clear. There must be one at least, and
    /// none may be NaN.
    pub fn validate(&self, poses: impl IntoIterator<Item = GridPose>) -> Clearance {
        let widest = if self.footprint.is_disc() {
            self.world.field().reach() - REACH_RESERVE
        } else {
            self.world.frame().to_cells(WIDEST_POLYGON).0 + 1.0
        };
        self.measured_up_to(poses, widest.max(self.padding + 1.0))
    }

    /// Where the origin is when the robot collides on the way through `poses`, if it does. This is
    /// quicker than [`validate`](Self::validate).
    pub fn collision_along(&self, poses: impl IntoIterator<Item = GridPose>) -> Option<GridPoint> {
        let verdict = self.measured_up_to(poses, self.needed() + TOLERANCE);
        (!verdict.is_clear).then_some(verdict.tightest)
    }

    fn measured_up_to(&self, poses: impl IntoIterator<Item = GridPose>, limit: f64) -> Clearance {
        let mut poses: Vec<GridPose> = poses.into_iter().collect();
        if self.footprint.is_disc() {
            poses.dedup_by_key(|pose| pose.position);
        } else {
            for index in 1..poses.len() {
                poses[index] = poses[index].unwrapped_near(poses[index - 1]);
            }
        }
        let mut bounds = Bounds::new(self, &poses, limit);
        bounds.settle(&poses);
        let Bounds { lower, mut tightest, .. } = bounds;
        let mut is_clear = lower >= self.needed();
        // A point may touch, which a distance cannot tell from entering.
        if is_clear && (self.binds_origin || (self.footprint.is_disc() && lower <= POINT)) {
            let passes = |a: GridPose, b: GridPose| {
                self.origin_passes(a.position, b.position, 0.0)
                    && (lower > POINT || self.motion_is_clear(a, b))
            };
            let mut moves = poses.iter().zip(poses[1..].iter().chain(poses.last()));
            if let Some((_, end)) = moves.find(|(a, b)| !passes(**a, **b)) {
                (is_clear, tightest) = (false, end.position);
            }
        }
        let least = lower - self.padding;
        Clearance {
            is_clear,
            least: Cells(if is_clear { least.max(0.0) } else { least }),
            tightest,
        }
    }

    /// The straight motion from `a` to `b`.
    #[inline]
    fn chord(&self, a: GridPose, b: GridPose) -> Chord {
        let length = a.chord_to(b).norm();
        if self.footprint.is_disc() {
            let [from, to] = [a, b].map(|end| GridIsometry::facing(end.position, Vector::x()));
            Chord { from, to, length, turn: 0.0 }
        } else {
            Chord { from: a.isometry(), to: b.isometry(), length, turn: (b.yaw - a.yaw).abs() }
        }
    }

    /// How far any point of the core can stray, on the way through `poses`, from the straight motion
    /// between their ends.
    fn stray(&self, poses: &[GridPose]) -> f64 {
        let (a, b) = (poses[0], poses[poses.len() - 1]);
        let (mut shift, mut turn) = (0.0f64, 0.0f64);
        if self.footprint.is_disc() {
            let (chord, mut beyond) = (a.chord_to(b), 0.0f64);
            let length = chord.norm();
            let along = if length > 0.0 { chord / length } else { Vector::x() };
            let most = |a: f64, b: f64| if b > a { b } else { a };
            for &pose in poses {
                let offset = a.chord_to(pose);
                shift = most(shift, along.perp(&offset).abs());
                beyond = most(beyond, (along.dot(&offset) - 0.5 * length).abs());
            }
            shift = shift.powi(2) + (beyond - 0.5 * length).max(0.0).powi(2);
        } else {
            let step = ((poses.len() - 1) as f64).recip();
            for (index, pose) in poses.iter().enumerate() {
                let even = Interpolation::Linear.between(a, b, index as f64 * step);
                shift = shift.max(even.chord_to(*pose).norm_squared());
                turn = turn.max((pose.yaw - even.yaw).abs());
            }
        }
        shift.sqrt() + turn * self.footprint.core_reach
    }
}

/// What is known so far of the core's least distance to obstacles.
struct Bounds<'a> {
    validator: &'a Validator<'a>,
    longest_step: f64,
    loosest: f64,
    /// It comes at least this close, at `tightest`.
    upper: f64,
    tightest: GridPoint,
    /// It comes no closer on any stretch that is settled.
    lower: f64,
}

impl<'a> Bounds<'a> {
    /// Starts from a guess at the tightest pose, which lets bounds settle most of the rest.
    fn new(validator: &'a Validator<'a>, poses: &[GridPose], limit: f64) -> Self {
        let steps = poses.windows(2).map(|pair| pair[0].chord_to(pair[1]).norm_squared());
        let longest_step = steps.fold(0.0, |a, b| if b > a { b } else { a }).sqrt();
        let stride = (GUESS_SPACING / longest_step.max(0.5)) as usize + 1;
        let (first, last) = (poses[0], poses[poses.len() - 1]);
        let samples = poses.iter().step_by(stride).chain([&last]);
        let guesses = samples.map(|&pose| (validator.probed_distance(pose), pose));
        let (guess, tight) = guesses.fold((f64::MAX, first), |a, b| if b.0 < a.0 { b } else { a });
        let is_seen = guess < validator.world.field().reach();
        let upper = if is_seen { limit.min((guess + SNAP).max(0.0)) } else { limit };
        let loosest = if validator.footprint.is_disc() { LOOSEST_DISC } else { LOOSEST_POLYGON };
        let mut bounds = Self {
            validator,
            longest_step,
            loosest,
            upper,
            tightest: tight.position,
            lower: upper,
        };
        // The chords cannot see an obstacle that lies under a polygon from the first.
        for pose in [tight, first] {
            bounds.found(validator.core_distance(pose, bounds.upper), pose.position);
        }
        bounds
    }

    fn found(&mut self, distance: f64, at: GridPoint) {
        if distance < self.upper {
            (self.upper, self.tightest, self.lower) = (distance, at, self.lower.min(distance));
        }
    }

    /// A stretch with this lower bound needs no more work.
    fn enough(&self) -> f64 {
        let needed = self.validator.needed();
        (self.upper - TOLERANCE).max(if self.upper < needed { 0.0 } else { needed })
    }

    fn accepts(&mut self, bound: f64) -> bool {
        let is_enough = bound.max(0.0) >= self.enough();
        if is_enough {
            self.lower = self.lower.min(bound.max(0.0));
        }
        is_enough
    }

    fn settle(&mut self, poses: &[GridPose]) {
        let (a, b, half) = (poses[0], poses[poses.len() - 1], poses.len() / 2);
        if poses.len() <= 2 {
            return self.settle_move(a, b);
        }
        let Validator { world, footprint, .. } = self.validator;
        let spread = half as f64 * self.longest_step + footprint.core_reach;
        if self.accepts(world.field().lower_bound(poses[half].position) - spread) {
            return;
        }
        let is_short = a.chord_to(b).norm_squared() <= LONGEST * LONGEST;
        if !(is_short && self.measure(a, b, self.validator.stray(poses))) {
            self.settle(&poses[..=half]);
            self.settle(&poses[half..]);
        }
    }

    fn settle_move(&mut self, a: GridPose, b: GridPose) {
        if !self.measure(a, b, 0.0) {
            let middle = Interpolation::Linear.between(a, b, 0.5);
            self.settle_move(a, middle);
            self.settle_move(middle, b);
        }
    }

    /// Measures a straight motion that stands for poses up to `stray` from it. False if that
    /// settles nothing.
    fn measure(&mut self, a: GridPose, b: GridPose, stray: f64) -> bool {
        let (validator, chord) = (self.validator, self.validator.chord(a, b));
        let (field, is_disc) = (validator.world.field(), validator.footprint.is_disc());
        if !validator.is_on_map(&chord.to) {
            self.found(0.0, b.position);
        }
        if self.upper <= 0.0
            || self.accepts(validator.circle_bound(&chord) - stray)
            || (is_disc && self.accepts(field.chord_bound(a.position, b.position) - stray))
        {
            return true;
        }
        let error = stray + validator.chord_error(&chord, self.upper + self.loosest);
        if chord.length > LONGEST || error > self.loosest {
            return false;
        }
        let is_sharp = error <= SHARP_ERROR && (is_disc || chord.length <= SHARP_LENGTH);
        let (limit, middle) = (self.upper + error, a.position + a.chord_to(b) * 0.5);
        let (distance, at) = if is_disc {
            let nearest = field.obstacles().nearest(a.position, b.position, limit);
            nearest.map_or((limit, middle), |nearest| (nearest.distance, nearest.on_segment))
        } else {
            let hopeless = if is_sharp { f64::MIN_POSITIVE } else { self.enough() + error };
            (validator.chord_distance(&chord, limit, hopeless), middle)
        };
        if is_sharp || distance < 0.0 {
            self.found((distance + error).max(0.0), at);
        }
        // Rounding could keep a motion that just touches the margin undecided for ever.
        if is_sharp && error <= validator.precision {
            self.found((distance - error).max(0.0), self.tightest);
        }
        self.accepts(distance - error)
    }
}
