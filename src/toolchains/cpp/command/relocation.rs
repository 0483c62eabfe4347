//! A database that was made for the same project in another folder: a copy, a worktree or a container.
//!
//! Taken as it is, it would have includers and importers judged against the other folder's files.

use std::path::{Path, PathBuf};

use super::database::Entry;
use crate::toolchains::cpp::site::Site;

/// Both roots as programs see them.
pub struct Relocation {
    from: String,
    to: String,
}

impl Relocation {
    /// `None` unless every listed file lies elsewhere, and one of them has its counterpart under `root`.
    pub fn find(site: &Site, root: &Path, entries: &[Entry]) -> Option<Self> {
        let ours = site.boundary.folder_of(root)?;
        if entries.iter().any(|entry| entry.file.starts_with(ours)) {
            return None;
        }
        let from = entries.iter().find_map(|Entry { file, .. }| {
            let has_counterpart = |folder: &&Path| file.strip_prefix(folder).is_ok_and(|it| root.join(it).is_file());
            file.ancestors().filter(has_counterpart).last()
        })?;
        Some(Self { from: site.launcher.to_guest(from), to: site.launcher.to_guest(root) })
    }

    pub fn apply_to_path(&self, site: &Site, path: &Path) -> PathBuf {
        site.launcher.to_host(&self.apply(&site.launcher.to_guest(path)))
    }

    /// `word` is a path, or a flag that ends in one.
    pub fn apply(&self, word: &str) -> String {
        const SEPARATORS: [char; 2] = ['/', '\\'];
        // MSVC's flags start with a slash too, as `/I` and `/FI` do.
        let is_folder = |flag: &str| flag.starts_with('/') && !flag.ends_with('I') && flag != "/Fo";
        match word.split_once(&self.from) {
            Some((flag, rest))
                if !flag.trim_start_matches('/').contains(SEPARATORS)
                    && !is_folder(flag)
                    && (rest.is_empty() || rest.starts_with(SEPARATORS)) =>
            {
                format!("{flag}{}{rest}", self.to)
            }
            _ => word.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_under_the_old_root_move() {
        let relocation = Relocation { from: "/src".into(), to: "/new".into() };
        let moved = ["-I/src", "/src/a.h", "-I/src-deps", "-I/usr/src/a"].map(|word| relocation.apply(word));
        assert_eq!(moved, ["-I/new", "/new/a.h", "-I/src-deps", "-I/usr/src/a"]);
    }
}
