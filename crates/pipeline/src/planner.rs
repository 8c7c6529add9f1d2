//! A map and a robot, prepared once for many queries.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use clearway_esdf::World;
use clearway_map::{Map, Pose};
use clearway_search::Scratch;

use crate::engine::Engine;
use crate::round::Round;
use crate::shaped::Shaped;
use crate::solve::Solver;
use crate::{Cancel, Plan, PlanError, Query, Robot, Settings, SetupError, Target, Verdict};

/// How long a planner took to prepare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Preparation {
    /// The distance field alone. It is zero where the field was reused.
    pub field: Duration,
    /// Everything, the field included.
    pub total: Duration,
}

/// Plans for one robot on one map. Share it between threads: queries do not affect each other.
pub struct Planner {
    pub(crate) world: Arc<World>,
    pub(crate) engine: Box<dyn Engine>,
    robot: Robot,
    settings: Settings,
    preparation: Preparation,
    /// Working memory that is not in use, as much as there have been queries at once.
    pool: Mutex<Vec<Scratch>>,
}

impl Planner {
    /// Prepares with the default settings.
    ///
    /// # Errors
    /// As [`with_settings`](Self::with_settings).
    pub fn new(map: &Map, robot: Robot) -> Result<Self, SetupError> {
        Self::with_settings(map, robot, Settings::default())
    }

