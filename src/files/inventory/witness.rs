//! Evidence of one state of a file.

use std::path::Path;
use std::time::SystemTime;

use crate::files::{Stamp, read_bytes};

#[derive(Clone, Debug)]
pub(super) struct Witness {
    pub stamp: Stamp,
    /// Kept only while the stamp has not settled, which is rare: hence the box.
    content: Option<Box<blake3::Hash>>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Comparison {
    Same,
    Different,
    Gone,
}

impl Witness {
    /// `now` must precede the look at the disk, here and in `renew`, or a write between the two could be missed.
    pub fn take(path: &Path, now: SystemTime) -> Option<Self> {
        let stamp = file_stamp(path)?;
        Some(Self { stamp, content: if stamp.settled(now) { None } else { content(path) } })
    }

    /// Compares with the disk, and becomes the evidence of what is there.
    pub fn renew(&mut self, path: &Path, now: SystemTime) -> Comparison {
        let Some(stamp) = file_stamp(path) else { return Comparison::Gone };
        if stamp == self.stamp && self.content.is_none() {
            return Comparison::Same;
        }
        let settled = stamp.settled(now);
        let content = if stamp == self.stamp || !settled { content(path) } else { None };
        let same = stamp == self.stamp && content == self.content;
        *self = Self { stamp, content: content.filter(|_| !settled) };
        if same { Comparison::Same } else { Comparison::Different }
    }
}

fn file_stamp(path: &Path) -> Option<Stamp> {
    path.symlink_metadata().ok().filter(|metadata| metadata.is_file()).as_ref().map(Stamp::of)
}

fn content(path: &Path) -> Option<Box<blake3::Hash>> {
    read_bytes(path).ok().map(|bytes| Box::new(blake3::hash(&bytes)))
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn a_write_that_leaves_the_stamp_as_it_was_is_seen() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a.py");
        std::fs::write(&path, "x = 1").unwrap();
        let same_tick = UNIX_EPOCH + Duration::from_nanos(Stamp::at(&path).unwrap().changed as u64);
        let mut witness = Witness::take(&path, same_tick).unwrap();
        assert_eq!(witness.renew(&path, same_tick), Comparison::Same);

        std::fs::write(&path, "x = 2").unwrap();
        witness.stamp = Stamp::at(&path).unwrap();
        let later = SystemTime::now() + Duration::from_secs(60);
        assert_eq!(witness.renew(&path, later), Comparison::Different);
        assert_eq!(witness.content, None);
    }
}
