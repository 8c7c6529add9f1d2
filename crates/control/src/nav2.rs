//! Limits and the speed mask from Nav2's parameters.

use clearway::{Map, MapError, Nav2Report, SetupError, SpeedFilter};

use crate::{Limits, SpeedMask, SpeedUnit};

impl Limits {
    /// These limits, with Nav2's for each field whose name `is_given` denies.
    ///
    /// # Errors
    /// If such a one is written in Nav2's parameters but could not be read.
    pub fn or_nav2(
        mut self,
        report: &Nav2Report,
        is_given: impl Fn(&str) -> bool,
    ) -> Result<Self, SetupError> {
        for (name, value) in report.limits.iter().filter(|(name, _)| !is_given(name)) {
            let value = value.ok_or_else(|| {
                SetupError::Invalid(format!(
                    "the limit `{name}` cannot be read from Nav2's parameters; give it yourself"
                ))
            })?;
            match name.as_str() {
                "speed" => self.speed = value,
                "reverse_speed" => self.reverse_speed = Some(value),
                "acceleration" => self.acceleration = value,
                "turn_rate" => self.turn_rate = value,
                "turn_acceleration" => self.turn_acceleration = value,
                _ => return Err(SetupError::Invalid(format!("there is no limit `{name}`"))),
            }
        }
        Ok(self)
    }
}

impl SpeedMask {
    /// The mask of Nav2's speed filter, if one is enabled.
    ///
    /// # Errors
    /// If the filter's mask is not named, or cannot be read.
    pub fn from_nav2(report: &Nav2Report) -> Result<Option<Self>, SetupError> {
        let Some(filter) = &report.speed_filter else { return Ok(None) };
        let SpeedFilter::Mask { path, is_percent, base, multiplier } = filter else {
            return Err(SetupError::Invalid(
                "Nav2's parameters enable a speed filter, and its mask was not found; give the \
                 speed mask, or `none` to go without"
                    .into(),
            ));
        };
        let unit = if *is_percent { SpeedUnit::Percent } else { SpeedUnit::MetresPerSecond };
        let mask =
            Map::open(path).map_err(|error: MapError| SetupError::Invalid(error.to_string()));
        Self::new(mask?, unit, *base, *multiplier).map(Some)
    }
}
