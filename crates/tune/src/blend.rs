//! What is tuned for.

use std::fmt;
use std::str::FromStr;

use clearway::SetupError;

use crate::Figures;

/// How much each of a path's [`Figures`] counts: with `length` 5 and `curvature` 1, a path may be
/// 1% longer for 5% less curvature. It is written `length=5,curvature=1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    /// The weight of shorter paths.
    pub length: f64,
    /// The weight of wider gaps.
    pub clearance: f64,
    /// The weight of gentler bends.
    pub curvature: f64,
    /// The weight of quicker planning. Above 0, a seed no longer repeats a run exactly.
    pub time: f64,
}

impl Default for Blend {
    fn default() -> Self {
        Self { length: 5.0, clearance: 2.0, curvature: 1.0, time: 0.0 }
    }
}

impl Blend {
    fn weights(&self) -> [f64; 4] {
        [self.length, self.clearance, self.curvature, self.time]
    }

    pub(crate) fn validate(&self) -> Result<(), SetupError> {
        for (name, value) in Figures::NAMES.into_iter().zip(self.weights()) {
            if !(0.0..=1e6).contains(&value) {
                return Err(SetupError::OutOfRange { name, value, range: 0.0..=1e6 });
            }
        }
        if self.weights() == [0.0; 4] {
            return Err(SetupError::Invalid("the blend is empty; give a weight above 0".into()));
        }
        Ok(())
    }

    /// How much worse one path is than another: the weighted mean of the figures' log ratios.
    pub(crate) fn loss(&self, before: &Figures, after: &Figures) -> f64 {
        // Without the floors, a figure near 0 would turn noise into a large ratio.
        let ratios = [
            (after.length + 0.01) / (before.length + 0.01),
            (before.clearance + 0.02) / (after.clearance + 0.02),
            (after.curvature + 0.05) / (before.curvature + 0.05),
            (after.time + 1e-6) / (before.time + 1e-6),
        ];
        let weighted = self.weights().into_iter().zip(ratios).map(|(w, ratio)| w * ratio.ln());
        weighted.sum::<f64>() / self.weights().iter().sum::<f64>()
    }
}

impl FromStr for Blend {
    type Err = SetupError;

    /// A figure that is not named does not count.
    fn from_str(text: &str) -> Result<Self, SetupError> {
        let mut weights = [None; 4];
        for part in text.split([',', ';']).map(str::trim).filter(|part| !part.is_empty()) {
            let (name, number) = part.split_once(['=', ':']).unwrap_or((part, "1"));
            let index = Figures::NAMES.iter().position(|n| n.eq_ignore_ascii_case(name.trim()));
            match (index, number.trim().parse::<f64>()) {
                (Some(index), Ok(number)) if weights[index].is_none() => {
                    weights[index] = Some(number);
                }
                _ => {
                    return Err(SetupError::Invalid(format!(
                        "`{part}` does not fit the blend; name length, clearance, curvature or \
                         time once each, as in length=5,curvature=0.5"
                    )));
                }
            }
        }
        let [length, clearance, curvature, time] = weights.map(Option::unwrap_or_default);
        let blend = Self { length, clearance, curvature, time };
        blend.validate().map(|()| blend)
    }
}

impl fmt::Display for Blend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = Figures::NAMES.into_iter().zip(self.weights()).filter(|(_, w)| *w > 0.0);
        let parts: Vec<_> = counted.map(|(name, weight)| format!("{name}={weight}")).collect();
        f.write_str(&parts.join(","))
    }
}
