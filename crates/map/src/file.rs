//! Reading maps from files.

mod movingai;
mod picture;
mod pixels;
mod ros;

use std::path::{Path, PathBuf};

use ndarray::Array2;

use crate::text::has_extension;
use crate::{FileError, Frame, Map, MapError, Pose};

impl Map {
    /// Reads a MovingAI map (`.map`), or a ROS map: a YAML file and the image that it names.
    ///
    /// # Errors
    /// If a file is missing, damaged or past the limits of [`Frame::new`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, MapError> {
        let path = path.as_ref();
        if has_extension(path, &["pgm", "png", "bmp", "jpg", "jpeg", "ppm", "pnm", "tif", "tiff"]) {
            let problem = "an image has no scale or origin; give the map's YAML file instead";
            return Err(FileError::new(path, problem).into());
        }
        Ok(if has_extension(path, &["map"]) { movingai::read(path) } else { ros::read(path) }?)
    }
}

/// The image that a ROS map's YAML file names, if `path` is such a file.
pub fn image_of(path: &Path) -> Option<PathBuf> {
    (has_extension(path, &["yaml", "yml"]) && path.is_file()).then(|| ros::image_of(path))?
}

/// Free cells for a map of the size that a file claims. Pages are touched only as rows arrive.
fn blank_grid(path: &Path, cols: usize, rows: usize) -> Result<Array2<u8>, FileError> {
    Frame::new(cols, rows, 1.0, Pose::default()).map_err(|error| FileError::new(path, error))?;
    Array2::from_shape_vec((rows, cols), zeroed(path, cols * rows)?)
        .map_err(|error| FileError::new(path, error))
}

fn zeroed(path: &Path, bytes: usize) -> Result<Vec<u8>, FileError> {
    bytemuck::try_zeroed_vec(bytes).map_err(|()| {
        let megabytes = bytes.div_ceil(1_000_000);
        FileError::new(path, format!("no room in memory for its {megabytes} MB; crop the map"))
    })
}
