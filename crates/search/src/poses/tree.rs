//! The poses that a search has reached from one end of a route.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use clearway_esdf::Stance;
use clearway_map::{Point, Pose};

use super::steer::Gear;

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
    pub pose: Pose,
    pub stance: Stance,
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
    pub(super) fn new(roots: &[Pose], side: f64) -> Self {
        let root = |(parent, &pose): (usize, &Pose)| Branch {
            pose,
            stance: pose.into(),
            gear: 0,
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

    fn key(&self, point: Point) -> u64 {
        ((point.x / self.side) as u64) << 32 | (point.y / self.side) as u64
    }

    /// Makes the branches known to [`near`](Self::near).
    pub(super) fn index(&mut self) {
        for (index, branch) in self.branches.iter().enumerate().skip(self.roots) {
            let square = self.squares.entry(self.key(branch.stance.position)).or_default();
            if square.len() < CROWD {
                square.push(index);
            }
        }
    }

    /// Some branches within about a square's side of `point`.
    pub(super) fn near(&self, point: Point) -> &[usize] {
        self.squares.get(&self.key(point)).map_or(&[], Vec::as_slice)
    }

    /// The poses from a branch back to its root.
    pub(super) fn path_from(&self, branch: usize) -> Vec<Pose> {
        let parent = |&at: &usize| Some(self.branches[at].parent).filter(|&up| up != at);
        std::iter::successors(Some(branch), parent).map(|at| self.branches[at].pose).collect()
    }

    /// The path from a root through the branch `from`, along `between`, and on from the branch `to`
    /// of `other` to its root.
    pub(super) fn joined(
        &self,
        from: usize,
        between: &[Pose],
        other: &Self,
        to: usize,
    ) -> Vec<Pose> {
        let (mut path, mut outwards) = (Vec::new(), self.path_from(from));
        outwards.reverse();
        for part in [&outwards, between, &other.path_from(to)] {
            super::steer::append(&mut path, part);
        }
        path
    }
}
