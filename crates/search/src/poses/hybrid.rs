//! Hybrid A* (Dolgov et al., 2008): poses made on demand, here along a reference path.
//!
//! Steps lengthen with the body's clearance, so open floor takes few. A move is proved only when
//! its turn comes, which for most it never does. Lengths in the constants count in the robot's size.

use std::cell::Cell;
use std::collections::HashSet;
use std::f64::consts::TAU;
use std::hash::BuildHasherDefault;

use clearway_collision::shows_collision;
use clearway_map::{GridIsometry, GridPose, Point};
use clearway_motion::{Aim, Gear, Link, Move, PlanarPose, Primitive, wrap_angle};

use super::chain::{Chain, from_pose};
use super::job::Job;
use super::metric::PoseMetric;
use super::reference::Reference;
use super::tree::{Branch, Mix, Tree};
use crate::best_first::{Failure, Graph, NodeId, Options, ParentRule, Scratch};

const START: NodeId = 0;
const GOAL: NodeId = 1;

/// A step is this long beside an obstacle, plus this share of the clearance, up to the longest.
const SHORTEST_STEP: f64 = 0.3;
const CLEARANCE_SHARE: f64 = 0.8;
const LONGEST_STEP: f64 = 2.0;
/// Poses count as one within a square of which this many make a step, and one of so many sectors.
const BINS_A_STEP: f64 = 3.0;
const SECTORS: f64 = 48.0;
/// Moves pursue the point of the reference path this far beyond their own length.
const LOOK_AHEAD: f64 = 0.5;
/// Under this clearance, finer moves are tried in reverse too.
const TIGHT: f64 = 0.2;
/// The goal's heading counts in the heuristic from this far away.
const HEADING_REACH: f64 = 2.0;
/// A sliding robot turns on its way, for this share of the cost of a turn on the spot.
const SLIDING_TURN_SHARE: f64 = 0.3;
/// The heuristic must fall by this much to count as coming nearer.
const HEADWAY: f64 = 0.2;
/// From this far away, links to the far end are tried.
const LINK_REACH: f64 = 3.0;
/// Links to the other tree are tried to its poses round a point this far ahead.
const MEETING_AHEAD: f64 = 0.7;
/// In choosing which of those, a radian between the two headings counts as this far.
const MEETING_TURN: f64 = 0.5;
/// How many more poses are tried for a better meeting, once there is one.
const POLISH: u32 = 10;
/// Cells between two samples of the soft costs along a move.
const COST_STEP: f64 = 2.0;

/// How hard one search tries.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// It gives up after this many poses that come no nearer.
    pub patience: u32,
    /// What its steps and turns are scaled by.
    pub scale: f64,
    /// Whether it keeps some clearance beyond the margin.
    pub is_wary: bool,
}

/// One search: what it moves, along what, and how hard it tries.
#[derive(Clone, Copy)]
pub(super) struct HybridAStar<'a> {
    pub metric: PoseMetric<'a>,
    pub reference: &'a Reference,
    /// The point of the body that follows the reference path.
    pub anchor: Point,
    pub effort: Effort,
}

#[derive(Clone, Copy)]
enum Node {
    /// [`START`] or [`GOAL`].
    End,
    /// A move that is not proved yet, the mark of the reference path beside it, and its clearance.
    Move { branch: Branch, mark: usize, clearance: f64 },
    /// A link that is not proved yet from one of the tree's branches to one of the other's.
    Meeting { from: usize, link: Link<GridPose>, to: usize, offered_cost: f64 },
}

/// A pose that is being expanded: its branch, and the mark of the reference path beside it.
#[derive(Clone, Copy)]
struct Here {
    branch: usize,
    mark: usize,
}

struct Growth<'a> {
    search: HybridAStar<'a>,
    heuristic_weight: f64,
    tree: &'a mut Tree,
    other: &'a Tree,
    /// Each node with its heuristic.
    nodes: Vec<(Node, f64)>,
    visited: HashSet<u64, BuildHasherDefault<Mix>>,
    nearest: f64,
    /// How many more poses may be tried.
    left: &'a Cell<u32>,
    /// The cheapest meeting that is proved, and the cost of the whole path through it.
    best: Option<(NodeId, f64)>,
}

