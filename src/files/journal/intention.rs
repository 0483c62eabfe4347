//! A commit that is about to begin, in a form by which another process can tell later what became of it.

use serde::{Deserialize, Serialize};

use super::record::hash;
use super::{FileWrite, Writer};
use crate::files::read_bytes;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intention {
    /// The grade of its check.
    pub grade: String,
    /// Each as replies show it, with the hashes of its content before and after.
    pub files: Vec<(String, [Option<String>; 2])>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    Written,
    NotWritten,
    /// Its files have been changed since.
    Unknown,
}

impl Intention {
    pub fn new(grade: &str, writes: &[FileWrite]) -> Self {
        let file = |it: &FileWrite| (it.path.to_string(), [&it.before, &it.after].map(|bytes| hash(bytes.as_deref())));
        Self { grade: grade.to_owned(), files: writes.iter().map(file).collect() }
    }
}

impl Writer {
    /// A writer exists only once a commit that was cut off has been finished or reverted.
    pub fn fate_of(&self, intention: &Intention) -> Fate {
        let root = self.journal.boundary.root();
        let now = Vec::from_iter(intention.files.iter().map(|it| hash(read_bytes(&root.join(&it.0)).ok().as_deref())));
        let is_as = |side: usize| intention.files.iter().map(|(_, hashes)| &hashes[side]).eq(&now);
        match () {
            () if is_as(1) => Fate::Written,
            () if is_as(0) => Fate::NotWritten,
            () => Fate::Unknown,
        }
    }
}
