//! Searches by name, answered from the index. They need no server and take no lock.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::time::Instant;

use crate::activity::Activity;
use crate::budget::Budget;
use crate::error::{Error, tree_of};
use crate::files::{BadFile, FileError, Inventory, Reader, WorkspacePath};
use crate::index::{
    self, Currency, Definition, Definitions, Index, IndexError, Occurrences, Query, Refreshing, Summary,
};
use crate::syntax::Parsed;

/// The part of the workspace that a search covers.
#[derive(Default)]
pub struct Scope {
    /// Named one by one, so they are parsed as they are, even where the index leaves them out.
    pub files: Vec<WorkspacePath>,
    /// With no files either, the whole workspace.
    pub folders: Vec<PathBuf>,
}

impl Scope {
    pub fn holds(&self, path: &std::path::Path) -> bool {
        self.files.iter().any(|file| **file == *path) || self.is_in_folders(path)
    }

    fn is_in_folders(&self, path: &std::path::Path) -> bool {
        self.needs_index() && (self.folders.is_empty() || self.folders.iter().any(|folder| path.starts_with(folder)))
    }

    fn needs_index(&self) -> bool {
        self.files.is_empty() || !self.folders.is_empty()
    }
}

pub struct Search {
    pub reader: Arc<Reader>,
    pub inventory: Arc<Inventory>,
    pub index: Arc<Index>,
    pub activity: Activity,
}

impl Search {
    /// The file as it is on disk now, which must have a grammar.
    pub fn parse(&self, path: &WorkspacePath) -> Result<Arc<Parsed>, Error> {
        tree_of(path, &self.reader.read(path)?)
    }

    pub fn scope(&self, paths: &[&str]) -> Result<Scope, Error> {
        let mut scope = Scope::default();
        for given in paths {
            let path = self.reader.boundary.named(given)?;
            if path.is_dir() {
                scope.folders.push(path.to_path_buf());
            } else if !path.exists() {
                return Err(BadFile::new(&path, FileError::Missing).into());
            } else if !scope.files.contains(&path) {
                scope.files.push(path);
            }
        }
        Ok(scope)
    }

    /// Runs `work` on a thread of its own, where it goes on past the deadline: the next call finds more of it done.
    pub async fn with_index<T: Send + 'static>(
        &self,
        budget: &Budget,
        work: impl FnOnce(&Arc<Index>) -> Result<T, IndexError> + Send + 'static,
    ) -> Result<T, Error> {
        let index = self.index.clone();
        let working = tokio::task::spawn_blocking(move || work(&index));
        Ok(tokio::time::timeout_at(budget.deadline, working).await.or(Err(Error::Indexing))???)
    }

    pub async fn find_symbols(
        &self,
        query: Query,
        scope: &Scope,
        refreshing: Refreshing,
        budget: &Budget,
    ) -> Result<(Definitions, Currency), Error> {
        let mut named = Vec::new();
        for file in &scope.files {
            let parsed = self.parse(file)?;
            let matching = Summary::all_of(&parsed).filter(|symbol| query.matches(symbol));
            named.extend(matching.map(|symbol| Definition { file: file.to_path_buf(), symbol }));
        }
        named.sort_by_key(|definition| definition.symbol.name.len());
        let (limit, query) = (query.limit, Query { within: scope.folders.clone(), ..query });
        let (mut definitions, currency) = match scope.needs_index() {
            true => self.with_index(budget, move |index| index.search(&query, refreshing)).await?,
            false => Default::default(),
        };
        definitions.found.retain(|definition| scope.files.iter().all(|file| **file != *definition.file));
        definitions.found.splice(..0, named);
        definitions.has_more |= definitions.found.len() > limit;
        definitions.found.truncate(limit);
        Ok((definitions, currency))
    }

    pub async fn find_identifier(
        &self,
        identifier: &str,
        limit: usize,
        scope: &Scope,
        refreshing: Refreshing,
        budget: &Budget,
    ) -> Result<(Occurrences, Currency), Error> {
        let wanted = identifier.to_owned();
        let (mut files, currency) = match scope.needs_index() {
            true => self.with_index(budget, move |index| index.search_identifier(&wanted, refreshing)).await?,
            false => Default::default(),
        };
        files.retain(|file| scope.is_in_folders(file));
        for file in &scope.files {
            // A file that was named must not pass for one without the identifier because it cannot be read.
            self.parse(file)?;
            files.push(file.to_path_buf());
        }
        files.sort();
        files.dedup();
        let has_time = || Instant::now() < budget.deadline && budget.ensure_left().is_ok();
        Ok((index::occurrences(identifier, &files, limit, has_time), currency))
    }

    /// The source files in the scope, in the order of paths after those that were named.
    pub fn files_in(&self, scope: &Scope) -> Vec<WorkspacePath> {
        if !scope.needs_index() {
            return scope.files.clone();
        }
        self.inventory.scan();
        let mut entries = self.inventory.files();
        entries.retain(|entry| index::is_source(entry, &self.reader.boundary) && scope.is_in_folders(&entry.path));
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let found = entries.iter().filter_map(|entry| self.reader.boundary.resolve(&entry.path).ok());
        scope.files.iter().cloned().chain(found.filter(|file| !scope.files.contains(file))).collect()
    }
}
