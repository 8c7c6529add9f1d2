//! Which places of the lattice are joined, found without the work of a search.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use clearway_map::Cell;

use super::job::Job;
use super::space::{Grade, Place, SIDE, Sheet, Space, moved, runs_holding, steps};
use crate::Failure;

/// The poses reached so far from some seeds. Blocks nearer to a target are filled first.
pub(super) struct Flood {
    grade: Grade,
    target: Cell,
    /// Each step, and the sectors in which it can be made.
    steps: Vec<([isize; 2], u128)>,
    reached: Sheet<u128>,
    /// The sectors in which each block is entered at some of its points, and the order of the blocks.
    arrivals: HashMap<[usize; 2], Vec<(Cell, u128)>>,
    order: BinaryHeap<(Reverse<usize>, [usize; 2])>,
    /// A place that was reached lately.
    front: Option<Place>,
}

impl Flood {
    /// From `seeds` or, `backwards`, towards them.
    pub(super) fn new(
        job: &Job<'_>,
        space: &Space<'_>,
        grade: Grade,
        seeds: &[Place],
        target: Cell,
        backwards: bool,
    ) -> Self {
        // A drive that can make every step makes a diagonal one in two.
        let stride = if job.metric.steering.kinematics.reverses { 2 } else { 1 };
        let all = steps(grade, &job.metric.steering).into_iter().step_by(stride);
        let sign = if backwards { -1 } else { 1 };
        let steps = all.map(|step| (step.by.map(|by| sign * by), step.possible)).collect();
        let (arrivals, order) = Default::default();
        let mut flood =
            Self { grade, target, steps, reached: space.sheet(), arrivals, order, front: None };
        for seed in seeds {
            flood.arrive(&[(seed.at, seed.run)]);
        }
        flood
    }

    pub(super) fn has_reached(&self, place: Place) -> bool {
        self.reached.get(place.at).is_some_and(|reached| reached & place.run != 0)
    }

    /// Notes sectors in which points of one block are reached, if the body fits there.
    fn arrive(&mut self, points: &[(Cell, u128)]) {
        let Some(block) = points.first().map(|(at, _)| [at.col / SIDE, at.row / SIDE]) else {
            return;
        };
        let known = self.arrivals.entry(block).or_insert_with(|| {
            let apart = |block: usize, target: usize| block.abs_diff(target / SIDE).pow(2);
            let away = apart(block[0], self.target.col) + apart(block[1], self.target.row);
            self.order.push((Reverse(away), block));
            Vec::new()
        });
        known.extend(points);
    }

    /// Fills one block. Returns false if there is nowhere left to go.
    pub(super) fn spread(&mut self, space: &mut Space<'_>) -> bool {
        let Some((_, block)) = self.order.pop() else { return false };
        let (size, corner) =
            ([space.cols, space.rows], Cell { col: block[0] * SIDE, row: block[1] * SIDE });
        let (free, reached) = (space.block(corner), self.reached.block_of(corner));
        let mut waiting: Vec<Cell> = Vec::with_capacity(SIDE * SIDE);
        let index = |at: Cell| at.row % SIDE * SIDE + at.col % SIDE;
        let enter = |at: Cell, offered: u128, reached: &mut [u128], waiting: &mut Vec<Cell>| {
            if offered & !reached[index(at)] != 0 {
                let open = free.sectors(at, self.grade) & !reached[index(at)];
                if open & offered != 0 {
                    let runs = || runs_holding(open, open & offered).fold(0, |all, run| all | run);
                    reached[index(at)] |= if open & !offered == 0 { open } else { runs() };
                    waiting.push(at);
                }
            }
        };
        for (at, offered) in self.arrivals.remove(&block).unwrap_or_default() {
            enter(at, offered, reached, &mut waiting);
        }
        let (mut leaving, mut done) = ([const { Vec::new() }; 8], 0);
        while let Some(&from) = waiting.get(done) {
            done += 1;
            let sectors = reached[index(from)];
            for (&(step, allowed), leaving) in self.steps.iter().zip(&mut leaving) {
                let at = moved(from, step);
                if at.col >= size[0] || at.row >= size[1] {
                    continue;
                }
                if share_block(at, from) {
                    enter(at, sectors & allowed, reached, &mut waiting);
                } else {
                    leaving.push((at, sectors & allowed));
                }
            }
        }
        self.front = waiting.last().map(|&at| Place { at, run: reached[index(at)] });
        for mut points in leaving {
            points.retain(|&(at, offered)| {
                offered & !self.reached.get(at).copied().unwrap_or(0) != 0
            });
            for same in points.chunk_by(|a, b| share_block(a.0, b.0)) {
                self.arrive(same);
            }
        }
        true
    }
}

#[inline]
fn share_block(a: Cell, b: Cell) -> bool {
    (a.col ^ b.col) | (a.row ^ b.row) < SIDE
}

/// Whether any of the first places leads to any of the second. Both sides spread in turn, so one
/// that is shut into a small room ends the work soon.
pub(super) fn are_joined(
    job: &Job<'_>,
    space: &mut Space<'_>,
    grade: Grade,
    ends: [&[Place]; 2],
) -> Result<bool, Failure> {
    let [Some(first), Some(last)] = ends.map(<[Place]>::first) else { return Ok(false) };
    let mut floods = [
        Flood::new(job, space, grade, ends[0], last.at, false),
        Flood::new(job, space, grade, ends[1], first.at, true),
    ];
    loop {
        for side in 0..2 {
            job.go_on()?;
            if !floods[side].spread(space) {
                return Ok(ends[1 - side].iter().any(|&place| floods[side].has_reached(place)));
            }
            if floods[side].front.is_some_and(|place| floods[1 - side].has_reached(place)) {
                return Ok(true);
            }
        }
    }
}
