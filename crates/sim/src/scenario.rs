//! Scenario files.

use std::path::{Path, PathBuf};

use clearway::{Point, Robot, Settings, SetupError, Target};
use clearway_control::{Limits, Tuning};
use clearway_map::{FileError, text};
use serde::Deserialize;

/// The newest format that this release reads.
const VERSION: u32 = 1;
/// Every mover is simulated at every command, so this bounds the work that a file can ask for.
const MOST_MOVERS: usize = 1000;

/// What drives the robot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    /// MPPI on the global path.
    #[default]
    Mppi,
    /// MPPI on a straight line to the goal, with no planner.
    MppiAlone,
    /// Plain following of the global path.
    Follow,
}

impl Control {
    /// Every one, with the name that users write.
    pub const ALL: [(Self, &str); 3] =
        [(Self::Mppi, "mppi"), (Self::MppiAlone, "mppi-alone"), (Self::Follow, "follow")];

    /// The name that users write.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// A robot's start and goal, and the movers in its way. `docs/control.md` describes the file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Scenario {
    /// The file's format.
    pub version: u32,
    /// The map's file. In a scenario file it is relative to that file.
    pub map: Option<PathBuf>,
    /// Where the robot stands at first.
    #[serde(deserialize_with = "target")]
    pub start: Target,
    /// Where it must come to rest.
    #[serde(deserialize_with = "target")]
    pub goal: Target,
    /// Simulated seconds after which a run has failed.
    pub time_limit: f64,
    /// Simulated seconds between replans.
    #[serde(default = "one")]
    pub replan_period: f64,
    /// What drives the robot.
    #[serde(default)]
    pub control: Control,
    /// Its shape and drive.
    pub robot: Robot,
    /// What its drive can do.
    pub limits: Limits,
    /// How it sees movers. It is needed if there are any.
    pub sensor: Option<Sensor>,
    /// The planner's settings.
    #[serde(default)]
    pub planning: Settings,
    /// The controller's settings.
    #[serde(default)]
    pub controller: Tuning,
    /// The moving obstacles.
    #[serde(default)]
    pub movers: Vec<Walk>,
}

/// What the robot knows of movers. Errors are normal, and drawn anew for each command.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Sensor {
    /// Movers whose edge is further than this from the robot's origin are not seen.
    pub range: f64,
    /// The standard deviation of a measured position along each axis.
    pub position_noise: f64,
    /// Likewise of a measured velocity.
    pub velocity_noise: f64,
}

/// How one mover behaves.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Walk {
    /// Its radius.
    pub radius: f64,
    /// The places that it walks between in straight lines, there and back. With one, it stands.
    pub route: Vec<[f64; 2]>,
    /// Its speed, drawn anew for each line.
    pub speed: Span,
    /// The seconds that it stands at each place.
    #[serde(default)]
    pub pause: Span,
    /// How quickly it speeds up and slows down.
    #[serde(default = "one")]
    pub acceleration: f64,
    /// How far from each place, along either axis, it may stop.
    #[serde(default)]
    pub scatter: f64,
}

/// A range to draw from evenly. It is written `[least, most]`, or as one number.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(from = "WrittenSpan")]
pub struct Span {
    /// The least value.
    pub least: f64,
    /// The greatest.
    pub most: f64,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or two as [least, most]")]
enum WrittenSpan {
    One(f64),
    Two([f64; 2]),
}

impl From<WrittenSpan> for Span {
    fn from(written: WrittenSpan) -> Self {
        match written {
            WrittenSpan::One(value) => Self { least: value, most: value },
            WrittenSpan::Two([least, most]) => Self { least, most },
        }
    }
}

fn one() -> f64 {
    1.0
}

fn target<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Target, D::Error> {
    let numbers = Vec::<f64>::deserialize(input)?;
    match numbers[..] {
        [x, y, ref yaw @ ..] if yaw.len() < 2 && numbers.iter().all(|v| v.abs() < 1e10) => {
            Ok(Target { position: Point::new(x, y), yaw: yaw.first().copied() })
        }
        _ => Err(serde::de::Error::custom("expected finite numbers, as [x, y] or [x, y, yaw]")),
    }
}

impl Scenario {
    /// Reads a TOML file.
    ///
    /// # Errors
    /// Names the key that is unknown, missing or impossible.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let path = path.as_ref();
        let written = text::read(path, text::MAX_SETTINGS_BYTES)?;
        let malformed = |error: toml::de::Error| FileError::new(path, error.to_string().trim_end());
        // A later format's keys would be called unknown, which hides the cause.
        let Versioned { version } = toml::from_str(&written).map_err(malformed)?;
        if version != VERSION {
            let problem = format!(
                "version is {version}, but this release of clearway reads version {VERSION}"
            );
            return Err(FileError::new(path, problem));
        }
        let mut scenario: Self = toml::from_str(&written).map_err(malformed)?;
        scenario.validate().map_err(|error| FileError::new(path, error))?;
        scenario.map = scenario.map.map(|map| path.with_file_name("").join(map));
        Ok(scenario)
    }

    /// Checks every value that can be validated without the map.
    pub(crate) fn validate(&self) -> Result<(), SetupError> {
        let within = |table: &str, result: Result<(), SetupError>| {
            result.map_err(|error| SetupError::Invalid(format!("in {table}, {error}")))
        };
        SetupError::check_range("time_limit", self.time_limit, 0.1..=86400.0)?;
        SetupError::check_range("replan_period", self.replan_period, 0.01..=86400.0)?;
        within("[limits]", self.limits.validate())?;
        within("[planning]", self.planning.validate())?;
        within("[controller]", self.controller.validate())?;
        SetupError::check_range(
            "the number of movers",
            self.movers.len() as f64,
            0.0..=MOST_MOVERS as f64,
        )?;
        if let Some(sensor) = &self.sensor {
            within("[sensor]", sensor.validate())?;
        } else if !self.movers.is_empty() {
            return Err(SetupError::Invalid(
                "[sensor] is missing; with movers, give its range, position_noise and velocity_noise".into(),
            ));
        }
        let mut movers = self.movers.iter().zip(1..);
        movers.try_for_each(|(walk, number)| within(&format!("mover {number}"), walk.validate()))
    }
}

impl Sensor {
    fn validate(&self) -> Result<(), SetupError> {
        SetupError::check_range("range", self.range, 0.0..=1e4)?;
        SetupError::check_range("position_noise", self.position_noise, 0.0..=10.0)?;
        SetupError::check_range("velocity_noise", self.velocity_noise, 0.0..=10.0)
    }
}

impl Walk {
    fn validate(&self) -> Result<(), SetupError> {
        SetupError::check_range("radius", self.radius, 0.01..=100.0)?;
        SetupError::check_range("acceleration", self.acceleration, 0.01..=100.0)?;
        SetupError::check_range("scatter", self.scatter, 0.0..=100.0)?;
        for (name, span, most) in [("speed", self.speed, 100.0), ("pause", self.pause, 86400.0)] {
            SetupError::check_range(name, span.least, 0.0..=most)?;
            SetupError::check_range(name, span.most, span.least..=most)?;
        }
        if self.route.is_empty() {
            return Err(SetupError::Invalid("route is empty; give at least one [x, y]".into()));
        }
        let mut numbers = self.route.as_flattened().iter();
        numbers.try_for_each(|&value| {
            SetupError::check_range("a number in route", value, -1e10..=1e10)
        })
    }
}
