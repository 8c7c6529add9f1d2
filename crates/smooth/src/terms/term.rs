//! What every cost term is given, and what it must do.

use crate::Smoother;
use crate::banded::Banded;
use crate::reference::ReferencePath;
use crate::scale::Scale;
use crate::spline::{Spline, WIDTH};

/// Where the robot faces along a curve.
pub(crate) enum Facing {
    /// Along it (1) or against it (-1).
    Tangent(f64),
    /// These yaws at the controls, which are variables too.
    Free(Vec<f64>),
}

/// The curve that terms are laid along.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub smoother: &'a Smoother<'a>,
    pub reference: &'a ReferencePath,
    pub scale: &'a Scale,
    pub spline: &'a Spline,
    pub facing: &'a Facing,
}

impl Layout<'_> {
    pub(super) fn variable_count(&self) -> usize {
        self.spline.controls.len() * if matches!(self.facing, Facing::Free(_)) { 2 } else { 1 }
    }
}

/// One part of the cost.
pub(super) trait Term {
    /// Its cost at `variables`. Its gradient is added to `gradient`.
    fn evaluate(&self, variables: &[f64], gradient: &mut [f64]) -> f64;

    /// Adds the Hessian that is expected near `variables`. It only preconditions the solver, so it
    /// may be rough, but must not be negative.
    fn add_hessian(&self, variables: &[f64], hessian: &mut Banded<WIDTH>);

    /// Adds springs that draw the curve to about where this term is least, for a first guess.
    fn add_springs(&self, _model: &mut Quadratic) {}

    /// Chooses where to sample, now that the curve is near `variables`.
    fn look_around(&mut self, _variables: &[f64]) {}
}

/// A sum of squares: `½ uᵀ hessian u + linearᵀ u` in the variables `u`, but for a constant.
pub(super) struct Quadratic {
    pub hessian: Banded<WIDTH>,
    pub linear: Vec<f64>,
}

impl Quadratic {
    /// Adds `weight (value + slopes · u)²` for the variables `u` from `first` on.
    #[inline]
    pub(super) fn add_square<const N: usize>(
        &mut self,
        first: usize,
        weight: f64,
        value: f64,
        slopes: [f64; N],
    ) {
        self.hessian.add_outer(first, 2.0 * weight, slopes);
        add_scaled(&mut self.linear[first..], 2.0 * weight * value, slopes);
    }
}

impl Term for Quadratic {
    fn evaluate(&self, variables: &[f64], gradient: &mut [f64]) -> f64 {
        let mut total = 0.5 * self.hessian.add_product(variables, gradient);
        for ((slope, variable), linear) in gradient.iter_mut().zip(variables).zip(&self.linear) {
            total += variable * linear;
            *slope += linear;
        }
        total
    }

    fn add_hessian(&self, _: &[f64], hessian: &mut Banded<WIDTH>) {
        hessian.add(&self.hessian);
    }

    fn add_springs(&self, model: &mut Quadratic) {
        model.hessian.add(&self.hessian);
        for (sum, linear) in model.linear.iter_mut().zip(&self.linear) {
            *sum += linear;
        }
    }
}

/// Adds `factor` times `parts` to the first of `sums`.
#[inline(always)]
pub(super) fn add_scaled<const N: usize>(sums: &mut [f64], factor: f64, parts: [f64; N]) {
    for (sum, part) in sums[..N].iter_mut().zip(parts) {
        *sum += factor * part;
    }
}
