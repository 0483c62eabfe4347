//! Judgements of earlier checks, and which of them still hold.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::graph::Link;
use super::judge::{Judgement, Side};
use super::ledger::{Judgements, Ledger, is_sound};
use super::reach::{Reach, concerns};
use super::toolchain::Toolchain;
use crate::files::{Overlays, Snapshot, WorkspacePath};

/// The texts before and after the last two drafts, either of which the disk may hold next.
const STATES_KEPT: usize = 4;
const MAX_JUDGEMENTS: usize = 4_096;

/// The newest first.
#[derive(Default)]
pub struct Memory(Mutex<VecDeque<Judgements>>);

/// The state in which judgements are wanted.
pub struct Present<'a> {
    pub snapshot: &'a Snapshot,
    pub overlays: &'a Overlays,
    pub side: Side,
    pub toolchains: &'a [Arc<dyn Toolchain>],
    pub reaches: &'a [Reach<'a>],
}

impl Memory {
    /// Baselines, the newest last.
    pub fn recall(&self, present: &Present<'_>) -> Vec<(WorkspacePath, Arc<Judgement>)> {
        let states = self.0.lock().clone();
        states.iter().rev().flat_map(|state| present.still_holding(state)).collect()
    }

    pub fn keep(&self, mut state: Judgements) {
        state.premise.extend_to_now();
        let mut room = 0..MAX_JUDGEMENTS;
        state.by_file.retain(|_, judgement| is_sound(judgement) && room.next().is_some());
        let mut states = self.0.lock();
        states.truncate(STATES_KEPT - 1);
        states.push_front(state);
    }

    /// A file that reach skipped has no error after the draft if it had none before. One that it had may be mended.
    pub fn keep_ledger(&self, ledger: &Ledger, is_skipped: impl Fn(&WorkspacePath) -> bool) {
        let mut after = ledger.after.clone();
        let unaffected =
            ledger.before.by_file.iter().filter(|(path, it)| is_skipped(path) && it.errors().next().is_none());
        after.by_file.extend(unaffected.map(|(path, judgement)| (path.clone(), judgement.clone())));
        self.keep(ledger.before.clone());
        self.keep(after);
    }
}

impl Present<'_> {
    pub fn still_holding(&self, known: &Judgements) -> Vec<(WorkspacePath, Arc<Judgement>)> {
        let moved = (!known.by_file.is_empty()).then(|| self.snapshot.moved_since(&known.premise, self.overlays));
        let Some(moved) = moved.flatten() else { return Vec::new() };
        let is_quiet = |toolchain: &&Arc<dyn Toolchain>| !moved.iter().any(|path| concerns(&***toolchain, path));
        let quiet: Vec<_> = self.toolchains.iter().filter(is_quiet).collect();
        let outdated: Vec<_> = self.reaches.iter().map(|reach| self.outdated(reach, &moved)).collect();
        let holds = |path: &WorkspacePath| {
            let owner = self.toolchains.iter().find(|toolchain| toolchain.owns(path));
            let mut parts = self.reaches.iter().zip(&outdated).filter(|(reach, _)| reach.covers(path));
            moved.is_empty()
                || owner.is_some_and(|owner| quiet.iter().any(|quiet| Arc::ptr_eq(quiet, owner)))
                || parts.any(|(_, outdated)| outdated.as_ref().is_some_and(|files| !files.contains(&**path)))
        };
        known.by_file.iter().filter(|(path, _)| holds(path)).map(|(path, it)| (path.clone(), it.clone())).collect()
    }

    /// The moved files and all that can see one. `None` where the graph of today cannot tell who saw them before.
    fn outdated<'a>(&self, reach: &'a Reach<'_>, moved: &'a [PathBuf]) -> Option<HashSet<&'a Path>> {
        let sight = reach.sight.as_ref()?;
        let graph = if self.side == Side::Before { &sight.before } else { &sight.after };
        let moved = Vec::from_iter(moved.iter().map(PathBuf::as_path).filter(|it| concerns(&**reach.toolchain, it)));
        // A baseline is confirmed before it blames an edit, but nothing confirms a candidate.
        let may_have_lost_globals = self.side == Side::After && graph.has_ambient_links();
        if may_have_lost_globals || !moved.iter().all(|path| graph.has(path)) {
            return None;
        }
        let viewers = graph.viewers(moved.iter().copied(), Link::is_followed);
        Some(viewers.into_iter().map(|viewer| &**viewer.file).chain(moved).collect())
    }
}
