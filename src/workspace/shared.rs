//! One open workspace: all that its clients share.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;
use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::shelf::Shelf;
use crate::activity::Activity;
use crate::budget::Budget;
use crate::check::Checker;
use crate::error::Error;
use crate::files::{Boundary, CacheLease, Cleanup, Clock, Home, Inventory, Reader, Snapshot, prune_caches};
use crate::index::Index;
use crate::judges::Pool;
use crate::lsp::{Profiles, Supervisor};
use crate::navigate::{Navigator, Search};
use crate::process::Transport;
use crate::syntax::Language;
use crate::toolchains::cpp::{self, Cpp};
use crate::toolchains::{self, Toolchains};

/// What `workspace_open` may set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub cpp: cpp::Options,
    /// Overrules the profiles' own.
    pub transport: Option<Transport>,
    pub clangd: Option<String>,
}

pub struct Workspace {
    pub boundary: Boundary,
    pub search: Search,
    pub pool: Pool,
    pub cpp: Arc<Cpp>,
    pub(super) checker: Checker,
    pub(super) shelf: Mutex<Shelf>,
    pub(super) choices: Choices,
    pub(super) opened: SystemTime,
    clock: Clock,
    /// Servers hold overlays only under the exclusive guard, so no query sees text that is not on disk.
    lock: RwLock<()>,
    /// `None` where the cache folder cannot be written, which whatever needs it reports.
    _lease: Option<CacheLease>,
    cleanup: Arc<OnceLock<Cleanup>>,
}

impl Workspace {
    /// Starts no server and walks no folder. `transport` holds where the choices name none.
    pub(super) fn open(
        boundary: Boundary,
        home: &Home,
        choices: Choices,
        transport: Option<&Transport>,
        activity: Activity,
    ) -> Self {
        let mut profiles = Profiles::load(home);
        if let Some(transport) = choices.transport.as_ref().or(transport) {
            profiles.set_transport(transport);
        } else if cfg!(windows) && cpp::is_configured_on_linux(&boundary, &choices.cpp) {
            profiles.suggest_transport(cpp::PROFILE, &Transport::Wsl { distro: None });
        }
        choices.clangd.iter().for_each(|clangd| profiles.set_program(cpp::PROFILE, clangd));
        let (lease, cleanup) = (CacheLease::take(home, boundary.root()).ok(), Arc::new(OnceLock::new()));
        let (caches, report) = (home.clone(), cleanup.clone());
        std::thread::spawn(move || report.set(prune_caches(&caches)));

        let (watched, bounds) = (profiles.clone(), boundary.clone());
        let is_tracked = move |path: &Path| {
            (Language::for_path(path).is_some() || watched.watches(path) || toolchains::may_matter(path))
                && !bounds.is_own(path)
        };
        let inventory = Arc::new(Inventory::new(boundary.clone(), is_tracked));
        let reader = Arc::new(Reader::new(boundary.clone()));
        let index = Arc::new(Index::new(boundary.clone(), inventory.clone(), home, activity.clone()));
        let supervisor = Arc::new(Supervisor::new(boundary.clone(), profiles, activity.clone()));
        let surroundings = (home.clone(), activity.clone());
        let cpp = Arc::new(Cpp::new(
            boundary.clone(),
            inventory.clone(),
            supervisor.clone(),
            surroundings,
            choices.cpp.clone(),
        ));
        let Toolchains { all, setups } = Toolchains::new(&supervisor, home, cpp.clone());
        Self {
            clock: Clock::new(reader.clone(), inventory.clone()),
            pool: Pool::new(supervisor, setups, activity.clone()),
            checker: Checker::new(all, activity.clone()),
            search: Search { reader, inventory, index, activity },
            shelf: Mutex::default(),
            lock: RwLock::default(),
            opened: SystemTime::now(),
            _lease: lease,
            boundary,
            cpp,
            choices,
            cleanup,
        }
    }

    pub fn reader(&self) -> &Reader {
        &self.search.reader
    }

    /// What was pruned of other workspaces' caches, once that is done.
    pub fn cache_cleanup(&self) -> Option<Cleanup> {
        self.cleanup.get().copied()
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        self.clock.snapshot(self.pool.supervisor.inputs().into_iter().chain(self.checker.inputs()))
    }

    /// For queries. Waits for a transaction under way.
    pub async fn navigator<'a>(&'a self, budget: &'a Budget) -> Result<Navigator<'a>, Error> {
        let shared = tokio::time::timeout_at(budget.deadline, self.lock.read()).await.or(Err(Error::Busy))?;
        Ok(self.navigator_under(Some(shared), budget).await)
    }

    /// Holds the workspace against every other edit and query.
    pub(super) async fn exclusive(&self, budget: &Budget) -> Result<RwLockWriteGuard<'_, ()>, Error> {
        tokio::time::timeout_at(budget.deadline, self.lock.write()).await.or(Err(Error::Busy))
    }

    /// With a new snapshot. Without `shared`, the caller holds the exclusive guard.
    pub(super) async fn navigator_under<'a>(
        &'a self,
        shared: Option<RwLockReadGuard<'a, ()>>,
        budget: &'a Budget,
    ) -> Navigator<'a> {
        let servers = self.pool.servers(|| self.snapshot(), budget.deadline).await;
        self.cpp.refresh().await;
        Navigator { servers, search: &self.search, checker: &self.checker, cpp: &self.cpp, budget, _shared: shared }
    }

    /// Lets a commit under way finish, then stops every server.
    pub(super) async fn close(&self) {
        let _exclusive = self.lock.write().await;
        self.pool.supervisor.shutdown().await;
    }
}
