//! What a planner answers.

use std::time::Duration;

use clearway_map::{Point, Pose};
use serde::{Deserialize, Serialize};

use crate::{Stop, Violation};

/// How far a plan does what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Clear throughout, and exactly to the goal.
    Ok,
    /// Clear throughout, but it ends [`Plan::goal_offset`] from the goal.
    NearGoal,
    /// It starts too close to an obstacle. The first [`Plan::escape_length`] metres lead out, never
    /// a millimetre closer to anything than the robot has been, and the rest is clear.
    Escape,
}

impl Status {
    /// The `status` of its result record.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::NearGoal => "near_goal",
            Self::Escape => "escape",
        }
    }
}

/// Why a path is not smoothed, or not all of it. It is proved clear and drivable all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unsmoothed {
    /// The setting `smooth` is off.
    Off,
    /// The time limit passed first.
    TimeLimit,
    /// Somewhere no clear curve was found, so the searched path's corners remain there.
    NoClearCurve,
    /// The smoothed path failed the last check.
    NotProved,
}

impl Unsmoothed {
    /// The `unsmoothed` of its result record.
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::TimeLimit => "time_limit",
            Self::NoClearCurve => "no_clear_curve",
            Self::NotProved => "not_proved",
        }
    }
}

/// The verdict on a path.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether the whole motion is proved to keep the margin from every obstacle.
    pub is_clear: bool,
    /// A proved lower bound on the clearance between body and obstacles, within half a cell of the truth
    /// wherever that is under a metre. It is negative where a disc overlaps an obstacle.
    pub min_clearance: f64,
    /// Where the robot's origin is when the clearance is least.
    pub tightest: [f64; 2],
    /// The distance that the robot's origin travels.
    pub length: f64,
    /// The first move that the robot's drive cannot make, if there is one.
    #[serde(default)]
    pub violation: Option<Violation>,
    /// Whether the path is further from every obstacle than clearances are measured. Then
    /// `min_clearance` is only that limit, and `tightest` is no particular place.
    #[serde(default)]
    pub in_the_open: bool,
}

impl Verdict {
    /// Whether the robot's drive can make every move.
    pub fn is_drivable(&self) -> bool {
        self.violation.is_none()
    }
}

/// The time that each stage of a query took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stages {
    /// Checking the ends, searching and tightening.
    pub search: Duration,
    /// Optimising, sampling and refining.
    pub smooth: Duration,
    /// Proving the result clear and drivable.
    pub certify: Duration,
}

impl Stages {
    /// All the work done for the query.
    pub fn total(&self) -> Duration {
        self.search + self.smooth + self.certify
    }
}

/// Counts of what the search did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// Nodes expanded.
    pub expansions: u64,
    /// Lines of sight checked.
    pub sight_checks: u64,
    /// Bends of the searched path. Corners that turn the same way within the robot's radius of
    /// each other count once, as does a smooth curve.
    pub turns: u64,
}

/// A path and what is known about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub(crate) path: Vec<Pose>,
    pub(crate) verdict: Verdict,
    pub(crate) goal_offset: Option<f64>,
    pub(crate) escape_length: Option<f64>,
    #[serde(default)]
    pub(crate) leaves_keepout: bool,
    pub(crate) cut_short: bool,
    #[serde(default)]
    pub(crate) unsmoothed: Option<Unsmoothed>,
    #[serde(default)]
    pub(crate) stops: Vec<Stop>,
    pub(crate) kept: bool,
    pub(crate) searched: Vec<Pose>,
    pub(crate) expanded: Vec<[f64; 2]>,
    pub(crate) work: Work,
    pub(crate) stages: Stages,
}

impl Plan {
    /// The poses. Between two of them the robot moves in a straight line and turns the short way,
    /// both at a constant rate; that motion is what is proved clear.
    pub fn path(&self) -> &[Pose] {
        &self.path
    }

    /// Whether it is all that was asked. A plan that both escapes and ends short is an `Escape`.
    pub fn status(&self) -> Status {
        match (self.escape_length, self.goal_offset) {
            (Some(_), _) => Status::Escape,
            (None, Some(_)) => Status::NearGoal,
            (None, None) => Status::Ok,
        }
    }

    /// The distance that the robot's origin travels.
    pub fn length(&self) -> f64 {
        self.verdict.length
    }

    /// See [`Verdict::min_clearance`].
    pub fn min_clearance(&self) -> f64 {
        self.verdict.min_clearance
    }

    /// Where the robot's origin is when the clearance is least.
    pub fn tightest(&self) -> Point {
        self.verdict.tightest.into()
    }

    /// See [`Verdict::in_the_open`].
    pub fn is_in_the_open(&self) -> bool {
        self.verdict.in_the_open
    }

    /// How far from the goal it ends, if not on it.
    pub fn goal_offset(&self) -> Option<f64> {
        self.goal_offset
    }

    /// The length of the first stretch, if that leads the robot out from too close to an obstacle.
    pub fn escape_length(&self) -> Option<f64> {
        self.escape_length
    }

    /// Whether the time limit ended the work early. The path is proved clear all the same, but
    /// may be longer or less smooth.
    pub fn is_cut_short(&self) -> bool {
        self.cut_short
    }

    /// Why the path is not smoothed, if it is not.
    pub fn unsmoothed(&self) -> Option<Unsmoothed> {
        self.unsmoothed
    }

    /// Where the robot comes to rest on the way, or turns on the spot at an end, in order.
    pub fn stops(&self) -> &[Stop] {
        &self.stops
    }

    /// Whether [`replan`](crate::Planner::replan) kept the current path, with a new join to it.
    pub fn is_kept(&self) -> bool {
        self.kept
    }

    /// The path before smoothing.
    pub fn searched(&self) -> &[Pose] {
        &self.searched
    }

    /// Where the search expanded nodes, if [`Query::record_expanded`](crate::Query) asked for it.
    pub fn expanded(&self) -> &[[f64; 2]] {
        &self.expanded
    }

    /// What the search did.
    pub fn work(&self) -> Work {
        self.work
    }

    /// Where the time went.
    pub fn stages(&self) -> Stages {
        self.stages
    }
}
