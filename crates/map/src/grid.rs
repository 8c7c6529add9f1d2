//! A grid of costs in its frame.

use ndarray::{ArcArray2, Array2, ArrayView2, ArrayViewMut2};

use crate::{Frame, MapError, Pose};

/// A grid of [costs](crate::cost) and where it lies. Clones share the cells until one is changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    frame: Frame,
    costs: ArcArray2<u8>,
}

impl Map {
    /// A map from Nav2 costs, indexed `[row, col]` with row 0 at the lowest y.
    ///
    /// # Errors
    /// As [`Frame::new`].
    pub fn from_costs(costs: Array2<u8>, resolution: f64, origin: Pose) -> Result<Self, MapError> {
        let frame = Frame::new(costs.ncols(), costs.nrows(), resolution, origin)?;
        let costs = if costs.is_standard_layout() {
            costs
        } else {
            costs.as_standard_layout().into_owned()
        };
        Ok(Self { frame, costs: costs.into_shared() })
    }

    /// Its size and place.
    #[inline]
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The cells, indexed `[row, col]` and contiguous by rows.
    #[inline]
    pub fn costs(&self) -> ArrayView2<'_, u8> {
        self.costs.view()
    }

    /// The cells, to change.
    pub fn costs_mut(&mut self) -> ArrayViewMut2<'_, u8> {
        self.costs.view_mut()
    }
}
