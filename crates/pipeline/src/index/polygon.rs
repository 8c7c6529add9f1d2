//! Searching for a polygonal robot.

use std::f64::consts::PI;
use std::sync::Arc;

use clearway_collision::Validator;
use clearway_esdf::{Changes, World};
use clearway_map::{Cells, GridPoint, GridPose};
use clearway_motion::{Gear, Path, PlanarPose, Steering, wrap_angle};
use clearway_search::{
    Failure, GoalRegion, PoseRequest, PoseRoute, PoseSearch, Scratch, Weights, link,
};

use super::interface::{Index, Place, fan};
use crate::Settings;
use crate::budget::Budget;

/// The cells of clearance that an escape ends with, so that a search can set out.
const EXIT_CLEARANCE: Cells = Cells(0.1);

#[derive(Clone)]
pub(super) struct PolygonIndex {
    search: Arc<PoseSearch>,
    steering: Steering,
    weights: Weights,
    heuristic_weight: f64,
}

impl PolygonIndex {
    pub(super) fn new(validator: Validator<'_>, steering: Steering, settings: &Settings) -> Self {
        let weights = settings.search_weights(validator.world().frame());
        let heuristic_weight = settings.relative_heuristic_weight();
        Self {
            search: Arc::new(PoseSearch::new(validator, steering, weights)),
            steering,
            weights,
            heuristic_weight,
        }
    }

    /// The yaw that suits an end of the way between `ends` if nothing is in between.
    fn natural_yaw(&self, [from, to]: [&Place; 2]) -> f64 {
        let way = to.position - from.position;
        let keeps_yaw = !self.steering.minds_heading() || way.norm() == 0.0;
        let given = from.yaws.first().or(to.yaws.first()).filter(|_| keeps_yaw);
        given.copied().unwrap_or_else(|| way.y.atan2(way.x))
    }

    fn run(
        &self,
        ends: [&Place; 2],
        [starts, goals]: [&[GridPose]; 2],
        budget: &mut Budget<'_>,
        search: impl Fn(&PoseRequest<'_>, &mut Scratch) -> Result<PoseRoute, Failure>,
    ) -> Result<Path<GridPose>, Failure> {
        let PoseRoute { path, mut expanded } =
            budget.search_in_time(self.heuristic_weight, |heuristic_weight, stop, scratch| {
                search(&PoseRequest { starts, goals, heuristic_weight, stop }, scratch)
            })?;
        if let Some(all) = &mut budget.expanded {
            all.append(&mut expanded);
        }
        Ok(path.without_end_spins(ends.map(|end| end.yaws.is_empty())))
    }
}

/// The clear poses at `place`. If any yaw will do, they begin with `natural`.
fn poses_at(validator: Validator<'_>, place: &Place, natural: f64) -> Vec<GridPose> {
    let clear = |yaws: &mut dyn Iterator<Item = f64>| -> Vec<GridPose> {
        let poses = yaws.map(|yaw| GridPose::at(place.position, yaw));
        poses.filter(|&pose| validator.pose_is_clear(pose)).collect()
    };
    if !place.yaws.is_empty() {
        return clear(&mut place.yaws.iter().copied());
    }
    // Walls mostly follow the map's axes, and the body may fit between two only when it does too.
    let mut fans = Place::FANS
        .into_iter()
        .map(|count| clear(&mut fan(count).map(|yaw| yaw + natural).chain(fan(4))));
    // What fits must not depend on the other end.
    fans.find(|poses| !poses.is_empty()).unwrap_or_else(|| clear(&mut fan(Place::FANS[1])))
}

impl Index for PolygonIndex {
    fn shared(&self, settings: &Settings) -> Box<dyn Index> {
        Box::new(Self { heuristic_weight: settings.relative_heuristic_weight(), ..self.clone() })
    }

    fn update(&mut self, world: &World, changes: &Changes) {
        Arc::make_mut(&mut self.search).update(world, changes);
    }

    fn cost(&self, validator: Validator<'_>, path: &Path<GridPose>) -> Cells {
        self.search.cost(validator, path)
    }

    fn can_leave(&self, validator: Validator<'_>, pose: GridPose) -> bool {
        validator.widened(EXIT_CLEARANCE).pose_is_clear(pose)
    }

    fn parts_of(&self, validator: Validator<'_>, place: &Place, from: GridPoint) -> Vec<Place> {
        if place.yaws.len() == 1 || validator.guarded().turns_freely(place.position) {
            return vec![place.clone()];
        }
        let natural = self.natural_yaw([&Place { position: from, yaws: Vec::new() }, place]);
        let mut poses = poses_at(validator, place, natural);
        poses.sort_by(|a, b| wrap_angle(a.yaw).total_cmp(&wrap_angle(b.yaw)));
        let turns = |a: &GridPose, b: &GridPose| validator.guarded().motion_is_clear(*a, *b);
        let mut parts: Vec<Vec<GridPose>> = poses.chunk_by(turns).map(<[_]>::to_vec).collect();
        if parts.len() > 1 && turns(&poses[poses.len() - 1], &poses[0]) {
            let last = parts.pop().expect("there are two");
            parts[0].extend(last);
        }
        if parts.len() <= 1 {
            return vec![place.clone()];
        }
        let part = |poses: Vec<GridPose>| {
            let mut yaws: Vec<f64> = poses.iter().map(|pose| pose.yaw).collect();
            // Along the way first, forwards or backwards.
            yaws.sort_by(|a, b| (a - natural).sin().abs().total_cmp(&(b - natural).sin().abs()));
            Place { position: place.position, yaws }
        };
        parts.into_iter().map(part).collect()
    }

    fn direct(&self, validator: Validator<'_>, ends: [&Place; 2]) -> Option<Path<GridPose>> {
        let natural = self.natural_yaw(ends);
        let [starts, goals] = ends.map(|end| {
            let yaws =
                if end.yaws.is_empty() { vec![natural, natural + PI] } else { end.yaws.clone() };
            let poses = yaws.into_iter().take(2).map(|yaw| GridPose::at(end.position, yaw));
            poses.filter(|&pose| validator.pose_is_clear(pose))
        });
        // Between poses that a user gave, going backwards is as plain as going forwards.
        let steering = Steering { reverse_cost: 1.0, ..self.steering };
        let mut pairs = starts.flat_map(|a| goals.clone().map(move |b| [a, b]));
        let path = pairs
            .find_map(|pair| link(validator, steering, self.weights, pair, [Gear::Spin; 2]))?;
        Some(path.without_end_spins(ends.map(|end| end.yaws.is_empty())))
    }

    fn search(
        &self,
        validator: Validator<'_>,
        ends: [&Place; 2],
        budget: &mut Budget<'_>,
    ) -> Result<Path<GridPose>, Failure> {
        let [starts, goals] = ends.map(|end| poses_at(validator, end, self.natural_yaw(ends)));
        self.run(ends, [&starts, &goals], budget, |request, scratch| {
            self.search.search(validator, request, scratch)
        })
    }

    fn search_near(
        &self,
        validator: Validator<'_>,
        ends: [&Place; 2],
        tolerance: Cells,
        budget: &mut Budget<'_>,
    ) -> Result<Path<GridPose>, Failure> {
        let starts = poses_at(validator, ends[0], self.natural_yaw(ends));
        let region = GoalRegion { point: ends[1].position, yaws: &ends[1].yaws, tolerance };
        self.run(ends, [&starts, &[]], budget, |request, scratch| {
            self.search.search_near(validator, request, region, scratch)
        })
    }
}
