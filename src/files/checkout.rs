//! What a git checkout is made of, read from its files. git itself is not run here: a repository's configuration names
//! programs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::gitignore::{DOT_GIT, Environment, Reading, Repository};
use super::{Overlays, canonical, read_source};

/// The folder that holds `.git`, at or above `path`.
pub fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(DOT_GIT).exists())
}

/// Whether the folder is the top of a checkout that `git worktree add` made. A submodule is none.
pub fn is_linked_worktree(folder: &Path) -> bool {
    let Ok(pointer) = read_source(&folder.join(DOT_GIT)) else { return false };
    // The path may be another system's, so it is not followed.
    pointer.text().trim_end().rsplit(['/', '\\']).nth(1) == Some("worktrees")
}

/// Whether the path is a `.git` or lies in one, under whatever name that folder is kept.
pub(super) fn is_gits_own(path: &Path) -> bool {
    // A worktree may itself lie in a bare repository.
    let mut below_top = path.ancestors().take_while(|place| !place.join(DOT_GIT).exists());
    below_top.any(|place| place.file_name().is_some_and(is_dot_git) || is_store(place))
}

/// As git does, on every system: one mount may ignore case where the next does not. NTFS has a short name for it too.
fn is_dot_git(name: &OsStr) -> bool {
    [DOT_GIT, "git~1"].iter().any(|own| name.eq_ignore_ascii_case(own))
}

fn is_store(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && ["objects", "refs"].iter().all(|part| folder.join(part).is_dir())
}

/// The folder of git's own files for the checkout at `top`, and the one that all its worktrees share.
pub fn stores_of(top: &Path) -> Option<[PathBuf; 2]> {
    let repository = Repository::at(top, &mut Reading::new(&Environment::default(), &Overlays::new()))?;
    Some([repository.git_dir, repository.common_dir])
}

fn common_store(top: &Path) -> Option<PathBuf> {
    canonical(&stores_of(top)?[1]).ok()
}

/// The tops of all checkouts of the repository that has one at `top`.
pub(super) fn worktrees(top: &Path) -> Vec<PathBuf> {
    let Some(store) = common_store(top) else { return Vec::new() };
    let listed = store.join("worktrees").read_dir().into_iter().flatten().flatten();
    let dot_gits = listed.filter_map(|entry| path_in(&entry.path().join("gitdir"))).chain([store.clone()]);
    let tops = dot_gits.filter_map(|dot_git| Some(dot_git.parent()?.to_owned()));
    // git goes on listing a worktree whose folder has since become something else.
    tops.filter(|top| common_store(top).as_ref() == Some(&store)).collect()
}

/// The same folder in each checkout of its repository. Empty unless git lists its own checkout among them.
pub fn counterparts(folder: &Path) -> Vec<PathBuf> {
    let Some((top, part)) = top_of(folder).and_then(|top| Some((top, folder.strip_prefix(top).ok()?))) else {
        return Vec::new();
    };
    let tops = Some(worktrees(top)).filter(|tops| tops.iter().any(|listed| listed == top)).unwrap_or_default();
    tops.iter().map(|other| other.iter().chain(part).collect()).collect()
}

/// The path that one of git's one-line files holds.
fn path_in(file: &Path) -> Option<PathBuf> {
    canonical(&file.parent()?.join(read_source(file).ok()?.text().trim())).ok()
}
