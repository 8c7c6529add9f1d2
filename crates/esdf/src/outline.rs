//! A robot's outline, and exact geometry on it.

use clearway_map::{Point, Vector};
use clearway_motion::geometry::project;

/// Why a list of corners is not an outline. Corners count from 1, as they were given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OutlineError {
    /// A coordinate is NaN or infinite.
    #[error("corner {0} of the outline is not finite; give numbers")]
    NotFinite(usize),
    /// There are under three distinct corners.
    #[error("the outline has {0} distinct corners; give at least three")]
    TooFewCorners(usize),
    /// There are more than [`Outline::MAX_CORNERS`].
    #[error("the outline has {0} corners; give at most {max}", max = Outline::MAX_CORNERS)]
    TooManyCorners(usize),
    /// Every corner lies on one line.
    #[error("the outline has no area; give corners that are not all on one line")]
    NoArea,
    /// The edges that leave these two corners cross or touch.
    #[error(
        "the outline has crossing edges, those that leave corners {0} and {1}; list the corners in order round the robot"
    )]
    CrossingEdges(usize, usize),
}

/// A simple polygon in the robot's frame: x forwards, y to the left. The origin may lie anywhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    corners: Vec<Point>,
}

impl Outline {
    /// The most corners that an outline may have.
    pub const MAX_CORNERS: usize = 1024;

    /// From corners in either winding. A corner that repeats the one before it is dropped, as is a
    /// last that repeats the first.
    ///
    /// # Errors
    /// Unless they make a simple polygon.
    pub fn new(corners: &[Point]) -> Result<Self, OutlineError> {
        if let Some(index) = corners.iter().position(|p| !(p.x.is_finite() && p.y.is_finite())) {
            return Err(OutlineError::NotFinite(index + 1));
        }
        let (mut numbers, mut corners): (Vec<usize>, Vec<Point>) = (corners.iter().enumerate())
            .filter(|&(index, corner)| index == 0 || *corner != corners[index - 1])
            .map(|(index, &corner)| (index + 1, corner))
            .unzip();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
            numbers.pop();
        }
        match corners.len() {
            count @ ..3 => return Err(OutlineError::TooFewCorners(count)),
            count if count > Self::MAX_CORNERS => return Err(OutlineError::TooManyCorners(count)),
            _ => {}
        }
        let mut outline = Self { corners };
        let (first, (low, high)) = (outline.corners[0], outline.bounds());
        let fan = || outline.edges().map(|(a, b)| (a - first).perp(&(b - first)));
        if fan().map(f64::abs).sum::<f64>() <= 1e-9 * (high - low).norm_squared() {
            return Err(OutlineError::NoArea);
        }
        if let Some((one, other)) = outline.crossing_edges(1e-12 * (high - low).norm()) {
            return Err(OutlineError::CrossingEdges(numbers[one], numbers[other]));
        }
        if fan().sum::<f64>() < 0.0 {
            outline.corners.reverse();
        }
        Ok(outline)
    }

    fn crossing_edges(&self, touch: f64) -> Option<(usize, usize)> {
        let edges: Vec<(Point, Point)> = self.edges().collect();
        let on =
            |point: Point, (a, b): (Point, Point)| (point - project(point, a, b)).norm() <= touch;
        let folds = |into: (Point, Point), out: (Point, Point)| on(into.0, out) || on(out.1, into);
        let mut pairs = (1..edges.len()).flat_map(|later| (0..later).map(move |one| (one, later)));
        pairs.find(|&(one, later)| match later - one {
            1 => folds(edges[one], edges[later]),
            apart if apart + 1 == edges.len() => folds(edges[later], edges[one]),
            _ => squared_between(edges[one], edges[later]) <= touch * touch,
        })
    }

    /// Its corners, anticlockwise.
    #[inline]
    pub fn corners(&self) -> &[Point] {
        &self.corners
    }

    /// The same outline in other units. `factor` must be above 0.
    pub fn scaled(&self, factor: f64) -> Self {
        Self { corners: self.corners.iter().map(|corner| corner * factor).collect() }
    }

    /// How far it reaches from the origin.
    pub fn bounding_radius(&self) -> f64 {
        self.corners.iter().map(|corner| corner.coords.norm()).fold(0.0, f64::max)
    }

    /// Its least and greatest coordinates.
    pub fn bounds(&self) -> (Point, Point) {
        let first = self.corners[0];
        self.corners.iter().fold((first, first), |(low, high), p| (low.inf(p), high.sup(p)))
    }

    /// The ends of each edge, anticlockwise.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        let ends = self.corners[1..].iter().chain(&self.corners[..1]);
        self.corners.iter().copied().zip(ends.copied())
    }

    /// The corners that point outwards. Only they can be the nearest to anything outside.
    pub fn convex_vertices(&self) -> Vec<Point> {
        let after = self.corners.iter().cycle().skip(2);
        let turns = self.edges().zip(after).filter(|((a, b), c)| (b - a).perp(&(*c - b)) > 0.0);
        turns.map(|((_, vertex), _)| vertex).collect()
    }

    /// Whether `point` is inside.
    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.edges().fold(false, |inside, (a, b)| {
            let straddles = (a.y > point.y) != (b.y > point.y);
            inside ^ (straddles & (((b - a).perp(&(point - a)) > 0.0) == (b.y > a.y)))
        })
    }

    /// The exact distance from `point` to the edges, negative inside. The work grows with the
    /// corners; that of a [`BodyField`](crate::BodyField) does not.
    #[inline]
    pub fn signed_distance(&self, point: Point) -> f64 {
        let squares = self.edges().map(|(a, b)| (point - project(point, a, b)).norm_squared());
        let distance = squares.fold(f64::INFINITY, f64::min).sqrt();
        if self.contains(point) { -distance } else { distance }
    }

    /// The exact distance from the edges to the segment from `a` to `b`.
    #[inline]
    pub fn distance_to_segment(&self, a: Point, b: Point) -> f64 {
        self.edges().map(|edge| squared_between(edge, (a, b))).fold(f64::INFINITY, f64::min).sqrt()
    }
}

/// The squared distance between two segments.
#[inline]
fn squared_between((a, b): (Point, Point), (c, d): (Point, Point)) -> f64 {
    let parts = |along: Vector, p: Vector, q: Vector| along.perp(&p) * along.perp(&q) < 0.0;
    if parts(b - a, c - a, d - a) && parts(d - c, a - c, b - c) {
        return 0.0;
    }
    let to = |point: Point, from, to| (point - project(point, from, to)).norm_squared();
    to(a, c, d).min(to(b, c, d)).min(to(c, a, b).min(to(d, a, b)))
}
