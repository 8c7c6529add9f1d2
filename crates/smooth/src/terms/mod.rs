//! What the smoother minimises: a list of cost terms over the same variables.
//!
//! The variables are the sideways offsets of a spline's controls, in cells. Where the robot's yaw is
//! free, those are followed by how far each control's yaw swings the body.

mod barrier;
mod disc;
mod polygon;
mod shape;
mod soft_cost;
mod term;

pub(crate) use term::Facing;
use term::{Layout, Quadratic, Term};

use crate::Smoother;
use crate::banded::Banded;
use crate::lbfgs::{Termination, minimise};
use crate::reference::ReferencePath;
use crate::scale::Scale;
use crate::spline::Spline;

/// How firmly a variable that must not change is held.
const RIGID: f64 = 1e9;
/// A first guess moves no control further than this share of the unit, lest it jump an obstacle...
const LONGEST_GUESS: f64 = 0.6;
/// ...nor does the first step of L-BFGS, for a disc and, in its size, for a polygon.
const DISC_FIRST_STEP: f64 = 0.15;
const POLYGON_FIRST_STEP: f64 = 0.2;
/// An iteration that gains less than this share of the path's length is the last. A disc's path
/// counts as so many units longer, since a short one needs no more care than a long one.
const DISC_TOLERANCE: f64 = 7e-4;
const POLYGON_TOLERANCE: f64 = 7e-4;
const DISC_EXTRA_UNITS: f64 = 10.0;
/// A polygon is optimised so many times, since other corners are nearest once it has moved.
const POLYGON_PASSES: usize = 2;

/// The sum of the terms for one spline.
pub(crate) struct Objective<'a> {
    layout: Layout<'a>,
    terms: Vec<Box<dyn Term + 'a>>,
    /// The variables that stay 0.
    held: &'a [usize],
}

impl<'a> Objective<'a> {
    pub(crate) fn new(
        smoother: &'a Smoother<'a>,
        reference: &'a ReferencePath,
        scale: &'a Scale,
        spline: &'a Spline,
        facing: &'a Facing,
        held: &'a [usize],
    ) -> Self {
        let layout = Layout { smoother, reference, scale, spline, facing };
        let mut terms: Vec<Box<dyn Term>> = vec![Box::new(shape::terms(&layout))];
        terms.push(match smoother.validator.disc() {
            Some(disc) => Box::new(disc::Clearance::new(layout, disc)),
            None => Box::new(polygon::Clearance::new(layout)),
        });
        if smoother.validator.world().has_costs() && smoother.weights.cost > 0.0 {
            terms.push(Box::new(soft_cost::SoftCost::new(&layout)));
        }
        Self { layout, terms, held }
    }

    /// The best variables that are found.
    pub(crate) fn minimised(mut self) -> Vec<f64> {
        let Layout { smoother, scale, reference, .. } = self.layout;
        let (unit, length, stop) = (scale.open_unit(), reference.length(), smoother.stop);
        let (mut variables, passes, tolerance, first_step) = if smoother.validator.disc().is_some()
        {
            let tolerance = DISC_TOLERANCE * (length + DISC_EXTRA_UNITS * unit);
            (self.first_guess(), 1, tolerance, DISC_FIRST_STEP * unit)
        } else {
            let unmoved = vec![0.0; self.layout.variable_count()];
            (unmoved, POLYGON_PASSES, POLYGON_TOLERANCE * length, POLYGON_FIRST_STEP * scale.size)
        };
        let iterations = smoother.iterations.div_ceil(passes);
        let until = Termination { iterations, tolerance, first_step, stop };
        for _ in (0..passes).take_while(|_| !stop()) {
            let mut hessian = self.holding();
            for term in &mut self.terms {
                term.look_around(&variables);
                term.add_hessian(&variables, &mut hessian);
            }
            let evaluate = |at: &[f64], gradient: &mut [f64]| self.evaluate(at, gradient);
            variables = minimise(&evaluate, &hessian.factor(), &variables, &until);
        }
        for &variable in self.held {
            variables[variable] = 0.0;
        }
        variables
    }

    /// The cost at `variables`, whose gradient is written to `gradient`.
    fn evaluate(&self, variables: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.fill(0.0);
        let total = self.terms.iter().map(|term| term.evaluate(variables, gradient)).sum();
        for &variable in self.held {
            gradient[variable] = 0.0;
        }
        total
    }

