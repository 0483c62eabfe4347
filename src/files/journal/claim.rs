//! Keeping dryfits of different workspaces, homes and users from one another's files.
//!
//! A commit keeps a locked marker in each folder that it writes to. One that stands unlocked is the trace of a commit
//! that was cut off, and leads to the journal that can finish or revert it.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::record::Record;
use super::{CommitError, Journal, Phase, WRITERS_LOCK, Wait, disk};
use crate::files::access::is_as_private;
use crate::files::canonical;
use crate::files::checkout::top_of;

pub(in crate::files) const MARKER: &str = ".dryfit-commit";

#[derive(Serialize, Deserialize)]
struct Claimant {
    owner: String,
    journal: PathBuf,
}

/// The markers that this process holds.
#[derive(Debug, Default)]
pub(super) struct Claims(Vec<(PathBuf, File)>);

impl Claims {
    pub fn give_up(&mut self) -> io::Result<()> {
        self.0.drain(..).try_for_each(|(path, _locked)| disk::remove(&path))
    }
}

impl Record {
    /// In an order that all dryfits share, so that no two wait for each other.
    fn markers(&self) -> BTreeSet<PathBuf> {
        self.files.iter().map(|file| file.path.with_file_name(MARKER)).collect()
    }

    /// Those that a process left which no longer holds them.
    pub(super) fn remove_markers(&self) -> io::Result<()> {
        for marker in self.markers().iter().filter_map(|path| Abandoned::at(path).ok()?) {
            if marker.claimant.as_ref().is_none_or(|claimant| claimant.owner == self.owner) {
                marker.remove()?;
            }
        }
        Ok(())
    }
}

impl Journal {
    pub(super) fn claim(&self, record: &Record, claims: &mut Claims, deadline: Instant) -> Result<(), CommitError> {
        let (markers, claimant) =
            (record.markers(), Claimant { owner: self.owner.clone(), journal: self.folder.clone() });
        let claimant = serde_json::to_vec(&claimant).map_err(|cause| self.error(cause.into()))?;
        make_room_for_open_files(markers.len());
        for path in markers {
            let folder = path.parent().unwrap_or(&path).to_owned();
            let file = loop {
                if let Some(file) = create_locked(&path).map_err(self.failed(&folder))? {
                    break file;
                }
                if !self.clear_marker(&path)? {
                    if Instant::now() > deadline {
                        return Err(CommitError::Claimed(self.boundary.show(&folder)));
                    }
                    std::thread::sleep(disk::PAUSE);
                }
            };
            let filled = disk::fill(&file, &claimant);
            claims.0.push((path, file));
            filled.map_err(self.failed(&folder))?;
        }
        Ok(())
    }

    /// Mends the commit that left this marker. False while a dryfit that runs is at work on it.
    pub(super) fn clear_marker(&self, path: &Path) -> Result<bool, CommitError> {
        let Some(marker) = Abandoned::at(path).map_err(self.failed(path))? else { return Ok(!disk::stands(path)) };
        let Some(theirs) = self.journal_behind(&marker)? else {
            return marker.remove().map(|()| true).map_err(self.failed(path));
        };
        drop(marker);
        let Some(_locked) = theirs.lock(WRITERS_LOCK, Wait::Never)? else { return Ok(false) };
        theirs.mend().map(|()| true)
    }

    /// The other journal that still has to mend this marker's folder.
    fn journal_behind(&self, marker: &Abandoned) -> Result<Option<Journal>, CommitError> {
        let Some(claimant) = marker.claimant.as_ref().filter(|it| it.journal != self.folder) else { return Ok(None) };
        let folder = match canonical(&claimant.journal).and_then(|folder| folder.read_dir().map(|_| folder)) {
            Ok(folder) => folder,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Err(self.of_another_user(marker)),
            Err(_) => return Ok(None),
        };
        // A cloned repository could bring a marker and a journal of its own making.
        if (self.boundary.could_supply(&folder) || top_of(&folder).is_some()) && !self.boundary.is_own(&folder) {
            return Ok(None);
        }
        let theirs = self.beside(folder);
        let is_behind = |record: Record| record.owner == claimant.owner && record.markers().contains(&marker.path);
        if !Phase::ALL.iter().any(|&phase| theirs.read_record(&theirs.record_in(phase)).is_ok_and(is_behind)) {
            return Ok(None);
        }
        if is_as_private(&theirs.folder, &self.folder) { Ok(Some(theirs)) } else { Err(self.of_another_user(marker)) }
    }

    fn of_another_user(&self, marker: &Abandoned) -> CommitError {
        CommitError::CutOffElsewhere(self.boundary.show(&marker.path))
    }
}

/// `None` where the marker is another's.
fn create_locked(path: &Path) -> io::Result<Option<File>> {
    let file = match disk::create_marker(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(None),
        created => created?,
    };
    // Until it is locked, another dryfit may take it for abandoned.
    Ok((try_lock(&file) && is_named(&file, path)).then_some(file))
}

/// Where the file system has no locks, the journal's own lock tells whether a commit is under way.
fn try_lock(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

pub(super) fn is_named(file: &File, path: &Path) -> bool {
    let handles =
        file.try_clone().and_then(same_file::Handle::from_file).ok().zip(same_file::Handle::from_path(path).ok());
    handles.is_some_and(|(held, named)| held == named)
}

/// A marker that nobody else holds.
struct Abandoned {
    path: PathBuf,
    locked: File,
    claimant: Option<Claimant>,
}

impl Abandoned {
    fn at(path: &Path) -> io::Result<Option<Self>> {
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("dryfit needs this name for itself, so rename what has it"));
        }
        // NFS locks only what is open for writing.
        let opened = File::options().read(true).write(true).open(path).or_else(|_| File::open(path));
        let Some(locked) = opened.ok().filter(|file| try_lock(file) && is_named(file, path)) else { return Ok(None) };
        let claimant = serde_json::from_reader(io::BufReader::new((&locked).take(1 << 16))).ok();
        Ok(Some(Self { path: path.to_owned(), locked, claimant }))
    }

    fn remove(self) -> io::Result<()> {
        if is_named(&self.locked, &self.path) { disk::remove(&self.path) } else { Ok(()) }
    }
}

/// A batch may reach more files, and as many folders, than a process may have open by default.
pub(super) fn make_room_for_open_files(_count: usize) {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let (limit, wanted) = (getrlimit(Resource::Nofile), 2 * _count as u64 + 512);
        if limit.current.is_some_and(|current| current < wanted) {
            let _ = setrlimit(
                Resource::Nofile,
                Rlimit { current: Some(wanted.min(limit.maximum.unwrap_or(wanted))), ..limit },
            );
        }
    }
}
