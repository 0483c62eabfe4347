//! The only clock. Whatever is remembered names the revision that it was learnt at, and asks here whether it still holds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;

use super::inventory::{Change, Generation, Inventory, Listing};
use super::{Boundary, Overlays, Reader, Stamp, read_source};
use crate::text::Source;

/// One state of all inputs. The default precedes the first snapshot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision {
    sources: Generation,
    /// Counts the changes to inputs that the inventory does not hold: environments, databases, libraries.
    named: u64,
}

impl Revision {
    pub fn has_same_named_inputs(self, other: Self) -> bool {
        self.named == other.named
    }
}

pub struct Clock {
    reader: Arc<Reader>,
    inventory: Arc<Inventory>,
    named: Mutex<NamedInputs>,
}

#[derive(Default)]
struct NamedInputs {
    stamps: HashMap<PathBuf, Option<Stamp>>,
    changes: u64,
    last_look: Option<SystemTime>,
}

/// Every input at one revision. Texts are read when they are needed, so a later snapshot must confirm what they gave.
pub struct Snapshot {
    pub revision: Revision,
    pub reader: Arc<Reader>,
    inventory: Arc<Inventory>,
    listing: OnceLock<Listing>,
}

/// The state that something was learnt in: a revision, with these texts in place of the disk's.
#[derive(Clone, Debug, Default)]
pub struct Premise {
    revision: Revision,
    digests: BTreeMap<PathBuf, Option<blake3::Hash>>,
    /// A file that was written before this may have been read as it is now, whatever it held at the revision.
    learnt: Option<SystemTime>,
}

impl Premise {
    /// For what has been learnt since the premise was made.
    pub fn extend_to_now(&mut self) {
        self.learnt = Some(SystemTime::now());
    }

    fn precedes_write_to(&self, path: &Path) -> bool {
        Stamp::at(path).zip(self.learnt).is_some_and(|(stamp, learnt)| stamp.changed_after(learnt))
    }
}

impl Clock {
    pub fn new(reader: Arc<Reader>, inventory: Arc<Inventory>) -> Self {
        Self { reader, inventory, named: Mutex::default() }
    }

    /// Sees every change made before the call. An input that was named once stays watched. Blocking.
    pub fn snapshot(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Snapshot {
        let revision = Revision { sources: self.inventory.scan(), named: self.named.lock().look(inputs) };
        Snapshot { revision, reader: self.reader.clone(), inventory: self.inventory.clone(), listing: OnceLock::new() }
    }
}

impl NamedInputs {
    fn look(&mut self, inputs: impl IntoIterator<Item = PathBuf>) -> u64 {
        let last_look = self.last_look.replace(SystemTime::now());
        let mut has_changed = false;
        for (path, known) in &mut self.stamps {
            let stamp = Stamp::at(path);
            has_changed |= std::mem::replace(known, stamp) != stamp;
        }
        for path in inputs {
            self.stamps.entry(path).or_insert_with_key(|path| {
                // It was used before it was named, and may have changed in between.
                let stamp = Stamp::at(path);
                has_changed |= stamp.zip(last_look).is_some_and(|(stamp, look)| stamp.changed_after(look));
                stamp
            });
        }
        self.changes += u64::from(has_changed);
        self.changes
    }
}

impl Snapshot {
    pub fn boundary(&self) -> &Boundary {
        &self.reader.boundary
    }

    pub fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| self.inventory.listing())
    }

    pub fn count_files(&self, is_wanted: impl Fn(&Path) -> bool) -> usize {
        self.inventory.count(is_wanted)
    }

    /// Each symbolic link with the real path that it leads to.
    pub fn links(&self) -> Vec<(PathBuf, PathBuf)> {
        self.inventory.links()
    }

    /// The top of the innermost git worktree that holds the path, unless that is a repository's main one.
    pub fn worktree_of(&self, path: &Path) -> Option<PathBuf> {
        self.inventory.worktree_of(path)
    }

    /// That, or else the workspace's folder that holds the path.
    pub fn top_of(&self, path: &Path) -> PathBuf {
        let boundary = self.boundary();
        self.worktree_of(path).unwrap_or_else(|| boundary.folder_of(path).unwrap_or(boundary.root()).to_owned())
    }

    /// The sources that came, went or were written. `None` where too much has happened to tell.
    pub fn changes_since(&self, earlier: Revision) -> Option<Vec<(PathBuf, Change)>> {
        if earlier == Revision::default() {
            return Some(Vec::new());
        }
        self.inventory.remembers(earlier.sources).then(|| self.inventory.changes_since(earlier.sources))
    }

    /// `texts` may name files that equal the disk's: a file that returns to a known text then counts as unmoved.
    pub fn premise(&self, texts: &Overlays) -> Premise {
        let digests = texts.iter().map(|(path, text)| (path.clone(), text.as_ref().map(Source::digest)));
        Premise { revision: self.revision, digests: digests.collect(), learnt: Some(SystemTime::now()) }
    }

    /// The files in which the disk, with `overlays` over it, may differ from the premise. `None` stands for everything.
    pub fn moved_since(&self, premise: &Premise, overlays: &Overlays) -> Option<Vec<PathBuf>> {
        if premise.revision.named != self.revision.named || premise.revision == Revision::default() {
            return None;
        }
        let written: BTreeSet<PathBuf> = self.changes_since(premise.revision)?.into_iter().map(|it| it.0).collect();
        let on_disk = |path: &Path| read_source(path).ok().as_ref().map(Source::digest);
        let has_moved = |path: &&PathBuf| {
            let now = || overlays.get(*path).map_or_else(|| on_disk(path), |text| text.as_ref().map(Source::digest));
            match premise.digests.get(*path) {
                Some(then) => *then != now(),
                None if written.contains(*path) => {
                    let then = self.inventory.earlier_text(path, premise.revision.sources);
                    then.is_none_or(|then| !premise.precedes_write_to(path) || Some(then) != now())
                }
                None => on_disk(path) != now(),
            }
        };
        let suspects: BTreeSet<_> = written.iter().chain(premise.digests.keys()).chain(overlays.keys()).collect();
        Some(suspects.into_iter().filter(has_moved).cloned().collect())
    }
}

