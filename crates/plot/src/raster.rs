//! Grids as embedded images, with no more pixels than the picture can show.

use base64::Engine;
use clearway_map::{Frame, Map, Point, Window, cost};
use ndarray::{ArrayView2, s};

/// Red, green, blue and opacity.
pub(crate) type Rgba = [u8; 4];

const CLEAR: Rgba = [0; 4];
pub(crate) const OBSTACLE: Rgba = [45, 55, 72, 255];
pub(crate) const UNKNOWN: Rgba = [216, 222, 230, 255];
pub(crate) const ZONE: Rgba = [214, 40, 57, 90];
pub(crate) const EXPANDED: Rgba = [240, 190, 60, 130];
pub(crate) const REACHABLE: Rgba = [0, 158, 115, 90];

pub(crate) fn map_color(value: u8) -> Rgba {
    match value {
        cost::LETHAL => OBSTACLE,
        cost::UNKNOWN => UNKNOWN,
        _ => {
            let towards = |end: u16| (255 - (255 - end) * u16::from(value) / 253) as u8;
            [towards(196), towards(160), towards(130), 255]
        }
    }
}

pub(crate) fn zone_color(value: u8) -> Rgba {
    let [r, g, b, opacity] = ZONE;
    match value {
        cost::UNKNOWN => CLEAR,
        cost::LETHAL => ZONE,
        _ => [r, g, b, (u16::from(opacity) * u16::from(value) / 400) as u8],
    }
}

/// Part of a grid, in square blocks of cells.
pub(crate) struct Raster {
    pub window: Window,
    pub block: usize,
    pub cols: usize,
    pub rows: usize,
    /// Each block's highest cost plus one, so that unknown wraps to the lowest.
    ranks: Vec<u8>,
}

impl Raster {
    /// All unknown.
    pub fn new(window: Window, block: usize) -> Self {
        let (cols, rows) = (window.cols.len().div_ceil(block), window.rows.len().div_ceil(block));
        Self { window, block, cols, rows, ranks: vec![0; cols * rows] }
    }

    /// Each block shows its worst cell, so that no thin wall vanishes.
    pub fn with_costs(self, map: &Map) -> Self {
        self.with_ranks(map.costs(), |cell| cell.wrapping_add(1))
    }

    /// Each block gets the highest `rank` of its cells: 0 stands for unknown, and 1 for free.
    pub fn with_ranks<T>(mut self, cells: ArrayView2<'_, T>, rank: impl Fn(&T) -> u8) -> Self {
        let shown = cells.slice(s![self.window.rows.clone(), self.window.cols.clone()]);
        let bands = shown.axis_chunks_iter(ndarray::Axis(0), self.block);
        let mut worst = vec![0_u8; shown.ncols()];
        for (band, ranks) in bands.zip(self.ranks.chunks_exact_mut(self.cols.max(1))) {
            worst.fill(0);
            for row in band.rows() {
                for (worst, cell) in worst.iter_mut().zip(row.as_slice().unwrap_or_default()) {
                    *worst = rank(cell).max(*worst);
                }
            }
            for (rank, cells) in ranks.iter_mut().zip(worst.chunks(self.block)) {
                *rank = cells.iter().copied().fold(0, u8::max);
            }
        }
        self
    }

    /// The blocks under `points` become free; the rest stay unknown.
    pub fn with_marks(mut self, frame: &Frame, points: impl Iterator<Item = Point>) -> Self {
        let Window { cols, rows } = &self.window;
        for cell in points.filter_map(|point| frame.cell_containing(point)) {
            if cols.contains(&cell.col) && rows.contains(&cell.row) {
                let (col, row) = (cell.col - cols.start, cell.row - rows.start);
                self.ranks[row / self.block * self.cols + col / self.block] = 1;
            }
        }
        self
    }

    /// A `data:` address for it as a PNG, lowest row first. `None` if it is empty.
    pub fn data_url(&self, color_of_cost: impl Fn(u8) -> Rgba) -> Option<String> {
        let highest = self.ranks.iter().copied().max()?;
        let palette = (0..=highest).map(|rank| color_of_cost(rank.wrapping_sub(1)));
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.cols as u32, self.rows as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.clone().flat_map(|[r, g, b, _]| [r, g, b]).collect::<Vec<_>>());
        encoder.set_trns(palette.map(|[.., opacity]| opacity).collect::<Vec<_>>());
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::Up);
        encoder.write_header().ok()?.write_image_data(&self.ranks).ok()?;
        let text = base64::engine::general_purpose::STANDARD.encode(bytes);
        Some(format!("data:image/png;base64,{text}"))
    }
}

pub(crate) fn mark_color(value: u8) -> Rgba {
    if value == cost::FREE { EXPANDED } else { CLEAR }
}

pub(crate) fn reachable_color(value: u8) -> Rgba {
    if value == cost::FREE { REACHABLE } else { CLEAR }
}

/// A legend's square of one colour.
pub(crate) fn swatch([r, g, b, opacity]: Rgba) -> String {
    let opacity = f64::from(opacity) / 255.0;
    format!(
        r#"<rect x="-6" y="-6" width="12" height="12" fill="rgb({r},{g},{b})" fill-opacity="{opacity:.2}"/>"#
    )
}
