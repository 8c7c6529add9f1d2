//! The search loop: A*, and its any-angle relatives.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::AddAssign;

use bytemuck::Zeroable;

/// The index of a node. A graph numbers its nodes densely from 0, and may add some as it goes.
pub type NodeId = u32;

/// Expansions between two looks at whether to stop.
const POLL_EVERY: u64 = 16;

/// What is searched.
pub trait Graph {
    /// How many nodes it has at the start.
    fn node_count(&self) -> usize;

    /// Appends each neighbour of `node`, with the cost of the edge to it.
    fn successors(&mut self, node: NodeId, out: &mut Vec<(NodeId, f64)>);

    /// An estimate of the cost from `node` to the goal.
    fn heuristic(&self, node: NodeId) -> f64;

    /// Whether the search ends at `node`.
    fn is_goal(&self, node: NodeId) -> bool;

    /// The least that going straight between two nodes can cost. Only any-angle rules ask.
    fn least_cost(&self, _from: NodeId, _to: NodeId) -> f64 {
        0.0
    }

    /// The [`least_cost`](Self::least_cost) beyond which a straight stretch is not made longer.
    fn longest_sight(&self) -> f64 {
        f64::INFINITY
    }

    /// The cost of going straight between two nodes, if that is clear. Only any-angle rules ask.
    fn sight(&mut self, _from: NodeId, _to: NodeId) -> Option<f64> {
        None
    }
}

/// How a node chooses its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParentRule {
    /// A*: a neighbour.
    Neighbour,
    /// Theta* (Nash et al., 2007): a neighbour's parent, if that is in sight.
    Eager,
    /// Lazy Theta* (Nash et al., 2010): assume that it is in sight, and look on expansion.
    Lazy,
    /// As `Lazy`, but a node that turns out costlier waits for its turn again. On a coarse graph the
    /// difference is too large to overlook.
    LazyRequeued,
}

/// Why a search found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// There is no passage to the goal, to the search's resolution.
    NoPath,
    /// There may be one, but the search gave up.
    NotFound,
    /// The caller asked it to stop.
    Stopped,
}

/// Counts of what a search did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Nodes expanded.
    pub expansions: u64,
    /// Lines of sight checked.
    pub sight_checks: u64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.expansions += other.expansions;
        self.sight_checks += other.sight_checks;
    }
}

#[derive(Clone, Copy, Zeroable)]
struct Label {
    cost: f64,
    parent: NodeId,
    /// The search's generation if open, one more if closed, and anything lower if not yet seen.
    stamp: u32,
}

/// What a lazy rule falls back on.
#[derive(Clone, Copy, Zeroable)]
struct Confirmed {
    cost: f64,
    parent: NodeId,
    /// The last parent whose line of sight was checked, so that it is not offered again.
    checked: NodeId,
}

/// A priority and a node in one word, which the heap moves in one step. It is ordered by priority
/// alone, so that results do not depend on how nodes are numbered.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry(u64);

impl Entry {
    #[inline]
    fn new(estimate: f64, node: NodeId) -> Self {
        // The bits of a float that is not negative sort as it does.
        Self(u64::from((estimate as f32).to_bits()) << 32 | u64::from(node))
    }

    #[inline]
    fn priority(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    fn node(self) -> NodeId {
        self.0 as NodeId
    }
}

impl Ord for Entry {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.priority().cmp(&self.priority())
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Working memory, kept between searches so that each costs only what it touches.
#[derive(Default)]
pub struct Scratch {
    labels: Vec<Label>,
    confirmed: Vec<Confirmed>,
    generation: u32,
    heap: BinaryHeap<Entry>,
    /// Nodes no costlier than the one being expanded. They skip the heap, and ties go to the deepest.
    ready: Vec<Entry>,
    edges: Vec<(NodeId, f64)>,
    /// The nodes that the last search expanded, if it was asked to record them.
    expanded: Vec<NodeId>,
    work: Work,
}

/// How to run a search.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// How nodes choose their parents.
    pub rule: ParentRule,
    /// Whether to keep the expanded nodes for [`Scratch::expanded`].
    pub record: bool,
    /// Asked every few microseconds whether to give up.
    pub stop: &'a dyn Fn() -> bool,
}

impl Scratch {
    /// The work done since the last call, by searches that failed too.
    pub fn take_work(&mut self) -> Work {
        std::mem::take(&mut self.work)
    }

