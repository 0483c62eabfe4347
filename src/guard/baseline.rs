//! Keeping a session's rows up to date with the disk, and telling the agent's changes from those of others.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::doings::{Doings, Heritage, Marks};
use super::git::Git;
use super::session::{Session, essence};
use super::store::{Row, UNKNOWN, hash};
use crate::budget::Budget;
use crate::error::Error;
use crate::files::{FileError, Stamp, read_bytes, top_of};

/// A larger file is read only once it has changed, and then git or the event must tell what it held.
const MAX_NOTED_BYTES: u64 = 4 << 20;
/// The same where git ignores more code than this, which is then a build's or an installer's.
const MAX_IGNORED_FILES: usize = 2_000;
const MAX_CHECKOUTS: usize = 32;
const FILES_AT_ONCE: usize = 500;

/// Whose the changes since the last event are, where git did not make them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Agent,
    /// The agent's in the files that the event names, and the user's in all others.
    AgentWhereNamed,
    User,
}

/// A file that may differ from its row.
struct Suspect {
    path: PathBuf,
    row: Option<Row>,
    is_ignored: bool,
}

/// A file as it is now.
struct Sample {
    stamp: Option<Stamp>,
    /// `None` where it was not read, and `Some(None)` for no file.
    content: Option<Option<Vec<u8>>>,
}

