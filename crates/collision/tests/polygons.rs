//! The body's field, clearances, proofs and headings against exact polygon geometry.

use std::f64::consts::{PI, TAU};

use clearway_collision::{Footprint, Headings, Validator};
use clearway_esdf::{BodyField, Outline, OutlineError, World};
use clearway_map::{Cell, Cells, GridPose, Map, Point, Pose, Vector, cost};
use clearway_motion::{Interpolation, PlanarPose};
use geo::{Contains, Distance, Euclidean};
use ndarray::Array2;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

const SIDE: usize = 48;

/// A star-shaped outline, often concave, in either winding, whose origin may lie outside.
fn random_outline(random: &mut Random) -> Outline {
    let (count, way) = (random.random_range(3..10), if random.random() { 1.0 } else { -1.0 });
    let middle = Point::new(random.random_range(-4.0..4.0), random.random_range(-2.0..2.0));
    let corner = |index: u32| {
        let angle =
            way * TAU * (f64::from(index) + random.random_range(0.0..0.4)) / f64::from(count);
        middle + Vector::new(angle.cos(), angle.sin()) * random.random_range(1.5..7.0)
    };
    Outline::new(&(0..count).map(corner).collect::<Vec<_>>()).unwrap()
}

fn random_world(random: &mut Random) -> World {
    let mut costs = Array2::zeros((SIDE, SIDE));
    for _ in 0..random.random_range(0..9) {
        let [row, col] = [0; 2].map(|_| random.random_range(0..SIDE));
        let [up, right] = [0; 2].map(|_| random.random_range(0..2));
        for step in 0..random.random_range(1..8) {
            costs[[(row + up * step) % SIDE, (col + right * step) % SIDE]] = cost::LETHAL;
        }
    }
    World::new(&Map::from_costs(costs, 0.125, Pose::default()).unwrap(), false, 32)
}

/// `outline` is in cells.
fn prepared(world: &World, outline: &Outline, reach: f64) -> Footprint {
    Footprint::polygon(&outline.scaled(world.frame().resolution()), world.frame(), Cells(reach))
}

fn random_pose(random: &mut Random) -> GridPose {
    let [x, y] = [0; 2].map(|_| random.random_range(5.0..SIDE as f64 - 5.0));
    GridPose::new(x, y, random.random_range(-PI..PI))
}

fn polygon(outline: &Outline, pose: GridPose) -> geo::Polygon {
    let (sin, cos) = pose.yaw.sin_cos();
    let place = |p: &Point| {
        (pose.position.x + cos * p.x - sin * p.y, pose.position.y + sin * p.x + cos * p.y)
    };
    geo::Polygon::new(outline.corners().iter().map(place).collect(), vec![])
}

fn true_distance(world: &World, outline: &Outline, pose: GridPose) -> f64 {
    let (body, side) = (polygon(outline, pose), SIDE as f64);
    let inset = body.exterior().coords().map(|p| p.x.min(p.y).min(side - p.x).min(side - p.y));
    let mut least = inset.fold(f64::INFINITY, f64::min).max(0.0);
    for ((row, col), _) in world.map().costs().indexed_iter().filter(|cell| *cell.1 == cost::LETHAL)
    {
        let (x, y) = (col as f64, row as f64);
        if (x - pose.position.x).hypot(y - pose.position.y)
            < least + outline.bounding_radius() + 1.5
        {
            least =
                least.min(Euclidean.distance(&body, &geo::Rect::new((x, y), (x + 1.0, y + 1.0))));
        }
    }
    least
}

/// The least distance at poses so close that the truth is at most `SAMPLING` less.
fn swept_distance(
    world: &World,
    outline: &Outline,
    along: Interpolation,
    path: &[GridPose],
) -> f64 {
    let poses = path.windows(2).flat_map(|pair| {
        let turn = (pair[1].yaw - pair[0].yaw).abs();
        let travel = 1.3 * (pair[1].position() - pair[0].position()).norm()
            + turn * outline.bounding_radius();
        let count = (travel / (2.0 * SAMPLING)) as u32 + 1;
        (0..=count)
            .map(move |step| along.between(pair[0], pair[1], f64::from(step) / f64::from(count)))
    });
    poses.map(|pose| true_distance(world, outline, pose)).fold(f64::INFINITY, f64::min)
}
const SAMPLING: f64 = 0.05;

