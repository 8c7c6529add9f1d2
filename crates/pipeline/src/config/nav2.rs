//! Taking a robot, its drive and its preferences from Nav2's parameters.
//!
//! One rule holds throughout. What bears on safety or on what the robot can drive is taken, or
//! else the import fails and says what to give. A mere preference that cannot be read is reported
//! and left out.

mod controller;
mod costmap;
mod filters;
mod import;
mod motion;
mod node;
mod params;
mod planner;
mod report;
mod yaml;

use std::path::Path;

use clearway_map::{FileError, Inflation, Map};

use self::import::{Import, Precedence};
pub use self::params::Nav2Params;
pub use self::report::{Nav2Report, SpeedFilter};
use super::Config;
use crate::SetupError;

/// A yaw that moves no corner of a map by more than this many cells is a saver's rounding.
const HARMLESS_TURN: f64 = 0.1;

impl Nav2Params {
    /// How the global costmap's widest inflation layer inflates it, for [`Map::with_inflation`].
    /// Only the running costmap knows the `inscribed_radius` of its footprint.
    pub fn inflation(&self, inscribed_radius: f64) -> Option<Inflation> {
        let mut node = self.nodes().ok()?.global_costmap;
        let layers = costmap::layers(&mut node).ok()?;
        let (inflation_radius, _, layer) =
            costmap::widest_inflation(&mut node, &layers, &mut Vec::new())?;
        let cost_scaling_factor = node.take_from(layer, "cost_scaling_factor")?.number()?;
        Some(Inflation { inscribed_radius, inflation_radius, cost_scaling_factor })
    }
}

impl Config {
    /// Takes from Nav2's parameters whatever has not been set by name or by a settings file.
    ///
    /// # Errors
    /// If they describe no robot's navigation or several robots', or a car, or if something that
    /// bears on safety cannot be read and has not been set. Nothing is changed then.
    pub fn apply_nav2(&mut self, params: &Nav2Params) -> Result<Nav2Report, SetupError> {
        self.import(params, Precedence::Given).map_err(SetupError::Invalid)
    }

    /// As [`apply_nav2`](Self::apply_nav2) for a `nav2_params.yaml`, but like any other file it
    /// overrides what was set before. That stands only where the file's value cannot be taken.
    ///
    /// # Errors
    /// As [`Nav2Params::open`] and [`apply_nav2`](Self::apply_nav2).
    pub fn apply_nav2_params(&mut self, path: impl AsRef<Path>) -> Result<Nav2Report, FileError> {
        let path = path.as_ref();
        let report = self.import(&Nav2Params::open(path)?, Precedence::Nav2);
        report.map_err(|problem| FileError::new(path, problem))
    }

    fn import(
        &mut self,
        params: &Nav2Params,
        precedence: Precedence,
    ) -> Result<Nav2Report, String> {
        let mut nodes = params.nodes()?;
        let mut import = Import::new(self.clone(), precedence);
        let planner = nodes.planner_server.take_plugins("planner_plugins", "GridBased")?.remove(0);
        let layers = costmap::layers(&mut nodes.global_costmap)?;

        costmap::take_robot(&mut import, &mut nodes)?;
        costmap::take_thresholds(&mut import, &mut nodes.global_costmap)?;
        filters::take(&mut import, &mut nodes, &layers, params.folder())?;
        let mut motion = motion::Motion::default();
        planner::read_motion(&mut motion, &mut nodes.planner_server, &planner, params.folder());
        controller::read(&mut motion, &mut import, &mut nodes.controller_server)?;
        controller::read_smoother(&mut motion, &mut nodes.velocity_smoother);
        motion.apply(&mut import)?;
        costmap::take_inflation(&mut import, &mut nodes.global_costmap, &layers);
        planner::take_preferences(&mut import, &mut nodes.planner_server, &planner);

        import.ignore_rest(&mut nodes.global_costmap, "", "the global costmap's");
        import.ignore_rest(&mut nodes.planner_server, "", "the planner server's");
        import.report.ignored.push("the controller's tuning, and every other node".to_owned());
        *self = Self { is_from_nav2: true, ..import.config };
        Ok(import.report)
    }

    /// Nav2's costmap, filters and localisation ignore the yaw of a map's origin. So a map that has
    /// one lies elsewhere for them than for clearway.
    pub(super) fn check_unturned(&self, map: &Map, what: &str) -> Result<(), SetupError> {
        let (frame, yaw) = (map.frame(), map.frame().origin().yaw);
        let diagonal = (frame.cols() as f64).hypot(frame.rows() as f64);
        if !self.is_from_nav2 || 2.0 * (0.5 * yaw).sin().abs() * diagonal <= HARMLESS_TURN {
            return Ok(());
        }
        Err(SetupError::Invalid(format!(
            "the origin of {what} has a yaw of {yaw}, which Nav2's costmap and AMCL ignore, so a \
             path would not lie where the robot expects it; write 0 for that yaw"
        )))
    }
}
