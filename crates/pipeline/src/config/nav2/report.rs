//! What became of Nav2's parameters.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What became of Nav2's parameters. It displays as one line an entry, the weightiest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Nav2Report {
    /// What the user should look into.
    pub notices: Vec<String>,
    /// Each parameter that was used, and what it set: the robot and its drive, then preferences.
    pub taken: Vec<String>,
    /// The parameters that were not used.
    pub ignored: Vec<String>,
    /// The drive's limits, named as the fields of `clearway_control::Limits`. One that is written
    /// but cannot be read is `None`.
    pub limits: BTreeMap<String, Option<f64>>,
    /// The speed filter, if one is enabled.
    pub speed_filter: Option<SpeedFilter>,
}

/// An enabled speed filter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SpeedFilter {
    /// Its mask is not named, or not there.
    Missing,
    /// Its limit is `base + multiplier * occupancy`.
    Mask {
        /// The mask's YAML file.
        path: PathBuf,
        /// Whether limits count hundredths of the top speed, or else metres a second.
        is_percent: bool,
        /// The limit that an occupancy of 0 would have.
        base: f64,
        /// What each step of occupancy adds.
        multiplier: f64,
    },
}

impl fmt::Display for Nav2Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (verb, lines) in
            [("note:", &self.notices), ("took", &self.taken), ("ignored", &self.ignored)]
        {
            lines.iter().try_for_each(|line| writeln!(f, "  {verb} {line}"))?;
        }
        Ok(())
    }
}
