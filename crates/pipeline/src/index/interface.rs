//! What the flow of a query asks of an index.

use clearway_collision::Validator;
use clearway_esdf::{Changes, World};
use clearway_map::{Cells, GridPoint, GridPose};
use clearway_motion::{Path, Steering};
use clearway_search::Failure;

use crate::budget::Budget;
use crate::{Scene, Settings};

/// A robot counts as at least this many cells in size, so that its steps are not minute.
const LEAST_SIZE: f64 = 2.0;
/// An omni base that is to face forward minds reversing this many times more than another robot.
const FACING_RELUCTANCE: f64 = 20.0;

/// Somewhere that the robot must be, and the yaws that will do there. Any does if there are none.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub position: GridPoint,
    pub yaws: Vec<f64>,
}

impl From<GridPose> for Place {
    fn from(GridPose { position, yaw }: GridPose) -> Self {
        Self { position, yaws: vec![yaw] }
    }
}

impl Place {
    /// How many headings are tried where any will do: first, and then if none of those fits.
    pub(super) const FANS: [u32; 2] = [24, 360];

    /// Its poses. Where any yaw will do, a polygon has those of `fans`.
    fn poses<'a>(
        &'a self,
        validator: Validator<'_>,
        fans: &'a [u32],
    ) -> impl Iterator<Item = GridPose> + use<'a> {
        let fans = if validator.footprint().is_disc() { &[1] } else { fans };
        let any = fans.iter().copied().filter(|_| self.yaws.is_empty()).flat_map(fan);
        self.yaws.iter().copied().chain(any).map(|yaw| GridPose { position: self.position, yaw })
    }

    /// Whether the robot can stand there.
    pub(crate) fn is_clear(&self, validator: Validator<'_>) -> bool {
        self.poses(validator, &Self::FANS).any(|pose| validator.pose_is_clear(pose))
    }

    /// The pose there at which the robot comes nearest to being clear.
    pub(crate) fn least_blocked(&self, validator: Validator<'_>) -> GridPose {
        let depths = self
            .poses(validator, &Self::FANS[..1])
            .map(|pose| (validator.penetration(pose).0, pose));
        depths.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a yaw").1
    }
}

/// `count` yaws evenly round the circle.
pub(super) fn fan(count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| std::f64::consts::TAU * f64::from(index) / f64::from(count))
}

/// The moves and costs that the robot of `scene` is planned with.
pub(crate) fn steering(scene: &Scene, settings: &Settings) -> Steering {
    let size = Validator::from(scene).footprint().bounding_radius().0.max(LEAST_SIZE);
    let kinematics = scene.planned_kinematics();
    let reluctance =
        if kinematics.drive == scene.kinematics().drive { 1.0 } else { FACING_RELUCTANCE };
    Steering {
        kinematics,
        size,
        reverse_cost: reluctance * settings.reverse_cost,
        from_goal: false,
    }
}

/// The search for one robot, prepared for one world. Each call gets the validator of that robot in
/// that world. Paths are clear and drivable, and turn on the spot at an end only if its place has
/// yaws.
pub(crate) trait Index: Send + Sync {
    /// The same index for `settings`, which must [prepare alike](Settings::prepares_like). The two share
    /// their memory until one is updated.
    fn shared(&self, settings: &Settings) -> Box<dyn Index>;

    /// Takes in an update of `world`.
    fn update(&mut self, world: &World, changes: &Changes);

    /// What the clear `path` costs, as a length of plain travel.
    fn cost(&self, validator: Validator<'_>, path: &Path<GridPose>) -> Cells;

    /// A searched `path` moved away from obstacles, if the search leaves its paths taut round them.
    fn loosened(
        &self,
        _: Validator<'_>,
        _path: &Path<GridPose>,
        _stop: &dyn Fn() -> bool,
    ) -> Option<Path<GridPose>> {
        None
    }

    /// Whether a search can set out from `pose`, so that an escape may end there.
    fn can_leave(&self, validator: Validator<'_>, pose: GridPose) -> bool;

    /// `place` cut into parts, within each of which the robot can turn on the spot from any yaw to
    /// any other. The robot comes from `from`.
    fn parts_of(&self, validator: Validator<'_>, place: &Place, from: GridPoint) -> Vec<Place>;

    /// The plainest way between two places at which the robot can stand, if that is clear.
    fn direct(&self, validator: Validator<'_>, ends: [&Place; 2]) -> Option<Path<GridPose>>;

    /// A way between two places at which the robot can stand.
    fn search(
        &self,
        validator: Validator<'_>,
        ends: [&Place; 2],
        budget: &mut Budget<'_>,
    ) -> Result<Path<GridPose>, Failure>;

    /// A way that ends as near to `ends[1]`, which may be anywhere, as it can, and within `tolerance`.
    fn search_near(
        &self,
        validator: Validator<'_>,
        ends: [&Place; 2],
        tolerance: Cells,
        budget: &mut Budget<'_>,
    ) -> Result<Path<GridPose>, Failure>;
}
