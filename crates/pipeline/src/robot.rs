//! The robot's shape.

use crate::SetupError;

/// The shape that must stay clear of obstacles.
#[derive(Clone, Debug, PartialEq)]
pub struct Robot {
    radius: f64,
}

impl Robot {
    /// A round robot. With a radius of 0 it is a point, which may touch obstacles.
    ///
    /// # Errors
    /// If the radius is not from 0 to 1000 metres.
    pub fn disc(radius: f64) -> Result<Self, SetupError> {
        SetupError::check_range("the radius", radius, 0.0..=1000.0)?;
        Ok(Self { radius })
    }

    /// How far the body reaches from its origin.
    pub fn bounding_radius(&self) -> f64 {
        self.radius
    }
}
