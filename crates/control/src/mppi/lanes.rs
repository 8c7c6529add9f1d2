//! Sixteen rollouts at a time. [`scalar`](super::scalar) is the same, one at a time.

use std::f32::consts::TAU;

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::costs::{
    COLLISION_COST, COLLISION_SHARE, EFFORT_WEIGHT, EPSILON, INVERSE_DISTANCE_OFFSET,
    MARGIN_PENALTY, MIN_CLEARANCE_SCALE, MOVER_CLEARANCE, NEAR_PATH, ORIGIN_RADIUS, PATH_STEPS,
    PENETRATION_SLOPE, PathCosts, SWEEP_RELIEF, TERMINAL_WEIGHT,
};
use super::field_view::FieldView;
use super::forecast::Forecast;
use super::model::RolloutModel;
use super::path_table::{PATH_SAMPLES, PathOffset, PathTable};
use super::sampling::{
    BYTE_SUM_DEVIATION, BYTE_SUM_MEAN, Controls, KNOT_STEPS, LANES, NEGLIGIBLE_TEMPERATURES,
    RolloutBlock, Sampling, Solution,
};
use super::step_limits::StepLimits;

/// The least exponent of a rollout's weight, which keeps slow subnormal numbers out of the sums.
const MIN_WEIGHT_EXPONENT: f32 = -30.0;

type Lanes<S> = f32x16<S>;

/// Rolls out every block, and keeps a running weighted sum so that no rollout need be stored.
#[simd]
pub(super) fn sample<S: Simd>(
    simd: S,
    model: &RolloutModel<'_>,
    sampling: &Sampling<'_>,
) -> Solution {
    let (zero, steps) = (Lanes::splat(simd, 0.0), model.forecasts.len());
    let (mut motions, mut sums) = (vec![[zero; 3]; steps], vec![[zero; 3]; steps]);
    let (mut least, mut total, mut best) = (f32::MAX, zero, vec![[0.0; 3]; steps]);
    for RolloutBlock { guess, spread, noise } in sampling.blocks() {
        perturb(simd, guess, model.limits.spreads(spread), noise, &mut motions);
        let costs = roll_out(simd, model, &mut motions);
        let cheapest = costs.reduce_min();
        if cheapest > least + NEGLIGIBLE_TEMPERATURES * sampling.temperature {
            continue;
        }
        // Weights are relative to the least cost so far, so a new least rescales the sums.
        let kept = ((cheapest - least).min(0.0) / sampling.temperature).exp();
        if cheapest < least {
            let lane = (costs.simd_eq(cheapest).to_bitmask().trailing_zeros() as usize) % LANES;
            least = cheapest;
            for (best, step) in best.iter_mut().zip(&motions) {
                *best = [step[0][lane], step[1][lane], step[2][lane]];
            }
        }
        let weights = Lanes::from_fn(simd, |lane| {
            ((least - costs[lane]) / sampling.temperature).max(MIN_WEIGHT_EXPONENT).exp()
        });
        total = total * kept + weights;
        for (sum, value) in sums.as_flattened_mut().iter_mut().zip(motions.as_flattened()) {
            *sum = *sum * kept + *value * weights;
        }
    }
    let mean = sums.iter().map(|sum| sum.map(|part| part.reduce_sum() / total.reduce_sum()));
    Solution { mean: mean.collect(), best }
}

/// The cost of each of a few motions.
#[simd]
pub(super) fn evaluate<S: Simd>(
    simd: S,
    model: &RolloutModel<'_>,
    motions: &[Controls],
) -> [f32; LANES] {
    let gather = |step: usize, axis: usize| {
        Lanes::from_fn(simd, |lane| motions[lane % motions.len()][step][axis])
    };
    let steps = 0..model.forecasts.len();
    let mut block: Vec<_> = steps.map(|step| [0, 1, 2].map(|axis| gather(step, axis))).collect();
    roll_out(simd, model, &mut block).to_array()
}

