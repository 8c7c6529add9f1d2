//! How control sequences are sampled, and what the sampling finds.

/// How many rollouts are made at once. They form a block, with one guess and one spread.
pub(super) const LANES: usize = 16;
/// Noise is drawn every so many steps and interpolated between, which makes smooth motions.
pub(super) const KNOT_STEPS: usize = 10;
/// The sum of four random bytes is near enough to a normal variable. Its mean is `4 * 255 / 2`.
pub(super) const BYTE_SUM_MEAN: f32 = 510.0;
/// Its standard deviation is `sqrt(4 * (256² - 1) / 12)`.
pub(super) const BYTE_SUM_DEVIATION: f32 = 147.8;
/// A rollout that costs this many temperatures more than the best has a weight under `exp(-10)`,
/// and may be left out of the mean.
pub(super) const NEGLIGIBLE_TEMPERATURES: f32 = 10.0;

/// The blocks take these in turn. Small spreads refine a guess, and large ones explore.
const SCHEDULE: [BlockNoise; 9] = [
    BlockNoise { spread: 0.08, guess: Guess::Last },
    BlockNoise { spread: 0.25, guess: Guess::Following },
    BlockNoise { spread: 0.12, guess: Guess::Left },
    BlockNoise { spread: 0.12, guess: Guess::Right },
    BlockNoise { spread: 0.6, guess: Guess::Last },
    BlockNoise { spread: 0.25, guess: Guess::Last },
    BlockNoise { spread: 0.06, guess: Guess::Following },
    BlockNoise { spread: 0.6, guess: Guess::Following },
    BlockNoise { spread: 0.25, guess: Guess::Last },
];

struct BlockNoise {
    /// The standard deviation, as a share of the top speed and turn rate.
    spread: f32,
    /// What the noise is added to.
    guess: Guess,
}

#[derive(Clone, Copy)]
enum Guess {
    /// The last solution.
    Last,
    /// Plain path following.
    Following,
    /// Following a line to the left of a hindered path: noise seldom finds the way round someone.
    Left,
    /// Likewise to the right.
    Right,
}

/// A control sequence: forward speed, sideways speed and turn rate, for each step.
pub(super) type Controls = Vec<[f32; 3]>;

/// What the rollouts are drawn from.
pub(super) struct Sampling<'a> {
    /// One for each [`Guess`], in its order.
    pub guesses: [&'a Controls; 4],
    /// Random bits, indexed by block, knot, axis and lane.
    pub noise: &'a [u32],
    pub knots: usize,
    pub temperature: f32,
}

/// What [`LANES`] rollouts are drawn from.
pub(super) struct RolloutBlock<'a> {
    pub guess: &'a Controls,
    /// See [`BlockNoise::spread`].
    pub spread: f32,
    /// Random bits, indexed by knot, axis and lane.
    pub noise: &'a [u32],
}

impl Sampling<'_> {
    pub fn blocks(&self) -> impl Iterator<Item = RolloutBlock<'_>> {
        let noise = self.noise.chunks_exact(self.knots * 3 * LANES);
        noise.zip(SCHEDULE.iter().cycle()).map(|(noise, &BlockNoise { spread, guess })| {
            RolloutBlock { guess: self.guesses[guess as usize], spread, noise }
        })
    }
}

/// What the rollouts found.
pub(super) struct Solution {
    /// Their mean, each weighted by `exp(-cost / temperature)`.
    pub mean: Controls,
    /// The one that costs least.
    pub best: Controls,
}
