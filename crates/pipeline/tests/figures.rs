//! A plan's figures mean what they say.

mod scenes;

use clearway::{Point, Pose, Robot, Scene, Settings, cost};
use scenes::*;

#[test]
fn a_clearance_is_measured_or_is_said_not_to_be() {
    let cart = [[0.5, 0.25], [-0.5, 0.25], [-0.5, -0.25], [0.5, -0.25]];
    for (cell, robot) in [0.01, 0.05, 0.5]
        .into_iter()
        .flat_map(|cell| [Robot::disc(0.25), Robot::polygon(&cart)].map(|robot| (cell, robot)))
    {
        let side = 200.0 * f64::max(cell, 0.05);
        let floor = painted(side, side, cell, |_, _| cost::FREE);
        let scene = Scene::new(&floor, robot.unwrap(), &Settings::default()).unwrap();
        let verdicts = (0..=50).map(|step| {
            let y = 0.3 + (0.5 * side - 0.3) * f64::from(step) / 50.0;
            let verdict = scene.check(&[0.49, 0.51].map(|x| Pose::new(x * side, y, 0.0))).unwrap();
            let is_true = (verdict.min_clearance - (y - 0.25)).abs() <= 0.5 * cell;
            assert!(if verdict.in_the_open { y > 1.2 } else { is_true }, "{y}: {verdict:?}");
            verdict.in_the_open
        });
        assert_eq!(verdicts.fold([false; 2], |[any, _], open| [any || !open, open]), [true; 2]);
    }
}

#[test]
fn a_smooth_path_has_a_turn_for_each_bend() {
    let wave = (0..=400).map(|step| {
        let x = 0.02 * f64::from(step);
        Point::new(1.0 + x, 3.0 + (0.25 * std::f64::consts::PI * x).sin())
    });
    let (wave, floor): (Vec<Point>, _) = (wave.collect(), scene(10.0, 6.0, |_, _| false));
    for radius in [0.0, 0.25] {
        assert_eq!(planner(&floor, radius, |_| {}).smooth(&wave).unwrap().work().turns, 2);
    }
}
