//! The frame, ticks, labels and legend around a plotting area.

use crate::color::{INK, MUTED};
use crate::picture::Panel;
use crate::svg::{CENTRED, RIGHT_ALIGNED, put, text, text_width};

const FONT: f64 = 12.0;

/// One axis: its name, its length in pixels, and its labels with their shares of that length.
pub(crate) struct Axis {
    pub name: String,
    pub pixels: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// Ticks at round numbers from `low` to `high`.
    pub fn linear(name: &str, low: f64, high: f64, pixels: f64) -> Self {
        let widest = text_width(&format!("{:.0}", low.abs().max(high.abs())), FONT);
        let least_step = (high - low) / pixels * (widest + 44.0);
        let power = 10_f64.powf(least_step.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
        let step = steps.into_iter().find(|&step| step >= least_step).unwrap_or(10.0 * power);
        let decimals = (-step.log10()).ceil().max(0.0) as usize;
        let ticks = ((low / step).ceil() as i64..=(high / step).floor() as i64)
            .take(100)
            .map(|count| count as f64 * step)
            .map(|value| ((value - low) / (high - low), format!("{value:.decimals$}")))
            .collect();
        Self { name: name.to_owned(), pixels, ticks }
    }

    /// Ticks at the powers of ten from 10^`low` to 10^`high`.
    pub fn logarithmic(name: &str, low: i32, high: i32, pixels: f64) -> Self {
        let tick = |power: i32| {
            let decimals = (-power).max(0) as usize;
            let label = format!("{:.decimals$}", 10_f64.powi(power));
            (f64::from(power - low) / f64::from(high - low), label)
        };
        Self { name: name.to_owned(), pixels, ticks: (low..=high).map(tick).collect() }
    }
}

/// A legend entry: a sample drawn about the origin, up to 20 pixels wide, and what it means.
pub(crate) struct Key {
    pub sample: String,
    pub label: String,
}

/// `content`, drawn from the top left corner of the plotting area, with everything around it.
pub(crate) fn framed(title: &str, content: &str, x: &Axis, y: &Axis, legend: &[Key]) -> Panel {
    let label_width = y.ticks.iter().map(|(_, label)| text_width(label, FONT)).fold(16.0, f64::max);
    let (left, top) = (label_width + 36.0, if title.is_empty() { 8.0 } else { 28.0 });
    let (width, height) = (x.pixels, y.pixels);
    let mut svg = format!(r#"<g transform="translate({left:.0} {top})">"#);
    svg += &text(0.0, -9.0, 13.0, INK, "", title);
    put!(svg, r#"<svg width="{width:.2}" height="{height:.2}">{content}</svg>"#);

    let (mut grid, mut marks) = (String::new(), String::new());
    for (share, label) in &x.ticks {
        let at = share * width;
        put!(grid, "M{at:.1} 0V{height:.1}");
        put!(marks, "M{at:.1} {height:.1}v4");
        svg += &text(at, height + 18.0, FONT, MUTED, CENTRED, label);
    }
    for (share, label) in &y.ticks {
        let at = (1.0 - share) * height;
        put!(grid, "M0 {at:.1}H{width:.1}");
        put!(marks, "M0 {at:.1}h-4");
        svg += &text(-8.0, at + 4.0, FONT, MUTED, RIGHT_ALIGNED, label);
    }
    put!(svg, r#"<path d="{grid}" stroke="{MUTED}" stroke-opacity="0.14" fill="none"/>"#);
    put!(svg, r#"<path d="M0 0H{width:.1}V{height:.1}H0Z{marks}" stroke="{MUTED}" fill="none"/>"#);
    svg += &text(width / 2.0, height + 36.0, FONT, INK, CENTRED, &x.name);
    let upright = format!(r#"{CENTRED} transform="rotate(-90)""#);
    svg += &text(-height / 2.0, -label_width - 20.0, FONT, INK, &upright, &y.name);

    let (mut right, mut bottom) = (width.max(text_width(title, 13.0)), height + 44.0);
    let mut cursor = f64::INFINITY;
    for Key { sample, label } in legend {
        let length = 26.0 + text_width(label, FONT);
        if cursor + length > width.max(360.0) {
            (cursor, bottom) = (0.0, bottom + 20.0);
        }
        put!(
            svg,
            r#"<g transform="translate({:.1} {:.1})">{sample}</g>"#,
            cursor + 10.0,
            bottom - 8.0
        );
        svg += &text(cursor + 26.0, bottom - 4.0, FONT, INK, "", label);
        right = right.max(cursor + length);
        cursor += length + 14.0;
    }
    Panel { svg: svg + "</g>", width: left + right + 16.0, height: top + bottom + 6.0 }
}
