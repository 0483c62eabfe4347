//! What git ignores, read from its files. Git itself is never run: a repository's configuration can name programs.

mod config;
mod environment;
mod reading;
mod repository;
mod rules;
mod settings;
#[cfg(test)]
mod tests;

use std::path::Path;

pub(super) use self::environment::Environment;
pub(super) use self::reading::{Consulted, Reading};
pub(super) use self::repository::Repository;
pub(super) use self::rules::Rules;
use super::{Boundary, Overlays};

pub(super) const GITIGNORE: &str = ".gitignore";
pub(super) const DOT_GIT: &str = ".git";

/// Whether the rules, as they are now or in `overlays`, ignore a file at this absolute path. It need not exist.
/// As in a scan, a pattern that ignores a folder of the workspace as a whole does not count.
pub fn is_ignored_by_git(boundary: &Boundary, file: &Path, overlays: &Overlays) -> bool {
    is_ignored(boundary, file, &mut Reading::new(&Environment::of_process(), overlays))
}

fn is_ignored(boundary: &Boundary, file: &Path, reading: &mut Reading) -> bool {
    let Some(root) = boundary.folder_of(file).or(file.parent()) else { return false };
    is_ignored_below(root, rules_above(root, reading).entering(root, reading), file, reading)
}

/// `rules` are those inside `outer`.
pub(super) fn is_ignored_below(outer: &Path, mut rules: Rules, file: &Path, reading: &mut Reading) -> bool {
    for folder in folders_between(outer, file).into_iter().skip(1) {
        if rules.ignore(folder, true) {
            return true;
        }
        rules = rules.entering(folder, reading);
    }
    rules.ignore(file, false)
}

/// What a folder of the workspace inherits from the repository around it.
pub(super) fn rules_above(root: &Path, reading: &mut Reading) -> Rules {
    let Some(top) = root.ancestors().find(|folder| Repository::at(folder, reading).is_some()) else {
        return Rules::default();
    };
    let above = folders_between(top, root);
    let mut rules = above.iter().fold(Rules::default(), |rules, folder| rules.entering(folder, reading));
    // Whoever opens a project wants it searched, even below a home folder whose repository ignores `*`.
    above.iter().skip(1).chain([&root]).for_each(|folder| rules.spare(folder));
    rules.spare_contents(root);
    rules
}

/// From `outer` down to the folder that holds `path`.
fn folders_between<'a>(outer: &Path, path: &'a Path) -> Vec<&'a Path> {
    let mut folders: Vec<_> = path.ancestors().skip(1).take_while(|folder| folder.starts_with(outer)).collect();
    folders.reverse();
    folders
}
