//! The files that a step's glob or folder stands for.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::{Boundary, Draft, DraftError, Inventory, PathError, WorkspacePath};

const MARKS: [char; 4] = ['*', '?', '[', '{'];
/// Each passes through memory and the journal.
const MAX_FOLDER_FILES: usize = 5_000;
const MAX_FOLDER_BYTES: u64 = 256 << 20;

pub struct Glob {
    /// The folder that stands before its first mark.
    base: WorkspacePath,
    below: GlobMatcher,
}

impl Glob {
    /// `None` for a plain path, and for the name of a file that exists, such as `[id].tsx`.
    pub fn new(boundary: &Boundary, given: &str) -> Result<Option<Self>, DraftError> {
        let Some(mark) = given.find(MARKS).filter(|_| !boundary.root().join(given).exists()) else { return Ok(None) };
        let (base, below) = given.split_at(given[..mark].rfind(std::path::is_separator).map_or(0, |at| at + 1));
        let below = GlobBuilder::new(below).literal_separator(true).build()?.compile_matcher();
        Ok(Some(Self { base: boundary.named(if base.is_empty() { "." } else { base })?, below }))
    }

    pub fn matches(&self, path: &Path) -> bool {
        path.strip_prefix(&self.base).is_ok_and(|below| self.below.is_match(below))
    }

    /// Those on disk that are wanted. As in a search, none is installed, ignored by git or of another worktree.
    pub fn files(&self, inventory: &Inventory, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        inventory.scan();
        let (own, mut folders) = (inventory.worktree_of(&self.base), inventory.folders());
        folders.retain(|it| it.starts_with(&self.base) && inventory.enters(it) && inventory.worktree_of(it) == own);
        let entries = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_file())).map(|entry| entry.path());
        files.filter(|file| self.matches(file) && !inventory.ignores(file) && is_wanted(file)).collect()
    }
}

impl Draft {
    /// Every file below a folder, as the steps so far leave it.
    pub fn files_below(&self, boundary: &Boundary, folder: &WorkspacePath) -> Result<Vec<WorkspacePath>, DraftError> {
        let created = self.candidates().map(|(path, _)| path).filter(|path| path.starts_with(folder) && !path.exists());
        let (mut files, mut bytes) = (Vec::from_iter(created.cloned()), 0);
        let mut pending = Vec::from_iter(folder.is_dir().then(|| folder.to_path_buf()));
        while let Some(inner) = pending.pop() {
            let unreachable = |cause| PathError::Unreachable { path: inner.clone(), cause };
            for entry in inner.read_dir().map_err(unreachable)? {
                let entry = entry.map_err(unreachable)?;
                let facts = entry.metadata().map_err(unreachable)?;
                if facts.is_symlink() {
                    return Err(DraftError::HoldsLink(boundary.show(&entry.path())));
                } else if facts.is_dir() {
                    pending.push(entry.path());
                    continue;
                }
                bytes += facts.len();
                files.extend(Some(boundary.resolve(entry.path())?).filter(|file| self.has_file(file)));
                if files.len() > MAX_FOLDER_FILES || bytes > MAX_FOLDER_BYTES {
                    return Err(DraftError::LargeFolder(folder.clone(), MAX_FOLDER_FILES, MAX_FOLDER_BYTES >> 20));
                }
            }
        }
        files.sort();
        Ok(files)
    }
}
