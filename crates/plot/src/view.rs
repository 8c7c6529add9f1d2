//! Which part of the world a picture shows.

use clearway_map::{Frame, GridPoint, Map, Point, Vector, Window, cost};

/// A rectangle of the world, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Its least x and y.
    pub low: Point,
    /// Its greatest x and y.
    pub high: Point,
}

impl View {
    /// All that the map knows, without the unexplored border that SLAM leaves.
    pub fn known(map: &Map) -> Self {
        let (frame, costs) = (map.frame(), map.costs());
        let mut least_by_col = vec![cost::UNKNOWN; frame.cols()];
        let mut least_by_row = Vec::with_capacity(frame.rows());
        for row in costs.rows() {
            let row = row.as_slice().unwrap_or_default();
            least_by_col.iter_mut().zip(row).for_each(|(least, &cell)| *least = cell.min(*least));
            least_by_row.push(row.iter().copied().fold(cost::UNKNOWN, u8::min));
        }
        let span = |least: &[u8]| {
            let known = |&cell: &u8| cell != cost::UNKNOWN;
            let end = least.iter().rposition(known).map_or(least.len(), |last| last + 1);
            least.iter().position(known).unwrap_or(0)..end
        };
        let known = Window { cols: span(&least_by_col), rows: span(&least_by_row) };
        let border = known.cols.len().max(known.rows.len()) / 50;
        let Window { cols, rows } = known.grown(border, frame.cols(), frame.rows());
        let corner =
            |col: usize, row: usize| frame.to_world(GridPoint::new(col as f64, row as f64));
        let first = corner(cols.start, rows.start);
        Self { low: first, high: first }.including([
            corner(cols.end, rows.start),
            corner(cols.start, rows.end),
            corner(cols.end, rows.end),
        ])
    }

    /// The known map and `points`, or only their surroundings if they would be lost in it.
    pub fn around(map: &Map, points: impl IntoIterator<Item = Point>) -> Self {
        let known = Self::known(map);
        // A point far off the map would shrink the map to nothing.
        let (low, high) = map.frame().bounds();
        let near = Self { low, high }.grown((high - low).max());
        let mut points = points.into_iter().filter(|&p| near.low <= p && p <= near.high);
        let Some(first) = points.next() else { return known };
        let tight = Self { low: first, high: first }.including(points);
        let padding = (tight.size().max() * 0.3).max(100.0 * map.frame().resolution());
        let close = tight.grown(padding);
        let shown = if close.size().max() < known.size().max() / 3.0 {
            Self { low: close.low.sup(&known.low), high: close.high.inf(&known.high) }
        } else {
            known
        };
        let inside = known.low <= tight.low && tight.high <= known.high;
        let needed = if inside { tight } else { tight.grown(shown.size().max() / 20.0) };
        shown.including([needed.low, needed.high])
    }

    /// Its width and height.
    pub fn size(&self) -> Vector {
        self.high - self.low
    }

    fn including(self, points: impl IntoIterator<Item = Point>) -> Self {
        points
            .into_iter()
            .fold(self, |view, p| Self { low: view.low.inf(&p), high: view.high.sup(&p) })
    }

    fn grown(self, by: f64) -> Self {
        Self { low: self.low - Vector::repeat(by), high: self.high + Vector::repeat(by) }
    }

    /// Widened about its middle until neither side is under a fifth of the other.
    pub(crate) fn not_too_thin(self) -> Self {
        let size = self.size();
        let extra = (size.sup(&Vector::repeat((size.max() / 5.0).max(1e-4))) - size) / 2.0;
        Self { low: self.low - extra, high: self.high + extra }
    }

    /// The cells of `frame` that can be seen.
    pub(crate) fn window(&self, frame: &Frame) -> Window {
        let Self { low, high } = *self;
        let first = frame.to_grid(low);
        let others = [high, Point::new(low.x, high.y), Point::new(high.x, low.y)];
        let corners = others.map(|corner| frame.to_grid(corner));
        let (low, high) =
            corners.iter().fold((first, first), |(low, high), at| (low.inf(at), high.sup(at)));
        let span = |low: f64, high: f64, count: usize| {
            (low as usize).min(count)..(high.ceil() as usize).min(count)
        };
        Window { cols: span(low.x, high.x, frame.cols()), rows: span(low.y, high.y, frame.rows()) }
    }
}
