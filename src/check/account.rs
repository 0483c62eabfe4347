//! All that a check found, as plain data: what `decide` needs, and nothing that could be asked.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::finding::Finding;
use super::judge::Unfinished;
use super::reach::Proof;
use crate::files::{Draft, WorkspacePath};

/// What stands behind one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// By this judge, as it will be written.
    Judged(String),
    /// A judge read it, but only its syntax can count, for this reason.
    Read(String),
    /// The draft deletes it, and whatever could see it has an entry of its own.
    Gone,
    /// Prose or data that no toolchain reads. It needs no judge, and has none for this reason.
    Inert(String),
    /// Nobody can judge it, for this reason.
    Blind(String),
    /// It must be judged and was not. `None` where nobody was asked.
    Owed(Option<Unfinished>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub is_edited: bool,
    pub coverage: Coverage,
}

#[derive(Debug, Default)]
pub struct Account {
    /// One for each file of the draft, and for each that reach did not skip.
    pub entries: BTreeMap<WorkspacePath, Entry>,
    /// Whatever else was left out: the reason, and the place as replies show it.
    pub gaps: Vec<(String, String)>,
    /// The same, for what no other judge's word makes up for.
    pub unread: Vec<(String, String)>,
    /// The project's own judges that have judged, and the files that they have.
    pub own_judges: BTreeSet<String>,
    pub own_files: HashSet<WorkspacePath>,
    /// More of them could have judged than are named there.
    pub has_unheard_judges: bool,
    /// The places that a rename may have missed.
    pub doubts: Vec<String>,
    pub introduced: Vec<Finding>,
    /// Errors that were there before the draft too.
    pub old: Vec<Finding>,
    /// A server's errors, which one of the project's own judges may yet overrule.
    pub disputed: Vec<Finding>,
    /// Errors that the edit is not to blame for, each with the reason.
    pub excused: Vec<(Finding, &'static str)>,
    pub warnings: Vec<Finding>,
    pub notes: Vec<String>,
    pub fixed: usize,
    pub skipped: BTreeMap<Proof, usize>,
    /// The gate had a grammar for some edited file.
    pub any_parsed: bool,
    /// Every edited file is data, of which the syntax is all that there is to check.
    pub only_data: bool,
}

impl Account {
    pub fn gap(&mut self, path: &WorkspacePath, reason: impl Into<String>) {
        self.gaps.push((reason.into(), path.to_string()));
    }

    pub fn cover(&mut self, draft: &Draft, path: &WorkspacePath, coverage: Coverage) {
        self.entries.insert(path.clone(), Entry { is_edited: draft.files.contains_key(path), coverage });
    }

    pub fn is_owed(&self, path: &WorkspacePath) -> bool {
        self.entries.get(path).is_some_and(|entry| matches!(entry.coverage, Coverage::Owed(_)))
    }

    pub fn is_late(&self) -> bool {
        let is_late = |cause: &Option<Unfinished>| cause.as_ref().is_none_or(|cause| cause.is_late);
        self.entries.values().any(|entry| matches!(&entry.coverage, Coverage::Owed(cause) if is_late(cause)))
    }

    pub fn judge_of(&self, path: &WorkspacePath) -> Option<&str> {
        match &self.entries.get(path)?.coverage {
            Coverage::Judged(judge) => Some(judge),
            _ => None,
        }
    }
}
