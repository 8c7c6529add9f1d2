//! The floor that a robot can reach from a start.

use std::collections::{BTreeMap, HashMap};

use clearway_collision::{Disc, Headings, Validator};
use clearway_map::{Cell, GridPoint, GridPose, Window};
use clearway_search::{Metric, Tiles, Weights};
use ndarray::Array2;

use crate::Scene;
use crate::index::Place;

/// A polygon's poses are flooded in square blocks with this many points along a side.
const SIDE: usize = 64;
/// It enters their lattice at most this many points from its start.
const ENTRY_REACH: usize = 3;
/// The steps between points: east, north, west and south.
const STEPS: [[isize; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
/// The sectors of heading in which a step east is not backwards.
const EASTWARDS: u128 =
    ((1 << (Headings::SECTORS / 2 - 1)) - 1_u128).rotate_right(Headings::SECTORS / 4 - 1);

/// The cells that the origin can get to from `start`, at which the robot is clear.
pub(crate) fn reachable(scene: &Scene, start: &Place) -> Array2<bool> {
    let validator = Validator::from(scene);
    match validator.disc() {
        Some(disc) => by_disc(disc, start.position),
        None => PoseFlood::new(validator, scene.planned_kinematics().reverses).fill_from(start),
    }
}

/// From the connectivity that the search itself uses.
fn by_disc(disc: Disc<'_>, start: GridPoint) -> Array2<bool> {
    let metric = Metric::new(disc, Weights::default());
    let tiles = Tiles::new(&metric);
    let components = tiles.components_from(&metric, start);
    Array2::from_shape_fn(disc.world().map().costs().dim(), |(row, col)| {
        tiles.component_at(Cell { col, row }).is_some_and(|found| components.contains(&found))
    })
}

/// A flood over positions and sectors of heading, as if the robot could shuffle sideways. Sectors are
/// remembered only on the edges of blocks, so it needs a few bytes a cell.
struct PoseFlood<'a> {
    validator: Validator<'a>,
    headings: Headings,
    /// For each of [`STEPS`], the sectors in which the drive can make it.
    allowed: [u128; 4],
    /// At points on the edge of a block, the sectors that need not be offered again.
    settled: HashMap<[usize; 2], u128>,
    /// By block, the entries that have yet to be followed.
    waiting: BTreeMap<[usize; 2], Vec<(Cell, u128)>>,
    cells: Array2<bool>,
}

impl<'a> PoseFlood<'a> {
    fn new(validator: Validator<'a>, reverses: bool) -> Self {
        let forwards =
            |quarter: usize| EASTWARDS.rotate_left(quarter as u32 * Headings::SECTORS / 4);
        Self {
            validator,
            headings: Headings::new(validator.footprint(), validator.margin()),
            allowed: if reverses { [u128::MAX; 4] } else { std::array::from_fn(forwards) },
            settled: HashMap::new(),
            waiting: BTreeMap::new(),
            cells: Array2::default(validator.world().map().costs().dim()),
        }
    }

    fn fill_from(mut self, start: &Place) -> Array2<bool> {
        let (pitch, (rows, cols)) = (self.headings.pitch(), self.cells.dim());
        let [col, row] = [start.position.x, start.position.y].map(|at| at as usize / pitch);
        let around = Window::around(
            Cell { col, row },
            ENTRY_REACH,
            cols.div_ceil(pitch),
            rows.div_ceil(pitch),
        );
        for at in around.cells() {
            let leads_there = |sector: &u32| {
                let to = GridPose {
                    position: self.headings.point(at),
                    yaw: f64::from(*sector) * Headings::SECTOR,
                };
                let yaw = start.yaws.first().copied().unwrap_or(to.yaw);
                let from = GridPose { position: start.position, yaw };
                self.validator.pose_is_clear(to) && self.validator.motion_is_clear(from, to)
            };
            let sectors = (0..Headings::SECTORS).filter(leads_there);
            let sectors = sectors.fold(0, |all, sector| all | 1 << sector);
            self.enter(at, sectors);
        }
        while let Some((block, entries)) = self.waiting.pop_first() {
            self.fill_block(Cell { col: block[1] * SIDE, row: block[0] * SIDE }, entries);
        }
        self.cells
    }

    fn enter(&mut self, at: Cell, sectors: u128) {
        let known = self.settled.entry([at.row, at.col]).or_default();
        if sectors & !*known != 0 {
            *known |= sectors;
            self.waiting.entry([at.row / SIDE, at.col / SIDE]).or_default().push((at, sectors));
        }
    }

    fn fill_block(&mut self, corner: Cell, mut offers: Vec<(Cell, u128)>) {
        let first = [corner.col as isize, corner.row as isize];
        let clear = self.headings.block(self.validator.world(), first, SIDE);
        let (pitch, (rows, cols)) = (self.headings.pitch(), self.cells.dim());
        let clear_at = |index: usize| clear.as_ref().map_or(u128::MAX, |clear| clear[index]);
        let index_of = |at: Cell| at.row % SIDE * SIDE + at.col % SIDE;
        let mut reached = vec![0; SIDE * SIDE];
        while let Some((at, offered)) = offers.pop() {
            let index = index_of(at);
            let open = clear_at(index) & !reached[index];
            let gained = turned_within(open, offered & open);
            if gained == 0 {
                continue;
            }
            reached[index] |= gained;
            for ([right, up], allowed) in STEPS.into_iter().zip(self.allowed) {
                let (col, row) =
                    (at.col.wrapping_add_signed(right), at.row.wrapping_add_signed(up));
                if col >= cols.div_ceil(pitch) || row >= rows.div_ceil(pitch) {
                    continue;
                }
                let (next, sectors) = (Cell { col, row }, gained & allowed);
                if (col / SIDE, row / SIDE) != (at.col / SIDE, at.row / SIDE) {
                    self.enter(next, sectors);
                } else if sectors & !reached[index_of(next)] != 0 {
                    offers.push((next, sectors));
                }
            }
        }
        // The blocks around will offer back what they were given, which is no reason to fill again.
        let edges = (0..SIDE).flat_map(|at| [[0, at], [SIDE - 1, at], [at, 0], [at, SIDE - 1]]);
        for [row, col] in edges {
            let (index, at) = (row * SIDE + col, [corner.row + row, corner.col + col]);
            *self.settled.entry(at).or_default() |= reached[index] | !clear_at(index);
        }
        let span = |first: usize, len: usize| first * pitch..len.min((first + SIDE) * pitch);
        let cells = Window { cols: span(corner.col, cols), rows: span(corner.row, rows) };
        for Cell { col, row } in cells.cells() {
            let point = Cell { col: col / pitch, row: row / pitch };
            self.cells[[row, col]] |= reached[index_of(point)] != 0;
        }
    }
}

/// The sectors of `open` that can be turned to from those of `held`.
fn turned_within(open: u128, mut held: u128) -> u128 {
    loop {
        let wider = (held | held.rotate_left(1) | held.rotate_right(1)) & open;
        if wider == held {
            return held;
        }
        held = wider;
    }
}
