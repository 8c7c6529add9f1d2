//! Listing the settings, and reading their values.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::LazyLock;

use clearway::Settings;
use serde_json::Value as Json;

use crate::pointer::c_string;

/// The keys that describe the robot, which come before those of [`Settings::TABLE`].
const ROBOT: [(&str, &str); 3] = [
    ("radius", "A round robot's radius in metres."),
    ("footprint", "Instead of a radius: the corners of the robot's outline, as [[x, y], ...]."),
    ("drive", "How the robot moves: differential or omni."),
];

/// Every name, with its documentation.
static TABLE: LazyLock<Vec<[CString; 2]>> = LazyLock::new(|| {
    let robot = ROBOT.iter().map(|(name, doc)| [name, doc].map(|text| c_string(text)));
    let settings = Settings::TABLE.iter();
    robot.chain(settings.map(|info| [info.name, info.doc.concat().trim()].map(c_string))).collect()
});

thread_local! {
    static TEXT: RefCell<CString> = RefCell::default();
}

/// One row of the table of settings. Its strings are static.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// Its key in the settings file.
    pub name: *const c_char,
    /// What it means, with its unit.
    pub doc: *const c_char,
}

/// The type of a value.
pub type Kind = i32;

/// True or false.
pub const CLEARWAY_BOOL: Kind = 0;
/// A whole number.
pub const CLEARWAY_INTEGER: Kind = 1;
/// A real number.
pub const CLEARWAY_REAL: Kind = 2;
/// A word or a list. A setting that is not set is the word `none`.
pub const CLEARWAY_TEXT: Kind = 3;

/// The value of a setting.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// Its type.
    pub kind: Kind,
    /// It as a number: 1 for true, 0 for false, and NaN for text.
    pub number: f64,
    /// It as it is typed. This lasts until another value is read on this thread.
    pub text: *const c_char,
}

impl From<&Json> for Value {
    fn from(value: &Json) -> Self {
        let (kind, number) = match value {
            Json::Bool(is_on) => (CLEARWAY_BOOL, f64::from(*is_on)),
            Json::Number(number) => {
                let kind = if number.is_f64() { CLEARWAY_REAL } else { CLEARWAY_INTEGER };
                (kind, number.as_f64().unwrap_or(f64::NAN))
            }
            _ => (CLEARWAY_TEXT, f64::NAN),
        };
        let text = TEXT.with_borrow_mut(|text| {
            *text = c_string(&match value {
                Json::Null => "none".to_owned(),
                Json::String(word) => word.clone(),
                other => other.to_string(),
            });
            text.as_ptr()
        });
        Self { kind, number, text }
    }
}

/// Whether there is a setting with this index, counting from 0. If so, `out` gets it. The robot's
/// `radius`, `footprint` and `drive` come first. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn clearway_setting_at(
    index: usize,
    out: Option<&mut MaybeUninit<Setting>>,
) -> bool {
    let Some([name, doc]) = TABLE.get(index) else { return false };
    if let Some(out) = out {
        out.write(Setting { name: name.as_ptr(), doc: doc.as_ptr() });
    }
    true
}

pub(crate) fn is_setting(name: &str) -> bool {
    TABLE.iter().any(|[known, _]| known.as_bytes() == name.as_bytes())
}
