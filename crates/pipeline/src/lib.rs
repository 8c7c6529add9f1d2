//! Short, smooth paths for mobile robots, proved free of collision.
//!
//! ```
//! use clearway::{Map, Planner, Pose, Robot};
//!
//! let floor = Map::from_costs(ndarray::Array2::zeros((240, 400)), 0.05, Pose::default())?;
//! let planner = Planner::new(&floor, Robot::disc(0.22)?)?; // prepared once, shared between threads
//! let plan = planner.plan(Pose::new(1.0, 2.0, 0.0), Pose::new(18.0, 9.0, 1.57))?;
//! assert!(plan.length() < 18.4 && plan.min_clearance() > 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Units are metres, radians and seconds, in the map's frame.

pub mod batch;
mod bottleneck;
mod budget;
mod config;
mod error;
pub mod files;
mod index;
mod marks;
mod measure;
mod plan;
mod planner;
mod query;
mod reach;
mod robot;
mod scene;
mod settings;
mod solve;
mod update;

pub use bottleneck::Bottleneck;
pub use clearway_esdf::{BodyField, Outline, SignedField};
pub use clearway_map::{
    Cell, Cells, FileError, Frame, GridPoint, GridPose, Inflation, Map, MapError, Point, Pose,
    Vector, Window, cost,
};
pub use clearway_motion::{Drive, Kinematics, Rule, Stop, StopKind, Violation};
pub use config::{Config, Nav2Params, Nav2Report, SpeedFilter};
pub use error::{Cause, End, Obstruction, PlanError, SetupError};
/// The version of `ndarray` whose arrays maps are made from.
pub use ndarray;
pub use plan::{Plan, Stages, Status, Unsmoothed, Verdict, Work};
pub use planner::{Planner, Preparation};
pub use query::{Cancel, Query, Target};
pub use robot::Robot;
pub use scene::Scene;
pub use settings::{Algorithm, GoalHeading, SettingInfo, Settings};
