//! The robot and its surroundings, as rollouts read them.

use clearway_collision::Validator;
use clearway_esdf::BodyField;

use super::costs::{MIN_CLEARANCE_SCALE, ORIGIN_RADIUS};
use super::field_view::FieldView;
use super::forecast::{Blocker, Forecast, braking_margin_factor, forecasts};
use super::path_table::{PATH_SAMPLES, PathTable};
use super::situation::Situation;
use super::step_limits::StepLimits;

/// The metres of clearance beyond which obstacles cost nothing, unless the path itself has less.
const DESIRED_CLEARANCE: f32 = 0.3;
/// The least desired clearance when the path is blocked. It would otherwise fall to the path's own,
/// which is negative, and the obstacle would cost nothing.
const BLOCKED_DESIRED_CLEARANCE: f32 = 0.5 * DESIRED_CLEARANCE;
/// The path is blocked if it penetrates obstacles by this many metres. Less than that may be the
/// error of the estimate.
const BLOCKED_DEPTH: f32 = 2.0 * MIN_CLEARANCE_SCALE;
/// A robot that starts too close may lose this many more metres before that is a collision, so that
/// rounding does not rule out sliding along the obstacle.
const START_CLEARANCE_SLACK: f32 = 0.005;
/// Where something is in the way, distance from the path costs only this share as much. Otherwise
/// a detour would cost more than waiting for ever.
const DETOUR_SHARE: f32 = 0.33;
/// Beyond [`NEAR_PATH`](super::costs::NEAR_PATH) it costs this share of that again, so that a wide
/// detour costs little more than a narrow one.
const FAR_DETOUR_SHARE: f32 = 0.15;
/// A metre of overshoot counts as this many still to go, so that braking late never pays.
const OVERSHOOT_WEIGHT: f32 = 4.0;
/// The obstacles' weight, relative to progress, when `Tuning::obstacle_weight` is 1.
const BASE_OBSTACLE_WEIGHT: f32 = 0.6;
/// The cost of a step backwards at top speed for a disc on a differential drive, which can always
/// turn round instead.
const REVERSE_COST: f32 = 0.5;

/// All that a rollout needs to move the robot and find its cost, in the rollouts' frame: see
/// [`Situation::to_rollout_frame`].
pub(super) struct RolloutModel<'a> {
    pub limits: StepLimits,
    pub yaw: f32,
    pub velocity: [f32; 3],
    /// The distance to obstacles.
    pub field: FieldView<'a>,
    /// The distance to cells that only the origin keeps off.
    pub origin_field: Option<FieldView<'a>>,
    /// Discs that stand for the body: x, y and radius.
    pub probes: &'a [[f32; 3]],
    /// The distance to a polygon's outline, in its own frame.
    pub body: Option<&'a BodyField>,
    pub bounding_radius: f32,
    pub margin: f32,
    /// Just under the robot's clearance now. Only less than this can be a collision, so that a
    /// robot that is already too close can leave.
    pub start_clearance: f32,
    pub path: PathTable,
    /// The movers near the robot, for each step.
    pub forecasts: Vec<Vec<Forecast>>,
    /// See [`braking_margin_factor`].
    pub braking_margin_factor: f32,
    blocker: Option<Blocker>,
    pub obstacle_weight: f32,
    pub reverse_weight: f32,
}

