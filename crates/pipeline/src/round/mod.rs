//! Planning for a round robot.

mod heading;
mod nearest;

use std::sync::OnceLock;

use clearway_esdf::{Clearance, Disc, World};
use clearway_map::{Point, Pose, Window};
use clearway_search::{Cells, Failure, Metric, Neighbours, Request, Textbook, Tiles};
use clearway_smooth::{Curve, Smoother};

use crate::engine::{Engine, Route, Source};
use crate::run::Run;
use crate::{Algorithm, GoalHeading, Settings, Target};

#[derive(Clone)]
pub(crate) struct Round {
    /// In cells, with the margin.
    radius: f64,
    settings: Settings,
    /// The planners on cells need the tiles only to find what is reachable near a goal.
    tiles: OnceLock<Tiles>,
    cells: Option<(Cells, Textbook)>,
}

impl Round {
    /// Prepares a disc of `radius` metres.
    pub(crate) fn new(world: &World, radius: f64, settings: &Settings) -> Self {
        let radius = (radius + settings.margin) / world.frame().resolution();
        let mut round =
            Self { radius, settings: settings.clone(), tiles: OnceLock::new(), cells: None };
        let textbook = match settings.planner {
            Algorithm::Tiled => None,
            Algorithm::Astar => Some(Textbook::AStar),
            Algorithm::AstarShortcut => Some(Textbook::AStarShortcut),
            Algorithm::Theta => Some(Textbook::Theta),
            Algorithm::LazyTheta => Some(Textbook::LazyTheta),
        };
        round.cells = textbook.map(|planner| (Cells::new(&round.metric(world)), planner));
        if textbook.is_none() || settings.goal_tolerance > 0.0 {
            round.tiles(world);
        }
        round
    }

    fn metric<'a>(&self, world: &'a World) -> Metric<'a> {
        let weights = self.settings.search_weights(world.frame().resolution());
        Metric::new(Disc::new(world, self.radius), weights)
    }

    fn tiles(&self, world: &World) -> &Tiles {
        self.tiles.get_or_init(|| Tiles::new(&self.metric(world)))
    }

    /// Shortens the loose corners that the tiled search leaves.
    fn tighten(&self, metric: &Metric<'_>, points: &mut Vec<Point>, stop: &dyn Fn() -> bool) {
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
}

impl Engine for Round {
    fn boxed_clone(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn refresh(&mut self, world: &World, cells: &Window) {
        let metric = self.metric(world);
        if let Some(tiles) = self.tiles.get_mut() {
            tiles.refresh(&metric, cells);
        }
        if let Some((lattice, _)) = &mut self.cells {
            lattice.refresh(&metric, cells);
        }
    }

    fn shift(&mut self, world: &World, shift: [isize; 2]) {
        let metric = self.metric(world);
        if let Some(tiles) = self.tiles.get_mut() {
            tiles.shift(&metric, shift);
        }
        if let Some((lattice, _)) = &mut self.cells {
            *lattice = Cells::new(&metric);
        }
    }

    fn cost(&self, world: &World, path: &[Pose]) -> f64 {
        self.metric(world).estimate(&positions(path))
    }

    fn judge(&self, world: &World, path: &[Pose]) -> Clearance {
        Disc::new(world, self.radius).polyline_clearance(&positions(path))
    }

    fn shortfall(&self, world: &World, target: Target, _: GoalHeading) -> Option<f64> {
        let disc = Disc::new(world, self.radius);
        (!disc.point_is_clear(target.position)).then(|| disc.shortfall(target.position))
    }

    fn escape(&self, world: &World, start: Target, _: &dyn Fn() -> bool) -> Option<Vec<Pose>> {
        let metric = self.metric(world);
        let leads_on = |point| match &self.cells {
            Some((cells, _)) => cells.can_enter(&metric, point),
            None => !self.tiles(world).components_from(&metric, point).is_empty(),
        };
        let exit = metric.disc().way_out(start.position, leads_on)?;
        Some(heading::along(&[start.position, exit]))
    }

    fn direct(&self, world: &World, ends: [Target; 2]) -> Option<Vec<Pose>> {
        let [a, b] = ends.map(|end| end.position);
        Disc::new(world, self.radius).sees(a, b).then(|| heading::along(&[a, b]))
    }

    fn search(
        &self,
        world: &World,
        ends: [Target; 2],
        _: GoalHeading,
        run: &mut Run<'_>,
    ) -> Result<Vec<Pose>, Failure> {
        let (metric, settings, record) =
            (self.metric(world), &self.settings, run.expanded.is_some());
        let greed = settings.greed();
        let neighbours =
            if settings.neighbours == 4 { Neighbours::Four } else { Neighbours::Eight };
        let [start, goal] = ends.map(|end| end.position);
        let mut route = run.search_in_time(|more, stop, scratch| {
            let greed = if more > 1.0 { greed.max(more) } else { greed };
            let request = Request { start, goal, greed, record, stop };
            match &self.cells {
                Some((cells, planner)) => {
                    cells.search(&metric, (*planner, neighbours), &request, scratch)
                }
                None => self.tiles(world).search(&metric, &request, scratch),
            }
        })?;
        if self.cells.is_none() && route.points.len() > 2 {
            self.tighten(&metric, &mut route.points, &|| run.deadline.has_passed());
        }
        if let Some(expanded) = &mut run.expanded {
            expanded.append(&mut route.expanded);
        }
        Ok(heading::along(&route.points))
    }

    fn search_near(
        &self,
        world: &World,
        [start, goal]: [Target; 2],
        heading: GoalHeading,
        tolerance: f64,
        run: &mut Run<'_>,
    ) -> Result<Vec<Pose>, Failure> {
        let tiles = self.tiles(world);
        let components = tiles.components_from(&self.metric(world), start.position);
        let stop = || run.deadline.has_passed();
        let position = nearest::reachable_point(
            Disc::new(world, self.radius),
            (tiles, &components),
            goal.position,
            tolerance,
            &stop,
        )?;
        self.search(world, [start, Target { position, ..goal }], heading, run)
    }

    fn smooth(
        &self,
        world: &World,
        route: &Route,
        (source, _): (Source, &[bool]),
        stop: &dyn Fn() -> bool,
        prove: &mut dyn FnMut(Route) -> bool,
    ) -> bool {
        let (settings, resolution) = (&self.settings, world.frame().resolution());
        let smoother = Smoother {
            disc: Disc::new(world, self.radius),
            weights: settings.smoothing_weights(source),
            clearance: settings.clearance / resolution,
            spacing: settings.spacing_in_cells(resolution),
            iterations: settings.smoothing_iterations as usize,
        };
        smoother
            .smooth_through(&positions(&route.poses), &route.pins, stop, |curve| {
                prove(with_headings(curve))
            })
            .is_some()
    }

    fn subdivide(&self, _: &World, route: &Route, spacing: f64) -> Route {
        with_headings(&Curve::subdivided(&positions(&route.poses), &route.pins, spacing))
    }
}

fn positions(poses: &[Pose]) -> Vec<Point> {
    poses.iter().map(Pose::position).collect()
}

fn with_headings(curve: &Curve) -> Route {
    Route { poses: heading::along(&curve.points), pins: curve.pins.clone() }
}
