//! The colours of every picture, chosen to stay apart for colour-blind readers.

/// A colour as SVG writes it.
pub type Color = &'static str;

/// Titles and labels.
pub const INK: Color = "#1f2937";
/// Ticks and captions.
pub const MUTED: Color = "#64748b";
/// The path that the robot drives, and its outline.
pub const PATH: Color = "#0b69c7";
/// The path before smoothing.
pub const SEARCHED: Color = "#e69f00";
/// The start.
pub const START: Color = "#009e73";
/// The goal and via points.
pub const GOAL: Color = "#8e44ad";
/// The tightest point, and collisions.
pub const DANGER: Color = "#d62839";
/// One for each planner in a comparison.
pub const SERIES: [Color; 6] = [PATH, "#d55e00", START, "#cc79a7", "#332288", "#56b4e9"];
