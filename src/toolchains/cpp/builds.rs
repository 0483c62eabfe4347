//! The C and C++ builds of a workspace, each opened at first need.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::build::{Build, Surroundings};
use super::includes::Includes;
use super::lexicon::Shelves;
use super::options::Options;
use super::pruning::Libraries;
use crate::activity::Activity;
use crate::error::Error;
use crate::files::{Boundary, Home, Inventory, Overlays, PerFile};
use crate::judges::{Mirrors, Trust};
use crate::lsp::{Project, Supervisor};

pub const PROFILE: &str = "clangd";

pub struct Cpp {
    pub(super) boundary: Boundary,
    pub(super) inventory: Arc<Inventory>,
    pub(super) activity: Activity,
    pub(super) supervisor: Arc<Supervisor>,
    pub(super) options: Options,
    pub(super) includes: PerFile<Includes>,
    pub(super) shelves: Shelves,
    pub(super) libraries: Libraries,
    pub(super) trust: Arc<Trust>,
    pub(super) mirrors: Arc<Mirrors>,
    home: Home,
    by_root: Mutex<BTreeMap<PathBuf, Slot>>,
}

/// A build is opened again when another clangd is found, since its BMIs must match that.
#[derive(Default)]
struct Slot {
    clangd: Option<PathBuf>,
    build: Arc<OnceCell<Arc<Build>>>,
}

impl Cpp {
    pub fn new(
        boundary: Boundary,
        inventory: Arc<Inventory>,
        supervisor: Arc<Supervisor>,
        (home, activity, trust, mirrors): (Home, Activity, Arc<Trust>, Arc<Mirrors>),
        options: Options,
    ) -> Self {
        let (includes, shelves, libraries, by_root) = Default::default();
        Self {
            boundary,
            inventory,
            activity,
            supervisor,
            options,
            includes,
            shelves,
            libraries,
            trust,
            mirrors,
            home,
            by_root,
        }
    }

    /// Whether clangd is the file's server.
    pub fn judges(&self, path: &Path) -> bool {
        self.supervisor.profiles().for_file(path).is_some_and(|profile| profile.name == PROFILE)
    }

    /// Whether a build that is open has a command for it, whatever its extension.
    pub fn lists(&self, path: &Path) -> bool {
        let by_root = self.by_root.lock();
        by_root.values().filter_map(|slot| slot.build.get()).any(|build| build.commands().own(path).next().is_some())
    }

    /// See [`Build::is_far_outside`].
    pub fn is_far_outside(&self, path: &Path, overlays: &Overlays) -> bool {
        self.opened_for(path).is_some_and(|build| build.is_far_outside(path, overlays))
    }

    pub fn opened(&self) -> Vec<Arc<Build>> {
        self.by_root.lock().values().filter_map(|slot| slot.build.get().cloned()).collect()
    }

    pub(super) fn was_needed(&self) -> bool {
        !self.by_root.lock().is_empty()
    }

    /// Catches up with the inventory's last scan.
    pub async fn refresh(&self) {
        for build in self.opened() {
            build.refresh().await;
        }
    }

    /// `None` where clangd is switched off.
    pub(super) fn project(&self, file: &Path) -> Option<Project> {
        self.supervisor.project_under(self.supervisor.profiles().named(PROFILE)?, file)
    }

    pub(super) fn opened_for(&self, file: &Path) -> Option<Arc<Build>> {
        self.by_root.lock().get(&self.project(file)?.root)?.build.get().cloned()
    }

    pub(super) async fn build(&self, project: &Project) -> Result<Arc<Build>, Error> {
        let clangd = self.supervisor.program(&project.profile).await.ok();
        let cell = self.slot(&project.root, &clangd);
        let open = async || {
            let surroundings = Surroundings {
                boundary: self.boundary.clone(),
                home: self.home.clone(),
                inventory: self.inventory.clone(),
                activity: self.activity.clone(),
                launcher: self.supervisor.launcher(&project.profile).await?,
                clangd,
            };
            Ok::<_, Error>(Build::open(surroundings, &project.root, self.options.clone()).await)
        };
        Ok(cell.get_or_try_init(open).await?.clone())
    }

    fn slot(&self, root: &Path, clangd: &Option<PathBuf>) -> Arc<OnceCell<Arc<Build>>> {
        let mut by_root = self.by_root.lock();
        let slot = by_root.entry(root.to_owned()).or_default();
        if slot.clangd != *clangd {
            *slot = Slot { clangd: clangd.clone(), build: Arc::default() };
        }
        slot.build.clone()
    }
}
