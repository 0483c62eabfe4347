//! The latest edits that were judged and written here, for a guard, which need not judge them again.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::check::{Finding, Verdict};
use crate::files::FileWrite;

const COMMITS_KEPT: usize = 64;
/// A larger edit is judged again.
const MAX_BYTES: usize = 1 << 20;

pub struct Commit {
    pub number: u64,
    /// Each with the hash of its content before, and its content after.
    pub files: Vec<(PathBuf, Option<blake3::Hash>, Option<Vec<u8>>)>,
    /// Those that it was written with.
    pub errors: Vec<Finding>,
}

/// `None` until a guard has asked.
#[derive(Default)]
pub struct Commits(Mutex<Option<VecDeque<Arc<Commit>>>>);

impl Commits {
    pub(super) fn note(&self, writes: Vec<FileWrite>, verdict: &Verdict) {
        let mut kept = self.0.lock();
        let is_small = writes.iter().flat_map(|write| &write.after).map(Vec::len).sum::<usize>() <= MAX_BYTES;
        let Some(kept) = kept.as_mut().filter(|_| is_small && verdict.unfinished.is_none()) else { return };
        let file = |it: FileWrite| (it.path.to_path_buf(), it.before.map(|bytes| blake3::hash(&bytes)), it.after);
        let (number, errors) = (kept.back().map_or(1, |last| last.number + 1), verdict.introduced.clone());
        kept.push_back(Arc::new(Commit { number, files: writes.into_iter().map(file).collect(), errors }));
        kept.drain(..kept.len().saturating_sub(COMMITS_KEPT));
    }

    /// The oldest first.
    pub fn after(&self, number: u64) -> Vec<Arc<Commit>> {
        self.0.lock().get_or_insert_default().iter().filter(|commit| commit.number > number).cloned().collect()
    }
}
