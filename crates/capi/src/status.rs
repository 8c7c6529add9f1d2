//! Statuses and messages, and the guard that keeps panics out of C.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clearway::{FileError, MapError, PlanError, SetupError};

use crate::Point;
use crate::pointer::c_string;

/// How a call ended: 0, a negative code for the caller's or the library's fault, or the code of
/// Nav2's `ComputePathToPose` action for a query that has no plan.
pub type Status = i32;

/// The call did what was asked.
pub const CLEARWAY_OK: Status = 0;
/// An argument is null, not finite or out of range.
pub const CLEARWAY_BAD_ARGUMENT: Status = -1;
/// A file is missing, or does not hold what it should.
pub const CLEARWAY_BAD_FILE: Status = -2;
/// A fault in clearway itself. Free the planner that met it.
pub const CLEARWAY_INTERNAL_ERROR: Status = -3;
/// The caller's `is_cancelled` returned true.
pub const CLEARWAY_CANCELLED: Status = 200;
/// The start is not on the map.
pub const CLEARWAY_START_OUTSIDE_MAP: Status = 203;
/// The goal, or a via point, is not on the map.
pub const CLEARWAY_GOAL_OUTSIDE_MAP: Status = 204;
/// The robot cannot stand at the start.
pub const CLEARWAY_START_BLOCKED: Status = 205;
/// The robot cannot stand at the goal, or at a via point.
pub const CLEARWAY_GOAL_BLOCKED: Status = 206;
/// The `time_limit` setting passed before any path was found.
pub const CLEARWAY_TIMEOUT: Status = 207;
/// No passage that the robot fits through leads to the goal, or none was found and proved. The
/// message says which.
pub const CLEARWAY_NO_PATH: Status = 208;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
    static BOTTLENECK: Cell<Option<Bottleneck>> = const { Cell::new(None) };
}

/// The narrowest place on the widest way to somewhere that the robot cannot reach.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Bottleneck {
    /// Its middle.
    pub at: Point,
    /// The distance between the obstacles on its two sides.
    pub width: f64,
    /// The robot's width with its margin on both sides. A polygon may need more than this to turn.
    pub robot_width: f64,
}

/// Where and why this thread's latest failed call failed, in UTF-8. It is never null, and lasts
/// until another call fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_last_error() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Whether this thread's latest failed call was a query whose way would open for a narrower robot.
/// If so, `out` gets the place where it is shut. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_last_bottleneck(out: Option<&mut MaybeUninit<Bottleneck>>) -> bool {
    let Some(bottleneck) = BOTTLENECK.get() else { return false };
    if let Some(out) = out {
        out.write(bottleneck);
    }
    true
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn clearway_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

pub(crate) struct Failure {
    status: Status,
    message: String,
    bottleneck: Option<Bottleneck>,
}

impl Failure {
    pub(crate) fn new(status: Status, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), bottleneck: None }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) fn bad_argument(message: impl ToString) -> Failure {
    Failure::new(CLEARWAY_BAD_ARGUMENT, message)
}

impl From<SetupError> for Failure {
    fn from(error: SetupError) -> Self {
        bad_argument(error)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::new(CLEARWAY_BAD_FILE, error)
    }
}

impl From<MapError> for Failure {
    fn from(error: MapError) -> Self {
        match error {
            MapError::File(error) => error.into(),
            other => bad_argument(other),
        }
    }
}

impl From<PlanError> for Failure {
    fn from(error: PlanError) -> Self {
        match error {
            PlanError::Invalid(message) => bad_argument(message),
            other => {
                let bottleneck = other.bottleneck().map(|narrowest| Bottleneck {
                    at: Point { x: narrowest.at.x, y: narrowest.at.y },
                    width: narrowest.width,
                    robot_width: narrowest.robot_width,
                });
                Self { bottleneck, ..Self::new(other.nav2_code().into(), other) }
            }
        }
    }
}

impl<T> From<std::sync::PoisonError<T>> for Failure {
    fn from(_: std::sync::PoisonError<T>) -> Self {
        Self::new(CLEARWAY_INTERNAL_ERROR, "an earlier update failed midway; make a new planner")
    }
}

/// Runs the body of a C function.
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> Status {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Failure::new(
            CLEARWAY_INTERNAL_ERROR,
            format!("a fault in clearway ({cause}); report it"),
        ))
    });
    let Err(Failure { status, message, bottleneck }) = outcome else { return CLEARWAY_OK };
    BOTTLENECK.set(bottleneck);
    let message = c_string(&message);
    // A destructor may call in while the thread ends, when its message is already gone.
    let _ = MESSAGE.try_with(|slot| slot.replace(message));
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("bad\0luck {}", 7)), CLEARWAY_INTERNAL_ERROR);
        let message = unsafe { std::ffi::CStr::from_ptr(clearway_last_error()) };
        assert!(message.to_str().unwrap().contains("bad luck 7"));
    }
}
