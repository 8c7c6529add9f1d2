//! Sixteen rollouts at a time. [`plain`](super::plain) is the same, one at a time.

use std::f32::consts::TAU;

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::forecast::{BREACH, Forecast, LANE_RELIEF, MOVER_ROOM};
use super::scene::{
    AT_HORIZON, COLLISION, Drive, EFFORT, Ground, LEAST_ROOM, NEAR_PATH, PATH_STEPS, POLE, SQUEEZE,
    STATIONS, Scene, Track,
};
use super::{Draw, Found, KNOT_STEPS, LANES, Motion};

type Lanes<S> = f32x16<S>;

/// Rolls out every block, and keeps a running weighted sum so that no rollout need be stored.
#[simd]
pub(super) fn sample<S: Simd>(simd: S, scene: &Scene<'_>, draw: &Draw<'_>) -> Found {
    let (zero, steps) = (Lanes::splat(simd, 0.0), scene.forecasts.len());
    let (mut motions, mut sums) = (vec![[zero; 3]; steps], vec![[zero; 3]; steps]);
    let (mut least, mut total, mut best) = (f32::MAX, zero, vec![[0.0; 3]; steps]);
    for (guess, spread, noise) in draw.blocks() {
        perturb(simd, guess, scene.drive.spreads(spread), noise, &mut motions);
        let costs = roll_out(simd, scene, &mut motions);
        let cheapest = costs.reduce_min();
        if cheapest > least + 10.0 * draw.temperature {
            continue;
        }
        let kept = ((cheapest - least).min(0.0) / draw.temperature).exp();
        if cheapest < least {
            let lane = (costs.simd_eq(cheapest).to_bitmask().trailing_zeros() as usize) % LANES;
            least = cheapest;
            for (best, step) in best.iter_mut().zip(&motions) {
                *best = [step[0][lane], step[1][lane], step[2][lane]];
            }
        }
        let weights = Lanes::from_fn(simd, |lane| {
            ((least - costs[lane]) / draw.temperature).max(-30.0).exp()
        });
        total = total * kept + weights;
        for (sum, value) in sums.as_flattened_mut().iter_mut().zip(motions.as_flattened()) {
            *sum = *sum * kept + *value * weights;
        }
    }
    let mean = sums.iter().map(|sum| sum.map(|part| part.reduce_sum() / total.reduce_sum()));
    Found { mean: mean.collect(), best }
}

/// The cost of each of a few motions.
#[simd]
pub(super) fn judge<S: Simd>(simd: S, scene: &Scene<'_>, motions: &[Motion]) -> [f32; LANES] {
    let gather = |step: usize, axis: usize| {
        Lanes::from_fn(simd, |lane| motions[lane % motions.len()][step][axis])
    };
    let steps = 0..scene.forecasts.len();
    let mut block: Vec<_> = steps.map(|step| [0, 1, 2].map(|axis| gather(step, axis))).collect();
    roll_out(simd, scene, &mut block).to_array()
}

#[inline(always)]
fn perturb<S: Simd>(
    simd: S,
    guess: &Motion,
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
    (sum - 510.0) * (1.0 / 147.8)
}

/// Drives each lane's wanted velocities, replaces them by those reached, and returns the costs.
#[inline(always)]
fn roll_out<S: Simd>(simd: S, scene: &Scene<'_>, motions: &mut [[Lanes<S>; 3]]) -> Lanes<S> {
    let Scene { drive, track, .. } = scene;
    let (zero, (sin, cos)) = (Lanes::splat(simd, 0.0), scene.yaw.sin_cos());
    let (mut pose, mut heading) = ([zero, zero, zero + scene.yaw], [zero + cos, zero + sin]);
    let [forward, sideways, turn] = scene.velocity;
    let mut velocity = [zero + forward, zero + sideways, zero + turn];
    let mut speed = zero + forward.hypot(sideways);
    let mut place = Place::at(simd, track, zero + track.start);
    let (mut cost, mut crashed, mut lag) = (zero, zero, zero);
    for (step, (motion, movers)) in motions.iter_mut().zip(&scene.forecasts).enumerate() {
        let effort;
        (velocity, speed, effort) = approach(drive, velocity, speed, *motion);
        *motion = velocity;
        let half_turn = small_turn(velocity[2] * (0.5 * drive.period));
        heading = turned(heading, half_turn);
        let [dx, dy] = turned([velocity[0], velocity[1]], heading);
        heading = turned(heading, half_turn);
        let period = drive.period;
        pose = [pose[0] + dx * period, pose[1] + dy * period, pose[2] + velocity[2] * period];

        if step % PATH_STEPS == PATH_STEPS - 1 {
            let stray;
            (stray, lag) = place.advance(simd, track, pose);
            let haste = (speed - place.top_speed).max(0.0) * track.haste_weight;
            cost += (stray + lag + haste) * PATH_STEPS as f32;
        }
        let gap = gap(simd, scene, pose, heading, place.room);
        let scale = place.room.max(LEAST_ROOM);
        let share = (gap - place.room) * place.per_room + 1.0;
        let is_hit = gap.simd_lt((place.room - scale * SQUEEZE).min(scene.start_gap));
        crashed = is_hit.select(zero + COLLISION, crashed);
        cost += inverse_distance(share) * scene.obstacle_weight + crashed + effort * EFFORT
            - velocity[0].min(0.0) * scene.reverse_weight;
        let wariness = speed * speed * scene.caution;
        for mover in movers {
            cost += mover_cost(simd, scene, mover, pose, heading, wariness);
        }
    }
    let beyond = Lanes::from_fn(
        simd,
        #[inline(always)]
        |lane| scene.beyond_horizon(pose[0][lane], pose[1][lane], place.along[lane], speed[lane]),
    );
    cost * (1.0 / motions.len() as f32) + lag * AT_HORIZON + beyond
}

