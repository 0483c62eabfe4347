//! The imports of files that have moved, and the imports in them, as far as no step has mended those.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::scene::Scene;
use crate::error::Error;
use crate::files::{Texts, WorkspacePath};
use crate::lsp;
use crate::navigate::{Navigator, Spot};
use crate::ops::File;
use crate::refactor::drafting::Drafting;
use crate::refactor::leftovers::places;
use crate::syntax::{Language, is_word};
use crate::text::{Splice, TextEdit};
use crate::toolchains::{Mover, Moves, names_below};

/// By each file's old path, its new one.
type Routes = BTreeMap<WorkspacePath, WorkspacePath>;

impl Drafting<'_> {
    pub(in crate::refactor) async fn follow_moves(&mut self) -> Result<(), Error> {
        let moves = std::mem::take(&mut self.draft.unsettled.moves);
        let routes = Routes::from_iter(
            moves.into_iter().filter(|(new, _)| self.draft.has_file(new)).map(|(new, old)| (old, new)),
        );
        if routes.is_empty() {
            return Ok(());
        }
        // With every file back in its place, an import that leads to one is still to be mended.
        let mut overlays = self.navigator.overlays.clone();
        routes.values().for_each(|new| drop(overlays.insert(new.to_path_buf(), None)));
        overlays.extend(routes.iter().map(|(old, new)| (old.to_path_buf(), self.navigator.text_of(new))));
        let unmoved = self.navigator.showing(overlays);
        for mover in self.movers {
            self.follow_imports(&unmoved, &**mover, &routes).await?;
            self.follow_lists(&**mover, &routes)?;
        }
        self.follow_by_server(&unmoved, &routes).await?;
        self.report_old_names(&unmoved, &routes);
        Ok(())
    }

    async fn follow_imports(
        &mut self,
        unmoved: &Navigator<'_>,
        mover: &dyn Mover,
        routes: &Routes,
    ) -> Result<(), Error> {
        let mut files = BTreeSet::from_iter(routes.keys().filter(|old| mover.owns(old)).cloned());
        let foreign = routes.keys().filter(|old| mover.may_import(old) && !mover.owns(old));
        let stems = BTreeMap::from_iter(foreign.filter_map(|old| Some((old.file_stem()?.to_str()?, old))));
        files.extend(stems.iter().flat_map(|(stem, old)| unmoved.files_with_word(old, stem, |it| mover.owns(it))));
        let Some(sample) = files.first() else { return Ok(()) };
        let scene = Scene::new(unmoved, mover, sample).await?;
        let after = Texts { overlays: &self.navigator.overlays, ..scene.texts() };
        let moves = Moves { paths: self.places(routes, mover, after), after };
        let importers = moves.paths.keys().flat_map(|old| scene.graph.links_to(old)).map(|(importer, _)| importer);
        files.extend(importers.filter(|it| mover.owns(it)).filter_map(|it| unmoved.boundary().resolve(it).ok()));
        for member in files.iter().filter_map(|path| scene.member(path).ok()) {
            let place = routes.get(&member.path).unwrap_or(&member.path);
            let mut splices = mover.follow(&scene.importer(&member), place, &moves);
            // A step may have spelt an import for the file's new place, which leads somewhere from the old one too.
            let original = self.draft.original(&member.path).filter(|_| *place != member.path);
            let was_there = |splice: &Splice| {
                let old = &member.parsed.text()[splice.range.clone()];
                !old.starts_with('.') || original.is_none_or(|file| file.source().text().contains(old))
            };
            splices.retain(was_there);
            self.mend(place, splices)?;
        }
        Ok(())
    }

    /// With the folders that the mover's files have left. Importers keep a new file that stands in for a moved one.
    fn places(&self, routes: &Routes, mover: &dyn Mover, after: Texts<'_>) -> HashMap<PathBuf, PathBuf> {
        let is_replaced = |old: &WorkspacePath| self.draft.has_file(old) && !routes.values().any(|new| new == old);
        let (left, mut places) = (after.files(|path| mover.owns(path)), HashMap::new());
        for (old, new) in routes.iter().filter(|(old, _)| !is_replaced(old)) {
            places.insert(old.to_path_buf(), new.to_path_buf());
            let pairs =
                old.ancestors().zip(new.ancestors()).take_while(|(old, new)| old.file_name() == new.file_name());
            let folders = pairs.filter_map(|(old, new)| old.parent().zip(new.parent())).filter(|_| mover.owns(old));
            for (depth, (from, to)) in folders.enumerate() {
                let holds = |file: &&std::sync::Arc<Path>| {
                    if depth == 0 { file.parent() == Some(from) } else { file.starts_with(from) }
                };
                if places.contains_key(from) || left.iter().any(|file| holds(&file)) {
                    break;
                }
                places.insert(from.to_owned(), to.to_owned());
            }
        }
        places
    }

    /// The paths by which a build file in a folder above lists a moved file.
    fn follow_lists(&mut self, mover: &dyn Mover, routes: &Routes) -> Result<(), Error> {
        let (boundary, owned) = (self.navigator.boundary(), routes.iter().filter(|(old, _)| mover.owns(old)));
        let owned = Vec::from_iter(owned.filter(|(old, _)| !self.draft.has_file(old)));
        let folders =
            owned.iter().flat_map(|(old, _)| old.ancestors().skip(1)).filter(|it| boundary.folder_of(it).is_some());
        for folder in BTreeSet::from_iter(folders) {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let lists = entries.filter(|entry| mover.lists_files(&entry.file_name().to_string_lossy()));
            for list in lists.filter_map(|entry| boundary.resolve(entry.path()).ok()) {
                let place = routes.get(&list).unwrap_or(&list);
                let Ok(file) = self.draft.read(self.reader(), place) else { continue };
                let in_list = |(old, new): &(&WorkspacePath, &WorkspacePath)| {
                    let (written, text) =
                        (names_below(old, folder).join("/"), crate::toolchains::relative_path(place, new));
                    let found = paths_in(file.source().text(), &written).filter(|_| written != text);
                    Vec::from_iter(found.map(|range| Splice { range, text: text.clone() }))
                };
                self.mend(place, owned.iter().flat_map(in_list).collect())?;
            }
        }
        Ok(())
    }

    /// For a language that has no mover, where its server offers that.
    async fn follow_by_server(&mut self, unmoved: &Navigator<'_>, routes: &Routes) -> Result<(), Error> {
        let is_left = |path: &Path| {
            self.may_ask && Language::for_path(path).is_some() && !self.movers.iter().any(|it| it.owns(path))
        };
        let mut by_server = BTreeMap::<_, (&WorkspacePath, Vec<Value>)>::new();
        for (old, new) in routes.iter().filter(|(old, _)| is_left(old)) {
            // A server that cannot be reached is the check's to report.
            if unmoved.offers(old, "/workspace/fileOperations/willRename").await.unwrap_or(false) {
                let (from, to) = whole_folder(routes, old, new).unwrap_or((old, new));
                let files = &mut by_server.entry(unmoved.project(old)?.root).or_insert((old, Vec::new())).1;
                files.extend(
                    Some(json!({"oldUri": lsp::uri(from), "newUri": lsp::uri(to)})).filter(|it| !files.contains(it)),
                );
            }
        }
        for (sample, files) in by_server.into_values() {
            let edit = unmoved.ask(sample, "workspace/willRenameFiles", json!({"files": files})).await?.value;
            let splices =
                Drafting { navigator: unmoved, draft: self.draft, ..*self }.splices_of(&edit)?.unwrap_or_default();
            for in_file in splices.chunk_by(|(one, _), (other, _)| one.path == other.path) {
                let splices =
                    in_file.iter().map(|(spot, text)| Splice { range: spot.range.clone(), text: text.clone() });
                self.mend(routes.get(&in_file[0].0.path).unwrap_or(&in_file[0].0.path), splices.collect())?;
            }
        }
        Ok(())
    }

    fn mend(&mut self, path: &WorkspacePath, splices: Vec<Splice>) -> Result<(), Error> {
        if splices.is_empty() {
            return Ok(());
        }
        let source = self.draft.open_existing(self.reader(), path)?.source().clone();
        let edit = TextEdit::new(splices.into_iter().map(|splice| source.spell(splice)).collect());
        let edit = edit.map_err(|overlap| Error::Refused(format!("the imports of {path} cannot follow: {overlap}")))?;
        self.draft.unsettled.rewritten.insert(path.clone());
        Ok(self.draft.splice(self.reader(), path, &edit)?)
    }

    /// A string by which a program finds a moved module holds the draft. Its old path elsewhere is only named.
    fn report_old_names(&mut self, unmoved: &Navigator<'_>, routes: &Routes) {
        const SEARCHED: usize = 200;
        let (now, mut paths) = (self.navigator.showing(self.draft.overlays()), Vec::new());
        for old in routes.keys().filter(|old| now.text_of(old).is_none()).take(SEARCHED) {
            let worktree = now.snapshot.worktree_of(old);
            let texts = Texts { snapshot: &now.snapshot, overlays: &unmoved.overlays, worktree: worktree.as_deref() };
            let name = self.movers.iter().find(|it| it.owns(old)).and_then(|it| it.name_at_run_time(old, texts));
            let (shown, word) = (old.to_string(), name.clone().unwrap_or_else(|| old.to_string()));
            for path in now.files_with_word(old, &word, |path| !texts.is_ignored(path)) {
                let Some(source) = now.text_of(&path) else { continue };
                let spot = |range| Spot { path: path.clone(), file: File::Plain(source.clone()), range };
                paths.extend(paths_in(source.text(), &shown).map(spot));
                let strings = name.iter().flat_map(|name| names_in(source.text(), name)).map(spot);
                self.draft.doubts.extend(strings.map(|it| it.doubt("a string names the module that moved")));
            }
        }
        self.draft.doubts.sort();
        self.draft.doubts.dedup();
        self.draft.notes.extend(places(&paths).map(|places| format!("an old path is left in {places}")));
    }
}

