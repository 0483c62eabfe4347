//! Putting one file in its place, or back, without destroying what another program saved there.
//!
//! Nothing is overwritten: the file and a staged one beside it change places, and what came out is compared.

use std::io;
use std::path::{Path, PathBuf};

use super::disk::{self, stands};
use super::record::{FileRecord, Record, hash};
use super::writers::Hold;
use crate::files::{FileError, read_bytes};

/// The hash of what stands at a path. `None` for nothing.
type Content = Option<String>;

/// One file of a commit. Its other names follow from the record, so that recovery finds them.
pub(super) struct Slot<'a> {
    pub file: &'a FileRecord,
    /// Holds the new text before the swap, and the old one after it.
    pub staged: PathBuf,
    aside: PathBuf,
    /// For a file that must not be taken for a whole one.
    pub unfinished: PathBuf,
}

impl Record {
    pub(super) fn slots(&self) -> impl Iterator<Item = Slot<'_>> {
        self.files.iter().enumerate().map(|(index, file)| {
            let [staged, aside, unfinished] = ["tmp", "old", "part"]
                .map(|ending| file.path.with_file_name(format!(".dryfit-{}-{index}.{ending}", self.owner)));
            Slot { file, staged, aside, unfinished }
        })
    }
}

impl Slot<'_> {
    /// False where another program got there first.
    pub fn put_in(&self) -> io::Result<bool> {
        self.swap(&self.file.before)
    }

    /// Whether the file that came out is still the expected one. A program may have been about to open it.
    pub fn lost_nothing(&self) -> io::Result<bool> {
        let _no_writers = Hold::take(&self.staged)?;
        Ok(content(&self.staged)? == self.file.before)
    }

    /// Whether the swap was made, and met nobody's save.
    pub fn is_in(&self) -> io::Result<bool> {
        let came_out = content(&self.staged)?;
        Ok(content(&self.file.path)? == self.file.after && (came_out.is_none() || came_out == self.file.before))
    }

    /// Swaps back, unless another program has saved the file since. False where the file may so hold the new text.
    pub fn take_out(&self) -> io::Result<bool> {
        let FileRecord { path, before, after, .. } = self.file;
        let (staged, present) = (content(&self.staged)?, content(path)?);
        if (staged.is_some() && staged == *after) || present == *before && staged.is_none() {
            return Ok(true);
        }
        if present != *after {
            return Ok(present == *before || after.is_none());
        }
        if staged.is_none() && before.is_some() {
            self.stage_original()?;
        }
        self.swap(after)
    }

    /// Text of another program that was displaced, and could not be put back.
    pub fn holds_foreign_text(&self) -> io::Result<bool> {
        Ok(content(&self.staged)?.is_some_and(|held| ![&self.file.before, &self.file.after].contains(&&Some(held))))
    }

    /// Ends an exchange in several steps that was cut off, whichever way is left.
    pub fn settle(&self) -> io::Result<()> {
        disk::remove(&self.unfinished)?;
        if stands(&self.aside) && !stands(&self.staged) {
            disk::rename(&self.aside, &self.staged)
        } else {
            disk::remove(&self.aside)
        }
    }

    pub fn clear(&self) -> io::Result<()> {
        [&self.unfinished, &self.aside, &self.staged].into_iter().try_for_each(|path| disk::remove(path))
    }

    /// Puts what is staged, or nothing, in the place of `expected`.
    fn swap(&self, expected: &Content) -> io::Result<bool> {
        let (target, puts) = (&self.file.path, stands(&self.staged));
        let hold = Hold::take(target)?;
        if content(target)? != *expected || !self.trade(puts, expected.is_some())? {
            return Ok(false);
        }
        let is_expected = content(&self.staged)? == *expected && !hold.is_contested();
        if !is_expected {
            self.return_what_came_out(puts)?;
        }
        Ok(is_expected)
    }

    /// Of two saves, the later one keeps the file's name.
    fn return_what_came_out(&self, was_replaced: bool) -> io::Result<()> {
        let is_ours = |found: Content| [&self.file.before, &self.file.after].contains(&&found);
        if self.trade(true, was_replaced)? && was_replaced && !is_ours(content(&self.staged)?) {
            self.trade(true, true)?;
        }
        Ok(())
    }

    /// False where a file has come or gone meanwhile.
    fn trade(&self, puts: bool, takes: bool) -> io::Result<bool> {
        let traded = match (puts, takes) {
            (true, true) => disk::exchange(&self.staged, &self.file.path, &self.aside),
            (true, false) => disk::rename_to_free_name(&self.staged, &self.file.path),
            (false, _) => disk::rename(&self.file.path, &self.staged),
        };
        match traded {
            Err(error) if matches!(error.kind(), io::ErrorKind::AlreadyExists | io::ErrorKind::NotFound) => Ok(false),
            traded => traded.map(|()| true),
        }
    }

    /// From the record, where the file that came out is gone.
    fn stage_original(&self) -> io::Result<()> {
        let present = read_bytes(&self.file.path).ok();
        let original = self.file.original(present.as_deref()).map_err(io::Error::other)?.unwrap_or_default();
        disk::write_new(&self.unfinished, &original, &self.file.access_to_restore()?, true)?;
        disk::rename(&self.unfinished, &self.staged)
    }
}

pub(super) fn content(path: &Path) -> io::Result<Content> {
    match read_bytes(path) {
        Ok(bytes) if !path.is_symlink() => Ok(hash(Some(&bytes))),
        Err(FileError::Missing) if !stands(path) => Ok(None),
        Err(FileError::Io(error)) if error.kind() != io::ErrorKind::PermissionDenied => Err(error),
        _ => Ok(Some("nothing that dryfit writes".to_owned())),
    }
}
