//! The C and C++ projects of a workspace as a whole: their module graph, their state, and warming them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use tokio::time::Instant;

use crate::files::{Overlays, WorkspacePath};
use crate::lsp;
use crate::toolchains::cpp::{self, Freshness, Graph, Unit};
use crate::workspace::{Budget, Error, Workspace};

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

impl Workspace {
    /// Tells no server, and so needs no lock.
    async fn catch_up_cpp(&self) {
        self.inventory.scan();
        for project in self.cpp.opened() {
            project.refresh().await;
        }
    }

    /// Each project that holds a C or C++ file, current with the disk.
    async fn cpp_projects(&self) -> Result<Vec<Arc<cpp::Build>>, Error> {
        self.catch_up_cpp().await;
        let files = self.inventory.files();
        let sources = files.iter().filter(|entry| !entry.ignored && self.is_cpp(&entry.path));
        let by_folder: BTreeMap<_, _> = sources.map(|entry| (entry.path.parent(), &entry.path)).collect();
        let roots: BTreeSet<_> = by_folder.values().filter_map(|file| self.supervisor.project(file)).collect();
        let mut projects = Vec::new();
        for root in &roots {
            projects.extend(self.cpp_project(root).await?);
        }
        Ok(projects)
    }

    pub async fn modules(&self, budget: &Budget) -> Result<Modules, Error> {
        let (mut units, mut freshness, mut problems) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for project in self.cpp_projects().await? {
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
        let Some(project) = self.cpp_project(&self.project(path)?).await? else { return Ok(None) };
        Ok(project.unit(path, budget.deadline).await)
    }

    /// The workspace's module interfaces, those with the most imports first: building them builds the most.
    pub async fn interfaces(&self) -> Result<Vec<WorkspacePath>, Error> {
        let mut units: Vec<_> = self.cpp_projects().await?.iter().flat_map(|project| project.units()).collect();
        units.retain(|unit| unit.provides().is_some());
        units.sort_by_key(|unit| std::cmp::Reverse(unit.imports.len()));
        Ok(units.iter().filter_map(|unit| self.boundary.resolve(&unit.file).ok()).collect())
    }

    /// Reads every database and build product again, and tells how many projects there are.
    pub async fn reload_cpp(&self) -> Result<usize, Error> {
        let projects = self.cpp_projects().await?;
        for project in &projects {
            project.reload().await;
        }
        Ok(projects.len())
    }

    /// Starts to build the index and the BMIs of these files and of their imports.
    pub async fn warm(&self, files: &[WorkspacePath]) -> Result<(), Error> {
        self.catch_up_cpp().await;
        let mut work = Vec::new();
        for file in files {
            work.extend(self.cpp_project(&self.project(file)?).await?.map(|project| (project, file.clone())));
        }
        let (activity, index) = (self.activity.clone(), self.index.clone());
        let phase = activity.begin("warming", work.len() + 1);
        let warming = async move {
            let (disk, deadline) = (Overlays::new(), Instant::now() + WARMING_LIMIT);
            let builds = work.iter().map(|(project, file)| async {
                let built = project.compile(file, &disk, deadline).await;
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

    /// Opens the project at the root, if that has a compile database.
    pub async fn open_root_project(&self) -> Result<(), Error> {
        match self.root_project() {
            Some(project) => self.cpp_project(&project).await.map(drop),
            None => Ok(()),
        }
    }

    fn root_project(&self) -> Option<lsp::Project> {
        let options = &self.choices.cpp;
        let is_wanted = *options != cpp::Options::default() || cpp::has_database(&self.boundary, options);
        is_wanted.then(|| self.supervisor.project(&self.boundary.root().join("any.cpp")))?
    }

    /// Of the open projects, the outermost first.
    pub async fn cpp_status(self: &Arc<Self>) -> Vec<cpp::Status> {
        if self.cpp.by_root.lock().is_empty() {
            let workspace = self.clone();
            let opening = tokio::spawn(async move { workspace.open_root_project().await });
            drop(tokio::time::timeout(FIRST_LOOK, opening).await);
        }
        self.cpp.opened().iter().map(|project| project.status()).collect()
    }
}
