//! Which source files the workspace holds, and which of them changed. It needs no watcher to be right:
//! a scan compares the stamp of every known folder and file, and lists only the folders that changed.

mod folder;
mod ignores;
mod listing;
#[cfg(test)]
mod tests;
mod tree;
mod witness;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

pub use self::listing::Listing;
use self::tree::Tree;
use super::gitignore::{Environment, GITIGNORE, Reading, is_ignored_below};
use super::{Boundary, Overlays, Stamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Created,
    Modified,
    Deleted,
}

impl Change {
    pub fn between(existed: bool, exists: bool) -> Self {
        match (existed, exists) {
            (_, false) => Self::Deleted,
            (false, true) => Self::Created,
            (true, true) => Self::Modified,
        }
    }
}

/// A state of the inventory. It advances only when a scan finds something new. The default precedes the first scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Generation(u64);

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: Arc<Path>,
    pub stamp: Stamp,
    /// Ignored by git. Such a file is often generated code, which compilers read all the same.
    pub ignored: bool,
    /// The scan that last found it changed.
    pub written: Generation,
}

/// What a scan looks at.
struct Scope {
    boundary: Boundary,
    git: Environment,
    tracked: Box<dyn Fn(&Path) -> bool + Send + Sync>,
}

pub struct Inventory {
    scope: Scope,
    tree: Mutex<Tree>,
    file_count: AtomicUsize,
}

