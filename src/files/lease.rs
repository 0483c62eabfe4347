//! Marks a workspace's cache as in use, and prunes the caches of the others.

use std::cmp::Reverse;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::{Home, create_private_folder};

const LOCK: &str = "in-use.lock";

/// How much is kept of the caches that nobody uses.
#[derive(Clone, Copy)]
struct Limits {
    age: Duration,
    workspaces: usize,
    bytes: u64,
}

const LIMITS: Limits = Limits { age: Duration::from_secs(14 * 24 * 60 * 60), workspaces: 20, bytes: 512 << 20 };

/// While it lives, no process prunes the cache. The lock file's time is that of the last use.
#[derive(Debug)]
pub struct CacheLease(File);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cleanup {
    pub removed_workspaces: usize,
    pub freed_bytes: u64,
    pub kept_workspaces: usize,
    pub kept_bytes: u64,
}

impl CacheLease {
    pub fn take(home: &Home, root: &Path) -> io::Result<Self> {
        let folder = home.cache_of(root);
        loop {
            create_private_folder(&folder)?;
            let lock = open_lock(&folder)?;
            lock.lock_shared()?;
            // Else a pruner had it first, and has taken the folder away.
            if folder.join(LOCK).exists() {
                lock.set_modified(SystemTime::now())?;
                return Ok(Self(lock));
            }
        }
    }
}

impl Drop for CacheLease {
    fn drop(&mut self) {
        drop(self.0.set_modified(SystemTime::now()));
    }
}

/// Removes the caches that are too old, and then the least lately used until the rest fit. Blocking.
pub fn prune_caches(home: &Home) -> Cleanup {
    prune(home, LIMITS)
}

fn prune(home: &Home, limits: Limits) -> Cleanup {
    let last_use = |folder: PathBuf| {
        let used = folder.join(LOCK).metadata().or_else(|_| folder.metadata()).ok()?.modified().ok()?;
        Some((used, folder))
    };
    let entries = home.caches().read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut caches: Vec<_> = folders.filter_map(|entry| last_use(entry.path())).collect();
    caches.sort_by_key(|(used, _)| Reverse(*used));
    let mut cleanup = Cleanup::default();
    for (used, folder) in caches {
        let Ok(lock) = open_lock(&folder) else { continue };
        if lock.try_lock().is_err() {
            continue;
        }
        // Opening may have made the file.
        drop(lock.set_modified(used));
        let bytes = size_of_tree(&folder);
        let fits = cleanup.kept_workspaces < limits.workspaces && cleanup.kept_bytes + bytes <= limits.bytes;
        if fits && used.elapsed().unwrap_or_default() <= limits.age {
            cleanup.kept_workspaces += 1;
            cleanup.kept_bytes += bytes;
        } else if remove(&folder, lock).is_ok() {
            cleanup.removed_workspaces += 1;
            cleanup.freed_bytes += bytes;
        }
    }
    cleanup
}

fn remove(folder: &Path, lock: File) -> io::Result<()> {
    let removed = std::fs::remove_dir_all(folder);
    // Windows may keep a deleted file in its folder until it is closed.
    drop(lock);
    removed.or_else(|_| std::fs::remove_dir(folder))
}

fn open_lock(folder: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(folder.join(LOCK))
}

fn size_of_tree(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).filter(|it| it.is_file()).map(|it| it.len()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Duration = Duration::from_secs(24 * 60 * 60);

    /// Which of four caches of 100 bytes remain. They were used 1, 2, 3 and 30 days ago, and the last is still held.
    fn survivors(limits: Limits) -> [bool; 4] {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path());
        let caches = [1, 2, 3, 30].map(|days| {
            let root = PathBuf::from(format!("project{days}"));
            let lease = Some(CacheLease::take(&home, &root).unwrap()).filter(|_| days == 30);
            let folder = home.cache_of(&root);
            std::fs::write(folder.join("data"), [0; 100]).unwrap();
            open_lock(&folder).unwrap().set_modified(SystemTime::now() - DAY * days).unwrap();
            (folder, lease)
        });
        prune(&home, limits);
        caches.each_ref().map(|(folder, _)| folder.exists())
    }

    #[test]
    fn each_limit_removes_the_oldest_but_never_a_cache_in_use() {
        assert_eq!(survivors(LIMITS), [true; 4]);
        assert_eq!(survivors(Limits { age: DAY * 5 / 2, ..LIMITS }), [true, true, false, true]);
        assert_eq!(survivors(Limits { workspaces: 1, ..LIMITS }), [true, false, false, true]);
        assert_eq!(survivors(Limits { bytes: 250, ..LIMITS }), [true, true, false, true]);
    }
}
