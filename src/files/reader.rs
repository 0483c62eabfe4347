//! Reading the workspace's files, with the trees of recent ones kept, so that a warm read or edit parses nothing twice.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::{Boundary, FileError, WorkspacePath, read_source};
use crate::ops::File;
use crate::text::Source;

const MAX_FILES: usize = 64;
/// A tree takes some thirty times the bytes of its text.
const MAX_TEXT_BYTES: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct BadFile {
    pub path: String,
    pub cause: FileError,
}

impl BadFile {
    pub fn new(path: &WorkspacePath, cause: impl Into<FileError>) -> Self {
        Self { path: path.to_string(), cause: cause.into() }
    }
}

pub struct Reader {
    pub boundary: Boundary,
    /// Most recently used first.
    recent: Mutex<VecDeque<(WorkspacePath, File)>>,
}

impl Reader {
    pub fn new(boundary: Boundary) -> Self {
        Self { boundary, recent: Mutex::default() }
    }

    /// The file as it is on disk now.
    pub fn read(&self, path: &WorkspacePath) -> Result<File, BadFile> {
        Ok(self.parse(path, self.read_text(path)?))
    }

    pub fn read_text(&self, path: &WorkspacePath) -> Result<Source, BadFile> {
        read_source(path).map_err(|cause| BadFile::new(path, cause))
    }

    /// Compares the text itself: that costs less than a parse and, unlike a stamp, cannot be fooled.
    pub fn parse(&self, path: &WorkspacePath, source: Source) -> File {
        let kept = self.recent.lock().iter().find(|(known, _)| known == path).map(|(_, file)| file.clone());
        let file = kept.filter(|file| *file.source() == source).unwrap_or_else(|| File::new(path, source));
        self.keep(path, file.clone());
        file
    }

    pub fn keep(&self, path: &WorkspacePath, file: File) {
        let mut files = self.recent.lock();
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
