//! The input polyline, addressed by the distance along it.

use clearway_map::GridPoint;

pub(crate) struct ReferencePath {
    pub points: Vec<GridPoint>,
    /// How far along each point lies.
    pub distances: Vec<f64>,
}

impl ReferencePath {
    /// `points` must not be empty.
    pub(crate) fn new(points: Vec<GridPoint>) -> Self {
        let mut total = 0.0;
        let steps = points.windows(2).map(|pair| {
            total += (pair[1] - pair[0]).norm();
            total
        });
        Self { distances: std::iter::once(0.0).chain(steps).collect(), points }
    }

    pub(crate) fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The index of the first point beyond `distance`.
    #[inline]
    pub(crate) fn next_index(&self, distance: f64) -> usize {
        self.distances.partition_point(|&reached| reached <= distance)
    }

    /// The point at `distance`, or the nearer end.
    #[inline]
    pub(crate) fn at(&self, distance: f64) -> GridPoint {
        match self.next_index(distance) {
            0 => self.points[0],
            next if next == self.points.len() => self.points[next - 1],
            next => {
                let (from, to) = (self.distances[next - 1], self.distances[next]);
                let (a, b) = (self.points[next - 1], self.points[next]);
                a + (b - a) * ((distance - from) / (to - from))
            }
        }
    }
}
