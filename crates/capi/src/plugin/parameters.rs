//! A plugin's own ROS parameters.

use std::collections::BTreeSet;

use clearway::{Config, Nav2Params};
use serde_json::Value as Json;

use crate::settings::is_setting;
use crate::status::{Result, bad_argument};

/// The value of a setting that follows the costmap.
const AUTO: &str = "auto";
/// The settings that can.
const FOLLOWERS: [&str; 4] = ["radius", "footprint", "margin", "clearance"];
/// The default `escape_depth` in metres. Nav2's planners set out from wherever the robot's centre is
/// free, so its users count on more than the library allows a pose of its own choosing.
const ESCAPE_DEPTH: f64 = 0.15;

/// The settings, and which of them stand instead of the costmap's.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Parameters {
    /// The plugin's name in its server, for messages.
    plugin: String,
    /// Every value but those of the [`FOLLOWERS`].
    fixed: Config,
    /// Those of the [`FOLLOWERS`], as they were typed, unless that is [`AUTO`].
    overrides: [Option<String>; FOLLOWERS.len()],
}

impl Parameters {
    /// From all that is `written` under the plugin's name, with a note on each entry that is not a
    /// setting. A planner takes those that mean something to Nav2's own planners, so that a user
    /// need only change the line that names the plugin.
    pub fn new(
        plugin: &str,
        is_planner: bool,
        written: &[(&str, &str)],
    ) -> Result<(Self, Vec<String>)> {
        let (own, foreign): (Vec<_>, Vec<_>) = written
            .iter()
            .filter(|(name, _)| *name != "plugin")
            .partition(|(name, _)| is_setting(name));
        let mut fixed = Config::default();
        fixed.settings.escape_depth = ESCAPE_DEPTH;
        let mut parameters =
            Self { plugin: plugin.to_owned(), fixed, overrides: Default::default() };
        parameters = parameters.with(&own)?;

        let mut server = Nav2Params::default();
        server.set("planner_server", "planner_plugins", &format!("[{plugin}]"));
        for (name, value) in foreign.iter().filter(|_| is_planner) {
            server.set("planner_server", &format!("{plugin}.{name}"), value);
        }
        let report = parameters.fixed.apply_nav2(&server)?;
        let mut notes = Vec::new();
        for (name, _) in foreign {
            let key = format!("{plugin}.{name}");
            let is_about = |line: &&String| line.split([' ', ',']).next() == Some(&key);
            if let Some(fault) =
                report.ignored.iter().find(|line| line.contains(&format!("`{key}`")))
            {
                return Err(bad_argument(fault));
            }
            notes.push(if let Some(line) = report.taken.iter().find(is_about) {
                format!("took {line}")
            } else if let Some(line) = report.ignored.iter().find(is_about) {
                format!("ignored {line}")
            } else {
                let hint = parameters.fixed.get(name).err().filter(|_| !is_setting(name));
                format!("ignored {key}{}", hint.map_or(String::new(), |hint| format!(": {hint}")))
            });
        }
        Ok((parameters, notes))
    }

    /// These with `changes`, if all of those are good. Names that are not settings are passed over.
    pub fn with(&self, changes: &[(&str, &str)]) -> Result<Self> {
        let mut changed = self.clone();
        for &(name, value) in changes.iter().filter(|(name, _)| is_setting(name)) {
            let outcome = match follower(name) {
                Some(index) if value.trim().eq_ignore_ascii_case(AUTO) => {
                    changed.overrides[index] = None;
                    Ok(())
                }
                Some(index) => {
                    changed.overrides[index] = Some(value.to_owned());
                    Config::default().set_text(name, value)
                }
                None => changed.fixed.set_text(name, value),
            };
            outcome.map_err(|error| bad_argument(format!("{}.{name}: {error}", self.plugin)))?;
        }
        let given: BTreeSet<_> = changed.overridden().map(|(name, _)| name).collect();
        if given.contains("radius") && given.contains("footprint") {
            return Err(bad_argument(format!(
                "{} has both a radius and a footprint; set one of them to {AUTO}",
                self.plugin
            )));
        }
        Ok(changed)
    }

    pub fn get(&self, name: &str) -> Result<Json> {
        Ok(match follower(name).map(|index| &self.overrides[index]) {
            None => self.fixed.get(name)?,
            Some(None) => AUTO.into(),
            Some(Some(text)) => {
                text.parse::<f64>().map_or_else(|_| text.as_str().into(), Json::from)
            }
        })
    }

    /// The configuration, to which a costmap's parameters have yet to be applied.
    pub fn config(&self) -> Result<Config> {
        let mut config = self.fixed.clone();
        for (name, value) in self.overridden() {
            config.set_text(name, value)?;
        }
        // A live costmap holds the zones of its filters already.
        config.set_text("keepout", "none")?;
        Ok(config)
    }

    fn overridden(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let values = FOLLOWERS.into_iter().zip(&self.overrides);
        values.filter_map(|(name, value)| Some((name, value.as_deref()?)))
    }
}

fn follower(name: &str) -> Option<usize> {
    FOLLOWERS.iter().position(|&known| known == name)
}
