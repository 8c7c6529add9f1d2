//! Cutting one block of the lattice into tiles, and those into pieces.

use std::ops::Range;

use clearway_esdf::Lattice;
use clearway_map::{Cell, Point, Window};
use ndarray::s;

use super::piece::{MAX_ROWS, Shape, span_bits};
use crate::Metric;
use crate::best_first::NodeId;

/// The side of a block. With its margins it fills a word.
pub(super) const SIDE: usize = 48;
/// How far round a tile the free space is looked at, since a corner just outside it matters too.
pub(super) const MARGIN: usize = 8;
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
    pub point: Point,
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
        // Finer tiles than the robot and its preferred gap do not make for better routes.
        let scale = metric.disc.radius() + metric.clearance;
        let finest = tune(
            "FINE",
            if scale < 2.0 {
                3.0
            } else if scale < 9.0 {
                6.0
            } else {
                12.0
            },
        ) as usize;
        let mut cutter = Cutter {
            metric,
            lattice,
            corner,
            open,
            finest,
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

pub(crate) fn tune(name: &str, default: f64) -> f64 {
    static VARS: std::sync::LazyLock<Vec<(String, f64)>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("T_")?.to_owned(), v.parse().ok()?)))
            .collect()
    });
    VARS.iter().find(|v| v.0 == name).map_or(default, |v| v.1)
}

/// Columns and rows count from the outer corner of the block's margin.
struct Cutter<'a> {
    metric: &'a Metric<'a>,
    lattice: &'a Lattice,
    corner: Cell,
    open: [u64; MAX_ROWS],
    finest: usize,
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
        if side > self.finest && (self.has_corner(col, row, side) || self.costs_vary(tile)) {
            let half = side / 2;
            for (right, up) in [(0, 0), (half, 0), (0, half), (half, half)] {
                self.cut(col + right, row + up, half);
            }
            return;
        }
        let mut open = self.square(col, row, side);
        while let Some(shape) = Shape::take_from(&mut open[..side]) {
            self.label(&shape, row);
            self.pieces.push(Piece { point: self.stand_in(&shape, row), tile });
        }
    }

    /// Whether a route may have to turn in or beside the tile.
    fn has_corner(&self, col: usize, row: usize, side: usize) -> bool {
        let rim = tune("RIM", (self.finest / 6).max(1) as f64) as usize;
        let margin = (side / 8 + 2 * rim).min(MARGIN);
        let (mask, wider) = (span_bits(col..col + side), side + 2 * margin);
        let mut open = self.square(col - margin, row - margin, wider);
        if open[0].count_ones() as usize == wider
            && open[1..wider].iter().all(|&word| word == open[0])
        {
            return false;
        }
        let is_in_tile =
            |shape: &Shape| shape.words[margin..margin + side].iter().any(|word| word & mask != 0);
        std::iter::from_fn(|| Shape::take_from(&mut open[..wider]))
            .any(|shape| is_in_tile(&shape) && !shape.is_nearly_convex(rim))
    }

    fn costs_vary(&self, tile: Tile) -> bool {
        if !self.metric.has_costs() {
            return false;
        }
        let Window { cols, rows } = tile.window(self.lattice);
        let costs = self.metric.disc.world().map().costs();
        let (mut least, mut most) = (u8::MAX, 0);
        for (row, values) in rows.clone().zip(costs.slice(s![rows, cols.clone()]).rows()) {
            let open = self.lattice.fits().word_from(cols.start, row);
            for (_, &value) in values.iter().enumerate().filter(|(col, _)| open >> col & 1 != 0) {
                (least, most) = (least.min(value), most.max(value));
            }
        }
        most.saturating_sub(least) > COST_SPREAD
    }

    /// Labels the points of `shape`, whose row 0 is `bottom`, as the next piece.
    fn label(&mut self, shape: &Shape, bottom: usize) {
        if self.pieces.is_empty() {
            return;
        }
        self.labels.resize(SIDE * SIDE, 0);
        for row in shape.rows.clone() {
            let labels = &mut self.labels[(bottom + row - MARGIN) * SIDE..];
            let mut word = shape.words[row] >> MARGIN;
            while word != 0 {
                let first = word.trailing_zeros() as usize;
                let run = first..first + (word >> first).trailing_ones() as usize;
                word ^= span_bits(run.clone());
                labels[run].fill(self.pieces.len() as u16);
            }
        }
    }

    /// The piece's middle, moved within it for as long as travel gets cheaper.
    fn stand_in(&self, shape: &Shape, bottom: usize) -> Point {
        let point = |(col, row): (usize, usize)| self.lattice.point(self.cell(col, bottom + row));
        let mut at = shape.middle();
        let mut surcharge = self.metric.surcharge(point(at));
        for stride in [4, 2, 1] {
            while surcharge > 0.01 {
                let (col, row) = at;
                let cheapest = [
                    (col + stride, row),
                    (col - stride, row),
                    (col, row + stride),
                    (col, row.wrapping_sub(stride)),
                ]
                .into_iter()
                .filter(|&(col, row)| shape.rows.contains(&row) && shape.words[row] >> col & 1 != 0)
                .map(|next| (self.metric.surcharge(point(next)), next))
                .min_by(|a, b| a.0.total_cmp(&b.0));
                match cheapest {
                    Some((lower, next)) if lower < surcharge - 0.01 * stride as f64 => {
                        (surcharge, at) = (lower, next);
                    }
                    _ => break,
                }
            }
        }
        point(at)
    }
}
