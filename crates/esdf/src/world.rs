//! A map made ready for planning, whatever the robot.

use std::ops::Range;

use clearway_map::{Cell, Frame, GridPoint, Map, Vector, Window, cost};
use clearway_motion::simd::simd_level;
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::{ArrayView2, ArrayViewMut2, s};

use crate::{Field, Obstacles};

/// Reach of the field round the cells that are closed to the origin, which has no size.
const ORIGIN_REACH: u8 = 32;
const HAS_COSTS: u8 = 1;
const HAS_INSCRIBED: u8 = 2;

/// A map with its distance field and its soft costs.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    map: Map,
    allow_unknown: bool,
    field: Field,
    origin_field: Option<Field>,
    /// What each row holds, so that an edit need not look at the others.
    row_contents: Vec<u8>,
    has_costs: bool,
}

impl World {
    /// Builds the field of `map`, exact up to `reach` cells. Unknown cells are obstacles unless
    /// `allow_unknown`, and then cost as much as the highest soft cost.
    pub fn new(map: &Map, allow_unknown: bool, reach: u8) -> Self {
        let rows = map.frame().rows();
        let mut world = Self {
            map: map.clone(),
            allow_unknown,
            field: Field::new(Obstacles::of(map, allow_unknown), reach.max(1)),
            origin_field: None,
            row_contents: vec![0; rows],
            has_costs: false,
        };
        world.scan(0..rows);
        world
    }

    /// Lets `change` rewrite the costs in `cells`, then redoes what depends on them. The result
    /// equals a world built from the changed map.
    ///
    /// # Panics
    /// If `cells` is not within the map.
    pub fn edit(&mut self, cells: &Window, change: impl FnOnce(ArrayViewMut2<'_, u8>)) {
        change(self.map.costs_mut().slice_mut(s![cells.rows.clone(), cells.cols.clone()]));
        for field in [&mut self.field].into_iter().chain(&mut self.origin_field) {
            field.refresh(self.map.costs(), cells);
        }
        self.scan(cells.rows.clone());
    }

    /// See [`Map::forget_zone`].
    pub fn forget_zone(&mut self, cell: Cell) {
        self.map.forget_zone(cell);
    }

    /// See [`Map::restore_zone`].
    pub fn restore_zone(&mut self, cell: Cell) {
        self.map.restore_zone(cell);
    }

    /// Takes the keepout zones of `map`, whose costs are this world's.
    pub fn take_zones_of(&mut self, map: &Map) {
        self.map = map.clone();
    }

    /// Moves on to `map`, which must be this world's [shifted](Map::shifted) by `shift`; the cells
    /// that came into view may hold anything. The result equals a world built from `map`.
    pub fn shift(&mut self, map: Map, shift: [isize; 2]) {
        self.map = map;
        for field in [&mut self.field].into_iter().chain(&mut self.origin_field) {
            field.shift(self.map.costs(), shift);
        }
        self.scan(0..self.frame().rows());
    }

    fn scan(&mut self, rows: Range<usize>) {
        let costs = self.map.costs();
        let contents = &mut self.row_contents;
        dispatch!(simd_level(), simd => scan_rows(simd, &costs, rows, self.allow_unknown, contents));
        let all = contents.iter().fold(0, |all, row| all | row);
        self.has_costs = all & HAS_COSTS != 0;
        if all & HAS_INSCRIBED == 0 {
            self.origin_field = None;
        } else if self.origin_field.is_none() {
            let closed = Obstacles::new(costs, cost::INSCRIBED..=cost::INSCRIBED);
            self.origin_field = Some(Field::new(closed, ORIGIN_REACH));
        }
    }

    /// The map, with every edit.
    #[inline]
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The map's frame.
    #[inline]
    pub fn frame(&self) -> &Frame {
        self.map.frame()
    }

    /// Whether unknown cells may be crossed.
    pub fn allows_unknown(&self) -> bool {
        self.allow_unknown
    }

    /// The distance to the obstacles, which the whole body keeps off.
    #[inline]
    pub fn field(&self) -> &Field {
        &self.field
    }

    /// The distance to the [inscribed](cost::INSCRIBED) cells, which only the robot's origin keeps
    /// off, if there are any.
    #[inline]
    pub fn origin_field(&self) -> Option<&Field> {
        self.origin_field.as_ref()
    }

    /// Whether any cell that is not an obstacle has a cost.
    #[inline]
    pub fn has_costs(&self) -> bool {
        self.has_costs
    }

    /// The cost of the cell under `point`, from 0 for open floor to 1 for the highest soft cost
    /// and all above it.
    #[inline]
    pub fn cost_at(&self, point: GridPoint) -> f64 {
        cost_of(&self.map.costs(), point.x as isize, point.y as isize)
    }

    /// The mean of [`cost_at`](Self::cost_at) along a segment, sampled at most `step` cells apart.
    #[inline]
    pub fn mean_cost(&self, a: GridPoint, b: GridPoint, step: f64) -> f64 {
        const ONE: f64 = (1u64 << 32) as f64;
        let (costs, count) = (self.map.costs(), ((b - a).norm() / step) as i64 + 1);
        let (values, cols) = (costs.as_slice().unwrap_or_default(), costs.ncols() as i64);
        let stride = (b - a) / count as f64;
        let [x, y, dx, dy] = [a.x + 0.5 * stride.x, a.y + 0.5 * stride.y, stride.x, stride.y]
            .map(|v| (v * ONE) as i64);
        let samples = (0..count)
            .map(|i| values.get((((y + dy * i) >> 32) * cols + ((x + dx * i) >> 32)) as usize));
        let total: u64 = samples
            .map(|value| u64::from(value.map_or(0, |&value| value.min(cost::HIGHEST_SOFT))))
            .sum();
        total as f64 / (count as f64 * f64::from(cost::HIGHEST_SOFT))
    }

    /// The cost interpolated between cell centres, and its exact gradient, for optimisers.
    #[inline]
    pub fn interpolate_cost(&self, point: GridPoint) -> (f64, Vector) {
        let (x, y) = (point.x - 0.5, point.y - 0.5);
        let (col, row) = (crate::exact::floor(x), crate::exact::floor(y));
        let at = |right, up| cost_of(&self.map.costs(), col + right, row + up);
        let across = Vector::new(x - col as f64, y - row as f64);
        crate::field::blend([at(0, 0), at(1, 0), at(0, 1), at(1, 1)], across)
    }
}

#[inline]
fn cost_of(costs: &ArrayView2<'_, u8>, col: isize, row: isize) -> f64 {
    let value = costs.get([row as usize, col as usize]).map_or(cost::LETHAL, |&value| value);
    f64::from(value.min(cost::HIGHEST_SOFT)) * f64::from(cost::HIGHEST_SOFT).recip()
}

#[simd]
fn scan_rows<S: Simd>(
    _: S,
    costs: &ArrayView2<'_, u8>,
    rows: Range<usize>,
    allow_unknown: bool,
    contents: &mut [u8],
) {
    for row in rows {
        let mut found = 0;
        for &value in costs.row(row).to_slice().expect("a map's rows are contiguous") {
            let is_soft = (value.wrapping_sub(1) < cost::INSCRIBED)
                || (allow_unknown && (value == cost::UNKNOWN));
            found |= (u8::from(is_soft) * HAS_COSTS)
                | (u8::from(value == cost::INSCRIBED) * HAS_INSCRIBED);
        }
        contents[row] = found;
    }
}
