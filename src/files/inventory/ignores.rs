//! What a scan leaves out: installed and built files, known by what their tools put there, never by a folder's size.

use std::ffi::OsStr;
use std::path::Path;

pub(super) fn is_never_entered(name: &OsStr) -> bool {
    [".git", "node_modules", "__pycache__"].iter().any(|skipped| name == *skipped)
}

/// An environment, or a tool's cache such as cargo's `target`.
pub(super) fn holds_no_sources(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"].iter().any(|marker| folder.join(marker).exists())
        || ["site-packages", "CMakeFiles"].iter().any(|name| folder.ends_with(name))
}
