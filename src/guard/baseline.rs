//! Keeping a session's rows up to date with the disk, and telling the agent's changes from those of others.

use std::path::PathBuf;
use std::time::SystemTime;

use super::checkouts::Inherited;
use super::session::{Session, essence};
use super::store::{Row, UNKNOWN};
use super::suspects::{Sample, Suspect};
use crate::budget::Budget;
use crate::error::Error;
use crate::text::Source;

/// Past either, a file is read only once it has changed, and then git or the event must tell what it held.
const MAX_NOTED_FILE_BYTES: u64 = 4 << 20;
const MAX_NOTED_BYTES: u64 = 256 << 20;
const FILES_AT_ONCE: usize = 500;

/// Whose the changes since the last event are, where neither git nor another session made them.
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
    /// A tool has just run that may have written any file.
    pub follows_shell: bool,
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
    Other,
}

impl Clues<'_> {
    pub fn none(author: Author) -> Self {
        Self { author, named: &[], follows_shell: false, mentions_stash: false }
    }
}

impl Session<'_> {
    /// Takes the files as the baseline. What one held that has changed after `time` is not known.
    pub async fn note(&mut self, time: Option<SystemTime>, budget: &Budget) -> Result<(), Error> {
        let _phase = self.workspace.search.activity.begin("noting the files", 0);
        self.memory.commit = Some(self.workspace.commits.after(0).last().map_or(0, |commit| commit.number));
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
            self.store.at_once(|| {
                updates.try_for_each(|it| self.enter(it, clues, is_foreseen)).and_then(|()| self.write_state())
            })?;
        }
        self.memory.generation = Some(generation);
        Ok(())
    }

    pub fn has_pending(&self) -> Result<bool, Error> {
        Ok(self.store.altered()?.iter().any(|(_, row)| row.is_pending()))
    }

    async fn updates(&mut self, Clues { author, named, mentions_stash, .. }: Clues<'_>) -> Result<Vec<Update>, Error> {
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
            let is_others = || match author {
                Author::User => Ok(true),
                _ if *is_named => Ok(false),
                Author::AgentWhereNamed => Ok(true),
                Author::Agent if *is_ignored && !imported.contains(path) => Ok(true),
                Author::Agent => self.store.is_claimed(path, &sample.signature(), new.seen),
            };
            let (new, cause) = if new.seen == old.seen {
                (new, Cause::Touch)
            } else if let Some(Inherited { row, content }) = self.inherited(&checkouts, &suspect, &old, &sample).await?
            {
                (row, Cause::Git(content))
            } else if new.seen == UNKNOWN || (!old.is_pending() && is_others()?) {
                (new.adopted(), Cause::Other)
            } else {
                (new, Cause::Agent)
            };
            updates.push(Update { suspect, sample, old, new, cause });
        }
        Ok(updates)
    }

    fn enter(
        &self,
        Update { suspect, sample, old, mut new, cause }: Update,
        clues: Clues<'_>,
        is_sound: bool,
    ) -> Result<(), Error> {
        self.store.keep(sample.content())?;
        if let Some(then) = self.memory.generation.filter(|_| cause == Cause::Agent)
            && let Some(earlier) = self.store.content(old.seen)?.flatten()
        {
            self.workspace.search.inventory.learn_earlier_text(&suspect.path, then, Source::of_any(&earlier).digest());
        }
        match cause {
            Cause::Agent if suspect.is_named || clues.follows_shell => {
                self.store.claim(&suspect.path, &sample.signature(), new.seen)?
            }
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

    /// An edit through dryfit has been judged, and its errors given.
    fn follow_own_commits(&mut self) -> Result<(), Error> {
        let (commits, known) = (self.workspace.commits.after(self.memory.commit.unwrap_or(0)), self.memory.commit);
        self.memory.commit = commits.last().map(|commit| commit.number).or(known).or(Some(0));
        for commit in commits.iter().filter(|_| known.is_some()) {
            let checked = Vec::from_iter(commit.files.iter().filter(|(path, ..)| self.is_noted(path, false)));
            let rows = checked.iter().map(|(path, ..)| Ok(self.store.row(path)?.unwrap_or_default()));
            let rows = rows.collect::<Result<Vec<_>, Error>>()?;
            if self.has_pending()?
                || checked.iter().zip(&rows).any(|((_, before, _), row)| row.seen != before.map(Into::into))
            {
                continue;
            }
            self.state.told = commit.errors.iter().map(essence).collect();
            self.store.at_once(|| {
                for ((path, _, after), row) in checked.iter().zip(rows) {
                    let seen = self.store.keep(after.as_deref())?;
                    let sound = if commit.errors.is_empty() { seen } else { row.sound };
                    self.store.put(path, &Row { stamp: None, seen, sound, ..row })?;
                }
                self.write_state()
            })?;
        }
        Ok(())
    }
}
