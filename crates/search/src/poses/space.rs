//! Every pose of a body, as a lattice of points that each hold arcs of free headings.

use std::f64::consts::{FRAC_PI_4, PI};

use clearway_collision::{Headings, Validator};
use clearway_map::{Cell, GridPoint, GridPose, Window};
use clearway_motion::{Interpolation, PlanarPose, Steering};

/// The side of a block of points.
pub(super) const SIDE: usize = 32;
const SECTORS: u32 = Headings::SECTORS;

/// A value for each point of the lattice, with memory only for the blocks that are touched.
pub(super) struct Sheet<T: Send + 'static> {
    blocks: Vec<Option<Box<[T]>>>,
    stride: usize,
}

/// Freeing many blocks takes milliseconds, which a query that is out of time does not have.
impl<T: Send> Drop for Sheet<T> {
    fn drop(&mut self) {
        const MANY: usize = 256;
        if self.blocks.iter().flatten().nth(MANY).is_some() {
            let blocks = std::mem::take(&mut self.blocks);
            // If no thread can be had, they are freed here.
            std::thread::Builder::new().spawn(move || drop(blocks)).ok();
        }
    }
}

impl<T: Clone + Send> Sheet<T> {
    fn new(cols: usize, rows: usize) -> Self {
        let stride = cols.div_ceil(SIDE);
        Self { blocks: vec![None; stride * rows.div_ceil(SIDE)], stride }
    }

    #[inline]
    fn block(&mut self, at: Cell, fill: impl FnOnce() -> Box<[T]>) -> &mut [T] {
        self.blocks[at.row / SIDE * self.stride + at.col / SIDE].get_or_insert_with(fill)
    }
}

impl<T: Clone + Default + Send> Sheet<T> {
    /// The values of the block that holds `at`, row by row.
    #[inline]
    pub(super) fn block_of(&mut self, at: Cell) -> &mut [T] {
        self.block(at, || vec![T::default(); SIDE * SIDE].into())
    }

    #[inline]
    pub(super) fn at(&mut self, at: Cell) -> &mut T {
        &mut self.block_of(at)[at.row % SIDE * SIDE + at.col % SIDE]
    }

    /// The value at a point of the lattice, unless its block is untouched.
    #[inline]
    pub(super) fn get(&self, at: Cell) -> Option<&T> {
        let block = self.blocks[at.row / SIDE * self.stride + at.col / SIDE].as_ref()?;
        Some(&block[at.row % SIDE * SIDE + at.col % SIDE])
    }
}

/// The sectors of a block with a rim of one point. It is empty if every heading fits all over.
#[derive(Clone, Copy)]
pub(super) struct Block<'a>(&'a [u128]);

impl Block<'_> {
    const WIDTH: usize = SIDE + 2;

    /// The sectors in which the body fits at one of its points.
    #[inline]
    pub(super) fn sectors(self, at: Cell, grade: Grade) -> u128 {
        let index = (at.row % SIDE + 1) * Self::WIDTH + at.col % SIDE + 1;
        let beside = |by: usize| self.0[index - by] & self.0[index + by];
        match self.0.get(index) {
            None => u128::MAX,
            Some(&own) if !grade.is_wide || own == 0 => own,
            Some(own) => own & beside(1) & beside(Self::WIDTH),
        }
    }
}

/// Which poses count, and how finely they are sampled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Grade {
    /// Whether the body must also fit at the four points beside, which lets it shuffle sideways.
    pub is_wide: bool,
    /// Only every so many columns and rows count. Above 1 takes `is_wide`.
    pub stride: usize,
}

impl Grade {
    /// Every pose at which the body fits.
    pub(super) const TIGHT: Self = Self { is_wide: false, stride: 1 };
    pub(super) const WIDE: Self = Self { is_wide: true, stride: 1 };
    pub(super) const COARSE: Self = Self { is_wide: true, stride: 2 };
}

/// A point of the lattice and a run of neighbouring sectors in which the body fits there.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub at: Cell,
    pub run: u128,
}

/// The lattice of one query, worked out block by block as it is looked at.
pub(super) struct Space<'a> {
    pub headings: &'a Headings,
    pub validator: Validator<'a>,
    pub cols: usize,
    pub rows: usize,
    sectors: Sheet<u128>,
}

impl<'a> Space<'a> {
    pub(super) fn new(headings: &'a Headings, validator: Validator<'a>) -> Self {
        let frame = validator.world().frame();
        let [cols, rows] =
            [frame.cols(), frame.rows()].map(|cells| cells.div_ceil(headings.pitch()));
        Self { headings, validator, cols, rows, sectors: Sheet::new(cols, rows) }
    }

    pub(super) fn sheet<T: Clone + Send>(&self) -> Sheet<T> {
        Sheet::new(self.cols, self.rows)
    }

    /// The sectors in which the body fits at a point, which may be off the lattice.
    #[inline]
    pub(super) fn sectors(&mut self, at: Cell, grade: Grade) -> u128 {
        if at.col < self.cols && at.row < self.rows { self.block(at).sectors(at, grade) } else { 0 }
    }

