//! Where a grid lies in the world.

use std::ops::Range;

use clearway_motion::{rotation, wrap_angle};
use nalgebra::UnitComplex;

use crate::{Cells, GridPoint, GridPose, MapError, Point, Pose, Vector};

/// The index of one square of a grid. Rows grow with the grid's y axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// Its column.
    pub col: usize,
    /// Its row.
    pub row: usize,
}

/// A rectangle of grid indices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The columns that it spans.
    pub cols: Range<usize>,
    /// The rows that it spans.
    pub rows: Range<usize>,
}

impl Window {
    /// All of a grid of `cols` by `rows`.
    pub fn whole(cols: usize, rows: usize) -> Self {
        Self { cols: 0..cols, rows: 0..rows }
    }

    /// The indices within `by` of `cell` along both axes, in a grid of `cols` by `rows`.
    pub fn around(cell: Cell, by: usize, cols: usize, rows: usize) -> Self {
        Self { cols: cell.col..cell.col + 1, rows: cell.row..cell.row + 1 }.grown(by, cols, rows)
    }

    /// Wider by `by` on every side, but within a grid of `cols` by `rows`.
    pub fn grown(&self, by: usize, cols: usize, rows: usize) -> Self {
        let grow = |span: &Range<usize>, len: usize| {
            span.start.saturating_sub(by).min(len)..(span.end + by).min(len)
        };
        Self { cols: grow(&self.cols, cols), rows: grow(&self.rows, rows) }
    }

    /// The bands along the edges of a grid of `cols` by `rows` that has moved by `shift` columns and
    /// rows: what came in, and all within `by` of that or of the opposite edge.
    pub fn rims(shift: [isize; 2], by: usize, cols: usize, rows: usize) -> [Self; 4] {
        let bands = |shift: isize, len: usize| {
            let by = if shift == 0 { 0 } else { by };
            let low = (shift.min(0).unsigned_abs() + by).min(len);
            (0..low, len.saturating_sub(shift.max(0).unsigned_abs() + by).max(low)..len)
        };
        let ((left, right), (bottom, top)) = (bands(shift[0], cols), bands(shift[1], rows));
        let between = bottom.end..top.start;
        [(0..cols, bottom), (0..cols, top), (left, between.clone()), (right, between)]
            .map(|(cols, rows)| Self { cols, rows })
    }

    /// Whether it holds no index.
    pub fn is_empty(&self) -> bool {
        self.cols.is_empty() || self.rows.is_empty()
    }

    /// The least window that holds both.
    pub fn joined(&self, other: &Self) -> Self {
        let join = |a: &Range<usize>, b: &Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        Self { cols: join(&self.cols, &other.cols), rows: join(&self.rows, &other.rows) }
    }

    /// Windows that cover `windows`, with two made one wherever that takes no more indices.
    pub fn merged(windows: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let (area, mut kept) = (|it: &Self| it.cols.len() * it.rows.len(), Vec::<Self>::new());
        for mut next in windows.into_iter().filter(|window| !window.is_empty()) {
            while let Some(index) =
                kept.iter().rposition(|it| area(&it.joined(&next)) <= area(it) + area(&next))
            {
                next = next.joined(&kept.swap_remove(index));
            }
            kept.push(next);
        }
        kept
    }

    /// The squares of `side` by `side` indices that it overlaps.
    pub fn coarsened(&self, side: usize) -> Self {
        let coarsen = |span: &Range<usize>| span.start / side..span.end.div_ceil(side);
        Self { cols: coarsen(&self.cols), rows: coarsen(&self.rows) }
    }

    /// Its indices, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let cols = self.cols.clone();
        self.rows.clone().flat_map(move |row| cols.clone().map(move |col| Cell { col, row }))
    }
}

/// A grid's size, and the conversion between its coordinates and the world's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    cols: usize,
    rows: usize,
    resolution: f64,
    origin: Pose,
    rotation: UnitComplex<f64>,
}

impl Frame {
    /// The most cells that a map may have.
    pub const MAX_CELLS: usize = 400_000_000;
    /// The most cells along one side of a map.
    pub const MAX_SIDE: usize = 1_000_000;

