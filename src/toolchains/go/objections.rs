//! Mistakes that the `go` command refuses, and that gopls does not report as errors.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use super::graph::{is_left_out, is_test};
use super::header::Header;
use super::{directives, testing};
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
            .chain(missing_main(reader, draft, path))
            .chain(second_test_main(reader, draft, path))
            .chain(unimported_embed(draft, path))
    };
    draft.paths().filter(|path| is_go(path)).flat_map(of_file).chain(new_faults(draft)).collect()
}

/// A fault that moves to another file stays old.
fn new_faults(draft: &Draft) -> Vec<Finding> {
    let earlier = draft.files.iter().filter_map(|(path, change)| Some(faults(path, change.before.as_ref()?)));
    let old = LazyCell::new(|| Vec::from_iter(earlier.flatten().map(|(_, message)| message)));
    let mut errors = Vec::new();
    for (path, file) in draft.candidates() {
        let new = faults(path, file).into_iter().filter(|(_, message)| !old.contains(message));
        errors.extend(new.map(|(range, message)| Finding::error(path, file, range, message)));
    }
    errors
}

fn faults(path: &WorkspacePath, file: &File) -> Vec<(Range<usize>, String)> {
    let is_built = is_go(path) && is_listed(path) && !file.source().text().contains("//go:build ignore");
    let Some(parsed) = is_built.then(|| file.parsed()).flatten().filter(|it| !it.has_error()) else {
        return Vec::new();
    };
    let of_tests = is_test(path).then(|| testing::wrong_signatures(parsed));
    directives::misplaced(parsed).into_iter().chain(of_tests.into_iter().flatten()).collect()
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

/// Where the edit takes it away, or starts the package without it.
fn missing_main(reader: &Reader, draft: &Draft, path: &WorkspacePath) -> Option<Finding> {
    let change = Some(&draft.files[path]).filter(|change| change.after.as_ref().and_then(main_of).is_none())?;
    let [before, after] = [&change.before, &change.after].map(|file| file.as_ref().filter(|it| is_program(path, it)));
    let (file, place) = match before {
        Some(before) => (before, main_of(before)?.name_range.clone()),
        None => (after.filter(|file| is_always_built(path, file))?, 0..0),
    };
    let read = |other| Some((draft.read(reader, &other).ok().filter(|file| is_program(&other, file))?, other));
    let package = Vec::from_iter(beside(reader, draft, path).into_iter().filter(|it| is_go(it)).filter_map(read));
    let is_new = |other| draft.files.get(other).is_some_and(|it| !it.before.iter().any(|it| is_program(other, it)));
    let is_missing = !package.is_empty()
        && package.iter().all(|(file, other)| main_of(file).is_none() && (before.is_some() || is_new(other)));
    is_missing.then(|| Finding::error(path, file, place, "package main would have no function main"))
}

/// gopls sees two in one package, but not one in the package and one in its external tests.
fn second_test_main(reader: &Reader, draft: &Draft, path: &WorkspacePath) -> Option<Finding> {
    fn test_main<'a>(path: &WorkspacePath, file: &'a File) -> Option<&'a Symbol> {
        function_named(file, testing::MAIN).filter(|_| is_test(path) && is_always_built(path, file))
    }
    let was_there = draft.earlier_self(path).is_some_and(|file| test_main(path, file).is_some());
    let file = draft.candidate(path).filter(|_| !was_there)?;
    let new = test_main(path, file)?;
    let has_one = |other: &WorkspacePath| draft.read(reader, other).is_ok_and(|it| test_main(other, &it).is_some());
    let rival =
        beside(reader, draft, path).into_iter().find(|other| other != path && is_test(other) && has_one(other))?;
    Some(Finding::error(path, file, new.name_range.clone(), format!("{rival} has a TestMain too")))
}

/// Whether `./...` takes it.
fn is_listed(path: &WorkspacePath) -> bool {
    !is_left_out(Path::new(&path.to_string()))
}

fn is_always_built(path: &WorkspacePath, file: &File) -> bool {
    is_listed(path) && !Header::of(file.source().text()).is_constrained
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
    function_named(file, "main")
}

fn function_named<'a>(file: &'a File, name: &str) -> Option<&'a Symbol> {
    top_level(file).find(|symbol| symbol.kind == Kind::Function && symbol.name == name)
}

fn is_program(path: &Path, file: &File) -> bool {
    let mut clauses = file.source().text().lines().filter_map(|line| line.strip_prefix("package "));
    !is_test(path) && clauses.any(|name| name.split_whitespace().next() == Some("main"))
}

/// The files that the folder of `path` would hold.
pub(super) fn beside(reader: &Reader, draft: &Draft, path: &Path) -> BTreeSet<WorkspacePath> {
    let entries = path.parent().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let on_disk = entries.filter_map(|entry| reader.boundary.resolve(entry.path()).ok());
    let drafted = draft.paths().filter(|other| other.parent() == path.parent()).cloned();
    on_disk.chain(drafted).filter(|other| draft.files.get(other).is_none_or(|change| change.after.is_some())).collect()
}
