//! How a mover behaves: it walks its route and pauses, and heeds the robot only if that is still.

use clearway::{Point, Vector};
use clearway_collision::Disc;
use clearway_control::Mover;
use clearway_esdf::World;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::scenario::{Span, Walk};

/// It stops this many metres short of a robot that stands in its way. No controller could avoid
/// being walked into while at rest.
const STOP_CLEARANCE: f64 = 0.1;
/// It waits there for this many seconds, and turns back, so that the two do not wait for ever.
const WAIT_SECONDS: f64 = 1.0;
/// Random starts tried before the route's own places, of which one is known to be clear.
const START_ATTEMPTS: usize = 20;
/// Within this many metres of its target it has arrived: the rest is rounding.
const ARRIVAL_TOLERANCE: f64 = 1e-6;

pub(crate) struct Walker<'a> {
    walk: &'a Walk,
    world: &'a World,
    /// Each mover has its own generator, so that the robot's effect on one leaves the others alone.
    random: Xoshiro256PlusPlus,
    pub now: Mover,
    /// Which place of the route it is bound for, counted there and back.
    bound_for: usize,
    target: Point,
    pace: f64,
    pause: f64,
}

/// Whether a mover fits all along a line.
pub(crate) fn fits(world: &World, walk: &Walk, from: Point, to: Point) -> bool {
    let frame = world.frame();
    Disc::new(world, frame.to_cells(walk.radius))
        .segment_is_clear(frame.to_grid(from), frame.to_grid(to))
}

impl<'a> Walker<'a> {
    /// A mover at a random place on its route that does not overlap the robot. `clearance` is the
    /// distance from a point to the robot. At least one of the route's places must be clear of it.
    pub fn new(
        walk: &'a Walk,
        world: &'a World,
        random: Xoshiro256PlusPlus,
        clearance: impl Fn(Point) -> f64,
    ) -> Self {
        let position = walk.route[0].into();
        let now = Mover { position, velocity: Vector::zeros(), radius: walk.radius };
        let mut walker = Self {
            walk,
            world,
            random,
            now,
            bound_for: 0,
            target: position,
            pace: 0.0,
            pause: 0.0,
        };
        let lap = walker.lap();
        let drawn: Vec<(usize, f64)> = (0..START_ATTEMPTS)
            .map(|_| (walker.random.random_range(0..lap), walker.random.random()))
            .collect();
        let starts = drawn.into_iter().chain((0..lap).map(|line| (line, 0.0)));
        let mut starts = starts
            .map(|(line, share)| (line, walker.place(line).lerp(&walker.place(line + 1), share)));
        let (line, position) =
            starts.find(|start| clearance(start.1) > walk.radius).unwrap_or((0, position));
        (walker.now.position, walker.target) = (position, position);
        walker.head_for(line + 1);
        walker
    }

    /// The number of lines in one trip along the route and back.
    fn lap(&self) -> usize {
        (2 * self.walk.route.len() - 2).max(1)
    }

    fn place(&self, count: usize) -> Point {
        let count = count % self.lap();
        self.walk.route[count.min(self.lap() - count)].into()
    }

    fn draw(&mut self, span: Span) -> f64 {
        self.random.random_range(span.least..=span.most)
    }

    fn head_for(&mut self, count: usize) {
        let (place, scatter) = (self.place(count), self.walk.scatter);
        let span = Span { least: -scatter, most: scatter };
        let near = place + Vector::new(self.draw(span), self.draw(span));
        let fits = |from, to| fits(self.world, self.walk, from, to);
        // From wherever it stops, it must be able to go on or back.
        let neighbours = [count + 1, count + self.lap() - 1].map(|count| self.place(count));
        let is_usable = |&target: &Point| {
            fits(self.now.position, target) && neighbours.iter().all(|&next| fits(target, next))
        };
        self.target = [near, place].into_iter().find(is_usable).unwrap_or(self.target);
        (self.bound_for, self.pace) = (count % self.lap(), self.draw(self.walk.speed));
    }

    /// Walks for `period`. If the robot is standing, `clearance` is the distance from a point to
    /// the robot.
    pub fn step(&mut self, period: f64, clearance: Option<impl Fn(Point) -> f64>) {
        if self.pause > 0.0 {
            self.pause -= period;
            return;
        }
        let (ahead, acceleration) = (self.target - self.now.position, self.walk.acceleration);
        let step = acceleration * period;
        // The highest speed from which braking by `step` each period stops at the target.
        let stoppable = (step * step / 4.0 + 2.0 * acceleration * ahead.norm()).sqrt() - step / 2.0;
        let speed = (self.now.velocity.norm() + step).min(self.pace).min(stoppable);
        let next = self.now.position + ahead.cap_magnitude(speed * period);
        let is_barred = clearance.is_some_and(|clearance| {
            clearance(next) < (self.walk.radius + STOP_CLEARANCE).min(clearance(self.now.position))
        });
        if is_barred {
            (self.now.velocity, self.pause) = (Vector::zeros(), WAIT_SECONDS);
            // The place that it came from, as counted on the way back.
            self.head_for(self.lap() + 1 - self.bound_for);
        } else if ahead.norm() < ARRIVAL_TOLERANCE {
            (self.now.velocity, self.pause) = (Vector::zeros(), self.draw(self.walk.pause));
            self.head_for(self.bound_for + 1);
        } else {
            (self.now.velocity, self.now.position) = ((next - self.now.position) / period, next);
        }
    }
}

#[cfg(test)]
mod tests {
    use clearway::{Map, Pose};
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn it_walks_through_a_moving_robot_but_never_into_a_standing_one() {
        let map =
            Map::from_costs(ndarray::Array2::zeros((40, 200)), 0.05, Pose::default()).unwrap();
        let world = World::new(&map, false, 32);
        let written =
            "radius = 0.25\nroute = [[1, 1], [5, 1], [9, 1]]\nspeed = [0.5, 1.5]\nscatter = 0.9";
        let walk: Walk = toml::from_str(written).unwrap();
        let clearance = |point: Point| (point - Point::new(4.0, 1.0)).norm() - 1.0;
        for (seed, is_standing) in (0..10).zip([true, false].into_iter().cycle()) {
            let mut walker =
                Walker::new(&walk, &world, SeedableRng::seed_from_u64(seed), clearance);
            let (mut least, mut walked) = (f64::MAX, 0.0);
            for _ in 0..3000 {
                let before = walker.now;
                walker.step(0.05, is_standing.then_some(clearance));
                assert!(fits(&world, &walk, before.position, walker.now.position));
                assert!(is_standing || (walker.now.velocity - before.velocity).norm() < 0.101);
                least = least.min(clearance(walker.now.position) - walk.radius);
                walked += (walker.now.position - before.position).norm();
            }
            assert!((least > 0.0) == is_standing && walked > 20.0, "{seed}: {least}, {walked}");
        }
    }
}
