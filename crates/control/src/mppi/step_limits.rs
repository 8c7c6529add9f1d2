//! The robot's limits, as rollouts read them.

use crate::feedback::FeedbackLaw;

/// [`Limits`](crate::Limits), with the accelerations as changes in one step.
pub(super) struct StepLimits {
    pub is_omni: bool,
    pub period: f32,
    pub speed: f32,
    pub reverse_speed: f32,
    pub speed_step: f32,
    pub turn_rate: f32,
    pub turn_step: f32,
    pub lateral: f32,
}

impl StepLimits {
    pub fn new(law: &FeedbackLaw<'_>) -> Self {
        let FeedbackLaw { limits, period, is_omni } = *law;
        Self {
            is_omni,
            period: period as f32,
            speed: limits.speed as f32,
            reverse_speed: limits.top_reverse_speed() as f32,
            speed_step: (limits.acceleration * period) as f32,
            turn_rate: limits.turn_rate as f32,
            turn_step: (limits.turn_acceleration * period) as f32,
            lateral: limits.lateral_acceleration as f32,
        }
    }

    /// The standard deviation of the noise on each axis.
    pub fn spreads(&self, share: f32) -> [f32; 3] {
        let sideways = if self.is_omni { self.speed } else { 0.0 };
        [self.speed * share, sideways * share, self.turn_rate * share]
    }
}
