//! The line of sight and the integral of risk along it, in one walk.

use clearway_esdf::Field;
use clearway_map::{Cells, GridPoint, Vector};

use crate::Disc;
use crate::disc::{SNAP, strip_is_clear};

/// Samples taken at once from a stretch that is near obstacles.
const SAMPLES: usize = 8;
/// Samples lie this share of the radius plus the preferred clearance apart, and a cell at least.
const SAMPLE_SPACING: f64 = 0.3;

/// The risk of leaving only `share` of the preferred clearance to an obstacle: 1 at none, 0 from all on.
///
/// It rises steeply near contact, so a squeeze is worth a detour and a modest clearance is not.
#[inline]
pub fn risk(share: f32) -> f32 {
    let lack = 1.0 - share;
    let lack = if lack > 0.0 { lack } else { 0.0 };
    let cube = lack * lack * lack;
    cube * (0.4 + 0.6 * cube * cube)
}

impl Disc<'_> {
    /// As [`sees`](Self::sees), and if so the integral of [`risk`] along the segment in cells, for a
    /// preferred `clearance`.
    #[inline]
    pub fn sees_at_risk(&self, a: GridPoint, b: GridPoint, Cells(clearance): Cells) -> Option<f64> {
        let (field, radius) = (self.world().field(), self.radius().0);
        let (radius_f32, per_clearance) = (radius as f32, clearance.recip() as f32);
        // Where the samples lie depends on the segment alone, so the integral depends on nothing far.
        let length = (b - a).norm();
        let count = (length / ((SAMPLE_SPACING * (radius + clearance)).max(1.0) * SAMPLES as f64))
            as u32
            + 1;
        let (stretch, step) =
            (length / f64::from(count), (b - a) / f64::from(count * SAMPLES as u32));
        let (width, open) =
            (stretch / SAMPLES as f64, radius + clearance + 0.5 * stretch + 2.0 * SNAP);
        let enough = ((radius + SNAP).powi(2) + (0.5 * width + SNAP).powi(2)) as f32;
        let (mut total, mut index) = (0.0, 0);
        while index < count {
            let at = |sample: f64| a + step * (f64::from(index * SAMPLES as u32) + sample);
            let spare = f64::from(field.nearest_corner(at(0.5 * SAMPLES as f64)).1).sqrt() - open;
            if spare < 0.0 {
                let squared = samples(field, at(0.5), step);
                let risks =
                    squared.map(|squared| risk((squared.sqrt() - radius_f32) * per_clearance));
                total += f64::from(risks.iter().sum::<f32>()) * width;
                let mut unproved = 0u32;
                for (sample, &squared) in squared.iter().enumerate() {
                    unproved |= u32::from(squared < enough) << sample;
                }
                if unproved != 0 {
                    let [from, to] = [unproved.trailing_zeros(), unproved.ilog2() + 1]
                        .map(|edge| at(edge.into()));
                    strip_is_clear(field, from, to, radius).then_some(())?;
                }
            }
            index = index.saturating_add((spare / stretch) as u32).saturating_add(1);
        }
        self.origin_passes(a, b).then_some(total)
    }
}

/// The squared distances at the corners nearest to evenly spaced points on the map.
#[inline]
fn samples(field: &Field, first: GridPoint, step: Vector) -> [f32; SAMPLES] {
    // In fixed point the lanes round with a shift, and stay exact on the widest map.
    const ONE: f64 = 65536.0;
    let values = field.squared().as_slice().expect("the field is contiguous");
    let cols = field.squared().ncols() as i64;
    let [x, y] = [first.x, first.y].map(|v| ((v + 0.5) * ONE) as i64);
    let [dx, dy] = [step.x, step.y].map(|v| (v * ONE) as i64);
    std::array::from_fn(|lane| {
        let (col, row) = ((x + dx * lane as i64) >> 16, (y + dy * lane as i64) >> 16);
        values.get((row * cols + col) as usize).map_or(0.0, |&squared| squared.into())
    })
}
