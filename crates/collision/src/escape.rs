//! The rule for leaving a start that is not clear, and its proof.
//!
//! An escape never touches what it began clear of, and is never more than a millimetre closer to
//! anything than it has been. Where it begins in contact, the obstacles that it overlaps, the
//! keepout zones that it overlaps and all else are three *layers*, each held to the rule by itself;
//! otherwise an overlap would hide whatever else the robot ran into.

use std::borrow::Cow;

use clearway_esdf::World;
use clearway_map::{Cells, GridPose, Vector};
use clearway_motion::{Interpolation, PlanarPose};

use crate::Validator;
use crate::layers::{Kind, Layers};
use crate::penetration::shifted;
use crate::validator::HAIR;

/// The metres of clearance that an escape may give back. A differential drive beside a wall needs
/// that much to swing its tail.
const MOST_DIP: f64 = 1e-3;
/// The share of that which a turning move may use. A straight move needs none, but for rounding.
const TURNING_SHARE: f64 = 0.5;
const STRAIGHT_DIP: f64 = 1e-5;
/// The share that covers how the clearance can vary between two measurements of the proof.
const MEASURING_SHARE: f64 = 0.4;
/// Depths are measured to this share of the dip that a turn may use.
const DEPTH_PRECISION: f64 = 0.05;
/// Clearance beyond this many cells past the margin need not be kept.
const AMPLE: f64 = 1.0;
/// An escape goes at most so many bounding radii from its start, within these numbers of cells.
const FURTHEST_RADII: f64 = 8.0;
const FURTHEST: [f64; 2] = [32.0, 512.0];

/// How far out of each layer the robot has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress([Level; 3]);

impl Progress {
    /// How much further out the robot is than it was at `earlier`.
    pub fn gain_since(&self, earlier: &Self) -> Cells {
        let gain = |(now, then): (&Level, &Level)| {
            (now.distance - then.distance) + (then.depth - now.depth)
        };
        Cells(self.0.iter().zip(&earlier.0).map(gain).sum())
    }
}

/// The greatest distance that the core has had from a layer, and its least depth in it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Level {
    distance: f64,
    depth: f64,
}

struct Layer<'a> {
    world: Cow<'a, World>,
    /// Where the layer's grid lies on the map's.
    corner: Vector,
    /// The direction in which the core's depth in it is measured.
    way_off: Vector,
}

/// The rule for one start.
pub struct Escape<'a> {
    validator: Validator<'a>,
    start: GridPose,
    layers: Vec<Layer<'a>>,
    at_start: Progress,
    /// [`MOST_DIP`] in cells.
    most_dip: f64,
}

impl<'a> Escape<'a> {
    /// The rule for a robot at `start`. `None` if it overlaps an obstacle by more than `deepest`, or
    /// a keepout zone by more than that and its own bounding radius.
    pub fn new(validator: Validator<'a>, start: GridPose, Cells(deepest): Cells) -> Option<Self> {
        let (frame, footprint) = (validator.world.frame(), validator.footprint);
        let (size, most_dip) = (footprint.bounding_radius().0, frame.to_cells(MOST_DIP).0);
        let [short, long] = [frame.cols().min(frame.rows()), frame.cols() + frame.rows()];
        if 2.0 * validator.padding > short as f64 || footprint.enclosing.radius > long as f64 {
            return None;
        }
        // An origin that begins in the cells closed to it may cross them to get out.
        let binds_origin = validator.origin_passes(start.position, start.position, 0.0);
        let validator =
            Validator { binds_origin: binds_origin && validator.binds_origin, ..validator };
        let mut escape =
            Self { validator, start, layers: Vec::new(), at_start: Progress::default(), most_dip };
        if validator.core_distance(start, escape.ample()) > footprint.radius + 2.0 * HAIR {
            escape.add_layer(Cow::Borrowed(validator.world), Vector::zeros(), 0.0)?;
            return Some(escape);
        }
        // Far enough that the edge of a layer, which is an obstacle, is never near.
        let beyond = deepest.min(2.0 * size + FURTHEST[1]) + escape.ample() + 2.0;
        let layers = Layers::around(&validator, start, escape.furthest().0 + size + beyond, beyond);
        for (kind, deepest) in [
            (Kind::TouchedObstacle, deepest),
            (Kind::TouchedZone, deepest + size),
            (Kind::Untouched, 0.0),
        ] {
            if kind == Kind::Untouched || layers.has(kind) {
                escape.add_layer(Cow::Owned(layers.world_of(kind)?), layers.corner, deepest)?;
            }
        }
        Some(escape)
    }

    /// Adds a layer, unless the body overlaps it by more than `deepest`.
    fn add_layer(&mut self, world: Cow<'a, World>, corner: Vector, deepest: f64) -> Option<()> {
        let (bare, start) = (self.keeping(&world, 0.0), shifted(self.start, -corner));
        // Measuring a depth errs high, which must not refuse a start that is just on the limit.
        let spare = deepest - self.validator.footprint.radius + DEPTH_PRECISION * self.most_dip;
        let (level, way_off) = if bare.is_apart(start) {
            let distance = bare.core_distance(start, self.ample());
            (distance + spare >= 0.0).then_some((Level { distance, depth: 0.0 }, Vector::x()))?
        } else {
            let shift = (spare > 0.0).then(|| bare.way_off(start, spare))??;
            (Level { distance: 0.0, depth: shift.norm() }, shift.normalize())
        };
        self.at_start.0[self.layers.len()] = level;
        self.layers.push(Layer { world, corner, way_off });
        Some(())
    }

