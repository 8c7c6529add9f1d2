//! The robot and the settings, by the names of the settings file.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use clearway::{Nav2Params, Nav2Report};

use crate::pointer::{c_string, create, items, required, text};
use crate::status::guard;
use crate::{Point, Status, Value};

/// A robot and its settings. Each call that sets something overrides only what it names, and
/// changes nothing if it fails.
#[derive(Clone)]
pub struct Config {
    pub(crate) config: clearway::Config,
    nav2_report: CString,
}

impl Config {
    fn keep(&mut self, report: &Nav2Report) {
        self.nav2_report = c_string(&report.to_string());
    }
}

/// A parameter of a running Nav2 node.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Nav2Value {
    /// The node's full name, such as `/global_costmap/global_costmap`.
    pub node: *const c_char,
    /// The parameter's, such as `inflation_layer.inflation_radius`.
    pub name: *const c_char,
    /// Its value as ROS prints it: `0.550000`, `true` or `[static_layer, inflation_layer]`.
    pub value: *const c_char,
}

/// The default settings, and no robot yet.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_config_new(out: Option<&mut MaybeUninit<*mut Config>>) -> Status {
    create(out, || {
        Ok(Config { config: clearway::Config::default(), nav2_report: CString::default() })
    })
}

/// A copy, on which to try several changes that must all hold.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_config_copy(
    config: Option<&Config>,
    out: Option<&mut MaybeUninit<*mut Config>>,
) -> Status {
    create(out, || required("config", config).cloned())
}

/// Reads any setting that `clearway_setting_at` lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_get(
    config: Option<&Config>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<Value>>,
) -> Status {
    guard(|| {
        let value = required("config", config)?.config.get(unsafe { text("name", name) }?)?;
        required("out", out)?.write((&value).into());
        Ok(())
    })
}

/// Sets any key of the settings file to a value as it is typed: ("drive", "omni"),
/// ("smooth", "false"), ("keepout", "none"), ("footprint", "[[0.5, 0.2], [0.5, -0.2], [-0.3, 0]]").
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_set(
    config: Option<&mut Config>,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    guard(|| {
        let (name, value) = unsafe { (text("name", name)?, text("value", value)?) };
        Ok(required("config", config)?.config.set_text(name, value)?)
    })
}

/// Sets a key of the settings file to a number: `("radius", 0.22)`, `("time_limit", 0.05)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_set_number(
    config: Option<&mut Config>,
    name: *const c_char,
    value: f64,
) -> Status {
    guard(|| {
        let name = unsafe { text("name", name) }?;
        Ok(required("config", config)?.config.set_text(name, &value.to_string())?)
    })
}

/// Makes the robot a polygon with these corners, in its own frame: x forwards, y to the left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_set_footprint(
    config: Option<&mut Config>,
    corners: *const Point,
    count: usize,
) -> Status {
    guard(|| {
        let corners = unsafe { items("corners", corners, count) }?;
        let corners: Vec<[f64; 2]> = corners.iter().map(|corner| [corner.x, corner.y]).collect();
        Ok(required("config", config)?.config.set_text("footprint", &format!("{corners:?}"))?)
    })
}

/// Takes what a clearway settings file names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_load(
    config: Option<&mut Config>,
    path: *const c_char,
) -> Status {
    guard(|| Ok(required("config", config)?.config.apply_file(unsafe { text("path", path) }?)?))
}

/// Takes the robot, its drive and the preferences from a Nav2 parameter file. It fails if something
/// that bears on safety cannot be taken, unless that has been set before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_load_nav2_params(
    config: Option<&mut Config>,
    path: *const c_char,
) -> Status {
    guard(|| {
        let config = required("config", config)?;
        let report = config.config.apply_nav2_params(unsafe { text("path", path) }?)?;
        config.keep(&report);
        Ok(())
    })
}

/// As `clearway_config_load_nav2_params`, from the values of running nodes. Whatever has been set
/// by name, or by a settings file, is left as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_set_nav2_values(
    config: Option<&mut Config>,
    values: *const Nav2Value,
    count: usize,
) -> Status {
    guard(|| {
        let (config, mut params) = (required("config", config)?, Nav2Params::default());
        for &Nav2Value { node, name, value } in unsafe { items("values", values, count) }? {
            unsafe { params.set(text("node", node)?, text("name", name)?, text("value", value)?) };
        }
        let report = config.config.apply_nav2(&params)?;
        config.keep(&report);
        Ok(())
    })
}

/// What became of the latest Nav2 parameters, one line an entry: what to look into, what was taken
/// and what was ignored. It is never null, and lasts until more are taken or `config` is freed.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_config_nav2_report(config: Option<&Config>) -> *const c_char {
    config.map_or(c"", |config| &config.nav2_report).as_ptr()
}

/// Frees a configuration. Planners made from it live on. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_config_free(config: Option<Box<Config>>) {
    drop(config);
}
