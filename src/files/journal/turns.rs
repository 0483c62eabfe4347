//! Edits of different processes taking turns. No verdict and no write rests on these locks: they spare an edit the
//! conflict, or the second check, that another's commit would cause it.

use std::fs::{File, TryLockError};
use std::path::Path;

use super::claim::{is_named, make_room_for_open_files};
use super::{CommitError, Journal, WRITERS_LOCK, Wait};

/// Held from an edit's first read to its commit.
#[derive(Debug)]
pub struct Turn {
    _locks: Vec<File>,
}

impl Journal {
    /// At these files and these servers, each in an order that all dryfits share. `None` while another has one.
    pub fn turn(
        &self,
        files: &[impl AsRef<Path>],
        servers: &[String],
        wait: Wait,
    ) -> Result<Option<Turn>, CommitError> {
        // A lock on Windows would keep readers out.
        let files = if cfg!(unix) { files } else { &[] };
        make_room_for_open_files(files.len());
        let mut locks = Vec::new();
        for path in files.iter().map(AsRef::as_ref) {
            let Ok(lock) = lock_file(path, wait, &locks) else { return Ok(None) };
            locks.extend(lock);
        }
        for server in servers {
            let Some(lock) = self.lock(&format!("{WRITERS_LOCK}-{server}"), wait)? else { return Ok(None) };
            locks.push(lock);
        }
        Ok(Some(Turn { _locks: locks }))
    }
}

/// `None` for a file that is missing or cannot be locked, and for a second hard link to one that is `held`.
fn lock_file(path: &Path, wait: Wait, held: &[File]) -> Result<Option<File>, TryLockError> {
    loop {
        let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return Ok(None) };
        if file.try_lock().is_err() && held.iter().any(|other| is_named(other, path)) {
            return Ok(None);
        }
        match wait.lock(&file) {
            Err(TryLockError::Error(_)) => return Ok(None),
            locked => locked?,
        }
        // The commit that was waited for may have put another file in its place.
        if is_named(&file, path) {
            return Ok(Some(file));
        }
    }
}
