//! The files that may differ from a session's rows, and what they hold now.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::session::Session;
use super::store::{Row, Text, UNKNOWN, hash};
use crate::error::Error;
use crate::files::{FileError, Stamp, read_bytes};

/// Where git ignores more code than this, that is a build's or an installer's, and is not read.
const MAX_IGNORED_FILES: usize = 2_000;

pub struct Suspect {
    pub path: PathBuf,
    pub row: Option<Row>,
    pub is_ignored: bool,
    pub is_named: bool,
    is_worth_reading: bool,
}

/// A file as it is now.
pub struct Sample {
    pub stamp: Option<Stamp>,
    is_settled: bool,
    /// `None` where it was not read, and `Some(None)` for no file.
    content: Option<Option<Vec<u8>>>,
}

impl Session<'_> {
    /// In the order of paths, as of the last scan.
    pub fn suspects(&self, named: &[PathBuf]) -> Result<Vec<Suspect>, Error> {
        let inventory = &self.workspace.search.inventory;
        let mut paths = BTreeSet::from_iter(named.iter().cloned());
        if let Some(known) = self.memory.generation.filter(|known| inventory.remembers(*known)) {
            paths.extend(inventory.changes_since(known).into_iter().map(|(path, _)| path));
            paths.extend(
                self.store
                    .altered()?
                    .into_iter()
                    .filter(|(path, row)| is_outdated(row, Stamp::at(path)))
                    .map(|it| it.0),
            );
        } else {
            let mut rows = self.store.all()?;
            let entries = inventory.files().into_iter();
            let changed =
                entries.filter(|it| rows.remove(&*it.path).is_none_or(|row| is_outdated(&row, Some(it.stamp))));
            paths.extend(changed.map(|entry| entry.path.to_path_buf()));
            paths.extend(rows.into_iter().filter(|(path, row)| is_outdated(row, Stamp::at(path))).map(|it| it.0));
        }
        let mut suspects = Vec::new();
        for path in paths.into_iter().filter(|path| path.to_str().is_some() && !path.is_symlink()) {
            let (row, is_ignored) = (self.store.row(&path)?, inventory.ignores(&path));
            let is_named = named.contains(&path);
            if row.is_some() || is_named || self.is_noted(&path, is_ignored) {
                suspects.push(Suspect { path, row, is_ignored, is_named, is_worth_reading: is_named || !is_ignored });
            }
        }
        if suspects.iter().filter(|suspect| suspect.is_ignored).count() <= MAX_IGNORED_FILES {
            suspects.iter_mut().for_each(|suspect| suspect.is_worth_reading = true);
        }
        Ok(suspects)
    }

    /// Whether such a file has a row from the start. A git worktree inside the root is a workspace of its own.
    pub fn is_noted(&self, path: &Path, is_ignored: bool) -> bool {
        let inventory = &self.workspace.search.inventory;
        self.workspace.is_checked(path, is_ignored)
            && inventory.lists(path)
            && inventory.worktree_of(path).is_none_or(|top| top == self.workspace.boundary.root())
    }
}

impl Suspect {
    pub fn sample(&self, max_bytes: u64) -> Sample {
        let (now, stamp) = (SystemTime::now(), Stamp::at(&self.path));
        let is_read = stamp.is_none_or(|stamp| self.is_worth_reading && stamp.size <= max_bytes);
        let content = match is_read.then(|| read_bytes(&self.path)) {
            Some(Err(FileError::Missing | FileError::NotAFile)) => Some(None),
            read => read.and_then(Result::ok).map(Some),
        };
        Sample { stamp, is_settled: stamp.is_some_and(|stamp| stamp.settled(now)), content }
    }
}

impl Sample {
    pub fn content(&self) -> Option<&[u8]> {
        self.content.as_ref()?.as_deref()
    }

    /// The row of a file that held `old` before.
    pub fn row(&self, old: &Row) -> Row {
        let seen: Text = self.content.as_ref().map_or(UNKNOWN, |content| hash(content.as_deref()));
        Row { stamp: self.stamp.filter(|_| self.is_settled).map(spelt), seen, ..old.clone() }
    }
}

fn is_outdated(row: &Row, stamp: Option<Stamp>) -> bool {
    stamp.map_or(row.seen.is_some(), |stamp| row.stamp != Some(spelt(stamp)))
}

fn spelt(Stamp { modified, changed, size, inode }: Stamp) -> String {
    format!("{modified:x} {changed:x} {size:x} {inode:x}")
}
