//! Movers as rollouts read them.

use clearway::Pose;

use super::Situation;
use super::scene::{STATIONS, Track, local};
use crate::motion::rotated;

/// Movers cost nothing beyond this gap.
pub(super) const MOVER_ROOM: f32 = 0.6;
/// Standing where a mover is bound within this time costs too, so that the robot steps aside
/// rather than back.
const LANE_SECONDS: f64 = 1.5;
/// The far end of that lane counts as this many metres further away than the mover itself.
pub(super) const LANE_RELIEF: f32 = 0.5;
/// Added to the inverse distance within the margin, where the guard would refuse to go.
pub(super) const BREACH: f32 = 20.0;
/// Movers slower than this many metres a second may never leave.
const STANDING: f64 = 0.25;

/// Where a mover is expected at one step.
#[derive(Clone, Copy)]
pub(super) struct Forecast {
    pub at: [f32; 2],
    /// Its way for the next [`LANE_SECONDS`], and one over that length squared.
    pub lane: [f32; 2],
    pub per_lane: f32,
    /// Its radius and margin, and the doubt that grows with time.
    pub radius: f32,
    pub weight: f32,
}

pub(super) fn caution(situation: &Situation<'_>) -> f64 {
    0.5 * situation.around.tuning.mover_acceleration / situation.around.limits.acceleration.powi(2)
}

/// For each step, the movers that the robot could be near by then.
pub(super) fn forecasts(situation: &Situation<'_>) -> Vec<Vec<Forecast>> {
    let around = situation.around;
    let (tuning, body) = (around.tuning, around.planner.robot().bounding_radius());
    let speed = around.limits.speed.max(situation.velocity.speed());
    let at_step = |step: u32| {
        let time = f64::from(step) * tuning.period;
        let doubt = (0.1 * tuning.mover_acceleration * time).min(0.3);
        let weight = (0.3 * tuning.mover_weight / (1.0 + 0.5 * time)) as f32;
        let reach = (speed * (time + caution(situation) * speed) + body) as f32 + MOVER_ROOM;
        let all = around.movers.iter().map(|mover| {
            let [x, y, _] = local(situation, Pose::at(mover.position + mover.velocity * time, 0.0));
            // One that stands is most likely to go on standing.
            let doubt = doubt * (0.2 + mover.velocity.norm()).min(1.0);
            let lane =
                rotated(mover.velocity * LANE_SECONDS, -around.planner.map().frame().origin().yaw);
            Forecast {
                at: [x, y],
                lane: lane.cast().into(),
                per_lane: lane.norm_squared().max(1e-6).recip() as f32,
                radius: (mover.radius + tuning.mover_margin + doubt) as f32,
                weight,
            }
        });
        let norm = |[x, y]: [f32; 2]| (x * x + y * y).sqrt();
        all.filter(|mover| norm(mover.at) < reach + mover.radius + norm(mover.lane)).collect()
    };
    (1..=tuning.steps).map(at_step).collect()
}

/// A mover that stands on the path ahead. The way round it may be longer than the horizon, so
/// getting out from behind it counts as progress; or else the robot would wait there for ever.
pub(super) struct Blocker {
    at: [f32; 2],
    /// The path's direction there.
    way: [f32; 2],
    /// How far to its side the robot passes.
    berth: f32,
    weight: f32,
}

impl Blocker {
    pub fn first(situation: &Situation<'_>, track: &Track) -> Option<Self> {
        let (around, start) = (situation.around, (track.start / track.spacing) as usize);
        let room = around.planner.robot().bounding_radius() + around.tuning.mover_margin;
        let standing = around.movers.iter().filter(|mover| mover.velocity.norm() < STANDING);
        let in_the_way = standing.filter_map(|mover| {
            let [x, y, _] = local(situation, Pose::at(mover.position, 0.0));
            let berth = (room + mover.radius) as f32 + MOVER_ROOM;
            let squares =
                track.stations.iter().map(|at| (at.pose[0] - x).powi(2) + (at.pose[1] - y).powi(2));
            let (index, squared) = squares.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
            let [along_x, along_y, _] = track.stations[index].tangent;
            let way = [along_x, along_y].map(|part| part / along_x.hypot(along_y).max(1e-6));
            let blocker = Self { at: [x, y], way, berth, weight: 2.0 * track.progress_weight };
            let is_ahead = (start + 1..STATIONS - 1).contains(&index);
            (is_ahead && squared.sqrt() < berth - 0.5 * MOVER_ROOM).then_some((index, blocker))
        });
        in_the_way.min_by_key(|found| found.0).map(|found| found.1)
    }

    /// The cost of the detour that is left to a rollout that ends at (`x`, `y`).
    pub fn detour(&self, x: f32, y: f32) -> f32 {
        let (x, y) = (x - self.at[0], y - self.at[1]);
        let (past, aside) = (x * self.way[0] + y * self.way[1], x * self.way[1] - y * self.way[0]);
        if past > 0.0 { 0.0 } else { (self.berth - aside.abs()).max(0.0) * self.weight }
    }
}
