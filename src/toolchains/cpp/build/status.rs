//! What `workspace_status` tells of a project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Build;
use crate::toolchains::cpp::derived::Preparation;
use crate::toolchains::cpp::modules::freshness_of_build;
use crate::toolchains::cpp::{Freshness, Mode};

#[derive(Clone, Debug)]
pub struct Status {
    /// `Cpp` or `Modules`.
    pub mode: Mode,
    pub database: Option<PathBuf>,
    /// Why the database cannot be used, with the remedy.
    pub problem: Option<String>,
    pub derived: PathBuf,
    pub preparation: Preparation,
    /// The compiler that builds BMIs.
    pub clang: Option<PathBuf>,
    pub bmis_built: u64,
    pub bmis_copied: u64,
    /// How often the database was read again.
    pub refreshes: usize,
    pub watched_files: usize,
    pub source_changes: usize,
    pub last_change: Option<SystemTime>,
    /// The modules whose BMI in the user's build is out of date.
    pub stale_modules: BTreeSet<String>,
}

impl Build {
    /// Never waits for a refresh.
    pub fn status(&self) -> Status {
        let (view, modular, preparation, refreshes) = {
            let state = self.state.lock();
            (state.baseline.clone(), state.baseline.has_modules, state.preparation, state.refreshes)
        };
        let units = if modular { view.sources.units() } else { Vec::new() };
        let stale = units.iter().filter(|unit| freshness_of_build(&view.sources, unit) == Freshness::Stale);
        let stale_modules = stale.filter_map(|unit| unit.module.clone()).collect();
        let (commands, derived) = (&view.sources.commands, self.derived());
        let (bmis_built, bmis_copied) = self.workshop.store.additions();
        let mut watch = self.watch.lock();
        watch.look();
        Status {
            mode: if modular { Mode::Modules } else { Mode::Cpp },
            database: commands.found.path().map(Path::to_owned),
            problem: commands.problem.clone(),
            derived,
            preparation,
            clang: commands.toolchain.clang.as_ref().map(|clang| clang.program.clone()),
            bmis_built,
            bmis_copied,
            refreshes,
            watched_files: watch.count(),
            source_changes: watch.source_changes,
            last_change: watch.last_change,
            stale_modules,
        }
    }

    /// Why the database cannot be used, with the remedy.
    pub fn problem(&self) -> Option<String> {
        self.baseline().sources.commands.problem.clone()
    }
}
