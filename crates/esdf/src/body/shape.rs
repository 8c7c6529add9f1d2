//! An outline made ready for one resolution.

use clearway_map::{Point, Vector};

use crate::{BodyField, Outline};

/// Cells between two samples of the body's field.
const SPACING: f64 = 0.5;
/// The most discs, and the most tips, that stand for the body in quick estimates.
const PROBES: usize = 8;

/// A disc in the robot's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// Its centre.
    pub centre: Point,
    /// Its radius.
    pub radius: f64,
}

/// An outline in cells, with its field and all else that does not depend on the map.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub(super) outline: Outline,
    pub(super) field: BodyField,
    pub(super) tips: Vec<Point>,
    pub(super) bounds: (Point, Point),
    pub(super) radius: f64,
    /// A circle round the body.
    pub(super) hub: Circle,
    core: Circle,
    /// The centres and radii of circles within the body.
    pub(super) probes: Vec<[f32; 3]>,
}

impl Shape {
    /// Prepares `outline`, which is in cells, with a field that reaches `reach` cells beyond it.
    pub fn new(outline: Outline, reach: f64) -> Self {
        let (bounds, tips) = (outline.bounds(), outline.tips());
        let centre = bounds.0 + (bounds.1 - bounds.0) * 0.5;
        let radius = tips.iter().map(|tip| (tip - centre).norm()).fold(0.0, f64::max);
        let mut probes = inner_circles(&outline);
        let spread = tips.iter().step_by(tips.len().div_ceil(PROBES).max(1));
        probes.extend(spread.map(|&centre| Circle { centre, radius: 0.0 }));
        Self {
            field: BodyField::new(&outline, SPACING, reach.max(2.0)),
            radius: outline.bounding_radius(),
            hub: Circle { centre, radius },
            outline,
            tips,
            bounds,
            core: probes[0],
            probes: probes
                .iter()
                .map(|c| [c.centre.x, c.centre.y, c.radius].map(|v| v as f32))
                .collect(),
        }
    }

    /// The outline.
    #[inline]
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The distance to the outline.
    #[inline]
    pub fn field(&self) -> &BodyField {
        &self.field
    }

    /// How far the body reaches from its origin.
    #[inline]
    pub fn bounding_radius(&self) -> f64 {
        self.radius
    }

    /// A circle within the body that is about as large as any.
    #[inline]
    pub fn inner_circle(&self) -> Circle {
        self.core
    }
}

/// Large circles within `outline`, none centred within an earlier one.
fn inner_circles(outline: &Outline) -> Vec<Circle> {
    const STEPS: u32 = 24;
    let (low, high) = outline.bounds();
    let step = (high - low) / f64::from(STEPS);
    let grid = (1..STEPS).flat_map(|i| (1..STEPS).map(move |j| Vector::new(i.into(), j.into())));
    let mut candidates: Vec<Circle> =
        (grid.map(|at| low + at.component_mul(&step)).chain([Point::origin()]))
            .map(|centre| Circle { centre, radius: -outline.signed_distance(centre) })
            .collect();
    // Of equal circles, the one nearest the origin moves least in a turn.
    let rank = |circle: &Circle| {
        let offset = circle.centre.coords.norm();
        (if offset == 0.0 { 0.0 } else { 1e-6 * (1.0 + offset) }) - circle.radius
    };
    candidates.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    let smallest = (0.55 * candidates[0].radius).max(0.0);
    let mut circles: Vec<Circle> = Vec::new();
    for circle in candidates.into_iter().take_while(|circle| circle.radius > smallest) {
        let is_apart = |known: &Circle| (known.centre - circle.centre).norm() > 0.99 * known.radius;
        if circles.len() < PROBES && circles.iter().all(is_apart) {
            circles.push(circle);
        }
    }
    circles
}
