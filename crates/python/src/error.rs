//! Rust's errors as the exceptions of `clearway.errors`.

use std::io::ErrorKind;

use clearway::{FileError, MapError, PlanError, SetupError};
use pyo3::prelude::*;

use crate::interpreter::call;

mod raised {
    pyo3::import_exception!(clearway.errors, InputError);
    pyo3::import_exception!(clearway.errors, FileError);
    pyo3::import_exception!(clearway.errors, MissingFileError);
}

/// An exception that `?` can make of clearway's own errors.
pub struct Error(PyErr);

pub type Result<T> = std::result::Result<T, Error>;

pub fn bad_input(message: impl ToString) -> Error {
    Error(raised::InputError::new_err(message.to_string()))
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<SetupError> for Error {
    fn from(error: SetupError) -> Self {
        bad_input(error)
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self(match error.io_kind {
            Some(ErrorKind::NotFound) => raised::MissingFileError::new_err(error.to_string()),
            _ => raised::FileError::new_err(error.to_string()),
        })
    }
}

impl From<MapError> for Error {
    fn from(error: MapError) -> Self {
        match error {
            MapError::File(error) => error.into(),
            other => bad_input(other),
        }
    }
}

impl From<PlanError> for Error {
    fn from(error: PlanError) -> Self {
        if let PlanError::Invalid(message) = error {
            return bad_input(message);
        }
        Python::attach(|py| {
            let bottleneck =
                error.bottleneck().map(|it| ((it.at.x, it.at.y), it.width, it.robot_width));
            let facts = (error.status(), error.nav2_code(), error.to_string(), bottleneck);
            let made = call(py, "clearway.errors", "_plan_error", facts);
            Self(made.map_or_else(|failure| failure, PyErr::from_value))
        })
    }
}
