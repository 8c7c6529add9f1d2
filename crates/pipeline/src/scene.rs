//! A robot on a map: all that proofs and controllers need, without the search's index.

use std::sync::Arc;
use std::time::{Duration, Instant};

use clearway_collision::{Clearance, Footprint, Validator};
use clearway_esdf::{World, inflated_cells};
use clearway_map::{Cells, Map, Point, Pose};
use clearway_motion::{Drive, Kinematics, Path, Violation};

use crate::{PlanError, Robot, Settings, SetupError, Verdict};

/// Clearances are reported exactly up to this many metres, so the field reaches at least that far
/// beyond the robot, and so many cells more that its bounds are still tight there.
const REPORTED: f64 = 1.0;
const REACH_RESERVE: f64 = 10.0;
/// A proved clearance may be this many cells below the truth.
const BOUND_ERROR: f64 = 0.5;
/// A new field reaches this many metres and cells further, so that it still serves with a load.
const LOAD_ALLOWANCE: [f64; 2] = [0.5, 2.0];
/// It reaches this many cells at least, since lines of sight are quicker the further it does.
const LEAST_REACH: f64 = 60.0;
/// The body's own field reaches this many cells beyond the preferred clearance.
const BODY_FIELD_RESERVE: f64 = 8.0;
/// Poses may be no closer than this share of a cell, or a path could fill the memory.
const FINEST_SPACING: f64 = 0.01;

/// A robot, its drive and its margin on one map. It can [`check`](Self::check) paths, and a
/// controller needs no more. A [`Planner`](crate::Planner) is one too.
///
/// ```
/// use clearway::{Map, Pose, Robot, Scene, Settings};
///
/// let floor = Map::from_costs(ndarray::Array2::zeros((100, 100)), 0.05, Pose::default())?;
/// let scene = Scene::new(&floor, Robot::disc(0.22)?, &Settings::default())?;
/// let sideways = scene.check(&[Pose::new(1.0, 1.0, 0.0), Pose::new(1.0, 3.0, 0.0)])?;
/// assert!(sideways.is_clear && !sideways.is_drivable());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Scene {
    pub(crate) world: Arc<World>,
    footprint: Arc<Footprint>,
    robot: Robot,
    kinematics: Kinematics,
    faces_forward: bool,
    margin: f64,
    clearance: f64,
    escape_depth: f64,
    pub(crate) lethal_percent: u8,
}

impl Scene {
    /// Prepares the map's distance field. Of `settings` it takes `margin`, `clearance`,
    /// `allow_unknown`, `lethal_cost_threshold`, `reverse`, `face_forward` and `escape_depth`.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new(map: &Map, robot: Robot, settings: &Settings) -> Result<Self, SetupError> {
        Ok(Self::prepare(map, None, robot, settings)?.0)
    }

    /// As [`new`](Self::new), with the field of `known` if that serves. Also returns the time that
    /// the field took.
    pub(crate) fn prepare(
        map: &Map,
        known: Option<&Self>,
        robot: Robot,
        settings: &Settings,
    ) -> Result<(Self, Duration), SetupError> {
        settings.validate()?;
        if let Some(spacing) = settings.spacing {
            let finest = map.frame().to_metres(Cells(FINEST_SPACING));
            SetupError::check_range("spacing", spacing, finest..=1e6)?;
        }
        let Settings { margin, clearance, escape_depth, allow_unknown, reverse, .. } = *settings;
        let lethal_percent = settings.lethal_percent();
        let known = known.filter(|scene| scene.lethal_percent == lethal_percent);
        let map = &map.clone().with_lethal_threshold(lethal_percent);
        let (began, needed) = (Instant::now(), reach_needed(map, &robot, margin, clearance));
        let serves = |world: &&Arc<World>| {
            world.allows_unknown() == allow_unknown
                && world.field().reach() >= needed.min(u8::MAX.into())
                && world.suits(inscribed(map, &robot, margin))
        };
        let (world, field_time) = match known.map(|scene| &scene.world).filter(serves) {
            Some(world) => (Arc::clone(world), Duration::ZERO),
            None => (
                new_world(map, allow_unknown, needed, inscribed(map, &robot, margin)),
                began.elapsed(),
            ),
        };
        let is_alike = |scene: &&Self| {
            Arc::ptr_eq(&scene.world, &world)
                && (&scene.robot, scene.margin, scene.clearance) == (&robot, margin, clearance)
        };
        let footprint = known.filter(is_alike).map_or_else(
            || new_footprint(&world, &robot, margin, clearance),
            |scene| Arc::clone(&scene.footprint),
        );
        let kinematics = Kinematics { drive: robot.drive(), reverses: reverse };
        let scene = Self {
            world,
            footprint,
            robot,
            kinematics,
            faces_forward: settings.face_forward,
            margin,
            clearance,
            escape_depth,
            lethal_percent,
        };
        Ok((scene, field_time))
    }

    /// The same robot on another map.
    pub(crate) fn on(&self, map: &Map) -> Self {
        let needed = reach_needed(map, &self.robot, self.margin, self.clearance);
        let world = new_world(
            map,
            self.world.allows_unknown(),
            needed,
            inscribed(map, &self.robot, self.margin),
        );
        let footprint = new_footprint(&world, &self.robot, self.margin, self.clearance);
        Self { world, footprint, ..self.clone() }
    }

    /// The map, with every update.
    pub fn map(&self) -> &Map {
        self.world.map()
    }

    /// The robot.
    pub fn robot(&self) -> &Robot {
        &self.robot
    }

    /// The robot's drive, and whether it may reverse.
    pub fn kinematics(&self) -> Kinematics {
        self.kinematics
    }

    /// What the robot's paths keep to. That is its drive, except that one which is to
    /// [face forward](Settings::face_forward) does not slide, and a disc which does not slide has no
    /// reason to reverse.
    pub fn planned_kinematics(&self) -> Kinematics {
        let mut planned = self.kinematics;
        if self.faces_forward && planned.slides() {
            planned.drive = Drive::Differential;
        }
        planned.reverses &= planned.slides() || !self.footprint.is_disc();
        planned
    }

    /// See [`Settings::margin`].
    pub fn margin(&self) -> f64 {
        self.margin
    }

    /// See [`Settings::escape_depth`].
    pub fn escape_depth(&self) -> f64 {
        self.escape_depth
    }

    /// Validates a path from anywhere: is the motion along it clear, by how much, and where is it
    /// tightest? Can the drive make it?
    ///
    /// # Errors
    /// If the path is empty or not finite.
    pub fn check(&self, path: &[Pose]) -> Result<Verdict, PlanError> {
        check_path(path)?;
        let (classified, violation) = self.kinematics.classify(path.to_vec());
        Ok(self.verdict(&classified, self.clearance_along(path), violation))
    }

    /// The proof, made on the very numbers that the caller has.
    pub(crate) fn clearance_along(&self, path: &[Pose]) -> Clearance {
        let frame = self.world.frame();
        Validator::from(self).validate(path.iter().map(|&pose| frame.pose_to_grid(pose)))
    }

    pub(crate) fn verdict(
        &self,
        path: &Path<Pose>,
        clearance: Clearance,
        violation: Option<Violation>,
    ) -> Verdict {
        let frame = self.world.frame();
        let min_clearance = frame.to_metres(clearance.least) + self.margin;
        Verdict {
            is_clear: clearance.is_clear,
            min_clearance,
            in_the_open: clearance.is_clear && min_clearance >= self.widest_measured(),
            tightest: frame.to_world(clearance.tightest).into(),
            length: path.length(),
            violation,
        }
    }

    /// The clearance in metres from which the proof may have stopped measuring.
    fn widest_measured(&self) -> f64 {
        if !self.footprint.is_disc() {
            return REPORTED;
        }
        let furthest = Cells(self.world.field().reach() - REACH_RESERVE - BOUND_ERROR);
        self.world.frame().to_metres(furthest) - self.robot.bounding_radius()
    }
}

