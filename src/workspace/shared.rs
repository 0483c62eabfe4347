//! One open workspace: all that its clients share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::commits::Commits;
use super::reservations::{Reservations, ServerNames, in_time};
use super::shelf::Shelf;
use crate::activity::Activity;
use crate::budget::Budget;
use crate::check::Checker;
use crate::error::Error;
use crate::files::{
    Boundary, CacheLease, Cleanup, Clock, Home, Inventory, Reader, Snapshot, WorkspacePath, prune_caches,
};
use crate::index::Index;
use crate::judges::{Listed, Mirrors, Panel, Pool, Trust};
use crate::lsp::{Profile, Profiles, Supervisor};
use crate::navigate::{Navigator, Search};
use crate::process::Transport;
use crate::syntax::Language;
use crate::toolchains::cpp::{self, Cpp};
use crate::toolchains::{self, Mover, Toolchains};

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
    pub panel: Panel,
    pub commits: Commits,
    pub(super) checker: Checker,
    pub(super) movers: Vec<Arc<dyn Mover>>,
    pub(super) shelf: Mutex<Shelf>,
    pub(super) denied_drafts: PathBuf,
    pub(super) choices: Choices,
    pub(super) reservations: Reservations,
    clock: Clock,
    /// They are inputs, since trust chooses among judges.
    trust_records: OnceLock<Vec<PathBuf>>,
    /// `None` where the cache folder cannot be written, which whatever needs it reports.
    _lease: Option<CacheLease>,
    cleanup: Arc<OnceLock<Cleanup>>,
}

impl Workspace {
    /// Starts no server and walks no folder. `transport` holds where the choices name none.
    pub(super) fn open(
        boundary: Boundary,
        (home, trust): (&Home, Arc<Trust>),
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
        let mirrors = Arc::new(Mirrors::new(boundary.clone(), home.cache_of(boundary.root()), activity.clone()));
        let surroundings = (home.clone(), activity.clone(), trust.clone(), mirrors.clone());
        let cpp = Arc::new(Cpp::new(
            boundary.clone(),
            inventory.clone(),
            supervisor.clone(),
            surroundings,
            choices.cpp.clone(),
        ));
        let Toolchains { all, setups, appointers, movers } = Toolchains::new(&supervisor, (home, &trust), cpp.clone());
        Self {
            clock: Clock::new(reader.clone(), inventory.clone()),
            panel: Panel { trust, mirrors, supervisor: supervisor.clone(), appointers },
            pool: Pool::new(supervisor, setups, activity.clone()),
            checker: Checker::new(all, activity.clone()),
            search: Search { reader, inventory, index, activity },
            commits: Commits::default(),
            denied_drafts: home.denied_drafts(),
            trust_records: OnceLock::new(),
            shelf: Mutex::new(Shelf::new(home.last_draft_number())),
            reservations: Reservations::default(),
            _lease: lease,
            boundary,
            cpp,
            choices,
            cleanup,
            movers,
        }
    }

    pub fn reader(&self) -> &Reader {
        &self.search.reader
    }

    /// Frees the place of a draft that nobody was told of.
    pub fn discard(&self, id: &str) {
        self.shelf.lock().discard(id);
    }

    /// What was pruned of other workspaces' caches, once that is done.
    pub fn cache_cleanup(&self) -> Option<Cleanup> {
        self.cleanup.get().copied()
    }

    /// The project's own judges that some edit would get. Runs none of them.
    pub async fn own_judges(&self) -> Vec<Listed> {
        self.panel.list(&tokio::task::block_in_place(|| self.snapshot()), &self.checker).await
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let trust = self.trust_records.get_or_init(|| self.panel.trust.records_of(self.boundary.root()));
        self.clock.snapshot([self.pool.supervisor.inputs(), self.checker.inputs(), trust.clone()].concat())
    }

    /// For queries about these files. Waits for a transaction that has their servers.
    pub async fn navigator<'a>(
        &'a self,
        about: impl IntoIterator<Item = &WorkspacePath>,
        budget: &'a Budget,
    ) -> Result<Navigator<'a>, Error> {
        self.navigator_of(&self.servers_for(about), budget).await
    }

    /// For a query to every server.
    pub async fn navigator_of_all<'a>(&'a self, budget: &'a Budget) -> Result<Navigator<'a>, Error> {
        self.navigator_of(&self.servers_where(|_| true), budget).await
    }

    async fn navigator_of<'a>(&'a self, servers: &ServerNames, budget: &'a Budget) -> Result<Navigator<'a>, Error> {
        let _shared = in_time(budget, self.reservations.servers_shared(servers)).await?;
        Ok(Navigator { _shared, ..self.navigator_holding(servers, budget).await })
    }

    /// With a new snapshot, for a caller that has reserved these servers.
    pub(super) async fn navigator_holding<'a>(&'a self, reserved: &ServerNames, budget: &'a Budget) -> Navigator<'a> {
        let servers = self.pool.servers(|| self.snapshot(), budget.deadline).await;
        // With no server, the call may still need to know who includes a file.
        if reserved.is_empty() || reserved.contains(cpp::PROFILE) {
            self.cpp.refresh().await;
        }
        Navigator { servers, search: &self.search, checker: &self.checker, cpp: &self.cpp, budget, _shared: Vec::new() }
    }

    /// The servers that a call about these files may come to ask.
    pub(super) fn servers_for<'p>(&self, paths: impl IntoIterator<Item = &'p WorkspacePath>) -> ServerNames {
        let paths = Vec::from_iter(paths);
        let own: ServerNames =
            paths.iter().filter_map(|path| Some(self.pool.profile(path).ok()?.name.clone())).collect();
        let judges_dependents = |profile: &Profile| {
            let mut samples = profile.extensions.keys().map(|extension| Path::new("file").with_extension(extension));
            samples.any(|sample| paths.iter().any(|path| self.checker.may_reach(path, &sample)))
        };
        self.servers_where(|profile| !own.is_empty() && (own.contains(&profile.name) || judges_dependents(profile)))
    }

    fn servers_where(&self, is_wanted: impl Fn(&Profile) -> bool) -> ServerNames {
        let profiles = self.pool.supervisor.profiles().working().iter();
        profiles.filter(|profile| is_wanted(profile)).map(|profile| profile.name.clone()).collect()
    }

    /// Lets the calls under way finish, then stops every server.
    pub(super) async fn close(&self) {
        let _files = self.reservations.every_file().await;
        let _servers = self.reservations.servers_alone(&self.servers_where(|_| true)).await;
        self.pool.supervisor.shutdown().await;
    }
}
