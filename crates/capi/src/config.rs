//! The robot and the settings, by the names of the settings file.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::pointer::{create, items, required, text};
use crate::status::guard;
use crate::{Point, Status};

/// A robot and its settings. Each call that sets something overrides only what it names, and
/// changes nothing if it fails.
pub struct Config(pub(crate) clearway::Config);

/// The default settings, and no robot yet.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_config_new(out: Option<&mut MaybeUninit<*mut Config>>) -> Status {
    create(out, || Ok(Config(clearway::Config::default())))
}

/// Sets any key of the settings file to a value as it is typed: ("drive", "omni"),
/// ("smooth", "false"), ("footprint", "[[0.5, 0.2], [0.5, -0.2], [-0.3, 0]]").
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_set(
    config: Option<&mut Config>,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    guard(|| {
        let (name, value) = unsafe { (text("name", name)?, text("value", value)?) };
        Ok(required("config", config)?.0.set_text(name, value)?)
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
        Ok(required("config", config)?.0.set_text(name, &value.to_string())?)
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
        Ok(required("config", config)?.0.set_text("footprint", &format!("{corners:?}"))?)
    })
}

/// Takes what a clearway settings file names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_load(
    config: Option<&mut Config>,
    path: *const c_char,
) -> Status {
    guard(|| Ok(required("config", config)?.0.apply_file(unsafe { text("path", path) }?)?))
}

/// Takes the robot and the preferences from a Nav2 parameter file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_config_load_nav2_params(
    config: Option<&mut Config>,
    path: *const c_char,
) -> Status {
    guard(|| {
        required("config", config)?.0.apply_nav2_params(unsafe { text("path", path) }?)?;
        Ok(())
    })
}

/// Frees a configuration. Planners made from it live on. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_config_free(config: Option<Box<Config>>) {
    drop(config);
}
