//! One rollout at a time: the reference that [`lanes`](super::lanes) is tested and timed against.

use std::f32::consts::TAU;

use super::forecast::{BREACH, Forecast, LANE_RELIEF, MOVER_ROOM};
use super::scene::{
    AT_HORIZON, COLLISION, Drive, EFFORT, Ground, LEAST_ROOM, NEAR_PATH, PATH_STEPS, POLE, SQUEEZE,
    STATIONS, Scene, Station, Track,
};
use super::{Draw, Found, KNOT_STEPS, LANES, Motion};

pub(super) fn sample(scene: &Scene<'_>, draw: &Draw<'_>) -> Found {
    let steps = scene.forecasts.len();
    let (mut motion, mut sums) = (vec![[0.0; 3]; steps], vec![[0.0; 3]; steps]);
    let (mut least, mut total, mut best) = (f32::MAX, 0.0, Motion::new());
    for (guess, spread, noise) in draw.blocks() {
        let spreads = scene.drive.spreads(spread);
        for lane in 0..LANES {
            let normal = |knot: usize, axis: usize| {
                let bytes = noise[(knot * 3 + axis) * LANES + lane].to_le_bytes();
                (f32::from(bytes.map(u16::from).iter().sum::<u16>()) - 510.0) / 147.8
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
            let cost = roll_out(scene, &mut motion);
            if cost > least + 10.0 * draw.temperature {
                continue;
            }
            let kept = ((cost - least).min(0.0) / draw.temperature).exp();
            if cost < least {
                least = cost;
                best.clone_from(&motion);
            }
            let weight = ((least - cost) / draw.temperature).exp();
            total = total * kept + weight;
            for (sum, value) in sums.as_flattened_mut().iter_mut().zip(motion.as_flattened()) {
                *sum = *sum * kept + value * weight;
            }
        }
    }
    Found { mean: sums.iter().map(|sum| sum.map(|part| part / total)).collect(), best }
}

fn roll_out(scene: &Scene<'_>, motion: &mut Motion) -> f32 {
    let Scene { drive, track, .. } = scene;
    let (mut pose, mut velocity) = ([0.0, 0.0, scene.yaw], scene.velocity);
    let (mut along, mut station) = station_at(track, track.start);
    let (mut cost, mut crashed, mut lag) = (0.0, 0.0, 0.0);
    for (step, (wanted, movers)) in motion.iter_mut().zip(&scene.forecasts).enumerate() {
        let effort;
        (velocity, effort) = approach(drive, velocity, *wanted);
        *wanted = velocity;
        let [forward, sideways, turn] = velocity.map(|part| part * drive.period);
        let [dx, dy] = turned([forward, sideways], pose[2] + 0.5 * turn);
        pose = [pose[0] + dx, pose[1] + dy, pose[2] + turn];

        if step % PATH_STEPS == PATH_STEPS - 1 {
            let slide = offset(track, station, pose).1.clamp(-track.stride, track.stride);
            (along, station) = station_at(track, along + slide);
            let stray;
            (stray, lag) = path_costs(track, along, station, pose);
            let haste =
                (norm(velocity[0], velocity[1]) - station.top_speed).max(0.0) * track.haste_weight;
            cost += (stray + lag + haste) * PATH_STEPS as f32;
        }
        let (gap, scale) = (gap(scene, pose, station.room), station.room.max(LEAST_ROOM));
        if gap < (station.room - scale * SQUEEZE).min(scene.start_gap) {
            crashed = COLLISION;
        }
        cost += inverse_distance((gap - station.room) / scale + 1.0) * scene.obstacle_weight;
        cost += crashed + effort * EFFORT - velocity[0].min(0.0) * scene.reverse_weight;
        let wariness = (velocity[0].powi(2) + velocity[1].powi(2)) * scene.caution;
        cost += movers.iter().map(|mover| mover_cost(scene, mover, pose, wariness)).sum::<f32>();
    }
    let beyond = scene.beyond_horizon(pose[0], pose[1], along, norm(velocity[0], velocity[1]));
    cost / motion.len() as f32 + lag * AT_HORIZON + beyond
}

fn approach(drive: &Drive, now: [f32; 3], wanted: [f32; 3]) -> ([f32; 3], f32) {
    let capped = |x: f32, y: f32, most: f32| {
        if !drive.is_omni {
            return (x.clamp(-most, most), 0.0);
        }
        let share = (most / (norm(x, y) + 1e-9)).min(1.0);
        (x * share, y * share)
    };
    let most_turn = (drive.lateral / (norm(now[0], now[1]) + 1e-9)).min(drive.turn_rate);
    let spin =
        (wanted[2].clamp(-most_turn, most_turn) - now[2]).clamp(-drive.turn_step, drive.turn_step);
    let most_speed = (drive.lateral / ((now[2] + spin).abs() + 1e-9)).min(drive.speed);
    let (x, y) = capped(wanted[0].max(-drive.reverse_speed), wanted[1], most_speed);
    let (dx, dy) = capped(x - now[0], y - now[1], drive.speed_step);
    let effort = (spin / drive.turn_step).powi(2) + (dx * dx + dy * dy) / drive.speed_step.powi(2);
    ([now[0] + dx, now[1] + dy, now[2] + spin], effort)
}

fn station_at(track: &Track, along: f32) -> (f32, &Station) {
    let index = ((along / track.spacing + 0.5) as usize).min(STATIONS - 1);
    (index as f32 * track.spacing, &track.stations[index])
}

fn offset(track: &Track, station: &Station, pose: [f32; 3]) -> ([f32; 3], f32) {
    let [x, y, yaw] = [0, 1, 2].map(|axis| pose[axis] - station.pose[axis]);
    let (yaw, tangent) = (yaw - (yaw / TAU).round() * TAU, station.tangent);
    ([x, y, yaw], x * tangent[0] + y * tangent[1] + yaw * track.lever * tangent[2])
}

fn path_costs(track: &Track, along: f32, station: &Station, pose: [f32; 3]) -> (f32, f32) {
    let ([x, y, yaw], ahead) = offset(track, station, pose);
    let to_go = track.spacing * (STATIONS - 1) as f32 - along;
    let ahead = ahead.min(track.stride).min(to_go);
    let error = [x, y, yaw * (track.lever + track.heading_lever)];
    let squared: f32 =
        (0..3).map(|axis| (error[axis] - station.tangent[axis] * ahead).powi(2)).sum();
    let stray = squared.sqrt().min((squared.sqrt() - NEAR_PATH) * track.far_share + NEAR_PATH);
    (stray * track.path_weight, (to_go - ahead) * track.progress_weight)
}

/// An estimate of the gap between the body, with its margin, and the map's obstacles. Beyond
/// `room` it may be too low, but not below `room`.
pub(super) fn gap(scene: &Scene<'_>, [x, y, yaw]: [f32; 3], room: f32) -> f32 {
    let centre = distance(&scene.ground, x, y) - scene.margin;
    let mut gap = centre - scene.bounding_radius;
    if let [[0.0, 0.0, radius]] = scene.probes {
        gap = centre - radius;
    } else if gap < room {
        let (sin, cos) = yaw.sin_cos();
        let gaps = scene.probes.iter().map(|&[ahead, left, radius]| {
            let (x, y) = (x + cos * ahead - sin * left, y + sin * ahead + cos * left);
            distance(&scene.ground, x, y) - radius - scene.margin
        });
        gap = gaps.fold(f32::MAX, f32::min);
    }
    let of_origin = |ground: &Ground<'_>| distance(ground, x, y) - 0.25 * ground.resolution;
    scene.origin_ground.as_ref().map_or(gap, |ground| gap.min(of_origin(ground)))
}

fn distance(ground: &Ground<'_>, x: f32, y: f32) -> f32 {
    let split = |value: f32, axis: usize| {
        let cells = value / ground.resolution + ground.offset[axis];
        let cells = cells.max(ground.low[axis]).min(ground.high[axis]);
        let index = cells as i32 - i32::from((cells as i32 as f32) > cells);
        (index, cells - index as f32)
    };
    let ((col, u), (row, v)) = (split(x, 0), split(y, 1));
    let along_row = |row: i32| {
        let index = (ground.base + row * ground.stride + col) as usize;
        let (west, east) = (f32::from(ground.squared[index]), f32::from(ground.squared[index + 1]));
        west + (east - west) * u
    };
    let (south, north) = (along_row(row), along_row(row + 1));
    (south + (north - south) * v).sqrt() * ground.resolution
}

fn mover_cost(scene: &Scene<'_>, mover: &Forecast, pose: [f32; 3], wariness: f32) -> f32 {
    let (x, y) = (mover.at[0] - pose[0], mover.at[1] - pose[1]);
    let share = ((x * mover.lane[0] + y * mover.lane[1]) * -mover.per_lane).clamp(0.0, 1.0);
    let (x, y) = (x + share * mover.lane[0], y + share * mover.lane[1]);
    let wariness = wariness - share * LANE_RELIEF;
    if x * x + y * y > (scene.bounding_radius + mover.radius + wariness + MOVER_ROOM).powi(2) {
        return 0.0;
    }
    let gap = scene.body.map_or(norm(x, y) - scene.bounding_radius, |body| {
        body.distance(turned([x, y], -pose[2]).map(f64::from).into()) as f32
    });
    let share = (gap - wariness - mover.radius) / MOVER_ROOM;
    (inverse_distance(share) + if share < 0.0 { BREACH } else { 0.0 }) * mover.weight
}

fn inverse_distance(share: f32) -> f32 {
    let within = share.clamp(0.0, 1.0);
    (1.0 - within).powi(2) / (within + POLE) - share.min(0.0) * (2.0 / POLE)
}

fn turned([x, y]: [f32; 2], angle: f32) -> [f32; 2] {
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

fn norm(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}
