//! From a row of pixels to a row of costs.

use crate::cost;

/// 65535 / 255. Nav2's image library works in 16 bits, and rounds down from them to 8.
const WIDE_PER_NARROW: u32 = 257;

/// What each shade of grey means on one map.
pub(super) struct Legend {
    pub costs: [u8; 256],
    /// Whether a pixel that is not opaque is unknown.
    pub honours_alpha: bool,
}

/// How a decoder lays out a pixel: grey, grey and alpha, RGB or RGBA.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub channels: usize,
    /// How to read a sample, if it has two bytes.
    pub wide: Option<fn([u8; 2]) -> u16>,
}

impl Layout {
    pub fn bytes(self) -> usize {
        self.channels * if self.wide.is_some() { 2 } else { 1 }
    }
}

impl Legend {
    pub fn convert(&self, layout: Layout, pixels: &[u8], costs: &mut [u8]) {
        match (layout.wide, layout.channels) {
            (None, 1) => by_runs::<1>(pixels, costs, |pixel| self.cost(pixel)),
            (None, 2) => by_runs::<2>(pixels, costs, |pixel| self.cost(pixel)),
            (None, 3) => by_runs::<3>(pixels, costs, |pixel| self.cost(pixel)),
            (None, _) => by_runs::<4>(pixels, costs, |pixel| self.cost(pixel)),
            (Some(sample), channels) => {
                let narrow = |&bytes| (u32::from(sample(bytes)) / WIDE_PER_NARROW) as u8;
                let row: Vec<u8> = pixels.as_chunks().0.iter().map(narrow).collect();
                self.convert(Layout { channels, wide: None }, &row, costs);
            }
        }
    }

    #[inline(always)]
    fn cost<const N: usize>(&self, pixel: &[u8; N]) -> u8 {
        if N.is_multiple_of(2) && self.honours_alpha && pixel[N - 1] != u8::MAX {
            return cost::UNKNOWN;
        }
        let grey = match *pixel.as_slice() {
            [r, g, b, ..] => luma(r, g, b),
            _ => pixel[0],
        };
        self.costs[usize::from(grey)]
    }
}

/// The grey of a colour by the Rec. 601 weights, rounded to 16 bits and then down to 8.
#[inline(always)]
fn luma(red: u8, green: u8, blue: u8) -> u8 {
    let thousandths = 299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue);
    ((thousandths * WIDE_PER_NARROW + 500) / (1000 * WIDE_PER_NARROW)) as u8
}

/// Maps are mostly long runs of one colour, which a vector comparison settles at a stroke.
fn by_runs<const N: usize>(pixels: &[u8], costs: &mut [u8], cost: impl Fn(&[u8; N]) -> u8) {
    const RUN: usize = 33;
    let each = |pixels: &[[u8; N]], costs: &mut [u8]| {
        costs.iter_mut().zip(pixels).for_each(|(cell, pixel)| *cell = cost(pixel));
    };
    let (runs, last_pixels) = pixels.as_chunks::<N>().0.as_chunks::<RUN>();
    let (cost_runs, last_costs) = costs.as_chunks_mut::<RUN>();
    for (run, costs) in runs.iter().zip(cost_runs) {
        let bytes = run.as_flattened();
        if bytes[N..] == bytes[..bytes.len() - N] {
            costs.fill(cost(&run[0]));
        } else {
            each(run, costs);
        }
    }
    each(last_pixels, last_costs);
}
