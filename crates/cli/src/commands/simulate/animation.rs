//! One run as a picture. In an SVG it plays, by SMIL, which needs no script and so shows on GitHub.

use clearway::{Point, Pose, Vector};
use clearway_motion::wrap_angle;
use clearway_plot::{Canvas, Format, Pen, Picture, View, color};
use clearway_sim::{Moment, Outcome, Recording, Run, Simulator};

/// Simulated seconds in each second of playing, or more if that would play for over a minute.
const PACE: f64 = 2.0;
/// The most positions that are kept of each thing that moves. The viewer blends between them.
const FRAMES: usize = 300;
/// The last frame stays for this share of the run's length.
const HOLD: f64 = 0.06;
/// A still shows everything at this many moments.
const SNAPSHOTS: usize = 12;

const ROBOT: Pen = Pen::solid(color::PATH, 1.5).filled(0.55);
const TRAIL: Pen = Pen::solid(color::PATH, 2.0);
const MOVER: Pen = Pen::solid(color::SERIES[1], 1.5).filled(0.55);
const ROUTE: Pen = Pen::solid(color::START, 2.0).dashed();
const SENSOR: Pen = Pen::solid(color::PATH, 1.0).faded(0.3).filled(0.04);

pub fn picture(title: &str, simulator: &Simulator, seed: u64, format: Format) -> Picture {
    let (run, recording) = simulator.record(seed);
    let (scenario, map) = (simulator.scenario(), simulator.map());
    let places = recording
        .moments
        .iter()
        .flat_map(|now| now.movers.iter().copied().chain([now.pose.position()]));
    let goal = scenario.goal.position;
    let (low, high) =
        places.fold((goal, goal), |(low, high), place| (low.inf(&place), high.sup(&place)));
    let border = Vector::repeat(
        scenario.robot.bounding_radius()
            + 0.07 * (high - low).max()
            + 20.0 * map.frame().resolution(),
    );
    let (least, most) = map.frame().bounds();
    let view = View { low: (low - border).sup(&least), high: (high + border).inf(&most) };
    let mut canvas = Canvas::new(map, view, 760.0);
    canvas.marker(scenario.start.position, scenario.start.yaw, color::START);
    canvas.marker(scenario.goal.position, scenario.goal.yaw, color::GOAL);
    let mut film = Film { canvas, simulator, recording: &recording };
    let how = if format == Format::Svg {
        format!(" Played at {:.0} times its speed.", film.play(run.time))
    } else {
        film.still();
        String::new()
    };
    let mut canvas = film.canvas;
    if run.outcome.is_contact() {
        let end = recording.moments[recording.moments.len() - 1].pose.position();
        canvas.marker(end, None, color::DANGER);
        canvas.legend_marker("contact", color::DANGER);
    }
    canvas.legend_ring("robot", ROBOT);
    canvas.legend_line("driven", TRAIL);
    canvas.legend_line("global path", ROUTE);
    if !scenario.movers.is_empty() {
        canvas.legend_ring("mover", MOVER);
        if format == Format::Svg {
            canvas.legend_ring("sensor range", SENSOR);
        }
    }
    canvas.legend_marker("start", color::START);
    canvas.legend_marker("goal", color::GOAL);
    Picture::new(title, &(caption(&run) + &how), &[canvas.finish()], 1)
}

fn caption(run: &Run) -> String {
    let ending = match run.outcome {
        Outcome::Reached => "reached the goal",
        Outcome::HitMover => "touched a mover",
        Outcome::HitMap => "touched an obstacle",
        Outcome::TimedOut => "ran out of time",
    };
    format!("Seed {}: the robot {ending} after {:.1} s.", run.seed, run.time)
}

struct Film<'a> {
    canvas: Canvas,
    simulator: &'a Simulator,
    recording: &'a Recording,
}

