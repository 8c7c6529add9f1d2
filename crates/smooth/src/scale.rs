//! The lengths that smoothing works at, which follow the robot, the cells and the passage.
//!
//! Between walls that are closer than the preferred clearance, a disc is smoothed as if that
//! clearance were less. So a narrow door gets short spans and a steep barrier, whatever was asked.

use clearway_collision::Disc;
use clearway_map::{GridPoint, GridPose, Vector};

use crate::Smoother;
use crate::reference::{Bookmark, ReferencePath};

/// The unit of the weights is a disc's radius and preferred clearance over this, and at least so
/// many cells.
const DISC_UNIT: f64 = 0.8;
const LEAST_UNIT: f64 = 4.0;
/// A small disc gains nothing by weaving, so its unit grows towards this many metres, by up to this
/// factor.
const CALM_UNIT: f64 = 1.15;
const MOST_CALMING: f64 = 3.0;
/// A polygon counts as at least this many cells in size.
const LEAST_SIZE: f64 = 3.0;
/// The least clearance that is preferred, in cells, so that a curve is clear between its samples. On a
/// coarse map a disc's is only so many metres, down to so many cells.
const LEAST_DISC_CLEARANCE: f64 = 1.0;
const LEAST_COARSE_CLEARANCE: [f64; 2] = [0.05, 0.35];
const LEAST_POLYGON_CLEARANCE: f64 = 1.5;
/// In a passage, so many times the clearance of its middle is preferred, which draws a disc there.
const CENTRING: f64 = 1.5;
/// The inverse distance reaches this far beyond the preferred clearance. It fades out gently, so
/// a path that is pulled towards a corner settles short of its end.
const OVERREACH: f64 = 1.1;
/// How fast the preferred clearance grows along the way, from a passage and from an end with less.
const PASSAGE_RAMP: f64 = 0.8;
const DISC_END_RAMP: f64 = 0.14;
const POLYGON_END_RAMP: f64 = 0.3;
/// Passages are probed each time the disc has moved this share of their half-width, or a cell.
const PROBE_SPACING: f64 = 0.45;
/// A step away from an obstacle that gains less than this share of its length has passed the middle.
const STILL_RISING: f64 = 0.7;
/// No such step is shorter than this many cells.
const SHORTEST_PROBE: f64 = 0.7;
/// Each refinement shrinks the unit at its place by this factor.
const REFINEMENT: f64 = 0.55;
/// From there the unit grows again at this rate.
const REFINEMENT_RAMP: f64 = 0.6;
/// Where a curve jogs, the length that its curvature counts in grows by this factor.
const STIFFENING: f64 = 1.45;

/// What lies round a disc at one point.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub point: GridPoint,
    pub clearance: f64,
    /// The unit vector away from the nearest obstacle.
    pub away: Vector,
    /// The clearance that moving that way would give, up to the preferred one.
    pub attainable: f64,
}

impl Probe {
    pub(crate) fn at(disc: Disc<'_>, point: GridPoint, preferred: f64) -> Self {
        let ((clearance, rise), radius) = (disc.estimate(point), disc.radius().0);
        let away = rise.try_normalize(1e-9).unwrap_or_default();
        let (mut at, mut attainable) = (point, clearance);
        while attainable < preferred {
            // A step no longer than the distance to obstacles cannot cross one.
            let step = (attainable + radius).min(preferred - attainable).max(SHORTEST_PROBE);
            at += away * step;
            let next = disc.estimate(at).0;
            if next < attainable + STILL_RISING * step {
                // Between two walls, the middle is where their clearances are equal.
                let middle = at - away * (0.5 * (attainable + step - next)).min(step);
                attainable = attainable.max(next).max(disc.estimate(middle).0);
                break;
            }
            attainable = next;
        }
        Self { point, clearance, away, attainable: attainable.min(preferred) }
    }
}

/// A probe of the reference path.
#[derive(Clone, Copy)]
pub(crate) struct Station {
    /// How far along it lies.
    pub distance: f64,
    pub probe: Probe,
    /// The clearance that the passages on either side allow to be preferred here.
    preferred: f64,
}

