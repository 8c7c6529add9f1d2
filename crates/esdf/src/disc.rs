//! Proofs for a round robot.

use clearway_map::{Point, Vector};

use crate::exact::TOUCH;
use crate::{Field, World};

/// What [`Disc::guarded`] adds to the radius, in cells: far more than any rounding of coordinates.
pub(crate) const GUARD: f64 = 1e-4;
/// Radii up to this many cells are a point's, which may touch obstacles.
pub(crate) const POINT: f64 = 1e-6;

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
    /// A disc of `radius` cells, which includes any margin.
    #[inline]
    pub fn new(world: &'a World, radius: f64) -> Self {
        Self { world, radius, origin_radius: 0.0 }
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

    /// Its radius in cells.
    #[inline]
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// Each field that binds the disc, with the distance to keep in it.
    #[inline]
    pub(crate) fn limits(&self) -> impl Iterator<Item = (&'a Field, f64)> + use<'a> {
        let origin = self.world.origin_field().map(|field| (field, self.origin_radius));
        [(self.world.field(), self.radius)].into_iter().chain(origin)
    }

    /// Whether the disc is clear at `point`.
    #[inline]
    pub fn point_is_clear(&self, point: Point) -> bool {
        self.world.frame().covers(point)
            && self.limits().all(|(field, radius)| field.point_is_clear(point, radius))
    }

    /// Whether the disc is clear all the way from `a` to `b`, both included.
    #[inline]
    pub fn segment_is_clear(&self, a: Point, b: Point) -> bool {
        self.point_is_clear(a) && self.point_is_clear(b) && self.sees(a, b)
    }

    /// Whether the disc is clear all along `points`.
    pub fn polyline_is_clear(&self, points: &[Point]) -> bool {
        points.iter().all(|&point| self.point_is_clear(point))
            && points.windows(2).all(|pair| self.sees(pair[0], pair[1]))
    }

    /// The line of sight: whether the disc is clear between two points at which it is known to be.
    #[inline]
    pub fn sees(&self, a: Point, b: Point) -> bool {
        self.world.field().strip_is_clear(a, b, self.radius) && self.origin_passes(a, b)
    }

    /// The part of [`sees`](Self::sees) that concerns cells closed to the origin.
    #[inline]
    pub(crate) fn origin_passes(&self, a: Point, b: Point) -> bool {
        self.world.origin_field().is_none_or(|field| field.strip_is_clear(a, b, self.origin_radius))
    }

    /// Whether the origin stays out of the cells closed to it from `a` to `b`, both on the map.
    #[inline]
    pub fn origin_is_clear(&self, a: Point, b: Point) -> bool {
        let ends_are_clear =
            |field: &Field| [a, b].iter().all(|&end| field.point_is_clear(end, self.origin_radius));
        self.world.origin_field().is_none_or(ends_are_clear) && self.origin_passes(a, b)
    }
}

impl Field {
    #[inline]
    pub(crate) fn point_is_clear(&self, point: Point, radius: f64) -> bool {
        if self.squared_lower_bound(point) > radius.max(POINT).powi(2) {
            true
        } else if radius <= POINT {
            self.obstacles().point_passes(point, point)
        } else {
            self.obstacles().nearest(point, point, radius - TOUCH).is_none()
        }
    }

    #[inline]
    pub(crate) fn strip_is_clear(&self, a: Point, b: Point, radius: f64) -> bool {
        let half_width = radius.max(POINT) - TOUCH;
        // A corner this close to an obstacle leaves no room anywhere in the squares round it.
        let hopeless = (radius - 0.71).clamp(0.0, self.reach()).powi(2);
        let exactly = |middle: Point, along: Vector, half: f64| {
            f64::from(self.nearest_corner(middle).1) >= hopeless
                && self.obstacles().rectangle_is_free(middle, along, half, half_width)
        };
        // A thin strip crosses few rows, so scanning beats probing over a longer stretch.
        let half_stretch = if radius < 2.0 { 12.0 } else { radius.max(6.0) };
        self.cover_strip((a, b), half_width, half_stretch, exactly)
            || (radius <= POINT && self.obstacles().point_passes(a, b))
    }
}
