//! The C and C++ projects of a workspace as a whole: their module graph, their state, and warming them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use tokio::time::Instant;

use super::build::{Build, Status};
use super::builds::Cpp;
use super::command::has_database_at;
use super::modules::{Freshness, Graph, Unit};
use super::options::Options;
use crate::budget::Budget;
use crate::error::Error;
use crate::files::{Overlays, WorkspacePath};
use crate::index::Index;
use crate::syntax::Language;

/// A status may take this long over a project that nothing has needed yet. It waits for no build and no server.
const FIRST_LOOK: Duration = Duration::from_millis(400);
const WARMING_LIMIT: Duration = Duration::from_secs(60 * 60);

/// Every module of the workspace, for the disk as it is.
pub struct Modules {
    pub graph: Graph,
    /// Of the BMI that the user's build makes from each interface.
    pub freshness: BTreeMap<PathBuf, Freshness>,
    /// What is wrong with the compile databases, each with its remedy.
    pub problems: Vec<String>,
}

impl Cpp {
    /// Each project that holds a C or C++ file, current with the disk.
    async fn all_builds(&self) -> Result<Vec<Arc<Build>>, Error> {
        self.inventory.scan();
        self.refresh().await;
        let files = self.inventory.files();
        let sources = files.iter().filter(|entry| !entry.ignored && self.judges(&entry.path));
        let by_folder: BTreeMap<_, _> = sources.map(|entry| (entry.path.parent(), &entry.path)).collect();
        let roots: BTreeSet<_> = by_folder.values().filter_map(|file| self.supervisor.project(file)).collect();
        let mut projects = Vec::new();
        for root in &roots {
            projects.push(self.build(root).await?);
        }
        Ok(projects)
    }

    pub async fn modules(&self, budget: &Budget) -> Result<Modules, Error> {
        let (mut units, mut freshness, mut problems) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for project in self.all_builds().await? {
            problems.extend(project.problem());
            for unit in project.graph(budget.deadline).await {
                freshness.extend(unit.provides().map(|_| (unit.file.clone(), project.freshness(&unit))));
                units.insert(unit.file.clone(), unit);
            }
        }
        Ok(Modules { graph: Graph::new(units.into_values()), freshness, problems })
    }

    /// For a search: without what git ignores, though a compile database may list it.
    pub async fn searchable_modules(&self, budget: &Budget) -> Result<Modules, Error> {
        let modules = self.modules(budget).await?;
        Ok(Modules { graph: modules.graph.without(|unit| self.inventory.ignores(&unit.file)), ..modules })
    }

    /// What a file declares and imports; `None` for a file of another language.
    pub async fn module_unit(&self, path: &WorkspacePath, budget: &Budget) -> Result<Option<Arc<Unit>>, Error> {
        let Some(project) = self.project(path).filter(|_| self.judges(path)) else { return Ok(None) };
        Ok(self.build(&project).await?.unit(path, budget.deadline).await)
    }

    /// The workspace's module interfaces, those with the most imports first: building them builds the most.
    pub async fn interfaces(&self) -> Result<Vec<WorkspacePath>, Error> {
        let mut units: Vec<_> = self.all_builds().await?.iter().flat_map(|project| project.units()).collect();
        units.retain(|unit| unit.provides().is_some());
        units.sort_by_key(|unit| std::cmp::Reverse(unit.imports.len()));
        Ok(units.iter().filter_map(|unit| self.boundary.resolve(&unit.file).ok()).collect())
    }

    /// Reads every database and build product again, and tells how many projects there are.
    pub async fn reload(&self) -> Result<usize, Error> {
        let projects = self.all_builds().await?;
        for project in &projects {
            project.reload().await;
        }
        Ok(projects.len())
    }

    /// Starts to build the index and the BMIs of these files and of their imports.
    pub async fn warm(&self, files: &[WorkspacePath], index: Arc<Index>) -> Result<(), Error> {
        self.inventory.scan();
        self.refresh().await;
        let mut work = Vec::new();
        for (project, file) in files.iter().filter(|it| self.judges(it)).filter_map(|it| Some((self.project(it)?, it)))
        {
            work.push((self.build(&project).await?, file.clone()));
        }
        let activity = self.activity.clone();
        let phase = activity.begin("warming", work.len() + 1);
        let warming = async move {
            let (disk, deadline) = (Overlays::new(), Instant::now() + WARMING_LIMIT);
            let builds = work.iter().map(async |(project, file)| {
                let built = project.in_view(&disk, deadline, |view| async move { view.build_own(file).await }).await;
                phase.advance(1);
                built.err().map(|failure| failure.to_string())
            });
            let indexing = tokio::task::spawn_blocking(move || index.refresh());
            let mut failures: BTreeSet<_> = join_all(builds.collect::<Vec<_>>()).await.into_iter().flatten().collect();
            failures.extend(indexing.await.ok().and_then(Result::err).map(|failure| failure.to_string()));
            failures.into_iter().for_each(|failure| activity.event(failure));
            activity.event(format!("warmed the index and {} files", work.len()));
        };
        tokio::spawn(warming);
        Ok(())
    }

    /// Opens the projects of these files, since only its database can tell that one of an unknown kind is code.
    pub async fn look_up(&self, files: impl IntoIterator<Item = &WorkspacePath>) {
        let is_unknown = |path: &&WorkspacePath| Language::for_path(path).is_none() && !self.judges(path);
        for project in files.into_iter().filter(is_unknown).filter_map(|path| self.project(path)) {
            if has_database_at(&self.boundary, &project.root, &self.options) {
                // A fault is the check's to report, if the file proves to be code.
                self.build(&project).await.ok();
            }
        }
    }

    /// Opens the project at the root, if that has a compile database.
    pub async fn open_root_project(&self) -> Result<(), Error> {
        let root = self.boundary.root();
        let is_wanted = self.options != Options::default() || has_database_at(&self.boundary, root, &self.options);
        match self.project(&root.join("any.cpp")).filter(|_| is_wanted) {
            Some(project) => self.build(&project).await.map(drop),
            None => Ok(()),
        }
    }

    /// Of the open projects, the outermost first.
    pub async fn status(self: &Arc<Self>) -> Vec<Status> {
        if !self.was_needed() {
            let cpp = self.clone();
            let opening = tokio::spawn(async move { cpp.open_root_project().await });
            drop(tokio::time::timeout(FIRST_LOOK, opening).await);
        }
        self.opened().iter().map(|project| project.status()).collect()
    }
}
