//! How long a call may take, and whether its caller still wants it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::error::Error;
use crate::files::Intention;
use crate::syntax::interruptible;

/// Takes each commit before it begins, with the means to let it go on.
pub type Consent = mpsc::UnboundedSender<(Intention, oneshot::Sender<()>)>;

#[derive(Clone, Debug)]
pub struct Budget {
    /// When waiting for servers and builds must stop. It leaves time to commit and to reply.
    pub deadline: Instant,
    end: Instant,
    limit: Duration,
    cancel: CancellationToken,
    has_committed: Arc<AtomicBool>,
    consent: Option<Consent>,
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
            consent: None,
        }
    }

    /// For a caller in another process, which must know of a commit if this one dies during it.
    pub fn with_consent(self, consent: Option<Consent>) -> Self {
        Self { consent, ..self }
    }

    /// Drops `work` when the caller cancels or the whole limit is used up.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Error::Cancelled),
            done = tokio::time::timeout_at(self.end, work) => done.or(Err(Error::TimeLimit(self.limit))),
        }
    }

    /// The same on a thread of its own, where the work can parse and write without holding up other calls. It is
    /// dropped only where it awaits or parses, and a commit does neither.
    pub async fn run_apart<T: Send + 'static>(
        self,
        work: impl AsyncFnOnce(Self) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let runtime = tokio::runtime::Handle::current();
        tokio::task::spawn_blocking(move || self.run_blocking(|| runtime.block_on(self.run(work(self.clone()))))?)
            .await?
    }

    /// For work that never awaits, which is dropped at a parse on this thread.
    fn run_blocking<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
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
    pub async fn commit(&self, intention: impl FnOnce() -> Intention) -> Result<(), Error> {
        if let Some(consent) = &self.consent {
            let (grant, granted) = oneshot::channel();
            consent.send((intention(), grant)).or(Err(Error::Cancelled))?;
            granted.await.or(Err(Error::Cancelled))?;
        }
        if self.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        self.has_committed.store(true, Ordering::Relaxed);
        Ok(())
    }
}
