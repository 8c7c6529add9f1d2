//! The search that misses nothing: over every place of the lattice, as if the robot could slide.

use clearway_esdf::{Headings, Stance};
use clearway_map::{Cell, Point, Pose};

use super::flood::are_joined;
use super::space::{Grade, Place, Sheet, Space, moved, runs_holding, steps};
use super::tree::Tree;
use super::{Job, Mobility, chain, turning};
use crate::best_first::{Failure, Graph, NodeId, Options, ParentRule, Scratch};

/// Every pose at which the body fits.
pub(super) const TIGHT: Grade = Grade { roomy: false, stride: 1 };
pub(super) const ROOMY: Grade = Grade { roomy: true, stride: 1 };
const COARSE: Grade = Grade { roomy: true, stride: 2 };
/// How many times as dear a sideways step is, which a differential drive makes by shuffling.
pub(super) const SIDEWAYS: f64 = 12.0;
/// How many branches of a tree are joined to the lattice.
const ENTRIES: usize = 24;

const START: NodeId = 0;
const GOAL: NodeId = 1;

/// Where a branch of a tree joins the lattice.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub place: Place,
    pub sector: u32,
    branch: usize,
    cost: f64,
}

/// Where the roots and some branches of `tree` join the lattice. The branches get out of places
/// that are too tight for it.
pub(super) fn entries(
    job: &Job<'_>,
    space: &mut Space<'_>,
    tree: &Tree,
    grade: Grade,
) -> Result<Vec<Entry>, Failure> {
    let (count, mut found) = (tree.branches.len(), Vec::new());
    let others = (tree.roots..count).rev().step_by(count / ENTRIES + 1);
    for branch in (0..tree.roots).chain(others) {
        job.go_on()?;
        let (pose, cost) = (tree.branches[branch].pose, tree.branches[branch].cost);
        // The tree's prices hold turns, which the lattice's do not.
        let entry = |(place, sector)| Entry { place, sector, branch, cost: 1.2 * cost };
        found.extend(space.entries(pose, grade).into_iter().map(entry));
    }
    Ok(found)
}

/// A path from a root of the first tree to one of the second.
pub(super) fn search(
    job: &Job<'_>,
    trees: &[Tree; 2],
    scratch: &mut Scratch,
) -> Result<Vec<Pose>, Failure> {
    let mut space = Space::new(&job.poses.headings, job.steering.body);
    let ends_if_joined = |space: &mut Space<'_>, grade| {
        let ends = [entries(job, space, &trees[0], grade)?, entries(job, space, &trees[1], grade)?];
        let [from, to] =
            ends.each_ref().map(|end| end.iter().map(|entry| entry.place).collect::<Vec<_>>());
        Ok(are_joined(job, space, grade, [&from, &to])?.then_some(ends))
    };
    for grade in [COARSE, ROOMY, TIGHT] {
        if let Some(ends) = ends_if_joined(&mut space, grade)? {
            if let Some(path) = search_between(job, &mut space, grade, (trees, &ends), scratch)? {
                return Ok(path);
            }
        } else if grade == COARSE && ends_if_joined(&mut space, TIGHT)?.is_none() {
            break;
        }
    }
    Err(Failure::NoPath)
}

fn search_between(
    job: &Job<'_>,
    space: &mut Space<'_>,
    grade: Grade,
    (trees, ends): (&[Tree; 2], &[Vec<Entry>; 2]),
    scratch: &mut Scratch,
) -> Result<Option<Vec<Pose>>, Failure> {
    let mut graph = Places::new(job, space, grade, ends, trees[1].branches[0].stance.position);
    let options = Options { rule: ParentRule::Neighbour, record: false, stop: job.request.stop };
    let nodes = match scratch.search(&mut graph, START, options) {
        Err(Failure::NoPath) => return Ok(None),
        found => found?,
    };
    let places: Vec<Place> =
        nodes[1..nodes.len() - 1].iter().map(|&node| graph.nodes[node as usize].0).collect();
    let [first, last] = [(0, places[0]), (1, places[places.len() - 1])].map(|(side, place)| {
        *cheapest_at(&ends[side], place).expect("the search began and ended there")
    });
    let mut poses = vec![trees[0].branches[first.branch].pose];
    poses.extend(turning::along(job, space, grade, &places, [first.sector, last.sector])?);
    poses.push(trees[1].branches[last.branch].pose);
    let driven = chain::drive_along(job, &poses)?;
    Ok(driven.map(|between| trees[0].joined(first.branch, &between, &trees[1], last.branch)))
}

