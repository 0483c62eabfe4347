//! Showing clang and clangd other text than the disk's, under the files' real names.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use serde_json::json;

use super::{Sources, Store};
use crate::files::{Overlays, aliases};

/// The flags that give each file its text, also under the paths that links give it.
pub fn flags(texts: &Overlays, sources: &Sources, store: &Store) -> io::Result<Vec<String>> {
    let guest = |path: &Path| sources.site.launcher.to_guest(path);
    let mut roots = Vec::new();
    for (file, text) in texts {
        let copy = match text {
            // `#pragma once` would take two files with one copy for the same.
            Some(text) => store.keep_as(file, &text.encode())?,
            // With no copy to find, the search for a header goes on as it will after the deletion.
            None => store.keep_as(file, &[])?.with_extension("deleted"),
        };
        let names = aliases(&sources.links, file).chain([file.clone()]);
        roots
            .extend(names.map(|name| json!({"type": "file", "name": guest(&name), "external-contents": guest(&copy)})));
    }
    if roots.is_empty() {
        return Ok(Vec::new());
    }
    // The system cannot follow `new/../a.h` through a folder that is not made yet. Clang tidies a path that it maps.
    let in_new_folders = texts.keys().filter(|file| file.parent().is_some_and(|folder| !folder.exists()));
    let tops = BTreeSet::from_iter(in_new_folders.filter_map(|file| sources.site.boundary.folder_of(file)).map(guest));
    roots.extend(tops.iter().map(|top| json!({"type": "directory-remap", "name": top, "external-contents": top})));
    let layer = json!({"version": 0, "use-external-names": false, "roots": roots});
    Ok(vec!["-ivfsoverlay".to_owned(), guest(&store.keep(layer.to_string().as_bytes())?)])
}
