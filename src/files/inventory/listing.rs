//! What one scan found, in a form to look things up in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Entry;

pub struct Listing {
    pub files: HashMap<Arc<Path>, Entry>,
    /// The tops of linked git worktrees, the innermost first.
    pub(super) worktrees: Vec<Arc<Path>>,
    /// The folders that could not be listed, each with the reason.
    pub unreadable: Vec<(PathBuf, String)>,
}

impl Listing {
    pub fn worktree_of(&self, path: &Path) -> Option<&Path> {
        self.worktrees.iter().map(|top| &**top).find(|top| path.starts_with(top))
    }
}
