//! Watches the few files that matter for modules: the database, its sources, and the known modmaps and PCMs.
//!
//! It compares stamps, because most build products do not exist until the first build, and events do not cross WSL.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Weak;
use std::time::{Duration, Instant, SystemTime};

use tokio::task::block_in_place;

use super::Build;
use crate::files::Stamp;
use crate::toolchains::cpp::command::Commands;

const INTERVAL: Duration = Duration::from_millis(250);
/// A build is taken to have ended when it has written nothing for this long.
const QUIET: Duration = Duration::from_millis(750);
/// A large project is looked at less often, so that watching takes a hundredth of a core at most.
const REST: u32 = 100;

#[derive(Debug, Default)]
pub struct Watch {
    sources: HashMap<PathBuf, Option<Stamp>>,
    products: HashMap<PathBuf, Option<Stamp>>,
    /// When the build last wrote something, until a refresh follows.
    stirred: Option<Instant>,
    pub source_changes: usize,
    pub last_change: Option<SystemTime>,
}

impl Watch {
    /// Turns to the files of newly read commands.
    pub fn follow(&mut self, commands: &Commands) {
        self.look();
        self.sources = commands.listed().map(|(file, _)| (file.to_owned(), Stamp::at(file))).collect();
        self.products = commands.witnesses().into_iter().collect();
        self.stirred = None;
    }

    /// The number of watched files that exist.
    pub fn count(&self) -> usize {
        self.sources.values().chain(self.products.values()).flatten().count()
    }

    pub fn look(&mut self) {
        let changes = |files: &mut HashMap<PathBuf, Option<Stamp>>| {
            let changed = files.iter_mut().map(|(path, stamp)| std::mem::replace(stamp, Stamp::at(path)) != *stamp);
            changed.filter(|changed| *changed).count()
        };
        let (sources, products) = (changes(&mut self.sources), changes(&mut self.products));
        self.source_changes += sources;
        if products > 0 {
            self.stirred = Some(Instant::now());
        }
        if sources + products > 0 {
            self.last_change = Some(SystemTime::now());
        }
    }

    /// True once for each burst of the build's writes, when it has ended.
    pub fn burst_ended(&mut self) -> bool {
        self.stirred.take_if(|last| last.elapsed() >= QUIET).is_some()
    }
}

/// Runs until the project is dropped. No answer rests on it: each call refreshes the project itself.
pub async fn keep_watch(build: Weak<Build>) {
    let mut pause = INTERVAL;
    loop {
        tokio::time::sleep(pause).await;
        let Some(build) = build.upgrade() else { return };
        let started = Instant::now();
        let is_due = block_in_place(|| build.build_has_ended());
        pause = INTERVAL.max(started.elapsed() * REST);
        if is_due {
            build.refresh().await;
        }
    }
}
