//! The third proof: a plain change spreads only by name, from declaration to declaration, to a fixed point.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::facts::Facts;
use super::names::Names;
use crate::check::declaration::{Declaration, Exposure, Form, Takes};
use crate::check::graph::{Graph, Viewer, Way};
use crate::check::toolchain::Toolchain;
use crate::files::Texts;
use crate::text::{Word, words_in};

/// An edited file's declarations that went, came or changed, with all that it has now.
pub struct Seed {
    pub file: Arc<Path>,
    pub changed: Vec<Declaration>,
    pub declarations: Arc<[Declaration]>,
}

#[derive(Default)]
pub struct Spread {
    /// The files that spell an affected name, or use an affected module as a whole.
    pub spelling: HashSet<Arc<Path>>,
    /// The files in which something that is not plain is affected. All that can see one must be judged.
    pub opaque: BTreeSet<Arc<Path>>,
    /// Those of them in which that is a global.
    pub global: HashSet<Arc<Path>>,
    pub names: Names,
}

/// What is newly affected in one module.
#[derive(Clone, Default)]
struct News {
    names: BTreeSet<Word>,
    /// Names that it only imported. They go on if some file takes them from it.
    incidental: BTreeSet<Word>,
    /// Names that stand for an affected module.
    namespaces: BTreeSet<Word>,
}

pub struct Pruning<'a> {
    texts: Texts<'a>,
    toolchain: &'a dyn Toolchain,
    graph: &'a Graph,
    facts: &'a Facts,
    is_through_types: bool,
    edited: HashMap<Arc<Path>, Arc<[Declaration]>>,
    /// By a declaration's file and place, and whether it counted as a namespace.
    passed: HashSet<(Arc<Path>, usize, bool)>,
    unsent: BTreeMap<Arc<Path>, News>,
    spread: Spread,
}

impl<'a> Pruning<'a> {
    pub fn new(texts: Texts<'a>, toolchain: &'a dyn Toolchain, graph: &'a Graph, facts: &'a Facts) -> Self {
        let (edited, passed, unsent, spread) = Default::default();
        Self { texts, toolchain, graph, facts, is_through_types: true, edited, passed, unsent, spread }
    }

    /// Proves nothing, but finds the names that stand for what changed.
    pub fn without_types(self) -> Self {
        Self { is_through_types: false, ..self }
    }

    pub fn spread(mut self, seeds: &[Seed]) -> Spread {
        self.edited = seeds.iter().map(|seed| (seed.file.clone(), seed.declarations.clone())).collect();
        for Seed { file, changed, .. } in seeds {
            let mut news = News::default();
            for declaration in changed {
                if !declaration.is_plain() {
                    self.spread.opaque.insert(file.clone());
                }
                self.affect(file, declaration, &declaration.brings, &mut news);
            }
            self.receive(file, news, &[]);
        }
        while let Some((origin, mut news)) = self.unsent.pop_first() {
            if self.is_through_types && self.spread.opaque.contains(&origin) {
                continue;
            }
            let viewers = self.graph.viewers([&*origin], |link| link.way != Way::Ambient && link.is_followed());
            news.names.extend(self.taken(std::mem::take(&mut news.incidental), &origin, &viewers));
            for viewer in viewers {
                let words = self.facts.words(self.texts, viewer.file);
                let spells = |names| words.as_ref().is_none_or(|words| words.has_any(names));
                if spells(&news.names) {
                    self.spread.spelling.insert(viewer.file.clone());
                } else if viewer.wholes.is_empty() && !spells(&news.namespaces) {
                    continue;
                }
                self.receive(viewer.file, news.clone(), &viewer.wholes);
            }
        }
        self.spread
    }

    /// Those of the names that some viewer may take from the module.
    fn taken(&self, names: BTreeSet<Word>, origin: &Path, viewers: &[Viewer<'_>]) -> BTreeSet<Word> {
        let spellings = self.graph.links_to(origin).filter_map(|(_, link)| words_in(&link.written).last());
        let (spellings, mut left) = (BTreeSet::from_iter(spellings), names.clone());
        for Viewer { file, .. } in viewers {
            if left.is_empty() {
                break;
            }
            let Some(words) = self.facts.words(self.texts, file) else { return names };
            for module in spellings.iter().filter(|module| words.has(Word::of(module))) {
                let taken = self.texts.source(file).ok().and_then(|source| self.toolchain.names_taken(&source, module));
                left.retain(|name| taken.as_ref().is_some_and(|taken| !taken.has(*name)));
            }
        }
        &names - &left
    }

    /// `wholes` are the file's own spellings of the module that the news come from.
    fn receive(&mut self, file: &Arc<Path>, mut news: News, wholes: &[&str]) {
        let read = || self.facts.declarations(self.texts, self.toolchain, file);
        let Some(declarations) = self.edited.get(file).cloned().or_else(read) else {
            self.spread.spelling.insert(file.clone());
            self.spread.opaque.insert(file.clone());
            return;
        };
        loop {
            let mut next = News::default();
            for (place, declaration) in declarations.iter().enumerate() {
                let takes = |how| declaration.modules.iter().any(|(it, its)| *its == how && wholes.contains(&&**it));
                let is_namespace =
                    takes(Takes::AsName) || (declaration.is_alias && declaration.words.has_any(&news.namespaces));
                if is_namespace && self.passed.insert((file.clone(), place, true)) {
                    let names = declaration.names.iter().chain(&declaration.brings);
                    next.namespaces.extend(names.clone());
                    self.outgoing(file, declaration).into_iter().for_each(|out| out.namespaces.extend(names.clone()));
                }
                let is_affected = takes(Takes::Whole)
                    || declaration.words.has_any(&news.names)
                    || declaration.bare.has_any(&news.namespaces);
                if is_affected && self.passed.insert((file.clone(), place, false)) {
                    self.spread.spelling.insert(file.clone());
                    self.affect(file, declaration, &[], &mut next);
                }
            }
            if next.names.is_empty() && next.namespaces.is_empty() {
                return;
            }
            news = next;
        }
    }

    fn affect(&mut self, file: &Arc<Path>, declaration: &Declaration, further: &[Word], local: &mut News) {
        match declaration.form {
            Form::Global => {
                self.spread.global.insert(file.clone());
                return self.spread.opaque.extend([file.clone()]);
            }
            Form::Opaque => return self.spread.opaque.extend([file.clone()]),
            Form::Type if !self.is_through_types => return,
            Form::Value | Form::Type | Form::Roster => {}
        }
        let names = declaration.names.iter().chain(further);
        local.names.extend(names.clone());
        // Any other file imports a name that has gone to all its viewers already.
        let is_incidental = declaration.exposure == Exposure::Incidental && self.edited.contains_key(file);
        if let Some(out) = self.outgoing(file, declaration) {
            if is_incidental { &mut out.incidental } else { &mut out.names }.extend(names);
        }
        let Names { public, own, .. } = &mut self.spread.names;
        let kept = if declaration.exposure == Exposure::Public { public } else { own };
        kept.entry(file.clone()).or_default().extend(&declaration.names);
    }

    /// Even empty news tell those who use the module as a whole.
    fn outgoing(&mut self, file: &Arc<Path>, declaration: &Declaration) -> Option<&mut News> {
        (declaration.exposure != Exposure::File).then(|| self.unsent.entry(file.clone()).or_default())
    }
}
