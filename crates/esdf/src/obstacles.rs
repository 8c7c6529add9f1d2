//! Which cells are blocked.

use std::ops::RangeInclusive;

use clearway_map::{Map, Window, cost};
use clearway_motion::simd::simd_level;
use fearless_simd::{dispatch, prelude::*, u8x64};
use fearless_simd_macros::simd;
use ndarray::ArrayView2;

use crate::bits::{BitGrid, low_bits};

/// The blocked cells of a map, one bit each, inside a blocked ring that stands for all outside it.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacles {
    pub(crate) ringed: BitGrid,
    blocking: RangeInclusive<u8>,
}

impl Obstacles {
    /// The lethal cells of `map`, and the unknown ones unless they are allowed.
    pub(crate) fn of(map: &Map, allow_unknown: bool) -> Self {
        let highest = if allow_unknown { cost::LETHAL } else { cost::UNKNOWN };
        Self::new(map.costs(), cost::LETHAL..=highest)
    }

    /// The cells of `costs` whose value is in `blocking`.
    pub(crate) fn new(costs: ArrayView2<'_, u8>, blocking: RangeInclusive<u8>) -> Self {
        let (rows, cols) = costs.dim();
        let mut ringed = BitGrid::new(cols + 2, rows + 2);
        for row in [0, rows + 1] {
            for (index, word) in ringed.row_mut(row).iter_mut().enumerate() {
                *word = low_bits((cols + 2).saturating_sub(index * 64));
            }
        }
        let cells = costs.as_slice().expect("a map's cells are contiguous");
        for (row, values) in cells.chunks(cols).enumerate() {
            dispatch!(simd_level(), simd => pack_row(simd, values, &blocking, ringed.row_mut(row + 1)));
        }
        Self { ringed, blocking }
    }

    /// The same kind of cells in other `costs`.
    pub(crate) fn renewed(&self, costs: ArrayView2<'_, u8>) -> Self {
        Self::new(costs, self.blocking.clone())
    }

    /// Reads `cells` of `costs` again. Returns the window round those that have changed.
    pub(crate) fn refresh(&mut self, costs: ArrayView2<'_, u8>, cells: &Window) -> Option<Window> {
        // Packing begins on a word's edge, and puts each cell one bit further on, as the ring does.
        let (first_word, mut changed) = (cells.cols.start / 64, None::<Window>);
        let (left, mut words) =
            (64 * first_word, vec![0; (cells.cols.end - 64 * first_word) / 64 + 2]);
        let below = |col: usize, word: usize| low_bits((col + 1 - left).saturating_sub(64 * word));
        for row in cells.rows.clone() {
            let values =
                &costs.row(row).to_slice().expect("rows are contiguous")[left..cells.cols.end];
            dispatch!(simd_level(), simd => pack_row(simd, values, &self.blocking, &mut words));
            let known = &mut self.ringed.row_mut(row + 1)[first_word..];
            for (index, (known, word)) in known.iter_mut().zip(&words).enumerate() {
                let flips = (*known ^ word)
                    & below(cells.cols.end, index)
                    & !below(cells.cols.start, index);
                if flips != 0 {
                    *known ^= flips;
                    let [first, last] = [flips.trailing_zeros(), flips.ilog2()]
                        .map(|bit| left + 64 * index + bit as usize - 1);
                    let flipped = Window { cols: first..last + 1, rows: row..row + 1 };
                    changed =
                        Some(changed.map_or(flipped.clone(), |window| window.joined(&flipped)));
                }
            }
        }
        changed
    }

    /// The map's width in cells.
    #[inline]
    pub fn cols(&self) -> usize {
        self.ringed.cols() - 2
    }

    /// The map's height in cells.
    #[inline]
    pub fn rows(&self) -> usize {
        self.ringed.rows() - 2
    }

    /// The bits, with the ring: cell (col, row) is bit (col + 1, row + 1).
    #[inline]
    pub fn ringed(&self) -> &BitGrid {
        &self.ringed
    }

    /// Whether a cell is blocked, as every cell off the map is.
    #[inline]
    pub fn is_blocked(&self, col: isize, row: isize) -> bool {
        let on_map = (col as usize) < self.cols() && (row as usize) < self.rows();
        !on_map || self.ringed.get(col as usize + 1, row as usize + 1)
    }

