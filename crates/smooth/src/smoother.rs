//! Optimise, sample, prove and mend, for a disc.

use clearway_esdf::Disc;
use clearway_map::Point;

use crate::curve::{Curve, Draft};
use crate::guide::Guide;
use crate::lbfgs::{Limits, minimise};
use crate::objective::{Objective, Weights};
use crate::spline::Spline;

/// How much further each round of mending draws a faulty stretch towards the input.
const MENDING: [f64; 8] = [0.3, 0.3, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0];
/// How much dearer, from 0 to 1, the ground under the curve may be than under the input beside it.
const COST_SLACK: f64 = 0.15;
/// Legs shorter than this many cells have no room for a curve.
const SHORTEST_LEG: f64 = 1e-3;
/// At a pin whose turn has a cosine below this the path doubles back, and keeps its cusp.
const CUSP: f64 = -0.75;

/// Smooths paths for one disc.
#[derive(Clone, Copy, Debug)]
pub struct Smoother<'a> {
    /// The robot, with its margin.
    pub disc: Disc<'a>,
    /// What is minimised.
    pub weights: Weights,
    /// The gap in cells to keep where there is room.
    pub clearance: f64,
    /// The greatest distance in cells between two points of the result.
    pub spacing: f64,
    /// The most iterations of L-BFGS.
    pub iterations: usize,
}

