//! What `--all-features` would switch on. This is a forecast that saves needless runs: only a run is evidence.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::conditions::switched_off;
use super::crates::files_named;
use crate::files::Texts;

pub fn has_any(manifest: &Table) -> bool {
    manifest.get("features").and_then(Value::as_table).is_some_and(|all| all.keys().any(|name| name != "default"))
        || has_optional(manifest)
}

/// An optional dependency is a feature of its own name.
fn has_optional(table: &Table) -> bool {
    table.get("optional") == Some(&true.into()) || table.values().filter_map(Value::as_table).any(has_optional)
}

/// The lines that stay switched off. `None` if the whole module does.
pub fn still_off(texts: Texts<'_>, file: &Path, holding: &HashSet<String>) -> Option<Vec<RangeInclusive<u32>>> {
    let is_set = |condition: &str| condition.starts_with("feature=") || holding.contains(condition);
    let off_in = |path: &Path| Some(switched_off(path, &texts.source(path).ok()?, &is_set));
    let above = std::iter::successors(declaration(texts, file), |(parent, _)| declaration(texts, parent));
    let is_off = |(parent, line): (PathBuf, u32)| off_in(&parent).into_iter().flatten().any(|it| it.contains(&line));
    // Two roots may declare each other.
    if above.take(file.iter().count()).any(is_off) { None } else { off_in(file) }
}

/// The file and the line of a module's `mod`, where that has the usual place.
fn declaration(texts: Texts<'_>, file: &Path) -> Option<(PathBuf, u32)> {
    let module = if file.ends_with("mod.rs") { file.parent()? } else { file };
    let (name, folder) = (module.file_stem()?, module.parent()?);
    let parents = ["mod.rs", "lib.rs", "main.rs"].map(|it| folder.join(it));
    parents.into_iter().chain([folder.with_extension("rs")]).find_map(|parent| {
        let source = texts.source(&parent).ok()?;
        let (_, at, _) = files_named(&source).find(|(named, ..)| *named == name)?;
        Some((parent, source.line_of(at) as u32))
    })
}
