//! Joining searches into one route.
//!
//! A place with no yaw of its own may be reached facing several ways between which the robot cannot
//! turn there. Which is best depends on what follows, so the cheapest arrival at each is carried on
//! to the next leg, and the route is read back from the goal.

use clearway_map::GridPose;
use clearway_motion::{Gear, Path, STILL, wrap_angle};
use clearway_search::Failure;

use super::{Route, Solver, Source};
use crate::index::Place;
use crate::{End, PlanError, Target};

/// A way to a goal that is close by needs a manoeuvre if it turns this many radians more than it must.
const NEEDLESS_TURN: f64 = 0.2;
/// Poses of a given path that are closer than this many of the robot's sizes are joined as plainly
/// as they can be, without a search for every way to arrive.
const DENSE: f64 = 2.0;

/// One way to be at a place.
struct Arrival {
    place: Place,
    /// What it costs beyond the cheapest at an earlier place.
    cost: f64,
    /// Which arrival at the place before it came from, and how. There is no leg if it did not move.
    before: usize,
    leg: Option<Path<GridPose>>,
    /// Whether the next leg may begin with any yaw, since the robot can turn there. Leaving as it
    /// arrived would swing wide; the smoother rounds the corner where that suits the legs.
    may_turn: bool,
}

/// The arrivals at each place so far, from the start on. Those at one place are cheapest first.
struct Legs(Vec<Vec<Arrival>>);

impl Legs {
    fn new(start: &Place) -> Self {
        Self(vec![vec![Arrival {
            place: start.clone(),
            cost: 0.0,
            before: 0,
            leg: None,
            may_turn: false,
        }]])
    }

    fn latest(&self) -> &[Arrival] {
        &self.0[self.0.len() - 1]
    }

    /// The whole way to `goal`. The places between its ends are marked if they `are_via`.
    fn path_to(mut self, goal: Arrival, are_via: bool) -> Path<GridPose> {
        let (mut before, mut legs) = (goal.before, vec![goal.leg]);
        for mut arrivals in self.0.drain(1..).rev() {
            let arrival = arrivals.swap_remove(before);
            before = arrival.before;
            legs.push(arrival.leg);
        }
        if let [only] = &mut legs[..] {
            return only.take().expect("the last leg is always there");
        }
        let first = legs.iter().rev().flatten().next().expect("the last leg is always there");
        let mut path = Path::new(first.first());
        for (later, leg) in legs.iter().enumerate().rev() {
            if let Some(leg) = leg {
                path.append(leg);
            }
            if are_via && later > 0 {
                path.mark_via();
            }
        }
        path
    }
}

/// How a leg is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Means {
    Search,
    /// The plainest way if that is clear, or else a search.
    Plainest,
    /// The nearest that can be reached, within the goal's tolerance.
    Near,
}

