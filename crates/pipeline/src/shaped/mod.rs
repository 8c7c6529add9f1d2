//! Planning for a polygonal robot.

use std::f64::consts::{PI, TAU};

use clearway_esdf::{Body, Clearance, Outline, Shape, Track, World};
use clearway_map::{Pose, Window, wrap_angle};
use clearway_search::{Failure, Mobility, PoseRequest, PoseRoute, Poses, Scratch};
use clearway_smooth::PoseSmoother;

use crate::engine::{Engine, Route, Source};
use crate::run::Run;
use crate::{Drive, GoalHeading, Settings, Target};

/// How many headings are tried where any will do: first, and then if none of those fits.
const FANS: [u32; 2] = [24, 360];

#[derive(Clone)]
pub(crate) struct Shaped {
    shape: Shape,
    /// In cells.
    margin: f64,
    track: Track,
    settings: Settings,
    poses: Poses,
}

impl Shaped {
    /// Prepares an outline that is in metres.
    pub(crate) fn new(world: &World, outline: &Outline, drive: Drive, settings: &Settings) -> Self {
        let resolution = world.frame().resolution();
        let (margin, weights) = (settings.margin / resolution, settings.search_weights(resolution));
        let reach = margin + weights.clearance.min(world.field().reach()) + 8.0;
        let shape = Shape::new(outline.scaled(resolution.recip()), reach);
        let (track, mobility) = match drive {
            Drive::Omni => (Track::Straight, Mobility::Omni),
            Drive::Differential if settings.reverse => (Track::Arc, Mobility::Reversing),
            Drive::Differential => (Track::Arc, Mobility::Forwards),
        };
        let poses = Poses::new(Body::new(world, &shape, margin), mobility, weights);
        Self { shape, margin, track, settings: settings.clone(), poses }
    }

    fn body<'a>(&'a self, world: &'a World) -> Body<'a> {
        Body::new(world, &self.shape, self.margin)
    }

    fn smoother<'a>(&'a self, world: &'a World, source: Source) -> PoseSmoother<'a> {
        let (settings, resolution) = (&self.settings, world.frame().resolution());
        PoseSmoother {
            body: self.body(world),
            track: self.track,
            weights: settings.smoothing_weights(source),
            clearance: settings.clearance / resolution,
            spacing: settings.spacing_in_cells(resolution),
            iterations: settings.smoothing_iterations as usize,
        }
    }

    /// The clear poses that meet `target`. If any yaw does, they begin with `natural`.
    fn stances(
        &self,
        world: &World,
        target: Target,
        heading: GoalHeading,
        natural: f64,
    ) -> Vec<Pose> {
        let body = self.body(world);
        let clear = |yaws: &mut dyn Iterator<Item = f64>| -> Vec<Pose> {
            yaws.map(|yaw| Pose::at(target.position, yaw))
                .filter(|&pose| body.pose_is_clear(pose))
                .collect()
        };
        if target.yaw.is_some() {
            return clear(&mut yaws(target, heading).into_iter());
        }
        let mut fans = FANS
            .into_iter()
            .map(|count| clear(&mut fan(count).map(|yaw| yaw + natural).chain(fan(4))));
        // What fits must not depend on the other end.
        fans.find(|poses| !poses.is_empty()).unwrap_or_else(|| clear(&mut fan(FANS[1])))
    }

    /// The yaw that suits an end of the way between `ends` if nothing is in between.
    fn natural_yaw(&self, [start, goal]: [Target; 2]) -> f64 {
        let way = goal.position - start.position;
        let keeps_yaw = self.track == Track::Straight || way.norm() == 0.0;
        start.yaw.or(goal.yaw).filter(|_| keeps_yaw).unwrap_or_else(|| way.y.atan2(way.x))
    }

    /// The pose at `target` that is least in collision.
    fn roomiest(&self, world: &World, target: Target, heading: GoalHeading) -> Pose {
        let yaws =
            if target.yaw.is_some() { yaws(target, heading) } else { fan(FANS[0]).collect() };
        let poses = yaws.into_iter().map(|yaw| Pose::at(target.position, yaw));
        let gaps = poses.map(|pose| {
            (
                self.body(world).gap(pose, 1.0).distance + self.body(world).rough_gap(pose.into()),
                pose,
            )
        });
        gaps.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a yaw").1
    }

    fn run_search(
        &self,
        ends: [Target; 2],
        [starts, goals]: [&[Pose]; 2],
        run: &mut Run<'_>,
        search: impl Fn(&PoseRequest<'_>, &mut Scratch) -> Result<PoseRoute, Failure>,
    ) -> Result<Vec<Pose>, Failure> {
        let PoseRoute { mut poses, mut expanded } = run.search_in_time(|more, stop, scratch| {
            search(
                &PoseRequest { starts, goals, greed: self.settings.greed().max(more), stop },
                scratch,
            )
        })?;
        if let Some(all) = &mut run.expanded {
            all.append(&mut expanded);
        }
        drop_needless_turns(&mut poses, ends);
        Ok(poses)
    }
}

fn fan(count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| TAU * f64::from(index) / f64::from(count))
}

/// The yaws that meet `target`, or none if any does.
fn yaws(target: Target, heading: GoalHeading) -> Vec<f64> {
    let opposite =
        target.yaw.filter(|_| heading == GoalHeading::Either).map(|yaw| wrap_angle(yaw + PI));
    target.yaw.into_iter().chain(opposite).collect()
}

