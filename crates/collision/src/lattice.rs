//! The grid points at which a disc fits.

use clearway_esdf::{BitGrid, Obstacles, low_bits};
use clearway_map::{Cell, GridPoint, Window};
use clearway_motion::simd::simd_level;
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::Disc;

/// Where a lattice's points lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// In the middle of cells.
    Centres,
    /// On the corners of cells.
    Corners,
}

impl Placement {
    /// The placement that has a point in the narrowest upright or level door that `disc` passes.
    pub fn suiting(disc: &Disc<'_>) -> Self {
        let narrowest = (2.0 * disc.radius().0).ceil().max(1.0) as u64;
        if narrowest % 2 == 1 { Self::Centres } else { Self::Corners }
    }

    /// How far a point lies from the lowest corner of its cell, along either axis.
    #[inline]
    pub fn offset(self) -> f64 {
        if self == Self::Centres { 0.5 } else { 0.0 }
    }
}

/// One point a cell, and whether a disc is clear there.
///
/// The distance to a square changes one way only between neighbouring points. So the disc is clear
/// between two points side by side at which it fits, and all over a square of four.
#[derive(Clone, Debug, PartialEq)]
pub struct Lattice {
    placement: Placement,
    fits: BitGrid,
}

impl Lattice {
    /// Finds the points where `disc`, whose radius must be above 0, fits.
    pub fn new(disc: &Disc<'_>, placement: Placement) -> Self {
        let frame = disc.world().frame();
        let mut lattice = Self { placement, fits: BitGrid::new(frame.cols(), frame.rows()) };
        lattice.refresh(disc, &Window::whole(frame.cols(), frame.rows()));
        lattice
    }

    /// Takes in the [changes](clearway_esdf::Changes) of the disc's world.
    pub fn update(&mut self, disc: &Disc<'_>, shift: [isize; 2], cells: &[Window]) {
        let whole = Window::whole(self.fits.cols(), self.fits.rows());
        for cells in if shift == [0, 0] { cells } else { std::slice::from_ref(&whole) } {
            self.refresh(disc, cells);
        }
    }

    /// Works out the points near `cells` again.
    fn refresh(&mut self, disc: &Disc<'_>, cells: &Window) {
        let (cols, rows) = (self.fits.cols(), self.fits.rows());
        let affected = cells.grown((disc.radius().0 as usize).min(cols + rows) + 2, cols, rows);
        let fits_somewhere = 2.0 * disc.radius().0 <= cols.min(rows) as f64;
        let words = affected.coarsened(64).cols;
        for row in affected.rows.clone() {
            for (index, word) in words.clone().zip(&mut self.fits.row_mut(row)[words.clone()]) {
                *word = if fits_somewhere { low_bits(cols.saturating_sub(index * 64)) } else { 0 };
            }
        }
        for (field, radius) in disc.limits().filter(|_| fits_somewhere) {
            let part = Window { cols: words.clone(), rows: affected.rows.clone() };
            dispatch!(simd_level(), simd => exclude(simd, self, field.obstacles(), radius, part));
        }
    }

    /// One bit a point, set where the disc fits.
    #[inline]
    pub fn fits(&self) -> &BitGrid {
        &self.fits
    }

    /// Where the point of `cell` lies.
    #[inline]
    pub fn point(&self, cell: Cell) -> GridPoint {
        let offset = self.placement.offset();
        GridPoint::new(f64::from(cell.col as i32) + offset, f64::from(cell.row as i32) + offset)
    }

    /// The cell whose point is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: GridPoint) -> Cell {
        let index =
            |v: f64, len: usize| ((v + 0.5 - self.placement.offset()) as usize).min(len - 1);
        Cell { col: index(point.x, self.fits.cols()), row: index(point.y, self.fits.rows()) }
    }
}

/// Clears the points in the words and rows of `part` that are within `radius` of `obstacles`, by widening rows of bits.
#[simd]
fn exclude<S: Simd>(_: S, lattice: &mut Lattice, obstacles: &Obstacles, radius: f64, part: Window) {
    // A corner has a row and a column of cells on either side; a centre is within one of each.
    let on_corners = usize::from(lattice.placement == Placement::Corners);
    let offset = lattice.placement.offset();
    let steps_within = |reach: f64| ((reach + offset).ceil() as usize).max(1) - 1;
    let half_widths: Vec<usize> = (0..=steps_within(radius))
        .map(|rise| {
            let height = (rise as f64 - offset).max(0.0);
            steps_within((radius * radius - height * height).max(0.0).sqrt())
        })
        .chain([0])
        .collect();

    let (source, top) = (obstacles.ringed(), obstacles.rows() + 1);
    let read = part.grown(radius as usize / 64 + 2, source.row(0).len(), 0).cols;
    let words = read.len();
    // One word of padding at each end spares the edge cases of shifting.
    let (mut near, mut wider) = (vec![0u64; words + 2], vec![0u64; words + 2]);
    for row in part.rows {
        near.fill(0);
        // Widest rows first: each is widened again with all that follow.
        for (rise, pair) in half_widths.windows(2).enumerate() {
            let below = &source.row((row + 1 - on_corners).saturating_sub(rise))[read.clone()];
            let above = &source.row((row + 1 + rise).min(top))[read.clone()];
            for ((word, below), above) in near[1..].iter_mut().zip(below).zip(above) {
                *word |= below | above;
            }
            for _ in pair[1]..pair[0] {
                let neighbours = near.iter().zip(&near[1..]).zip(&near[2..]);
                for (out, ((left, word), right)) in wider[1..].iter_mut().zip(neighbours) {
                    *out = word | word << 1 | left >> 63 | word >> 1 | right << 63;
                }
                std::mem::swap(&mut near, &mut wider);
            }
        }
        let own_too = if on_corners == 1 { u64::MAX } else { 0 };
        let first = 1 + part.cols.start - read.start;
        let shifted = near[first..].iter().zip(&near[first + 1..]);
        for (fits, (word, right)) in
            lattice.fits.row_mut(row)[part.cols.clone()].iter_mut().zip(shifted)
        {
            *fits &= !(word >> 1 | right << 63 | word & own_too);
        }
    }
}
