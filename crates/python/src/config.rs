//! Keyword arguments as settings. Their names, ranges and meanings are the library's.

use std::path::PathBuf;

use clearway::{Config, Nav2Report, Settings};
use clearway_control::Limits;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::convert;
use crate::error::{Result, bad_input};
use crate::interpreter::Any;
use crate::nav2;

pub type Keywords<'py> = Bound<'py, PyDict>;

/// Overrides `config` by Nav2's parameters, then clearway's file, then the other keywords. Says
/// what became of Nav2's, if there were any.
pub fn apply(config: &mut Config, keywords: Option<&Keywords<'_>>) -> Result<Option<Nav2Report>> {
    let Some(keywords) = keywords.map(PyDictMethods::copy).transpose()? else { return Ok(None) };
    let take = |name: &str| -> PyResult<Option<Any<'_>>> {
        let value = keywords.call_method1("pop", (name, keywords.py().None()))?;
        Ok((!value.is_none()).then_some(value))
    };
    let nav2_params = take("nav2_params")?;
    if let Some(path) = take("config")? {
        config.apply_file(path.extract::<PathBuf>()?)?;
    }
    if let Some(masks) = take("keepout")? {
        let paths = masks.extract::<PathBuf>().map(|path| vec![path]).or_else(|_| masks.extract());
        let wanted = r#"give a mask's YAML file, a list of them, or "none""#;
        let paths = paths.map_err(|_| bad_input(format!("keepout is {masks:?}; {wanted}")))?;
        config.set("keepout", paths.iter().map(|path| path.to_string_lossy()).collect())?;
    }
    match (take("radius")?, take("footprint")?) {
        (Some(_), Some(_)) => {
            return Err(bad_input("a robot has a radius or a footprint; give one"));
        }
        (Some(radius), None) => config.set_text("radius", &radius.to_string())?,
        (None, Some(text)) if text.is_instance_of::<PyString>() => {
            config.set_text("footprint", &text.to_string())?;
        }
        (None, Some(corners)) => {
            config.set_text("footprint", &format!("{:?}", outline_corners(&corners)?))?;
        }
        (None, None) => {}
    }
    // As text, NumPy's numbers and booleans read like Python's own, and floats keep every digit.
    for (name, value) in &keywords {
        config.set_text(&name.to_string(), &value.to_string())?;
    }
    nav2_params.map(|params| nav2::apply(config, &params)).transpose()
}

pub fn outline_corners(value: &Any<'_>) -> Result<Vec<[f64; 2]>> {
    let corners = convert::rows("footprint", value, &[2])?;
    Ok(corners.as_array().outer_iter().map(|corner| [corner[0], corner[1]]).collect())
}

/// Takes from `keywords` those that name a field of `T`, whose fields are all numbers.
pub fn take_numbers<T: Default + Serialize + DeserializeOwned>(
    keywords: Option<&Keywords<'_>>,
) -> Result<T> {
    let mut fields = serde_json::to_value(T::default()).map_err(bad_input)?;
    let Some(keywords) = keywords else { return Ok(T::default()) };
    for name in field_names::<T>() {
        let Some(value) = keywords.get_item(&name)? else { continue };
        keywords.del_item(&name)?;
        let whole = value.extract::<u64>().map(Into::into).ok();
        let number = || serde_json::Number::from_f64(value.extract().ok()?).map(Into::into);
        let given = if value.is_none() { Some(().into()) } else { whole.or_else(number) };
        let wanted = if fields[&name].is_u64() { "whole number from 0" } else { "finite number" };
        fields[&name] = given.unwrap_or_else(|| "".into());
        T::deserialize(&fields)
            .map_err(|_| bad_input(format!("{name} is {value:?}; give a {wanted}")))?;
    }
    T::deserialize(&fields).map_err(bad_input)
}

/// Takes the limits from `keywords`, and Nav2's where there is no keyword.
pub fn take_limits(keywords: Option<&Keywords<'_>>, nav2: &Nav2Report) -> Result<Limits> {
    let given: Vec<String> =
        keywords.into_iter().flatten().map(|(name, _)| name.to_string()).collect();
    let is_given = |name: &str| given.iter().any(|given| given == name);
    Ok(take_numbers::<Limits>(keywords)?.or_nav2(nav2, is_given)?)
}

pub fn field_names<T: Default + Serialize>() -> Vec<String> {
    let fields = serde_json::to_value(T::default()).unwrap_or_default();
    fields.as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect()
}

/// Refuses any keyword that [`take_numbers`] left.
pub fn refuse_others(keywords: Option<&Keywords<'_>>, known: &[String]) -> Result<()> {
    keywords.into_iter().flatten().next().map_or(Ok(()), |(name, _)| {
        Err(bad_input(format!("there is no setting `{name}`; there are {}", known.join(", "))))
    })
}

/// Each of Planner's settings by name, with its default and its meaning.
#[pyfunction]
pub fn settings_table(py: Python<'_>) -> Result<Bound<'_, PyDict>> {
    let (table, defaults) = (PyDict::new(py), convert::plain(py, &Settings::default())?);
    for info in Settings::TABLE {
        table.set_item(info.name, (defaults.get_item(info.name)?, info.doc.concat().trim()))?;
    }
    Ok(table)
}
