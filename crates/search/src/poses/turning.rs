//! Choosing the headings along a route of places, by dynamic programming.

use clearway_esdf::{Headings, Stance};
use clearway_map::{Pose, Vector};

use super::space::{Grade, Place, Space};
use super::steer::{REVERSE, SPIN};
use super::thorough::{SIDEWAYS, beside};
use super::{Job, Mobility};
use crate::Failure;

const SECTORS: usize = Headings::SECTORS as usize;
/// Over how many steps either way the direction of travel is averaged.
const WINDOW: usize = 3;

/// Poses through `places`, from one sector to another, that face along the way where they can. The
/// robot either turns or slides from one to the next.
pub(super) fn along(
    job: &Job<'_>,
    space: &mut Space<'_>,
    grade: Grade,
    places: &[Place],
    [first, last]: [u32; 2],
) -> Result<Vec<Pose>, Failure> {
    let steering = &job.steering;
    let forwards: [Vector; SECTORS] =
        std::array::from_fn(|sector| Stance::from(space.pose(places[0].at, sector as i32)).forward);
    let sector_price = 0.5 * SPIN * steering.size * Headings::SECTOR;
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
                if place.run >> to & 1 != 0 && costs[from] + sector_price < costs[to] {
                    costs[to] = costs[from] + sector_price;
                    turns[index][to] = turns[index][from] + way as i16;
                }
            }
        }
        let Some(next) = places.get(index + 1) else { break };
        let shared = place.run & next.run & beside(space, grade, place.at, next.at);
        let inner = shared & shared.rotate_left(2) & shared.rotate_right(2);
        let length = (point(index + 1) - point(index)).norm();
        let travel = point(index + 1 + WINDOW) - point(index.saturating_sub(WINDOW));
        let travel = travel.try_normalize(0.0).unwrap_or_default();
        for (sector, (cost, forward)) in costs.iter_mut().zip(&forwards).enumerate() {
            let (ahead, across) = (forward.dot(&travel), forward.perp(&travel));
            let rate = match steering.mobility {
                Mobility::Omni => 1.0,
                _ if ahead >= 0.0 => 1.0 + SIDEWAYS * across * across,
                Mobility::Reversing => REVERSE + SIDEWAYS * across * across,
                Mobility::Forwards => 100.0 * SIDEWAYS,
            };
            let cramped = if inner >> sector & 1 == 0 { 1.0 } else { 0.0 };
            *cost +=
                if shared >> sector & 1 == 0 { f64::INFINITY } else { length * (rate + cramped) };
        }
    }
    let (mut sector, mut poses) = (last as i32, Vec::with_capacity(2 * places.len()));
    for (place, turns) in places.iter().zip(&turns).rev() {
        poses.push(space.pose(place.at, sector));
        let turn = i32::from(turns[sector.rem_euclid(SECTORS as i32) as usize]);
        // A long turn is cut up, so that the drive may leave it midway.
        let parts = (turn.abs() + 5) / 6;
        poses.extend((1..=parts).map(|part| space.pose(place.at, sector - turn * part / parts)));
        sector -= turn;
    }
    poses.reverse();
    Ok(poses)
}
