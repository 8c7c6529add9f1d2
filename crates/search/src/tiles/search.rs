//! Lazy Theta* over the pieces of tiles.

use clearway_map::{Cell, GridPoint};

use super::Tiles;
use crate::best_first::{Failure, Graph, NodeId, ParentRule, Scratch};
use crate::cells::Area;
use crate::route::entries;
use crate::{Metric, Neighbours, Request, Route, Weights};

/// About how much longer a route through the pieces is than the same route pulled taut. The
/// heuristic allows for it.
const LOOSENESS: f64 = 1.02;
/// Cells beyond which a line of sight is not extended: it would cost more than it tells, and
/// tightening removes the extra corners.
const LONGEST_SIGHT: f64 = 120.0;
/// Labelling so many nodes takes about as long as a search does between two looks at its deadline.
const NODES_A_POLL: usize = 64;

/// A point of a route, the lattice point that it sees, and the piece which that is in.
#[derive(Clone, Copy)]
struct Anchor {
    point: GridPoint,
    cell: Cell,
    node: NodeId,
}

impl Tiles {
    /// The components that the disc can enter from `point`, at which it must be clear. See
    /// [`component_at`](Self::component_at).
    pub fn components_from(&self, metric: &Metric<'_>, point: GridPoint) -> Vec<u32> {
        let mut found: Vec<u32> = self
            .anchors(metric, point)
            .map(|anchor| self.components()[anchor.node as usize])
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Whether a search can begin at `point`, at which the disc must be clear.
    pub fn can_enter(&self, metric: &Metric<'_>, point: GridPoint) -> bool {
        self.anchors(metric, point).next().is_some()
    }

    /// Finds a cheap route under the metric that the tiles were prepared for. It is found if there
    /// is one that leaves a cell to spare. Its corners lie loosely: tighten it before use.
    ///
    /// # Errors
    /// If there is no route, which takes little or no search, or the request says to stop.
    pub fn search(
        &self,
        metric: &Metric<'_>,
        request: &Request<'_>,
        scratch: &mut Scratch,
    ) -> Result<Route, Failure> {
        let Request { start, goal, .. } = *request;
        let straight = || Route { points: vec![start, goal], expanded: Vec::new() };
        scratch.count_sight_checks(1);
        // No detour is worth looking for unless it can save more than the tiles' own error.
        if metric.sight(start, goal).is_some_and(|cost| cost <= 1.002 * (goal - start).norm()) {
            return Ok(straight());
        }
        if let Some(found) = self.search_unlabelled(metric, request, scratch) {
            return found;
        }
        match self.joined_ends(metric, start, goal) {
            Some(ends) => self.search_between(metric, ends, request, scratch),
            None => metric.disc.sees(start, goal).then(straight).ok_or(Failure::NoPath),
        }
    }

    /// While the components are not known, searches between the nearest entries in the hope that they
    /// are connected. Once that has taken as long as labelling would, it finds out. `None` if they are not.
    fn search_unlabelled(
        &self,
        metric: &Metric<'_>,
        request: &Request<'_>,
        scratch: &mut Scratch,
    ) -> Option<Result<Route, Failure>> {
        self.components.get().is_none().then_some(())?;
        let ends = [
            self.anchors(metric, request.start).next()?,
            self.anchors(metric, request.goal).next()?,
        ];
        let is_apart =
            || self.components()[ends[0].node as usize] != self.components()[ends[1].node as usize];
        let patience = std::cell::Cell::new(self.nodes.len() / NODES_A_POLL);
        let stop = || {
            (request.stop)()
                || (patience.replace(patience.get().saturating_sub(1)) == 0 && is_apart())
        };
        let found =
            self.search_between(metric, ends, &Request { stop: &stop, ..*request }, scratch);
        (found.is_ok() || !is_apart()).then_some(found)
    }

    fn search_between(
        &self,
        metric: &Metric<'_>,
        ends: [Anchor; 2],
        request: &Request<'_>,
        scratch: &mut Scratch,
    ) -> Result<Route, Failure> {
        let mut graph = TileGraph {
            tiles: self,
            metric,
            ends,
            heuristic_weight: LOOSENESS * request.heuristic_weight,
        };
        let nodes =
            scratch.search(&mut graph, ends[0].node, request.options(ParentRule::LazyRequeued))?;
        let expanded = scratch.expanded().iter().map(|&node| graph.point(node)).collect();
        let between = nodes.iter().take(nodes.len() - 1).skip(1).map(|&node| {
            let point = graph.point(node);
            Anchor { point, cell: self.lattice.nearest(point), node }
        });
        let mut points = Vec::with_capacity(nodes.len() + 8);
        points.push(request.start);
        let mut from = ends[0];
        for to in between.chain([ends[1]]) {
            let may_be_hidden = from.node == to.node
                || self.links_of(from.node).iter().any(|link| link.to == to.node);
            if may_be_hidden && !metric.guarded.sees(from.point, to.point) {
                points.extend(&self.bridge(metric, [from, to], request, scratch)?[1..]);
            } else {
                points.push(to.point);
            }
            from = to;
        }
        Ok(Route { points, expanded })
    }

    fn anchors<'a>(
        &'a self,
        metric: &Metric<'a>,
        point: GridPoint,
    ) -> impl Iterator<Item = Anchor> + 'a {
        entries(&self.lattice, metric.disc, point)
            .filter_map(move |cell| Some(Anchor { point, cell, node: self.node_at(cell)? }))
    }

    /// The nearest entries of the two ends that lie in one component.
    fn joined_ends(
        &self,
        metric: &Metric<'_>,
        start: GridPoint,
        goal: GridPoint,
    ) -> Option<[Anchor; 2]> {
        let component = |anchor: &Anchor| self.components()[anchor.node as usize];
        let mut tried = None;
        self.anchors(metric, start).find_map(|first| {
            (tried.replace(component(&first)) != tried).then_some(())?;
            Some([
                first,
                self.anchors(metric, goal).find(|last| component(last) == component(&first))?,
            ])
        })
    }

    /// A way from cell to cell between two anchors whose pieces touch.
    fn bridge(
        &self,
        metric: &Metric<'_>,
        [from, to]: [Anchor; 2],
        request: &Request<'_>,
        scratch: &mut Scratch,
    ) -> Result<Vec<GridPoint>, Failure> {
        let [a, b] =
            [from, to].map(|anchor| self.squares[anchor.node as usize].window(&self.lattice));
        let window = a.joined(&b);
        let area = Area { lattice: &self.lattice, window, neighbours: Neighbours::Eight };
        let local = Request {
            start: from.point,
            goal: to.point,
            heuristic_weight: 1.5,
            record: false,
            ..*request
        };
        // Risk is left to tightening; weighing it here would take most of a short query's time.
        let plain = Metric::new(metric.disc, Weights::default());
        let mut points = area
            .search(&plain, ParentRule::Neighbour, [from.cell, to.cell], &local, scratch)?
            .points;
        crate::cells::drop_straight_corners(&mut points);
        Ok(points)
    }
}

