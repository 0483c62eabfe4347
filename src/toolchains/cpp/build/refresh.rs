//! Keeping a project and its derived database current with the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::join_all;
use tokio::task::block_in_place;

use super::Build;
use crate::files::{Change, Generation, Inventory, Overlays};
use crate::toolchains::cpp::command::{Commands, FileKind, find_database};
use crate::toolchains::cpp::derived;
use crate::toolchains::cpp::disk::Disk;
use crate::toolchains::cpp::modules::{Effort, Listed, Sources};

/// How far the project has followed the inventory and the store.
pub(super) struct Progress {
    generation: Generation,
    additions: (u64, u64),
}

impl Progress {
    pub fn at(generation: Generation) -> Self {
        Self { generation, additions: (0, 0) }
    }

    /// Whether a file has come or gone since the last call.
    fn listing_changed(&mut self, inventory: &Inventory, disk: &Disk) -> bool {
        let since = std::mem::replace(&mut self.generation, inventory.generation());
        // A file that was read while a checkout replaced it is absent here, and only modified to the inventory.
        let comes_or_goes = |(path, change): &(PathBuf, Change)| *change != Change::Modified || disk.was_absent(path);
        since != self.generation && inventory.changes_since(since).iter().any(comes_or_goes)
    }
}

impl Build {
    /// Catches up with the disk. Every other method answers for the disk as this last saw it.
    pub async fn refresh(&self) {
        self.catch_up(false).await;
    }

    /// Reads the database, probes the compilers and checks every input again, changed or not.
    pub async fn reload(&self) {
        self.catch_up(true).await;
    }

    async fn catch_up(&self, forced: bool) {
        let mut progress = self.progress.lock().await;
        let old = self.baseline();
        let Sources { commands, disk, .. } = &old.sources;
        let reread = self.read_commands_again(commands, forced).await;
        let is_reread = reread.is_some();
        let listing_changed = progress.listing_changed(&self.inventory, disk);
        let touched = block_in_place(|| disk.revalidate(is_reread));
        let changed = is_reread || listing_changed || touched;
        let spent = self.state.lock().views().any(|view| view.is_spent());
        if is_reread || listing_changed || spent {
            disk.forget_absent();
        }
        if changed || spent {
            let commands = reread.unwrap_or_else(|| commands.clone());
            let on_disk = if listing_changed { sources_in(&self.inventory, &self.root) } else { old.sources.listed() };
            self.start_afresh(
                Sources::new(self.site.clone(), commands, disk.clone(), on_disk, Overlays::new()),
                changed,
            );
        }
        let has_new_bmis =
            std::mem::replace(&mut progress.additions, self.workshop.store.additions()) != progress.additions;
        if is_reread || (has_new_bmis && self.state.lock().preparation.waiting > 0) {
            self.publish().await;
        }
        if is_reread {
            self.state.lock().refreshes += 1;
            self.follow_commands("read again");
        }
    }

    /// `None` if the old ones still hold.
    async fn read_commands_again(&self, old: &Commands, forced: bool) -> Option<Arc<Commands>> {
        let found = find_database(&self.site, &self.root, self.chosen_directory().as_deref(), old.found.path());
        if !forced && found == old.found && old.is_current() {
            return None;
        }
        // One that dryfit made stands for the user's own.
        let is_news = |(now, before): &(&Path, &Path)| {
            now != before && ![now, before].iter().any(|it| self.site.boundary.is_own(it))
        };
        if let Some((now, before)) = found.path().zip(old.found.path()).filter(is_news) {
            let [now, before] = [now, before].map(|path| self.site.boundary.show(path));
            self.state.lock().announcement =
                Some(format!("{now} now gives the compiler's flags, in place of {before}"));
        }
        let _phase = self.workshop.activity.begin("reading the compile database", 0);
        let toolchain = (!forced).then(|| old.toolchain.clone());
        Some(Arc::new(Commands::read(&self.site, &self.root, found, self.clangd.as_deref(), toolchain).await))
    }

    /// Unless a file has `changed`, the old views' work goes on, and the new one finds their results in the store.
    fn start_afresh(&self, sources: Sources, changed: bool) {
        let baseline = block_in_place(|| self.view_of(sources, Effort::Build));
        let mut state = self.state.lock();
        if changed {
            state.views().for_each(|view| view.retire());
        }
        (state.baseline, state.candidate) = (baseline, None);
    }

    /// Writes the derived database. It builds nothing: an importer gets its mappings there once their BMIs exist.
    pub(super) async fn publish(&self) {
        let view = block_in_place(|| self.view_of(self.baseline().sources.with(Overlays::new()), Effort::LookUp));
        let files: Vec<&Path> = view.sources.commands.listed().map(|(file, _)| file).collect();
        let prepared = join_all(files.iter().map(|file| view.prepare(file)).collect::<Vec<_>>()).await;
        let waiting = prepared.iter().filter(|prepared| prepared.is_err()).count();
        let mut commands = Vec::new();
        for (file, prepared) in files.into_iter().zip(prepared) {
            commands.push(prepared.unwrap_or_else(|_| view.prepare_plain(file)).command);
        }
        let written = derived::write(&self.derived(), &commands, waiting);
        let mut state = self.state.lock();
        match written {
            Ok(preparation) => state.preparation = preparation,
            Err(error) => {
                self.workshop.activity.event(format!("the derived compile database could not be written: {error}"))
            }
        }
    }

    pub(super) fn follow_commands(&self, verb: &str) {
        let commands = self.baseline().sources.commands.clone();
        self.watch.lock().follow(&commands);
        self.workshop.activity.event(match (&commands.problem, commands.found.path()) {
            (None, Some(path)) => format!("{} {verb}", self.site.boundary.show(path)),
            (problem, _) => problem.clone().unwrap_or_default(),
        });
    }

    /// Looks at the watched files, and tells whether a burst of the build's writes has just ended.
    pub(in crate::toolchains::cpp) fn build_has_ended(&self) -> bool {
        if !self.baseline().has_modules {
            return false;
        }
        let mut watch = self.watch.lock();
        watch.look();
        watch.burst_ended()
    }
}

/// The C and C++ sources under the root. An ignored one counts only if the database lists it.
pub(super) fn sources_in(inventory: &Inventory, root: &Path) -> Listed {
    let is_source = |path: &Path| path.starts_with(root) && FileKind::of(path).is_some_and(|kind| !kind.is_header());
    let files = inventory.files().into_iter().filter(|entry| !entry.ignored && is_source(&entry.path));
    Listed { on_disk: Arc::new(files.map(|entry| entry.path.to_path_buf()).collect()), links: inventory.links().into() }
}
