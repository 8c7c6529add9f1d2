//! Speed limits from a mask, where the mask says nothing.

use clearway::{Map, Planner, Pose, Robot};
use clearway_control::{Limits, SpeedMask, SpeedUnit, Trajectory};
use ndarray::{Array2, array};

#[test]
fn an_unknown_cell_and_the_outside_keep_the_last_limit() {
    let floor = Map::from_costs(Array2::zeros((4, 30)), 1.0, Pose::default()).unwrap();
    let planner = Planner::new(&floor, Robot::disc(0.2).unwrap()).unwrap();
    let values = array![[-1, 25, -1, 0, -1, 50]];
    let zones = Map::from_occupancy(values.view(), 4.0, Pose::default()).unwrap();
    let mask = SpeedMask::new(zones, SpeedUnit::Percent, 0.0, 1.0).unwrap();
    let path = [0.5, 9.0, 29.0].map(|x| Pose::new(x, 2.0, 0.0));
    let limits = Limits { speed: 1.0, ..Limits::default() };
    let trajectory = Trajectory::new(&planner, &path, &limits, Some(&mask)).unwrap();
    let speed_at = |x: f64| {
        let mut states = (0..).map(|step| trajectory.at(0.05 * f64::from(step)));
        (100.0 * states.find(|state| state.pose.x >= x).unwrap().speed).round()
    };
    let middles = [2.0, 6.0, 10.0, 14.0, 18.0, 22.0, 26.0];
    assert_eq!(middles.map(speed_at), [100.0, 25.0, 25.0, 100.0, 100.0, 50.0, 50.0]);
}
