//! Nav2's parameters from a file or a dictionary, and the report on them.

use std::path::PathBuf;

use clearway::{Config, FileError, Nav2Params, Nav2Report};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{Result, bad_input};
use crate::interpreter::{Any, call};

pub fn apply(config: &mut Config, params: &Any<'_>) -> Result<Nav2Report> {
    if params.is_instance_of::<PyDict>() {
        let json = call(params.py(), "json", "dumps", (params,)).map(|json| json.to_string());
        let params = json.ok().and_then(|json| serde_json::from_str::<Nav2Params>(&json).ok());
        let wanted = "nav2_params may hold only dicts, lists, text, booleans and finite numbers";
        return Ok(config.apply_nav2(&params.ok_or_else(|| bad_input(wanted))?)?);
    }
    let path: PathBuf = params.extract()?;
    let report = config.apply_nav2(&Nav2Params::open(&path)?);
    Ok(report.map_err(|problem| FileError::new(&path, problem))?)
}

/// A `clearway.Nav2Report`.
pub fn report<'py>(py: Python<'py>, report: &Nav2Report) -> PyResult<Any<'py>> {
    let Nav2Report { notices, taken, ignored, limits, .. } = report;
    call(
        py,
        "clearway.results",
        "Nav2Report",
        (notices, taken, ignored, limits, report.to_string()),
    )
}
