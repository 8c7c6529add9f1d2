//! A few discs that fill a polygon, so that a few reads of the world's field measure its gap.

use clearway::{Point, Vector};
use clearway_esdf::Outline;

const MOST: usize = 24;
/// The outline is sampled at this many points, and at its corners.
const SAMPLES: f64 = 160.0;

/// Discs (x, y, radius) within `outline` that leave none of its edge further than `tolerance` from
/// them, if [`MOST`] can. Each in turn is the one that takes most from what is still too far.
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
    while chosen.len() < MOST && rim.iter().any(|&(_, gap)| gap > tolerance) {
        let nearer = |(centre, radius): (Point, f64), (point, gap): (Point, f64)| {
            gap.min((point - centre).norm() - radius)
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
    for _ in 0..14 {
        let radius = fits.midpoint(too_large);
        let room = -outline.signed_distance(point + inwards * radius);
        *(if room >= 0.999 * radius { &mut fits } else { &mut too_large }) = radius;
    }
    (point + inwards * fits, fits)
}
