//! The BMI store, which several processes may share.
//!
//! A *recipe* is a hash of what is known before the compiler runs: flags, source and imports. The headers that it read
//! are known only afterwards, so a recipe's file lists *variants*, each with those inputs and its product. A BMI is
//! named by its content and never changes.

use std::collections::HashMap;
use std::fs::{File, FileTimes};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::files::{create_private_folder, replace_file};

/// Part of the folder's name, so that another format starts empty.
const VERSION: u32 = 3;
const MAX_BYTES: u64 = 1 << 30;
const VARIANTS_KEPT: usize = 8;

/// What was used this lately may be in some clangd's command, and is never evicted.
pub const IN_USE: Duration = Duration::from_secs(10 * 60);

#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    turns: Mutex<HashMap<blake3::Hash, Weak<tokio::sync::Mutex<()>>>>,
    /// Bytes added since the size was last checked.
    growth: AtomicU64,
    built: AtomicU64,
    copied: AtomicU64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Variant<T> {
    /// Each file that was read, with the digest of its text.
    pub inputs: Vec<(PathBuf, String)>,
    pub product: T,
}

impl Store {
    pub fn new(cache: &Path) -> Self {
        Self {
            folder: cache.join(format!("bmi-v{VERSION}")),
            turns: Mutex::default(),
            growth: AtomicU64::new(MAX_BYTES),
            built: AtomicU64::new(0),
            copied: AtomicU64::new(0),
        }
    }

    /// How many BMIs this process has built, and how many it has copied from the build.
    pub fn additions(&self) -> (u64, u64) {
        (self.built.load(Ordering::Relaxed), self.copied.load(Ordering::Relaxed))
    }

    /// Held while a recipe is made, so that a draft sent again waits for the build that it began.
    pub(super) async fn turn(&self, recipe: blake3::Hash) -> tokio::sync::OwnedMutexGuard<()> {
        let turn = {
            let mut turns = self.turns.lock();
            turns.retain(|_, turn| turn.strong_count() > 0);
            let turn = turns.get(&recipe).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(recipe, Arc::downgrade(&turn));
            turn
        };
        turn.lock_owned().await
    }

    /// The newest first. A damaged file has none.
    pub(super) fn variants<T: DeserializeOwned>(&self, recipe: blake3::Hash) -> Vec<Variant<T>> {
        let path = self.recipe_path(recipe);
        let bytes = std::fs::read(&path).unwrap_or_default();
        mark_used(&path);
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub(super) fn record<T: Serialize + DeserializeOwned>(
        &self,
        recipe: blake3::Hash,
        variant: Variant<T>,
    ) -> io::Result<T> {
        let mut variants = self.variants(recipe);
        variants.insert(0, variant);
        variants.truncate(VARIANTS_KEPT);
        self.write(&self.recipe_path(recipe), &serde_json::to_vec(&variants)?)?;
        Ok(variants.swap_remove(0).product)
    }

    /// The BMI's file, unless it was evicted or cut short.
    pub(super) fn bmi(&self, name: &str, size: u64) -> Option<PathBuf> {
        Some(self.folder.join(name).with_extension("pcm")).filter(|path| holds(path, size))
    }

    /// Adds a BMI, and gives its name.
    pub(super) fn add(&self, bytes: &[u8], built: bool) -> io::Result<String> {
        let name = blake3::hash(bytes).to_hex()[..32].to_owned();
        if self.bmi(&name, bytes.len() as u64).is_none() {
            self.write(&self.folder.join(&name).with_extension("pcm"), bytes)?;
        }
        let count = if built { &self.built } else { &self.copied };
        count.fetch_add(1, Ordering::Relaxed);
        Ok(name)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        replace_file(path, bytes)?;
        if self.growth.fetch_add(bytes.len() as u64, Ordering::Relaxed) >= MAX_BYTES / 16 {
            self.growth.store(0, Ordering::Relaxed);
            self.evict(MAX_BYTES, SystemTime::now() - IN_USE);
        }
        Ok(())
    }

    /// A file with this content, which is evicted like a BMI.
    pub(super) fn keep(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        self.keep_as(Path::new(""), bytes)
    }

    /// The same, but another file for each `name`.
    pub(super) fn keep_as(&self, name: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
        let hash =
            blake3::Hasher::new().update(name.as_os_str().as_encoded_bytes()).update(&[0]).update(bytes).finalize();
        let path = self.folder.join(&hash.to_hex()[..32]).with_extension("txt");
        if !holds(&path, bytes.len() as u64) {
            self.write(&path, bytes)?;
        }
        Ok(path)
    }

    pub(super) fn has_kept(&self, name: &str) -> bool {
        mark_used(&self.folder.join(name));
        self.folder.join(name).is_file()
    }

    pub(super) fn kept(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.folder.join(name)).ok()
    }

