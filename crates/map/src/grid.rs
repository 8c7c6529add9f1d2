//! A grid of costs in its frame.

use ndarray::{ArcArray2, Array2, ArrayView2, ArrayViewMut2};

use crate::threshold::FULL_OCCUPANCY;
use crate::{Frame, Inflation, MapError, Pose, cost};

/// A grid of [costs](crate::cost) and where it lies. Clones share the cells until one is changed.
#[derive(Clone, Debug)]
pub struct Map {
    frame: Frame,
    costs: ArcArray2<u8>,
    pub(crate) zones: Option<ArcArray2<bool>>,
    pub(crate) lethal_threshold: Option<u8>,
    pub(crate) inflation: Option<Inflation>,
    movingai: bool,
}

/// A costmap equals the occupancy grid that has the same costs.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        (self.frame, &self.costs, &self.zones, self.inflation, self.movingai)
            == (other.frame, &other.costs, &other.zones, other.inflation, other.movingai)
    }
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
        Ok(Self {
            frame,
            costs: costs.into_shared(),
            zones: None,
            lethal_threshold: None,
            inflation: None,
            movingai: false,
        })
    }

    /// A map from a ROS occupancy grid, indexed `[row, col]` with row 0 at the lowest y.
    ///
    /// 0 is free, 100 an obstacle and -1 unknown. Values between become soft costs.
    ///
    /// # Errors
    /// If a cell holds any other value, and as [`Frame::new`].
    #[expect(clippy::needless_pass_by_value, reason = "a view is a reference already")]
    pub fn from_occupancy(
        occupancy: ArrayView2<'_, i8>,
        resolution: f64,
        origin: Pose,
    ) -> Result<Self, MapError> {
        Frame::new(occupancy.ncols(), occupancy.nrows(), resolution, origin)?;
        let valid = |value: &i8| (-1..=100).contains(value);
        // The fold vectorises; the search for the culprit does not.
        if !occupancy.fold(true, |all, value| all & valid(value))
            && let Some(((row, col), &value)) = occupancy.indexed_iter().find(|(_, v)| !valid(v))
        {
            return Err(MapError::Occupancy { row, col, value });
        }
        let costs = occupancy.mapv(cost::from_occupancy);
        Ok(Self::from_costs(costs, resolution, origin)?.into_occupancy(FULL_OCCUPANCY))
    }

    /// The occupancy under a world point: 0 to 100, or `None` where unknown or off the map.
    ///
    /// A map read from occupancy values, such as a speed mask, gives them back exactly.
    pub fn occupancy_at(&self, world: crate::Point) -> Option<u8> {
        cost::to_occupancy(self.cost_at(world))
    }

    /// The cost under a world point, which is unknown off the map.
    pub fn cost_at(&self, world: crate::Point) -> u8 {
        let cell = self.frame.cell_containing(world);
        cell.map_or(cost::UNKNOWN, |cell| self.costs[[cell.row, cell.col]])
    }

    /// Whether this is a MovingAI benchmark map, whose robot is a point unless one is given.
    pub fn is_movingai(&self) -> bool {
        self.movingai
    }

    /// The same map, marked as a MovingAI benchmark.
    pub fn into_movingai(self) -> Self {
        Self { movingai: true, ..self }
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
