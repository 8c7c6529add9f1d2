//! argmin's L-BFGS, preconditioned and with a budget.

use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::BacktrackingLineSearch;
use argmin::solver::linesearch::condition::ArmijoCondition;
use argmin::solver::quasinewton::LBFGS;
use nalgebra::DVector;

use crate::banded::Cholesky;

/// The preconditioner holds most of the Hessian, so a short memory does for the rest.
const HISTORY: usize = 3;
/// A step is shortened by this factor until it gains the share below of what its slope promises.
const BACKTRACK: f64 = 0.4;
const SUFFICIENT_GAIN: f64 = 1e-4;
/// The objective is evaluated at most so many times an iteration, and so many more.
const CALLS_AN_ITERATION: usize = 6;
const SPARE_CALLS: usize = 8;

/// When to stop.
pub(crate) struct Termination<'a> {
    pub iterations: usize,
    /// An iteration that gains less than this is the last.
    pub tolerance: f64,
    /// The most that the first step may change a variable, lest it jump an obstacle.
    pub first_step: f64,
    pub stop: &'a dyn Fn() -> bool,
}

/// The best variables found from `start`. `objective` returns the cost and writes its gradient;
/// `factor` is that of an estimate of its Hessian.
pub(crate) fn minimise<const WIDTH: usize>(
    objective: &dyn Fn(&[f64], &mut [f64]) -> f64,
    factor: &Cholesky<WIDTH>,
    start: &[f64],
    until: &Termination<'_>,
) -> Vec<f64> {
    let mut gradient = DVector::zeros(start.len());
    let cost = objective(start, gradient.as_mut_slice());
    factor.solve_lower(gradient.as_mut_slice());
    // Half of this is what a Newton step would gain.
    if gradient.norm_squared() < until.tolerance || until.iterations == 0 {
        return start.to_vec();
    }
    let mut step = gradient.as_slice().to_vec();
    factor.solve_upper(&mut step);
    let longest = step.iter().fold(until.first_step, |longest, part| longest.max(part.abs()));
    let scale = (until.first_step / longest).sqrt();
    gradient *= scale;

    let origin = DVector::zeros(start.len());
    let memory = RefCell::new(Memory {
        at: origin.clone(),
        variables: step,
        cost,
        gradient,
        best: (cost, start.to_vec()),
        calls_left: CALLS_AN_ITERATION * until.iterations + SPARE_CALLS,
    });
    let problem = Problem { objective, factor, start, scale, stop: until.stop, memory: &memory };
    // However the solver ends, the best point is in the memory.
    solve(problem, origin, until).ok();
    memory.into_inner().best.1
}

fn solve<const WIDTH: usize>(
    problem: Problem<'_, WIDTH>,
    origin: DVector<f64>,
    until: &Termination<'_>,
) -> Result<(), Error> {
    let line_search =
        BacktrackingLineSearch::new(ArmijoCondition::new(SUFFICIENT_GAIN)?).rho(BACKTRACK)?;
    let solver = LBFGS::new(line_search, HISTORY).with_tolerance_cost(until.tolerance)?;
    let executor = Executor::new(problem, solver).ctrlc(false);
    executor.configure(|state| state.param(origin).max_iters(until.iterations as u64)).run()?;
    Ok(())
}

/// The last point evaluated, since argmin asks for cost and gradient apart, and the best.
struct Memory {
    at: DVector<f64>,
    variables: Vec<f64>,
    cost: f64,
    gradient: DVector<f64>,
    best: (f64, Vec<f64>),
    /// argmin's line search has no limit of its own.
    calls_left: usize,
}

/// The objective in the variables `z`, where the caller's are `start + scale L⁻ᵀ z`.
struct Problem<'a, const WIDTH: usize> {
    objective: &'a dyn Fn(&[f64], &mut [f64]) -> f64,
    factor: &'a Cholesky<WIDTH>,
    start: &'a [f64],
    scale: f64,
    stop: &'a dyn Fn() -> bool,
    memory: &'a RefCell<Memory>,
}

impl<const WIDTH: usize> Problem<'_, WIDTH> {
    fn visit(&self, at: &DVector<f64>) -> std::cell::Ref<'_, Memory> {
        {
            let memory = &mut *self.memory.borrow_mut();
            memory.calls_left = memory.calls_left.saturating_sub(1);
            if memory.calls_left == 0 || (self.stop)() || !at.iter().all(|part| part.is_finite()) {
                // A minimum that cannot be bettered ends both loops. An error would too, but takes
                // milliseconds to capture a backtrace wherever those are switched on.
                memory.cost = f64::NEG_INFINITY;
                memory.gradient.fill(0.0);
            } else if memory.at.as_slice() != at.as_slice() {
                memory.at.copy_from(at);
                memory.variables.copy_from_slice(at.as_slice());
                self.factor.solve_upper(&mut memory.variables);
                for (variable, start) in memory.variables.iter_mut().zip(self.start) {
                    *variable = start + self.scale * *variable;
                }
                // `min` turns NaN, which no line search could ever accept, into a cost to back off from.
                memory.cost = (self.objective)(&memory.variables, memory.gradient.as_mut_slice())
                    .min(f64::MAX);
                self.factor.solve_lower(memory.gradient.as_mut_slice());
                memory.gradient *= self.scale;
                if memory.cost < memory.best.0 {
                    memory.best.0 = memory.cost;
                    memory.best.1.copy_from_slice(&memory.variables);
                }
            }
        }
        self.memory.borrow()
    }
}

impl<const WIDTH: usize> CostFunction for Problem<'_, WIDTH> {
    type Param = DVector<f64>;
    type Output = f64;

    fn cost(&self, at: &Self::Param) -> Result<f64, Error> {
        Ok(self.visit(at).cost)
    }
}

impl<const WIDTH: usize> Gradient for Problem<'_, WIDTH> {
    type Param = DVector<f64>;
    type Gradient = DVector<f64>;

    fn gradient(&self, at: &Self::Param) -> Result<Self::Gradient, Error> {
        Ok(self.visit(at).gradient.clone())
    }
}
