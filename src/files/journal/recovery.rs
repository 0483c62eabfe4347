//! Ending a commit, one way or the other. Each step can be cut off and taken again.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::claim::Claims;
use super::record::{Record, RecordError};
use super::{CommitError, Journal, Phase, Purpose, disk};

impl Journal {
    /// Under the journal's lock, a record in any phase can only be that of a commit that was cut off.
    pub(super) fn mend(&self) -> Result<(), CommitError> {
        for phase in Phase::ALL.into_iter().filter(|&phase| self.record_in(phase).exists()) {
            match self.read_record(&self.record_in(phase)) {
                Ok(record) => self.mend_commit(&record, phase)?,
                // No file is touched before the record is whole.
                Err(CommitError::Record { path, cause: RecordError::Damaged }) => {
                    disk::remove(&path).map_err(|cause| self.error(cause))?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn mend_commit(&self, record: &Record, phase: Phase) -> Result<(), CommitError> {
        // Were it dropped now, half of the commit would come back with the folder.
        self.boundary.ensure_standing(self.boundary.root())?;
        if phase == Phase::Written || (phase == Phase::Swapping && self.is_whole(record)?) {
            if phase == Phase::Swapping {
                self.advance(Phase::Swapping, Phase::Written)?;
            }
            self.activity.event("finished a commit that a crash had cut short");
            return self.conclude(record, &mut Claims::default());
        }
        let remarks = self.revert(record, record.files.len(), &mut Claims::default())?;
        self.activity.event("reverted a commit that a crash had cut short");
        remarks.into_iter().for_each(|remark| self.activity.event(remark));
        Ok(())
    }

    fn is_whole(&self, record: &Record) -> Result<bool, CommitError> {
        let mut is_whole = record.purpose != Purpose::Placeholders;
        for slot in record.slots() {
            let settled = if record.swaps() { slot.settle() } else { slot.clear() };
            is_whole &= settled.and_then(|()| slot.is_in()).map_err(self.failed(&slot.file.path))?;
        }
        Ok(is_whole)
    }

    /// Turns a commit whose files are all in place into history.
    pub(super) fn conclude(&self, record: &Record, claims: &mut Claims) -> Result<(), CommitError> {
        self.tidy(record, claims)?;
        self.file_away(record).map_err(|cause| self.error(cause))
    }

    /// Takes back the first `reached` files. What another program has saved stays, and the remarks say so.
    pub(super) fn revert(
        &self,
        record: &Record,
        reached: usize,
        claims: &mut Claims,
    ) -> Result<Vec<String>, CommitError> {
        let mut remarks = Vec::new();
        if self.record_in(Phase::Swapping).exists() {
            for slot in record.slots().take(reached) {
                let name = self.boundary.show(&slot.file.path);
                let mut take_out = || -> io::Result<()> {
                    slot.settle()?;
                    if !slot.take_out()? {
                        remarks.push(format!("{name} stays as another program saved it, maybe on top of the new text"));
                    }
                    if slot.holds_foreign_text()? {
                        let copy = self.rescued(&slot.file.path);
                        disk::copy_privately(&slot.staged, &copy)?;
                        remarks.push(format!("another save of {name} at that moment is kept as {}", copy.display()));
                    }
                    Ok(())
                };
                take_out().map_err(self.failed(&slot.file.path))?;
            }
            self.sync_folders(record)?;
            self.advance(Phase::Swapping, Phase::Preparing)?;
        }
        self.tidy(record, claims)?;
        disk::remove_empty_folders(&record.folders);
        disk::remove(&self.record_in(Phase::Preparing)).map_err(|cause| self.error(cause))?;
        Ok(remarks)
    }

    fn rescued(&self, path: &Path) -> PathBuf {
        self.folder.join(format!("rescued/{:x}", super::nanoseconds())).join(path.file_name().unwrap_or_default())
    }

    fn tidy(&self, record: &Record, claims: &mut Claims) -> Result<(), CommitError> {
        record.slots().try_for_each(|slot| slot.clear().map_err(self.failed(&slot.staged)))?;
        claims.give_up().and_then(|()| record.remove_markers()).map_err(self.failed(super::MARKER.as_ref()))
    }

    pub(super) fn sync_folders(&self, record: &Record) -> Result<(), CommitError> {
        let touched = record.files.iter().map(|file| &file.path).chain(&record.folders);
        let folders: BTreeSet<_> = touched.filter_map(|path| path.parent()).filter(|folder| folder.exists()).collect();
        folders.into_iter().try_for_each(|folder| disk::sync_folder(folder).map_err(self.failed(folder)))
    }
}
