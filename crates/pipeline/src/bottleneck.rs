//! Where the way is shut, and by how much: the narrowest place on the widest way.
//!
//! The width is bisected. Each trial walks round the obstacles between the two ends, so the work
//! follows their perimeter and not the map's area.

mod lattice;
mod walk;

use std::collections::HashSet;
use std::fmt;

use clearway_collision::Validator;
use clearway_esdf::Obstacles;
use clearway_map::{Cells, GridPoint, Point};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use self::lattice::{Floor, Node};
use self::walk::{Outcome, Wall, walk};
use crate::Scene;

/// Widths are tried in steps of this many cells. A power of two keeps whole widths exact.
const STEP: f64 = 0.25;
/// No opening between two obstacles is narrower than a cell.
const NARROWEST: f64 = 1.0;
/// The search finds any way that is this many cells wider than the circle which the robot turns in.
/// If there is one, something other than width has shut it.
const SPARE: f64 = 2.0;
/// The narrowest place is at most this many cells further from a side than the node found for it.
const NODE_ERROR: f64 = 1.5;
/// How often its two sides are moved closer together, each time to the nearest obstacle.
const SHRINKINGS: usize = 20;

/// The narrowest place on the widest way to somewhere that the robot cannot reach.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bottleneck {
    /// Its middle.
    pub at: Point,
    /// The distance in metres between the obstacles on its two sides. Slanted gaps that differ by
    /// under a cell may be taken for each other.
    pub width: f64,
    /// The robot's width with its margin on both sides. A polygon may need more than this to turn.
    pub robot_width: f64,
}

impl Bottleneck {
    /// The bottleneck between two places at which the robot of `scene` can stand. There is none if
    /// they are walled off, if no way is too narrow, or if `stop` says to give up.
    pub(crate) fn between(
        scene: &Scene,
        ends: [Point; 2],
        stop: &dyn Fn() -> bool,
    ) -> Option<Self> {
        let (validator, frame) = (Validator::from(scene), scene.map().frame());
        let (field, (size, _)) = (validator.world().field(), validator.footprint().bounding_box());
        let body = if scene.planned_kinematics().slides() { size.min() } else { size.y };
        let robot_width = frame.to_metres(Cells(body)) + 2.0 * scene.margin();
        let ample = 2.0 * validator.reach().0 + SPARE;
        // The field says nothing of what lies beyond its reach.
        let ample = (robot_width > 0.0).then_some(ample.min(2.0 * field.reach()))?;
        let ends = ends.map(|end| Floor::new(field, ample).widest_near(frame.to_grid(end)));
        let trial = |steps: u32| walk(Floor::new(field, f64::from(steps) * STEP), ends, stop);

        let (mut passed, mut shut) = ((NARROWEST / STEP) as u32 - 1, (ample / STEP) as u32 + 1);
        let (mut way, mut wall) = (None, None);
        while passed + 1 < shut {
            let steps = passed.midpoint(shut);
            match trial(steps)? {
                Outcome::Joined(found) => (passed, way) = (steps, Some(found)),
                Outcome::Parted(found) => (shut, wall) = (steps, Some(found)),
            }
        }
        let (at, width) =
            narrowest(field.obstacles(), &beyond(way?, &wall?)?, f64::from(passed) * STEP);
        Some(Self { at: frame.to_world(at), width: frame.to_metres(Cells(width)), robot_width })
    }
}

/// `way`, from where it leaves `wall` behind for good. A disc that is one step wider stops there.
fn beyond(mut way: Vec<Node>, wall: &Wall) -> Option<Vec<Node>> {
    if wall.shuts_in_goal {
        way.reverse();
    }
    way.dedup();
    let rim: HashSet<&Node> = wall.nodes.iter().collect();
    let mouth = way.iter().rposition(|node| rim.contains(node))?;
    Some(way.split_off(mouth))
}

/// The middle and the exact width of the gap that `way` is about to enter, which a disc `passed`
/// cells wide gets through. The wider disc stops less than its own width short of that gap.
fn narrowest(obstacles: &Obstacles, way: &[Node], passed: f64) -> (GridPoint, f64) {
    let near = way.iter().take((passed + 2.0 * NODE_ERROR) as usize);
    let gaps = near.filter_map(|node| gap_at(obstacles, node.point(), 0.5 * passed + NODE_ERROR));
    let gaps = gaps.map(|[a, b]| (a + (b - a) * 0.5, (b - a).norm()));
    // A narrower gap is one beside the way.
    let on_way = gaps.filter(|(_, width)| *width > passed - 2.0 * STEP);
    on_way.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((way[0].point(), passed))
}

/// The closest points of the obstacles on either side of `near`, if both are within `limit` of it.
fn gap_at(obstacles: &Obstacles, near: GridPoint, limit: f64) -> Option<[GridPoint; 2]> {
    /// A point this far across a gap is nearer to the side that it is measured from.
    const OWN_SIDE: f64 = 0.45;
    let nearest = |at: GridPoint| Some(obstacles.nearest(at, at, limit)?.on_obstacle);
    let mut a = nearest(near)?;
    let away = (near - a).try_normalize(0.0)?;
    let mut probes = (1..=(NODE_ERROR / STEP) as u32).map(|n| near + away * (f64::from(n) * STEP));
    let mut b = probes.find_map(|at| nearest(at).filter(|&side| (side - near).dot(&away) > 0.0))?;
    for _ in 0..SHRINKINGS {
        (a, b) = (b, nearest(a + (b - a) * OWN_SIDE).unwrap_or(a));
    }
    Some([a, b])
}

impl fmt::Display for Bottleneck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Metres that print as nothing.
        const UNSEEN: f64 = 5e-4;
        let Self { at, width, robot_width } = *self;
        write!(f, "the widest way narrows to {width:.3} m at ({:.2}, {:.2}), ", at.x, at.y)?;
        match robot_width - width {
            lack if lack > UNSEEN => {
                write!(
                    f,
                    "{lack:.3} m less than the {robot_width:.3} m of the robot and its margin"
                )
            }
            _ => write!(
                f,
                "and the robot, {robot_width:.3} m wide with its margin, lacks the room to pass there \
                 or to turn on the way"
            ),
        }
    }
}

impl Serialize for Bottleneck {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("Bottleneck", 3)?;
        record.serialize_field("at", &[self.at.x, self.at.y])?;
        record.serialize_field("width", &self.width)?;
        record.serialize_field("robot_width", &self.robot_width)?;
        record.end()
    }
}
