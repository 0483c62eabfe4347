//! The journal: through it a batch is written whole or not at all, survives a crash, and can be undone.
//!
//! Its folder holds the record of the commit under way, named by its phase; `N.entry` for each finished one and
//! `N.dropped` where some are gone; `lock`, and `lock-SERVER` for each turn; and in `owners` a file that each
//! running dryfit keeps locked.

mod claim;
mod commit;
mod disk;
#[cfg(test)]
mod fuzz;
mod history;
mod intention;
mod links;
mod plan;
mod record;
mod recovery;
mod retention;
mod run;
mod swap;
#[cfg(test)]
mod tests;
mod turns;
mod writers;

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

pub(super) use claim::MARKER;
pub use commit::Placeholders;
pub use intention::{Fate, Intention};
use parking_lot::Mutex;
pub use plan::{FileWrite, ensure_guarded, ensure_writable};
pub use record::Purpose;
use record::RecordError;
pub use run::Run;
use run::{is_held, nanoseconds};
pub use turns::Turn;

use super::{Boundary, FileError, Home, create_private_folder};
use crate::activity::Activity;

const WRITERS_LOCK: &str = "lock";

#[derive(Debug)]
pub struct Journal {
    boundary: Boundary,
    folder: PathBuf,
    home: Home,
    run: Run,
    /// The run, and which of the workspaces that it opened.
    owner: String,
    /// Locked for as long as its client is served, from its first commit on.
    presence: OnceLock<File>,
    /// Whether an entry holds the only copy of something, by its number and time.
    only_copies: Mutex<HashMap<(u64, SystemTime), bool>>,
    activity: Activity,
}

/// How far a commit has come. One rename of its record takes it to the next phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// No file of the user's is changed.
    Preparing,
    Swapping,
    /// The commit stands, and only its own files are left to remove.
    Written,
}

impl Phase {
    const ALL: [Self; 3] = [Self::Preparing, Self::Swapping, Self::Written];
}

#[derive(Clone, Copy, Debug)]
pub enum Wait {
    Never,
    UntilFree,
}

/// The right to write to the workspace, which one process holds at a time.
#[derive(Debug)]
pub struct Writer {
    journal: Arc<Journal>,
    _locks: Vec<File>,
}

#[derive(Debug, thiserror::Error)]
pub enum CommitError {
    #[error("conflict: {0} changed on disk meanwhile, and nothing was written; read it again and resend the edit")]
    Conflict(String),
    #[error("{cause}. But {}", .remarks.join("; and "))]
    Disturbed { cause: Box<CommitError>, remarks: Vec<String> },
    #[error("another dryfit was still writing in {0} at the time limit; nothing was written, so send the call again")]
    Claimed(String),
    #[error(
        "{0} marks a commit of another user's dryfit that was cut off; nothing was written. \
         Have that user start dryfit again, or delete the marker to go on with the files as they are"
    )]
    CutOffElsewhere(String),
    #[error("{0} is read-only for this user, and nothing was written; make it writable first")]
    ReadOnly(String),
    #[error("{0} is another user's, in a sticky folder where only its owner may replace it; nothing was written")]
    Sticky(String),
    #[error(
        "the text of {from} is not moved to {to}, where others could reach it whom the folder {folder} keeps out; \
         nothing was written. Move it to a new folder, or have the user set the file's permissions first"
    )]
    Exposed { from: String, to: String, folder: String },
    #[error("could not write {path}: {cause}; every file is as it was")]
    Write { path: String, cause: io::Error },
    #[error("{path}: {cause}")]
    Read { path: String, cause: FileError },
    #[error("could not use the journal in {}: {cause}; nothing was written. Free that folder, or set DRYFIT_HOME", .folder.display())]
    Journal { folder: PathBuf, cause: io::Error },
    #[error("cannot use the journal record {}: {cause}; remove that file to go on without it", .path.display())]
    Record { path: PathBuf, cause: RecordError },
    #[error("a write failed, and so did taking it back ({}); the next edit or start of dryfit restores the files", .0.reason())]
    Unrestored(Box<CommitError>),
    #[error(
        "cannot undo \"{summary}\": {path} has changed since, and that work would be lost; nothing was written. \
         To leave that edit as it is and undo older ones, the user can delete {}", .entry.display()
    )]
    ChangedSince { summary: String, path: String, entry: PathBuf },
    #[error("nothing to undo: the journal holds no edit here")]
    NothingToUndo,
    #[error("nothing to undo: the journal holds no edit here, but for those of a dryfit that still runs")]
    OnlyOthers,
    #[error("nothing to undo: older edits are gone from the journal, which {}", retention::LIMITS)]
    HistoryGone,
    #[error(transparent)]
    Outside(#[from] super::PathError),
}

