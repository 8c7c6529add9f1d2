//! Finds routes: one best-first loop, and the graphs that it runs on.
//!
//! [`Tiles`] is the fast default: Lazy Theta* over the connected pieces of square tiles. [`Cells`]
//! holds the textbook planners. A [`Metric`] says what a segment costs, and tightens a route.
//! [`Poses`] searches with heading, for robots that are not round.
//! Everything is in grid coordinates: see [`clearway_map`].
//!
//! ```
//! use clearway_esdf::{Disc, World};
//! use clearway_map::{Map, Point, Pose, cost};
//! use clearway_search::{Metric, Request, Scratch, Tiles, Weights};
//!
//! let mut costs = ndarray::Array2::zeros((60, 60));
//! costs.slice_mut(ndarray::s![..40, 30]).fill(cost::LETHAL);
//! let world = World::new(&Map::from_costs(costs, 0.05, Pose::default())?, false, 32);
//! let disc = Disc::new(&world, 4.0);
//! let metric = Metric::new(disc, Weights::default());
//! let tiles = Tiles::new(&metric);
//!
//! let request = Request::new(Point::new(10.0, 10.0), Point::new(50.0, 10.0));
//! let route = tiles.search(&metric, &request, &mut Scratch::default()).unwrap();
//! let taut = metric.pull_taut(&route.points);
//! assert!(disc.polyline_clearance(&taut).is_clear);
//! # Ok::<(), clearway_map::MapError>(())
//! ```

mod best_first;
mod cells;
mod metric;
mod poses;
mod relax;
mod route;
mod taut;
mod tiles;

pub use best_first::{Failure, Scratch, Work};
pub use cells::{Cells, Neighbours, Textbook};
pub use metric::{Metric, Weights};
pub use poses::{Mobility, PoseRequest, PoseRoute, Poses};
pub use route::{Request, Route};
pub use tiles::Tiles;
