//! Many queries: making them, running them on all threads, and recording their results.
//!
//! ```
//! use clearway::batch::{Answer, QuerySampler, map_in_order};
//! use clearway::{Map, Planner, Pose, Robot};
//!
//! let floor = Map::from_costs(ndarray::Array2::zeros((100, 100)), 0.05, Pose::default())?;
//! let planner = Planner::new(&floor, Robot::disc(0.22)?)?;
//! let sampler = QuerySampler::new(&planner, 1);
//! let mut ids = Vec::new();
//! map_in_order(
//!     (0..3).map(|number| sampler.query(number).map(|query| (number, query))),
//!     |(number, query)| Answer::timed(number.to_string(), || planner.solve(&query)),
//!     |answers| Ok(ids.extend(answers.into_iter().map(|answer| answer.id))),
//! )?;
//! assert_eq!(ids, ["0", "1", "2"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod ordered;
mod sampler;

pub use answer::{Answer, milliseconds};
pub use ordered::map_in_order;
pub use sampler::QuerySampler;