/// The tiles' graph, with the nodes of the start's and the goal's pieces moved onto those points.
struct TileGraph<'a> {
    tiles: &'a Tiles,
    metric: &'a Metric<'a>,
    ends: [Anchor; 2],
    heuristic_weight: f64,
}

impl TileGraph<'_> {
    #[inline]
    fn point(&self, node: NodeId) -> GridPoint {
        let end = self.ends.iter().find(|end| end.node == node);
        end.map_or_else(|| self.tiles.nodes[node as usize].point, |end| end.point)
    }
}

impl Graph for TileGraph<'_> {
    fn node_count(&self) -> usize {
        self.tiles.nodes.len()
    }

    #[inline]
    fn successors(&mut self, node: NodeId, out: &mut Vec<(NodeId, f64)>) {
        let [start, goal] = self.ends.map(|end| end.node);
        out.extend(self.tiles.links_of(node).iter().map(|link| {
            if node == start || link.to == goal {
                let (a, b) = (self.point(node), self.point(link.to));
                let hidden = || 1.2 * (b - a).norm() + f64::from(link.penalty);
                (link.to, self.metric.sight(a, b).unwrap_or_else(hidden))
            } else {
                (link.to, f64::from(link.length) + f64::from(link.penalty))
            }
        }));
    }

    #[inline]
    fn heuristic(&self, node: NodeId) -> f64 {
        self.heuristic_weight * (self.ends[1].point - self.point(node)).norm()
    }

    #[inline]
    fn is_goal(&self, node: NodeId) -> bool {
        node == self.ends[1].node
    }

    #[inline]
    fn least_cost(&self, from: NodeId, to: NodeId) -> f64 {
        (self.point(to) - self.point(from)).norm()
    }

    fn longest_sight(&self) -> f64 {
        LONGEST_SIGHT
    }

    #[inline]
    fn sight(&mut self, from: NodeId, to: NodeId) -> Option<f64> {
        self.metric.sight(self.point(from), self.point(to))
    }
}
