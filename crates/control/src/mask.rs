//! Nav2's speed masks.

use clearway::{Map, Point, SetupError};

/// Cuts within this share of a segment from either of its ends are rounding.
const END_TOLERANCE: f64 = 1e-9;
/// Cuts this close together are one: the segment passes through a cell's corner.
const CUT_TOLERANCE: f64 = 1e-10;

/// A part of a segment that has one speed limit.
pub(crate) struct MaskedPiece {
    /// The fraction of the segment at which it ends.
    pub end: f64,
    pub limit: f64,
}

/// What the limits of a [`SpeedMask`] count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpeedUnit {
    /// Hundredths of the robot's top speed: Nav2's filter type 1.
    Percent,
    /// Metres a second: Nav2's filter type 2.
    MetresPerSecond,
}

/// Zones with a speed limit of `base + multiplier * value`, where `value` is the mask's occupancy
/// under the robot's origin. A value of 0 has no limit. On an unknown cell and outside the mask,
/// the robot keeps the limit that it last had.
#[derive(Clone, Debug, PartialEq)]
pub struct SpeedMask {
    mask: Map,
    unit: SpeedUnit,
    base: f64,
    multiplier: f64,
}

impl SpeedMask {
    /// The mask has its own size, resolution and origin.
    ///
    /// # Errors
    /// If `base` or `multiplier` is not a number within a million of 0.
    pub fn new(mask: Map, unit: SpeedUnit, base: f64, multiplier: f64) -> Result<Self, SetupError> {
        SetupError::check_range("the speed mask's base", base, -1e6..=1e6)?;
        SetupError::check_range("the speed mask's multiplier", multiplier, -1e6..=1e6)?;
        Ok(Self { mask, unit, base, multiplier })
    }

    /// The speed allowed to a robot that starts at `point`, and whose top speed is `top`.
    pub fn limit_at(&self, point: Point, top: f64) -> f64 {
        self.stated_limit(point, top).unwrap_or(top)
    }

    /// The speed allowed on a cell of this occupancy.
    pub fn limit_for(&self, occupancy: u8, top: f64) -> f64 {
        let scale = if self.unit == SpeedUnit::Percent { 0.01 * top } else { 1.0 };
        let limit = (self.base + self.multiplier * f64::from(occupancy)) * scale;
        if occupancy == 0 { top } else { limit.clamp(0.0, top) }
    }

    /// The mask itself.
    pub fn map(&self) -> &Map {
        &self.mask
    }

    fn stated_limit(&self, point: Point, top: f64) -> Option<f64> {
        Some(self.limit_for(self.mask.occupancy_at(point)?, top))
    }

    /// Cuts a segment where its limit changes. `in_force` is the limit on entering the segment, and
    /// then on leaving it.
    pub(crate) fn pieces(
        &self,
        a: Point,
        b: Point,
        top: f64,
        in_force: &mut f64,
    ) -> Vec<MaskedPiece> {
        let frame = self.mask.frame();
        let (from, to) = (frame.to_grid(a), frame.to_grid(b));
        let crossings = |from: f64, to: f64, lines: usize| {
            let (first, last) = (from.min(to).ceil() as usize, from.max(to) as usize);
            (first..=last.min(lines)).map(move |line| (line as f64 - from) / (to - from))
        };
        let mut cuts: Vec<f64> = crossings(from.x, to.x, frame.cols())
            .chain(crossings(from.y, to.y, frame.rows()))
            .filter(|cut| (END_TOLERANCE..1.0 - END_TOLERANCE).contains(cut))
            .chain([0.0, 1.0])
            .collect();
        cuts.sort_by(f64::total_cmp);
        cuts.dedup_by(|next, kept| *next - *kept < CUT_TOLERANCE);
        let mut pieces: Vec<MaskedPiece> = Vec::new();
        for pair in cuts.windows(2) {
            let middle = a + (b - a) * pair[0].midpoint(pair[1]);
            let limit = self.stated_limit(middle, top).unwrap_or(*in_force);
            *in_force = limit;
            pieces.pop_if(|last| last.limit == limit);
            pieces.push(MaskedPiece { end: pair[1], limit });
        }
        pieces
    }
}