    /// The lowest blocked column of `row` in `first..=last`. Of the cells off the map, only the
    /// ring that touches it is looked at.
    #[inline]
    pub fn first_blocked(&self, row: isize, first: isize, last: isize) -> Option<isize> {
        let (row, first, last) = self.ringed_span(row, first, last)?;
        self.ringed.first_set(row, first, last).map(|col| col as isize - 1)
    }

    /// The highest blocked column, likewise.
    #[inline]
    pub(crate) fn last_blocked(&self, row: isize, first: isize, last: isize) -> Option<isize> {
        let (row, first, last) = self.ringed_span(row, first, last)?;
        self.ringed.last_set(row, first, last).map(|col| col as isize - 1)
    }

    #[inline]
    fn ringed_span(&self, row: isize, first: isize, last: isize) -> Option<(usize, usize, usize)> {
        let (row, first, last) = (row + 1, first.max(-1) + 1, last.min(self.cols() as isize) + 1);
        ((row as usize) < self.ringed.rows() && first <= last).then_some((
            row as usize,
            first as usize,
            last as usize,
        ))
    }

    /// Which of the 64 cells from (`col`, `row`) on have a blocked cell near: so many rows away as an
    /// index of `half_widths`, and within that many columns. They must fall, from under 63, and `col`
    /// be a multiple of 64. The ring counts.
    #[inline(always)]
    pub(crate) fn near(&self, [col, row]: [usize; 2], half_widths: &[usize]) -> u64 {
        let (mut words, index) = ([0u64; 3], col / 64);
        // Widest rows first: each is widened again with all that follow.
        for (rise, &half_width) in half_widths.iter().enumerate() {
            for row in [(row + 1).saturating_sub(rise), (row + 1 + rise).min(self.rows() + 1)] {
                let source = self.ringed.row(row);
                words[0] |= if index > 0 { source[index - 1] } else { 0 };
                words[1] |= source[index];
                words[2] |= source[index + 1];
            }
            for _ in half_widths.get(rise + 1).copied().unwrap_or(0)..half_width {
                let ([left, middle, right], wider) =
                    (words, words.map(|word| word | word << 1 | word >> 1));
                words = [
                    wider[0] | middle << 63,
                    wider[1] | left >> 63 | right << 63,
                    wider[2] | middle >> 63,
                ];
            }
        }
        words[1] >> 1 | words[2] << 63
    }

    /// For the 64 cell corners from (`col`, `row`) on, whether the cell to the south-west,
    /// south-east, north-west and north-east of each is blocked.
    #[inline(always)]
    pub(crate) fn around_corners(&self, col: usize, row: usize) -> [u64; 4] {
        let word = |right, up| self.ringed.word_from(col + right, row + up);
        [word(0, 0), word(1, 0), word(0, 1), word(1, 1)]
    }

    /// Which of the 64 cell corners from (`col`, `row`) on touch a blocked cell.
    #[inline(always)]
    pub(crate) fn touched_corners(&self, col: usize, row: usize) -> u64 {
        let [sw, se, nw, ne] = self.around_corners(col, row);
        sw | se | nw | ne
    }
}

/// Writes one bit a value, between the two bits of the ring.
#[simd]
fn pack_row<S: Simd>(simd: S, values: &[u8], blocking: &RangeInclusive<u8>, words: &mut [u64]) {
    let (low, high) = (*blocking.start(), *blocking.end());
    let (chunks, rest) = values.as_chunks::<64>();
    let mut tail = [low; 64];
    tail[..rest.len()].copy_from_slice(rest);
    let mut carry = 1;
    for (index, chunk) in chunks.iter().chain([&tail]).enumerate() {
        let chunk = u8x64::from_slice(simd, chunk);
        let bits = (chunk.simd_ge(low) & chunk.simd_le(high)).to_bitmask()
            & low_bits(values.len() + 1 - index * 64);
        words[index] = bits << 1 | carry;
        carry = bits >> 63;
    }
    words[chunks.len() + 1] = carry;
}