    /// The sectors that a step from `from` to `to`, side by side or diagonal, passes beside.
    #[inline]
    pub(super) fn beside(&mut self, grade: Grade, from: Cell, to: Cell) -> u128 {
        if from.col == to.col || from.row == to.row {
            return u128::MAX;
        }
        self.sectors(Cell { col: to.col, ..from }, grade)
            & self.sectors(Cell { row: to.row, ..from }, grade)
    }

    /// The block that holds a point of the lattice.
    #[inline]
    pub(super) fn block(&mut self, at: Cell) -> Block<'_> {
        Block(self.sectors.block(at, || {
            let corner = [at.col, at.row].map(|index| (index / SIDE * SIDE) as isize - 1);
            self.headings
                .block(self.validator.world(), corner, Block::WIDTH)
                .unwrap_or_default()
                .into()
        }))
    }

    /// The point nearest to `point`.
    pub(super) fn nearest(&self, point: GridPoint) -> Cell {
        let index =
            |value: f64, len: usize| ((value / self.headings.pitch() as f64) as usize).min(len - 1);
        Cell { col: index(point.x, self.cols), row: index(point.y, self.rows) }
    }

    /// The pose in the middle of a sector, which may be counted on past a whole turn.
    pub(super) fn pose(&self, at: Cell, sector: i32) -> GridPose {
        GridPose::at(self.headings.point(at), f64::from(sector) * Headings::SECTOR)
    }

    /// The places beside `pose` that the body could slide to, each with the sector that it is then in.
    pub(super) fn entries(&mut self, pose: GridPose, grade: Grade) -> Vec<(Place, u32)> {
        let around =
            Window::around(self.nearest(pose.position), grade.stride, self.cols, self.rows);
        let mut found = Vec::new();
        for at in
            around.cells().filter(|at| at.col % grade.stride == 0 && at.row % grade.stride == 0)
        {
            let sectors = self.sectors(at, grade);
            let mut near =
                [0, 1, SECTORS - 1].into_iter().map(|by| (sector_of(pose.yaw) + by) % SECTORS);
            if let Some(sector) = near.find(|sector| sectors >> sector & 1 != 0) {
                let there = self.pose(at, sector as i32).unwrapped_near(pose);
                if self.validator.sweep(Interpolation::Linear, pose, there) {
                    found.push((Place { at, run: run_through(sectors, sector) }, sector));
                }
            }
        }
        found
    }
}

/// The sector that holds `yaw`.
pub(super) fn sector_of(yaw: f64) -> u32 {
    ((yaw / Headings::SECTOR).round() as i64).rem_euclid(SECTORS.into()) as u32
}

/// A step from a point of the lattice to one beside it.
#[derive(Clone, Copy)]
pub(super) struct GridStep {
    pub by: [isize; 2],
    /// The sectors for which this is the nearest step to a direction that the drive can go in.
    pub rolling: u128,
    /// The sectors in which the drive can get there at all. One that reverses can shuffle any way.
    /// Any other can mix the two steps on either side of a direction that it can go in.
    pub possible: u128,
}

/// The eight steps from a point, anticlockwise from the first axis.
pub(super) fn steps(grade: Grade, steering: &Steering) -> [GridStep; 8] {
    let slack = steering.slip_allowed() + 2.0 * Headings::SECTOR;
    std::array::from_fn(|eighth| {
        let yaw = FRAC_PI_4 * eighth as f64;
        let within = |angle: f64| {
            let facing = |gear| if steering.direction(gear) > 0.0 { yaw } else { yaw + PI };
            let gears = steering.kinematics.gears().iter();
            gears.fold(0, |all, &gear| all | sectors_around(facing(gear), angle + slack))
        };
        GridStep {
            by: [yaw.cos(), yaw.sin()].map(|part| part.round() as isize * grade.stride as isize),
            rolling: within(0.5 * FRAC_PI_4),
            possible: if steering.kinematics.reverses { u128::MAX } else { within(FRAC_PI_4) },
        }
    })
}

/// The sectors within `angle` of `yaw`.
fn sectors_around(yaw: f64, angle: f64) -> u128 {
    let half = (angle / Headings::SECTOR) as u32;
    (u128::MAX >> SECTORS.saturating_sub(2 * half + 1))
        .rotate_right(half)
        .rotate_left(sector_of(yaw))
}

/// The run of `sectors`, round the circle, that holds `sector`.
#[inline]
pub(super) fn run_through(sectors: u128, sector: u32) -> u128 {
    if sectors == u128::MAX {
        return sectors;
    }
    let turned = sectors.rotate_right(sector);
    let (up, down) = (turned.trailing_ones(), turned.leading_ones());
    ((1u128 << (up + down)) - 1).rotate_right(down).rotate_left(sector)
}

/// The runs of `sectors` that hold any of `shared`, which is a part of them.
#[inline]
pub(super) fn runs_holding(sectors: u128, mut shared: u128) -> impl Iterator<Item = u128> {
    std::iter::from_fn(move || {
        let run = (shared != 0).then(|| run_through(sectors, shared.trailing_zeros()))?;
        shared &= !run;
        Some(run)
    })
}

/// The point `by` columns and rows from `at`. It wraps to far off the lattice below 0.
#[inline]
pub(super) fn moved(at: Cell, [right, up]: [isize; 2]) -> Cell {
    Cell { col: at.col.wrapping_add_signed(right), row: at.row.wrapping_add_signed(up) }
}
