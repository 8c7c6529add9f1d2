//! Counting the bends of a route.

use clearway_map::{Cells, GridPose};

/// A corner under this many radians, between steps under this many cells, is a sample of a curve.
const GENTLE_CORNER: f64 = 0.2;
const SHORT_STEP: f64 = 4.0;
/// A curve that turns less than this many radians in all is a ripple, and no bend.
const RIPPLE: f64 = 0.1;

/// How many bends the origin makes along `path`. Corners that turn the same way are facets of one
/// bend if each is within `radius` of the last, or if they are the samples of a smooth curve.
pub(crate) fn turns(path: &[GridPose], Cells(radius): Cells) -> u64 {
    let steps = path.windows(2).map(|pair| pair[1].position - pair[0].position);
    let steps = steps.filter(|step| step.norm_squared() > 1e-18);
    let (mut count, mut last_side, mut turned) = (0, 0.0, 0.0);
    for (before, after) in steps.clone().zip(steps.skip(1)) {
        // For small corners, this is their angle.
        let corner = (after.normalize() - before.normalize()).norm();
        if corner > 1e-6 {
            let is_sample = corner < GENTLE_CORNER && before.norm().max(after.norm()) < SHORT_STEP;
            let side = before.perp(&after).signum();
            if side != last_side || (before.norm() >= radius && !is_sample) {
                (last_side, turned) = (side, 0.0);
            }
            let was_counted = turned >= RIPPLE;
            turned += if is_sample { corner } else { RIPPLE };
            count += u64::from(turned >= RIPPLE && !was_counted);
        }
    }
    count
}
