//! `clearway._native`, which the Python package `clearway` re-exports. The documentation of its
//! classes and methods becomes their docstrings, and `clearway/_native.pyi` gives their types.
#![cfg(feature = "python")]
#![expect(clippy::doc_markdown, reason = "docstrings are Python's, and name things as it does")]

mod config;
mod control;
mod convert;
mod error;
mod field;
mod interpreter;
mod map;
mod nav2;
mod path;
mod picture;
mod plan;
mod planner;
mod shared;
mod threads;
mod trajectory;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        config::settings_table,
        control::Controller,
        field::{BodyField, SignedField},
        map::Map,
        picture::Picture,
        plan::Plan,
        planner::{Planner, read_queries},
        threads::Cancel,
        trajectory::{SpeedMask, Trajectory},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
