//! Sampling motions, and blending the cheap ones.

mod forecast;
mod lanes;
mod plain;
mod scene;

use clearway::Pose;
use clearway_esdf::simd_level;
use fearless_simd::dispatch;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};

use crate::follower::Law;
use crate::guide::Guide;
use crate::safety::Guard;
use crate::{Tuning, Velocity};
use scene::Scene;

/// How many rollouts are made at once.
const LANES: usize = 16;
/// Noise is drawn every so many steps and interpolated between, which makes smooth motions.
const KNOT_STEPS: usize = 10;
/// The spread of each block of rollouts in turn, as a share of the top speed and turn rate, and
/// what it lies round.
const BLOCKS: [(f32, Guess); 9] = [
    (0.08, Guess::Last),
    (0.25, Guess::Following),
    (0.12, Guess::Left),
    (0.12, Guess::Right),
    (0.6, Guess::Last),
    (0.25, Guess::Last),
    (0.06, Guess::Following),
    (0.6, Guess::Following),
    (0.25, Guess::Last),
];

#[derive(Clone, Copy)]
enum Guess {
    /// The last solution.
    Last,
    /// Plain path following.
    Following,
    /// Following a line beside a path that is hindered: noise seldom finds the way round someone.
    Left,
    Right,
}

/// Forward speed, sideways speed and turn rate, for each step.
type Motion = Vec<[f32; 3]>;

/// Everything that one command depends on.
pub(crate) struct Situation<'a> {
    pub around: &'a Guard<'a>,
    pub guide: &'a Guide,
    pub law: &'a Law<'a>,
    pub velocity: Velocity,
}

/// What the rollouts are drawn from.
struct Draw<'a> {
    guesses: [&'a Motion; 4],
    /// Random bits, indexed by block, knot, axis and lane.
    noise: &'a [u32],
    knots: usize,
    temperature: f32,
}

impl Draw<'_> {
    /// Each block's guess, spread and noise.
    fn blocks(&self) -> impl Iterator<Item = (&Motion, f32, &[u32])> {
        let noise = self.noise.chunks_exact(self.knots * 3 * LANES);
        noise
            .zip(BLOCKS.iter().cycle())
            .map(|(noise, &(spread, guess))| (self.guesses[guess as usize], spread, noise))
    }
}

/// What the rollouts found.
struct Found {
    /// Their mean, each weighted by `exp(-cost / temperature)`.
    mean: Motion,
    best: Motion,
}

/// The state that lasts from one command to the next.
#[derive(Clone, Debug)]
pub(crate) struct Optimiser {
    random: Xoshiro256PlusPlus,
    noise: Vec<u32>,
    knots: usize,
    last: Motion,
    pub is_scalar: bool,
}

impl Optimiser {
    pub fn new(tuning: &Tuning) -> Self {
        let (steps, rollouts) = (tuning.steps as usize, tuning.rollouts as usize);
        let knots = steps.div_ceil(KNOT_STEPS) + 1;
        Self {
            random: Xoshiro256PlusPlus::seed_from_u64(tuning.seed),
            noise: vec![0; rollouts.next_multiple_of(LANES) * knots * 3],
            knots,
            last: vec![[0.0; 3]; steps],
            is_scalar: false,
        }
    }

    /// The first commands of the most promising motions, best first.
    pub fn propose(&mut self, situation: &Situation<'_>) -> [Velocity; 4] {
        for pair in self.noise.as_chunks_mut::<2>().0 {
            let bits = self.random.next_u64();
            *pair = [bits as u32, (bits >> 32) as u32];
        }
        let scene = Scene::new(situation);
        let width = situation.around.planner.robot().bounding_radius() + 0.75;
        let aside = width * self.random.random_range(0.3..1.5);
        let beside = |aside| scene.is_hindered().then(|| following(situation, aside));
        let (left, right, following) = (beside(aside), beside(-aside), following(situation, 0.0));
        let [left, right] = [&left, &right].map(|guess| guess.as_ref().unwrap_or(&self.last));
        let draw = Draw {
            guesses: [&self.last, &following, left, right],
            noise: &self.noise,
            knots: self.knots,
            temperature: situation.around.tuning.temperature as f32,
        };
        let Found { mean, best } = if self.is_scalar {
            plain::sample(&scene, &draw)
        } else {
            dispatch!(simd_level(), simd => lanes::sample(simd, &scene, &draw))
        };
        // The mean of a way to the left and a way to the right is neither, so it is judged too.
        let mut motions = [mean, following, best, std::mem::take(&mut self.last)];
        let mut costs = dispatch!(simd_level(), simd => lanes::judge(simd, &scene, &motions));
        // Steady commands are worth a little.
        costs[2] += 0.5 * situation.around.tuning.temperature as f32;
        let mut order = [0, 1, 2, 3];
        order.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
        let proposals = order.map(|index| {
            let [forward, sideways, turn] = motions[index][0].map(f64::from);
            Velocity { forward, sideways, turn }
        });
        self.last = std::mem::take(&mut motions[order[0]]);
        self.last.copy_within(1.., 0);
        proposals
    }
}

/// What plain path following would do on a line `aside` metres to the left of the path.
fn following(situation: &Situation<'_>, aside: f64) -> Motion {
    let Situation { around, guide, law, mut velocity } = *situation;
    let (mut pose, mut along) = (around.pose, guide.along);
    let step = |_| {
        let way = guide.leg().station(along).stretch.step().try_normalize(1e-9).unwrap_or_default();
        let shifted = Pose::new(pose.x + way.y * aside, pose.y - way.x * aside, pose.yaw);
        velocity = law.next(guide.leg(), along, shifted, velocity);
        pose = velocity.advance(pose, law.period);
        along = guide.leg().project(pose, along);
        [velocity.forward, velocity.sideways, velocity.turn].map(|part| part as f32)
    };
    (0..around.tuning.steps).map(step).collect()
}
