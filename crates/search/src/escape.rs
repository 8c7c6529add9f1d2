//! Leading a robot out from a start that is not clear.
//!
//! The robot repeats one [`Nudge`] in small steps, each turning as far as the rule of [`Escape`]
//! allows. Beside a wall only the faintest turn is allowed at first, since the tail swings in; but
//! each allows a sharper one after it. A nudge that has gained clearance and can go no further is
//! followed by every other. The cheapest way out is found first.

use clearway_collision::{Escape, Progress};
use clearway_map::GridPose;
use clearway_motion::{Gear, Nudge, Path, PlanarPose, Steering, rotation};

use crate::best_first::{Failure, Graph, NodeId, Options, ParentRule, Scratch};

/// The cells that the body moves in a step, and in the shorter steps that are tried if it cannot.
const STEPS: [f64; 2] = [0.5, 0.125];
/// A step turns at most this many radians, so that any part of it is drivable too.
const SHARPEST_TURN: f64 = 0.08;
/// A turn that is refused is halved, down to this many radians. The next step tries so many times
/// as much.
const FAINTEST_TURN: f64 = 1e-6;
const TURN_GROWTH: f64 = 4.0;
/// The cells of clearance that a nudge must have gained to be worth following with others.
const LEAST_GAIN: f64 = 0.05;
/// The search gives up after this many poses.
const MOST_POSES: usize = 6000;

const START: NodeId = 0;

#[derive(Clone, Copy)]
struct Node {
    parent: NodeId,
    pose: GridPose,
    progress: Progress,
    nudge: Nudge,
    /// The turn that the next step tries first.
    turn: f64,
    /// The progress when the nudge began.
    began: Progress,
}

struct Nudging<'a> {
    rule: &'a Escape<'a>,
    steering: Steering,
    is_exit: &'a dyn Fn(GridPose) -> bool,
    stop: &'a dyn Fn() -> bool,
    nodes: Vec<Node>,
}

/// The cheapest way that is found from `start` to a pose that `is_exit`, and is proved to keep
/// `rule`. Its moves are straight.
///
/// # Errors
/// If none is found, or `stop` says to give up.
pub fn escape(
    rule: &Escape<'_>,
    steering: Steering,
    start: GridPose,
    is_exit: &dyn Fn(GridPose) -> bool,
    stop: &dyn Fn() -> bool,
    scratch: &mut Scratch,
) -> Result<Path<GridPose>, Failure> {
    let at_rest = Nudge { gear: Gear::Spin, along: [0.0; 2].into(), curvature: 0.0 };
    let (progress, began) = (rule.at_start(), rule.at_start());
    let nodes =
        vec![Node { parent: START, pose: start, progress, nudge: at_rest, turn: 0.0, began }];
    let mut graph = Nudging { rule, steering, is_exit, stop, nodes };
    let options = Options { rule: ParentRule::Neighbour, record: false, stop };
    match scratch.search(&mut graph, START, options) {
        Err(Failure::NoPath) => Err(Failure::NotFound),
        found => found.map(|nodes| graph.path(&nodes)),
    }
}

impl Nudging<'_> {
    fn path(&self, nodes: &[NodeId]) -> Path<GridPose> {
        let mut path = Path::new(self.nodes[START as usize].pose);
        for node in nodes[1..].iter().map(|&node| &self.nodes[node as usize]) {
            path.extend(node.nudge.gear, [node.pose]);
        }
        path
    }

    /// One more step of the nudge of `from`, if any keeps the rule.
    fn step(&self, from: &Node) -> Option<Node> {
        let Nudge { gear, along, curvature } = from.nudge;
        STEPS.into_iter().find_map(|step| {
            let sharpest = (curvature * step).clamp(-SHARPEST_TURN, SHARPEST_TURN);
            let first = if from.turn.abs() < sharpest.abs() { from.turn } else { sharpest };
            let halved = std::iter::successors(Some(first), |turn| Some(0.5 * turn));
            let fainter = halved.skip(1).take_while(|turn| turn.abs() > FAINTEST_TURN).chain([0.0]);
            let fainter = fainter.filter(|_| gear != Gear::Spin && first != 0.0);
            std::iter::once(first).chain(fainter).find_map(|turn| {
                let chord = rotation(from.pose.yaw + 0.5 * turn) * along * step;
                let pose = GridPose::at(from.pose.position + chord, from.pose.yaw + turn);
                let progress = self.rule.advance(from.progress, from.pose, pose)?;
                let turn = (TURN_GROWTH * turn.abs().max(FAINTEST_TURN)).copysign(curvature);
                Some(Node { pose, progress, turn, ..*from })
            })
        })
    }
}

impl Graph for Nudging<'_> {
    fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn successors(&mut self, node: NodeId, out: &mut Vec<(NodeId, f64)>) {
        let from = self.nodes[node as usize];
        let has_turned_round =
            (from.pose.yaw - self.nodes[0].pose.yaw).abs() > std::f64::consts::PI;
        if self.nodes.len() > MOST_POSES || has_turned_round {
            return;
        }
        // An exit that is expanded has failed its proof, and so would all that follow it.
        if node != START && (self.is_exit)(from.pose) {
            return;
        }
        let mut next: Vec<Node> =
            (node != START).then(|| self.step(&from)).flatten().into_iter().collect();
        if node == START
            || (next.is_empty() && from.progress.gain_since(&from.began).0 > LEAST_GAIN)
        {
            let begin = |nudge| Node { nudge, turn: f64::INFINITY, began: from.progress, ..from };
            let nudges = self.steering.nudges(from.pose.yaw).into_iter();
            next.extend(nudges.filter_map(|nudge| self.step(&begin(nudge))));
        }
        for to in next {
            let (length, turn) =
                (from.pose.chord_to(to.pose).norm(), (to.pose.yaw - from.pose.yaw).abs());
            let cost = self.steering.cost([from.nudge.gear, to.nudge.gear], length, turn);
            out.push((self.nodes.len() as NodeId, cost));
            self.nodes.push(Node { parent: node, ..to });
        }
    }

    fn heuristic(&self, _: NodeId) -> f64 {
        0.0
    }

    fn is_goal(&self, node: NodeId) -> bool {
        (self.is_exit)(self.nodes[node as usize].pose) && {
            let parent = |&at: &NodeId| (at != START).then(|| self.nodes[at as usize].parent);
            let lineage = std::iter::successors(Some(node), parent);
            let mut poses: Vec<GridPose> = lineage.map(|at| self.nodes[at as usize].pose).collect();
            poses.reverse();
            self.rule.is_kept_by(&poses, self.stop)
        }
    }
}
