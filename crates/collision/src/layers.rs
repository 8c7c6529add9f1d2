//! Telling apart the obstacles that a robot overlaps from those that it is clear of.

use clearway_esdf::World;
use clearway_map::{Cell, GridPoint, GridPose, Map, Pose, Vector, cost};
use ndarray::Array2;

use crate::Validator;
use crate::validator::HAIR;

/// The reach of a layer's field. It only speeds up exact measurements of small distances.
const LAYER_REACH: u8 = 32;

/// What a blocked cell is to a robot that starts in contact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Part of a real obstacle that the robot overlaps.
    TouchedObstacle,
    /// Part of a keepout zone that it overlaps.
    TouchedZone,
    /// Anything else.
    Untouched,
}

/// A part of a map round a start, with each blocked cell's kind.
pub(crate) struct Layers {
    kinds: Array2<Option<Kind>>,
    /// Where the part's corner lies on the map.
    pub corner: Vector,
    resolution: f64,
}

impl Layers {
    /// The cells within `reach` of `start`, and up to `beyond` off the map. An obstacle or a zone is
    /// a set of cells that are joined by sides or corners.
    pub(crate) fn around(
        validator: &Validator<'_>,
        start: GridPose,
        reach: f64,
        beyond: f64,
    ) -> Self {
        let (world, frame) = (validator.world, validator.world.frame());
        let span = |middle: f64, len: usize| {
            let first = (middle - reach).max(-beyond).floor();
            (first, ((middle + reach).min(len as f64 + beyond).ceil() - first) as usize)
        };
        let (left, cols) = span(start.position.x, frame.cols());
        let (bottom, rows) = span(start.position.y, frame.rows());
        let on_map =
            |[row, col]: [usize; 2]| (col as isize + left as isize, row as isize + bottom as isize);
        let mut kinds = Array2::from_shape_fn((rows, cols), |(row, col)| {
            let (col, row) = on_map([row, col]);
            world.field().obstacles().is_blocked(col, row).then_some(Kind::Untouched)
        });
        let kind_if_touched = |index: [usize; 2]| match on_map(index) {
            (col, row) if world.map().is_keepout(Cell { col: col as usize, row: row as usize }) => {
                Kind::TouchedZone
            }
            _ => Kind::TouchedObstacle,
        };
        let (at, body) = (start.isometry(), validator.footprint.bounding_radius().0 + 1.0);
        let mut waiting = Vec::new();
        for ((row, col), kind) in kinds.indexed_iter_mut().filter(|(_, kind)| kind.is_some()) {
            let middle = GridPoint::new(left + col as f64 + 0.5, bottom + row as f64 + 0.5);
            if (middle - start.position).amax() <= body
                && validator.footprint.meets_square(&at, middle, 1.0, 2.0 * HAIR)
            {
                *kind = Some(kind_if_touched([row, col]));
                waiting.push([row, col]);
            }
        }
        while let Some([row, col]) = waiting.pop() {
            let around = |index: usize| index.saturating_sub(1)..=index + 1;
            for next in around(row).flat_map(|row| around(col).map(move |col| [row, col])) {
                if kinds.get(next) == Some(&Some(Kind::Untouched))
                    && Some(kind_if_touched(next)) == kinds[[row, col]]
                {
                    kinds[next] = kinds[[row, col]];
                    waiting.push(next);
                }
            }
        }
        Self { kinds, corner: Vector::new(left, bottom), resolution: frame.resolution() }
    }

    /// Whether any cell is of `kind`.
    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.kinds.iter().any(|&cell| cell == Some(kind))
    }

    /// A world whose only obstacles are the cells of `kind`, and all outside the part. `None` if
    /// that is larger than a map may be.
    pub(crate) fn world_of(&self, kind: Kind) -> Option<World> {
        let costs =
            self.kinds.mapv(|cell| if cell == Some(kind) { cost::LETHAL } else { cost::FREE });
        let map = Map::from_costs(costs, self.resolution, Pose::default()).ok()?;
        Some(World::new(&map, false, LAYER_REACH))
    }
}
