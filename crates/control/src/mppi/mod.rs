//! MPPI: samples many control sequences, rolls each out, and blends those that cost least.
//!
//! A [`Situation`] is turned into a [`RolloutModel`] once for each command. [`lanes`] rolls out
//! sixteen sequences at a time against it, and [`scalar`] is its twin for tests.

mod costs;
mod field_view;
mod forecast;
mod lanes;
mod model;
mod path_table;
mod sampling;
mod scalar;
mod situation;
mod step_limits;

use std::ops::Range;

use clearway::Pose;
use clearway_motion::simd::simd_level;
use fearless_simd::dispatch;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};

use crate::motion::Velocity;
use crate::tuning::Tuning;
use model::RolloutModel;
use sampling::{Controls, KNOT_STEPS, LANES, Sampling, Solution};
pub(crate) use situation::Situation;

/// The guesses beside a hindered path lie about this many metres plus the robot's radius from it,
/// enough to pass a person.
const DETOUR_OFFSET: f64 = 0.75;
/// That offset is scaled by a new draw from this range for each command, since the obstacle's width
/// is not known.
const DETOUR_SCALES: Range<f64> = 0.3..1.5;
/// The best single rollout is penalised by this many temperatures. It is noisier than the other
/// candidates, so it should win only if it is clearly better.
const BEST_ROLLOUT_PENALTY: f32 = 0.5;
/// A segment shorter than this many metres is a turn on the spot, and has no direction.
const MIN_DIRECTED_LENGTH: f64 = 1e-9;

/// The state that lasts from one command to the next.
#[derive(Clone, Debug)]
pub(crate) struct Optimiser {
    random: Xoshiro256PlusPlus,
    noise: Vec<u32>,
    knots: usize,
    /// The last solution, shifted on by one step.
    last: Controls,
    pub is_scalar: bool,
}

impl Optimiser {
    pub fn new(tuning: &Tuning) -> Self {
        let (steps, rollouts) = (tuning.steps as usize, tuning.rollouts as usize);
        let knots = steps.div_ceil(KNOT_STEPS) + 1;
        Self {
            random: Xoshiro256PlusPlus::seed_from_u64(tuning.seed),
            noise: vec![0; rollouts.next_multiple_of(LANES) * knots * 3],
            knots,
            last: vec![[0.0; 3]; steps],
            is_scalar: false,
        }
    }

    /// The first commands of the most promising motions, best first.
    pub fn propose(&mut self, situation: &Situation<'_>) -> [Velocity; 4] {
        for pair in self.noise.as_chunks_mut::<2>().0 {
            let bits = self.random.next_u64();
            *pair = [bits as u32, (bits >> 32) as u32];
        }
        let model = RolloutModel::new(situation);
        let width = situation.guard.scene.robot().bounding_radius() + DETOUR_OFFSET;
        let aside = width * self.random.random_range(DETOUR_SCALES);
        let beside = |aside| model.is_hindered().then(|| following(situation, aside));
        let (left, right, following) = (beside(aside), beside(-aside), following(situation, 0.0));
        let [left, right] = [&left, &right].map(|guess| guess.as_ref().unwrap_or(&self.last));
        let sampling = Sampling {
            guesses: [&self.last, &following, left, right],
            noise: &self.noise,
            knots: self.knots,
            temperature: situation.guard.tuning.temperature as f32,
        };
        let Solution { mean, best } = if self.is_scalar {
            scalar::sample(&model, &sampling)
        } else {
            dispatch!(simd_level(), simd => lanes::sample(simd, &model, &sampling))
        };
        // The mean of rollouts that pass an obstacle on both sides may hit it. So the mean is
        // evaluated too, and competes with the other candidates.
        let mut motions = [mean, following, best, std::mem::take(&mut self.last)];
        let mut costs = dispatch!(simd_level(), simd => lanes::evaluate(simd, &model, &motions));
        costs[2] += BEST_ROLLOUT_PENALTY * situation.guard.tuning.temperature as f32;
        let mut order = [0, 1, 2, 3];
        order.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
        let proposals = order.map(|index| {
            let [forward, sideways, turn] = motions[index][0].map(f64::from);
            Velocity { forward, sideways, turn }
        });
        self.last = std::mem::take(&mut motions[order[0]]);
        self.last.copy_within(1.., 0);
        proposals
    }
}

/// What plain path following would do on a line `aside` metres to the left of the path.
fn following(situation: &Situation<'_>, aside: f64) -> Controls {
    let Situation { guard, tracker, law, mut velocity } = *situation;
    let (mut pose, mut along) = (guard.pose, tracker.along);
    let step = |_| {
        let way = tracker
            .leg()
            .station(along)
            .segment
            .step()
            .try_normalize(MIN_DIRECTED_LENGTH)
            .unwrap_or_default();
        let shifted = Pose::new(pose.x + way.y * aside, pose.y - way.x * aside, pose.yaw);
        velocity = law.next(tracker.leg(), along, shifted, velocity);
        pose = velocity.advance(pose, law.period);
        along = tracker.leg().project(pose, along);
        [velocity.forward, velocity.sideways, velocity.turn].map(|part| part as f32)
    };
    (0..guard.tuning.steps).map(step).collect()
}