/// Values that are made from the disk, each kept until a file that it depends on moves.
pub struct Derived<K, T>(Mutex<HashMap<K, (Premise, Arc<T>)>>);

impl<K, T> Default for Derived<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, T> Derived<K, T> {
    pub fn get(
        &self,
        snapshot: &Snapshot,
        key: K,
        depends_on: impl Fn(&Path) -> bool,
        make: impl FnOnce() -> T,
    ) -> Arc<T> {
        let disk = Overlays::new();
        let holds = |(premise, _): &(Premise, Arc<T>)| {
            premise.revision == snapshot.revision
                || snapshot.moved_since(premise, &disk).is_some_and(|moved| !moved.iter().any(|it| depends_on(it)))
        };
        let known = self.0.lock().get(&key).cloned();
        let value = known.filter(holds).map_or_else(|| Arc::new(make()), |(_, value)| value);
        self.0.lock().insert(key, (snapshot.premise(&disk), value.clone()));
        value
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn clock() -> (tempfile::TempDir, Clock, PathBuf) {
        let scratch = tempfile::tempdir().unwrap();
        let boundary = Boundary::new(scratch.path(), &[]).unwrap();
        let root = boundary.root().to_owned();
        fs::write(root.join("a.py"), "old").unwrap();
        let inventory = Inventory::new(boundary.clone(), |path| path.extension().is_some_and(|end| end == "py"));
        (scratch, Clock::new(Arc::new(Reader::new(boundary)), Arc::new(inventory)), root)
    }

    #[test]
    fn a_premise_holds_once_its_texts_are_on_disk_and_no_other_file_has_moved() {
        let (_scratch, clock, root) = clock();
        let draft = Overlays::from([(root.join("a.py"), Some(Source::new("new")))]);
        let premise = clock.snapshot([]).premise(&draft);
        let moved = |overlays| clock.snapshot([]).moved_since(&premise, overlays);
        let disk = Overlays::new();
        assert_eq!((moved(&draft), moved(&disk)), (Some(vec![]), Some(vec![root.join("a.py")])));
        fs::write(root.join("a.py"), "new").unwrap();
        assert_eq!(moved(&disk), Some(vec![]));
        fs::write(root.join("b.py"), "").unwrap();
        assert_eq!(moved(&disk), Some(vec![root.join("b.py")]));
    }

    #[test]
    fn a_premise_holds_under_an_overlay_of_the_text_that_a_written_file_is_known_to_have_had() {
        let (_scratch, clock, root) = clock();
        let (file, old, first) = (root.join("a.py"), Source::new("old"), clock.snapshot([]));
        let (premise, way_back) =
            (first.premise(&Overlays::new()), Overlays::from([(file.clone(), Some(old.clone()))]));
        let moved = || clock.snapshot([]).moved_since(&premise, &way_back).unwrap().len();
        // The files' clock lags by up to a tick.
        while !premise.precedes_write_to(&file) {
            fs::write(&file, "new").unwrap();
        }
        assert_eq!(moved(), 1);
        clock.inventory.learn_earlier_text(&file, first.revision.sources, old.digest());
        assert_eq!(moved(), 0);
        let overtaken = first.premise(&Overlays::new());
        assert_eq!(clock.snapshot([]).moved_since(&overtaken, &way_back).unwrap().len(), 1);
        fs::write(&file, "newer").unwrap();
        assert_eq!(moved(), 1);
    }

    #[test]
    fn a_named_input_that_changes_moves_everything() {
        let (_scratch, clock, root) = clock();
        let premise = clock.snapshot([root.join("packages")]).premise(&Overlays::new());
        assert_eq!(clock.snapshot([]).moved_since(&premise, &Overlays::new()), Some(vec![]));
        fs::create_dir(root.join("packages")).unwrap();
        assert_eq!(clock.snapshot([]).moved_since(&premise, &Overlays::new()), None);
    }
}
