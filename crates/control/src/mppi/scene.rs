//! The surroundings as rollouts read them: single-precision metres from the robot, along the
//! grid's axes.

use clearway::{Frame, Point, Pose};
use clearway_esdf::{BodyField, Field};
use clearway_map::wrap_angle;

use super::forecast::{Blocker, Forecast, caution, forecasts};
use super::{Situation, plain};
use crate::motion::rotated;

/// The path ahead is tabulated at this many stations.
pub(super) const STATIONS: usize = 128;
/// A rollout looks up its place on the path every so many steps.
pub(super) const PATH_STEPS: usize = 4;
/// The gap that is kept from obstacles, unless the path itself has less.
const ROOM: f32 = 0.3;
/// The least gap that the inverse distance is scaled to.
pub(super) const LEAST_ROOM: f32 = 0.02;
/// Close tracking must not make a detour dearer than waiting for ever. So where something is in the
/// way, straying costs only [`NEAR_SHARE`] as much, and beyond this many metres [`FAR_SHARE`] of that.
pub(super) const NEAR_PATH: f32 = 0.15;
const NEAR_SHARE: f32 = 0.33;
const FAR_SHARE: f32 = 0.15;
/// What is left to go at the horizon counts this many times as much as its mean before then.
pub(super) const AT_HORIZON: f32 = 1.0;
/// A metre of overshoot counts as this many still to go.
const OVERSHOOT: f32 = 4.0;
/// The inverse distance is `(1 - x)² / (x + POLE)`, where `x` is the gap over the room.
pub(super) const POLE: f32 = 0.15;
/// The cost of each step from a collision on.
pub(super) const COLLISION: f32 = 30.0;
/// Giving up this share of the room counts as a collision.
pub(super) const SQUEEZE: f32 = 0.75;
/// The cost of a step at full acceleration.
pub(super) const EFFORT: f32 = 0.02;

/// A distance field, and where the robot is in it.
pub(super) struct Ground<'a> {
    pub squared: &'a [u16],
    pub stride: i32,
    /// The index of the corner that `offset` counts from.
    pub base: i32,
    /// The robot's place, and the least and greatest on the map, in cells from that corner.
    pub offset: [f32; 2],
    pub low: [f32; 2],
    pub high: [f32; 2],
    pub resolution: f32,
}

impl<'a> Ground<'a> {
    fn new(field: &'a Field, frame: &Frame, robot: Point) -> Self {
        let size = [frame.cols() as f64, frame.rows() as f64];
        let corner = [0, 1].map(|axis| robot[axis].floor().clamp(0.0, size[axis] - 1.0));
        let stride = frame.cols() as i32 + 1;
        Self {
            squared: field.squared().as_slice().expect("a field is contiguous"),
            stride,
            base: corner[1] as i32 * stride + corner[0] as i32,
            offset: [0, 1].map(|axis| (robot[axis] - corner[axis]) as f32),
            low: corner.map(|index| -index as f32),
            high: [0, 1].map(|axis| ((size[axis] - corner[axis]) as f32).next_down()),
            resolution: frame.resolution() as f32,
        }
    }
}

/// A place on the path.
#[derive(Clone, Copy, Default)]
pub(super) struct Station {
    pub pose: [f32; 3],
    /// A unit vector in x, y and yaw times the lever.
    pub tangent: [f32; 3],
    /// The gap to keep here.
    pub room: f32,
    /// The highest speed from which the rest of the path can be driven.
    pub top_speed: f32,
}

/// [`Limits`](crate::Limits), with the accelerations as changes in one step.
pub(super) struct Drive {
    pub is_omni: bool,
    pub period: f32,
    pub speed: f32,
    pub reverse_speed: f32,
    pub speed_step: f32,
    pub turn_rate: f32,
    pub turn_step: f32,
    pub lateral: f32,
}

impl Drive {
    /// The standard deviation of the noise on each axis.
    pub fn spreads(&self, share: f32) -> [f32; 3] {
        let sideways = if self.is_omni { self.speed } else { 0.0 };
        [self.speed * share, sideways * share, self.turn_rate * share]
    }
}

