//! A robot and its settings, gathered from files and flags.

mod file;
mod nav2;

use serde_json::Value;

pub use self::nav2::Nav2Report;
use crate::{Drive, Map, Robot, Settings, SetupError};

/// A robot and its settings. Each source that is applied overrides only what it names.
///
/// ```
/// let mut config = clearway::Config::default();
/// config.set_text("radius", "0.22")?;
/// config.set("clearance", 0.3.into())?;
/// assert!(config.to_toml().contains("clearance = 0.3"));
/// assert!(config.set("clearence", 0.3.into()).unwrap_err().to_string().contains("`clearance`"));
/// # Ok::<(), clearway::SetupError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// Kept apart from the drive, since either may be given first.
    shape: Option<Robot>,
    drive: Drive,
    /// How to plan.
    pub settings: Settings,
}

impl Config {
    /// A robot, if there is one yet, and its settings.
    pub fn new(robot: Option<Robot>, settings: Settings) -> Self {
        Self { drive: robot.as_ref().map(Robot::drive).unwrap_or_default(), shape: robot, settings }
    }

    /// The robot, if its shape has been given.
    pub fn robot(&self) -> Option<Robot> {
        self.shape.clone().map(|shape| shape.with_drive(self.drive))
    }

    /// The robot for `map`. On a MovingAI map it is a point, unless one has been given.
    ///
    /// # Errors
    /// If none has been given for any other map.
    pub fn robot_on(&self, map: &Map) -> Result<Robot, SetupError> {
        match self.robot() {
            Some(robot) => Ok(robot),
            None if map.is_movingai() => Robot::disc(0.0),
            None => {
                Err(SetupError::Invalid("there is no robot; give a radius or a footprint".into()))
            }
        }
    }

    /// Sets `radius`, `footprint`, `drive` or a field of [`Settings`] by name. Null unsets an optional one.
    ///
    /// # Errors
    /// If there is no such name, or the value does not suit it. Nothing is changed then.
    pub fn set(&mut self, name: &str, value: Value) -> Result<(), SetupError> {
        let unsuitable = |wanted: &str| SetupError::Invalid(format!("{name} is {value}; {wanted}"));
        match name {
            "radius" => {
                let radius = value.as_f64().ok_or_else(|| unsuitable("give a number of metres"))?;
                self.shape = Some(Robot::disc(radius)?);
            }
            "footprint" => {
                let corners = match &value {
                    Value::String(text) => corners_in(text),
                    list => serde_json::from_value(list.clone()).ok(),
                };
                let wanted = "list its corners, as in [[0.5, 0.2], [0.5, -0.2], [-0.3, 0]]";
                self.shape = Some(Robot::polygon(&corners.ok_or_else(|| unsuitable(wanted))?)?);
            }
            "drive" => {
                let word = value.as_str().unwrap_or_default();
                let named =
                    Drive::ALL.into_iter().find(|(_, name)| word.eq_ignore_ascii_case(name));
                self.drive = named.ok_or_else(|| unsuitable("give differential or omni"))?.0;
            }
            _ => {
                let mut fields = self.values();
                *fields.get_mut(name).ok_or_else(|| unknown(name))? = match &value {
                    Value::String(word) => word.to_lowercase().replace('_', "-").into(),
                    other => other.clone(),
                };
                let settings: Settings = serde_json::from_value(fields)
                    .map_err(|error| unsuitable(&wanted(name, &error)))?;
                settings.validate()?;
                self.settings = settings;
            }
        }
        Ok(())
    }

    /// As [`set`](Self::set), with the value as it is typed: a number, a word, or `none`.
    ///
    /// # Errors
    /// As [`set`](Self::set).
    pub fn set_text(&mut self, name: &str, text: &str) -> Result<(), SetupError> {
        let value = match (text.trim().parse::<f64>(), text.trim().to_lowercase().as_str()) {
            (Ok(number), _) => number_value(name, number)?,
            (_, "none") => Value::Null,
            (_, word @ ("true" | "false")) => (word == "true").into(),
            _ => text.trim().into(),
        };
        self.set(name, value)
    }

    /// The settings by name.
    pub fn values(&self) -> Value {
        serde_json::to_value(&self.settings).unwrap_or_default()
    }
}

/// JSON would turn NaN into null, which unsets; and a whole number must suit a count too.
fn number_value(name: &str, number: f64) -> Result<Value, SetupError> {
    match number {
        _ if !number.is_finite() => {
            Err(SetupError::Invalid(format!("{name} is {number}; give a finite number")))
        }
        _ if number.fract() == 0.0 && number.abs() < 1e15 => Ok((number as i64).into()),
        _ => Ok(number.into()),
    }
}

/// The corners in `[[x, y], ...]`. Unlike JSON, Nav2 lets a number be `.5` or `+1`.
fn corners_in(text: &str) -> Option<Vec<[f64; 2]>> {
    let text = text.replace('(', "[").replace(')', "]");
    let pairs = text.trim().strip_prefix('[')?.strip_suffix(']')?.trim().trim_end_matches(',');
    let corner = |pair: &str| {
        let pair = pair.trim_start().trim_start_matches(',').trim_start();
        let (x, y) = pair.strip_prefix('[')?.strip_suffix(']')?.split_once(',')?;
        Some([x.trim().parse().ok()?, y.trim().parse().ok()?])
    };
    pairs.split_inclusive(']').map(corner).collect()
}

fn wanted(name: &str, error: &serde_json::Error) -> String {
    let kind = Settings::TABLE.iter().find(|info| info.name == name).map_or("", |info| info.kind);
    let error = error.to_string();
    match (kind, error.split_once("expected ")) {
        ("bool", _) => "give true or false".to_owned(),
        _ if kind.contains("f64") => "give a number such as 0.5".to_owned(),
        _ if kind.contains("u32") => "give a whole number that is not negative".to_owned(),
        (_, Some((_, choices))) if choices.contains('`') => format!("give {choices}"),
        _ => "give one of its choices by name".to_owned(),
    }
}

fn unknown(name: &str) -> SetupError {
    let names = ["radius", "footprint", "drive", "version"].into_iter();
    let names = names.chain(Settings::TABLE.iter().map(|info| info.name));
    let likeness = |known: &str| {
        let shares_a_word = name.split('_').any(|word| word.len() > 3 && known.contains(word));
        strsim::normalized_damerau_levenshtein(name, known) + if shares_a_word { 0.25 } else { 0.0 }
    };
    let best = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    SetupError::Invalid(match best.filter(|known| likeness(known) > 0.5) {
        Some(known) => format!("there is no setting `{name}`; did you mean `{known}`?"),
        None => {
            format!("there is no setting `{name}`; the manual's page on settings lists them all")
        }
    })
}
