//! The part of planning that depends on the robot's shape.

use clearway_esdf::{Clearance, World};
use clearway_map::{Pose, Window};
use clearway_search::Failure;

use crate::run::Run;
use crate::{GoalHeading, Target};

/// Poses, and the indices of those that are via points.
#[derive(Clone, Debug, Default)]
pub(crate) struct Route {
    pub poses: Vec<Pose>,
    pub pins: Vec<usize>,
}

/// Where a route came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// The search, whose corners mean nothing to the user.
    Searched,
    /// The user, who wants its shape kept.
    Given,
    /// An earlier plan, which is smooth already.
    Kept,
}

/// A robot prepared for one world. Everything is in grid coordinates, the margin counts as part of
/// the robot, and every target is on the map.
pub(crate) trait Engine: Send + Sync {
    /// A copy, for a planner that is edited while it is shared.
    fn boxed_clone(&self) -> Box<dyn Engine>;

    /// Takes in an edit of `cells` in `world`.
    fn refresh(&mut self, world: &World, cells: &Window);

    /// Takes in a shift of `world` by whole columns and rows.
    fn shift(&mut self, world: &World, _shift: [isize; 2]) {
        self.refresh(world, &Window::whole(world.frame().cols(), world.frame().rows()));
    }

    /// What the clear `path` costs, in cells of plain length.
    fn cost(&self, _world: &World, path: &[Pose]) -> f64 {
        crate::measure::length(path)
    }

    /// Judges the motion along `path`, which is not empty.
    fn judge(&self, world: &World, path: &[Pose]) -> Clearance;

    /// How many cells of room the robot lacks at `target`, or `None` if it can stand there.
    fn shortfall(&self, world: &World, target: Target, heading: GoalHeading) -> Option<f64>;

    /// A way from `start` to where the robot is clear, along which the gap never shrinks.
    fn escape(&self, world: &World, start: Target, stop: &dyn Fn() -> bool) -> Option<Vec<Pose>>;

    /// The plainest motion between two targets at which the robot can stand, if that is clear.
    fn direct(&self, world: &World, ends: [Target; 2]) -> Option<Vec<Pose>>;

    /// A clear route between two targets at which the robot can stand.
    fn search(
        &self,
        world: &World,
        ends: [Target; 2],
        heading: GoalHeading,
        run: &mut Run<'_>,
    ) -> Result<Vec<Pose>, Failure>;

    /// A clear route that ends as near to `ends[1]`, which may be anywhere, as it can, and within
    /// `tolerance` of it.
    fn search_near(
        &self,
        world: &World,
        ends: [Target; 2],
        heading: GoalHeading,
        tolerance: f64,
        run: &mut Run<'_>,
    ) -> Result<Vec<Pose>, Failure>;

    /// Offers smoothed versions of the clear `route` to `prove`, until it accepts one. Returns
    /// whether it did. `from` also says which of the start, the via points and the goal have a yaw.
    fn smooth(
        &self,
        world: &World,
        route: &Route,
        from: (Source, &[bool]),
        stop: &dyn Fn() -> bool,
        prove: &mut dyn FnMut(Route) -> bool,
    ) -> bool;

    /// `route` with poses added so that none is more than `spacing` from the next.
    fn subdivide(&self, world: &World, route: &Route, spacing: f64) -> Route;
}
