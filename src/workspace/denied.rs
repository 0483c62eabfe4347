//! The drafts of edits that a hook has denied. They are stored, since the agent may go on through another process.

use std::io;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::shelf::{MAX_DRAFTS, Shelved};
use crate::files::{Boundary, Draft, FileChange, Stamp, create_private_folder, replace_file};
use crate::ops::File;
use crate::text::Source;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    steps: Vec<String>,
    files: Vec<StoredFile>,
}

#[derive(Serialize, Deserialize)]
struct StoredFile {
    path: PathBuf,
    origin: Option<PathBuf>,
    /// Before and after, in Base64.
    contents: [Option<String>; 2],
}

pub fn store_denied(folder: &Path, id: &str, draft: &Draft) -> io::Result<()> {
    let content = |file: &Option<File>| file.as_ref().map(|file| BASE64_STANDARD.encode(file.source().encode()));
    let files = draft.files.iter().map(|(path, change)| StoredFile {
        path: path.to_path_buf(),
        origin: change.origin.as_deref().map(Path::to_owned),
        contents: [&change.before, &change.after].map(content),
    });
    create_private_folder(folder)?;
    let mut older = Vec::from_iter(folder.read_dir()?.flatten().map(|entry| entry.path()));
    older.sort_by_cached_key(|path| Stamp::at(path).map(|stamp| stamp.modified));
    older.iter().rev().skip(MAX_DRAFTS - 1).for_each(|path| drop(std::fs::remove_file(path)));
    let stored = Stored { version: VERSION, steps: draft.steps.clone(), files: files.collect() };
    replace_file(&folder.join(id), &serde_json::to_vec(&stored)?)
}

/// `None` unless all its files lie in this workspace.
pub(super) fn load(folder: &Path, id: &str, boundary: &Boundary) -> Option<Shelved> {
    let bytes = std::fs::read(folder.join(Some(id).filter(|id| id.chars().all(char::is_alphanumeric))?)).ok()?;
    let Stored { steps, files, .. } =
        serde_json::from_slice(&bytes).ok().filter(|it: &Stored| it.version == VERSION)?;
    let mut draft = Draft { steps, ..Draft::default() };
    let admitted = |path: &Path| boundary.resolve(path).ok().filter(|path| boundary.ensure_editable(path).is_ok());
    for StoredFile { path, origin, contents } in files {
        let file = |content: String| BASE64_STANDARD.decode(content).map(|bytes| File::Plain(Source::of_any(&bytes)));
        let [before, after] = contents.map(|content| content.map(file).transpose().ok());
        let origin = origin.map_or(Some(None), |origin| admitted(&origin).map(Some))?;
        let change =
            FileChange { before: before?, after: after?, source: origin.clone(), origin, ..FileChange::default() };
        draft.files.insert(admitted(&path)?, change);
    }
    draft.named = draft.paths().cloned().collect();
    Some(Shelved { id: id.to_owned(), draft, ledger: Default::default() })
}
