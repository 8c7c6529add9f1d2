//! A sampled curve, and mending it where it is not clear.

use clearway_map::Point;

use crate::guide::Guide;

/// A smoothed path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// Its points, from exactly the input's first to exactly its last.
    pub points: Vec<Point>,
    /// Which of them are the pinned points of the input, in order.
    pub pins: Vec<usize>,
}

impl Curve {
    /// The polyline `corners` with points added to be at most `spacing` apart, and the points
    /// that the corners `pins` have become.
    pub fn subdivided(corners: &[Point], pins: &[usize], spacing: f64) -> Self {
        let mut curve = Self { points: corners[..1].to_vec(), pins: Vec::new() };
        let mut pins = pins.iter().peekable();
        for (index, &corner) in corners.iter().enumerate() {
            curve.extend_to(corner, spacing);
            while pins.next_if_eq(&&index).is_some() {
                curve.pins.push(curve.points.len() - 1);
            }
        }
        curve
    }

    fn extend_to(&mut self, to: Point, spacing: f64) {
        let from = self.points[self.points.len() - 1];
        if to != from {
            let count = ((to - from).norm() / spacing) as usize + 1;
            self.points
                .extend((1..count).map(|step| from + (to - from) * (step as f64 / count as f64)));
            self.points.push(to);
        }
    }
}

/// An optimised curve that can be drawn back, stretch by stretch, onto the guide it came from.
pub(crate) struct Draft {
    pub curve: Curve,
    /// For each point, the distance along the guide of the point that it came from.
    pub distances: Vec<f64>,
}

impl Draft {
    /// The curve with each point moved its share of `pulls` of the way to the guide, and for each
    /// point of that the index of the draft's point that it leads to.
    pub(crate) fn blended(
        &self,
        guide: &Guide<'_>,
        pulls: &[f64],
        spacing: f64,
    ) -> (Curve, Vec<usize>) {
        let mut curve = Curve { points: self.curve.points[..1].to_vec(), pins: Vec::new() };
        let mut sources = Vec::new();
        let mut pins = self.curve.pins.iter().peekable();
        for (index, &point) in self.curve.points.iter().enumerate() {
            let (pull, distance) = (pulls[index], self.distances[index]);
            if index > 0 && pull >= 1.0 && pulls[index - 1] >= 1.0 {
                // A chord between two points of the guide would cut its corners.
                for corner in
                    guide.next_index(self.distances[index - 1])..guide.next_index(distance - 1e-9)
                {
                    curve.extend_to(guide.points[corner], spacing);
                }
            }
            let is_fixed = pull == 0.0 || index == 0 || index + 1 == pulls.len();
            curve.extend_to(
                if is_fixed { point } else { point + (guide.at(distance) - point) * pull },
                spacing,
            );
            sources.resize(curve.points.len(), index);
            while pins.next_if_eq(&&index).is_some() {
                curve.pins.push(curve.points.len() - 1);
            }
        }
        (curve, sources)
    }

    /// Raises `pulls` by `more` at the points `faults`, easing off over `ramp` cells to either side.
    pub(crate) fn pull_back(&self, pulls: &mut [f64], faults: &[usize], more: f64, ramp: f64) {
        let mut raised = pulls.to_vec();
        for &fault in faults {
            let (middle, level) = (self.distances[fault], (pulls[fault] + more).min(1.0));
            let first = self.distances.partition_point(|&distance| distance < middle - ramp);
            let near =
                self.distances[first..].iter().take_while(|&&distance| distance <= middle + ramp);
            for (pull, distance) in raised[first..].iter_mut().zip(near) {
                let closeness = 1.0 - (distance - middle).abs() / ramp;
                *pull = pull.max(level * closeness * closeness * (3.0 - 2.0 * closeness));
            }
        }
        pulls.copy_from_slice(&raised);
    }
}
