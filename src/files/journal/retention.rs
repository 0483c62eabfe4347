//! Keeping the journal small without dropping the only copy of something.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::Journal;
use super::record::Record;

pub(super) const MAX_ENTRIES: usize = 200;
const MAX_BYTES: u64 = 64 << 20;
const ONLY_COPIES_STAY: Duration = Duration::from_hours(7 * 24);

pub(super) const LIMITS: &str = "keeps the last 200 edits within 64 MiB, and each deletion for a week";

/// An entry, or the empty file that stands for a run of dropped ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub number: u64,
    pub is_dropped: bool,
}

impl Journal {
    /// Oldest first.
    pub(super) fn places(&self) -> io::Result<Vec<Place>> {
        let mut places = Vec::new();
        if !self.folder.exists() {
            return Ok(places);
        }
        for found in fs::read_dir(&self.folder)? {
            let name = found?.file_name();
            if let Some((number, ending @ ("entry" | "dropped"))) = name.to_str().and_then(|name| name.split_once('.'))
            {
                places.extend(number.parse().map(|number| Place { number, is_dropped: ending == "dropped" }));
            }
        }
        places.sort_unstable();
        Ok(places)
    }

    pub(super) fn path_of(&self, Place { number, is_dropped }: Place) -> PathBuf {
        self.folder.join(format!("{number}.{}", if is_dropped { "dropped" } else { "entry" }))
    }

    /// A commit stands whether or not an old entry can go.
    pub(super) fn drop_old_entries(&self, places: &[Place]) {
        let (mut count, mut bytes, mut follows_gap) = (0, 0, false);
        for &place in places.iter().rev() {
            let path = self.path_of(place);
            let is_kept = !place.is_dropped
                && path.metadata().is_ok_and(|found| {
                    if self.is_spared(place, &found) {
                        return true;
                    }
                    (count, bytes) = (count + 1, bytes + found.len());
                    count == 1 || (count <= MAX_ENTRIES && bytes <= MAX_BYTES)
                });
            if !is_kept && follows_gap {
                let _ = fs::remove_file(&path);
            } else if !is_kept && !place.is_dropped {
                let gap = self.path_of(Place { is_dropped: true, ..place });
                let _ = fs::rename(&path, &gap).and_then(|()| File::create(&gap));
            }
            follows_gap = !is_kept;
        }
    }

    fn is_spared(&self, entry: Place, found: &fs::Metadata) -> bool {
        let Ok(written) = found.modified() else { return true };
        let holds_only_copy = || Record::read_header(&self.path_of(entry)).is_none_or(|it| it.holds_only_copy());
        written.elapsed().unwrap_or_default() < ONLY_COPIES_STAY
            && *self.only_copies.lock().entry((entry.number, written)).or_insert_with(holds_only_copy)
    }
}
