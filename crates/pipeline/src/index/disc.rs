//! Searching for a round robot.

use std::sync::{Arc, OnceLock};

use clearway_collision::{Disc, Validator};
use clearway_esdf::{Changes, World};
use clearway_map::{Cells, GridPoint, GridPose};
use clearway_motion::{Kinematics, Path};
use clearway_search::{CellSearch, Failure, Metric, Neighbours, Request, Textbook, Tiles};

use super::interface::{Index, Place};
use super::nearest::reachable_point;
use crate::budget::Budget;
use crate::{Algorithm, Settings};

#[derive(Clone)]
pub(super) struct DiscIndex {
    /// With the margin.
    radius: Cells,
    kinematics: Kinematics,
    settings: Settings,
    /// The planners on cells need the tiles only to find what is reachable near a goal.
    tiles: Arc<OnceLock<Tiles>>,
    cells: Option<(Arc<CellSearch>, Textbook)>,
}

impl DiscIndex {
    pub(super) fn new(disc: Disc<'_>, kinematics: Kinematics, settings: &Settings) -> Self {
        let textbook = match settings.planner {
            Algorithm::Tiled => None,
            Algorithm::Astar => Some(Textbook::AStar),
            Algorithm::AstarShortcut => Some(Textbook::AStarShortcut),
            Algorithm::Theta => Some(Textbook::Theta),
            Algorithm::LazyTheta => Some(Textbook::LazyTheta),
        };
        let metric = Metric::new(disc, settings.search_weights(disc.world().frame()));
        Self {
            radius: disc.radius(),
            kinematics,
            settings: settings.clone(),
            tiles: Arc::new(if textbook.is_none() {
                Tiles::new(&metric).into()
            } else {
                OnceLock::new()
            }),
            cells: textbook.map(|planner| (Arc::new(CellSearch::new(&metric)), planner)),
        }
    }

    fn metric<'a>(&self, world: &'a World) -> Metric<'a> {
        Metric::new(Disc::new(world, self.radius), self.settings.search_weights(world.frame()))
    }

    fn tiles(&self, metric: &Metric<'_>) -> &Tiles {
        self.tiles.get_or_init(|| Tiles::new(metric))
    }

    /// Shortens the loose corners that the tiled search leaves.
    fn tighten(&self, metric: &Metric<'_>, points: &mut Vec<GridPoint>, stop: &dyn Fn() -> bool) {
        // The smoother moves a taut path back out to the preferred clearance, but knows no costs
        // beyond those beside it.
        if metric.disc().world().has_costs() || !(metric.is_length() || self.settings.smooth) {
            metric.relax(points, stop);
        } else {
            if metric.is_length() {
                metric.shortcut(points, stop);
            }
            *points = metric.pull_taut(points);
        }
    }

    fn follow(&self, points: &[GridPoint], [from, to]: [&Place; 2]) -> Path<GridPose> {
        self.kinematics.follow(points, from.yaws.first().copied(), &to.yaws)
    }
}

impl Index for DiscIndex {
    fn shared(&self, settings: &Settings) -> Box<dyn Index> {
        Box::new(Self { settings: settings.clone(), ..self.clone() })
    }

    fn update(&mut self, world: &World, changes: &Changes) {
        let metric = self.metric(world);
        if let Some(tiles) = Arc::make_mut(&mut self.tiles).get_mut() {
            tiles.update(&metric, changes);
        }
        if let Some((search, _)) = &mut self.cells {
            Arc::make_mut(search).update(&metric, changes);
        }
    }

    fn cost(&self, validator: Validator<'_>, path: &Path<GridPose>) -> Cells {
        let points: Vec<GridPoint> = path.poses().iter().map(|pose| pose.position).collect();
        Cells(self.metric(validator.world()).estimate(&points))
    }

    fn loosened(
        &self,
        validator: Validator<'_>,
        path: &Path<GridPose>,
        stop: &dyn Fn() -> bool,
    ) -> Option<Path<GridPose>> {
        let metric = self.metric(validator.world());
        (!metric.is_length() && self.cells.is_none()).then_some(())?;
        let (mut loose, mut first) = (Path::new(path.first()), 0);
        for (leg, last) in path.via().iter().copied().chain([path.gears().len()]).enumerate() {
            let mut points: Vec<GridPoint> =
                path.poses()[first..=last].iter().map(|pose| pose.position).collect();
            points.dedup();
            metric.relax(&mut points, stop);
            loose.append(&self.follow(&points, [&loose.last().into(), &path.poses()[last].into()]));
            if leg < path.via().len() {
                loose.mark_via();
            }
            first = last;
        }
        Some(loose)
    }

    fn can_leave(&self, validator: Validator<'_>, pose: GridPose) -> bool {
        let metric = self.metric(validator.world());
        validator.guarded().pose_is_clear(pose)
            && match &self.cells {
                Some((search, _)) => search.can_enter(&metric, pose.position),
                None => self.tiles(&metric).can_enter(&metric, pose.position),
            }
    }

    fn parts_of(&self, _: Validator<'_>, place: &Place, _: GridPoint) -> Vec<Place> {
        vec![place.clone()]
    }

    fn direct(&self, validator: Validator<'_>, ends: [&Place; 2]) -> Option<Path<GridPose>> {
        let [a, b] = ends.map(|end| end.position);
        Disc::new(validator.world(), self.radius).sees(a, b).then(|| self.follow(&[a, b], ends))
    }

    fn search(
        &self,
        validator: Validator<'_>,
        ends: [&Place; 2],
        budget: &mut Budget<'_>,
    ) -> Result<Path<GridPose>, Failure> {
        let (metric, settings) = (self.metric(validator.world()), &self.settings);
        let neighbours =
            if settings.neighbours == 4 { Neighbours::Four } else { Neighbours::Eight };
        let ([start, goal], record) = (ends.map(|end| end.position), budget.expanded.is_some());
        let weight = settings.relative_heuristic_weight();
        let mut route = budget.search_in_time(weight, |heuristic_weight, stop, scratch| {
            let request = Request { start, goal, heuristic_weight, record, stop };
            match &self.cells {
                Some((search, planner)) => {
                    search.search(&metric, *planner, neighbours, &request, scratch)
                }
                None => self.tiles(&metric).search(&metric, &request, scratch),
            }
        })?;
        if self.cells.is_none() && route.points.len() > 2 {
            self.tighten(&metric, &mut route.points, &|| budget.deadline.has_passed());
        }
        if let Some(expanded) = &mut budget.expanded {
            expanded.append(&mut route.expanded);
        }
        Ok(self.follow(&route.points, ends))
    }

    fn search_near(
        &self,
        validator: Validator<'_>,
        [from, goal]: [&Place; 2],
        tolerance: Cells,
        budget: &mut Budget<'_>,
    ) -> Result<Path<GridPose>, Failure> {
        let metric = self.metric(validator.world());
        let tiles = self.tiles(&metric);
        let (components, stop) =
            (tiles.components_from(&metric, from.position), || budget.deadline.has_passed());
        let position =
            reachable_point(metric.disc(), tiles, &components, goal.position, tolerance, &stop)?;
        self.search(validator, [from, &Place { position, ..goal.clone() }], budget)
    }
}
