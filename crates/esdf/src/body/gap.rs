//! Estimates of a pose's clearance, for searches, optimisers and controllers. They prove nothing.

use clearway_map::{Point, Pose, Vector};

use super::{Body, Stance};

/// The distance from the body to an obstacle beyond the margin, and how it changes with the pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// In cells. It is negative where an obstacle's corner is within the margin or the body.
    pub distance: f64,
    /// Its gradient in x and y.
    pub by_position: Vector,
    /// Its derivative in yaw.
    pub by_yaw: f64,
}

impl Body<'_> {
    /// The least gap at `pose`, from the two fields, or `limit` with no gradient if that is less.
    pub fn gap(&self, pose: Pose, limit: f64) -> Gap {
        let (stance, mut corners) = (Stance::from(pose), Vec::new());
        self.corners_near(stance, limit, |corner, _| corners.push(corner));
        let [first, rest @ ..] = self.gaps_by_quarter(stance, &corners, limit);
        rest.into_iter().fold(first, |a, b| if b.distance < a.distance { b } else { a })
    }

    /// Calls `visit` with each convex corner of the obstacles whose gap is under `limit`, and that
    /// gap.
    #[inline]
    pub fn corners_near(&self, stance: Stance, limit: f64, mut visit: impl FnMut(Point, f64)) {
        let hub = self.shape.hub;
        let (middle, reach) = (stance.to_grid(hub.centre), hub.radius + self.margin + limit);
        if self.room_at(middle) >= reach {
            return;
        }
        self.world.field().visit_corners_near(&[middle], reach, |corner| {
            let (point, (low, high)) = (stance.to_body(corner), self.shape.bounds);
            if (point - high).sup(&(low - point)).max() < self.margin + limit {
                let gap = self.shape.field.distance(point) - self.margin;
                if gap < limit {
                    visit(corner, gap);
                }
            }
        });
    }

    /// Which quarter of the body, from 0 to 3, a point of the robot's frame lies in or beside.
    #[inline]
    pub fn quarter(&self, point: Point) -> usize {
        let middle = self.shape.hub.centre;
        usize::from(point.x > middle.x) + 2 * usize::from(point.y > middle.y)
    }

    /// As [`gap`](Self::gap) for each quarter of the body, so that an optimiser feels both sides of
    /// a door at once. Of the obstacles' corners only `corners` are looked at.
    #[inline]
    pub fn gaps_by_quarter(&self, stance: Stance, corners: &[Point], limit: f64) -> [Gap; 4] {
        let mut gaps = [Gap { distance: limit, by_position: Vector::zeros(), by_yaw: 0.0 }; 4];
        let hub = self.shape.hub;
        if corners.is_empty()
            && self.room_at(stance.to_grid(hub.centre)) >= hub.radius + self.margin + limit
        {
            return gaps;
        }
        for &tip in &self.shape.tips {
            let arm = stance.turn(tip.coords);
            let (distance, rise) = self.world.field().interpolate(stance.position + arm);
            let (gap, distance) = (&mut gaps[self.quarter(tip)], distance - self.margin);
            if distance < gap.distance {
                *gap = Gap { distance, by_position: rise, by_yaw: arm.perp(&rise) };
            }
        }
        for &corner in corners {
            let point = stance.to_body(corner);
            let (distance, rise) = self.shape.field.interpolate(point);
            let (gap, distance) = (&mut gaps[self.quarter(point)], distance - self.margin);
            if distance < gap.distance {
                let by_position = -stance.turn(rise);
                *gap = Gap { distance, by_position, by_yaw: rise.perp(&point.coords) };
            }
        }
        gaps
    }

    /// The gap of a few circles within the body, which takes a few reads of the world's field. The
    /// true gap is at most 0.72 cell more, unless this is past the field's reach.
    #[inline]
    pub fn rough_gap(&self, stance: Stance) -> f64 {
        let field = self.world.field();
        let ((rows, cols), reach) = (field.squared().dim(), field.reach() as f32);
        let values = field.squared().as_slice().expect("the field is contiguous");
        // In fixed point the lanes round with a shift, and stay exact on the widest map.
        let [x, y] = [stance.position.x, stance.position.y].map(|v| ((v + 0.5) * 256.0) as i32);
        let [cos, sin] = [stance.forward.x, stance.forward.y].map(|v| 256.0 * v as f32);
        let mut least = reach + self.margin as f32;
        for &[ahead, left, radius] in &self.shape.probes {
            let col = x.wrapping_add((cos * ahead - sin * left) as i32) >> 8;
            let row = y.wrapping_add((sin * ahead + cos * left) as i32) >> 8;
            let on_map = (col as usize) < cols && (row as usize) < rows;
            let squared = if on_map { values[row as usize * cols + col as usize] } else { 0 };
            let distance = f32::from(squared).sqrt();
            least = if distance < reach && distance - radius < least {
                distance - radius
            } else {
                least
            };
        }
        f64::from(least) - self.margin
    }
}
