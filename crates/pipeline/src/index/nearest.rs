//! The reachable point nearest to a goal that is not.

use clearway_collision::Disc;
use clearway_map::{Cells, GridPoint, Window};
use clearway_motion::geometry::directions;
use clearway_search::{Failure, Tiles};

/// A lattice point may be this many cells further from the goal than the nearest point is.
const LATTICE_SLACK: f64 = 1.5;
/// From there the disc edges closer by these steps in turn, each in the best of so many directions.
const EDGING: [f64; 8] = [0.5, 0.5, 0.25, 0.25, 0.1, 0.1, 0.03, 0.03];
const DIRECTIONS: u32 = 16;

/// The point nearest to `goal`, and within `tolerance`, that `disc` reaches from one of `components`.
pub(super) fn reachable_point(
    disc: Disc<'_>,
    tiles: &Tiles,
    components: &[u32],
    goal: GridPoint,
    Cells(tolerance): Cells,
    stop: &dyn Fn() -> bool,
) -> Result<GridPoint, Failure> {
    let entry = lattice_point(tiles, components, goal, tolerance + LATTICE_SLACK, stop)?;
    let mut best = entry;
    for step in EDGING {
        let from = best;
        for next in directions(DIRECTIONS).map(|direction| from + direction * step) {
            if (next - goal).norm() < (best - goal).norm()
                && disc.guarded().segment_is_clear(entry, next)
            {
                best = next;
            }
        }
    }
    ((best - goal).norm() <= tolerance).then_some(best).ok_or(Failure::NoPath)
}

/// The lattice point in one of `components` that is nearest to `goal`, and within `tolerance`.
fn lattice_point(
    tiles: &Tiles,
    components: &[u32],
    goal: GridPoint,
    tolerance: f64,
    stop: &dyn Fn() -> bool,
) -> Result<GridPoint, Failure> {
    let lattice = tiles.lattice();
    let (cols, rows, middle) =
        (lattice.fits().cols(), lattice.fits().rows(), lattice.nearest(goal));
    let (mut best, mut least) = (None, tolerance);
    // Rows are taken from the goal's outwards, so that the first finds narrow the rest.
    let around =
        Window::around(middle, tolerance.min((cols + rows) as f64) as usize + 1, cols, rows);
    let outwards =
        (0..around.rows.len()).flat_map(|by| [middle.row + by, middle.row.wrapping_sub(by + 1)]);
    for row in outwards.filter(|row| around.rows.contains(row)) {
        let span = Window::around(middle, least.min((cols + rows) as f64) as usize + 1, cols, rows);
        if !span.rows.contains(&row) {
            continue;
        }
        if stop() {
            return Err(Failure::Stopped);
        }
        for cell in (Window { rows: row..row + 1, ..span }).cells() {
            if tiles.component_at(cell).is_some_and(|component| components.contains(&component)) {
                let distance = (lattice.point(cell) - goal).norm();
                if distance <= least {
                    (best, least) = (Some(lattice.point(cell)), distance);
                }
            }
        }
    }
    best.ok_or(Failure::NoPath)
}
