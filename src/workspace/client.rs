//! One caller: its permissions, what it has read, its undo, and the workspace that it has open.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::shared::{Choices, Workspace};
use super::sightings::Sightings;
use super::transaction::{Intent, Policy, Transaction};
use crate::activity::Activity;
use crate::budget::Budget;
use crate::check::CheckLevel;
use crate::error::Error;
use crate::files::{Admission, Boundary, Home, Journal, Run};
use crate::judges::{Grant, Trust};
use crate::process::Transport;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The root that the user chose by flag or variable.
    pub root: Option<PathBuf>,
    pub allowed: Vec<PathBuf>,
    pub check: CheckLevel,
    pub read_only: bool,
    /// The first workspace is trusted, as it is now, whatever is stored.
    pub trusts: bool,
    pub time_limit: Duration,
    pub home: Home,
    /// Overrules the profiles' own, unless `workspace_open` names another.
    pub transport: Option<Transport>,
}

pub struct Client {
    pub settings: Settings,
    pub activity: Activity,
    pub trust: Arc<Trust>,
    run: Run,
    pub sightings: Sightings,
    admission: Admission,
    workspace: Mutex<Option<Arc<Workspace>>>,
    /// By root. A journal tells this client's edits from those of others.
    journals: Mutex<HashMap<PathBuf, Arc<Journal>>>,
    /// The roots that were left for another, where the caller or a repository could have put a program.
    left: Mutex<Vec<PathBuf>>,
}

impl Client {
    pub fn new(settings: Settings) -> Self {
        let admission = Admission::new(settings.root.as_deref(), &settings.allowed);
        let (activity, run) = (Activity::default(), Run::begin());
        let grant = admission.first_root().ok().filter(|_| settings.trusts).map(Grant::as_of_now);
        Self {
            trust: Arc::new(Trust::new(&settings.home, grant, settings.read_only)),
            settings,
            activity,
            run,
            sightings: Sightings::default(),
            admission,
            workspace: Mutex::default(),
            journals: Mutex::default(),
            left: Mutex::default(),
        }
    }

    /// The open workspace. The default one opens by itself.
    pub fn workspace(&self) -> Result<Arc<Workspace>, Error> {
        let mut workspace = self.workspace.lock();
        if let Some(open) = &*workspace {
            return Ok(open.clone());
        }
        let boundary = self.boundary_at(self.first_root()?)?;
        Ok(workspace.insert(self.new_workspace(boundary, Choices::default())?).clone())
    }

    /// Opens `root`, or the current root again, with these choices. What is already open that way stays warm.
    pub async fn open(&self, root: Option<&Path>, mut choices: Choices) -> Result<Arc<Workspace>, Error> {
        let current = self.workspace();
        let root = match (root, &current) {
            (Some(root), Ok(current)) => current.boundary.root().join(root),
            (Some(root), Err(_)) => root.to_owned(),
            (None, _) => self.workspace()?.boundary.root().to_owned(),
        };
        self.admission.admit(Boundary::new(&root, &[])?.root())?;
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
        let workspace = self.new_workspace(boundary, choices)?;
        let previous = self.workspace.lock().replace(workspace.clone());
        if let Some(previous) = previous {
            previous.close().await;
        }
        Ok(workspace)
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
        Transaction::begin(workspace, (self.journal_of(&workspace.boundary), &self.sightings), intent, policy, budget)
            .await
    }

    fn journal_of(&self, boundary: &Boundary) -> Arc<Journal> {
        let new =
            || Arc::new(Journal::new(boundary.clone(), &self.settings.home, self.run.clone(), self.activity.clone()));
        self.journals.lock().entry(boundary.root().to_owned()).or_insert_with(new).clone()
    }

    pub async fn close(&self) {
        let workspace = self.workspace.lock().clone();
        if let Some(workspace) = workspace {
            workspace.close().await;
        }
    }

    /// A caller must not get to run a program that it could have written.
    fn admit_clangd(&self, program: &str, boundary: &Boundary) -> Result<(), Error> {
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
        let is_inside = || {
            let path = boundary.root().join(program);
            name != program && (boundary.could_supply(&path) || self.admission.is_in_first_project(&path))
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
        if (self.admission.is_project(&root) || self.journal_of(&workspace.boundary).was_used())
            && !left.contains(&root)
        {
            left.push(root);
        }
    }

    fn boundary_at(&self, root: &Path) -> Result<Boundary, Error> {
        Ok(Boundary::new(root, &self.settings.allowed)?.without(&self.settings.home)?.after(self.left.lock().clone()))
    }

    fn new_workspace(&self, boundary: Boundary, choices: Choices) -> Result<Arc<Workspace>, Error> {
        self.settings.home.make_private()?;
        self.activity.event(format!("opened {}", boundary.root().display()));
        let Settings { home, transport, read_only, .. } = &self.settings;
        if !read_only && let Err(error) = self.journal_of(&boundary).recover() {
            self.activity.event(error.to_string());
        }
        Ok(Arc::new(Workspace::open(
            boundary,
            (home, self.trust.clone()),
            choices,
            transport.as_ref(),
            self.activity.clone(),
        )))
    }

    /// The root of the workspace that opens by itself.
    pub fn first_root(&self) -> Result<&Path, Error> {
        Ok(self.admission.first_root()?)
    }
}
