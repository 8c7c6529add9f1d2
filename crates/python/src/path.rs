//! Arguments that hold a path: a `clearway.Plan`, an array or a list.

use clearway::{Pose, Scene, Target};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use crate::convert::{rows, target, target_of};
use crate::error::Result;
use crate::interpreter::Any;
use crate::plan::Plan;

/// The path of a plan, the rows of an array, or a list in which only some have a yaw.
pub fn targets(name: &str, value: &Any<'_>) -> Result<Vec<Target>> {
    if let Ok(plan) = value.cast::<Plan>() {
        return Ok(plan.get().plan.path().iter().map(|&pose| pose.into()).collect());
    }
    if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        let each = |(index, item): (usize, PyResult<Any<'_>>)| {
            let item = item?;
            target(name, &item).or_else(|_| target(&format!("{name}[{index}]"), &item))
        };
        return value.try_iter()?.enumerate().map(each).collect();
    }
    let rows = rows(name, value, &[2, 3])?;
    let rows = rows.as_array();
    Ok(rows.outer_iter().filter_map(|row| target_of(row.as_slice()?)).collect())
}

/// As [`targets`], facing along the path where there is no yaw.
pub fn poses(value: &Any<'_>) -> Result<Vec<Pose>> {
    Ok(clearway::files::with_headings(&targets("path", value)?))
}

/// As [`poses`], for a path that the robot of `scene` is to drive.
pub fn poses_to_drive(scene: &Scene, value: &Any<'_>) -> Result<Vec<Pose>> {
    Ok(clearway::files::with_headings_to_drive(scene.robot(), &targets("path", value)?))
}
