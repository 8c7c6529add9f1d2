//! The guard on every command: can the robot still stop clear after it?

use clearway::{Pose, Scene};
use clearway_collision::Validator;
use clearway_map::Cells;

use crate::collision_model::{CollisionModel, distance_to_body};
use crate::limits::Limits;
use crate::motion::{Mover, Velocity};
use crate::tuning::Tuning;

/// A stop that takes more periods than this is refused, which bounds the work of a check.
const LONGEST_STOP: usize = 10_000;

/// A mover that approaches at under this many metres a second counts as having stopped. It is
/// above 0 because measured velocities are noisy.
const STOPPED_SPEED: f64 = 0.15;

/// The margin is divided by this for a robot that is leaving a stopped mover, which may have come
/// nearer than the whole margin.
const LEAVING_MARGIN_DIVISOR: f64 = 3.0;

/// An arc of length `l` that turns by `a` strays at most `l * a / 8` from its chord. Dividing by 7
/// instead errs on the safe side.
const SAGITTA_DIVISOR: f64 = 7.0;

/// Differences of up to this many metres are rounding.
const ROUNDING: f64 = 1e-9;

/// The most cells searched for a way out of cells closed to the origin, which bounds the work.
const MAX_ESCAPE_CELLS: f64 = 64.0;

/// What a command is validated against.
pub(crate) struct Guard<'a> {
    pub scene: &'a Scene,
    pub body: &'a CollisionModel,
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

    fn is_clear(&self, command: Velocity, margin: f64, mover_acceleration: f64) -> bool {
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
        let sagitta = command.speed() * command.turn.abs() * period * period / SAGITTA_DIVISOR;
        let body_speed = command.speed() + command.turn.abs() * self.body.turn_lever();
        let passes = |mover: &Mover| {
            let clearance = |pose, time| {
                distance_to_body(self.scene.robot(), pose, mover.position + mover.velocity * time)
                    - mover.radius
            };
            let now = clearance(self.pose, 0.0);
            let closing = (now - clearance(self.pose, period)) / period;
            let between_poses = 0.5 * period * (body_speed + mover.velocity.norm());
            poses.iter().enumerate().skip(1).all(|(step, &pose)| {
                let time = step as f64 * period;
                // A robot that a mover has come up to and stopped at must still be able to leave.
                let is_leaving = closing < STOPPED_SPEED && clearance(pose, 0.0) >= now - ROUNDING;
                let needed = if is_leaving { margin / LEAVING_MARGIN_DIVISOR } else { margin };
                clearance(pose, time) - 0.5 * mover_acceleration * time * time - between_poses
                    >= needed
            })
        };
        poses.len() == 1
            || (self.movers.iter().all(passes) && self.clears_map(&poses, sagitta, body_speed))
    }

    fn clears_map(&self, poses: &[Pose], sagitta: f64, body_speed: f64) -> bool {
        let (validator, frame) = (Validator::from(self.scene), self.scene.map().frame());
        let on_grid = poses.iter().map(|&pose| frame.pose_to_grid(pose));
        if validator.pose_is_clear(frame.pose_to_grid(self.pose)) {
            return validator.widened(frame.to_cells(sagitta)).collision_along(on_grid).is_none();
        }
        // A robot that is already slightly too close may move by up to a cell, so long as its
        // penetration depth does not grow.
        let travel = body_speed * self.tuning.period * (poses.len() - 1) as f64;
        let (now, mut later) = (self.penetration(self.pose), poses[1..].iter());
        now <= self.scene.margin() + self.scene.escape_depth() + ROUNDING
            && travel <= frame.resolution()
            && later.all(|&pose| self.penetration(pose) <= now)
    }

    /// How many metres the robot at `pose` is too close to an obstacle, or its origin is within the
    /// cells that are closed to it.
    fn penetration(&self, pose: Pose) -> f64 {
        let (validator, frame) = (Validator::from(self.scene), self.scene.map().frame());
        let pose = frame.pose_to_grid(pose);
        if !frame.covers(pose.position) {
            return f64::INFINITY;
        }
        let deepest = frame.to_cells(self.scene.escape_depth()).0.min(MAX_ESCAPE_CELLS) + 1.0;
        let closed = validator.world().origin_field();
        let origin =
            closed.map_or(Some(0.0), |field| field.obstacles().depth(pose.position, deepest));
        frame.to_metres(Cells(validator.penetration(pose).0.max(origin.unwrap_or(f64::INFINITY))))
    }
}
