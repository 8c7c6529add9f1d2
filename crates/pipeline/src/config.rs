//! A robot and its settings, gathered from files and flags.

mod file;
mod keepout;
mod nav2;
mod prepare;

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

pub use self::nav2::{Nav2Params, Nav2Report, SpeedFilter};
use crate::{Drive, Map, Point, Robot, Settings, SetupError};

/// The top of the range of [`Settings::clearance`].
const MOST_CLEARANCE: f64 = 1000.0;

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
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// Kept apart from the drive, since either may be given first.
    shape: Option<Robot>,
    drive: Drive,
    /// How to plan.
    pub settings: Settings,
    keepouts: Vec<Option<PathBuf>>,
    /// The names that the user has set, as against those that Nav2's parameters imply.
    given: BTreeSet<String>,
    /// Nav2's, for as long as the clearance follows from it and the robot.
    inflation_radius: Option<f64>,
    is_from_nav2: bool,
}

/// Equal configurations plan alike, wherever their values came from.
impl PartialEq for Config {
    fn eq(&self, other: &Self) -> bool {
        (&self.shape, self.drive, &self.settings, &self.keepouts)
            == (&other.shape, other.drive, &other.settings, &other.keepouts)
    }
}

impl Config {
    /// A robot, if there is one yet, and its settings.
    pub fn new(robot: Option<Robot>, settings: Settings) -> Self {
        let drive = robot.as_ref().map(Robot::drive).unwrap_or_default();
        Self { drive, shape: robot, settings, ..Self::default() }
    }

    /// The robot, if its shape has been given.
    pub fn robot(&self) -> Option<Robot> {
        self.shape.clone().map(|shape| shape.with_drive(self.drive))
    }

    /// The robot for `map`. On a MovingAI map it is a point, unless one has been given.
    ///
    /// # Errors
    /// If none has been given for any other map. With Nav2's parameters, also if the map is turned
    /// or the mask of a keepout filter is missing.
    pub fn robot_on(&self, map: &Map) -> Result<Robot, SetupError> {
        self.check_unturned(map, "the map")?;
        self.check_keepouts(map)?;
        match self.robot() {
            Some(robot) => Ok(robot),
            None if map.is_movingai() => Robot::disc(0.0),
            None => {
                Err(SetupError::Invalid("there is no robot; give a radius or a footprint".into()))
            }
        }
    }

    /// Sets `radius`, `footprint`, `drive`, `keepout` or a field of [`Settings`] by name. Null
    /// unsets an optional one.
    ///
    /// # Errors
    /// If there is no such name, or the value does not suit it. Nothing is changed then.
    pub fn set(&mut self, name: &str, value: Value) -> Result<(), SetupError> {
        self.assign(name, value)?;
        self.given.insert(topic(name).to_owned());
        Ok(())
    }

    /// As [`set_text`](Self::set_text), for a value that Nav2's parameters imply.
    fn set_implied(&mut self, name: &str, text: &str) -> Result<(), SetupError> {
        self.assign(name, typed_value(name, text)?)?;
        self.given.remove(topic(name));
        Ok(())
    }

    fn is_given(&self, name: &str) -> bool {
        self.given.contains(topic(name))
    }

    fn assign(&mut self, name: &str, value: Value) -> Result<(), SetupError> {
        // The field is public, so the clearance may have been changed without notice.
        let is_inflated = name != "clearance"
            && self.inflated_clearance().is_none_or(|metres| metres == self.settings.clearance);
        self.assign_alone(name, value)?;
        match self.inflation_radius {
            Some(radius) if is_inflated => self.set_inflation_radius(radius),
            _ => self.inflation_radius = None,
        }
        Ok(())
    }

    fn set_inflation_radius(&mut self, radius: f64) {
        self.inflation_radius = Some(radius);
        self.settings.clearance = self.inflated_clearance().unwrap_or(self.settings.clearance);
    }

    /// Nav2 measures inflation from the obstacle to the robot's centre, and clearway to its margin.
    fn inflated_clearance(&self) -> Option<f64> {
        let robot = self.shape.as_ref()?;
        let inscribed = robot.outline().map_or(robot.bounding_radius(), |outline| {
            (-outline.signed_distance(Point::origin())).max(0.0)
        });
        let beyond = self.inflation_radius? - inscribed - self.settings.margin;
        Some(round_length(beyond).clamp(0.0, MOST_CLEARANCE))
    }

    fn assign_alone(&mut self, name: &str, value: Value) -> Result<(), SetupError> {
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
            "keepout" => self.set_keepouts(&value)?,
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
        self.set(name, typed_value(name, text)?)
    }

    /// The value of whatever [`set`](Self::set) can set. It is null if that is not set.
    ///
    /// # Errors
    /// If there is no such name.
    pub fn get(&self, name: &str) -> Result<Value, SetupError> {
        Ok(match name {
            "radius" | "footprint" => serde_json::json!(self.shape)[name].clone(),
            "drive" => serde_json::json!(self.drive),
            "keepout" if self.keepouts.is_empty() => Value::Null,
            "keepout" => serde_json::json!(self.keepouts_as_toml()),
            _ => self.values().get(name).ok_or_else(|| unknown(name))?.clone(),
        })
    }

    /// The settings by name.
    pub fn values(&self) -> Value {
        serde_json::to_value(&self.settings).unwrap_or_default()
    }
}

/// A radius and a footprint say the same thing, so either replaces the other.
fn topic(name: &str) -> &str {
    if name == "footprint" { "radius" } else { name }
}

fn typed_value(name: &str, text: &str) -> Result<Value, SetupError> {
    Ok(match (text.trim().parse::<f64>(), text.trim().to_lowercase().as_str()) {
        (Ok(number), _) => number_value(name, number)?,
        (_, "none") => Value::Null,
        (_, word @ ("true" | "false")) => (word == "true").into(),
        _ => text.trim().into(),
    })
}

/// To a tenth of a millimetre, so that a difference of written lengths prints as one.
fn round_length(metres: f64) -> f64 {
    (metres * 1e4).round() / 1e4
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
    let names = ["radius", "footprint", "drive", "keepout", "version"].into_iter();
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