impl Solver<'_> {
    /// The route from `start` through each via point to the goal.
    pub(super) fn search_legs(&mut self, start: &Place) -> Result<Route, PlanError> {
        if let Some(route) = self.turn_only(start) {
            return Ok(route);
        }
        let count = self.query.via.len();
        let via: Vec<Place> =
            (0..count).map(|index| self.standable(End::Via(index))).collect::<Result<_, _>>()?;
        let mut legs = Legs::new(start);
        for (index, to) in via.iter().enumerate() {
            self.budget.legs_left = count - index;
            let (from, arrivals) =
                (legs.latest()[0].place.position, self.arrivals(legs.latest(), to, Means::Search));
            legs.0.push(arrivals.map_err(|failure| self.failure(failure, from, End::Via(index)))?);
        }
        self.budget.legs_left = 0;
        let (goal, ends_short) = self.reach_goal(legs.latest(), Means::Search)?;
        Ok(Route {
            path: legs.path_to(goal, true),
            source: Source::Searched,
            ends_short,
            smoothed: None,
        })
    }

    /// A turn to the goal's yaw, for a robot that is within a cell of its goal and within tolerance,
    /// and would have to manoeuvre to get there exactly.
    pub(super) fn turn_only(&self, start: &Place) -> Option<Route> {
        let near = self.frame().to_cells(self.settings.goal_tolerance).0.min(1.0);
        let goal =
            (near > 0.0 && self.query.via.is_empty()).then(|| self.located(End::Goal).ok())??;
        (STILL..=near).contains(&(goal.position - start.position).norm()).then_some(())?;
        let here = Place { position: start.position, ..goal.clone() };
        let path = self.index.direct(self.validator, [start, &here])?;
        let turning = |path: &Path<GridPose>| -> f64 {
            path.moves().map(|(from, next)| (next.to.yaw - from.yaw).abs()).sum()
        };
        let exact = self
            .standable(End::Goal)
            .ok()
            .and_then(|goal| self.index.direct(self.validator, [start, &goal]));
        let is_plain = exact.is_some_and(|exact| {
            turning(&exact) <= turning(&path) + NEEDLESS_TURN
                && exact.runs().filter(|run| run.gear != Gear::Spin).count() <= 1
        });
        (!is_plain).then_some(Route {
            path,
            source: Source::Searched,
            ends_short: true,
            smoothed: None,
        })
    }

    /// A clear route from `start` along the given `path`: poses at which the robot cannot stand or
    /// that it cannot reach are left out, and a way is searched wherever it cannot go directly.
    pub(super) fn mend(&mut self, start: &Place, path: &[Target]) -> Result<Route, PlanError> {
        let (mut legs, mut stranded) = (Legs::new(start), None::<Place>);
        for (index, &target) in path.iter().enumerate().take(path.len() - 1).skip(1) {
            let mut to = self.to_grid(target, format_args!("pose {} of the path", index + 1))?;
            if self.validator.footprint().is_disc() && !self.steering.kinematics.slides() {
                to.yaws.clear();
            }
            if self.budget.deadline.has_passed() {
                return Err(self.failure(Failure::Stopped, start.position, End::Goal));
            }
            if !self.frame().covers(to.position) || !to.is_clear(self.validator) {
                continue;
            }
            // What adjoins a pose that could not be reached cannot be either, and needs no search.
            if stranded
                .take()
                .is_some_and(|last| self.index.direct(self.validator, [&last, &to]).is_some())
            {
                stranded = Some(to);
                continue;
            }
            match self.arrivals(legs.latest(), &to, Means::Plainest) {
                Ok(arrivals) => legs.0.push(arrivals),
                Err(Failure::NoPath | Failure::NotFound) => stranded = Some(to),
                Err(stopped) => return Err(self.failure(stopped, start.position, End::Goal)),
            }
        }
        let mut reached = self.reach_goal(legs.latest(), Means::Plainest);
        // The path may have led the robot where it cannot go on from. Then its last poses go too.
        let is_cut_off = |reached: &Result<_, _>| {
            matches!(reached, Err(PlanError::NoPath { .. } | PlanError::NotFound { .. }))
        };
        if is_cut_off(&reached) && legs.0.len() > 1 {
            self.reach_goal(&legs.0[0], Means::Plainest)?;
            let mut dropped = 1;
            while is_cut_off(&reached) && legs.0.len() > 1 {
                legs.0.truncate(legs.0.len().saturating_sub(dropped).max(1));
                (reached, dropped) = (self.reach_goal(legs.latest(), Means::Plainest), 2 * dropped);
            }
        }
        let (goal, ends_short) = reached?;
        Ok(Route {
            path: legs.path_to(goal, false),
            source: Source::Given,
            ends_short,
            smoothed: None,
        })
    }

    /// The cheapest arrival at each part of `to`. There is at least one.
    fn arrivals(
        &mut self,
        from: &[Arrival],
        to: &Place,
        means: Means,
    ) -> Result<Vec<Arrival>, Failure> {
        let (origin, mut arrivals) = (from[0].place.position, Vec::new());
        let length = (to.position - origin).norm();
        if length <= STILL && to.yaws.is_empty() {
            let stay = |(before, at): (usize, &Arrival)| Arrival {
                place: at.place.clone(),
                cost: at.cost,
                before,
                leg: None,
                may_turn: at.may_turn,
            };
            return Ok(from.iter().enumerate().map(stay).collect());
        }
        if means == Means::Plainest && length < DENSE * self.steering.size {
            for (before, at) in from.iter().enumerate() {
                let leg = self.index.direct(self.validator, [&at.place, to]);
                arrivals.extend(leg.map(|leg| self.arrival(from, before, leg, from.len() > 1)));
            }
        }
        let mut failure = Failure::NoPath;
        if arrivals.is_empty() {
            let parts = self.index.parts_of(self.validator, to, origin);
            for part in &parts {
                match self.cheapest_arrival(from, part, means, parts.len() > 1) {
                    Ok(arrival) if to.yaws.is_empty() => {
                        let may_turn = self.steering.minds_heading()
                            && self.validator.guarded().turns_freely(to.position);
                        arrivals.push(Arrival { may_turn, ..without_last_spin(arrival) });
                    }
                    Ok(arrival) => arrivals.push(arrival),
                    Err(Failure::Stopped) if arrivals.is_empty() => return Err(Failure::Stopped),
                    Err(Failure::NoPath) => {}
                    Err(other) => failure = other,
                }
            }
        }
        arrivals.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        arrivals.dedup_by(|next, kept| {
            wrap_angle(next.place.yaws[0] - kept.place.yaws[0]).abs() <= STILL
        });
        if arrivals.is_empty() { Err(failure) } else { Ok(arrivals) }
    }

    /// The cheapest way to `to` from any of `from`. Its cost is needed if it `has_rivals`.
    fn cheapest_arrival(
        &mut self,
        from: &[Arrival],
        to: &Place,
        means: Means,
        has_rivals: bool,
    ) -> Result<Arrival, Failure> {
        let (validator, mut best) = (self.validator, Err::<Arrival, _>(Failure::NoPath));
        for (before, at) in from.iter().enumerate() {
            let (turned, length) =
                (Place { yaws: Vec::new(), ..at.place }, (to.position - at.place.position).norm());
            let may_turn = at.may_turn && length > STILL;
            let (ends, least) =
                ([if may_turn { &turned } else { &at.place }, to], at.cost + length);
            if best.as_ref().is_ok_and(|best| best.cost <= least) {
                break;
            }
            let direct =
                (means == Means::Plainest).then(|| self.index.direct(validator, ends)).flatten();
            let leg = match direct {
                Some(leg) => Ok(leg),
                None if self.budget.deadline.has_passed() => Err(Failure::Stopped),
                None if means == Means::Near => {
                    let tolerance = self.frame().to_cells(self.settings.goal_tolerance);
                    self.index.search_near(validator, ends, tolerance, &mut self.budget)
                }
                None => self.index.search(validator, ends, &mut self.budget),
            };
            let leg =
                leg.map(|leg| if may_turn { leg.after_spin_from(at.place.yaws[0]) } else { leg });
            best = match (
                leg.map(|leg| self.arrival(from, before, leg, has_rivals || from.len() > 1)),
                best,
            ) {
                (Ok(new), Ok(known)) => Ok(if new.cost < known.cost { new } else { known }),
                (Err(Failure::NoPath), known) | (Err(_), known @ Ok(_)) => known,
                (new, _) => new,
            };
        }
        best
    }

    /// The arrival along `leg` from one of `from`. Reckoning its cost takes time, and is left out
    /// unless that `matters`.
    fn arrival(
        &self,
        from: &[Arrival],
        before: usize,
        leg: Path<GridPose>,
        matters: bool,
    ) -> Arrival {
        let cost =
            if matters { from[before].cost + self.index.cost(self.validator, &leg).0 } else { 0.0 };
        Arrival { place: leg.last().into(), cost, before, leg: Some(leg), may_turn: false }
    }

    /// The last leg: to the goal or, failing that, to within its tolerance. True in that case.
    fn reach_goal(&mut self, from: &[Arrival], means: Means) -> Result<(Arrival, bool), PlanError> {
        let origin = from[0].place.position;
        let exact = self.standable(End::Goal).and_then(|goal| {
            let arrival = self.cheapest_arrival(from, &goal, means, false);
            arrival.map_err(|failure| self.failure(failure, origin, End::Goal))
        });
        let error = match exact {
            Ok(arrival) => return Ok((arrival, false)),
            Err(
                error @ (PlanError::Invalid(_) | PlanError::Timeout { .. } | PlanError::Cancelled),
            ) => return Err(error),
            Err(error) if self.settings.goal_tolerance == 0.0 => return Err(error),
            Err(out_of_reach) => out_of_reach,
        };
        match self.cheapest_arrival(from, &self.located(End::Goal)?, Means::Near, false) {
            Ok(arrival) => Ok((arrival, true)),
            Err(Failure::NotFound) if matches!(error, PlanError::NoPath { .. }) => {
                Err(self.failure(Failure::NotFound, origin, End::Goal))
            }
            Err(Failure::NoPath | Failure::NotFound) => Err(error),
            Err(stopped) => Err(self.failure(stopped, origin, End::Goal)),
        }
    }
}

/// `arrival` at a place that has no yaw of its own, and so needs no turn on the spot at its end.
fn without_last_spin(arrival: Arrival) -> Arrival {
    let leg = arrival.leg.map(|leg| leg.without_end_spins([false, true]));
    Arrival { place: leg.as_ref().map_or(arrival.place, |leg| leg.last().into()), leg, ..arrival }
}
