//! Lowering the cost of a route by local moves, under any metric.

use clearway_map::GridPoint;
use clearway_motion::geometry::left_of;

use crate::Metric;

/// Moves of these many cells are tried in turn.
const STEPS: [f64; 6] = [8.0, 4.0, 4.0, 2.0, 1.0, 0.5];
/// What an extra corner must save, in cells.
const CORNER_COST: f64 = 0.1;

impl Metric<'_> {
    /// Drops each corner of a clear polyline that can be bypassed at no higher cost, and returns how
    /// many lines of sight it checked. Once `stop` says so, the rest is left as it is.
    pub fn shortcut(&self, points: &mut Vec<GridPoint>, stop: &dyn Fn() -> bool) -> u64 {
        let mut checks = 0;
        let mut sight = |a, b| {
            checks += 1;
            self.sight(a, b)
        };
        let Some(&goal) = points.last().filter(|_| points.len() > 2) else { return 0 };
        let mut kept = 0;
        let mut so_far = None;
        for index in 1..points.len() - 1 {
            let (anchor, corner, next) = (points[kept], points[index], points[index + 1]);
            let straight = if index % 16 == 0 && stop() {
                points.drain(kept + 1..index);
                return checks;
            } else {
                sight(anchor, next)
            };
            so_far = straight.filter(|&straight| {
                self.is_length() || {
                    let legs = so_far.or_else(|| sight(anchor, corner)).zip(sight(corner, next));
                    let length = (corner - anchor).norm() + (next - corner).norm();
                    legs.map(|(first, second)| first + second).is_none_or(|bent| {
                        straight <= bent + CORNER_COST + self.sampling_error(bent - length)
                    })
                }
            });
            if so_far.is_none() {
                kept += 1;
                points[kept] = corner;
            }
        }
        points.truncate(kept + 1);
        points.push(goal);
        checks
    }

    /// Moves, cuts and drops the corners of a clear polyline while that lowers its cost. Unlike
    /// [`pull_taut`](Self::pull_taut) it keeps off risk and soft costs.
    pub fn relax(&self, points: &mut Vec<GridPoint>, stop: &dyn Fn() -> bool) {
        for step in STEPS {
            self.shortcut(points, stop);
            let mut index = 1;
            while index + 1 < points.len() {
                if stop() {
                    return;
                }
                let [before, corner, after] = [index - 1, index, index + 1].map(|at| points[at]);
                let better = self.improve_corner([before, corner, after], step);
                index += better.len();
                points.splice(index - better.len()..=index - better.len(), better);
            }
        }
    }

    /// The one or two corners that best replace `corner`.
    fn improve_corner(&self, [before, corner, after]: [GridPoint; 3], step: f64) -> Vec<GridPoint> {
        let unit = |to: GridPoint| (to - corner).try_normalize(1e-9).unwrap_or_default();
        let (back, ahead) = (unit(before), unit(after));
        let cost = |corners: &[GridPoint]| {
            corners.iter().all(|&point| self.guarded.point_is_clear(point)).then_some(())?;
            let ends =
                self.sight(before, corners[0])? + self.sight(corners[corners.len() - 1], after)?;
            Some(ends + self.polyline_cost(corners)? + CORNER_COST * corners.len() as f64)
        };
        let mut best = (cost(&[corner]).unwrap_or(f64::INFINITY), vec![corner]);
        let mut improves = |corners: &[GridPoint]| {
            let lower = cost(corners).filter(|&cost| cost < best.0 - 1e-3);
            lower.map(|cost| best = (cost, corners.to_vec())).is_some()
        };

        let along = (ahead - back).try_normalize(1e-9).unwrap_or(ahead);
        let sideways = left_of(along);
        let mut moved = corner;
        for direction in [sideways * step, along * 2.0 * step] {
            for sign in [1.0, -1.0] {
                let from = moved;
                for _ in 0..4 {
                    if !improves(&[moved + direction * sign]) {
                        break;
                    }
                    moved += direction * sign;
                }
                if moved != from {
                    break;
                }
            }
        }
        let cut = |to: GridPoint| {
            moved + (to - moved).cap_magnitude((6.0 * step).min(0.4 * (to - moved).norm()))
        };
        improves(&[cut(before), cut(after)]);
        best.1
    }
}
