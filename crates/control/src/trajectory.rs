//! Times and speeds along a path.

use clearway::{Pose, Scene, SetupError};
use clearway_motion::wrap_angle;
use serde::{Deserialize, Serialize};

use crate::course::{self, ProfileSegment};
use crate::limits::Limits;
use crate::mask::SpeedMask;
use clearway_motion::Interpolation;

/// Waypoints are added within a segment only where that saves this many seconds.
const WORTH_SAVING: f64 = 0.002;
/// A phase shorter than this share of its segment is rounding, and gets no waypoint.
const MIN_PHASE_SHARE: f64 = 1e-9;

/// One moment of a [`Trajectory`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// Seconds from the start.
    pub time: f64,
    /// Where the robot is.
    pub pose: Pose,
    /// Metres a second, negative while a differential drive reverses.
    pub speed: f64,
    /// Radians a second, anticlockwise, as the robot arrives.
    pub turn_rate: f64,
}

/// The quickest way to drive a path within limits, from rest to rest.
///
/// The body sweeps exactly what the path sweeps, so the path's proof holds. The robot stops to turn
/// on the spot, to reverse, and at corners sharper than 0.5 rad. A disc faces the way that it goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Waypoint>", into = "Vec<Waypoint>")]
pub struct Trajectory {
    waypoints: Vec<Waypoint>,
}

impl Trajectory {
    /// Times `path` for the robot of `scene`.
    ///
    /// # Errors
    /// If a limit is out of range, the path is empty or not finite, or the speed allowed somewhere
    /// on it is 0.
    pub fn new(
        scene: &Scene,
        path: &[Pose],
        limits: &Limits,
        mask: Option<&SpeedMask>,
    ) -> Result<Self, SetupError> {
        let segments = course::segments(scene, path, limits, mask)?;
        let mut waypoints = vec![Waypoint { pose: path[0], ..Waypoint::default() }];
        let (mut time, mut rate) = (0.0, 0.0);
        for segment in &segments {
            let mut done = 0.0;
            for PhaseEnd { reached, rate: next_rate } in phases(segment, rate) {
                time += 2.0 * (reached - done) / (rate + next_rate);
                (done, rate) = (reached, next_rate);
                let is_end = done == segment.extent;
                let pose = if is_end {
                    segment.to
                } else {
                    Interpolation::Linear.between(segment.from, segment.to, done / segment.extent)
                };
                let speed = if segment.on_spot { 0.0 } else { rate };
                waypoints.push(Waypoint {
                    time,
                    pose: Pose { yaw: wrap_angle(pose.yaw), ..pose },
                    // Subtracting from 0, or adding it, keeps -0 out of the output.
                    speed: if segment.backwards { 0.0 - speed } else { speed },
                    turn_rate: rate * segment.turn() / segment.extent + 0.0,
                });
            }
        }
        if let [_, .., last] = &mut waypoints[..] {
            last.pose = path[path.len() - 1];
        }
        Ok(Self { waypoints })
    }

    /// The path's poses, and more where the robot turns on the spot or changes its acceleration.
    /// Between two of them the acceleration is constant.
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    /// Seconds from start to goal.
    pub fn duration(&self) -> f64 {
        self.waypoints[self.waypoints.len() - 1].time
    }

    /// The state at `time`. Before the start and after the end, the robot stands there.
    pub fn at(&self, time: f64) -> Waypoint {
        let next = self.waypoints.partition_point(|waypoint| waypoint.time <= time);
        let from = self.waypoints[next.saturating_sub(1)];
        let Some(&to) = self.waypoints.get(next).filter(|_| next > 0) else { return from };
        let on_spot = from.speed == 0.0 && to.speed == 0.0;
        let rate_of = |at: Waypoint| if on_spot { at.turn_rate } else { at.speed }.abs();
        let (entry, exit, span) = (rate_of(from), rate_of(to), to.time - from.time);
        let elapsed = (time - from.time) / span;
        let rate = entry + (exit - entry) * elapsed;
        let turn = wrap_angle(to.pose.yaw - from.pose.yaw);
        let end = Pose { yaw: from.pose.yaw + turn, ..to.pose };
        let pose = Interpolation::Linear.between(
            from.pose,
            end,
            elapsed * (entry + rate) / (entry + exit),
        );
        Waypoint {
            time,
            pose: Pose { yaw: wrap_angle(pose.yaw), ..pose },
            speed: from.speed + (to.speed - from.speed) * elapsed,
            turn_rate: turn / span * 2.0 * rate / (entry + exit),
        }
    }
}

impl TryFrom<Vec<Waypoint>> for Trajectory {
    type Error = SetupError;

    fn try_from(waypoints: Vec<Waypoint>) -> Result<Self, SetupError> {
        if waypoints.is_empty() || !waypoints.is_sorted_by(|a, b| a.time <= b.time) {
            return Err(SetupError::Invalid(
                "a trajectory needs waypoints in order of time".into(),
            ));
        }
        Ok(Self { waypoints })
    }
}

impl From<Trajectory> for Vec<Waypoint> {
    fn from(trajectory: Trajectory) -> Self {
        trajectory.waypoints
    }
}

/// The end of a phase of constant acceleration.
struct PhaseEnd {
    /// How much of the segment's extent is done by then.
    reached: f64,
    rate: f64,
}

/// The trapezoidal profile of a segment that is entered at the rate `entry`: where speeding up,
/// cruising and slowing down end.
fn phases(segment: &ProfileSegment, entry: f64) -> impl Iterator<Item = PhaseEnd> {
    let ProfileSegment { extent, acceleration, .. } = *segment;
    let exit = segment.rate_after(entry, extent).min(segment.exit_rate);
    let peak = ((entry * entry).midpoint(exit * exit) + acceleration * extent).sqrt();
    let peak = peak.min(segment.top_rate);
    let ramp = |rate: f64| (peak * peak - rate * rate) / (2.0 * acceleration);
    let (rise, fall) = (ramp(entry), ramp(exit));
    let quickest = (2.0 * peak - entry - exit) / acceleration + (extent - rise - fall) / peak;
    let is_split = 2.0 * extent / (entry + exit) > quickest + WORTH_SAVING;
    let least = MIN_PHASE_SHARE * extent;
    let rises = is_split && rise > least && rise < extent - least;
    let cruises = is_split && fall > least && extent - fall > rise + least;
    [rises.then_some((rise, peak)), cruises.then_some((extent - fall, peak)), Some((extent, exit))]
        .into_iter()
        .flatten()
        .map(|(reached, rate)| PhaseEnd { reached, rate })
}
