//! The robot, from the corners that a costmap holds.
//!
//! Nav2 keeps a round robot as a polygon of 16 corners, and its flag for that does not follow the
//! footprint topic. So only the corners can tell.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use clearway::Nav2Params;

use super::COSTMAP_NODE;
use crate::Point;

const DISC_CORNERS: usize = 16;
/// Metres by which a corner may be off. A published outline has been to the map's frame and back
/// in single precision.
const NOISE: f64 = 5e-4;

/// Whether two outlines differ by no more than noise.
pub(super) fn is_same(a: &[Point], b: &[Point]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a.x - b.x).hypot(a.y - b.y) <= NOISE)
}

/// Gives the costmap of `params` the robot that has these `corners`. If they are padded already,
/// that replaces its padding too.
pub(super) fn describe(corners: &[Point], is_padded: bool, params: &mut Nav2Params) {
    let disc = as_disc(corners).filter(|&(_, padding)| is_padded || padding.abs() <= NOISE);
    let mut set = |name, value: String| params.set(COSTMAP_NODE, name, &value);
    if let Some((radius, _)) = disc {
        set("robot_radius", radius.to_string());
    } else {
        let corners: Vec<_> = corners.iter().map(|corner| [corner.x, corner.y]).collect();
        set("footprint", format!("{corners:?}"));
    }
    if is_padded {
        set("footprint_padding", disc.map_or(0.0, |(_, padding)| padding).to_string());
    }
}

/// The radius and padding that give these corners. Padding moves each coordinate away from zero.
fn as_disc(corners: &[Point]) -> Option<(f64, f64)> {
    let corners: &[Point; DISC_CORNERS] = corners.try_into().ok()?;
    // Opposite corners cancel any error in the robot's position.
    let half_span = |index: usize| 0.5 * (corners[index].x - corners[index + DISC_CORNERS / 2].x);
    let (ahead, diagonal) = (half_span(0), half_span(DISC_CORNERS / 8));
    let radius = (ahead - diagonal) / (1.0 - FRAC_1_SQRT_2);
    let padding = ahead - radius;
    let fits = |coordinate: f64, unit: f64| {
        // On an axis, rounding decides which way a corner is padded.
        if unit.abs() < NOISE {
            return coordinate.abs() <= padding.abs() + NOISE;
        }
        (coordinate - radius * unit - padding * unit.signum()).abs() <= NOISE
    };
    let is_round = corners.iter().enumerate().all(|(index, corner)| {
        let (sin, cos) = (TAU * index as f64 / DISC_CORNERS as f64).sin_cos();
        fits(corner.x, cos) && fits(corner.y, sin)
    });
    is_round.then(|| (to_micrometres(radius), to_micrometres(padding)))
}

fn to_micrometres(metres: f64) -> f64 {
    (metres * 1e6).round() / 1e6
}
