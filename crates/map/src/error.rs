//! Why a map cannot be made, or a file read.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A file that cannot be read or written, or that does not hold what it should.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {problem}", path.display(), line.map(|n| format!(", line {n}")).unwrap_or_default())]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The line at fault, counted from 1, if one is.
    pub line: Option<u64>,
    /// What is wrong, and what to do.
    pub problem: String,
    /// The operating system's reason, if it was the one to refuse.
    pub io_kind: Option<std::io::ErrorKind>,
}

impl FileError {
    /// A fault in what the file holds.
    pub fn new(path: &Path, problem: impl Display) -> Self {
        Self { path: path.to_owned(), line: None, problem: problem.to_string(), io_kind: None }
    }

    /// A failure to open, read or write the file.
    pub fn io(path: &Path, error: &std::io::Error) -> Self {
        let problem = match error.kind() {
            std::io::ErrorKind::NotFound => "no such file or folder; check the path".to_owned(),
            std::io::ErrorKind::IsADirectory => "this is a folder; name a file".to_owned(),
            _ => error.to_string(),
        };
        Self { io_kind: Some(error.kind()), ..Self::new(path, problem) }
    }

    /// The same fault, placed on a line.
    pub fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }
}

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
    /// An occupancy grid holds something other than -1 or 0 to 100.
    #[error("the occupancy at row {row}, column {col} is {value}; use 0 to 100, or -1 for unknown")]
    Occupancy {
        /// The cell's row.
        row: usize,
        /// The cell's column.
        col: usize,
        /// What it holds.
        value: i8,
    },
    /// An [`Inflation`](crate::Inflation) has a number that is negative or not finite.
    #[error(
        "the inflation is {0:?}; give the inscribed radius, the inflation radius and the cost scaling \
         factor, each 0 or more"
    )]
    Inflation([f64; 3]),
    /// A file is missing or is not a map.
    #[error(transparent)]
    File(#[from] FileError),
}
