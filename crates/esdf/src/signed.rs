//! The exact signed distance field, in metres.

mod many;

use clearway_map::{Frame, Map, Point, Pose, Vector};
use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;
use ndarray::parallel::prelude::*;
use ndarray::{Array2, Axis};

use crate::field::bilinear;
use crate::{Obstacles, simd_level};

const LANES: usize = 16;

/// The distance to the nearest obstacle, negative inside obstacles and off the map, with no cap.
///
/// It is exact at cell corners and bilinear between them, where it can overstate by 0.15 cell; so
/// it serves optimisers and controllers, and [`Disc`](crate::Disc) serves proofs.
///
/// ```
/// use clearway_map::{Map, Point, Pose};
///
/// let map = Map::from_costs(ndarray::Array2::zeros((100, 100)), 0.1, Pose::default())?;
/// let field = clearway_esdf::SignedField::new(&map, false);
/// assert!((field.distance(Point::new(2.0, 5.0)) - 2.0).abs() < 1e-6);
/// assert!((field.gradient(Point::new(2.0, 5.0)).x - 1.0).abs() < 1e-6);
/// # Ok::<(), clearway_map::MapError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SignedField {
    frame: Frame,
    metres: Array2<f32>,
}

impl SignedField {
    /// The field of `map`. Unknown cells are obstacles unless `allow_unknown`.
    pub fn new(map: &Map, allow_unknown: bool) -> Self {
        let frame = *map.frame();
        let obstacles = Obstacles::of(map, allow_unknown);
        let mut metres = Array2::zeros((frame.rows() + 1, frame.cols() + 1));
        dispatch!(simd_level(), simd => sweep_columns(simd, &obstacles, &mut metres));
        let scale = frame.resolution() as f32;
        metres.axis_iter_mut(Axis(0)).into_par_iter().for_each_init(
            Envelope::default,
            |envelope, row| {
                let row = row.into_slice().expect("rows are contiguous");
                dispatch!(simd_level(), simd => sweep_row(simd, envelope, row, scale));
            },
        );
        Self { frame, metres }
    }

    /// The map's frame.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The distances at cell corners, indexed `[row, col]`: one more each way than there are cells.
    pub fn corner_values(&self) -> &Array2<f32> {
        &self.metres
    }

    /// The distance at a world point.
    #[inline]
    pub fn distance(&self, world: Point) -> f64 {
        self.distance_in_grid(self.frame.to_grid(world))
    }

    #[inline]
    fn distance_in_grid(&self, grid: Point) -> f64 {
        let value = bilinear(&self.metres, grid).0;
        if self.frame.covers(grid) {
            return value;
        }
        let size = Point::new(self.frame.cols() as f64, self.frame.rows() as f64);
        value - (grid - grid.sup(&Point::origin()).inf(&size)).norm() * self.frame.resolution()
    }

    /// The gradient at a world point along the world's axes, by central differences over one cell.
    #[inline]
    pub fn gradient(&self, world: Point) -> Vector {
        let grid = self.frame.to_grid(world);
        let change =
            |half: Vector| self.distance_in_grid(grid + half) - self.distance_in_grid(grid - half);
        let slope = Vector::new(change(Vector::new(0.5, 0.0)), change(Vector::new(0.0, 0.5)));
        self.frame.direction_to_world(slope / self.frame.resolution())
    }

    /// The distance and the gradient at `point`, both given in the frame of a robot at `robot`.
    pub fn in_robot_frame(&self, robot: Pose, point: Point) -> (f64, Vector) {
        let (sin, cos) = robot.yaw.sin_cos();
        let (forward, left) = (Vector::new(cos, sin), Vector::new(-sin, cos));
        let world = robot.position() + forward * point.x + left * point.y;
        let gradient = self.gradient(world);
        (self.distance(world), Vector::new(gradient.dot(&forward), gradient.dot(&left)))
    }
}

/// Sets each corner to its distance along its column from the outline of the obstacles, negative
/// inside them. One transform of the outline then serves both sides.
#[simd]
fn sweep_columns<S: Simd>(simd: S, obstacles: &Obstacles, out: &mut Array2<f32>) {
    let (rows, cols) = out.dim();
    let values = out.as_slice_mut().expect("a new array is contiguous");
    let far = (rows + cols) as f32;
    let mut running = vec![far; cols.next_multiple_of(64)];
    for (row, values) in values.chunks_exact_mut(cols).enumerate() {
        for (index, chunk) in running.chunks_exact_mut(64).enumerate() {
            let [sw, se, nw, ne] = obstacles.around_corners(index * 64, row);
            let (touched, inside) = (sw | se | nw | ne, sw & se & nw & ne);
            for (part, lanes) in chunk.chunks_exact_mut(LANES).enumerate() {
                let mask =
                    |bits: u64| mask32x16::from_bitmask(simd, bits >> (part * LANES) & 0xffff);
                let further = (f32x16::from_slice(simd, lanes).abs() + 1.0).min(far);
                let on_touched = mask(inside).select(-further, f32x16::splat(simd, 0.0));
                mask(touched).select(on_touched, further).store_slice(lanes);
            }
        }
        values.copy_from_slice(&running[..cols]);
    }
    running.fill(far);
    for values in values.chunks_exact_mut(cols).rev() {
        for (value, above) in values.iter_mut().zip(&mut running) {
            *above = if value.abs() < *above + 1.0 { value.abs() } else { *above + 1.0 };
            *value = above.copysign(*value);
        }
    }
}

/// The lower envelope of one row's parabolas (Felzenszwalb and Huttenlocher, 2012).
#[derive(Default)]
struct Envelope {
    /// Each parabola's column, and its height at column 0.
    parabolas: Vec<(i64, i64)>,
    squared: Vec<f32>,
}

#[simd]
fn sweep_row<S: Simd>(_: S, envelope: &mut Envelope, row: &mut [f32], scale: f32) {
    let Envelope { parabolas, squared } = envelope;
    parabolas.clear();
    for (col, rise) in row.iter().enumerate() {
        let (col, rise) = (col as i64, i64::from(*rise as i32));
        let height = col * col + rise * rise;
        while let [.., (first, first_height), (second, second_height)] = parabolas[..]
            && (second_height - first_height) * (col - second)
                >= (height - second_height) * (second - first)
        {
            parabolas.pop();
        }
        parabolas.push((col, height));
    }

    squared.clear();
    let mut lowest = 0;
    squared.extend((0..row.len() as i64).map(|col| {
        let at = |(apex, height): (i64, i64)| height + col * (col - 2 * apex);
        while parabolas.get(lowest + 1).is_some_and(|&next| at(next) <= at(parabolas[lowest])) {
            lowest += 1;
        }
        at(parabolas[lowest]) as f32
    }));
    for (value, squared) in row.iter_mut().zip(squared) {
        *value = (squared.sqrt() * scale).copysign(*value);
    }
}
