//! Whether two nodes are joined, by the Bug2 algorithm (Lumelsky and Stepanov, 1987): go along the
//! line between them, and round each obstacle on it until the line is met further on.

use super::lattice::{Floor, Node};

/// How many steps are taken between two looks at the clock.
const STEPS_UNWATCHED: usize = 4096;

pub(super) enum Outcome {
    /// Neighbouring nodes from the start to the goal, at all of which the disc fits.
    Joined(Vec<Node>),
    Parted(Wall),
}

/// A closed contour that has the start on one side and the goal on the other.
pub(super) struct Wall {
    /// The nodes along both its sides.
    pub nodes: Vec<Node>,
    /// Whether it bounds the floor round the goal, or else that round the start.
    pub shuts_in_goal: bool,
}

/// Walks from both ends in turn, so that one which is shut into a small room ends the work soon.
/// `None` if `stop` says to give up.
pub(super) fn walk(floor: Floor<'_>, ends: [Node; 2], stop: &dyn Fn() -> bool) -> Option<Outcome> {
    if let Some(side) = ends.iter().position(|&end| !floor.fits(end)) {
        return Some(Outcome::Parted(Wall { nodes: vec![ends[side]], shuts_in_goal: side == 1 }));
    }
    let mut bugs = [Bug::new(floor, ends[0], ends[1]), Bug::new(floor, ends[1], ends[0])];
    while !stop() {
        for side in (0..STEPS_UNWATCHED).map(|step| step % 2) {
            let bug = &mut bugs[side];
            if bug.has_arrived() {
                let mut way = std::mem::take(&mut bug.way);
                if side == 1 {
                    way.reverse();
                }
                return Some(Outcome::Joined(way));
            }
            if let Some(nodes) = bug.step() {
                return Some(Outcome::Parted(Wall { nodes, shuts_in_goal: side == 1 }));
            }
        }
    }
    None
}

/// A place on a contour: a node at which the disc fits, and the step to one at which it does not.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Contact {
    node: Node,
    inwards: Node,
}

impl Contact {
    /// The next place along the contour, to the left or to the right.
    #[inline]
    fn next(self, floor: Floor<'_>, leftwards: bool) -> Self {
        let Self { node, inwards } = self;
        let along = if leftwards { inwards.left() } else { -inwards.left() };
        if floor.fits(node + along + inwards) {
            Self { node: node + along + inwards, inwards: -along }
        } else if floor.fits(node + along) {
            Self { node: node + along, inwards }
        } else {
            Self { node, inwards: along }
        }
    }
}

struct Bug<'a> {
    floor: Floor<'a>,
    /// From its own end to the other, by steps along one axis of the lattice at a time.
    line: Vec<Node>,
    /// How far along the line it has come, and by which way.
    reached: usize,
    way: Vec<Node>,
    /// How far it has gone round the obstacle ahead, each way. Empty where there is none.
    detours: [Vec<Contact>; 2],
}

impl<'a> Bug<'a> {
    fn new(floor: Floor<'a>, from: Node, to: Node) -> Self {
        let (count, span) = (from.steps_to(to) as i64, to + -from);
        let node = |index: i64| {
            let along_u = index * i64::from(span.u.abs()) / count.max(1);
            let [u, v] = [along_u, index - along_u].map(|steps| steps as i32);
            from + Node { u: u * span.u.signum(), v: v * span.v.signum() }
        };
        let line = (0..=count).map(node).collect();
        Self { floor, line, reached: 0, way: vec![from], detours: Default::default() }
    }

    fn has_arrived(&self) -> bool {
        self.reached + 1 == self.line.len()
    }

    /// Goes on by a step. Returns the nodes of a contour that it has gone all round.
    #[inline]
    fn step(&mut self) -> Option<Vec<Node>> {
        if self.detours[0].is_empty() {
            let (node, next) = (self.line[self.reached], self.line[self.reached + 1]);
            if self.floor.fits(next) {
                self.reached += 1;
                self.way.push(next);
                return None;
            }
            for detour in &mut self.detours {
                detour.push(Contact { node, inwards: next + -node });
            }
        }
        for side in 0..2 {
            let contact = self.detours[side].last()?.next(self.floor, side == 0);
            self.detours[side].push(contact);
            let index = self.line[0].steps_to(contact.node);
            if index > self.reached && self.line.get(index) == Some(&contact.node) {
                self.reached = index;
                self.way.extend(self.detours[side].iter().map(|contact| contact.node));
                self.detours.iter_mut().for_each(Vec::clear);
                return None;
            }
            if self.detours[1 - side].last() == Some(&contact) {
                let contacts = self.detours.iter().flatten();
                return Some(contacts.flat_map(|at| [at.node, at.node + at.inwards]).collect());
            }
        }
        None
    }
}
