//! A robot's shape, made ready for one resolution.

use std::f64::consts::FRAC_1_SQRT_2;

use clearway_esdf::{BodyField, Outline};
use clearway_map::{Cells, Frame, GridIsometry, GridPoint, Point, Vector};

use crate::Circle;
use crate::cover::Cover;

/// Cells between two samples of the body's field.
const FIELD_SPACING: f64 = 0.5;
/// The least reach of that field, in cells.
const LEAST_FIELD_REACH: f64 = 2.0;
/// The circles that stand for a polygon come within this many cells of all of its edge.
const COVER_TOLERANCE: f64 = 0.25;
/// How many of those, beyond its vertices, a search reads for each pose.
const PROBE_CIRCLES: usize = 4;
/// They are read this many at a time, and lie within this many cells of the origin.
pub(crate) const LANES: usize = 4;
const FURTHEST_PROBE: f64 = 16_000.0;

/// A robot's shape in cells: all within a radius of a *core*. A disc's core is the origin, and a
/// polygon is its own core, with no radius. So one proof serves both.
#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    pub(crate) radius: f64,
    pub(crate) polygon: Option<Polygon>,
    /// The core's convex vertices. Only they can be its nearest points to a flat wall.
    pub(crate) vertices: Vec<Point>,
    /// How far the core reaches from the origin.
    pub(crate) core_reach: f64,
    /// A circle round the core.
    pub(crate) enclosing: Circle,
    inscribed: Circle,
    cover: Vec<Circle>,
    /// The first few of the cover as lanes of x, y and radius, within the core.
    pub(crate) probes: Vec<[[f32; LANES]; 3]>,
}

/// An outline in cells, with the robot-centric field: the distance to it in the robot's frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Polygon {
    pub outline: Outline,
    pub field: BodyField,
    pub bounds: (Point, Point),
}

impl Footprint {
    /// A round robot.
    pub fn disc(Cells(radius): Cells) -> Self {
        let whole = Circle { centre: Point::origin(), radius };
        Self {
            radius,
            polygon: None,
            vertices: vec![Point::origin()],
            core_reach: 0.0,
            enclosing: Circle { radius: 0.0, ..whole },
            inscribed: whole,
            cover: vec![whole],
            probes: vec![[[0.0; LANES]; 3]],
        }
    }

    /// A robot whose `outline` is in metres, on grids of `frame`'s resolution. Its field reaches
    /// `reach` beyond it.
    pub fn polygon(outline: &Outline, frame: &Frame, reach: Cells) -> Self {
        let outline = outline.scaled(frame.to_cells(1.0).0);
        let (bounds, vertices) = (outline.bounds(), outline.convex_vertices());
        let centre = bounds.0 + (bounds.1 - bounds.0) * 0.5;
        let radius = vertices.iter().map(|vertex| (vertex - centre).norm()).fold(0.0, f64::max);
        let Cover { largest, circles } = Cover::new(&outline, COVER_TOLERANCE);
        let bare = circles.iter().take_while(|circle| circle.radius == 0.0).count();
        // Further out, offsets would overflow the fixed point that they are turned in.
        let near = circles
            .iter()
            .take(bare + PROBE_CIRCLES)
            .filter(|circle| circle.centre.coords.norm() < FURTHEST_PROBE);
        let probes: Vec<[f64; 3]> = near.map(|it| [it.centre.x, it.centre.y, it.radius]).collect();
        let lanes = |lot: &[[f64; 3]]| {
            [0, 1, 2].map(|part| std::array::from_fn(|lane| lot[lane % lot.len()][part] as f32))
        };
        let field = BodyField::new(&outline, FIELD_SPACING, reach.0.max(LEAST_FIELD_REACH));
        Self {
            radius: 0.0,
            vertices,
            core_reach: outline.bounding_radius(),
            enclosing: Circle { centre, radius },
            inscribed: largest,
            probes: probes.chunks(LANES).map(lanes).collect(),
            cover: circles,
            polygon: Some(Polygon { outline, field, bounds }),
        }
    }

    /// Whether it is a disc, and so clear whichever way it faces.
    #[inline]
    pub fn is_disc(&self) -> bool {
        self.polygon.is_none()
    }

    /// How far the body reaches from its origin.
    #[inline]
    pub fn bounding_radius(&self) -> Cells {
        Cells(self.core_reach + self.radius)
    }

    /// How far a turn of a radian can move the body's edge outwards. It is 0 for a disc.
    #[inline]
    pub fn swing(&self) -> Cells {
        Cells(self.core_reach)
    }

    /// The body's length and width, and the middle of the box that they span.
    pub fn bounding_box(&self) -> (Vector, Point) {
        let core = self.polygon.as_ref().map(|polygon| polygon.bounds.1 - polygon.bounds.0);
        (core.unwrap_or_default().add_scalar(2.0 * self.radius), self.enclosing.centre)
    }

    /// A circle within the body that is about as large as any.
    #[inline]
    pub fn inscribed_circle(&self) -> Circle {
        self.inscribed
    }

    /// Circles within the body that come within a quarter of a cell of all of its edge, if 24 can.
    pub fn cover(&self) -> &[Circle] {
        &self.cover
    }

    /// Whether the body at `at` comes within `distance` of the square of `side` round `middle`.
    pub(crate) fn meets_square(
        &self,
        at: &GridIsometry,
        middle: GridPoint,
        side: f64,
        distance: f64,
    ) -> bool {
        let Some(Polygon { outline, field, .. }) = &self.polygon else {
            let beyond = (middle - at.position()).map(|part| (part.abs() - 0.5 * side).max(0.0));
            return beyond.norm() <= self.radius + distance;
        };
        let centre = at.to_body(middle);
        let (near, far) = (distance + 0.5 * side, distance + FRAC_1_SQRT_2 * side);
        // Beyond its reach the field understates, so only a small value is trusted to be near.
        let (estimate, surely_near) = (field.distance(centre), near.min(LEAST_FIELD_REACH));
        if estimate - field.error() > far || estimate + field.error() < surely_near {
            return estimate < near;
        }
        let corner = |index: usize| {
            let [x, y] = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]][index % 4];
            at.to_body(middle + Vector::new(x, y) * (0.5 * side))
        };
        let side_meets =
            |index| outline.distance_to_segment(corner(index), corner(index + 1)) <= distance;
        let to_middle = outline.signed_distance(centre);
        to_middle <= near || (to_middle <= far && (0..4).any(side_meets))
    }
}
