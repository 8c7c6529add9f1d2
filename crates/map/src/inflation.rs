//! How a costmap was inflated.

use crate::{Map, MapError, cost};

/// The three numbers of Nav2's inflation layer. Lengths are in metres, between the centres of cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inflation {
    /// Cells within this distance of an obstacle have the cost [`cost::INSCRIBED`].
    pub inscribed_radius: f64,
    /// Cells beyond this distance have no cost from it.
    pub inflation_radius: f64,
    /// Between the two, the cost falls exponentially at this rate for each metre.
    pub cost_scaling_factor: f64,
}

impl Inflation {
    /// The soft cost that it gives at `distance` from an obstacle, if that is within its radius.
    pub fn soft_cost_at(&self, distance: f64) -> u8 {
        let beyond = (distance - self.inscribed_radius).max(0.0);
        (f64::from(cost::HIGHEST_SOFT) * (-self.cost_scaling_factor * beyond).exp()) as u8
    }
}

impl Map {
    /// This costmap, known to have been inflated so. A planner then heeds only the costs that the
    /// inflation does not explain, such as lanes and zones, since it keeps its own distance from
    /// obstacles. That makes updates several times as quick, and paths smoother.
    ///
    /// # Errors
    /// If one of the numbers is negative or not finite.
    pub fn with_inflation(mut self, inflation: Inflation) -> Result<Self, MapError> {
        let Inflation { inscribed_radius, inflation_radius, cost_scaling_factor } = inflation;
        let numbers = [inscribed_radius, inflation_radius, cost_scaling_factor];
        if !numbers.iter().all(|number| (0.0..f64::INFINITY).contains(number)) {
            return Err(MapError::Inflation(numbers));
        }
        self.inflation = Some(inflation);
        Ok(self)
    }

    /// See [`with_inflation`](Self::with_inflation).
    pub fn inflation(&self) -> Option<Inflation> {
        self.inflation
    }
}
