//! What a planner is asked.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clearway_map::{Point, Pose};

/// A place to start from, pass or reach, with or without a heading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    /// Where it is.
    pub position: Point,
    /// The heading there, or `None` for whichever suits the path.
    pub yaw: Option<f64>,
}

impl From<Pose> for Target {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position(), yaw: Some(pose.yaw) }
    }
}

impl From<Point> for Target {
    fn from(position: Point) -> Self {
        Self { position, yaw: None }
    }
}

impl From<(f64, f64)> for Target {
    fn from((x, y): (f64, f64)) -> Self {
        Point::new(x, y).into()
    }
}

/// Stops queries from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes every query that holds this handle, now or later, end as
    /// [`Cancelled`](crate::PlanError::Cancelled).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// One request for a path.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// Where the robot is.
    pub start: Target,
    /// Where it must end.
    pub goal: Target,
    /// What it must pass through on the way, in order.
    pub via: Vec<Target>,
    /// A handle that can stop the query.
    pub cancel: Option<Cancel>,
    /// Whether to keep [`Plan::expanded`](crate::Plan::expanded), for a picture.
    pub record_expanded: bool,
}

impl Query {
    /// From `start` straight to `goal`.
    pub fn new(start: impl Into<Target>, goal: impl Into<Target>) -> Self {
        Self {
            start: start.into(),
            goal: goal.into(),
            via: Vec::new(),
            cancel: None,
            record_expanded: false,
        }
    }

    /// Through one more via point.
    pub fn via(mut self, target: impl Into<Target>) -> Self {
        self.via.push(target.into());
        self
    }

    /// To be stopped by `cancel`.
    pub fn cancelled_by(mut self, cancel: &Cancel) -> Self {
        self.cancel = Some(cancel.clone());
        self
    }
}