    /// The Hessian that keeps the held variables still.
    fn holding(&self) -> Banded<4> {
        let mut hessian = Banded::zeros(self.layout.variable_count());
        for &variable in self.held {
            hessian.add_outer(variable, RIGID, [1.0]);
        }
        hessian
    }

    /// The minimum of a model in which springs stand for the terms. A disc's path is taut, so it
    /// begins at the pole of the inverse distance, where true steps are tiny.
    fn first_guess(&self) -> Vec<f64> {
        let linear = vec![0.0; self.layout.variable_count()];
        let mut model = Quadratic { hessian: self.holding(), linear };
        for term in &self.terms {
            term.add_springs(&mut model);
        }
        let (factor, mut variables) = (model.hessian.factor(), model.linear);
        factor.solve_lower(&mut variables);
        factor.solve_upper(&mut variables);
        let longest = LONGEST_GUESS * self.layout.scale.open_unit();
        variables.into_iter().map(|slope| (-slope).clamp(-longest, longest)).collect()
    }
}

#[cfg(test)]
mod tests {
    use clearway_collision::{Footprint, Validator};
    use clearway_esdf::{Outline, World};
    use clearway_map::{Cells, GridPoint, GridPose, Map, Point, Pose, cost};
    use clearway_motion::Kinematics;

    use super::*;

    /// A path that bends round the end of a wall and beside a soft zone.
    #[test]
    fn each_terms_gradient_matches_finite_differences() {
        let mut costs = ndarray::Array2::zeros((100, 140));
        costs.slice_mut(ndarray::s![..50, 68..72]).fill(cost::LETHAL);
        costs.slice_mut(ndarray::s![48.., 30..50]).fill(120);
        let world = World::new(&Map::from_costs(costs, 0.05, Pose::default()).unwrap(), false, 60);
        let cart = [[0.4, 0.15], [-0.3, 0.15], [-0.3, -0.15], [0.4, -0.15]].map(Point::from);
        let cart = Footprint::polygon(&Outline::new(&cart).unwrap(), world.frame(), Cells(20.0));
        let corners =
            [[20.3, 30.1], [70.2, 58.4], [120.7, 31.9]].map(|[x, y]| GridPoint::new(x, y));
        let reference = ReferencePath::new(corners.to_vec());
        for (footprint, is_free) in
            [(&Footprint::disc(Cells(4.0)), false), (&cart, false), (&cart, true)]
        {
            let smoother = Smoother {
                validator: Validator::new(&world, footprint, Cells(0.0)),
                kinematics: Kinematics::HOLONOMIC,
                weights: crate::Weights::default(),
                clearance: Cells(10.0),
                spacing: Cells(1.0),
                iterations: 0,
                stop: &|| false,
            };
            let ends = [corners[0], corners[2]].map(|position| GridPose { position, yaw: 0.0 });
            let scale = Scale::new(&smoother, &reference, ends);
            let spline = Spline::along(&reference, &[0.0, 40.0, reference.length()], |_, _| 7.0);
            let yaws = (0..spline.controls.len()).map(|index| 0.05 * index as f64).collect();
            let facing = if is_free { Facing::Free(yaws) } else { Facing::Tangent(1.0) };
            let objective = Objective::new(&smoother, &reference, &scale, &spline, &facing, &[]);
            let count = objective.layout.variable_count();
            let at: Vec<f64> = (0..count).map(|index| (1.7 * index as f64).sin()).collect();
            assert_eq!(objective.terms.len(), 3);
            for (number, mut term) in objective.terms.into_iter().enumerate() {
                term.look_around(&at);
                let mut gradient = vec![0.0; count];
                term.evaluate(&at, &mut gradient);
                assert!(gradient.iter().any(|slope| slope.abs() > 0.05), "term {number} is idle");
                for (index, slope) in gradient.into_iter().enumerate() {
                    let [below, above] = [-1e-6, 1e-6].map(|nudge| {
                        let mut nudged = at.clone();
                        nudged[index] += nudge;
                        term.evaluate(&nudged, &mut vec![0.0; count])
                    });
                    let error = ((above - below) / 2e-6 - slope).abs();
                    assert!(error < 1e-4 * (1.0 + slope.abs()), "term {number}, variable {index}");
                }
            }
        }
    }
}
