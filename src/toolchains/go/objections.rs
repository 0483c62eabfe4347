//! Mistakes that `go build` refuses, and that gopls does not report as errors.

use std::collections::BTreeSet;
use std::path::Path;

use crate::check::Finding;
use crate::files::{Draft, Reader, WorkspacePath};
use crate::ops::File;
use crate::syntax::{Kind, Symbol};

/// With a file of one of these kinds in its package, a function may have its body there.
const FOREIGN_CODE: [&str; 7] = ["s", "S", "c", "cc", "cpp", "m", "syso"];

pub(super) fn is_go(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "go")
}

pub(super) fn errors(reader: &Reader, draft: &Draft) -> Vec<Finding> {
    let of_file = |path| {
        missing_bodies(reader, draft, path)
            .into_iter()
            .chain(lost_main(reader, draft, path))
            .chain(unimported_embed(draft, path))
    };
    draft.paths().filter(|path| is_go(path)).flat_map(of_file).collect()
}

fn missing_bodies(reader: &Reader, draft: &Draft, path: &WorkspacePath) -> Vec<Finding> {
    let Some(file) = draft.candidate(path) else { return Vec::new() };
    let bodiless = |file| top_level(file).filter(|symbol| symbol.kind.is_callable() && symbol.body.is_none());
    let old: Vec<_> = draft.earlier_self(path).into_iter().flat_map(bodiless).map(|symbol| &symbol.name).collect();
    let new: Vec<_> = bodiless(file).filter(|symbol| !old.contains(&&symbol.name)).collect();
    let is_foreign = |other: &WorkspacePath| FOREIGN_CODE.iter().any(|end| other.extension() == Some(end.as_ref()));
    let links_elsewhere = |mark| file.source().text().contains(mark);
    if new.is_empty()
        || ["//go:linkname", "//go:wasmimport", "import \"C\""].into_iter().any(links_elsewhere)
        || beside(reader, draft, path).iter().any(is_foreign)
    {
        return Vec::new();
    }
    let error = |symbol: &Symbol| Finding::error(path, file, symbol.name_range.clone(), "missing function body");
    new.into_iter().map(error).collect()
}

fn lost_main(reader: &Reader, draft: &Draft, path: &WorkspacePath) -> Option<Finding> {
    let change = &draft.files[path];
    let before = change.before.as_ref().filter(|file| is_program(path, file))?;
    let old = main_of(before).filter(|_| change.after.as_ref().and_then(main_of).is_none())?;
    let read = |other: WorkspacePath| draft.read(reader, &other).ok().filter(|file| is_program(&other, file));
    let package: Vec<_> =
        beside(reader, draft, path).into_iter().filter(|other| is_go(other)).filter_map(read).collect();
    let is_lost = !package.is_empty() && package.iter().all(|file| main_of(file).is_none());
    is_lost.then(|| Finding::error(path, before, old.name_range.clone(), "package main would have no function main"))
}

fn unimported_embed(draft: &Draft, path: &WorkspacePath) -> Option<Finding> {
    let directive = |file: &File| {
        let parsed = file.parsed().filter(|parsed| parsed.imports().iter().all(|import| import.module != "embed"))?;
        let starts = parsed.text().match_indices("//go:embed ").map(|(at, _)| at);
        starts.into_iter().find(|at| parsed.source().starts_line(*at) && parsed.string_around(*at).is_none())
    };
    let file = draft.candidate(path).filter(|_| draft.earlier_self(path).and_then(directive).is_none())?;
    directive(file).map(|at| Finding::error(path, file, at..at, "go:embed needs an import of \"embed\" in its file"))
}

fn top_level(file: &File) -> impl Iterator<Item = &Symbol> {
    file.parsed().into_iter().flat_map(|parsed| parsed.outline().symbols()).filter(|symbol| symbol.parent.is_none())
}

fn main_of(file: &File) -> Option<&Symbol> {
    top_level(file).find(|symbol| symbol.kind == Kind::Function && symbol.name == "main")
}

fn is_program(path: &Path, file: &File) -> bool {
    let mut clauses = file.source().text().lines().filter_map(|line| line.strip_prefix("package "));
    !path.to_string_lossy().ends_with("_test.go") && clauses.any(|name| name.split_whitespace().next() == Some("main"))
}

/// The files that the folder of `path` would hold.
pub(super) fn beside(reader: &Reader, draft: &Draft, path: &Path) -> BTreeSet<WorkspacePath> {
    let entries = path.parent().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let on_disk = entries.filter_map(|entry| reader.boundary.resolve(entry.path()).ok());
    let drafted = draft.paths().filter(|other| other.parent() == path.parent()).cloned();
    on_disk.chain(drafted).filter(|other| draft.files.get(other).is_none_or(|change| change.after.is_some())).collect()
}