/// A place where a curve has failed, and the unit to work at there.
#[derive(Clone, Copy)]
struct Refinement {
    distance: f64,
    unit: f64,
}

/// The scale at each distance along one reference path. Lengths are in cells.
pub(crate) struct Scale {
    /// A disc's radius with its margin, or how far a polygon reaches from its origin.
    pub size: f64,
    is_disc: bool,
    calm_unit: f64,
    /// The clearance that is preferred on open floor.
    pub clearance: f64,
    /// For a disc, in order from end to end. A polygon has none.
    pub stations: Vec<Station>,
    bookmark: Bookmark,
    length: f64,
    /// The clearance at each end, and how fast the preferred one grows from there.
    ends: [f64; 2],
    pub end_ramp: f64,
    refinements: Vec<Refinement>,
    /// Places where a curve has jogged.
    pub stiffenings: Vec<f64>,
}

impl Scale {
    /// The scale on open floor.
    fn open(smoother: &Smoother<'_>) -> Self {
        let (validator, is_disc) = (smoother.validator, smoother.validator.footprint().is_disc());
        let swing = validator.footprint().swing().0;
        let padding = validator.reach().0 - swing;
        let (size, least, end_ramp) = if is_disc {
            let [metres, cells] = LEAST_COARSE_CLEARANCE;
            (
                padding,
                validator.world().frame().to_cells(metres).0.clamp(cells, LEAST_DISC_CLEARANCE),
                DISC_END_RAMP,
            )
        } else {
            (swing.max(LEAST_SIZE), LEAST_POLYGON_CLEARANCE, POLYGON_END_RAMP)
        };
        let reach = (validator.world().field().reach() - padding - 1.0) / OVERREACH;
        Self {
            size,
            is_disc,
            calm_unit: validator.world().frame().to_cells(CALM_UNIT).0,
            clearance: smoother.clearance.0.min(reach).max(least),
            stations: Vec::new(),
            bookmark: Bookmark::default(),
            length: 0.0,
            ends: [least; 2],
            end_ramp,
            refinements: Vec::new(),
            stiffenings: Vec::new(),
        }
    }

    pub(crate) fn new(
        smoother: &Smoother<'_>,
        reference: &ReferencePath,
        ends: [GridPose; 2],
    ) -> Self {
        let (open, validator) = (Self::open(smoother), smoother.validator);
        let stations = validator
            .disc()
            .map_or_else(Vec::new, |disc| probe_along(disc, reference, open.clearance));
        let ends = match stations[..] {
            [first, .., last] => [first, last].map(|end| end.probe.clearance),
            _ => ends.map(|end| validator.estimate(&end.isometry(), open.clearance).clearance),
        };
        Self {
            stations,
            length: reference.length(),
            ends: ends.map(|end| end.max(open.ends[0])),
            ..open
        }
    }

    /// [`open_unit`](Self::open_unit), for any path.
    pub(crate) fn open_unit_of(smoother: &Smoother<'_>) -> f64 {
        Self::open(smoother).open_unit()
    }

    /// The clearance that the passages near `distance` allow to be preferred.
    #[inline]
    fn in_passage(&self, distance: f64) -> f64 {
        let next = self.bookmark.first_beyond(&self.stations, distance, |station| station.distance);
        let around = &self.stations[next.saturating_sub(1)..self.stations.len().min(next + 1)];
        let ramp =
            |near: &Station| near.preferred + PASSAGE_RAMP * (distance - near.distance).abs();
        around.iter().map(ramp).fold(self.clearance, |a, b| if b < a { b } else { a })
    }

    /// The clearance at `distance` if it grows from that of the ends at the rate `ramp`, up to the
    /// preferred one. So an end which is close to an obstacle is left gently and not by a hook.
    #[inline]
    pub(crate) fn near_ends(&self, distance: f64, ramp: f64) -> f64 {
        let [start, goal] = self.ends;
        (start + ramp * distance).min(goal + ramp * (self.length - distance)).min(self.clearance)
    }

