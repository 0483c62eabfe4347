//! What C and C++ files spell and declare, read once for each text.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::check::{Graph, Link, Way};
use crate::files::{PerFile, Texts};
use crate::syntax::{Item, Vocabulary, cxx_items};

pub type Node = Arc<Path>;

#[derive(Default)]
pub struct Shelves {
    vocabularies: PerFile<Vocabulary>,
    items: PerFile<Vec<Item>>,
}

/// For one set of texts, with their graph.
pub struct Lexicon<'a> {
    pub texts: Texts<'a>,
    pub graph: &'a Graph,
    shelves: &'a Shelves,
    /// A draft's texts are on no shelf.
    vocabularies: RefCell<HashMap<Node, Option<Arc<Vocabulary>>>>,
    items: RefCell<HashMap<Node, Arc<Vec<Item>>>>,
}

impl<'a> Lexicon<'a> {
    pub fn new(texts: Texts<'a>, graph: &'a Graph, shelves: &'a Shelves) -> Self {
        Self { texts, graph, shelves, vocabularies: RefCell::default(), items: RefCell::default() }
    }

    /// Reads these files on every core.
    pub fn read_ahead(&self, files: impl IntoIterator<Item = &'a Node>) {
        let (texts, shelf) = (self.texts, &self.shelves.vocabularies);
        let unread = Vec::from_iter(files.into_iter().filter(|file| !self.vocabularies.borrow().contains_key(*file)));
        let read = |file: &Node| (file.clone(), texts.derive(shelf, file, |source| Vocabulary::of(source.text())));
        let read: Vec<_> = unread.into_par_iter().map(read).collect();
        self.vocabularies.borrow_mut().extend(read);
    }

    /// `None` for a file that cannot be read.
    pub fn vocabulary(&self, file: &Node) -> Option<Arc<Vocabulary>> {
        let read = || self.texts.derive(&self.shelves.vocabularies, file, |source| Vocabulary::of(source.text()));
        self.vocabularies.borrow_mut().entry(file.clone()).or_insert_with(read).clone()
    }

    /// A file that is not there has none.
    pub fn items(&self, file: &Node) -> Arc<Vec<Item>> {
        let read = || self.texts.derive(&self.shelves.items, file, |source| cxx_items(source.text()));
        self.items.borrow_mut().entry(file.clone()).or_insert_with(|| read().unwrap_or_default()).clone()
    }

    /// Whether the build compiles it on its own.
    pub fn is_unit(&self, file: &Path) -> bool {
        self.graph.standing(file).is_none()
    }

    /// The files that include or import one of these, directly or not.
    pub fn viewers<'p>(&self, files: impl IntoIterator<Item = &'p Node>) -> impl Iterator<Item = &'a Node> {
        self.graph.viewers(files.into_iter().map(|file| &**file), Link::is_followed).into_iter().map(|it| it.file)
    }

    /// The files that hold the text of one of these.
    pub fn includers<'p>(&self, files: impl IntoIterator<Item = &'p Node>) -> impl Iterator<Item = &'a Node> {
        let viewers = self.graph.viewers(files.into_iter().map(|file| &**file), |link| link.way == Way::Text);
        viewers.into_iter().map(|viewer| viewer.file)
    }

    /// A file with all that it includes, directly or not.
    pub fn within(&self, file: &'a Node) -> HashSet<&'a Node> {
        let (mut seen, mut pending) = (HashSet::from([file]), vec![file]);
        while let Some(next) = pending.pop() {
            let included = self.graph.links(next).iter().filter(|link| link.way == Way::Text).filter_map(Link::target);
            pending.extend(included.filter(|header| seen.insert(header)));
        }
        seen
    }
}
