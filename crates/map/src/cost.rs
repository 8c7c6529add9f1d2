//! What a cell's byte means. The values are those of a Nav2 costmap.

/// Open floor.
pub const FREE: u8 = 0;
/// The highest soft cost: values from 1 to this may be crossed, at a price.
pub const HIGHEST_SOFT: u8 = 252;
/// Closed to the robot's origin, though its body may overhang.
pub const INSCRIBED: u8 = 253;
/// An obstacle.
pub const LETHAL: u8 = 254;
/// Never observed.
pub const UNKNOWN: u8 = 255;
