//! One smooth curve in place of a run of moves in one direction.

use clearway_esdf::{Stance, Track};
use clearway_map::{Point, Pose, Vector, wrap_angle};

use super::objective::{Facing, PoseObjective};
use super::{PoseSmoother, SHARPEST_MOVE};
use crate::Smoother;
use crate::curve::{Curve, Draft};
use crate::guide::Guide;
use crate::lbfgs::{Limits, minimise};
use crate::spline::{Spline, basis};

/// The most radians, and metres, by which a differential drive's move may be off its mean heading.
const SLIP: f64 = 0.03;
const DRIFT: f64 = 0.005;
/// The most, in cells, that a move may cut off the curve.
const SAG: f64 = 0.1;
/// A curve that turns more radians than this within the body's size is no better than a stop.
const TIGHTEST: f64 = 12.0;

/// A run of moves to be smoothed.
pub(super) struct Stretch<'a> {
    /// Its poses, whose yaws are not wrapped.
    pub poses: &'a [Pose],
    pub guide: &'a Guide<'a>,
    /// How far along its ends and the points that it must keep to lie.
    pub stations: &'a [f64],
    /// For a differential drive 1 forwards and -1 backwards.
    pub sign: f64,
    /// The yaw that each end must have, if any.
    pub yaws: [Option<f64>; 2],
}

