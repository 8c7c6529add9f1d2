//! One MPPI command of 2000 rollouts by 56 steps among five movers, beside the plain scalar version.

use clearway::{Drive, Robot, Vector};
use clearway_benches::Workload;
use clearway_control::{Controller, Limits, Mover, Trajectory, Tuning, Velocity};
use criterion::Criterion;

const CART: [[f64; 2]; 4] = [[0.5, 0.2], [0.5, -0.2], [-0.5, -0.2], [-0.5, 0.2]];

fn main() {
    let (mut criterion, work) = (Criterion::default().configure_from_args(), Workload::load());
    let round = work.planner(|_| {});
    let [start, goal] = work.queries[0];
    let plan = round.plan(start, goal).unwrap();
    let limits = Limits { speed: 1.0, acceleration: 1.2, turn_rate: 1.5, ..Limits::default() };
    let time = || Trajectory::new(&round, plan.path(), &limits, None).unwrap();
    let trajectory = time();
    // Each iteration is the next of these moments of one journey.
    let moments = (0..(trajectory.duration() / 0.05) as u32).map(|step| {
        let now = trajectory.at(f64::from(step) * 0.05);
        let movers = [0.0, 1.3, 2.5, 3.8, 5.0].map(|angle: f64| {
            let outwards = Vector::new(angle.cos(), angle.sin());
            let velocity = Vector::new(outwards.y, -outwards.x) * 0.6 - outwards * 0.4;
            Mover { position: now.pose.position() + outwards * 3.0, velocity, radius: 0.25 }
        });
        (now.pose, Velocity { forward: now.speed, sideways: 0.0, turn: now.turn_rate }, movers)
    });
    let moments: Vec<_> = moments.collect();

    let mut group = criterion.benchmark_group("mppi");
    group.sample_size(20).bench_function("timed trajectory", |b| b.iter(time));
    let disc = round.robot().clone();
    let (omni, cart) = (disc.clone().with_drive(Drive::Omni), Robot::polygon(&CART).unwrap());
    for (name, robot) in [("disc", disc), ("omni disc", omni), ("cart", cart)] {
        let planner = round.with_robot(robot).unwrap();
        for version in ["simd", "scalar"] {
            let tuning = Tuning { rollouts: 2000, steps: 56, ..Tuning::default() };
            let mut controller = Controller::new(limits, tuning).unwrap();
            if version == "scalar" {
                controller.use_scalar_rollouts();
            }
            let mut moments = moments.iter().enumerate().cycle();
            group.bench_function(format!("{name}/{version}"), |b| {
                b.iter(|| {
                    let (index, (pose, velocity, movers)) = moments.next().unwrap();
                    if index == 0 {
                        controller.set_path(&planner, plan.path()).unwrap();
                    }
                    controller.step(&planner, *pose, *velocity, movers).unwrap()
                });
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
