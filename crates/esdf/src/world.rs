//! A map made ready for planning, whatever the robot.

use clearway_map::{Cell, Cells, Frame, GridPoint, Map, Window, cost};
use ndarray::{ArrayView2, ArrayViewMut2, s};

use crate::deflation::Deflation;
use crate::soft_costs::SoftCosts;
use crate::{Field, Obstacles};

/// Reach of the field round the cells that are closed to the origin, which has no size.
const ORIGIN_REACH: u8 = 32;

/// A map with its distance field and its soft costs.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    map: Map,
    allow_unknown: bool,
    field: Field,
    origin_field: Option<Field>,
    costs: SoftCosts,
}

/// What an update of a [`World`] has changed, for whatever is built on it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// By how many columns and rows the map has moved on.
    pub shift: [isize; 2],
    /// Windows round the cells that are blocked, closed or costly in another way than before. After
    /// a shift they hold the edges too.
    pub cells: Vec<Window>,
}

impl World {
    /// Builds the field of `map`, exact up to `reach` cells. Unknown cells are obstacles unless
    /// `allow_unknown`, and then cost as much as the highest soft cost.
    pub fn new(map: &Map, allow_unknown: bool, reach: u8) -> Self {
        Self::for_robot(map, allow_unknown, reach, Cells(0.0))
    }

    /// As [`new`](Self::new), for a robot that keeps its origin `inscribed` from obstacles. If the map
    /// [is inflated](Map::with_inflation), its inscribed cells within that distance are left out.
    pub fn for_robot(map: &Map, allow_unknown: bool, reach: u8, inscribed: Cells) -> Self {
        let field = Field::new(Obstacles::of(map, allow_unknown), reach.max(1));
        let costs = SoftCosts::new(map, &field, allow_unknown, deflation(map, &field, inscribed));
        let mut world = Self { map: map.clone(), allow_unknown, field, origin_field: None, costs };
        world.update_origin_field([0, 0], &[]);
        world
    }

    /// Whether [`for_robot`](Self::for_robot) would leave out the same cells for `inscribed`.
    pub fn suits(&self, inscribed: Cells) -> bool {
        deflation(&self.map, &self.field, inscribed).as_ref() == self.costs.deflation()
    }

    /// Lets `change` rewrite the costs in each of `windows`, which it gets with its index, then redoes
    /// what depends on them. The result equals a world built from the changed map.
    ///
    /// # Panics
    /// If a window is not within the map.
    pub fn edit(
        &mut self,
        windows: &[Window],
        mut change: impl FnMut(usize, ArrayViewMut2<'_, u8>),
    ) -> Changes {
        for (index, cells) in windows.iter().enumerate() {
            change(
                index,
                self.map.costs_mut().slice_mut(s![cells.rows.clone(), cells.cols.clone()]),
            );
        }
        self.update([0, 0], windows)
    }

    /// Whether [`move_to`](Self::move_to) can take `map`: it is the same grid but for a shift by whole
    /// cells, and has the same inflation.
    pub fn can_move_to(&self, map: &Map) -> bool {
        self.map.shift_to(map).is_some() && map.inflation() == self.map.inflation()
    }

    /// Moves on to `map`, redoing only what differs. The result equals a world built from it.
    ///
    /// # Panics
    /// Unless it [can](Self::can_move_to).
    pub fn move_to(&mut self, map: &Map) -> Changes {
        assert!(self.can_move_to(map), "the map is another grid");
        let shift = self.map.shift_to(map).unwrap_or_default();
        let cells = std::mem::replace(&mut self.map, map.clone()).differences(map.costs(), shift);
        self.update(shift, &cells)
    }

    fn update(&mut self, shift: [isize; 2], cells: &[Window]) -> Changes {
        let mut changed = self.field.update(self.map.costs(), shift, cells);
        let costly: Vec<Window> = if shift == [0, 0] {
            cells
                .iter()
                .filter_map(|cells| self.costs.refresh(&self.map, &self.field, cells))
                .collect()
        } else {
            let had_costs = self.costs.any();
            self.costs = self.costs.renewed(&self.map, &self.field);
            let (reach, frame) = (self.costs.deflation().map_or(0, Deflation::reach), self.frame());
            let near =
                changed.iter().map(|cells| cells.grown(2 * reach, frame.cols(), frame.rows()));
            near.filter(|_| had_costs || self.costs.any()).collect()
        };
        self.update_origin_field(shift, &costly);
        changed.extend(costly);
        Changes { shift, cells: Window::merged(changed) }
    }

    fn update_origin_field(&mut self, shift: [isize; 2], cells: &[Window]) {
        let costs = self.costs.of(&self.map);
        match &mut self.origin_field {
            _ if !self.costs.any_inscribed() => self.origin_field = None,
            Some(field) => drop(field.update(costs, shift, cells)),
            None => {
                let closed = Obstacles::new(costs, cost::INSCRIBED..=cost::INSCRIBED);
                self.origin_field = Some(Field::new(closed, ORIGIN_REACH));
            }
        }
    }

    /// See [`Map::forget_zone`].
    pub fn forget_zone(&mut self, cell: Cell) {
        self.map.forget_zone(cell);
    }

    /// See [`Map::restore_zone`].
    pub fn restore_zone(&mut self, cell: Cell) {
        self.map.restore_zone(cell);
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
        self.costs.any()
    }

    /// The cost of each cell: the map's, without any inflation that it is known to have.
    #[inline]
    pub fn costs(&self) -> ArrayView2<'_, u8> {
        self.costs.of(&self.map)
    }

    /// The cost of the cell under `point`, from 0 for open floor to 1 for the highest soft cost
    /// and all above it.
    #[inline]
    pub fn cost_at(&self, point: GridPoint) -> f64 {
        let at = [point.y, point.x].map(|value| value as isize as usize);
        let value = self.costs().get(at).map_or(cost::LETHAL, |&value| value);
        f64::from(value.min(cost::HIGHEST_SOFT)) * f64::from(cost::HIGHEST_SOFT).recip()
    }

    /// The mean of [`cost_at`](Self::cost_at) along a segment, sampled at most `step` cells apart.
    #[inline]
    pub fn mean_cost(&self, a: GridPoint, b: GridPoint, step: f64) -> f64 {
        const ONE: f64 = (1u64 << 32) as f64;
        let (costs, count) = (self.costs(), ((b - a).norm() / step) as i64 + 1);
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
}

fn deflation(map: &Map, field: &Field, inscribed: Cells) -> Option<Deflation> {
    Some(Deflation::new(map.inflation()?, map.frame(), field.reach() as u8, inscribed))
}
