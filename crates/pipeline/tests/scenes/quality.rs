//! Measures of a path's quality that share no code with the smoother.

use clearway::{Map, Point, Pose, Vector};

use super::{distance_at, samples};

/// How many radians the line of `path` turns to the left, and to the right.
pub fn turning(path: &[Pose]) -> [f64; 2] {
    let chords = path.windows(2).map(|pair| pair[1].position() - pair[0].position());
    let chords: Vec<Vector> = chords.filter(|chord| chord.norm() > 1e-7).collect();
    let turns = chords.windows(2).map(|pair| pair[0].perp(&pair[1]).atan2(pair[0].dot(&pair[1])));
    turns.fold([0.0; 2], |[left, right], turn| [left + turn.max(0.0), right + (-turn).max(0.0)])
}

/// The first place, away from the ends, where a disc has under a quarter of the clearance that a step
/// aside would give it, up to `preferred`. Returns its clearance, and what the step gives.
pub fn graze(map: &Map, path: &[Pose], radius: f64, preferred: f64) -> Option<(Point, f64, f64)> {
    let (cell, ends) = (map.frame().resolution(), [path[0], path[path.len() - 1]]);
    let clearance = |at: Point, limit: f64| distance_at(map, at, radius + limit) - radius;
    let (step, mut last) = (0.1 * preferred, ends[0].position());
    let is_away = |at: &Point| {
        ends.iter().all(|end| (at - end.position()).norm() > (1.5 * preferred).max(cell))
    };
    let mut spaced = samples(path, 0.5 * step).filter(is_away).filter(|&at| {
        let is_next = (at - last).norm() >= step;
        last = if is_next { at } else { last };
        is_next
    });
    spaced.find_map(|at| {
        let here = Some(clearance(at, 0.26 * preferred)).filter(|&here| here < 0.25 * preferred)?;
        let rise = |by: Vector| {
            clearance(at + by * 1e-6, preferred) - clearance(at - by * 1e-6, preferred)
        };
        let away = Vector::new(rise(Vector::x()), rise(Vector::y())).try_normalize(0.0)?;
        // Only a step on which the same obstacle stays the nearest is surely a step aside.
        let steps = (1..=10).map(|count| here + step * f64::from(count));
        let gains =
            |&wanted: &f64| clearance(at + away * (wanted - here), wanted) > wanted - 0.3 * step;
        let aside = steps.take_while(gains).last()?.min(preferred);
        (here + (0.25 * cell).min(0.01) < 0.25 * aside && aside > cell.min(0.1))
            .then_some((at, here, aside))
    })
}
