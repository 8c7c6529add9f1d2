//! Maps from memory and from files.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use clearway::{Frame, Inflation};
use ndarray::ArrayView2;

use crate::pointer::{create, items, required, text};
use crate::status::{Result, bad_argument, guard};
use crate::{Pose, Status};

/// A grid of costs, and where it lies.
pub struct Map(pub(crate) clearway::Map);

/// Where a grid's cells lie. Cell (col, row) is at index `row * cols + col`, and row 0 has the
/// lowest y, as in a Nav2 costmap or a ROS occupancy grid.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Grid {
    /// The width in cells.
    pub cols: usize,
    /// The height in cells.
    pub rows: usize,
    /// The side of a cell in metres.
    pub resolution: f64,
    /// The outer corner of cell (0, 0), and the direction of its row.
    pub origin: Pose,
}

impl Grid {
    pub(crate) fn frame(&self) -> Result<Frame> {
        Ok(Frame::new(self.cols, self.rows, self.resolution, self.origin.into())?)
    }

    /// `cells` points to as many as the grid has.
    pub(crate) unsafe fn view<'a, T>(
        &self,
        name: &str,
        cells: *const T,
    ) -> Result<ArrayView2<'a, T>> {
        // The size is checked before any cell is read.
        self.frame()?;
        let cells = unsafe { items(name, cells, self.cols * self.rows) }?;
        ArrayView2::from_shape((self.rows, self.cols), cells).map_err(bad_argument)
    }
}

/// Copies a Nav2 costmap: 0 is free, up to 252 soft, 253 closed to the robot's origin, 254 an
/// obstacle and 255 unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_map_from_costs(
    grid: Option<&Grid>,
    costs: *const u8,
    out: Option<&mut MaybeUninit<*mut Map>>,
) -> Status {
    create(out, || {
        let grid = required("grid", grid)?;
        let costs = unsafe { grid.view("costs", costs) }?.to_owned();
        Ok(Map(clearway::Map::from_costs(costs, grid.resolution, grid.origin.into())?))
    })
}

/// Copies a ROS occupancy grid: 0 is free, 100 an obstacle, -1 unknown, and values between soft.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_map_from_occupancy(
    grid: Option<&Grid>,
    occupancy: *const i8,
    out: Option<&mut MaybeUninit<*mut Map>>,
) -> Status {
    create(out, || {
        let grid = required("grid", grid)?;
        let occupancy = unsafe { grid.view("occupancy", occupancy) }?;
        Ok(Map(clearway::Map::from_occupancy(occupancy, grid.resolution, grid.origin.into())?))
    })
}

/// Reads a ROS map's YAML file and its image, or a MovingAI `.map`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_map_open(
    path: *const c_char,
    out: Option<&mut MaybeUninit<*mut Map>>,
) -> Status {
    create(out, || Ok(Map(clearway::Map::open(unsafe { text("path", path) }?)?)))
}

/// Lays a Nav2 keepout mask over the map, so that no part of the robot enters its zones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_map_add_keepout(map: *mut Map, mask: *const Map) -> Status {
    guard(|| {
        // The two may be one map, so the mask is let go before the map is changed.
        let mask = required("mask", unsafe { mask.as_ref() })?.0.clone();
        let map = required("map", unsafe { map.as_mut() })?;
        map.0 = map.0.clone().with_keepout(&mask);
        Ok(())
    })
}

/// Says how a costmap was inflated, with the three numbers of Nav2's inflation layer. A planner then
/// heeds only the costs that those do not explain, which makes updates quicker and paths smoother.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_map_set_inflation(
    map: Option<&mut Map>,
    inscribed_radius: f64,
    inflation_radius: f64,
    cost_scaling_factor: f64,
) -> Status {
    guard(|| {
        let Map(map) = required("map", map)?;
        let inflation = Inflation { inscribed_radius, inflation_radius, cost_scaling_factor };
        *map = map.clone().with_inflation(inflation)?;
        Ok(())
    })
}

/// Frees a map. Planners made from it live on. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_map_free(map: Option<Box<Map>>) {
    drop(map);
}