#[test]
fn the_field_is_within_its_error_of_the_polygon() {
    let random = &mut Random::seed_from_u64(1);
    for _ in 0..40 {
        let outline = random_outline(random);
        let (field, exact) =
            (BodyField::new(&outline, 0.5, 4.0), polygon(&outline, GridPose::default()));
        let [x, y] = [0; 2]
            .map(|_| (0..203).map(|_| random.random_range(-18.0..18.0)).collect::<Vec<f32>>());
        let mut batch = vec![0.0; x.len()];
        field.distances(&x, &y, &mut batch);
        for ((&x, &y), batched) in x.iter().zip(&y).zip(batch) {
            let (point, at) = (Point::new(x.into(), y.into()), geo::Point::new(x.into(), y.into()));
            let truth = Euclidean.distance(&at, exact.exterior())
                * if exact.contains(&at) { -1.0 } else { 1.0 };
            let (value, slope) = field.interpolate(point);
            assert!((outline.signed_distance(point) - truth).abs() < 1e-9);
            assert!(
                value <= truth + field.error() && (truth > 4.0 || value >= truth - field.error())
            );
            assert!((f64::from(batched) - value).abs() < 1e-4);
            let differences = [Vector::x(), Vector::y()]
                .map(|axis| (field.distance(point + axis * 1e-8) - value) * 1e8);
            assert!((Vector::from(differences) - slope).norm() < 1e-4);
        }
    }
}

#[test]
fn the_fields_gradient_points_away_from_the_nearest_edge() {
    let square = [[3.0, 3.0], [-3.0, 3.0], [-3.0, -3.0], [3.0, -3.0]].map(Point::from);
    let field = BodyField::new(&Outline::new(&square).unwrap(), 0.25, 4.0);
    for (point, expected) in
        [([5.0, 0.3], [1.0, 0.0]), ([0.1, -2.0], [0.0, -1.0]), ([-4.5, 5.0], [-0.6, 0.8])]
    {
        assert!((field.gradient(point.into()) - Vector::from(expected)).norm() < 0.02);
    }
}

#[test]
fn a_poses_clearance_and_estimate_match_the_polygon_and_its_gradient_matches_differences() {
    let random = &mut Random::seed_from_u64(2);
    for _ in 0..60 {
        let (world, outline) = (random_world(random), random_outline(random));
        let footprint = prepared(&world, &outline, 10.0);
        let validator = Validator::new(&world, &footprint, Cells(0.3));
        for _ in 0..30 {
            let pose = random_pose(random);
            let truth = true_distance(&world, &outline, pose).min(8.0);
            assert!((validator.clearance(pose, Cells(7.7)).0 + 0.3 - truth).abs() < 1e-9);
            assert_eq!(validator.pose_is_clear(pose), truth > 0.3);
            if !(1.0..7.0).contains(&truth) {
                continue;
            }
            let estimate = validator.estimate(&pose.isometry(), 8.0);
            assert!((estimate.clearance + 0.3 - truth).abs() < 0.36);
            assert!(truth - 0.3 <= validator.rough_clearance(&pose.isometry()) + 0.72);
            let nudges = [
                GridPose::at(pose.position + Vector::x() * 1e-8, pose.yaw),
                GridPose::at(pose.position + Vector::y() * 1e-8, pose.yaw),
                GridPose { yaw: pose.yaw + 1e-8, ..pose },
            ];
            for (nudged, slope) in nudges.into_iter().zip([
                estimate.by_position.x,
                estimate.by_position.y,
                estimate.by_yaw,
            ]) {
                assert!(
                    ((validator.estimate(&nudged.isometry(), 8.0).clearance - estimate.clearance)
                        * 1e8
                        - slope)
                        .abs()
                        < 1e-3
                );
            }
        }
    }
}

#[test]
fn the_swept_proof_matches_dense_sampling() {
    let (random, mut verdicts) = (&mut Random::seed_from_u64(3), [0; 2]);
    for round in 0..600 {
        let (world, outline) = (random_world(random), random_outline(random));
        let footprint = prepared(&world, &outline, 10.0);
        let (margin, along) =
            ([0.0, 0.6][round % 2], [Interpolation::Linear, Interpolation::Arc][round / 2 % 2]);
        let validator = Validator::new(&world, &footprint, Cells(margin));
        let Some(start) =
            (0..20).map(|_| random_pose(random)).find(|&pose| validator.pose_is_clear(pose))
        else {
            continue;
        };
        let reach = [0.0, 3.0, 10.0][round % 3];
        let [x, y, turn] = [reach, reach, 2.0].map(|most| random.random_range(-most..=most));
        let (end, mut proved) = (
            GridPose::new(start.position.x + x, start.position.y + y, start.yaw + turn),
            vec![start],
        );
        let is_clear = validator.sweep_in_parts(along, start, end, &mut |pose| proved.push(pose));
        let truth = swept_distance(&world, &outline, along, &[start, end]);
        assert!(
            if is_clear { truth > margin } else { truth <= margin + SAMPLING },
            "round {round}"
        );
        assert!(!is_clear || validator.validate(proved.iter().copied()).is_clear, "round {round}");
        verdicts[usize::from(is_clear)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 80), "{verdicts:?}");
}

