//! What moving a body with heading costs on a map.

use clearway_collision::{Validator, risk, shows_collision};
use clearway_map::{Cells, GridIsometry, GridPoint, GridPose};
use clearway_motion::{Gear, Interpolation, Link, Move, Path, PlanarPose, STILL, Steering};

use super::chain::{Chain, from_pose};
use crate::Weights;

/// Penalties are sampled each time the body has moved this share of its size.
const SAMPLE_SPACING: f64 = 0.6;
/// A turn counts, for its penalty, as this many times the way that the body's far end swings.
const SWING_RISK: f64 = 2.5;
/// A turn on the spot of more radians than this is as risky as the whole circle that it sweeps.
const WIDE_TURN: f64 = 1.8;

/// A body on its drive, with the cost of moving it in cells of plain length.
#[derive(Clone, Copy)]
pub(super) struct PoseMetric<'a> {
    pub validator: Validator<'a>,
    pub steering: Steering,
    pub weights: Weights,
}

impl PoseMetric<'_> {
    /// The clearance that costs are reckoned from. The body's own field would be exact, but makes a
    /// search three times as slow and its paths no better.
    #[inline]
    pub(super) fn clearance(&self, at: &GridIsometry) -> f64 {
        self.validator.rough_clearance(at)
    }

    /// The clearance of the circle that the body sweeps in turning round at `point`.
    #[inline]
    fn sweeping_clearance(&self, point: GridPoint) -> f64 {
        self.validator.world().field().interpolate(point).0 - self.validator.reach().0
    }

    /// What a cell of travel at `point` costs beyond its length, for a body with `clearance` there.
    #[inline]
    pub(super) fn penalty(&self, point: GridPoint, clearance: f64) -> f64 {
        let Weights { length, risk: weight, clearance: Cells(preferred), cost } = self.weights;
        let is_near = clearance < preferred && preferred > 0.0;
        let near = if is_near { risk((clearance.max(0.0) / preferred) as f32) } else { 0.0 };
        let world = self.validator.world();
        let soft = if world.has_costs() { cost * world.cost_at(point) } else { 0.0 };
        (weight * f64::from(near) + soft) / length
    }

    /// The length that a move's penalty counts over. Swinging past an obstacle is as risky as driving
    /// past it, so the robot turns where it has clearance.
    #[inline]
    fn exposure(&self, length: f64, turn: f64) -> f64 {
        length.max(SWING_RISK * turn * self.steering.size)
    }

    /// The cost of `moves` between others in the gears `around`. It is infinite if the body is seen
    /// at a glance to collide.
    pub(super) fn cost_of(
        &self,
        around: [Gear; 2],
        moves: impl Iterator<Item = (GridPose, Move<GridPose>)> + Clone,
    ) -> f64 {
        self.steering.cost_of(around, moves.clone()) + self.penalty_of(moves, f64::INFINITY)
    }

    /// The part of that cost which depends on the map. Past `limit` it is infinite too.
    pub(super) fn penalty_of(
        &self,
        moves: impl Iterator<Item = (GridPose, Move<GridPose>)>,
        limit: f64,
    ) -> f64 {
        let (size, mut total) = (self.steering.size, 0.0);
        for (from, Move { gear, to }) in moves {
            let (length, turn) = (from.chord_to(to).norm(), (to.yaw - from.yaw).abs());
            if length <= STILL && turn <= STILL {
                continue;
            }
            let count = ((length + turn * size) / (SAMPLE_SPACING * size)) as u32 + 1;
            for (point, rotation) in self.interpolation().samples(from, to, count) {
                let clearance = self.clearance(&GridIsometry::new(point, rotation));
                let felt = if gear == Gear::Spin && turn > WIDE_TURN {
                    self.sweeping_clearance(point)
                } else {
                    clearance
                };
                total += self.exposure(length, turn) / f64::from(count) * self.penalty(point, felt);
                if shows_collision(clearance) || total >= limit {
                    return f64::INFINITY;
                }
            }
        }
        total
    }

    #[inline]
    fn interpolation(&self) -> Interpolation {
        self.steering.kinematics.interpolation()
    }

    /// Whether `moves`, of which the first begins at a clear pose, are clear.
    #[inline]
    pub(super) fn passes(
        &self,
        mut moves: impl Iterator<Item = (GridPose, Move<GridPose>)>,
    ) -> bool {
        moves.all(|(from, Move { to, .. })| {
            from == to || self.validator.sweep(self.interpolation(), from, to)
        })
    }

    /// The cheapest clear link from `a` to `b` that costs under `limit` between the gears `around`.
    pub(super) fn connect(
        &self,
        around: [Gear; 2],
        a: GridPose,
        b: GridPose,
        limit: f64,
    ) -> Option<Link<GridPose>> {
        let mut links = Vec::with_capacity(8);
        self.steering.links(a, b, |link| {
            let least = self.steering.cost_of(around, from_pose(a, &link));
            links.push((least + self.penalty_of(from_pose(a, &link), limit - least), link));
        });
        links.retain(|(cost, _)| *cost < limit);
        links.sort_by(|a, b| a.0.total_cmp(&b.0));
        links.into_iter().map(|(_, link)| link).find(|link| self.passes(from_pose(a, link)))
    }

    /// The clear `chain` as a path, with poses added until straight motions between them are clear.
    pub(super) fn path_of(&self, chain: &Chain) -> Path<GridPose> {
        let (validator, along) = (self.validator.with_precision(Cells(0.0)), self.interpolation());
        let (mut path, mut ends) =
            (Path::with_capacity(chain.pose(0), 4 * chain.len()), Vec::new());
        for (from, Move { gear, to }) in chain.moves() {
            if along == Interpolation::Arc && from.yaw != to.yaw && gear != Gear::Spin {
                validator.sweep_in_parts(along, from, to, &mut |end| ends.push(end));
                ends.pop();
            }
            for to in ends.drain(..).chain([to]) {
                path.push(Move { gear, to }, along, f64::INFINITY);
            }
        }
        path
    }
}
