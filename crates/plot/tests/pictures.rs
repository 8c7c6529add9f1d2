//! What ends up on the page.

use clearway_map::{Map, Point, Pose, cost};
use clearway_plot::{Canvas, Picture, Scatter, Series, View, color};
use ndarray::{Array2, s};

/// The mean position and the number of the pixels that have one colour.
fn spot(picture: &Picture, rgb: [u8; 3]) -> (f64, f64, usize) {
    let (width, _, pixels) = picture.rgba(1.5).unwrap();
    let hits = pixels.chunks(4).enumerate().filter(|(_, pixel)| pixel[..3] == rgb);
    let (x, y, count) = hits.fold((0, 0, 0), |(x, y, count), (i, _)| {
        (x + i % width as usize, y + i / width as usize, count + 1)
    });
    (x as f64 / count as f64, y as f64 / count as f64, count)
}

const OBSTACLE: [u8; 3] = [45, 55, 72];
const START: [u8; 3] = [0x00, 0x9e, 0x73];

#[test]
fn a_marker_lands_on_its_cell_however_the_map_is_turned() {
    for yaw in [0.0, 0.6, 3.1, -1.9] {
        let mut costs = Array2::zeros((40, 60));
        costs.slice_mut(s![5..11, 40..46]).fill(cost::LETHAL);
        let map = Map::from_costs(costs, 0.05, Pose::new(500_000.0, -7.0, yaw)).unwrap();
        let mut canvas = Canvas::new(&map, View::known(&map), 500.0);
        canvas.marker(
            map.frame().to_world(clearway_map::GridPoint::new(43.0, 8.0)),
            None,
            color::START,
        );
        let picture = Picture::new("", "", &[canvas.finish()], 1);
        let (block, marker) = (spot(&picture, OBSTACLE), spot(&picture, START));
        assert!(
            (block.0 - marker.0).hypot(block.1 - marker.1) < 1.5,
            "{yaw}: {block:?} {marker:?}"
        );
    }
}

#[test]
fn a_wall_one_cell_thick_survives_on_a_large_map() {
    for col in 1100..1104 {
        let mut costs = Array2::zeros((2000, 3000));
        costs.column_mut(col).fill(cost::LETHAL);
        let map = Map::from_costs(costs, 0.05, Pose::default()).unwrap();
        let picture =
            Picture::new("", "", &[Canvas::new(&map, View::known(&map), 300.0).finish()], 1);
        assert!(spot(&picture, OBSTACLE).2 > 250, "column {col}");
        assert!(picture.svg().len() < 20_000);
    }
}

#[test]
fn the_view_drops_unknown_borders_and_closes_in_on_a_short_path() {
    let mut costs = Array2::from_elem((3000, 3000), cost::UNKNOWN);
    costs.slice_mut(s![1000..2000, 500..2500]).fill(cost::FREE);
    let map = Map::from_costs(costs, 0.05, Pose::default()).unwrap();
    assert_eq!(
        View::known(&map),
        View { low: Point::new(23.0, 48.0), high: Point::new(127.0, 102.0) }
    );
    let close = View::around(&map, [Point::new(60.0, 70.0), Point::new(62.0, 71.0)]);
    assert_eq!(close, View { low: Point::new(55.0, 65.0), high: Point::new(67.0, 76.0) });
    assert_eq!(View::around(&map, [Point::new(1e300, f64::NAN)]), View::known(&map));
}

#[test]
fn text_stays_text() {
    let name = "<script>a & \"b\"\u{1}";
    let series = [Series { name: name.into(), color: color::PATH, points: vec![[1.0, 0.0]] }];
    let chart = Scatter { title: name, x_name: name, y_name: name, series: &series };
    let picture = Picture::new(name, name, &[chart.panel(300.0, 200.0)], 1);
    assert!(!picture.svg().contains("<script"));
    assert_eq!(picture.svg().matches("&lt;script&gt;a &amp; &quot;b&quot;").count(), 7);
    assert!(picture.png().is_ok());
}
