//! One smooth curve in place of moves in one gear: lay a spline, optimise it, look for defects, and
//! refine it there.

use clearway_collision::Validator;
use clearway_map::{GridPoint, GridPose, Vector};
use clearway_motion::{Interpolation, geometry::angle_between, rotation};

use crate::Smoother;
use crate::curve::Curve;
use crate::defects::{Defects, jogs};
use crate::reference::ReferencePath;
use crate::scale::Scale;
use crate::spline::Spline;
use crate::terms::{Facing, Objective};

/// A span is so long beside an obstacle, plus so much of the clearance there, up to the longest. A
/// disc's count in the unit, and a polygon's in its size.
const DISC_SPAN: [f64; 2] = [0.6, 0.6];
const POLYGON_SPAN: [f64; 2] = [0.3, 0.6];
const LONGEST_SPAN: f64 = 2.0;
/// Soft costs and the bends of a given path can lie anywhere, not only near obstacles, so then no
/// span is longer than this.
const LONGEST_DETAILED_SPAN: f64 = 0.5;
/// A polygon's stretch has at least this many spans.
const FEWEST_POLYGON_SPANS: f64 = 5.0;
/// A polygon's vertices may be this share of its size nearer to obstacles than its origin is.
const POLYGON_WIDTH: f64 = 0.9;
/// A heading that must be met takes short spans to leave: they grow this fast from there.
const HELD_END_RAMP: f64 = 0.4;
/// A curve is bent by up to this many radians to meet a handy yaw.
const LONGEST_BEND: f64 = 0.12;
/// How often a disc's curve is refined, and a polygon's.
const DISC_REFINEMENTS: u32 = 6;
const POLYGON_REFINEMENTS: u32 = 2;
/// How often a disc's curve is stiffened where it jogs.
const STIFFENINGS: u32 = 3;
/// Defects closer than this share of the unit are one.
const SAME_DEFECT: f64 = 0.5;

/// Moves to be smoothed into one curve.
pub(crate) struct Stretch<'a> {
    pub smoother: &'a Smoother<'a>,
    /// Their poses, whose yaws are not wrapped.
    pub poses: &'a [GridPose],
    pub reference: &'a ReferencePath,
    /// How far along its ends and the points that it must keep to lie.
    pub stations: &'a [f64],
    /// 1 if the robot faces along the curve and -1 if against it. `None` if its yaw is free.
    pub direction: Option<f64>,
    /// See [`Fixed::shape`](crate::Fixed::shape).
    pub keeps_shape: bool,
    /// The yaw that each end must have, if any.
    pub yaws: [Option<f64>; 2],
    /// The yaw that each other end takes if it nearly has it anyway, which saves a turn on the spot.
    pub handy_yaws: [Option<f64>; 2],
}

