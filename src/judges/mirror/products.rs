//! What judges have built in a mirror's tree.
//!
//! An incremental build notices a changed source. It need not notice that a file or a rule is gone, and then passes on
//! what it built before.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::copying::Content;
use super::{Mirror, unwritable};
use crate::error::Error;
use crate::files::Stamp;

/// It stands beside the tree while what judges built there may rest on a file or a rule that is gone.
const UNSWEPT: &str = "unswept";
/// The same file, once that has been removed.
const SWEPT: &str = "swept";

impl Mirror {
    /// It moves on whenever the tree loses what judges built in it.
    pub fn last_sweep(&self) -> Option<Stamp> {
        Stamp::at(&self.folder.join(SWEPT))
    }

    /// For one run, removes what has been built in the copy of a folder, also what the user built.
    pub fn discard_built(&self, folder: &Path) -> Result<(), Error> {
        let is_built = |copy: &PathBuf| self.manifest.get(&self.original_of(copy)).is_none_or(|copy| copy.may_be_built);
        let copies = Some(self.copy_of(folder)).filter(|copy| copy.starts_with(&self.tree) && !copy.is_symlink());
        let built = copies.iter().flat_map(|copy| files_in(copy)).filter(is_built);
        built.into_iter().try_for_each(|copy| self.copier.remove(&copy)).map_err(unwritable)
    }

    /// Leaves the tree as a new mirror would have it, if that is due.
    pub(super) fn sweep(&mut self) -> io::Result<()> {
        if !self.folder.join(UNSWEPT).exists() {
            return Ok(());
        }
        let mut rebuilt = Vec::new();
        for copy in files_in(&self.tree) {
            let path = self.original_of(&copy);
            match self.manifest.placed(&path) {
                Some((place, known)) if self.copier.stamp(place) == Some(known.stamp) => continue,
                Some((_, known)) => {
                    rebuilt.push((path.as_path().into(), Content::File { stamp: known.original, is_ignored: true }))
                }
                None => {}
            }
            self.copier.remove(&copy)?;
        }
        self.write(rebuilt, true)?;
        self.follow_folders(&[])?;
        fs::rename(self.folder.join(UNSWEPT), self.folder.join(SWEPT))
    }

    pub(super) fn call_for_sweep(&self) -> io::Result<()> {
        File::create(self.folder.join(UNSWEPT)).map(drop)
    }
}

/// The files and links below a folder. A tool's cache, such as Cargo's `target`, is left to that tool.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_cache = |entry: &ignore::DirEntry| is_folder(entry) && entry.path().join("CACHEDIR.TAG").exists();
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).filter_entry(move |it| !is_cache(it)).build();
    walk.flatten().filter(|entry| !is_folder(entry)).map(ignore::DirEntry::into_path).collect()
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