#[inline(always)]
fn perturb<S: Simd>(
    simd: S,
    guess: &Controls,
    spreads: [f32; 3],
    noise: &[u32],
    motions: &mut [[Lanes<S>; 3]],
) {
    for (knot, (motions, guess)) in
        motions.chunks_mut(KNOT_STEPS).zip(guess.chunks(KNOT_STEPS)).enumerate()
    {
        for (axis, spread) in spreads.into_iter().enumerate() {
            let mut offset = normal(simd, &noise[(knot * 3 + axis) * LANES..][..LANES]) * spread;
            let next = normal(simd, &noise[(knot * 3 + 3 + axis) * LANES..][..LANES]) * spread;
            let change = (next - offset) * (1.0 / KNOT_STEPS as f32);
            for (motion, guess) in motions.iter_mut().zip(guess) {
                motion[axis] = offset + guess[axis];
                offset += change;
            }
        }
    }
}

/// The sum of four random bytes, scaled, is near enough to a standard normal variable.
#[inline(always)]
fn normal<S: Simd>(simd: S, bits: &[u32]) -> Lanes<S> {
    let bits = u32x16::from_slice(simd, bits);
    let pairs = (bits & 0x00ff_00ff) + ((bits >> 8) & 0x00ff_00ff);
    let sum: Lanes<S> = ((pairs & 0xffff) + (pairs >> 16)).cast_signed().to_float();
    (sum - BYTE_SUM_MEAN) * (1.0 / BYTE_SUM_DEVIATION)
}

/// Drives each lane's wanted velocities, replaces them by those reached, and returns the costs.
#[inline(always)]
fn roll_out<S: Simd>(simd: S, model: &RolloutModel<'_>, motions: &mut [[Lanes<S>; 3]]) -> Lanes<S> {
    let RolloutModel { limits, path, .. } = model;
    let (zero, (sin, cos)) = (Lanes::splat(simd, 0.0), model.yaw.sin_cos());
    let (mut pose, mut heading) = ([zero, zero, zero + model.yaw], [zero + cos, zero + sin]);
    let [forward, sideways, turn] = model.velocity;
    let mut velocity = [zero + forward, zero + sideways, zero + turn];
    let mut speed = zero + forward.hypot(sideways);
    let mut place = SampleLanes::at(simd, path, zero + path.start);
    let (mut cost, mut collision_cost, mut remaining) = (zero, zero, zero);
    for (step, (motion, movers)) in motions.iter_mut().zip(&model.forecasts).enumerate() {
        let effort;
        ReachedLanes { velocity, speed, effort } = approach(limits, velocity, speed, *motion);
        *motion = velocity;
        let half_turn = small_turn(velocity[2] * (0.5 * limits.period));
        heading = turned(heading, half_turn);
        let [dx, dy] = turned([velocity[0], velocity[1]], heading);
        heading = turned(heading, half_turn);
        let period = limits.period;
        pose = [pose[0] + dx * period, pose[1] + dy * period, pose[2] + velocity[2] * period];

        if step % PATH_STEPS == PATH_STEPS - 1 {
            let deviation;
            PathCosts { deviation, remaining } = place.advance(simd, path, pose);
            let overspeed = (speed - place.top_speed).max(0.0) * path.overspeed_weight;
            cost += (deviation + remaining + overspeed) * PATH_STEPS as f32;
        }
        let clearance = clearance(simd, model, pose, heading, place.desired_clearance);
        let scale = place.desired_clearance.max(MIN_CLEARANCE_SCALE);
        let share = (clearance - place.desired_clearance) * place.inverse_scale + 1.0;
        let is_hit = clearance.simd_lt(
            (place.desired_clearance - scale * COLLISION_SHARE).min(model.start_clearance),
        );
        collision_cost = is_hit.select(zero + COLLISION_COST, collision_cost);
        cost += inverse_distance(share) * model.obstacle_weight
            + collision_cost
            + effort * EFFORT_WEIGHT
            - velocity[0].min(0.0) * model.reverse_weight;
        let braking_margin = speed * speed * model.braking_margin_factor;
        for mover in movers {
            cost += mover_cost(simd, model, mover, pose, heading, braking_margin);
        }
    }
    let terminal = Lanes::from_fn(
        simd,
        #[inline(always)]
        |lane| model.terminal_cost(pose[0][lane], pose[1][lane], place.along[lane], speed[lane]),
    );
    cost * (1.0 / motions.len() as f32) + remaining * TERMINAL_WEIGHT + terminal
}

