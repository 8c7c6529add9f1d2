//! The pictures of a plan and of a checked path.

use clearway::{Bottleneck, Map, Plan, PlanError, Point, Pose, Robot, Target, Verdict};
use clearway_motion::wrap_angle;

use crate::canvas::Canvas;
use crate::color::{self, Color};
use crate::picture::Picture;
use crate::svg::Pen;
use crate::view::View;

const WIDTH: f64 = 860.0;
const SEARCHED: Pen = Pen::solid(color::SEARCHED, 1.5).dashed();
const STOP: Pen = Pen::solid(color::PATH, 2.0).filled(0.5);
const TIGHTEST: Pen = Pen::solid(color::DANGER, 1.8).filled(0.15);
const BODY: Pen = Pen::solid(color::PATH, 1.2).filled(0.1);
const GAP: Pen = Pen::solid(color::DANGER, 1.0).filled(0.7);
const BOTTLENECK: Pen = Pen::solid(color::DANGER, 2.2);
/// A bottleneck's ring is this many pixels clear of the gap, so that it is seen at any scale.
const RING_CLEARANCE: f64 = 12.0;

/// Draws the plans and checked paths of one robot on one map.
#[derive(Clone, Copy)]
pub struct PlanPlotter<'a> {
    /// The map, without the keepout zones.
    pub map: &'a Map,
    /// The keepout mask, if there is one.
    pub keepout: Option<&'a Map>,
    /// The robot.
    pub robot: &'a Robot,
}

impl PlanPlotter<'_> {
    /// The map and its zones, to draw on. See [`Canvas::new`].
    pub fn canvas(&self, view: View, pixels: f64) -> Canvas {
        let mut canvas = Canvas::new(self.map, view, pixels);
        if let Some(mask) = self.keepout {
            canvas.zones(mask);
        }
        canvas
    }

    /// A plan between `stops`: its start, via points and goal. Without a plan, only those and any
    /// bottleneck.
    pub fn plan(
        &self,
        title: &str,
        caption: &str,
        stops: &[Target],
        outcome: Result<&Plan, &PlanError>,
    ) -> Picture {
        let (plan, bottleneck) = (outcome.ok(), outcome.err().and_then(PlanError::bottleneck));
        let poses = plan.iter().flat_map(|plan| plan.path().iter().chain(plan.searched()));
        let expanded = plan.map_or(&[][..], Plan::expanded).iter().map(|&at| Point::from(at));
        let places = stops.iter().map(|stop| stop.position).chain(poses.map(Pose::position));
        let places = places.chain(bottleneck.map(|narrowest| narrowest.at));
        let mut canvas = self.canvas(View::around(self.map, places.chain(expanded.clone())), WIDTH);
        if let Some(plan) = plan {
            if expanded.len() > 0 {
                canvas.cells(expanded, "expanded");
            }
            if plan.searched() != plan.path() {
                canvas.line(plan.searched().iter().map(Pose::position), SEARCHED);
                canvas.legend_line("before smoothing", SEARCHED);
            }
            self.path(&mut canvas, plan.path());
            if !plan.is_in_the_open() {
                self.tightest(&mut canvas, plan.path(), plan.tightest(), plan.min_clearance());
            }
            for stop in plan.stops() {
                canvas.circle(plan.path()[stop.index].position(), 5.0 / canvas.scale(), STOP);
            }
            if !plan.stops().is_empty() {
                canvas.legend_ring("stop to turn or reverse", STOP);
            }
        } else {
            // Where the way is shut, the ends are not at fault.
            let pen = if bottleneck.is_some() { BODY } else { TIGHTEST };
            for stop in stops {
                canvas.robot(self.robot, Pose::at(stop.position, stop.yaw.unwrap_or(0.0)), pen);
            }
            if let Some(bottleneck) = bottleneck {
                canvas.bottleneck(bottleneck);
            }
            canvas.legend_map();
        }
        canvas.stops(stops);
        canvas.legend_marker("start", color::START);
        canvas.legend_marker(if stops.len() > 2 { "via, goal" } else { "goal" }, color::GOAL);
        Picture::new(title, caption, &[canvas.finish()], 1)
    }

    /// A path from anywhere, with its tightest point.
    pub fn check(&self, title: &str, caption: &str, path: &[Pose], verdict: &Verdict) -> Picture {
        let mut canvas =
            self.canvas(View::around(self.map, path.iter().map(Pose::position)), WIDTH);
        self.path(&mut canvas, path);
        if !verdict.in_the_open {
            self.tightest(&mut canvas, path, verdict.tightest.into(), verdict.min_clearance);
        }
        let ends = path.first().into_iter().chain(path.last());
        canvas.stops(&ends.map(|pose| pose.position().into()).collect::<Vec<_>>());
        Picture::new(title, caption, &[canvas.finish()], 1)
    }

    fn path(&self, canvas: &mut Canvas, path: &[Pose]) {
        let pen = canvas.path(self.robot, path, color::PATH);
        canvas.legend_line("path", pen);
    }

    fn tightest(&self, canvas: &mut Canvas, path: &[Pose], tightest: Point, clearance: f64) {
        let distance = |pose: &&Pose| (pose.position() - tightest).norm();
        let nearest = path.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let least_radius = 8.0 / canvas.scale();
        if self.robot.bounding_radius() < least_radius {
            canvas.circle(tightest, least_radius, TIGHTEST);
        } else {
            canvas.robot(
                self.robot,
                Pose::at(tightest, nearest.map_or(0.0, |pose| pose.yaw)),
                TIGHTEST,
            );
        }
        // Rounded down, since it is a lower bound.
        let clearance = (clearance * 100.0 + 1e-9).floor() / 100.0;
        canvas.legend_ring(&format!("tightest, {clearance:.2} m"), TIGHTEST);
    }
}

