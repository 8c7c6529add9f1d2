//! What a cell's byte means. The values are those of a Nav2 costmap.

/// Open floor.
pub const FREE: u8 = 0;
/// The highest soft cost: values from 1 to this may be crossed, at a cost.
pub const HIGHEST_SOFT: u8 = 252;
/// Closed to the robot's origin, though its body may overhang.
pub const INSCRIBED: u8 = 253;
/// An obstacle.
pub const LETHAL: u8 = 254;
/// Never observed.
pub const UNKNOWN: u8 = 255;

/// How a published costmap, and a map for Nav2's static layer, say [`INSCRIBED`].
const INSCRIBED_OCCUPANCY: u8 = 99;

/// The cost of a ROS occupancy value, scaled as Nav2 scales it. Outside 0 to 100 it is unknown.
#[inline]
pub fn from_occupancy(occupancy: i8) -> u8 {
    match occupancy as u8 {
        INSCRIBED_OCCUPANCY => INSCRIBED,
        percent @ ..=100 => ((u16::from(percent) * u16::from(LETHAL) + 50) / 100) as u8,
        _ => UNKNOWN,
    }
}

/// The inverse of [`from_occupancy`]. No soft cost gives 99 or 100, and unknown gives `None`.
#[inline]
pub fn to_occupancy(cost: u8) -> Option<u8> {
    match cost {
        UNKNOWN => None,
        LETHAL => Some(100),
        INSCRIBED => Some(INSCRIBED_OCCUPANCY),
        _ => {
            let percent = (u16::from(cost) * 100 + 127) / u16::from(LETHAL);
            Some((percent as u8).min(INSCRIBED_OCCUPANCY - 1))
        }
    }
}
