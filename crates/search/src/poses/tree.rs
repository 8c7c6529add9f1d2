//! The poses that a search has reached from one end of a route.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use clearway_map::{GridIsometry, GridPoint, GridPose};
use clearway_motion::{Gear, Move};

use super::chain::Chain;

/// The most poses kept for others to meet in one square.
const CROWD: usize = 96;

/// Hashes keys that are numbers already.
#[derive(Default)]
pub(super) struct Mix(u64);

impl Hasher for Mix {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    fn write_u64(&mut self, value: u64) {
        self.0 = (self.0 ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        self.0 ^ self.0 >> 32
    }
}

/// A pose, and the move that led to it.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub pose: GridPose,
    pub at: GridIsometry,
    pub gear: Gear,
    pub cost: f64,
    /// A root is its own parent.
    pub parent: usize,
}

/// Poses joined by clear moves to the roots, which come first.
#[derive(Clone)]
pub(super) struct Tree {
    pub branches: Vec<Branch>,
    pub roots: usize,
    /// The branches in each square of `side` cells.
    squares: HashMap<u64, Vec<usize>, BuildHasherDefault<Mix>>,
    side: f64,
}

impl Tree {
    pub(super) fn new(roots: &[GridPose], side: f64) -> Self {
        let root = |(parent, &pose): (usize, &GridPose)| Branch {
            pose,
            at: pose.isometry(),
            gear: Gear::Spin,
            cost: 0.0,
            parent,
        };
        let branches = roots.iter().enumerate().map(root).collect();
        Self { branches, roots: roots.len(), squares: HashMap::default(), side }
    }

    /// Its roots alone.
    pub(super) fn pruned(&self) -> Self {
        Self {
            branches: self.branches[..self.roots].to_vec(),
            squares: HashMap::default(),
            ..*self
        }
    }

    fn key(&self, point: GridPoint) -> u64 {
        ((point.x / self.side) as u64) << 32 | (point.y / self.side) as u64
    }

    /// Makes the branches known to [`near`](Self::near).
    pub(super) fn index(&mut self) {
        for (index, branch) in self.branches.iter().enumerate().skip(self.roots) {
            let square = self.squares.entry(self.key(branch.pose.position)).or_default();
            if square.len() < CROWD {
                square.push(index);
            }
        }
    }

    /// Some branches within about a square's side of `point`.
    pub(super) fn near(&self, point: GridPoint) -> &[usize] {
        self.squares.get(&self.key(point)).map_or(&[], Vec::as_slice)
    }

    /// The moves from a root out to `branch`.
    pub(super) fn chain_to(&self, branch: usize) -> Chain {
        let parent = |&at: &usize| Some(self.branches[at].parent).filter(|&up| up != at);
        let lineage = std::iter::successors(Some(branch), parent).map(|at| &self.branches[at]);
        let mut moves: Vec<_> = lineage.map(|at| Move { gear: at.gear, to: at.pose }).collect();
        moves.reverse();
        Chain::from(moves)
    }

    /// The way from a root through the branch `from`, along `between`, and on from the branch `to`
    /// of `other` to its root.
    pub(super) fn joined(&self, from: usize, between: &Chain, other: &Self, to: usize) -> Chain {
        let mut chain = self.chain_to(from);
        chain.append(between);
        chain.append(&other.chain_to(to).reversed());
        chain
    }
}
