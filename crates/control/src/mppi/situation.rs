//! The inputs of one command, and the frame that rollouts work in.

use clearway::Pose;
use clearway_motion::wrap_angle;

use crate::feedback::FeedbackLaw;
use crate::motion::Velocity;
use crate::safety::Guard;
use crate::tracker::PathTracker;
use clearway_motion::rotation;

/// Everything that one command depends on.
pub(crate) struct Situation<'a> {
    /// The robot, its pose and limits, the map and the movers.
    pub guard: &'a Guard<'a>,
    pub tracker: &'a PathTracker,
    pub law: &'a FeedbackLaw<'a>,
    pub velocity: Velocity,
}

impl Situation<'_> {
    /// A pose of the map's frame as x, y and yaw in the rollouts' frame: metres from the robot,
    /// along the grid's axes. Single precision is enough there, wherever the map's origin is.
    pub(super) fn to_rollout_frame(&self, pose: Pose) -> [f32; 3] {
        let turn = self.guard.scene.map().frame().origin().yaw;
        let offset = rotation(-turn) * (pose.position() - self.guard.pose.position());
        [offset.x, offset.y, wrap_angle(pose.yaw - turn)].map(|part| part as f32)
    }
}