/// As [`Limits::approach`](crate::Limits::approach), with the new speed and the effort.
#[inline(always)]
fn approach<S: Simd>(
    drive: &Drive,
    [forward, sideways, turn]: [Lanes<S>; 3],
    speed: Lanes<S>,
    wanted: [Lanes<S>; 3],
) -> ([Lanes<S>; 3], Lanes<S>, Lanes<S>) {
    let most_turn = (drive.lateral / (speed + 1e-9)).min(drive.turn_rate);
    let turn_change = (wanted[2].min(most_turn).max(-most_turn) - turn)
        .min(drive.turn_step)
        .max(-drive.turn_step);
    let turn = turn + turn_change;
    let most_speed = (drive.lateral / (turn.abs() + 1e-9)).min(drive.speed);
    let ahead = wanted[0].max(-drive.reverse_speed);
    let turn_effort = turn_change * turn_change * drive.turn_step.powi(-2);
    if drive.is_omni {
        let share = (most_speed / (norm(ahead, wanted[1]) + 1e-9)).min(1.0);
        let (dx, dy) = (ahead * share - forward, wanted[1] * share - sideways);
        let needed = norm(dx, dy) * drive.speed_step.recip();
        let share = 1.0 / needed.max(1.0);
        let (forward, sideways) = (forward + dx * share, sideways + dy * share);
        (
            [forward, sideways, turn],
            norm(forward, sideways),
            turn_effort + (needed * needed).min(1.0),
        )
    } else {
        let change = (ahead.min(most_speed).max(-most_speed) - forward)
            .min(drive.speed_step)
            .max(-drive.speed_step);
        let forward = forward + change;
        let effort = turn_effort + change * change * drive.speed_step.powi(-2);
        ([forward, sideways, turn], forward.abs(), effort)
    }
}

/// The station that each lane is at.
struct Place<S: Simd> {
    along: Lanes<S>,
    pose: [Lanes<S>; 3],
    tangent: [Lanes<S>; 3],
    room: Lanes<S>,
    per_room: Lanes<S>,
    top_speed: Lanes<S>,
}

impl<S: Simd> Place<S> {
    #[inline(always)]
    fn at(simd: S, track: &Track, along: Lanes<S>) -> Self {
        let index =
            (along * track.spacing.recip()).max(0.0).min((STATIONS - 1) as f32).round_ties_even();
        let mut columns = [[0.0; LANES]; 8];
        for (lane, index) in index.to_int::<i32x16<S>>().to_array().into_iter().enumerate() {
            let station = &track.stations[index as usize % STATIONS];
            for axis in 0..3 {
                columns[axis][lane] = station.pose[axis];
                columns[3 + axis][lane] = station.tangent[axis];
            }
            (columns[6][lane], columns[7][lane]) = (station.room, station.top_speed);
        }
        let [x, y, yaw, along_x, along_y, along_yaw, room, top_speed] = columns;
        let room = Lanes::load_array(simd, room);
        Self {
            along: index * track.spacing,
            pose: [x.simd_into(simd), y.simd_into(simd), yaw.simd_into(simd)],
            tangent: [along_x.simd_into(simd), along_y.simd_into(simd), along_yaw.simd_into(simd)],
            room,
            per_room: 1.0 / room.max(LEAST_ROOM),
            top_speed: top_speed.simd_into(simd),
        }
    }

