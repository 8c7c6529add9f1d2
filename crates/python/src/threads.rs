//! Working without the GIL, in a way that Ctrl-C stops and that survives `fork`.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Result, bad_input};

/// How long a call works between two looks at Python's signals.
const PATIENCE: Duration = Duration::from_millis(50);

/// Stops the calls that were given it, from any thread. They raise CancelledError.
#[pyclass(frozen, module = "clearway")]
#[derive(Default)]
pub struct Cancel(clearway::Cancel);

#[pymethods]
impl Cancel {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Stop every call that holds this handle, now or later.
    fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether cancel() has been called.
    #[getter]
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

fn new_pool(threads: usize) -> Result<Arc<ThreadPool>> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().map(Arc::new);
    pool.map_err(|error| bad_input(format!("threads could not be started ({error}); use fewer")))
}

/// A forked child has none of its parent's threads, and would wait for ever on rayon's global pool.
/// So each process has a pool of its own. The GIL keeps the lock from being held at a fork.
fn shared_pool(_gil: Python<'_>) -> Result<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let (mut slot, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((owner, pool)) = &*slot
        && *owner == process
    {
        return Ok(Arc::clone(pool));
    }
    let pool = new_pool(0)?;
    // Dropping the parent's pool would try to wake threads that are not there.
    std::mem::forget(slot.replace((process, Arc::clone(&pool))));
    Ok(pool)
}

/// For work that may use rayon, and whose time is bounded by the size of its input.
pub fn on_pool<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> Result<T> {
    // Moving to a pool's thread takes as long as a small update, and leaves this core's cache cold.
    // So the first process to get here works in place, with rayon's global pool.
    static FIRST: OnceLock<u32> = OnceLock::new();
    if *FIRST.get_or_init(std::process::id) == std::process::id() {
        return Ok(py.detach(work));
    }
    let pool = shared_pool(py)?;
    Ok(py.detach(|| pool.install(work)))
}

/// Runs Python's signal handlers, and gives what one of them raised.
fn signal_raised() -> Option<PyErr> {
    Python::try_attach(|py| py.check_signals().err()).flatten()
}

/// For one query. It stays on this thread, and looks at signals itself.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    user: Option<&Cancel>,
    work: impl FnOnce(&clearway::Cancel) -> T + Send,
) -> Result<T> {
    let (user, raised) = (user.map(|user| user.0.clone()), Arc::new(OnceLock::new()));
    let (last_look, keep) = (Mutex::new(Instant::now()), Arc::clone(&raised));
    let interrupted = move || {
        let mut last_look = last_look.lock().unwrap_or_else(PoisonError::into_inner);
        if last_look.elapsed() < PATIENCE {
            return false;
        }
        let signal = signal_raised();
        *last_look = Instant::now();
        signal.is_some_and(|error| keep.set(error).is_ok())
    };
    let cancel = clearway::Cancel::when(move || {
        user.as_ref().is_some_and(clearway::Cancel::is_cancelled) || interrupted()
    });
    let result = py.detach(|| work(&cancel));
    raised.get().map_or(Ok(result), |error: &PyErr| Err(error.clone_ref(py).into()))
}

/// For long work on a pool, while this thread looks at signals.
pub fn interruptible_on_pool<T: Send>(
    py: Python<'_>,
    threads: Option<i64>,
    user: Option<&Cancel>,
    work: impl FnOnce(&clearway::Cancel) -> T + Send,
) -> Result<T> {
    let pool = match threads {
        None => shared_pool(py)?,
        Some(count @ 1..=1024) => new_pool(count as usize)?,
        Some(count) => return Err(bad_input(format!("threads is {count}; give 1 to 1024"))),
    };
    let user = user.map(|user| user.0.clone()).unwrap_or_default();
    let cancel = &clearway::Cancel::when(move || user.is_cancelled());
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (send, done) = channel();
            scope.spawn(move |_| drop(send.send(work(cancel))));
            loop {
                match done.recv_timeout(PATIENCE) {
                    Ok(result) => return Ok(result),
                    // The work panicked, and the scope passes that on instead.
                    Err(RecvTimeoutError::Disconnected) => return Err(bad_input("")),
                    Err(RecvTimeoutError::Timeout) => {
                        if let Some(error) = signal_raised() {
                            cancel.cancel();
                            return Err(error.into());
                        }
                    }
                }
            }
        })
    })
}
