//! Calls from Rust into Python.

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

pub type Any<'py> = Bound<'py, PyAny>;

/// Calls a function or a class of one of the package's Python modules.
pub fn call<'py>(
    py: Python<'py>,
    module: &str,
    name: &str,
    args: impl PyCallArgs<'py>,
) -> PyResult<Any<'py>> {
    py.import(module)?.getattr(name)?.call1(args)
}
