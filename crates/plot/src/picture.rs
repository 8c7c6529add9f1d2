//! Panels laid out under a title, and their encoding.

use std::path::{Path, PathBuf};

use clearway_map::text::has_extension;
use resvg::{tiny_skia, usvg};

use crate::color::{INK, MUTED};
use crate::svg::{escape, put, text, text_width};

/// A PNG's pixels to each of the SVG's.
pub(crate) const PNG_SCALE: f64 = 1.5;
const MARGIN: f64 = 14.0;

/// A picture that cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlotError {
    /// A file's name does not say which format to write.
    #[error("{}: a picture's name must end in .png or .svg", .0.display())]
    Extension(PathBuf),
    /// Drawing or encoding failed.
    #[error("the picture could not be drawn: {0}")]
    Render(String),
}

/// How a picture is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Pixels.
    Png,
    /// Vectors, with the map embedded.
    Svg,
}

impl Format {
    /// The format that a file's name asks for.
    ///
    /// # Errors
    /// If it ends in neither `.png` nor `.svg`.
    pub fn of(path: &Path) -> Result<Self, PlotError> {
        [("png", Self::Png), ("svg", Self::Svg)]
            .into_iter()
            .find_map(|(end, format)| has_extension(path, &[end]).then_some(format))
            .ok_or_else(|| PlotError::Extension(path.to_owned()))
    }
}

/// One finished map or chart.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(crate) svg: String,
    pub(crate) width: f64,
    pub(crate) height: f64,
}

/// A finished picture.
#[derive(Clone, Debug)]
pub struct Picture {
    svg: String,
}

impl Picture {
    /// `panels` in rows of `columns`, under a title and a caption.
    pub fn new(title: &str, caption: &str, panels: &[Panel], columns: usize) -> Self {
        let column_width = panels.iter().map(|panel| panel.width).fold(0.0, f64::max);
        let panels_width = column_width * columns.min(panels.len()) as f64;
        let width = panels_width.max(text_width(title, 18.0).clamp(440.0, 1200.0));
        let mut body = text(MARGIN, 28.0, 17.0, INK, "", title);
        let mut top = 34.0;
        for line in wrapped(caption, width - MARGIN) {
            top += 18.0;
            body += &text(MARGIN, top - 3.0, 13.0, MUTED, "", &line);
        }
        top += 6.0;
        for row in panels.chunks(columns.max(1)) {
            for (column, panel) in row.iter().enumerate() {
                let left = (MARGIN / 2.0 + column as f64 * column_width).round();
                put!(body, r#"<g transform="translate({left} {top:.0})">{}</g>"#, panel.svg);
            }
            top += row.iter().map(|panel| panel.height).fold(0.0, f64::max);
        }
        let (width, height) = ((width + MARGIN).ceil(), (top + MARGIN / 2.0).ceil());
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif" stroke-linejoin="round" stroke-linecap="round"><title>{}</title><rect width="100%" height="100%" fill="white"/>{body}</svg>"#,
            escape(title)
        );
        Self { svg: svg + "\n" }
    }

    /// As an SVG document.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// As a PNG file.
    ///
    /// # Errors
    /// If elements given to [`Canvas::raw_svg`](crate::Canvas::raw_svg) are malformed.
    pub fn png(&self) -> Result<Vec<u8>, PlotError> {
        let (width, height, rgba) = self.rgba(PNG_SCALE)?;
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::Up);
        encoder.write_header().and_then(|mut file| file.write_image_data(&rgba)).map_err(failed)?;
        Ok(bytes)
    }

    /// As a file's bytes.
    ///
    /// # Errors
    /// As [`png`](Self::png).
    pub fn encode(&self, format: Format) -> Result<Vec<u8>, PlotError> {
        match format {
            Format::Png => self.png(),
            Format::Svg => Ok(self.svg.clone().into_bytes()),
        }
    }

    /// Its width, height and opaque pixels from the top row down, at `scale` times the SVG's size.
    ///
    /// # Errors
    /// As [`png`](Self::png).
    pub fn rgba(&self, scale: f64) -> Result<(u32, u32, Vec<u8>), PlotError> {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(dejavu::sans::regular().to_vec());
        let font = usvg::FontdbResolver::new(|| fonts);
        let resolvers = usvg::Resolvers { font: &font, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&self.svg, &usvg::Options::default(), &resolvers)
            .map_err(failed)?;
        let (size, scale) = (tree.size(), scale as f32);
        let (width, height) = ((size.width() * scale) as u32, (size.height() * scale) as u32);
        let mut pixels = tiny_skia::Pixmap::new(width, height).ok_or_else(|| failed("no area"))?;
        resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
        Ok((width, height, pixels.take()))
    }
}

fn failed(cause: impl std::fmt::Display) -> PlotError {
    PlotError::Render(cause.to_string())
}

fn wrapped(caption: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in caption.split_whitespace() {
        match lines.last_mut() {
            Some(line) if text_width(line, 13.0) + text_width(word, 13.0) < width => {
                put!(*line, " {word}");
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
