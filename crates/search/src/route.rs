//! What a search is asked, and what it answers.

use clearway_collision::{Disc, Lattice};
use clearway_map::{Cell, GridPoint, Window};

use crate::best_first::{Options, ParentRule};

/// How many cells from an end of a route a lattice point is looked for.
const ENTRY_REACH: usize = 3;

/// One search. The robot must be clear at both ends.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Where the route begins.
    pub start: GridPoint,
    /// Where it ends.
    pub goal: GridPoint,
    /// What the distance still to go weighs, relative to length. Above 1 the search is quicker and
    /// the route may be costlier by that factor.
    pub heuristic_weight: f64,
    /// Whether to fill [`Route::expanded`].
    pub record: bool,
    /// Asked every few microseconds whether to give up.
    pub stop: &'a dyn Fn() -> bool,
}

impl<'a> Request<'a> {
    /// A search for the cheapest route, which runs to its end.
    pub fn new(start: GridPoint, goal: GridPoint) -> Self {
        Self { start, goal, heuristic_weight: 1.0, record: false, stop: &|| false }
    }

    pub(crate) fn options(&self, rule: ParentRule) -> Options<'a> {
        Options { rule, record: self.record, stop: self.stop }
    }
}

/// A polyline along which the robot is clear.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// Its corners, from exactly the start to exactly the goal.
    pub points: Vec<GridPoint>,
    /// Where the search expanded nodes, if that was asked for.
    pub expanded: Vec<GridPoint>,
}

/// The lattice points round `point` that the disc reaches in a straight line, nearest first.
pub(crate) fn entries<'a>(
    lattice: &'a Lattice,
    disc: Disc<'a>,
    point: GridPoint,
) -> impl Iterator<Item = Cell> + 'a {
    let (fits, nearest) = (lattice.fits(), lattice.nearest(point));
    let others = std::iter::once_with(move || {
        let around = Window::around(nearest, ENTRY_REACH, fits.cols(), fits.rows());
        let mut cells: Vec<Cell> = around.cells().filter(|&cell| cell != nearest).collect();
        let distance = |cell: &Cell| (lattice.point(*cell) - point).norm_squared();
        cells.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        cells
    });
    std::iter::once(nearest)
        .chain(others.flatten())
        .filter(move |&cell| fits.get(cell.col, cell.row) && disc.sees(point, lattice.point(cell)))
}
