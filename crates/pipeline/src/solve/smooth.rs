//! Smoothing a route, and what stands in for that.

use std::time::Instant;

use clearway_map::GridPose;
use clearway_motion::Path;
use clearway_smooth::{Fixed, Smoother, Weights};

use super::{Route, Solver, Source};
use crate::{GoalHeading, Unsmoothed};

/// How many times as firmly the smoother keeps to a given path as to a searched one.
const GIVEN_FIDELITY: f64 = 200.0;
/// Its length counts for this share as much, or its loops would shrink.
const GIVEN_TENSION: f64 = 0.2;

/// The path that stands for a route in the result.
pub(super) struct Smoothed {
    pub path: Path<GridPose>,
    pub unsmoothed: Option<Unsmoothed>,
}

impl Solver<'_> {
    /// `route` smoothed, as far as that is wanted and possible.
    pub(super) fn smooth(&mut self, route: &mut Route) -> Smoothed {
        if route.source == Source::Kept {
            return Smoothed {
                path: self.subdivided(route),
                unsmoothed: self.wants_smoothing(route).err(),
            };
        }
        if let Err(why) = self.wants_smoothing(route) {
            return self.fall_back(route, why);
        }
        let mut best = self.curves_along(route);
        // A taut route is quick to find, but a poor guide where the first curve is not good.
        if (best.is_partial || best.is_blemished) && self.loosen(route) {
            let second = self.curves_along(route);
            best = if second.is_partial && !best.is_partial { best } else { second };
        }
        let is_late = best.is_partial && self.budget.deadline.has_passed();
        self.budget.cut_short |= self.budget.deadline.has_passed();
        let why = if is_late { Unsmoothed::TimeLimit } else { Unsmoothed::NoClearCurve };
        Smoothed { path: best.path, unsmoothed: best.is_partial.then_some(why) }
    }

    /// `route` with its corners, but away from obstacles.
    pub(super) fn fall_back(&mut self, route: &mut Route, why: Unsmoothed) -> Smoothed {
        if why != Unsmoothed::Off {
            self.loosen(route);
        }
        Smoothed { path: self.subdivided(route), unsmoothed: Some(why) }
    }

    fn wants_smoothing(&self, route: &Route) -> Result<(), Unsmoothed> {
        (self.settings.smooth || route.source == Source::Given).then_some(()).ok_or(Unsmoothed::Off)
    }

    /// Moves a searched route away from obstacles, and says whether it has. The time limit does not
    /// stop that, since a path that grazes is no answer.
    fn loosen(&self, route: &mut Route) -> bool {
        let is_cancelled = || self.budget.deadline.is_cancelled();
        let loosened = || self.index.loosened(self.validator, &route.path, &is_cancelled);
        let loose = (route.source == Source::Searched).then(loosened).flatten();
        loose.map(|path| route.path = path).is_some()
    }

    fn curves_along(&mut self, route: &Route) -> clearway_smooth::Smoothed {
        let (settings, query, deadline) = (self.settings, self.query, self.budget.deadline);
        let (began, mut weights) = (Instant::now(), settings.smoothing_weights());
        if route.source == Source::Given {
            weights.fidelity *= GIVEN_FIDELITY;
            let Weights { fidelity, obstacle, curvature, cost } = &mut weights;
            for weight in [fidelity, obstacle, curvature, cost] {
                *weight /= GIVEN_TENSION;
            }
        }
        let smoother = Smoother {
            validator: self.validator,
            kinematics: self.steering.kinematics,
            weights,
            clearance: self.frame().to_cells(settings.clearance),
            spacing: settings.spacing_in_cells(self.frame()),
            iterations: settings.smoothing_iterations as usize,
            stop: &|| deadline.has_passed(),
        };
        let fixed = Fixed {
            start_yaw: query.start.yaw.is_some() || self.has_escaped,
            via_yaws: query.via.iter().map(|via| via.yaw.is_some()).collect(),
            via_stops: settings.stop_at_via,
            goal_yaw: query.goal.yaw.is_some() && settings.goal_heading != GoalHeading::Free,
            shape: route.source == Source::Given,
        };
        let smoothed = smoother.smooth(&route.path, &fixed);
        self.stages.smooth += began.elapsed();
        smoothed
    }

    /// The route as it is, with as many poses as a smoothed one would have had.
    fn subdivided(&self, route: &Route) -> Path<GridPose> {
        if self.wants_smoothing(route).is_err() {
            return route.path.clone();
        }
        let spacing = self.settings.spacing_in_cells(self.frame());
        route.path.subdivided(self.steering.kinematics.interpolation(), spacing.0)
    }
}