impl Inventory {
    /// An inventory of the files that `tracked` accepts. It is empty until the first scan.
    pub fn new(boundary: Boundary, tracked: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Self {
        let scope = Scope { boundary, git: Environment::of_process(), tracked: Box::new(tracked) };
        Self { scope, tree: Mutex::default(), file_count: AtomicUsize::new(0) }
    }

    /// Sees every change that was made before the call. Blocking.
    pub fn scan(&self) -> Generation {
        let mut tree = self.tree.lock();
        tree.scan(&self.scope);
        self.file_count.store(tree.folders().map(|folder| folder.files.len()).sum(), Ordering::Relaxed);
        tree.generation()
    }

    /// The generation of the last scan.
    pub fn generation(&self) -> Generation {
        self.tree.lock().generation()
    }

    /// Whether a scan would care about a write to a file at this path.
    pub(super) fn reads(&self, path: &Path) -> bool {
        path.ends_with(GITIGNORE) || (self.scope.tracked)(path)
    }

    /// Whether git ignores a file, as of the last scan. It may lie in a folder that no scan enters.
    pub fn ignores(&self, file: &Path) -> bool {
        let around = self.tree.lock().folder_around(file).map(|folder| (folder.path.clone(), folder.rules.clone()));
        let Some((folder, rules)) = around else { return false };
        let disk = Overlays::new();
        rules.is_none_or(|rules| is_ignored_below(&folder, rules, file, &mut Reading::new(&self.scope.git, &disk)))
    }

    /// Whether a file that those rules came from may have changed since.
    pub(super) fn has_outdated_rules(&self) -> bool {
        self.tree.lock().folders().any(|folder| folder.consulted.may_have_changed())
    }

    /// What the scans after `since` found, once for each path, in the order of paths.
    pub fn changes_since(&self, since: Generation) -> Vec<(PathBuf, Change)> {
        self.tree.lock().changes_since(since)
    }

    /// Takes the digest of the text that a file had at an earlier scan, so that what was learnt then can be kept.
    pub fn learn_earlier_text(&self, path: &Path, then: Generation, digest: blake3::Hash) {
        if let Some(file) = self.tree.lock().rewritten_since(path, then) {
            file.earlier_digest = Some(digest.into());
        }
    }

    pub(super) fn earlier_text(&self, path: &Path, then: Generation) -> Option<blake3::Hash> {
        self.tree.lock().rewritten_since(path, then)?.earlier_digest.as_deref().copied()
    }

    /// False once so many files have been deleted after `since` that `changes_since` leaves some of them out.
    pub fn remembers(&self, since: Generation) -> bool {
        self.tree.lock().remembers(since)
    }

    /// The files as of the last scan, in no order.
    pub fn files(&self) -> Vec<Entry> {
        let tree = self.tree.lock();
        let files = tree.folders().flat_map(|folder| &folder.files);
        let entry = |file: &folder::File| Entry {
            path: file.path.clone(),
            stamp: file.witness.stamp,
            ignored: file.ignored,
            written: file.modified,
        };
        files.map(entry).collect()
    }

    pub(super) fn listing(&self) -> Listing {
        let files = self.files().into_iter().map(|entry| (entry.path.clone(), entry)).collect();
        let mut worktrees = self.worktrees();
        let tree = self.tree.lock();
        worktrees.sort_by(|left, right| right.cmp(left));
        let unreadable = tree.folders().flat_map(|folder| folder.skipped.iter().filter(|it| *it.0 == *folder.path));
        Listing { files, worktrees, unreadable: unreadable.cloned().collect() }
    }

    /// The tops of linked git worktrees, as of the last scan.
    pub fn worktrees(&self) -> Vec<Arc<Path>> {
        self.tree.lock().folders().filter(|it| it.is_worktree).map(|it| it.path.clone()).collect()
    }

    /// Whether a file at this path is, or would be, among the files.
    pub fn lists(&self, path: &Path) -> bool {
        let is_open = self.tree.lock().folder_around(path).is_some_and(|folder| {
            !folder.is_closed()
                && path.strip_prefix(&folder.path).is_ok_and(|rest| !rest.iter().any(ignores::is_never_entered))
        });
        is_open && (self.scope.tracked)(path)
    }

    /// The tops of all other git checkouts, as of the last scan.
    pub fn checkouts(&self) -> Vec<Arc<Path>> {
        let tree = self.tree.lock();
        tree.folders().filter(|it| it.is_checkout() && !it.is_worktree).map(|it| it.path.clone()).collect()
    }

    /// Whether a path lies where scans look, and so not among installed or built files.
    pub fn enters(&self, path: &Path) -> bool {
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        self.tree.lock().folder(folder).is_some_and(|folder| !folder.is_closed())
    }

    pub fn worktree_of(&self, path: &Path) -> Option<PathBuf> {
        let tree = self.tree.lock();
        path.ancestors().find(|top| tree.folder(top).is_some_and(|folder| folder.is_worktree)).map(Path::to_owned)
    }

    pub(super) fn count(&self, is_wanted: impl Fn(&Path) -> bool) -> usize {
        self.tree.lock().folders().flat_map(|folder| &folder.files).filter(|file| is_wanted(&file.path)).count()
    }

    pub fn links(&self) -> Vec<(PathBuf, PathBuf)> {
        self.tree.lock().folders().flat_map(|folder| folder.links.iter().cloned()).collect()
    }

    /// The number of files as of the last scan. Never waits for one that is under way.
    pub fn file_count(&self) -> usize {
        self.file_count.load(Ordering::Relaxed)
    }

    /// The folders that are not ignored, as of the last scan.
    pub fn folders(&self) -> Vec<Arc<Path>> {
        let tree = self.tree.lock();
        tree.folders().filter(|folder| !folder.is_ignored()).map(|folder| folder.path.clone()).collect()
    }

    /// The innermost folders that hold nothing, or only what git ignores. Without installed and built ones.
    pub fn bare_folders(&self) -> Vec<Arc<Path>> {
        let tree = self.tree.lock();
        let bare = tree.folders().filter(|it| it.children.is_empty() && it.files.iter().all(|file| file.ignored));
        bare.filter(|folder| !folder.is_closed()).map(|folder| folder.path.clone()).collect()
    }

    /// The links and folders, not ignored, that the last scan could not follow, each with the reason.
    pub fn skipped(&self) -> Vec<(PathBuf, String)> {
        self.tree.lock().folders().flat_map(|folder| folder.skipped.iter().cloned()).collect()
    }
}
