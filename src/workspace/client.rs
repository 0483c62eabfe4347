//! One caller: its permissions, what it has read, its undo, and the workspace that it has open.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::registry::{Registry, Terms};
use super::shared::{Choices, Workspace};
use super::sightings::Sightings;
use super::transaction::{Intent, Policy, Transaction};
use crate::budget::Budget;
use crate::check::CheckLevel;
use crate::error::Error;
use crate::files::{Admission, Boundary, Fate, Home, Intention, Journal, Run, Wait};
use crate::judges::{Grant, Trust};
use crate::process::{Transport, Variables};

/// All that a front settles when it starts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub admission: Admission,
    /// Absolute.
    pub allowed: Vec<PathBuf>,
    pub check: CheckLevel,
    pub read_only: bool,
    /// For the first workspace, whatever is stored.
    pub grant: Option<Grant>,
    pub time_limit: Duration,
    pub home: Home,
    /// Overrules the profiles' own, unless `workspace_open` names another.
    pub transport: Option<Transport>,
    pub run: Run,
    pub started: SystemTime,
    /// The project's own judges get them.
    pub variables: Variables,
}

pub struct Client {
    pub settings: Settings,
    pub registry: Arc<Registry>,
    pub trust: Trust,
    pub sightings: Sightings,
    workspace: Mutex<Option<(Terms, Arc<Workspace>)>>,
    /// By root. A journal tells this client's edits from those of others.
    journals: Mutex<HashMap<PathBuf, Arc<Journal>>>,
    /// The roots that were left for another, where the caller or a repository could have put a program.
    left: Mutex<Vec<PathBuf>>,
}

impl Client {
    pub fn new(settings: Settings, registry: Arc<Registry>) -> Self {
        let (sightings, workspace, journals, left) = Default::default();
        let trust = Trust::new(&settings.home, settings.grant.clone(), false);
        Self { settings, registry, trust, sightings, workspace, journals, left }
    }

    /// The open workspace. The default one opens by itself.
    pub fn workspace(&self) -> Result<Arc<Workspace>, Error> {
        let mut current = self.workspace.lock();
        let terms = match &*current {
            None => self.terms(self.boundary_at(self.first_root()?)?, Choices::default()),
            Some((terms, open)) if terms.is_restrained || !self.must_keep_apart(open) => return Ok(open.clone()),
            Some((terms, _)) => Terms { is_restrained: true, ..terms.clone() },
        };
        let workspace = self.enter(&terms)?;
        if let Some((previous, _)) = current.replace((terms, workspace)) {
            let registry = self.registry.clone();
            tokio::spawn(async move { registry.leave(&previous, false).await });
        }
        drop(current);
        self.workspace()
    }

    /// A read-only client shares a workspace only while no trust lets that run the project's code.
    fn must_keep_apart(&self, workspace: &Workspace) -> bool {
        self.settings.read_only
            && (workspace.boundary.folders().any(|folder| self.trust.holds(folder))
                || workspace.search.inventory.worktrees().iter().any(|top| self.trust.holds(top)))
    }

    /// Opens `root`, or the current root again, with these choices. What is already open that way stays warm.
    pub async fn open(&self, root: Option<&Path>, mut choices: Choices) -> Result<Arc<Workspace>, Error> {
        let current = self.workspace();
        let root = match (root, &current) {
            (Some(root), Ok(current)) => current.boundary.root().join(root),
            (Some(root), Err(_)) => root.to_owned(),
            (None, _) => self.workspace()?.boundary.root().to_owned(),
        };
        self.settings.admission.admit(Boundary::new(&root, &[])?.root())?;
        if let Ok(current) = &current {
            self.leave(current);
        }
        let boundary = self.boundary_at(&root)?;
        if let Some(folder) = &mut choices.cpp.build_directory {
            // It is only read, so it may lie beside the sources.
            *folder = boundary.root().join(&folder);
        }
        if let Some(clangd) = &choices.clangd {
            self.admit_clangd(clangd, &boundary)?;
        }
        if let Ok(current) = current
            && current.boundary.root() == boundary.root()
            && current.choices == choices
        {
            return Ok(current);
        }
        let terms = self.terms(boundary, choices);
        let workspace = self.enter(&terms)?;
        let previous = self.workspace.lock().replace((terms, workspace));
        if let Some((previous, _)) = previous {
            self.registry.leave(&previous, false).await;
        }
        self.workspace()
    }

