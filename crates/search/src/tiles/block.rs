//! Cutting one block of the lattice into tiles, and those into pieces.

use std::ops::Range;

use clearway_collision::Lattice;
use clearway_map::{Cell, GridPoint, Window};
use ndarray::s;

use super::piece::{MAX_ROWS, Region, span_bits};
use crate::Metric;
use crate::best_first::NodeId;

/// The side of a block. With its margins it fills a word.
pub(super) const SIDE: usize = 48;
/// How far round a tile the free space is looked at, since a corner just outside it matters too.
pub(super) const MARGIN: usize = 8;
/// Maps with more points than this do without the finest tiles, which take 60 bytes a point.
const FINEST_MAP: usize = 5_000_000;
/// A tile is quartered if its soft costs differ by more than this.
const COST_SPREAD: u8 = 24;

/// A square of lattice points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub col: u32,
    pub row: u32,
    pub side: u32,
}

impl Tile {
    /// Its points that are on `lattice`.
    pub(super) fn window(self, lattice: &Lattice) -> Window {
        let span = |start: u32| start as usize..(start + self.side) as usize;
        Window { cols: span(self.col), rows: span(self.row) }.grown(
            0,
            lattice.fits().cols(),
            lattice.fits().rows(),
        )
    }
}

/// A connected set of a tile's points, and the one that stands for it.
pub(super) struct Piece {
    pub point: GridPoint,
    pub tile: Tile,
}

/// Which node each point of a block belongs to.
#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub nodes: Range<NodeId>,
    /// Counted from the block's first node. Empty if there is no other.
    labels: Vec<u16>,
}

impl Block {
    /// Cuts the block in column and row `at`. Its nodes are left for the caller to number.
    pub(super) fn cut(metric: &Metric<'_>, lattice: &Lattice, at: Cell) -> (Self, Vec<Piece>) {
        let (fits, corner) = (lattice.fits(), Cell { col: at.col * SIDE, row: at.row * SIDE });
        let open = std::array::from_fn(|index| match (corner.row + index).checked_sub(MARGIN) {
            Some(row) if row < fits.rows() && corner.col == 0 => fits.word_from(0, row) << MARGIN,
            Some(row) if row < fits.rows() => fits.word_from(corner.col - MARGIN, row),
            _ => 0,
        });
        // Tiles finer than the robot and its preferred clearance do not make for better routes.
        let finest = match metric.disc.radius().0 + metric.clearance {
            ..2.0 if fits.cols() * fits.rows() <= FINEST_MAP => 2,
            ..9.0 => 6,
            _ => 12,
        };
        let mut cutter = Cutter {
            metric,
            lattice,
            corner,
            open,
            finest,
            hugs: metric.is_length() && finest < 6,
            labels: Vec::new(),
            pieces: Vec::new(),
        };
        cutter.cut(MARGIN, MARGIN, SIDE);
        (Self { nodes: 0..0, labels: cutter.labels }, cutter.pieces)
    }

    /// The node of `cell`, at which the disc must fit.
    #[inline]
    pub(super) fn node_at(&self, cell: Cell) -> NodeId {
        let label = self.labels.get(cell.row % SIDE * SIDE + cell.col % SIDE);
        self.nodes.start + label.map_or(0, |&label| label.into())
    }
}

/// Columns and rows count from the outer corner of the block's margin.
struct Cutter<'a> {
    metric: &'a Metric<'a>,
    lattice: &'a Lattice,
    corner: Cell,
    open: [u64; MAX_ROWS],
    finest: usize,
    /// Whether routes turn on lattice points, as a tiny robot's shortest do. Those points then stand
    /// for their pieces.
    hugs: bool,
    labels: Vec<u16>,
    pieces: Vec<Piece>,
}

