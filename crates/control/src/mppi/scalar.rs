//! One rollout at a time: the reference that [`lanes`](super::lanes) is tested and timed against.

use std::f32::consts::TAU;

use super::costs::{
    COLLISION_COST, COLLISION_SHARE, EFFORT_WEIGHT, EPSILON, INVERSE_DISTANCE_OFFSET,
    MARGIN_PENALTY, MIN_CLEARANCE_SCALE, MOVER_CLEARANCE, NEAR_PATH, PATH_STEPS, PENETRATION_SLOPE,
    PathCosts, SWEEP_RELIEF, TERMINAL_WEIGHT,
};
use super::forecast::Forecast;
use super::model::RolloutModel;
use super::path_table::{PATH_SAMPLES, PathOffset, PathSample, PathTable};
use super::sampling::{
    BYTE_SUM_DEVIATION, BYTE_SUM_MEAN, Controls, KNOT_STEPS, LANES, NEGLIGIBLE_TEMPERATURES,
    RolloutBlock, Sampling, Solution,
};
use super::step_limits::StepLimits;

pub(super) fn sample(model: &RolloutModel<'_>, sampling: &Sampling<'_>) -> Solution {
    let steps = model.forecasts.len();
    let (mut motion, mut sums) = (vec![[0.0; 3]; steps], vec![[0.0; 3]; steps]);
    let (mut least, mut total, mut best) = (f32::MAX, 0.0, Controls::new());
    for RolloutBlock { guess, spread, noise } in sampling.blocks() {
        let spreads = model.limits.spreads(spread);
        for lane in 0..LANES {
            let normal = |knot: usize, axis: usize| {
                let bytes = noise[(knot * 3 + axis) * LANES + lane].to_le_bytes();
                (f32::from(bytes.map(u16::from).iter().sum::<u16>()) - BYTE_SUM_MEAN)
                    / BYTE_SUM_DEVIATION
                    * spreads[axis]
            };
            for (knot, wanted) in motion.chunks_mut(KNOT_STEPS).enumerate() {
                let ends = [0, 1, 2].map(|axis| (normal(knot, axis), normal(knot + 1, axis)));
                for (step, wanted) in wanted.iter_mut().enumerate() {
                    let (guess, share) =
                        (guess[knot * KNOT_STEPS + step], step as f32 / KNOT_STEPS as f32);
                    *wanted =
                        [0, 1, 2].map(|i| guess[i] + ends[i].0 + (ends[i].1 - ends[i].0) * share);
                }
            }
            let cost = roll_out(model, &mut motion);
            if cost > least + NEGLIGIBLE_TEMPERATURES * sampling.temperature {
                continue;
            }
            // Weights are relative to the least cost so far, so a new least rescales the sums.
            let kept = ((cost - least).min(0.0) / sampling.temperature).exp();
            if cost < least {
                least = cost;
                best.clone_from(&motion);
            }
            let weight = ((least - cost) / sampling.temperature).exp();
            total = total * kept + weight;
            for (sum, value) in sums.as_flattened_mut().iter_mut().zip(motion.as_flattened()) {
                *sum = *sum * kept + value * weight;
            }
        }
    }
    Solution { mean: sums.iter().map(|sum| sum.map(|part| part / total)).collect(), best }
}

fn roll_out(model: &RolloutModel<'_>, motion: &mut Controls) -> f32 {
    let RolloutModel { limits, path, .. } = model;
    let (mut pose, mut velocity) = ([0.0, 0.0, model.yaw], model.velocity);
    let PlacedSample { mut along, mut sample } = nearest_sample(path, path.start);
    let (mut cost, mut collision_cost, mut remaining) = (0.0, 0.0, 0.0);
    for (step, (wanted, movers)) in motion.iter_mut().zip(&model.forecasts).enumerate() {
        let effort;
        Reached { velocity, effort } = approach(limits, velocity, *wanted);
        *wanted = velocity;
        let [forward, sideways, turn] = velocity.map(|part| part * limits.period);
        let [dx, dy] = turned([forward, sideways], pose[2] + 0.5 * turn);
        pose = [pose[0] + dx, pose[1] + dy, pose[2] + turn];

        if step % PATH_STEPS == PATH_STEPS - 1 {
            let slide = offset(path, sample, pose).ahead.clamp(-path.max_advance, path.max_advance);
            PlacedSample { along, sample } = nearest_sample(path, along + slide);
            let deviation;
            PathCosts { deviation, remaining } = path_costs(path, along, sample, pose);
            let overspeed = (norm(velocity[0], velocity[1]) - sample.top_speed).max(0.0)
                * path.overspeed_weight;
            cost += (deviation + remaining + overspeed) * PATH_STEPS as f32;
        }
        let (clearance, scale) = (
            model.clearance(pose, sample.desired_clearance),
            sample.desired_clearance.max(MIN_CLEARANCE_SCALE),
        );
        if clearance
            < (sample.desired_clearance - scale * COLLISION_SHARE).min(model.start_clearance)
        {
            collision_cost = COLLISION_COST;
        }
        cost += inverse_distance((clearance - sample.desired_clearance) / scale + 1.0)
            * model.obstacle_weight;
        cost +=
            collision_cost + effort * EFFORT_WEIGHT - velocity[0].min(0.0) * model.reverse_weight;
        let braking_margin =
            (velocity[0].powi(2) + velocity[1].powi(2)) * model.braking_margin_factor;
        cost +=
            movers.iter().map(|mover| mover_cost(model, mover, pose, braking_margin)).sum::<f32>();
    }
    let terminal = model.terminal_cost(pose[0], pose[1], along, norm(velocity[0], velocity[1]));
    cost / motion.len() as f32 + remaining * TERMINAL_WEIGHT + terminal
}