    /// `workspace` is the one that [`Self::workspace`] gave for this call.
    pub async fn begin<'a>(
        &'a self,
        workspace: &'a Workspace,
        intent: Intent<'_>,
        policy: Policy,
        budget: &'a Budget,
    ) -> Result<Transaction<'a>, Error> {
        if self.settings.read_only && !policy.dry_run {
            return Err(Error::ReadOnly);
        }
        let caller = (self.journal_of(&workspace.boundary), &self.sightings, &self.settings.variables);
        Transaction::begin(workspace, caller, intent, policy, budget).await
    }

    fn journal_of(&self, boundary: &Boundary) -> Arc<Journal> {
        let Settings { home, run, .. } = &self.settings;
        let new = || Arc::new(Journal::new(boundary.clone(), home, run.clone(), self.registry.activity.clone()));
        self.journals.lock().entry(boundary.root().to_owned()).or_insert_with(new).clone()
    }

    /// `returns` keeps the workspace that opens by itself warm, for the next such client.
    pub async fn close(&self, returns: bool) {
        self.journals.lock().clear();
        let current = self.workspace.lock().take();
        if let Some((terms, _)) = current {
            let is_first = self.first_root().is_ok_and(|root| root == terms.boundary.root());
            self.registry.leave(&terms, returns && is_first && terms.choices == Choices::default()).await;
        }
    }

    /// A caller must not get to run a program that it could have written.
    fn admit_clangd(&self, program: &str, boundary: &Boundary) -> Result<(), Error> {
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
        let is_inside = || {
            let path = boundary.root().join(program);
            name != program && (boundary.could_supply(&path) || self.settings.admission.is_in_first_project(&path))
        };
        if !name.starts_with("clangd") || is_inside() {
            return Err(Error::Refused(format!(
                "clangdPath must be a program named clangd* outside the workspace, which {program} is not"
            )));
        }
        Ok(())
    }

    fn leave(&self, workspace: &Workspace) {
        let (root, mut left) = (workspace.boundary.root().to_owned(), self.left.lock());
        if (self.settings.admission.is_project(&root) || self.journal_of(&workspace.boundary).was_used())
            && !left.contains(&root)
        {
            left.push(root);
        }
    }

    fn boundary_at(&self, root: &Path) -> Result<Boundary, Error> {
        Ok(Boundary::new(root, &self.settings.allowed)?.without(&self.settings.home)?.after(self.left.lock().clone()))
    }

    fn terms(&self, boundary: Boundary, choices: Choices) -> Terms {
        let Settings { transport, grant, read_only, .. } = self.settings.clone();
        let is_restrained = read_only && (!self.registry.is_shared || self.trust.holds(boundary.root()));
        Terms { boundary, choices, transport, grant, is_restrained }
    }

    fn enter(&self, terms: &Terms) -> Result<Arc<Workspace>, Error> {
        let (Terms { boundary, choices, transport, grant, is_restrained }, home) = (terms.clone(), &self.settings.home);
        home.make_private()?;
        self.recover(&boundary);
        Ok(self.registry.enter(terms, || {
            let (activity, trust) = (self.registry.activity.clone(), Trust::new(home, grant, is_restrained));
            activity.event(format!("opened {}", boundary.root().display()));
            Workspace::open(boundary, (home, Arc::new(trust)), choices, transport.as_ref(), activity)
        }))
    }

    /// Mends what a crash left in the first workspace, and opens none.
    pub fn recover_first(&self) -> Result<(), Error> {
        let boundary = self.boundary_at(self.first_root()?)?;
        self.settings.home.make_private()?;
        self.recover(&boundary);
        Ok(())
    }

    fn recover(&self, boundary: &Boundary) {
        if !self.settings.read_only
            && let Err(error) = self.journal_of(boundary).recover()
        {
            self.registry.activity.event(error.to_string());
        }
    }

    /// Of a commit in the open workspace, whose process has died. Blocking.
    pub fn fate_of(&self, intention: &Intention) -> Result<Fate, Error> {
        let writer = self.journal_of(&self.workspace()?.boundary).writer(Wait::UntilFree)?;
        Ok(writer.ok_or(Error::Busy)?.fate_of(intention))
    }

    /// The root of the workspace that opens by itself.
    pub fn first_root(&self) -> Result<&Path, Error> {
        Ok(self.settings.admission.first_root()?)
    }
}
