//! The C interface of clearway. `include/clearway.h` is generated from this crate, and
//! `docs/c.md` is its manual.
//!
//! # Safety
//! Every pointer is null, or valid for what its function's documentation says. Null is an error
//! unless it is said to be allowed.
#![expect(unsafe_code, reason = "C hands over raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "one contract, stated above, covers every function")]

mod cancel;
mod config;
mod map;
mod plan;
mod planner;
mod plugin;
mod pointer;
mod settings;
mod status;
mod update;

pub use cancel::*;
pub use config::*;
pub use map::*;
pub use plan::*;
pub use planner::*;
pub use plugin::*;
pub use settings::*;
pub use status::*;
pub use update::*;
