//! Keeps servers and remembered diagnostics in step with the disk, without relying on a watcher.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::servers::Judgement;
use super::{Draft, Workspace};
use crate::files::{Change, Generation, Overlays, WorkspacePath, read_source};

const MAX_BASELINES: usize = 4_096;

/// What servers said of some files, valid while nothing on disk changes.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    epoch: u64,
    pub judgements: HashMap<WorkspacePath, Arc<Judgement>>,
}

#[derive(Default)]
pub(super) struct Freshness {
    /// The last scan that the servers were told of. Held while telling them, so that no query overtakes that.
    told: tokio::sync::Mutex<Generation>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Its epoch counts the changes of the disk.
    baselines: Evidence,
    /// What dryfit has written since the last scan. Finding just that on disk outdates no baseline.
    written: Overlays,
}

impl Workspace {
    /// Tells every server what has changed on disk since it was last told.
    pub(super) async fn synchronise(&self) {
        let mut told = self.freshness.told.lock().await;
        let now = self.inventory.scan();
        let is_first = *told == Generation::default();
        let found = if is_first { Vec::new() } else { self.inventory.changes_since(*told) };
        let mut outside: BTreeMap<PathBuf, Change> = found.into_iter().collect();
        if !is_first && !self.inventory.remembers(*told) {
            self.activity.event("so many files were deleted that the servers start afresh");
            self.supervisor.shutdown().await;
        }
        for (path, written) in std::mem::take(&mut self.freshness.state.lock().written) {
            let current = read_source(&path).ok();
            if current == written {
                outside.remove(&path);
            } else {
                outside.insert(path, Change::between(written.is_some(), current.is_some()));
            }
        }
        if !outside.is_empty() {
            self.freshness.state.lock().forget(false);
            self.tell_servers(&outside.into_iter().collect::<Vec<_>>());
        }
        if self.cpp.refresh().await {
            self.freshness.state.lock().forget(false);
        }
        *told = now;
    }

    pub(super) fn tell_servers(&self, changes: &[(PathBuf, Change)]) {
        self.supervisor.running().iter().for_each(|server| server.disk_changed(changes));
    }

    /// What the servers said of the candidate is now the baseline. Other baselines stay if the edit was `local`.
    pub(super) fn note_commit(&self, draft: &Draft, local: bool) {
        let mut changes = Vec::new();
        let mut state = self.freshness.state.lock();
        let is_current = draft.evidence.epoch == state.baselines.epoch;
        state.forget(local);
        for (path, change) in &draft.files {
            state.baselines.judgements.remove(path);
            changes.push((path.to_path_buf(), Change::between(change.before.is_some(), change.after.is_some())));
        }
        for (path, judgement) in draft.evidence.judgements.iter().filter(|_| is_current) {
            state.remember(path, judgement);
        }
        if self.supervisor.running().is_empty() {
            // With no server there is no scan, and this would only grow.
            state.written.clear();
        } else {
            state.written.extend(draft.overlays());
        }
        drop(state);
        self.tell_servers(&changes);
        self.index.mark_stale();
    }

    /// Empties `evidence` unless it was gathered for the disk as it is now.
    pub(super) fn revalidate(&self, evidence: &mut Evidence) {
        let epoch = self.freshness.state.lock().baselines.epoch;
        if evidence.epoch != epoch {
            *evidence = Evidence { epoch, judgements: HashMap::new() };
        }
    }

    pub(super) fn baseline(&self, path: &WorkspacePath) -> Option<Arc<Judgement>> {
        self.freshness.state.lock().baselines.judgements.get(path).cloned()
    }

    pub(super) fn remember_baseline(&self, path: &WorkspacePath, judgement: &Arc<Judgement>) {
        self.freshness.state.lock().remember(path, judgement);
    }
}

impl State {
    fn forget(&mut self, keep_baselines: bool) {
        self.baselines.epoch += 1;
        if !keep_baselines {
            self.baselines.judgements.clear();
        }
    }

    /// A missing header may be installed unseen, and a remembered fatal error would then excuse new ones.
    fn remember(&mut self, path: &WorkspacePath, judgement: &Arc<Judgement>) {
        let judgements = &mut self.baselines.judgements;
        judgements.remove(path);
        if judgement.blocker().is_none() && judgements.len() < MAX_BASELINES {
            judgements.insert(path.clone(), judgement.clone());
        }
    }
}
