//! Tells when a scan of the inventory is worth making. It is a hint: a scan alone decides what changed.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};
use parking_lot::RwLock;

use super::{Boundary, Generation, Inventory};

type Folders = HashSet<Arc<Path>>;

/// Folders that keep appearing must not keep a scan from ending.
const MAX_REWATCHES: usize = 3;

/// inotify holds any number of folders on one descriptor, but a recursive watch would spend the user's quota
/// on node_modules. Elsewhere each watch takes a handle, and a recursive one costs no more.
const WATCHES_EACH_FOLDER: bool = cfg!(target_os = "linux");

pub struct Watcher {
    boundary: Boundary,
    inventory: Arc<Inventory>,
    signals: Arc<Signals>,
    /// The watch, or why the system refused it.
    watch: Option<notify::Result<RecommendedWatcher>>,
    generation: Generation,
}

struct Signals {
    /// Those whose entries matter.
    folders: RwLock<Folders>,
    /// Something may have changed since the last scan began.
    stirred: AtomicBool,
    /// A watched folder has moved or gone, so a watch may no longer be where its path says.
    displaced: AtomicBool,
    on_stir: Box<dyn Fn() + Send + Sync>,
}

impl Watcher {
    /// Watching begins with the first scan. `on_stir` is called for every event that matters, and must not block.
    pub fn new(boundary: Boundary, inventory: Arc<Inventory>, on_stir: impl Fn() + Send + Sync + 'static) -> Self {
        let (folders, on_stir) = (RwLock::default(), Box::new(on_stir));
        let signals = Arc::new(Signals { folders, stirred: true.into(), displaced: true.into(), on_stir });
        Self { boundary, inventory, signals, watch: None, generation: Generation::default() }
    }

    /// Whether the whole workspace is watched, and no event has come since the last scan. Git's rules are compared
    /// instead: most of their files lie where no watch reaches, and a search must not outrun a change to the others.
    pub fn is_quiet(&self) -> bool {
        matches!(self.watch, Some(Ok(_)))
            && !self.signals.stirred.load(Ordering::SeqCst)
            && !self.inventory.has_outdated_rules()
    }

    pub fn failure(&self) -> Option<&notify::Error> {
        self.watch.as_ref()?.as_ref().err()
    }

    /// Scans the inventory, and moves the watch to the folders that it now has.
    pub fn scan(&mut self) {
        for _ in 0..MAX_REWATCHES {
            self.signals.stirred.store(false, Ordering::SeqCst);
            let displaced = self.signals.displaced.swap(false, Ordering::SeqCst);
            let generation = self.inventory.scan();
            if std::mem::replace(&mut self.generation, generation) == generation && !displaced {
                return;
            }
            let folders: Folders = self.inventory.folders().into_iter().collect();
            if folders == *self.signals.folders.read() && !displaced {
                return;
            }
            // The next turn sees what changed in a folder before its events counted.
            *self.signals.folders.write() = folders;
            // A recursive watch covers new folders already, and under Wine a renewed one is deaf to nested ones.
            if WATCHES_EACH_FOLDER || displaced || self.failure().is_some() {
                // The old watch goes first, since the system bounds their total.
                self.watch = None;
                self.watch = Some(self.watch_folders());
            }
        }
        self.signals.stir();
    }

    fn watch_folders(&self) -> notify::Result<RecommendedWatcher> {
        let (signals, inventory) = (self.signals.clone(), self.inventory.clone());
        let handler = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => signals.receive(&event, &inventory),
            _ => signals.displace(),
        };
        let mut watch = RecommendedWatcher::new(handler, Config::default().with_event_kinds(EventKindMask::CORE))?;
        let paths = if WATCHES_EACH_FOLDER {
            self.signals.folders.read().iter().map(|folder| PathOp::watch_non_recursive(folder.to_path_buf())).collect()
        } else {
            self.boundary.folders().map(PathOp::watch_recursive).collect()
        };
        watch.update_paths(paths).map_err(|error| error.source)?;
        Ok(watch)
    }
}

impl Signals {
    fn receive(&self, event: &Event, inventory: &Inventory) {
        let folders = self.folders.read();
        let is_write = matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
        for path in &event.paths {
            let is_in_view = path.parent().is_some_and(|parent| folders.contains(parent));
            let holds_a_watch = folders.contains(path.as_path()) && (WATCHES_EACH_FOLDER || !is_in_view);
            if !is_write && holds_a_watch {
                self.displace();
            } else if is_in_view && (!is_write || inventory.reads(path)) {
                self.stir();
            }
        }
    }

    fn displace(&self) {
        self.displaced.store(true, Ordering::SeqCst);
        self.stir();
    }

    fn stir(&self) {
        self.stirred.store(true, Ordering::SeqCst);
        (self.on_stir)();
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::mpsc::channel;
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_watch_follows_folders_that_are_made_moved_and_replaced() {
        let scratch = tempfile::tempdir().unwrap();
        let boundary = Boundary::new(scratch.path(), &[]).unwrap();
        let path = |name: &str| boundary.root().join(name);
        let (sender, stirs) = channel();
        let inventory = Arc::new(Inventory::new(boundary.clone(), |_| true));
        let mut watcher = Watcher::new(boundary.clone(), inventory.clone(), move || sender.send(()).unwrap_or(()));
        watcher.scan();
        let mut is_noticed = |name: &str| {
            while inventory.files().iter().all(|file| *file.path != *path(name)) {
                stirs.recv_timeout(Duration::from_secs(180)).expect(name);
                watcher.scan();
            }
            stirs.try_iter().for_each(drop);
        };
        fs::create_dir_all(path("a/deep")).unwrap();
        for name in ["a/deep/first", "a/deep/second"] {
            fs::write(path(name), "").unwrap();
            is_noticed(name);
        }
        fs::rename(path("a"), path("b")).unwrap();
        fs::create_dir_all(path("a/deep")).unwrap();
        for name in ["b/deep/third", "b/deep/fourth", "a/deep/fifth"] {
            fs::write(path(name), "").unwrap();
            is_noticed(name);
        }
    }
}
