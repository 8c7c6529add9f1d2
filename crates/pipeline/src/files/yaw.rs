//! Yaws as people type them.

use std::f64::consts::TAU;

/// Real files have yaws a little past a whole turn. One past two is far more likely in degrees.
const LARGEST_YAW: f64 = 2.0 * TAU;
/// A recorded yaw that is never wrapped grows without bound, but by steps no larger than this.
const UNWRAPPED_STEP: f64 = 0.5;

/// The number in `text`, if a unit after it says that it counts degrees.
pub(super) fn in_degrees(text: &str) -> Option<&str> {
    let number = text.trim_end_matches(|letter: char| letter.is_alphabetic() || letter == '°');
    let unit = text[number.len()..].to_lowercase();
    ["°", "deg", "degrees"].contains(&unit.as_str()).then(|| number.trim())
}

/// `previous` is the yaw before this one on a path.
pub(super) fn check_radians(yaw: f64, previous: Option<f64>) -> Result<f64, String> {
    let is_unwrapped = previous.is_some_and(|previous| (yaw - previous).abs() <= UNWRAPPED_STEP);
    if yaw.abs() <= LARGEST_YAW || is_unwrapped {
        return Ok(yaw);
    }
    Err(format!(
        "a yaw of {yaw} is over two whole turns, so it is likely in degrees; give radians, or \
         (except in JSON) write {yaw}deg"
    ))
}

/// The radians in a yaw that is typed as `1.57`, `90deg` or `90°`.
///
/// # Errors
/// If it is not a finite number, or has no unit and lies beyond ±4π.
pub fn parse_yaw(text: &str) -> Result<f64, String> {
    let number = |digits: &str| {
        let number = digits.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| format!("the yaw is {text:?}; give a finite number, as 1.57 or 90deg"))
    };
    match in_degrees(text.trim()) {
        Some(degrees) => number(degrees).map(f64::to_radians),
        None => check_radians(number(text.trim())?, None),
    }
}
