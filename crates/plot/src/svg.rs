//! Writing SVG elements.

use std::fmt::{self, Display};

use crate::color::Color;

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($svg:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $svg, format_args!($($format)*));
    }};
}
pub(crate) use put;

/// How a line is drawn. It displays as SVG attributes.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    color: Color,
    width: f64,
    dashed: bool,
    opacity: f64,
    fill_opacity: f64,
}

impl Pen {
    /// An unbroken line, `width` pixels wide.
    pub const fn solid(color: Color, width: f64) -> Self {
        Self { color, width, dashed: false, opacity: 1.0, fill_opacity: 0.0 }
    }

    /// The same, dashed.
    pub const fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// The same, with an opacity from 0 to 1.
    pub const fn faded(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    /// The same, filling closed shapes with its colour at an opacity from 0 to 1.
    pub const fn filled(self, fill_opacity: f64) -> Self {
        Self { fill_opacity, ..self }
    }
}

impl Display for Pen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { color, width, opacity, fill_opacity, .. } = *self;
        write!(f, r#"stroke="{color}" stroke-width="{width:.2}" stroke-opacity="{opacity}""#)?;
        if self.dashed {
            write!(f, r#" stroke-dasharray="{:.1} {:.1}""#, width * 3.0, width * 2.5)?;
        }
        if fill_opacity > 0.0 {
            write!(f, r#" fill="{color}" fill-opacity="{fill_opacity}""#)
        } else {
            f.write_str(r#" fill="none""#)
        }
    }
}

/// `text` made safe to stand in an SVG element or attribute, where it stays text.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            // XML has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => safe.push(' '),
            _ => safe.push(letter),
        }
    }
    safe
}

/// A line of text whose baseline passes through (`x`, `y`).
pub(crate) fn text(x: f64, y: f64, size: f64, color: Color, extra: &str, words: &str) -> String {
    let words = escape(words);
    format!(
        r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{color}" {extra}>{words}</text>"#
    )
}

pub(crate) const CENTRED: &str = r#"text-anchor="middle""#;
pub(crate) const RIGHT_ALIGNED: &str = r#"text-anchor="end""#;

/// About how many pixels `words` take, since a viewer may use another font.
pub(crate) fn text_width(words: &str, size: f64) -> f64 {
    let share = |letter| match letter {
        'f' | 'i' | 'j' | 'l' | 'r' | 't' | ' ' | '.' | ',' | ':' | ';' | '-' => 0.36,
        'm' | 'w' => 0.92,
        _ => 0.64,
    };
    words.chars().map(share).sum::<f64>() * size
}

/// A dot with a white rim, which shows on any background.
pub(crate) fn dot(x: f64, y: f64, radius: f64, color: Color) -> String {
    format!(
        r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius}" fill="{color}" stroke="white" stroke-width="1.5"/>"#
    )
}
