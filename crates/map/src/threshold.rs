//! Which occupancies count as obstacles.

use std::ops::Range;

use crate::{Map, Point, cost};

/// The occupancy of an obstacle, unless a lower one has been asked for.
pub(crate) const FULL_OCCUPANCY: u8 = 100;

impl Map {
    /// This map with an obstacle wherever its occupancy is `percent` or more, from 1 to 100: Nav2's
    /// `lethal_cost_threshold`. A costmap has had its threshold already, and is left as it is.
    pub fn with_lethal_threshold(mut self, percent: u8) -> Self {
        let rising = self.costs_made_lethal_by(percent);
        if !rising.is_empty() {
            self.lethal_threshold = Some(percent);
            // Looking first leaves the cells shared where nothing changes.
            if self.costs().fold(false, |any, value| any | rising.contains(value)) {
                self.costs_mut().mapv_inplace(|value| raised(value, &rising));
            }
        }
        self
    }

    /// The cost that a point would have [`with_lethal_threshold`](Self::with_lethal_threshold).
    pub fn thresholded_cost_at(&self, world: Point, percent: u8) -> u8 {
        raised(self.cost_at(world), &self.costs_made_lethal_by(percent))
    }

    /// The occupancy from which its cells are obstacles, or `None` for a costmap.
    pub fn lethal_threshold(&self) -> Option<u8> {
        self.lethal_threshold
    }

    /// The same cells, marked as occupancies that have had the threshold `percent`.
    pub fn into_occupancy(mut self, percent: u8) -> Self {
        self.lethal_threshold = Some(percent.min(FULL_OCCUPANCY));
        self
    }

    fn costs_made_lethal_by(&self, percent: u8) -> Range<u8> {
        match self.lethal_threshold {
            Some(had) if percent < had => cost::from_occupancy(percent.max(1) as i8)..cost::LETHAL,
            _ => 0..0,
        }
    }
}

#[inline]
fn raised(value: u8, rising: &Range<u8>) -> u8 {
    if rising.contains(&value) { cost::LETHAL } else { value }
}
