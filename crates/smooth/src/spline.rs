//! A uniform cubic B-spline whose control points move sideways from a reference path.

use clearway_map::{GridPoint, Vector};
use clearway_motion::geometry::left_of;

use crate::reference::ReferencePath;

/// A point of the curve depends on this many controls.
pub(crate) const WIDTH: usize = 4;
/// There are at least this many spans between two stations.
const FEWEST_SPANS: f64 = 3.0;

/// The weights of the four control points of a span, at the fraction `t` of it.
#[inline]
pub(crate) fn basis(t: f64) -> [f64; 4] {
    let s = 1.0 - t;
    [s * s * s, 4.0 - t * t * (3.0 + 3.0 * s), 4.0 - s * s * (3.0 + 3.0 * t), t * t * t]
        .map(|weight| weight / 6.0)
}

#[derive(Clone, Copy)]
pub(crate) struct Control {
    pub point: GridPoint,
    /// The unit vector along which it moves, or zero if it is fixed.
    pub sideways: Vector,
    /// How far along the reference path it lies.
    pub distance: f64,
}

/// A point of the curve, and how it moves with the offset of each control of its span.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    /// The first of those controls.
    pub first: usize,
    pub point: GridPoint,
    pub moves: [Vector; WIDTH],
}

impl Sample {
    /// Where it is once the controls have moved by `offsets`.
    #[inline(always)]
    pub(crate) fn at(&self, offsets: &[f64]) -> GridPoint {
        let [a, b, c, d] =
            std::array::from_fn(|k| self.moves[k] * offsets[self.first..][..WIDTH][k]);
        self.point + ((a + b) + (c + d))
    }

    /// How fast a function of gradient `rise` changes with each of those offsets.
    #[inline(always)]
    pub(crate) fn slopes(&self, rise: Vector) -> [f64; WIDTH] {
        self.moves.map(|part| part.dot(&rise))
    }
}

/// The curve runs from control 1 to the last but one. The outermost two are mirror images of their
/// neighbours' neighbours, which makes it end exactly there, and straight.
pub(crate) struct Spline {
    pub controls: Vec<Control>,
    /// The controls at which the curve must keep to the reference path.
    pub pins: Vec<usize>,
}

impl Spline {
    /// Lays controls along `reference` from the first of the distances `stations` to the last, with one
    /// on each, `span(distance, point)` apart or closer. The stations must be distinct.
    pub(crate) fn along(
        reference: &ReferencePath,
        stations: &[f64],
        span: impl Fn(f64, GridPoint) -> f64,
    ) -> Self {
        let control = |distance| Control {
            point: reference.at(distance),
            sideways: Vector::zeros(),
            distance,
        };
        let mut controls = Vec::with_capacity(64);
        controls.extend([control(stations[0]); 2]);
        let mut pins = Vec::new();
        for leg in stations.windows(2) {
            let (first, length) = (controls.len(), leg[1] - leg[0]);
            let mut last = controls[first - 1];
            while last.distance < leg[1] - 1e-6 * length {
                last = control(
                    last.distance + span(last.distance, last.point).min(length / FEWEST_SPANS),
                );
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
            controls[index].sideways = left_of(along);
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

    /// How many spans it has. Each is known by the index of its first control.
    pub(crate) fn span_count(&self) -> usize {
        self.controls.len() + 1 - WIDTH
    }

    /// How far along the reference path a span begins, and its length there.
    #[inline]
    pub(crate) fn extent(&self, first: usize) -> (f64, f64) {
        let [from, to] = [1, 2].map(|k| self.controls[first + k].distance);
        (from, to - from)
    }

    /// The point of the curve at the fraction `t` of a span.
    #[inline]
    pub(crate) fn sample(&self, first: usize, t: f64) -> Sample {
        let (controls, weights) = (&self.controls[first..first + WIDTH], basis(t));
        let point = (0..WIDTH).map(|k| *controls[k].point * weights[k]).sum::<Vector>();
        let mut moves: [Vector; WIDTH] = std::array::from_fn(|k| controls[k].sideways * weights[k]);
        if first == 0 {
            moves[2] -= controls[2].sideways * weights[0];
        }
        if first + WIDTH == self.controls.len() {
            moves[1] -= controls[1].sideways * weights[3];
        }
        Sample { first, point: point.into(), moves }
    }

    /// The point of the curve that lies beside the reference path's at `distance`.
    #[inline]
    pub(crate) fn sample_beside(&self, distance: f64) -> Sample {
        let inner = &self.controls[2..self.controls.len() - 2];
        let first = inner.partition_point(|control| control.distance <= distance);
        let (from, length) = self.extent(first);
        self.sample(first, (distance - from) / length)
    }

    /// Moves each control sideways by its offset.
    pub(crate) fn shift(&mut self, offsets: &[f64]) {
        for (control, offset) in self.controls.iter_mut().zip(offsets) {
            control.point += control.sideways * *offset;
        }
    }

    /// Moves the pinned controls to where the curve meets `reference` exactly.
    pub(crate) fn meet_pins(&mut self, reference: &ReferencePath) {
        for &pin in &self.pins {
            let miss = reference.at(self.controls[pin].distance) - self.sample(pin - 1, 0.0).point;
            self.controls[pin].point += miss / basis(0.0)[1];
        }
        self.mirror_ends();
    }
}
