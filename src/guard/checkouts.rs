//! Following a session's checkouts, so that what git writes becomes its baseline.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::carry::without_change;
use super::doings::{Doings, Heritage, Marks};
use super::git::Git;
use super::session::Session;
use super::store::{Row, UNKNOWN, hash};
use super::suspects::{Sample, Suspect};
use crate::error::Error;
use crate::files::top_of;

const MAX_CHECKOUTS: usize = 32;

/// By the top of each checkout in which git may have written.
pub type Checkouts = HashMap<PathBuf, (Git, Doings)>;

/// The row of a file that git has written.
pub struct Inherited {
    pub row: Row,
    /// A content that the row names, and that must be kept with it.
    pub content: Option<Vec<u8>>,
}

impl Session<'_> {
    /// Renews the marks. Gives what git has done in each checkout, if that `is_wanted`.
    pub async fn doings(&mut self, is_by_user: bool, is_wanted: bool, mentions_stash: bool) -> Checkouts {
        let (boundary, mut all) = (&self.workspace.boundary, HashMap::new());
        let inner =
            BTreeSet::from_iter(self.workspace.search.inventory.checkouts().iter().map(|top| top.to_path_buf()));
        let own = top_of(boundary.root()).filter(|top| !inner.contains(*top)).map(Path::to_owned);
        for top in own.into_iter().chain(inner).take(MAX_CHECKOUTS) {
            let (stamps, marks) = (Marks::stamps_at(&top), self.state.marks.entry(top.clone()).or_default());
            if marks.are_at(&stamps) && !(is_wanted && mentions_stash) {
                continue;
            }
            let (Ok(git), old) = (Git::around(&top, boundary).await, marks.clone()) else { continue };
            let entries = marks.renew(&git, stamps, is_by_user).await;
            if is_wanted {
                let doings = Doings::between(&git, [&old, marks], &entries, mentions_stash).await;
                all.insert(top, (git, doings));
            }
        }
        all
    }

    /// `None` where git did not write the file.
    pub async fn inherited(
        &self,
        checkouts: &Checkouts,
        suspect: &Suspect,
        old: &Row,
        sample: &Sample,
    ) -> Result<Option<Inherited>, Error> {
        let Suspect { path, is_named, .. } = suspect;
        let top = Some(path).filter(|_| !checkouts.is_empty()).and_then(|path| top_of(path));
        let Some((git, doings)) = top.and_then(|top| checkouts.get(top)) else { return Ok(None) };
        let (new, aside, earlier) = (sample.row(old), self.store.aside(path)?, self.store.content(old.seen)?.flatten());
        let taken = aside.iter().filter_map(|row| self.store.content(row.seen).transpose());
        let taken = taken.collect::<Result<Vec<_>, _>>()?;
        let (before, content) = match doings.heritage(path, [earlier.as_deref(), sample.content()], &taken) {
            Heritage::Own => return Ok(None),
            // The event tells what its tool found there.
            _ if *is_named => (UNKNOWN, None),
            Heritage::Present => (new.seen, None),
            Heritage::Edited(None) => (None, None),
            Heritage::Edited(Some(id)) => {
                let content = git.contents(&[id]).await?.pop().flatten();
                (hash(content.as_deref()).or(new.seen), content)
            }
        };
        if let Some(Row { sound, first, .. }) = aside.iter().find(|row| row.seen == new.seen) {
            return Ok(Some(Inherited { row: Row { sound: *sound, first: *first, ..new }, content }));
        }
        let pending = aside.iter().chain([old]).rfind(|row| row.is_pending()).filter(|_| before != UNKNOWN);
        let carried = pending
            .zip(content.as_deref().or(sample.content()))
            .map(|(row, merged)| self.without_change_of(row, merged));
        let content = carried.transpose()?.flatten().or(content);
        let before = hash(content.as_deref()).or(before);
        Ok(Some(Inherited { row: Row { sound: before, first: before, ..new }, content }))
    }

    /// The errors that the agent has brought stay its own when its change is merged with those of others.
    pub fn without_change_of(&self, row: &Row, merged: &[u8]) -> Result<Option<Vec<u8>>, Error> {
        let contents = self.store.content(row.sound)?.zip(self.store.content(row.seen)?);
        Ok(contents
            .map(|(sound, seen)| without_change([&sound.unwrap_or_default(), &seen.unwrap_or_default()], merged)))
    }
}
