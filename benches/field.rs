//! Building, updating and querying the fields, and the line of sight beside Bresenham's.

use std::hint::black_box;

use clearway::{Cell, Map, Pose, SignedField, Vector, cost};
use clearway_benches::Workload;
use clearway_collision::{Disc, Validator};
use clearway_esdf::World;
use clearway_map::{Cells, GridPoint};
use criterion::{BenchmarkId, Criterion, Throughput};
use ndarray::Array2;

fn building(criterion: &mut Criterion, work: &Workload) {
    let mut planner = work.planner(|_| {});
    let reach = Validator::from(&*planner).world().field().reach() as u8;
    let mut group = criterion.benchmark_group("build");
    group.sample_size(20);
    group.bench_function("capped field", |b| b.iter(|| World::new(&work.map, false, reach)));
    group.bench_function("signed field", |b| b.iter(|| SignedField::new(&work.map, false)));
    group.bench_function("planner", |b| b.iter(|| work.planner(|_| {})));

    // A box of a square metre appears and goes again at each query's start in turn.
    let (frame, side) = (*work.map.frame(), work.cells(1.0).0 as usize);
    let patches = work.queries.iter().flat_map(|[start, _]| {
        let cell = frame.cell_containing(*start).unwrap();
        let corner =
            Cell { col: cell.col.min(frame.cols() - side), row: cell.row.min(frame.rows() - side) };
        let before = Array2::from_shape_fn((side, side), |(up, right)| {
            work.map.costs()[[corner.row + up, corner.col + right]]
        });
        [(corner, Array2::from_elem((side, side), cost::LETHAL)), (corner, before)]
    });
    let patches: Vec<_> = patches.collect();
    let mut patches = patches.iter().cycle();
    group.bench_function("update of 1 x 1 m", |b| {
        b.iter(|| patches.next().map(|(corner, patch)| planner.set_patch(*corner, patch.view())));
    });
}

fn querying(criterion: &mut Criterion, work: &Workload) {
    let field = SignedField::new(&work.map, false);
    let points = work.queries.as_flattened();
    let mut group = criterion.benchmark_group("query");
    group.throughput(Throughput::Elements(points.len() as u64));
    group.bench_function("distance", |b| {
        b.iter(|| points.iter().map(|&at| field.distance(at)).sum::<f64>());
    });
    group.bench_function("gradient", |b| {
        b.iter(|| points.iter().map(|&at| field.gradient(at)).sum::<Vector>());
    });
}

/// The usual walk over an inflated grid. It can miss a cell whose corner the line clips.
fn bresenham_sees(free: &[bool], cols: isize, a: GridPoint, b: GridPoint) -> bool {
    let (across, up) = (b.x as isize - a.x as isize, b.y as isize - a.y as isize);
    let (mut long, mut short) = ((across.abs(), across.signum()), (up.abs(), up.signum() * cols));
    if long.0 < short.0 {
        (long, short) = (short, long);
    }
    let (mut index, mut error) = (a.y as isize * cols + a.x as isize, long.0 / 2);
    (0..=long.0).all(|_| {
        let is_free = free[index as usize];
        (index, error) = (index + long.1, error + short.0);
        if error >= long.0 {
            (index, error) = (index + short.1, error - long.0);
        }
        is_free
    })
}

fn line_of_sight(criterion: &mut Criterion) {
    const SIDE: usize = 800;
    let floor = Map::from_costs(Array2::zeros((SIDE, SIDE)), 0.05, Pose::default()).unwrap();
    let planner = clearway::Planner::new(&floor, clearway::Robot::disc(0.22).unwrap()).unwrap();
    let (disc, free) = (
        Disc::new(Validator::from(&*planner).world(), Cells(4.4)),
        black_box(vec![true; SIDE * SIDE]),
    );
    let mut group = criterion.benchmark_group("sight");
    group.throughput(Throughput::Elements(64));
    for metres in [5, 10, 20] {
        let lines = (0..64).map(f64::from).map(|turn| {
            let (middle, half) = (
                GridPoint::new(370.3 + turn, 430.6 - turn),
                Vector::new(turn.cos(), turn.sin()) * 10.0 * f64::from(metres),
            );
            (middle - half, middle + half)
        });
        let lines: Vec<(GridPoint, GridPoint)> = lines.collect();
        group.bench_function(BenchmarkId::new("clearway", metres), |b| {
            b.iter(|| assert!(black_box(&lines).iter().all(|&(from, to)| disc.sees(from, to))));
        });
        group.bench_function(BenchmarkId::new("bresenham", metres), |b| {
            b.iter(|| {
                assert!(black_box(&lines).iter().all(|&(from, to)| bresenham_sees(
                    &free,
                    SIDE as isize,
                    from,
                    to
                )));
            });
        });
    }
}

fn main() {
    let (mut criterion, work) = (Criterion::default().configure_from_args(), Workload::load());
    building(&mut criterion, &work);
    querying(&mut criterion, &work);
    line_of_sight(&mut criterion);
    criterion.final_summary();
}
