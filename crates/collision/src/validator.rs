//! A robot in a world, and whether one pose is clear.
//!
//! While a footprint's core and the obstacles are apart, they are nearest either at a convex vertex
//! of the core or at a convex corner of the obstacles. So the vertices are looked up in the world's
//! field, and the corners, moved into the robot's frame, in the body's.

use clearway_esdf::World;
use clearway_map::{Cells, GridPoint, GridPose};

use crate::disc::{GUARD, point_is_clear, strip_is_clear};
use crate::squares::TOUCH;
use crate::{Disc, Footprint};

/// A polygon with no margin must still keep this many cells off: touching counts as a collision.
pub(crate) const HAIR: f64 = 1e-6;
/// The finest that a turning motion is ever measured, in cells.
const FINEST: f64 = 1e-8;

/// A robot in a world. It is clear where all of it keeps its margin from every obstacle, and its
/// origin is outside the cells that are closed to it. See the [crate's example](crate).
#[derive(Clone, Copy, Debug)]
pub struct Validator<'a> {
    pub(crate) world: &'a World,
    pub(crate) footprint: &'a Footprint,
    /// The distance from the core at which the clearance is 0: the radius plus the margin.
    pub(crate) padding: f64,
    pub(crate) guard: f64,
    /// A turning motion that is clear by less than this may be refused.
    pub(crate) precision: f64,
    /// Whether the cells that are closed to the origin count.
    pub(crate) binds_origin: bool,
}

impl<'a> Validator<'a> {
    /// `footprint`, kept `margin` from obstacles.
    #[inline]
    pub fn new(world: &'a World, footprint: &'a Footprint, margin: Cells) -> Self {
        let (padding, binds_origin) = (footprint.radius + margin.0, world.origin_field().is_some());
        Self { world, footprint, padding, guard: 0.0, precision: FINEST, binds_origin }
    }

    /// A hair stricter, so that what is clear for it stays clear for this one after rounding.
    #[inline]
    pub fn guarded(self) -> Self {
        Self { guard: GUARD, ..self }
    }

    /// With `more` margin.
    #[inline]
    pub fn widened(self, more: Cells) -> Self {
        Self { padding: self.padding + more.0, ..self }
    }

    /// Quicker to refuse a turning motion, which it may do if that is clear by under `precision`.
    #[inline]
    pub fn with_precision(self, precision: Cells) -> Self {
        Self { precision: precision.0.max(FINEST), ..self }
    }

    /// The world that the robot moves in.
    #[inline]
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The robot's shape.
    #[inline]
    pub fn footprint(&self) -> &'a Footprint {
        self.footprint
    }

    /// The margin.
    #[inline]
    pub fn margin(&self) -> Cells {
        Cells(self.padding - self.footprint.radius)
    }

    /// How far the body and its margin reach from the origin.
    #[inline]
    pub fn reach(&self) -> Cells {
        Cells(self.footprint.core_reach + self.padding)
    }

    /// The robot's line of sight, if it is a disc.
    #[inline]
    pub fn disc(&self) -> Option<Disc<'a>> {
        let disc = Disc::new(self.world, Cells(self.padding));
        self.footprint.is_disc().then(|| if self.guard > 0.0 { disc.guarded() } else { disc })
    }

    /// The least distance from the core to an obstacle that is clear.
    #[inline]
    pub(crate) fn needed(&self) -> f64 {
        let touching = self.padding - TOUCH;
        self.guard + if self.footprint.is_disc() { touching } else { touching.max(HAIR) }
    }

    /// Whether the robot is clear at `pose`.
    #[inline]
    pub fn pose_is_clear(&self, pose: GridPose) -> bool {
        let (position, needed) = (pose.position, self.needed());
        let is_apart = match self.disc() {
            Some(disc) => {
                self.world.frame().covers(position)
                    && point_is_clear(self.world.field(), position, disc.radius().0)
            }
            None => self.core_distance(pose, needed) >= needed,
        };
        is_apart && self.origin_passes(position, position, 0.0)
    }

    /// Whether the robot is known at a glance to be clear at `point` whichever way it faces, given
    /// that it is clear there facing some way.
    #[inline]
    pub fn turns_freely(&self, point: GridPoint) -> bool {
        self.footprint.is_disc()
            || self.world.field().lower_bound(point) >= self.footprint.core_reach + self.needed()
    }

    /// The exact clearance beyond the margin at `pose`, or `limit` if that is less. It stops
    /// falling once the core meets an obstacle: see [`penetration`](Self::penetration).
    pub fn clearance(&self, pose: GridPose, limit: Cells) -> Cells {
        Cells(self.core_distance(pose, self.padding + limit.0) - self.padding)
    }

    /// The exact distance from the core at `pose` to the obstacles, or `limit` if that is less. It
    /// is 0 where they overlap.
    pub(crate) fn core_distance(&self, pose: GridPose, limit: f64) -> f64 {
        let Footprint { polygon: Some(polygon), enclosing, .. } = self.footprint else {
            return self.segment_distance(pose.position, pose.position, limit);
        };
        let (at, field) = (pose.isometry(), self.world.field());
        let middle = at.to_grid(enclosing.centre);
        if field.lower_bound(middle) >= enclosing.radius + limit {
            return limit;
        }
        let mut least = limit;
        for (a, b) in polygon.outline.edges() {
            least = self.segment_distance(at.to_grid(a), at.to_grid(b), least);
            if least <= 0.0 {
                return 0.0;
            }
        }
        // An obstacle that no edge meets may lie wholly under the body.
        field.visit_corners_near(&[middle], enclosing.radius, |corner| {
            if (corner - middle).norm_squared() <= enclosing.radius * enclosing.radius
                && polygon.outline.contains(at.to_body(corner))
            {
                least = 0.0;
            }
        });
        least
    }

    /// The exact distance from a segment to the obstacles, or `limit` if that is less.
    #[inline]
    pub(crate) fn segment_distance(&self, a: GridPoint, b: GridPoint, limit: f64) -> f64 {
        let (frame, field) = (self.world.frame(), self.world.field());
        if !(frame.covers(a) && frame.covers(b)) {
            0.0
        } else if field.chord_bound(a, b) >= limit {
            limit
        } else {
            field.obstacles().nearest(a, b, limit).map_or(limit, |nearest| nearest.distance)
        }
    }

    /// Whether the origin stays out of the cells closed to it, within `stray` of a segment.
    #[inline]
    pub(crate) fn origin_passes(&self, a: GridPoint, b: GridPoint, stray: f64) -> bool {
        self.world.origin_field().filter(|_| self.binds_origin).is_none_or(|field| {
            let radius = stray + self.guard;
            let stands = |end| self.world.frame().covers(end) && point_is_clear(field, end, radius);
            stands(a) && stands(b) && strip_is_clear(field, a, b, radius)
        })
    }
}