impl Smoother<'_> {
    /// Smooths `input`, which must be clear and not empty. The result is clear.
    pub fn smooth(&self, input: &[Point]) -> Curve {
        let smoothed = self.smooth_through(input, &[], &|| false, |curve| {
            self.disc.polyline_is_clear(&curve.points)
        });
        smoothed.unwrap_or_else(|| Curve::subdivided(input, &[], self.spacing))
    }

    /// Smooths the clear polyline `input`, keeping exactly to its points `pins` (in rising order).
    ///
    /// `prove` judges each attempt, so that a caller can prove the very numbers that it will hand
    /// on. The first that it accepts is returned; `None` if there is none, or `stop` says to give up.
    pub fn smooth_through(
        &self,
        input: &[Point],
        pins: &[usize],
        stop: &dyn Fn() -> bool,
        mut prove: impl FnMut(&Curve) -> bool,
    ) -> Option<Curve> {
        let guide = Guide::new(input);
        let draft = self.draft(&guide, pins, stop);
        if stop() {
            return None;
        }
        let mut faults = self.dear_points(&guide, &draft, &draft.curve, |index| index);
        if faults.is_empty() && prove(&draft.curve) {
            return Some(draft.curve);
        }
        faults.extend(self.colliding_points(&draft.curve));
        let mut pulls = vec![0.0; draft.distances.len()];
        for more in MENDING.into_iter().take_while(|_| !stop()) {
            draft.pull_back(&mut pulls, &faults, more, 0.6 * self.unit());
            let (curve, sources) = draft.blended(&guide, &pulls, self.spacing);
            faults = self.dear_points(&guide, &draft, &curve, |index| sources[index]);
            faults.retain(|&fault| pulls[fault] < 1.0);
            if faults.is_empty() && prove(&curve) {
                return Some(curve);
            }
            faults.extend(
                self.colliding_points(&curve)
                    .flat_map(|index| [sources[index].saturating_sub(1), sources[index]]),
            );
            faults.dedup();
        }
        None
    }

    /// The distance in cells that the weights and the spans count in.
    fn unit(&self) -> f64 {
        let radius = self.disc.radius();
        ((radius + self.clearance.max(radius)) / 0.72).max(4.0)
    }

    fn draft(&self, guide: &Guide<'_>, pins: &[usize], stop: &dyn Fn() -> bool) -> Draft {
        let last = guide.points.len() - 1;
        let capacity = (1.2 * guide.distances[last] / self.spacing) as usize + 16;
        let (mut points, mut distances) =
            (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let mut placed = Vec::with_capacity(pins.len() + 1);
        // One spline runs through the pins from one cusp or end to the next.
        let mut run = vec![0];
        for (&pin, &after) in
            pins.iter().chain([&last]).zip(pins.iter().skip(1).chain([&last, &last]))
        {
            let (before, station) = (run[run.len() - 1], guide.distances[pin]);
            run.push(pin);
            let shorter = (station - guide.distances[before]).min(guide.distances[after] - station);
            let heading = |from: f64, to: f64| (guide.at(to) - guide.at(from)).normalize();
            let near = shorter.min(0.5 * self.unit());
            if shorter >= SHORTEST_LEG
                && heading(station - near, station).dot(&heading(station, station + near)) > CUSP
            {
                continue;
            }
            let (stations, begin): (Vec<f64>, _) =
                (run.iter().map(|&at| guide.distances[at]).collect(), points.len());
            if station - stations[0] >= SHORTEST_LEG {
                self.optimised(guide, &stations, stop).trace(
                    self.spacing,
                    &mut points,
                    &mut distances,
                    |at| placed.push(at),
                );
                points[begin] = guide.points[run[0]];
            } else if station > stations[0] {
                points.push(guide.points[run[0]]);
                distances.push(stations[0]);
            }
            placed.push(points.len());
            run = vec![pin];
        }
        points.push(guide.points[last]);
        distances.push(guide.distances[last]);
        placed.pop();
        for (&at, &pin) in placed.iter().zip(pins) {
            points[at] = guide.points[pin];
        }
        Draft { curve: Curve { points, pins: placed }, distances }
    }

    fn optimised(&self, guide: &Guide<'_>, stations: &[f64], stop: &dyn Fn() -> bool) -> Spline {
        let (world, unit) = (self.disc.world(), self.unit());
        let shortest = 0.5 * unit;
        // Soft costs can lie anywhere, not only near obstacles.
        let longest = if world.has_costs() { shortest } else { 2.0 * unit };
        let mut spline = Spline::along(guide, stations, |point| {
            let gap = f64::from(world.field().nearest_corner(point).1).sqrt() - self.disc.radius();
            (shortest + 0.7 * gap.max(0.0)).min(longest)
        });
        let clearance =
            self.clearance.min(world.field().reach() - self.disc.radius() - 1.0).max(1.0);
        let objective = Objective::new(self.disc, &spline, self.weights, clearance, unit);
        let start = objective.first_guess(0.4 * unit);
        let limits = Limits {
            iterations: self.iterations,
            tolerance: 5e-4 * (stations[stations.len() - 1] - stations[0] + 10.0 * unit),
            first_step: 0.15 * unit,
            stop,
        };
        let evaluate =
            |offsets: &[f64], gradient: &mut [f64]| objective.evaluate(offsets, gradient);
        spline.shift(&minimise(&evaluate, &objective.preconditioner(&start), &start, &limits));
        spline
    }

    /// Both ends of each segment of `curve` that is not clear.
    fn colliding_points<'a>(&'a self, curve: &'a Curve) -> impl Iterator<Item = usize> + 'a {
        let collides = |pair: &[Point]| !self.disc.guarded().segment_is_clear(pair[0], pair[1]);
        curve
            .points
            .windows(2)
            .enumerate()
            .filter(move |(_, pair)| collides(pair))
            .flat_map(|(at, _)| [at, at + 1])
    }

    /// The points of `draft` where `curve` cuts across costs that the guide keeps off.
    pub(crate) fn dear_points(
        &self,
        guide: &Guide<'_>,
        draft: &Draft,
        curve: &Curve,
        source: impl Fn(usize) -> usize,
    ) -> Vec<usize> {
        let world = self.disc.world();
        if !world.has_costs() || self.weights.cost == 0.0 {
            return Vec::new();
        }
        let is_dear = |&(index, &point): &(usize, &Point)| {
            let (cost, distance) =
                (world.cost_at(point) - COST_SLACK, draft.distances[source(index)]);
            // Where the guide enters a zone too, the curve may do so a little earlier.
            let nearby = (-3..=3).map(|step| distance + 0.1 * self.unit() * f64::from(step));
            cost > 0.0
                && nearby.into_iter().all(|distance| cost > world.cost_at(guide.at(distance)))
        };
        curve.points.iter().enumerate().filter(is_dear).map(|(index, _)| source(index)).collect()
    }
}
