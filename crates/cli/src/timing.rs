//! The options that give a plan times and speeds.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use clearway::{Map, Plan, Planner};
use clearway_control::{Limits, SpeedMask, SpeedUnit, Trajectory, Waypoint};

#[derive(clap::Args)]
#[command(next_help_heading = "Times and speeds (any of these adds them to the result)")]
pub struct TimingArgs {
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
    /// A Nav2 speed mask, whose limit is base + multiplier x value
    #[arg(long, value_name = "MASK.yaml", requires_all = ["max_speed", "mask_unit", "mask_base", "mask_multiplier"])]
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

impl TimingArgs {
    /// Whether the limits let the robot reverse at all.
    pub fn allow_reversing(&self) -> bool {
        self.max_reverse_speed != Some(0.0)
    }

    fn limits(&self) -> Option<Limits> {
        let mut limits = Limits { reverse_speed: self.max_reverse_speed, ..Limits::default() };
        let mut is_asked = self.max_reverse_speed.is_some();
        for (limit, given) in [
            (&mut limits.speed, self.max_speed),
            (&mut limits.acceleration, self.max_acceleration),
            (&mut limits.turn_rate, self.max_turn_rate),
            (&mut limits.turn_acceleration, self.max_turn_acceleration),
            (&mut limits.lateral_acceleration, self.max_lateral_acceleration),
        ] {
            (*limit, is_asked) = (given.unwrap_or(*limit), is_asked || given.is_some());
        }
        is_asked.then_some(limits)
    }

    /// The plan's trajectory, if there is a plan and any limit was given. Bad options are refused
    /// either way.
    pub fn time(&self, planner: &Planner, plan: Option<&Plan>) -> Result<Option<Trajectory>> {
        let Some(limits) = self.limits() else { return Ok(None) };
        limits.validate()?;
        let mask =
            match (&self.speed_mask, self.mask_unit, self.mask_base.zip(self.mask_multiplier)) {
                (Some(path), Some(unit), Some((base, multiplier))) => {
                    let unit = if unit == Unit::Percent {
                        SpeedUnit::Percent
                    } else {
                        SpeedUnit::MetresPerSecond
                    };
                    Some(SpeedMask::new(Map::open(path)?, unit, base, multiplier)?)
                }
                _ => None,
            };
        Ok(plan
            .map(|plan| Trajectory::new(planner, plan.path(), &limits, mask.as_ref()))
            .transpose()?)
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
