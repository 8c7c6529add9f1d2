//! Moving a grid by whole cells.

use ndarray::{Array2, ArrayView2, Slice};

use crate::{GridPoint, Map, MapError, Pose};

/// The grid that lies `shift` columns and rows further on. What comes into view is `fill`.
pub fn shifted<T: Clone>(grid: ArrayView2<'_, T>, shift: [isize; 2], fill: T) -> Array2<T> {
    let mut moved = Array2::from_elem(grid.dim(), fill);
    let overlap = |sign: isize| {
        move |axis: ndarray::AxisDescription| {
            let (by, len) = (sign * shift[1 - axis.axis.index()], axis.len as isize);
            Slice::from(by.clamp(0, len)..(len + by).clamp(0, len))
        }
    };
    moved.slice_each_axis_mut(overlap(-1)).assign(&grid.slice_each_axis(overlap(1)));
    moved
}

impl Map {
    /// The map of the same size that lies `shift` columns and rows further on. Cells that come
    /// into view get the [cost](crate::cost) `fill`.
    ///
    /// # Errors
    /// If the origin would leave its range.
    pub fn shifted(&self, shift: [isize; 2], fill: u8) -> Result<Self, MapError> {
        let frame = self.frame();
        let corner = GridPoint::new(shift[0] as f64, shift[1] as f64);
        let origin = Pose::at(frame.to_world(corner), frame.origin().yaw);
        let mut map =
            Self::from_costs(shifted(self.costs(), shift, fill), frame.resolution(), origin)?;
        map.zones = self.zones().map(|zones| shifted(zones, shift, false).into_shared());
        (map.lethal_threshold, map.inflation) = (self.lethal_threshold, self.inflation);
        Ok(map)
    }
}
