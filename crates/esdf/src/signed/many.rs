//! Queries of the signed field at many points, with vector instructions and threads.

use clearway_map::{Point, Pose, Vector};
use clearway_motion::simd::simd_level;
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use nalgebra::Isometry2;
use rayon::prelude::*;

use super::SignedField;
use crate::field::blend;

/// Points that go through each pass together. Their loads overlap, which hides a large map's
/// cache misses.
const BLOCK: usize = 128;
/// Points given to a thread at once.
const SHARE: usize = SignedField::MOST_ON_ONE_THREAD;
/// Adding this to a whole number leaves it in the low bits. Unlike a cast, that vectorises.
const TO_BITS: f64 = (1u64 << 52) as f64;

impl SignedField {
    /// A query of more points than this runs on rayon's current pool.
    pub const MOST_ON_ONE_THREAD: usize = 1 << 15;

    /// Writes the [`distance`](Self::distance) at each world point to `out`.
    ///
    /// # Panics
    /// If the two differ in length.
    pub fn distances(&self, points: &[[f64; 2]], out: &mut [f64]) {
        in_blocks(points, out, |points, out| self.shifted(points, Vector::zeros(), out));
    }

    /// Writes the [`gradient`](Self::gradient) at each world point to `out`.
    ///
    /// # Panics
    /// If the two differ in length.
    pub fn gradients(&self, points: &[[f64; 2]], out: &mut [[f64; 2]]) {
        in_blocks(points, out, |points, out| {
            let mut around = [[0.0; BLOCK]; 4];
            let shifts = [Vector::x(), -Vector::x(), Vector::y(), -Vector::y()];
            for (values, shift) in around.iter_mut().zip(shifts) {
                self.shifted(points, 0.5 * shift, &mut values[..points.len()]);
            }
            let ([east, west, north, south], scale) = (&around, self.frame.resolution().recip());
            for (i, out) in out.iter_mut().enumerate() {
                let slope = Vector::new(east[i] - west[i], north[i] - south[i]) * scale;
                *out = self.frame.direction_to_world(slope).into();
            }
        });
    }

    /// As [`distances`](Self::distances), with points in the frame of a robot at `robot`.
    pub fn distances_around(&self, robot: Pose, points: &[[f64; 2]], out: &mut [f64]) {
        let placement = robot.isometry();
        in_blocks(points, out, |points, out| {
            self.distances(&placed(&placement, points)[..points.len()], out);
        });
    }

    /// As [`gradients`](Self::gradients), with points and gradients in the frame of a robot at
    /// `robot`.
    pub fn gradients_around(&self, robot: Pose, points: &[[f64; 2]], out: &mut [[f64; 2]]) {
        let placement = robot.isometry();
        in_blocks(points, out, |points, out| {
            self.gradients(&placed(&placement, points)[..points.len()], out);
            for gradient in out {
                *gradient = placement.inverse_transform_vector(&(*gradient).into()).into();
            }
        });
    }

    fn shifted(&self, points: &[[f64; 2]], shift: Vector, out: &mut [f64]) {
        dispatch!(simd_level(), simd => block_distances(simd, self, points, shift, out));
    }
}

/// A block of points, moved from a robot's frame to the one that it stands in.
fn placed(placement: &Isometry2<f64>, points: &[[f64; 2]]) -> [[f64; 2]; BLOCK] {
    let mut block = [[0.0; 2]; BLOCK];
    for (placed, &point) in block.iter_mut().zip(points) {
        *placed = (placement * Point::from(point)).into();
    }
    block
}

fn in_blocks<T: Send>(
    points: &[[f64; 2]],
    out: &mut [T],
    work: impl Fn(&[[f64; 2]], &mut [T]) + Sync,
) {
    assert_eq!(points.len(), out.len(), "one result a point");
    let share = |(points, out): (&[[f64; 2]], &mut [T])| {
        points.chunks(BLOCK).zip(out.chunks_mut(BLOCK)).for_each(|(points, out)| work(points, out));
    };
    if points.len() <= SHARE {
        share((points, out));
    } else {
        points.par_chunks(SHARE).zip(out.par_chunks_mut(SHARE)).for_each(share);
    }
}

