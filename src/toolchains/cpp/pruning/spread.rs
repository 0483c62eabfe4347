//! A plain change spreads by name among all that some unit sees beside it, to a fixed point.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::change::{Change, is_plain};
use super::library::Library;
use super::macros::{Macros, can_paste};
use crate::syntax::{Item, Vocabulary};
use crate::text::{Word, Words};
use crate::toolchains::cpp::lexicon::{Lexicon, Node};

/// The names that the language itself looks up.
#[rustfmt::skip]
const UNSPELT: &[&str] = &[
    "main", "begin", "end", "get", "size", "data", "value", "type", "promise_type", "get_return_object",
    "get_return_object_on_allocation_failure", "initial_suspend", "final_suspend", "return_void", "return_value",
    "yield_value", "unhandled_exception", "await_transform", "await_ready", "await_suspend", "await_resume",
];

/// The files in sight, each with what it spells. `None` for one that cannot be read.
pub type InSight<'a> = BTreeMap<&'a Node, Option<Arc<Vocabulary>>>;

#[derive(Default)]
pub struct Spread<'a> {
    /// The units that spell an affected name.
    pub spelling: HashSet<&'a Node>,
    /// The files in which something is affected that is not plain. All that can see one must be judged.
    pub opaque: BTreeSet<&'a Node>,
    /// The headers in which only plain declarations are affected, each with the files that declare what affects them.
    pub headers: BTreeMap<&'a Node, BTreeSet<&'a Node>>,
}

pub struct Spreading<'a, 'w> {
    lexicon: &'w Lexicon<'a>,
    files: &'w InSight<'a>,
    libraries: &'w [Arc<Library>],
    macros: Macros<'w>,
    pieces: HashMap<&'a Node, Words>,
    passed: HashSet<(&'a Node, usize)>,
    sent: HashSet<(Box<str>, &'a Node)>,
    unsent: Vec<(Box<str>, &'a Node)>,
    spread: Spread<'a>,
}

impl<'a, 'w> Spreading<'a, 'w> {
    pub fn new(lexicon: &'w Lexicon<'a>, files: &'w InSight<'a>, libraries: &'w [Arc<Library>]) -> Self {
        let own = files.values().flatten().flat_map(|vocabulary| &vocabulary.macros);
        let macros = Macros::from_iter(own.chain(libraries.iter().flat_map(|library| library.macros.values())));
        let pieces = files.iter().filter_map(|(file, it)| Some((*file, macros.pieces(&it.as_ref()?.words)?))).collect();
        let (passed, sent, unsent, spread) = Default::default();
        Self { lexicon, files, libraries, macros, pieces, passed, sent, unsent, spread }
    }

    pub fn spread(mut self, changes: &[(&'a Node, Change)]) -> Spread<'a> {
        for (file, change) in changes {
            let items = self.lexicon.items(file);
            self.spread.headers.entry(file).or_default();
            self.passed.extend(change.new.iter().map(|place| (*file, *place)));
            for item in change.old.iter().chain(change.new.iter().map(|place| &items[*place])) {
                self.affect(file, item, file);
            }
            self.unsent.extend(change.names.iter().map(|name| (name.clone(), *file)));
        }
        while let Some((name, origin)) = self.unsent.pop() {
            if self.spread.opaque.contains(origin) || !self.sent.insert((name.clone(), origin)) {
                continue;
            }
            let word = Word::of(&name);
            if UNSPELT.contains(&&*name) || self.libraries.iter().any(|library| library.words.has(word)) {
                tracing::debug!("{name} is no ordinary name");
                self.spread.opaque.insert(origin);
                continue;
            }
            for (file, vocabulary) in self.files {
                if vocabulary.is_none() || self.pieces.get(file).is_some_and(|pieces| can_paste(pieces, &name)) {
                    self.spread.opaque.insert(file);
                } else if vocabulary.as_ref().is_some_and(|it| it.words.has(word)) {
                    self.receive(file, &name, origin);
                }
            }
        }
        self.spread
    }

    fn receive(&mut self, file: &'a Node, name: &str, origin: &'a Node) {
        self.spread.spelling.extend(self.lexicon.is_unit(file).then_some(file));
        if self.lexicon.graph.links_to(file).next().is_none() {
            return;
        }
        // A member of that name in another class is no concern.
        let spells = |item: &Item| item.words.has(Word::of(name)) || (*item.name == *name && item.class.is_none());
        for (place, item) in self.lexicon.items(file).iter().enumerate().filter(|(_, item)| spells(item)) {
            self.spread.headers.entry(file).or_default().insert(origin);
            if !self.passed.insert((file, place)) {
                continue;
            } else if is_plain(item) {
                self.affect(file, item, origin);
                self.unsent.push((item.name.clone(), file));
            } else {
                tracing::debug!("{name} affects {:?} in {}", item.name, file.display());
                self.spread.opaque.insert(file);
            }
        }
    }

    /// For an item that is plain by its tokens.
    fn affect(&mut self, file: &'a Node, item: &Item, origin: &'a Node) {
        self.spread.headers.entry(file).or_default().insert(origin);
        let all = self.files.get(file).into_iter().flatten().flat_map(|it| self.macros.used_by(&it.words));
        let may_deceive = self.macros.has(Word::of(&item.name)) && !item.name.is_empty()
            || self.macros.used_by(&item.head).iter().any(|it| it.is_structural || it.pastes)
            || all.into_iter().any(|it| it.opens_block);
        if may_deceive {
            tracing::debug!("a macro may change what {} is", item.name);
            self.spread.opaque.insert(file);
        }
        // An explicit instantiation compiles each member, and spells none.
        let owners = Vec::from_iter(item.owners.iter().filter(|_| item.is_template).map(|owner| Word::of(owner)));
        let instantiates = |it: &Arc<Vocabulary>| it.may_instantiate_any || it.instantiates.has_any(&owners);
        let instantiating =
            self.files.iter().filter(|(_, it)| !owners.is_empty() && it.as_ref().is_some_and(instantiates));
        self.spread.opaque.extend(instantiating.map(|(file, _)| *file));
    }
}
