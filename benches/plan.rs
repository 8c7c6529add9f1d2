//! The search, the smoother, the proof and whole plans. Each iteration runs every query.

use clearway::Query;
use clearway_benches::Workload;
use clearway_collision::{Disc, Validator};
use clearway_map::{Cells, GridPoint};
use clearway_search::{Metric, Request, Scratch, Tiles, Weights};
use clearway_smooth::{Fixed, Smoother};
use criterion::{Criterion, Throughput};

fn main() {
    let (mut criterion, work) = (Criterion::default().configure_from_args(), Workload::load());
    let (planner, queries) = (work.planner(|_| {}), work.grid_queries());
    let settings = planner.settings();
    let (disc, clearance) = (
        Disc::new(Validator::from(&*planner).world(), work.cells(work.radius)),
        work.cells(settings.clearance),
    );
    let metric =
        Metric::new(disc, Weights { risk: settings.risk_weight, clearance, ..Weights::default() });
    let (tiles, mut scratch) = (Tiles::new(&metric), Scratch::default());
    let mut search = || -> Vec<Vec<GridPoint>> {
        let routes = queries
            .iter()
            .map(|&[start, goal]| tiles.search(&metric, &Request::new(start, goal), &mut scratch));
        routes.map(|route| metric.pull_taut(&route.unwrap().points)).collect()
    };
    let kinematics = planner.planned_kinematics();
    let smoother = Smoother {
        validator: Validator::from(&*planner),
        kinematics,
        weights: clearway_smooth::Weights::default(),
        clearance,
        spacing: Cells(1.0),
        iterations: settings.smoothing_iterations as usize,
        stop: &|| false,
    };
    let routes: Vec<_> = search().iter().map(|route| kinematics.follow(route, None, &[])).collect();
    let plans: Vec<_> =
        work.queries.iter().map(|&[start, goal]| planner.plan(start, goal).unwrap()).collect();

    let mut group = criterion.benchmark_group("plan");
    group.throughput(Throughput::Elements(queries.len() as u64)).sample_size(20);
    group.bench_function("search", |b| b.iter(&mut search));
    group.bench_function("smooth", |b| {
        b.iter(|| {
            routes.iter().map(|route| smoother.smooth(route, &Fixed::default())).collect::<Vec<_>>()
        });
    });
    group.bench_function("check", |b| {
        b.iter(|| plans.iter().map(|plan| planner.check(plan.path())).collect::<Vec<_>>());
    });
    group.bench_function("whole", |b| b.iter(|| work.plan_all(&planner)));
    group.bench_function("replan", |b| {
        let again = work.queries.iter().zip(&plans);
        b.iter(|| {
            again
                .clone()
                .map(|(&[start, goal], plan)| planner.replan(plan.path(), &Query::new(start, goal)))
                .collect::<Vec<_>>()
        });
    });
    group.finish();
    criterion.final_summary();
}
