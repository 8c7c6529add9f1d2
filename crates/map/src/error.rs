//! Why a map cannot be made.

/// A map that cannot be read or built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// The grid is empty or past [`Frame::MAX_CELLS`](crate::Frame::MAX_CELLS) or
    /// [`Frame::MAX_SIDE`](crate::Frame::MAX_SIDE).
    #[error(
        "the map is {cols} x {rows} cells, but must have 1 to {} cells a side and at most {} in all; \
         crop it or use a coarser resolution",
        crate::Frame::MAX_SIDE,
        crate::Frame::MAX_CELLS
    )]
    Size {
        /// Its width in cells.
        cols: usize,
        /// Its height in cells.
        rows: usize,
    },
    /// The side of a cell is not a usable length.
    #[error("the resolution is {0}; give the side of a cell in metres, from 0.0001 to 1000")]
    Resolution(f64),
    /// The origin is not a usable pose.
    #[error("the origin is {0:?}; give finite numbers, with x and y within 1e8 m of zero")]
    Origin([f64; 3]),
}
