//! A route with heading, while a search works on it.

use std::f64::consts::TAU;

use clearway_map::GridPose;
use clearway_motion::{Gear, Move, PlanarPose, STILL};

/// Moves of any length or turn, whose yaws are not wrapped. The first only says where it begins.
#[derive(Clone, Debug)]
pub(super) struct Chain(Vec<Move<GridPose>>);

impl From<Vec<Move<GridPose>>> for Chain {
    fn from(moves: Vec<Move<GridPose>>) -> Self {
        Self(moves)
    }
}

/// Each of `moves` with the pose at which it begins, the first at `from`.
#[inline]
pub(super) fn from_pose(
    from: GridPose,
    moves: &[Move<GridPose>],
) -> impl Iterator<Item = (GridPose, Move<GridPose>)> + Clone {
    std::iter::once(from).chain(moves.iter().map(|next| next.to)).zip(moves.iter().copied())
}

impl Chain {
    /// `moves` from `start`.
    pub(super) fn new(start: GridPose, moves: &[Move<GridPose>]) -> Self {
        let mut chain = Self(vec![Move { gear: Gear::Spin, to: start }]);
        chain.extend(moves.iter().copied());
        chain
    }

    /// How many poses it has.
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn pose(&self, index: usize) -> GridPose {
        self.0[index].to
    }

    pub(super) fn last(&self) -> Move<GridPose> {
        self.0[self.0.len() - 1]
    }

    /// The gear of the move into a pose. Before the first and after the last the robot is at rest.
    pub(super) fn gear_into(&self, index: usize) -> Gear {
        self.0.get(index).filter(|_| index > 0).map_or(Gear::Spin, |next| next.gear)
    }

    /// The moves from the pose `first` to the pose `last`.
    pub(super) fn between(
        &self,
        first: usize,
        last: usize,
    ) -> impl Iterator<Item = (GridPose, Move<GridPose>)> + Clone {
        from_pose(self.pose(first), &self.0[first + 1..=last])
    }

    pub(super) fn moves(&self) -> impl Iterator<Item = (GridPose, Move<GridPose>)> + Clone {
        self.between(0, self.len() - 1)
    }

    /// The same moves in the opposite order.
    pub(super) fn reversed(&self) -> Self {
        let indices = (0..self.len()).rev();
        Self(indices.map(|at| Move { gear: self.gear_into(at + 1), to: self.pose(at) }).collect())
    }

    /// Goes on with `moves`. Those that go nowhere are left out, and turns on one spot become one.
    pub(super) fn extend(&mut self, moves: impl Iterator<Item = Move<GridPose>>) {
        for next in moves {
            if !self.last().to.is_at(next.to) {
                self.0.push(next);
                continue;
            }
            if self.len() > 1 && self.last().gear == Gear::Spin {
                self.0.pop();
            }
            let from = self.last().to;
            if (next.to.yaw - from.yaw).abs() > STILL {
                self.0.push(Move { gear: Gear::Spin, to: from.facing(next.to.yaw) });
            }
        }
    }

    /// Goes on with `rest`, which begins where this ends but for whole turns.
    pub(super) fn append(&mut self, rest: &Self) {
        let turns = ((self.last().to.yaw - rest.pose(0).yaw) / TAU).round() * TAU;
        self.extend(
            rest.0.iter().map(|&Move { gear, to }| Move { gear, to: to.facing(to.yaw + turns) }),
        );
    }

    /// Puts `link` in place of the moves from the pose `first` to the pose `last`.
    pub(super) fn replace(&mut self, first: usize, last: usize, link: &[Move<GridPose>]) {
        let rest = Self(self.0.split_off(last));
        self.0.truncate(first + 1);
        self.extend(link.iter().copied());
        self.append(&rest);
    }
}
