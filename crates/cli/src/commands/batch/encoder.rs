//! The lines of a batch's file of results.

use std::path::Path;

use clearway::batch::Answer;
use clearway::{Config, Map, Planner, Query};
use clearway_map::text::has_extension;
use crc32fast::Hasher;
use serde::Serialize;

use crate::timing::Timing;

/// The keys that the first release had. A later one enters the checksum only where it differs from
/// its default, so that stored results can still be resumed.
const FIRST_KEYS: &str = "version radius footprint drive margin clearance planner smooth spacing \
    allow_unknown goal_tolerance goal_heading reverse escape_depth time_limit replan_saving \
    neighbours length_weight heuristic_weight risk_weight cost_weight fidelity_weight \
    obstacle_weight curvature_weight smoothing_iterations";

/// Turns answers into lines, on the workers' threads.
pub struct Encoder<'a> {
    pub is_csv: bool,
    planner: &'a Planner,
    timing: Option<Timing>,
    /// Has been fed the map, the robot, the settings and any limits.
    setup: Hasher,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    answer: &'a Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration: Option<f64>,
    /// Why a path cannot be driven within the limits.
    #[serde(skip_serializing_if = "Option::is_none")]
    no_duration: Option<String>,
    inputs: String,
}

impl<'a> Encoder<'a> {
    pub fn new(out: &Path, planner: &'a Planner, timing: Option<Timing>) -> Self {
        let mut setup = Hasher::new();
        hash_map(&mut setup, planner.map());
        let config = Config::new(Some(planner.robot().clone()), planner.settings().clone());
        let defaults = Config::default().to_toml();
        for line in config.to_toml().lines().filter(|line| !line.starts_with('#')) {
            let key = line.split(' ').next();
            if FIRST_KEYS.split(' ').any(|first| Some(first) == key)
                || defaults.lines().all(|default| default != line)
            {
                setup.update(line.as_bytes());
            }
        }
        if let Some(Timing { limits, mask }) = &timing {
            setup.update(serde_json::json!(limits).to_string().as_bytes());
            if let Some(mask) = mask {
                hash_map(&mut setup, mask.map());
                for occupancy in 1..=100 {
                    setup.update(&mask.limit_for(occupancy, limits.speed).to_le_bytes());
                }
            }
        }
        Self { is_csv: has_extension(out, &["csv"]), planner, timing, setup }
    }

    /// A checksum of all that a result depends on, so that a resumed run never mixes two robots' paths.
    pub fn inputs(&self, query: &Query) -> String {
        let mut hasher = self.setup.clone();
        for end in [query.start, query.goal] {
            for number in [end.position.x, end.position.y, end.yaw.unwrap_or(f64::INFINITY)] {
                hasher.update(&number.to_le_bytes());
            }
        }
        format!("{:08x}", hasher.finalize())
    }

    pub fn header(&self) -> Option<Vec<u8>> {
        self.is_csv.then(|| self.csv_line(Answer::CSV_HEADER, "duration"))
    }

    pub fn line(&self, answer: &Answer, query: &Query) -> Vec<u8> {
        let plan = answer.outcome.as_ref().ok();
        let timed = self.timing.as_ref().zip(plan);
        let timed = timed.map(|(timing, plan)| timing.trajectory(self.planner, plan));
        let (duration, no_duration) = match timed {
            Some(Ok(trajectory)) => (Some(trajectory.duration()), None),
            Some(Err(error)) => (None, Some(error.to_string())),
            None => (None, None),
        };
        if self.is_csv {
            let duration = duration.map(|seconds| seconds.to_string()).unwrap_or_default();
            return self.csv_line(&answer.csv_row(), &duration);
        }
        let mut line = Vec::with_capacity(400 + 62 * plan.map_or(0, |plan| plan.path().len()));
        let record = Line { answer, duration, no_duration, inputs: self.inputs(query) };
        serde_json::to_writer(&mut line, &record).expect("a record's keys are strings");
        line.push(b'\n');
        line
    }

    fn csv_line(&self, line: &str, duration: &str) -> Vec<u8> {
        match self.timing {
            Some(_) => format!("{},{duration}\n", line.trim_end_matches('\n')).into(),
            None => line.into(),
        }
    }
}

fn hash_map(hasher: &mut Hasher, map: &Map) {
    let (frame, origin) = (map.frame(), <[f64; 3]>::from(map.frame().origin()));
    hasher.update(format!("{} {} {origin:?}", frame.cols(), frame.resolution()).as_bytes());
    hasher.update(map.costs().to_slice().unwrap_or_default());
}
