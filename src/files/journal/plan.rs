//! What a commit will write, and whose access each file and new folder gets.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::record::FileRecord;
use super::{CommitError, Journal};
use crate::files::access::{Access, is_sticky_against, may_write};
use crate::files::{Boundary, FileError, Protection, WorkspacePath};

/// An edit that takes more than this from a file has as good as deleted one.
const LARGE_CUT: usize = 64 << 10;

/// One file of a commit. `None` stands for no file.
#[derive(Clone, Debug)]
pub struct FileWrite {
    pub path: WorkspacePath,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// The file that this one was moved from.
    pub origin: Option<WorkspacePath>,
    /// The file that its text comes from, which may stay. It passes on its access.
    pub source: Option<WorkspacePath>,
    /// What the file had that an undo brings back.
    pub restored: Option<Protection>,
    /// The file that stood here was deleted or moved, though another may take its name.
    pub is_vacated: bool,
}

impl FileWrite {
    pub fn new(path: WorkspacePath, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> Self {
        Self { is_vacated: after.is_none(), path, before, after, origin: None, source: None, restored: None }
    }
}

pub(super) struct Plan {
    pub files: Vec<FileRecord>,
    /// For each file.
    pub accesses: Vec<Access>,
    /// The folders to make. `None` leaves one's access to the system.
    pub folders: BTreeMap<PathBuf, Option<Access>>,
}

/// A swap needs only the folder's permission, but must not get round the file's.
pub fn ensure_writable(boundary: &Boundary, path: &WorkspacePath) -> Result<(), CommitError> {
    boundary.ensure_editable(path)?;
    if path.exists() && !may_write(path) {
        return Err(CommitError::ReadOnly(path.to_string()));
    }
    if is_sticky_against(path) {
        return Err(CommitError::Sticky(path.to_string()));
    }
    match path.ancestors().skip(1).find(|folder| folder.exists()).filter(|folder| !may_write(folder)) {
        Some(folder) => Err(CommitError::ReadOnly(format!("the folder {} of {path}", boundary.show(folder)))),
        None => Ok(()),
    }
}

/// Refuses a move out of a folder that alone keeps someone from the file.
pub fn ensure_guarded(boundary: &Boundary, from: &WorkspacePath, to: &WorkspacePath) -> Result<(), CommitError> {
    match protection_of(boundary, from, true)?.lost_guard(to) {
        Some(folder) => {
            Err(CommitError::Exposed { from: from.to_string(), to: to.to_string(), folder: boundary.show(folder) })
        }
        None => Ok(()),
    }
}

fn protection_of(boundary: &Boundary, path: &WorkspacePath, leaves: bool) -> Result<Protection, CommitError> {
    let top = boundary.folder_of(path).filter(|_| leaves);
    let found = top.map_or_else(|| Protection::of_file(path), |top| Protection::with_folders(path, top));
    found.map_err(|cause| match FileError::from(cause) {
        FileError::Missing => CommitError::Conflict(path.to_string()),
        cause => CommitError::Read { path: path.to_string(), cause },
    })
}

impl Journal {
    pub(super) fn plan(&self, writes: &[FileWrite]) -> Result<Plan, CommitError> {
        let heirs: HashMap<_, _> = writes.iter().filter_map(|write| Some((write.origin.as_ref()?, write))).collect();
        let mut plan = Plan { files: Vec::new(), accesses: Vec::new(), folders: BTreeMap::new() };
        for write in writes {
            ensure_writable(&self.boundary, &write.path)?;
            let moved = write
                .source
                .as_ref()
                .or(write.origin.as_ref())
                .map(|from| protection_of(&self.boundary, from, true))
                .transpose()?;
            let (moved, restored) = (moved.as_ref(), write.restored.as_ref());
            let own = write.before.as_ref().map(|_| protection_of(&self.boundary, &write.path, write.is_vacated));
            let own = own.transpose()?.unwrap_or_default();
            plan.accesses.push(moved.or(restored).unwrap_or(&own).file.clone());
            for (folder, access) in restored.or(moved).unwrap_or(&own).new_folders(&write.path) {
                let planned = plan.folders.entry(folder.to_owned()).or_default();
                *planned = Access::strictest(planned.take().into_iter().chain(access));
            }
            let mut file = FileRecord::new(&write.path, write.before.as_deref(), write.after.as_deref());
            file.protection = own;
            file.origin = write.origin.as_ref().map(|from| from.to_path_buf());
            file.discards = Some(discards(write, heirs.get(&write.path).copied()));
            plan.files.push(file);
        }
        Ok(plan)
    }
}

/// Whether the text that stood at this path is gone from the workspace, or much of it. `heir` is where it moved.
fn discards(write: &FileWrite, heir: Option<&FileWrite>) -> bool {
    let length = |content: &Option<Vec<u8>>| content.as_ref().map_or(0, Vec::len);
    let is_deleted = write.is_vacated && heir.is_none() && write.before.is_some();
    is_deleted || length(&write.before) > length(&heir.unwrap_or(write).after) + LARGE_CUT
}