    /// A folder that goes when it is dropped, or with a later eviction if the process is killed.
    pub(super) fn scratch(&self) -> io::Result<TempDir> {
        create_private_folder(&self.folder)?;
        TempDir::with_prefix_in("scratch-", &self.folder)
    }

    fn recipe_path(&self, recipe: blake3::Hash) -> PathBuf {
        self.folder.join(&recipe.to_hex()[..32]).with_extension("json")
    }

    /// Removes what was used least lately until the rest fits, but nothing used after `spared`.
    fn evict(&self, limit: u64, spared: SystemTime) {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
        let used = |metadata: &std::fs::Metadata| metadata.accessed().ok().max(metadata.modified().ok());
        entries.sort_by_key(|(metadata, _)| used(metadata));
        let mut size: u64 = entries.iter().map(|(metadata, _)| metadata.len()).sum();
        for (metadata, path) in entries.iter().take_while(|(metadata, _)| used(metadata) < Some(spared)) {
            if metadata.is_dir() && used(metadata) < Some(spared - IN_USE) {
                drop(std::fs::remove_dir_all(path));
            } else if size > limit && std::fs::remove_file(path).is_ok() {
                size -= metadata.len();
            }
        }
    }
}

/// Whether the file is there whole. Asking counts as a use.
fn holds(path: &Path, size: u64) -> bool {
    mark_used(path);
    path.metadata().is_ok_and(|metadata| metadata.len() == size)
}

/// By the access time, since a PCM that imports a header unit remembers that file's modification time.
fn mark_used(path: &Path) {
    let times = FileTimes::new().set_accessed(SystemTime::now());
    drop(File::options().write(true).open(path).and_then(|file| file.set_times(times)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eviction_takes_the_oldest_and_spares_what_is_in_use() {
        let cache = tempfile::tempdir().unwrap();
        let (store, now) = (Store::new(cache.path()), SystemTime::now());
        let names = [30, 20, 0].map(|minutes: u8| {
            let name = store.add(&[minutes; 100], true).unwrap();
            let then = now - Duration::from_secs(u64::from(minutes) * 60);
            let file = File::options().write(true).open(store.bmi(&name, 100).unwrap()).unwrap();
            file.set_times(FileTimes::new().set_accessed(then).set_modified(then)).unwrap();
            name
        });
        let kept = || names.each_ref().map(|name| store.folder.join(name).with_extension("pcm").exists());
        store.evict(250, now - IN_USE);
        assert_eq!(kept(), [false, true, true]);
        store.evict(0, now - IN_USE);
        assert_eq!(kept(), [false, false, true]);
    }

    #[test]
    fn damaged_files_count_as_absent() {
        let cache = tempfile::tempdir().unwrap();
        let (store, recipe) = (Store::new(cache.path()), blake3::hash(b"recipe"));
        let name = store.add(b"whole", true).unwrap();
        store.record(recipe, Variant { inputs: Vec::new(), product: name.clone() }).unwrap();
        assert_eq!(store.variants::<String>(recipe)[0].product, name);
        std::fs::write(store.bmi(&name, 5).unwrap(), "wh").unwrap();
        std::fs::write(store.recipe_path(recipe), "[{").unwrap();
        assert!(store.bmi(&name, 5).is_none() && store.variants::<String>(recipe).is_empty());
    }
}
