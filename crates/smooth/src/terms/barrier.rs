//! The inverse distance to obstacles.

/// The share of the preferred clearance within obstacles at which the inverse would be infinite.
const POLE: f64 = 0.1;

/// The cost of having `share` of the preferred clearance, and its first two derivatives:
/// `(1 - x)² / (x + POLE)` from 0 to 1, and its Taylor polynomial below.
#[inline]
pub(super) fn inverse_distance(share: f64) -> [f64; 3] {
    let x = share.clamp(0.0, 1.0);
    let inverse = (x + POLE).recip();
    let ratio = (1.0 - x) * inverse;
    let (value, slope) = (ratio * (1.0 - x), -ratio * (2.0 + ratio));
    let bend = 2.0 * (1.0 + ratio).powi(2) * inverse;
    let below = share.min(0.0);
    [value + below * (slope + 0.5 * bend * below), slope + bend * below, bend]
}
