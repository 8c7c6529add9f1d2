//! Finding where a curve is not good enough. Places are distances along the reference path.

use clearway_collision::{Disc, ESTIMATE_ERROR, Validator};
use clearway_map::{GridPose, Vector};
use clearway_motion::Step;

use crate::Smoother;
use crate::curve::Curve;
use crate::reference::ReferencePath;
use crate::scale::{Probe, Scale};

/// A disc grazes where it has under this share of the clearance that a step aside would give it...
const GRAZE_SHARE: f64 = 0.28;
/// ...and lacks at least this many cells for that, which the field can tell.
const LEAST_GRAZE: f64 = 0.25;
/// A disc under this many cells in radius is measured exactly, between its poses too.
const SMALL: f64 = 1.5;
/// Beside an end that has little clearance, no more than its own is expected. That grows so fast.
const GRAZE_RAMP: f64 = 0.8;
/// A jog turns at least this many radians each way, over so many chords.
const JOG: f64 = 0.2;
const JOG_SAMPLES: usize = 5;
/// How much more, from 0 to 1, the ground under the curve may cost than under the path beside it.
const COST_SLACK: f64 = 0.15;
/// Where the path enters a zone too, the curve may do so up to this many tenths of the unit earlier.
const EARLY_ENTRY: i32 = 3;

/// What is wrong with one curve.
#[derive(Default)]
pub(crate) struct Defects {
    /// Where the robot cannot follow it: it collides, or backs where it may not.
    pub faults: Vec<f64>,
    /// Where it is clear, but needlessly close to an obstacle.
    pub grazes: Vec<f64>,
    /// Where it cuts across soft costs.
    pub shortcuts: Vec<f64>,
    /// Whether the input, with its stops, is the better path. A disc's is taut, and never is.
    pub is_worse: bool,
}

impl Defects {
    pub(crate) fn of(
        smoother: &Smoother<'_>,
        validator: Validator<'_>,
        input: &[GridPose],
        reference: &ReferencePath,
        scale: &Scale,
        curve: &Curve,
    ) -> Self {
        let (poses, mut defects) = (&curve.poses, Self::default());
        if smoother.kinematics.slides() && !smoother.kinematics.reverses {
            let backs = |at: &usize| Step::between(poses[at - 1], poses[*at]).has_rearward_speed();
            defects.faults.extend((1..poses.len()).find(backs).map(|at| curve.distance_of(at)));
        }
        if let Some(disc) = validator.disc() {
            defects.walk(disc, scale, curve, smoother.spacing.0);
        } else {
            defects.sweep(smoother.wary(), validator, input, reference, curve);
        }
        if defects.faults.is_empty() && validator.world().has_costs() && smoother.weights.cost > 0.0
        {
            defects.shortcuts.extend(shortcuts(validator, reference, scale, curve));
            defects.is_worse |= !(defects.shortcuts.is_empty() || validator.footprint().is_disc());
        }
        defects
    }

