//! A workspace's mirrors, each opened at first need, and the latest runs in each.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OnceCell, OwnedMutexGuard};
use tokio::task::block_in_place;
use tokio::time::Instant;

use super::mirror::{Mirror, State};
use super::report::Report;
use crate::activity::Activity;
use crate::error::Error;
use crate::files::{Boundary, Overlays, Revision};
use crate::process::{Launcher, Variables};

const RUNS_KEPT: usize = 32;
/// A run also rests on what no snapshot sees, such as the system's packages.
const SHELF_LIFE: Duration = Duration::from_secs(5 * 60);

type Slot = Arc<OnceCell<Arc<tokio::sync::Mutex<Mirror>>>>;

pub struct Mirrors {
    boundary: Boundary,
    cache: PathBuf,
    pub activity: Activity,
    /// By the top, and where programs run.
    open: Mutex<HashMap<(PathBuf, Option<String>), Slot>>,
    /// The newest first.
    runs: Mutex<VecDeque<Run>>,
}

/// What a run depends on.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Premises {
    pub judge: String,
    pub variant: String,
    pub variables: Variables,
    pub state: State,
}

struct Run {
    premises: Premises,
    revision: Revision,
    ended: Instant,
    report: Arc<Report>,
    /// A failure that has been weighed. The draft's next try is run anew, since something may have been installed.
    is_spent: bool,
}

impl Mirrors {
    pub fn new(boundary: Boundary, cache: PathBuf, activity: Activity) -> Self {
        Self { boundary, cache, activity, open: Mutex::default(), runs: Mutex::default() }
    }

    /// Waits for the mirror, and has it catch up.
    pub(super) async fn take(
        &self,
        top: &Path,
        launcher: &Launcher,
        overlays: &Overlays,
        deadline: Instant,
    ) -> Result<(OwnedMutexGuard<Mirror>, State), Error> {
        let slot = self.open.lock().entry((top.to_owned(), launcher.place().map(str::to_owned))).or_default().clone();
        let open = async || {
            let mirror = block_in_place(|| Mirror::open(&self.cache, &self.boundary, top, launcher.clone()))?;
            launcher.must_see(&mirror.tree).await.map_err(|error| Error::Unjudgeable(error.to_string()))?;
            Ok::<_, Error>(Arc::new(mirror.into()))
        };
        let free = tokio::time::timeout_at(deadline, slot.get_or_try_init(open).await?.clone().lock_owned()).await;
        let mut mirror = free.map_err(|_| Error::Late("another call's judge was still running".to_owned()))?;
        let _phase = self.activity.begin("copying the workspace", 0);
        let state = upkeep(|| mirror.catch_up(overlays, deadline))?;
        Ok((mirror, state))
    }

    /// The mirror as the disk would be with these overlays.
    pub async fn showing(
        &self,
        top: &Path,
        launcher: &Launcher,
        overlays: &Overlays,
        deadline: Instant,
    ) -> Result<OwnedMutexGuard<Mirror>, Error> {
        let (mut mirror, _) = self.take(top, launcher, overlays, deadline).await?;
        upkeep(|| mirror.lay(overlays))?;
        Ok(mirror)
    }

    pub(super) fn recall(&self, premises: &Premises, revision: Revision, is_baseline: bool) -> Option<Arc<Report>> {
        let holds = |run: &&Run| {
            run.premises == *premises
                && run.revision.has_same_named_inputs(revision)
                && run.ended.elapsed() < SHELF_LIFE
                && (is_baseline || !run.is_spent)
        };
        self.runs.lock().iter().find(holds).map(|run| run.report.clone())
    }

    pub(super) fn keep(&self, premises: Premises, revision: Revision, report: Arc<Report>) {
        let mut runs = self.runs.lock();
        runs.truncate(RUNS_KEPT - 1);
        runs.push_front(Run { premises, revision, ended: Instant::now(), report, is_spent: false });
    }

    pub(super) fn spend_failures_of(&self, judge: &str) {
        let mut runs = self.runs.lock();
        runs.iter_mut()
            .filter(|run| run.premises.judge == judge)
            .for_each(|run| run.is_spent = run.report.has_failed());
    }
}

/// The benchmark reads these times.
pub(super) fn upkeep<T>(step: impl FnOnce() -> T) -> T {
    let (started, done) = (Instant::now(), block_in_place(step));
    tracing::debug!("the mirror's upkeep: {} µs", started.elapsed().as_micros());
    done
}
