//! Seeded queries that are known to be solvable.

use std::f64::consts::PI;

use clearway_map::{Cell, Pose, cost};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{Planner, Query, SetupError, Status, Target};

/// How many places, and then how many pairs of them, are tried for one query.
const PLACES_TRIED: usize = 100_000;
const PAIRS_TRIED: usize = 2_000;

/// Draws queries evenly over the floor, and keeps those that the planner solves exactly.
#[derive(Debug)]
pub struct QuerySampler<'a> {
    planner: &'a Planner,
    /// How many cells of floor there are in each row and those before it.
    floor_up_to: Vec<usize>,
    /// The same seed gives the same queries.
    pub seed: u64,
    /// The least straight-line distance between the ends. A fifth of the root of the floor's area
    /// at first.
    pub min_distance: f64,
    /// Whether the ends have a yaw, as a polygon's have at first.
    pub headings: bool,
}

fn is_floor(cell: u8) -> bool {
    cell <= cost::HIGHEST_SOFT
}

impl<'a> QuerySampler<'a> {
    /// For the planner's map and robot.
    pub fn new(planner: &'a Planner, seed: u64) -> Self {
        let (costs, mut floor) = (planner.map().costs(), 0);
        let count = |row: ndarray::ArrayView1<'_, u8>| {
            floor += row.fold(0, |count, &cell| count + usize::from(is_floor(cell)));
            floor
        };
        let floor_up_to = costs.rows().into_iter().map(count).collect();
        let min_distance = (floor as f64).sqrt() * planner.map().frame().resolution() / 5.0;
        Self {
            planner,
            floor_up_to,
            seed,
            min_distance,
            headings: planner.robot().outline().is_some(),
        }
    }

    /// The query with this number. It does not depend on which others are asked for.
    ///
    /// # Errors
    /// If the robot fits nowhere, or no two places far enough apart are connected.
    pub fn query(&self, number: u64) -> Result<Query, SetupError> {
        // Mixed first, or neighbouring seeds would share their queries.
        let mixed: u64 = Xoshiro256PlusPlus::seed_from_u64(self.seed).random();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(mixed ^ number);
        for _ in 0..PAIRS_TRIED {
            let query = Query::new(self.place(&mut rng)?, self.place(&mut rng)?);
            if (query.goal.position - query.start.position).norm() >= self.min_distance
                && self.planner.solve(&query).is_ok_and(|plan| plan.status() == Status::Ok)
            {
                return Ok(query);
            }
        }
        Err(SetupError::Invalid(format!(
            "none of {PAIRS_TRIED} pairs of places was connected and {:.2} m apart; ask for a \
             shorter least distance, or use a smaller robot",
            self.min_distance
        )))
    }

    fn place(&self, rng: &mut Xoshiro256PlusPlus) -> Result<Target, SetupError> {
        let rounded = |value: f64| (value * 1e4).round() / 1e4;
        let fitting = std::iter::from_fn(|| {
            let centre = self.planner.map().frame().cell_center(self.floor_cell(rng)?);
            Some(Pose::at(centre.map(rounded), rounded(rng.random_range(-PI..PI))))
        })
        .take(PLACES_TRIED)
        .find(|&pose| self.planner.check(&[pose]).is_ok_and(|verdict| verdict.is_clear));
        let nowhere = "no place was found where the robot fits; use a smaller robot or margin";
        let pose = fitting.ok_or_else(|| SetupError::Invalid(nowhere.to_owned()))?;
        Ok(if self.headings { pose.into() } else { pose.position().into() })
    }

    /// A row by its share of the floor, then any of that row's floor.
    fn floor_cell(&self, rng: &mut Xoshiro256PlusPlus) -> Option<Cell> {
        let floor = self.floor_up_to.last().filter(|&&floor| floor > 0)?;
        let (costs, pick) = (self.planner.map().costs(), rng.random_range(0..*floor));
        let row = self.floor_up_to.partition_point(|&up_to| up_to <= pick);
        let mut cols = std::iter::repeat_with(|| rng.random_range(0..costs.ncols()));
        cols.find(|&col| is_floor(costs[[row, col]])).map(|col| Cell { col, row })
    }
}
