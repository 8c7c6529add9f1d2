//! Preparing a planner, and asking it.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::RwLock;

use crate::cancel::{cancel, prepare};
use crate::pointer::{create, items, required};
use crate::status::{Result, guard};
use crate::{Config, IsCancelled, Map, Plan, Pose, Query, Status, Verdict};

/// A map and a robot, prepared once for many queries. Threads may share it: queries run side by
/// side, and an update waits for those under way.
pub struct Planner(pub(crate) RwLock<clearway::Planner>);

/// Prepares a planner. The configuration must have a `radius` or a `footprint`. A keepout filter
/// in Nav2's parameters needs its mask, there or on the map, or `none` as the setting `keepout`.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_planner_new(
    map: Option<&Map>,
    config: Option<&Config>,
    out: Option<&mut MaybeUninit<*mut Planner>>,
) -> Status {
    unsafe { clearway_planner_new_unless(map, config, None, std::ptr::null_mut(), out) }
}

/// As `clearway_planner_new`, but it returns as soon as `is_cancelled(context)` is true. The work
/// then runs to its end on another thread, and is thrown away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_new_unless(
    map: Option<&Map>,
    config: Option<&Config>,
    is_cancelled: IsCancelled,
    context: *mut c_void,
    out: Option<&mut MaybeUninit<*mut Planner>>,
) -> Status {
    create(out, || {
        let (Map(map), config) = (required("map", map)?, required("config", config)?);
        let cancel = unsafe { cancel(is_cancelled, context) };
        Ok(Planner(prepare(&config.config, map, cancel.as_ref())?.into()))
    })
}

/// Gives a planner another robot and settings, as when a load is picked up. It keeps its map, and
/// its distance field if that still serves. Nothing is changed if the call fails.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_planner_reconfigure(
    planner: Option<&Planner>,
    config: Option<&Config>,
) -> Status {
    guard(|| {
        let config = &required("config", config)?.config;
        let mut planner = required("planner", planner)?.0.write()?;
        *planner = config.reconfigure(&planner)?;
        Ok(())
    })
}

/// Plans a path, and proves it clear. Without one, the status is Nav2's code for the reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_plan(
    planner: Option<&Planner>,
    query: Option<&Query>,
    out: Option<&mut MaybeUninit<*mut Plan>>,
) -> Status {
    create(out, || {
        let query = unsafe { required("query", query)?.read() }?;
        Ok(Plan(required("planner", planner)?.0.read()?.solve(&query)?))
    })
}

/// As `clearway_planner_plan`, for a robot that is following the path `current`. What is left of
/// that is kept, or led round what now blocks it, unless a new route is clearly better.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_replan(
    planner: Option<&Planner>,
    current: *const Pose,
    count: usize,
    query: Option<&Query>,
    out: Option<&mut MaybeUninit<*mut Plan>>,
) -> Status {
    create(out, || {
        let (current, query) =
            unsafe { (path(current, count)?, required("query", query)?.read()?) };
        Ok(Plan(required("planner", planner)?.0.read()?.replan(&current, &query)?))
    })
}

/// Smooths a path from anywhere. Stretches that are not clear are planned anew.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_smooth(
    planner: Option<&Planner>,
    poses: *const Pose,
    count: usize,
    out: Option<&mut MaybeUninit<*mut Plan>>,
) -> Status {
    unsafe {
        clearway_planner_smooth_unless(planner, poses, count, None, std::ptr::null_mut(), out)
    }
}

/// As `clearway_planner_smooth`, but it gives up once `is_cancelled(context)` is true.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_smooth_unless(
    planner: Option<&Planner>,
    poses: *const Pose,
    count: usize,
    is_cancelled: IsCancelled,
    context: *mut c_void,
    out: Option<&mut MaybeUninit<*mut Plan>>,
) -> Status {
    create(out, || {
        let (path, cancel) = unsafe { (path(poses, count)?, cancel(is_cancelled, context)) };
        let planner = required("planner", planner)?.0.read()?;
        Ok(Plan(planner.smooth_unless(&path, &cancel.unwrap_or_default())?))
    })
}

/// Validates a path from anywhere on the map as it is now. One that collides is no error: see
/// `is_clear`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_check(
    planner: Option<&Planner>,
    poses: *const Pose,
    count: usize,
    out: Option<&mut MaybeUninit<Verdict>>,
) -> Status {
    guard(|| {
        let (path, out) = (unsafe { path(poses, count) }?, required("out", out)?);
        let planner = required("planner", planner)?.0.read()?;
        out.write(Verdict::of(&planner, &path)?);
        Ok(())
    })
}

/// Frees a planner, which no thread may be using. Its plans live on. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_planner_free(planner: Option<Box<Planner>>) {
    drop(planner);
}

pub(crate) unsafe fn path(poses: *const Pose, count: usize) -> Result<Vec<clearway::Pose>> {
    Ok(unsafe { items("poses", poses, count) }?.iter().map(|&pose| pose.into()).collect())
}
