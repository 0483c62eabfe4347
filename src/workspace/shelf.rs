//! The newest drafts that were not written, each with its ledger.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::check::Ledger;
use crate::error::Error;
use crate::files::Draft;

const DRAFTS_KEPT: usize = 16;

/// One count for all workspaces. It starts at random, so that an id from an earlier run names no draft of this one.
static NEXT_ID: LazyLock<AtomicU64> =
    LazyLock::new(|| AtomicU64::new(100_000 + RandomState::new().hash_one(()) % 800_000));

#[derive(Default)]
pub struct Shelf {
    drafts: VecDeque<(String, Draft, Ledger)>,
}

impl Shelf {
    pub fn put(&mut self, draft: Draft, ledger: Ledger) -> String {
        let id = format!("d{}", NEXT_ID.fetch_add(1, Ordering::Relaxed));
        self.drafts.truncate(DRAFTS_KEPT - 1);
        self.drafts.push_front((id.clone(), draft, ledger));
        id
    }

    pub fn get(&self, id: &str) -> Result<(Draft, Ledger), Error> {
        let found = self.drafts.iter().find(|(kept, ..)| kept == id);
        found.map(|(_, draft, ledger)| (draft.clone(), ledger.clone())).ok_or_else(|| {
            Error::Refused(format!(
                "there is no draft {id}: only the last {DRAFTS_KEPT} of the open workspace are kept; send the edits again"
            ))
        })
    }

    /// Lets a draft that is sent again under its old id go on from where its check stopped.
    pub fn renew(&mut self, id: &str, draft: &Draft, ledger: &Ledger) {
        let same = self.drafts.iter_mut().filter(|(kept, old, _)| kept == id && old.steps == draft.steps);
        same.for_each(|(.., old)| old.clone_from(ledger));
    }
}
