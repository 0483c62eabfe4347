//! Telling one run of dryfit from all others, and whether it goes on.

use std::fmt;
use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::files::{Home, create_private_folder};

/// The life of one front, whichever processes write for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run(String);

impl Run {
    pub fn begin() -> Self {
        Self(format!("{}-{:x}", std::process::id(), nanoseconds()))
    }

    pub(super) fn of_owner(owner: &str) -> Self {
        Self(owner.rsplit_once('-').map_or(owner, |(run, _)| run).to_owned())
    }

    /// While the file lives, no other run takes this one's edits back, though the process that wrote them be gone.
    pub fn attend(&self, home: &Home) -> io::Result<NamedTempFile> {
        let folder = home.runs();
        create_private_folder(&folder)?;
        let turn = File::create(folder.join("lock"))?;
        turn.lock()?;
        for ended in folder.read_dir()?.flatten().map(|entry| entry.path()).filter(|path| !is_held(path)) {
            drop(std::fs::remove_file(ended));
        }
        let file = tempfile::Builder::new().prefix(&self.0).rand_bytes(0).tempfile_in(folder)?;
        file.as_file().lock().map(|()| file)
    }

    pub(super) fn is_attended(&self, home: &Home) -> bool {
        is_held(&home.runs().join(&self.0))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub(super) fn nanoseconds() -> u128 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos()
}

pub(super) fn is_held(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}