/// The path ahead, and what straying from it costs.
pub(super) struct Track {
    pub stations: Box<[Station; STATIONS]>,
    pub spacing: f32,
    /// The robot's place, and the most that it can advance between two look-ups.
    pub start: f32,
    pub stride: f32,
    pub lever: f32,
    /// The lever of a disc's heading, which counts as an error but never as progress.
    pub heading_lever: f32,
    pub path_weight: f32,
    /// The share of that weight beyond [`NEAR_PATH`].
    pub far_share: f32,
    /// The weight of going faster than the path allows. Off the path its bends do not bind.
    pub haste_weight: f32,
    pub progress_weight: f32,
}

pub(super) struct Scene<'a> {
    pub drive: Drive,
    pub yaw: f32,
    pub velocity: [f32; 3],
    pub ground: Ground<'a>,
    /// The distance to cells that only the origin keeps off.
    pub origin_ground: Option<Ground<'a>>,
    /// Discs that stand for the body: x, y and radius.
    pub probes: &'a [[f32; 3]],
    /// The distance to a polygon's outline, in its own frame.
    pub body: Option<&'a BodyField>,
    pub bounding_radius: f32,
    pub margin: f32,
    /// No gap from this one up is a collision, so that a robot that is too close can leave.
    pub start_gap: f32,
    pub track: Track,
    pub forecasts: Vec<Vec<Forecast>>,
    /// Times the squared speed, how far a mover can stray while the robot stops.
    pub caution: f32,
    blocker: Option<Blocker>,
    pub obstacle_weight: f32,
    pub reverse_weight: f32,
}

impl<'a> Scene<'a> {
    pub fn new(situation: &Situation<'a>) -> Self {
        let Situation { around, law, velocity, .. } = *situation;
        let (world, limits, period) = (around.planner.world(), around.limits, law.period);
        let robot = world.frame().pose_to_grid(around.pose);
        let ground = |field| Ground::new(field, world.frame(), robot.position());
        let is_round = around.shape.swing() == 0.0;
        let mut scene = Self {
            drive: Drive {
                is_omni: law.is_omni,
                period: period as f32,
                speed: limits.speed as f32,
                reverse_speed: limits.top_reverse_speed() as f32,
                speed_step: (limits.acceleration * period) as f32,
                turn_rate: limits.turn_rate as f32,
                turn_step: (limits.turn_acceleration * period) as f32,
                lateral: limits.lateral_acceleration as f32,
            },
            yaw: robot.yaw as f32,
            velocity: [velocity.forward, velocity.sideways, velocity.turn].map(|part| part as f32),
            ground: ground(world.field()),
            origin_ground: world.origin_field().map(ground),
            probes: &around.shape.probes,
            body: around.shape.field.as_ref(),
            bounding_radius: around.planner.robot().bounding_radius() as f32,
            margin: around.planner.settings().margin as f32,
            start_gap: 0.0,
            track: track(situation),
            forecasts: forecasts(situation),
            caution: caution(situation) as f32,
            blocker: None,
            obstacle_weight: 0.6 * around.tuning.obstacle_weight as f32,
            reverse_weight: if is_round && !law.is_omni { 0.5 / limits.speed as f32 } else { 0.0 },
        };
        scene.start_gap = plain::gap(&scene, [0.0, 0.0, scene.yaw], ROOM) - 0.005;
        let is_blocked = scene.measure_room();
        if is_blocked || scene.forecasts.iter().any(|movers| !movers.is_empty()) {
            scene.track.path_weight *= NEAR_SHARE;
            (scene.track.far_share, scene.track.haste_weight) = (FAR_SHARE, 0.0);
        }
        scene.blocker = Blocker::first(situation, &scene.track);
        scene
    }

    /// Whether there may be a reason to leave the path.
    pub fn is_hindered(&self) -> bool {
        self.track.far_share < 1.0
    }

