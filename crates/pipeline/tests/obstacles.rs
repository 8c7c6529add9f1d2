//! What counts as an obstacle: the lethal threshold and the marks of scans.

mod scenes;

use clearway::{Cell, Config, Map, Planner, Point, Pose, Robot, Scene, Settings, cost};
use ndarray::{Array2, array};
use scenes::*;

/// A 4 x 2 m room that a wall of this occupancy divides at x = 2.
fn divided(occupancy: i8) -> Map {
    let cells = Array2::from_shape_fn((40, 80), |(_, col)| if col == 40 { occupancy } else { 0 });
    Map::from_occupancy(cells.view(), CELL, Pose::default()).unwrap()
}

fn crosses(planner: &Planner) -> bool {
    planner.plan((1.0, 1.0), (3.0, 1.0)).is_ok()
}

fn strict(map: &Map) -> Planner {
    planner(map, 0.2, |s| s.lethal_cost_threshold = 65)
}

#[test]
fn an_occupancy_at_the_threshold_is_an_obstacle() {
    for threshold in [1, 2, 50, 65, 98] {
        let at =
            |occupancy| planner(&divided(occupancy), 0.2, |s| s.lethal_cost_threshold = threshold);
        assert!(!crosses(&at(threshold as i8)) && crosses(&at(threshold as i8 - 1)), "{threshold}");
    }
    assert!(crosses(&planner(&divided(98), 0.2, |_| {})));
    assert_eq!(strict(&divided(-1)).map(), &divided(-1));
}

#[test]
fn the_threshold_holds_for_every_later_map() {
    let (wall, line) = (divided(90), [1.0, 3.0].map(|x| Pose::new(x, 1.0, 0.0)));
    let mut planner = strict(&divided(0));
    let mut scene = Scene::new(&divided(0), planner.robot().clone(), planner.settings()).unwrap();
    planner.set_map(&wall).unwrap();
    scene.set_map(&wall);
    assert!(!crosses(&planner) && !scene.check(&line).unwrap().is_clear);

    let (robot, settings) = (planner.robot().clone(), planner.settings().clone());
    let lenient = Planner::new(&wall, robot.clone()).unwrap();
    assert!(!crosses(&lenient.reconfigured(robot.clone(), settings).unwrap()));
    let refused = planner.reconfigured(robot, Settings::default()).unwrap_err().to_string();
    assert!(refused.contains("cannot rise from 65 to 100"), "{refused}");
}

#[test]
fn a_costmap_and_a_masks_soft_costs_have_no_threshold() {
    let costmap = Map::from_costs(divided(90).costs().to_owned(), CELL, Pose::default()).unwrap();
    assert!(crosses(&strict(&costmap)));
    assert!(crosses(&strict(&divided(0).with_lethal_threshold(65).with_keepout(&divided(90)))));
}

#[test]
fn nav2s_threshold_is_imported_or_must_be_given() {
    let import = |value: &str| {
        let mut params = clearway::Nav2Params::default();
        params.set("/global_costmap/global_costmap", "robot_radius", "0.2");
        params.set("/global_costmap/global_costmap", "lethal_cost_threshold", value);
        let mut config = Config::default();
        config.apply_nav2(&params).map(|_| config).map_err(|error| error.to_string())
    };
    assert!(!crosses(&import("65").unwrap().planner(&divided(90)).unwrap()));
    assert_eq!(import("254").unwrap().settings.lethal_cost_threshold, 100);
    for unusable in ["0", "-1", "$(var lethal)"] {
        assert!(import(unusable).unwrap_err().contains("`lethal_cost_threshold`"), "{unusable}");
    }
}

/// Along y = 1: floor at x = 0.5, a soft cost at 1.5, unknown at 2.5, a wall at 3.5, a zone at 4.5.
fn varied() -> Map {
    let kinds = [cost::FREE, 100, cost::UNKNOWN, cost::LETHAL, cost::FREE];
    let zone = Map::from_costs(array![[cost::LETHAL]], 1.0, Pose::new(4.0, 0.5, 0.0)).unwrap();
    painted(5.0, 3.0, CELL, |x, y| if y < 1.5 { kinds[x as usize] } else { 0 }).with_keepout(&zone)
}

fn scan() -> [Point; 5] {
    [0.52, 1.52, 2.52, 3.52, 4.52].map(|x| Point::new(x, 1.02))
}

#[test]
fn clearing_a_scan_gives_back_the_map() {
    let fresh = planner(&varied(), 0.2, |_| {});
    let mut marked = fresh.clone();
    marked.remove_points(&scan());
    assert!(world(&marked) == world(&fresh), "only marks are removed");
    marked.add_points(&scan());
    marked.add_points(&scan());
    assert!(scan().iter().all(|&hit| marked.map().cost_at(hit) == cost::LETHAL));

    let mut partly = marked.with_robot(Robot::disc(0.1).unwrap()).unwrap();
    partly.remove_points(&[scan()[1], Point::new(f64::NAN, 0.0), Point::new(-9.0, 0.0)]);
    assert_eq!([0, 1].map(|hit| partly.map().cost_at(scan()[hit])), [cost::LETHAL, 100]);

    marked.clear_points();
    assert!(world(&marked) == world(&fresh));
    let route = |planner: &Planner| planner.plan((0.5, 0.3), (0.5, 2.0)).unwrap().path().to_vec();
    assert_eq!(route(&marked), route(&fresh));
}

#[test]
fn clearing_leaves_what_was_written_since() {
    let hit = scan()[0];
    let cell: Cell = varied().frame().cell_containing(hit).unwrap();
    let writes: [&dyn Fn(&mut Planner); 3] = [
        &|planner| planner.set_cells(&[(cell, cost::LETHAL)]).unwrap(),
        &|planner| planner.set_patch(cell, array![[cost::LETHAL]].view()).unwrap(),
        &|planner| planner.set_map(&planner.map().clone()).unwrap(),
    ];
    for write in writes {
        let mut planner = planner(&varied(), 0.2, |_| {});
        planner.add_points(&[hit]);
        write(&mut planner);
        planner.clear_points();
        assert_eq!(planner.map().cost_at(hit), cost::LETHAL);
    }

    let (mut lenient, on_wall) = (planner(&divided(90), 0.2, |_| {}), Point::new(2.02, 1.0));
    lenient.add_points(&[on_wall, hit]);
    let settings = Settings { lethal_cost_threshold: 65, ..Settings::default() };
    let mut stricter = lenient.reconfigured(lenient.robot().clone(), settings).unwrap();
    assert_eq!(stricter.map().cost_at(hit), cost::LETHAL);
    stricter.clear_points();
    assert_eq!(stricter.map(), &divided(100));
}

#[test]
fn marks_move_with_a_rolling_window() {
    let [mut marked, mut fresh] = [(); 2].map(|()| planner(&varied(), 0.2, |_| {}));
    marked.add_points(&scan());
    for planner in [&mut marked, &mut fresh] {
        planner.roll_to(Point::new(3.5, 1.0), |_| 7).unwrap();
    }
    assert!(marked.map() != fresh.map());
    marked.clear_points();
    assert!(world(&marked) == world(&fresh));
}
