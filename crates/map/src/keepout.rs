//! Laying a keepout mask over a map.

use std::ops::Range;

use ndarray::{ArcArray2, ArrayView2};

use crate::{Cell, GridPoint, Map, cost};

/// Overlaps thinner than this share of a cell are rounding: the edges of aligned grids coincide.
const ROUNDING: f64 = 1e-7;

impl Map {
    /// This map with a Nav2 keepout mask laid over it. The mask has its own size, scale and origin.
    ///
    /// Every cell that a forbidden cell of the mask overlaps becomes an obstacle, so no part of
    /// the robot enters the zone. Lower values raise the soft cost, and unknown ones are ignored.
    pub fn with_keepout(mut self, mask: &Map) -> Self {
        let frame = *self.frame();
        let inset = ROUNDING * (frame.resolution() / mask.frame().resolution()).min(1.0);
        let mut zones = self.zones.take().unwrap_or_else(|| ArcArray2::default(self.costs().dim()));
        let mut costs = self.costs_mut();
        for (row, values) in mask.costs().rows().into_iter().enumerate() {
            let values = values.as_slice().unwrap_or_default();
            let mut end = 0;
            for run in values.chunk_by(|a, b| a == b) {
                let (value, start) = (run[0], end);
                end += run.len();
                if matches!(value, cost::FREE | cost::UNKNOWN) {
                    continue;
                }
                let (left, right) = (start as f64 + inset, end as f64 - inset);
                let (low, high) = (row as f64 + inset, (row + 1) as f64 - inset);
                let corners = [(left, low), (right, low), (right, high), (left, high)]
                    .map(|(x, y)| frame.to_grid(mask.frame().to_world(GridPoint::new(x, y))));
                for row in cells_spanned(corners.iter().map(|corner| corner.y), frame.rows()) {
                    let cols = cells_spanned(xs_within_row(&corners, row), frame.cols());
                    for at in cols.map(|col| [row, col]) {
                        zones[at] |= value == cost::LETHAL && costs[at] < cost::LETHAL;
                        // Unknown is the higher byte, but may be allowed; a forbidden cell never is.
                        costs[at] =
                            if value == cost::LETHAL { value } else { costs[at].max(value) };
                    }
                }
            }
        }
        self.with_zones(zones)
    }

    /// Which cells are obstacles only because a keepout mask forbids them, if there was a mask. A
    /// robot that overlaps those has hit nothing, and may be led out from deeper.
    pub fn zones(&self) -> Option<ArrayView2<'_, bool>> {
        self.zones.as_ref().map(|zones| zones.view())
    }

    /// This map with the [`zones`](Self::zones) that another of its size had.
    pub fn with_zones(mut self, zones: ArcArray2<bool>) -> Self {
        self.zones = (zones.dim() == self.costs().dim()).then_some(zones);
        self
    }

    /// Whether `cell` is one of the [`zones`](Self::zones), and still forbidden.
    pub fn is_keepout(&self, Cell { col, row }: Cell) -> bool {
        let is_zone = self.zones.as_ref().and_then(|zones| zones.get([row, col]).copied());
        is_zone == Some(true) && self.costs()[[row, col]] == cost::LETHAL
    }

    /// Notes that whatever `cell` now holds has been observed, and is not a keepout zone's.
    pub fn forget_zone(&mut self, cell: Cell) {
        if let Some(zones) = self.zones.as_mut().filter(|zones| zones[[cell.row, cell.col]]) {
            zones[[cell.row, cell.col]] = false;
        }
    }

    /// Undoes [`forget_zone`](Self::forget_zone).
    pub fn restore_zone(&mut self, cell: Cell) {
        if let Some(zones) = &mut self.zones {
            zones[[cell.row, cell.col]] = true;
        }
    }
}

/// The cells, of `count`, from the least of `values` to the greatest.
fn cells_spanned(values: impl Iterator<Item = f64>, count: usize) -> Range<usize> {
    let (least, most) = values.fold((f64::MAX, f64::MIN), |(a, b), v| (a.min(v), b.max(v)));
    let end = (most.ceil() as usize).min(count);
    (least as usize).min(end)..end
}

/// The x of each end of each edge of a convex outline, once clipped to one row of cells.
fn xs_within_row(corners: &[GridPoint; 4], row: usize) -> impl Iterator<Item = f64> {
    let (low, high) = (row as f64, (row + 1) as f64);
    (0..4)
        .map(|i| (corners[i], corners[(i + 1) % 4]))
        .filter(move |(a, b)| a.y.max(b.y) >= low && a.y.min(b.y) <= high)
        .flat_map(move |(a, b)| {
            [a, b].map(|end| {
                let outside = end.y.clamp(low, high) - end.y;
                if outside == 0.0 { end.x } else { end.x + outside * (b.x - a.x) / (b.y - a.y) }
            })
        })
}