impl Cutter<'_> {
    fn cell(&self, col: usize, row: usize) -> Cell {
        Cell { col: self.corner.col + col - MARGIN, row: self.corner.row + row - MARGIN }
    }

    /// The open points of a square, its lowest row first.
    fn square(&self, col: usize, row: usize, side: usize) -> [u64; MAX_ROWS] {
        let (mut words, mask) = ([0; MAX_ROWS], span_bits(col..col + side));
        for (word, open) in words.iter_mut().zip(&self.open[row..row + side]) {
            *word = open & mask;
        }
        words
    }

    fn cut(&mut self, col: usize, row: usize, side: usize) {
        let mask = span_bits(col..col + side);
        if self.open[row..row + side].iter().all(|word| word & mask == 0) {
            return;
        }
        let corner = self.cell(col, row);
        let tile = Tile { col: corner.col as u32, row: corner.row as u32, side: side as u32 };
        let has_corner = (self.hugs || side > self.finest) && self.has_corner(col, row, side);
        let may_split =
            || side == SIDE || (side > self.finest && self.is_cluttered(col, row, side));
        if (has_corner && may_split()) || (side > self.finest.max(6) && self.costs_vary(tile)) {
            let part = if side == 6 { 2 } else { side / 2 };
            for at in Window::whole(side / part, side / part).cells() {
                self.cut(col + at.col * part, row + at.row * part, part);
            }
            return;
        }
        let mut open = self.square(col, row, side);
        while let Some(region) = Region::take_from(&mut open[..side]) {
            self.label(&region, row);
            let point =
                (self.hugs && has_corner).then(|| self.turning_point(&region, row)).flatten();
            self.pieces
                .push(Piece { point: point.unwrap_or_else(|| self.stand_in(&region, row)), tile });
        }
    }

    /// Whether a route may have to turn in or beside the tile.
    fn has_corner(&self, col: usize, row: usize, side: usize) -> bool {
        let rim = (side / 6).clamp(1, if self.finest < 12 { 2 } else { 3 });
        let margin = (side / 8 + 2 * rim).min(MARGIN);
        let (mask, wider) = (span_bits(col..col + side), side + 2 * margin);
        let mut open = self.square(col - margin, row - margin, wider);
        if open[0].count_ones() as usize == wider
            && open[1..wider].iter().all(|&word| word == open[0])
        {
            return false;
        }
        let is_in_tile = |region: &Region| {
            region.words[margin..margin + side].iter().any(|word| word & mask != 0)
        };
        std::iter::from_fn(|| Region::take_from(&mut open[..wider]))
            .any(|region| is_in_tile(&region) && !region.is_nearly_convex(rim))
    }

    /// Whether routes have several ways through the tile, which a single node would confuse.
    fn is_cluttered(&self, col: usize, row: usize, side: usize) -> bool {
        let margin = if side > 6 { MARGIN } else { 4 };
        // A node on a turning point serves a door as well as finer tiles would.
        let obstacles = if side > 12 || (side > 6 && !self.hugs) { 2 } else { 3 };
        let wider = side + 2 * margin;
        let mut closed = self
            .square(col - margin, row - margin, wider)
            .map(|word| !word & span_bits(col - margin..col - margin + wider));
        std::iter::from_fn(|| Region::take_from(&mut closed[..wider])).nth(obstacles - 1).is_some()
    }

    fn costs_vary(&self, tile: Tile) -> bool {
        if !self.metric.has_costs() {
            return false;
        }
        let Window { cols, rows } = tile.window(self.lattice);
        let costs = self.metric.disc.world().costs();
        let (mut least, mut most) = (u8::MAX, 0);
        for (row, values) in rows.clone().zip(costs.slice(s![rows, cols.clone()]).rows()) {
            let open = self.lattice.fits().word_from(cols.start, row);
            for (_, &value) in values.iter().enumerate().filter(|(col, _)| open >> col & 1 != 0) {
                (least, most) = (least.min(value), most.max(value));
            }
        }
        most.saturating_sub(least) > COST_SPREAD
    }

    /// Labels the points of `region`, whose row 0 is `bottom`, as the next piece.
    fn label(&mut self, region: &Region, bottom: usize) {
        if self.pieces.is_empty() {
            return;
        }
        self.labels.resize(SIDE * SIDE, 0);
        for row in region.rows.clone() {
            let labels = &mut self.labels[(bottom + row - MARGIN) * SIDE..];
            let mut word = region.words[row] >> MARGIN;
            while word != 0 {
                let first = word.trailing_zeros() as usize;
                let run = first..first + (word >> first).trailing_ones() as usize;
                word ^= span_bits(run.clone());
                labels[run].fill(self.pieces.len() as u16);
            }
        }
    }

    /// The piece's point, nearest to its middle, that a shortest route can turn on: one that has a
    /// closed point across a corner, and open ones on both sides of that.
    fn turning_point(&self, region: &Region, bottom: usize) -> Option<GridPoint> {
        let (middle_col, middle_row) = region.middle();
        let candidates = region.rows.clone().filter_map(|row| {
            let own = self.open[bottom + row];
            let corners = |other: u64| other & ((own & !other) << 1 | (own & !other) >> 1);
            let turning = region.words[row]
                & (corners(self.open[bottom + row - 1]) | corners(self.open[bottom + row + 1]));
            (turning != 0).then(|| (super::piece::nearest_bit(turning, middle_col), row))
        });
        let (col, row) = candidates.min_by_key(|(col, row)| {
            col.abs_diff(middle_col).pow(2) + row.abs_diff(middle_row).pow(2)
        })?;
        Some(self.lattice.point(self.cell(col, bottom + row)))
    }

    /// The piece's middle, moved within it for as long as travel gets cheaper.
    fn stand_in(&self, region: &Region, bottom: usize) -> GridPoint {
        let point = |(col, row): (usize, usize)| self.lattice.point(self.cell(col, bottom + row));
        let mut at = region.middle();
        let mut penalty = self.metric.penalty(point(at));
        for stride in [4, 2, 1] {
            while penalty > 0.01 {
                let (col, row) = at;
                let cheapest = [
                    (col + stride, row),
                    (col - stride, row),
                    (col, row + stride),
                    (col, row.wrapping_sub(stride)),
                ]
                .into_iter()
                .filter(|&(col, row)| {
                    region.rows.contains(&row) && region.words[row] >> col & 1 != 0
                })
                .map(|next| (self.metric.penalty(point(next)), next))
                .min_by(|a, b| a.0.total_cmp(&b.0));
                match cheapest {
                    Some((lower, next)) if lower < penalty - 0.01 * stride as f64 => {
                        (penalty, at) = (lower, next);
                    }
                    _ => break,
                }
            }
        }
        point(at)
    }
}
