//! Choosing the headings along a route of places, by dynamic programming.

use clearway_collision::Headings;
use clearway_map::{GridPose, Vector};
use clearway_motion::{Gear, PlanarPose};

use super::job::Job;
use super::space::{Grade, Place, Space};
use crate::Failure;

const SECTORS: usize = Headings::SECTORS as usize;
/// Over how many steps either way the direction of travel is averaged.
const WINDOW: usize = 3;
/// How many times as costly a sideways step is, which a differential drive makes by shuffling.
pub(super) const SIDEWAYS_COST: f64 = 12.0;
/// The cost of a step backwards for a drive that cannot reverse: a last resort, for a jog of the
/// lattice that the drive will cut across.
const FORBIDDEN_COST: f64 = 1200.0;
/// The extra cost of a step within two sectors of a heading that does not fit.
const CRAMPED_COST: f64 = 1.0;
/// Most turns here are made on the move, which is this much of the cost of one on the spot.
const TURN_SHARE: f64 = 0.5;
/// A long turn gets a pose every so many sectors, so that the drive may leave it midway.
const SECTORS_A_POSE: i32 = 6;

/// Poses through `places`, from one sector to another, that face along the way where they can. The
/// robot either turns or slides from one to the next.
pub(super) fn along(
    job: &Job<'_>,
    space: &mut Space<'_>,
    grade: Grade,
    places: &[Place],
    [first, last]: [u32; 2],
) -> Result<Vec<GridPose>, Failure> {
    let steering = &job.metric.steering;
    let forwards: [Vector; SECTORS] =
        std::array::from_fn(|sector| space.pose(places[0].at, sector as i32).heading());
    let sector_cost = TURN_SHARE * steering.spin_cost() * Headings::SECTOR;
    let point = |index: usize| space.headings.point(places[index.min(places.len() - 1)].at);
    let mut costs = [f64::INFINITY; SECTORS];
    costs[first as usize] = 0.0;
    // For each place and each sector in which it is left, how many sectors the robot turned there.
    let mut turns = vec![[0i16; SECTORS]; places.len()];
    for (index, place) in places.iter().enumerate() {
        job.go_on()?;
        for way in [1, -1] {
            for step in 0..2 * SECTORS as isize {
                let [from, to] = [step, step + 1].map(|at| (at * way) as usize % SECTORS);
                if place.run >> to & 1 != 0 && costs[from] + sector_cost < costs[to] {
                    costs[to] = costs[from] + sector_cost;
                    turns[index][to] = turns[index][from] + way as i16;
                }
            }
        }
        let Some(next) = places.get(index + 1) else { break };
        let shared = place.run & next.run & space.beside(grade, place.at, next.at);
        let inner = shared & shared.rotate_left(2) & shared.rotate_right(2);
        let length = (point(index + 1) - point(index)).norm();
        let travel = point(index + 1 + WINDOW) - point(index.saturating_sub(WINDOW));
        let travel = travel.try_normalize(0.0).unwrap_or_default();
        for (sector, (cost, forward)) in costs.iter_mut().zip(&forwards).enumerate() {
            let (ahead, across) = (forward.dot(&travel), forward.perp(&travel));
            let rate = if ahead < 0.0 && !steering.kinematics.reverses {
                FORBIDDEN_COST
            } else if steering.kinematics.slides() {
                1.0
            } else {
                let gear = if ahead < 0.0 { Gear::Reverse } else { Gear::Forward };
                steering.travel_cost(gear) + SIDEWAYS_COST * across * across
            };
            let cramped = if inner >> sector & 1 == 0 { CRAMPED_COST } else { 0.0 };
            *cost +=
                if shared >> sector & 1 == 0 { f64::INFINITY } else { length * (rate + cramped) };
        }
    }
    let (mut sector, mut poses) = (last as i32, Vec::with_capacity(2 * places.len()));
    for (place, turns) in places.iter().zip(&turns).rev() {
        poses.push(space.pose(place.at, sector));
        let turn = i32::from(turns[sector.rem_euclid(SECTORS as i32) as usize]);
        let parts = (turn.abs() + SECTORS_A_POSE - 1) / SECTORS_A_POSE;
        poses.extend((1..=parts).map(|part| space.pose(place.at, sector - turn * part / parts)));
        sector -= turn;
    }
    poses.reverse();
    Ok(poses)
}
