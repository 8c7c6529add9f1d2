//! The options that give a plan times and speeds.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clearway::{Config, Map, Nav2Report, Plan, Planner, SetupError, SpeedFilter};
use clearway_control::{Limits, SpeedMask, SpeedUnit, Trajectory, Waypoint};

#[derive(clap::Args)]
#[command(next_help_heading = "Times and speeds (any of these adds them to the result)")]
pub struct TimingArgs {
    /// Add them with the limits as they are: those of --nav2-params, or else the defaults
    #[arg(long)]
    timed: bool,
    /// The top speed [default: 0.5]
    #[arg(long, value_name = "M/S", allow_negative_numbers = true)]
    max_speed: Option<f64>,
    /// The top speed backwards [default: the same]
    #[arg(long, value_name = "M/S", allow_negative_numbers = true)]
    max_reverse_speed: Option<f64>,
    /// How quickly the speed may rise or fall [default: 0.5]
    #[arg(long, value_name = "M/S2", allow_negative_numbers = true)]
    max_acceleration: Option<f64>,
    /// The top rate of turn [default: 1]
    #[arg(long, value_name = "RAD/S", allow_negative_numbers = true)]
    max_turn_rate: Option<f64>,
    /// How quickly a turn on the spot may speed up or slow down [default: 2]
    #[arg(long, value_name = "RAD/S2", allow_negative_numbers = true)]
    max_turn_acceleration: Option<f64>,
    /// The most acceleration towards the inside of a bend [default: 0.5]
    #[arg(long, value_name = "M/S2", allow_negative_numbers = true)]
    max_lateral_acceleration: Option<f64>,
    /// A Nav2 speed mask, whose limit is base + multiplier x value; or `none`, to leave out the
    /// speed filter of Nav2's parameters
    #[arg(long, value_name = "MASK.yaml")]
    pub speed_mask: Option<PathBuf>,
    /// What the mask's limits count: Nav2's filter type 1 or 2
    #[arg(long, value_enum, value_name = "UNIT", requires = "speed_mask")]
    mask_unit: Option<Unit>,
    /// The speed filter's base
    #[arg(long, value_name = "N", allow_negative_numbers = true, requires = "speed_mask")]
    mask_base: Option<f64>,
    /// The speed filter's multiplier
    #[arg(long, value_name = "N", allow_negative_numbers = true, requires = "speed_mask")]
    mask_multiplier: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Unit {
    #[value(alias = "1")]
    Percent,
    #[value(name = "m/s", alias = "2")]
    MetresPerSecond,
}

/// What a path is timed with.
pub struct Timing {
    pub limits: Limits,
    pub mask: Option<SpeedMask>,
}

impl Timing {
    pub fn trajectory(&self, planner: &Planner, plan: &Plan) -> Result<Trajectory, SetupError> {
        Trajectory::new(planner, plan.path(), &self.limits, self.mask.as_ref())
    }
}

impl TimingArgs {
    /// A robot that has no speed backwards must be planned forwards.
    pub fn restrict(&self, config: &mut Config) {
        config.settings.reverse &= self.max_reverse_speed != Some(0.0);
    }

    /// `None` unless times were asked for.
    pub fn resolve(&self, nav2: &Nav2Report) -> Result<Option<Timing>> {
        let is_asked = self.timed || !self.limits().1.is_empty() || self.mask_file().is_some();
        is_asked.then(|| self.timing(nav2)).transpose()
    }

    /// The flags' limits and mask, and Nav2's where there is no flag.
    pub fn timing(&self, nav2: &Nav2Report) -> Result<Timing> {
        let (limits, given) = self.limits();
        let limits = limits.or_nav2(nav2, |name| given.contains(&name))?;
        limits.validate()?;
        Ok(Timing { limits, mask: self.mask(nav2)? })
    }

    /// The limits, and the names of those that were given.
    fn limits(&self) -> (Limits, Vec<&'static str>) {
        let mut limits = Limits { reverse_speed: self.max_reverse_speed, ..Limits::default() };
        let mut given = Vec::from_iter(self.max_reverse_speed.map(|_| "reverse_speed"));
        for (name, limit, flag) in [
            ("speed", &mut limits.speed, self.max_speed),
            ("acceleration", &mut limits.acceleration, self.max_acceleration),
            ("turn_rate", &mut limits.turn_rate, self.max_turn_rate),
            ("turn_acceleration", &mut limits.turn_acceleration, self.max_turn_acceleration),
            (
                "lateral_acceleration",
                &mut limits.lateral_acceleration,
                self.max_lateral_acceleration,
            ),
        ] {
            if let Some(value) = flag {
                *limit = value;
                given.push(name);
            }
        }
        (limits, given)
    }

    fn mask_file(&self) -> Option<&PathBuf> {
        self.speed_mask.as_ref().filter(|path| !path.as_os_str().eq_ignore_ascii_case("none"))
    }

    fn mask(&self, nav2: &Nav2Report) -> Result<Option<SpeedMask>> {
        if self.speed_mask.is_none() {
            ensure!(
                nav2.speed_filter != Some(SpeedFilter::Missing),
                "Nav2's parameters enable a speed filter whose mask was not found; give \
                 --speed-mask MASK.yaml, or --speed-mask none to go without"
            );
            return Ok(SpeedMask::from_nav2(nav2)?);
        }
        let Some(path) = self.mask_file() else { return Ok(None) };
        let (Some(unit), Some(base), Some(multiplier)) =
            (self.mask_unit, self.mask_base, self.mask_multiplier)
        else {
            bail!("--speed-mask needs its filter's --mask-unit, --mask-base and --mask-multiplier");
        };
        ensure!(
            self.max_speed.is_some() || nav2.limits.contains_key("speed"),
            "--speed-mask needs the robot's top speed; give --max-speed"
        );
        let unit = match unit {
            Unit::Percent => SpeedUnit::Percent,
            Unit::MetresPerSecond => SpeedUnit::MetresPerSecond,
        };
        let mask = SpeedMask::new(Map::open(path)?, unit, base, multiplier);
        mask.map(Some).with_context(|| path.display().to_string())
    }
}

/// One line for people.
pub fn describe(trajectory: &Trajectory) -> String {
    let waypoints = trajectory.waypoints();
    let fastest = waypoints.iter().map(|at| at.speed.abs()).fold(0.0, f64::max);
    format!("{:.1} s, at up to {fastest:.2} m/s", trajectory.duration())
}

/// With every digit.
pub fn csv(trajectory: &Trajectory) -> String {
    let mut csv = String::from("x,y,yaw,time,speed,turn_rate\n");
    for Waypoint { time, pose, speed, turn_rate } in trajectory.waypoints() {
        let _ = writeln!(
            csv,
            "{:?},{:?},{:?},{time:?},{speed:?},{turn_rate:?}",
            pose.x, pose.y, pose.yaw
        );
    }
    csv
}
