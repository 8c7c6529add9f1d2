//! The obstacles that scans put on the map, and taking them off again.

use std::collections::BTreeMap;
use std::sync::Arc;

use clearway_map::{Cell, Frame, Map, Point, Window, cost};

use crate::{Planner, Settings, SetupError};

/// What a cell held before a scan marked it.
#[derive(Clone, Copy, Debug)]
struct Beneath {
    cost: u8,
    is_keepout: bool,
}

/// The marked cells, by row and column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marks(BTreeMap<[usize; 2], Beneath>);

impl Marks {
    /// Notes that `cell` has been written, so that clearing leaves it alone.
    pub(crate) fn forget(&mut self, cell: Cell) {
        self.0.remove(&[cell.row, cell.col]);
    }

    /// Likewise for a rectangle.
    pub(crate) fn forget_within(&mut self, cells: &Window) {
        self.0.retain(|[row, col], _| !(cells.rows.contains(row) && cells.cols.contains(col)));
    }

    /// Follows a map that has moved on by whole columns and rows, to `frame`.
    pub(crate) fn shift(&mut self, [right, up]: [isize; 2], frame: &Frame) {
        let moved = std::mem::take(&mut self.0).into_iter().filter_map(|([row, col], beneath)| {
            let (row, col) = (row.checked_add_signed(-up)?, col.checked_add_signed(-right)?);
            (row < frame.rows() && col < frame.cols()).then_some(([row, col], beneath))
        });
        self.0 = moved.collect();
    }

    fn cells(&self) -> Vec<Cell> {
        self.0.keys().map(|&[row, col]| Cell { col, row }).collect()
    }
}

impl Planner {
    /// Makes an obstacle of the cell under each point of a scan, given in the map's frame. Points
    /// that are off the map or not finite, as a scanner's misses are, change nothing.
    pub fn add_points(&mut self, points: &[Point]) {
        self.mark(&self.cells_under(points));
    }

    /// Undoes [`add_points`](Self::add_points) for the cell under each point: it gets back what it
    /// held before. So a wall or a keepout zone is never erased, nor what has been written since.
    pub fn remove_points(&mut self, points: &[Point]) {
        self.unmark(&self.cells_under(points));
    }

    /// As [`remove_points`](Self::remove_points), for every point that was added.
    pub fn clear_points(&mut self) {
        self.unmark(&self.marks.cells());
    }

    /// The planner with `settings` that `prepare` makes of this one's map, with this one's marks. It
    /// gets the map without them, so that clearing them later does not undo what it changes beneath.
    pub(crate) fn rebuilt(
        &self,
        settings: &Settings,
        prepare: impl FnOnce(&Map) -> Result<Self, SetupError>,
    ) -> Result<Self, SetupError> {
        let (had, asked) = (self.settings().lethal_cost_threshold, settings.lethal_cost_threshold);
        if asked > had && self.map().lethal_threshold().is_some() {
            return Err(SetupError::Invalid(format!(
                "lethal_cost_threshold cannot rise from {had} to {asked}, since the planner's map has \
                 those cells as obstacles; make a new planner from the original map"
            )));
        }
        let mut bare = self.clone();
        bare.clear_points();
        let mut planner = prepare(bare.map())?;
        planner.mark(&self.marks.cells());
        Ok(planner)
    }

    fn cells_under(&self, points: &[Point]) -> Vec<Cell> {
        points.iter().filter_map(|&point| self.map().frame().cell_containing(point)).collect()
    }

    fn mark(&mut self, cells: &[Cell]) {
        let map = self.scene.map();
        for &cell in cells {
            let index = [cell.row, cell.col];
            let beneath = Beneath { cost: map.costs()[index], is_keepout: map.is_keepout(cell) };
            self.marks.0.entry(index).or_insert(beneath);
        }
        self.write_cells(cells.iter().map(|&cell| (cell, cost::LETHAL)));
    }

    fn unmark(&mut self, cells: &[Cell]) {
        let unmarked = |&cell: &Cell| Some((cell, self.marks.0.remove(&[cell.row, cell.col])?));
        let restored: Vec<(Cell, Beneath)> = cells.iter().filter_map(unmarked).collect();
        self.write_cells(restored.iter().map(|&(cell, beneath)| (cell, beneath.cost)));
        for (cell, _) in restored.into_iter().filter(|(_, beneath)| beneath.is_keepout) {
            Arc::make_mut(&mut self.scene.world).restore_zone(cell);
        }
    }
}
