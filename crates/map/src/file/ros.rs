//! The YAML file of a ROS map, read as Nav2's map server reads it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, Visitor};

use super::picture;
use super::pixels::Legend;
use crate::threshold::FULL_OCCUPANCY;
use crate::{FileError, Map, Pose, cost, text};

/// What every map saver writes for unexplored cells, whatever `free_thresh` it writes beside it.
const UNKNOWN_GREY: u8 = 205;

pub(super) fn read(path: &Path) -> Result<Map, FileError> {
    let fault = |problem: String| FileError::new(path, problem);
    let keys = Keys::read(path)?;
    let image = image_path(path, keys.text("image").map_err(fault)?);
    let resolution = keys.number("resolution").map_err(fault)?;
    let origin = keys.origin().map_err(fault)?;
    let costs = picture::read(&image, &keys.legend().map_err(fault)?).map_err(|mut error| {
        if error.io_kind.is_some() {
            error.problem = format!("{} (it is the `image` of {})", error.problem, path.display());
        }
        error
    })?;
    let map = Map::from_costs(costs, resolution, origin).map_err(|error| fault(error.to_string()));
    Ok(map?.into_occupancy(FULL_OCCUPANCY))
}

pub(super) fn image_of(path: &Path) -> Option<PathBuf> {
    Some(image_path(path, Keys::read(path).ok()?.text("image").ok()?))
}

/// Savers write absolute paths, which do not survive a copy to another machine.
fn image_path(yaml: &Path, image: &str) -> PathBuf {
    let folder = yaml.parent().unwrap_or(Path::new(""));
    let as_written = folder.join(image);
    if as_written.exists() {
        return as_written;
    }
    let image = image.replace('\\', "/");
    let absolute = image.starts_with(['/', '~']) || image.contains(":/");
    match image.rsplit('/').next().map(|name| folder.join(name)) {
        Some(beside) if absolute && beside.is_file() => beside,
        _ => folder.join(image),
    }
}

/// The values as written: YAML parsers differ on `-nan`, and on whether 0 is a boolean.
#[derive(Default)]
struct Keys {
    scalars: HashMap<String, String>,
    origin: Option<Vec<String>>,
}

impl Keys {
    /// The map server reads only a file's first document.
    fn read(path: &Path) -> Result<Self, FileError> {
        Ok(text::read_yaml(path)?.into_iter().next().unwrap_or_default())
    }

    fn text(&self, key: &str) -> Result<&str, String> {
        self.scalars.get(key).map(|value| value.trim()).ok_or_else(|| missing(key))
    }

    fn number(&self, key: &str) -> Result<f64, String> {
        number(key, self.text(key)?)
    }

    fn origin(&self) -> Result<Pose, String> {
        match self.origin.as_deref().ok_or_else(|| missing("origin"))? {
            [x, y, yaw] => {
                let yaw = number("origin", yaw)?;
                let yaw = if yaw.is_nan() { 0.0 } else { yaw };
                Ok(Pose::new(number("origin", x)?, number("origin", y)?, yaw))
            }
            other => Err(format!("`origin` has {} numbers; write it as [x, y, yaw]", other.len())),
        }
    }

    /// Single precision, as in Nav2, decides the shades that fall exactly on a threshold.
    fn thresholds(&self) -> Result<(f32, f32), String> {
        let (free, occupied) = (self.number("free_thresh")?, self.number("occupied_thresh")?);
        if 0.0 <= free && free <= occupied && occupied <= 1.0 {
            return Ok((free as f32, occupied as f32));
        }
        Err(format!(
            "`free_thresh` is {free} and `occupied_thresh` is {occupied}, but they must rise in \
             that order from 0 to 1; usual values are 0.196 and 0.65"
        ))
    }

    fn negate(&self) -> Result<bool, String> {
        match self.text("negate").unwrap_or("0").to_lowercase().as_str() {
            "0" | "0.0" | "false" | "no" | "off" => Ok(false),
            "1" | "1.0" | "true" | "yes" | "on" => Ok(true),
            other => Err(format!("`negate` is {other:?}; write 0, 1, false or true")),
        }
    }

    fn legend(&self) -> Result<Legend, String> {
        let scale = match self.text("mode").unwrap_or("trinary").to_lowercase().as_str() {
            "trinary" => false,
            "scale" => true,
            "raw" => {
                let costs = std::array::from_fn(|grey| cost::from_occupancy(grey as i8));
                return Ok(Legend { costs, honours_alpha: false });
            }
            other => return Err(format!("`mode` is {other:?}; write trinary, scale or raw")),
        };
        let ((free, occupied), negate) = (self.thresholds()?, self.negate()?);
        let cost_of = |grey: u8| {
            let shade = f32::from(grey) / 255.0;
            let occupancy = if negate { shade } else { 1.0 - shade };
            if occupancy >= occupied {
                cost::LETHAL
            } else if grey == UNKNOWN_GREY && !scale && !negate {
                cost::UNKNOWN
            } else if occupancy <= free {
                cost::FREE
            } else if scale {
                let percent = (occupancy - free) / (occupied - free) * 100.0;
                cost::from_occupancy(percent.round() as i8)
            } else {
                cost::UNKNOWN
            }
        };
        Ok(Legend { costs: std::array::from_fn(|grey| cost_of(grey as u8)), honours_alpha: true })
    }
}

fn missing(key: &str) -> String {
    format!(
        "`{key}` is missing; a ROS map gives image, resolution, origin, occupied_thresh and \
         free_thresh"
    )
}

fn number(key: &str, text: &str) -> Result<f64, String> {
    let plain = text.trim().to_lowercase().replace(".nan", "nan").replace("nan(ind)", "nan");
    plain.parse().map_err(|_| format!("`{key}` holds {text:?}; write a number such as 0.05"))
}

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Keys {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a ROS map's keys, such as `image: map.pgm`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            let key = key.to_lowercase();
            let contradicts = match key.as_str() {
                "origin" => {
                    let origin: Vec<String> = entries.next_value()?;
                    *self.origin.get_or_insert_with(|| origin.clone()) != origin
                }
                "image" | "resolution" | "negate" | "mode" | "occupied_thresh" | "free_thresh" => {
                    let Some(value) = entries.next_value::<Option<String>>()? else {
                        return Err(A::Error::custom(format!("`{key}` has no value")));
                    };
                    *self.scalars.entry(key.clone()).or_insert_with(|| value.clone()) != value
                }
                _ => entries.next_value::<IgnoredAny>().map(|_| false)?,
            };
            if contradicts {
                return Err(A::Error::custom(format!("`{key}` is given twice; keep one")));
            }
        }
        Ok(self)
    }
}