/// The outcome of one step's acceleration.
struct Reached {
    velocity: [f32; 3],
    /// The sum of the squared accelerations, each as a share of its limit.
    effort: f32,
}

fn approach(limits: &StepLimits, now: [f32; 3], wanted: [f32; 3]) -> Reached {
    let capped = |x: f32, y: f32, most: f32| {
        if !limits.is_omni {
            return (x.clamp(-most, most), 0.0);
        }
        let share = (most / (norm(x, y) + EPSILON)).min(1.0);
        (x * share, y * share)
    };
    let most_turn = (limits.lateral / (norm(now[0], now[1]) + EPSILON)).min(limits.turn_rate);
    let spin = (wanted[2].clamp(-most_turn, most_turn) - now[2])
        .clamp(-limits.turn_step, limits.turn_step);
    let most_speed = (limits.lateral / ((now[2] + spin).abs() + EPSILON)).min(limits.speed);
    let (x, y) = capped(wanted[0].max(-limits.reverse_speed), wanted[1], most_speed);
    let (dx, dy) = capped(x - now[0], y - now[1], limits.speed_step);
    let effort =
        (spin / limits.turn_step).powi(2) + (dx * dx + dy * dy) / limits.speed_step.powi(2);
    Reached { velocity: [now[0] + dx, now[1] + dy, now[2] + spin], effort }
}

/// A sample, and how far along the table it is.
struct PlacedSample<'a> {
    along: f32,
    sample: &'a PathSample,
}

fn nearest_sample(path: &PathTable, along: f32) -> PlacedSample<'_> {
    let index = ((along / path.spacing + 0.5) as usize).min(PATH_SAMPLES - 1);
    PlacedSample { along: index as f32 * path.spacing, sample: &path.samples[index] }
}

fn offset(path: &PathTable, sample: &PathSample, pose: [f32; 3]) -> PathOffset<f32> {
    let [x, y, yaw] = [0, 1, 2].map(|axis| pose[axis] - sample.pose[axis]);
    let (yaw, tangent) = (yaw - (yaw / TAU).round() * TAU, sample.tangent);
    let ahead = x * tangent[0] + y * tangent[1] + yaw * path.lever * tangent[2];
    PathOffset { difference: [x, y, yaw], ahead }
}

fn path_costs(path: &PathTable, along: f32, sample: &PathSample, pose: [f32; 3]) -> PathCosts<f32> {
    let PathOffset { difference: [x, y, yaw], ahead } = offset(path, sample, pose);
    let to_go = path.spacing * (PATH_SAMPLES - 1) as f32 - along;
    let ahead = ahead.min(path.max_advance).min(to_go);
    let error = [x, y, yaw * (path.lever + path.heading_lever)];
    let squared: f32 =
        (0..3).map(|axis| (error[axis] - sample.tangent[axis] * ahead).powi(2)).sum();
    let deviation = squared.sqrt().min((squared.sqrt() - NEAR_PATH) * path.far_share + NEAR_PATH);
    PathCosts {
        deviation: deviation * path.path_weight,
        remaining: (to_go - ahead) * path.progress_weight,
    }
}

fn mover_cost(
    model: &RolloutModel<'_>,
    mover: &Forecast,
    pose: [f32; 3],
    braking_margin: f32,
) -> f32 {
    let (x, y) = (mover.position[0] - pose[0], mover.position[1] - pose[1]);
    // The nearest point of the mover's sweep, as a share of the sweep.
    let share =
        ((x * mover.sweep[0] + y * mover.sweep[1]) * -mover.inverse_sweep_squared).clamp(0.0, 1.0);
    let (x, y) = (x + share * mover.sweep[0], y + share * mover.sweep[1]);
    let braking_margin = braking_margin - share * SWEEP_RELIEF;
    if x * x + y * y
        > (model.bounding_radius + mover.radius + braking_margin + MOVER_CLEARANCE).powi(2)
    {
        return 0.0;
    }
    let clearance = model.body.map_or(norm(x, y) - model.bounding_radius, |body| {
        body.distance(turned([x, y], -pose[2]).map(f64::from).into()) as f32
    });
    let share = (clearance - braking_margin - mover.radius) / MOVER_CLEARANCE;
    (inverse_distance(share) + if share < 0.0 { MARGIN_PENALTY } else { 0.0 }) * mover.weight
}

fn inverse_distance(share: f32) -> f32 {
    let within = share.clamp(0.0, 1.0);
    (1.0 - within).powi(2) / (within + INVERSE_DISTANCE_OFFSET) - share.min(0.0) * PENETRATION_SLOPE
}

fn turned([x, y]: [f32; 2], angle: f32) -> [f32; 2] {
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

fn norm(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}
