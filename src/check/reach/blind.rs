//! Code that no judge reads, and that an edit may break all the same.

use std::path::{Path, PathBuf};

use super::facts::Facts;
use super::names::Names;
use crate::check::graph::Graph;
use crate::check::toolchain::Toolchain;
use crate::files::Texts;
use crate::text::Words;

/// A larger file with no extension is a program or data, not a script.
const MAX_SCRIPT_BYTES: u64 = 1 << 20;

const FOREIGN: &str = "code that no judge reads spells a changed name; check it with the project's own tools";

/// Each place with the reason.
pub fn spots(
    toolchain: &dyn Toolchain,
    texts: Texts<'_>,
    graph: &Graph,
    facts: &Facts,
    names: &Names,
) -> Vec<(PathBuf, String)> {
    let listing = texts.snapshot.listing();
    let is_script = |path: &Path| {
        let names_interpreter = |line: &str| toolchain.interpreters().iter().any(|program| line.contains(program));
        let first_line = || Some(texts.source(path).ok()?.text().strip_prefix("#!")?.lines().next()?.to_owned());
        first_line().is_some_and(|line| names_interpreter(&line))
    };
    let may_be_foreign = |path: &Path| match path.extension() {
        Some(extension) => toolchain.foreign_extensions().iter().any(|foreign| extension == *foreign),
        None => {
            !toolchain.interpreters().is_empty()
                && listing.files.get(path).is_some_and(|entry| entry.stamp.size <= MAX_SCRIPT_BYTES)
        }
    };
    let spells = |path: &Path| facts.words(texts, path).is_some_and(|words| names.are_public_among(&words));
    let foreign = texts.files(|path| may_be_foreign(path) && !texts.is_ignored(path) && !graph.has(path)).into_iter();
    let spells_in_code = |path: &Path| {
        let code = texts.source(path).ok().and_then(|source| toolchain.foreign_code(path, &source));
        code.is_none_or(|code| names.are_public_among(&Words::of([&*code])))
    };
    let foreign = foreign.filter(|path| spells(path) && spells_in_code(path));
    let foreign = foreign.filter(|path| path.extension().is_some() || is_script(path));
    let is_outside = |real: &Path| texts.snapshot.boundary().folder_of(real).is_none();
    let linked = texts.snapshot.links().into_iter().filter(|(link, real)| toolchain.owns(link) && is_outside(real));
    let linked = linked.map(|(link, _)| link).filter(|link| texts.holds(link) && spells(link));
    let unread = foreign.map(|path| path.to_path_buf()).chain(linked).map(|path| (path, FOREIGN.to_owned()));
    let unlisted = listing.unreadable.iter().filter(|(folder, _)| texts.holds(folder));
    let unlisted = unlisted.map(|(folder, cause)| (folder.clone(), format!("a folder cannot be searched: {cause}")));
    unread.chain(unlisted).collect()
}
