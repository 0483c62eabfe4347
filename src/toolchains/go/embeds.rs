//! A `//go:embed` pattern that loses its last file. gopls cannot be shown that.

use std::path::Path;

use globset::GlobBuilder;
use ignore::WalkBuilder;

use super::modules::GO_MOD;
use super::objections::{beside, is_go};
use crate::check::Finding;
use crate::files::{Draft, Reader, WorkspacePath};

const DIRECTIVE: &str = "//go:embed ";

pub fn lost(reader: &Reader, draft: &Draft) -> Vec<Finding> {
    let mut errors = Vec::new();
    for (gone, _) in draft.files.iter().filter(|(_, change)| change.after.is_none()) {
        let inside = |folder: &&Path| reader.boundary.folder_of(folder).is_some();
        let folders: Vec<_> = gone.ancestors().skip(1).take_while(inside).collect();
        let Some(top) = folders.iter().position(|folder| folder.join(GO_MOD).is_file()) else { continue };
        let embedders = folders[..=top].iter().flat_map(|folder| beside(reader, draft, &folder.join(GO_MOD)));
        errors.extend(embedders.filter(|path| is_go(path)).filter_map(|path| lost_by(reader, draft, &path, gone)));
    }
    errors.dedup_by_key(|error| (error.path.clone(), error.range.start));
    errors
}

fn lost_by(reader: &Reader, draft: &Draft, embedder: &WorkspacePath, gone: &WorkspacePath) -> Option<Finding> {
    let source =
        draft.candidate(embedder).map(|file| file.source().clone()).or_else(|| reader.read_text(embedder).ok())?;
    let folder = embedder.parent()?;
    for (at, _) in source.text().match_indices(DIRECTIVE) {
        let Some(patterns) = source.line(source.line_of(at)).trim().strip_prefix(DIRECTIVE) else { continue };
        for pattern in shlex::split(&patterns.replace('`', "\"")).unwrap_or_default() {
            let glob = GlobBuilder::new(pattern.trim_start_matches("all:"))
                .literal_separator(true)
                .build()
                .ok()?
                .compile_matcher();
            let takes =
                |file: &Path| file.strip_prefix(folder).is_ok_and(|it| it.ancestors().any(|it| glob.is_match(it)));
            let on_disk =
                WalkBuilder::new(folder).standard_filters(false).build().flatten().map(|entry| entry.into_path());
            let staying =
                on_disk.filter(|file| takes(file) && file.is_file() && draft.paths().all(|it| **it != **file));
            if takes(gone)
                && !staying.chain(draft.candidates().map(|(path, _)| path.to_path_buf())).any(|it| takes(&it))
            {
                let message = format!("pattern {pattern}: no file would match it once {gone} is gone");
                return Some(Finding::error(embedder, &draft.read(reader, embedder).ok()?, at..at, message));
            }
        }
    }
    None
}
