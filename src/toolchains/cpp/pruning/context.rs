//! A header is judged alone, in place of the units that include it. These are the units that this cannot stand for.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::change::Change;
use super::library::Library;
use super::spread::InSight;
use crate::check::{Link, Way};
use crate::syntax::{Directive, DirectiveKind, Item, Vocabulary, scan_cxx};
use crate::text::{Word, Words};
use crate::toolchains::cpp::command::Command;
use crate::toolchains::cpp::lexicon::{Lexicon, Node};
use crate::toolchains::cpp::modules::{Order, View};
use crate::toolchains::cpp::symbols::Symbols;

/// Where an `#include` stands in its file's code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stands {
    Before,
    Amid,
    After,
}

pub struct Header<'a, 'w> {
    file: &'a Node,
    lexicon: &'w Lexicon<'a>,
    files: &'w InSight<'a>,
    within: HashSet<&'a Node>,
    /// What it and the project's headers within it spell.
    words: Words,
}

impl<'a, 'w> Header<'a, 'w> {
    pub fn new(file: &'a Node, lexicon: &'w Lexicon<'a>, files: &'w InSight<'a>) -> Self {
        let within = lexicon.within(file);
        let vocabularies = within.iter().filter_map(|file| files.get(file)?.as_ref());
        let words = vocabularies.flat_map(|it| it.words.iter()).copied().collect();
        Self { file, lexicon, files, within, words }
    }

    /// The files in which it has another context than it has alone. `origins` declare what affects it.
    pub fn other_contexts(&self, origins: &BTreeSet<&'a Node>) -> Vec<&'a Node> {
        let includers = HashSet::<&Node>::from_iter(self.lexicon.includers([self.file]));
        let is_guarded = self.files.get(self.file).is_some_and(|it| it.as_ref().is_some_and(|it| it.is_guarded));
        let sight = self.lexicon.graph.seen_from([self.file]);
        if !is_guarded || !origins.iter().all(|origin| sight.contains(origin)) || self.is_in_cycle(&includers) {
            tracing::debug!("{} cannot be judged alone", self.file.display());
            return Vec::from_iter(includers);
        }
        let leads_here = |to: &Node| to == self.file || includers.contains(to);
        let differs = |file: &Node, vocabulary: &Vocabulary| {
            let is_within = self.within.contains(file);
            let is_late = |(to, stands): &(&Node, Stands)| {
                leads_here(to) && (*stands == Stands::Amid || (*stands == Stands::After && !is_within))
            };
            (!is_within && vocabulary.macros.iter().any(|definition| self.words.has(definition.name)))
                || (includers.contains(file) && self.includes(file).iter().any(is_late))
        };
        let files = self.files.iter().filter(|(file, it)| it.as_ref().is_some_and(|it| differs(file, it)));
        let files = Vec::from_iter(files.map(|(file, _)| *file));
        tracing::debug!("other contexts of {}: {files:?}", self.file.display());
        // What comes to one of these through the header has read the header before it.
        let is_way_in = |link: &Link| link.way == Way::Text && link.target() != Some(self.file);
        let viewers = self.lexicon.graph.viewers(files.iter().map(|file| &***file), is_way_in);
        viewers.into_iter().map(|viewer| viewer.file).chain(files.clone()).collect()
    }

    /// Whether a header that its code relies on includes it in turn. A unit that starts there lacks that one's code.
    fn is_in_cycle(&self, includers: &HashSet<&Node>) -> bool {
        let mut pending = Vec::from_iter(includers.contains(self.file).then_some(self.file));
        let mut seen = HashSet::new();
        while let Some(file) = pending.pop() {
            for (to, _) in self.includes(file).into_iter().filter(|(_, stands)| *stands != Stands::After) {
                if file != self.file && includers.contains(to) {
                    return true;
                }
                pending.extend((to != self.file && seen.insert(to)).then_some(to));
            }
        }
        false
    }

    /// The project's files that one includes.
    fn includes(&self, file: &Node) -> Vec<(&'a Node, Stands)> {
        let code = self.lexicon.vocabulary(file).map(|it| (it.first_code, it.last_code)).unwrap_or_default();
        let directives = self.lexicon.texts.source(file).map(|source| scan_cxx(source.text())).unwrap_or_default();
        let mut includes = Vec::new();
        for link in self.lexicon.graph.links(file).iter().filter(|link| link.way == Way::Text) {
            let Some(to) = link.target() else { continue };
            // A macro may name any header, anywhere.
            includes.extend(self.lexicon.graph.is_group(to).then_some((self.file, Stands::Amid)));
            let stands = directives.iter().filter_map(|Directive { kind, range, .. }| match kind {
                DirectiveKind::HeaderImport { header, .. } if **header == *link.written => Some(Stands::Amid),
                DirectiveKind::Include { header, .. } if **header == *link.written => Some(match code {
                    (first, _) if first.is_none_or(|first| range.start < first) => Stands::Before,
                    (_, last) if last.is_some_and(|last| range.start > last) => Stands::After,
                    _ => Stands::Amid,
                }),
                _ => None,
            });
            includes.extend(stands.map(|stands| (to, stands)));
        }
        includes
    }

    /// Whether it compiles under a unit's command, with the macros that it would have there, and gives the unit the
    /// same symbols as before.
    pub async fn stands_alone(
        &self,
        [before, after]: [&Arc<View>; 2],
        command: &Arc<Command>,
        library: &Library,
        change: Option<&Change>,
    ) -> Option<()> {
        let order = Order::under(self.file, command);
        let (compiled, preprocessed) = futures::join!(after.compile(&order), after.preprocess(&order));
        let defined = Words::from_iter(Vocabulary::of(&preprocessed.ok()??.macros).macros.iter().map(|it| it.name));
        if self.words.iter().any(|word| library.macros.contains_key(word) && !defined.has(*word)) {
            tracing::debug!("{} spells a library's macro that it lacks alone", self.file.display());
            return None;
        }
        let compiled = compiled.ok().filter(|it| !it.has_errors())?;
        let now = shared(&after.symbols(&compiled)?);
        if now.is_empty() && change.is_none_or(|change| !change.old.iter().any(may_be_strong)) {
            return Some(());
        }
        (shared(&before.symbols(&*before.compile(&order).await.ok()?)?) == now).then_some(())
    }
}

/// What each includer defines for the whole program, or needs of it.
fn shared(symbols: &Symbols) -> BTreeSet<(bool, Box<str>)> {
    let defined = symbols.strong().map(|symbol| (true, symbol.clone()));
    defined.chain(symbols.needed.iter().map(|symbol| (false, symbol.clone()))).collect()
}

fn may_be_strong(item: &Item) -> bool {
    item.is_definition && item.class.is_none() && !item.head.has_any(&["inline", "constexpr", "static"].map(Word::of))
}
