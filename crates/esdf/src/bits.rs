//! A grid of bits, scanned a word at a time.

/// Rows of bits. Bit 0 of a word is its lowest column, and bits past the last column are clear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitGrid {
    cols: usize,
    rows: usize,
    stride: usize,
    words: Vec<u64>,
}

impl BitGrid {
    /// All bits clear.
    pub fn new(cols: usize, rows: usize) -> Self {
        // Spare words let `word_from` read on past the last column.
        let stride = cols / 64 + 3;
        Self { cols, rows, stride, words: vec![0; stride * rows] }
    }

    /// The width in bits.
    #[inline]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The height in bits.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The words of one row.
    #[inline]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.stride..][..self.stride]
    }

    /// The words of one row, to change. Bits past the last column must stay clear.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.stride..][..self.stride]
    }

    /// Whether a bit is set. None outside the grid is.
    #[inline]
    pub fn get(&self, col: usize, row: usize) -> bool {
        col < self.cols
            && row < self.rows
            && self.words[row * self.stride + col / 64] >> (col % 64) & 1 != 0
    }

    /// The 64 bits of `row` from `col` on.
    #[inline]
    pub fn word_from(&self, col: usize, row: usize) -> u64 {
        let pair = &self.words[row * self.stride + col / 64..][..2];
        ((u128::from(pair[1]) << 64 | u128::from(pair[0])) >> (col % 64)) as u64
    }

    /// The lowest set column of `row` in `first..=last`.
    #[inline]
    pub(crate) fn first_set(&self, row: usize, first: usize, last: usize) -> Option<usize> {
        let mut col = first;
        while col <= last {
            let word = self.word_from(col, row);
            if word != 0 {
                return Some(col + word.trailing_zeros() as usize).filter(|&found| found <= last);
            }
            col += 64;
        }
        None
    }

    /// The highest set column of `row` in `first..=last`.
    #[inline]
    pub(crate) fn last_set(&self, row: usize, first: usize, last: usize) -> Option<usize> {
        let mut end = last + 1;
        while end > first {
            let count = (end - first).min(64);
            let word = self.word_from(end - count, row) << (64 - count);
            if word != 0 {
                return Some(end - 1 - word.leading_zeros() as usize);
            }
            end -= count;
        }
        None
    }
}

/// A word with its lowest `count` bits set, or all if `count` is 64 or more.
#[inline]
pub fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}
