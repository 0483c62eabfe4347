//! Finished commits, and finding the one to undo.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::record::{Record, hash};
use super::retention::{LIMITS, Place};
use super::{CommitError, FileWrite, Journal, Phase, Purpose, disk};
use crate::files::{FileError, read_bytes};

/// What takes a finished commit back.
#[derive(Debug)]
pub struct Reversal {
    pub summary: String,
    pub purpose: Purpose,
    pub writes: Vec<FileWrite>,
    /// This run of dryfit made the edit, and the journal has dropped no later one.
    pub is_fresh: bool,
    pub notes: Vec<String>,
}

impl Journal {
    /// The reversal of the newest edit that no other running dryfit made.
    pub fn last_edit(&self) -> Result<Reversal, CommitError> {
        let mut places = self.places().map_err(|cause| self.error(cause))?;
        let (mut has_gap, mut has_others) = (false, false);
        while let Some(Place { number, is_dropped }) = places.pop() {
            has_gap |= is_dropped;
            if is_dropped {
                continue;
            }
            let record = self.read_record(&self.entry_path(number))?;
            let is_others = self.is_another_running(&record.owner);
            has_others |= is_others;
            if let (Purpose::Edit { summary }, false) = (&record.purpose, is_others) {
                let is_last = places.iter().all(|place| place.is_dropped) && !places.is_empty();
                let notes = [
                    has_gap.then(|| format!("later edits stay, since they are gone from the journal, which {LIMITS}")),
                    is_last.then(|| format!("older edits are gone from the journal, which {LIMITS}")),
                ];
                return Ok(Reversal {
                    summary: summary.clone(),
                    purpose: Purpose::Undo { entry: number },
                    writes: self.reversed(number, summary, &record)?,
                    is_fresh: self.is_of_this_run(&record.owner) && !has_gap,
                    notes: notes.into_iter().flatten().collect(),
                });
            }
        }
        Err(match (has_gap, has_others) {
            (true, _) => CommitError::HistoryGone,
            (false, true) => CommitError::OnlyOthers,
            (false, false) => CommitError::NothingToUndo,
        })
    }

    fn reversed(&self, entry: u64, summary: &str, record: &Record) -> Result<Vec<FileWrite>, CommitError> {
        let moves: HashMap<_, _> = record.files.iter().filter_map(|file| Some((file.origin.as_ref()?, file))).collect();
        let mut writes = Vec::new();
        for file in &record.files {
            let path = self.boundary.resolve(&file.path)?;
            self.boundary.ensure_editable(&path)?;
            let current = match read_bytes(&path) {
                Err(FileError::Missing) => None,
                read => Some(read.map_err(|cause| CommitError::Read { path: path.to_string(), cause })?),
            };
            if hash(current.as_deref()) != file.after {
                let (summary, entry) = (summary.to_owned(), self.entry_path(entry));
                return Err(CommitError::ChangedSince { summary, path: path.to_string(), entry });
            }
            let damaged = |cause| CommitError::Record { path: self.entry_path(entry), cause };
            let original = file.original(current.as_deref()).map_err(damaged)?;
            let was_displaced = file.before.is_some() && (file.after.is_none() || file.origin.is_some());
            writes.push(FileWrite {
                origin: moves.get(&file.path).map(|moved| self.boundary.resolve(&moved.path)).transpose()?,
                restored: was_displaced.then(|| file.protection.clone()),
                ..FileWrite::new(path, current, original)
            });
        }
        Ok(writes)
    }

    /// An undo leaves neither itself nor the edit that it took back.
    pub(super) fn file_away(&self, record: &Record) -> io::Result<()> {
        let written = self.record_in(Phase::Written);
        if let Purpose::Undo { entry } = record.purpose {
            let created = self.read_record(&self.entry_path(entry)).map(|undone| undone.folders).unwrap_or_default();
            disk::remove_empty_folders(&created);
            // One step retires both records. A crash after it leaves an entry that `last_edit` passes over.
            disk::rename(&written, &self.entry_path(entry))?;
            let _ = fs::remove_file(self.entry_path(entry));
            return Ok(());
        }
        // An empty folder would still be a member to Cargo, and a package to Python.
        for gone in record.files.iter().filter(|file| file.after.is_none()) {
            drop(gone.protection.plain_folders().try_for_each(fs::remove_dir));
        }
        let mut places = self.places()?;
        let number = places.last().map_or(1, |last| last.number + 1);
        disk::rename(&written, &self.entry_path(number))?;
        places.push(Place { number, is_dropped: false });
        self.drop_old_entries(&places);
        Ok(())
    }

    pub(super) fn read_record(&self, path: &Path) -> Result<Record, CommitError> {
        let bytes = fs::read(path).map_err(|cause| self.error(cause))?;
        Record::decode(&bytes).map_err(|cause| CommitError::Record { path: path.to_owned(), cause })
    }

    pub(super) fn entry_path(&self, number: u64) -> PathBuf {
        self.path_of(Place { number, is_dropped: false })
    }
}