    /// Prepares the distance field and the search's graph, on rayon's current pool.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn with_settings(map: &Map, robot: Robot, settings: Settings) -> Result<Self, SetupError> {
        Self::prepare(map, None, robot, settings)
    }

    /// A planner for another robot on the same map, as when a load is picked up. It shares this
    /// one's distance field, unless the robot has outgrown that field's reach.
    ///
    /// # Errors
    /// As [`with_settings`](Self::with_settings).
    pub fn with_robot(&self, robot: Robot) -> Result<Self, SetupError> {
        self.reconfigured(robot, self.settings.clone())
    }

    /// As [`with_robot`](Self::with_robot), with other settings too.
    ///
    /// # Errors
    /// As [`with_settings`](Self::with_settings).
    pub fn reconfigured(&self, robot: Robot, settings: Settings) -> Result<Self, SetupError> {
        Self::prepare(self.map(), Some(&self.world), robot, settings)
    }

    fn prepare(
        map: &Map,
        known: Option<&Arc<World>>,
        robot: Robot,
        settings: Settings,
    ) -> Result<Self, SetupError> {
        let began = Instant::now();
        settings.validate()?;
        if let Some(spacing) = settings.spacing {
            // Any finer, and a path could fill the memory.
            SetupError::check_range("spacing", spacing, 0.01 * map.frame().resolution()..=1e6)?;
        }
        let cells = |metres: f64| {
            (robot.bounding_radius() + settings.margin + metres) / map.frame().resolution()
        };
        let serves = |world: &&Arc<World>| {
            world.allows_unknown() == settings.allow_unknown
                && world.field().reach()
                    >= (cells(settings.clearance.max(1.0)) + 10.0).min(u8::MAX.into())
        };
        let mut preparation = Preparation::default();
        let world = known.filter(serves).cloned().unwrap_or_else(|| {
            // Gaps are reported exactly up to a metre, and the rest leaves room for a load.
            let reach = (cells(settings.clearance.max(1.0) + 0.5) + 12.0).max(60.0);
            let world = World::new(map, settings.allow_unknown, reach as u8);
            preparation.field = began.elapsed();
            Arc::new(world)
        });
        let engine: Box<dyn Engine> = match robot.outline() {
            None => Box::new(Round::new(&world, robot.bounding_radius(), &settings)),
            Some(outline) => Box::new(Shaped::new(&world, outline, robot.drive(), &settings)),
        };
        preparation.total = began.elapsed();
        Ok(Self { world, engine, robot, settings, preparation, pool: Mutex::default() })
    }

    /// The map, with every update.
    pub fn map(&self) -> &Map {
        self.world.map()
    }

    /// The map's distance field and costs, which the stages' own crates work on.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The robot that it plans for.
    pub fn robot(&self) -> &Robot {
        &self.robot
    }

    /// The settings that it plans with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How long it took to prepare.
    pub fn preparation(&self) -> Preparation {
        self.preparation
    }

    /// A path from `start` to `goal`: each a [`Pose`], or a position for any heading.
    ///
    /// # Errors
    /// Says where and why there is none.
    pub fn plan(
        &self,
        start: impl Into<Target>,
        goal: impl Into<Target>,
    ) -> Result<Plan, PlanError> {
        self.solve(&Query::new(start, goal))
    }

    /// As [`plan`](Self::plan), with via points or a cancel handle.
    ///
    /// # Errors
    /// Says where and why there is no path.
    #[expect(
        clippy::redundant_closure_for_method_calls,
        reason = "the method is not generic over its lifetime"
    )]
    pub fn solve(&self, query: &Query) -> Result<Plan, PlanError> {
        self.with_solver(query, |solver| solver.plan())
    }

    /// As [`solve`](Self::solve), for a robot that is following `current`. What is left of that is
    /// kept, or led round what now blocks it, unless a new route is clearly better: see
    /// [`Settings::replan_saving`]. So the robot does not dither between two sides of an obstacle.
    ///
    /// # Errors
    /// Says where and why there is no path.
    pub fn replan(&self, current: &[Pose], query: &Query) -> Result<Plan, PlanError> {
        check_finite(current)?;
        self.with_solver(query, |solver| solver.replan(current))
    }

    /// Smooths a path from anywhere, keeping its ends and roughly its shape. Stretches that are not
    /// clear are planned anew, so the result is proved clear like any plan.
    ///
    /// # Errors
    /// If the path is empty or not finite, an end is blocked, or there is no way round an obstacle.
    pub fn smooth(&self, path: &[impl Into<Target> + Copy]) -> Result<Plan, PlanError> {
        self.smooth_unless(path, &Cancel::default())
    }

    /// As [`smooth`](Self::smooth), to be stopped by `cancel`.
    ///
    /// # Errors
    /// As [`smooth`](Self::smooth), or if it is cancelled.
    pub fn smooth_unless(
        &self,
        path: &[impl Into<Target> + Copy],
        cancel: &Cancel,
    ) -> Result<Plan, PlanError> {
        let targets: Vec<Target> = path.iter().map(|&pose| pose.into()).collect();
        let (&start, &goal) = targets.first().zip(targets.last()).ok_or_else(empty_path)?;
        let query = Query::new(start, goal).cancelled_by(cancel);
        self.with_solver(&query, |solver| solver.smooth_given(&targets))
    }

    /// Judges a path from anywhere: is the motion along it clear, by how much, and where is it
    /// tightest?
    ///
    /// # Errors
    /// If the path is empty or not finite.
    pub fn check(&self, path: &[Pose]) -> Result<Verdict, PlanError> {
        check_finite(path)?;
        if path.is_empty() { Err(empty_path()) } else { Ok(self.verdict(path)) }
    }

    /// The proof, made on the very numbers that the caller gets.
    pub(crate) fn verdict(&self, path: &[Pose]) -> Verdict {
        let frame = self.world.frame();
        let on_grid: Vec<Pose> = path.iter().map(|&pose| frame.pose_to_grid(pose)).collect();
        let clearance = self.engine.judge(&self.world, &on_grid);
        Verdict {
            is_clear: clearance.is_clear,
            min_clearance: clearance.gap * frame.resolution() + self.settings.margin,
            tightest: frame.to_world(clearance.tightest).into(),
            length: crate::measure::length(path),
        }
    }

    pub(crate) fn with_solver<T>(
        &self,
        query: &Query,
        job: impl FnOnce(&mut Solver<'_>) -> T,
    ) -> T {
        let pool = || self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = pool().pop().unwrap_or_default();
        let result = job(&mut Solver::new(self, query, &mut scratch));
        pool().push(scratch);
        result
    }
}

impl Clone for Planner {
    fn clone(&self) -> Self {
        Self {
            world: Arc::clone(&self.world),
            engine: self.engine.boxed_clone(),
            robot: self.robot.clone(),
            settings: self.settings.clone(),
            preparation: self.preparation,
            pool: Mutex::default(),
        }
    }
}

impl std::fmt::Debug for Planner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Planner");
        fields
            .field("frame", self.world.frame())
            .field("robot", &self.robot)
            .field("settings", &self.settings);
        fields.finish_non_exhaustive()
    }
}

fn empty_path() -> PlanError {
    PlanError::Invalid("the path has no poses; give at least one".into())
}

fn check_finite(path: &[Pose]) -> Result<(), PlanError> {
    if let Some(index) = path.iter().position(|pose| !pose.is_finite()) {
        return Err(PlanError::Invalid(format!(
            "pose {} of the path is not finite; give numbers",
            index + 1
        )));
    }
    Ok(())
}
