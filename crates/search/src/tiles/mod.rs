//! The free space as a small graph: the connected pieces of square tiles.
//!
//! The lattice is cut into blocks, and a block is cut further where routes turn in it, the more finely
//! the more obstacles are near. So tiles are small in clutter and large elsewhere. Two pieces are joined
//! where they touch, which keeps the lattice's connectivity exactly.

mod block;
mod links;
mod piece;
mod search;

use std::ops::Range;
use std::sync::OnceLock;

use clearway_collision::{Lattice, Placement};
use clearway_esdf::Changes;
use clearway_map::{Cell, GridPoint, Vector, Window};
use ndarray::Array2;
use rayon::prelude::*;

use crate::Metric;
use crate::best_first::NodeId;
use block::{Block, Piece, Tile};

/// Jobs of fewer blocks than this are not worth waking other threads for.
const PARALLEL_BLOCKS: usize = 64;

#[derive(Clone, Debug)]
struct Node {
    point: GridPoint,
    links: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    to: NodeId,
    length: f32,
    /// What the link costs beyond its length.
    penalty: f32,
}

/// The tiled graph of one disc under one metric.
#[derive(Clone, Debug)]
pub struct Tiles {
    lattice: Lattice,
    blocks: Array2<Block>,
    /// Indexed by node, like the next two. An edit appends, and leaves what it replaces unused.
    nodes: Vec<Node>,
    squares: Vec<Tile>,
    /// An edit forgets them, since that is quicker than labelling the whole map, and most searches
    /// succeed without.
    components: OnceLock<Vec<NodeId>>,
    links: Vec<Edge>,
    /// How many links there may be before the unused ones are worth a fresh build.
    link_allowance: usize,
}

