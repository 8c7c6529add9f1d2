//! What both sets of tests need.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr::dangling;

use clearway_c::*;

pub const GRID: Grid =
    Grid { cols: 200, rows: 120, resolution: 0.05, origin: Pose { x: 0.0, y: 0.0, yaw: 0.0 } };

/// The object that `call` hands out, or its status, which must come with a null.
pub fn made<T>(
    call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> Status,
) -> Result<Box<T>, Status> {
    let mut out = MaybeUninit::new(dangling::<T>().cast_mut());
    let (status, object) = (call(Some(&mut out)), unsafe { out.assume_init() });
    assert_eq!(object.is_null(), status != CLEARWAY_OK);
    if object.is_null() { Err(status) } else { Ok(unsafe { Box::from_raw(object) }) }
}

pub fn message() -> String {
    unsafe { CStr::from_ptr(clearway_last_error()) }.to_str().unwrap().to_owned()
}

pub fn describe(plan: &Plan) -> (PlanInfo, &[Pose]) {
    let mut info = MaybeUninit::uninit();
    assert_eq!(clearway_plan_describe(Some(plan), Some(&mut info)), CLEARWAY_OK);
    let info = unsafe { info.assume_init() };
    (info, unsafe { std::slice::from_raw_parts(info.poses, info.pose_count) })
}
