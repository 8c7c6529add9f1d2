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
            if (corner - middle).norm_squared() < reach * reach {
                let gap = self.shape.field.distance(stance.to_body(corner)) - self.margin;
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
    /// true gap is at most 0.71 cell more, unless this is past the field's reach.
    #[inline]
    pub fn rough_gap(&self, stance: Stance) -> f64 {
        let field = self.world.field();
        let gaps = self.shape.probes.iter().map(|probe| {
            let squared = f32::from(field.nearest_corner(stance.to_grid(probe.centre)).1);
            f64::from(squared.sqrt()) - probe.radius.min(field.reach())
        });
        gaps.fold(f64::INFINITY, |least, gap| if gap < least { gap } else { least }) - self.margin
    }
}