/// The distances at a block of world points, each moved by `shift` in grid coordinates.
#[simd]
fn block_distances<S: Simd>(
    _: S,
    field: &SignedField,
    points: &[[f64; 2]],
    shift: Vector,
    out: &mut [f64],
) {
    let frame = field.frame;
    let (cols, rows, count) = (frame.cols() as f64, frame.rows() as f64, points.len().min(BLOCK));
    let (points, out) = (&points[..count], &mut out[..count]);
    let to_grid = |i: usize| frame.to_grid(Point::new(points[i][0], points[i][1])) + shift;
    let (mut index, mut u, mut v) = ([0; BLOCK], [0.0; BLOCK], [0.0; BLOCK]);
    let mut all_on_map = true;
    for i in 0..count {
        let grid = to_grid(i);
        let (col, row) =
            (grid.x.floor().max(0.0).min(cols - 1.0), grid.y.floor().max(0.0).min(rows - 1.0));
        (u[i], v[i]) = (grid.x - col, grid.y - row);
        index[i] = (row * (cols + 1.0) + col + TO_BITS).to_bits() as u32;
        all_on_map &= (0.0..=1.0).contains(&u[i]) & (0.0..=1.0).contains(&v[i]);
    }

    let values = field.metres.as_slice().expect("the field is contiguous");
    let (pairs, stride) = (values.len() - frame.cols() - 2, frame.cols() + 1);
    let (lower, upper) = (&values[..=pairs], &values[stride..][..=pairs]);
    let (mut south, mut north) = ([[0.0; 2]; BLOCK], [[0.0; 2]; BLOCK]);
    for i in 0..count {
        let at = index[i] as usize;
        south[i].copy_from_slice(&lower[at..at + 2]);
        north[i].copy_from_slice(&upper[at..at + 2]);
    }
    for i in 0..count {
        let corners = [south[i][0], south[i][1], north[i][0], north[i][1]].map(f64::from);
        out[i] = blend(corners, Vector::new(u[i], v[i])).0;
    }

    if !all_on_map {
        for (i, out) in out.iter_mut().enumerate().filter(|&(i, _)| !frame.covers(to_grid(i))) {
            *out = field.distance_in_grid(to_grid(i));
        }
    }
}

#[cfg(test)]
mod tests {
    use clearway_map::{Map, cost};
    use ndarray::Array2;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn many_queries_equal_single_ones_on_and_off_the_map() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (shape, yaw, count) in [((1, 1), 0.0, 5), ((30, 47), 0.0, 700), ((40, 9), 0.7, 70_001)]
        {
            let costs =
                Array2::from_shape_fn(shape, |_| cost::LETHAL * u8::from(rng.random_bool(0.1)));
            let map = Map::from_costs(costs, 0.25, Pose::new(-1.0, 2.0, yaw)).unwrap();
            let field = SignedField::new(&map, false);
            let (low, high) = map.frame().bounds();
            let mut points = vec![low.into(), high.into(), [f64::NAN, 3.0], [1e300, -1e300]];
            points.extend(
                (0..count).map(|_| {
                    [0, 1].map(|axis| rng.random_range(low[axis] - 0.1..high[axis] + 0.1))
                }),
            );
            let (mut distances, mut gradients) = (vec![0.0; points.len()], points.clone());
            field.distances(&points, &mut distances);
            field.gradients(&points, &mut gradients);
            let same = |a: f64, b: f64| a == b || (a - b).abs() < 1e-12 || a.is_nan() && b.is_nan();
            for ((point, distance), [x, y]) in points.into_iter().zip(distances).zip(gradients) {
                let gradient = field.gradient(point.into());
                assert!(same(distance, field.distance(point.into())), "at {point:?}");
                assert!(same(x, gradient.x) && same(y, gradient.y), "at {point:?}");
            }
        }
    }
}