impl HybridAStar<'_> {
    /// Grows `tree` afresh until it meets `other`. Returns the way between their roots, or `None` if
    /// it gets stuck.
    pub(super) fn run(
        self,
        job: &Job<'_>,
        tree: &mut Tree,
        other: &Tree,
        scratch: &mut Scratch,
    ) -> Result<Option<Chain>, Failure> {
        *tree = tree.pruned();
        let (left, mut nodes) = (Cell::new(self.effort.patience), Vec::with_capacity(512));
        nodes.extend([(Node::End, 0.0); 2]);
        let mut graph = Growth {
            search: self,
            heuristic_weight: job.heuristic_weight,
            tree,
            other,
            nodes,
            visited: HashSet::default(),
            nearest: f64::INFINITY,
            left: &left,
            best: None,
        };
        let stop = || left.get() == 0 || (job.stop)();
        let options = Options { rule: ParentRule::Neighbour, record: false, stop: &stop };
        // However the search ends, the best meeting is in the graph.
        scratch.search(&mut graph, START, options).ok();
        if let Some((meeting, _)) = graph.best
            && let Node::Meeting { from, link, to, .. } = graph.nodes[meeting as usize].0
        {
            let between = Chain::new(tree.branches[from].pose, &link);
            return Ok(Some(tree.joined(from, &between, other, to)));
        }
        tree.index();
        job.go_on().map(|()| None)
    }

    /// The length of a step where the body has `clearance`.
    #[inline]
    fn step(&self, clearance: f64) -> f64 {
        let size = self.metric.steering.size;
        (SHORTEST_STEP * size * self.effort.scale + CLEARANCE_SHARE * clearance.max(0.0))
            .min(LONGEST_STEP * size)
    }

    /// Poses with one key count as one. They are told apart more finely where clearance is less.
    #[inline]
    fn key(&self, GridPose { position, yaw }: GridPose, clearance: f64) -> u64 {
        // Enough whole turns to make any yaw of a search positive.
        const TURNS: f64 = 1024.0;
        let least = self.step(0.0);
        let level = ((self.step(clearance) / least) as u32 | 1).ilog2();
        let per_side = BINS_A_STEP / (least * f64::from(1u32 << level));
        let sectors = (SECTORS / self.effort.scale) as i64 >> level.min(1);
        let sector =
            ((yaw * (sectors as f64 / TAU) + TURNS * sectors as f64) as i64 % sectors) as u64;
        ((position.x * per_side) as u64) << 38
            ^ ((position.y * per_side) as u64) << 12
            ^ sector << 3
            ^ u64::from(level)
    }
}

