//! A cheap witness that a file has not changed.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    /// Nanoseconds since 1970.
    pub modified: i64,
    /// The inode's change time where there is one: `cp -p` and `mv` can keep the other two.
    pub changed: i64,
    pub size: u64,
    /// Where there is one. Moving a folder puts other files at the same paths, with their times untouched.
    pub inode: u64,
}

impl Stamp {
    /// `None` where nothing can be seen at the path.
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec()), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, 0);
        Self { modified, changed, size: metadata.len(), inode }
    }

    /// Whether the file's time is well before its last change, so that a write may have left that time as it was.
    pub fn is_backdated(&self) -> bool {
        self.changed.saturating_sub(self.modified) > Duration::from_secs(1).as_nanos() as i64
    }

    pub fn changed_after(&self, time: SystemTime) -> bool {
        self.changed > nanoseconds(time)
    }

    /// Whether any write after `seen` must give another stamp.
    ///
    /// File times advance in ticks, so a second write in the same tick can leave the stamp as it was.
    /// Until a stamp has settled, only the content can show that a file is unchanged.
    pub fn settled(&self, seen: SystemTime) -> bool {
        let whole_seconds = self.changed % 1_000_000_000 == 0;
        let tick = if whole_seconds { Duration::from_secs(2) } else { Duration::from_millis(20) };
        nanoseconds(seen).abs_diff(self.changed) > tick.as_nanos() as u64
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}