    /// How far `pose` is from the station in x, y and yaw, and how much of that is along the path.
    #[inline(always)]
    fn offset(&self, track: &Track, pose: [Lanes<S>; 3]) -> ([Lanes<S>; 3], Lanes<S>) {
        let (x, y, yaw) = (pose[0] - self.pose[0], pose[1] - self.pose[1], pose[2] - self.pose[2]);
        let yaw = yaw - (yaw * TAU.recip()).round_ties_even() * TAU;
        let ahead = x * self.tangent[0] + y * self.tangent[1] + yaw * track.lever * self.tangent[2];
        ([x, y, yaw], ahead)
    }

    /// Slides along the path to `pose`, and returns the costs of its distance and its progress.
    #[inline(always)]
    fn advance(&mut self, simd: S, track: &Track, pose: [Lanes<S>; 3]) -> (Lanes<S>, Lanes<S>) {
        let slide = self.offset(track, pose).1.min(track.stride).max(-track.stride);
        *self = Self::at(simd, track, self.along + slide);
        let ([x, y, yaw], ahead) = self.offset(track, pose);
        let to_go = track.spacing * (STATIONS - 1) as f32 - self.along;
        let ahead = ahead.min(track.stride).min(to_go);
        let (x, y) = (x - self.tangent[0] * ahead, y - self.tangent[1] * ahead);
        let swing = yaw * (track.lever + track.heading_lever) - self.tangent[2] * ahead;
        let stray = (x * x + y * y + swing * swing).sqrt();
        let stray = stray.min((stray - NEAR_PATH) * track.far_share + NEAR_PATH);
        (stray * track.path_weight, (to_go - ahead) * track.progress_weight)
    }
}

/// An estimate of the gap between the body, with its margin, and the map's obstacles. Beyond
/// `room` it may be too low, but not below `room`.
#[inline(always)]
fn gap<S: Simd>(
    simd: S,
    scene: &Scene<'_>,
    [x, y, _]: [Lanes<S>; 3],
    [cos, sin]: [Lanes<S>; 2],
    room: Lanes<S>,
) -> Lanes<S> {
    let centre = distance(simd, &scene.ground, x, y) - scene.margin;
    let mut gap = centre - scene.bounding_radius;
    if let [[0.0, 0.0, radius]] = scene.probes {
        gap = centre - *radius;
    } else if gap.simd_lt(room).any_true() {
        gap = Lanes::splat(simd, f32::MAX);
        for &[ahead, left, radius] in scene.probes {
            let (x, y) = (x + cos * ahead - sin * left, y + sin * ahead + cos * left);
            gap = gap.min(distance(simd, &scene.ground, x, y) - (radius + scene.margin));
        }
    }
    if let Some(ground) = &scene.origin_ground {
        gap = gap.min(distance(simd, ground, x, y) - 0.25 * ground.resolution);
    }
    gap
}

/// The root of the field's bilinear interpolation, in metres.
#[inline(always)]
fn distance<S: Simd>(simd: S, ground: &Ground<'_>, x: Lanes<S>, y: Lanes<S>) -> Lanes<S> {
    let Ground { squared, stride, offset, low, high, resolution, base } = *ground;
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
    scene: &Scene<'_>,
    mover: &Forecast,
    pose: [Lanes<S>; 3],
    [cos, sin]: [Lanes<S>; 2],
    wariness: Lanes<S>,
) -> Lanes<S> {
    let (x, y) = (mover.at[0] - pose[0], mover.at[1] - pose[1]);
    let share = ((x * mover.lane[0] + y * mover.lane[1]) * -mover.per_lane).max(0.0).min(1.0);
    let (x, y) = (x + share * mover.lane[0], y + share * mover.lane[1]);
    let (squared, wariness) = (x * x + y * y, wariness - share * LANE_RELIEF);
    let reach = wariness + (scene.bounding_radius + mover.radius + MOVER_ROOM);
    if squared.simd_gt(reach * reach).all_true() {
        return squared * 0.0;
    }
    let gap = if let Some(body) = scene.body {
        let [x, y] = turned([x, y], [cos, -sin]);
        body.distance_lanes(simd, x, y)
    } else {
        squared.sqrt() - scene.bounding_radius
    };
    let share = (gap - wariness - mover.radius) * MOVER_ROOM.recip();
    let cost = inverse_distance(share);
    share.simd_lt(0.0).select(cost + BREACH, cost) * mover.weight
}

/// 0 from a `share` of 1 up, steep towards 0, and a straight line below.
#[inline(always)]
fn inverse_distance<S: Simd>(share: Lanes<S>) -> Lanes<S> {
    let within = share.max(0.0).min(1.0);
    (1.0 - within) * (1.0 - within) / (within + POLE) - share.min(0.0) * (2.0 / POLE)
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
