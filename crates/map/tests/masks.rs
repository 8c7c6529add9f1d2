//! Occupancy values and keepout masks.

use clearway_map::cost::{self, FREE, LETHAL, UNKNOWN};
use clearway_map::{Frame, Map, Point, Pose};
use ndarray::{Array2, array};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

#[test]
fn occupancy_comes_back_exactly_and_99_is_inscribed() {
    for value in 0..=100 {
        let cost = cost::from_occupancy(value);
        assert_eq!(cost::to_occupancy(cost), Some(value as u8));
        assert_eq!((cost == FREE, cost > cost::HIGHEST_SOFT), (value == 0, value >= 99));
    }
    assert_eq!([99, 100].map(cost::from_occupancy), [cost::INSCRIBED, LETHAL]);
    assert_eq!(cost::to_occupancy(cost::HIGHEST_SOFT), Some(98));
    let map = |cells: Array2<i8>| Map::from_occupancy(cells.t(), 1.0, Pose::default());
    assert_eq!(
        map(array![[-1, 100], [0, 50]]).unwrap().costs(),
        array![[UNKNOWN, FREE], [LETHAL, 127]]
    );
    assert!(map(array![[0, 101]]).unwrap_err().to_string().contains("row 1, column 0 is 101"));
}

#[test]
fn an_aligned_mask_changes_only_its_own_cells() {
    let grid = |costs| Map::from_costs(costs, 0.03, Pose::new(-15.1, 4_649_776.3, 0.4)).unwrap();
    let map = grid(array![[FREE, UNKNOWN, 90, 90], [FREE, UNKNOWN, LETHAL, FREE]]);
    let mask = grid(array![[LETHAL, LETHAL, 50, 120], [UNKNOWN, 50, 50, FREE]]);
    let expected = array![[LETHAL, LETHAL, 90, 120], [FREE, UNKNOWN, LETHAL, FREE]];
    assert_eq!(map.with_keepout(&mask).costs(), expected);
}

fn square(frame: &Frame, (row, col): (usize, usize)) -> [Point; 4] {
    [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| {
        frame.to_world(clearway_map::GridPoint::new((col + x) as f64, (row + y) as f64))
    })
}

/// Whether an edge of `a` has all of `b` outside it.
fn separates(a: &[Point; 4], b: &[Point; 4]) -> bool {
    (0..4).any(|i| b.iter().all(|p| (a[(i + 1) % 4] - a[i]).perp(&(p - a[i])) <= 0.0))
}

#[test]
fn a_mask_of_any_scale_and_heading_blocks_exactly_the_cells_it_overlaps() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for round in 0..200 {
        let mut grid = |share: f64| {
            let costs =
                Array2::from_shape_fn((9, 12), |_| LETHAL * u8::from(rng.random_bool(share)));
            let yaw = if round % 3 == 0 { 0.0 } else { rng.random_range(-3.0..3.0) };
            let origin = Pose::new(rng.random_range(-0.3..0.3), rng.random_range(-0.3..0.3), yaw);
            Map::from_costs(costs, rng.random_range(0.03..0.3), origin).unwrap()
        };
        let (map, mask) = (grid(0.0), grid(0.2));
        let forbidden =
            mask.costs().into_iter().zip(ndarray::indices((9, 12))).filter(|(v, _)| **v == LETHAL);
        let zones: Vec<_> = forbidden.map(|(_, at)| square(mask.frame(), at)).collect();
        for (at, &value) in map.clone().with_keepout(&mask).costs().indexed_iter() {
            let cell = square(map.frame(), at);
            let overlaps =
                zones.iter().any(|zone| !separates(zone, &cell) && !separates(&cell, zone));
            assert_eq!(value == LETHAL, overlaps, "round {round}, cell {at:?}");
        }
    }
}