impl CommitError {
    /// Without the promise that nothing was written.
    fn reason(&self) -> String {
        match self {
            Self::Write { path, cause } => format!("{path}: {cause}"),
            Self::Journal { folder, cause } => format!("{}: {cause}", folder.display()),
            other => other.to_string(),
        }
    }
}

impl Wait {
    fn lock(self, file: &File) -> Result<(), TryLockError> {
        match self {
            Self::Never => file.try_lock(),
            Self::UntilFree => file.lock().map_err(TryLockError::Error),
        }
    }
}

impl Journal {
    pub fn new(boundary: Boundary, home: &Home, run: Run, activity: Activity) -> Self {
        Self::at(home.journal_of(boundary.root()), boundary, home.clone(), run, activity)
    }

    fn at(folder: PathBuf, boundary: Boundary, home: Home, run: Run, activity: Activity) -> Self {
        let (owner, (presence, only_copies)) = (format!("{run}-{:x}", nanoseconds()), Default::default());
        Self { boundary, folder, home, run, owner, presence, only_copies, activity }
    }

    /// Another workspace's journal, for mending.
    fn beside(&self, folder: PathBuf) -> Self {
        Self::at(folder, self.boundary.clone(), self.home.clone(), self.run.clone(), self.activity.clone())
    }

    /// `None` while another has it. Mends what a crash left.
    pub fn writer(self: &Arc<Self>, wait: Wait) -> Result<Option<Writer>, CommitError> {
        let Some(own) = self.lock(WRITERS_LOCK, wait)? else { return Ok(None) };
        let mut locks = vec![own];
        // A dryfit with another home shares only the root. Where folders cannot be locked (Windows, NFS),
        // the markers still keep their commits apart.
        if let Ok(root) = File::open(self.boundary.root()) {
            match wait.lock(&root) {
                Err(TryLockError::WouldBlock) => return Ok(None),
                _ => locks.push(root),
            }
        }
        self.mend()?;
        Ok(Some(Writer { journal: self.clone(), _locks: locks }))
    }

    /// Finishes or reverts a commit that a crash cut short. Takes no lock where there is none.
    pub fn recover(self: &Arc<Self>) -> Result<(), CommitError> {
        if self.is_cut_off() {
            self.writer(Wait::Never)?;
        }
        Ok(())
    }

    /// Whether this process has begun a commit here.
    pub fn was_used(&self) -> bool {
        self.presence.get().is_some()
    }

    fn is_cut_off(&self) -> bool {
        Phase::ALL.iter().any(|&phase| self.record_in(phase).exists())
    }

    fn lock(&self, name: &str, wait: Wait) -> Result<Option<File>, CommitError> {
        create_private_folder(&self.owners()).map_err(|cause| self.error(cause))?;
        let file = File::create(self.folder.join(name)).map_err(|cause| self.error(cause))?;
        match wait.lock(&file) {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(self.error(cause)),
        }
    }

    fn announce_presence(&self) -> io::Result<()> {
        if self.presence.get().is_none() {
            for owner in fs::read_dir(self.owners())? {
                let path = owner?.path();
                if !is_held(&path) {
                    fs::remove_file(path)?;
                }
            }
            let file = File::create(self.owners().join(&self.owner))?;
            file.lock()?;
            self.presence.get_or_init(|| file);
        }
        Ok(())
    }

    fn is_of_this_run(&self, owner: &str) -> bool {
        Run::of_owner(owner) == self.run
    }

    fn is_another_running(&self, owner: &str) -> bool {
        !self.is_of_this_run(owner)
            && (is_held(&self.owners().join(owner)) || Run::of_owner(owner).is_attended(&self.home))
    }

    fn record_in(&self, phase: Phase) -> PathBuf {
        self.folder.join(match phase {
            Phase::Preparing => "preparing",
            Phase::Swapping => "pending",
            Phase::Written => "written",
        })
    }

    fn advance(&self, from: Phase, to: Phase) -> Result<(), CommitError> {
        disk::rename(&self.record_in(from), &self.record_in(to)).map_err(|cause| self.error(cause))
    }

    fn owners(&self) -> PathBuf {
        self.folder.join("owners")
    }

    fn error(&self, cause: io::Error) -> CommitError {
        CommitError::Journal { folder: self.folder.clone(), cause }
    }

    fn failed<'a>(&'a self, path: &'a Path) -> impl FnOnce(io::Error) -> CommitError + 'a {
        move |cause| CommitError::Write { path: self.boundary.show(path), cause }
    }
}
