//! Lines of sight for a disc: the validator's quickest case, which searches call directly.

use clearway_esdf::{Field, World};
use clearway_map::{Cells, GridPoint, Vector};

use crate::squares::{TOUCH, point_passes, rectangle_is_free};

/// What [`Disc::guarded`] adds to the radius, in cells: far more than any rounding of coordinates.
pub(crate) const GUARD: f64 = 1e-4;
/// Radii up to this many cells are a point's, which may touch obstacles.
pub(crate) const POINT: f64 = 1e-6;
/// How far a point can be from the cell corner that is read for it, rounding included.
pub(crate) const SNAP: f64 = 0.72;
/// How many cells [`Disc::estimate`] can be above the true clearance.
pub const ESTIMATE_ERROR: f64 = SNAP;
/// Near obstacles, this many cells either way are scanned exactly instead of probed. A strip of a
/// radius under `THIN` crosses few rows, so twice as much of it is.
const SCAN: f64 = 6.0;
const THIN: f64 = 2.0;

/// A round robot in a world. It is clear where its centre is at least its radius from every
/// obstacle, and outside the cells that are closed to its origin. A point may touch an obstacle,
/// but not enter one or slip between two that share a corner.
#[derive(Clone, Copy, Debug)]
pub struct Disc<'a> {
    world: &'a World,
    radius: f64,
    origin_radius: f64,
}

impl<'a> Disc<'a> {
    /// A disc of `radius`, which includes any margin.
    #[inline]
    pub fn new(world: &'a World, radius: Cells) -> Self {
        Self { world, radius: radius.0, origin_radius: 0.0 }
    }

    /// A hair larger, so that what is clear for it stays clear for this disc after rounding.
    #[inline]
    pub fn guarded(self) -> Self {
        Self { radius: self.radius + GUARD, origin_radius: self.origin_radius + GUARD, ..self }
    }

    /// The world that it moves in.
    #[inline]
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// Its radius.
    #[inline]
    pub fn radius(&self) -> Cells {
        Cells(self.radius)
    }

    /// Each field that binds the disc, with the distance to keep in it.
    #[inline]
    pub(crate) fn limits(&self) -> impl Iterator<Item = (&'a Field, f64)> + use<'a> {
        let origin = self.world.origin_field().map(|field| (field, self.origin_radius));
        [(self.world.field(), self.radius)].into_iter().chain(origin)
    }

    /// A smooth estimate of the disc's clearance at `point` in cells, and its gradient, for
    /// optimisers. Cells that are closed to the origin count too. It proves nothing.
    #[inline(always)]
    pub fn estimate(&self, point: GridPoint) -> (f64, Vector) {
        let (distance, rise) = self.world.field().interpolate_closely(point);
        let closed =
            self.world.origin_field().map(|field| (field.interpolate(point), field.reach()));
        match closed {
            Some((closed, reach)) if closed.0 < (distance - self.radius).min(reach - 1.0) => closed,
            _ => (distance - self.radius, rise),
        }
    }

    /// Whether the disc is clear at `point`.
    #[inline]
    pub fn point_is_clear(&self, point: GridPoint) -> bool {
        self.world.frame().covers(point)
            && self.limits().all(|(field, radius)| point_is_clear(field, point, radius))
    }

    /// Whether the disc is clear all the way from `a` to `b`, both included.
    #[inline]
    pub fn segment_is_clear(&self, a: GridPoint, b: GridPoint) -> bool {
        self.point_is_clear(a) && self.point_is_clear(b) && self.sees(a, b)
    }

    /// Whether the disc is clear all along `points`.
    pub fn polyline_is_clear(&self, points: &[GridPoint]) -> bool {
        points.iter().all(|&point| self.point_is_clear(point))
            && points.windows(2).all(|pair| self.sees(pair[0], pair[1]))
    }

    /// The line of sight: whether the disc is clear between two points at which it is known to be.
    #[inline]
    pub fn sees(&self, a: GridPoint, b: GridPoint) -> bool {
        strip_is_clear(self.world.field(), a, b, self.radius) && self.origin_passes(a, b)
    }

    /// The part of [`sees`](Self::sees) that concerns cells closed to the origin.
    #[inline]
    pub(crate) fn origin_passes(&self, a: GridPoint, b: GridPoint) -> bool {
        self.world
            .origin_field()
            .is_none_or(|field| strip_is_clear(field, a, b, self.origin_radius))
    }
}

/// Whether a disc of `radius` at `point`, which is on the map, keeps off the obstacles of `field`.
#[inline]
pub(crate) fn point_is_clear(field: &Field, point: GridPoint, radius: f64) -> bool {
    if field.squared_lower_bound(point) > radius.max(POINT).powi(2) {
        true
    } else if radius <= POINT {
        point_passes(field.obstacles(), point, point)
    } else {
        field.obstacles().nearest(point, point, radius - TOUCH).is_none()
    }
}

/// Likewise between `a` and `b`, at which it is known to.
#[inline]
pub(crate) fn strip_is_clear(field: &Field, a: GridPoint, b: GridPoint, radius: f64) -> bool {
    let half_width = radius.max(POINT) - TOUCH;
    // If a corner is this close to an obstacle, the disc fits nowhere in the squares round it.
    let hopeless = (radius - SNAP).clamp(0.0, field.reach()).powi(2);
    let exactly = |middle: GridPoint, along: Vector, half: f64| {
        f64::from(field.nearest_corner(middle).1) >= hopeless
            && rectangle_is_free(field.obstacles(), middle, along, half, half_width)
    };
    let half_stretch = if radius < THIN { 2.0 * SCAN } else { radius.max(SCAN) };
    field.cover_strip((a, b), half_width, half_stretch, exactly)
        || (radius <= POINT && point_passes(field.obstacles(), a, b))
}
