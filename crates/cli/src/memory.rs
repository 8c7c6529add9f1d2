//! Running out of memory ends the program with a message, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};

use crate::output::note;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

/// The system's allocator.
struct Checked;

#[expect(unsafe_code, reason = "stable Rust has no other way to hear of a failed allocation")]
// SAFETY: every call goes to `System` unchanged, and nothing here unwinds.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(old, layout, size) }, size)
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        unsafe { System.dealloc(old, layout) }
    }
}

#[inline]
fn granted(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() { give_up(bytes) } else { block }
}

#[cold]
fn give_up(bytes: usize) -> ! {
    note(format_args!(
        "error: there is no room in memory for another {} MB; crop the map, or use a coarser \
         resolution or fewer --threads",
        bytes.div_ceil(1_000_000)
    ));
    std::process::exit(2)
}
