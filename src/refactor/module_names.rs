//! Renaming a C++ module or partition, of which clangd knows nothing.

use std::ops::Range;

use super::drafting::Drafting;
use super::leftovers::places;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::Spot;
use crate::ops::File;
use crate::syntax::{DirectiveKind, is_word, scan_cxx};
use crate::text::{Splice, TextEdit, words_in};

/// A module's or a partition's name in one line.
struct Naming {
    /// As in `geo` or `geo:units`.
    name: String,
    range: Range<usize>,
    /// The line declares its interface or the partition itself.
    provides: bool,
}

/// A line that names a partition with its module gives both.
fn namings(file: &File) -> Vec<Naming> {
    let (text, mut primary, mut namings) = (file.source().text(), String::new(), Vec::new());
    let is_cxx = file.parsed().is_some_and(|parsed| parsed.language().conventions.preprocessor);
    for directive in if is_cxx { scan_cxx(text) } else { Vec::new() } {
        let (name, keyword, is_exported) = match &directive.kind {
            DirectiveKind::Module { name, exported } => (name, "module", *exported),
            DirectiveKind::Import { name, .. } => (name, "import", false),
            _ => continue,
        };
        let (module, partition) = name.split_once(':').map_or((&**name, None), |(module, part)| (module, Some(part)));
        let is_declaration = keyword == "module";
        if is_declaration {
            module.clone_into(&mut primary);
        }
        let line = &text[directive.range.clone()];
        let find = |after: &str, word: &str| {
            let from = line.find(after)? + after.len();
            let start = directive.range.start + from + line[from..].find(word)?;
            Some(start..start + word.len())
        };
        let provides = is_exported && partition.is_none();
        let whole = find(keyword, module).filter(|_| !module.is_empty());
        namings.extend(whole.map(|range| Naming { name: module.to_owned(), range, provides }));
        namings.extend(partition.and_then(|part| {
            Some(Naming { name: format!("{primary}:{part}"), range: find(":", part)?, provides: is_declaration })
        }));
    }
    namings
}

pub(super) fn module_at(spot: &Spot) -> Option<String> {
    namings(&spot.file).into_iter().find(|naming| naming.range.contains(&spot.range.start)).map(|naming| naming.name)
}

/// The target reads `geo`, `geo:units` or `:units`. With `module` before it, no namespace of that name can be meant.
pub(super) fn module_named(path: &WorkspacePath, file: &File, target: &str) -> Option<Spot> {
    let wanted = target.trim().trim_start_matches("module ").trim();
    let is_it = |naming: &Naming| naming.name == wanted || wanted.starts_with(':') && naming.name.ends_with(wanted);
    Some(Spot { path: path.clone(), file: file.clone(), range: namings(file).into_iter().find(is_it)?.range })
}

impl Drafting<'_> {
    pub(super) fn rename_module(&mut self, spot: &Spot, old: &str, given: &str) -> Result<(), Error> {
        let prefix = old.find(':').map_or("", |colon| &old[..=colon]);
        let word =
            given.strip_prefix(prefix).filter(|_| !prefix.is_empty()).or(given.strip_prefix(':')).unwrap_or(given);
        let is_name = |part: &str| part.chars().all(is_word) && part.starts_with(|first: char| !first.is_numeric());
        let new = format!("{prefix}{word}");
        if !word.split('.').all(is_name) || new == old {
            return Err(Error::Refused(format!(
                "the new name must be words parted by dots, other than {old}, not {given:?}"
            )));
        }
        if let Some((taken, _)) = self.spots_of_module(spot, &new).into_iter().find(|(_, provides)| *provides) {
            return Err(Error::Refused(format!("name collision: {} declares {new} already", taken.file_and_line())));
        }
        let spots = self.spots_of_module(spot, old);
        let providers = Vec::from_iter(spots.iter().filter(|(_, provides)| *provides).map(|(spot, _)| spot.clone()));
        if providers.len() != 1 {
            let reason = places(&providers).map_or("no file of the workspace declares it".to_owned(), |it| {
                format!("several files declare it: {it}")
            });
            return Err(Error::Refused(format!("{old} cannot be renamed, since {reason}")));
        }
        for in_file in spots.chunk_by(|(one, _), (other, _)| one.path == other.path) {
            let splices = in_file.iter().map(|(spot, _)| Splice { range: spot.range.clone(), text: word.to_owned() });
            self.draft.splice(
                self.reader(),
                &in_file[0].0.path,
                &TextEdit::new(splices.collect()).unwrap_or_default(),
            )?;
        }
        let mut left = self.navigator.mentions(&providers[0], &[]).others;
        left.retain(|mention| spots.iter().all(|(spot, _)| spot.site() != mention.site()));
        left.extend(self.navigator.mentions_in_docs(&providers[0]));
        left.retain(|mention| prefix.is_empty() || mention.text_before().ends_with(':'));
        self.draft.notes.extend(places(&left).map(|it| format!("{old} is left in strings, comments or docs: {it}")));
        self.draft.renames.push((old.to_owned(), new.clone()));
        self.draft.steps.push(format!("rename {old} to {new}"));
        Ok(())
    }

    /// Each with whether it provides the module.
    fn spots_of_module(&self, near: &Spot, name: &str) -> Vec<(Spot, bool)> {
        let (navigator, mut spots) = (self.navigator, Vec::new());
        let word = words_in(name).last().unwrap_or(name);
        for path in navigator.files_with_word(&near.path, word, |path| navigator.cpp.judges(path)) {
            let Ok(file) = navigator.read(&path) else { continue };
            let named = namings(&file).into_iter().filter(|naming| naming.name == name);
            spots.extend(
                named.map(|it| (Spot { path: path.clone(), file: file.clone(), range: it.range }, it.provides)),
            );
        }
        spots
    }
}
