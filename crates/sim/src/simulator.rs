//! The closed loop.

use std::time::Instant;

use clearway::{GoalHeading, Map, Planner, Point, Pose, SetupError, Vector};
use clearway_collision::Validator;
use clearway_control::{
    Command, Controller, Follower, Mover, State, Tuning, Velocity, distance_to_body,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::navigator::Navigator;
use crate::referee::Referee;
use crate::report::{Moment, Outcome, Recording, Run, Tally};
use crate::scenario::{Control, Scenario, Sensor};
use crate::walker::{self, Walker};

/// A scenario on its map, ready to be run from any number of threads.
#[derive(Clone, Debug)]
pub struct Simulator {
    scenario: Scenario,
    planner: Planner,
    first_path: Vec<Pose>,
}

impl Simulator {
    /// Prepares the planner, and plans the first path.
    ///
    /// # Errors
    /// Names a value that is impossible, such as a goal that cannot be reached or a mover's route
    /// that crosses a wall.
    pub fn new(mut scenario: Scenario, map: &Map) -> Result<Self, SetupError> {
        scenario.validate()?;
        scenario.planning.reverse &= scenario.limits.reverse_speed != Some(0.0);
        if scenario.goal.yaw.is_none() || scenario.planning.goal_heading == GoalHeading::Free {
            scenario.controller.yaw_tolerance = std::f64::consts::TAU;
        }
        let planner =
            Planner::with_settings(map, scenario.robot.clone(), scenario.planning.clone())?;
        let invalid = SetupError::Invalid;
        let plan =
            planner.plan(scenario.start, scenario.goal).map_err(|why| invalid(why.to_string()))?;
        let (start, goal) = (plan.path()[0], plan.path()[plan.path().len() - 1]);
        if Referee::new(&planner).watch(start, Velocity::ZERO, 0.0, &[]).is_some() {
            return Err(invalid("at the start the robot overlaps an obstacle; move it".into()));
        }
        for (walk, number) in scenario.movers.iter().zip(1..) {
            let places = || walk.route.iter().map(|&place| Point::from(place));
            let mut lines = places().zip(places().skip(1).chain(places().next_back()));
            if let Some((a, b)) =
                lines.find(|&(a, b)| !walker::fits(Validator::from(&*planner).world(), walk, a, b))
            {
                return Err(invalid(format!(
                    "the route of mover {number} meets an obstacle or leaves the map between ({}, {}) and ({}, {}); move those places",
                    a.x, a.y, b.x, b.y
                )));
            }
            if places().all(|place| distance_to_body(&scenario.robot, start, place) <= walk.radius)
            {
                return Err(invalid(format!(
                    "the route of mover {number} lies on the robot's start; move it"
                )));
            }
        }
        let first_path = if scenario.control == Control::MppiAlone {
            let way = goal.position() - start.position();
            let yaw = way.y.atan2(way.x);
            vec![start, Pose { yaw, ..start }, Pose { yaw, ..goal }, goal]
        } else {
            plan.path().to_vec()
        };
        let simulator = Self { scenario, planner, first_path };
        Pilot::new(&simulator, 0)?;
        Ok(simulator)
    }

    /// The scenario.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The map, without movers.
    pub fn map(&self) -> &Map {
        self.planner.map()
    }

    /// Runs it until the goal, a contact or the time limit. `seed` decides what the movers do, the
    /// sensor's errors and the controller's samples.
    pub fn run(&self, seed: u64) -> Run {
        self.drive(seed, None)
    }

    /// As [`run`](Self::run), with all that happened.
    pub fn record(&self, seed: u64) -> (Run, Recording) {
        let mut recording =
            Recording { moments: Vec::new(), paths: vec![(0.0, self.first_path.clone())] };
        (self.drive(seed, Some(&mut recording)), recording)
    }

    fn drive(&self, seed: u64, mut recording: Option<&mut Recording>) -> Run {
        let Self { scenario, planner, first_path } = self;
        let (period, mut random) =
            (scenario.controller.period, Xoshiro256PlusPlus::seed_from_u64(seed));
        let (mut pose, mut command) =
            (first_path[0], Command { velocity: Velocity::ZERO, state: State::Driving });
        let clearance_from = |pose| move |point| distance_to_body(&scenario.robot, pose, point);
        let mut walkers: Vec<Walker<'_>> = (scenario.movers.iter())
            .map(|walk| {
                Walker::new(
                    walk,
                    Validator::from(&**planner).world(),
                    SeedableRng::from_rng(&mut random),
                    clearance_from(pose),
                )
            })
            .collect();
        let mut movers: Vec<Mover> = walkers.iter().map(|walker| walker.now).collect();
        let mut pilot = Pilot::new(self, random.next_u64()).expect("it was made once already");
        let mut navigator = Navigator::new(planner, scenario, first_path.clone());
        let mut referee = Referee::new(planner);
        let [mut tracking_error, mut control_ms, mut replan_ms] = [Tally::default(); 3];
        let (mut replans_solved, mut reroutes, mut contact) = (0, 0, None);
        let (mut step, replan_steps) =
            (0u64, (scenario.replan_period / period).round().max(1.0) as u64);
        let (outcome, time) = loop {
            let time = step as f64 * period;
            if let Some(recording) = &mut recording {
                let movers = movers.iter().map(|mover| mover.position).collect();
                recording.moments.push(Moment { time, pose, state: command.state, movers });
            }
            let arrival = (command.state == State::Arrived).then_some(Outcome::Reached);
            if let Some(outcome) =
                contact.or(arrival).or((time >= scenario.time_limit).then_some(Outcome::TimedOut))
            {
                break (outcome, time);
            }
            let seen = scenario
                .sensor
                .map_or_else(Vec::new, |sensor| sense(&sensor, pose, &movers, &mut random));
            if step > 0 && step % replan_steps == 0 && scenario.control != Control::MppiAlone {
                let result = timed(&mut replan_ms, || navigator.replan(time, pose, &seen));
                replans_solved += u64::from(result.is_ok());
                if result == Ok(true) && pilot.set_path(planner, &navigator.path).is_ok() {
                    reroutes += 1;
                    if let Some(recording) = &mut recording {
                        recording.paths.push((time, navigator.path.clone()));
                    }
                }
            }
            command = timed(&mut control_ms, || pilot.step(planner, pose, command.velocity, &seen));
            for (walker, mover) in walkers.iter_mut().zip(&mut movers) {
                walker.step(
                    period,
                    (command.velocity == Velocity::ZERO).then(|| clearance_from(pose)),
                );
                *mover = walker.now;
            }
            contact = referee.watch(pose, command.velocity, period, &movers);
            pose = command.velocity.advance(pose, period);
            tracking_error.add(navigator.distance(pose.position()));
            step += 1;
        };
        Run {
            seed,
            outcome,
            time,
            least_map_gap: referee.least_map_clearance,
            least_mover_gap: Some(referee.least_mover_clearance).filter(|least| least.is_finite()),
            tracking_error,
            control_ms,
            replan_ms,
            replans_solved,
            reroutes,
        }
    }
}

/// The local controller that the scenario chose.
enum Pilot {
    Mppi(Box<Controller>),
    Follow(Box<Follower>),
}

impl Pilot {
    fn new(simulator: &Simulator, seed: u64) -> Result<Self, SetupError> {
        let Scenario { limits, controller, control, .. } = simulator.scenario;
        let tuning = Tuning { seed: seed ^ controller.seed, ..controller };
        let mut pilot = match control {
            Control::Follow => Self::Follow(Follower::new(limits, tuning)?.into()),
            Control::Mppi | Control::MppiAlone => {
                Self::Mppi(Controller::new(limits, tuning)?.into())
            }
        };
        pilot.set_path(&simulator.planner, &simulator.first_path)?;
        Ok(pilot)
    }

    fn set_path(&mut self, planner: &Planner, path: &[Pose]) -> Result<(), SetupError> {
        match self {
            Self::Mppi(controller) => controller.set_path(planner, path),
            Self::Follow(follower) => follower.set_path(planner, path),
        }
    }

    fn step(
        &mut self,
        planner: &Planner,
        pose: Pose,
        velocity: Velocity,
        seen: &[Mover],
    ) -> Command {
        let command = match self {
            Self::Mppi(controller) => controller.step(planner, pose, velocity, seen),
            Self::Follow(follower) => follower.step(planner, pose, velocity),
        };
        command.expect("a valid scenario keeps every number in range")
    }
}

fn sense(sensor: &Sensor, pose: Pose, movers: &[Mover], random: &mut impl Rng) -> Vec<Mover> {
    let mut error =
        |spread: f64| Vector::from_fn(|_, _| random.sample::<f64, _>(StandardNormal) * spread);
    let in_range =
        |mover: &&Mover| (mover.position - pose.position()).norm() - mover.radius <= sensor.range;
    let measure = |mover: &Mover| Mover {
        position: mover.position + error(sensor.position_noise),
        velocity: mover.velocity + error(sensor.velocity_noise),
        ..*mover
    };
    movers.iter().filter(in_range).map(measure).collect()
}

fn timed<T>(milliseconds: &mut Tally, job: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = job();
    milliseconds.add(began.elapsed().as_secs_f64() * 1e3);
    result
}
