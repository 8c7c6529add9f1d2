//! The costs that planning heeds, and what kinds of them there are.

use clearway_map::{Map, Window, cost};
use clearway_motion::simd::simd_level;
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayView2, s};

use crate::Field;
use crate::deflation::{CHUNK, Deflation};

/// The kinds of cost, as the numbers of their bits.
const SOFT: usize = 0;
const INSCRIBED: usize = 1;
const UNKNOWN: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SoftCosts {
    /// The map's costs without their inflation, if it has any.
    deflated: Option<(Deflation, Array2<u8>)>,
    /// The kinds in each chunk, so that an edit need not look at the others.
    kinds: Array2<u8>,
    /// How many chunks have each kind.
    counts: [usize; 3],
    allow_unknown: bool,
}

impl SoftCosts {
    pub(crate) fn new(
        map: &Map,
        field: &Field,
        allow_unknown: bool,
        deflation: Option<Deflation>,
    ) -> Self {
        let (rows, cols) = map.costs().dim();
        let deflated = deflation.map(|deflation| (deflation, Array2::zeros((rows, cols))));
        let mut costs = Self {
            deflated,
            kinds: Array2::zeros((rows, cols.div_ceil(CHUNK))),
            counts: [0; 3],
            allow_unknown,
        };
        costs.refresh(map, field, &Window::whole(cols, rows));
        costs
    }

    /// The same for another `map` of the same size and inflation.
    pub(crate) fn renewed(&self, map: &Map, field: &Field) -> Self {
        Self::new(map, field, self.allow_unknown, self.deflation().cloned())
    }

    pub(crate) fn deflation(&self) -> Option<&Deflation> {
        self.deflated.as_ref().map(|(deflation, _)| deflation)
    }

    /// The cost of each cell of `map`.
    #[inline]
    pub(crate) fn of<'a>(&'a self, map: &'a Map) -> ArrayView2<'a, u8> {
        self.deflated.as_ref().map_or_else(|| map.costs(), |(_, costs)| costs.view())
    }

    /// Whether any cell that is not an obstacle has a cost.
    #[inline]
    pub(crate) fn any(&self) -> bool {
        self.counts[SOFT] + self.counts[INSCRIBED] > 0
            || (self.allow_unknown && self.counts[UNKNOWN] > 0)
    }

    pub(crate) fn any_inscribed(&self) -> bool {
        self.counts[INSCRIBED] > 0
    }

    /// Takes in a change of `cells` of `map`, which `field` has. Returns the cells whose cost may have
    /// changed, unless none there has or had one.
    pub(crate) fn refresh(&mut self, map: &Map, field: &Field, cells: &Window) -> Option<Window> {
        let ((rows, cols), reach) =
            (map.costs().dim(), self.deflation().map_or(0, Deflation::reach));
        // A cell's own cost depends on obstacles within reach, and a hidden one on own ones within it.
        let [own, hidden] = [1, 2].map(|times| cells.grown(times * reach, cols, rows));
        // Whole chunks are read, so whatever they may hide must be looked for.
        let sources = cells.grown(if reach > 0 { 2 * reach + CHUNK } else { 0 }, cols, rows);
        let counted = !(u8::from(!self.allow_unknown) << UNKNOWN);
        let before = self.kinds_in(&sources);
        self.read(map, field, &own);
        let kinds = (before | self.kinds_in(&own)) & counted;
        if kinds & 1 << SOFT != 0 && reach > 0 {
            self.read(map, field, &hidden);
            self.reveal(map, field, &hidden);
        }
        (kinds != 0).then_some(hidden)
    }

    fn kinds_in(&self, cells: &Window) -> u8 {
        let chunks = cells.cols.start / CHUNK..cells.cols.end.div_ceil(CHUNK);
        let look =
            || self.kinds.slice(s![cells.rows.clone(), chunks]).fold(0, |all, kinds| all | kinds);
        if self.counts == [0; 3] { 0 } else { look() }
    }

    /// Reads the own costs of the chunks that hold `cells`.
    fn read(&mut self, map: &Map, field: &Field, cells: &Window) {
        dispatch!(simd_level(), simd => read_chunks(simd, self, &map.costs(), field, cells));
    }

    /// Fills in the costs that inflation hides, in the chunks that hold `cells`.
    fn reveal(&mut self, map: &Map, field: &Field, cells: &Window) {
        let (costs, (rows, cols)) = (map.costs(), map.costs().dim());
        let reach = self.deflation().map_or(0, Deflation::reach);
        for square in cells.coarsened(CHUNK).cells() {
            let (left, bottom) = (square.col * CHUNK, square.row * CHUNK);
            let part = Window {
                cols: left..cols.min(left + CHUNK),
                rows: bottom.max(cells.rows.start)..cells.rows.end.min(bottom + CHUNK),
            };
            let is_near_soft = self.kinds_in(&part.grown(reach, cols, rows)) & 1 << SOFT != 0;
            let Some((deflation, own)) = self.deflated.as_mut().filter(|_| is_near_soft) else {
                continue;
            };
            for at in part.cells() {
                if own[[at.row, at.col]] == cost::FREE && costs[[at.row, at.col]] != cost::FREE {
                    own[[at.row, at.col]] = deflation.hidden_cost(field, costs, [at.col, at.row]);
                }
            }
        }
    }
}

#[simd]
fn read_chunks<S: Simd>(
    simd: S,
    soft: &mut SoftCosts,
    costs: &ArrayView2<'_, u8>,
    field: &Field,
    cells: &Window,
) {
    for row in cells.rows.clone() {
        let values = costs.row(row).to_slice().expect("a map's rows are contiguous");
        let mut deflated = soft.deflated.as_mut().map(|(deflation, own)| {
            (&*deflation, own.row_mut(row).into_slice().expect("rows are contiguous"))
        });
        for chunk in cells.cols.start / CHUNK..cells.cols.end.div_ceil(CHUNK) {
            let span = chunk * CHUNK..values.len().min((chunk + 1) * CHUNK);
            let mut values = &values[span.clone()];
            if let Some((deflation, own)) = &mut deflated {
                deflation.own_costs(simd, field, [span.start, row], values, &mut own[span.clone()]);
                values = &own[span];
            }
            let kinds = values.iter().fold(0, |kinds, &value| {
                kinds
                    | u8::from(value.wrapping_sub(1) < cost::HIGHEST_SOFT) << SOFT
                    | u8::from(value == cost::INSCRIBED) << INSCRIBED
                    | u8::from(value == cost::UNKNOWN) << UNKNOWN
            });
            let known = std::mem::replace(&mut soft.kinds[[row, chunk]], kinds);
            if known != kinds {
                for (kind, count) in soft.counts.iter_mut().enumerate() {
                    *count =
                        *count + usize::from(kinds >> kind & 1) - usize::from(known >> kind & 1);
                }
            }
        }
    }
}
