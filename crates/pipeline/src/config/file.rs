//! clearway's own settings file: flat TOML with a format version.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use clearway_map::{FileError, text};
use serde_json::Value;
use toml::Spanned;

use super::keepout::beside;
use super::{Config, number_value, topic};
use crate::{Settings, SetupError};

/// It rises only if a key changes its meaning; new keys leave it alone.
const VERSION: i64 = 1;

impl Config {
    /// Takes the robot and the settings that a settings file names.
    ///
    /// # Errors
    /// If the file is not TOML, or has an unknown key or an unsuitable value. Nothing is changed
    /// then.
    pub fn apply_file(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let text = text::read(path, text::MAX_SETTINGS_BYTES)?;
        let fault = |offset: usize, problem: String| {
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            FileError::new(path, problem).at_line(line as u64)
        };
        let entries: BTreeMap<Spanned<String>, toml::Value> =
            toml::from_str(&text).map_err(|error| {
                let cause = error.message().trim_end();
                let problem = format!(
                    "{cause}; write TOML lines such as `margin = 0.05` or `planner = \"tiled\"`"
                );
                fault(error.span().map_or(0, |span| span.start), problem)
            })?;
        let mut entries: Vec<_> = entries.into_iter().collect();
        // A later release's file is refused for its version, not for some key that is new.
        entries.sort_by_key(|(key, _)| (key.get_ref() != "version", key.span().start));
        let (mut config, mut seen) = (self.clone(), BTreeSet::new());
        for (key, value) in entries {
            let name = key.get_ref().to_lowercase().replace('-', "_");
            let value = if name == "keepout" { beside(path, value) } else { value };
            let applied = if seen.insert(topic(&name).to_owned()) {
                config.set_toml(&name, value).map_err(|error| error.to_string())
            } else {
                Err(format!("`{name}` repeats or contradicts an earlier line; keep one"))
            };
            applied.map_err(|problem| fault(key.span().start, problem))?;
        }
        *self = config;
        Ok(())
    }

    fn set_toml(&mut self, name: &str, value: toml::Value) -> Result<(), SetupError> {
        let invalid = |problem| Err(SetupError::Invalid(problem));
        match value {
            _ if name == "version" => match value.to_string().trim_matches('"').parse::<f64>() {
                Ok(version) if version == VERSION as f64 => Ok(()),
                _ => invalid(format!(
                    "version is {value}, but this release reads {VERSION}; update clearway"
                )),
            },
            toml::Value::Table(_) => invalid(format!("the file has no sections; remove [{name}]")),
            toml::Value::Float(number) => self.set(name, number_value(name, number)?),
            toml::Value::String(text) => self.set_text(name, &text),
            other => self.set(name, serde_json::to_value(other).unwrap_or_default()),
        }
    }

    /// The settings file in full, each key with its meaning.
    pub fn to_toml(&self) -> String {
        let mut file = format!(
            "# clearway settings, in metres, radians and seconds.\nversion = {VERSION}\n\n"
        );
        file +=
            "# The robot: a radius, or a footprint such as [[0.5, 0.2], [0.5, -0.2], [-0.3, 0]].\n";
        let _ = match self.shape.as_ref().map(|robot| (robot, robot.outline())) {
            Some((_, Some(outline))) => {
                let corners: Vec<_> = outline.corners().iter().map(|at| [at.x, at.y]).collect();
                writeln!(file, "footprint = {corners:?}")
            }
            Some((disc, None)) => writeln!(file, "radius = {:?}", disc.bounding_radius()),
            None => writeln!(file, "# radius = 0.22"),
        };
        let drive = serde_json::json!(self.drive);
        let _ =
            writeln!(file, "\n# How a polygon may move: differential or omni.\ndrive = {drive}");
        if !self.keepouts.is_empty() {
            let masks = self.keepouts_as_toml();
            let _ = writeln!(file, "\n# The YAML files of the keepout masks.\nkeepout = {masks}");
        }
        let values = self.values();
        for info in Settings::TABLE {
            file.push('\n');
            for line in info.doc {
                let _ = writeln!(file, "#{line}");
            }
            // Numbers, booleans and strings read the same in JSON and TOML.
            let _ = match &values[info.name] {
                Value::Null => writeln!(file, "{} = \"none\"", info.name),
                value => writeln!(file, "{} = {value}", info.name),
            };
        }
        file
    }
}
