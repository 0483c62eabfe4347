//! The newest drafts that were not written, each with its ledger.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::check::Ledger;
use crate::error::Error;
use crate::files::Draft;

const MAX_DRAFTS: usize = 16;
/// Of their texts, before and after. The newest draft stays whatever its size.
const MAX_BYTES: usize = 64 << 20;
const DROPPED_REMEMBERED: usize = 4_096;

/// One count for all workspaces. It starts at random, so that an id from an earlier run names no draft of this one.
static NEXT_ID: LazyLock<AtomicU64> =
    LazyLock::new(|| AtomicU64::new(100_000 + RandomState::new().hash_one(()) % 800_000));

/// Both lists have the newest first.
#[derive(Default)]
pub struct Shelf {
    drafts: VecDeque<Shelved>,
    dropped: VecDeque<String>,
}

#[derive(Clone)]
pub struct Shelved {
    pub id: String,
    /// Without its trees, which take many times the bytes of their texts.
    pub draft: Draft,
    pub ledger: Ledger,
}

impl Shelf {
    pub fn put(&mut self, draft: &Draft, ledger: Ledger) -> String {
        let id = format!("d{}", NEXT_ID.fetch_add(1, Ordering::Relaxed));
        self.drafts.push_front(Shelved { id: id.clone(), draft: draft.unparsed(), ledger });
        let mut bytes = 0;
        let fits = |shelved: &&Shelved| {
            bytes += shelved.draft.text_bytes();
            bytes <= MAX_BYTES
        };
        let kept = self.drafts.iter().take(MAX_DRAFTS).take_while(fits).count().max(1);
        self.drafts.drain(kept..).for_each(|shelved| self.dropped.push_front(shelved.id));
        self.dropped.truncate(DROPPED_REMEMBERED);
        id
    }

    pub fn get(&self, id: &str) -> Result<Shelved, Error> {
        let missing = || match self.dropped.iter().any(|dropped| dropped == id) {
            true => format!(
                "draft {id} was dropped for newer ones: only the last {MAX_DRAFTS} are kept, within {} MiB of text",
                MAX_BYTES >> 20
            ),
            false => format!("there is no draft {id}: a draft ends with its dryfit, or when another workspace opens"),
        };
        let found = self.drafts.iter().find(|shelved| shelved.id == id);
        found.cloned().ok_or_else(|| Error::Refused(format!("{}; send the edits again", missing())))
    }

    /// Lets a draft that is sent again under its old id go on from where its check stopped.
    pub fn renew(&mut self, id: &str, draft: &Draft, ledger: &Ledger) {
        let same = self.drafts.iter_mut().filter(|shelved| shelved.id == id && shelved.draft.steps == draft.steps);
        same.for_each(|shelved| shelved.ledger.clone_from(ledger));
    }
}