/// The outcome of one step's acceleration.
struct ReachedLanes<S: Simd> {
    velocity: [Lanes<S>; 3],
    speed: Lanes<S>,
    /// The sum of the squared accelerations, each as a share of its limit.
    effort: Lanes<S>,
}

/// As [`Limits::approach`](crate::Limits::approach).
#[inline(always)]
fn approach<S: Simd>(
    limits: &StepLimits,
    [forward, sideways, turn]: [Lanes<S>; 3],
    speed: Lanes<S>,
    wanted: [Lanes<S>; 3],
) -> ReachedLanes<S> {
    let most_turn = (limits.lateral / (speed + EPSILON)).min(limits.turn_rate);
    let turn_change = (wanted[2].min(most_turn).max(-most_turn) - turn)
        .min(limits.turn_step)
        .max(-limits.turn_step);
    let turn = turn + turn_change;
    let most_speed = (limits.lateral / (turn.abs() + EPSILON)).min(limits.speed);
    let ahead = wanted[0].max(-limits.reverse_speed);
    let turn_effort = turn_change * turn_change * limits.turn_step.powi(-2);
    if limits.is_omni {
        let share = (most_speed / (norm(ahead, wanted[1]) + EPSILON)).min(1.0);
        let (dx, dy) = (ahead * share - forward, wanted[1] * share - sideways);
        let needed = norm(dx, dy) * limits.speed_step.recip();
        let share = 1.0 / needed.max(1.0);
        let (forward, sideways) = (forward + dx * share, sideways + dy * share);
        let effort = turn_effort + (needed * needed).min(1.0);
        ReachedLanes { velocity: [forward, sideways, turn], speed: norm(forward, sideways), effort }
    } else {
        let change = (ahead.min(most_speed).max(-most_speed) - forward)
            .min(limits.speed_step)
            .max(-limits.speed_step);
        let forward = forward + change;
        let effort = turn_effort + change * change * limits.speed_step.powi(-2);
        ReachedLanes { velocity: [forward, sideways, turn], speed: forward.abs(), effort }
    }
}

/// The sample of the path that each lane is at.
struct SampleLanes<S: Simd> {
    along: Lanes<S>,
    pose: [Lanes<S>; 3],
    tangent: [Lanes<S>; 3],
    desired_clearance: Lanes<S>,
    inverse_scale: Lanes<S>,
    top_speed: Lanes<S>,
}

impl<S: Simd> SampleLanes<S> {
    #[inline(always)]
    fn at(simd: S, path: &PathTable, along: Lanes<S>) -> Self {
        let index = (along * path.spacing.recip())
            .max(0.0)
            .min((PATH_SAMPLES - 1) as f32)
            .round_ties_even();
        let mut columns = [[0.0; LANES]; 8];
        for (lane, index) in index.to_int::<i32x16<S>>().to_array().into_iter().enumerate() {
            let sample = &path.samples[index as usize % PATH_SAMPLES];
            for axis in 0..3 {
                columns[axis][lane] = sample.pose[axis];
                columns[3 + axis][lane] = sample.tangent[axis];
            }
            (columns[6][lane], columns[7][lane]) = (sample.desired_clearance, sample.top_speed);
        }
        let [x, y, yaw, along_x, along_y, along_yaw, desired_clearance, top_speed] = columns;
        let desired_clearance = Lanes::load_array(simd, desired_clearance);
        Self {
            along: index * path.spacing,
            pose: [x.simd_into(simd), y.simd_into(simd), yaw.simd_into(simd)],
            tangent: [along_x.simd_into(simd), along_y.simd_into(simd), along_yaw.simd_into(simd)],
            desired_clearance,
            inverse_scale: 1.0 / desired_clearance.max(MIN_CLEARANCE_SCALE),
            top_speed: top_speed.simd_into(simd),
        }
    }

