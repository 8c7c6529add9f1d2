//! The keepout masks that go with a robot.

use std::path::{Path, PathBuf};

use clearway_map::MapError;
use ndarray::Array2;
use serde_json::Value;

use super::Config;
use crate::{Map, SetupError};

/// How a settings file says that a mask is needed and is not known.
const REQUIRED: &str = "required";

impl Config {
    /// The YAML file of each keepout mask. `None` stands for that of an enabled Nav2 filter, which
    /// has yet to be given.
    pub fn keepouts(&self) -> &[Option<PathBuf>] {
        &self.keepouts
    }

    /// Reads the known [`keepouts`](Self::keepouts) as one mask, for [`Map::with_keepout`] on `map`.
    ///
    /// # Errors
    /// If one cannot be read, or is turned where Nav2 would not turn it.
    pub fn keepout_mask(&self, map: &Map) -> Result<Option<Map>, MapError> {
        let open = |path: &PathBuf| {
            let mask = Map::open(path)?;
            let unturned = self.check_unturned(&mask, "this mask");
            unturned.map_err(|problem| crate::FileError::new(path, problem))?;
            Ok::<_, MapError>(mask)
        };
        let mut masks = self.keepouts.iter().flatten().map(open).collect::<Result<Vec<_>, _>>()?;
        if masks.len() <= 1 {
            return Ok(masks.pop());
        }
        let (frame, free) = (map.frame(), Array2::zeros(map.costs().dim()));
        let free = Map::from_costs(free, frame.resolution(), frame.origin())?;
        Ok(Some(masks.iter().fold(free, Map::with_keepout)))
    }

    /// A path, a list of them, or `none`. They stand in for the masks known so far, in turn,
    /// so that giving one does not excuse a second.
    pub(super) fn set_keepouts(&mut self, value: &Value) -> Result<(), SetupError> {
        let mask = |item: &Value| match item.as_str() {
            Some(REQUIRED) => Ok(None),
            Some(path) => Ok(Some(PathBuf::from(path))),
            None => Err(SetupError::Invalid(format!(
                "keepout is {value}; give a mask's YAML file, a list of them, or none"
            ))),
        };
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let is_none =
            |item: &Value| item.as_str().is_some_and(|word| word.eq_ignore_ascii_case("none"));
        let items = items.iter().filter(|item| !item.is_null() && !is_none(item));
        let needed = self.keepouts.len();
        self.keepouts = items.map(mask).collect::<Result<_, _>>()?;
        self.pad_keepouts(needed);
        Ok(())
    }

    /// The masks of Nav2's filters, which any that were given stand in for.
    pub(super) fn require_keepouts(&mut self, masks: Vec<Option<PathBuf>>) {
        if self.is_given("keepout") {
            self.pad_keepouts(masks.len());
        } else {
            self.keepouts = masks;
        }
    }

    fn pad_keepouts(&mut self, needed: usize) {
        if !self.keepouts.is_empty() {
            self.keepouts.resize(needed.max(self.keepouts.len()), None);
        }
    }

    /// The value of the key `keepout`, with paths that hold wherever the file is saved.
    pub(super) fn keepouts_as_toml(&self) -> toml::Value {
        let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let name = |mask: &Option<PathBuf>| match mask {
            Some(path) => whole(path).to_string_lossy().into_owned(),
            None => REQUIRED.to_owned(),
        };
        self.keepouts.iter().map(name).collect::<Vec<_>>().into()
    }

    /// A mask that the caller has laid over `map` stands for a single filter's. It cannot be told
    /// whether it stands for more.
    pub(super) fn check_keepouts(&self, map: &Map) -> Result<(), SetupError> {
        if !self.keepouts.contains(&None) || (self.keepouts.len() == 1 && map.zones().is_some()) {
            return Ok(());
        }
        Err(SetupError::Invalid(
            "Nav2's parameters enable a keepout filter whose mask was not found; give each \
             filter's mask as `keepout`, or `none` to plan without"
                .into(),
        ))
    }
}

/// A settings file's `keepout`, with each relative path starting from that file's folder.
pub(super) fn beside(file: &Path, value: toml::Value) -> toml::Value {
    match value {
        toml::Value::Array(items) => {
            toml::Value::Array(items.into_iter().map(|item| beside(file, item)).collect())
        }
        toml::Value::String(name) if name != REQUIRED && !name.eq_ignore_ascii_case("none") => {
            file.parent().unwrap_or(file).join(name).to_string_lossy().as_ref().into()
        }
        other => other,
    }
}
