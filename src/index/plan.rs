//! What separates the index from the inventory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::extract::{Role, digest_number, stamp_number};
use super::store::FileRow;
use crate::files::{Boundary, Change, Entry, Stamp, read_source};
use crate::syntax::Language;

/// A file to read, and to parse unless its text is the one that is indexed.
pub struct Job {
    pub id: i64,
    pub path: String,
    pub role: Role,
    pub size: u64,
    pub indexed_digest: Option<i64>,
    is_new: bool,
}

#[derive(Default)]
pub struct Plan {
    /// In the order of paths, which new files' ids follow.
    pub jobs: Vec<Job>,
    pub removed: Vec<(String, FileRow)>,
}

impl Plan {
    pub fn new(files: &[Entry], mut rows: HashMap<String, FileRow>, boundary: &Boundary) -> Self {
        let last_id = rows.values().map(|row| row.id).max().unwrap_or(0);
        let mut jobs = Vec::new();
        for file in files {
            let (Some(role), Some(path)) = (role(file, boundary), file.path.to_str()) else { continue };
            let row = rows.remove(path);
            let comparable = row.as_ref().filter(|row| row.role == role);
            if comparable.is_none_or(|row| row.stamp != Some(stamp_number(&file.stamp))) {
                let (id, indexed_digest) =
                    (row.as_ref().map_or(0, |row| row.id), comparable.and_then(|row| row.digest));
                let is_new = row.is_none();
                jobs.push(Job { id, path: path.to_owned(), role, size: file.stamp.size, indexed_digest, is_new });
            }
        }
        jobs.sort_unstable_by(|a, b| Path::new(&a.path).cmp(Path::new(&b.path)));
        jobs.iter_mut().filter(|job| job.is_new).zip(last_id + 1..).for_each(|(job, id)| job.id = id);
        Self { jobs, removed: rows.into_iter().collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty() && self.removed.is_empty()
    }

    /// The visible files for which the index would give a wrong answer. One that was only touched is not among them.
    pub fn stale_files(self) -> Vec<(PathBuf, Change)> {
        let changed = self.jobs.into_iter().filter(Job::has_new_text);
        let changed = changed.map(|job| (job.path, if job.is_new { Change::Created } else { Change::Modified }));
        let removed = self.removed.into_iter();
        let all = changed.chain(removed.map(|(path, _)| (path, Change::Deleted)));
        let mut stale: Vec<_> = all.map(|(path, change)| (PathBuf::from(path), change)).collect();
        stale.sort_by(|a, b| a.0.cmp(&b.0));
        stale
    }
}

impl Job {
    fn has_new_text(&self) -> bool {
        self.is_new || read_source(Path::new(&self.path)).ok().as_ref().map(digest_number) != self.indexed_digest
    }
}

/// `None` for a file that the index has no use for.
fn role(file: &Entry, boundary: &Boundary) -> Option<Role> {
    let language = Language::for_path(&file.path).filter(|_| is_searched(file, boundary))?;
    Some(if language.is_data() { Role::Data } else { Role::Source })
}

/// Bundles in `dist` would drown the symbols that they were made from.
pub fn is_searched(file: &Entry, boundary: &Boundary) -> bool {
    let below = |folder| file.path.strip_prefix(folder).ok();
    !file.ignored && boundary.folders().filter_map(below).any(|path| path.iter().all(|name| name != "dist"))
}

/// Whether searches cover the file's code.
pub fn is_source(file: &Entry, boundary: &Boundary) -> bool {
    role(file, boundary) == Some(Role::Source)
}

/// Whether a file has changed since it was indexed with this stamp, as far as stamps can tell.
pub fn has_other_stamp(path: &Path, indexed: Option<i64>) -> bool {
    Stamp::at(path).is_none_or(|stamp| indexed.is_some_and(|indexed| indexed != stamp_number(&stamp)))
}
