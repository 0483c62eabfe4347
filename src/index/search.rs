//! Finding symbols by name, best first.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::names::{Names, fold};
use super::plan::has_other_stamp;
use super::store::Reader;
use super::{Currency, Index, IndexError, Refreshing, Summary};
use crate::syntax::{Kind, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// The whole name, or the end of a path such as `Cache.get`.
    Exact,
    /// Any part of the name, in any case.
    Part,
    /// The start of the name, in any case.
    Prefix,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub text: String,
    pub matching: Matching,
    /// Empty for all.
    pub kinds: Vec<Kind>,
    /// Folders; empty for the whole workspace.
    pub within: Vec<PathBuf>,
    /// Of the files' language.
    pub family: Option<&'static str>,
    pub limit: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub file: PathBuf,
    pub symbol: Summary,
}

#[derive(Debug, Default)]
pub struct Definitions {
    pub found: Vec<Definition>,
    /// The limit left some out.
    pub has_more: bool,
    /// The file of one of them has changed, which the watcher has yet to tell.
    is_outdated: bool,
}

impl Query {
    pub fn new(text: &str, matching: Matching, limit: usize) -> Self {
        Self { text: text.to_owned(), matching, kinds: Vec::new(), within: Vec::new(), family: None, limit }
    }

    /// The text, or its last name if it is a path.
    pub fn last_name(&self) -> &str {
        self.text.rsplit(['.', ':']).next().filter(|last| !last.is_empty()).unwrap_or(&self.text)
    }

    /// The test that the index applies, for symbols that come from elsewhere.
    pub fn matches(&self, symbol: &Summary) -> bool {
        self.wants(symbol.kind) && (self.matches_name(&symbol.name) || self.matches_path(symbol))
    }

    pub fn matches_name(&self, name: &str) -> bool {
        match self.matching {
            Matching::Exact => name == self.text,
            Matching::Part => fold(name).contains(&fold(&self.text)),
            Matching::Prefix => fold(name).starts_with(&fold(&self.text)),
        }
    }

    fn covers(&self, file: &Path) -> bool {
        let is_of = |family| Language::for_path(file).is_some_and(|language| language.family == family);
        self.family.is_none_or(is_of)
            && (self.within.is_empty() || self.within.iter().any(|folder| file.starts_with(folder)))
    }

    fn matches_path(&self, symbol: &Summary) -> bool {
        let (path, text) = (symbol.path.replace("::", "."), self.text.replace("::", "."));
        self.last_name() != self.text
            && match self.matching {
                Matching::Exact => path.strip_suffix(&text).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
                Matching::Part => fold(&path).contains(&fold(&text)),
                Matching::Prefix => false,
            }
    }

    fn wants(&self, kind: Kind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }
}

impl Index {
    pub fn search(
        self: &Arc<Self>,
        query: &Query,
        refreshing: Refreshing,
    ) -> Result<(Definitions, Currency), IndexError> {
        let ask = |reader: &Reader| self.find(reader, query, |file| self.shows(file, refreshing));
        match self.answer(refreshing, ask)? {
            (found, _) if found.is_outdated && refreshing == Refreshing::Noticed => {
                self.answer(Refreshing::Always, ask)
            }
            answer => Ok(answer),
        }
    }

    fn find(&self, reader: &Reader, query: &Query, shows: impl Fn(&Path) -> bool) -> rusqlite::Result<Definitions> {
        let mut definitions = Definitions::default();
        let mut texts = vec![query.text.as_str(), query.last_name()];
        texts.dedup();
        let mut exact = Vec::new();
        for text in &texts {
            exact.extend(by_merit(reader.names_equal_to(text)?));
        }
        if query.matching == Matching::Exact {
            definitions.gather(reader, query, shows, exact.into_iter())?;
            return Ok(definitions);
        }
        let (build, names) = &mut *self.names.lock();
        if std::mem::replace(build, reader.state.build) != reader.state.build {
            *names = Names::default();
        }
        reader.names_after(names.last_id, |id, name, kind| names.add(id, name, kind))?;
        let names = &*names;
        let partial = |keys: bool| {
            let inner = |text| (query.matching == Matching::Part).then(|| names.with_inner(text)).into_iter().flatten();
            let all = texts.iter().flat_map(move |text| names.with_prefix(text).chain(inner(text))).flat_map(by_merit);
            all.filter(move |(_, kind)| (*kind == Kind::Key) == keys)
        };
        definitions.gather(reader, query, shows, exact.into_iter().chain(partial(false)).chain(partial(true)))?;
        Ok(definitions)
    }
}

impl Definitions {
    /// Takes the symbols of one name after another, up to the limit.
    fn gather(
        &mut self,
        reader: &Reader,
        query: &Query,
        shows: impl Fn(&Path) -> bool,
        names: impl Iterator<Item = (i64, Kind)>,
    ) -> rusqlite::Result<()> {
        let mut seen = HashSet::new();
        for (name, _) in names.filter(|(name, kind)| query.wants(*kind) && seen.insert(*name)) {
            let take = |definition: Definition, stamp| {
                if !query.covers(&definition.file) || !query.matches(&definition.symbol) || !shows(&definition.file) {
                    return ControlFlow::Continue(());
                }
                if self.found.len() == query.limit {
                    return ControlFlow::Break(());
                }
                if self.found.last().is_none_or(|last| last.file != definition.file) {
                    self.is_outdated |= has_other_stamp(&definition.file, stamp);
                }
                self.found.push(definition);
                ControlFlow::Continue(())
            };
            if reader.symbols_named(name, take)?.is_break() {
                self.has_more = true;
                break;
            }
        }
        Ok(())
    }
}

/// Of names that match equally well, types and functions are more often meant than the values named after them.
fn by_merit(mut names: Vec<(i64, Kind)>) -> Vec<(i64, Kind)> {
    names.sort_by_key(|(_, kind)| match kind {
        Kind::Class | Kind::Struct | Kind::Enum | Kind::Interface | Kind::Type => 0,
        Kind::Function => 1,
        Kind::Method | Kind::Module => 2,
        Kind::Variable | Kind::Field => 3,
        Kind::Key => 4,
    });
    names
}
