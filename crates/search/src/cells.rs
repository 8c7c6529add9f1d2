//! The textbook planners, on a node a cell.

use std::f64::consts::SQRT_2;

use clearway_collision::{Lattice, Placement};
use clearway_esdf::Changes;
use clearway_map::{Cell, GridPoint, Window};

use crate::best_first::{Failure, Graph, NodeId, ParentRule, Scratch};
use crate::route::entries;
use crate::{Metric, Request, Route};

/// A planner from the literature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Textbook {
    /// A*, cutting no corners.
    AStar,
    /// A*, then dropping every corner that the line of sight allows.
    AStarShortcut,
    /// Theta* (Nash et al., 2007).
    Theta,
    /// Lazy Theta* (Nash et al., 2010).
    LazyTheta,
}

/// Which cells are next to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbours {
    /// Those that share a side.
    Four,
    /// Those that share a side or a corner.
    Eight,
}

/// The cell centres at which a disc fits.
#[derive(Clone, Debug, PartialEq)]
pub struct CellSearch {
    lattice: Lattice,
}

impl CellSearch {
    /// Prepares for searches under `metric`.
    pub fn new(metric: &Metric<'_>) -> Self {
        Self { lattice: Lattice::new(&metric.guarded, Placement::Centres) }
    }

    /// Takes in an update of the metric's world.
    pub fn update(&mut self, metric: &Metric<'_>, changes: &Changes) {
        self.lattice.update(&metric.guarded, changes.shift, &changes.cells);
    }

    /// Whether a search can begin at `point`, at which the disc must be clear.
    pub fn can_enter(&self, metric: &Metric<'_>, point: GridPoint) -> bool {
        entries(&self.lattice, metric.disc, point).next().is_some()
    }

    /// Runs `planner` under the metric that the cells were prepared for.
    ///
    /// # Errors
    /// If there is no route, or the request says to stop.
    pub fn search(
        &self,
        metric: &Metric<'_>,
        planner: Textbook,
        neighbours: Neighbours,
        request: &Request<'_>,
        scratch: &mut Scratch,
    ) -> Result<Route, Failure> {
        let entry = |end| entries(&self.lattice, metric.disc, end).next().ok_or(Failure::NoPath);
        let ends = [entry(request.start)?, entry(request.goal)?];
        let whole = Window::whole(self.lattice.fits().cols(), self.lattice.fits().rows());
        let rule = match planner {
            Textbook::AStar | Textbook::AStarShortcut => ParentRule::Neighbour,
            Textbook::Theta => ParentRule::Eager,
            Textbook::LazyTheta => ParentRule::Lazy,
        };
        let area = Area { lattice: &self.lattice, window: whole, neighbours };
        let mut route = area.search(metric, rule, ends, request, scratch)?;
        if planner == Textbook::AStarShortcut {
            scratch.count_sight_checks(metric.shortcut(&mut route.points, request.stop));
        }
        drop_straight_corners(&mut route.points);
        // An end that is off its cell's centre need not hook round to it.
        for (end, entry) in [request.goal, request.start].into_iter().zip([ends[1], ends[0]]) {
            route.points.reverse();
            if let [_, centre, next, ..] = route.points[..]
                && centre == self.lattice.point(entry)
                && metric.guarded.sees(end, next)
            {
                route.points.remove(1);
            }
        }
        Ok(route)
    }
}

pub(crate) fn drop_straight_corners(points: &mut Vec<GridPoint>) {
    let mut kept: Vec<GridPoint> = Vec::new();
    for &point in points.iter() {
        if let [.., before, corner] = kept[..]
            && (corner - before).perp(&(point - corner)) == 0.0
        {
            kept.pop();
        }
        kept.push(point);
    }
    *points = kept;
}

/// The part of a lattice that a search may use.
pub(crate) struct Area<'a> {
    pub lattice: &'a Lattice,
    pub window: Window,
    pub neighbours: Neighbours,
}

impl Area<'_> {
    /// The route between the request's ends, which enter the lattice at `ends`.
    pub(crate) fn search(
        &self,
        metric: &Metric<'_>,
        rule: ParentRule,
        [first, last]: [Cell; 2],
        request: &Request<'_>,
        scratch: &mut Scratch,
    ) -> Result<Route, Failure> {
        // What a diagonal step saves on two straight ones, where the route is bound to steps.
        let saving = match (rule, self.neighbours) {
            (ParentRule::Neighbour, Neighbours::Four) => Some(0.0),
            (ParentRule::Neighbour, Neighbours::Eight) => Some(2.0 - SQRT_2),
            _ => None,
        };
        // An odd stride keeps the rows of a column out of each other's way in the cache.
        let stride = self.window.cols.len().max(2) as NodeId | 1;
        let per_row = u64::MAX / u64::from(stride) + 1;
        let mut graph = CellGraph {
            area: self,
            metric,
            stride,
            per_row,
            goal: last,
            heuristic_weight: request.heuristic_weight,
            saving,
        };
        let start = graph.node(first);
        let nodes = scratch.search(&mut graph, start, request.options(rule))?;
        let point = |&node: &NodeId| graph.point(node);
        let points =
            [request.start].into_iter().chain(nodes.iter().map(point)).chain([request.goal]);
        Ok(Route {
            points: points.collect(),
            expanded: scratch.expanded().iter().map(point).collect(),
        })
    }
}

