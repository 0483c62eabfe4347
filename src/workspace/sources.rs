//! The trees of recently used files, so that a warm read or edit parses nothing twice.

use std::collections::VecDeque;

use parking_lot::Mutex;

use crate::files::WorkspacePath;
use crate::ops::File;
use crate::text::Source;

const MAX_FILES: usize = 64;
/// A tree takes some thirty times the bytes of its text.
const MAX_TEXT_BYTES: usize = 4 << 20;

/// Most recently used first.
#[derive(Default)]
pub(super) struct Sources(Mutex<VecDeque<(WorkspacePath, File)>>);

impl Sources {
    /// Compares the text itself: that costs less than a parse and, unlike a stamp, cannot be fooled.
    pub fn parse(&self, path: &WorkspacePath, source: Source) -> File {
        let kept = self.0.lock().iter().find(|(known, _)| known == path).map(|(_, file)| file.clone());
        let file = kept.filter(|file| *file.source() == source).unwrap_or_else(|| File::new(path, source));
        self.keep(path, file.clone());
        file
    }

    pub fn keep(&self, path: &WorkspacePath, file: File) {
        let mut files = self.0.lock();
        files.retain(|(known, _)| known != path);
        let mut bytes = file.source().text().len();
        let fits = |(_, older): &&(WorkspacePath, File)| {
            bytes += older.source().text().len();
            bytes <= MAX_TEXT_BYTES
        };
        let kept = files.iter().take(MAX_FILES - 1).take_while(fits).count();
        files.truncate(kept);
        files.push_front((path.clone(), file));
    }
}
