//! How long a call may take, and whether its caller still wants it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::error::Error;
use crate::syntax::interruptible;

#[derive(Clone, Debug)]
pub struct Budget {
    /// When waiting for servers and builds must stop. It leaves time to commit and to reply.
    pub deadline: Instant,
    end: Instant,
    limit: Duration,
    cancel: CancellationToken,
    has_committed: Arc<AtomicBool>,
}

impl Budget {
    pub fn new(limit: Duration, cancel: CancellationToken) -> Self {
        let end = Instant::now() + limit;
        Self {
            deadline: end - (limit / 10).min(Duration::from_secs(2)),
            end,
            limit,
            cancel,
            has_committed: Arc::default(),
        }
    }

    /// Drops `work` when the caller cancels or the whole limit is used up.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Error::Cancelled),
            done = tokio::time::timeout_at(self.end, work) => done.or(Err(Error::TimeLimit(self.limit))),
        }
    }

    /// The same for work that never awaits, which is dropped at a parse on this thread.
    pub fn run_blocking<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        let budget = self.clone();
        let must_stop = move || !budget.has_committed.load(Ordering::Relaxed) && budget.ensure_left().is_err();
        interruptible(must_stop, work).map_err(|_| self.ensure_left().err().unwrap_or(Error::Cancelled))
    }

    /// Fails once the caller has cancelled, or the whole limit is used up.
    pub fn ensure_left(&self) -> Result<(), Error> {
        match () {
            () if self.cancel.is_cancelled() => Err(Error::Cancelled),
            () if Instant::now() >= self.end => Err(Error::TimeLimit(self.limit)),
            () => Ok(()),
        }
    }

    /// The last moment to cancel. From here on nothing stops the call, since its reply must tell what was written.
    pub fn commit(&self) -> Result<(), Error> {
        if self.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        self.has_committed.store(true, Ordering::Relaxed);
        Ok(())
    }
}
