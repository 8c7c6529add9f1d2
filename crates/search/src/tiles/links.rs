//! Joining the pieces that touch.

use clearway_map::{Cell, GridPoint};

use super::block::{SIDE, Tile};
use super::piece::span_bits;
use super::{Edge, Tiles, for_blocks};
use crate::Metric;
use crate::best_first::NodeId;

/// Two nodes that touch, and a point of the first where they do.
#[derive(Clone, Copy)]
struct Contact {
    from: NodeId,
    to: NodeId,
    at: Cell,
}

impl Tiles {
    /// Finds anew the links of each node in `blocks` whose tile `is_stale`.
    pub(super) fn relink(
        &mut self,
        metric: &Metric<'_>,
        blocks: &[Cell],
        is_stale: impl Fn(Tile) -> bool + Sync,
    ) {
        let found = for_blocks(blocks, |at| {
            let contacts = self.contacts(metric, at, &is_stale);
            contacts
                .iter()
                .map(|contact| (contact.from, self.link(metric, contact)))
                .collect::<Vec<_>>()
        });
        let first_new = self.links.len();
        self.links.reserve(found.iter().map(Vec::len).sum());
        for (at, links) in blocks.iter().zip(&found) {
            let mut links = links.iter().peekable();
            for node in self.blocks[[at.row, at.col]]
                .nodes
                .clone()
                .filter(|&node| is_stale(self.squares[node as usize]))
            {
                let first = self.links.len() as u32;
                while let Some((_, link)) = links.next_if(|(from, _)| *from == node) {
                    self.links.push(*link);
                }
                self.nodes[node as usize].links = first..self.links.len() as u32;
            }
        }
        for (index, &(from, link)) in (first_new..).zip(found.iter().flatten()) {
            if link.penalty.is_nan() {
                let back = self.links_of(link.to).iter().find(|back| back.to == from);
                self.links[index].penalty = back.expect("touching is mutual").penalty;
            }
        }
    }

    /// The link across `contact`. Only one direction is measured; the other's penalty is NaN.
    fn link(&self, metric: &Metric<'_>, contact: &Contact) -> Edge {
        let (a, b) =
            (self.nodes[contact.from as usize].point, self.nodes[contact.to as usize].point);
        let length = (b - a).norm();
        let by_contact = || {
            let at = self.lattice.point(contact.at);
            let guess = |end: GridPoint| {
                (end - at).norm() * (1.1 + 0.5 * (metric.penalty(end) + metric.penalty(at)))
            };
            guess(a) + guess(b)
        };
        let is_measured = (a.y, a.x) < (b.y, b.x);
        let cost =
            if is_measured { metric.sight(a, b).unwrap_or_else(by_contact) } else { f64::NAN };
        Edge { to: contact.to, length: length as f32, penalty: (cost - length) as f32 }
    }

    /// One contact for each stale node of a block and each of its neighbours, in the order of the nodes.
    fn contacts(
        &self,
        metric: &Metric<'_>,
        block: Cell,
        is_stale: &impl Fn(Tile) -> bool,
    ) -> Vec<Contact> {
        let nodes = self.blocks[[block.row, block.col]].nodes.clone();
        let mut contacts: Vec<Contact> = Vec::with_capacity(12 * nodes.len());
        let mut touch = |at: Cell, (right, up): (isize, isize)| {
            let beside = Cell {
                col: at.col.wrapping_add_signed(right),
                row: at.row.wrapping_add_signed(up),
            };
            let (from, to) = self.node_at(at).zip(self.node_at(beside))?;
            contacts.extend((from != to).then_some(Contact { from, to, at }));
            Some(self.squares[to as usize])
        };
        let tiles = &self.squares[nodes.start as usize..nodes.end as usize];
        let mut any_stale = false;
        for same in
            tiles.chunk_by(|a, b| (a.col, a.row) == (b.col, b.row)).filter(|same| is_stale(same[0]))
        {
            self.walk_border(same[0], &mut touch);
            any_stale = true;
        }
        if any_stale {
            self.find_squeezes(metric, block, &mut |at, step| {
                if self.node_at(at).is_some_and(|node| is_stale(self.squares[node as usize])) {
                    touch(at, step);
                }
            });
        }
        contacts.sort_by_key(|contact| contact.from);
        let mut kept: Vec<Contact> = Vec::with_capacity(contacts.len());
        for contact in contacts {
            let mut own = kept.iter().rev().take_while(|known| known.from == contact.from);
            if own.all(|known| known.to != contact.to) {
                kept.push(contact);
            }
        }
        kept
    }