    /// The nodes that the last search expanded, if it recorded them.
    pub(crate) fn expanded(&self) -> &[NodeId] {
        &self.expanded
    }

    pub(crate) fn count_sight_checks(&mut self, count: u64) {
        self.work.sight_checks += count;
    }

    /// Searches `graph` from `start`, and returns the nodes from there to a goal.
    ///
    /// # Errors
    /// If no goal can be reached, or the search is told to stop.
    #[inline]
    pub(crate) fn search(
        &mut self,
        graph: &mut impl Graph,
        start: NodeId,
        options: Options<'_>,
    ) -> Result<Vec<NodeId>, Failure> {
        let rule = options.rule;
        let lazy = matches!(rule, ParentRule::Lazy | ParentRule::LazyRequeued);
        self.begin(graph.node_count().max(start as usize + 1), start, lazy);
        let closed = self.generation + 1;
        while let Some(entry) = self.ready.pop().or_else(|| self.heap.pop()) {
            let (current, node) = (entry.priority(), entry.node());
            if self.labels[node as usize].stamp == closed {
                continue;
            }
            if lazy && self.confirm(graph, node) && rule == ParentRule::LazyRequeued {
                let again =
                    Entry::new(self.labels[node as usize].cost + graph.heuristic(node), node);
                if self
                    .ready
                    .last()
                    .or(self.heap.peek())
                    .is_some_and(|next| next.priority() < again.priority())
                {
                    self.heap.push(again);
                    continue;
                }
            }
            if graph.is_goal(node) {
                return Ok(self.path_to(node));
            }
            self.labels[node as usize].stamp = closed;
            self.work.expansions += 1;
            if self.work.expansions.is_multiple_of(POLL_EVERY) && (options.stop)() {
                return Err(Failure::Stopped);
            }
            if options.record {
                self.expanded.push(node);
            }
            // A* gets a copy of its own, free of the other rules' bookkeeping.
            match rule {
                ParentRule::Neighbour => self.expand(graph, node, current, ParentRule::Neighbour),
                any_angle => self.expand(graph, node, current, any_angle),
            }
        }
        Err(Failure::NoPath)
    }

    fn begin(&mut self, nodes: usize, start: NodeId, lazy: bool) {
        // Fresh zeroed memory costs nothing until it is touched.
        if self.labels.len() < nodes || self.generation >= u32::MAX - 3 {
            (self.labels, self.generation) = (bytemuck::zeroed_vec(nodes), 0);
        }
        if lazy && self.confirmed.len() < self.labels.len() {
            self.confirmed = bytemuck::zeroed_vec(self.labels.len());
        }
        self.generation += 2;
        self.heap.clear();
        self.ready.clear();
        self.expanded.clear();
        self.labels[start as usize] = Label { cost: 0.0, parent: start, stamp: self.generation };
        if lazy {
            self.confirmed[start as usize] = Confirmed { cost: 0.0, parent: start, checked: start };
        }
        self.ready.push(Entry::new(0.0, start));
    }

    /// Checks the line of sight that a lazy rule assumed. Returns whether there was one to check.
    #[inline]
    fn confirm(&mut self, graph: &mut impl Graph, node: NodeId) -> bool {
        let (parent, sure) =
            (self.labels[node as usize].parent, &mut self.confirmed[node as usize]);
        let assumed = parent != sure.parent;
        if assumed {
            self.work.sight_checks += 1;
            sure.checked = parent;
            let cost =
                graph.sight(parent, node).map(|cost| self.labels[parent as usize].cost + cost);
            if let Some(cost) = cost.filter(|&cost| is_no_costlier(cost, sure.cost)) {
                (sure.cost, sure.parent) = (cost, parent);
            }
            let label = &mut self.labels[node as usize];
            (label.cost, label.parent) = (sure.cost, sure.parent);
        }
        assumed
    }

