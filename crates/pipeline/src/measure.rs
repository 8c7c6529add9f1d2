//! Counting the bends of a route.

use clearway_map::{Cells, GridPose};

/// How many bends the origin makes along `path`. Corners that turn the same way, each within
/// `radius` of the last, are facets of one bend round an obstacle.
pub(crate) fn turns(path: &[GridPose], Cells(radius): Cells) -> u64 {
    let steps = path.windows(2).map(|pair| pair[1].position - pair[0].position);
    let steps = steps.filter(|step| step.norm_squared() > 1e-18);
    let (mut count, mut last_side) = (0, 0.0);
    for (before, after) in steps.clone().zip(steps.skip(1)) {
        if (after.normalize() - before.normalize()).norm_squared() > 1e-12 {
            let side = before.perp(&after).signum();
            count += u64::from(side != last_side || before.norm() >= radius);
            last_side = side;
        }
    }
    count
}
