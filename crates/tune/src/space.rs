//! Which weights are tuned, and between which bounds.

use clearway::Settings;

use crate::Blend;

/// A weight is tried from this many times below its default to as many above.
const SPREAD: f64 = 16.0;
/// The most that [`Settings`] allows of a weight.
const HEAVIEST: f64 = 1000.0;

/// One tuned weight, which runs from `low` to `high` on a logarithmic scale.
struct Axis {
    name: &'static str,
    start: f64,
    low: f64,
    high: f64,
    set: fn(&mut Settings, f64),
}

/// The settings at each point of a unit cube.
pub(crate) struct Space {
    base: Settings,
    axes: Vec<Axis>,
}

impl Space {
    /// The weights that can change `blend`'s figures. The weight of soft costs is a wish of the
    /// user's that no figure measures, so it stays as given.
    pub(crate) fn new(base: &Settings, blend: &Blend) -> Self {
        let axis = |name, start: f64, low: f64, high: f64, set| {
            let high = high.max(start).min(HEAVIEST);
            // A weight of 0 is only approached.
            let low = if start > 0.0 { low.min(start) } else { low }.min(0.5 * high);
            Axis { name, start: start.max(low), low, high, set }
        };
        macro_rules! around_default {
            ($name:ident, $scale:expr) => {{
                let usual = Settings::default().$name * $scale;
                let set: fn(&mut Settings, f64) = |settings, value| settings.$name = value;
                axis(stringify!($name), base.$name, usual / SPREAD, usual * SPREAD, set)
            }};
        }
        let mut axes = vec![around_default!(risk_weight, base.length_weight)];
        if blend.time > 0.0 {
            let (least, start) = (base.length_weight, base.heuristic_weight);
            let set = |settings: &mut Settings, value| settings.heuristic_weight = Some(value);
            axes.push(axis("heuristic_weight", start.unwrap_or(least), least, 2.0 * least, set));
        }
        if base.smooth {
            axes.push(around_default!(fidelity_weight, 1.0));
            axes.push(around_default!(obstacle_weight, 1.0));
            axes.push(around_default!(curvature_weight, 1.0));
        }
        Self { base: base.clone(), axes }
    }

    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.axes.iter().map(|axis| axis.name).collect()
    }

    /// Where the starting settings lie.
    pub(crate) fn start(&self) -> Vec<f64> {
        let share =
            |axis: &Axis| (axis.start.ln() - axis.low.ln()) / (axis.high.ln() - axis.low.ln());
        self.axes.iter().map(share).collect()
    }

    /// The settings at `point`, rounded to read well in a file.
    pub(crate) fn settings(&self, point: &[f64]) -> Settings {
        let mut settings = self.base.clone();
        for (axis, &share) in self.axes.iter().zip(point) {
            let value = axis.low.powf(1.0 - share) * axis.high.powf(share);
            (axis.set)(&mut settings, format!("{value:.2e}").parse().unwrap_or(value));
        }
        settings
    }
}
