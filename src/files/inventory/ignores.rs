//! What a scan leaves out.

use std::ffi::OsStr;
use std::path::Path;

use ignore::WalkBuilder;

/// An ignored folder with more entries than this, at any depth, is taken for build output and dropped whole.
pub(super) const MAX_IGNORED_ENTRIES: usize = 4_000;

pub(super) fn is_never_entered(name: &OsStr) -> bool {
    [".git", "node_modules", "dist", "__pycache__"].iter().any(|skipped| name == *skipped)
}

/// A virtual environment, or a tool's cache such as cargo's `target`.
pub(super) fn holds_no_sources(folder: &Path) -> bool {
    ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|marker| folder.join(marker).exists())
}

pub(super) fn is_crowded(folder: &Path) -> bool {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).filter_entry(|entry| !is_never_entered(entry.file_name()));
    walk.build().nth(MAX_IGNORED_ENTRIES + 1).is_some()
}
