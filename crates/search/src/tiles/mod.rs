//! The free space as a small graph: the connected pieces of square tiles.
//!
//! The lattice is cut into blocks, and a block is quartered until the free space round each tile is
//! nearly convex. So tiles are small where routes turn and large elsewhere. Two pieces are joined
//! where they touch, which keeps the lattice's connectivity exactly.

mod block;
mod links;
mod piece;
mod search;

use std::ops::Range;

use clearway_esdf::{Lattice, Placement};
use clearway_map::{Cell, Point, Window};
use ndarray::Array2;
use rayon::prelude::*;

use crate::Metric;
use crate::best_first::NodeId;
use block::{Block, Piece, Tile};

/// Jobs of fewer blocks than this are not worth waking other threads for.
const PARALLEL_BLOCKS: usize = 64;

#[derive(Clone, Debug)]
struct Node {
    point: Point,
    links: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    to: NodeId,
    length: f32,
    /// What the link costs beyond its length.
    surcharge: f32,
}

/// The tiled graph of one disc under one metric.
#[derive(Clone, Debug)]
pub struct Tiles {
    lattice: Lattice,
    blocks: Array2<Block>,
    /// Indexed by node, like the next two. An edit appends, and leaves what it replaces unused.
    nodes: Vec<Node>,
    squares: Vec<Tile>,
    components: Vec<NodeId>,
    links: Vec<Link>,
    /// How many links there may be before the unused ones are worth a fresh build.
    link_allowance: usize,
}

impl Tiles {
    /// Prepares for searches under `metric`.
    pub fn new(metric: &Metric<'_>) -> Self {
        let lattice = Lattice::new(&metric.guarded, Placement::suiting(&metric.guarded));
        let all =
            Window::whole(lattice.fits().cols(), lattice.fits().rows()).coarsened(block::SIDE);
        let mut tiles = Self {
            lattice,
            blocks: Array2::default((all.rows.end, all.cols.end)),
            nodes: Vec::new(),
            squares: Vec::new(),
            components: Vec::new(),
            links: Vec::new(),
            link_allowance: 0,
        };
        tiles.rebuild(metric, &all);
        tiles.link_allowance = 2 * tiles.links.len() + 100_000;
        tiles
    }

    /// Takes in an edit of `cells` in the metric's world. Searches then give what they give on a
    /// fresh build.
    pub fn refresh(&mut self, metric: &Metric<'_>, cells: &Window) {
        self.lattice.refresh(&metric.guarded, cells);
        let reach =
            metric.disc.world().field().reach().max(metric.disc.radius()) as usize + block::MARGIN;
        let (cols, rows) = (self.lattice.fits().cols(), self.lattice.fits().rows());
        self.rebuild(
            metric,
            &cells.grown(reach.min(cols + rows) + 2, cols, rows).coarsened(block::SIDE),
        );
        if self.links.len() > self.link_allowance {
            self.compact();
        }
    }

    /// The points at which the disc fits.
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// How many pieces there are.
    pub fn piece_count(&self) -> usize {
        self.blocks.iter().map(|block| block.nodes.len()).sum()
    }

    /// A number that two lattice points share just if the disc can travel between them, or `None`
    /// where it does not fit.
    #[inline]
    pub fn component_at(&self, cell: Cell) -> Option<u32> {
        self.node_at(cell).map(|node| self.components[node as usize])
    }

    #[inline]
    fn node_at(&self, cell: Cell) -> Option<NodeId> {
        let block = || &self.blocks[[cell.row / block::SIDE, cell.col / block::SIDE]];
        self.lattice.fits().get(cell.col, cell.row).then(|| block().node_at(cell))
    }

    #[inline]
    fn links_of(&self, node: NodeId) -> &[Link] {
        let Range { start, end } = self.nodes[node as usize].links;
        &self.links[start as usize..end as usize]
    }

    fn rebuild(&mut self, metric: &Metric<'_>, blocks: &Window) {
        let cut = for_blocks(blocks, |at| Block::cut(metric, &self.lattice, at));
        for (at, (mut block, pieces)) in blocks.cells().zip(cut) {
            let first = self.nodes.len() as NodeId;
            block.nodes = first..first + pieces.len() as NodeId;
            self.blocks[[at.row, at.col]] = block;
            for Piece { point, tile } in pieces {
                self.nodes.push(Node { point, links: 0..0 });
                self.squares.push(tile);
            }
        }
        self.relink(metric, &blocks.grown(1, self.blocks.ncols(), self.blocks.nrows()));
        self.label_components();
    }

    fn label_components(&mut self) {
        const NONE: NodeId = NodeId::MAX;
        let mut components = std::mem::take(&mut self.components);
        components.clear();
        components.resize(self.nodes.len(), NONE);
        let mut waiting = Vec::new();
        for seed in self.blocks.iter().flat_map(|block| block.nodes.clone()) {
            if components[seed as usize] == NONE {
                components[seed as usize] = seed;
                waiting.push(seed);
            }
            while let Some(node) = waiting.pop() {
                for link in self.links_of(node) {
                    if std::mem::replace(&mut components[link.to as usize], seed) == NONE {
                        waiting.push(link.to);
                    }
                }
            }
        }
        self.components = components;
    }

    /// Drops the nodes and links that edits have replaced.
    fn compact(&mut self) {
        let live: Vec<NodeId> = self.blocks.iter().flat_map(|block| block.nodes.clone()).collect();
        let mut renamed = vec![0; self.nodes.len()];
        for (new, &old) in live.iter().enumerate() {
            renamed[old as usize] = new as NodeId;
        }
        let mut links = Vec::new();
        let nodes = live.iter().map(|&old| {
            let first = links.len() as u32;
            links.extend(
                self.links_of(old)
                    .iter()
                    .map(|&link| Link { to: renamed[link.to as usize], ..link }),
            );
            Node { point: self.nodes[old as usize].point, links: first..links.len() as u32 }
        });
        self.nodes = nodes.collect();
        self.squares = live.iter().map(|&old| self.squares[old as usize]).collect();
        for block in self.blocks.iter_mut().filter(|block| !block.nodes.is_empty()) {
            let first = renamed[block.nodes.start as usize];
            block.nodes = first..first + block.nodes.len() as NodeId;
        }
        self.link_allowance = 2 * links.len() + 100_000;
        self.links = links;
        self.label_components();
    }
}

/// The result of `job` for each of `blocks`, row by row.
fn for_blocks<T: Send>(blocks: &Window, job: impl Fn(Cell) -> T + Sync + Send) -> Vec<T> {
    let cells: Vec<Cell> = blocks.cells().collect();
    if cells.len() < PARALLEL_BLOCKS {
        cells.into_iter().map(job).collect()
    } else {
        cells.into_par_iter().map(job).collect()
    }
}
