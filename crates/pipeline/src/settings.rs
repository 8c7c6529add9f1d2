//! Every setting, declared once for the library, the settings file, the flags and Python.

use clearway_map::{Cells, Frame};
use serde::{Deserialize, Serialize};

use crate::SetupError;

/// Which search finds the route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    /// Lazy Theta* over tiles.
    #[default]
    Tiled,
    /// A* on cells, cutting no corners.
    Astar,
    /// A* on cells, then dropping every corner that the line of sight allows.
    AstarShortcut,
    /// Theta* on cells.
    Theta,
    /// Lazy Theta* on cells.
    LazyTheta,
}

impl Algorithm {
    /// Every one, with the name that users write.
    pub const ALL: [(Self, &str); 5] = [
        (Self::Tiled, "tiled"),
        (Self::Astar, "astar"),
        (Self::AstarShortcut, "astar-shortcut"),
        (Self::Theta, "theta"),
        (Self::LazyTheta, "lazy-theta"),
    ];
}

/// How a goal's yaw is met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GoalHeading {
    /// As given.
    #[default]
    Exact,
    /// As given or turned by half a circle, whichever suits the path.
    Either,
    /// Ignored: whichever heading suits the path.
    Free,
}

/// One row of [`Settings::TABLE`].
#[derive(Clone, Copy, Debug)]
pub struct SettingInfo {
    /// The field's name.
    pub name: &'static str,
    /// The field's Rust type, as written.
    pub kind: &'static str,
    /// The lines of its documentation.
    pub doc: &'static [&'static str],
}

/// A value that can be held against a range of numbers.
trait Numeric {
    fn number(&self) -> Option<f64>;
}

impl Numeric for f64 {
    fn number(&self) -> Option<f64> {
        Some(*self)
    }
}

impl Numeric for Option<f64> {
    fn number(&self) -> Option<f64> {
        *self
    }
}

impl Numeric for u32 {
    fn number(&self) -> Option<f64> {
        Some((*self).into())
    }
}

