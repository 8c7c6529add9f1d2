//! Smoothing position and heading together, for a robot of any shape.
//!
//! The path is cut where the robot reverses. Each stretch becomes one curve, through any turns on
//! the spot within it; one that is not clear is cut in two where it fails, and so keeps a stop only
//! where it needs one.

mod objective;
mod stretch;

use std::ops::Range;

use clearway_esdf::{Body, Stance, Track};
use clearway_map::{Point, Pose, wrap_angle};

use crate::Weights;
use crate::guide::Guide;
use stretch::Stretch;

/// The most that one move turns.
const SHARPEST_MOVE: f64 = 0.25;
/// Poses closer than this many cells share a position.
const STILL: f64 = 1e-6;
/// Stretches shorter than this many cells have no room for a curve.
const SHORTEST: f64 = 0.5;
/// Between two moves whose directions have a lower cosine the path doubles back.
const CUSP: f64 = -0.75;
/// How often a stretch is cut in two before it is left as it is.
const MOST_CUTS: u32 = 12;

/// Smooths paths for one body.
#[derive(Clone, Copy, Debug)]
pub struct PoseSmoother<'a> {
    /// The robot, with its margin.
    pub body: Body<'a>,
    /// How it moves between the input's poses: on arcs if it has a differential drive.
    pub track: Track,
    /// What is minimised.
    pub weights: Weights,
    /// The gap in cells to keep where there is room.
    pub clearance: f64,
    /// The greatest distance in cells between two poses of the result.
    pub spacing: f64,
    /// The most iterations of L-BFGS on one curve.
    pub iterations: usize,
}

/// A path being smoothed.
struct Work<'a> {
    /// The input, its yaws not wrapped.
    poses: &'a [Pose],
    /// The index of the first pose of each move that is not a turn on the spot.
    drives: Vec<usize>,
    pins: &'a [usize],
    /// Whether the first and the last yaw may change.
    loose: [bool; 2],
    stop: &'a dyn Fn() -> bool,
    /// The result so far, and its last yaw in the input's count of whole turns.
    out: Vec<Pose>,
    yaw: f64,
}

