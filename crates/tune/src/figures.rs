//! What is measured of a plan.

use clearway::{Plan, Planner, Pose, Query, Status};
use clearway_motion::wrap_angle;
use serde::Serialize;

/// Metres between the points on which curvature is measured, unless cells are larger.
const CHORD: f64 = 0.2;
/// Metres of path that share one reading of the gap.
const STRETCH: f64 = 1.0;
/// Gaps are exact up to this, and more is no safer.
const WIDEST_GAP: f64 = 1.0;

/// The figures of one plan, or their means over many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    /// Metres.
    pub length: f64,
    /// The least clearance in each metre of the path, counted up to 1 m, and averaged.
    pub clearance: f64,
    /// The root mean square of the curvature, in radians a metre.
    pub curvature: f64,
    /// Seconds of planning.
    pub time: f64,
}

impl Figures {
    pub(crate) const NAMES: [&str; 4] = ["length", "clearance", "curvature", "time"];

    /// Plans `query`, and measures the plan if it is all that was asked. The time is the best of
    /// `runs`.
    pub(crate) fn measure(planner: &Planner, query: &Query, runs: usize) -> Option<Self> {
        let solve = || planner.solve(query).ok().filter(|plan| plan.status() == Status::Ok);
        let plan = std::iter::repeat_with(solve).take(runs).flatten();
        let plan = plan.min_by_key(|plan| plan.stages().total())?;
        let chord = chord(planner);
        Some(Self {
            length: plan.length(),
            clearance: mean_gap(planner, plan.path(), plan.length(), STRETCH.max(chord))?,
            curvature: curvature(plan.path(), plan.length(), chord),
            time: plan.stages().total().as_secs_f64(),
        })
    }

    pub(crate) fn mean(all: impl ExactSizeIterator<Item = Self>) -> Self {
        let share = (all.len() as f64).recip();
        all.fold(Self::default(), |sum, one| Self {
            length: sum.length + share * one.length,
            clearance: sum.clearance + share * one.clearance,
            curvature: sum.curvature + share * one.curvature,
            time: sum.time + share * one.time,
        })
    }
}

/// Cuts `path` into equal parts about `step` long, so that no figure depends on its own spacing.
/// Each cut, and each end, is a pose and the index of the path's next one.
fn cuts(path: &[Pose], length: f64, step: f64) -> Vec<(Pose, usize)> {
    let step = length / (length / step).round().max(1.0);
    let (mut cuts, mut travelled) = (vec![(path[0], 0)], 0.0);
    for (index, pair) in path.windows(2).enumerate() {
        let (from, to) = (pair[0].position(), pair[1].position());
        let end = travelled + (to - from).norm();
        while let next = cuts.len() as f64 * step
            && next < end.min(length - 0.5 * step)
        {
            let share = (next - travelled) / (end - travelled);
            let yaw = pair[0].yaw + share * wrap_angle(pair[1].yaw - pair[0].yaw);
            cuts.push((Pose::at(from.lerp(&to, share), yaw), index + 1));
        }
        travelled = end;
    }
    cuts.push((path[path.len() - 1], path.len()));
    cuts
}

fn mean_gap(planner: &Planner, path: &[Pose], length: f64, stretch: f64) -> Option<f64> {
    let cuts = cuts(path, length, stretch);
    let gaps = cuts.array_windows().map(|&[(from, first), (to, end)]| {
        let verdict = planner.check(&[&[from], &path[first..end], &[to]].concat()).ok()?;
        Some(verdict.min_clearance.clamp(0.0, WIDEST_GAP))
    });
    Some(gaps.sum::<Option<f64>>()? / (cuts.len() - 1) as f64)
}

/// The angles between the path's chords.
fn turns(path: &[Pose], length: f64, chord: f64) -> Vec<f64> {
    let turn = |three: &[(Pose, usize); 3]| {
        let [a, b, c] = three.map(|(pose, _)| pose.position());
        (b - a).perp(&(c - b)).atan2((b - a).dot(&(c - b)))
    };
    cuts(path, length, chord).array_windows().map(turn).collect()
}

fn curvature(path: &[Pose], length: f64, chord: f64) -> f64 {
    let turns = turns(path, length, chord);
    let squares: f64 = turns.iter().map(|turn| turn * turn).sum();
    (squares * (turns.len() + 1) as f64).sqrt() / length.max(chord)
}

/// The sharpest bend of a plan, in radians a metre. It is measured on chords of 0.2 m, or of one
/// cell if that is more, so that a corner has a finite one.
pub fn peak_curvature(planner: &Planner, plan: &Plan) -> f64 {
    let chord = chord(planner);
    let turns = turns(plan.path(), plan.length(), chord);
    let sharpest = turns.iter().fold(0.0, |most: f64, turn| most.max(turn.abs()));
    sharpest * (turns.len() + 1) as f64 / plan.length().max(chord)
}

fn chord(planner: &Planner) -> f64 {
    CHORD.max(planner.map().frame().resolution())
}

#[cfg(test)]
mod tests {
    use clearway::{Map, Robot};

    use super::*;

    #[test]
    fn an_arc_has_its_curvature_at_any_spacing() {
        for count in [200, 2000] {
            let angles = (0..=count).map(|index| 3.0 * f64::from(index) / f64::from(count));
            let arc: Vec<_> =
                angles.map(|a| Pose::new(4.0 * a.cos(), 4.0 * a.sin(), 0.0)).collect();
            let measured = curvature(&arc, 12.0, CHORD);
            assert!((measured - 0.25).abs() < 0.005, "{measured}");
        }
    }

    #[test]
    fn a_run_down_a_corridor_has_its_gap_and_no_curvature() {
        let map = Map::from_costs(ndarray::Array2::zeros((20, 200)), 0.05, Pose::default());
        let planner = Planner::new(&map.unwrap(), Robot::disc(0.2).unwrap()).unwrap();
        for end in [9.0, 1.0] {
            let figures =
                Figures::measure(&planner, &Query::new((1.0, 0.5), (end, 0.5)), 1).unwrap();
            assert!((figures.length - (end - 1.0)).abs() < 0.01, "{figures:?}");
            assert!(
                (figures.clearance - 0.3).abs() < 0.03 && figures.curvature < 0.01,
                "{figures:?}"
            );
        }
    }
}
