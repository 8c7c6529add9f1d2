//! Queries, and what comes back.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use clearway::Unsmoothed;

use crate::cancel::cancel;
use crate::pointer::{items, required};
use crate::status::{Result, guard};
use crate::{IsCancelled, Status};

/// A position in metres.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the fields are plain")]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// A position in metres, and a heading in radians anticlockwise from the x axis.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the fields are plain")]
pub struct Pose {
    pub x: f64,
    pub y: f64,
    pub yaw: f64,
}

impl From<Pose> for clearway::Pose {
    fn from(Pose { x, y, yaw }: Pose) -> Self {
        Self { x, y, yaw }
    }
}

/// A place to start from, pass or reach.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// Where it is.
    pub pose: Pose,
    /// Ignore the yaw, and take whichever heading suits the path.
    pub any_heading: bool,
}

impl From<Target> for clearway::Target {
    fn from(Target { pose, any_heading }: Target) -> Self {
        let pose = clearway::Pose::from(pose);
        if any_heading { pose.position().into() } else { pose.into() }
    }
}

/// One request for a path. Fill it with zeros, then set what is needed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Query {
    /// Where the robot is.
    pub start: Target,
    /// Where it must end.
    pub goal: Target,
    /// What it must pass through on the way, in order. Null is allowed if there is nothing.
    pub via: *const Target,
    /// How many via points there are.
    pub via_count: usize,
    /// Whether to give up. Null is allowed.
    pub is_cancelled: IsCancelled,
    /// Passed to `is_cancelled`.
    pub context: *mut c_void,
}

impl Query {
    /// The result must not outlive the C call that `self` came with.
    pub(crate) unsafe fn read(&self) -> Result<clearway::Query> {
        let mut query = clearway::Query::new(self.start, self.goal);
        let via = unsafe { items("via", self.via, self.via_count) }?;
        query.via = via.iter().map(|&target| target.into()).collect();
        query.cancel = unsafe { cancel(self.is_cancelled, self.context) };
        Ok(query)
    }
}

/// A path, and what is known about it.
pub struct Plan(pub(crate) clearway::Plan);

/// Whether a path is smoothed. One that is not is proved clear and drivable all the same.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smoothing {
    /// All of it is.
    Done,
    /// The setting `smooth` is off.
    Off,
    /// The time limit passed first.
    TimeLimit,
    /// Somewhere no clear curve was found, so the searched path's corners remain there.
    NoClearCurve,
    /// The smoothed path failed the last check.
    NotProved,
}

/// What a plan holds.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PlanInfo {
    /// The path, which lasts until the plan is freed. Between two poses the robot moves in a
    /// straight line and turns the short way; that motion is what is proved clear.
    pub poses: *const Pose,
    /// How many poses there are.
    pub pose_count: usize,
    /// The distance that the robot's origin travels.
    pub length: f64,
    /// A proved lower bound on the clearance between body and obstacles.
    pub min_clearance: f64,
    /// Where the robot's origin is when the clearance is least.
    pub tightest: Point,
    /// How far from the goal it ends: 0 unless the `goal_tolerance` setting was needed.
    pub goal_offset: f64,
    /// The length of a first stretch that leads out from too close to an obstacle, or 0.
    pub escape_length: f64,
    /// Whether the time limit ended the work early. The path is proved clear all the same.
    pub cut_short: bool,
    /// Whether `clearway_planner_replan` kept the current path, with a new join to it.
    pub kept: bool,
    /// Whether the path is smoothed, or why not.
    pub smoothing: Smoothing,
    /// Whether no obstacle is near enough to be measured, so that `min_clearance` is only a limit.
    pub in_the_open: bool,
}

/// The verdict on a path.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// Whether the whole motion is proved to keep the margin from every obstacle.
    pub is_clear: bool,
    /// Whether the robot's drive can make every move.
    pub is_drivable: bool,
    /// A proved lower bound on the clearance between body and obstacles.
    pub min_clearance: f64,
    /// Where the robot's origin is when the clearance is least.
    pub tightest: Point,
    /// The distance that the robot's origin travels.
    pub length: f64,
    /// Whether no obstacle is near enough to be measured, so that `min_clearance` is only a limit.
    pub in_the_open: bool,
    /// The index of the first pose that the robot cannot reach clear of obstacles, or the number of
    /// poses if the path is clear.
    pub first_blocked: usize,
    /// The index of the first pose that the drive cannot reach from the one before, or the number of
    /// poses if the path is drivable.
    pub first_undrivable: usize,
}

impl Verdict {
    pub(crate) fn of(scene: &clearway::Scene, path: &[clearway::Pose]) -> Result<Self> {
        let verdict = scene.check(path)?;
        let clearway::Verdict { is_clear, min_clearance, tightest: [x, y], length, .. } = verdict;
        // The first `clear` poses are clear, and the first `blocked` are not.
        let (mut clear, mut blocked) = (if is_clear { path.len() } else { 0 }, path.len());
        while clear + 1 < blocked {
            let middle = clear.midpoint(blocked);
            let untried = &path[clear.saturating_sub(1)..middle];
            *if scene.check(untried)?.is_clear { &mut clear } else { &mut blocked } = middle;
        }
        Ok(Self {
            is_clear,
            is_drivable: verdict.is_drivable(),
            min_clearance,
            tightest: Point { x, y },
            length,
            in_the_open: verdict.in_the_open,
            first_blocked: clear,
            first_undrivable: verdict.violation.map_or(path.len(), |broken| broken.index + 1),
        })
    }
}

/// Describes a plan.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_plan_describe(
    plan: Option<&Plan>,
    out: Option<&mut MaybeUninit<PlanInfo>>,
) -> Status {
    const { assert!(size_of::<Pose>() == size_of::<clearway::Pose>()) };
    guard(|| {
        let Plan(plan) = required("plan", plan)?;
        required("out", out)?.write(PlanInfo {
            // Both kinds of pose are laid out as C lays out three doubles.
            poses: plan.path().as_ptr().cast(),
            pose_count: plan.path().len(),
            length: plan.length(),
            min_clearance: plan.min_clearance(),
            tightest: Point { x: plan.tightest().x, y: plan.tightest().y },
            goal_offset: plan.goal_offset().unwrap_or(0.0),
            escape_length: plan.escape_length().unwrap_or(0.0),
            cut_short: plan.is_cut_short(),
            kept: plan.is_kept(),
            smoothing: match plan.unsmoothed() {
                None => Smoothing::Done,
                Some(Unsmoothed::Off) => Smoothing::Off,
                Some(Unsmoothed::TimeLimit) => Smoothing::TimeLimit,
                Some(Unsmoothed::NoClearCurve) => Smoothing::NoClearCurve,
                Some(Unsmoothed::NotProved) => Smoothing::NotProved,
            },
            in_the_open: plan.is_in_the_open(),
        });
        Ok(())
    })
}

/// Frees a plan and its poses. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_plan_free(plan: Option<Box<Plan>>) {
    drop(plan);
}
