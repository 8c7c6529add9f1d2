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
    /// Finds the links of every node in `blocks` anew.
    pub(super) fn relink(&mut self, metric: &Metric<'_>, blocks: &[Cell]) {
        let found = for_blocks(blocks, |at| {
            let contacts = self.contacts(metric, at);
            contacts
                .iter()
                .map(|contact| (contact.from, self.link(metric, contact)))
                .collect::<Vec<_>>()
        });
        let first_new = self.links.len();
        self.links.reserve(found.iter().map(Vec::len).sum());
        for (at, links) in blocks.iter().zip(&found) {
            let mut links = links.iter().peekable();
            for node in self.blocks[[at.row, at.col]].nodes.clone() {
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

    /// One contact for each node of a block and each of its neighbours, in the order of the nodes.
    fn contacts(&self, metric: &Metric<'_>, block: Cell) -> Vec<Contact> {
        let nodes = self.blocks[[block.row, block.col]].nodes.clone();
        let mut contacts: Vec<Contact> = Vec::with_capacity(12 * nodes.len());
        let mut touch = |at: Cell, (right, up): (isize, isize)| {
            let beside = Cell {
                col: at.col.wrapping_add_signed(right),
                row: at.row.wrapping_add_signed(up),
            };
            if let Some((from, to)) = self.node_at(at).zip(self.node_at(beside))
                && from != to
                && contacts.last().is_none_or(|last| (last.from, last.to) != (from, to))
            {
                contacts.push(Contact { from, to, at });
            }
        };
        let tiles = &self.squares[nodes.start as usize..nodes.end as usize];
        for same in tiles.chunk_by(|a, b| (a.col, a.row) == (b.col, b.row)) {
            self.walk_border(same[0], &mut touch);
        }
        if !nodes.is_empty() {
            self.find_squeezes(metric, block, &mut touch);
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

    /// Calls `touch` with each point on the border of `tile` and a step from it out of the tile.
    #[inline]
    fn walk_border(&self, tile: Tile, touch: &mut impl FnMut(Cell, (isize, isize))) {
        let (left, bottom, side) = (tile.col as usize, tile.row as usize, tile.side as usize);
        let (right, top) = (left + side - 1, bottom + side - 1);
        for (col, outwards) in [(left, -1), (right, 1)] {
            (bottom..=top).for_each(|row| touch(Cell { col, row }, (outwards, 0)));
        }
        for (row, up) in [(bottom, -1), (top, 1)] {
            (left..=right).for_each(|col| touch(Cell { col, row }, (0, up)));
            for (col, outwards) in [(left, -1), (right, 1)] {
                let fits = self.lattice.fits();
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
