//! A few circles that fill a polygon, so that a few reads of the world's field estimate its
//! clearance.

use clearway_esdf::Outline;
use clearway_map::Point;
use clearway_motion::geometry::left_of;

/// The most circles, and the most of them that are bare vertices.
const MOST_CIRCLES: usize = 24;
const MOST_VERTICES: usize = 8;
/// The outline is sampled at this many points, and at its corners.
const SAMPLES: f64 = 128.0;
/// Halvings that find a circle's radius, to a part in 16,000 of the outline's reach.
const BISECTIONS: u32 = 14;

/// A circle in the robot's frame, in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// Its centre.
    pub centre: Point,
    /// Its radius.
    pub radius: f64,
}

/// The circles within an outline.
pub(crate) struct Cover {
    /// One that is about as large as any. Of those it is the nearest to the origin, which moves
    /// least in a turn.
    pub largest: Circle,
    /// The convex vertices, which meet obstacles first, and then circles in order of how much of the
    /// edge they bring nearer. So any first few are a rougher cover.
    pub circles: Vec<Circle>,
}

impl Cover {
    /// Leaves no point of the edge further than `tolerance` from a circle, if [`MOST_CIRCLES`] can.
    pub(crate) fn new(outline: &Outline, tolerance: f64) -> Self {
        let spacing = outline.edges().map(|(a, b)| (b - a).norm()).sum::<f64>() / SAMPLES;
        // Each sample of the edge, with its distance from the circles so far.
        let (mut rim, mut candidates) = (Vec::new(), Vec::new());
        for (a, b) in outline.edges() {
            let (count, inwards) = (((b - a).norm() / spacing).ceil(), left_of(b - a).normalize());
            for point in (0..count as usize).map(|step| a + (b - a) * (step as f64 / count)) {
                rim.push((point, 2.0 * outline.bounding_radius()));
                candidates.push(largest_touching(outline, point, inwards));
            }
        }
        let vertices = outline.convex_vertices();
        let mut vertices = vertices.iter().step_by(vertices.len().div_ceil(MOST_VERTICES).max(1));
        let nearer = |circle: &Circle, &(point, distance): &(Point, f64)| {
            distance.min((point - circle.centre).norm() - circle.radius)
        };
        let mut circles = Vec::new();
        while circles.len() < MOST_CIRCLES && rim.iter().any(|sample| sample.1 > tolerance) {
            let uncovered = |circle: &Circle| -> f64 {
                rim.iter().map(|sample| (nearer(circle, sample) - tolerance).max(0.0).powi(2)).sum()
            };
            let best = || {
                let scored = candidates.iter().map(|circle| (uncovered(circle), *circle));
                scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("an outline has corners").1
            };
            let next = vertices.next().map_or_else(best, |&centre| Circle { centre, radius: 0.0 });
            for sample in &mut rim {
                sample.1 = nearer(&next, sample);
            }
            circles.push(next);
        }
        candidates.push(within(outline, Point::origin()));
        let widest = candidates.iter().map(|circle| circle.radius).fold(f64::MIN, f64::max);
        let about_as_large = candidates.into_iter().filter(|c| c.radius >= 0.999 * widest);
        let offset = |circle: &Circle| circle.centre.coords.norm();
        let largest = about_as_large.min_by(|a, b| offset(a).total_cmp(&offset(b)));
        Self { largest: largest.expect("the widest is one"), circles }
    }
}

/// The largest circle round `centre` within `outline`. Its radius is negative outside.
fn within(outline: &Outline, centre: Point) -> Circle {
    Circle { centre, radius: -outline.signed_distance(centre) }
}

/// The largest circle within `outline` that touches it at `point`.
fn largest_touching(outline: &Outline, point: Point, inwards: clearway_map::Vector) -> Circle {
    let (mut fits, mut too_large) = (0.0f64, outline.bounding_radius());
    for _ in 0..BISECTIONS {
        let radius = fits.midpoint(too_large);
        let is_within = within(outline, point + inwards * radius).radius >= 0.9999 * radius;
        *(if is_within { &mut fits } else { &mut too_large }) = radius;
    }
    within(outline, point + inwards * fits)
}