    /// The clearance that is preferred at `distance`.
    #[inline]
    pub(crate) fn preferred(&self, distance: f64) -> f64 {
        OVERREACH * self.in_passage(distance).min(self.near_ends(distance, self.end_ramp))
    }

    /// The length that the weights and a disc's spans count in, on open floor.
    pub(crate) fn open_unit(&self) -> f64 {
        self.unit_for(self.clearance)
    }

    #[inline]
    fn unit_for(&self, clearance: f64) -> f64 {
        if self.is_disc {
            let own = (self.size + clearance.max(self.size)) / DISC_UNIT;
            own.max(self.calm_unit.min(MOST_CALMING * own)).max(LEAST_UNIT)
        } else {
            self.size.max(clearance + 0.5 * self.size)
        }
    }

    /// That length at `distance`.
    #[inline]
    pub(crate) fn unit(&self, distance: f64) -> f64 {
        self.refined(distance, self.unit_for(self.in_passage(distance)))
    }

    /// The length that curvature and fidelity count in at `distance`. A passage shortens it no
    /// further than is calm, or a path would swerve to cross each door squarely.
    #[inline]
    pub(crate) fn bending_unit(&self, distance: f64) -> f64 {
        let open = self.open_unit();
        let narrow = || self.unit_for(self.in_passage(distance)).max(self.calm_unit);
        let unit = self.refined(distance, if open > self.calm_unit { narrow() } else { open });
        let near =
            self.stiffenings.iter().filter(|&place| (place - distance).abs() < self.jog_length());
        near.fold(unit, |unit, _| unit * STIFFENING)
    }

    #[inline]
    fn refined(&self, distance: f64, unit: f64) -> f64 {
        let ramp =
            |near: &Refinement| near.unit + REFINEMENT_RAMP * (distance - near.distance).abs();
        self.refinements.iter().map(ramp).fold(unit, f64::min)
    }

    /// The length within which to turn one way and back is a jog.
    #[inline]
    pub(crate) fn jog_length(&self) -> f64 {
        self.calm_unit.min(MOST_CALMING * self.open_unit())
    }

    /// Makes curves stiffer round each of `distances`.
    pub(crate) fn stiffen(&mut self, mut distances: Vec<f64>) {
        distances.dedup_by(|next, kept| *next - *kept < self.jog_length());
        self.stiffenings.append(&mut distances);
    }

    /// Works at a finer scale round each of `distances`, and leaves the ends less gently.
    pub(crate) fn refine(&mut self, distances: &[f64]) {
        let finer =
            |&distance: &f64| Refinement { distance, unit: REFINEMENT * self.unit(distance) };
        let finer: Vec<Refinement> = distances.iter().map(finer).collect();
        self.refinements.extend(finer);
        self.end_ramp = (self.end_ramp / REFINEMENT).min(1.0);
    }
}

/// Probes at the corners of `reference`, and often enough between them to find every door.
fn probe_along(disc: Disc<'_>, reference: &ReferencePath, preferred: f64) -> Vec<Station> {
    let (radius, length) = (disc.radius().0, reference.length());
    let (mut stations, mut distance) = (Vec::with_capacity(64), 0.0f64);
    loop {
        let probe = Probe::at(disc, reference.at(distance), preferred);
        let centred = (CENTRING * probe.attainable).max(LEAST_DISC_CLEARANCE).min(preferred);
        stations.push(Station { distance, probe, preferred: centred });
        if distance >= length {
            break;
        }
        let near = (PROBE_SPACING * (radius + probe.attainable)).max(1.0);
        let stride = near.max(probe.clearance - 0.5 * preferred);
        // The facets of one bend need no probe each.
        let corner = reference.distances.get(reference.next_index(distance + 0.4 * near));
        distance = (distance + stride).min(*corner.unwrap_or(&length));
    }
    for backwards in [false, true] {
        for step in 1..stations.len() {
            let index = if backwards { stations.len() - 1 - step } else { step };
            let (from, to) =
                (stations[if backwards { index + 1 } else { index - 1 }], &mut stations[index]);
            to.preferred = to
                .preferred
                .min(from.preferred + PASSAGE_RAMP * (to.distance - from.distance).abs());
        }
    }
    stations
}
