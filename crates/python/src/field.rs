//! `clearway.SignedField` and `clearway.BodyField`

use clearway::{Robot, SetupError};
use ndarray::IxDyn;
use numpy::prelude::*;
use numpy::{PyArray2, PyArrayDyn, PyReadonlyArrayDyn};
use pyo3::prelude::*;

use crate::convert::{self, pairs};
use crate::error::Result;
use crate::interpreter::Any;
use crate::map::Map;
use crate::threads::on_pool;

type Floats<'py> = Bound<'py, PyArrayDyn<f64>>;

/// An array with `N` numbers for each of `points`, written by `fill` without the GIL.
fn at_each<'py, const N: usize>(
    points: &PyReadonlyArrayDyn<'py, f64>,
    fill: impl FnOnce(&[[f64; 2]], &mut [[f64; N]]) + Send,
) -> Result<Any<'py>> {
    let (py, axes) = (points.py(), points.ndim() - usize::from(N == 1));
    let result = Floats::from(PyArrayDyn::zeros(py, IxDyn(&points.shape()[..axes]), false));
    let (mut writer, points) = (result.readwrite(), pairs(points));
    let out = writer.as_slice_mut().expect("a new array is contiguous").as_chunks_mut().0;
    if points.len() > clearway::SignedField::MOST_ON_ONE_THREAD {
        on_pool(py, || fill(points, out))?;
    } else {
        py.detach(|| fill(points, out));
    }
    drop(writer);
    Ok(if axes == 0 { result.get_item(())? } else { result.into_any() })
}

/// The distance in metres to the nearest obstacle: negative inside obstacles and off the map.
///
/// It is exact at cell corners and bilinear between them, where it can overstate by 0.15 cell. So
/// it serves optimisers and controllers; Planner.check() serves proofs. Unknown cells are
/// obstacles unless `allow_unknown`. Points are arrays of any shape whose last axis is x and y.
#[pyclass(frozen, module = "clearway")]
pub struct SignedField(clearway::SignedField);

#[pymethods]
impl SignedField {
    #[new]
    #[pyo3(signature = (map, *, allow_unknown = false))]
    fn new(py: Python<'_>, map: &Map, allow_unknown: bool) -> Result<Self> {
        on_pool(py, || Self(clearway::SignedField::new(&map.0, allow_unknown)))
    }

    /// The distance at each point.
    fn distance<'py>(&self, points: &Any<'py>) -> Result<Any<'py>> {
        at_each::<1>(&convert::points("points", points)?, |points, out| {
            self.0.distances(points, out.as_flattened_mut());
        })
    }

    /// The gradient at each point, by central differences over one cell.
    fn gradient<'py>(&self, points: &Any<'py>) -> Result<Any<'py>> {
        at_each(&convert::points("points", points)?, |points, out| self.0.gradients(points, out))
    }

    /// (distances, gradients), with points and gradients in the frame of a robot at `pose`.
    fn in_robot_frame<'py>(
        &self,
        pose: &Any<'py>,
        points: &Any<'py>,
    ) -> Result<(Any<'py>, Any<'py>)> {
        let (pose, points) = (convert::pose("pose", pose)?, convert::points("points", points)?);
        let distances = at_each::<1>(&points, |points, out| {
            self.0.distances_around(pose, points, out.as_flattened_mut());
        })?;
        Ok((distances, at_each(&points, |points, out| self.0.gradients_around(pose, points, out))?))
    }

    /// The distances at cell corners, read-only: one more row and column than the map has.
    #[getter]
    fn values<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<f32>> {
        convert::view(this, |field| field.0.corner_values().view())
    }
}

/// The distance in metres to a robot's outline, in the robot's own frame: negative inside it.
///
/// It is sampled every `spacing` up to `reach` beyond the outline, and is within `error` of the
/// truth there. Further out it understates. Points are as for SignedField.
#[pyclass(frozen, module = "clearway")]
pub struct BodyField(clearway::BodyField);

#[pymethods]
impl BodyField {
    #[new]
    #[pyo3(signature = (footprint, *, spacing = 0.025, reach = 1.0))]
    fn new(py: Python<'_>, footprint: &Any<'_>, spacing: f64, reach: f64) -> Result<Self> {
        SetupError::check_range("spacing", spacing, 1e-4..=1000.0)?;
        SetupError::check_range("reach", reach, 0.0..=1000.0)?;
        let robot = Robot::polygon(&crate::config::outline_corners(footprint)?)?;
        let outline = robot.outline().expect("a polygon has an outline");
        Ok(Self(py.detach(|| clearway::BodyField::new(outline, spacing, reach))))
    }

    /// The distance at each point.
    fn distance<'py>(&self, points: &Any<'py>) -> Result<Any<'py>> {
        at_each(&convert::points("points", points)?, |points, out| {
            points.iter().zip(out).for_each(|(&at, out)| *out = [self.0.distance(at.into())]);
        })
    }

    /// The gradient at each point, by central differences over one sample.
    fn gradient<'py>(&self, points: &Any<'py>) -> Result<Any<'py>> {
        at_each::<2>(&convert::points("points", points)?, |points, out| {
            points.iter().zip(out).for_each(|(&at, out)| *out = self.0.gradient(at.into()).into());
        })
    }

    /// The most by which a distance overstates, anywhere.
    #[getter]
    fn error(&self) -> f64 {
        self.0.error()
    }
}
