//! Finds routes: one best-first loop, and the graphs that it runs on.
//!
//! [`Tiles`] is the fast default: Lazy Theta* over the connected pieces of square tiles. [`CellSearch`]
//! holds the textbook planners. A [`Metric`] says what a segment costs, and tightens a route.
//! [`PoseSearch`] searches with heading, for robots that are not round, and [`escape`] leads any
//! robot out from a start that is not clear.
//! Everything is in grid coordinates: see [`clearway_map`].
//!
//! ```
//! use clearway_collision::Disc;
//! use clearway_esdf::World;
//! use clearway_map::{Cells, GridPoint, Map, Pose, cost};
//! use clearway_search::{Metric, Request, Scratch, Tiles, Weights};
//!
//! let mut costs = ndarray::Array2::zeros((60, 60));
//! costs.slice_mut(ndarray::s![..40, 30]).fill(cost::LETHAL);
//! let world = World::new(&Map::from_costs(costs, 0.05, Pose::default())?, false, 32);
//! let disc = Disc::new(&world, Cells(4.0));
//! let metric = Metric::new(disc, Weights::default());
//! let tiles = Tiles::new(&metric);
//!
//! let request = Request::new(GridPoint::new(10.0, 10.0), GridPoint::new(50.0, 10.0));
//! let route = tiles.search(&metric, &request, &mut Scratch::default()).unwrap();
//! let taut = metric.pull_taut(&route.points);
//! assert!(disc.polyline_is_clear(&taut));
//! # Ok::<(), clearway_map::MapError>(())
//! ```

mod best_first;
mod cells;
mod escape;
mod metric;
mod poses;
mod relax;
mod route;
mod taut;
mod tiles;

pub use best_first::{Failure, Scratch, Work};
pub use cells::{CellSearch, Neighbours, Textbook};
pub use escape::escape;
pub use metric::{Metric, Weights};
pub use poses::{GoalRegion, PoseRequest, PoseRoute, PoseSearch, link};
pub use route::{Request, Route};
pub use tiles::Tiles;