    /// How far `pose` is from the sample in x, y and yaw, and how much of that is along the path.
    #[inline(always)]
    fn offset(&self, path: &PathTable, pose: [Lanes<S>; 3]) -> PathOffset<Lanes<S>> {
        let (x, y, yaw) = (pose[0] - self.pose[0], pose[1] - self.pose[1], pose[2] - self.pose[2]);
        let yaw = yaw - (yaw * TAU.recip()).round_ties_even() * TAU;
        let ahead = x * self.tangent[0] + y * self.tangent[1] + yaw * path.lever * self.tangent[2];
        PathOffset { difference: [x, y, yaw], ahead }
    }

    /// Slides along the path to `pose`, and returns the costs of its distance and its progress.
    #[inline(always)]
    fn advance(&mut self, simd: S, path: &PathTable, pose: [Lanes<S>; 3]) -> PathCosts<Lanes<S>> {
        let slide = self.offset(path, pose).ahead.min(path.max_advance).max(-path.max_advance);
        *self = Self::at(simd, path, self.along + slide);
        let PathOffset { difference: [x, y, yaw], ahead } = self.offset(path, pose);
        let to_go = path.spacing * (PATH_SAMPLES - 1) as f32 - self.along;
        let ahead = ahead.min(path.max_advance).min(to_go);
        let (x, y) = (x - self.tangent[0] * ahead, y - self.tangent[1] * ahead);
        let swing = yaw * (path.lever + path.heading_lever) - self.tangent[2] * ahead;
        let deviation = (x * x + y * y + swing * swing).sqrt();
        let deviation = deviation.min((deviation - NEAR_PATH) * path.far_share + NEAR_PATH);
        PathCosts {
            deviation: deviation * path.path_weight,
            remaining: (to_go - ahead) * path.progress_weight,
        }
    }
}

/// As [`RolloutModel::clearance`].
#[inline(always)]
fn clearance<S: Simd>(
    simd: S,
    model: &RolloutModel<'_>,
    [x, y, _]: [Lanes<S>; 3],
    [cos, sin]: [Lanes<S>; 2],
    desired_clearance: Lanes<S>,
) -> Lanes<S> {
    let centre = distance(simd, &model.field, x, y) - model.margin;
    let mut clearance = centre - model.bounding_radius;
    if let [[0.0, 0.0, radius]] = model.probes {
        clearance = centre - *radius;
    } else if clearance.simd_lt(desired_clearance).any_true() {
        clearance = Lanes::splat(simd, f32::MAX);
        for &[ahead, left, radius] in model.probes {
            let (x, y) = (x + cos * ahead - sin * left, y + sin * ahead + cos * left);
            clearance = clearance.min(distance(simd, &model.field, x, y) - (radius + model.margin));
        }
    }
    if let Some(field) = &model.origin_field {
        clearance = clearance.min(distance(simd, field, x, y) - ORIGIN_RADIUS * field.resolution);
    }
    clearance
}

/// As [`FieldView::distance`].
#[inline(always)]
fn distance<S: Simd>(simd: S, field: &FieldView<'_>, x: Lanes<S>, y: Lanes<S>) -> Lanes<S> {
    let FieldView { squared, stride, offset, low, high, resolution, base } = *field;
    let x = (x * resolution.recip() + offset[0]).max(low[0]).min(high[0]);
    let y = (y * resolution.recip() + offset[1]).max(low[1]).min(high[1]);
    let (col, row) = (x.floor(), y.floor());
    let index = row.to_int::<i32x16<S>>() * stride + col.to_int::<i32x16<S>>() + base;
    let (index, stride) = (index.cast_unsigned(), stride as usize);
    let south = pairs(simd, &squared[..squared.len() - stride], index);
    let north = pairs(simd, &squared[stride..], index);
    let (south, north) = (across(south, x - col), across(north, x - col));
    (south + (north - south) * (y - row)).sqrt() * resolution
}

