//! A header is judged alone, in place of the units that include it. These are the units that this cannot stand for.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::change::Change;
use super::library::Library;
use super::spread::InSight;
use crate::check::Way;
use crate::syntax::{DirectiveKind, Item, Vocabulary, scan_cxx};
use crate::text::{Word, Words};
use crate::toolchains::cpp::command::Command;
use crate::toolchains::cpp::lexicon::{Lexicon, Node};
use crate::toolchains::cpp::modules::{Order, View};
use crate::toolchains::cpp::symbols::Symbols;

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

    /// The files whose includers see it in another context than it has alone. `origins` declare what affects it.
    pub fn other_contexts(&self, origins: &BTreeSet<&'a Node>) -> Vec<&'a Node> {
        let includers = HashSet::<&Node>::from_iter(self.lexicon.includers([self.file]));
        let is_guarded = self.files.get(self.file).is_some_and(|it| it.as_ref().is_some_and(|it| it.is_guarded));
        let sight = self.lexicon.graph.seen_from([self.file]);
        if !is_guarded || includers.contains(self.file) || !origins.iter().all(|origin| sight.contains(origin)) {
            return vec![self.file];
        }
        let defines = |it: &Vocabulary| it.macros.iter().any(|definition| self.words.has(definition.name));
        let differs = |file: &Node, it: &Vocabulary| {
            (!self.within.contains(file) && defines(it))
                || (includers.contains(file) && self.includes_late(file, it, &includers))
        };
        let files = self.files.iter().filter(|(file, it)| it.as_ref().is_some_and(|it| differs(file, it)));
        files.map(|(file, _)| *file).collect()
    }

    /// Whether code stands before the include by which a file gets the header, or a macro names that one.
    fn includes_late(&self, file: &Node, vocabulary: &Vocabulary, includers: &HashSet<&Node>) -> bool {
        let links = self.lexicon.graph.links(file).iter().filter(|link| link.way == Way::Text);
        let leads_here = |to: &Node| to == self.file || includers.contains(to);
        let (mut names, graph) = (Vec::new(), self.lexicon.graph);
        for (link, to) in links.filter_map(|link| Some((link, link.target()?))) {
            if graph.is_group(to) {
                return true;
            }
            names.extend(leads_here(to).then_some(&*link.written));
        }
        let Some((code, source)) = vocabulary.first_code.zip(self.lexicon.texts.source(file).ok()) else {
            return false;
        };
        scan_cxx(source.text()).iter().any(|directive| match &directive.kind {
            DirectiveKind::Include { header, .. } => directive.range.start > code && names.contains(&&**header),
            DirectiveKind::HeaderImport { header, .. } => names.contains(&&**header),
            _ => false,
        })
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