impl Tiles {
    /// See [`update`](Self::update).
    pub const SHIFT_STEP: usize = block::SIDE;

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
            components: OnceLock::new(),
            links: Vec::new(),
            link_allowance: 0,
        };
        tiles.rebuild(
            metric,
            &[Window::whole(tiles.lattice.fits().cols(), tiles.lattice.fits().rows())],
        );
        tiles.components();
        tiles.link_allowance = 2 * tiles.links.len() + 100_000;
        tiles
    }

    /// Takes in an update of the metric's world. Searches then give what they give on a fresh build.
    /// After a shift, tiles away from the edges are kept if it is by multiples of
    /// [`SHIFT_STEP`](Self::SHIFT_STEP).
    pub fn update(&mut self, metric: &Metric<'_>, Changes { shift, cells }: &Changes) {
        if shift.iter().any(|by| by % Self::SHIFT_STEP as isize != 0) {
            *self = Self::new(metric);
            return;
        }
        if *shift != [0, 0] {
            self.shift(*shift);
        }
        self.lattice.update(&metric.guarded, *shift, cells);
        let (cols, rows) = (self.lattice.fits().cols(), self.lattice.fits().rows());
        let changed: Vec<Window> =
            cells.iter().map(|cells| cells.grown(influence(metric), cols, rows)).collect();
        if !changed.is_empty() {
            self.rebuild(metric, &changed);
            self.compact_if_wasteful();
        }
    }

    fn shift(&mut self, shift: [isize; 2]) {
        let step = Self::SHIFT_STEP as isize;
        self.blocks =
            clearway_map::shifted(self.blocks.view(), shift.map(|by| by / step), Block::default());
        for (node, square) in self.nodes.iter_mut().zip(&mut self.squares) {
            node.point -= Vector::from(shift.map(|by| by as f64));
            square.col = square.col.wrapping_sub(shift[0] as u32);
            square.row = square.row.wrapping_sub(shift[1] as u32);
        }
    }

    /// The points at which the disc fits.
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// A number that two lattice points share just if the disc can travel between them, or `None`
    /// where it does not fit.
    #[inline]
    pub fn component_at(&self, cell: Cell) -> Option<u32> {
        self.node_at(cell).map(|node| self.components()[node as usize])
    }

    #[inline]
    fn node_at(&self, cell: Cell) -> Option<NodeId> {
        let block = || &self.blocks[[cell.row / block::SIDE, cell.col / block::SIDE]];
        self.lattice.fits().get(cell.col, cell.row).then(|| block().node_at(cell))
    }

    #[inline]
    fn links_of(&self, node: NodeId) -> &[Edge] {
        let Range { start, end } = self.nodes[node as usize].links;
        &self.links[start as usize..end as usize]
    }

    /// Cuts and links anew the blocks that hold a point of `changed`.
    fn rebuild(&mut self, metric: &Metric<'_>, changed: &[Window]) {
        let (rows, cols) = self.blocks.dim();
        let blocks_within = |by: usize| {
            let windows = changed.iter().filter(|window| !window.is_empty());
            let mut blocks: Vec<Cell> = windows
                .flat_map(|window| window.coarsened(block::SIDE).grown(by, cols, rows).cells())
                .collect();
            blocks.sort_unstable_by_key(|at| (at.row, at.col));
            blocks.dedup();
            blocks
        };
        let blocks = blocks_within(0);
        let cut = for_blocks(&blocks, |at| Block::cut(metric, &self.lattice, at));
        for (at, (mut block, pieces)) in blocks.iter().zip(cut) {
            let first = self.nodes.len() as NodeId;
            block.nodes = first..first + pieces.len() as NodeId;
            self.blocks[[at.row, at.col]] = block;
            for Piece { point, tile } in pieces {
                self.nodes.push(Node { point, links: 0..0 });
                self.squares.push(tile);
            }
        }
        // A link can have changed only if its tile touches a block that is cut anew.
        let mut is_cut = Array2::from_elem((rows, cols), false);
        for at in &blocks {
            is_cut[[at.row, at.col]] = true;
        }
        let is_stale = |Tile { col, row, side }: Tile| {
            let span = |first: u32| {
                (first as usize).saturating_sub(1) / block::SIDE
                    ..=(first + side) as usize / block::SIDE
            };
            span(row).any(|row| span(col).any(|col| is_cut.get([row, col]) == Some(&true)))
        };
        self.relink(metric, &blocks_within(1), is_stale);
        self.components.take();
    }

    /// For each node, a node that stands for all that it is connected with.
    #[inline]
    fn components(&self) -> &[NodeId] {
        self.components.get_or_init(|| self.label_components())
    }

    fn label_components(&self) -> Vec<NodeId> {
        const NONE: NodeId = NodeId::MAX;
        let mut components = vec![NONE; self.nodes.len()];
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
        components
    }

    /// Drops the nodes and links that edits have replaced.
    fn compact_if_wasteful(&mut self) {
        if self.links.len() <= self.link_allowance {
            return;
        }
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
                    .map(|&link| Edge { to: renamed[link.to as usize], ..link }),
            );
            Node { point: self.nodes[old as usize].point, links: first..links.len() as u32 }
        });
        self.nodes = nodes.collect();
        self.squares = live.iter().map(|&old| self.squares[old as usize]).collect();
        for block in &mut self.blocks {
            let first = block.nodes.clone().next().map_or(0, |old| renamed[old as usize]);
            block.nodes = first..first + block.nodes.len() as NodeId;
        }
        self.link_allowance = 2 * links.len() + 100_000;
        self.links = links;
    }
}

/// How many cells from a change of the map the tiles can change.
fn influence(metric: &Metric<'_>) -> usize {
    (metric.disc.radius().0 + metric.clearance.max(block::MARGIN as f64)).min(1e7) as usize + 3
}

/// The result of `job` for each of `blocks`.
fn for_blocks<T: Send>(blocks: &[Cell], job: impl Fn(Cell) -> T + Sync + Send) -> Vec<T> {
    if blocks.len() < PARALLEL_BLOCKS {
        blocks.iter().copied().map(job).collect()
    } else {
        blocks.par_iter().copied().map(job).collect()
    }
}
