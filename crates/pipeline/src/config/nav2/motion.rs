//! What the robot can drive. The planner, the controller and the velocity smoother each have a say,
//! and the strictest holds.

use std::collections::BTreeMap;

use super::import::Import;
use super::node::Parameter;

/// The range of `clearway_control::Limits`. Files say "no limit" with 0 or less, or with a huge one.
const LOWEST_LIMIT: f64 = 0.01;
const HIGHEST_LIMIT: f64 = 100.0;

pub(super) const SPEED: &str = "speed";
pub(super) const REVERSE_SPEED: &str = "reverse_speed";
pub(super) const ACCELERATION: &str = "acceleration";
pub(super) const TURN_RATE: &str = "turn_rate";
pub(super) const TURN_ACCELERATION: &str = "turn_acceleration";

/// From the freest to the strictest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Model {
    Omni,
    Differential,
    Unreadable,
    Car,
}

#[derive(Default)]
pub(super) struct Motion {
    models: Vec<(Model, Parameter)>,
    /// Whether each lets the robot reverse, unless it cannot be read.
    reversing: Vec<(Option<bool>, Parameter)>,
    /// Each limit's values, unless they cannot be read.
    limits: BTreeMap<&'static str, Vec<(Option<f64>, Parameter)>>,
    /// Limits on the speed sideways, which bind only an omnidirectional drive.
    sideways: Vec<(Option<f64>, Parameter)>,
}

impl Motion {
    /// `name` is that of a motion model or of its plugin.
    pub fn model(&mut self, source: Parameter, name: &str) {
        let name = name.to_lowercase();
        let models =
            [("ackermann", Model::Car), ("diff", Model::Differential), ("omni", Model::Omni)];
        let model = models.into_iter().find(|(word, _)| name.contains(word));
        self.models.push((model.map_or(Model::Unreadable, |(_, model)| model), source));
    }

    pub fn turning_radius(&mut self, source: Parameter) {
        if source.number().is_none_or(|metres| metres > 0.0) {
            self.models.push((Model::Car, source));
        }
    }

    pub fn adopt_car(&mut self, other: Self) {
        self.models.extend(other.models.into_iter().filter(|(model, _)| *model == Model::Car));
    }

    /// A top speed sideways. Without one, no drive is omnidirectional.
    pub fn sideways_speed(&mut self, source: Parameter, speed: Option<f64>) {
        if speed.is_some_and(|speed| speed < LOWEST_LIMIT) {
            self.models.push((Model::Differential, source));
        } else {
            self.sideways.push((speed, source));
        }
    }

    pub fn reverse(&mut self, source: Parameter, is_allowed: Option<bool>) {
        self.reversing.push((is_allowed, source));
    }

    pub fn reverse_switch(&mut self, source: Parameter) {
        self.reversing.push((source.switch(), source));
    }

    pub fn reverse_speed(&mut self, source: Parameter, speed: Option<f64>) {
        self.limit(REVERSE_SPEED, source.clone(), speed);
        self.reverse(source, speed.map(|speed| speed >= LOWEST_LIMIT));
    }

    pub fn limit(&mut self, name: &'static str, source: Parameter, value: Option<f64>) {
        if value.is_none_or(|value| value >= LOWEST_LIMIT) {
            self.limits.entry(name).or_default().push((value, source));
        }
    }

    pub fn apply(mut self, import: &mut Import) -> Result<(), String> {
        self.apply_model(import)?;
        self.apply_reversing(import)?;
        if import.config.drive == crate::Drive::Omni {
            for (speed, source) in std::mem::take(&mut self.sideways) {
                self.limit(SPEED, source, speed);
            }
        }
        if !import.config.settings.reverse && self.forbids_reversing().is_some() {
            self.limits.remove(REVERSE_SPEED);
            import.report.limits.insert(REVERSE_SPEED.to_owned(), Some(0.0));
        }
        for (name, values) in self.limits {
            // One that cannot be read might be the lowest.
            let order = |value: &Option<f64>| value.unwrap_or(0.0);
            let lowest = values.into_iter().min_by(|a, b| order(&a.0).total_cmp(&order(&b.0)));
            let Some((value, source)) = lowest else { continue };
            let value = value.map(|value| value.min(HIGHEST_LIMIT));
            match value {
                Some(value) => {
                    import.record(&source, &format!("the limit {name}"), &value.to_string());
                }
                None => import.report.notices.push(format!(
                    "{}; times and speeds need the limit `{name}` to be given",
                    source.unreadable()
                )),
            }
            import.report.limits.insert(name.to_owned(), value);
        }
        Ok(())
    }

    fn apply_model(&self, import: &mut Import) -> Result<(), String> {
        // Of equals, the first is the most telling: the planner's or the controller's own model.
        let Some((model, source)) = self.models.iter().rev().max_by_key(|(model, _)| model) else {
            return Ok(());
        };
        let Parameter { key, text } = source;
        match model {
            Model::Omni => import.require(source, "drive", "omni"),
            Model::Differential => import.require(source, "drive", "differential"),
            Model::Unreadable => import.refuse(
                &format!("the motion model cannot be told from `{key}`, {text:?}; correct it"),
                "drive",
            ),
            Model::Car => import.refuse(
                &format!(
                    "{key} is {text}, so the robot is a car, and clearway's paths turn on the \
                     spot; if this robot can do that, correct the parameters"
                ),
                "drive",
            ),
        }
    }

    fn forbids_reversing(&self) -> Option<&Parameter> {
        self.reversing.iter().find(|(allows, _)| *allows == Some(false)).map(|(_, source)| source)
    }

    fn apply_reversing(&self, import: &mut Import) -> Result<(), String> {
        if let Some(source) = self.forbids_reversing() {
            return import.require(source, "reverse", "false");
        }
        match self.reversing.iter().find(|(allows, _)| allows.is_none()) {
            Some((_, source)) => {
                import.refuse(&format!("{}; correct it", source.unreadable()), "reverse")
            }
            None => Ok(()),
        }
    }
}
