//! Tuning on a small map of pillars.

use clearway::{Map, Planner, Pose, Query, Robot, Settings, cost};
use clearway_tune::{Blend, Options, Tuning, tune};
use ndarray::Array2;

fn planner(settings: Settings) -> Planner {
    let pillar = |(row, col): (usize, usize)| row % 25 >= 17 && (col + row / 25 * 9) % 25 >= 17;
    let costs = Array2::from_shape_fn((90, 120), |at| cost::LETHAL * u8::from(pillar(at)));
    let map = Map::from_costs(costs, 0.1, Pose::default()).unwrap();
    Planner::with_settings(&map, Robot::disc(0.2).unwrap(), settings).unwrap()
}

fn queries(count: u32) -> Vec<Query> {
    let across = |index: u32| 0.8 + 10.0 * f64::from(index % count) / f64::from(count);
    (0..count).map(|index| Query::new((across(index), 0.8), (across(index * 7), 8.3))).collect()
}

fn tuned(planner: &Planner, queries: &[Query], blend: &str, seed: u64) -> Tuning {
    let options = Options { blend: blend.parse().unwrap(), trials: 25, seed, ..Options::default() };
    tune(planner, queries, &options, |_, _| ()).unwrap()
}

#[test]
fn each_blend_improves_its_own_figure_on_held_out_queries() {
    let planner = planner(Settings { curvature_weight: 0.04, ..Settings::default() });
    let short = tuned(&planner, &queries(45), "length", 0);
    assert!(short.held_out.is_better() && short.recommended() == &short.winner);
    assert!(short.held_out.after.length < short.held_out.before.length);
    let gentle = tuned(&planner, &queries(45), "curvature", 0).held_out;
    assert!(gentle.is_better() && gentle.after.curvature < 0.9 * gentle.before.curvature);
    let wide = tuned(&planner, &queries(45), "clearance", 0).held_out;
    assert!(wide.after.clearance > short.held_out.after.clearance + 0.02);
}

#[test]
fn a_seed_repeats_on_any_number_of_threads() {
    let planner = planner(Settings::default());
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let tuning = pool.install(|| tuned(&planner, &queries(20), "length=5,curvature=1", seed));
        (tuning.winner, tuning.held_out.score)
    };
    assert_eq!(on(1, 3), on(3, 3));
    assert_ne!(on(1, 3), on(1, 4));
}

#[test]
fn the_start_is_kept_where_nothing_can_be_gained() {
    let straight = |i| Query::new((1.0 + 0.1 * f64::from(i), 0.85), (9.0, 0.85));
    let mut queries: Vec<_> = (0..30).map(straight).collect();
    queries.push(Query::new((1.0, 1.0), (2.0, 2.0)));
    let tuning = tuned(&planner(Settings::default()), &queries, "length", 0);
    assert_eq!(tuning.recommended(), &Settings::default());
    assert_eq!((tuning.training.queries, tuning.held_out.queries, tuning.unsolved), (20, 10, 1));
}

#[test]
fn only_weights_change_and_any_start_is_accepted() {
    let start = Settings {
        margin: 0.05,
        risk_weight: 0.0,
        length_weight: 1000.0,
        fidelity_weight: 1000.0,
        ..Settings::default()
    };
    let tuning = tuned(&planner(start.clone()), &queries(15), "length=1,time=1", 0);
    assert!(tuning.tuned.contains(&"heuristic_weight") && tuning.winner.validate().is_ok());
    assert_eq!((tuning.winner.margin, tuning.winner.cost_weight), (0.05, start.cost_weight));
}

#[test]
fn too_few_different_queries_and_bad_blends_are_refused() {
    let repeated = [queries(5), queries(5), queries(5), queries(5)].concat();
    let refusal = tune(&planner(Settings::default()), &repeated, &Options::default(), |_, _| ());
    assert!(refusal.unwrap_err().to_string().contains("only 5 of 5"));
    for text in ["", "speed=1", "length=-1", "length=nan", "length=0", "time=1,time=2", "time=0,5"]
    {
        assert!(text.parse::<Blend>().is_err(), "{text}");
    }
    assert_eq!(" Length = 5; curvature,clearance:2".parse(), Ok(Blend::default()));
    assert_eq!(Blend::default().to_string().parse(), Ok(Blend::default()));
}
