//! Keeping a session's rows up to date with the disk, and telling the agent's changes from those of others.

use std::path::PathBuf;
use std::time::SystemTime;

use super::checkouts::Inherited;
use super::session::Session;
use super::store::{Row, UNKNOWN, hash};
use super::suspects::{Sample, Suspect};
use crate::budget::Budget;
use crate::error::Error;
use crate::text::Source;

/// Past either, a file is read only once it has changed, and then git or the event must tell what it held.
const MAX_NOTED_FILE_BYTES: u64 = 4 << 20;
const MAX_NOTED_BYTES: u64 = 256 << 20;
const FILES_AT_ONCE: usize = 500;

/// Whose the changes since the last event are, where git did not make them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Agent,
    /// The agent's in the files that the event names, and the user's in all others.
    AgentWhereNamed,
    User,
}

/// What an event knows of the changes before it.
#[derive(Clone, Copy)]
pub struct Clues<'a> {
    pub author: Author,
    pub named: &'a [PathBuf],
    pub mentions_stash: bool,
}

struct Update {
    suspect: Suspect,
    sample: Sample,
    old: Row,
    new: Row,
    cause: Cause,
}

#[derive(PartialEq)]
enum Cause {
    /// Its content is as it was.
    Touch,
    Agent,
    /// With the content that its row needs.
    Git(Option<Vec<u8>>),
    /// The same.
    Other(Option<Vec<u8>>),
}

impl Clues<'_> {
    pub fn none(author: Author) -> Self {
        Self { author, named: &[], mentions_stash: false }
    }
}

impl Session<'_> {
    /// Takes the files as the baseline. What one held that has changed after `time` is not known.
    pub async fn note(&mut self, time: Option<SystemTime>, budget: &Budget) -> Result<(), Error> {
        let _phase = self.workspace.search.activity.begin("noting the files", 0);
        self.memory.commit = Some(self.workspace.commits.after(0).last().map_or(0, |commit| commit.number));
        self.state.claim = self.store.claims_after(0)?.last().map_or(0, |(number, ..)| *number);
        let (generation, mut room) = (self.workspace.search.inventory.scan(), MAX_NOTED_BYTES);
        let mut note = |suspect: &Suspect| {
            let sample = suspect.sample(room.min(MAX_NOTED_FILE_BYTES));
            room = room.saturating_sub(sample.content().map_or(0, |content| content.len() as u64));
            self.store.keep(sample.content())?;
            let row = sample.row(&Row::default()).adopted();
            let is_late =
                !suspect.is_ignored && time.zip(sample.stamp).is_some_and(|(time, it)| it.changed_after(time));
            self.store.put(&suspect.path, &if is_late { Row { sound: UNKNOWN, first: UNKNOWN, ..row } } else { row })
        };
        for some in self.suspects(&[])?.chunks(FILES_AT_ONCE) {
            budget.ensure_left()?;
            self.store.at_once(|| some.iter().try_for_each(&mut note))?;
        }
        self.doings(true, false, false).await;
        (self.state.is_noted, self.state.is_due) = (true, self.has_pending()?);
        self.write_state().map(|()| self.memory.generation = Some(generation))
    }

    /// Brings the rows up to date.
    pub async fn look(&mut self, clues: Clues<'_>) -> Result<(), Error> {
        self.follow_own_commits()?;
        self.follow_claims(clues.named)?;
        let generation = self.workspace.search.inventory.scan();
        let updates = self.updates(clues).await?;
        let own = updates.iter().filter(|update| update.cause == Cause::Agent);
        let own = Vec::from_iter(own.map(|it| (it.suspect.path.clone(), [it.old.seen, it.new.seen])));
        let matters = |it: &Update| it.cause != Cause::Touch && (it.old.is_pending() || it.new.is_pending());
        let mattering = updates.iter().filter(|update| matters(update)).count();
        let is_foreseen =
            own == std::mem::take(&mut self.memory.foreseen) && own.len() == mattering && !self.has_pending()?;
        self.state.is_due |= mattering > 0 && !is_foreseen;
        if !updates.is_empty() {
            let mut updates = updates.into_iter();
            self.store
                .at_once(|| updates.try_for_each(|it| self.enter(it, is_foreseen)).and_then(|()| self.write_state()))?;
        }
        self.memory.generation = Some(generation);
        Ok(())
    }

    pub fn has_pending(&self) -> Result<bool, Error> {
        Ok(self.store.altered()?.iter().any(|(_, row)| row.is_pending()))
    }

    async fn updates(&mut self, Clues { author, named, mentions_stash }: Clues<'_>) -> Result<Vec<Update>, Error> {
        let suspects = self.suspects(named)?;
        let checkouts = self.doings(author == Author::User, !suspects.is_empty(), mentions_stash).await;
        // What git ignores is a build's output, unless the project's own code uses it.
        let was_read = |suspect: &&Suspect| suspect.row.as_ref().is_some_and(|row| row.seen != UNKNOWN);
        let rewritten = suspects.iter().filter(|it| it.is_ignored && !it.is_named && it.path.exists()).filter(was_read);
        let imported = self.workspace.imported_among(rewritten.map(|it| it.path.clone()).collect()).await;
        let mut updates = Vec::new();
        for suspect in suspects {
            let (Suspect { path, is_ignored, is_named, .. }, sample) = (&suspect, suspect.sample(u64::MAX));
            let unnoted = || Row { seen: UNKNOWN.filter(|_| !self.is_noted(path, *is_ignored)), ..Row::default() };
            let old = suspect.row.clone().unwrap_or_else(|| unnoted().adopted());
            let new = sample.row(&old);
            let is_others = match author {
                Author::Agent => *is_ignored && !is_named && !imported.contains(path),
                Author::AgentWhereNamed => !is_named,
                Author::User => true,
            };
            let (new, cause) = if new.seen == old.seen {
                (new, Cause::Touch)
            } else if let Some(Inherited { row, content }) = self.inherited(&checkouts, &suspect, &old, &sample).await?
            {
                (row, Cause::Git(content))
            } else if new.seen == UNKNOWN || (is_others && !old.is_pending()) {
                (new.adopted(), Cause::Other(None))
            } else if author == Author::User {
                let content = sample.content().map(|now| self.without_change_of(&old, now)).transpose()?.flatten();
                let sound = hash(content.as_deref());
                (Row { sound, first: sound, ..new }, Cause::Other(content))
            } else {
                (new, Cause::Agent)
            };
            updates.push(Update { suspect, sample, old, new, cause });
        }
        Ok(updates)
    }

    fn enter(&self, Update { suspect, sample, old, mut new, cause }: Update, is_sound: bool) -> Result<(), Error> {
        self.store.keep(sample.content())?;
        if let Some(then) = self.memory.generation.filter(|_| cause == Cause::Agent)
            && let Some(earlier) = self.store.content(old.seen)?.flatten()
        {
            self.workspace.search.inventory.learn_earlier_text(&suspect.path, then, Source::of_any(&earlier).digest());
        }
        match cause {
            // What a shell's event finds, another agent's shell may have written.
            Cause::Agent if suspect.is_named => self.store.claim(&suspect.path, new.seen)?,
            Cause::Other(content) => drop(self.store.keep(content.as_deref())?),
            Cause::Git(content) => {
                self.store.keep(content.as_deref()).and_then(|_| self.store.set_aside(&suspect.path, &old))?
            }
            _ => {}
        }
        if is_sound {
            new.sound = new.seen;
        }
        self.store.put(&suspect.path, &new)
    }
}
