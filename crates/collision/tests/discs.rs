//! The fields and the proofs for discs, against slow and obvious geometry.

use clearway_collision::{Disc, Footprint, Lattice, Placement, Validator};
use clearway_esdf::{SignedField, World};
use clearway_map::{Cells, GridPoint, GridPose, Map, Point, Pose, Vector, Window, cost};
use geo::{Distance, Euclidean, Line, Rect};
use ndarray::{Array2, s};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

fn random_map(random: &mut Random, longest: usize) -> Map {
    let (rows, cols) = (random.random_range(1..longest), random.random_range(1..longest));
    let mut costs = Array2::zeros((rows, cols));
    for _ in 0..random.random_range(0..14) {
        let (row, col) = (random.random_range(0..rows), random.random_range(0..cols));
        let (height, width) = (random.random_range(1..6), random.random_range(1..6));
        costs
            .slice_mut(s![row..rows.min(row + height), col..cols.min(col + width)])
            .fill(cost::LETHAL);
    }
    Map::from_costs(costs, 1.0, Pose::default()).unwrap()
}

fn random_point(random: &mut Random, map: &Map) -> GridPoint {
    let size = Vector::new(map.frame().cols() as f64, map.frame().rows() as f64);
    let point = size.map(|side| random.random_range(0.0..side));
    // Half-cell positions make the ties and the axis-parallel segments.
    GridPoint::from(if random.random_bool(0.3) {
        point.map(|v| (2.0 * v).round() / 2.0)
    } else {
        point
    })
}

fn distance_to_cells(map: &Map, value: u8, a: GridPoint, b: GridPoint) -> f64 {
    let line = Line::new((a.x, a.y), (b.x, b.y));
    let costs = map.costs();
    let cells = costs.indexed_iter().filter(|(_, cost)| **cost == value);
    let distances = cells.map(|((row, col), _)| {
        let (x, y) = (col as f64, row as f64);
        let square = Rect::new((x, y), (x + 1.0, y + 1.0)).to_polygon();
        if a == b {
            Euclidean.distance(&line.start_point(), &square)
        } else {
            Euclidean.distance(&line, &square)
        }
    });
    distances.fold(f64::INFINITY, f64::min)
}

fn distance(map: &Map, a: GridPoint, b: GridPoint) -> f64 {
    let (cols, rows) = (map.frame().cols() as f64, map.frame().rows() as f64);
    let edges = [a, b].into_iter().flat_map(|p| [p.x, p.y, cols - p.x, rows - p.y]);
    edges.fold(distance_to_cells(map, cost::LETHAL, a, b), f64::min)
}

fn cases(count: u64, longest: usize) -> impl Iterator<Item = (Random, Map)> {
    (0..count).map(move |seed| {
        let mut random = Random::seed_from_u64(seed);
        let map = random_map(&mut random, longest);
        (random, map)
    })
}

#[test]
fn the_field_is_exact_up_to_its_reach() {
    for (mut random, map) in cases(12, 150).chain(cases(30, 20)) {
        let reach = [3, 20, 255][random.random_range(0..3)];
        let world = World::new(&map, false, reach);
        for ((row, col), &squared) in world.field().squared().indexed_iter().step_by(7) {
            let corner = GridPoint::new(col as f64, row as f64);
            let expected = distance(&map, corner, corner).min(reach.into()).powi(2).round();
            assert_eq!(f64::from(squared), expected, "at {corner:?}");
        }
    }
}

#[test]
fn the_signed_field_is_exact_on_both_sides() {
    for (_, map) in cases(60, 16).chain(cases(2, 80)) {
        let field = SignedField::new(&map, false);
        for ((row, col), &value) in field.corner_values().indexed_iter().step_by(3) {
            let corner = GridPoint::new(col as f64, row as f64);
            let outside = distance(&map, corner, corner);
            let inside = || distance_to_cells(&map, cost::FREE, corner, corner);
            let expected = if outside > 0.0 { outside } else { -inside() };
            let all_blocked = expected.is_infinite() && value < 0.0;
            assert!((f64::from(value) - expected).abs() < 1e-5 || all_blocked, "at {corner:?}");
        }
    }
}

#[test]
fn signed_queries_follow_the_frames() {
    let origin = Pose::new(500_000.0, 4_000_000.0, std::f64::consts::FRAC_PI_2);
    let map = Map::from_costs(Array2::zeros((100, 100)), 0.1, origin).unwrap();
    let field = SignedField::new(&map, false);
    let point = Point::new(origin.x - 5.0, origin.y + 1.25);
    assert!((field.distance(point) - 1.25).abs() < 1e-6);
    assert!((field.gradient(point) - Vector::y()).norm() < 1e-5);
    assert!((field.distance(point - Vector::y() * 3.25) + 2.0).abs() < 1e-6);
    let (distance, gradient) =
        field.in_robot_frame(Pose::at(point, origin.yaw), Point::new(0.5, 0.0));
    assert!((distance - 1.75).abs() < 1e-6 && (gradient - Vector::x()).norm() < 1e-5);
}

