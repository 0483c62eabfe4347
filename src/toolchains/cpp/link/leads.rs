//! Which sources could define or use a symbol, by what they spell. It spares compiling all the others.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::check::Standing;
use crate::syntax::{CxxLexer, Item};
use crate::text::Word;
use crate::toolchains::cpp::lexicon::{Lexicon, Node};
use crate::toolchains::cpp::sight::is_header;
use crate::toolchains::cpp::symbols::Name;

pub struct Leads<'a> {
    before: &'a Lexicon<'a>,
    after: &'a Lexicon<'a>,
    files: OnceCell<Vec<&'a Node>>,
}

impl<'a> Leads<'a> {
    pub fn new([before, after]: &'a [Lexicon<'a>; 2]) -> Self {
        Self { before, after, files: OnceCell::new() }
    }

    fn spelling(&self, words: &[&str]) -> impl Iterator<Item = &'a Node> {
        let files = self.files.get_or_init(|| {
            let mut files = Vec::from_iter(self.after.graph.nodes().filter(|file| !self.after.graph.is_group(file)));
            files.sort();
            self.after.read_ahead(files.iter().copied());
            files
        });
        let words = Vec::from_iter(words.iter().map(|word| Word::of(word)));
        let spells = move |file: &&Node| {
            self.after.vocabulary(file).is_none_or(|it| words.iter().all(|word| it.words.has(*word)))
        };
        files.iter().copied().filter(spells)
    }

    fn having(&self, name: &Name, is_wanted: impl Fn(&Item) -> bool) -> Vec<&'a Node> {
        let has = |file: &&Node| self.after.items(file).iter().any(|item| *item.name == *name.own() && is_wanted(item));
        self.spelling(&[name.own()]).filter(has).collect()
    }

    /// Whether the project declares the name, and not only a library.
    pub fn is_ours(&self, name: &Name) -> bool {
        self.having(name, |_| true).iter().any(|file| self.after.texts.snapshot.boundary().folder_of(file).is_some())
    }

    /// The same, and a library's member is not taken for the project's namesake.
    pub fn is_ours_with_its_owner(&self, name: &Name) -> bool {
        self.is_ours(name) && self.spelling(&Vec::from_iter(name.owner())).next().is_some()
    }

    pub fn has_main(&self, source: &Node) -> bool {
        self.after.vocabulary(source).is_some_and(|it| it.words.has(Word::of("main")))
            && self.after.items(source).iter().any(|item| &*item.name == "main" && item.owners.is_empty())
    }

    /// The files that seem to define it, with those that include one. The likeliest come first.
    pub fn likely_definers(&self, name: &Name) -> Vec<&'a Node> {
        let is_owned =
            |item: &Item| item.owners.last().is_some_and(|it| Some(&**it) == name.owner() || **it == *name.own());
        let mut files = self.having(name, |item| item.is_definition && is_owned(item) && item.class.is_none());
        files.extend(self.having(name, |item| item.is_definition && item.owners.is_empty()));
        files.extend(self.after.includers(files.clone()));
        files
    }

    /// Those with a second definition, if there is one. `first` holds the one that is known.
    pub fn possible_twins(&self, name: &Name, first: &Node) -> HashSet<&'a Node> {
        let is_spelt = |word: &str| self.after.vocabulary(first).is_some_and(|it| it.words.has(Word::of(word)));
        // A macro may paste the name together, as those of test frameworks do.
        let parts = [Some(name.own()), name.owner()].into_iter().flatten();
        let words = parts.flat_map(|part| {
            if is_spelt(part) { vec![part] } else { part.split('_').filter(|it| !it.is_empty()).collect() }
        });
        let words = Vec::from_iter(words.filter(|word| is_spelt(word)));
        let is_made_by_macro = |file: &&Node| {
            let spells = |item: &Item| {
                item.is_definition
                    && words.iter().all(|word| item.head.has(Word::of(word)) || Some(*word) == name.owner())
            };
            !words.is_empty() && self.after.items(file).iter().any(spells)
        };
        self.spelling(&words).filter(is_made_by_macro).chain(self.likely_definers(name)).collect()
    }

    /// All that spell it, or see a file that does. `None` where no file does, so that any could.
    pub fn in_sight_of(&self, name: &Name) -> Option<HashSet<&'a Node>> {
        let files = Vec::from_iter(self.spelling(&[name.own()]));
        (!files.is_empty()).then(|| self.after.viewers(files.iter().copied()).chain(files.clone()).collect())
    }

    /// Those that could still use a symbol whose definition has gone, and were not judged.
    pub fn possible_users(&self, name: &Name) -> HashSet<&'a Node> {
        let is_redeclared = |file: &Node| {
            let now = HashSet::<u64>::from_iter(self.after.items(file).iter().map(|item| item.shape));
            let went = |item: &Item| *item.name == *name.own() && !now.contains(&item.shape);
            self.before.graph.links_to(file).next().is_some() && self.before.items(file).iter().any(went)
        };
        // All that a changed declaration can reach has been judged, so only one that declares it itself is left.
        if self.edited().any(is_redeclared) {
            return self.having(name, |item| item.class.is_none()).into_iter().collect();
        }
        self.in_sight_of(name).unwrap_or_default()
    }

    /// Whether others may have relied on an edited source to instantiate a template of that name.
    pub fn may_have_instantiated(&self, name: &Name) -> bool {
        let words = Vec::from_iter([Some(name.own()), name.owner()].into_iter().flatten().map(Word::of));
        let may = |item: &Item| item.is_template && item.head.has_any(&words);
        self.edited().filter(|file| !is_header(file)).any(|file| self.before.items(file).iter().any(may))
    }

    /// The sources that seem to define it, and that the build lacks.
    pub fn unlisted_definers(&self, name: &Name) -> Vec<&'a Node> {
        let is_unlisted =
            |file: &&Node| self.after.graph.standing(file) == Some(&Standing::Unbuilt) && !is_header(file);
        self.having(name, |item| item.is_definition).into_iter().filter(is_unlisted).collect()
    }

    fn edited(&self) -> impl Iterator<Item = &'a Node> {
        self.before.graph.nodes().filter(|file| self.after.texts.overlays.contains_key(&***file))
    }

    /// Where a unit, or else a file that it includes, defines the name or uses it. Edited files come first.
    pub fn place(&self, unit: &'a Node, name: &Name, is_definition: bool) -> Option<(&'a Node, usize)> {
        let within = self.after.within(unit);
        let mut files = Vec::from_iter(self.spelling(&[name.own()]).filter(|file| within.contains(file)));
        files.sort_by_key(|file| (*file != unit, !self.after.texts.overlays.contains_key(&***file)));
        files.into_iter().find_map(|file| {
            let (source, items) = (self.after.texts.source(file).ok()?, self.after.items(file));
            let mut spelt =
                CxxLexer::new(source.text()).filter(|token| token.text == name.own()).map(|token| token.start);
            let is_wanted = |item: &&Item| match is_definition {
                true => item.is_definition && *item.name == *name.own(),
                false => item.is_definition && *item.name != *name.own(),
            };
            spelt.find(|at| items.iter().filter(is_wanted).any(|item| item.range.contains(at))).map(|at| (file, at))
        })
    }
}
