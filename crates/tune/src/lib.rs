//! Tunes the search's and the smoother's weights for one map, robot and set of queries, by
//! Bayesian optimisation: a Gaussian process and expected improvement, from the `optimizer` crate.
//!
//! ```
//! use clearway::{Map, Planner, Pose, Query, Robot, cost};
//! use clearway_tune::{Options, tune};
//!
//! let mut costs = ndarray::Array2::zeros((60, 80));
//! costs.slice_mut(ndarray::s![..35, 38..42]).fill(cost::LETHAL);
//! let planner = Planner::new(&Map::from_costs(costs, 0.1, Pose::default())?, Robot::disc(0.2)?)?;
//! let queries: Vec<_> =
//!     (0..20).map(|i| Query::new((1.0, 1.0 + 0.1 * f64::from(i)), (7.0, 1.0))).collect();
//! let options = Options { trials: 12, ..Options::default() };
//! let tuning = tune(&planner, &queries, &options, |_trial, _best_score| ())?;
//! assert!(tuning.training.score <= 1.0);
//! let tuned = planner.reconfigured(planner.robot().clone(), tuning.recommended().clone())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blend;
mod comparison;
mod figures;
mod proposer;
mod space;
mod study;

pub use blend::Blend;
pub use comparison::Comparison;
pub use figures::{Figures, peak_curvature};
pub use proposer::Method;
pub use study::{Options, Tuning, tune};