    #[inline(always)]
    #[expect(clippy::needless_bitwise_bool, reason = "the lazy operators would branch")]
    fn expand(&mut self, graph: &mut impl Graph, via: NodeId, current: u32, rule: ParentRule) {
        let lazy = matches!(rule, ParentRule::Lazy | ParentRule::LazyRequeued);
        let Label { cost: via_cost, parent: grandparent, .. } = self.labels[via as usize];
        let has_grandparent = rule != ParentRule::Neighbour && grandparent != via;
        let first_leg = if has_grandparent { graph.least_cost(grandparent, via) } else { 0.0 };
        let may_bypass = has_grandparent && first_leg <= graph.longest_sight();
        let mut edges = std::mem::take(&mut self.edges);
        edges.clear();
        graph.successors(via, &mut edges);
        // Most edges lead nowhere new. Sifting them without a branch spares the mispredictions.
        let mut kept = 0;
        for index in 0..edges.len() {
            let (next, edge_cost) = edges[index];
            let label = self.labels.get(next as usize).copied().unwrap_or_else(Label::zeroed);
            let may_gain =
                (rule != ParentRule::Neighbour) | !is_no_costlier(label.cost, via_cost + edge_cost);
            edges[kept] = (next, edge_cost);
            kept += usize::from(
                (label.stamp < self.generation) | ((label.stamp == self.generation) & may_gain),
            );
        }
        for &(next, edge_cost) in &edges[..kept] {
            let index = next as usize;
            if index >= self.labels.len() {
                self.grow(index, lazy);
            }
            let label = self.labels[index];
            let is_new = label.stamp < self.generation;
            let known = if is_new { f64::INFINITY } else { label.cost };
            let (mut cost, mut parent) = (via_cost + edge_cost, via);
            if lazy {
                let sure = &mut self.confirmed[index];
                if is_new {
                    *sure = Confirmed { cost, parent, checked: next };
                } else if cost < sure.cost {
                    (sure.cost, sure.parent) = (cost, parent);
                }
                if may_bypass && sure.checked != grandparent {
                    // The straight way is shorter, and is assumed to cost as much beyond its length.
                    cost -= first_leg + graph.least_cost(via, next)
                        - graph.least_cost(grandparent, next);
                    parent = grandparent;
                }
            } else if may_bypass {
                self.work.sight_checks += 1;
                let base = self.labels[grandparent as usize].cost;
                if let Some(straight) = graph.sight(grandparent, next)
                    && is_no_costlier(base + straight, cost)
                {
                    (cost, parent) = (base + straight, grandparent);
                }
            }
            if !is_no_costlier(known, cost) {
                self.labels[index] = Label { cost, parent, stamp: self.generation };
                let entry = Entry::new(cost + graph.heuristic(next), next);
                if entry.priority() == current {
                    self.ready.push(entry);
                } else {
                    self.heap.push(entry);
                }
            }
        }
        self.edges = edges;
    }

    #[cold]
    fn grow(&mut self, index: usize, lazy: bool) {
        self.labels.resize(index + 1024, Label::zeroed());
        if lazy {
            self.confirmed.resize(self.labels.len(), Confirmed::zeroed());
        }
    }

    fn path_to(&self, goal: NodeId) -> Vec<NodeId> {
        let parent =
            |&node: &NodeId| Some(self.labels[node as usize].parent).filter(|&up| up != node);
        let mut nodes: Vec<NodeId> = std::iter::successors(Some(goal), parent).collect();
        nodes.reverse();
        nodes
    }
}

/// `a <= b`, but for rounding.
#[inline]
fn is_no_costlier(a: f64, b: f64) -> bool {
    a <= b + 1e-7
}
