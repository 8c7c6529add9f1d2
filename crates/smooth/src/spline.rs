//! A uniform cubic B-spline whose control points move sideways from a guide.

use clearway_map::{Point, Vector};

use crate::guide::Guide;

/// The most, in cells, that a chord between two samples may cut off the curve.
const SAG: f64 = 0.1;

/// The weights of the four control points of a span, at the fraction `t` of it.
#[inline]
pub(crate) fn basis(t: f64) -> [f64; 4] {
    let s = 1.0 - t;
    [s * s * s, 4.0 - t * t * (3.0 + 3.0 * s), 4.0 - s * s * (3.0 + 3.0 * t), t * t * t]
        .map(|weight| weight / 6.0)
}

#[derive(Clone, Copy)]
pub(crate) struct Control {
    pub point: Point,
    /// The unit vector along which it moves, or zero if it is fixed.
    pub sideways: Vector,
    /// How far along the guide it lies.
    pub distance: f64,
}

/// The curve runs from control 1 to the last but one. The outermost two are mirror images of their
/// neighbours' neighbours, which makes it end exactly there, and straight.
pub(crate) struct Spline {
    pub controls: Vec<Control>,
    /// The controls at which the curve must keep to the guide.
    pub pins: Vec<usize>,
}

impl Spline {
    /// Lays controls along `guide` from the first of the distances `stations` to the last, with one
    /// on each, `span(point)` apart or closer. The stations must be distinct.
    pub(crate) fn along(guide: &Guide<'_>, stations: &[f64], span: impl Fn(Point) -> f64) -> Self {
        let control =
            |distance| Control { point: guide.at(distance), sideways: Vector::zeros(), distance };
        let mut controls = Vec::with_capacity(64);
        controls.extend([control(stations[0]); 2]);
        let mut pins = Vec::new();
        for leg in stations.windows(2) {
            let (first, length) = (controls.len(), leg[1] - leg[0]);
            let mut last = controls[first - 1];
            while last.distance < leg[1] - 1e-6 * length {
                last = control(last.distance + span(last.point).min(length / 3.0));
                controls.push(last);
            }
            // Squeeze the leg so that its last control lands on the station.
            let squeeze = length / (last.distance - leg[0]);
            for placed in &mut controls[first..] {
                *placed = control(leg[0] + (placed.distance - leg[0]) * squeeze);
            }
            pins.push(controls.len() - 1);
        }
        let end = pins.pop().unwrap_or(1);
        controls[end] = control(stations[stations.len() - 1]);
        controls.push(controls[end]);
        for index in 2..end {
            let reach = if index > 2 && index + 1 < end { 2 } else { 1 };
            let unit = |from: usize, to: usize| {
                (controls[to].point - controls[from].point).try_normalize(1e-12).unwrap_or_default()
            };
            let along = (unit(index - reach, index) + unit(index, index + reach))
                .try_normalize(1e-6)
                .unwrap_or_default();
            controls[index].sideways = Vector::new(-along.y, along.x);
        }
        let mut spline = Self { controls, pins };
        spline.mirror_ends();
        spline
    }

    pub(crate) fn mirror_ends(&mut self) {
        let last = self.controls.len() - 1;
        for [outer, end, inner] in [[0, 1, 2], [last, last - 1, last - 2]] {
            let (end, inner) = (self.controls[end], self.controls[inner]);
            self.controls[outer].point = end.point + (end.point - inner.point);
            self.controls[outer].distance = 2.0 * end.distance - inner.distance;
        }
    }

    /// The point at the fraction `t` of the span that `first` is the first control of, and how it
    /// moves with each of the span's four controls.
    #[inline]
    pub(crate) fn sample(&self, first: usize, t: f64) -> (Point, [Vector; 4]) {
        let (controls, weights) = (&self.controls[first..first + 4], basis(t));
        let point = (0..4).map(|k| controls[k].point.coords * weights[k]).sum::<Vector>();
        let mut moves: [Vector; 4] = std::array::from_fn(|k| controls[k].sideways * weights[k]);
        if first == 0 {
            moves[2] -= controls[2].sideways * weights[0];
        }
        if first + 4 == self.controls.len() {
            moves[1] -= controls[1].sideways * weights[3];
        }
        (point.into(), moves)
    }

    /// Moves each control sideways by its offset, then the pinned ones to where the curve meets
    /// their old places exactly.
    pub(crate) fn shift(&mut self, offsets: &[f64]) {
        let targets: Vec<Point> = self.pins.iter().map(|&pin| self.controls[pin].point).collect();
        for (control, offset) in self.controls.iter_mut().zip(offsets) {
            control.point += control.sideways * *offset;
        }
        for (&pin, target) in self.pins.iter().zip(targets) {
            let miss = target - self.sample(pin - 1, 0.0).0;
            self.controls[pin].point += miss * 1.5;
        }
        self.mirror_ends();
    }

    /// Appends the curve, short of its last point, as points at most `spacing` apart and their
    /// distances along the guide. Calls `on_pin` with the index of each pinned point.
    pub(crate) fn trace(
        &self,
        spacing: f64,
        points: &mut Vec<Point>,
        distances: &mut Vec<f64>,
        mut on_pin: impl FnMut(usize),
    ) {
        let mut pins = self.pins.iter().peekable();
        for (first, span) in self.controls.windows(4).enumerate() {
            if pins.next_if_eq(&&(first + 1)).is_some() {
                on_pin(points.len());
            }
            let [a, b, c, d] = [0, 1, 2, 3].map(|k| span[k].point.coords);
            // The velocity stays within the hull of these three, and the acceleration of two.
            let speeds =
                [(c - a) * 0.5, c - b, (d - b) * 0.5].map(|velocity| velocity.norm_squared());
            let fastest = speeds.into_iter().fold(0.0, f64::max).sqrt();
            let (bend, last_bend) = (a - b * 2.0 + c, b - c * 2.0 + d);
            let sharpest =
                bend.perp(&(c - b)).abs().max(last_bend.perp(&(c - b)).abs()) / fastest.max(1e-12);
            let count = (fastest / spacing).max((sharpest / (8.0 * SAG)).sqrt()) as i32 + 1;

            let step = f64::from(count).recip();
            let cubic =
                [(a + b * 4.0 + c) / 6.0, (c - a) * 0.5, bend * 0.5, (last_bend - bend) / 6.0];
            let fractions = (0..count).map(|index| f64::from(index) * step);
            points.extend(
                fractions.clone().map(|t| {
                    Point::from(cubic[0] + (cubic[1] + (cubic[2] + cubic[3] * t) * t) * t)
                }),
            );
            let (from, to) = (span[1].distance, span[2].distance);
            distances.extend(fractions.map(|t| from + (to - from) * t));
        }
    }
}
