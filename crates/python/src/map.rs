//! `clearway.Map`

use std::path::PathBuf;

use clearway::{Inflation, Point, Pose};
use numpy::{PyArray2, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;

use crate::convert;
use crate::error::Result;
use crate::interpreter::Any;
use crate::picture::Picture;
use crate::threads::on_pool;

/// A grid of Nav2 costs, and where it lies. It never changes.
///
/// Arrays are indexed [row, col], with row 0 at the lowest y: flip an image with numpy.flipud.
/// An origin is (x, y) or (x, y, yaw): the outer corner of cell [0, 0].
#[pyclass(frozen, eq, module = "clearway")]
#[derive(PartialEq)]
pub struct Map(pub clearway::Map);

pub fn origin_of(origin: Option<&Any<'_>>) -> Result<Pose> {
    let origin = origin.map(|origin| convert::target("origin", origin)).transpose()?;
    Ok(origin.map_or_else(Pose::default, |at| Pose::at(at.position, at.yaw.unwrap_or(0.0))))
}

fn inflated(map: clearway::Map, inflation: Option<[f64; 3]>) -> Result<clearway::Map> {
    let Some([inscribed_radius, inflation_radius, cost_scaling_factor]) = inflation else {
        return Ok(map);
    };
    Ok(map.with_inflation(Inflation { inscribed_radius, inflation_radius, cost_scaling_factor })?)
}

#[pymethods]
impl Map {
    /// Read a ROS map's YAML file and its image, or a MovingAI .map.
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Self> {
        Ok(Self(on_pool(py, || clearway::Map::open(path))??))
    }

    /// Copy a Nav2 costmap whose cells are `resolution` metres wide.
    ///
    /// 0 is free, up to 252 soft, 253 closed to the robot's origin, 254 an obstacle and 255
    /// unknown. In an array of booleans, True is an obstacle.
    ///
    /// `inflation` is (inscribed_radius, inflation_radius, cost_scaling_factor) of the layer that
    /// inflated it. Only the costs that this does not explain are then heeded, which is quicker.
    #[staticmethod]
    #[pyo3(signature = (costs, resolution, origin = None, *, inflation = None))]
    fn from_costs(
        costs: &Any<'_>,
        resolution: f64,
        origin: Option<&Any<'_>>,
        inflation: Option<&Any<'_>>,
    ) -> Result<Self> {
        let costs: PyReadonlyArray2<'_, u8> = convert::array(costs.py(), "map_costs", (costs,))?;
        let map =
            clearway::Map::from_costs(costs.as_array().to_owned(), resolution, origin_of(origin)?)?;
        Ok(Self(inflated(map, inflation.map(convert::inflation).transpose()?)?))
    }

    /// Copy a ROS occupancy grid whose cells are `resolution` metres wide.
    ///
    /// 0 is free, 100 an obstacle, -1 unknown, and values between are soft costs. In an array of
    /// booleans, True is an obstacle.
    #[staticmethod]
    #[pyo3(signature = (occupancy, resolution, origin = None))]
    fn from_occupancy(
        py: Python<'_>,
        occupancy: &Any<'_>,
        resolution: f64,
        origin: Option<&Any<'_>>,
    ) -> Result<Self> {
        let cells: PyReadonlyArray2<'_, i8> = convert::array(py, "occupancy", (occupancy,))?;
        let (cells, origin) = (cells.as_array(), origin_of(origin)?);
        Ok(Self(py.detach(|| clearway::Map::from_occupancy(cells, resolution, origin))?))
    }

    /// This map under a Nav2 keepout mask, whose zones no part of the robot enters.
    fn with_keepout(&self, py: Python<'_>, mask: &Self) -> Self {
        Self(py.detach(|| self.0.clone().with_keepout(&mask.0)))
    }

    /// The cells, as a read-only array.
    #[getter]
    fn costs<'py>(this: &Bound<'py, Self>) -> Bound<'py, PyArray2<u8>> {
        convert::view(this, |map| map.0.costs())
    }

    /// The side of a cell in metres.
    #[getter]
    fn resolution(&self) -> f64 {
        self.0.frame().resolution()
    }

    /// (x, y, yaw) of the outer corner of cell [0, 0].
    #[getter]
    fn origin(&self) -> (f64, f64, f64) {
        <[f64; 3]>::from(self.0.frame().origin()).into()
    }

    /// (inscribed_radius, inflation_radius, cost_scaling_factor) as given to from_costs(), or None.
    #[getter]
    fn inflation(&self) -> Option<(f64, f64, f64)> {
        self.0
            .inflation()
            .map(|it| (it.inscribed_radius, it.inflation_radius, it.cost_scaling_factor))
    }

    /// (least x, greatest x, least y, greatest y), in the order of matplotlib's `extent`.
    #[getter]
    fn extent(&self) -> (f64, f64, f64, f64) {
        let (low, high) = self.0.frame().bounds();
        (low.x, high.x, low.y, high.y)
    }

    /// (row, col) of the cell under a point, or None off the map.
    fn cell_containing(&self, x: f64, y: f64) -> Option<(usize, usize)> {
        self.0.frame().cell_containing(Point::new(x, y)).map(|cell| (cell.row, cell.col))
    }

    /// (x, y) of the middle of a cell.
    fn cell_center(&self, row: usize, col: usize) -> (f64, f64) {
        <[f64; 2]>::from(self.0.frame().cell_center(clearway::Cell { col, row })).into()
    }

    /// The map with axes in metres.
    fn picture(&self, py: Python<'_>) -> Picture {
        py.detach(|| Picture::of_map(&self.0, &self.summary()))
    }

    fn _repr_png_(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.picture(py).png(py)
    }

    fn __repr__(&self) -> String {
        format!("<clearway.Map of {}>", self.summary())
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<impl IntoPyObject<'py>> {
        let map = this.get();
        let zones = map.0.zones().map(|zones| zones.to_pyarray(this.py()));
        let (is_movingai, threshold) = (map.0.is_movingai(), map.0.lethal_threshold());
        let state = (
            Self::costs(this),
            map.resolution(),
            map.origin(),
            is_movingai,
            zones,
            threshold,
            map.inflation(),
        );
        Ok((this.get_type().getattr("_restore")?, state))
    }

    /// A pickle that does not say whether it is a costmap is taken for occupancies, which is safer.
    #[staticmethod]
    #[pyo3(signature = (costs, resolution, origin, is_movingai, zones = None, threshold = Some(100), inflation = None))]
    fn _restore(
        costs: PyReadonlyArray2<'_, u8>,
        resolution: f64,
        origin: [f64; 3],
        is_movingai: bool,
        zones: Option<PyReadonlyArray2<'_, bool>>,
        threshold: Option<u8>,
        inflation: Option<[f64; 3]>,
    ) -> Result<Self> {
        let map =
            clearway::Map::from_costs(costs.as_array().to_owned(), resolution, origin.into())?;
        let map =
            zones.into_iter().fold(map, |map, zones| map.with_zones(zones.as_array().to_shared()));
        let map =
            inflated(threshold.into_iter().fold(map, clearway::Map::into_occupancy), inflation)?;
        Ok(Self(if is_movingai { map.into_movingai() } else { map }))
    }
}

impl Map {
    pub fn summary(&self) -> String {
        let frame = self.0.frame();
        format!("{} x {} cells of {} m", frame.cols(), frame.rows(), frame.resolution())
    }
}
