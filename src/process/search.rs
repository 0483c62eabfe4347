//! Finding programs by name, and never inside the workspace: opening a cloned repository must not run its code.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::files::Boundary;

/// The folders of `PATH`, without those that the workspace could put a program in.
pub fn trusted_path(boundary: &Boundary) -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).filter(|folder| folder.is_absolute() && !boundary.could_supply(folder)).collect()
}

pub fn find(candidate: &str, boundary: &Boundary) -> Option<PathBuf> {
    if let Some(below_home) = candidate.strip_prefix("~/") {
        return runnable(&dirs::home_dir()?.join(below_home), boundary);
    }
    if Path::new(candidate).is_absolute() {
        return runnable(Path::new(candidate), boundary);
    }
    trusted_path(boundary).iter().find_map(|folder| find_in(folder, candidate, boundary))
}

fn find_in(folder: &Path, candidate: &str, boundary: &Boundary) -> Option<PathBuf> {
    let Some(plain) = candidate.strip_suffix('*') else { return runnable(&folder.join(candidate), boundary) };
    let mut names: Vec<_> =
        folder.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.retain(|name| rank(candidate, name).is_some());
    names.sort_by_key(|name| rank(candidate, name));
    names.iter().map(String::as_str).chain([plain]).find_map(|name| runnable(&folder.join(name), boundary))
}

/// Lower is better; `None` where the file name is not one that the candidate means.
pub fn rank(candidate: &str, name: &str) -> Option<Reverse<u32>> {
    let name = name.strip_suffix(".exe").unwrap_or(name);
    match (name.strip_prefix(candidate.trim_end_matches('*'))?, candidate.ends_with('*')) {
        ("", _) => Some(Reverse(0)),
        (suffix, true) => suffix.strip_prefix('-')?.parse().ok().map(Reverse),
        (_, false) => None,
    }
}

fn runnable(path: &Path, boundary: &Boundary) -> Option<PathBuf> {
    spellings(path).find(|program| !boundary.could_supply(program))
}

/// The programs that a path may mean.
pub fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> {
    // MCP clients drop PATHEXT, and npm's servers are `.cmd` files beside a shell script with no extension.
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat", ""] } else { &[""] };
    endings.iter().filter_map(|ending| {
        let mut name = path.as_os_str().to_owned();
        name.push(ending);
        which::which(name).ok()
    })
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn install(folder: &Path, names: &[&str]) {
        for name in names {
            std::fs::write(folder.join(name), "").unwrap();
            std::fs::set_permissions(folder.join(name), PermissionsExt::from_mode(0o755)).unwrap();
        }
    }

    #[test]
    fn the_newest_numbered_program_wins() {
        let (root, bin) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let boundary = Boundary::new(root.path(), &[]).unwrap();
        install(bin.path(), &["clangd", "clangd-9", "clangd-22", "clangd-indexer"]);
        assert_eq!(find_in(bin.path(), "clangd*", &boundary), Some(bin.path().join("clangd-22")));
        assert_eq!(find_in(bin.path(), "clangd", &boundary), Some(bin.path().join("clangd")));
        assert_eq!(find_in(bin.path(), "clang*", &boundary), None);
    }

    #[test]
    fn a_program_of_the_workspace_is_never_found_even_through_a_link() {
        let (root, bin) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let boundary = Boundary::new(root.path(), &[]).unwrap();
        install(root.path(), &["gopls"]);
        symlink(root.path().join("gopls"), bin.path().join("gopls")).unwrap();
        assert_eq!(find_in(bin.path(), "gopls", &boundary), None);
        assert_eq!(find(root.path().join("gopls").to_str().unwrap(), &boundary), None);
    }
}
