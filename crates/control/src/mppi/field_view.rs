//! The map's distance field, read in the rollouts' frame.

use clearway::Frame;
use clearway_esdf::Field;
use clearway_map::GridPoint;

/// A distance field, and where the robot is in it.
pub(super) struct FieldView<'a> {
    /// Squared distances in cells at the cells' corners, in rows of `stride`.
    pub squared: &'a [u16],
    pub stride: i32,
    /// The index of the corner that `offset` counts from.
    pub base: i32,
    /// The robot's place, and the least and greatest on the map, in cells from that corner.
    pub offset: [f32; 2],
    pub low: [f32; 2],
    pub high: [f32; 2],
    pub resolution: f32,
}

impl<'a> FieldView<'a> {
    /// `robot` is in grid coordinates.
    pub fn new(field: &'a Field, frame: &Frame, robot: GridPoint) -> Self {
        let size = [frame.cols() as f64, frame.rows() as f64];
        let corner = [0, 1].map(|axis| robot[axis].floor().clamp(0.0, size[axis] - 1.0));
        let stride = frame.cols() as i32 + 1;
        Self {
            squared: field.squared().as_slice().expect("a field is contiguous"),
            stride,
            base: corner[1] as i32 * stride + corner[0] as i32,
            offset: [0, 1].map(|axis| (robot[axis] - corner[axis]) as f32),
            low: corner.map(|index| -index as f32),
            high: [0, 1].map(|axis| ((size[axis] - corner[axis]) as f32).next_down()),
            resolution: frame.resolution() as f32,
        }
    }

    /// The distance in metres at (`x`, `y`): the root of the bilinear interpolation of the squares.
    pub fn distance(&self, x: f32, y: f32) -> f32 {
        let split = |value: f32, axis: usize| {
            let cells = value / self.resolution + self.offset[axis];
            let cells = cells.max(self.low[axis]).min(self.high[axis]);
            let index = cells as i32 - i32::from((cells as i32 as f32) > cells);
            (index, cells - index as f32)
        };
        let ((col, u), (row, v)) = (split(x, 0), split(y, 1));
        let along_row = |row: i32| {
            let index = (self.base + row * self.stride + col) as usize;
            let (west, east) = (f32::from(self.squared[index]), f32::from(self.squared[index + 1]));
            west + (east - west) * u
        };
        let (south, north) = (along_row(row), along_row(row + 1));
        (south + (north - south) * v).sqrt() * self.resolution
    }
}
