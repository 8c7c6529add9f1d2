//! The map and the queries that the benchmarks run on.
//!
//! `CLEARWAY_MAP` names a map whose queries lie beside it as `NAME.queries.csv`; the bundled
//! warehouse is the default. `CLEARWAY_RADIUS` is the robot's, 0.22 m by default.

use std::path::PathBuf;

use clearway::files::Queries;
use clearway::{Map, Planner, Point, Robot, Settings};
use clearway_map::{Cells, GridPoint};

/// A map, a disc and queries.
pub struct Workload {
    /// The map.
    pub map: Map,
    /// The disc's radius in metres.
    pub radius: f64,
    /// Each query's start and goal.
    pub queries: Vec<[Point; 2]>,
}

impl Workload {
    /// Reads what the environment names, and keeps all work on the calling thread unless
    /// `RAYON_NUM_THREADS` asks for more.
    pub fn load() -> Self {
        if std::env::var_os("RAYON_NUM_THREADS").is_none() {
            rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().ok();
        }
        let name =
            std::env::var("CLEARWAY_MAP").unwrap_or_else(|_| "datasets/warehouse.yaml".into());
        let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
        let rows = Queries::open(path.with_extension("queries.csv")).unwrap().map(Result::unwrap);
        let rows = rows.map(|row| [row.query.start.position, row.query.goal.position]);
        let radius =
            std::env::var("CLEARWAY_RADIUS").map_or(0.22, |radius| radius.parse().unwrap());
        Self { map: Map::open(path).unwrap(), radius, queries: rows.collect() }
    }

    /// A planner with the default settings, but for `change`.
    pub fn planner(&self, change: impl FnOnce(&mut Settings)) -> Planner {
        let mut settings = Settings::default();
        change(&mut settings);
        Planner::with_settings(&self.map, Robot::disc(self.radius).unwrap(), settings).unwrap()
    }

    /// The total length of the plans for all queries.
    pub fn plan_all(&self, planner: &Planner) -> f64 {
        self.queries.iter().map(|&[start, goal]| planner.plan(start, goal).unwrap().length()).sum()
    }

    /// The queries in grid coordinates.
    pub fn grid_queries(&self) -> Vec<[GridPoint; 2]> {
        self.queries.iter().map(|ends| ends.map(|end| self.map.frame().to_grid(end))).collect()
    }

    /// `metres` in cells.
    pub fn cells(&self, metres: f64) -> Cells {
        self.map.frame().to_cells(metres)
    }
}