    /// Calls `touch` with the points on the border of `tile` at which it first meets each other piece,
    /// and the step out of the tile. `touch` returns the tile that is stepped into.
    #[inline]
    fn walk_border(
        &self,
        tile: Tile,
        touch: &mut impl FnMut(Cell, (isize, isize)) -> Option<Tile>,
    ) {
        let (left, bottom, side) = (tile.col as usize, tile.row as usize, tile.side as usize);
        let (fits, right, top) = (self.lattice.fits(), left + side - 1, bottom + side - 1);
        let word = |col: usize, row: usize| {
            if col < fits.cols() && row < fits.rows() { fits.word_from(col, row) } else { 0 }
        };
        for (col, outwards, pair) in [(left, -1, left.wrapping_sub(1)), (right, 1, right)] {
            let open = (bottom..=top)
                .rev()
                .fold(0, |bits, row| bits << 1 | u64::from(word(pair, row) & 3 == 3));
            each_stretch(open, bottom, |row| {
                touch(Cell { col, row }, (outwards, 0)).map(|other| other.row + other.side)
            });
        }
        for (row, up) in [(bottom, -1), (top, 1)] {
            let open =
                word(left, row) & word(left, row.wrapping_add_signed(up)) & span_bits(0..side);
            each_stretch(open, left, |col| {
                touch(Cell { col, row }, (0, up)).map(|other| other.col + other.side)
            });
            for (col, outwards) in [(left, -1), (right, 1)] {
                if fits.get(col.wrapping_add_signed(outwards), row)
                    && fits.get(col, row.wrapping_add_signed(up))
                {
                    touch(Cell { col, row }, (outwards, up));
                }
            }
        }
    }

    /// Calls `touch` with each clear diagonal step from `block` that has no open point beside it.
    fn find_squeezes(
        &self,
        metric: &Metric<'_>,
        block: Cell,
        touch: &mut impl FnMut(Cell, (isize, isize)),
    ) {
        let (fits, left) = (self.lattice.fits(), block.col * SIDE);
        // Bit 0 is the column before the block.
        let word = |row: usize| match left {
            _ if row >= fits.rows() => 0,
            0 => fits.word_from(0, row) << 1,
            _ => fits.word_from(left - 1, row),
        };
        for row in block.row * SIDE..(block.row + 1) * SIDE {
            for up in [-1, 1] {
                let (own, other) = (word(row), word(row.wrapping_add_signed(up)));
                for (right, beyond) in [(1, (other & !own) >> 1), (-1, (other & !own) << 1)] {
                    let mut squeezes = own & !other & beyond & span_bits(1..SIDE + 1);
                    while squeezes != 0 {
                        let at = Cell { col: left + squeezes.trailing_zeros() as usize - 1, row };
                        let beside = Cell {
                            col: at.col.wrapping_add_signed(right),
                            row: row.wrapping_add_signed(up),
                        };
                        // Both directions must get the same verdict, to the last bit.
                        let (low, high) = if up > 0 { (at, beside) } else { (beside, at) };
                        if metric.guarded.sees(self.lattice.point(low), self.lattice.point(high)) {
                            touch(at, (right, up));
                        }
                        squeezes &= squeezes - 1;
                    }
                }
            }
        }
    }
}

/// Calls `visit` with the first index of each stretch of a border that joins the same two pieces. The
/// bits of `open`, from the index `first` on, say where both sides are open, and `visit` returns
/// where the tile on the other side ends.
#[inline]
fn each_stretch(mut open: u64, first: usize, mut visit: impl FnMut(usize) -> Option<u32>) {
    while open != 0 {
        let start = open.trailing_zeros() as usize;
        let run_end = start + (open >> start).trailing_ones() as usize;
        let tile_end = visit(first + start).map_or(run_end, |end| end as usize - first);
        open &= !span_bits(0..run_end.min(tile_end));
    }
}
