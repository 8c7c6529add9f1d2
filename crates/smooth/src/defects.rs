//! Finding where a curve is not good enough. Places are distances along the reference path.

use clearway_collision::{Disc, Validator};
use clearway_map::GridPoint;
use clearway_motion::Step;

use crate::Smoother;
use crate::curve::Curve;
use crate::reference::ReferencePath;
use crate::scale::{Probe, Scale};

/// A disc grazes where it has under this share of the clearance that a step aside would give it...
const GRAZE_SHARE: f64 = 0.35;
/// ...and lacks at least this many cells for that, which the field can tell.
const LEAST_GRAZE: f64 = 0.2;
/// How much more, from 0 to 1, the ground under the curve may cost than under the path beside it.
const COST_SLACK: f64 = 0.15;
/// Where the path enters a zone too, the curve may do so up to this many tenths of the unit earlier.
const EARLY_ENTRY: i32 = 3;
/// A curve is searched for collisions this many poses at a time.
const PART: usize = 16;

/// Where the robot cannot follow `curve`: it collides, or backs where it may not.
pub(crate) fn faults(smoother: &Smoother<'_>, validator: Validator<'_>, curve: &Curve) -> Vec<f64> {
    let (poses, mut places) = (&curve.poses, Vec::new());
    if smoother.kinematics.slides() && !smoother.kinematics.reverses {
        let backs = |at: &usize| Step::between(poses[at - 1], poses[*at]).has_rearward_speed();
        places.extend((1..poses.len()).find(backs).map(|at| curve.distance_of(at)));
    }
    let Some(point) = validator.collision_along(poses.iter().copied()) else { return places };
    let nearest = |within: std::ops::Range<usize>, point: GridPoint| {
        let away = |index: &usize| (poses[*index].position - point).norm_squared();
        within.min_by(|a, b| away(a).total_cmp(&away(b))).map(|index| curve.distance_of(index))
    };
    places.extend(nearest(0..poses.len(), point));
    // A disc's curve is mended everywhere at once. A polygon's is cut at one place.
    for first in (0..poses.len()).step_by(PART).filter(|_| validator.footprint().is_disc()) {
        let part = first..poses.len().min(first + PART + 1);
        let found = validator.collision_along(poses[part.clone()].iter().copied());
        places.extend(found.and_then(|point| nearest(part, point)));
    }
    places
}

/// Where `curve` takes a disc close to an obstacle, although it could keep away.
pub(crate) fn grazes(disc: Disc<'_>, scale: &Scale, curve: &Curve, spacing: f64) -> Vec<f64> {
    let (mut places, mut index) = (Vec::new(), 0);
    while let Some(pose) = curve.poses.get(index) {
        let clearance = disc.estimate(pose.position).0;
        let spare = clearance - GRAZE_SHARE * scale.clearance;
        if spare < 0.0 {
            let distance = curve.distance_of(index);
            let preferred = scale.clearance.min(scale.near_ends(distance));
            let wanted = || GRAZE_SHARE * Probe::at(disc, pose.position, preferred).attainable;
            if clearance + LEAST_GRAZE < GRAZE_SHARE * preferred
                && clearance + LEAST_GRAZE < wanted()
            {
                places.push(distance);
            }
        }
        // The clearance changes no faster than the disc moves.
        index += 1 + (spare.max(0.5 * clearance) / spacing) as usize;
    }
    places
}

/// Where `curve` cuts across soft costs that the reference path keeps off.
pub(crate) fn shortcuts(
    smoother: &Smoother<'_>,
    reference: &ReferencePath,
    scale: &Scale,
    curve: &Curve,
) -> Vec<f64> {
    let world = smoother.validator.world();
    if !world.has_costs() || smoother.weights.cost == 0.0 {
        return Vec::new();
    }
    let costs = curve.poses.iter().map(|pose| world.cost_at(pose.position) - COST_SLACK);
    let costly = costs.enumerate().filter(|&(_, cost)| cost > 0.0).filter_map(|(index, cost)| {
        let distance = curve.distance_of(index);
        let beside = |step: i32| reference.at(distance + 0.1 * scale.open_unit() * f64::from(step));
        let mut steps = (0..=EARLY_ENTRY).flat_map(|step| [step, -step]);
        steps.all(|step| cost > world.cost_at(beside(step))).then_some(distance)
    });
    costly.collect()
}
