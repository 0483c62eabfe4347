//! The imports of files that have moved, and the imports in them, as far as no step has mended those.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::scene::Scene;
use crate::check::{Link, To};
use crate::error::Error;
use crate::files::{Texts, WorkspacePath};
use crate::lsp;
use crate::navigate::Navigator;
use crate::refactor::drafting::Drafting;
use crate::syntax::{Language, is_word};
use crate::text::{Splice, TextEdit};
use crate::toolchains::{Mover, Moves};

/// By each file's old path, its new one.
pub(super) type Routes = BTreeMap<WorkspacePath, WorkspacePath>;

impl Drafting<'_> {
    pub async fn follow_moves(&mut self) -> Result<(), Error> {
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
            self.heed_captured_imports(&unmoved, &**mover, &routes).await?;
        }
        self.follow_by_server(&unmoved, &routes).await?;
        self.report_old_names(&unmoved, &routes);
        self.report_words_of_place(&routes);
        // The messages of old errors may name a module or a folder.
        for (old, new) in &routes {
            let names = |path: &Path| {
                Vec::from_iter(path.with_extension("").iter().rev().map(|it| it.to_string_lossy().into_owned()))
            };
            let renamed = names(old).into_iter().zip(names(new)).filter(|_| old.iter().count() == new.iter().count());
            let renamed = Vec::from_iter(renamed.filter(|pair| pair.0 != pair.1 && !self.draft.renames.contains(pair)));
            self.draft.renames.extend(renamed);
        }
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
        // The graph may leave out a file that no build takes by itself.
        for folder in moves.paths.keys().filter(|old| !routes.keys().any(|file| **file == ***old)) {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            files.extend(unmoved.files_with_word(folder, &name, |it| mover.owns(it)));
        }
        // An import may come to find a moved file beside it, in place of a namesake.
        let arrivals = BTreeSet::from_iter(routes.values().map(|new| new.to_path_buf()));
        let is_exposed = |file: &Path| {
            let mut links = scene.graph.links(file).iter();
            mover.owns(file) && links.any(|link| arrivals.contains(&file.with_file_name(&*link.written)))
        };
        files.extend(scene.texts().files(is_exposed).iter().filter_map(|it| unmoved.boundary().resolve(it).ok()));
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

    /// A moved file may hide a library's module, or one that lies later on a search path.
    async fn heed_captured_imports(
        &mut self,
        unmoved: &Navigator<'_>,
        mover: &dyn Mover,
        routes: &Routes,
    ) -> Result<(), Error> {
        let Some((old, new)) = routes.iter().find(|(old, _)| mover.owns(old)) else { return Ok(()) };
        let now = self.navigator.showing(self.draft.overlays());
        let (before, after) = (Scene::new(unmoved, mover, old).await?, Scene::new(&now, mover, new).await?);
        let is_rival = |link: &Link| match &link.to {
            To::Node(other) => after.texts().has_file(other) && !routes.values().any(|new| **new == **other),
            to => *to == To::Outside,
        };
        for new in routes.values() {
            for (importer, link) in after.graph.links_to(new) {
                let alike = before.graph.links(importer).iter().filter(|it| it.written == link.written);
                let alike = Vec::from_iter(alike.filter(|it| it.way == link.way));
                let is_captured = !alike.is_empty() && alike.into_iter().all(is_rival);
                let Some(member) = is_captured.then(|| after.member(importer).ok()).flatten() else { continue };
                let import = member.parsed.imports().iter().find(|it| it.module == *link.written);
                let Some(at) = import.map(|it| it.range.start) else { continue };
                self.draft
                    .doubts
                    .insert(member.spot(at..at).doubt(&format!("it would find {new} in place of another")));
            }
        }
        Ok(())
    }

    /// With the folders that the mover's files have left. Importers keep a new file that stands in for a moved one.
    fn places(&self, routes: &Routes, mover: &dyn Mover, after: Texts<'_>) -> HashMap<PathBuf, PathBuf> {
        let is_replaced = |old: &WorkspacePath| self.draft.has_file(old) && !routes.values().any(|new| new == old);
        let (left, mut places) = (after.files(|path| mover.owns(path)), HashMap::new());
        for (old, new) in routes.iter().filter(|(old, _)| !is_replaced(old)) {
            places.insert(old.to_path_buf(), new.to_path_buf());
            let is_alike = |(from, to): &(&Path, &Path)| *from == &**old || from.file_name() == to.file_name();
            let pairs = old.ancestors().zip(new.ancestors()).take_while(is_alike);
            let folders = pairs.filter_map(|(old, new)| old.parent().zip(new.parent())).filter(|_| mover.owns(old));
            for (depth, (from, to)) in folders.enumerate() {
                let holds = |file: &&Arc<Path>| {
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
            let mut splices =
                Drafting { navigator: unmoved, draft: self.draft, ..*self }.splices_of(&edit)?.unwrap_or_default();
            // Inside a macro, rust-analyzer also respells a `super` that leads to the module.
            let is_in_a_path = |word: &str| routes.keys().any(|old| old.with_extension("").iter().any(|it| it == word));
            splices.retain(|(spot, _)| {
                !spot.name().chars().all(is_word) || spot.range.is_empty() || is_in_a_path(spot.name())
            });
            if splices.is_empty() {
                self.draft.notes.push(format!("its server has no imports to mend for the move of {sample}"));
            }
            for in_file in splices.chunk_by(|(one, _), (other, _)| one.path == other.path) {
                let splices =
                    in_file.iter().map(|(spot, text)| Splice { range: spot.range.clone(), text: text.clone() });
                self.mend(routes.get(&in_file[0].0.path).unwrap_or(&in_file[0].0.path), splices.collect())?;
            }
        }
        Ok(())
    }

    pub(super) fn mend(&mut self, path: &WorkspacePath, splices: Vec<Splice>) -> Result<(), Error> {
        if splices.is_empty() {
            return Ok(());
        }
        let source = self.draft.open_existing(self.reader(), path)?.source().clone();
        let edit = TextEdit::new(splices.into_iter().map(|splice| source.spell(splice)).collect());
        let edit = edit.map_err(|overlap| Error::Refused(format!("the imports of {path} cannot follow: {overlap}")))?;
        self.draft.unsettled.rewritten.insert(path.clone());
        Ok(self.draft.splice(self.reader(), path, &edit)?)
    }
}

/// The outermost folder that moved as a whole with this file.
fn whole_folder<'p>(routes: &Routes, old: &'p Path, new: &'p Path) -> Option<(&'p Path, &'p Path)> {
    let pairs = old.ancestors().zip(new.ancestors()).find(|(old, new)| old.file_name() != new.file_name())?;
    let has_left =
        |entry: std::fs::DirEntry| entry.path().is_dir() || routes.keys().any(|moved| **moved == entry.path());
    pairs.0.read_dir().ok()?.flatten().all(has_left).then_some(pairs)
}