impl Session<'_> {
    /// Takes the files as the baseline. What one held that has changed after `time` is not known.
    pub async fn note(&mut self, time: Option<SystemTime>, budget: &Budget) -> Result<(), Error> {
        let _phase = self.workspace.search.activity.begin("noting the files", 0);
        self.memory.commit = Some(self.workspace.commits.after(0).last().map_or(0, |commit| commit.number));
        let generation = self.workspace.search.inventory.scan();
        let suspects = self.suspects(&[])?;
        let reads_ignored = suspects.iter().filter(|suspect| suspect.is_ignored).count() <= MAX_IGNORED_FILES;
        for some in suspects.chunks(FILES_AT_ONCE) {
            budget.ensure_left()?;
            self.store.at_once(|| {
                some.iter().try_for_each(|Suspect { path, is_ignored, .. }| {
                    let sample = Sample::take(path, if *is_ignored && !reads_ignored { 0 } else { MAX_NOTED_BYTES });
                    let is_late = time.zip(Stamp::at(path)).is_some_and(|(time, stamp)| stamp.changed_after(time));
                    let row = self.with_sample(Row::default(), &sample)?.adopted();
                    self.store.put(
                        path,
                        &if is_late && !is_ignored { Row { sound: UNKNOWN, first: UNKNOWN, ..row } } else { row },
                    )
                })
            })?;
        }
        self.doings(Author::User, false, false).await;
        (self.state.is_noted, self.state.is_due) = (true, self.has_pending()?);
        self.write_state().map(|()| self.memory.generation = Some(generation))
    }

    /// Brings the rows up to date. `named` are the files that the event names.
    pub async fn look(&mut self, author: Author, named: &[PathBuf], mentions_stash: bool) -> Result<(), Error> {
        self.follow_own_commits()?;
        let generation = self.workspace.search.inventory.scan();
        let suspects = self.suspects(named)?;
        let marks = self.state.marks.clone();
        let doings = self.doings(author, !suspects.is_empty(), mentions_stash).await;
        let reads_ignored = suspects.iter().filter(|suspect| suspect.is_ignored).count() <= MAX_IGNORED_FILES;
        let rewritten =
            suspects.iter().filter(|it| it.is_ignored && it.row.as_ref().is_some_and(|row| row.seen != UNKNOWN));
        let rewritten = rewritten.filter(|it| it.path.exists() && !named.contains(&it.path)).map(|it| it.path.clone());
        let imported = self.workspace.imported_among(rewritten.collect()).await;

        let (mut updates, mut own) = (Vec::new(), Vec::new());
        for Suspect { path, row, is_ignored } in suspects {
            let is_named = named.contains(&path);
            let sample = Sample::take(&path, if is_ignored && !reads_ignored && !is_named { 0 } else { u64::MAX });
            let unnoted = || if is_named && !self.is_noted(&path, is_ignored) { UNKNOWN } else { None };
            let old = row.unwrap_or_else(|| Row { seen: unnoted(), ..Row::default() }.adopted());
            let (mut new, mut brought) =
                (Row { stamp: sample.trusted_stamp(), seen: sample.text(), ..old.clone() }, None);
            let is_others = match author {
                Author::Agent => is_ignored && !is_named && !imported.contains(&path),
                Author::AgentWhereNamed => !is_named,
                Author::User => true,
            };
            let by_git = doings.get(top_of(&path).unwrap_or(&path)).filter(|_| new.seen != old.seen && !is_named);
            if let Some((git, doings)) = by_git {
                (new, brought) = self.after_git((git, doings), &path, (&old, new), &sample).await?;
            }
            if new.is_pending() && brought.is_none() && new.seen != old.seen {
                if (is_others && !old.is_pending()) || new.seen == UNKNOWN {
                    new = new.adopted();
                } else {
                    own.push((path.clone(), [old.seen, new.seen]));
                }
            }
            self.state.is_due |= new.seen != old.seen && (old.is_pending() || (new.is_pending() && brought.is_some()));
            updates.push((path, old, new, sample, brought));
        }
        let foreseen = std::mem::take(&mut self.memory.foreseen);
        let is_foreseen = own == foreseen && !self.state.is_due && !self.has_pending()?;
        self.state.is_due |= !own.is_empty() && !is_foreseen;
        if !updates.is_empty() || marks != self.state.marks {
            self.store.at_once(|| {
                for (path, old, new, sample, brought) in updates {
                    self.with_sample(Row::default(), &sample)?;
                    if let Some(brought) = brought {
                        self.store.keep(brought.as_deref())?;
                        self.store.set_aside(&path, &old)?;
                    }
                    self.store.put(&path, &Row { sound: if is_foreseen { new.seen } else { new.sound }, ..new })?;
                }
                self.write_state()
            })?;
        }
        self.memory.generation = Some(generation);
        Ok(())
    }

    pub fn has_pending(&self) -> Result<bool, Error> {
        Ok(self.store.altered()?.iter().any(|(_, row)| row.is_pending()))
    }

    /// The row of a file that git may have written. If it has, also the content that must be kept for that row.
    async fn after_git(
        &self,
        (git, doings): (&Git, &Doings),
        path: &Path,
        (old, new): (&Row, Row),
        sample: &Sample,
    ) -> Result<(Row, Option<Option<Vec<u8>>>), Error> {
        let (aside, earlier) = (self.store.aside(path)?, self.store.content(old.seen)?.flatten());
        let contents = [earlier.as_deref(), sample.content.as_ref().and_then(Option::as_deref)];
        let brought = match doings.heritage(path, contents, !aside.is_empty()) {
            Heritage::Own => return Ok((new, None)),
            Heritage::Present => None,
            Heritage::Edited(None) => Some(None),
            Heritage::Edited(Some(id)) => git.contents(&[id]).await?.pop().flatten().map(Some),
        };
        Ok(match (aside.into_iter().find(|row| row.seen == new.seen), brought) {
            (Some(Row { sound, first, .. }), _) => (Row { sound, first, ..new }, Some(None)),
            (None, Some(content)) => {
                let text = hash(content.as_deref());
                (Row { sound: text, first: text, ..new }, Some(content))
            }
            (None, None) => (new.adopted(), Some(None)),
        })
    }

    /// Renews the marks. Gives what git has done in each checkout, if that `is_wanted`.
    async fn doings(
        &mut self,
        author: Author,
        is_wanted: bool,
        mentions_stash: bool,
    ) -> HashMap<PathBuf, (Git, Doings)> {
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
            let entries = marks.renew(&git, stamps, author == Author::User).await;
            if is_wanted {
                let doings = Doings::between(&git, [&old, marks], &entries, mentions_stash).await;
                all.insert(top, (git, doings));
            }
        }
        all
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

    /// In the order of paths, as of the last scan.
    fn suspects(&self, named: &[PathBuf]) -> Result<Vec<Suspect>, Error> {
        let inventory = &self.workspace.search.inventory;
        let mut paths = BTreeSet::from_iter(named.iter().cloned());
        if let Some(known) = self.memory.generation.filter(|known| inventory.remembers(*known)) {
            paths.extend(inventory.changes_since(known).into_iter().map(|(path, _)| path));
            paths.extend(
                self.store
                    .altered()?
                    .into_iter()
                    .filter(|(path, row)| is_outdated(row, Stamp::at(path)))
                    .map(|it| it.0),
            );
        } else {
            let mut rows = self.store.all()?;
            let entries = inventory.files().into_iter();
            let changed =
                entries.filter(|it| rows.remove(&*it.path).is_none_or(|row| is_outdated(&row, Some(it.stamp))));
            paths.extend(changed.map(|entry| entry.path.to_path_buf()));
            paths.extend(rows.into_iter().filter(|(path, row)| is_outdated(row, Stamp::at(path))).map(|it| it.0));
        }
        let mut suspects = Vec::new();
        for path in paths.into_iter().filter(|path| path.to_str().is_some() && !path.is_symlink()) {
            let (row, is_ignored) = (self.store.row(&path)?, inventory.ignores(&path));
            if row.is_some() || named.contains(&path) || self.is_noted(&path, is_ignored) {
                suspects.push(Suspect { path, row, is_ignored });
            }
        }
        Ok(suspects)
    }

    /// Whether such a file has a row from the start. A git worktree inside the root is a workspace of its own.
    fn is_noted(&self, path: &Path, is_ignored: bool) -> bool {
        let inventory = &self.workspace.search.inventory;
        self.workspace.is_checked(path, is_ignored)
            && inventory.lists(path)
            && inventory.worktree_of(path).is_none_or(|top| top == self.workspace.boundary.root())
    }

    /// Keeps the sample's content.
    fn with_sample(&self, row: Row, sample: &Sample) -> Result<Row, Error> {
        let seen = sample.content.as_ref().map_or(Ok(UNKNOWN), |content| self.store.keep(content.as_deref()))?;
        Ok(Row { stamp: sample.trusted_stamp(), seen, ..row })
    }
}

impl Sample {
    fn take(path: &Path, max_bytes: u64) -> Self {
        let (now, stamp) = (SystemTime::now(), Stamp::at(path));
        let content = match stamp.is_none_or(|stamp| stamp.size <= max_bytes).then(|| read_bytes(path)) {
            Some(Err(FileError::Missing | FileError::NotAFile)) => Some(None),
            read => read.and_then(Result::ok).map(Some),
        };
        Self { stamp: stamp.filter(|stamp| stamp.settled(now)), content }
    }

    fn text(&self) -> super::store::Text {
        self.content.as_ref().map_or(UNKNOWN, |content| hash(content.as_deref()))
    }

    fn trusted_stamp(&self) -> Option<String> {
        self.stamp.map(spelt)
    }
}

fn is_outdated(row: &Row, stamp: Option<Stamp>) -> bool {
    stamp.map_or(row.seen.is_some(), |stamp| row.stamp != Some(spelt(stamp)))
}

fn spelt(Stamp { modified, changed, size, inode }: Stamp) -> String {
    format!("{modified:x} {changed:x} {size:x} {inode:x}")
}
