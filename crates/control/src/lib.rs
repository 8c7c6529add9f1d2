//! Driving along clearway's paths.
//!
//! - A [`Trajectory`] gives a path times and speeds, within [`Limits`] and a [`SpeedMask`].
//! - A [`Controller`] turns a path into velocity commands by MPPI, round [`Mover`]s. It issues no
//!   command from which the robot cannot stop clear.
//! - A [`Follower`] only follows the path, as a baseline.
//!
//! Each takes the map and the robot from a [`Scene`](clearway::Scene), which a planner is too.
//!
//! ```
//! use clearway::{Map, Planner, Pose, Robot};
//! use clearway_control::{Controller, Limits, State, Trajectory, Tuning, Velocity};
//!
//! let floor = Map::from_costs(ndarray::Array2::zeros((100, 160)), 0.05, Pose::default())?;
//! let planner = Planner::new(&floor, Robot::disc(0.22)?)?;
//! let plan = planner.plan(Pose::new(1.0, 1.0, 0.0), Pose::new(5.0, 4.0, 1.57))?;
//! let limits = Limits { speed: 1.0, ..Limits::default() };
//! assert!(Trajectory::new(&planner, plan.path(), &limits, None)?.duration() > 5.0);
//!
//! let mut controller = Controller::new(limits, Tuning::default())?;
//! controller.set_path(&planner, plan.path())?;
//! let (mut pose, mut velocity, mut state) = (plan.path()[0], Velocity::ZERO, State::Driving);
//! for _ in 0..400 {
//!     let command = controller.step(&planner, pose, velocity, &[])?;
//!     (velocity, state) = (command.velocity, command.state);
//!     pose = velocity.advance(pose, controller.tuning().period);
//! }
//! assert_eq!(state, State::Arrived);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod collision_model;
mod command;
mod controller;
mod course;
mod feedback;
mod follower;
mod input;
mod limits;
mod mask;
mod motion;
mod mppi;
mod nav2;
mod safety;
mod tracker;
mod trajectory;
mod tuning;

pub use collision_model::distance_to_body;
pub use command::{Command, State};
pub use controller::Controller;
pub use follower::Follower;
pub use limits::Limits;
pub use mask::{SpeedMask, SpeedUnit};
pub use motion::{Mover, Velocity};
pub use trajectory::{Trajectory, Waypoint};
pub use tuning::Tuning;