impl<'a> RolloutModel<'a> {
    pub fn new(situation: &Situation<'a>) -> Self {
        let Situation { guard, law, velocity, .. } = *situation;
        let (world, limits) = (Validator::from(guard.scene).world(), guard.limits);
        let robot = world.frame().pose_to_grid(guard.pose);
        let view = |field| FieldView::new(field, world.frame(), robot.position);
        let is_disc = guard.body.turn_lever() == 0.0;
        let mut model = Self {
            limits: StepLimits::new(law),
            yaw: robot.yaw as f32,
            velocity: [velocity.forward, velocity.sideways, velocity.turn].map(|part| part as f32),
            field: view(world.field()),
            origin_field: world.origin_field().map(view),
            probes: &guard.body.probes,
            body: guard.body.field.as_ref(),
            bounding_radius: guard.scene.robot().bounding_radius() as f32,
            margin: guard.scene.margin() as f32,
            start_clearance: 0.0,
            path: PathTable::new(situation),
            forecasts: forecasts(situation),
            braking_margin_factor: braking_margin_factor(situation) as f32,
            blocker: None,
            obstacle_weight: BASE_OBSTACLE_WEIGHT * guard.tuning.obstacle_weight as f32,
            reverse_weight: if is_disc && !law.is_omni {
                REVERSE_COST / limits.speed as f32
            } else {
                0.0
            },
        };
        model.start_clearance =
            model.clearance([0.0, 0.0, model.yaw], DESIRED_CLEARANCE) - START_CLEARANCE_SLACK;
        let is_blocked = model.limit_desired_clearance();
        if is_blocked || model.forecasts.iter().any(|movers| !movers.is_empty()) {
            model.path.path_weight *= DETOUR_SHARE;
            (model.path.far_share, model.path.overspeed_weight) = (FAR_DETOUR_SHARE, 0.0);
        }
        model.blocker = Blocker::first(situation, &model.path);
        model
    }

    /// Whether there may be a reason to leave the path.
    pub fn is_hindered(&self) -> bool {
        self.path.far_share < 1.0
    }

    /// The cost beyond the horizon of a rollout that ends at (`x`, `y`), `along` the path table:
    /// any detour still to make, and the overshoot if it is too fast for the bend or stop ahead.
    #[inline(always)]
    pub fn terminal_cost(&self, x: f32, y: f32, along: f32, speed: f32) -> f32 {
        let Self { limits, path, .. } = self;
        let sample = &path.samples[(along / path.spacing + 0.5) as usize % PATH_SAMPLES];
        let overshoot =
            (speed.powi(2) - sample.top_speed.powi(2)) * limits.period / (2.0 * limits.speed_step);
        overshoot.max(0.0) * OVERSHOOT_WEIGHT * path.progress_weight
            + self.blocker.as_ref().map_or(0.0, |blocker| blocker.detour(x, y))
    }

    /// An estimate of the clearance between the body, with its margin, and the map's obstacles.
    /// Where it exceeds `desired_clearance` it may be too low, but is never below that.
    pub fn clearance(&self, [x, y, yaw]: [f32; 3], desired_clearance: f32) -> f32 {
        let centre = self.field.distance(x, y) - self.margin;
        let mut clearance = centre - self.bounding_radius;
        if let [[0.0, 0.0, radius]] = self.probes {
            clearance = centre - radius;
        } else if clearance < desired_clearance {
            let (sin, cos) = yaw.sin_cos();
            let clearances = self.probes.iter().map(|&[ahead, left, radius]| {
                let (x, y) = (x + cos * ahead - sin * left, y + sin * ahead + cos * left);
                self.field.distance(x, y) - radius - self.margin
            });
            clearance = clearances.fold(f32::MAX, f32::min);
        }
        let of_origin =
            |field: &FieldView<'_>| field.distance(x, y) - ORIGIN_RADIUS * field.resolution;
        self.origin_field.as_ref().map_or(clearance, |field| clearance.min(of_origin(field)))
    }

    /// Lowers each sample's desired clearance to the least that the path has near it. Obstacles no
    /// closer than they are to the path then cost nothing, so the robot does not stall at a narrow
    /// door. Returns whether the path is blocked.
    fn limit_desired_clearance(&mut self) -> bool {
        let clearances =
            self.path.samples.map(|sample| self.clearance(sample.pose, DESIRED_CLEARANCE));
        let is_blocked = clearances.iter().any(|&clearance| clearance < -BLOCKED_DEPTH);
        let floor = if is_blocked { BLOCKED_DESIRED_CLEARANCE } else { f32::MIN };
        let near = ((self.path.max_advance / self.path.spacing) as usize).min(PATH_SAMPLES) + 1;
        for (index, sample) in self.path.samples.iter_mut().enumerate() {
            let nearby =
                &clearances[index.saturating_sub(near / 2)..(index + near).min(PATH_SAMPLES)];
            sample.desired_clearance =
                nearby.iter().copied().fold(DESIRED_CLEARANCE, f32::min).max(floor);
        }
        is_blocked
    }
}