fn cheapest_at(entries: &[Entry], place: Place) -> Option<&Entry> {
    let there =
        entries.iter().filter(|entry| entry.place.at == place.at && entry.place.run == place.run);
    there.min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// The sectors that a step from `from` to `to`, side by side or diagonal, passes beside.
#[inline]
pub(super) fn beside(space: &mut Space<'_>, grade: Grade, from: Cell, to: Cell) -> u128 {
    if from.col == to.col || from.row == to.row {
        return u128::MAX;
    }
    space.sectors(Cell { col: to.col, ..from }, grade)
        & space.sectors(Cell { row: to.row, ..from }, grade)
}

struct Places<'a, 'b> {
    job: &'a Job<'a>,
    space: &'a mut Space<'b>,
    grade: Grade,
    ends: &'a [Vec<Entry>; 2],
    goal: Point,
    /// Each step, its length, and the sectors in which a wheel can make it.
    steps: [([isize; 2], f64, u128); 8],
    /// Each node's place, the next node of the same point, and whether it leads to the goal.
    nodes: Vec<(Place, NodeId, bool)>,
    first_nodes: Sheet<NodeId>,
}

impl<'a, 'b> Places<'a, 'b> {
    fn new(
        job: &'a Job<'a>,
        space: &'a mut Space<'b>,
        grade: Grade,
        ends: &'a [Vec<Entry>; 2],
        goal: Point,
    ) -> Self {
        let steps = steps(grade, job.steering.mobility).map(|([right, up], rolling)| {
            ([right, up], (right as f64).hypot(up as f64) * space.headings.pitch() as f64, rolling)
        });
        let (nodes, first_nodes) = (vec![(ends[0][0].place, START, false); 2], space.sheet());
        let mut graph = Self { job, space, grade, ends, goal, steps, nodes, first_nodes };
        for entry in &ends[1] {
            let node = graph.node(entry.place);
            graph.nodes[node as usize].2 = true;
        }
        graph
    }

    #[inline]
    fn node(&mut self, place: Place) -> NodeId {
        let first = self.first_nodes.at(place.at);
        let mut node = *first;
        while node != START && self.nodes[node as usize].0.run != place.run {
            node = self.nodes[node as usize].1;
        }
        if node == START {
            node = self.nodes.len() as NodeId;
            self.nodes.push((place, std::mem::replace(first, node), false));
        }
        node
    }
}

impl Graph for Places<'_, '_> {
    fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn successors(&mut self, node: NodeId, out: &mut Vec<(NodeId, f64)>) {
        if node == START {
            return out
                .extend(self.ends[0].iter().map(|entry| (self.node(entry.place), entry.cost)));
        }
        let ((from, _, is_exit), steering) = (self.nodes[node as usize], &self.job.steering);
        if is_exit {
            out.extend(
                cheapest_at(&self.ends[1], from)
                    .map(|entry| (GOAL, self.job.request.greed * entry.cost)),
            );
        }
        // The fewer headings fit, the less room there is.
        let cramped = 1.0 - f64::from(from.run.count_ones()) / f64::from(Headings::SECTORS);
        let stance =
            Stance { position: self.space.headings.point(from.at), forward: [1.0, 0.0].into() };
        let rate =
            1.0 + 0.6 * cramped.powi(8) + 0.2 * cramped + steering.surcharge(stance, f64::INFINITY);
        for index in 0..self.steps.len() {
            let (step, length, rolling) = self.steps[index];
            let at = moved(from.at, step);
            let sectors = self.space.sectors(at, self.grade);
            let mut shared = sectors & from.run;
            if shared != 0 {
                shared &= beside(self.space, self.grade, from.at, at);
            }
            if steering.mobility == Mobility::Forwards {
                shared &= rolling;
            }
            for run in runs_holding(sectors, shared) {
                let factor = if run & shared & rolling == 0 { SIDEWAYS } else { 1.0 };
                out.push((self.node(Place { at, run }), length * rate * factor));
            }
        }
    }

    fn heuristic(&self, node: NodeId) -> f64 {
        let point = self.space.headings.point(self.nodes[node as usize].0.at);
        if node == GOAL { 0.0 } else { self.job.request.greed * (self.goal - point).norm() }
    }

    fn is_goal(&self, node: NodeId) -> bool {
        node == GOAL
    }
}