/// The value at each index and the one after it, as the halves of a word.
#[inline(always)]
fn pairs<S: Simd>(simd: S, values: &[u16], index: u32x16<S>) -> u32x16<S> {
    // Clamping, though it changes nothing, lets the compiler drop its checks of bounds.
    let Some(last) = values.len().checked_sub(2) else { return index };
    u32x16::from_fn(
        simd,
        #[inline(always)]
        |lane| {
            let index = (index[lane] as usize).min(last);
            u32::from(values[index]) | u32::from(values[index + 1]) << 16
        },
    )
}

/// Interpolates between the two halves of each word.
#[inline(always)]
fn across<S: Simd>(pairs: u32x16<S>, fraction: Lanes<S>) -> Lanes<S> {
    let west: Lanes<S> = (pairs & 0xffff).cast_signed().to_float();
    let east: Lanes<S> = (pairs >> 16).cast_signed().to_float();
    west + (east - west) * fraction
}

#[inline(always)]
fn mover_cost<S: Simd>(
    simd: S,
    model: &RolloutModel<'_>,
    mover: &Forecast,
    pose: [Lanes<S>; 3],
    [cos, sin]: [Lanes<S>; 2],
    braking_margin: Lanes<S>,
) -> Lanes<S> {
    let (x, y) = (mover.position[0] - pose[0], mover.position[1] - pose[1]);
    // The nearest point of the mover's sweep, as a share of the sweep.
    let share = ((x * mover.sweep[0] + y * mover.sweep[1]) * -mover.inverse_sweep_squared)
        .max(0.0)
        .min(1.0);
    let (x, y) = (x + share * mover.sweep[0], y + share * mover.sweep[1]);
    let (squared, braking_margin) = (x * x + y * y, braking_margin - share * SWEEP_RELIEF);
    let reach = braking_margin + (model.bounding_radius + mover.radius + MOVER_CLEARANCE);
    if squared.simd_gt(reach * reach).all_true() {
        return squared * 0.0;
    }
    let clearance = if let Some(body) = model.body {
        let [x, y] = turned([x, y], [cos, -sin]);
        body.distance_lanes(simd, x, y)
    } else {
        squared.sqrt() - model.bounding_radius
    };
    let share = (clearance - braking_margin - mover.radius) * MOVER_CLEARANCE.recip();
    let cost = inverse_distance(share);
    share.simd_lt(0.0).select(cost + MARGIN_PENALTY, cost) * mover.weight
}

/// The cost of having `share` of the desired clearance: nothing from 1 up, rising steeply towards
/// 0, and rising linearly below.
#[inline(always)]
fn inverse_distance<S: Simd>(share: Lanes<S>) -> Lanes<S> {
    let within = share.max(0.0).min(1.0);
    (1.0 - within) * (1.0 - within) / (within + INVERSE_DISTANCE_OFFSET)
        - share.min(0.0) * PENETRATION_SLOPE
}

/// The cosine and sine of an angle under 0.75 rad.
#[inline(always)]
fn small_turn<S: Simd>(angle: Lanes<S>) -> [Lanes<S>; 2] {
    let square = angle * angle;
    let cos = (square * (1.0 / 24.0) - 0.5) * square + 1.0;
    [cos, angle * ((square * (1.0 / 120.0) - 1.0 / 6.0) * square + 1.0)]
}

#[inline(always)]
fn turned<S: Simd>([x, y]: [Lanes<S>; 2], [cos, sin]: [Lanes<S>; 2]) -> [Lanes<S>; 2] {
    [x * cos - y * sin, x * sin + y * cos]
}

#[inline(always)]
fn norm<S: Simd>(x: Lanes<S>, y: Lanes<S>) -> Lanes<S> {
    (x * x + y * y).sqrt()
}
