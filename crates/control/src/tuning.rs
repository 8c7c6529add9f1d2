//! The controller's settings.

use clearway::SetupError;
use serde::{Deserialize, Serialize};

/// How the [`Controller`](crate::Controller) works. The defaults work untuned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    /// Seconds between commands, and between the steps of a rollout.
    pub period: f64,
    /// How many motions are tried for each command. It is rounded up to a multiple of 16.
    pub rollouts: u32,
    /// How many periods each looks ahead.
    pub steps: u32,
    /// The same seed and inputs give the same commands.
    pub seed: u64,
    /// How near to the path's end, in metres, counts as there.
    pub position_tolerance: f64,
    /// How near to the last heading, in radians, counts as there.
    pub yaw_tolerance: f64,
    /// The weight of the distance from the path.
    pub path_weight: f64,
    /// The weight of the distance still to go along it.
    pub progress_weight: f64,
    /// The weight of the inverse distance to the map's obstacles.
    pub obstacle_weight: f64,
    /// The weight of the inverse distance to movers.
    pub mover_weight: f64,
    /// How much more than the best a rollout may cost and still count.
    pub temperature: f64,
    /// Metres kept from every mover while the robot moves. It must cover the sensor's error.
    pub mover_margin: f64,
    /// How quickly a mover may depart from its measured velocity, in metres a second squared.
    pub mover_acceleration: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            period: 0.05,
            rollouts: 1000,
            steps: 56,
            seed: 0,
            position_tolerance: 0.1,
            yaw_tolerance: 0.1,
            path_weight: 1.0,
            progress_weight: 1.0,
            obstacle_weight: 1.0,
            mover_weight: 1.0,
            temperature: 0.02,
            mover_margin: 0.2,
            mover_acceleration: 1.5,
        }
    }
}

impl Tuning {
    /// Checks every value.
    ///
    /// # Errors
    /// Names the first that is out of range.
    pub fn validate(&self) -> Result<(), SetupError> {
        [
            ("period", self.period, 0.005..=0.5),
            ("rollouts", self.rollouts.into(), 1.0..=1e5),
            ("steps", self.steps.into(), 4.0..=1000.0),
            ("position_tolerance", self.position_tolerance, 0.01..=100.0),
            ("yaw_tolerance", self.yaw_tolerance, 0.01..=7.0),
            ("path_weight", self.path_weight, 0.0..=1000.0),
            ("progress_weight", self.progress_weight, 0.001..=1000.0),
            ("obstacle_weight", self.obstacle_weight, 0.0..=1000.0),
            ("mover_weight", self.mover_weight, 0.0..=1000.0),
            ("temperature", self.temperature, 1e-6..=1000.0),
            ("mover_margin", self.mover_margin, 0.0..=100.0),
            ("mover_acceleration", self.mover_acceleration, 0.0..=100.0),
        ]
        .into_iter()
        .try_for_each(|(name, value, range)| SetupError::check_range(name, value, range))
    }
}