    /// A grid of square cells, `resolution` metres a side. `origin` is the outer corner of cell (0, 0).
    ///
    /// # Errors
    /// If the grid is empty or past the limits, or a number is out of range.
    pub fn new(cols: usize, rows: usize, resolution: f64, origin: Pose) -> Result<Self, MapError> {
        let side_fits = |side: usize| (1..=Self::MAX_SIDE).contains(&side);
        if !side_fits(cols) || !side_fits(rows) || cols.saturating_mul(rows) > Self::MAX_CELLS {
            return Err(MapError::Size { cols, rows });
        }
        if !(1e-4..=1e3).contains(&resolution) {
            return Err(MapError::Resolution(resolution));
        }
        if !origin.is_finite() || origin.x.abs().max(origin.y.abs()) > 1e8 {
            return Err(MapError::Origin(origin.into()));
        }
        Ok(Self { cols, rows, resolution, origin, rotation: rotation(origin.yaw) })
    }

    /// The width in cells.
    #[inline]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The height in cells.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The side of a cell in metres.
    #[inline]
    pub fn resolution(&self) -> f64 {
        self.resolution
    }

    /// The outer corner of cell (0, 0), and the direction of its row.
    #[inline]
    pub fn origin(&self) -> Pose {
        self.origin
    }

    /// A length in cells.
    #[inline]
    pub fn to_cells(&self, metres: f64) -> Cells {
        Cells(metres / self.resolution)
    }

    /// A length in metres.
    #[inline]
    pub fn to_metres(&self, length: Cells) -> f64 {
        length.0 * self.resolution
    }

    /// A world point in grid coordinates.
    #[inline]
    pub fn to_grid(&self, world: Point) -> GridPoint {
        let offset = self.rotation.inverse_transform_vector(&(world - self.origin.position()));
        (offset * self.resolution.recip()).into()
    }

    /// A grid point in world coordinates.
    #[inline]
    pub fn to_world(&self, grid: GridPoint) -> Point {
        self.origin.position() + self.direction_to_world(*grid) * self.resolution
    }

    /// A direction along the grid's axes turned to the world's, its length unchanged.
    #[inline]
    pub fn direction_to_world(&self, grid: Vector) -> Vector {
        self.rotation * grid
    }

    /// A world pose in grid coordinates.
    #[inline]
    pub fn pose_to_grid(&self, world: Pose) -> GridPose {
        let yaw = wrap_angle(world.yaw - self.origin.yaw);
        GridPose { position: self.to_grid(world.position()), yaw }
    }

    /// A grid pose in world coordinates.
    #[inline]
    pub fn pose_to_world(&self, grid: GridPose) -> Pose {
        Pose::at(self.to_world(grid.position), wrap_angle(grid.yaw + self.origin.yaw))
    }

    /// Whether a grid point is on the map, its edge included. NaN is not.
    #[inline]
    pub fn covers(&self, grid: GridPoint) -> bool {
        (0.0..=self.cols as f64).contains(&grid.x) && (0.0..=self.rows as f64).contains(&grid.y)
    }

    /// The cell under a world point, or `None` if the point is off the map or NaN.
    #[inline]
    pub fn cell_containing(&self, world: Point) -> Option<Cell> {
        let grid = self.to_grid(world);
        let within = self.covers(grid) && grid.x < self.cols as f64 && grid.y < self.rows as f64;
        within.then_some(Cell { col: grid.x as usize, row: grid.y as usize })
    }

    /// The middle of `cell`, in the world.
    pub fn cell_center(&self, cell: Cell) -> Point {
        self.to_world(GridPoint::new(cell.col as f64 + 0.5, cell.row as f64 + 0.5))
    }

    /// The least and the greatest world coordinates that the map reaches.
    pub fn bounds(&self) -> (Point, Point) {
        let (cols, rows) = (self.cols as f64, self.rows as f64);
        let origin = self.origin.position();
        [(cols, 0.0), (0.0, rows), (cols, rows)]
            .map(|(x, y)| self.to_world(GridPoint::new(x, y)))
            .iter()
            .fold((origin, origin), |(low, high), corner| (low.inf(corner), high.sup(corner)))
    }
}
