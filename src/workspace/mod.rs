//! The transaction, its verdict, and navigation: everything that joins files, syntax and servers.

mod budget;
mod check;
mod client;
pub mod cpp;
mod dependents;
mod diagnostics;
mod doctor;
mod draft;
mod error;
mod finding;
mod freshness;
mod lookup;
pub mod navigate;
pub mod refactor;
mod servers;
mod sightings;
mod sources;
mod steps;
mod transaction;
mod verdict;

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

pub use budget::Budget;
pub use client::{Choices, Client, Settings};
pub use diagnostics::{Basis, Diagnosis};
pub use doctor::Examination;
pub use draft::Draft;
pub use error::Error;
pub use finding::Finding;
pub use lookup::Scope;
use parking_lot::Mutex;
pub use servers::{Answered, Servers};
pub use steps::{Action, MAX_STEPS, Step};
pub use transaction::{Outcome, Policy, Status, Transaction};
pub use verdict::{CheckLevel, Grade, Verdict};

use crate::activity::Activity;
use crate::files::{Boundary, CacheLease, Cleanup, Home, Inventory, Journal, WorkspacePath, prune_caches, read_source};
use crate::index::Index;
use crate::lsp::{Profiles, Supervisor};
use crate::ops::File;
use crate::process::Transport;
use crate::syntax::{Language, Parsed};
use crate::text::Source;

/// One open workspace.
pub struct Workspace {
    pub boundary: Boundary,
    pub activity: Activity,
    pub inventory: Arc<Inventory>,
    pub index: Arc<Index>,
    pub supervisor: Supervisor,
    pub cpp: cpp::Projects,
    pub sightings: Arc<sightings::Sightings>,
    home: Home,
    choices: Choices,
    journal: Arc<Journal>,
    sources: sources::Sources,
    drafts: Mutex<draft::Shelf>,
    freshness: freshness::Freshness,
    /// Servers hold overlays only under the exclusive guard, so no query sees text that is not on disk.
    lock: tokio::sync::RwLock<()>,
    read_only: bool,
    /// `None` where the cache folder cannot be written, which whatever needs it reports.
    _lease: Option<CacheLease>,
    cleanup: Arc<OnceLock<Cleanup>>,
    opened: SystemTime,
}

impl Workspace {
    /// Starts no server and walks no folder.
    fn open(boundary: Boundary, client: &Client, choices: Choices) -> Self {
        let (settings, activity) = (&client.settings, client.activity.clone());
        let (home, read_only) = (&settings.home, settings.read_only);
        let journal = Arc::new(Journal::new(boundary.clone(), home, client.run.clone(), activity.clone()));
        if !read_only && let Err(error) = journal.recover() {
            activity.event(error.to_string());
        }
        let mut profiles = Profiles::load(home);
        if let Some(transport) = choices.transport.as_ref().or(settings.transport.as_ref()) {
            profiles.set_transport(transport);
        } else if cfg!(windows) && crate::toolchains::cpp::is_configured_on_linux(&boundary, &choices.cpp) {
            profiles.suggest_transport("clangd", &Transport::Wsl { distro: None });
        }
        choices.clangd.iter().for_each(|clangd| profiles.set_program("clangd", clangd));
        let (lease, cleanup) = (CacheLease::take(home, boundary.root()).ok(), Arc::new(OnceLock::new()));
        let (caches, report) = (home.clone(), cleanup.clone());
        std::thread::spawn(move || report.set(prune_caches(&caches)));
        let (watched, bounds) = (profiles.clone(), boundary.clone());
        let is_tracked =
            move |path: &Path| (Language::for_path(path).is_some() || watched.watches(path)) && !bounds.is_own(path);
        let inventory = Arc::new(Inventory::new(boundary.clone(), is_tracked));
        Self {
            index: Arc::new(Index::new(boundary.clone(), inventory.clone(), home, activity.clone())),
            supervisor: Supervisor::new(boundary.clone(), profiles, activity.clone()),
            cpp: cpp::Projects::default(),
            sightings: client.sightings.clone(),
            home: home.clone(),
            choices,
            sources: sources::Sources::default(),
            drafts: Mutex::default(),
            freshness: freshness::Freshness::default(),
            lock: tokio::sync::RwLock::default(),
            opened: SystemTime::now(),
            boundary,
            activity,
            inventory,
            journal,
            read_only,
            _lease: lease,
            cleanup,
        }
    }

    /// What was pruned of other workspaces' caches, once that is done.
    pub fn cache_cleanup(&self) -> Option<Cleanup> {
        self.cleanup.get().copied()
    }

    /// The file as it is on disk now. Takes no lock.
    pub fn read(&self, path: &WorkspacePath) -> Result<File, Error> {
        Ok(self.sources.parse(path, self.read_text(path)?))
    }

    fn read_text(&self, path: &WorkspacePath) -> Result<Source, Error> {
        read_source(path).map_err(|cause| Error::File { path: path.to_string(), cause })
    }

    /// The same, for a file that must have a grammar.
    pub fn parse(&self, path: &WorkspacePath) -> Result<Arc<Parsed>, Error> {
        match self.read(path)? {
            File::Parsed(parsed) => Ok(parsed),
            File::Plain(_) => Err(Error::NoGrammar(path.to_string())),
        }
    }

    /// Brings the index up to date with the last scan. The work goes on past the deadline.
    async fn refresh_index(&self, budget: &Budget) -> Result<(), Error> {
        self.with_index(budget, |index| index.refresh().map(drop)).await
    }

    /// Lets a commit under way finish, then stops every server.
    async fn close(&self) {
        let _exclusive = self.lock.write().await;
        self.supervisor.shutdown().await;
    }
}
