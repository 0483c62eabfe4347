//! The files of one worktree as a toolchain would find them: a snapshot, perhaps with a draft over it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{FileError, Generation, Overlays, Snapshot, read_source};
use crate::text::Source;

#[derive(Clone, Copy)]
pub struct Texts<'a> {
    pub snapshot: &'a Snapshot,
    pub overlays: &'a Overlays,
    /// `None` for all that lies in no linked worktree.
    pub worktree: Option<&'a Path>,
}

/// What was read out of each file, kept until the file is written.
pub struct PerFile<T>(Mutex<HashMap<Arc<Path>, Dated<T>>>);

type Dated<T> = (Generation, Arc<T>);

impl<T> Default for PerFile<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl Texts<'_> {
    pub fn source(&self, path: &Path) -> Result<Source, FileError> {
        self.overlays.get(path).map_or_else(|| read_source(path), |text| text.clone().ok_or(FileError::Missing))
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.overlays.get(path).map_or_else(|| path.is_file(), Option::is_some)
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.snapshot.listing().worktree_of(path) == self.worktree
    }

    pub fn is_ignored(&self, path: &Path) -> bool {
        self.snapshot.listing().files.get(path).is_some_and(|entry| entry.ignored)
    }

    /// In the order of paths.
    pub fn files(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<Arc<Path>> {
        let on_disk = self.snapshot.listing().files.keys().filter(|path| is_wanted(path));
        let untouched = on_disk.filter(|path| !self.overlays.contains_key(&***path)).cloned();
        let drafted = self.overlays.iter().filter(|(path, text)| text.is_some() && is_wanted(path));
        let all = untouched.chain(drafted.map(|(path, _)| Arc::from(path.as_path())));
        let mut files: Vec<_> = all.filter(|path| self.holds(path)).collect();
        files.sort_unstable();
        files
    }

    /// Each of `files` under its own path, and under every other that a symbolic link gives it.
    pub fn with_aliases(&self, files: &[Arc<Path>]) -> Vec<(PathBuf, Arc<Path>)> {
        let links = self.snapshot.links();
        let names = |file: &Arc<Path>| {
            let names = std::iter::once(file.to_path_buf()).chain(aliases(&links, file));
            names.map(|name| (name, file.clone())).collect::<Vec<_>>()
        };
        files.iter().flat_map(names).collect()
    }

    /// `None` for a file that cannot be read.
    pub fn derive<T>(&self, known: &PerFile<T>, path: &Path, make: impl FnOnce(&Source) -> T) -> Option<Arc<T>> {
        let entry = self.snapshot.listing().files.get(path).filter(|_| !self.overlays.contains_key(path));
        if let Some(entry) = entry
            && let Some((_, value)) = known.0.lock().get(path).filter(|(written, _)| *written == entry.written)
        {
            return Some(value.clone());
        }
        let value = Arc::new(make(&self.source(path).ok()?));
        known.0.lock().extend(entry.map(|entry| (entry.path.clone(), (entry.written, value.clone()))));
        Some(value)
    }
}

/// The other paths of a file, given each link with the real path that it leads to.
pub fn aliases<'a>(links: &'a [(PathBuf, PathBuf)], file: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
    links.iter().filter_map(move |(link, real)| Some(link.iter().chain(file.strip_prefix(real).ok()?).collect()))
}
