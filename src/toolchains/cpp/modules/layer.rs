//! Showing clang and clangd other text than the disk's, under the files' real names.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Sources, Store};
use crate::files::read_bytes;
use crate::text::Source;

const DELETED: &[u8] = b"#error this file is deleted\n";

/// The flags that fix each of `files` to the text that it has in `sources`.
pub fn flags<'a>(
    files: impl IntoIterator<Item = &'a PathBuf>,
    sources: &Sources,
    store: &Store,
) -> io::Result<Vec<String>> {
    let guest = |path: &Path| sources.site.launcher.to_guest(path);
    let mut roots = Vec::new();
    for file in files {
        let text = match sources.overlays.get(file) {
            Some(overlay) => overlay.as_ref().map(Source::encode),
            None => read_bytes(file).ok(),
        };
        let copy = store.keep(text.as_deref().unwrap_or(DELETED))?;
        roots.push(json!({"type": "file", "name": guest(file), "external-contents": guest(&copy)}));
    }
    if roots.is_empty() {
        return Ok(Vec::new());
    }
    let layer = json!({"version": 0, "use-external-names": false, "roots": roots});
    Ok(vec!["-ivfsoverlay".to_owned(), guest(&store.keep(layer.to_string().as_bytes())?)])
}
