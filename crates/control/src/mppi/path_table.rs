//! The path ahead, as rollouts read it.

use super::costs::PATH_STEPS;
use super::situation::Situation;
use crate::tracker::MIN_LENGTH;
use clearway_motion::rotation;

/// The path is tabulated at this many places: a power of two, so that `%` bounds an index cheaply.
pub(super) const PATH_SAMPLES: usize = 128;
/// The table begins this share of a rollout's reach behind the robot, since a rollout may back up.
const REACH_BEHIND: f64 = 0.3;
/// It ends this many times that reach ahead, so that even the fastest rollout has further to go.
const REACH_AHEAD: f64 = 1.2;
/// Stands in for a spacing of 0, on the leg that holds the robot at the goal.
const MIN_SPACING: f64 = 1e-9;
/// A rollout may exceed the path's speed by this factor at no cost, so that small errors of speed
/// do not slow the robot down.
const SPEED_ALLOWANCE: f64 = 1.05;
/// A rollout's place on the path may advance this many times as fast as the robot can move, as it
/// does when the robot cuts inside a bend.
const ADVANCE_ALLOWANCE: f64 = 1.3;
/// A radian of a differential disc's heading error counts as this many seconds at top speed.
const DIFFERENTIAL_HEADING_SECONDS: f64 = 0.15;
/// Likewise for an omnidirectional disc: less, since its heading does not decide where it goes.
const OMNI_HEADING_SECONDS: f64 = 0.1;
/// With the default weights a metre off the path counts as this many still to go, so that cutting a
/// corner does not pay.
const BASE_PATH_WEIGHT: f64 = 6.0;
/// Likewise for each metre a second above the path's speed, so that speeding does not pay.
const BASE_OVERSPEED_WEIGHT: f64 = 6.0;

/// A place on the path.
#[derive(Clone, Copy, Default)]
pub(super) struct PathSample {
    pub pose: [f32; 3],
    /// A unit vector in x, y and yaw times the lever.
    pub tangent: [f32; 3],
    /// Obstacles cost nothing beyond this clearance here.
    pub desired_clearance: f32,
    /// The highest speed from which the rest of the path can be driven.
    pub top_speed: f32,
}

/// A pose relative to a [`PathSample`]. `T` is one number, or one for each lane.
pub(super) struct PathOffset<T> {
    /// In x, y and yaw.
    pub difference: [T; 3],
    /// The part of that along the tangent.
    pub ahead: T,
}

/// The path near the robot at even spacing, and the weights of the costs that depend on it.
pub(super) struct PathTable {
    pub samples: Box<[PathSample; PATH_SAMPLES]>,
    pub spacing: f32,
    /// How far along the table the robot is now.
    pub start: f32,
    /// The most that a rollout can advance along the table between two look-ups.
    pub max_advance: f32,
    /// The metres that a radian counts for.
    pub lever: f32,
    /// The lever of a disc's heading, which counts as an error but never as progress.
    pub heading_lever: f32,
    pub path_weight: f32,
    /// The share of that weight beyond [`NEAR_PATH`](super::costs::NEAR_PATH).
    pub far_share: f32,
    /// The weight of going faster than the path allows. It is 0 where a detour may be needed, since
    /// the path's bends do not limit the speed of a robot that is off it.
    pub overspeed_weight: f32,
    pub progress_weight: f32,
}

impl PathTable {
    pub fn new(situation: &Situation<'_>) -> Self {
        let Situation { guard, tracker, law, .. } = *situation;
        let (leg, limits, tuning) = (tracker.leg(), guard.limits, guard.tuning);
        let pace = limits.speed.hypot(leg.lever * limits.turn_rate);
        let reach = pace * tuning.period * f64::from(tuning.steps);
        let first = (tracker.along - REACH_BEHIND * reach).max(0.0);
        let spacing = ((tracker.along + REACH_AHEAD * reach).min(leg.length()) - first)
            / (PATH_SAMPLES - 1) as f64;
        let turn = guard.scene.map().frame().origin().yaw;
        let samples = std::array::from_fn(|index| {
            let station = leg.station(first + spacing * index as f64);
            let (step, swing) =
                ((rotation(-turn) * station.segment.step()), leg.lever * station.segment.turn());
            let length = step.norm().hypot(swing).max(MIN_LENGTH);
            let tangent = [step.x, step.y, swing].map(|part| (part / length) as f32);
            let top_speed =
                if station.segment.on_spot { 0.0 } else { station.top_rate() * SPEED_ALLOWANCE }
                    as f32;
            PathSample {
                pose: situation.to_rollout_frame(station.pose),
                tangent,
                desired_clearance: 0.0,
                top_speed,
            }
        });
        // Costs are in seconds at top speed.
        let per_metre = limits.speed.recip();
        let heading_lever =
            if law.is_omni { OMNI_HEADING_SECONDS } else { DIFFERENTIAL_HEADING_SECONDS }
                * limits.speed;
        Self {
            samples: Box::new(samples),
            spacing: spacing.max(MIN_SPACING) as f32,
            start: (tracker.along - first) as f32,
            max_advance: (ADVANCE_ALLOWANCE * pace * tuning.period) as f32 * PATH_STEPS as f32,
            lever: leg.lever as f32,
            heading_lever: if leg.lever == 0.0 { heading_lever as f32 } else { 0.0 },
            path_weight: (BASE_PATH_WEIGHT * tuning.path_weight * per_metre) as f32,
            far_share: 1.0,
            overspeed_weight: (BASE_OVERSPEED_WEIGHT * tuning.progress_weight * per_metre) as f32,
            progress_weight: (tuning.progress_weight * per_metre) as f32,
        }
    }
}