    /// Finds where a polygon collides or grazes.
    fn sweep(
        &mut self,
        wary: Validator<'_>,
        validator: Validator<'_>,
        input: &[GridPose],
        reference: &ReferencePath,
        curve: &Curve,
    ) {
        let place = |validator: Validator<'_>| {
            let point = validator.collision_along(curve.poses.iter().copied())?;
            let away = |index: &usize| (curve.poses[*index].position - point).norm_squared();
            (0..curve.poses.len())
                .min_by(|a, b| away(a).total_cmp(&away(b)))
                .map(|index| curve.distance_of(index))
        };
        let can_be_wary =
            [input[0], input[input.len() - 1]].iter().all(|&end| wary.pose_is_clear(end));
        let Some(tight) = place(if can_be_wary { wary } else { validator }) else { return };
        self.faults.extend(if can_be_wary { place(validator) } else { Some(tight) });
        if self.faults.is_empty() {
            let [first, last] =
                [-1.0, 1.0].map(|side| reference.next_index(tight + side * validator.reach().0));
            let beside = &input[first.saturating_sub(1)..input.len().min(last + 1)];
            self.is_worse = wary.collision_along(beside.iter().copied()).is_none();
            self.grazes.push(tight);
        }
    }

    /// Finds every place where a disc collides, or is close to an obstacle that it could keep from.
    fn walk(&mut self, disc: Disc<'_>, scale: &Scale, curve: &Curve, spacing: f64) {
        let (mut index, per_spacing, radius) = (0, spacing.recip(), disc.radius().0);
        // A curve that has been stiffened gets no benefit of the doubt, since there is a sound one already.
        let error = if radius < SMALL || !scale.stiffenings.is_empty() { 0.0 } else { LEAST_GRAZE };
        while let Some([from, to, ..]) = curve.poses.get(index..) {
            let (mut at, mut clearance) = (from.position, disc.estimate(from.position).0);
            let sure = clearance - ESTIMATE_ERROR - spacing;
            if sure < 0.0 && !disc.segment_is_clear(at, to.position) {
                self.faults.push(curve.distance_of(index));
                index += 1;
                continue;
            }
            let closest =
                || disc.world().field().obstacles().nearest(at, to.position, radius + clearance);
            if let Some(nearest) = (sure < 0.0 && radius < SMALL).then(closest).flatten() {
                (at, clearance) = (nearest.on_segment, nearest.distance - radius);
            }
            let spare = clearance - GRAZE_SHARE * scale.clearance;
            if spare < 0.0 {
                let distance = curve.distance_of(index);
                let preferred = scale.near_ends(distance, GRAZE_RAMP);
                let lacks = |wanted: f64| clearance + error < GRAZE_SHARE * wanted;
                if lacks(preferred) && lacks(Probe::at(disc, at, preferred).attainable) {
                    self.grazes.push(distance);
                }
            }
            // The clearance changes no faster than the disc moves.
            index += 1 + (spare.max(0.5 * clearance).min(sure) * per_spacing) as usize;
        }
    }
}

/// Where `curve` cuts across soft costs that the reference path keeps off.
fn shortcuts(
    validator: Validator<'_>,
    reference: &ReferencePath,
    scale: &Scale,
    curve: &Curve,
) -> impl Iterator<Item = f64> {
    let world = validator.world();
    let costs = curve.poses.iter().map(|pose| world.cost_at(pose.position) - COST_SLACK);
    costs.enumerate().filter(|&(_, cost)| cost > 0.0).filter_map(|(index, cost)| {
        let distance = curve.distance_of(index);
        let beside = |step: i32| reference.at(distance + 0.1 * scale.open_unit() * f64::from(step));
        let mut steps = (0..=EARLY_ENTRY).flat_map(|step| [step, -step]);
        steps.all(|step| cost > world.cost_at(beside(step))).then_some(distance)
    })
}

/// Where `curve` turns one way and back within `length`.
pub(crate) fn jogs(curve: &Curve, length: f64) -> Vec<f64> {
    let (mut places, mut turns, mut count) = (Vec::new(), [0.0f64; JOG_SAMPLES], 0);
    let (mut from, mut before) = (curve.poses[0].position, Vector::zeros());
    let least = (length / (JOG_SAMPLES + 1) as f64).powi(2);
    for (index, pose) in curve.poses.iter().enumerate() {
        let chord = pose.position - from;
        if chord.norm_squared() < least {
            continue;
        }
        // The tangent of a small turn stands for it.
        let turn = before.perp(&chord) / before.dot(&chord).max(least);
        (turns[count % JOG_SAMPLES], count, from, before) = (turn, count + 1, pose.position, chord);
        if turn != 0.0
            && turns.iter().map(|turn| turn.abs()).sum::<f64>() - turns.iter().sum::<f64>().abs()
                > 2.0 * JOG
        {
            places.push(curve.distance_of(index) - 0.5 * length);
        }
    }
    places
}