    /// A validator that keeps the core `distance` from the obstacles of `world`.
    fn keeping<'b>(&self, world: &'b World, distance: f64) -> Validator<'b>
    where
        'a: 'b,
    {
        Validator { world, padding: distance, binds_origin: false, ..self.validator }
    }

    fn ample(&self) -> f64 {
        self.validator.padding + AMPLE
    }

    /// How far from its start an escape may go.
    pub fn furthest(&self) -> Cells {
        Cells((FURTHEST_RADII * self.validator.reach().0).clamp(FURTHEST[0], FURTHEST[1]))
    }

    /// The progress of a robot that has not moved yet.
    pub fn at_start(&self) -> Progress {
        self.at_start
    }

    /// The progress after the straight move from `a` to `b`, if that is proved to come no closer
    /// than the rule allows to what the robot has reached at earlier poses. Yaws are not wrapped.
    pub fn advance(&self, mut progress: Progress, a: GridPose, b: GridPose) -> Option<Progress> {
        let (radius, turning_dip) =
            (self.validator.footprint.radius, TURNING_SHARE * self.most_dip);
        let swings = (b.yaw - a.yaw) * self.validator.footprint.core_reach != 0.0;
        let is_allowed = (b.position - self.start.position).norm() <= self.furthest().0
            && self.validator.origin_passes(a.position, b.position, 0.0);
        is_allowed.then_some(())?;
        for (layer, level) in self.layers.iter().zip(&mut progress.0) {
            let [a, b] = [a, b].map(|pose| shifted(pose, -layer.corner));
            let bare = self.keeping(&layer.world, 0.0);
            if level.depth > 0.0 {
                // If the core is clear all the way once shifted, it is never deeper than the shift.
                let deepest = level.depth + turning_dip;
                let [from, to] = [a, b].map(|pose| shifted(pose, layer.way_off * deepest));
                self.keeping(&layer.world, 2.0 * HAIR).motion_is_clear(from, to).then_some(())?;
                let precision = DEPTH_PRECISION * turning_dip;
                let depth = || bare.depth_along(b, layer.way_off, deepest, precision);
                level.depth = if bare.is_apart(b) { 0.0 } else { level.depth.min(depth()) };
            } else {
                let from_here = || bare.core_distance(a, level.distance) - STRAIGHT_DIP;
                let dipped = level.distance - turning_dip;
                let floor = if swings { dipped } else { dipped.max(from_here()) };
                // Half of any clearance that the body or its core has had is always kept.
                let touching = if level.distance > radius { radius } else { 0.0 };
                let floor = floor.max(touching.midpoint(level.distance));
                self.keeping(&layer.world, floor)
                    .sweep(Interpolation::Linear, a, b)
                    .then_some(())?;
            }
            level.distance = level.distance.max(bare.core_distance(b, self.ample()));
        }
        Some(progress)
    }

    /// Whether the motion through `poses`, from the start, keeps the rule at every instant.
    pub fn is_kept_by(&self, poses: &[GridPose], stop: &dyn Fn() -> bool) -> bool {
        let (mut progress, mut peaks) = (self.at_start, [0.0; 3]);
        poses.windows(2).all(|pair| {
            let (a, b) = (pair[0], pair[1].unwrapped_near(pair[0]));
            let mut layers = self.layers.iter().zip(&mut peaks);
            !stop()
                && self.advance(progress, a, b).map(|after| progress = after).is_some()
                && layers.all(|(layer, peak)| self.stays_near_peak(layer, peak, a, b))
        })
    }

    /// Whether the distance from `layer` stays within the rule of its `peak` so far, which may lie
    /// within a move. A distance changes no faster than the body moves, so measuring it at short
    /// enough strides bounds it from both sides.
    fn stays_near_peak(&self, layer: &Layer<'_>, peak: &mut f64, a: GridPose, b: GridPose) -> bool {
        let (bare, ample) = (self.keeping(&layer.world, 0.0), self.ample());
        let travel = a.chord_to(b).norm() + (b.yaw - a.yaw).abs() * bare.footprint.core_reach;
        let (stride, mut done) = (MEASURING_SHARE * self.most_dip, 0.0f64);
        loop {
            let share = if done < travel { done / travel } else { 1.0 };
            let pose = shifted(Interpolation::Linear.between(a, b, share), -layer.corner);
            let distance = bare.core_distance(pose, ample + AMPLE);
            *peak = peak.max(distance.min(ample));
            if *peak - distance > self.most_dip - stride || share == 1.0 {
                return *peak - distance <= self.most_dip - stride;
            }
            done += stride + (distance - ample).max(0.0);
        }
    }
}
