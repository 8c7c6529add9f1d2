//! A few discs that fill a polygon, so that a few reads of the world's field give its clearance.

use clearway::{Point, Vector};
use clearway_esdf::Outline;

/// Each disc is one read of the field at every step of every rollout, so their number is bounded.
const MAX_PROBES: usize = 24;
/// The outline is sampled at this many points, and at its corners: several for each disc.
const SAMPLES: f64 = 160.0;
/// Bisections of a disc's radius, which leave it within 2⁻¹⁴ of the bounding radius.
const BISECTIONS: usize = 14;
/// A disc fits if its centre is this share of its radius inside. It touches the outline, so a test
/// for the whole radius would fail by rounding.
const FIT_SHARE: f64 = 0.999;

/// Discs (x, y, radius) within `outline` that leave none of its edge further than `tolerance` from
/// them, if [`MAX_PROBES`] can. The choice is greedy: each disc is the one that leaves the least
/// sum of squared distances beyond `tolerance`.
pub(crate) fn within(outline: &Outline, tolerance: f64) -> Vec<[f32; 3]> {
    let spacing = outline.edges().map(|(a, b)| (b - a).norm()).sum::<f64>() / SAMPLES;
    let mut rim: Vec<(Point, f64)> = Vec::new();
    let mut discs: Vec<(Point, f64)> = Vec::new();
    for (a, b) in outline.edges() {
        let (count, along) = (((b - a).norm() / spacing).ceil(), (b - a).normalize());
        for step in 0..count as usize {
            let point = a + (b - a) * (step as f64 / count);
            rim.push((point, 2.0 * outline.bounding_radius()));
            discs.push(largest_at(outline, point, Vector::new(-along.y, along.x)));
        }
    }
    let mut chosen = Vec::new();
    while chosen.len() < MAX_PROBES && rim.iter().any(|&(_, distance)| distance > tolerance) {
        let nearer = |(centre, radius): (Point, f64), (point, distance): (Point, f64)| {
            distance.min((point - centre).norm() - radius)
        };
        let left = |&disc: &(Point, f64)| -> f64 {
            rim.iter().map(|&sample| (nearer(disc, sample) - tolerance).max(0.0).powi(2)).sum()
        };
        let costed = discs.iter().map(|disc| (left(disc), *disc));
        let (_, best) = costed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("an outline has corners");
        for sample in &mut rim {
            sample.1 = nearer(best, *sample);
        }
        chosen.push([best.0.x, best.0.y, best.1].map(|part| part as f32));
    }
    chosen
}

/// The largest disc within `outline` that touches it at `point`, by bisection.
fn largest_at(outline: &Outline, point: Point, inwards: Vector) -> (Point, f64) {
    let (mut fits, mut too_large) = (0.0f64, outline.bounding_radius());
    for _ in 0..BISECTIONS {
        let radius = fits.midpoint(too_large);
        let depth = -outline.signed_distance(point + inwards * radius);
        *(if depth >= FIT_SHARE * radius { &mut fits } else { &mut too_large }) = radius;
    }
    (point + inwards * fits, fits)
}
