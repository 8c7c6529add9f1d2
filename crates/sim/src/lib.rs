//! Runs clearway's planner and controller in closed loop, among people who do not dodge.
//!
//! A [`Scenario`] is read from a file, a [`Simulator`] runs it once for each seed, and a
//! [`Summary`] adds up the [`Run`]s. Contacts are detected by exact geometry, with no distance
//! field.
//!
//! ```no_run
//! use clearway_sim::{Scenario, Simulator, Summary};
//!
//! let map = clearway::Map::open("datasets/warehouse.yaml")?;
//! let simulator = Simulator::new(Scenario::open("datasets/five-movers.toml")?, &map)?;
//! let summary: Summary = (0..20).map(|seed| simulator.run(seed)).collect();
//! println!("{} of {} reached the goal", summary.reached, summary.runs);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod navigator;
mod referee;
mod report;
mod scenario;
mod simulator;
mod walker;

pub use report::{Moment, Outcome, Recording, Run, Summary, Tally};
pub use scenario::{Control, Scenario, Sensor, Span, Walk};
pub use simulator::Simulator;
