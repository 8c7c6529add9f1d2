//! From a configuration to a planner.

use super::Config;
use crate::{Map, Planner, SetupError};

impl Config {
    /// Prepares a planner on `map`, with the [keepout masks](Self::keepouts) laid over it.
    ///
    /// # Errors
    /// As [`keepout_mask`](Self::keepout_mask), [`robot_on`](Self::robot_on) and
    /// [`Planner::with_settings`].
    pub fn planner(&self, map: &Map) -> Result<Planner, SetupError> {
        let mask =
            self.keepout_mask(map).map_err(|error| SetupError::Invalid(error.to_string()))?;
        // The threshold is the map's alone: a mask's soft costs stay soft.
        let map = map.clone().with_lethal_threshold(self.settings.lethal_percent());
        let map = mask.iter().fold(map, Map::with_keepout);
        Planner::with_settings(&map, self.robot_on(&map)?, self.settings.clone())
    }

    /// As [`planner`](Self::planner) on the map of `current`, whose field is shared if it serves.
    ///
    /// # Errors
    /// As [`planner`](Self::planner).
    pub fn reconfigure(&self, current: &Planner) -> Result<Planner, SetupError> {
        if self.keepouts.iter().any(Option::is_some) {
            return current.rebuilt(&self.settings, |map| self.planner(map));
        }
        current.reconfigured(self.robot_on(current.map())?, self.settings.clone())
    }
}
