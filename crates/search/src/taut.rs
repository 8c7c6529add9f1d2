//! The shortest polyline that passes every obstacle on the same side as a given one.
//!
//! A taut string touches only the circles of the robot's radius round convex corners of obstacles.
//! Each slack corner is replaced by the hull of the circles that the string meets as it straightens.

use clearway_map::{GridPoint, Vector};
use clearway_motion::geometry::left_of;

use crate::Metric;

/// How far, in cells, the polyline that stands for an arc may bulge: first try, then second.
const BULGES: [f64; 2] = [0.04, 0.0005];
/// Circles that reach less than this across a tangent only touch it.
const GRAZE: f64 = 1e-6;

/// A circle that the string wraps, or with no radius a point that it passes through.
#[derive(Clone, Copy)]
struct Pivot {
    centre: GridPoint,
    /// Positive if the centre is on the string's left.
    radius: f64,
}

/// The straight stretch from one pivot to the next.
#[derive(Clone, Copy)]
struct Tangent {
    from: GridPoint,
    along: Vector,
    length: f64,
}

impl Tangent {
    #[inline]
    fn between(a: Pivot, b: Pivot) -> Self {
        let (apart, shift) = (b.centre - a.centre, b.radius - a.radius);
        let length = (apart.norm_squared() - shift * shift).max(0.0).sqrt();
        let along =
            (apart * length - left_of(apart) * shift).try_normalize(0.0).unwrap_or_default();
        Self { from: a.centre - left_of(along) * a.radius, along, length }
    }

    #[inline]
    fn to(&self) -> GridPoint {
        self.from + self.along * self.length
    }

    /// How far `point` is to the side that the sign of `side` names, positive being left.
    #[inline]
    fn offset(&self, point: GridPoint, side: f64) -> f64 {
        self.along.perp(&(point - self.from)) * side.signum()
    }

    /// Whether the circle of `radius` round `centre`, which belongs on the side of the radius's
    /// sign, is on the other side or reaches across.
    #[inline]
    fn is_crossed_by(&self, centre: GridPoint, radius: f64) -> bool {
        let offset = self.offset(centre, radius);
        offset < radius.abs() - GRAZE
            && (offset < 0.0
                || (0.0..=self.length).contains(&self.along.dot(&(centre - self.from))))
    }
}

impl Metric<'_> {
    /// Pulls a clear polyline taut, ignoring risk and soft costs. The result is clear.
    pub fn pull_taut(&self, points: &[GridPoint]) -> Vec<GridPoint> {
        let is_clear = |taut: &Vec<GridPoint>| self.disc.polyline_is_clear(taut);
        let pulled = self.pivots(points).and_then(|pivots| {
            BULGES.into_iter().map(|bulge| outline(&pivots, bulge)).find(is_clear)
        });
        pulled.unwrap_or_else(|| points.to_vec())
    }

    /// `None` if the string does not settle, which takes a degenerate arrangement of circles.
    fn pivots(&self, points: &[GridPoint]) -> Option<Vec<Pivot>> {
        let radius = self.guarded.radius().0;
        let mut ahead: Vec<Pivot> =
            points.iter().rev().map(|&centre| Pivot { centre, radius: 0.0 }).collect();
        ahead.dedup_by_key(|pivot| pivot.centre);
        let mut behind = Vec::with_capacity(2 * points.len() + 8);
        let mut corners = Vec::new();
        let mut budget = 200 * points.len() + 2000;
        while let Some(&next) = ahead.last() {
            budget = budget.checked_sub(1)?;
            if let [.., previous, pivot] = behind[..] {
                let (first, second) =
                    (Tangent::between(previous, pivot), Tangent::between(pivot, next));
                let turn = first.along.perp(&second.along);
                if turn * pivot.radius <= 0.0 {
                    behind.pop();
                    let (straight, radius) =
                        (Tangent::between(previous, next), radius.copysign(turn));
                    let swept = [straight.from, first.from, first.to(), second.to(), straight.to()];
                    corners.clear();
                    self.disc.world().field().visit_corners_near(&swept, radius.abs(), |corner| {
                        let is_swept = || {
                            first.offset(corner, turn) > 0.0 && second.offset(corner, turn) > 0.0
                        };
                        if straight.is_crossed_by(corner, radius)
                            && (straight.offset(corner, turn) >= 0.0 || is_swept())
                        {
                            corners.push(corner);
                        }
                    });
                    push_hull(previous, next, radius, &mut corners, &mut ahead);
                    continue;
                }
            }
            behind.extend(ahead.pop());
        }
        Some(behind)
    }
}

/// Pushes the pivots of the hull from `a` to `b`, last first, round the circles at `corners`, each
/// of which crosses the tangent between the two.
fn push_hull(a: Pivot, b: Pivot, radius: f64, corners: &mut [GridPoint], out: &mut Vec<Pivot>) {
    let straight = Tangent::between(a, b);
    let depth = |index: &usize| straight.offset(corners[*index], radius);
    let Some(deepest) = (0..corners.len()).min_by(|i, j| depth(i).total_cmp(&depth(j))) else {
        return;
    };
    corners.swap(0, deepest);
    let pivot = Pivot { centre: corners[0], radius };
    let (after, rest) = split_crossing(&mut corners[1..], Tangent::between(pivot, b), radius);
    let (before, _) = split_crossing(rest, Tangent::between(a, pivot), radius);
    push_hull(pivot, b, radius, after, out);
    out.push(pivot);
    push_hull(a, pivot, radius, before, out);
}

/// Splits `corners` into those whose circles cross `tangent` and the others.
fn split_crossing(
    corners: &mut [GridPoint],
    tangent: Tangent,
    radius: f64,
) -> (&mut [GridPoint], &mut [GridPoint]) {
    let mut count = 0;
    for index in 0..corners.len() {
        if tangent.is_crossed_by(corners[index], radius) {
            corners.swap(count, index);
            count += 1;
        }
    }
    corners.split_at_mut(count)
}

/// The string as a polyline that stays outside its arcs, by at most `bulge`.
fn outline(pivots: &[Pivot], bulge: f64) -> Vec<GridPoint> {
    let mut points = Vec::with_capacity(4 * pivots.len());
    points.push(pivots[0].centre);
    for three in pivots.windows(3) {
        let [into, out_of] = [0, 1].map(|at| Tangent::between(three[at], three[at + 1]).along);
        push_arc(three[1], into, out_of, bulge, &mut points);
    }
    points.push(pivots[pivots.len() - 1].centre);
    points
}

fn push_arc(pivot: Pivot, into: Vector, out_of: Vector, bulge: f64, points: &mut Vec<GridPoint>) {
    let (sum, radius) = (into + out_of, pivot.radius.abs());
    // Two tangents meet at the radius over the cosine of half their angle, which is half of `sum`.
    let cosine = 0.5 * sum.norm();
    if radius > (radius + bulge) * cosine && cosine > 1e-3 {
        let halfway = sum / (2.0 * cosine);
        push_arc(pivot, into, halfway, bulge, points);
        push_arc(pivot, halfway, out_of, bulge, points);
    } else {
        points.push(pivot.centre - left_of(sum) * (pivot.radius / (2.0 * cosine * cosine)));
    }
}