struct CellGraph<'a> {
    area: &'a Area<'a>,
    metric: &'a Metric<'a>,
    stride: NodeId,
    /// 2⁶⁴ over the stride, so that finding a node's cell takes no division.
    per_row: u64,
    goal: Cell,
    heuristic_weight: f64,
    saving: Option<f64>,
}

impl CellGraph<'_> {
    #[inline]
    fn node(&self, cell: Cell) -> NodeId {
        let Window { cols, rows } = &self.area.window;
        (cell.row - rows.start) as NodeId * self.stride + (cell.col - cols.start) as NodeId
    }

    #[inline]
    fn cell(&self, node: NodeId) -> Cell {
        let Window { cols, rows } = &self.area.window;
        let row = ((u128::from(node) * u128::from(self.per_row)) >> 64) as NodeId;
        Cell {
            col: cols.start + (node - row * self.stride) as usize,
            row: rows.start + row as usize,
        }
    }

    #[inline]
    fn point(&self, node: NodeId) -> GridPoint {
        self.area.lattice.point(self.cell(node))
    }

    /// A slanted passage can be clear though neither cell beside a diagonal step is.
    #[cold]
    fn squeezes(&self, from: NodeId, to: NodeId) -> bool {
        self.metric.guarded.sees(self.point(from), self.point(to))
    }

    /// Which of the three cells of `row` round `col` are open, as bits from the left.
    #[inline(always)]
    fn open_three(&self, col: usize, row: usize) -> u64 {
        let Area { lattice, window, .. } = self.area;
        if !window.rows.contains(&row) {
            return 0;
        }
        let within = if col + 1 < window.cols.end { 0b111 } else { 0b011 };
        let fits = lattice.fits();
        within
            & if col > window.cols.start {
                fits.word_from(col - 1, row)
            } else {
                fits.word_from(col, row) << 1
            }
    }
}

impl Graph for CellGraph<'_> {
    fn node_count(&self) -> usize {
        self.area.window.rows.len() * self.stride as usize
    }

    #[inline(always)]
    fn successors(&mut self, node: NodeId, out: &mut Vec<(NodeId, f64)>) {
        let Cell { col, row } = self.cell(node);
        let rows = [
            self.open_three(col, row.wrapping_sub(1)),
            self.open_three(col, row),
            self.open_three(col, row + 1),
        ];
        let open = |right: i32, up: i32| rows[(up + 1) as usize] >> (right + 1) & 1 != 0;
        let step = |right: i32, up: i32| node.wrapping_add_signed(up * self.stride as i32 + right);
        let has_diagonals = self.area.neighbours == Neighbours::Eight;
        if has_diagonals && rows[0] & rows[1] & rows[2] == 0b111 && self.metric.is_length() {
            let (straight, diagonal) =
                (|right, up| (step(right, up), 1.0), |right, up| (step(right, up), SQRT_2));
            out.extend_from_slice(&[
                straight(1, 0),
                straight(0, 1),
                straight(-1, 0),
                straight(0, -1),
            ]);
            out.extend_from_slice(&[
                diagonal(1, 1),
                diagonal(-1, 1),
                diagonal(-1, -1),
                diagonal(1, -1),
            ]);
            return;
        }
        for (right, up) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
            if open(right, up) {
                out.push((step(right, up), 1.0));
            }
        }
        if has_diagonals {
            for (right, up) in [(1, 1), (-1, 1), (-1, -1), (1, -1)] {
                let is_beside_open = open(right, 0) && open(0, up);
                let may_squeeze = !open(right, 0) && !open(0, up);
                if open(right, up)
                    && (is_beside_open || (may_squeeze && self.squeezes(node, step(right, up))))
                {
                    out.push((step(right, up), SQRT_2));
                }
            }
        }
        if !self.metric.is_length() {
            let here = self.metric.penalty(self.point(node));
            for (next, cost) in out {
                *cost *= 1.0 + 0.5 * (here + self.metric.penalty(self.point(*next)));
            }
        }
    }

    #[inline]
    fn heuristic(&self, node: NodeId) -> f64 {
        let cell = self.cell(node);
        let (across, up) =
            (cell.col.abs_diff(self.goal.col) as i32, cell.row.abs_diff(self.goal.row) as i32);
        let (x, y, shorter) = (f64::from(across), f64::from(up), f64::from(across.min(up)));
        self.heuristic_weight
            * self.saving.map_or_else(|| (x * x + y * y).sqrt(), |saving| x + y - saving * shorter)
    }

    #[inline]
    fn is_goal(&self, node: NodeId) -> bool {
        node == self.node(self.goal)
    }

    #[inline]
    fn least_cost(&self, from: NodeId, to: NodeId) -> f64 {
        (self.point(to) - self.point(from)).norm()
    }

    #[inline]
    fn sight(&mut self, from: NodeId, to: NodeId) -> Option<f64> {
        self.metric.sight(self.point(from), self.point(to))
    }
}
