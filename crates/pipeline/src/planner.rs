//! A map and a robot, prepared once for many queries.

use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use clearway_map::{Map, Pose};
use clearway_search::Scratch;
use ndarray::Array2;

use crate::budget::Deadline;
use crate::index::{self, Index};
use crate::marks::Marks;
use crate::scene::check_path;
use crate::solve::{Context, Task, answer};
use crate::{
    Bottleneck, Cancel, Plan, PlanError, Query, Robot, Scene, Settings, SetupError, Target,
};

/// How long a planner took to prepare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Preparation {
    /// The distance field alone. It is zero where the field was reused.
    pub field: Duration,
    /// Everything, the field included.
    pub total: Duration,
}

/// Plans for one robot on one map. Share it between threads: queries do not affect each other.
///
/// It is a [`Scene`] with an index for the search, and serves wherever a scene is asked for.
pub struct Planner {
    pub(crate) scene: Scene,
    pub(crate) index: Box<dyn Index>,
    pub(crate) marks: Marks,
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

    /// As [`with_robot`](Self::with_robot), with other settings too. If only those change that
    /// each query reads, such as the tolerance or the time limit, nothing is prepared again.
    ///
    /// # Errors
    /// As [`with_settings`](Self::with_settings), or if `lethal_cost_threshold` rises.
    pub fn reconfigured(&self, robot: Robot, settings: Settings) -> Result<Self, SetupError> {
        if settings.lethal_cost_threshold != self.settings.lethal_cost_threshold {
            return self
                .rebuilt(&settings, |map| Self::with_settings(map, robot, settings.clone()));
        }
        let planner = Self::prepare(self.map(), Some(self), robot, settings)?;
        Ok(Self { marks: self.marks.clone(), ..planner })
    }

    fn prepare(
        map: &Map,
        known: Option<&Self>,
        robot: Robot,
        settings: Settings,
    ) -> Result<Self, SetupError> {
        let began = Instant::now();
        let (scene, field) =
            Scene::prepare(map, known.map(|known| &known.scene), robot, &settings)?;
        let serves = |known: &&Self| {
            Arc::ptr_eq(&known.scene.world, &scene.world)
                && known.robot() == scene.robot()
                && known.settings.prepares_like(&settings)
        };
        let index = known
            .filter(serves)
            .map_or_else(|| index::new(&scene, &settings), |known| known.index.shared(&settings));
        let preparation = Preparation { field, total: began.elapsed() };
        Ok(Self {
            scene,
            index,
            marks: Marks::default(),
            settings,
            preparation,
            pool: Mutex::default(),
        })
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
    pub fn solve(&self, query: &Query) -> Result<Plan, PlanError> {
        self.run(query, Task::Plan)
    }

    /// As [`solve`](Self::solve), for a robot that is following `current`. What is left of that is
    /// kept, or led round what now blocks it, unless a new route is clearly better: see
    /// [`Settings::replan_saving`]. So the robot does not dither between two sides of an obstacle.
    ///
    /// # Errors
    /// Says where and why there is no path.
    pub fn replan(&self, current: &[Pose], query: &Query) -> Result<Plan, PlanError> {
        if current.is_empty() {
            return self.solve(query);
        }
        check_path(current)?;
        self.run(query, Task::Replan(current))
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
        let (&start, &goal) =
            targets.first().zip(targets.last()).ok_or_else(crate::scene::empty_path)?;
        let query = Query::new(start, goal).cancelled_by(cancel);
        self.run(&query, Task::Smooth(&targets))
    }

    /// The cells that the robot's origin can get to from `start`, indexed as the map's costs. They
    /// are right to about a cell.
    ///
    /// # Errors
    /// If the start is off the map, or the robot can neither stand there nor be led out.
    pub fn reachable(&self, start: impl Into<Target>) -> Result<Array2<bool>, PlanError> {
        let place =
            self.with_scratch(|context, scratch| context.departure(start.into(), scratch))?;
        Ok(crate::reach::reachable(&self.scene, &place))
    }

    fn run(&self, query: &Query, task: Task<'_>) -> Result<Plan, PlanError> {
        let deadline =
            Deadline::new(Instant::now(), self.settings.time_limit, query.cancel.as_ref());
        let mut result =
            self.with_scratch(|context, scratch| answer(context, query, task, scratch));
        if let Err(PlanError::NoPath { from, at, bottleneck, .. }) = &mut result {
            *bottleneck = Bottleneck::between(&self.scene, [*from, *at], &|| deadline.has_passed());
        }
        result
    }

    fn with_scratch<T>(&self, job: impl FnOnce(Context<'_>, &mut Scratch) -> T) -> T {
        let pool = || self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = pool().pop().unwrap_or_default();
        let context = Context { scene: &self.scene, index: &*self.index, settings: &self.settings };
        let result = job(context, &mut scratch);
        pool().push(scratch);
        result
    }
}

impl Deref for Planner {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl Clone for Planner {
    fn clone(&self) -> Self {
        Self {
            scene: self.scene.clone(),
            index: self.index.shared(&self.settings),
            marks: self.marks.clone(),
            settings: self.settings.clone(),
            preparation: self.preparation,
            pool: Mutex::default(),
        }
    }
}

impl std::fmt::Debug for Planner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Planner");
        fields.field("scene", &self.scene).field("settings", &self.settings).finish_non_exhaustive()
    }
}
