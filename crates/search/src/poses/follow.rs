//! The quick search: poses made on demand along a disc's route.
//!
//! Steps lengthen with the room round the body, so open floor takes few. A move is proved only when
//! its turn comes, which for most it never does.

use std::cell::Cell;
use std::collections::HashSet;
use std::f64::consts::{FRAC_PI_4, TAU};
use std::hash::BuildHasherDefault;

use clearway_esdf::Stance;
use clearway_map::geometry::angle_between;
use clearway_map::{Point, Pose, Vector, wrap_angle};

use super::Job;
use super::lead::Lead;
use super::steer::{Gear, Link, REVERSE, SPIN, Steering, is_hopeless};
use super::tree::{Branch, Mix, Tree};
use crate::best_first::{Failure, Graph, NodeId, Options, ParentRule, Scratch};

const START: NodeId = 0;
const GOAL: NodeId = 1;
/// From how many body sizes away the far end is aimed at.
const AIM: f64 = 3.0;
/// How many more poses are tried for a better meeting, once there is one.
const POLISH: u32 = 10;

/// How hard one search tries.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// It gives up after this many poses that come no nearer.
    pub patience: u32,
    /// What its steps are scaled by.
    pub scale: f64,
    /// Whether it keeps some room beyond the margin.
    pub is_roomy: bool,
}

#[derive(Clone, Copy)]
enum Node {
    Unused,
    /// A move that is not proved yet, the mark of the lead beside it, and its rough gap.
    Move(Branch, usize, f64),
    /// A link that is not proved yet from one of the tree's branches to one of the other's, and the
    /// price that it was offered at.
    Meeting(usize, Link, usize, f64),
}

pub(super) struct Follow<'a> {
    steering: Steering<'a>,
    lead: &'a Lead,
    /// The point of the body that follows the lead.
    anchor: Point,
    effort: Effort,
    greed: f64,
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