impl Canvas {
    /// Draws the robot's body at `pose`.
    pub fn robot(&mut self, robot: &Robot, pose: Pose, pen: Pen) {
        match robot.outline() {
            Some(outline) => self.outline(pose, outline.corners(), pen),
            None => self.circle(pose.position(), robot.bounding_radius(), pen),
        }
    }

    /// Draws a path with the floor that the robot sweeps, and returns the path's pen.
    pub fn path(&mut self, robot: &Robot, path: &[Pose], color: Color) -> Pen {
        let points = || path.iter().map(Pose::position);
        let width = 2.0 * robot.bounding_radius() * self.scale();
        if robot.outline().is_some() {
            let reach = robot.bounding_radius();
            let every = (0.8 * reach).max(10.0 / self.scale());
            for pose in spaced(path, reach, every) {
                self.robot(robot, pose, Pen::solid(color, 0.9).faded(0.55).filled(0.06));
            }
        } else if width > 3.0 {
            self.line(points(), Pen::solid(color, width).faded(0.16));
        }
        let pen = Pen::solid(color, 2.2);
        self.line(points(), pen);
        pen
    }

    /// Fills the gap with the largest disc that passes, and rings it.
    fn bottleneck(&mut self, Bottleneck { at, width, .. }: Bottleneck) {
        self.circle(at, 0.5 * width, GAP);
        self.circle(at, 0.5 * width + RING_CLEARANCE / self.scale(), BOTTLENECK);
        self.legend_ring(&format!("bottleneck, {width:.2} m"), BOTTLENECK);
    }

    /// Marks a start, then via points and a goal.
    pub fn stops(&mut self, stops: &[Target]) {
        for (index, stop) in stops.iter().enumerate() {
            self.marker(
                stop.position,
                stop.yaw,
                if index == 0 { color::START } else { color::GOAL },
            );
        }
    }
}

/// The ends of `path`, and a pose each time that a body of radius `reach` has moved by `every`.
fn spaced(path: &[Pose], reach: f64, every: f64) -> Vec<Pose> {
    const MOST: f64 = 2000.0;
    let turn = |pair: &[Pose]| wrap_angle(pair[1].yaw - pair[0].yaw);
    let motion =
        |pair: &[Pose]| (pair[1].position() - pair[0].position()).norm() + reach * turn(pair).abs();
    let total: f64 = path.windows(2).map(motion).sum();
    let every = total / (total / every).round().clamp(1.0, MOST);
    let (mut poses, mut moved) = (Vec::from_iter(path.first().copied()), 0.0);
    for pair in path.windows(2) {
        let (length, next) = (motion(pair), |poses: &[Pose]| poses.len() as f64 * every);
        while next(&poses) < (moved + length).min(total - every / 2.0) {
            let share = (next(&poses) - moved) / length;
            let position = pair[0].position().lerp(&pair[1].position(), share);
            poses.push(Pose::at(position, pair[0].yaw + share * turn(pair)));
        }
        moved += length;
    }
    poses.extend(path.last());
    poses
}
