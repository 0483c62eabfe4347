//! The journal's stored format: one file per commit, enough to take it back.
//!
//! A record is one line of JSON, then the bytes that the commit removed from each file, in order.

use std::fs::File;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::Protection;
use crate::files::access::Access;

/// Version 1 knows only the mode of a file's `protection`, and neither `origin` nor `discards`.
const VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    /// The dryfit process that made the commit.
    pub owner: String,
    pub purpose: Purpose,
    /// The folders that the commit creates, parents first.
    pub folders: Vec<PathBuf>,
    pub files: Vec<FileRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Purpose {
    Edit {
        summary: String,
    },
    Undo {
        entry: u64,
    },
    /// Empty files that stand only for the length of a check.
    Placeholders,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FileRecord {
    pub path: PathBuf,
    /// Hashes of the content; `None` where there is no file.
    pub before: Option<String>,
    pub after: Option<String>,
    /// Of the file before.
    #[serde(flatten)]
    pub protection: Protection,
    /// The path from which the file was moved here.
    pub origin: Option<PathBuf>,
    /// Whether the text before is gone from the workspace, or much of it.
    pub discards: Option<bool>,
    /// How many bytes at each end the commit left alone.
    head: usize,
    tail: usize,
    removed_length: usize,
    #[serde(skip)]
    removed: Vec<u8>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RecordError {
    #[error("it is damaged")]
    Damaged,
    #[error("it has format version {0}, which needs a newer dryfit")]
    Newer(u32),
}

pub(super) fn hash(content: Option<&[u8]>) -> Option<String> {
    content.map(|bytes| blake3::hash(bytes).to_string())
}

impl Record {
    pub fn new(owner: String, purpose: Purpose, folders: Vec<PathBuf>, files: Vec<FileRecord>) -> Self {
        Self { version: VERSION, owner, purpose, folders, files }
    }

    pub fn encode(&self) -> serde_json::Result<Vec<u8>> {
        let mut bytes = serde_json::to_vec(self)?;
        bytes.push(b'\n');
        self.files.iter().for_each(|file| bytes.extend_from_slice(&file.removed));
        Ok(bytes)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, RecordError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let end = memchr::memchr(b'\n', bytes).ok_or(RecordError::Damaged)?;
        let (header, mut rest) = (&bytes[..end], &bytes[end + 1..]);
        let Versioned { version } = serde_json::from_slice(header).or(Err(RecordError::Damaged))?;
        if version > VERSION {
            return Err(RecordError::Newer(version));
        }
        let mut record: Self = serde_json::from_slice(header).or(Err(RecordError::Damaged))?;
        for file in &mut record.files {
            file.removed = rest.split_off(..file.removed_length).ok_or(RecordError::Damaged)?.to_vec();
        }
        Ok(record)
    }

    /// Without the removed bytes, which may be many.
    pub fn read_header(path: &Path) -> Option<Self> {
        serde_json::from_slice(&io::BufReader::new(File::open(path).ok()?).split(b'\n').next()?.ok()?).ok()
    }

    /// Version 1 renamed over a file, so nothing that it staged ever came out of the workspace.
    pub fn swaps(&self) -> bool {
        self.version > 1
    }

    pub fn holds_only_copy(&self) -> bool {
        self.files.iter().any(|file| file.discards.unwrap_or(file.after.is_none()))
    }
}

impl FileRecord {
    pub fn new(path: &Path, before: Option<&[u8]>, after: Option<&[u8]>) -> Self {
        let (old, new) = (before.unwrap_or_default(), after.unwrap_or_default());
        let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
        let removed = old[head..old.len() - tail].to_vec();
        let (before, after) = (hash(before), hash(after));
        let (path, protection, removed_length) = (path.to_owned(), Protection::default(), removed.len());
        Self { path, before, after, protection, origin: None, discards: None, head, tail, removed_length, removed }
    }

    /// A file that was only edited keeps the access that it has now.
    pub fn access_to_restore(&self) -> io::Result<Access> {
        if self.after.is_some() && self.origin.is_none() {
            Access::of(&self.path)
        } else {
            Ok(self.protection.file.clone())
        }
    }

    /// What the file held before, rebuilt from what the commit left in it.
    pub fn original(&self, after: Option<&[u8]>) -> Result<Option<Vec<u8>>, RecordError> {
        let after = after.unwrap_or_default();
        let head = after.get(..self.head).ok_or(RecordError::Damaged)?;
        let tail = &after[after.len().checked_sub(self.tail).ok_or(RecordError::Damaged)?..];
        let original = self.before.as_ref().map(|_| [head, &self.removed, tail].concat());
        if hash(original.as_deref()) == self.before { Ok(original) } else { Err(RecordError::Damaged) }
    }
}
