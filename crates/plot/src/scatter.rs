//! A chart of time against length.

use std::collections::HashSet;

use crate::axes::{Axis, Key, framed};
use crate::color::Color;
use crate::picture::Panel;
use crate::svg::{dot, put};

/// One colour of dots.
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// Its colour.
    pub color: Color,
    /// Each dot's x and y. Those whose y is not positive are left out.
    pub points: Vec<[f64; 2]>,
}

/// Dots on a linear x axis and a logarithmic y axis.
pub struct Scatter<'a> {
    /// The line above it.
    pub title: &'a str,
    /// The name of the x axis.
    pub x_name: &'a str,
    /// The name of the y axis.
    pub y_name: &'a str,
    /// The dots.
    pub series: &'a [Series],
}

impl Scatter<'_> {
    /// Draws it with a plotting area of `width` by `height` pixels.
    pub fn panel(&self, width: f64, height: f64) -> Panel {
        let shown = |series: &Series| -> Vec<[f64; 2]> {
            let logarithms = series.points.iter().map(|&[x, y]| [x, y.log10()]);
            logarithms.filter(|[x, y]| x.is_finite() && y.is_finite()).collect()
        };
        let points: Vec<_> = self.series.iter().map(shown).collect();
        let range = |axis: usize| {
            let values = points.iter().flatten().map(|point| point[axis]);
            values.map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
        };
        let (left, right) = (range(0).0.min(0.0), (range(0).1 * 1.04).max(1e-3));
        let (bottom, top) = (range(1).0.floor(), range(1).1.floor() + 1.0);

        let mut svg = String::new();
        for (series, points) in self.series.iter().zip(&points) {
            let mut drawn = HashSet::new();
            put!(svg, r#"<g fill="{}" fill-opacity="0.65">"#, series.color);
            for [x, y] in points {
                let x = (x - left) / (right - left) * width;
                let y = (top - y) / (top - bottom) * height;
                // One dot to a square of two pixels bounds the file, however many there are.
                if drawn.insert((x as i32 / 2, y as i32 / 2)) {
                    put!(svg, r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.4"/>"#);
                }
            }
            svg += "</g>";
        }
        let key = |series: &Series| Key {
            sample: dot(0.0, 0.0, 5.5, series.color),
            label: series.name.clone(),
        };
        let x = Axis::linear(self.x_name, left, right, width);
        let y = Axis::logarithmic(self.y_name, bottom as i32, top as i32, height);
        framed(self.title, &svg, &x, &y, &self.series.iter().map(key).collect::<Vec<_>>())
    }
}
