//! Keeping the index current for searches, which cannot afford a scan of a large workspace each.
//! Edits do not come this way: they always scan.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::store::Reader;
use super::{Index, IndexError, Refresh};
use crate::files::Watcher;

/// Up to this many files a scan takes about a millisecond, so every search makes one.
const ALWAYS_SCANNED_FILES: usize = 1_000;

/// A burst of events, such as a checkout, causes one refresh: when it pauses, or has gone on for the longer time.
const PAUSE: Duration = Duration::from_millis(300);
const LONGEST_BURST: Duration = Duration::from_secs(5);

/// On network drives and across WSL a watch can stay silent. A search this long after a scan has another made.
const SILENCE_TRUSTED: Duration = Duration::from_secs(10);

/// What a search does about changed files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Refreshing {
    /// Parses those that have been noticed.
    #[default]
    Noticed,
    /// Scans for them first, whatever the watcher says.
    Always,
    /// Only counts them.
    Never,
}

/// How an answer stands to the disk.
#[derive(Clone, Copy, Debug, Default)]
pub struct Currency {
    pub refresh: Refresh,
    pub stale_files: usize,
}

#[derive(Default)]
pub(super) struct Upkeep {
    /// From the first search until the index is cleared.
    watch: Mutex<Option<Watch>>,
    /// dryfit has written since the last scan, and the watcher may not have said so yet.
    written: AtomicBool,
}

struct Watch {
    watcher: Watcher,
    wake: SyncSender<()>,
    scanned: Instant,
}

impl Index {
    /// Makes the next search see what has just been written.
    pub fn mark_stale(&self) {
        self.upkeep.written.store(true, Ordering::SeqCst);
    }

    /// Scans, and parses what has changed.
    pub fn catch_up(self: &Arc<Self>) -> Result<Refresh, IndexError> {
        Ok(self.answer(Refreshing::Always, |_| Ok(()))?.1.refresh)
    }

    /// Removes the database, and says whether there was one. It is built again at the next need.
    pub fn clear(&self) -> Result<bool, IndexError> {
        *self.upkeep.watch.lock() = None;
        *self.names.lock() = Default::default();
        let (writer, existed) = (self.store.write()?, self.store.exists());
        writer.remove().map(|()| existed)
    }

    pub(super) fn answer<T>(
        self: &Arc<Self>,
        refreshing: Refreshing,
        ask: impl Fn(&Reader) -> rusqlite::Result<T>,
    ) -> Result<(T, Currency), IndexError> {
        self.look_around(refreshing == Refreshing::Always);
        if refreshing == Refreshing::Never
            && let Ok(reader) = self.store.read()
            && let (Ok(answer), Ok(stale)) = (ask(&reader), self.stale_files(&reader))
        {
            return Ok((answer, Currency { stale_files: stale.len(), ..Currency::default() }));
        }
        let (answer, refresh) = self.consult(ask)?;
        Ok((answer, Currency { refresh, stale_files: 0 }))
    }

    /// Scans unless the watcher vouches for the last scan.
    fn look_around(self: &Arc<Self>, always: bool) {
        let mut watch = self.upkeep.watch.lock();
        let watch = watch.get_or_insert_with(|| self.start_watching());
        let is_small = self.inventory.file_count() <= ALWAYS_SCANNED_FILES;
        if self.upkeep.written.swap(false, Ordering::SeqCst) || always || is_small || !watch.watcher.is_quiet() {
            self.scan(watch);
        } else if watch.scanned.elapsed() > SILENCE_TRUSTED {
            watch.wake.try_send(()).ok();
        }
    }

    fn scan(&self, watch: &mut Watch) {
        let had_failed = watch.watcher.failure().is_some();
        watch.scanned = Instant::now();
        watch.watcher.scan();
        if let Some(failure) = watch.watcher.failure().filter(|_| !had_failed) {
            self.activity.event(format!("files cannot be watched ({failure}), so every search scans the workspace"));
        }
    }

    fn start_watching(self: &Arc<Self>) -> Watch {
        let (wake, wakings) = sync_channel(1);
        let (index, on_stir) = (Arc::downgrade(self), wake.clone());
        std::thread::spawn(move || keep_current(&index, &wakings));
        let watcher = Watcher::new(self.boundary.clone(), self.inventory.clone(), move || {
            on_stir.try_send(()).ok();
        });
        Watch { watcher, wake, scanned: Instant::now() }
    }
}

/// Ends when the watch is dropped.
fn keep_current(index: &Weak<Index>, wakings: &Receiver<()>) -> Option<()> {
    loop {
        wakings.recv().ok()?;
        let began = Instant::now();
        while began.elapsed() < LONGEST_BURST && wakings.recv_timeout(PAUSE).is_ok() {}
        let index = index.upgrade()?;
        index.scan(index.upkeep.watch.lock().as_mut()?);
        // An index that another process has cleared stays so until it is needed.
        if index.store.exists()
            && let Err(error) = index.consult(|_| Ok(()))
        {
            index.activity.event(error.to_string());
        }
    }
}
