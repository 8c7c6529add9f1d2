//! C's pointers, checked as far as they can be.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

use crate::Status;
use crate::status::{Result, bad_argument, guard};

pub(crate) fn required<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| bad_argument(format!("`{name}` is null")))
}

/// `text` for C, where a zero would end it.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Runs the body of a C function that hands out a new object, or null if it fails.
pub(crate) fn create<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> Status {
    guard(|| {
        let out = required("out", out)?.write(std::ptr::null_mut());
        *out = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

/// `first` points to `count` items, and may be null if there are none.
pub(crate) unsafe fn items<'a, T>(name: &str, first: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required(name, (!first.is_null()).then_some(()))?;
    if !first.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        return Err(bad_argument(format!("`{name}` cannot be an array of {count} items")));
    }
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// `first` is null, or points to a string that ends in a zero.
pub(crate) unsafe fn text<'a>(name: &str, first: *const c_char) -> Result<&'a str> {
    required(name, (!first.is_null()).then_some(()))?;
    let bytes = unsafe { CStr::from_ptr(first) };
    bytes.to_str().map_err(|_| bad_argument(format!("`{name}` is not UTF-8")))
}
