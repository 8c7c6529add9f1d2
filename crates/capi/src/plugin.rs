//! All that a Nav2 planner or smoother plugin does, but for talking to ROS.

mod live;
mod outline;
mod parameters;

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError};

use self::live::Live;
use self::parameters::Parameters;
use crate::planner::path;
use crate::pointer::{c_string, create, items, required, text};
use crate::status::{Result, guard};
use crate::{Grid, Plan, Point, Pose, Query, Status, Value};

/// The node under which the costmap's parameters go through the import of Nav2's.
const COSTMAP_NODE: &str = "global_costmap/global_costmap";
/// The top of the range of `time_limit`. A request that allows more has no limit.
const LONGEST_LIMIT: f64 = 1e6;

thread_local! {
    static NOTES: RefCell<CString> = RefCell::default();
}

/// A Nav2 plugin's state: its parameters, and a planner that follows a live costmap. Threads may
/// share it. Requests take turns, and reading or setting its own parameters never waits for one.
pub struct Plugin {
    parameters: Mutex<Parameters>,
    live: Mutex<Live>,
}

impl Plugin {
    fn parameters(&self) -> MutexGuard<'_, Parameters> {
        // They are only ever replaced whole.
        self.parameters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One fault must not leave a robot without a planner.
    fn live(&self) -> MutexGuard<'_, Live> {
        self.live.lock().unwrap_or_else(|poisoned| {
            self.live.clear_poison();
            let mut live = poisoned.into_inner();
            live.recover();
            live
        })
    }
}

/// A ROS parameter.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// Its name. That of a plugin's own parameter lacks the plugin's name and the dot.
    pub name: *const c_char,
    /// Its value as ROS prints it: `0.55`, `true` or `[static_layer, inflation_layer]`.
    pub value: *const c_char,
}

unsafe fn pairs<'a>(parameters: *const Parameter, count: usize) -> Result<Vec<(&'a str, &'a str)>> {
    let pair =
        |one: &Parameter| Ok(unsafe { (text("name", one.name)?, text("value", one.value)?) });
    unsafe { items("parameters", parameters, count) }?.iter().map(pair).collect()
}

/// Makes the state of the plugin `name`, from the parameters that are written under that name. A
/// planner also takes those of Nav2's own planners, such as `tolerance`. Any other gets a note.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_plugin_new(
    name: *const c_char,
    is_planner: bool,
    parameters: *const Parameter,
    count: usize,
    out: Option<&mut MaybeUninit<*mut Plugin>>,
) -> Status {
    create(out, || {
        let (name, written) = unsafe { (text("name", name)?, pairs(parameters, count)?) };
        let (parameters, notes) = Parameters::new(name, is_planner, &written)?;
        let mut live = Live::default();
        live.notes = notes;
        Ok(Plugin { parameters: parameters.into(), live: live.into() })
    })
}

/// Reads a setting. `radius`, `footprint`, `margin` and `clearance` are the word `auto` while they
/// follow the costmap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_plugin_get(
    plugin: Option<&Plugin>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<Value>>,
) -> Status {
    guard(|| {
        let value = required("plugin", plugin)?.parameters().get(unsafe { text("name", name) }?)?;
        required("out", out)?.write((&value).into());
        Ok(())
    })
}

/// Changes settings from the next request on: all of them or, if one is bad, none. With `only_check`
/// none is changed either way. Names that are not settings are passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_plugin_set(
    plugin: Option<&Plugin>,
    parameters: *const Parameter,
    count: usize,
    only_check: bool,
) -> Status {
    guard(|| {
        let mut current = required("plugin", plugin)?.parameters();
        let changed = current.with(&unsafe { pairs(parameters, count) }?)?;
        if !only_check {
            *current = changed;
        }
        Ok(())
    })
}

/// Takes all the parameters of the costmap's node, for its padding and its inflation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_plugin_set_costmap_parameters(
    plugin: Option<&Plugin>,
    parameters: *const Parameter,
    count: usize,
) -> Status {
    guard(|| {
        let values = unsafe { pairs(parameters, count) }?;
        required("plugin", plugin)?.live().set_costmap_parameters(&values);
        Ok(())
    })
}

/// Takes the costmap's footprint, in the robot's frame. Nav2's 16 corners for a radius become a
/// disc again. A published footprint `is_padded`. One that is no outline fails the next request.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_plugin_set_footprint(
    plugin: Option<&Plugin>,
    corners: *const Point,
    count: usize,
    is_padded: bool,
) -> Status {
    guard(|| {
        let corners = unsafe { items("corners", corners, count) }?;
        required("plugin", plugin)?.live().set_outline(corners, is_padded);
        Ok(())
    })
}

/// Copies what is new in the costmap and does no more, so its lock need be held only for this. If the
/// call fails, so do requests, until a good costmap is given. `inscribed_radius` is the one that the
/// costmap was inflated with, and matters only if its parameters have been given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_plugin_set_costs(
    plugin: Option<&Plugin>,
    grid: Option<&Grid>,
    costs: *const u8,
    inscribed_radius: f64,
) -> Status {
    guard(|| {
        let mut live = required("plugin", plugin)?.live();
        let copied = required("grid", grid).and_then(|grid| {
            live.set_costs(&grid.frame()?, unsafe { grid.view("costs", costs) }?, inscribed_radius)
        });
        copied.inspect_err(|_| live.forget_costs())
    })
}

/// Does now what the next request would have to do first.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_plugin_prepare(plugin: Option<&Plugin>) -> Status {
    guard(|| {
        let plugin = required("plugin", plugin)?;
        let parameters = plugin.parameters().clone();
        plugin.live().planner(&parameters, None, None).map(drop)
    })
}

/// As `clearway_planner_replan` on the latest costmap, from the latest path to the same goal. A goal
/// off the map is refused, whatever the tolerance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_plugin_plan(
    plugin: Option<&Plugin>,
    query: Option<&Query>,
    out: Option<&mut MaybeUninit<*mut Plan>>,
) -> Status {
    create(out, || {
        let (plugin, query) = (required("plugin", plugin)?, required("query", query)?);
        let parameters = plugin.parameters().clone();
        Ok(Plan(plugin.live().plan(&parameters, &unsafe { query.read() }?)?))
    })
}

/// As `clearway_planner_smooth` on the latest costmap, within `seconds` if that is above 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_plugin_smooth(
    plugin: Option<&Plugin>,
    poses: *const Pose,
    count: usize,
    seconds: f64,
    out: Option<&mut MaybeUninit<*mut Plan>>,
) -> Status {
    create(out, || {
        let (plugin, path) = (required("plugin", plugin)?, unsafe { path(poses, count) }?);
        let parameters = plugin.parameters().clone();
        let limit = (seconds > 0.0 && seconds <= LONGEST_LIMIT).then_some(seconds);
        Ok(Plan(plugin.live().planner(&parameters, limit, None)?.smooth(&path)?))
    })
}

/// What there is to log since the last call, a line each. It is never null, and lasts until the next
/// call on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_plugin_take_notes(plugin: Option<&Plugin>) -> *const c_char {
    let notes = plugin.map(|plugin| std::mem::take(&mut plugin.live().notes)).unwrap_or_default();
    let keep = |slot: &RefCell<CString>| {
        slot.replace(c_string(&notes.join("\n")));
        slot.borrow().as_ptr()
    };
    NOTES.try_with(keep).unwrap_or(c"".as_ptr())
}

/// Frees a plugin's state, which no thread may be using. Its plans live on. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_plugin_free(plugin: Option<Box<Plugin>>) {
    drop(plugin);
}
