//! Joins clangd to what `crate::toolchains::cpp` knows of a project: its database, and a command with BMIs for each file.

mod overview;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use overview::Modules;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use super::{Draft, Error, Workspace};
use crate::files::{Overlays, WorkspacePath};
use crate::lsp::{self, Launch, Server};
use crate::text::Position;
use crate::toolchains::cpp::{self, Prepared, Surroundings, Unprepared};

const PROFILE: &str = "clangd";

/// The C and C++ projects that have been needed so far, by root.
#[derive(Default)]
pub struct Projects {
    by_root: Mutex<BTreeMap<PathBuf, Slot>>,
    /// How often their databases had been read again at the last refresh.
    refreshes: AtomicUsize,
}

/// A project is opened again when another clangd is found, since its BMIs must match that.
#[derive(Default)]
struct Slot {
    clangd: Option<PathBuf>,
    project: Arc<OnceCell<Arc<cpp::Build>>>,
}

/// What stands between a file and clangd's verdict on it.
pub(super) enum Readiness {
    Ready {
        caveats: Vec<String>,
    },
    /// A fault in the code: an import cycle, an unknown module, or a module that does not compile.
    Broken {
        message: String,
        at: Option<Position>,
    },
    /// Nothing that an edit could mend.
    Unavailable {
        reason: String,
    },
}

impl Projects {
    pub fn opened(&self) -> Vec<Arc<cpp::Build>> {
        self.by_root.lock().values().filter_map(|slot| slot.project.get().cloned()).collect()
    }

    /// Tells whether any command may have changed since the last call.
    pub(super) async fn refresh(&self) -> bool {
        let mut refreshes = 0;
        for project in self.opened() {
            project.refresh().await;
            refreshes += project.refreshes();
        }
        self.refreshes.swap(refreshes, Ordering::Relaxed) != refreshes
    }

    fn slot(&self, root: &Path, clangd: &Option<PathBuf>) -> Arc<OnceCell<Arc<cpp::Build>>> {
        let mut by_root = self.by_root.lock();
        let slot = by_root.entry(root.to_owned()).or_default();
        if slot.clangd != *clangd {
            *slot = Slot { clangd: clangd.clone(), project: Arc::default() };
        }
        slot.project.clone()
    }
}

impl Workspace {
    pub fn is_cpp(&self, path: &Path) -> bool {
        self.supervisor.profiles().for_file(path).is_some_and(|profile| profile.name == PROFILE)
    }

    /// `None` for a project of another language.
    pub async fn cpp_project(&self, project: &lsp::Project) -> Result<Option<Arc<cpp::Build>>, Error> {
        if project.profile.name != PROFILE {
            return Ok(None);
        }
        let clangd = self.supervisor.program(&project.profile).await.ok();
        let cell = self.cpp.slot(&project.root, &clangd);
        let open = async || {
            let surroundings = Surroundings {
                boundary: self.boundary.clone(),
                home: self.home.clone(),
                inventory: self.inventory.clone(),
                activity: self.activity.clone(),
                launcher: self.supervisor.launcher(&project.profile).await?,
                clangd,
            };
            Ok::<_, Error>(cpp::Build::open(surroundings, &project.root, self.choices.cpp.clone()).await)
        };
        Ok(Some(cell.get_or_try_init(open).await?.clone()))
    }

    pub(super) async fn cpp_launch(&self, project: &lsp::Project) -> Result<Launch, Error> {
        if project.profile.name == PROFILE {
            // Without a clangd, reading the database would be for nothing.
            self.supervisor.program(&project.profile).await?;
        }
        let Some(launch) = self.cpp_project(project).await?.map(|project| project.launch()) else {
            return Ok(Launch::default());
        };
        Ok(Launch { variables: [("database".to_owned(), launch.database)].into(), extra_args: launch.extra_args })
    }

    /// Gives the server the command under which it sees `path` rightly with these overlays.
    pub(super) async fn cpp_prepare(
        &self,
        server: &Server,
        path: &WorkspacePath,
        overlays: &Overlays,
        deadline: Instant,
    ) -> Result<Readiness, Error> {
        let Some(project) = self.cpp_project(server.project()).await? else {
            return Ok(Readiness::Ready { caveats: Vec::new() });
        };
        match project.prepare(path, overlays, deadline).await {
            Ok(Prepared { command, caveats }) => {
                let file = self.supervisor.launcher(server.profile()).await?.to_guest(path);
                let settings = json!({"compilationDatabaseChanges": {file: command}});
                server.configure_closed(&[path.to_path_buf()], settings, deadline).await?;
                let weakening = caveats.iter().filter(|caveat| caveat.weakens());
                Ok(Readiness::Ready { caveats: weakening.map(ToString::to_string).collect() })
            }
            Err(Unprepared::Building | Unprepared::Outdated) => Err(Error::Building),
            Err(interrupted @ Unprepared::Interrupted(_)) => Err(Error::Refused(interrupted.to_string())),
            Err(unbuilt @ Unprepared::Unbuilt { .. }) => Ok(Readiness::Unavailable { reason: unbuilt.to_string() }),
            Err(broken) => {
                let own = broken.faults().into_iter().find(|error| error.file == **path);
                let message = own.map_or(broken.to_string(), |error| error.message.clone());
                Ok(Readiness::Broken { message, at: own.map(|error| error.position) })
            }
        }
    }

    /// Whether the compiler vouches for an unchanged interface. Its importers need that BMI anyway, and a build
    /// without a warning shows all that clangd would show by parsing the file again.
    pub(super) async fn cpp_builds_clean(
        &self,
        server: &Server,
        path: &WorkspacePath,
        overlays: &Overlays,
        deadline: Instant,
    ) -> Result<bool, Error> {
        let is_dependent = !overlays.is_empty() && !overlays.contains_key(&**path);
        let Some(project) = self.cpp_project(server.project()).await?.filter(|_| is_dependent) else {
            return Ok(false);
        };
        if !project.is_imported(path, overlays) {
            return Ok(false);
        }
        match project.compile(path, overlays, deadline).await {
            Err(Unprepared::Building) => Err(Error::Building),
            built => Ok(built.unwrap_or(false)),
        }
    }

    /// What the author of a draft should know of its files' flags, although it weakens no verdict.
    pub(super) fn cpp_notes(&self, draft: &Draft) -> Vec<String> {
        let (projects, overlays) = (self.cpp.opened(), draft.overlays());
        let note = |path: &WorkspacePath| {
            let root = self.supervisor.project(path).filter(|_| self.is_cpp(path))?.root;
            projects.iter().find(|project| project.root() == root)?.borrowing(path, &overlays)
        };
        draft.candidates().filter_map(|(path, _)| note(path)).map(|caveat| caveat.to_string()).collect()
    }

    /// The files that see `path` through a module or a flag, each with its distance. They are about to be checked.
    pub(super) async fn cpp_importers(
        &self,
        path: &Path,
        overlays: &Overlays,
    ) -> Result<Vec<(WorkspacePath, usize)>, Error> {
        let Some(project) = self.supervisor.project(path) else { return Ok(Vec::new()) };
        let Some(project) = self.cpp_project(&project).await? else { return Ok(Vec::new()) };
        if project.is_imported(path, overlays) {
            // Every importer waits for this BMI, and a core is idle while clangd reads the interface.
            project.compile_ahead(path, overlays);
        }
        let admitted = |(file, distance): (PathBuf, usize)| Some((self.boundary.resolve(file).ok()?, distance));
        Ok(project.dependents(path, overlays).into_iter().filter_map(admitted).collect())
    }
}