    /// What lies beyond the horizon for a rollout that ends at (`x`, `y`), `along` the track: a
    /// detour still to make, and the overshoot of a robot too fast for the bend or the stop ahead.
    #[inline(always)]
    pub fn beyond_horizon(&self, x: f32, y: f32, along: f32, speed: f32) -> f32 {
        let Self { drive, track, .. } = self;
        let station = &track.stations[(along / track.spacing + 0.5) as usize % STATIONS];
        let overshoot =
            (speed.powi(2) - station.top_speed.powi(2)) * drive.period / (2.0 * drive.speed_step);
        overshoot.max(0.0) * OVERSHOOT * track.progress_weight
            + self.blocker.as_ref().map_or(0.0, |blocker| blocker.detour(x, y))
    }

    /// Asks for no more room than the path has, so that no door that it passes looks closed.
    /// Returns whether the path is blocked.
    fn measure_room(&mut self) -> bool {
        let gaps = self.track.stations.map(|station| plain::gap(self, station.pose, ROOM));
        let is_blocked = gaps.iter().any(|&gap| gap < -2.0 * LEAST_ROOM);
        let floor = if is_blocked { 0.5 * ROOM } else { f32::MIN };
        let near = ((self.track.stride / self.track.spacing) as usize).min(STATIONS) + 1;
        for (index, station) in self.track.stations.iter_mut().enumerate() {
            let around = &gaps[index.saturating_sub(near / 2)..(index + near).min(STATIONS)];
            station.room = around.iter().copied().fold(ROOM, f32::min).max(floor);
        }
        is_blocked
    }
}

/// A pose of the map's frame in the scene's.
pub(super) fn local(situation: &Situation<'_>, pose: Pose) -> [f32; 3] {
    let turn = situation.around.planner.map().frame().origin().yaw;
    let offset = rotated(pose.position() - situation.around.pose.position(), -turn);
    [offset.x, offset.y, wrap_angle(pose.yaw - turn)].map(|part| part as f32)
}

fn track(situation: &Situation<'_>) -> Track {
    let Situation { around, guide, law, .. } = *situation;
    let (leg, limits, tuning) = (guide.leg(), around.limits, around.tuning);
    let pace = limits.speed.hypot(leg.lever * limits.turn_rate);
    let reach = pace * tuning.period * f64::from(tuning.steps);
    let first = (guide.along - 0.3 * reach).max(0.0);
    let spacing = ((guide.along + 1.2 * reach).min(leg.length()) - first) / (STATIONS - 1) as f64;
    let turn = around.planner.map().frame().origin().yaw;
    let stations = std::array::from_fn(|index| {
        let station = leg.station(first + spacing * index as f64);
        let (step, swing) =
            (rotated(station.stretch.step(), -turn), leg.lever * station.stretch.turn());
        let length = step.norm().hypot(swing).max(1e-12);
        let tangent = [step.x, step.y, swing].map(|part| (part / length) as f32);
        let top_speed =
            if station.stretch.on_spot { 0.0 } else { station.top_rate() * 1.05 } as f32;
        Station { pose: local(situation, station.pose), tangent, room: 0.0, top_speed }
    });
    // Costs are in seconds at top speed, so that one set of weights suits slow and fast robots.
    let per_metre = limits.speed.recip();
    let heading_lever = if law.is_omni { 0.1 } else { 0.15 } * limits.speed;
    Track {
        stations: Box::new(stations),
        spacing: spacing.max(1e-9) as f32,
        start: (guide.along - first) as f32,
        stride: (1.3 * pace * tuning.period) as f32 * PATH_STEPS as f32,
        lever: leg.lever as f32,
        heading_lever: if leg.lever == 0.0 { heading_lever as f32 } else { 0.0 },
        path_weight: (6.0 * tuning.path_weight * per_metre) as f32,
        far_share: 1.0,
        haste_weight: (6.0 * tuning.progress_weight * per_metre) as f32,
        progress_weight: (tuning.progress_weight * per_metre) as f32,
    }
}
