//! The robot's body, as the controller measures it.

use clearway::{Drive, Planner, Point, Pose, Robot};
use clearway_esdf::{Body, BodyField, Disc, Stance};

use crate::probes;

/// The distance to movers is sampled this many metres out from an outline.
const MOVER_REACH: f64 = 2.0;
/// Metres between those samples. They only feed a cost; the guard measures movers exactly.
const BODY_FIELD_SPACING: f64 = 0.05;
/// The least radius of a disc robot's probe, in cells. The field is 0 both beside a wall and within
/// it, so a probe of no size would never be seen to collide.
const MIN_PROBE_RADIUS: f64 = 0.3;
/// Cells by which a polygon's probes may fall short of its outline: finer than the map can show.
const PROBE_TOLERANCE: f64 = 0.25;
/// How far from a polygon, in cells, its distances are prepared for validation.
const VALIDATION_REACH: f64 = 8.0;
/// The most cells searched for a way out of cells closed to the origin, which bounds the work.
const MAX_ESCAPE_CELLS: f64 = 64.0;

pub(crate) fn is_disc(planner: &Planner) -> bool {
    planner.robot().outline().is_none()
}

pub(crate) fn is_omni(planner: &Planner) -> bool {
    planner.robot().drive() == Drive::Omni
}

/// The robot's body in the forms that collision checks need, prepared once for a map's resolution.
#[derive(Clone, Debug)]
pub(crate) struct CollisionModel {
    robot: Robot,
    resolution: f64,
    /// Discs within the body that stand for it in rollouts: x, y and radius.
    pub probes: Vec<[f32; 3]>,
    /// The distance to a polygon's outline, in metres.
    pub field: Option<BodyField>,
    in_cells: Option<clearway_esdf::Shape>,
}

impl CollisionModel {
    pub fn of(planner: &Planner) -> Self {
        let (robot, resolution) = (planner.robot().clone(), planner.map().frame().resolution());
        let outline = robot.outline();
        let disc =
            || vec![[0.0, 0.0, robot.bounding_radius().max(MIN_PROBE_RADIUS * resolution) as f32]];
        Self {
            probes: outline
                .map_or_else(disc, |outline| probes::within(outline, PROBE_TOLERANCE * resolution)),
            field: outline.map(|outline| BodyField::new(outline, BODY_FIELD_SPACING, MOVER_REACH)),
            in_cells: outline.map(|outline| {
                clearway_esdf::Shape::new(outline.scaled(resolution.recip()), VALIDATION_REACH)
            }),
            robot,
            resolution,
        }
    }

    pub fn is_of(&self, planner: &Planner) -> bool {
        self.robot == *planner.robot() && self.resolution == planner.map().frame().resolution()
    }

    /// How far a turn of a radian can move the body's edge outwards: 0 for a disc.
    pub fn turn_lever(&self) -> f64 {
        self.robot.outline().map_or(0.0, |_| self.robot.bounding_radius())
    }

    /// Whether the motion through `poses` is proved to keep `extra` metres beyond the margin.
    pub fn is_clear(&self, planner: &Planner, poses: &[Pose], extra: f64) -> bool {
        let (world, margin) =
            (planner.world(), (planner.settings().margin + extra) / self.resolution);
        let on_grid = poses.iter().map(|&pose| world.frame().pose_to_grid(pose));
        if let Some(shape) = &self.in_cells {
            let (body, poses) = (Body::new(world, shape, margin), on_grid.collect::<Vec<_>>());
            body.pose_is_clear(poses[0])
                && poses.windows(2).all(|pair| body.motion_is_clear(pair[0], pair[1]))
        } else {
            let disc = Disc::new(world, self.robot.bounding_radius() / self.resolution + margin);
            disc.polyline_is_clear(&on_grid.map(|pose| pose.position()).collect::<Vec<_>>())
        }
    }

    /// How many metres the robot at `pose` is too close to an obstacle, or within one.
    pub fn penetration_depth(&self, planner: &Planner, pose: Pose) -> f64 {
        let (world, margin) = (planner.world(), planner.settings().margin / self.resolution);
        let pose = world.frame().pose_to_grid(pose);
        let origin = pose.position();
        if !world.frame().covers(origin) {
            return f64::INFINITY;
        }
        let depth = match &self.in_cells {
            Some(shape) => Body::new(world, shape, margin).shortfall(pose),
            None => Disc::new(world, self.robot.bounding_radius() / self.resolution + margin)
                .shortfall(origin),
        };
        let deepest =
            (planner.settings().escape_depth / self.resolution).min(MAX_ESCAPE_CELLS) + 1.0;
        let closed = world
            .origin_field()
            .map_or(Some(0.0), |field| field.obstacles().depth(origin, deepest));
        depth.max(closed.unwrap_or(f64::INFINITY)) * self.resolution
    }
}

/// The exact distance from a robot at `pose` to `point`, which is negative within it.
pub fn distance_to_body(robot: &Robot, pose: Pose, point: Point) -> f64 {
    match robot.outline() {
        Some(outline) => outline.signed_distance(Stance::from(pose).to_body(point)),
        None => (point - pose.position()).norm() - robot.bounding_radius(),
    }
}
