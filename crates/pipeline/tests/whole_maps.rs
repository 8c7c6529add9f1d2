//! A costmap that arrives whole.

mod scenes;

use clearway::{Map, Planner, Pose, Robot, cost};
use ndarray::{Array2, s};
use scenes::world;

#[test]
fn a_planner_given_a_new_map_equals_a_fresh_one() {
    let mut costs = Array2::zeros((700, 900));
    let map = |costs: &Array2<u8>, x| Map::from_costs(costs.clone(), 0.05, Pose::new(x, 0.0, 0.0));
    let fresh = |map: &Map| Planner::new(map, Robot::disc(0.22).unwrap()).unwrap();
    let mut planner = fresh(&map(&costs, 0.0).unwrap());
    let changes = [
        (s![250..270, 250..262], cost::LETHAL, 0.0),
        (s![255..258, 240..256], cost::FREE, 0.0),
        (s![699..700, 899..900], cost::UNKNOWN, 0.0),
        (s![100..650, 300..800], 40, 0.0),
        (s![0..1, 0..1], cost::FREE, -1.0),
    ];
    for (part, value, x) in changes {
        costs.slice_mut(part).fill(value);
        let map = map(&costs, x).unwrap();
        planner.set_map(&map).unwrap();
        let path =
            |planner: &Planner| planner.plan((2.0, 2.0), (30.0, 30.0)).unwrap().path().to_vec();
        assert!(world(&planner) == world(&fresh(&map)));
        assert_eq!(path(&planner), path(&fresh(&map)));
    }
}
