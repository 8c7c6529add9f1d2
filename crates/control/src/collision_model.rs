//! The robot's body, as rollouts measure it.

use clearway::{Point, Pose, Robot, Scene};
use clearway_collision::{Circle, Validator};
use clearway_esdf::BodyField;
use clearway_map::Cells;

/// The distance to movers is sampled this many metres out from an outline.
const MOVER_REACH: f64 = 2.0;
/// Metres between those samples. They only feed a cost; the guard measures movers exactly.
const BODY_FIELD_SPACING: f64 = 0.05;
/// The least radius of a disc robot's probe, in cells. The field is 0 both beside a wall and within
/// it, so a probe of no size would never be seen to collide.
const MIN_PROBE_RADIUS: f64 = 0.3;

/// The robot's body in the forms that collision checks need, prepared once for a map's resolution.
#[derive(Clone, Debug)]
pub(crate) struct CollisionModel {
    robot: Robot,
    resolution: f64,
    /// Discs within the body that stand for it in rollouts: x, y and radius.
    pub probes: Vec<[f32; 3]>,
    /// The distance to a polygon's outline, in metres.
    pub field: Option<BodyField>,
}

impl CollisionModel {
    pub fn of(scene: &Scene) -> Self {
        let (robot, frame) = (scene.robot().clone(), scene.map().frame());
        let least = if robot.outline().is_some() { 0.0 } else { MIN_PROBE_RADIUS };
        let in_metres = |&Circle { centre, radius }: &Circle| {
            [centre.x, centre.y, radius.max(least)].map(|part| frame.to_metres(Cells(part)) as f32)
        };
        Self {
            probes: Validator::from(scene).footprint().cover().iter().map(in_metres).collect(),
            field: robot
                .outline()
                .map(|outline| BodyField::new(outline, BODY_FIELD_SPACING, MOVER_REACH)),
            robot,
            resolution: frame.resolution(),
        }
    }

    pub fn is_of(&self, scene: &Scene) -> bool {
        self.robot == *scene.robot() && self.resolution == scene.map().frame().resolution()
    }

    /// How far a turn of a radian can move the body's edge outwards: 0 for a disc.
    pub fn turn_lever(&self) -> f64 {
        self.robot.outline().map_or(0.0, |_| self.robot.bounding_radius())
    }
}

/// The exact distance from a robot at `pose` to `point`, which is negative within it.
pub fn distance_to_body(robot: &Robot, pose: Pose, point: Point) -> f64 {
    match robot.outline() {
        Some(outline) => outline.signed_distance(pose.isometry().inverse_transform_point(&point)),
        None => (point - pose.position()).norm() - robot.bounding_radius(),
    }
}