impl Growth<'_> {
    /// The weighted cost still to go from a pose beside `mark`.
    #[inline]
    fn estimate(&self, at: &GridIsometry, mark: usize) -> f64 {
        let HybridAStar { metric: PoseMetric { steering, .. }, reference, anchor, .. } =
            &self.search;
        let (ahead, rest) = reference.ahead(mark, steering.size);
        let way = ahead - at.to_grid(*anchor);
        let (distance, end) = (way.norm(), self.other.branches[0].at.forward());
        // Chords between unit vectors stand for angles.
        let off_goal = if self.other.roots == 1 { (end - at.forward()).norm() } else { 0.0 };
        let turn = if steering.minds_heading() {
            let off_way = (way * steering.direction(Gear::Forward) - at.forward() * distance)
                .norm()
                / distance.max(LOOK_AHEAD * steering.size);
            off_way.max(off_goal * (1.0 - reference.left(mark) / (HEADING_REACH * steering.size)))
        } else {
            SLIDING_TURN_SHARE * off_goal
        };
        self.heuristic_weight * (rest + distance + steering.spin_cost() * turn)
    }

    fn push(&mut self, node: Node, heuristic: f64, cost: f64, out: &mut Vec<(NodeId, f64)>) {
        out.push((self.nodes.len() as NodeId, cost));
        self.nodes.push((node, heuristic));
    }

    #[inline]
    fn offer(&mut self, here: Here, primitive: Primitive, out: &mut Vec<(NodeId, f64)>) {
        let (Primitive { gear, chord, turn }, metric) = (primitive, &self.search.metric);
        let from = &self.tree.branches[here.branch];
        let pose = GridPose::at(from.pose.position + chord, from.pose.yaw + turn);
        let unturned = || GridIsometry::new(pose.position, from.at.rotation());
        let at = if turn == 0.0 { unturned() } else { pose.isometry() };
        let clearance = metric.clearance(&at);
        if shows_collision(clearance) || self.visited.contains(&self.search.key(pose, clearance)) {
            return;
        }
        // The length of the arc, to second order.
        let length = chord.norm() * (1.0 + turn * turn / 24.0);
        let (world, mut penalty) =
            (metric.validator.world(), metric.penalty(pose.position, clearance));
        if world.has_costs() && gear != Gear::Spin {
            let mean = world.mean_cost(from.pose.position, pose.position, COST_STEP);
            penalty +=
                (mean - world.cost_at(pose.position)) * metric.weights.cost / metric.weights.length;
        }
        let cost = metric.steering.cost([from.gear, gear], length, turn.abs())
            + length * penalty * metric.steering.travel_cost(gear);
        let mark = self.search.reference.locate(at.to_grid(self.search.anchor), here.mark);
        let branch = Branch { pose, at, gear, cost: from.cost + cost, parent: here.branch };
        self.push(Node::Move { branch, mark, clearance }, self.estimate(&at, mark), cost, out);
    }

    fn offer_moves(&mut self, here: Here, clearance: f64, out: &mut Vec<(NodeId, f64)>) {
        let HybridAStar { metric: PoseMetric { steering, .. }, reference, anchor, effort } =
            self.search;
        let (Branch { at, pose, .. }, step) =
            (self.tree.branches[here.branch], self.search.step(clearance));
        let share_of_way = (step / reference.left(here.mark).max(step)).min(1.0);
        let aim = Aim {
            way: reference.ahead(here.mark, step + LOOK_AHEAD * steering.size).0
                - at.to_grid(anchor),
            turn: share_of_way * wrap_angle(self.other.branches[0].pose.yaw - pose.yaw),
            step,
            scale: effort.scale,
            is_tight: clearance < TIGHT * steering.size,
        };
        steering.primitives(pose, at.rotation(), aim, |primitive| self.offer(here, primitive, out));
    }

    /// Offers links to the other tree: to its best root, and to its best branch ahead.
    fn offer_meetings(&mut self, Here { branch: from, mark }: Here, out: &mut Vec<(NodeId, f64)>) {
        let (here, steering, other) =
            (self.tree.branches[from], self.search.metric.steering, self.other);
        let gear = if here.gear == Gear::Spin { Gear::Forward } else { here.gear };
        let onwards = here.at.forward() * steering.direction(gear);
        let promise = |index: usize| {
            let there = &other.branches[index];
            let chord = here.pose.chord_to(there.pose);
            // One arc would join two poses whose headings add up to the chord's direction.
            let kink =
                (here.at.forward() + there.at.forward()).perp(&chord).abs() / chord.norm().max(1.0);
            let turn = (there.at.forward() - here.at.forward()).norm();
            there.cost + chord.norm() + steering.size * (kink + MEETING_TURN * turn)
        };
        let best = |among: &mut dyn Iterator<Item = usize>| {
            among.map(|index| (promise(index), index)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let is_near = self.search.reference.left(mark) <= LINK_REACH * steering.size;
        let roots = if is_near { other.roots } else { 0 };
        let ahead = other.near(here.pose.position + onwards * (MEETING_AHEAD * steering.size));
        for (_, to) in
            [best(&mut (0..roots)), best(&mut ahead.iter().copied())].into_iter().flatten()
        {
            let there = other.branches[to];
            steering.links(here.pose, there.pose, |link| {
                let cost = there.cost
                    + steering.cost_of([here.gear, there.gear], from_pose(here.pose, &link));
                if self.best.is_none_or(|(_, best)| here.cost + cost < best) {
                    self.push(Node::Meeting { from, link, to, offered_cost: cost }, 0.0, cost, out);
                }
            });
        }
    }
}

impl Graph for Growth<'_> {
    fn node_count(&self) -> usize {
        2
    }

    fn successors(&mut self, node: NodeId, out: &mut Vec<(NodeId, f64)>) {
        let (kind, heuristic) = self.nodes[node as usize];
        let HybridAStar { metric, effort, .. } = &self.search;
        match kind {
            Node::End => {
                for root in 0..self.tree.roots {
                    let branch = self.tree.branches[root];
                    let clearance = self.search.metric.clearance(&branch.at);
                    let heuristic = self.estimate(&branch.at, 0);
                    self.push(Node::Move { branch, mark: 0, clearance }, heuristic, 0.0, out);
                }
            }
            _ if self.left.get() == 0 => {}
            Node::Meeting { from, link, offered_cost, .. } => {
                let here = self.tree.branches[from];
                let (moves, known) = (from_pose(here.pose, &link), here.cost + offered_cost);
                let to_beat = self.best.map_or(f64::INFINITY, |(_, cost)| cost) - known;
                let penalty = metric.penalty_of(moves.clone(), to_beat);
                if penalty < to_beat && metric.passes(moves) {
                    if self.best.replace((node, known + penalty)).is_none() {
                        self.left.set(POLISH);
                    }
                    // Weighted as the way by moves is, so that those get their turn.
                    let weighting = (self.heuristic_weight - 1.0) * (offered_cost + penalty);
                    out.push((GOAL, penalty + weighting));
                }
            }
            Node::Move { branch, mark, clearance } => {
                let key = self.search.key(branch.pose, clearance);
                let (parent, mut index) = (self.tree.branches[branch.parent].pose, branch.parent);
                if branch.pose != parent {
                    let only = (parent, Move { gear: branch.gear, to: branch.pose });
                    if self.visited.contains(&key) || !metric.passes(std::iter::once(only)) {
                        return;
                    }
                    index = self.tree.branches.len();
                    self.tree.branches.push(branch);
                }
                self.visited.insert(key);
                self.left.set(self.left.get() - 1);
                if self.best.is_none() && heuristic < self.nearest - HEADWAY * metric.steering.size
                {
                    self.nearest = heuristic;
                    self.left.set(effort.patience);
                }
                self.offer_moves(Here { branch: index, mark }, clearance, out);
                self.offer_meetings(Here { branch: index, mark }, out);
            }
        }
    }

    fn heuristic(&self, node: NodeId) -> f64 {
        self.nodes[node as usize].1
    }

    fn is_goal(&self, node: NodeId) -> bool {
        node == GOAL
    }
}
