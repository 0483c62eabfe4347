//! The places, other than imports, that spell the path or the name of a file that has moved.

use std::collections::BTreeSet;
use std::ops::Range;

use super::files::Routes;
use crate::error::Error;
use crate::files::{Texts, WorkspacePath};
use crate::navigate::{Navigator, Spot};
use crate::ops::File;
use crate::refactor::drafting::Drafting;
use crate::refactor::leftovers::places;
use crate::syntax::is_word;
use crate::text::Splice;
use crate::toolchains::{Mover, names_below, relative_path};

impl Drafting<'_> {
    /// The paths by which a build file in a folder above lists a moved file.
    pub(super) fn follow_lists(&mut self, mover: &dyn Mover, routes: &Routes) -> Result<(), Error> {
        let owned = Vec::from_iter(routes.iter().filter(|(old, _)| mover.owns(old) && !self.draft.has_file(old)));
        for list in self.lists_above(mover, owned.iter().map(|(old, _)| *old)) {
            let folder = list.parent().unwrap_or(&list);
            let place = routes.get(&list).unwrap_or(&list);
            let Ok(file) = self.draft.read(self.reader(), place) else { continue };
            let in_list = |(old, new): &(&WorkspacePath, &WorkspacePath)| {
                let (written, text) = (names_below(old, folder).join("/"), relative_path(place, new));
                let found = paths_in(file.source().text(), &written).filter(|_| written != text);
                Vec::from_iter(found.map(|range| Splice { range, text: text.clone() }))
            };
            self.mend(place, owned.iter().flat_map(in_list).collect())?;
        }
        let published = Vec::from_iter(owned.iter().flat_map(|(old, _)| self.publications(mover, old)));
        self.draft.doubts.extend(published.iter().map(|it| it.doubt("it publishes what is built from the old path")));
        Ok(())
    }

    fn lists_above<'p>(&self, mover: &dyn Mover, files: impl Iterator<Item = &'p WorkspacePath>) -> Vec<WorkspacePath> {
        let boundary = self.navigator.boundary();
        let folders = files.flat_map(|file| file.ancestors().skip(1)).filter(|it| boundary.folder_of(it).is_some());
        let entries =
            BTreeSet::from_iter(folders).into_iter().flat_map(|it| it.read_dir().into_iter().flatten().flatten());
        let lists = entries.filter(|entry| mover.lists_files(&entry.file_name().to_string_lossy()));
        lists.filter_map(|entry| boundary.resolve(entry.path()).ok()).collect()
    }

    /// Where a package's manifest gives users what is built from a source.
    pub(super) fn publications(&self, mover: &dyn Mover, source: &WorkspacePath) -> Vec<Spot> {
        let mut spots = Vec::new();
        for path in self.lists_above(mover, std::iter::once(source)) {
            let Ok(file) = self.draft.read(self.reader(), &path) else { continue };
            for product in mover.products(source, path.parent().unwrap_or(&path)) {
                // Only the folder of the build, and one for its format, stand before it.
                let is_whole = |at: &usize| {
                    file.source().text()[..*at]
                        .rsplit('"')
                        .next()
                        .is_some_and(|it| it.trim_start_matches("./").matches('/').count() < 2 && !it.contains("src"))
                };
                let found = file.source().text().match_indices(&product).map(|(at, _)| at).filter(is_whole);
                spots.extend(found.map(|at| Spot { path: path.clone(), file: file.clone(), range: at..at }));
            }
        }
        spots
    }

    /// Code that asks where it lies gets another answer in another folder.
    pub(super) fn report_words_of_place(&mut self, routes: &Routes) {
        for (old, new) in routes.iter().filter(|(old, new)| old.parent() != new.parent()) {
            let scopes = self.movers.iter().find(|it| it.owns(old)).and_then(|it| it.scopes());
            let Some((scopes, file)) = scopes.zip(self.draft.candidate(new)) else { continue };
            let used = scopes.words_of_place().iter().filter(|word| file.source().text().contains(**word));
            let notes =
                Vec::from_iter(used.map(|word| format!("{new} uses {word}, which now speaks of its new place")));
            self.draft.notes.extend(notes);
        }
    }

    /// A string by which a program finds a moved module holds the draft. Its old path elsewhere is only named.
    pub(super) fn report_old_names(&mut self, unmoved: &Navigator<'_>, routes: &Routes) {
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
        self.draft.notes.extend(places(&paths).map(|places| format!("an old path is left in {places}")));
    }
}

/// Where a path stands whole, or after `./` or a variable.
fn paths_in<'t>(text: &'t str, path: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let is_in_path = |mark: char| is_word(mark) || "./-".contains(mark);
    let is_whole = move |range: &Range<usize>| {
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
fn names_in<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let is_path = move |range: &Range<usize>| {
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
