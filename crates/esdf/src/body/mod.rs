//! Proofs and clearances for a robot of any shape.
//!
//! While a polygon and the obstacles are apart, they are nearest either at a tip of the polygon or
//! at a convex corner of the obstacles. So the tips are looked up in the world's field, and the
//! corners, moved into the robot's frame, in the body's.

mod escape;
mod field;
mod gap;
mod headings;
mod outline;
mod shape;
mod survey;
mod sweep;

use clearway_map::{Point, Pose, Vector};

pub use field::BodyField;
pub use gap::Gap;
pub use headings::Headings;
pub use outline::{Outline, OutlineError};
pub use shape::{Circle, Shape};
pub use sweep::Track;

use crate::World;
use crate::disc::GUARD;
use crate::exact::TOUCH;

/// A body with no margin must still keep this many cells off: touching counts as a collision.
const HAIR: f64 = 1e-6;

/// A pose with its heading as a unit vector: the change between the robot's frame and the grid's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    /// Where the origin is.
    pub position: Point,
    /// The unit vector along the heading.
    pub forward: Vector,
}

impl From<Pose> for Stance {
    #[inline]
    fn from(pose: Pose) -> Self {
        let (sin, cos) = pose.yaw.sin_cos();
        Self { position: pose.position(), forward: Vector::new(cos, sin) }
    }
}

impl Stance {
    /// A direction in the robot's frame, in the grid's.
    #[inline]
    pub fn turn(&self, body: Vector) -> Vector {
        let [cos, sin] = self.forward.into();
        Vector::new(cos * body.x - sin * body.y, sin * body.x + cos * body.y)
    }

    /// A point of the robot's frame, in the grid's.
    #[inline]
    pub fn to_grid(&self, body: Point) -> Point {
        self.position + self.turn(body.coords)
    }

    /// A point of the grid, in the robot's frame.
    #[inline]
    pub fn to_body(&self, grid: Point) -> Point {
        let offset = grid - self.position;
        Point::new(self.forward.dot(&offset), self.forward.perp(&offset))
    }
}

/// A polygonal robot in a world. It is clear where all of it is further than its margin from every
/// obstacle, and its origin is outside the cells that are closed to it.
///
/// ```
/// use clearway_esdf::{Body, Outline, Shape, World};
/// use clearway_map::{Map, Point, Pose, cost};
///
/// let mut costs = ndarray::Array2::zeros((60, 60));
/// costs[[36, 36]] = cost::LETHAL;
/// let world = World::new(&Map::from_costs(costs, 0.05, Pose::default())?, false, 32);
/// let cart = Outline::new(&[[10.0, 3.0], [-10.0, 3.0], [-10.0, -3.0], [10.0, -3.0]].map(Point::from))?;
/// let shape = Shape::new(cart, 10.0);
/// let body = Body::new(&world, &shape, 0.0);
/// let (east, north) = (Pose::new(30.0, 30.0, 0.0), Pose::new(30.0, 30.0, 1.57));
/// assert!(body.pose_is_clear(east) && body.pose_is_clear(north));
/// assert!(!body.motion_is_clear(east, north));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    world: &'a World,
    shape: &'a Shape,
    margin: f64,
    guard: f64,
    /// A turning motion that is clear by less than this may be refused.
    precision: f64,
}

impl<'a> Body<'a> {
    /// `shape`, kept `margin` cells from obstacles.
    #[inline]
    pub fn new(world: &'a World, shape: &'a Shape, margin: f64) -> Self {
        Self { world, shape, margin, guard: 0.0, precision: 1e-8 }
    }

    /// A hair larger, so that what is clear for it stays clear for this body after rounding.
    #[inline]
    pub fn guarded(self) -> Self {
        Self { guard: GUARD, ..self }
    }

    /// With `cells` more of margin.
    #[inline]
    pub fn widened(self, cells: f64) -> Self {
        Self { margin: self.margin + cells, ..self }
    }

    /// Quicker to refuse a turning motion, which it may do if that is clear by under `cells`.
    #[inline]
    pub fn with_precision(self, cells: f64) -> Self {
        Self { precision: cells.max(1e-8), ..self }
    }

    /// The world that it moves in.
    #[inline]
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// Its shape.
    #[inline]
    pub fn shape(&self) -> &'a Shape {
        self.shape
    }

    /// Its margin in cells.
    #[inline]
    pub fn margin(&self) -> f64 {
        self.margin
    }

    /// The least distance from the outline to an obstacle that is clear.
    #[inline]
    fn needed(&self) -> f64 {
        (self.margin - TOUCH).max(HAIR) + self.guard
    }

    /// Whether the body is clear at `pose`.
    pub fn pose_is_clear(&self, pose: Pose) -> bool {
        self.distance(pose, self.needed()) >= self.needed()
            && self.origin_passes(pose.position(), pose.position(), 0.0)
    }

    /// Whether the field shows at a glance that the body is clear at `point` whichever way it faces.
    #[inline]
    pub fn turns_freely(&self, point: Point) -> bool {
        self.room_at(point) >= self.shape.radius + self.needed()
    }

    /// The exact distance from the outline at `pose` to the obstacles, or `limit` if that is less.
    /// It is 0 where they overlap.
    pub fn distance(&self, pose: Pose, limit: f64) -> f64 {
        let (stance, Shape { outline, hub, .. }) = (Stance::from(pose), self.shape);
        let (field, middle) = (self.world.field(), stance.to_grid(hub.centre));
        if self.room_at(middle) >= hub.radius + limit {
            return limit;
        }
        let mut least = limit;
        for (a, b) in outline.edges() {
            least = self.segment_distance(stance.to_grid(a), stance.to_grid(b), least);
            if least <= 0.0 {
                return 0.0;
            }
        }
        // An obstacle that no edge meets may lie wholly under the body.
        field.visit_corners_near(&[middle], hub.radius, |corner| {
            if (corner - middle).norm_squared() <= hub.radius * hub.radius
                && outline.contains(stance.to_body(corner))
            {
                least = 0.0;
            }
        });
        least
    }

    /// A lower bound on the distance from `point` to the obstacles.
    #[inline]
    fn room_at(&self, point: Point) -> f64 {
        let (corner, squared) = self.world.field().nearest_corner(point);
        f64::from(squared).sqrt() - (corner - point).abs().sum()
    }

    /// The exact distance from a segment to the obstacles, or `limit` if that is less.
    #[inline]
    fn segment_distance(&self, a: Point, b: Point, limit: f64) -> f64 {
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
    fn origin_passes(&self, a: Point, b: Point, stray: f64) -> bool {
        self.world.origin_field().is_none_or(|field| {
            let radius = stray + self.guard;
            let stands = |end| self.world.frame().covers(end) && field.point_is_clear(end, radius);
            stands(a) && stands(b) && field.strip_is_clear(a, b, radius)
        })
    }
}
