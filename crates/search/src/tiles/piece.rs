//! Connected sets of points in a square of at most 64 a side, a word a row.

use std::ops::Range;

/// The most rows that a region can have.
pub(super) const MAX_ROWS: usize = 64;

/// A set of points. Words outside `rows` are clear.
pub(super) struct Region {
    pub words: [u64; MAX_ROWS],
    pub rows: Range<usize>,
}

/// A word with the bits of `span` set.
#[inline]
pub(super) fn span_bits(span: Range<usize>) -> u64 {
    if span.is_empty() { 0 } else { u64::MAX >> (64 - span.len()) << span.start }
}

/// The runs of `open` that hold a bit of `seeds`.
#[inline]
fn runs_holding(open: u64, seeds: u64) -> u64 {
    let (mut rest, mut found) = (open, 0);
    while rest & seeds != 0 {
        // Adding the lowest bit carries through the lowest run.
        let run = rest & !rest.wrapping_add(rest & rest.wrapping_neg());
        found |= if run & seeds == 0 { 0 } else { run };
        rest ^= run;
    }
    found
}

impl Region {
    /// Removes from `open` the points that are joined side to side with its first, and returns them.
    pub(super) fn take_from(open: &mut [u64]) -> Option<Self> {
        let first = open.iter().position(|&word| word != 0)?;
        let mut words = [0; MAX_ROWS];
        words[first] = runs_holding(open[first], open[first] & open[first].wrapping_neg());
        open[first] ^= words[first];
        let (mut row, mut top) = (first, first);
        // Climb, and go back down whenever new points have open ones below them.
        loop {
            let below = if row > first { runs_holding(open[row - 1], words[row]) } else { 0 };
            if below != 0 {
                row -= 1;
                words[row] |= below;
                open[row] ^= below;
                continue;
            }
            let above = open.get(row + 1).map_or(0, |&word| runs_holding(word, words[row]));
            if above == 0 && row == top {
                return Some(Self { words, rows: first..top + 1 });
            }
            row += 1;
            words[row] |= above;
            open[row] ^= above;
            top = top.max(row);
        }
    }

    /// Whether it holds all of its convex hull but a rim of `rim` points.
    pub(super) fn is_nearly_convex(&self, rim: usize) -> bool {
        let words = &self.words[self.rows.clone()];
        if words.len() <= 2 * rim {
            return true;
        }
        let lefts = lower_hull(words, |word| word.trailing_zeros() as i32);
        let rights = lower_hull(words, |word| word.leading_zeros() as i32);
        (rim..words.len() - rim).all(|row| {
            let inset =
                |hull: &[u8; MAX_ROWS]| usize::from(hull[row - rim].max(hull[row + rim])) + rim;
            span_bits(inset(&lefts)..64usize.saturating_sub(inset(&rights))) & !words[row] == 0
        })
    }

    /// The point, as column and row, that is nearest to the centroid along its row.
    pub(super) fn middle(&self) -> (usize, usize) {
        let (mut count, mut row_sum, mut col_sum) = (0, 0, 0);
        for row in self.rows.clone() {
            let word = self.words[row];
            let ones = word.count_ones() as usize;
            count += ones;
            row_sum += ones * row;
            col_sum += ones * (word.trailing_zeros() + word.ilog2()) as usize;
        }
        let (col, row) = ((col_sum + count) / (2 * count), (2 * row_sum + count) / (2 * count));
        (nearest_bit(self.words[row], col), row)
    }
}

/// The set bit of `word`, which must have one, that is nearest to bit `col`.
pub(super) fn nearest_bit(word: u64, col: usize) -> usize {
    let (right, left) =
        ((word >> col).trailing_zeros() as usize, (word << (63 - col)).leading_zeros() as usize);
    if right <= left { col + right } else { col - left }
}

/// The greatest convex function below `value` of each word, rounded up.
fn lower_hull(words: &[u64], value: impl Fn(u64) -> i32) -> [u8; MAX_ROWS] {
    let mut corners = [(0, 0); MAX_ROWS];
    let mut count = 0;
    for (row, &word) in words.iter().enumerate() {
        let (row, value) = (row as i32, value(word));
        while let [.., (r0, v0), (r1, v1)] = corners[..count]
            && (v1 - v0) * (row - r1) >= (value - v1) * (r1 - r0)
        {
            count -= 1;
        }
        corners[count] = (row, value);
        count += 1;
    }
    let mut hull = [0; MAX_ROWS];
    for pair in corners[..count].windows(2) {
        let [(r0, v0), (r1, v1)] = [pair[0], pair[1]];
        let slope = ((v1 - v0) << 16) / (r1 - r0);
        for row in r0..=r1 {
            hull[row as usize] = (v0 + ((slope * (row - r0) + 0xff00) >> 16)) as u8;
        }
    }
    hull
}
