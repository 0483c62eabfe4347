//! The newest drafts that were not written, each with its ledger.

use std::collections::VecDeque;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::check::Ledger;
use crate::error::Error;
use crate::files::Draft;

pub const MAX_DRAFTS: usize = 16;
/// Of their texts, before and after. The newest draft stays whatever its size.
const MAX_BYTES: usize = 64 << 20;
const DROPPED_REMEMBERED: usize = 4_096;

const COUNTER_VERSION: &str = "1 ";

/// It starts at random, so that an id names no other draft even where the stored count is lost or cannot be kept.
static NEXT_ID: LazyLock<AtomicU64> =
    LazyLock::new(|| AtomicU64::new(100_000 + RandomState::new().hash_one(()) % 800_000));

/// Both lists have the newest first.
#[derive(Default)]
pub struct Shelf {
    /// It holds the last number that any dryfit of this home gave a draft.
    counter: PathBuf,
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
    pub fn new(counter: PathBuf) -> Self {
        Self { counter, ..Self::default() }
    }

    pub fn put(&mut self, draft: &Draft, ledger: Ledger) -> String {
        let own = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let id = format!("d{}", count_on(&self.counter, own).unwrap_or(own));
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
            false => format!(
                "there is no draft {id}: a draft ends with the process that holds it, or when another workspace opens"
            ),
        };
        let found = self.drafts.iter().find(|shelved| shelved.id == id);
        found.cloned().ok_or_else(|| Error::Refused(format!("{}; send the edits again", missing())))
    }

    pub fn discard(&mut self, id: &str) {
        self.drafts.retain(|shelved| shelved.id != id);
    }

    /// Lets a draft that is sent again under its old id go on from where its check stopped.
    pub fn renew(&mut self, id: &str, draft: &Draft, ledger: &Ledger) {
        let same = self.drafts.iter_mut().filter(|shelved| shelved.id == id && shelved.draft.steps == draft.steps);
        same.for_each(|shelved| shelved.ledger.clone_from(ledger));
    }
}

fn count_on(counter: &Path, first: u64) -> io::Result<u64> {
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(counter)?;
    file.lock()?;
    let last = io::read_to_string(&file)?.strip_prefix(COUNTER_VERSION).and_then(|it| it.trim().parse::<u64>().ok());
    let number = last.map_or(first, |last| last.wrapping_add(1));
    let line = format!("{COUNTER_VERSION}{number}\n");
    file.rewind()?;
    file.write_all(line.as_bytes())?;
    file.set_len(line.len() as u64).map(|()| number)
}