impl Stretch<'_> {
    /// The best clear curve that is found, or else how far along the last one fails.
    pub(crate) fn curve(&self) -> Result<Curve, f64> {
        let (smoother, ends) = (self.smoother, self.ends());
        let (guarded, disc) = (smoother.validator.guarded(), smoother.validator.disc());
        // Ends that touch the margin leave nothing to guard against rounding with.
        let can_guard = ends.iter().all(|&end| guarded.pose_is_clear(end));
        let validator = if can_guard { guarded } else { smoother.validator };
        let (mut scale, mut best) = (Scale::new(smoother, self.reference, ends), Err(0.0));
        let refinements = if disc.is_some() { DISC_REFINEMENTS } else { POLYGON_REFINEMENTS };
        let mut fewest = [usize::MAX; 2];
        for _ in (0..=refinements).take_while(|_| !(smoother.stop)()) {
            let tried = self.optimised(&scale).map(|curve| {
                (
                    Defects::of(smoother, validator, self.poses, self.reference, &scale, &curve),
                    curve,
                )
            });
            let (mut places, is_clear) = match tried {
                Ok((Defects { faults, grazes, shortcuts, is_worse }, curve))
                    if faults.is_empty() =>
                {
                    // A graze is worse than any number of shortcuts.
                    let counts = [grazes.len(), shortcuts.len()];
                    if counts < fewest && !is_worse {
                        (fewest, best) =
                            (counts, Ok(Curve { is_blemished: counts != [0, 0], ..curve }));
                    }
                    ([grazes, shortcuts].concat(), true)
                }
                Ok((Defects { faults, .. }, _)) | Err(faults) => (faults, false),
            };
            let Some(&first) = places.first() else { break };
            best = best.map_err(|_| first);
            // A polygon that collides mostly does so for want of a stop.
            if !is_clear && disc.is_none() {
                break;
            }
            places.sort_by(f64::total_cmp);
            places.dedup_by(|next, kept| *next - *kept < SAME_DEFECT * scale.unit(*kept));
            scale.refine(&places);
        }
        let may_stiffen = disc.is_some() && !self.keeps_shape && fewest == [0, 0];
        best.map(
            |curve| if may_stiffen { self.without_jogs(curve, validator, scale) } else { curve },
        )
    }

    /// `curve`, or a stiffer one that jogs less and has no other defect.
    fn without_jogs(&self, mut curve: Curve, validator: Validator<'_>, mut scale: Scale) -> Curve {
        for _ in 0..STIFFENINGS {
            let places = jogs(&curve, scale.jog_length());
            if places.is_empty() || (self.smoother.stop)() {
                break;
            }
            scale.stiffen(places);
            let is_sound = |curve: &Curve| {
                let Defects { faults, grazes, shortcuts, .. } = Defects::of(
                    self.smoother,
                    validator,
                    self.poses,
                    self.reference,
                    &scale,
                    curve,
                );
                faults.len() + grazes.len() + shortcuts.len() == 0
            };
            let Some(stiffer) = self.optimised(&scale).ok().filter(is_sound) else { break };
            curve = stiffer;
        }
        curve
    }

    fn ends(&self) -> [GridPose; 2] {
        [self.poses[0], self.poses[self.poses.len() - 1]]
    }

    /// The optimised curve, or where it bends too sharply.
    fn optimised(&self, scale: &Scale) -> Result<Curve, Vec<f64>> {
        let span = |distance, point| self.span(scale, distance, point);
        let mut spline = Spline::along(self.reference, self.stations, span);
        let (mut facing, held) = self.face(&mut spline);
        let variables =
            Objective::new(self.smoother, self.reference, scale, &spline, &facing, &held)
                .minimised();
        spline.shift(&variables);
        if let Facing::Free(yaws) = &mut facing {
            for (yaw, swing) in yaws.iter_mut().zip(&variables[spline.controls.len()..]) {
                *yaw += swing / scale.size.max(f64::MIN_POSITIVE);
            }
        }
        let yaws = self.bend_ends(&mut spline);
        spline.meet_pins(self.reference);
        let mut curve = Curve::trace(self.smoother, &spline, &facing)?;
        // The curve meets these places but for rounding.
        let indices = [0, curve.poses.len() - 1];
        for ((index, end), yaw) in indices.into_iter().zip(self.ends()).zip(yaws) {
            curve.poses[index] =
                GridPose { position: end.position, yaw: yaw.unwrap_or(curve.poses[index].yaw) };
        }
        for (&pin, &station) in curve.pins.iter().zip(&self.stations[1..]) {
            curve.poses[pin].position = self.reference.at(station);
        }
        Ok(curve)
    }

    /// The length of a span that begins at `point`. Spans are short wherever the body may be near an
    /// obstacle, or it could pass one unseen.
    fn span(&self, scale: &Scale, distance: f64, point: GridPoint) -> f64 {
        let (validator, unit) = (&self.smoother.validator, scale.unit(distance));
        let (base, [shortest, growth], width, most) = if validator.footprint().is_disc() {
            (unit, DISC_SPAN, scale.size, f64::INFINITY)
        } else {
            let width = POLYGON_WIDTH * scale.size + validator.margin().0;
            let most = self.reference.length() / FEWEST_POLYGON_SPANS;
            (scale.size * unit / scale.open_unit(), POLYGON_SPAN, width, most)
        };
        let clearance = f64::from(validator.world().field().nearest_corner(point).1).sqrt() - width;
        let held = self
            .ends()
            .into_iter()
            .zip(self.yaws)
            .filter(|(_, yaw)| yaw.and(self.direction).is_some());
        let extra = held
            .map(|(end, _)| HELD_END_RAMP * (end.position - point).norm())
            .fold(growth * clearance, f64::min);
        let longest = if self.keeps_shape || validator.world().has_costs() {
            LONGEST_DETAILED_SPAN
        } else {
            LONGEST_SPAN
        };
        (shortest * base + extra.max(0.0)).min(longest * base).min(most)
    }

    /// Makes `spline` meet the yaws of the ends. Also returns the variables that must not change.
    fn face(&self, spline: &mut Spline) -> (Facing, Vec<usize>) {
        let count = spline.controls.len();
        let ends = [[1, 2], [count - 2, count - 3]].into_iter().zip(self.yaws);
        let held = ends.filter_map(|(controls, yaw)| Some((controls, yaw?)));
        let Some(direction) = self.direction else {
            let mut yaws: Vec<f64> =
                spline.controls.iter().map(|at| self.yaw_at(at.distance)).collect();
            let held = held.map(|([end, _], yaw)| {
                yaws[end] = yaw;
                count + end
            });
            let held = held.collect();
            return (Facing::Free(yaws), held);
        };
        let held = held.map(|([end, inner], yaw)| {
            let (from, along) = (spline.controls[end], spline.controls[inner].distance);
            let ahead = Vector::x() * (direction * (along - from.distance));
            spline.controls[inner].point = from.point + rotation(yaw) * ahead;
            inner
        });
        let held = held.collect();
        spline.mirror_ends();
        (Facing::Tangent(direction), held)
    }

    /// Bends each end of `spline` to its handy yaw if that is near. Returns the yaws that are met.
    fn bend_ends(&self, spline: &mut Spline) -> [Option<f64>; 2] {
        let count = spline.controls.len();
        [(0, 1, 2, 1.0), (1, count - 2, count - 3, -1.0)].map(|(end, outer, inner, sign)| {
            self.yaws[end].or_else(|| {
                let (yaw, from) = (self.handy_yaws[end]?, spline.controls[outer].point);
                let way = spline.controls[inner].point - from;
                let bend =
                    angle_between(way, rotation(yaw) * Vector::x() * (sign * self.direction?));
                (bend.abs() < LONGEST_BEND).then_some(())?;
                spline.controls[inner].point = from + rotation(bend) * way;
                Some(yaw)
            })
        })
    }

    /// The input's yaw at `distance`.
    fn yaw_at(&self, distance: f64) -> f64 {
        let (along, next) = (&self.reference.distances, self.reference.next_index(distance));
        let [from, to] = [next.max(1) - 1, next.min(along.len() - 1)];
        let share = (distance - along[from]) / (along[to] - along[from]).max(1e-12);
        Interpolation::Linear.between(self.poses[from], self.poses[to], share.clamp(0.0, 1.0)).yaw
    }
}
