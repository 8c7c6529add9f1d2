//! Files of poses: a result in JSON, or a CSV file.

use std::fmt::Write;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use clearway_map::{FileError, Point, Pose};
use clearway_motion::{facing_along, without_stray_repeats};
use serde::Deserialize;
use serde_json::Value;

use super::table::{Table, open_lines};
use super::yaw::check_radians;
use crate::{Robot, Target};

const MAX_POSES: usize = 5_000_000;

/// Reads a result in JSON, or a CSV file with the columns `x`, `y` and optionally `yaw`.
///
/// `id` picks one result from a batch's file.
///
/// # Errors
/// If the file is neither, has no poses or over five million, or holds several results and no `id`
/// is given.
pub fn read_path(path: impl AsRef<Path>, id: Option<&str>) -> Result<Vec<Target>, FileError> {
    let path = path.as_ref();
    let mut text = BufReader::new(open_lines(path)?);
    let head = text.fill_buf().map_err(|error| FileError::io(path, &error))?.trim_ascii_start();
    let poses = match head.first() {
        Some(b'{') => from_results(text, id).map_err(|problem| FileError::new(path, problem))?,
        Some(b'[') => serde_json::from_reader(text)
            .map_err(|error| not_json(&error))
            .and_then(targets)
            .map_err(|problem| FileError::new(path, problem))?,
        _ => from_csv(Table::new(path, Box::new(text), &["x", "y", "yaw"], 2)?)?,
    };
    match poses.len() {
        0 => Err(FileError::new(path, "it has no poses; give at least one")),
        1..=MAX_POSES => Ok(poses),
        _ => Err(FileError::new(path, format!("it has over {MAX_POSES} poses; split the path"))),
    }
}

fn from_csv(mut table: Table) -> Result<Vec<Target>, FileError> {
    let mut poses: Vec<Target> = Vec::new();
    while poses.len() <= MAX_POSES && table.advance()? {
        poses.push(table.target([0, 1, 2], poses.last().and_then(|pose| pose.yaw))?);
    }
    Ok(poses)
}

#[derive(Deserialize)]
struct Stored {
    #[serde(default)]
    id: Value,
    status: Option<String>,
    path: Option<Vec<StoredPose>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a pose, as [x, y, yaw] or [x, y]")]
struct StoredPose(f64, f64, #[serde(default)] Option<f64>);

fn targets(poses: Vec<StoredPose>) -> Result<Vec<Target>, String> {
    let mut previous = None;
    let target = |(StoredPose(x, y, yaw), number): (StoredPose, u64)| {
        let checked = yaw.map(|yaw| check_radians(yaw, previous)).transpose();
        previous = checked.map_err(|problem| format!("pose {number}: {problem}"))?;
        Ok(Target { position: Point::new(x, y), yaw })
    };
    poses.into_iter().zip(1..).map(target).collect()
}

fn not_json(error: &serde_json::Error) -> String {
    format!("{error}; give a result in JSON, whose `path` is a list of [x, y, yaw]")
}

fn from_results(text: impl Read, id: Option<&str>) -> Result<Vec<Target>, String> {
    let wanted = |stored: &Stored| {
        id.is_none_or(|id| {
            stored.id == id || id.parse::<u64>().is_ok_and(|number| stored.id == number)
        })
    };
    let results = serde_json::Deserializer::from_reader(text).into_iter::<Stored>();
    let mut results = results.filter(|result| result.as_ref().map_or(true, wanted));
    let result =
        results.next().ok_or_else(|| format!("no result has the id {:?}", id.unwrap_or("")))?;
    let Stored { status, path, .. } = result.map_err(|error| not_json(&error))?;
    if id.is_none() && results.next().transpose().map_err(|error| not_json(&error))?.is_some() {
        return Err("it holds several results; choose one by its id".to_owned());
    }
    let status = status.map(|status| format!(" (its status is {status})")).unwrap_or_default();
    targets(path.ok_or_else(|| format!("the result has no `path`{status}; give one that has"))?)
}

/// The poses of a path. Where it has no yaw, the robot faces along each segment and turns on the
/// spot between them.
pub fn with_headings(path: &[Target]) -> Vec<Pose> {
    let direction = |pair: &[Target]| {
        let step = pair[1].position - pair[0].position;
        (pair[0].position != pair[1].position).then(|| step.y.atan2(step.x))
    };
    let mut arriving = path.windows(2).find_map(direction).unwrap_or(0.0);
    let mut poses = Vec::with_capacity(path.len());
    for (index, target) in path.iter().enumerate() {
        let leaving = path.get(index..index + 2).and_then(direction).unwrap_or(arriving);
        let both =
            [arriving, leaving].map(|yaw| Pose::at(target.position, target.yaw.unwrap_or(yaw)));
        poses.extend(&both[..if both[0] == both[1] { 1 } else { 2 }]);
        arriving = leaving;
    }
    without_stray_repeats(&poses)
}

/// As [`with_headings`], for a path that `robot` is to drive. A disc is clear whichever way it faces,
/// so on a path with no yaws it rolls through gentle corners instead of turning on the spot at each.
pub fn with_headings_to_drive(robot: &Robot, path: &[Target]) -> Vec<Pose> {
    let is_line = robot.outline().is_none() && path.iter().all(|target| target.yaw.is_none());
    let line: Vec<Point> = path.iter().filter(|_| is_line).map(|target| target.position).collect();
    Some(facing_along(&line))
        .filter(|poses| !poses.is_empty())
        .unwrap_or_else(|| with_headings(path))
}

/// A path as CSV, with every digit.
pub fn path_csv(path: &[Pose]) -> String {
    let mut csv = String::from("x,y,yaw\n");
    for Pose { x, y, yaw } in path {
        let _ = writeln!(csv, "{x:?},{y:?},{yaw:?}");
    }
    csv
}
