//! Python's values as clearway's, and back. `clearway._arrays` checks and converts whole arrays.

use clearway::{Point, Pose, Target};
use ndarray::{ArrayView, ArrayView2, Dimension};
use numpy::prelude::*;
use numpy::{Element, PyArray, PyReadonlyArray, PyReadonlyArray2, PyReadonlyArrayDyn};
use pyo3::PyClass;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result, bad_input};
use crate::interpreter::{Any, call};

/// A contiguous array from the function `kind` of `clearway._arrays`.
pub fn array<'py, T: Element, D: Dimension>(
    py: Python<'py>,
    kind: &str,
    args: impl PyCallArgs<'py>,
) -> PyResult<PyReadonlyArray<'py, T, D>> {
    call(py, "clearway._arrays", kind, args)?.extract()
}

/// An array of any shape whose last axis is x and y.
pub fn points<'py>(name: &str, value: &Any<'py>) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    array(value.py(), "points", (name, value))
}

pub fn pairs<'a>(points: &'a PyReadonlyArrayDyn<'_, f64>) -> &'a [[f64; 2]] {
    points.as_slice().expect("the array was made contiguous").as_chunks().0
}

/// Rows of finite numbers, each as wide as one of `widths`.
pub fn rows<'py>(
    name: &str,
    value: &Any<'py>,
    widths: &[usize],
) -> PyResult<PyReadonlyArray2<'py, f64>> {
    array(value.py(), "rows", (name, value, widths))
}

/// The finite numbers of a short sequence or array.
fn few_numbers(value: &Any<'_>) -> Option<Vec<f64>> {
    let numbers: Vec<f64> = (value.len().ok()? <= 3).then(|| value.extract().ok())??;
    numbers.iter().all(|number| number.is_finite()).then_some(numbers)
}

/// The three numbers of an inflation layer.
pub fn inflation(value: &Any<'_>) -> Result<[f64; 3]> {
    let wanted = "(inscribed_radius, inflation_radius, cost_scaling_factor)";
    few_numbers(value)
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(|| misshapen("inflation", value, wanted))
}

/// A target from (x, y) or (x, y, yaw).
pub fn target_of(numbers: &[f64]) -> Option<Target> {
    match *numbers {
        [x, y] => Some(Point::new(x, y).into()),
        [x, y, yaw] => Some(Pose::new(x, y, yaw).into()),
        _ => None,
    }
}

fn misshapen(name: &str, value: &Any<'_>, wanted: &str) -> Error {
    let described = call(value.py(), "clearway._arrays", "described", (value,));
    described.map_or_else(Into::into, |it| bad_input(format!("{name} {it}; give {wanted}")))
}

pub fn target(name: &str, value: &Any<'_>) -> Result<Target> {
    let wanted = "(x, y) or (x, y, yaw) as finite numbers";
    few_numbers(value).as_deref().and_then(target_of).ok_or_else(|| misshapen(name, value, wanted))
}

pub fn triple(name: &str, value: &Any<'_>, wanted: &str) -> Result<[f64; 3]> {
    few_numbers(value)
        .and_then(|it| it.try_into().ok())
        .ok_or_else(|| misshapen(name, value, wanted))
}

pub fn pose(name: &str, value: &Any<'_>) -> Result<Pose> {
    Ok(triple(name, value, "(x, y, yaw) as finite numbers")?.into())
}

/// A read-only array over memory that `owner` holds, with no copy.
#[expect(unsafe_code, reason = "NumPy cannot know that the memory stays put")]
pub fn view<'py, C: PyClass<Frozen = True> + Sync, T: Element, D: Dimension>(
    owner: &Bound<'py, C>,
    part: impl for<'a> FnOnce(&'a C) -> ArrayView<'a, T, D>,
) -> Bound<'py, PyArray<T, D>> {
    // SAFETY: the array keeps `owner` alive, and what a frozen class lends out never moves.
    let array = unsafe { PyArray::borrow_from_array(&part(owner.get()), owner.as_any().clone()) };
    array.readwrite().make_nonwriteable();
    array
}

/// Poses as rows of x, y and yaw.
pub fn pose_rows(poses: &[Pose]) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((poses.len(), 3), bytemuck::cast_slice(poses)).expect("three a pose")
}

/// For pickles. Fields go by name, so that later releases can add some.
pub fn packed<'py>(py: Python<'py>, value: &impl Serialize) -> Result<Bound<'py, PyBytes>> {
    Ok(PyBytes::new(py, &rmp_serde::to_vec_named(value).map_err(bad_input)?))
}

pub fn unpacked<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes).map_err(|error| bad_input(format!("a damaged pickle: {error}")))
}

/// As dicts, lists and numbers.
pub fn plain<'py>(py: Python<'py>, value: &impl Serialize) -> Result<Any<'py>> {
    Ok(call(py, "json", "loads", (serde_json::to_string(value).map_err(bad_input)?,))?)
}