/// The outermost folder that moved as a whole with this file.
fn whole_folder<'p>(routes: &Routes, old: &'p Path, new: &'p Path) -> Option<(&'p Path, &'p Path)> {
    let pairs = old.ancestors().zip(new.ancestors()).find(|(old, new)| old.file_name() != new.file_name())?;
    let has_left =
        |entry: std::fs::DirEntry| entry.path().is_dir() || routes.keys().any(|moved| **moved == entry.path());
    pairs.0.read_dir().ok()?.flatten().all(has_left).then_some(pairs)
}

/// Where a path stands whole, or after `./` or a variable.
fn paths_in<'t>(text: &'t str, path: &'t str) -> impl Iterator<Item = std::ops::Range<usize>> + 't {
    let is_in_path = |mark: char| is_word(mark) || "./-".contains(mark);
    let is_whole = move |range: &std::ops::Range<usize>| {
        let before = &text[..range.start];
        let before = before
            .strip_suffix("./")
            .or_else(|| before.strip_suffix("_DIR}/"))
            .map_or(before, |it| it.trim_end_matches(is_word));
        !before.ends_with(is_in_path) && !text[range.end..].starts_with(is_in_path)
    };
    text.match_indices(path).map(move |(at, _)| at..at + path.len()).filter(is_whole)
}

/// Where a string starts with a dotted name. A single word counts only before a dot or a colon.
fn names_in<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = std::ops::Range<usize>> + 't {
    let is_path = move |range: &std::ops::Range<usize>| {
        let rest = text[range.end..].trim_start_matches(|mark| is_word(mark) || mark == '.' || mark == ':');
        let tail = &text[range.end..text.len() - rest.len()];
        let is_longer = tail.starts_with(['.', ':'])
            && tail.len() > 1
            && !tail.ends_with(".py")
            && (name.contains('.') || !is_file_name(tail));
        text[..range.start].ends_with(['"', '\''])
            && rest.starts_with(['"', '\''])
            && (is_longer || tail.is_empty() && name.contains('.'))
    };
    text.match_indices(name).map(move |(at, _)| at..at + name.len()).filter(is_path)
}

fn is_file_name(tail: &str) -> bool {
    tail.starts_with('.') && tail.len() <= ".toml".len()
}
