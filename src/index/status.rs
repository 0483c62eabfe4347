//! What the index holds, and what it lacks.

use std::path::PathBuf;

use super::Index;
use super::plan::{Plan, is_source};
use super::store::{Reader, Totals};
use crate::files::Change;

#[derive(Debug, Default)]
pub struct Status {
    pub path: PathBuf,
    /// False where there is no database, or none that can be read.
    pub is_built: bool,
    pub totals: Totals,
    pub stale_files: usize,
    /// The same by name, but for those that git has come to ignore.
    pub stale: Vec<(PathBuf, Change)>,
    /// Files, links and folders, each with the reason.
    pub skipped: Vec<(PathBuf, String)>,
}

impl Index {
    /// Compares the index with the last scan, and changes nothing.
    pub fn status(&self) -> Status {
        let read = |reader: Reader| -> rusqlite::Result<Status> {
            let (totals, stale, skipped) = (reader.totals()?, self.stale_files(&reader)?, reader.skipped()?);
            Ok(Status { is_built: true, totals, stale, skipped, ..Status::default() })
        };
        let files = self.inventory.files();
        let mut status = self.store.read().ok().and_then(|reader| read(reader).ok()).unwrap_or_else(|| Status {
            stale: Plan::new(&files, Default::default(), &self.boundary).stale_files(),
            ..Status::default()
        });
        status.stale_files = status.stale.len();
        status.stale.retain(|(path, _)| !self.inventory.ignores(path));
        status.skipped.retain(|(path, _)| !self.inventory.ignores(path));
        let unnameable = files.iter().filter(|file| file.path.to_str().is_none() && is_source(file, &self.boundary));
        status.skipped.extend(unnameable.map(|file| (file.path.to_path_buf(), "its name is not Unicode".to_owned())));
        status.skipped.extend(self.inventory.skipped());
        status.skipped.sort();
        Status { path: self.store.path().to_owned(), ..status }
    }

    pub(super) fn stale_files(&self, reader: &Reader) -> rusqlite::Result<Vec<(PathBuf, Change)>> {
        if self.agrees(reader) {
            return Ok(Vec::new());
        }
        Ok(self.plan(reader)?.stale_files())
    }
}
