//! The guard on every command: can the robot still stop clear after it?

use clearway::{Planner, Pose};

use crate::shape::{Shape, distance_to_body};
use crate::{Limits, Mover, Tuning, Velocity};

/// A stop that takes more periods than this is not proved.
const LONGEST_STOP: usize = 10_000;

/// A mover that approaches at under this many metres a second counts as having stopped.
const CREEP: f64 = 0.15;

/// What a command is judged against.
pub(crate) struct Guard<'a> {
    pub planner: &'a Planner,
    pub shape: &'a Shape,
    pub limits: &'a Limits,
    pub tuning: &'a Tuning,
    pub pose: Pose,
    pub movers: &'a [Mover],
}

impl Guard<'_> {
    /// Whether the robot can hold `command` for a period and then brake to rest, clear of the map's
    /// obstacles and of everywhere that a mover can get to before then.
    pub fn allows(&self, command: Velocity) -> bool {
        let Tuning { mover_margin, mover_acceleration, .. } = *self.tuning;
        self.is_clear(command, mover_margin, mover_acceleration)
    }

    /// As [`allows`](Self::allows), for movers that do just as predicted.
    pub fn expects_no_contact(&self, command: Velocity) -> bool {
        self.is_clear(command, 0.0, 0.0)
    }

    fn is_clear(&self, command: Velocity, margin: f64, surprise: f64) -> bool {
        let period = self.tuning.period;
        let (mut poses, mut velocity) = (vec![self.pose], command);
        while velocity != Velocity::ZERO {
            if poses.len() > LONGEST_STOP {
                return false;
            }
            poses.push(velocity.advance(poses[poses.len() - 1], period));
            velocity = self.limits.brake(velocity, period);
        }
        // Between two poses, an arc strays less than this from the straight line that is proved.
        let bulge = command.speed() * command.turn.abs() * period * period / 7.0;
        let body_speed = command.speed() + command.turn.abs() * self.shape.swing();
        let passes = |mover: &Mover| {
            let gap = |pose, time| {
                distance_to_body(self.planner.robot(), pose, mover.position + mover.velocity * time)
                    - mover.radius
            };
            let now = gap(self.pose, 0.0);
            let closing = (now - gap(self.pose, period)) / period;
            let between_poses = 0.5 * period * (body_speed + mover.velocity.norm());
            poses.iter().enumerate().skip(1).all(|(step, &pose)| {
                let time = step as f64 * period;
                // A robot that a mover has come up to and stopped at must still be able to leave.
                let is_leaving = closing < CREEP && gap(pose, 0.0) >= now - 1e-9;
                let needed = if is_leaving { margin / 3.0 } else { margin };
                gap(pose, time) - 0.5 * surprise * time * time - between_poses >= needed
            })
        };
        poses.len() == 1
            || (self.movers.iter().all(passes) && self.clears_map(&poses, bulge, body_speed))
    }

    fn clears_map(&self, poses: &[Pose], bulge: f64, body_speed: f64) -> bool {
        let Self { planner, shape, .. } = *self;
        if shape.is_clear(planner, &poses[..1], 0.0) {
            return shape.is_clear(planner, poses, bulge);
        }
        // A robot that is slightly too close already may creep, so long as that gets no worse.
        let travel = body_speed * self.tuning.period * (poses.len() - 1) as f64;
        let (settings, now) = (planner.settings(), shape.intrusion(planner, self.pose));
        now <= settings.margin + settings.escape_depth + 1e-9
            && travel <= planner.map().frame().resolution()
            && poses[1..].iter().all(|&pose| shape.intrusion(planner, pose) <= now)
    }
}
