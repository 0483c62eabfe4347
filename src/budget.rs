//! How long a call may take, and whether its caller still wants it.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::error::Error;

#[derive(Clone, Debug)]
pub struct Budget {
    /// When waiting for servers and builds must stop. It leaves time to commit and to reply.
    pub deadline: Instant,
    end: Instant,
    limit: Duration,
    cancel: CancellationToken,
}

impl Budget {
    pub fn new(limit: Duration, cancel: CancellationToken) -> Self {
        let end = Instant::now() + limit;
        Self { deadline: end - (limit / 10).min(Duration::from_secs(2)), end, limit, cancel }
    }

    /// Drops `work` when the caller cancels or the whole limit is used up.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Error::Cancelled),
            done = tokio::time::timeout_at(self.end, work) => done.or(Err(Error::TimeLimit(self.limit))),
        }
    }

    pub fn ensure_wanted(&self) -> Result<(), Error> {
        if self.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
