//! A lasting copy of one worktree, with a draft laid over it, for judges that cannot be shown an overlay.

mod copying;
mod manifest;
mod packages;
mod products;
mod selection;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use copying::{Content, Copier};
use manifest::{Copy, Manifest};
use rayon::prelude::*;
use selection::{Original, Selection, describes_build};
use tokio::time::Instant;

use crate::error::Error;
use crate::files::{Boundary, Overlays, Stamp, canonical, create_private_folder};
use crate::process::Launcher;

/// So many files are written between two looks at the time.
const BATCH: usize = 512;

/// Equal for equal content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State(u128);

pub struct Mirror {
    /// The worktree.
    pub top: PathBuf,
    /// Its copy.
    pub tree: PathBuf,
    /// It holds the tree, and what judges keep beside that.
    pub folder: PathBuf,
    pub launcher: Launcher,
    /// The links that this system could not make, each with the cause.
    pub unlinked: Vec<(Arc<Path>, String)>,
    selection: Selection,
    manifest: Manifest,
    copier: Copier,
    _lock: File,
}

impl Mirror {
    /// Takes the first copy in `cache` that no other process holds. Links in it are spelt for the launcher's programs.
    pub fn open(cache: &Path, boundary: &Boundary, top: &Path, launcher: Launcher) -> Result<Self, Error> {
        let key = blake3::hash(format!("{}\n{:?}", top.display(), launcher.place()).as_bytes()).to_hex();
        let open = || {
            let (folder, _lock) = take_free_folder(&cache.join("mirrors"), &key[..8])?;
            let manifest = Manifest::open(&folder, top)?;
            // It keeps scans out, where the cache lies in the workspace.
            fs::write(folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
            // Python names a package after its folder.
            let tree = folder.join("tree").join(top.file_name().unwrap_or("root".as_ref()));
            fs::create_dir_all(&tree)?;
            // ty and Ruff heed `.gitignore` only below the mark of a repository. git and Go pass over this one.
            fs::create_dir_all(tree.with_file_name(".jj"))?;
            io::Result::Ok((folder, tree, manifest, _lock))
        };
        let (folder, tree, manifest, _lock) = open().map_err(unwritable)?;
        let (selection, copier) = (Selection::new(boundary, top)?, Copier::new(&tree, &manifest));
        Ok(Self {
            top: top.to_owned(),
            tree,
            folder,
            launcher,
            unlinked: Vec::new(),
            selection,
            manifest,
            copier,
            _lock,
        })
    }

    /// A path outside the worktree stays as it is.
    pub fn copy_of(&self, path: &Path) -> PathBuf {
        let below = path.strip_prefix(&self.top).ok().filter(|_| !path.starts_with(&self.folder));
        below.map_or_else(|| path.to_owned(), |below| self.tree.iter().chain(below).collect())
    }

    pub fn original_of(&self, copy: &Path) -> PathBuf {
        copy.strip_prefix(&self.tree).map_or_else(|_| copy.to_owned(), |below| self.top.iter().chain(below).collect())
    }

    pub fn state(&self) -> State {
        State(self.manifest.digests().fold(0, |all, digest| all ^ digest))
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.manifest.get(path).is_some()
    }

    /// Brings all but the overlays' files up to date, also those that a judge has written to. Gives the state that
    /// [`Self::lay`] will leave. What is done by the deadline stays done. Blocking.
    pub fn catch_up(&mut self, overlays: &Overlays, deadline: Instant) -> Result<State, Error> {
        let (now, keeps_times) = (SystemTime::now(), self.manifest.is_empty());
        let were_bare = std::mem::take(&mut self.selection.bare_folders);
        let wanted = self.selection.look(&self.tree);
        let is_stale = |(path, original): &&(Arc<Path>, Original)| {
            !self.intact(path).is_some_and(|copy| match original {
                Original::File { stamp, is_ignored } => {
                    copy.original == Some(*stamp) && copy.may_be_built == *is_ignored
                }
                Original::Link(target) => Content::Link(target).digest(path).is_ok_and(|it| it == copy.digest),
            })
        };
        let stale: Vec<_> = wanted.par_iter().filter(is_stale).collect();
        let unknown = stale.iter().filter(|(path, _)| !self.manifest.lists(path)).count();
        if wanted.len() - unknown != self.manifest.len() {
            let kept = foldhash::HashSet::from_iter(wanted.iter().map(|(path, _)| &**path));
            let gone =
                self.manifest.paths().filter(|path| !kept.contains(&***path) && !overlays.contains_key(&***path));
            self.remove(Vec::from_iter(gone.cloned())).map_err(unwritable)?;
        }
        self.follow_folders(&were_bare).map_err(unwritable)?;
        self.unlinked.clear();
        for batch in stale.chunks(BATCH) {
            if Instant::now() >= deadline {
                return Err(Error::Late("the workspace is still being copied for its judges".to_owned()));
            }
            let writes = batch.iter().filter(|(path, _)| !overlays.contains_key(&**path)).map(|(path, original)| {
                let content = match original {
                    &Original::File { stamp, is_ignored } => {
                        Content::File { stamp: stamp.settled(now).then_some(stamp), is_ignored }
                    }
                    Original::Link(target) => Content::Link(target),
                };
                (path.clone(), content)
            });
            self.write(writes.collect(), keeps_times).map_err(unwritable)?;
        }
        let own = self.texts(overlays).into_iter().flat_map(|(path, bytes)| {
            let laid = bytes.and_then(|bytes| Content::Text(&bytes).digest(&path).ok());
            laid.into_iter().chain(self.manifest.get(&path).map(|copy| copy.digest))
        });
        Ok(State(own.fold(self.state().0, |all, digest| all ^ digest)))
    }

    /// Follows [`Self::catch_up`] with the same overlays.
    pub fn lay(&mut self, overlays: &Overlays) -> Result<(), Error> {
        let texts = self.texts(overlays);
        // Writing below a link would change the user's own file.
        let is_linked = |path: &Path| path.ancestors().skip(1).any(|folder| self.manifest.lists(folder));
        let deleted = HashSet::<&Path>::from_iter(texts.iter().filter(|it| it.1.is_none()).map(|it| &*it.0));
        let is_freed = |path: &Path| path.ancestors().skip(1).any(|folder| deleted.contains(folder));
        if let Some((path, _)) = texts.iter().find(|(path, _)| is_linked(path) && !is_freed(path)) {
            return Err(Error::Unjudgeable(format!(
                "{} lies among installed packages, which are not copied",
                path.display()
            )));
        }
        let gone = texts.iter().filter(|(_, bytes)| bytes.is_none());
        self.remove(gone.map(|(path, _)| path.clone()).collect()).map_err(unwritable)?;
        let writes = texts.iter().filter_map(|(path, bytes)| Some((path.clone(), Content::Text(bytes.as_ref()?))));
        self.write(writes.collect(), false).and_then(|()| self.sweep()).map_err(unwritable)
    }

    fn follow_folders(&self, were_bare: &[Arc<Path>]) -> io::Result<()> {
        let bare = foldhash::HashSet::from_iter(&self.selection.bare_folders);
        for folder in were_bare.iter().filter(|folder| !bare.contains(folder)) {
            let lost = folder.ancestors().take_while(|folder| **folder != *self.top && !folder.exists());
            drop(lost.into_iter().try_for_each(|folder| fs::remove_dir(self.copy_of(folder))));
        }
        bare.iter().try_for_each(|folder| self.copier.make_folder(&self.copy_of(folder)))
    }

    fn texts(&self, overlays: &Overlays) -> Vec<(Arc<Path>, Option<Vec<u8>>)> {
        let own = overlays.iter().filter(|(path, _)| path.starts_with(&self.top));
        own.map(|(path, text)| (path.as_path().into(), text.as_ref().map(|text| text.encode()))).collect()
    }

    /// The file's copy, unless someone has touched that in another way than by building it.
    fn intact(&self, path: &Path) -> Option<&Copy> {
        let (place, copy) = self.manifest.placed(path)?;
        self.copier.stamp(place).is_some_and(|stamp: Stamp| stamp == copy.stamp || copy.may_be_built).then_some(copy)
    }

    fn remove(&mut self, paths: Vec<Arc<Path>>) -> io::Result<()> {
        for path in paths {
            if self.intact(&path).is_some_and(|copy| !copy.may_be_built) {
                self.call_for_sweep()?;
            }
            self.copier.remove(&self.copy_of(&path))?;
            self.manifest.forget(&path);
        }
        Ok(())
    }

    /// A copy that has the content already keeps its time, so that nothing is built again.
    fn write(&mut self, writes: Vec<(Arc<Path>, Content<'_>)>, keeps_times: bool) -> io::Result<()> {
        let digests: Vec<_> = writes.par_iter().map(|(path, content)| content.digest(path).ok()).collect();
        let (mut same, mut changed, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
        for ((path, content), digest) in writes.into_iter().zip(digests) {
            match (digest, self.intact(&path)) {
                (Some(digest), Some(copy)) if copy.digest == digest => same
                    .push((path, Copy { original: content.original(), may_be_built: content.is_ignored(), ..*copy })),
                (Some(digest), _) => {
                    // What the user built must not seem newer than it is.
                    let is_put_back =
                        content.is_ignored() && self.manifest.get(&path).is_some_and(|it| it.digest == digest);
                    changed.push((path, content, digest, keeps_times || is_put_back))
                }
                (None, _) => unreadable.extend(self.manifest.lists(&path).then_some(path)),
            }
        }
        self.remove(unreadable)?;
        if changed
            .iter()
            .any(|(path, content, _, keeps_time)| !keeps_time && !content.is_ignored() && describes_build(path))
        {
            self.call_for_sweep()?;
        }
        self.manifest.announce(changed.iter().map(|(path, ..)| path))?;
        for (path, content, digest, keeps_time) in changed {
            match self.copier.write(&path, &self.copy_of(&path), content, (&self.launcher, keeps_time)) {
                Ok(stamp) => same.push((
                    path,
                    Copy { digest, stamp, original: content.original(), may_be_built: content.is_ignored() },
                )),
                Err(cause) if matches!(content, Content::Link(_)) && cause.kind() != io::ErrorKind::StorageFull => {
                    self.unlinked.push((path, cause.to_string()))
                }
                // It went after it was read, and the next scan will know.
                Err(_) if matches!(content, Content::File { .. }) && !path.exists() => {}
                Err(cause) => return Err(cause),
            }
        }
        self.manifest.record(same)
    }
}

fn take_free_folder(parent: &Path, name: &str) -> io::Result<(PathBuf, File)> {
    create_private_folder(parent)?;
    // Programs print paths with their links resolved.
    let (parent, mut number) = (canonical(parent)?, 0);
    loop {
        let lock = File::create(parent.join(format!("{name}-{number}.lock")))?;
        match lock.try_lock() {
            Ok(()) => return Ok((parent.join(format!("{name}-{number}")), lock)),
            Err(fs::TryLockError::WouldBlock) => number += 1,
            Err(fs::TryLockError::Error(cause)) => return Err(cause),
        }
    }
}

fn unwritable(cause: io::Error) -> Error {
    Error::Refused(format!(
        "the workspace could not be copied for its judges ({cause}); check that dryfit's cache folder is writable and has room"
    ))
}
