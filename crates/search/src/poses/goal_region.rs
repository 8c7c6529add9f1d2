//! The reachable pose nearest to a goal that is not.

use clearway_map::{Cells, GridPoint, GridPose, Window};
use clearway_motion::PlanarPose;

use super::flood::Flood;
use super::grid::entries;
use super::job::Job;
use super::space::{Grade, Place, Space, run_through, sector_of};
use super::tree::Tree;
use crate::Failure;

/// The first square that is looked at reaches this many points from the goal.
const FIRST_REACH: usize = 4;
/// Points between two looks at whether to stop.
const POLL_EVERY: usize = 64;
/// The lattice's word that a heading fits is checked for at most this many at a point.
const YAWS_CHECKED: usize = 2;

/// Where a path may end instead of at its goal.
#[derive(Clone, Copy, Debug)]
pub struct GoalRegion<'a> {
    /// The goal, which may be anywhere.
    pub point: GridPoint,
    /// The yaws that will do. Any does if there are none.
    pub yaws: &'a [f64],
    /// How far from it the path may end.
    pub tolerance: Cells,
}

impl GoalRegion<'_> {
    /// The nearest pose at which the body fits.
    pub(super) fn nearest_clear(
        &self,
        job: &Job<'_>,
        space: &mut Space<'_>,
    ) -> Result<GridPose, Failure> {
        self.nearest(job, space, None)
    }

    /// The nearest pose that the body can reach from `tree`.
    pub(super) fn nearest_reached(
        &self,
        job: &Job<'_>,
        space: &mut Space<'_>,
        tree: &Tree,
    ) -> Result<GridPose, Failure> {
        let seeds: Vec<Place> =
            entries(job, space, tree, Grade::WIDE)?.iter().map(|entry| entry.place).collect();
        let mut flood =
            Flood::new(job, space, Grade::WIDE, &seeds, space.nearest(self.point), false);
        while flood.spread(space) {
            job.go_on()?;
        }
        self.nearest(job, space, Some(&flood))
    }

    fn nearest(
        &self,
        job: &Job<'_>,
        space: &mut Space<'_>,
        flood: Option<&Flood>,
    ) -> Result<GridPose, Failure> {
        let (middle, pitch) = (space.nearest(self.point), space.headings.pitch() as f64);
        let (mut best, mut least) = (None, self.tolerance.0);
        let mut looked = Window { cols: 0..0, rows: 0..0 };
        // Ever wider squares are looked at, until none can hold anything nearer.
        for reach in (0..32).map(|doublings| FIRST_REACH << doublings) {
            let square = Window::around(
                middle,
                reach.min((least / pitch) as usize + 2),
                space.cols,
                space.rows,
            );
            let is_new = |col, row| !(looked.cols.contains(&col) && looked.rows.contains(&row));
            for (count, at) in square.cells().filter(|at| is_new(at.col, at.row)).enumerate() {
                if count % POLL_EVERY == 0 {
                    job.go_on()?;
                }
                let distance = (space.headings.point(at) - self.point).norm();
                if distance > least {
                    continue;
                }
                let sectors =
                    space.sectors(at, if flood.is_some() { Grade::WIDE } else { Grade::TIGHT });
                let any = (self.yaws.is_empty() && sectors != 0).then_some(0..u128::BITS);
                let any = any.into_iter().flatten().map(|sector| space.pose(at, sector as i32).yaw);
                let fits = self.yaws.iter().copied().chain(any).filter(|&yaw| {
                    let place = || Place { at, run: run_through(sectors, sector_of(yaw)) };
                    sectors >> sector_of(yaw) & 1 != 0
                        && flood.is_none_or(|flood| flood.has_reached(place()))
                });
                let mut poses =
                    fits.take(YAWS_CHECKED).map(|yaw| GridPose::at(space.headings.point(at), yaw));
                if let Some(pose) = poses.find(|&pose| space.validator.pose_is_clear(pose)) {
                    (best, least) = (Some(pose), distance);
                }
            }
            if square == looked {
                break;
            }
            looked = square;
        }
        best.ok_or(Failure::NoPath)
    }
}