#[test]
fn the_line_of_sight_and_its_bounds_agree_with_geometry() {
    let mut verdicts = [0; 2];
    for (mut random, map) in cases(150, 90) {
        let world = World::new(&map, false, [4, 40][random.random_range(0..2)]);
        for _ in 0..60 {
            let (a, b) = (random_point(&mut random, &map), random_point(&mut random, &map));
            let truth = distance(&map, a, b);
            let nearest = world.field().obstacles().nearest(a, b, 200.0).unwrap();
            assert!((nearest.distance - truth).abs() < 1e-9, "{a:?} to {b:?}");
            assert!(world.field().squared_lower_bound(a) <= distance(&map, a, a).powi(2) + 1e-9);
            for radius in [0.0, 0.001, 0.4, 2.2, truth - 1e-4, truth + 1e-4] {
                if radius > 1e-5 || (radius == 0.0 && truth > 0.0) {
                    let clear = Disc::new(&world, Cells(radius)).segment_is_clear(a, b);
                    assert_eq!(clear, truth >= radius, "{a:?} to {b:?} with radius {radius}");
                    let disc = Disc::new(&world, Cells(radius));
                    if disc.point_is_clear(a) && disc.point_is_clear(b) {
                        assert_eq!(disc.sees_at_risk(a, b, Cells(6.0)).is_some(), clear);
                    }
                    verdicts[usize::from(clear)] += 1;
                }
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 5000), "{verdicts:?}");
}

#[test]
fn a_point_may_touch_but_not_enter_or_slip_through() {
    // Between half-cell ends, an entry is deep enough for dense samples to see.
    for (mut random, map) in cases(400, 12) {
        let world = World::new(&map, false, 8);
        let blocked = |p: GridPoint| {
            world.field().obstacles().is_blocked(p.x.floor() as isize, p.y.floor() as isize)
        };
        for _ in 0..20 {
            let [a, b] = [(); 2].map(|()| {
                GridPoint::from(random_point(&mut random, &map).map(|v| (2.0 * v).round() / 2.0))
            });
            let halves = ((b - a) * 2.0).map(|v| v.abs().max(1.0));
            let samples = 2 * halves.product() as usize;
            let solid = (0..=samples).any(|i| {
                let p = a + (b - a) * (i as f64 / samples as f64);
                let [sw, se, nw, ne] = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
                    .map(|(x, y)| blocked(p + Vector::new(x, y) * 1e-9));
                sw == ne && se == nw && (sw || se)
            });
            assert_eq!(
                Disc::new(&world, Cells(0.0)).segment_is_clear(a, b),
                !solid,
                "{a:?} to {b:?}"
            );
        }
    }
}

#[test]
fn a_polylines_clearance_is_a_tight_lower_bound() {
    for (mut random, map) in cases(400, 90) {
        let world = World::new(&map, false, 60);
        let (step, bend) =
            ([0.7, 1.0, 25.0][random.random_range(0..3)], random.random_range(-0.1..0.1));
        let (mut point, mut heading) =
            (random_point(&mut random, &map), random.random_range(0.0..6.3f64));
        let mut points = vec![point];
        for _ in 0..random.random_range(0..50) {
            heading += bend;
            point += Vector::new(heading.cos(), heading.sin()) * step;
            if !map.frame().covers(point) {
                break;
            }
            points.push(point);
        }
        let first = distance(&map, points[0], points[0]);
        let truth =
            points.windows(2).map(|pair| distance(&map, pair[0], pair[1])).fold(first, f64::min);
        for radius in [0.3, 2.0, truth - 1e-4, truth + 1e-4].into_iter().filter(|&r| r > 1e-5) {
            let verdict = Validator::new(&world, &Footprint::disc(Cells(radius)), Cells(0.0))
                .validate(points.iter().map(|&position| GridPose { position, yaw: position.x }));
            assert_eq!(verdict.is_clear, truth >= radius - 1e-9);
            assert!(
                (truth - 0.5..truth + 1e-6).contains(&(verdict.least.0 + radius)),
                "{verdict:?} {truth}"
            );
            assert!(distance(&map, verdict.tightest, verdict.tightest) < truth + 0.5);
        }
    }
}

#[test]
fn the_lattice_holds_exactly_the_clear_points() {
    for (mut random, mut map) in cases(60, 140) {
        map.costs_mut().iter_mut().step_by(97).for_each(|cell| *cell = cost::INSCRIBED);
        let world = World::new(&map, false, 30);
        let disc = Disc::new(
            &world,
            Cells([0.0, 0.5, 1.0, random.random_range(0.0..9.0)][random.random_range(0..4)]),
        )
        .guarded();
        for placement in [Placement::Centres, Placement::Corners] {
            let lattice = Lattice::new(&disc, placement);
            for cell in Window::whole(map.frame().cols(), map.frame().rows()).cells() {
                let expected = disc.point_is_clear(lattice.point(cell));
                assert_eq!(
                    lattice.fits().get(cell.col, cell.row),
                    expected,
                    "{cell:?} {placement:?}"
                );
            }
        }
    }
}

#[test]
fn an_edit_equals_a_fresh_build() {
    for (mut random, map) in cases(40, 200) {
        let (cols, rows) = (map.frame().cols(), map.frame().rows());
        let (allow_unknown, reach) = (random.random(), random.random_range(1..50));
        let mut world = World::new(&map, allow_unknown, reach);
        let mut lattice =
            Lattice::new(&Disc::new(&world, Cells(2.6)).guarded(), Placement::Corners);
        for _ in 0..6 {
            let (col, row) = (random.random_range(0..cols), random.random_range(0..rows));
            let cells = Window { cols: col..col + 1, rows: row..row + 1 }.grown(
                random.random_range(0..30),
                cols,
                rows,
            );
            let value = [0, 0, 90, 253, 254, 255][random.random_range(0..6)];
            let changes = world.edit(&[cells], |_, mut patch| patch.fill(value));
            assert!(world == World::new(world.map(), allow_unknown, reach));
            let disc = Disc::new(&world, Cells(2.6)).guarded();
            lattice.update(&disc, changes.shift, &changes.cells);
            assert!(lattice == Lattice::new(&disc, Placement::Corners));
        }
    }
}
