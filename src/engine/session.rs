//! One run of dryfit: its settings, and the workspace that is open.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::sightings::Sightings;
use super::{CheckLevel, Engine, Error};
use crate::activity::Activity;
use crate::cpp;
use crate::files::{Home, Reach, Run, Workspace};
use crate::lsp::Transport;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The root that the user chose by flag or variable.
    pub root: Option<PathBuf>,
    pub allowed: Vec<PathBuf>,
    pub check: CheckLevel,
    pub read_only: bool,
    pub time_limit: Duration,
    pub home: Home,
    /// Overrules the profiles' own, unless `workspace_open` names another.
    pub transport: Option<Transport>,
}

/// What `workspace_open` may set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub cpp: cpp::Options,
    /// Overrules the profiles' own.
    pub transport: Option<Transport>,
    pub clangd: Option<String>,
}

pub struct Session {
    pub settings: Settings,
    pub activity: Activity,
    pub(super) run: Run,
    pub(super) sightings: Arc<Sightings>,
    reach: Reach,
    engine: Mutex<Option<Arc<Engine>>>,
    /// The roots that were left for another, where the caller or a repository could have put a program.
    left: Mutex<Vec<PathBuf>>,
}

impl Session {
    pub fn new(settings: Settings) -> Self {
        let reach = Reach::new(settings.root.as_deref(), &settings.allowed);
        let (activity, run) = (Activity::default(), Run::begin());
        Self {
            settings,
            activity,
            run,
            sightings: Arc::default(),
            reach,
            engine: Mutex::default(),
            left: Mutex::default(),
        }
    }

    /// The open workspace. The default one opens by itself.
    pub fn engine(&self) -> Result<Arc<Engine>, Error> {
        let mut engine = self.engine.lock();
        if let Some(open) = &*engine {
            return Ok(open.clone());
        }
        let workspace = self.workspace_at(self.first_root()?)?;
        Ok(engine.insert(self.new_engine(workspace, Choices::default())?).clone())
    }

    /// Opens `root`, or the current root again, with these choices. What is already open that way stays warm.
    pub async fn open(&self, root: Option<&Path>, mut choices: Choices) -> Result<Arc<Engine>, Error> {
        let current = self.engine();
        let root = match (root, &current) {
            (Some(root), Ok(current)) => current.workspace.root().join(root),
            (Some(root), Err(_)) => root.to_owned(),
            (None, _) => self.engine()?.workspace.root().to_owned(),
        };
        self.reach.admit(Workspace::new(&root, &[])?.root())?;
        if let Ok(current) = &current {
            self.leave(current);
        }
        let workspace = self.workspace_at(&root)?;
        if let Some(folder) = &mut choices.cpp.build_directory {
            // It is only read, so it may lie beside the sources.
            *folder = workspace.root().join(&folder);
        }
        if let Some(clangd) = &choices.clangd {
            self.admit_clangd(clangd, &workspace)?;
        }
        if let Ok(current) = current
            && current.workspace.root() == workspace.root()
            && current.choices == choices
        {
            return Ok(current);
        }
        let engine = self.new_engine(workspace, choices)?;
        let previous = self.engine.lock().replace(engine.clone());
        if let Some(previous) = previous {
            previous.close().await;
        }
        Ok(engine)
    }

    pub async fn close(&self) {
        let engine = self.engine.lock().clone();
        if let Some(engine) = engine {
            engine.close().await;
        }
    }

    /// A caller must not get to run a program that it could have written.
    fn admit_clangd(&self, program: &str, workspace: &Workspace) -> Result<(), Error> {
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
        let is_inside = || {
            let path = workspace.root().join(program);
            name != program && (workspace.could_supply(&path) || self.reach.is_in_first_project(&path))
        };
        if !name.starts_with("clangd") || is_inside() {
            return Err(Error::Refused(format!(
                "clangdPath must be a program named clangd* outside the workspace, which {program} is not"
            )));
        }
        Ok(())
    }

    fn leave(&self, engine: &Engine) {
        let (root, mut left) = (engine.workspace.root().to_owned(), self.left.lock());
        if (self.reach.is_project(&root) || engine.journal.was_used()) && !left.contains(&root) {
            left.push(root);
        }
    }

    fn workspace_at(&self, root: &Path) -> Result<Workspace, Error> {
        Ok(Workspace::new(root, &self.settings.allowed)?.without(&self.settings.home)?.after(self.left.lock().clone()))
    }

    fn new_engine(&self, workspace: Workspace, choices: Choices) -> Result<Arc<Engine>, Error> {
        self.settings.home.make_private()?;
        self.activity.event(format!("opened {}", workspace.root().display()));
        Ok(Arc::new(Engine::open(workspace, self, choices)))
    }

    /// The root of the workspace that opens by itself.
    pub fn first_root(&self) -> Result<&Path, Error> {
        Ok(self.reach.first_root()?)
    }
}
