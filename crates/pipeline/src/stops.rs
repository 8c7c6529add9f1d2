//! Where a path makes the robot stop.

use clearway_map::{Pose, Vector};
use serde::{Deserialize, Serialize};

/// Poses closer than this many metres share a position.
const SAME_PLACE: f64 = 1e-7;
/// An omnidirectional robot stops where its direction of travel changes by an angle with a lower
/// cosine.
const SHARP: f64 = 0.5;

/// Why the robot stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopKind {
    /// To turn on the spot, or to slide off in another direction.
    Turn,
    /// To change between forwards and backwards. It may turn on the spot there too.
    Reverse,
}

/// A place on a path where the robot must be at rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stop {
    /// The index of the pose at which it comes to rest.
    pub index: usize,
    /// Why it does.
    pub kind: StopKind,
}

/// The stops along the `path` of a polygon.
pub(crate) fn find(path: &[Pose], drive: crate::Drive) -> Vec<Stop> {
    let mut stops: Vec<Stop> = Vec::new();
    // The last move's direction and whether it went forwards, and where a turn after it began.
    let (mut last, mut turning) = (None::<(Vector, bool)>, None);
    for (index, pair) in path.windows(2).enumerate() {
        let Some(along) = (pair[1].position() - pair[0].position()).try_normalize(SAME_PLACE)
        else {
            turning = turning.or((pair[0].yaw != pair[1].yaw).then_some(index));
            continue;
        };
        let forwards = drive == crate::Drive::Omni || {
            let (sin, cos) = pair[0].yaw.sin_cos();
            along.dot(&Vector::new(cos, sin)) > 0.0
        };
        let reverses = last.is_some_and(|(_, before)| before != forwards);
        let swerves = last.is_some_and(|(before, _)| before.dot(&along) < SHARP);
        if reverses || swerves || turning.is_some() {
            let kind = if reverses { StopKind::Reverse } else { StopKind::Turn };
            stops.push(Stop { index: turning.take().unwrap_or(index), kind });
        }
        last = Some((along, forwards));
    }
    stops.extend(turning.map(|index| Stop { index, kind: StopKind::Turn }));
    stops
}