#[test]
fn a_paths_clearance_is_a_close_lower_bound() {
    let (random, mut verdicts) = (&mut Random::seed_from_u64(4), [0; 2]);
    for round in 0..250 {
        let (world, outline) = (random_world(random), random_outline(random));
        let footprint = prepared(&world, &outline, 10.0);
        let (margin, mut path) = ([0.0, 0.6][round % 2], vec![random_pose(random)]);
        let (step, bend) = (random.random_range(0.0..1.0), random.random_range(-0.1..0.1));
        for _ in 0..random.random_range(1..16) {
            let GridPose { position, yaw } = path[path.len() - 1];
            let (x, y) = (position.x, position.y);
            path.push(GridPose::new(
                x + step * yaw.cos(),
                y + step * yaw.sin(),
                yaw + bend + random.random_range(-0.01..0.01),
            ));
        }
        let validator = Validator::new(&world, &footprint, Cells(margin));
        let (verdict, truth) = (
            validator.validate(path.iter().copied()),
            swept_distance(&world, &outline, Interpolation::Linear, &path),
        );
        assert!(
            if verdict.is_clear { truth > margin } else { truth <= margin + SAMPLING },
            "round {round}"
        );
        assert!(
            (truth.min(8.0) - 0.5..=truth + 1e-9).contains(&(verdict.least.0 + margin)),
            "round {round}"
        );
        assert_eq!(validator.collision_along(path.iter().copied()).is_none(), verdict.is_clear);
        verdicts[usize::from(verdict.is_clear)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 50), "{verdicts:?}");
}

#[test]
fn a_free_sector_is_clear_throughout_and_a_roomy_one_is_free() {
    let random = &mut Random::seed_from_u64(5);
    for _ in 0..12 {
        let (world, outline) = (random_world(random), random_outline(random));
        let footprint = prepared(&world, &outline, 4.0);
        let (validator, headings) =
            (Validator::new(&world, &footprint, Cells(0.4)), Headings::new(&footprint, Cells(0.4)));
        let sectors = headings.block(&world, [0, 0], SIDE).unwrap();
        for _ in 0..2000 {
            let [col, row] = [0; 2].map(|_| random.random_range(8..SIDE - 8));
            let sector = random.random_range(0..Headings::SECTORS);
            let [a, b] = [-0.5, 0.5].map(|side| {
                GridPose::at(
                    headings.point(Cell { col, row }),
                    (f64::from(sector) + side) * Headings::SECTOR,
                )
            });
            if sectors[row * SIDE + col] >> sector & 1 != 0 {
                assert!(validator.motion_is_clear(a, b));
            } else {
                assert!(validator.clearance(a, Cells(2.0)).0 < 0.8);
            }
        }
    }
}

#[test]
fn faulty_outlines_are_named() {
    let fault = |corners: &[[f64; 2]]| {
        Outline::new(&corners.iter().map(|&p| p.into()).collect::<Vec<_>>()).err()
    };
    assert_eq!(fault(&[]), Some(OutlineError::TooFewCorners(0)));
    assert_eq!(
        fault(&[[0.0, 0.0], [1.0, 0.0], [1.0, 0.0], [0.0, 0.0]]),
        Some(OutlineError::TooFewCorners(2))
    );
    assert_eq!(fault(&[[0.0, 0.0], [0.1, 0.1], [0.3, 0.3]]), Some(OutlineError::NoArea));
    assert_eq!(fault(&[[0.0, 0.0], [1.0, f64::NAN], [0.0, 1.0]]), Some(OutlineError::NotFinite(2)));
    assert_eq!(
        fault(&[[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]),
        Some(OutlineError::CrossingEdges(1, 3))
    );
    assert_eq!(
        fault(&[[0.0, 0.0], [2.0, 0.0], [1.0, 0.0], [0.0, 1.0]]),
        Some(OutlineError::CrossingEdges(1, 2))
    );
    assert_eq!(fault(&[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [0.0, 1.0], [0.0, 0.0]]), None);
}
