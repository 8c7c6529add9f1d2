//! Estimates of a pose's clearance, for searches and optimisers. They prove nothing. All are in
//! cells beyond the margin, and negative within it.

use std::array::from_fn;

use clearway_map::{GridIsometry, GridPoint, GridPose, Point, Vector};

use crate::Validator;
use crate::disc::SNAP;
use crate::footprint::LANES;

/// A clearance, and how it changes with the pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The clearance.
    pub clearance: f64,
    /// Its gradient in x and y.
    pub by_position: Vector,
    /// Its derivative in yaw.
    pub by_yaw: f64,
}

/// Whether a [rough clearance](Validator::rough_clearance) is so low that the pose surely collides.
#[inline]
pub fn shows_collision(rough_clearance: f64) -> bool {
    rough_clearance < -SNAP
}

impl Validator<'_> {
    /// The least clearance at `at`, from the world's field and the body's, or `limit` with no
    /// gradient if that is less.
    pub fn estimate(&self, at: &GridIsometry, limit: f64) -> Estimate {
        let mut corners = Vec::new();
        self.corners_near(at, limit, |corner, _| corners.push(corner));
        let [first, rest @ ..] = self.estimates_by_quarter(at, &corners, limit);
        rest.into_iter().fold(first, |a, b| if b.clearance < a.clearance { b } else { a })
    }

    /// Calls `visit` with each convex corner of the obstacles whose clearance from a polygon is under
    /// `limit`, and that clearance.
    #[inline]
    pub fn corners_near(
        &self,
        at: &GridIsometry,
        limit: f64,
        mut visit: impl FnMut(GridPoint, f64),
    ) {
        let (enclosing, field) = (self.footprint.enclosing, self.world.field());
        let (middle, reach) =
            (at.to_grid(enclosing.centre), enclosing.radius + self.padding + limit);
        let Some(polygon) = &self.footprint.polygon else { return };
        if field.lower_bound(middle) >= reach {
            return;
        }
        field.visit_corners_near(&[middle], reach, |corner| {
            let (point, (low, high)) = (at.to_body(corner), polygon.bounds);
            if (point - high).sup(&(low - point)).max() < self.padding + limit {
                let clearance = polygon.field.distance(point) - self.padding;
                if clearance < limit {
                    visit(corner, clearance);
                }
            }
        });
    }

    /// Which quarter of the body, from 0 to 3, a point of the robot's frame lies in or beside.
    #[inline]
    pub fn quarter(&self, point: Point) -> usize {
        let middle = self.footprint.enclosing.centre;
        usize::from(point.x > middle.x) + 2 * usize::from(point.y > middle.y)
    }

    /// As [`estimate`](Self::estimate) for each quarter of the body, so that an optimiser feels both
    /// sides of a door at once. Of the obstacles' corners only `corners` are looked at.
    #[inline]
    pub fn estimates_by_quarter(
        &self,
        at: &GridIsometry,
        corners: &[GridPoint],
        limit: f64,
    ) -> [Estimate; 4] {
        let mut least =
            [Estimate { clearance: limit, by_position: Vector::zeros(), by_yaw: 0.0 }; 4];
        let (enclosing, field) = (self.footprint.enclosing, self.world.field());
        let reach = enclosing.radius + self.padding + limit;
        if corners.is_empty() && field.lower_bound(at.to_grid(enclosing.centre)) >= reach {
            return least;
        }
        for &vertex in &self.footprint.vertices {
            let arm = at.rotation() * vertex.coords;
            let (distance, rise) = field.interpolate(at.position() + arm);
            let (known, clearance) = (&mut least[self.quarter(vertex)], distance - self.padding);
            if clearance < known.clearance {
                *known = Estimate { clearance, by_position: rise, by_yaw: arm.perp(&rise) };
            }
        }
        let Some(polygon) = &self.footprint.polygon else { return least };
        for &corner in corners {
            let point = at.to_body(corner);
            let (distance, rise) = polygon.field.interpolate(point);
            let (known, clearance) = (&mut least[self.quarter(point)], distance - self.padding);
            if clearance < known.clearance {
                let by_position = -(at.rotation() * rise);
                *known = Estimate { clearance, by_position, by_yaw: rise.perp(&point.coords) };
            }
        }
        least
    }

    /// The clearance of a few circles within the body, which takes a few reads of the world's field.
    /// The true clearance is at most 0.72 cell more, unless this is past the field's reach.
    #[inline]
    #[expect(clippy::needless_bitwise_bool, reason = "the lazy operators would branch")]
    pub fn rough_clearance(&self, at: &GridIsometry) -> f64 {
        let field = self.world.field();
        let (cols, reach) = (field.squared().ncols(), field.reach() as f32);
        let values = field.squared().as_slice().expect("the field is contiguous");
        // In fixed point the lanes round with a shift, and stay exact on the widest map.
        let [x, y] = [at.position().x, at.position().y].map(|v| ((v + 0.5) * 256.0) as i32);
        let [cos, sin] = [at.forward().x, at.forward().y].map(|v| 256.0 * v as f32);
        let mut least = [reach + self.padding as f32; LANES];
        for [ahead, left, radius] in &self.footprint.probes {
            let col: [i32; LANES] =
                from_fn(|k| x.wrapping_add(rounded(cos * ahead[k] - sin * left[k])) >> 8);
            let row: [i32; LANES] =
                from_fn(|k| y.wrapping_add(rounded(sin * ahead[k] + cos * left[k])) >> 8);
            let squared: [f32; LANES] = from_fn(|k| {
                let index = if (col[k] as usize) < cols {
                    (row[k] as usize).wrapping_mul(cols).wrapping_add(col[k] as usize)
                } else {
                    usize::MAX
                };
                values.get(index).map_or(0.0, |&squared| squared.into())
            });
            least = from_fn(|k| {
                let distance = squared[k].sqrt();
                if (distance < reach) & (distance - radius[k] < least[k]) {
                    distance - radius[k]
                } else {
                    least[k]
                }
            });
        }
        f64::from(least.into_iter().fold(f32::MAX, |a, b| if b < a { b } else { a })) - self.padding
    }

    /// The rough clearance as a distance from the core, with no trigonometry for a disc.
    #[inline]
    pub(crate) fn probed_distance(&self, pose: GridPose) -> f64 {
        if self.footprint.is_disc() {
            f64::from(self.world.field().nearest_corner(pose.position).1).sqrt()
        } else {
            self.rough_clearance(&pose.isometry()) + self.padding
        }
    }
}

/// The nearest whole number. Unlike a cast, this vectorises; it is right within ±2²².
#[inline(always)]
fn rounded(value: f32) -> i32 {
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    (value + ROUNDER).to_bits().cast_signed().wrapping_sub(ROUNDER.to_bits().cast_signed())
}
