//! Plain figures of a path.

use clearway_map::Pose;

/// The distance that the origin travels along `path`.
pub(crate) fn length(path: &[Pose]) -> f64 {
    path.windows(2).map(|pair| (pair[1].position() - pair[0].position()).norm()).sum()
}

/// How many bends the origin makes along `path`. Corners that turn the same way, each within
/// `radius` of the last, are facets of one bend round an obstacle.
pub(crate) fn turns(path: &[Pose], radius: f64) -> u64 {
    let steps = path.windows(2).map(|pair| pair[1].position() - pair[0].position());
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
