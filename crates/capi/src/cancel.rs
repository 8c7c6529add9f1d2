//! Giving up a call when the caller says so.

use std::ffi::c_void;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clearway::{Cancel, Map, Planner};

use crate::status::{Failure, Result};
use crate::{CLEARWAY_CANCELLED, CLEARWAY_INTERNAL_ERROR};

/// How often a caller who waits for a preparation is asked whether to give up.
const ASKING_PERIOD: Duration = Duration::from_millis(2);

/// Asked often, on the calling thread, whether to give up. It must be quick, and must not throw or
/// call clearway. Null is allowed.
pub type IsCancelled = Option<unsafe extern "C" fn(context: *mut c_void) -> bool>;

/// The result must not outlive the C call that the arguments came with.
pub(crate) unsafe fn cancel(is_cancelled: IsCancelled, context: *mut c_void) -> Option<Cancel> {
    let context = context.expose_provenance();
    is_cancelled.map(|is_cancelled| {
        Cancel::when(move || unsafe {
            is_cancelled(std::ptr::with_exposed_provenance_mut(context))
        })
    })
}

/// Prepares a planner. A preparation cannot be stopped midway, so one that may be cancelled runs on
/// a thread of its own, which is then left to finish.
pub(crate) fn prepare(
    config: &clearway::Config,
    map: &Map,
    cancel: Option<&Cancel>,
) -> Result<Planner> {
    let Some(cancel) = cancel else { return Ok(config.planner(map)?) };
    let cancelled = || Failure::new(CLEARWAY_CANCELLED, "preparing the map was cancelled");
    if cancel.is_cancelled() {
        return Err(cancelled());
    }
    let (sender, receiver) = mpsc::channel();
    let (config, map) = (config.clone(), map.clone());
    let worker = std::thread::Builder::new().spawn(move || drop(sender.send(config.planner(&map))));
    let worker = worker.map_err(|error| {
        Failure::new(CLEARWAY_INTERNAL_ERROR, format!("no thread could be started: {error}"))
    })?;
    loop {
        match receiver.recv_timeout(ASKING_PERIOD) {
            Ok(planner) => return Ok(planner?),
            Err(RecvTimeoutError::Timeout) if cancel.is_cancelled() => return Err(cancelled()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(worker.join().expect_err("only a panic sends nothing"))
            }
        }
    }
}
