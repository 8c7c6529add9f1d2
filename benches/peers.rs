//! Shortest paths beside the `pathfinding` and `polyanya` crates, on the same queries.
//!
//! Each iteration runs every query. The total lengths are printed, to show that the work is the same.

use clearway::{Algorithm, cost};
use clearway_benches::Workload;
use clearway_collision::{Disc, Lattice, Placement, Validator};
use clearway_map::GridPoint;
use criterion::{Criterion, Throughput};
use geo::{Area, Buffer, Rect, Simplify};
use polyanya::{Mesh, Triangulation};

/// Octile A* without corner cutting, in integers as `pathfinding` needs. Returns the length in cells.
fn pathfinding_astar(lattice: &Lattice, ends: [GridPoint; 2]) -> f64 {
    const STRAIGHT: u32 = 70_000;
    const DIAGONAL: u32 = 98_995;
    let [start, goal] =
        ends.map(|end| lattice.nearest(end)).map(|cell| (cell.col as i32, cell.row as i32));
    let fits = |col: i32, row: i32| lattice.fits().get(col as usize, row as usize);
    let successors = |&(col, row): &(i32, i32)| {
        let steps =
            [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)].into_iter();
        let open = steps.filter(move |&(right, up)| {
            fits(col + right, row + up) && fits(col + right, row) && fits(col, row + up)
        });
        open.map(move |(right, up)| {
            ((col + right, row + up), if right * up == 0 { STRAIGHT } else { DIAGONAL })
        })
    };
    let heuristic = |&(col, row): &(i32, i32)| {
        let (across, up) = (col.abs_diff(goal.0), row.abs_diff(goal.1));
        across.abs_diff(up) * STRAIGHT + across.min(up) * DIAGONAL
    };
    let (_, length) =
        pathfinding::prelude::astar(&start, successors, heuristic, |&cell| cell == goal).unwrap();
    f64::from(length) / f64::from(STRAIGHT)
}

/// A mesh of the largest region in which the disc's centre may be, in cells.
fn polyanya_mesh(work: &Workload) -> Mesh {
    let mut runs = Vec::new();
    for (row, costs) in work.map.costs().rows().into_iter().enumerate() {
        let mut col = 0.0;
        for run in costs.to_vec().chunk_by(|a, b| (*a < cost::LETHAL) == (*b < cost::LETHAL)) {
            let end = col + run.len() as f64;
            if run[0] < cost::LETHAL {
                runs.push(Rect::new((col, row as f64), (end, row as f64 + 1.0)).to_polygon());
            }
            col = end;
        }
    }
    let regions =
        geo::unary_union(&runs).buffer(-work.cells(work.radius).0.max(0.002)).simplify(0.02);
    let largest =
        regions.into_iter().max_by(|a, b| a.unsigned_area().total_cmp(&b.unsigned_area())).unwrap();
    let single =
        geo::MapCoords::map_coords(&largest, |at| geo::coord! { x: at.x as f32, y: at.y as f32 });
    let mut mesh = Triangulation::from_geo_polygon(single).as_navmesh();
    while mesh.merge_polygons() {}
    mesh.bake();
    mesh
}

fn main() {
    let (mut criterion, work) = (Criterion::default().configure_from_args(), Workload::load());
    let (queries, resolution) = (work.grid_queries(), work.map.frame().resolution());
    let shortest =
        |algorithm| work.planner(|s| (s.planner, s.clearance, s.smooth) = (algorithm, 0.0, false));
    let (astar, tiled, mesh) =
        (shortest(Algorithm::Astar), shortest(Algorithm::Tiled), polyanya_mesh(&work));
    let lattice = Lattice::new(
        &Disc::new(Validator::from(&*astar).world(), work.cells(work.radius)).guarded(),
        Placement::Centres,
    );
    let polyanya = |ends: &[GridPoint; 2]| {
        let [start, goal] = ends.map(|end| glam::vec2(end.x as f32, end.y as f32));
        f64::from(mesh.path(start, goal).unwrap().length)
    };
    let runs: [(&str, &dyn Fn() -> f64); 4] = [
        ("astar/clearway", &|| work.plan_all(&astar)),
        ("astar/pathfinding", &|| {
            queries.iter().map(|&ends| pathfinding_astar(&lattice, ends)).sum::<f64>() * resolution
        }),
        ("any-angle/clearway", &|| work.plan_all(&tiled)),
        ("any-angle/polyanya", &|| queries.iter().map(polyanya).sum::<f64>() * resolution),
    ];

    let mut group = criterion.benchmark_group("peers");
    group.throughput(Throughput::Elements(queries.len() as u64)).sample_size(10);
    for (name, run) in runs {
        println!("{name}: {:.2} m in all", run());
        group.bench_function(name, |b| b.iter(run));
    }
    group.finish();
    criterion.final_summary();
}
