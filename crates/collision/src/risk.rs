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
    cube * (0.25 + 0.75 * cube * cube)
}

impl Disc<'_> {
    /// As [`sees`](Self::sees), and if so the integral of [`risk`] along the segment in cells, for a
    /// preferred `clearance`.
    #[inline]
    pub fn sees_at_risk(&self, a: GridPoint, b: GridPoint, Cells(clearance): Cells) -> Option<f64> {
        let (field, radius) = (self.world().field(), self.radius().0);
        let half_stretch = 0.5 * (SAMPLE_SPACING * (radius + clearance)).max(1.0) * SAMPLES as f64;
        let (radius_f32, per_clearance) = (radius as f32, clearance.recip() as f32);
        let mut total = 0.0;
        let sample = |middle: GridPoint, along: Vector, half: f64| {
            let width = half * (2.0 / SAMPLES as f64);
            let first = middle - along * (half - 0.5 * width);
            let squared = samples(field, first, along * width);
            let risks = squared.map(|squared| risk((squared.sqrt() - radius_f32) * per_clearance));
            total += f64::from(risks.iter().sum::<f32>()) * width;

            let enough = ((radius + SNAP).powi(2) + (0.5 * width + SNAP).powi(2)) as f32;
            let mut open = 0u32;
            for (index, &squared) in squared.iter().enumerate() {
                open |= u32::from(squared < enough) << index;
            }
            let edge = |index: u32| first + along * (width * (f64::from(index) - 0.5));
            open == 0
                || strip_is_clear(
                    field,
                    edge(open.trailing_zeros()),
                    edge(open.ilog2() + 1),
                    radius,
                )
        };
        let clear = field.cover_strip((a, b), radius + clearance, half_stretch, sample);
        (clear && self.origin_passes(a, b)).then_some(total)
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
