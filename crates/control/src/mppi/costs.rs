//! The constants of the cost function that the vector and scalar rollouts share.
//!
//! A rollout's cost is its mean over the steps plus a terminal cost. Distances are divided by the
//! top speed, so costs are in seconds and one set of weights suits slow and fast robots.

/// A rollout looks up its place on the path every so many steps, since that is costly in vectors.
pub(super) const PATH_STEPS: usize = 4;
/// Within this many metres of the path the robot is tracking it; beyond, it is on a detour.
pub(super) const NEAR_PATH: f32 = 0.15;
/// The distance still to go at the horizon counts this many times as much as its mean before then.
pub(super) const TERMINAL_WEIGHT: f32 = 1.0;
/// The cost of a step at full acceleration: small, so that it only prefers the smoother of two
/// motions that are otherwise alike.
pub(super) const EFFORT_WEIGHT: f32 = 0.02;

/// The inverse-distance cost is `(1 - x)² / (x + this)`, where `x` is the clearance as a share of
/// the desired clearance. The offset keeps it finite at contact.
pub(super) const INVERSE_DISTANCE_OFFSET: f32 = 0.15;
/// The slope of that cost below `x = 0`, where it goes on rising so that shallower is cheaper.
pub(super) const PENETRATION_SLOPE: f32 = 2.0 / INVERSE_DISTANCE_OFFSET;
/// The least desired clearance that `x` is measured in, since the path may have none to spare.
pub(super) const MIN_CLEARANCE_SCALE: f32 = 0.02;
/// Losing this share of the desired clearance counts as a collision. Rollouts only estimate
/// clearance, and the guard would refuse a motion that in fact has none.
pub(super) const COLLISION_SHARE: f32 = 0.75;
/// The cost of each step from a collision on, so that a later collision is the lesser evil.
pub(super) const COLLISION_COST: f32 = 30.0;
/// The radius in cells given to the origin against cells that are closed to it alone. The field is
/// 0 both beside such a cell and within it, so a bare point would never be seen to collide.
pub(super) const ORIGIN_RADIUS: f32 = 0.25;

/// Movers cost nothing beyond this clearance in metres. It is wider than that from the map's
/// obstacles, since a mover's place is only a forecast.
pub(super) const MOVER_CLEARANCE: f32 = 0.6;
/// The far end of a mover's sweep counts as this many metres further away than the mover itself,
/// since there is time to leave it.
pub(super) const SWEEP_RELIEF: f32 = 0.5;
/// Added to the inverse distance within a mover's margin, where the guard would refuse to go.
pub(super) const MARGIN_PENALTY: f32 = 20.0;

/// Added to a speed or a turn rate that is a divisor, since it may be 0.
pub(super) const EPSILON: f32 = 1e-9;

/// What a pose costs relative to the path. `T` is one number, or one for each lane.
pub(super) struct PathCosts<T> {
    /// The cost of its distance from the path.
    pub deviation: T,
    /// The cost of the distance still to go along the path.
    pub remaining: T,
}