/// Drops the turns on the spot at those of `ends` that have no yaw.
fn drop_needless_turns(poses: &mut Vec<Pose>, ends: [Target; 2]) {
    let turns = |pair: &&[Pose]| pair[0].position() == pair[1].position();
    if ends[1].yaw.is_none() {
        poses.truncate(poses.len() - poses.windows(2).rev().take_while(turns).count());
    }
    if ends[0].yaw.is_none() {
        poses.drain(..poses.windows(2).take_while(turns).count());
    }
}

impl Engine for Shaped {
    fn boxed_clone(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }

    fn refresh(&mut self, world: &World, cells: &Window) {
        self.poses.refresh(world, cells);
    }

    fn shift(&mut self, world: &World, shift: [isize; 2]) {
        self.poses.shift(world, shift);
    }

    fn cost(&self, world: &World, path: &[Pose]) -> f64 {
        self.poses.cost(self.body(world), path)
    }

    fn judge(&self, world: &World, path: &[Pose]) -> Clearance {
        self.body(world).path_clearance(path)
    }

    fn shortfall(&self, world: &World, target: Target, heading: GoalHeading) -> Option<f64> {
        let body = self.body(world);
        let fits = |yaw| body.pose_is_clear(Pose::at(target.position, yaw));
        let stands = match target.yaw {
            Some(_) => yaws(target, heading).into_iter().any(fits),
            None => FANS.into_iter().flat_map(fan).any(fits),
        };
        (!stands).then(|| body.shortfall(self.roomiest(world, target, heading)))
    }

    fn escape(&self, world: &World, start: Target, stop: &dyn Fn() -> bool) -> Option<Vec<Pose>> {
        let gears = if self.settings.reverse { &[1.0, -1.0][..] } else { &[1.0] };
        self.body(world).way_out(
            (self.track, gears),
            self.roomiest(world, start, GoalHeading::Exact),
            stop,
        )
    }

    fn direct(&self, world: &World, ends: [Target; 2]) -> Option<Vec<Pose>> {
        let body = self.body(world);
        let [a, b] =
            ends.map(|end| Pose::at(end.position, end.yaw.unwrap_or(self.natural_yaw(ends))));
        let mut poses = body.pose_is_clear(a).then(|| self.poses.link(body, a, b))??;
        drop_needless_turns(&mut poses, ends);
        Some(poses)
    }

    fn search(
        &self,
        world: &World,
        ends: [Target; 2],
        heading: GoalHeading,
        run: &mut Run<'_>,
    ) -> Result<Vec<Pose>, Failure> {
        let starts = self.stances(world, ends[0], GoalHeading::Exact, self.natural_yaw(ends));
        let goals = self.stances(world, ends[1], heading, self.natural_yaw(ends));
        self.run_search(ends, [&starts, &goals], run, |request, scratch| {
            self.poses.search(self.body(world), request, scratch)
        })
    }

    fn search_near(
        &self,
        world: &World,
        ends: [Target; 2],
        heading: GoalHeading,
        tolerance: f64,
        run: &mut Run<'_>,
    ) -> Result<Vec<Pose>, Failure> {
        let starts = self.stances(world, ends[0], GoalHeading::Exact, self.natural_yaw(ends));
        let wish = (ends[1].position, &yaws(ends[1], heading)[..], tolerance);
        self.run_search(ends, [&starts, &[]], run, |request, scratch| {
            self.poses.search_near(self.body(world), request, wish, scratch)
        })
    }

    fn smooth(
        &self,
        world: &World,
        route: &Route,
        (source, has_yaw): (Source, &[bool]),
        stop: &dyn Fn() -> bool,
        prove: &mut dyn FnMut(Route) -> bool,
    ) -> bool {
        let (smoother, mut smoothed) = (self.smoother(world, source), Route::default());
        // The route is cut at the via points whose yaw must be met.
        let (mut first, mut passed) = (0, Vec::new());
        for (index, &end) in route.pins.iter().chain([&(route.poses.len() - 1)]).enumerate() {
            let is_via = index < route.pins.len();
            if is_via && !has_yaw[index + 1] {
                passed.push(end - first);
                continue;
            }
            let loose =
                [smoothed.poses.is_empty() && !has_yaw[0], !is_via && !has_yaw[has_yaw.len() - 1]];
            let part = smoother.smooth(&route.poses[first..=end], &passed, loose, stop);
            let mut at = smoothed.poses.len().saturating_sub(1);
            smoothed.append(&part);
            for pin in passed.drain(..).map(|pin| route.poses[first + pin].position()) {
                let is_pin = |pose: &Pose| (pose.position() - pin).norm() < 1e-5;
                let Some(ahead) = smoothed.poses[at..].iter().position(is_pin) else {
                    return false;
                };
                at += ahead;
                smoothed.pins.push(at);
            }
            smoothed.pins.extend(is_via.then_some(smoothed.poses.len() - 1));
            first = end;
        }
        !stop() && prove(smoothed)
    }

    fn subdivide(&self, world: &World, route: &Route, spacing: f64) -> Route {
        let smoother = PoseSmoother { spacing, ..self.smoother(world, Source::Searched) };
        let (mut result, mut pins) = (
            Route { poses: route.poses[..1].to_vec(), pins: Vec::new() },
            route.pins.iter().peekable(),
        );
        for (index, &pose) in route.poses.iter().enumerate() {
            smoother.subdivide(&mut result.poses, pose);
            while pins.next_if_eq(&&index).is_some() {
                result.pins.push(result.poses.len() - 1);
            }
        }
        result
    }
}
