//! Which of the changes since the last event git has made, as by a checkout, a pull or a stash.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::git::{Git, Tree, is_stored_as};
use crate::files::{Stamp, stores_of};

/// Of HEAD's log: how many entries are read, and how many are kept to find the place again.
const ENTRIES_READ: usize = 200;
const ENTRIES_KEPT: usize = 8;
const STASHES_KEPT: usize = 4;

/// One checkout's logs at one time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    stamps: Vec<Option<Stamp>>,
    /// The newest first, as are the others.
    head: Vec<String>,
    stashes: Vec<String>,
    /// Those that the agent did not make.
    users_stashes: Vec<String>,
}

/// What git did in one checkout.
#[derive(Default)]
pub struct Doings {
    /// HEAD's tree at the last event, and now. `None` unless git has rewritten files from it.
    heads: Option<[Tree; 2]>,
    /// The files that other moves of HEAD than commits have changed.
    moved: HashSet<PathBuf>,
    /// Those that commits have changed, each with its id in the last.
    committed: HashMap<PathBuf, Option<String>>,
    /// Those that a merge under way may have written.
    merging: HashSet<PathBuf>,
    stashes: Vec<Stash>,
}

struct Stash {
    tree: Tree,
    files: HashSet<PathBuf>,
    is_gone: bool,
    is_users: bool,
}

/// What a changed file counts as having held before.
pub enum Heritage<'a> {
    /// Git did not write it.
    Own,
    /// What it holds now.
    Present,
    /// The content that git brought, which was edited since.
    Edited(Option<&'a String>),
}

impl Marks {
    /// These are renewed only where the stamps of the logs have changed.
    pub fn stamps_at(top: &Path) -> Vec<Option<Stamp>> {
        let Some([own, common]) = stores_of(top) else { return Vec::new() };
        let tables = "reftable/tables.list";
        let logs = [
            own.join("logs/HEAD"),
            own.join("MERGE_HEAD"),
            own.join(tables),
            common.join("logs/refs/stash"),
            common.join(tables),
        ];
        logs.iter().map(|log| Stamp::at(log)).collect()
    }

    pub fn are_at(&self, stamps: &[Option<Stamp>]) -> bool {
        self.stamps == stamps
    }

    /// Gives the entries of HEAD's log that have come since, with the one before them.
    pub async fn renew(&mut self, git: &Git, stamps: Vec<Option<Stamp>>, is_by_user: bool) -> Vec<String> {
        let (mut head, stashes) = tokio::join!(git.log("HEAD", ENTRIES_READ), git.log("refs/stash", STASHES_KEPT));
        let known = (0..head.len()).find(|at| !self.head.is_empty() && head[*at..].starts_with(&self.head));
        (self.stamps, self.head) = (stamps, head.iter().take(ENTRIES_KEPT).cloned().collect());
        self.stashes = stashes.iter().map(|entry| commit_of(entry).to_owned()).collect();
        if is_by_user {
            self.users_stashes.clone_from(&self.stashes);
        }
        match known {
            Some(known) => head.truncate(known + 1),
            // A new clone, or a log that was rewritten.
            None => head.push(String::new()),
        }
        head
    }
}

impl Doings {
    /// `entries` are those that [`Marks::renew`] gave.
    pub async fn between(git: &Git, [old, new]: [&Marks; 2], entries: &[String], mentions_stash: bool) -> Self {
        let is_commit = |entry: &String| entry.splitn(3, ' ').nth(2).is_some_and(|cause| cause.starts_with("commit"));
        let (mut doings, fresh) = (Self::default(), &entries[..entries.len().saturating_sub(1)]);
        if !fresh.iter().all(is_commit) {
            let mut start = 0;
            for run in fresh.chunk_by(|one, other| is_commit(one) == is_commit(other)) {
                start += run.len();
                let (before, after) = tokio::join!(git.tree(commit_of(&entries[start])), git.tree(commit_of(&run[0])));
                let files = differing(&before, &after);
                if !is_commit(&run[0]) {
                    doings.moved.extend(files);
                    continue;
                }
                for path in files {
                    doings.committed.entry(path).or_insert_with_key(|path| after.files.get(path).cloned());
                }
            }
            doings.heads = Some(tokio::join!(git.tree(commit_of(&entries[start])), git.tree("HEAD")).into());
        }
        if old.stamps != new.stamps && git.commit("MERGE_HEAD").await.is_ok_and(|other| other.is_some()) {
            doings.merging = differing(&git.tree("HEAD").await, &git.tree("MERGE_HEAD").await);
        }
        for id in old.stashes.iter().filter(|id| mentions_stash || !new.stashes.contains(id)) {
            let (mut tree, untracked) = (git.tree(id).await, git.tree(&format!("{id}^3")).await);
            tree.files.extend(untracked.files);
            let files = differing(&git.tree(&format!("{id}^1")).await, &tree);
            let (is_gone, is_users) = (!new.stashes.contains(id), old.users_stashes.contains(id));
            doings.stashes.push(Stash { tree, files, is_gone, is_users });
        }
        doings
    }

    /// The file held `earlier` at the last event. `set_aside` are those texts of it that git has taken away.
    pub fn heritage(
        &self,
        path: &Path,
        [earlier, now]: [Option<&[u8]>; 2],
        set_aside: &[Option<Vec<u8>>],
    ) -> Heritage<'_> {
        let holds = |content: Option<&[u8]>, tree: &Tree| is_stored_as(content, tree.files.get(path));
        let has_conflict =
            now.is_some_and(|now| now.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"<<<<<<< ")));
        // What the agent stashed unseen is still its own when it comes back.
        let was_seen = |stash: &Stash| stash.is_users || set_aside.iter().any(|it| holds(it.as_deref(), &stash.tree));
        let mut stashes = self.stashes.iter().filter(|stash| stash.files.contains(path) && was_seen(stash));
        if self.merging.contains(path) || stashes.any(|it| it.is_gone || has_conflict || holds(now, &it.tree)) {
            return Heritage::Present;
        }
        let Some([start, head]) = &self.heads else { return Heritage::Own };
        let is_committed_unseen = self.committed.get(path).is_some_and(|id| !is_stored_as(earlier, id.as_ref()));
        match () {
            () if has_conflict => Heritage::Present,
            () if is_committed_unseen || holds(earlier, head) => Heritage::Own,
            () if holds(now, head) => Heritage::Present,
            () if !self.moved.contains(path) => Heritage::Own,
            () if holds(earlier, start) || self.committed.contains_key(path) => Heritage::Edited(head.files.get(path)),
            () => Heritage::Present,
        }
    }
}

fn commit_of(entry: &str) -> &str {
    entry.split(' ').next().unwrap_or_default()
}

fn differing(one: &Tree, other: &Tree) -> HashSet<PathBuf> {
    let paths = one.files.keys().chain(other.files.keys());
    paths.filter(|path| one.files.get(*path) != other.files.get(*path)).cloned().collect()
}