impl PoseSmoother<'_> {
    /// Smooths `input`, along which the body must be clear, keeping to the positions of its poses
    /// `pins`. The first and the last pose are kept, though not their yaws where `loose` says so.
    ///
    /// The result is clear. Once `stop` says so, the rest is only [subdivided](Self::subdivide).
    pub fn smooth(
        &self,
        input: &[Pose],
        pins: &[usize],
        loose: [bool; 2],
        stop: &dyn Fn() -> bool,
    ) -> Vec<Pose> {
        let poses = &Track::unwrapped(input)[..];
        let chord = |at: usize| poses[at + 1].position() - poses[at].position();
        let drives: Vec<usize> =
            (0..poses.len() - 1).filter(|&at| chord(at).norm() > STILL).collect();
        let goes_on = |&a: &usize, &b: &usize| {
            self.sign(&poses[a..]) == self.sign(&poses[b..])
                && chord(a).normalize().dot(&chord(b).normalize()) > CUSP
        };
        let counts: Vec<usize> = drives.chunk_by(goes_on).map(<[usize]>::len).collect();
        let out = poses[..usize::from(!loose[0] || drives.is_empty())].to_vec();
        let mut work = Work { poses, drives, pins, loose, stop, out, yaw: poses[0].yaw };
        let mut first = 0;
        for count in counts {
            self.smooth_drives(&mut work, first..first + count, 0);
            first += count;
        }
        if !loose[1] {
            self.turn_to(&mut work, poses[poses.len() - 1]);
        }
        work.out
    }

    /// Appends poses to `path`, which is not empty, along the track to `to`, at most the spacing
    /// apart. The turn is the short way.
    pub fn subdivide(&self, path: &mut Vec<Pose>, to: Pose) {
        let from = path[path.len() - 1];
        let (chord, turn) =
            ((to.position() - from.position()).norm(), wrap_angle(to.yaw - from.yaw));
        let length = chord
            * if self.track == Track::Arc && chord > self.spacing {
                1.0 + 0.05 * turn * turn
            } else {
                1.0
            };
        let count = (length / self.spacing).max(turn.abs() / (SHARPEST_MOVE + 1e-6)) as u32 + 1;
        let end = Pose { yaw: from.yaw + turn, ..to };
        path.extend(
            (1..count)
                .map(|step| self.track.between(from, end, f64::from(step) / f64::from(count))),
        );
        path.extend((chord > 0.0 || turn != 0.0).then_some(end));
    }

    /// The length in cells that spans and turns are measured by.
    fn size(&self) -> f64 {
        self.body.shape().bounding_radius().max(3.0)
    }

    /// The distance in cells that the weights count in.
    fn unit(&self) -> f64 {
        self.size().max(self.clearance + 0.5 * self.size())
    }

    /// Whether the move between the first two of `poses` goes forwards (1) or backwards (-1).
    fn sign(&self, poses: &[Pose]) -> f64 {
        let ahead =
            || Stance::from(poses[0]).forward.dot(&(poses[1].position() - poses[0].position()));
        if self.track == Track::Straight || ahead() >= 0.0 { 1.0 } else { -1.0 }
    }

    /// Turns on the spot to the yaw of `pose`: the way that the input does, unless any way is clear.
    fn turn_to(&self, work: &mut Work<'_>, pose: Pose) {
        let turn = pose.yaw - std::mem::replace(&mut work.yaw, pose.yaw);
        let Some(&from) = work.out.last() else { return work.out.push(pose) };
        let turn =
            if self.body.guarded().turns_freely(from.position()) { wrap_angle(turn) } else { turn };
        let count = if turn.abs() < 1e-9 { 0 } else { (turn.abs() / SHARPEST_MOVE) as u32 + 1 };
        work.out.extend((1..=count).map(|step| Pose {
            yaw: from.yaw + turn * f64::from(step) / f64::from(count),
            ..from
        }));
    }

    fn smooth_drives(&self, work: &mut Work<'_>, drives: Range<usize>, cuts: u32) {
        let (first, last) = (work.drives[drives.start], work.drives[drives.end - 1] + 1);
        let points: Vec<Point> = work.poses[first..=last].iter().map(Pose::position).collect();
        let guide = Guide::new(&points);
        let length = guide.distances[last - first];
        if length >= SHORTEST && cuts <= MOST_CUTS && !(work.stop)() {
            let fault = match self.curve_for(work, &drives, &guide) {
                Ok(curve) => {
                    self.turn_to(work, curve[0]);
                    work.out.extend(&curve[1..]);
                    let end = work.poses[last].yaw;
                    work.yaw = self.rewound(curve[curve.len() - 1].yaw, end);
                    return;
                }
                // Cutting only a sliver off an end would not change the curve.
                Err(fault) => fault
                    .clamp(self.size().min(0.4 * length), length - self.size().min(0.4 * length)),
            };
            // A turn on the spot is the best place to cut.
            let demerit = |&cut: &usize| {
                let turns = work.drives[cut] > work.drives[cut - 1] + 1;
                (guide.distances[work.drives[cut] - first] - fault).abs()
                    - if turns { self.size() } else { 0.0 }
            };
            if let Some(cut) =
                (drives.start + 1..drives.end).min_by(|a, b| demerit(a).total_cmp(&demerit(b)))
            {
                self.smooth_drives(work, drives.start..cut, cuts + 1);
                return self.smooth_drives(work, cut..drives.end, cuts + 1);
            }
        }
        for drive in drives {
            let at = work.drives[drive];
            self.turn_to(work, work.poses[at]);
            self.subdivide(&mut work.out, work.poses[at + 1]);
            work.yaw = work.poses[at + 1].yaw;
        }
    }

    /// A curve's `yaw` in the count of whole turns of the input, which has `like` there.
    fn rewound(&self, yaw: f64, like: f64) -> f64 {
        if self.track == Track::Arc { like + wrap_angle(yaw - like) } else { yaw }
    }

    /// One clear curve for `drives`, or how far along it fails.
    fn curve_for(
        &self,
        work: &Work<'_>,
        drives: &Range<usize>,
        guide: &Guide<'_>,
    ) -> Result<Vec<Pose>, f64> {
        let (first, last) = (work.drives[drives.start], work.drives[drives.end - 1] + 1);
        let (poses, length) = (&work.poses[first..=last], guide.distances[last - first]);
        let mut stations = vec![0.0];
        for pin in work.pins.iter().filter(|pin| (first..last).contains(pin)) {
            let distance = guide.distances[pin - first];
            stations.extend(
                (distance > stations[stations.len() - 1] && distance < length).then_some(distance),
            );
        }
        stations.push(length);

        // Where the robot turns on the spot beside an end, that turn can change with the curve.
        let before = drives.start.checked_sub(1).map_or(0, |drive| work.drives[drive] + 1);
        let after = work.drives.get(drives.end).map_or(work.poses.len() - 1, |&at| at);
        let is_loose =
            [work.loose[0] && drives.start == 0, work.loose[1] && drives.end == work.drives.len()];
        let (ends, beyond) = ([poses[0], poses[last - first]], [work.yaw, work.poses[after].yaw]);
        let turns = [before < first, last < after];
        let held = [0, 1].map(|end| (!is_loose[end]).then_some(ends[end].yaw));
        let eased = [0, 1].map(|end| match self.track {
            Track::Arc => held[end].filter(|_| !turns[end]),
            Track::Straight => held[end].map(|_| beyond[end]),
        });
        let attempt = |yaws| {
            self.fair(
                &Stretch { poses, guide, stations: &stations, sign: self.sign(poses), yaws },
                work.stop,
            )
        };
        let tried = attempt(eased).and_then(|curve| {
            for (end, (pose, distance)) in
                [(curve[0], 0.0), (curve[curve.len() - 1], length)].into_iter().enumerate()
            {
                let turned = Pose { yaw: self.rewound(pose.yaw, ends[end].yaw), ..pose };
                if !(is_loose[end]
                    || self.body.guarded().sweep(Track::Straight, ends[end], turned, &mut |_| {}))
                {
                    return Err(distance);
                }
            }
            Ok(curve)
        });
        let held = [0, 1].map(|end| Some(ends[end].yaw));
        match tried {
            Err(fault) if eased != held && fault.min(length - fault) < 2.0 * self.size() => {
                attempt(held)
            }
            tried => tried,
        }
    }
}
