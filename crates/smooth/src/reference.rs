//! The input polyline, addressed by the distance along it.

use std::cell::Cell;

use clearway_map::GridPoint;

/// Where a sorted list was last looked into. Paths are walked in order, so the next place is near.
#[derive(Default)]
pub(crate) struct Bookmark(Cell<usize>);

impl Bookmark {
    /// The index of the first of `items` that lies beyond `distance`.
    #[inline]
    pub(crate) fn first_beyond<T>(
        &self,
        items: &[T],
        distance: f64,
        place: impl Fn(&T) -> f64,
    ) -> usize {
        let is_passed = |item: &T| place(item) <= distance;
        let mut index = self.0.get();
        if index > 0 && !is_passed(&items[index - 1]) {
            index = items[..index].partition_point(is_passed);
        }
        index += items[index..].iter().take_while(|item| is_passed(item)).count();
        self.0.set(index);
        index
    }
}

pub(crate) struct ReferencePath {
    pub points: Vec<GridPoint>,
    /// How far along each point lies.
    pub distances: Vec<f64>,
    bookmark: Bookmark,
}

impl ReferencePath {
    /// `points` must not be empty.
    pub(crate) fn new(points: Vec<GridPoint>) -> Self {
        let mut total = 0.0;
        let steps = points.windows(2).map(|pair| {
            total += (pair[1] - pair[0]).norm();
            total
        });
        Self {
            distances: std::iter::once(0.0).chain(steps).collect(),
            points,
            bookmark: Bookmark::default(),
        }
    }

    pub(crate) fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The index of the first point beyond `distance`.
    #[inline]
    pub(crate) fn next_index(&self, distance: f64) -> usize {
        self.bookmark.first_beyond(&self.distances, distance, |&reached| reached)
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