/// How the stages' own crates reach the robot's footprint and the map's field.
impl<'a> From<&'a Scene> for Validator<'a> {
    #[inline]
    fn from(scene: &'a Scene) -> Self {
        Self::new(&scene.world, &scene.footprint, scene.world.frame().to_cells(scene.margin))
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Scene");
        fields
            .field("frame", self.world.frame())
            .field("robot", &self.robot)
            .finish_non_exhaustive()
    }
}

/// How many cells the field must reach.
fn reach_needed(map: &Map, robot: &Robot, margin: f64, clearance: f64) -> f64 {
    map.frame().to_cells(robot.bounding_radius() + margin + clearance.max(REPORTED)).0
        + REACH_RESERVE
}

/// How far the robot and its margin keep its origin from obstacles, whichever way it faces.
fn inscribed(map: &Map, robot: &Robot, margin: f64) -> Cells {
    let own = robot
        .outline()
        .map_or(robot.bounding_radius(), |outline| -outline.signed_distance(Point::origin()));
    map.frame().to_cells((own + margin).max(0.0))
}

fn new_world(map: &Map, allow_unknown: bool, needed: f64, inscribed: Cells) -> Arc<World> {
    // A costmap changes before each plan, and an update takes longer the further the field reaches.
    let reach = match map.inflation() {
        Some(inflation) => needed.ceil().max(inflated_cells(inflation, map.frame()) as f64 + 1.0),
        None => (needed + map.frame().to_cells(LOAD_ALLOWANCE[0]).0 + LOAD_ALLOWANCE[1])
            .max(LEAST_REACH),
    };
    Arc::new(World::for_robot(map, allow_unknown, reach as u8, inscribed))
}

fn new_footprint(world: &World, robot: &Robot, margin: f64, clearance: f64) -> Arc<Footprint> {
    let frame = world.frame();
    let clearance = frame.to_cells(clearance).0.min(world.field().reach());
    let reach = Cells(frame.to_cells(margin).0 + clearance + BODY_FIELD_RESERVE);
    Arc::new(match robot.outline() {
        Some(outline) => Footprint::polygon(outline, frame, reach),
        None => Footprint::disc(frame.to_cells(robot.bounding_radius())),
    })
}

pub(crate) fn empty_path() -> PlanError {
    PlanError::Invalid("the path has no poses; give at least one".into())
}

/// Refuses a path that is empty or not finite.
pub(crate) fn check_path(path: &[Pose]) -> Result<(), PlanError> {
    if let Some(index) = path.iter().position(|pose| !pose.is_finite()) {
        let number = index + 1;
        return Err(PlanError::Invalid(format!(
            "pose {number} of the path is not finite; give numbers"
        )));
    }
    if path.is_empty() { Err(empty_path()) } else { Ok(()) }
}
