//! Writing many files or none: record, claim, stage, swap, compare.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::claim::Claims;
use super::plan::{FileWrite, Plan};
use super::record::Record;
use super::swap::{Slot, content};
use super::{CommitError, Journal, Phase, Purpose, Writer, disk, links};
use crate::files::WorkspacePath;
use crate::files::access::{Access, Owner};

/// Empty files that go away when this is dropped, or after a crash.
#[derive(Debug)]
pub struct Placeholders<'a>(Commit<'a>);

#[derive(Debug)]
struct Commit<'a> {
    journal: &'a Journal,
    record: Record,
    claims: Claims,
    /// How many of the files a swap was tried on.
    reached: usize,
    notes: Vec<String>,
}

impl Writer {
    /// Waits for other workspaces' commits until `deadline`. Gives what the caller should know.
    pub fn commit(
        &self,
        writes: &[FileWrite],
        purpose: Purpose,
        deadline: Instant,
    ) -> Result<Vec<String>, CommitError> {
        let mut commit = self.write(writes, purpose, deadline)?;
        if let Err(error) = self.journal.advance(Phase::Swapping, Phase::Written) {
            return Err(commit.fail(error));
        }
        if let Err(error) = self.journal.conclude(&commit.record, &mut commit.claims) {
            commit
                .notes
                .push(format!("the next edit or start of dryfit has to tidy up after this one: {}", error.reason()));
        }
        Ok(commit.notes)
    }

    pub fn place_empty_files(
        &self,
        paths: &[WorkspacePath],
        deadline: Instant,
    ) -> Result<Placeholders<'_>, CommitError> {
        let writes: Vec<_> = paths.iter().map(|path| FileWrite::new(path.clone(), None, Some(Vec::new()))).collect();
        self.write(&writes, Purpose::Placeholders, deadline).map(Placeholders)
    }

    /// Mends a commit of another workspace that was cut off beside this file, so that no edit builds on half of it.
    pub fn mend_around(&self, path: &Path) -> Result<(), CommitError> {
        self.journal.clear_marker(&path.with_file_name(super::MARKER)).map(drop)
    }

    fn write(&self, writes: &[FileWrite], purpose: Purpose, deadline: Instant) -> Result<Commit<'_>, CommitError> {
        let journal = &*self.journal;
        // A record that could not be taken back earlier must not be overwritten.
        journal.mend()?;
        let Plan { files, accesses, folders } = journal.plan(writes)?;
        let record = Record::new(journal.owner.clone(), purpose, folders.keys().cloned().collect(), files);
        let notes = links::left_behind(&journal.boundary, &record);
        let mut commit = Commit { journal, record, claims: Claims::default(), reached: 0, notes };
        let prepared = commit.begin(&folders, deadline).and_then(|()| commit.stage(writes, &accesses));
        match prepared.and_then(|()| commit.compare(writes)).and_then(|()| commit.swap()) {
            Ok(()) => Ok(commit),
            Err(error) => Err(commit.fail(error)),
        }
    }
}

impl Commit<'_> {
    /// One swap is atomic by itself, so its record need not reach the disk first, unless it holds the only copy.
    fn needs_durable_record(&self) -> bool {
        self.record.files.len() > 1 || self.record.holds_only_copy()
    }

    fn begin(&mut self, folders: &BTreeMap<PathBuf, Option<Access>>, deadline: Instant) -> Result<(), CommitError> {
        let journal = self.journal;
        let write_record = || -> io::Result<Owner> {
            journal.announce_presence()?;
            let (path, bytes) = (journal.record_in(Phase::Preparing), self.record.encode()?);
            disk::write_new(&path, &bytes, &Access::private(), self.needs_durable_record())
        };
        write_record().map_err(|cause| journal.error(cause))?;
        for (folder, access) in folders {
            disk::create_folder(folder, access.as_ref()).map_err(journal.failed(folder))?;
        }
        journal.claim(&self.record, &mut self.claims, deadline)
    }

    fn stage(&mut self, writes: &[FileWrite], accesses: &[Access]) -> Result<(), CommitError> {
        let mut taken_over = Vec::new();
        for ((slot, write), access) in self.record.slots().zip(writes).zip(accesses) {
            let owner = match &write.after {
                Some(content) => disk::write_new(&slot.staged, content, access, true),
                // What `undo` could not give its access again is not deleted.
                None => disk::write_new(&slot.unfinished, b"", access, false).map(|_| Owner::Kept),
            };
            if owner.map_err(self.journal.failed(&write.path))? == Owner::Lost {
                taken_over.push(write.path.to_string());
            }
        }
        if !taken_over.is_empty() {
            self.notes.push(format!(
                "this user is now the owner of {}, since only an administrator can give a file to another; \
                 the group and all rights are kept",
                taken_over.join(", ")
            ));
        }
        Ok(())
    }

    /// Most conflicts show here, before any file is touched.
    fn compare(&self, writes: &[FileWrite]) -> Result<(), CommitError> {
        for (file, write) in self.record.files.iter().zip(writes) {
            // A folder on the way may have become a link since the path was admitted.
            let is_same = self.journal.boundary.resolve(&write.path)? == write.path
                && content(&file.path).map_err(self.journal.failed(&file.path))? == file.before
                && (file.before.is_none() || Access::of(&file.path).is_ok_and(|now| now == file.protection.file));
            if !is_same {
                return Err(CommitError::Conflict(write.path.to_string()));
            }
        }
        Ok(())
    }

    fn swap(&mut self) -> Result<(), CommitError> {
        let journal = self.journal;
        let ensure = |slot: &Slot, is_undisturbed: io::Result<bool>| match is_undisturbed {
            Ok(true) => Ok(()),
            Ok(false) => Err(CommitError::Conflict(journal.boundary.show(&slot.file.path))),
            Err(cause) => Err(journal.failed(&slot.file.path)(cause)),
        };
        journal.advance(Phase::Preparing, Phase::Swapping)?;
        if self.needs_durable_record() {
            disk::sync_folder(&journal.folder).map_err(|cause| journal.error(cause))?;
        }
        for slot in self.record.slots() {
            let swapped = slot.put_in();
            // A file that someone else has deleted must not be taken for one that this commit deleted.
            self.reached += usize::from(slot.file.after.is_some() || disk::stands(&slot.staged));
            ensure(&slot, swapped)?;
        }
        journal.sync_folders(&self.record)?;
        self.record.slots().try_for_each(|slot| ensure(&slot, slot.lost_nothing()))
    }

    fn revert(&mut self) -> Result<Vec<String>, CommitError> {
        self.journal.revert(&self.record, self.reached, &mut self.claims)
    }

    fn fail(mut self, error: CommitError) -> CommitError {
        match self.revert() {
            Ok(remarks) if remarks.is_empty() => error,
            Ok(remarks) => CommitError::Disturbed { cause: Box::new(error), remarks },
            Err(second) => CommitError::Unrestored(Box::new(second)),
        }
    }
}

impl Drop for Placeholders<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.0.revert() {
            self.0.journal.activity.event(format!("a placeholder stays until the next edit: {error}"));
        }
    }
}
