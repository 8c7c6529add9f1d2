//! Changing the map under a planner. Each change gives what a fresh planner would.

use std::collections::BTreeMap;
use std::sync::Arc;

use clearway_map::{Cell, Map, Point, Window, cost};
use clearway_search::Tiles;
use ndarray::{ArrayView2, ArrayViewMut2};

use crate::marks::Marks;
use crate::{Planner, Scene, SetupError};

/// Scattered changes are gathered into squares of this many cells, each redone at once.
const CLUSTER: usize = 256;

impl Planner {
    /// Overwrites the [costs](cost) of a rectangle whose lowest row and column are `corner`.
    ///
    /// # Errors
    /// If the patch does not lie within the map. Nothing is changed then.
    pub fn set_patch(&mut self, corner: Cell, patch: ArrayView2<'_, u8>) -> Result<(), SetupError> {
        self.set_patches(&[(corner, patch)])
    }

    /// As [`set_patch`](Self::set_patch) for each of `patches` in turn, but in one update. That is
    /// quicker, above all where one holds an obstacle and another its inflation.
    ///
    /// # Errors
    /// If a patch does not lie within the map. Nothing is changed then.
    pub fn set_patches(
        &mut self,
        patches: &[(Cell, ArrayView2<'_, u8>)],
    ) -> Result<(), SetupError> {
        let patches: Vec<_> = patches.iter().filter(|(_, patch)| !patch.is_empty()).collect();
        let span = |start: usize, len: usize| start..start.saturating_add(len);
        let window = |(corner, patch): &&(Cell, ArrayView2<'_, u8>)| Window {
            cols: span(corner.col, patch.ncols()),
            rows: span(corner.row, patch.nrows()),
        };
        let windows: Vec<Window> = patches.iter().map(window).collect();
        for cells in &windows {
            self.check_cell(Cell { col: cells.cols.end - 1, row: cells.rows.end - 1 })?;
        }
        self.edit(&windows, |index, mut costs| costs.assign(&patches[index].1));
        for cells in &windows {
            self.scene.forget_zones(cells.cells());
            self.marks.forget_within(cells);
        }
        Ok(())
    }

    /// Sets the [cost] of each cell. Where a cell is named twice, the later value holds.
    ///
    /// # Errors
    /// If a cell is off the map. Nothing is changed then.
    pub fn set_cells(&mut self, changes: &[(Cell, u8)]) -> Result<(), SetupError> {
        changes.iter().try_for_each(|&(cell, _)| self.check_cell(cell))?;
        for &(cell, _) in changes {
            self.marks.forget(cell);
        }
        self.write_cells(changes.iter().copied());
        Ok(())
    }

    /// Sets the cost of each cell, all of which are on the map.
    pub(crate) fn write_cells(&mut self, changes: impl Iterator<Item = (Cell, u8)> + Clone) {
        let mut latest = BTreeMap::new();
        for (cell, value) in changes.clone() {
            latest.insert(((cell.row / CLUSTER, cell.col / CLUSTER), [cell.row, cell.col]), value);
        }
        self.scene.forget_zones(changes.map(|change| change.0));
        let real: Vec<_> = latest
            .into_iter()
            .filter(|((_, index), value)| self.map().costs()[*index] != *value)
            .collect();
        let clusters: Vec<_> = real.chunk_by(|a, b| a.0.0 == b.0.0).collect();
        let around = clusters.iter().map(|cluster| {
            let span = |axis: usize| {
                let indices = cluster.iter().map(|((_, index), _)| index[axis]);
                indices.clone().min().unwrap_or(0)..indices.max().unwrap_or(0) + 1
            };
            Window { rows: span(0), cols: span(1) }
        });
        let windows: Vec<Window> = around.collect();
        self.edit(&windows, |index, mut costs| {
            for ((_, [row, col]), value) in clusters[index] {
                costs[[row - windows[index].rows.start, col - windows[index].cols.start]] = *value;
            }
        });
    }

    /// Makes `map` the planner's map, as when a costmap arrives whole. Only what differs is redone,
    /// also if its origin has moved by whole cells. The marks of scans go with the old map.
    ///
    /// # Errors
    /// If the settings do not suit the new map. Nothing is changed then.
    pub fn set_map(&mut self, map: &Map) -> Result<(), SetupError> {
        self.move_to(&map.clone().with_lethal_threshold(self.scene.lethal_percent))?;
        self.marks = Marks::default();
        Ok(())
    }

    fn move_to(&mut self, map: &Map) -> Result<(), SetupError> {
        if self.scene.world.can_move_to(map) {
            let changes = Arc::make_mut(&mut self.scene.world).move_to(map);
            self.index.update(&self.scene.world, &changes);
        } else {
            let fresh = Self::with_settings(map, self.robot().clone(), self.settings().clone())?;
            let marks = std::mem::take(&mut self.marks);
            *self = fresh;
            self.marks = marks;
        }
        Ok(())
    }

    /// Moves the map as a rolling window, so that `centre` is near its middle. Cells that come into
    /// view get the cost that `fill` gives for their centre, and those that leave are forgotten.
    /// To read them from a larger map, use [`Map::thresholded_cost_at`].
    ///
    /// A window of 480 cells or more moves in steps of 48, which lets its tiles be kept.
    ///
    /// # Errors
    /// If `centre` is not finite, or too far out for a map's origin. Nothing is changed then.
    pub fn roll_to(&mut self, centre: Point, fill: impl Fn(Point) -> u8) -> Result<(), SetupError> {
        for coordinate in [centre.x, centre.y] {
            SetupError::check_range("the window's centre", coordinate, -1e8..=1e8)?;
        }
        let frame = *self.map().frame();
        let (cols, rows, at) = (frame.cols(), frame.rows(), frame.to_grid(centre));
        let step =
            if cols.min(rows) >= 10 * Tiles::SHIFT_STEP { Tiles::SHIFT_STEP as f64 } else { 1.0 };
        let shift = [at.x - 0.5 * cols as f64, at.y - 0.5 * rows as f64]
            .map(|by| ((by / step).round() * step) as isize);
        if shift == [0, 0] {
            return Ok(());
        }
        let mut map = self
            .map()
            .shifted(shift, cost::UNKNOWN)
            .map_err(|error| SetupError::Invalid(error.to_string()))?;
        let (moved, mut costs) = (*map.frame(), map.costs_mut());
        for cell in Window::rims(shift, 0, cols, rows).iter().flat_map(Window::cells) {
            costs[[cell.row, cell.col]] = fill(moved.cell_center(cell));
        }
        self.move_to(&map)?;
        self.marks.shift(shift, &moved);
        Ok(())
    }

    fn check_cell(&self, Cell { col, row }: Cell) -> Result<(), SetupError> {
        let (cols, rows) = (self.map().frame().cols(), self.map().frame().rows());
        if col < cols && row < rows {
            return Ok(());
        }
        Err(SetupError::Invalid(format!(
            "the change reaches column {col}, row {row}, but the map has {cols} columns and {rows} rows; keep it within the map"
        )))
    }

    fn edit(&mut self, windows: &[Window], change: impl FnMut(usize, ArrayViewMut2<'_, u8>)) {
        if windows.is_empty() {
            return;
        }
        // Planners that share the field keep the map as it was.
        let changes = Arc::make_mut(&mut self.scene.world).edit(windows, change);
        self.index.update(&self.scene.world, &changes);
    }
}

impl Scene {
    /// As [`Planner::set_map`].
    pub fn set_map(&mut self, map: &Map) {
        let map = &map.clone().with_lethal_threshold(self.lethal_percent);
        if self.world.can_move_to(map) {
            Arc::make_mut(&mut self.world).move_to(map);
        } else {
            *self = self.on(map);
        }
    }

    /// Notes that `cells` have been written, so that an obstacle seen in a keepout zone is a real one.
    fn forget_zones(&mut self, cells: impl Iterator<Item = Cell>) {
        if self.map().zones().is_some() {
            let world = Arc::make_mut(&mut self.world);
            cells.for_each(|cell| world.forget_zone(cell));
        }
    }
}
