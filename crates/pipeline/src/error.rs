//! Why a planner cannot be made, or a query has no plan.

use std::fmt;
use std::ops::RangeInclusive;

use clearway_map::Point;
use clearway_motion::Rule;

use crate::Bottleneck;

/// A robot, a setting or a change of the map that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// A number is NaN or outside its range.
    #[error("{name} is {value}; give a number from {} to {}", range.start(), range.end())]
    OutOfRange {
        /// What the number is for.
        name: &'static str,
        /// What was given.
        value: f64,
        /// What is allowed.
        range: RangeInclusive<f64>,
    },
    /// Any other fault, with its remedy.
    #[error("{0}")]
    Invalid(String),
}

impl SetupError {
    /// Checks a number where it enters.
    ///
    /// # Errors
    /// If `value` is NaN or outside `range`.
    pub fn check_range(
        name: &'static str,
        value: f64,
        range: RangeInclusive<f64>,
    ) -> Result<(), Self> {
        if range.contains(&value) { Ok(()) } else { Err(Self::OutOfRange { name, value, range }) }
    }
}

/// One of the places that a query names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The start.
    Start,
    /// The via point with this index, from 0.
    Via(usize),
    /// The goal.
    Goal,
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start => f.write_str("the start"),
            Self::Via(index) => write!(f, "via point {}", index + 1),
            Self::Goal => f.write_str("the goal"),
        }
    }
}

/// Why the robot cannot stand somewhere. Distances are in metres.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstruction {
    /// Its origin is on an unknown cell.
    #[error("is in unknown space; move it, or allow unknown space")]
    Unknown,
    /// Its origin is inside an obstacle.
    #[error("is {}{depth:.2} m inside an obstacle; move it", if *at_least { "more than " } else { "" })]
    Inside {
        /// How far it is from free space.
        depth: f64,
        /// Whether it is deeper than was looked.
        at_least: bool,
    },
    /// Its body, or its margin, overlaps a keepout zone.
    #[error("is in a keepout zone, or too close to one for the robot and its margin; move it")]
    Keepout,
    /// Its origin is on a cell that the costmap closes to it.
    #[error("is on a cell of cost 253, which is closed to the robot's origin; move it")]
    Inscribed,
    /// The straight [approach](crate::Settings::approach) to it is not clear.
    #[error("has its straight approach blocked at ({:.3}, {:.3}); move it, or shorten the approach", at.x, at.y)]
    Approach {
        /// Where the robot would collide.
        at: Point,
    },
    /// Its body, or its margin, overlaps an obstacle or the map's edge.
    #[error(
        "is {shortfall:.3} m too close to an obstacle for the robot and its margin; move it, or use a smaller robot or margin"
    )]
    TooClose {
        /// Its penetration depth: how much more clearance it needs.
        shortfall: f64,
    },
}

/// Why no path was found where there may be one.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The search gave up.
    #[error(
        "the search gave up in a place too tight for the drive to manoeuvre; move it, allow reversing, or use a smaller margin"
    )]
    GaveUp,
    /// The path that was found could not be proved clear near this point.
    #[error("the path could not be proved clear at ({:.3}, {:.3}); move an end or change the margin a little", .0.x, .0.y)]
    NotClear(Point),
    /// The path that was found breaks a rule of the drive at this point.
    #[error("the path {} at ({:.3}, {:.3}); move an end a little", .0, .1.x, .1.y)]
    NotDrivable(Rule, Point),
}

/// Why a query has no plan.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// The query itself is malformed: bad input, not a verdict on the map.
    #[error("{0}")]
    Invalid(String),
    /// A place is not on the map.
    #[error(
        "{end} ({:?}, {:?}) is outside the map, which spans x {:.2} to {:.2} and y {:.2} to {:.2}; give metres in the map's frame",
        at.x, at.y, bounds.0.x, bounds.1.x, bounds.0.y, bounds.1.y
    )]
    OutsideMap {
        /// Which place.
        end: End,
        /// Where it is.
        at: Point,
        /// The map's least and greatest coordinates.
        bounds: (Point, Point),
    },
    /// The robot cannot stand at a place.
    #[error("{end} ({:.3}, {:.3}) {why}", at.x, at.y)]
    Blocked {
        /// Which place.
        end: End,
        /// Where it is.
        at: Point,
        /// What is in the way.
        why: Obstruction,
    },
    /// Nothing that the robot fits through leads to a place.
    #[error(
        "no passage that the robot fits through leads from ({:.3}, {:.3}) to {end} ({:.3}, {:.3}){}",
        from.x, from.y, at.x, at.y, why_shut(bottleneck.as_ref())
    )]
    NoPath {
        /// Where the search began.
        from: Point,
        /// Which place was not reached.
        end: End,
        /// Where that is.
        at: Point,
        /// Where the way is shut, if it would open for a narrower robot.
        bottleneck: Option<Bottleneck>,
    },
    /// There may be a way to a place, but none was found and proved.
    #[error("no path to {end} ({:.3}, {:.3}) was found, though there may be one: {cause}", at.x, at.y)]
    NotFound {
        /// Which place was not reached.
        end: End,
        /// Where that is.
        at: Point,
        /// What went wrong.
        cause: Cause,
    },
    /// The time limit passed before any path was found.
    #[error("no path was found within the time limit of {seconds} s; allow more time")]
    Timeout {
        /// The limit.
        seconds: f64,
    },
    /// The query's [`Cancel`](crate::Cancel) handle was used.
    #[error("the query was cancelled")]
    Cancelled,
}

/// The end of the message of [`PlanError::NoPath`].
fn why_shut(bottleneck: Option<&Bottleneck>) -> String {
    match bottleneck {
        Some(bottleneck) => format!(": {bottleneck}; widen it, or use a smaller robot or margin"),
        None => "; move it, or look for a wall, a keepout zone or unknown space between".to_owned(),
    }
}

impl PlanError {
    /// Where the way is shut, if there is no path but a narrower robot would have one.
    pub fn bottleneck(&self) -> Option<Bottleneck> {
        match self {
            Self::NoPath { bottleneck, .. } => *bottleneck,
            _ => None,
        }
    }

    fn names(&self) -> (&'static str, u16) {
        match self {
            Self::Invalid(_) => ("invalid", 200),
            Self::OutsideMap { end: End::Start, .. } => ("start_outside_map", 203),
            Self::OutsideMap { .. } => ("goal_outside_map", 204),
            Self::Blocked { end: End::Start, .. } => ("start_blocked", 205),
            Self::Blocked { .. } => ("goal_blocked", 206),
            Self::Timeout { .. } => ("timeout", 207),
            Self::NoPath { .. } => ("no_path", 208),
            Self::NotFound { .. } => ("not_found", 208),
            Self::Cancelled => ("cancelled", 200),
        }
    }

    /// The `status` of its result record, such as `goal_blocked`. A via point counts as a goal.
    pub fn status(&self) -> &'static str {
        self.names().0
    }

    /// The matching error code of Nav2's `ComputePathToPose` action.
    pub fn nav2_code(&self) -> u16 {
        self.names().1
    }
}
