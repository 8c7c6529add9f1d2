//! Penetration depth: how far a robot that is not clear must move to become so.

use clearway_map::{Cell, Cells, GridPoint, GridPose, Vector, Window};
use clearway_motion::geometry::directions;

use crate::Validator;
use crate::validator::HAIR;

/// The way off an obstacle is looked for in this many directions, which finds its length within 2%.
const DIRECTIONS: u32 = 16;
/// It is looked for this many cells away, and then so many times further, again and again.
const FIRST_REACH: f64 = 0.25;
const REACH_GROWTH: f64 = 1.5;
/// A small robot looks this many cells at least.
const LEAST_LOOK: f64 = 16.0;
/// Depths are measured to this many cells.
const PRECISION: f64 = 1e-3;

/// `pose` moved by `shift`.
pub(crate) fn shifted(pose: GridPose, shift: Vector) -> GridPose {
    GridPose { position: pose.position + shift, ..pose }
}

impl Validator<'_> {
    /// How far the robot at `pose` must move to keep its margin from the nearest obstacle. A core
    /// that is deeper in obstacles than its own size, and 16 cells, counts as that deep.
    pub fn penetration(&self, pose: GridPose) -> Cells {
        let distance = self.core_distance(pose, self.padding + PRECISION);
        if distance > 0.0 {
            return Cells((self.padding - distance).max(0.0));
        }
        let furthest = (2.0 * self.footprint.core_reach).max(LEAST_LOOK);
        Cells(self.padding + self.way_off(pose, furthest).map_or(furthest, |shift| shift.norm()))
    }

    /// Whether a keepout zone is within the margin of the robot at `pose`.
    pub fn is_near_keepout(&self, pose: GridPose) -> bool {
        let (map, at, margin) = (self.world.map(), pose.isometry(), self.margin().0);
        let under = Cell { col: pose.position.x as usize, row: pose.position.y as usize };
        let (cols, rows) = (map.frame().cols(), map.frame().rows());
        let meets = |cell: Cell| {
            let middle = GridPoint::new(cell.col as f64 + 0.5, cell.row as f64 + 0.5);
            map.is_keepout(cell) && self.footprint.meets_square(&at, middle, 1.0, margin + HAIR)
        };
        map.zones().is_some()
            && Window::around(under, self.reach().0 as usize + 1, cols, rows).cells().any(meets)
    }

    /// Whether the core at `pose` is off the obstacles, by enough for a sweep to set out from there.
    pub(crate) fn is_apart(&self, pose: GridPose) -> bool {
        self.core_distance(pose, 3.0 * HAIR) > 2.0 * HAIR
    }

    /// The shortest shift, of up to `furthest`, that takes the core off the obstacles.
    pub(crate) fn way_off(&self, pose: GridPose, furthest: f64) -> Option<Vector> {
        let grow = |reach: &f64| (*reach < furthest).then(|| (REACH_GROWTH * reach).min(furthest));
        std::iter::successors(Some(FIRST_REACH.min(furthest)), grow).find_map(|reach| {
            let open =
                directions(DIRECTIONS).filter(|way| self.is_apart(shifted(pose, way * reach)));
            let shifts = open.map(|way| way * self.depth_along(pose, way, reach, PRECISION));
            shifts.min_by(|a, b| a.norm().total_cmp(&b.norm()))
        })
    }

    /// How far along the unit vector `way` the core must shift to be off the obstacles, given that
    /// `enough` is. The answer is enough too, and errs by up to `precision`.
    pub(crate) fn depth_along(
        &self,
        pose: GridPose,
        way: Vector,
        enough: f64,
        precision: f64,
    ) -> f64 {
        let (mut low, mut high) = (0.0f64, enough);
        while high - low > precision {
            let middle = low.midpoint(high);
            *if self.is_apart(shifted(pose, way * middle)) { &mut high } else { &mut low } = middle;
        }
        high
    }
}
