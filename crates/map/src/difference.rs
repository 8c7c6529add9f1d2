//! What has changed from one map to the next.

use std::collections::BTreeMap;

use ndarray::ArrayView2;

use crate::{Map, Window};

/// Scattered changes are gathered into squares of this many cells.
const CLUSTER: usize = 256;
/// Origins are whole cells apart if they are within this share of a cell of that.
const ROUNDING: f64 = 1e-3;

impl Map {
    /// By how many columns and rows `next` lies further on, if it is the same grid but for that.
    pub fn shift_to(&self, next: &Self) -> Option<[isize; 2]> {
        let [from, to] = [self, next].map(|map| {
            let frame = map.frame();
            (frame.cols(), frame.rows(), frame.resolution(), frame.origin().yaw)
        });
        let corner = self.frame().to_grid(next.frame().origin().position());
        let is_whole =
            |by: f64, len: usize| (by - by.round()).abs() < ROUNDING && by.abs() < len as f64;
        (from == to && is_whole(corner.x, from.0) && is_whole(corner.y, from.1))
            .then(|| [corner.x, corner.y].map(|by| by.round() as isize))
    }

    /// Windows round the cells that this map shares with the costs `next`, which lie `shift` further on,
    /// and in which the two differ.
    ///
    /// # Panics
    /// Unless `next` has this map's size, and is contiguous by rows.
    pub fn differences(&self, next: ArrayView2<'_, u8>, shift: [isize; 2]) -> Vec<Window> {
        assert_eq!(next.dim(), self.costs().dim(), "the grids differ in size");
        let (frame, mut found) = (self.frame(), BTreeMap::new());
        let shared = |by: isize, len: usize| {
            by.min(0).unsigned_abs()..len.saturating_sub(by.max(0).unsigned_abs())
        };
        let (cols, (old, new)) = (shared(shift[0], frame.cols()), (self.costs(), next.reborrow()));
        let [old, new] =
            [old, new].map(|costs| costs.to_slice().expect("a map's cells are contiguous"));
        for row in shared(shift[1], frame.rows()).filter(|_| !cols.is_empty()) {
            let first = row * frame.cols() + cols.start;
            let old = &old
                [first.wrapping_add_signed(shift[1] * frame.cols() as isize + shift[0])..]
                [..cols.len()];
            let new = &new[first..][..cols.len()];
            if old == new {
                continue;
            }
            let parts = old.chunks(CLUSTER).zip(new.chunks(CLUSTER)).enumerate();
            for (index, (old, new)) in parts.filter(|(_, (old, new))| old != new) {
                let (left, span) = (cols.start + index * CLUSTER, differing_span(old, new));
                let cells = Window { cols: left + span.start..left + span.end, rows: row..row + 1 };
                let known: &mut Window =
                    found.entry((row / CLUSTER, index)).or_insert(cells.clone());
                *known = known.joined(&cells);
            }
        }
        Window::merged(found.into_values())
    }
}

/// From the first to the last value that differs, in whole words. Some value must.
fn differing_span(old: &[u8], new: &[u8]) -> std::ops::Range<usize> {
    const WORD: usize = 8;
    let ((old_words, old_rest), (new_words, new_rest)) =
        (old.as_chunks::<WORD>(), new.as_chunks::<WORD>());
    let differs = |word: &usize| old_words[*word] != new_words[*word];
    let first = (0..old_words.len()).find(differs).unwrap_or(old_words.len());
    let last = (first..old_words.len()).rfind(differs).filter(|_| old_rest == new_rest);
    first * WORD..last.map_or(old.len(), |word| (word + 1) * WORD)
}
