//! Contacts and clearances by exact geometry: the squares of blocked cells, and no distance field.

use clearway::{Planner, Pose};
use clearway_collision::Validator;
use clearway_control::{Mover, Velocity, distance_to_body};
use clearway_esdf::Outline;
use clearway_map::GridPoint;

use crate::report::Outcome;

/// Nothing moves further than this many metres between two checks for contact.
const CHECK_SPACING: f64 = 0.002;
/// The most checks in one period, which bounds the work at very high speeds.
const MAX_CHECKS: f64 = 1000.0;
/// Clearance from the map is measured up to this many metres, which bounds the cells searched.
const MAX_CLEARANCE: f64 = 1.0;
/// Overlaps up to this many metres are rounding.
const ROUNDING: f64 = 1e-7;

pub(crate) struct Referee<'a> {
    planner: &'a Planner,
    in_cells: Option<Outline>,
    pub least_map_clearance: f64,
    pub least_mover_clearance: f64,
}

impl<'a> Referee<'a> {
    pub fn new(planner: &'a Planner) -> Self {
        let scale = planner.map().frame().resolution().recip();
        let in_cells = planner.robot().outline().map(|outline| outline.scaled(scale));
        Self {
            planner,
            in_cells,
            least_map_clearance: MAX_CLEARANCE,
            least_mover_clearance: f64::INFINITY,
        }
    }

    /// Watches the robot leave `pose` at `velocity` for `period`, while the movers come to where
    /// they now are. Returns the contact, if there is one.
    pub fn watch(
        &mut self,
        pose: Pose,
        velocity: Velocity,
        period: f64,
        movers: &[Mover],
    ) -> Option<Outcome> {
        let robot = self.planner.robot();
        let body_speed = velocity.speed() + velocity.turn.abs() * robot.bounding_radius();
        let moments = |speed: f64| {
            let count = (speed * period / CHECK_SPACING).ceil().clamp(1.0, MAX_CHECKS);
            (0..=count as usize).map(move |index| period * index as f64 / count)
        };
        for mover in movers {
            let clearance = |time: f64| {
                let centre = mover.position + mover.velocity * (time - period);
                distance_to_body(robot, velocity.advance(pose, time), centre) - mover.radius
            };
            let closing = body_speed + mover.velocity.norm();
            if clearance(0.0) - closing * period < self.least_mover_clearance {
                self.least_mover_clearance =
                    moments(closing).map(clearance).fold(self.least_mover_clearance, f64::min);
            }
        }
        // With this much clearance at the start, no pose of the period can set a new minimum.
        let safe_clearance = self.least_map_clearance + body_speed * period;
        if self.map_clearance(pose, safe_clearance) < safe_clearance {
            for time in moments(body_speed) {
                self.least_map_clearance =
                    self.map_clearance(velocity.advance(pose, time), self.least_map_clearance);
            }
        }
        if self.least_mover_clearance < 0.0 {
            Some(Outcome::HitMover)
        } else {
            (self.least_map_clearance < -ROUNDING).then_some(Outcome::HitMap)
        }
    }

    /// The clearance between body and obstacles, or `limit` if that is less. It is negative if
    /// they overlap.
    pub fn map_clearance(&self, pose: Pose, limit: f64) -> f64 {
        const OVERLAP: f64 = -2.0 * ROUNDING;
        let (frame, obstacles) = (
            self.planner.map().frame(),
            Validator::from(&**self.planner).world().field().obstacles(),
        );
        let (isometry, metres) = (frame.pose_to_grid(pose).isometry(), frame.resolution());
        let radius = self.planner.robot().bounding_radius() / metres;
        let clearance = |a: GridPoint, b: GridPoint, radius: f64| {
            if !(frame.covers(a) && frame.covers(b)) {
                return OVERLAP;
            }
            let nearest = obstacles.nearest(a, b, radius + limit.max(ROUNDING) / metres);
            nearest.map_or(limit, |nearest| (nearest.distance - radius) * metres).min(limit)
        };
        let Some(outline) = &self.in_cells else {
            let is_inside = || obstacles.depth(isometry.position(), ROUNDING / metres).is_none();
            let clearance = clearance(isometry.position(), isometry.position(), radius);
            return if clearance == 0.0 && is_inside() { OVERLAP } else { clearance };
        };
        let edges =
            outline.edges().map(|(a, b)| clearance(isometry.to_grid(a), isometry.to_grid(b), 0.0));
        let least = edges.fold(limit, f64::min);
        // An obstacle that no edge meets may lie wholly under the body.
        let span = |middle: f64| (middle - radius) as isize..=(middle + radius) as isize;
        let is_under = |col: isize, row: isize| {
            obstacles.is_blocked(col, row)
                && outline
                    .contains(isometry.to_body(GridPoint::new(col as f64 + 0.5, row as f64 + 0.5)))
        };
        let covers = || {
            span(isometry.position().y)
                .any(|row| span(isometry.position().x).any(|col| is_under(col, row)))
        };
        if least <= 0.0 || covers() { OVERLAP } else { least }
    }
}

#[cfg(test)]
mod tests {
    use clearway::{Map, Point, Robot, Vector, cost};

    use super::*;

    /// A 4 m square with one blocked cell, from (2, 2) to (2.05, 2.05).
    fn planner(robot: Robot) -> Planner {
        let mut costs = ndarray::Array2::zeros((80, 80));
        costs[[40, 40]] = cost::LETHAL;
        Planner::new(&Map::from_costs(costs, 0.05, Pose::default()).unwrap(), robot).unwrap()
    }

    #[test]
    fn contacts_between_commands_and_under_the_body_count() {
        let cart =
            planner(Robot::polygon(&[[0.5, 0.2], [0.5, -0.2], [-0.5, -0.2], [-0.5, 0.2]]).unwrap());
        let (disc, point) =
            (planner(Robot::disc(0.2).unwrap()), planner(Robot::disc(0.0).unwrap()));
        let (ahead, spin) =
            (Velocity { forward: 2.0, ..Velocity::ZERO }, Velocity { turn: 1.5, ..Velocity::ZERO });
        let hit = Some(Outcome::HitMap);
        for (planner, [x, y], velocity, expected) in [
            (&disc, [1.0, 1.801], ahead, hit),
            (&disc, [1.0, 1.799], ahead, None),
            (&disc, [3.0, 1.0], ahead, hit),
            (&point, [1.0, 2.01], ahead, hit),
            (&point, [1.0, 2.0], ahead, None),
            (&cart, [1.0, 1.799], ahead, None),
            (&cart, [2.0, 2.0], Velocity::ZERO, hit),
            (&cart, [1.65, 1.65], spin, hit),
            (&cart, [1.61, 1.61], spin, None),
        ] {
            let outcome = Referee::new(planner).watch(Pose::new(x, y, 0.0), velocity, 1.0, &[]);
            assert_eq!(outcome, expected, "{:?} from ({x}, {y})", planner.robot());
        }
        for (x, expected) in [(1.44, Some(Outcome::HitMover)), (1.46, None)] {
            let passer = Mover {
                position: Point::new(x, 2.0),
                velocity: Vector::new(0.0, 2.0),
                radius: 0.25,
            };
            assert_eq!(
                Referee::new(&disc).watch(Pose::new(1.0, 1.0, 0.0), Velocity::ZERO, 1.0, &[passer]),
                expected
            );
        }
    }
}