impl Follow<'_> {
    /// Grows `tree` afresh along `lead` until it meets `other`. Returns the path between their
    /// roots, or `None` if it gets stuck.
    pub(super) fn run(
        job: &Job<'_>,
        (steering, lead, effort): (Steering<'_>, &Lead, Effort),
        (tree, other): (&mut Tree, &Tree),
        scratch: &mut Scratch,
    ) -> Result<Option<Vec<Pose>>, Failure> {
        *tree = tree.pruned();
        let (left, mut nodes) = (Cell::new(effort.patience), Vec::with_capacity(512));
        nodes.extend([(Node::Unused, 0.0); 2]);
        let mut graph = Follow {
            steering,
            lead,
            anchor: job.poses.anchor,
            effort,
            greed: job.request.greed,
            tree,
            other,
            nodes,
            visited: HashSet::default(),
            nearest: f64::INFINITY,
            left: &left,
            best: None,
        };
        let stop = || left.get() == 0 || (job.request.stop)();
        let options = Options { rule: ParentRule::Neighbour, record: false, stop: &stop };
        // However the search ends, the best meeting is in the graph.
        scratch.search(&mut graph, START, options).ok();
        if let Some((meeting, _)) = graph.best
            && let Node::Meeting(from, link, to, _) = graph.nodes[meeting as usize].0
        {
            let between = [tree.branches[from].pose, link[0], link[1], link[2]];
            return Ok(Some(tree.joined(from, &between, other, to)));
        }
        tree.index();
        job.go_on().map(|()| None)
    }

    /// The cost still to go from a pose beside the mark `at`.
    #[inline]
    fn estimate(&self, stance: Stance, at: usize) -> f64 {
        let Steering { size, sense, .. } = self.steering;
        let (ahead, rest) = self.lead.ahead(at, size);
        let way = ahead - stance.to_grid(self.anchor);
        let (distance, end) = (way.norm(), self.other.branches[0].stance.forward);
        // Chords between unit vectors stand for angles.
        let astray =
            (way * f64::from(sense) - stance.forward * distance).norm() / distance.max(0.5 * size);
        let amiss = if self.other.roots == 1 { (end - stance.forward).norm() } else { 0.0 };
        let turn = if self.steering.slides() {
            0.3 * amiss
        } else {
            astray.max(amiss * (1.0 - self.lead.left(at) / (2.0 * size)))
        };
        rest + distance + SPIN * size * turn
    }

    /// The length of a step where the body has `gap` cells of room.
    #[inline]
    fn step(&self, gap: f64) -> f64 {
        let size = self.steering.size;
        (0.3 * size * self.effort.scale + 0.8 * gap.max(0.0)).min(2.0 * size)
    }

    /// Poses with one key count as one. They are told apart more finely where there is less room.
    #[inline]
    fn key(&self, pose: Pose, gap: f64) -> u64 {
        let least = self.step(0.0);
        let level = ((self.step(gap) / least) as u32 | 1).ilog2();
        let per_side = 3.0 / (least * f64::from(1u32 << level));
        let sectors = (48.0 / self.effort.scale) as i64 >> level.min(1);
        let sector =
            ((pose.yaw * (sectors as f64 / TAU) + 1024.0 * sectors as f64) as i64 % sectors) as u64;
        ((pose.x * per_side) as u64) << 38
            ^ ((pose.y * per_side) as u64) << 12
            ^ sector << 3
            ^ u64::from(level)
    }

    fn push(&mut self, node: Node, heuristic: f64, cost: f64, out: &mut Vec<(NodeId, f64)>) {
        out.push((self.nodes.len() as NodeId, cost));
        self.nodes.push((node, heuristic));
    }

    /// Offers the move from the branch `parent` that shifts by `chord` and turns by `turn`.
    #[inline]
    fn offer(
        &mut self,
        (parent, at): (usize, usize),
        (gear, chord, turn): (Gear, Vector, f64),
        out: &mut Vec<(NodeId, f64)>,
    ) {
        let (from, steering) = (self.tree.branches[parent], &self.steering);
        let pose = Pose::at(from.stance.position + chord, from.pose.yaw + turn);
        let stance = if turn == 0.0 {
            Stance { position: pose.position(), ..from.stance }
        } else {
            pose.into()
        };
        let gap = steering.body.rough_gap(stance);
        if is_hopeless(gap) || self.visited.contains(&self.key(pose, gap)) {
            return;
        }
        let length = chord.norm() * (1.0 + turn * turn / 24.0);
        let world = steering.body.world();
        let mut surcharge = steering.surcharge(stance, gap);
        if world.has_costs() && gear != 0 {
            let mean = world.mean_cost(from.stance.position, stance.position, 2.0);
            surcharge += (mean - world.cost_at(stance.position)) * steering.weights.cost
                / steering.weights.length;
        }
        let cost = steering.price([from.gear, gear], length, turn.abs())
            + length
                * surcharge
                * if gear == -steering.sense && !steering.slides() { REVERSE } else { 1.0 };
        let at = self.lead.locate(stance.to_grid(self.anchor), at);
        let branch = Branch { pose, stance, gear, cost: from.cost + cost, parent };
        self.push(Node::Move(branch, at, gap), self.greed * self.estimate(stance, at), cost, out);
    }

    fn offer_moves(&mut self, from: (usize, usize), gap: f64, out: &mut Vec<(NodeId, f64)>) {
        let (Branch { stance, pose, .. }, steering) = (self.tree.branches[from.0], self.steering);
        let (step, scale) = (self.step(gap), self.effort.scale);
        let way =
            self.lead.ahead(from.1, step + 0.5 * steering.size).0 - stance.to_grid(self.anchor);
        let heading = |angle: f64| stance.turn(Stance::from(Pose::new(0.0, 0.0, angle)).forward);
        if steering.slides() {
            let (pursuit, end) = (way.cap_magnitude(step), self.other.branches[0].pose);
            let share = (step / self.lead.left(from.1).max(step)).min(1.0);
            for turn in [0.0, share * wrap_angle(end.yaw - pose.yaw), 0.3 * scale, -0.3 * scale] {
                self.offer(from, (1, pursuit, turn), out);
            }
            for eighth in 0..8 {
                self.offer(from, (1, heading(FRAC_PI_4 * f64::from(eighth)) * step, 0.0), out);
            }
        }
        for gear in steering.gears().filter(|_| !steering.slides()) {
            let bearing = angle_between(stance.forward * f64::from(gear), way);
            let pursuit = (2.0 * bearing * step / way.norm().max(step)).clamp(-1.0, 1.0);
            let (gentle, sharp) = (0.16 * scale, 0.5 * scale);
            let turns = [pursuit, 0.0, sharp, -sharp, gentle, -gentle];
            let count = if gear == steering.sense || gap < 0.2 * steering.size { 6 } else { 4 };
            for turn in turns.into_iter().take(count) {
                self.offer(from, (gear, heading(0.5 * turn) * (step * f64::from(gear)), turn), out);
            }
            if gear == steering.sense {
                self.offer(from, (0, Vector::zeros(), bearing), out);
            }
        }
        for turn in [0.25 * scale, -0.25 * scale] {
            self.offer(from, (0, Vector::zeros(), turn), out);
        }
    }

    /// Offers links to the other tree: to its best root, and to its best branch ahead.
    fn offer_meetings(&mut self, (from, at): (usize, usize), out: &mut Vec<(NodeId, f64)>) {
        let (here, steering, other) = (self.tree.branches[from], self.steering, self.other);
        let forward = here.stance.forward
            * f64::from(if here.gear == 0 { steering.sense } else { here.gear });
        let promise = |index: usize| {
            let there = &other.branches[index];
            let chord = there.stance.position - here.stance.position;
            // One arc would join two poses whose headings add up to the chord's direction.
            let kink = (here.stance.forward + there.stance.forward).perp(&chord).abs()
                / chord.norm().max(1.0);
            let turn = (there.stance.forward - here.stance.forward).norm();
            there.cost + chord.norm() + steering.size * (kink + 0.5 * turn)
        };
        let best = |among: &mut dyn Iterator<Item = usize>| {
            among.map(|index| (promise(index), index)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let roots = if self.lead.left(at) <= AIM * steering.size { other.roots } else { 0 };
        let ahead = other.near(here.stance.position + forward * (0.7 * steering.size));
        for (_, to) in
            [best(&mut (0..roots)), best(&mut ahead.iter().copied())].into_iter().flatten()
        {
            let there = other.branches[to];
            steering.links(here.pose, there.pose, |link| {
                let cost =
                    there.cost + steering.least_price([here.gear, -there.gear], here.pose, &link);
                if self.best.is_none_or(|(_, best)| here.cost + cost < best) {
                    self.push(Node::Meeting(from, link, to, cost), 0.0, cost, out);
                }
            });
        }
    }
}

impl Graph for Follow<'_> {
    fn node_count(&self) -> usize {
        2
    }

    fn successors(&mut self, node: NodeId, out: &mut Vec<(NodeId, f64)>) {
        match self.nodes[node as usize] {
            (Node::Unused, _) => {
                for root in 0..self.tree.roots {
                    let branch = self.tree.branches[root];
                    let gap = self.steering.body.rough_gap(branch.stance);
                    let heuristic = self.greed * self.estimate(branch.stance, 0);
                    self.push(Node::Move(branch, 0, gap), heuristic, 0.0, out);
                }
            }
            _ if self.left.get() == 0 => {}
            (Node::Meeting(from, link, _, offered), _) => {
                let here = self.tree.branches[from];
                let to_beat =
                    self.best.map_or(f64::INFINITY, |(_, cost)| cost) - here.cost - offered;
                let surcharge = self.steering.surcharge_of(here.pose, &link, to_beat);
                if surcharge < to_beat && self.steering.passes(here.pose, &link) {
                    if self.best.replace((node, here.cost + offered + surcharge)).is_none() {
                        self.left.set(POLISH);
                    }
                    // Inflated as the way by moves is, so that those get their turn.
                    out.push((GOAL, surcharge + (self.greed - 1.0) * (offered + surcharge)));
                }
            }
            (Node::Move(branch, at, gap), heuristic) => {
                let (key, parent) = (self.key(branch.pose, gap), self.tree.branches[branch.parent]);
                let mut index = branch.parent;
                if branch.pose != parent.pose {
                    if self.visited.contains(&key)
                        || !self.steering.passes(parent.pose, &[branch.pose])
                    {
                        return;
                    }
                    index = self.tree.branches.len();
                    self.tree.branches.push(branch);
                }
                self.visited.insert(key);
                self.left.set(self.left.get() - 1);
                if self.best.is_none() && heuristic < self.nearest - 0.2 * self.steering.size {
                    self.nearest = heuristic;
                    self.left.set(self.effort.patience);
                }
                self.offer_moves((index, at), gap, out);
                self.offer_meetings((index, at), out);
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
