//! Movers as rollouts read them.

use clearway::Pose;
use clearway_motion::rotation;

use super::costs::MOVER_CLEARANCE;
use super::path_table::{PATH_SAMPLES, PathTable};
use super::situation::Situation;

/// The ground that a mover will sweep within this many seconds costs too, so that the robot steps
/// aside rather than backs away in front of it.
const SWEEP_SECONDS: f64 = 1.5;
/// Stands in for the squared sweep of a mover that stands, as a divisor.
const MIN_SWEEP_SQUARED: f64 = 1e-6;
/// A forecast's radius grows as if the mover had departed from its velocity for this many seconds.
/// The worst case is left to the guard: over a whole horizon it would fill the floor.
const DEPARTURE_SECONDS: f64 = 0.1;
/// The most metres by which it grows, so that a distant forecast does not close a corridor.
const MAX_UNCERTAINTY: f64 = 0.3;
/// The share of that growth for a mover that stands, which will most likely go on standing.
const STANDING_UNCERTAINTY_SHARE: f64 = 0.2;
/// The movers' weight, relative to progress, when `Tuning::mover_weight` is 1.
const BASE_MOVER_WEIGHT: f64 = 0.3;
/// That weight is divided by 1 plus this much for each second ahead, as forecasts grow less sure.
const DISCOUNT_RATE: f64 = 0.5;
/// Movers slower than this many metres a second may never leave.
const STANDING_SPEED: f64 = 0.25;
/// A standing mover blocks the path if it leaves it less clearance than this. One that leaves more
/// can be passed without a detour.
const BLOCKING_CLEARANCE: f32 = 0.5 * MOVER_CLEARANCE;
/// A metre still to go sideways round a blocker counts as this many along the path, so that
/// stepping out gains more than leaving the path costs.
const BLOCKER_WEIGHT: f32 = 2.0;
/// Stands in for a tangent with no x or y, on a turn on the spot, as a divisor.
const MIN_TANGENT: f32 = 1e-6;

/// Where a mover is expected at one step.
#[derive(Clone, Copy)]
pub(super) struct Forecast {
    pub position: [f32; 2],
    /// Its displacement over the next [`SWEEP_SECONDS`].
    pub sweep: [f32; 2],
    /// One over the squared length of that.
    pub inverse_sweep_squared: f32,
    /// Its radius and margin, and the uncertainty that grows with time.
    pub radius: f32,
    pub weight: f32,
}

/// Multiplied by the robot's squared speed, how far a mover can depart from its forecast while the
/// robot brakes to rest. The guard demands that much more clearance, so rollouts allow for it.
pub(super) fn braking_margin_factor(situation: &Situation<'_>) -> f64 {
    0.5 * situation.guard.tuning.mover_acceleration / situation.guard.limits.acceleration.powi(2)
}

/// For each step, the movers that the robot could be near by then.
pub(super) fn forecasts(situation: &Situation<'_>) -> Vec<Vec<Forecast>> {
    let guard = situation.guard;
    let (tuning, body) = (guard.tuning, guard.scene.robot().bounding_radius());
    let speed = guard.limits.speed.max(situation.velocity.speed());
    let at_step = |step: u32| {
        let time = f64::from(step) * tuning.period;
        let uncertainty =
            (DEPARTURE_SECONDS * tuning.mover_acceleration * time).min(MAX_UNCERTAINTY);
        let weight =
            (BASE_MOVER_WEIGHT * tuning.mover_weight / (1.0 + DISCOUNT_RATE * time)) as f32;
        let reach = (speed * (time + braking_margin_factor(situation) * speed) + body) as f32
            + MOVER_CLEARANCE;
        let all = guard.movers.iter().map(|mover| {
            let [x, y, _] =
                situation.to_rollout_frame(Pose::at(mover.position + mover.velocity * time, 0.0));
            let uncertainty =
                uncertainty * (STANDING_UNCERTAINTY_SHARE + mover.velocity.norm()).min(1.0);
            let sweep = rotation(-guard.scene.map().frame().origin().yaw)
                * (mover.velocity * SWEEP_SECONDS);
            Forecast {
                position: [x, y],
                sweep: sweep.cast().into(),
                inverse_sweep_squared: sweep.norm_squared().max(MIN_SWEEP_SQUARED).recip() as f32,
                radius: (mover.radius + tuning.mover_margin + uncertainty) as f32,
                weight,
            }
        });
        let norm = |[x, y]: [f32; 2]| (x * x + y * y).sqrt();
        all.filter(|mover| norm(mover.position) < reach + mover.radius + norm(mover.sweep))
            .collect()
    };
    (1..=tuning.steps).map(at_step).collect()
}

/// A mover that stands on the path ahead. The way round it may be longer than the horizon, so
/// getting out from behind it counts as progress. Otherwise the robot would wait there for ever.
pub(super) struct Blocker {
    position: [f32; 2],
    /// The path's direction there.
    direction: [f32; 2],
    /// How far to its side the robot passes.
    passing_distance: f32,
    weight: f32,
}

impl Blocker {
    /// The first along the path, if there is one.
    pub fn first(situation: &Situation<'_>, path: &PathTable) -> Option<Self> {
        let (guard, start) = (situation.guard, (path.start / path.spacing) as usize);
        let radius_with_margin = guard.scene.robot().bounding_radius() + guard.tuning.mover_margin;
        let standing = guard.movers.iter().filter(|mover| mover.velocity.norm() < STANDING_SPEED);
        let in_the_way = standing.filter_map(|mover| {
            let [x, y, _] = situation.to_rollout_frame(Pose::at(mover.position, 0.0));
            let passing_distance = (radius_with_margin + mover.radius) as f32 + MOVER_CLEARANCE;
            let squares =
                path.samples.iter().map(|at| (at.pose[0] - x).powi(2) + (at.pose[1] - y).powi(2));
            let (index, squared) = squares.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
            let [along_x, along_y, _] = path.samples[index].tangent;
            let direction =
                [along_x, along_y].map(|part| part / along_x.hypot(along_y).max(MIN_TANGENT));
            let blocker = Self {
                position: [x, y],
                direction,
                passing_distance,
                weight: BLOCKER_WEIGHT * path.progress_weight,
            };
            let is_ahead = (start + 1..PATH_SAMPLES - 1).contains(&index);
            (is_ahead && squared.sqrt() < passing_distance - BLOCKING_CLEARANCE)
                .then_some((index, blocker))
        });
        in_the_way.min_by_key(|found| found.0).map(|found| found.1)
    }

    /// The cost of the detour that is left to a rollout that ends at (`x`, `y`).
    pub fn detour(&self, x: f32, y: f32) -> f32 {
        let (x, y) = (x - self.position[0], y - self.position[1]);
        let (past, aside) = (
            x * self.direction[0] + y * self.direction[1],
            x * self.direction[1] - y * self.direction[0],
        );
        if past > 0.0 { 0.0 } else { (self.passing_distance - aside.abs()).max(0.0) * self.weight }
    }
}
