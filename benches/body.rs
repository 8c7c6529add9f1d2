//! The body's field beside exact geometry, the swept proof, and plans for a forklift.

use std::f64::consts::TAU;
use std::hint::black_box;

use clearway::{BodyField, Map, Outline, Planner, Point, Pose, Robot, cost};
use criterion::{BenchmarkId, Criterion, Throughput};
use ndarray::Array2;

const FORKLIFT: [[f64; 2]; 4] = [[0.9, 0.3], [0.9, -0.3], [-0.3, -0.3], [-0.3, 0.3]];
const POINTS: u32 = 1024;

fn querying(criterion: &mut Criterion) {
    // Multiples of two irrational numbers spread the points evenly, in no order, within the reach.
    let spread = |step: f64, half: f64| -> Vec<f32> {
        (0..POINTS)
            .map(|index| (half * (2.0 * (step * f64::from(index)).fract() - 1.0)) as f32)
            .collect()
    };
    let (x, y) = (spread(0.754_877_666, 1.1), spread(0.569_840_291, 0.8));
    let points: Vec<Point> =
        x.iter().zip(&y).map(|(&x, &y)| Point::new(x.into(), y.into())).collect();
    let mut group = criterion.benchmark_group("body query");
    group.throughput(Throughput::Elements(POINTS.into()));
    for corners in [4, 64] {
        let angles = (0..corners).map(|index| TAU * (f64::from(index) + 0.5) / f64::from(corners));
        let oval: Vec<Point> =
            angles.map(|angle| Point::new(0.85 * angle.cos(), 0.43 * angle.sin())).collect();
        let outline = Outline::new(&oval).unwrap();
        let (field, mut out) = (BodyField::new(&outline, 0.025, 0.5), vec![0.0; points.len()]);
        group.bench_function(BenchmarkId::new("exact", corners), |b| {
            b.iter(|| {
                black_box(&points).iter().map(|&at| outline.signed_distance(at)).sum::<f64>()
            });
        });
        group.bench_function(BenchmarkId::new("field", corners), |b| {
            b.iter(|| black_box(&points).iter().map(|&at| field.distance(at)).sum::<f64>());
        });
        group.bench_function(BenchmarkId::new("field batch", corners), |b| {
            b.iter(|| field.distances(black_box(&x), &y, black_box(&mut out)));
        });
    }
}

fn planning(criterion: &mut Criterion) {
    let map = Map::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../datasets/workshop.yaml")).unwrap();
    let planner = Planner::new(&map, Robot::polygon(&FORKLIFT).unwrap()).unwrap();
    let (start, goal) = (Pose::new(1.2, 1.2, 0.0), Pose::new(12.05, 6.7, 1.571));
    let plan = planner.plan(start, goal).unwrap();
    let mut group = criterion.benchmark_group("forklift");
    group.bench_function("change of robot", |b| {
        b.iter(|| planner.with_robot(planner.robot().clone()));
    });
    group.bench_function("plan", |b| b.iter(|| planner.plan(start, goal)));
    group.bench_function("proof", |b| b.iter(|| planner.check(plan.path())));
}

/// Two halves of a floor full of posts, joined by a dog-leg that only the inscribed disc takes.
fn unreachable(criterion: &mut Criterion) {
    let costs = Array2::from_shape_fn((2000, 2000), |(row, col)| {
        let dog_leg = [(1000..1016, 960..1008), (1000..1080, 992..1008), (1064..1080, 992..1040)];
        let is_blocked = if (960..1040).contains(&col) {
            !dog_leg.iter().any(|(rows, cols)| rows.contains(&row) && cols.contains(&col))
        } else {
            row % 40 < 6 && col % 40 > 16 && col % 40 < 23
        };
        if is_blocked { cost::LETHAL } else { cost::FREE }
    });
    let map = Map::from_costs(costs, 0.05, Pose::default()).unwrap();
    let planner = Planner::new(&map, Robot::polygon(&FORKLIFT).unwrap()).unwrap();
    let (start, goal) = (Pose::new(5.0, 5.2, 0.0), Pose::new(95.0, 95.2, 0.0));
    assert!(planner.with_robot(Robot::disc(0.3).unwrap()).unwrap().plan(start, goal).is_ok());
    assert_eq!(planner.plan(start, goal).unwrap_err().status(), "no_path");
    let mut group = criterion.benchmark_group("forklift");
    group.sample_size(10);
    group.bench_function("no path on 2000 x 2000", |b| b.iter(|| planner.plan(start, goal)));
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    querying(&mut criterion);
    planning(&mut criterion);
    unreachable(&mut criterion);
    criterion.final_summary();
}
