//! Where a checkout keeps git's own files.

use std::path::{Path, PathBuf};

use super::{DOT_GIT, Reading};
use crate::files::canonical;

pub(in crate::files) struct Repository {
    /// The outermost folder of the checkout.
    pub top: PathBuf,
    pub git_dir: PathBuf,
    /// What all its worktrees share.
    pub common_dir: PathBuf,
    pub branch: Option<String>,
}

impl Repository {
    /// The checkout whose top is this very folder. In a worktree or a submodule, `.git` is a file that leads elsewhere.
    pub fn at(top: &Path, reading: &mut Reading) -> Option<Self> {
        let git_dir = match reading.text(&top.join(DOT_GIT)) {
            Some(pointer) => top.join(pointer.strip_prefix("gitdir:")?.trim()),
            None => top.join(DOT_GIT),
        };
        let head = reading.text(&git_dir.join("HEAD"))?;
        let branch = head.trim().strip_prefix("ref: refs/heads/").map(str::to_owned);
        let git_dir = canonical(&git_dir).unwrap_or(git_dir);
        let common_dir = reading.text(&git_dir.join("commondir")).map_or(git_dir.clone(), |it| git_dir.join(it.trim()));
        Some(Self { top: top.to_owned(), git_dir, common_dir, branch })
    }
}
