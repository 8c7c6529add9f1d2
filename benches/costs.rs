//! Planning on a costmap inflated as Nav2 does it, and the cost of the paths beside those of
//! Lazy Theta* on cells.

use clearway::{Algorithm, Planner, SignedField, Window, cost};
use clearway_benches::Workload;
use clearway_collision::Validator;
use criterion::{Criterion, Throughput};

const INFLATION_RADIUS: f64 = 0.7;
const COST_SCALING: f64 = 3.0;
/// Queries whose costs are compared, since the search on cells is slow.
const COMPARED: usize = 25;

fn inflate(work: &mut Workload) {
    let (field, frame) = (SignedField::new(&work.map, false), *work.map.frame());
    let mut costs = work.map.costs_mut();
    for cell in Window::whole(frame.cols(), frame.rows()).cells() {
        // Nav2 measures between cell centres.
        let distance = field.distance(frame.cell_center(cell)) + 0.5 * frame.resolution();
        let value = &mut costs[[cell.row, cell.col]];
        if *value < cost::LETHAL && distance <= work.radius {
            *value = cost::INSCRIBED;
        } else if *value < cost::LETHAL && distance <= INFLATION_RADIUS {
            *value = (252.0 * (-COST_SCALING * (distance - work.radius)).exp()) as u8;
        }
    }
}

/// Length plus the weighted soft costs, over the compared queries.
fn total_cost(work: &Workload, planner: &Planner) -> f64 {
    let (world, weight) = (Validator::from(&**planner).world(), planner.settings().cost_weight);
    let plans =
        work.queries.iter().take(COMPARED).map(|&[start, goal]| planner.plan(start, goal).unwrap());
    let cost = |pair: &[clearway::Pose]| {
        let [a, b] = [pair[0], pair[1]].map(|pose| world.frame().to_grid(pose.position()));
        (b - a).norm() * (1.0 + weight * world.mean_cost(a, b, 0.1))
    };
    plans.map(|plan| plan.path().windows(2).map(cost).sum::<f64>()).sum()
}

fn main() {
    let (mut criterion, mut work) = (Criterion::default().configure_from_args(), Workload::load());
    inflate(&mut work);
    let planner = work.planner(|_| {});
    let on_cells =
        work.planner(|s| (s.planner, s.clearance, s.smooth) = (Algorithm::LazyTheta, 0.0, false));
    println!(
        "cost / that of Lazy Theta* on cells: {:.4}",
        total_cost(&work, &planner) / total_cost(&work, &on_cells)
    );

    let mut group = criterion.benchmark_group("costmap");
    group.throughput(Throughput::Elements(work.queries.len() as u64)).sample_size(10);
    group.bench_function("plan", |b| b.iter(|| work.plan_all(&planner)));
    group.bench_function("prepare", |b| b.iter(|| work.planner(|_| {})));
    group.finish();
    criterion.final_summary();
}
