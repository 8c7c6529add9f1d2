//! The SE(2) grid search, which misses nothing: over every place of the lattice, as if the robot
//! could slide.

use clearway_collision::Headings;
use clearway_map::GridPoint;

use super::chain::Chain;
use super::flood::are_joined;
use super::job::Job;
use super::space::{Grade, GridStep, Place, Sheet, Space, moved, runs_holding, steps};
use super::tree::Tree;
use super::turning::SIDEWAYS_COST;
use super::{drivable, turning};
use crate::best_first::{Failure, Graph, NodeId, Options, ParentRule, Scratch};

/// How many branches of a tree are joined to the lattice.
const ENTRIES: usize = 24;
/// A branch's cost counts this many times, so that the search enters the lattice early and does not
/// follow the tree into the dead end where it got stuck.
const BRANCH_WEIGHT: f64 = 1.2;
/// The penalty where no heading but one fits. A little of it grows evenly as fewer do, and the
/// rest only in the tightest places.
const EVEN_CRAMP_PENALTY: f64 = 0.2;
const STEEP_CRAMP_PENALTY: f64 = 0.6;
const CRAMP_POWER: i32 = 8;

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
        let entry = |(place, sector)| Entry { place, sector, branch, cost: BRANCH_WEIGHT * cost };
        found.extend(space.entries(pose, grade).into_iter().map(entry));
    }
    Ok(found)
}

/// A path from a root of the first tree to one of the second.
pub(super) fn search(
    job: &Job<'_>,
    trees: &[Tree; 2],
    scratch: &mut Scratch,
) -> Result<Chain, Failure> {
    let mut space = job.space();
    let ends_at = |space: &mut Space<'_>, grade| {
        Ok([entries(job, space, &trees[0], grade)?, entries(job, space, &trees[1], grade)?])
    };
    let join = |space: &mut Space<'_>, grade, ends: &[Vec<Entry>; 2]| {
        let [from, to] =
            ends.each_ref().map(|end| end.iter().map(|entry| entry.place).collect::<Vec<_>>());
        are_joined(job, space, grade, [&from, &to])
    };
    for grade in [Grade::COARSE, Grade::WIDE, Grade::TIGHT] {
        let ends = ends_at(&mut space, grade)?;
        if join(&mut space, grade, &ends)? {
            if let Some(path) = search_between(job, &mut space, grade, trees, &ends, scratch)? {
                return Ok(path);
            }
        } else if grade == Grade::COARSE {
            // An end that is too tight to enter the lattice says nothing of what lies beyond it.
            let ends = ends_at(&mut space, Grade::TIGHT)?;
            if ends.iter().any(Vec::is_empty) {
                break;
            } else if !join(&mut space, Grade::TIGHT, &ends)? {
                return Err(Failure::NoPath);
            }
        }
    }
    Err(Failure::NotFound)
}

fn search_between(
    job: &Job<'_>,
    space: &mut Space<'_>,
    grade: Grade,
    trees: &[Tree; 2],
    ends: &[Vec<Entry>; 2],
    scratch: &mut Scratch,
) -> Result<Option<Chain>, Failure> {
    let mut graph = Places::new(job, space, grade, ends, trees[1].branches[0].pose.position);
    let options = Options { rule: ParentRule::Neighbour, record: false, stop: job.stop };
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
    let driven = drivable::drive_along(job, &poses)?;
    Ok(driven.map(|between| trees[0].joined(first.branch, &between, &trees[1], last.branch)))
}

fn cheapest_at(entries: &[Entry], place: Place) -> Option<&Entry> {
    let there =
        entries.iter().filter(|entry| entry.place.at == place.at && entry.place.run == place.run);
    there.min_by(|a, b| a.cost.total_cmp(&b.cost))
}

struct Places<'a, 'b> {
    job: &'a Job<'a>,
    space: &'a mut Space<'b>,
    grade: Grade,
    ends: &'a [Vec<Entry>; 2],
    goal: GridPoint,
    /// Each step, and its length.
    steps: [(GridStep, f64); 8],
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
        goal: GridPoint,
    ) -> Self {
        let steps = steps(grade, &job.metric.steering).map(|step| {
            (step, (step.by[0] as f64).hypot(step.by[1] as f64) * space.headings.pitch() as f64)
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
        let (from, _, is_exit) = self.nodes[node as usize];
        if is_exit {
            out.extend(
                cheapest_at(&self.ends[1], from)
                    .map(|entry| (GOAL, self.job.heuristic_weight * entry.cost)),
            );
        }
        // The fewer headings fit, the less clearance there is.
        let cramped = 1.0 - f64::from(from.run.count_ones()) / f64::from(Headings::SECTORS);
        let rate = 1.0
            + STEEP_CRAMP_PENALTY * cramped.powi(CRAMP_POWER)
            + EVEN_CRAMP_PENALTY * cramped
            + self.job.metric.penalty(self.space.headings.point(from.at), f64::INFINITY);
        for index in 0..self.steps.len() {
            let (GridStep { by, rolling, possible }, length) = self.steps[index];
            let at = moved(from.at, by);
            let sectors = self.space.sectors(at, self.grade);
            let mut shared = sectors & from.run & possible;
            if shared != 0 {
                shared &= self.space.beside(self.grade, from.at, at);
            }
            for run in runs_holding(sectors, shared) {
                let factor = if run & shared & rolling == 0 { SIDEWAYS_COST } else { 1.0 };
                out.push((self.node(Place { at, run }), length * rate * factor));
            }
        }
    }

    fn heuristic(&self, node: NodeId) -> f64 {
        let point = self.space.headings.point(self.nodes[node as usize].0.at);
        if node == GOAL { 0.0 } else { self.job.heuristic_weight * (self.goal - point).norm() }
    }

    fn is_goal(&self, node: NodeId) -> bool {
        node == GOAL
    }
}
