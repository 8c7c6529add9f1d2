//! Plane geometry that several stages need.

use std::f64::consts::TAU;

use crate::{Position, Vector};

/// How far from `a` to `b`, from 0 to 1, the segment's nearest point to `point` lies.
#[inline]
pub fn fraction_along<P: Position>(point: P, a: P, b: P) -> f64 {
    let along = b - a;
    ((point - a).dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The point nearest to `point` on the segment from `a` to `b`.
#[inline]
pub fn project<P: Position>(point: P, a: P, b: P) -> P {
    a + (b - a) * fraction_along(point, a, b)
}

/// The signed angle from one direction to another.
#[inline]
pub fn angle_between(from: Vector, to: Vector) -> f64 {
    from.perp(&to).atan2(from.dot(&to))
}

/// `direction` turned a quarter of a circle anticlockwise.
#[inline]
pub fn left_of(direction: Vector) -> Vector {
    Vector::new(-direction.y, direction.x)
}

/// `count` unit vectors evenly round the circle. Those along an axis are exactly so, which keeps
/// them parallel to walls.
pub fn directions(count: u32) -> impl Iterator<Item = Vector> {
    (0..count).map(move |index| {
        let (sin, cos) = (TAU * f64::from(index) / f64::from(count)).sin_cos();
        Vector::new(cos, sin).map(|part| if part.abs() < 1e-9 { 0.0 } else { part })
    })
}