impl PoseSmoother<'_> {
    /// The smoothed `stretch` if that is clear, or else how far along it fails.
    pub(super) fn fair(
        &self,
        stretch: &Stretch<'_>,
        stop: &dyn Fn() -> bool,
    ) -> Result<Vec<Pose>, f64> {
        let (spline, facing) = self.optimised(stretch, stop);
        if stop() {
            return Err(0.0);
        }
        let (mut poses, distances) = self.trace(stretch, &spline, &facing)?;
        let last = poses.len() - 1;
        for (pose, (end, yaw)) in
            [0, last].into_iter().zip([0, stretch.poses.len() - 1].into_iter().zip(stretch.yaws))
        {
            poses[pose] = Pose::at(stretch.poses[end].position(), yaw.unwrap_or(poses[pose].yaw));
        }
        if let Some(fault) = self.body.guarded().fault_along(&poses) {
            let away = |index: &usize| (poses[*index].position() - fault).norm_squared();
            return Err(
                distances[(0..=last).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0)]
            );
        }
        if self.body.world().has_costs() {
            let (disc, clearance) = (clearway_esdf::Disc::new(self.body.world(), 0.0), self.size());
            let line = Smoother {
                disc,
                weights: self.weights,
                clearance,
                spacing: self.spacing,
                iterations: 0,
            };
            let points = poses.iter().map(Pose::position).collect();
            let draft = Draft { curve: Curve { points, pins: Vec::new() }, distances };
            if let Some(&dear) =
                line.dear_points(stretch.guide, &draft, &draft.curve, |index| index).first()
            {
                return Err(draft.distances[dear]);
            }
        }
        Ok(poses)
    }

    fn optimised(&self, stretch: &Stretch<'_>, stop: &dyn Fn() -> bool) -> (Spline, Facing) {
        let (world, size, length) =
            (self.body.world(), self.size(), stretch.stations[stretch.stations.len() - 1]);
        let ends = [stretch.poses[0], stretch.poses[stretch.poses.len() - 1]];
        let longest = (size * if world.has_costs() { 0.5 } else { 2.0 }).min(0.2 * length);
        // Spans are short wherever a tip may be near an obstacle, or it could pass one unseen.
        let width = 0.9 * size + self.body.margin();
        let mut spline = Spline::along(stretch.guide, stretch.stations, |point| {
            let gap = f64::from(world.field().nearest_corner(point).1).sqrt() - width;
            // A heading that must be met takes short spans to leave.
            let held = ends
                .iter()
                .zip(stretch.yaws)
                .filter(|(_, yaw)| yaw.is_some() && self.track == Track::Arc);
            let room = held
                .map(|(end, _)| 0.4 * (end.position() - point).norm())
                .fold(0.6 * gap, f64::min);
            (0.3 * size + room.max(0.0)).min(longest)
        });
        let (facing, held) = self.face(stretch, &mut spline);
        let mut objective = PoseObjective::new(self, &spline, &facing, held.clone(), ends);
        let mut variables = vec![0.0; objective.variable_count()];
        let limits = Limits {
            iterations: self.iterations.div_ceil(2),
            tolerance: 3e-4 * length,
            first_step: 0.2 * size,
            stop,
        };
        // Other corners may be the nearest once the curve has moved.
        for _ in (0..2).take_while(|_| !stop()) {
            objective.look_around(&variables);

            let evaluate =
                |variables: &[f64], gradient: &mut [f64]| objective.evaluate(variables, gradient);
            variables =
                minimise(&evaluate, &objective.preconditioner(&variables), &variables, &limits);
        }
        for variable in held {
            variables[variable] = 0.0;
        }
        spline.shift(&variables);
        let facing = match &facing {
            Facing::Tangent(sign) => Facing::Tangent(*sign),
            Facing::Free(yaws) => Facing::Free(
                (0..yaws.len()).map(|at| objective.yaw(yaws, &variables, at)).collect(),
            ),
        };
        (spline, facing)
    }

    /// Makes `spline` meet the yaws of the ends. Returns the variables that must not change.
    fn face(&self, stretch: &Stretch<'_>, spline: &mut Spline) -> (Facing, Vec<usize>) {
        let count = spline.controls.len();
        let ends = [[1, 2], [count - 2, count - 3]].into_iter().zip(stretch.yaws);
        let held = ends.filter_map(|(controls, yaw)| Some((controls, yaw?)));
        if self.track == Track::Straight {
            let yaw_at = |distance: f64| {
                let (along, next) = (&stretch.guide.distances, stretch.guide.next_index(distance));
                let [from, to] = [next.max(1) - 1, next.min(along.len() - 1)];
                let share = (distance - along[from]) / (along[to] - along[from]).max(1e-12);
                Track::Straight
                    .between(stretch.poses[from], stretch.poses[to], share.clamp(0.0, 1.0))
                    .yaw
            };
            let mut yaws: Vec<f64> =
                spline.controls.iter().map(|control| yaw_at(control.distance)).collect();
            let held = held.map(|([end, _], yaw)| {
                yaws[end] = yaw;
                count + end
            });
            let held = held.collect();
            return (Facing::Free(yaws), held);
        }
        let held = held.map(|([end, inner], yaw)| {
            let (from, along) = (spline.controls[end], spline.controls[inner].distance);
            let forward = Stance::from(Pose::new(0.0, 0.0, yaw)).forward;
            spline.controls[inner].point =
                from.point + forward * (stretch.sign * (along - from.distance));
            inner
        });
        let held = held.collect();
        spline.mirror_ends();
        (Facing::Tangent(stretch.sign), held)
    }

    /// Poses along the curve, and how far along the guide each is. Fails where it bends too sharply.
    fn trace(
        &self,
        stretch: &Stretch<'_>,
        spline: &Spline,
        facing: &Facing,
    ) -> Result<(Vec<Pose>, Vec<f64>), f64> {
        let (mut poses, mut distances) = (Vec::<Pose>::new(), vec![0.0]);
        let drift = DRIFT / self.body.world().frame().resolution();
        for (first, span) in spline.controls.windows(4).enumerate() {
            let points = [0, 1, 2, 3].map(|k| span[k].point.coords);
            let sides = [0, 1, 2].map(|k| points[k + 1] - points[k]);
            let tangent = |t: f64| {
                sides[0] * (0.5 * (1.0 - t) * (1.0 - t))
                    + sides[1] * (0.5 + t * (1.0 - t))
                    + sides[2] * (0.5 * t * t)
            };
            let pose = |t: f64, near: f64| {
                let position = basis(t)
                    .iter()
                    .zip(&points)
                    .map(|(weight, point)| point * *weight)
                    .sum::<Vector>();
                let yaw = match facing {
                    Facing::Tangent(sign) => {
                        near + wrap_angle((sign * tangent(t).y).atan2(sign * tangent(t).x) - near)
                    }
                    Facing::Free(yaws) => yaws[first + 1] + t * (yaws[first + 2] - yaws[first + 1]),
                };
                Pose::at(Point::from(position), yaw)
            };
            if first == 0 {
                poses.push(pose(0.0, stretch.poses[0].yaw));
            }
            let (begin, speed) =
                (poses.len(), tangent(0.0).norm().max(sides[1].norm()).max(tangent(1.0).norm()));
            let bend = (sides[1] - sides[0]).norm().max((sides[2] - sides[1]).norm());
            let mut count = (speed / self.spacing).max((bend / (8.0 * SAG)).sqrt()) as u32 + 1;
            for attempt in 0.. {
                let is_drivable = (1..=count).all(|step| {
                    let (from, t) = (poses[poses.len() - 1], f64::from(step) / f64::from(count));
                    let to = pose(t, from.yaw);
                    poses.push(to);
                    let (chord, turn) =
                        (to.position() - from.position(), (to.yaw - from.yaw).abs());
                    let rolls = || {
                        let mean = tangent(t - f64::from(count).recip()).normalize()
                            + tangent(t).normalize();
                        let (aside, length) = (0.5 * mean.perp(&chord).abs(), chord.norm());
                        aside <= drift.min(SLIP * length) && turn * self.size() <= TIGHTEST * length
                    };
                    turn <= SHARPEST_MOVE
                        && (self.track == Track::Straight || turn < 1e-4 || rolls())
                });
                if is_drivable {
                    break;
                } else if attempt == 4 {
                    return Err(0.5 * (span[1].distance + span[2].distance));
                }
                poses.truncate(begin);
                count *= 2;
            }
            let width = (span[2].distance - span[1].distance) / f64::from(count);
            distances.extend((1..=count).map(|step| span[1].distance + width * f64::from(step)));
            if spline.pins.contains(&(first + 2)) {
                let last = poses.len() - 1;
                poses[last] = Pose::at(stretch.guide.at(span[2].distance), poses[last].yaw);
            }
        }
        Ok((poses, distances))
    }
}
