//! The errors that a session's changes have brought.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::difference::{as_checked_out, differences, draft_of, in_last_commit};
use super::native::{NativeEdit, earlier_content};
use super::session::Session;
use super::store::{Row, Text, UNKNOWN};
use crate::budget::Budget;
use crate::check::{CheckLevel, Finding, Verdict};
use crate::error::Error;
use crate::files::{Draft, Stamp, WorkspacePath, read_bytes};
use crate::ops::File;
use crate::text::Source;
use crate::workspace::Client;

impl Session<'_> {
    /// Has the files that a tool has just edited count as the agent's, though no earlier event saw them.
    pub fn rewind(
        &mut self,
        edits: &[NativeEdit],
        named: &[(&Path, WorkspacePath)],
        is_new: bool,
    ) -> Result<(), Error> {
        for (given, path) in named {
            let (row, now) = (self.store.row(path)?.unwrap_or_default(), read_bytes(path).ok());
            let told = earlier_content(edits, given, now.as_deref().map(Source::of_any).as_ref());
            if is_new || (told.is_some() && !row.is_pending()) {
                self.state.is_due = true;
                self.store.at_once(|| {
                    let seen = self.store.keep(now.as_deref())?;
                    let sound = told.map_or(Ok(UNKNOWN), |content| self.store.keep(content.as_deref()))?;
                    let first = if is_new || row.first == row.sound { sound } else { row.first };
                    self.store.put(path, &Row { stamp: None, seen, sound, first })
                })?;
            }
        }
        Ok(())
    }

    /// Has what differs from git's last commit count as the agent's, if it was written after `began`.
    pub async fn assume_commit(&mut self, began: Option<SystemTime>) -> Result<(), Error> {
        let Ok(differences) = differences(self.workspace, "HEAD").await else { return Ok(()) };
        let is_late = |path: &Path| {
            began.zip(path.ancestors().find_map(Stamp::at)).is_none_or(|(began, it)| it.changed_after(began))
        };
        for (path, [before, after]) in differences.into_iter().filter(|(path, _)| is_late(path)) {
            self.state.is_due = true;
            self.store.at_once(|| {
                let (seen, sound) = (self.store.keep(after.as_deref())?, self.store.keep(before.as_deref())?);
                self.store.put(&path, &Row { stamp: None, seen, sound, first: sound })
            })?;
        }
        Ok(())
    }

    /// Finds the earlier texts that are not known, in the event or in git. Gives the named files that neither has.
    pub async fn complete(
        &self,
        edits: &[NativeEdit],
        named: &[(&Path, WorkspacePath)],
    ) -> Result<Vec<WorkspacePath>, Error> {
        let mut unknown = Vec::new();
        for (path, row) in self.store.altered()?.into_iter().filter(|(_, row)| row.sound == UNKNOWN) {
            let now = self.store.content(row.seen)?.flatten().map(|content| Source::of_any(&content));
            let own = named.iter().find(|(_, named)| **named == *path);
            let earlier = match own.and_then(|(given, _)| earlier_content(edits, given, now.as_ref())) {
                Some(told) => Some(told),
                None => in_last_commit(self.workspace, &path)
                    .await
                    .map(|content| Some(as_checked_out(content, now.as_ref()))),
            };
            unknown.extend(own.filter(|_| earlier.is_none()).map(|(_, path)| path.clone()));
            self.store.at_once(|| {
                let sound = earlier.map_or(Ok(row.seen), |content| self.store.keep(content.as_deref()))?;
                self.store.put(&path, &Row { sound, first: sound, ..row })
            })?;
        }
        Ok(unknown)
    }

    /// Checks all that has changed since the agent had last brought no error. With none now, that time is now.
    pub async fn review(&mut self, client: &Client, budget: &Budget) -> Result<Verdict, Error> {
        let rows = self.store.altered()?;
        // The search for errors ends soon after the first, unless that may be one that the agent knows.
        let level = if self.state.told.is_empty() { CheckLevel::Full } else { CheckLevel::Warn };
        let (mut verdict, has_old) = self.new_errors(client, &rows, level, budget).await?;
        if has_old && verdict.introduced.is_empty() && level == CheckLevel::Full {
            (verdict, _) = self.new_errors(client, &rows, CheckLevel::Warn, budget).await?;
        }
        self.state.is_due = false;
        if verdict.introduced.is_empty() && verdict.unfinished.is_none() {
            self.state.told.clear();
            self.memory.ledger = Default::default();
            let mut pending = rows.into_iter().filter(|(_, row)| row.is_pending());
            self.store.at_once(|| {
                pending.try_for_each(|(path, row)| self.store.put(&path, &Row { sound: row.seen, ..row }))
            })?;
        }
        Ok(verdict)
    }

    /// Those of the step, held against the start of the session. Also tells whether any of them proved old.
    async fn new_errors(
        &mut self,
        client: &Client,
        rows: &[(PathBuf, Row)],
        level: CheckLevel,
        budget: &Budget,
    ) -> Result<(Verdict, bool), Error> {
        let step = self.draft(rows, |row| row.sound)?;
        let mut verdict = client.review(self.workspace, step, (level, &mut self.memory.ledger), budget).await?;
        let is_first_step = rows.iter().all(|(_, row)| row.first == row.sound);
        if is_first_step || (verdict.introduced.is_empty() && verdict.excused.is_empty()) {
            return Ok((verdict, false));
        }
        let mut whole = self.draft(rows, |row| row.first)?;
        let found = verdict.introduced.len();
        let erring = BTreeSet::from_iter(verdict.introduced.iter().map(|error| error.path.clone()));
        let hidden = verdict.excused.iter().map(|(error, _)| error).filter(|error| is_written_by(&whole, error));
        let hidden = Vec::from_iter(hidden.cloned());
        // An error that an earlier step mended, and that this one brings back, is an old one.
        if !erring.is_empty() {
            erring.iter().for_each(|path| drop(whole.open(self.workspace.reader(), path)));
            whole.focus = Some(erring);
            let old = client.review(self.workspace, whole, (level, &mut self.memory.ledger.clone()), budget).await?.old;
            let is_same = |one: &Finding, other: &Finding| {
                (&one.path, &one.range, &one.message) == (&other.path, &other.range, &other.message)
            };
            verdict.introduced.retain(|error| !old.iter().any(|old| is_same(old, error)));
        }
        let has_old = verdict.introduced.len() < found;
        verdict.introduced.extend(hidden);
        Ok((verdict, has_old))
    }

    fn draft(&self, rows: &[(PathBuf, Row)], earlier: fn(&Row) -> Text) -> Result<Draft, Error> {
        let mut changes = Vec::new();
        for (path, row) in rows.iter().filter(|(_, row)| earlier(row) != row.seen) {
            let contents = self.store.content(earlier(row))?.zip(self.store.content(row.seen)?);
            changes.extend(contents.map(|contents| (path.clone(), contents.into())));
        }
        Ok(draft_of(self.workspace, changes))
    }
}

/// Whether the error's line is one that the session has written, when an older error may have hidden it.
fn is_written_by(whole: &Draft, error: &Finding) -> bool {
    let is_old = |file: &File| file.source().text().lines().any(|line| line.trim() == error.line);
    whole.candidate(&error.path).is_some() && !whole.files.values().flat_map(|change| &change.before).any(is_old)
}
