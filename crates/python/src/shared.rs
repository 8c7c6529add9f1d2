//! The planner that a `clearway.Planner` shares with its plans, and between threads.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::error::Result;
use crate::threads::on_pool;

/// A handle to a planner that is copied on write. Every clone sees every update.
#[derive(Clone)]
pub struct SharedPlanner(Arc<Mutex<Arc<clearway::Planner>>>);

impl SharedPlanner {
    pub fn new(planner: clearway::Planner) -> Self {
        Self(Arc::new(Mutex::new(Arc::new(planner))))
    }

    /// A query works on the planner as it was when it began, so it never holds up an update.
    pub fn current(&self, py: Python<'_>) -> Arc<clearway::Planner> {
        Arc::clone(&self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner))
    }

    /// Changes the planner, after copying it if a query is still using it.
    pub fn update<T: Send>(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&mut clearway::Planner) -> T + Send,
    ) -> Result<T> {
        // Locked here: a pool's thread that waited for the lock could be the one that holds it.
        let mut current = self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let current = &mut *current;
        on_pool(py, || change(Arc::make_mut(current)))
    }
}
