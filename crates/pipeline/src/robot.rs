//! The robot's shape, and how it may move.

use clearway_esdf::Outline;
use clearway_map::Point;
use clearway_motion::Drive;
use serde::{Deserialize, Serialize};

use crate::SetupError;

/// How far in metres a robot may reach from its origin.
const LARGEST: f64 = 1000.0;

/// The shape that must stay clear of obstacles, and its drive.
///
/// It is stored as `{"radius": 0.22}` or `{"footprint": [[x, y], ...]}`, with an optional `drive`.
///
/// ```
/// use clearway::{Drive, Robot};
///
/// let forklift = Robot::polygon(&[[0.9, 0.3], [0.9, -0.3], [-0.3, -0.3], [-0.3, 0.3]])?;
/// assert_eq!(forklift.drive(), Drive::Differential);
/// assert!((forklift.with_drive(Drive::Omni).bounding_radius() - 0.949).abs() < 1e-3);
/// # Ok::<(), clearway::SetupError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Robot {
    radius: f64,
    outline: Option<Outline>,
    drive: Drive,
}

impl Robot {
    /// A round robot. With a radius of 0 it is a point, which may touch obstacles.
    ///
    /// # Errors
    /// If the radius is not from 0 to 1000 metres.
    pub fn disc(radius: f64) -> Result<Self, SetupError> {
        SetupError::check_range("the radius", radius, 0.0..=LARGEST)?;
        Ok(Self { radius, outline: None, drive: Drive::default() })
    }

    /// A robot with any simple outline: convex or concave, in either winding. The corners are in
    /// its own frame, x forwards and y to the left. It turns about the origin, which may lie outside.
    ///
    /// # Errors
    /// If there are under three corners or over 1024, a number is not finite, the outline has no
    /// area, its edges cross, or it reaches under a millimetre or over 1000 metres.
    pub fn polygon(corners: &[impl Into<Point> + Copy]) -> Result<Self, SetupError> {
        let corners: Vec<Point> = corners.iter().map(|&corner| corner.into()).collect();
        let check_reach =
            |reach| SetupError::check_range("the outline's reach", reach, 1e-3..=LARGEST);
        // Geometry on huge numbers would overflow, and name the wrong fault.
        let sizes = corners.iter().map(|corner| corner.x.hypot(corner.y));
        sizes.filter(|size| size.is_finite() && *size > LARGEST).try_for_each(check_reach)?;
        let outline = Outline::new(&corners).map_err(|why| SetupError::Invalid(why.to_string()))?;
        let radius = outline.bounding_radius();
        check_reach(radius)?;
        Ok(Self { radius, outline: Some(outline), drive: Drive::default() })
    }

    /// The same shape on another drive.
    pub fn with_drive(self, drive: Drive) -> Self {
        Self { drive, ..self }
    }

    /// How it may move.
    pub fn drive(&self) -> Drive {
        self.drive
    }

    /// Its outline in metres, or `None` for a disc.
    pub fn outline(&self) -> Option<&Outline> {
        self.outline.as_ref()
    }

    /// How far the body reaches from its origin.
    pub fn bounding_radius(&self) -> f64 {
        self.radius
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    radius: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    footprint: Option<Vec<[f64; 2]>>,
    #[serde(default)]
    drive: Drive,
}

impl From<Robot> for Stored {
    fn from(robot: Robot) -> Self {
        let corners = |outline: &Outline| outline.corners().iter().map(|&p| p.into()).collect();
        Self {
            radius: robot.outline.is_none().then_some(robot.radius),
            footprint: robot.outline.as_ref().map(corners),
            drive: robot.drive,
        }
    }
}

impl TryFrom<Stored> for Robot {
    type Error = SetupError;

    fn try_from(stored: Stored) -> Result<Self, SetupError> {
        let robot = match (stored.radius, stored.footprint) {
            (Some(radius), None) => Self::disc(radius),
            (None, Some(corners)) => Self::polygon(&corners),
            _ => Err(SetupError::Invalid("a robot has a radius or a footprint; give one".into())),
        };
        Ok(robot?.with_drive(stored.drive))
    }
}
