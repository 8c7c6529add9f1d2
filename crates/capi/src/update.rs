//! Changing the map under a planner.

use clearway::Cell;
use ndarray::{ArrayView2, ShapeBuilder};

use crate::pointer::{items, required};
use crate::status::{Result, bad_argument, guard};
use crate::{Map, Planner, Point, Status};

/// A rectangle of new costs.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// Its lowest column on the map.
    pub col: usize,
    /// Its lowest row on the map.
    pub row: usize,
    /// Its width in cells.
    pub cols: usize,
    /// Its height in cells.
    pub rows: usize,
    /// The cost of its first cell, followed by the rest of that row.
    pub costs: *const u8,
    /// Cells from one of its rows to the next: `cols`, or the width of a costmap that it is part of.
    pub stride: usize,
}

/// Makes `map` the planner's map, as when a costmap arrives whole. Only what differs is redone,
/// also if it has rolled by whole cells. Nothing is changed if the call fails.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_planner_set_map(planner: Option<&Planner>, map: Option<&Map>) -> Status {
    guard(|| Ok(required("planner", planner)?.0.write()?.set_map(&required("map", map)?.0)?))
}

/// Overwrites a rectangle of the map, and redoes only what depends on it. Nothing is changed if
/// the call fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_set_patch(
    planner: Option<&Planner>,
    patch: Option<&Patch>,
) -> Status {
    guard(|| {
        let planner = required("planner", planner)?;
        let &Patch { col, row, cols, rows, costs, stride } = required("patch", patch)?;
        if cols == 0 || rows == 0 {
            return Ok(());
        }
        if stride < cols {
            return Err(bad_argument(format!("the stride is {stride}; give {cols} or more")));
        }
        let count = (rows - 1).saturating_mul(stride).saturating_add(cols);
        let costs = unsafe { items("costs", costs, count) }?;
        let costs = ArrayView2::from_shape((rows, cols).strides((stride, 1)), costs);
        Ok(planner.0.write()?.set_patch(Cell { col, row }, costs.map_err(bad_argument)?)?)
    })
}

/// Makes an obstacle of the cell under each point of a scan, given in the map's frame. Points that
/// are off the map or not finite, as a scanner's misses are, change nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_add_points(
    planner: Option<&Planner>,
    points: *const Point,
    count: usize,
) -> Status {
    guard(|| {
        let points = unsafe { scan(points, count) }?;
        required("planner", planner)?.0.write()?.add_points(&points);
        Ok(())
    })
}

/// Undoes `clearway_planner_add_points` for the cell under each point: it gets back what it held
/// before. So a wall or a keepout zone is never erased, nor what has been written since.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_remove_points(
    planner: Option<&Planner>,
    points: *const Point,
    count: usize,
) -> Status {
    guard(|| {
        let points = unsafe { scan(points, count) }?;
        required("planner", planner)?.0.write()?.remove_points(&points);
        Ok(())
    })
}

/// As `clearway_planner_remove_points`, for every point that was added.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_planner_clear_points(planner: Option<&Planner>) -> Status {
    guard(|| {
        required("planner", planner)?.0.write()?.clear_points();
        Ok(())
    })
}

unsafe fn scan(points: *const Point, count: usize) -> Result<Vec<clearway::Point>> {
    let points = unsafe { items("points", points, count) }?;
    Ok(points.iter().map(|at| clearway::Point::new(at.x, at.y)).collect())
}
