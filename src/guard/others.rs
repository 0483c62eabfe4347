//! Changes that have been answered for already: those made through dryfit, and those of other sessions.

use std::path::PathBuf;

use super::session::{Session, essence};
use super::store::{Row, hash};
use crate::error::Error;
use crate::files::read_bytes;

impl Session<'_> {
    /// An edit through dryfit has been judged, and its errors given.
    pub fn follow_own_commits(&mut self) -> Result<(), Error> {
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

    /// What another agent's editing tool has written is this one's baseline, unless its own tool has written the same.
    pub fn follow_claims(&mut self, named: &[PathBuf]) -> Result<(), Error> {
        for (number, path, seen) in self.store.claims_after(self.state.claim)? {
            self.state.claim = number;
            let is_own = named.contains(&path) && hash(read_bytes(&path).ok().as_deref()) == seen;
            if !is_own && self.store.row(&path)?.is_none_or(|row| !row.is_pending() && row.seen != seen) {
                self.store.put(&path, &Row { seen, ..Row::default() }.adopted())?;
                // The disk may have gone back since to what the last scan saw.
                self.memory.generation = None;
            }
        }
        Ok(())
    }
}