impl Film<'_> {
    /// The robot, with a line along its heading.
    fn robot(&mut self, pose: Pose, pen: Pen) {
        let robot = &self.simulator.scenario().robot;
        let radius = robot.bounding_radius().max(3.0 / self.canvas.scale());
        let front = robot.outline().map_or(radius, |outline| outline.bounds().1.x);
        match robot.outline() {
            Some(outline) => self.canvas.outline(pose, outline.corners(), pen),
            None => self.canvas.circle(pose.position(), radius, pen),
        }
        self.canvas.outline(
            pose,
            &[Point::origin(), Point::new(front, 0.0)],
            Pen::solid(color::INK, 1.2),
        );
    }

    fn still(&mut self) {
        let Recording { moments, paths, .. } = self.recording;
        for (_, path) in paths {
            self.canvas.line(path.iter().map(Pose::position), ROUTE.faded(0.3));
        }
        for (index, walk) in self.simulator.scenario().movers.iter().enumerate() {
            let trail = Pen::solid(color::SERIES[1], 1.0).faded(0.6);
            self.canvas.line(moments.iter().map(|now| now.movers[index]), trail);
            self.canvas.circle(moments[moments.len() - 1].movers[index], walk.radius, MOVER);
        }
        self.canvas.line(moments.iter().map(|now| now.pose.position()), TRAIL);
        for now in moments.iter().rev().step_by(moments.len().div_ceil(SNAPSHOTS)) {
            self.robot(now.pose, ROBOT.filled(0.2));
        }
    }

    /// Draws everything where it starts, within groups that move it. Returns the pace.
    fn play(&mut self, duration: f64) -> f64 {
        let (Recording { moments, paths, .. }, scenario) =
            (self.recording, self.simulator.scenario());
        let stride = moments.len().div_ceil(FRAMES);
        let count = (moments.len() as f64 * (1.0 + HOLD)) as usize / stride + 2;
        let frames: Vec<&Moment> =
            (0..count).map(|frame| &moments[(frame * stride).min(moments.len() - 1)]).collect();
        let span = ((count - 1) * stride) as f64 * scenario.controller.period;
        let pace = PACE.max((duration / 60.0).ceil());
        let clock = format!(r#"dur="{:.3}s" repeatCount="indefinite""#, span / pace);

        for (index, (from, path)) in paths.iter().enumerate() {
            let until = paths.get(index + 1).map_or(1.0, |next| next.0 / span);
            let (from, at_first) = (from / span, u8::from(index == 0));
            self.canvas.raw_svg(&format!(
                r#"<g opacity="{at_first}"><animate attributeName="opacity" calcMode="discrete" values="{at_first};1;0" keyTimes="0;{from:.5};{until:.5}" {clock}/>"#
            ));
            // A dashed line needs no more detail than this.
            let mut points: Vec<Point> = path.iter().map(Pose::position).collect();
            points.dedup_by(|next, kept| (*next - *kept).norm() * self.canvas.scale() < 5.0);
            self.canvas.line(points.into_iter().chain(path.last().map(Pose::position)), ROUTE);
            self.canvas.raw_svg("</g>");
        }

        let trail: Vec<Point> = frames.iter().map(|now| now.pose.position()).collect();
        let steps = trail.windows(2).map(|pair| (pair[1] - pair[0]).norm() * self.canvas.scale());
        let dashes = list(sums(steps).map(|drawn| format!("{drawn:.1} 99999")));
        self.canvas.raw_svg(&format!(
            r#"<g><animate attributeName="stroke-dasharray" values="{dashes}" {clock}/>"#
        ));
        self.canvas.line(trail.iter().copied(), TRAIL);
        self.canvas.raw_svg("</g>");

        for (index, walk) in scenario.movers.iter().enumerate() {
            self.open_moving(frames.iter().map(|now| now.movers[index]), &clock);
            self.canvas.circle(moments[0].movers[index], walk.radius, MOVER);
            self.canvas.raw_svg("</g>");
        }

        self.open_moving(trail.iter().copied(), &clock);
        if let Some(sensor) = scenario.sensor.filter(|_| !scenario.movers.is_empty()) {
            self.canvas.circle(trail[0], sensor.range, SENSOR);
        }
        let pivot = self.canvas.to_pixels(trail[0]);
        let turns = frames
            .windows(2)
            .map(|pair| -wrap_angle(pair[1].pose.yaw - pair[0].pose.yaw).to_degrees());
        let angles =
            list(sums(turns).map(|angle| format!("{angle:.0} {:.1} {:.1}", pivot.x, pivot.y)));
        self.open_group("rotate", &angles, &clock);
        self.robot(moments[0].pose, ROBOT);
        self.canvas.raw_svg("</g></g>");
        pace
    }

    /// Opens a group that carries its contents from the first of `places` through the rest.
    fn open_moving(&mut self, places: impl Iterator<Item = Point>, clock: &str) {
        let pixels: Vec<Point> = places.map(|place| self.canvas.to_pixels(place)).collect();
        let shifts =
            pixels.iter().map(|at| format!("{:.1} {:.1}", at.x - pixels[0].x, at.y - pixels[0].y));
        self.open_group("translate", &list(shifts), clock);
    }

    fn open_group(&mut self, kind: &str, values: &str, clock: &str) {
        self.canvas.raw_svg(&format!(
            r#"<g><animateTransform attributeName="transform" type="{kind}" values="{values}" {clock}/>"#
        ));
    }
}

/// The running totals of `steps`, from 0.
fn sums(steps: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    [0.0].into_iter().chain(steps).scan(0.0, |total, step| {
        *total += step;
        Some(*total)
    })
}

fn list(values: impl Iterator<Item = String>) -> String {
    values.collect::<Vec<_>>().join(";")
}
