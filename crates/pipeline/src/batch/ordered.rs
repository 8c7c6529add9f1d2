//! Parallel work whose results arrive in order, in bounded memory.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Workers take items in runs that last about this long: long enough to hide the locks.
const RUN_TIME: Duration = Duration::from_micros(500);
const LONGEST_RUN: usize = 256;
/// How many runs a worker may get ahead of a slow item, which bounds the results held.
const RUNS_AHEAD: usize = 32;

/// Does `work` on every item, on all the threads of the current rayon pool.
///
/// `deliver` gets the results in the items' order, a few at a time, soon after they are ready.
/// Items are read as they are needed, so memory does not grow with their number.
///
/// # Errors
/// The first error of `items` or `deliver`. The results before it have all been delivered.
pub fn map_in_order<T, R: Send, E: Send>(
    items: impl Iterator<Item = Result<T, E>> + Send,
    work: impl Fn(T) -> R + Sync,
    deliver: impl FnMut(Vec<R>) -> Result<(), E> + Send,
) -> Result<(), E> {
    let threads = rayon::current_num_threads();
    let input = Mutex::new(Input { items, runs_taken: 0, ended: false, error: None });
    let queue = Queue { ready: BTreeMap::new(), next: 0, deliver: Some(deliver), stopped: false };
    let output =
        Output { queue: Mutex::new(queue), moved: Condvar::new(), window: threads * RUNS_AHEAD };
    let worker = || {
        let _wake_others = StopOnPanic(&output);
        let mut length = 1;
        loop {
            let Some((number, run)) = lock(&input).take(length) else { return Ok(()) };
            let began = Instant::now();
            let results = run.into_iter().map(&work).collect();
            let quick = began.elapsed() < RUN_TIME;
            length = if quick { length * 2 } else { length / 2 }.clamp(1, LONGEST_RUN);
            if !output.hand_in(number, results)? {
                return Ok(());
            }
        }
    };
    if threads == 1 { worker() } else { rayon::broadcast(|_| worker()).into_iter().collect() }?;
    lock(&input).error.take().map_or(Ok(()), Err)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Input<I, E> {
    items: I,
    runs_taken: usize,
    ended: bool,
    error: Option<E>,
}

impl<T, E, I: Iterator<Item = Result<T, E>>> Input<I, E> {
    fn take(&mut self, length: usize) -> Option<(usize, Vec<T>)> {
        let mut run = Vec::with_capacity(length);
        while run.len() < length && !self.ended {
            match self.items.next().transpose() {
                Ok(Some(item)) => run.push(item),
                end => (self.ended, self.error) = (true, end.err()),
            }
        }
        self.runs_taken += 1;
        (!run.is_empty()).then_some((self.runs_taken - 1, run))
    }
}

struct Queue<R, D> {
    ready: BTreeMap<usize, Vec<R>>,
    next: usize,
    /// Taken by the worker that is delivering, so that the others need not wait for it.
    deliver: Option<D>,
    stopped: bool,
}

struct Output<R, D> {
    queue: Mutex<Queue<R, D>>,
    moved: Condvar,
    window: usize,
}

impl<R, D> Output<R, D> {
    /// Whether to go on.
    fn hand_in<E>(&self, number: usize, results: Vec<R>) -> Result<bool, E>
    where
        D: FnMut(Vec<R>) -> Result<(), E>,
    {
        let mut queue = lock(&self.queue);
        queue.ready.insert(number, results);
        if let Some(mut deliver) = queue.deliver.take() {
            while let (next, Queue { ready, .. }) = (queue.next, &mut *queue)
                && let Some(results) = ready.remove(&next)
            {
                queue.next += 1;
                drop(queue);
                self.moved.notify_all();
                deliver(results).inspect_err(|_| self.stop())?;
                queue = lock(&self.queue);
            }
            queue.deliver = Some(deliver);
        }
        let far_ahead =
            |queue: &mut Queue<R, D>| !queue.stopped && number >= queue.next + self.window;
        Ok(!self.moved.wait_while(queue, far_ahead).unwrap_or_else(PoisonError::into_inner).stopped)
    }

    fn stop(&self) {
        lock(&self.queue).stopped = true;
        self.moved.notify_all();
    }
}

/// Without this, the other workers would wait for ever for the run that panicked.
struct StopOnPanic<'a, R, D>(&'a Output<R, D>);

impl<R, D> Drop for StopOnPanic<'_, R, D> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    fn on_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> R {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
    }

    #[test]
    fn results_keep_their_order_and_few_are_held_behind_a_slow_item() {
        for threads in [1, 3] {
            let (read, mut delivered) = (AtomicUsize::new(0), 0);
            let items = (0..200_000).map(|_| Ok::<_, ()>(read.fetch_add(1, Relaxed)));
            let work = |item| {
                if item == 5 {
                    std::thread::sleep(Duration::from_millis(100));
                }
                item
            };
            let deliver = |results: Vec<usize>| {
                assert!(
                    read.load(Relaxed) - delivered <= (threads * (RUNS_AHEAD + 2)) * LONGEST_RUN
                );
                assert!(results.iter().copied().eq(delivered..delivered + results.len()));
                delivered += results.len();
                Ok(())
            };
            on_threads(threads, || map_in_order(items, work, deliver)).unwrap();
            assert_eq!(delivered, 200_000);
        }
    }

    #[test]
    fn an_error_or_a_panic_ends_an_endless_run() {
        let mut delivered = 0;
        let items = (0..).map(|item| if item == 777 { Err("read") } else { Ok(item) });
        let count = |results: Vec<u64>| {
            delivered += results.len();
            Ok(())
        };
        assert_eq!(on_threads(3, || map_in_order(items, |item| item, count)), Err("read"));
        assert_eq!(delivered, 777);

        let endless = || (0_u64..).map(Ok);
        assert_eq!(on_threads(3, || map_in_order(endless(), drop, |_| Err("write"))), Err("write"));
        let panics = || map_in_order(endless(), |item| assert_ne!(item, 9), |_| Ok(()));
        assert!(std::panic::catch_unwind(|| on_threads(3, panics)).is_err());
    }
}