macro_rules! settings {
    ($($(#[doc = $doc:literal])+ $name:ident: $kind:ty = $default:expr $(, from $low:literal to $high:literal)?;)+) => {
        /// How to plan. The defaults work untuned.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Settings {
            $($(#[doc = $doc])+ pub $name: $kind,)+
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl Settings {
            /// The name, type and documentation of every field.
            pub const TABLE: &[SettingInfo] =
                &[$(SettingInfo { name: stringify!($name), kind: stringify!($kind), doc: &[$($doc),+] },)+];

            fn check_ranges(&self) -> Result<(), SetupError> {
                $($(if let Some(value) = self.$name.number() {
                    SetupError::check_range(stringify!($name), value, $low..=$high)?;
                })?)+
                Ok(())
            }
        }
    };
}

settings! {
    /// Hard limit in metres: the body never comes closer to an obstacle.
    margin: f64 = 0.0, from 0.0 to 1000.0;
    /// The clearance in metres to keep beyond the margin where the passage allows it. 0 asks for the shortest path.
    clearance: f64 = 0.5, from 0.0 to 1000.0;
    /// The search: tiled (Lazy Theta* over tiles), or on cells astar, astar-shortcut, theta or lazy-theta.
    planner: Algorithm = Algorithm::Tiled;
    /// Smooth the path. Without it, only the search's corners are returned.
    smooth: bool = true;
    /// The greatest distance in metres between smoothed poses. One cell unless given.
    spacing: Option<f64> = None, from 0.0001 to 1e6;
    /// Let the robot cross unknown cells, at the highest soft cost.
    allow_unknown: bool = false;
    /// The occupancy, from 1 to 100, from which a map's cell is an obstacle. A costmap is taken as it is.
    lethal_cost_threshold: u32 = 100, from 1.0 to 100.0;
    /// How far in metres a path may end from a goal that cannot be reached.
    goal_tolerance: f64 = 0.0, from 0.0 to 1e6;
    /// How a goal's yaw is met: exact, either (way round) or free.
    goal_heading: GoalHeading = GoalHeading::Exact;
    /// Let the robot go backwards where it must, or where that saves much. A disc on a differential drive never needs to.
    reverse: bool = true;
    /// How many times as costly a metre is backwards as forwards.
    reverse_cost: f64 = 2.5, from 1.0 to 1000.0;
    /// Keep an omni base facing the way that it goes. It never slides, and reverses only where it must.
    face_forward: bool = false;
    /// The length in metres of a straight last stretch along the goal's yaw, for docking. A negative one is driven backwards.
    approach: f64 = 0.0, from -1000.0 to 1000.0;
    /// Come to rest at each via point.
    stop_at_via: bool = false;
    /// How deep in metres the robot may overlap an obstacle at the start and still be led out.
    escape_depth: f64 = 0.05, from 0.0 to 10.0;
    /// Seconds that a query may take. At the limit, the best proved path so far is returned.
    time_limit: Option<f64> = None, from 0.0 to 1e6;
    /// What a new route must save, in metres of cost plus 1% of the whole, for replanning to take it.
    replan_saving: f64 = 0.5, from 0.0 to 1e6;
    /// How many neighbours a cell has for the planners on cells: 4 or 8.
    neighbours: u32 = 8;
    /// The search's weight of length.
    length_weight: f64 = 1.0, from 0.001 to 1000.0;
    /// The search's weight of the distance still to go: the length's unless given. More is quicker, and finds longer paths.
    heuristic_weight: Option<f64> = None, from 0.0 to 1000.0;
    /// The search's weight of risk, which is 1 at the margin and 0 from the preferred clearance on.
    risk_weight: f64 = 4.0, from 0.0 to 1000.0;
    /// The weight of the map's soft costs, which run from 0 to 1.
    cost_weight: f64 = 2.0, from 0.0 to 1000.0;
    /// The smoother's weight of the squared distance from the searched path.
    fidelity_weight: f64 = clearway_smooth::Weights::default().fidelity, from 0.0 to 1000.0;
    /// The smoother's weight of the inverse distance to obstacles.
    obstacle_weight: f64 = clearway_smooth::Weights::default().obstacle, from 0.0 to 1000.0;
    /// The smoother's weight of the squared curvature.
    curvature_weight: f64 = clearway_smooth::Weights::default().curvature, from 0.0 to 1000.0;
    /// The most iterations of the smoother's L-BFGS.
    smoothing_iterations: u32 = 20, from 0.0 to 10000.0;
}

impl Settings {
    /// Checks every value.
    ///
    /// # Errors
    /// Names the first that is out of range.
    pub fn validate(&self) -> Result<(), SetupError> {
        if ![4, 8].contains(&self.neighbours) {
            return Err(SetupError::Invalid(format!(
                "neighbours is {}; give 4 or 8",
                self.neighbours
            )));
        }
        self.check_ranges()
    }

    /// [`lethal_cost_threshold`](Self::lethal_cost_threshold), as a [`Map`](crate::Map) takes it.
    pub fn lethal_percent(&self) -> u8 {
        u8::try_from(self.lethal_cost_threshold).unwrap_or(u8::MAX)
    }

    /// Whether a planner's index is the same for `other`. The rest is read by each query.
    pub(crate) fn prepares_like(&self, other: &Self) -> bool {
        let read = |it: &Self| {
            let weights = [it.length_weight, it.risk_weight, it.cost_weight, it.reverse_cost];
            (it.margin, it.clearance, it.planner, it.reverse, it.face_forward, weights)
        };
        read(self) == read(other)
    }

    pub(crate) fn search_weights(&self, frame: &Frame) -> clearway_search::Weights {
        clearway_search::Weights {
            length: self.length_weight,
            risk: self.risk_weight,
            clearance: frame.to_cells(self.clearance),
            cost: self.cost_weight,
        }
    }

    /// What the distance still to go weighs, relative to length.
    pub(crate) fn relative_heuristic_weight(&self) -> f64 {
        self.heuristic_weight.map_or(1.0, |weight| weight / self.length_weight)
    }

    pub(crate) fn smoothing_weights(&self) -> clearway_smooth::Weights {
        clearway_smooth::Weights {
            fidelity: self.fidelity_weight,
            obstacle: self.obstacle_weight,
            curvature: self.curvature_weight,
            cost: self.cost_weight / self.length_weight,
        }
    }

    /// The spacing in cells: a hair under what was asked, for rounding.
    pub(crate) fn spacing_in_cells(&self, frame: &Frame) -> Cells {
        frame.to_cells(self.spacing.unwrap_or(frame.resolution()) * (1.0 - 1e-6))
    }
}
