//! Reading git's files, and remembering which of them an answer rests on.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Environment;
use crate::files::{Overlays, Stamp, read_bytes};

pub struct Reading<'a> {
    pub(super) environment: &'a Environment,
    overlays: &'a Overlays,
    began: SystemTime,
    pub consulted: Consulted,
}

/// The files that were read, and those that were looked for in vain.
#[derive(Default)]
pub struct Consulted {
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// One of them was too young for its stamp to tell of another write.
    is_unsettled: bool,
}

impl Consulted {
    pub fn may_have_changed(&self) -> bool {
        self.is_unsettled || self.stamps.iter().any(|(path, stamp)| file_stamp(path) != *stamp)
    }
}

impl<'a> Reading<'a> {
    pub fn new(environment: &'a Environment, overlays: &'a Overlays) -> Self {
        Self { environment, overlays, began: SystemTime::now(), consulted: Consulted::default() }
    }

    /// To git these files are bytes, so one that is not UTF-8 still counts.
    pub(super) fn text(&mut self, path: &Path) -> Option<String> {
        if let Some(overlay) = self.overlays.get(path) {
            return overlay.as_ref().map(|source| source.text().to_owned());
        }
        let stamp = file_stamp(path);
        self.consulted.stamps.push((path.to_owned(), stamp));
        self.consulted.is_unsettled |= !stamp?.settled(self.began);
        let bytes = read_bytes(path).ok()?;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
    }

    /// Git follows no link to a `.gitignore`, though it does to its other files.
    pub(super) fn text_unless_linked(&mut self, path: &Path) -> Option<String> {
        self.text(path).filter(|_| self.overlays.contains_key(path) || !path.is_symlink())
    }
}

/// `None` for a folder too: the stamp of `.git` changes with most of git's commands.
fn file_stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().filter(|metadata| metadata.is_file()).as_ref().map(Stamp::of)
}
