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
#[derive(Clone, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    condition: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Cancel {
    /// A handle that also cancels itself once `condition` holds. A query asks it often, on the
    /// query's own thread, so it must be quick.
    ///
    /// ```
    /// assert!(clearway::Cancel::when(|| true).is_cancelled());
    /// assert!(!clearway::Cancel::when(|| false).is_cancelled());
    /// ```
    pub fn when(condition: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { flag: Arc::default(), condition: Some(Arc::new(condition)) }
    }

    /// Makes every query that holds this handle, now or later, end as
    /// [`Cancelled`](crate::PlanError::Cancelled).
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called, or its condition has ever held.
    pub fn is_cancelled(&self) -> bool {
        let is_set = || self.flag.load(Ordering::Relaxed);
        if !is_set() && self.condition.as_ref().is_some_and(|condition| condition()) {
            self.cancel();
        }
        is_set()
    }
}

impl std::fmt::Debug for Cancel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cancel").field("flag", &self.flag).finish_non_exhaustive()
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
