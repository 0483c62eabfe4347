//! Where a C or C++ definition stands in its new file.

use std::ops::Range;

use super::Move;
use crate::ops::{File, OpError, fitted_definition};
use crate::syntax::{Kind, Symbol};
use crate::toolchains::cpp::moving::Surroundings;

enum Arrival<'s> {
    /// Above a user in its own namespace.
    Beside(&'s Symbol),
    /// In a new block, above the statement that holds a user.
    Above(&'s Symbol),
    Inside(&'s Symbol),
    Last,
}

impl Move<'_> {
    pub(super) fn arrived(&self, text: &str) -> Result<File, OpError> {
        let (file, parsed) = (self.destination.file(), &*self.destination.parsed);
        match self.arrival() {
            Arrival::Beside(user) => file.with_definition_before(user.range.start, text),
            Arrival::Above(user) => {
                file.with_definition_before(parsed.top_level_statement(user.range.clone()).start, &self.wrapped(text))
            }
            Arrival::Inside(block) => file.with_definition(Some(&parsed.outline().target(block)), text),
            Arrival::Last => file.with_definition(None, &self.wrapped(text)),
        }
    }

    /// Whether a block around its new place exports it.
    pub(super) fn arrives_in_export(&self) -> bool {
        let parsed = &*self.destination.parsed;
        match self.arrival() {
            Arrival::Beside(user) => {
                self.is_exported(user) && !parsed.text()[user.range.clone()].starts_with("export ")
            }
            Arrival::Inside(block) => self.is_exported(block),
            Arrival::Above(_) | Arrival::Last => false,
        }
    }

    fn is_exported(&self, symbol: &Symbol) -> bool {
        Surroundings::of(&self.destination.parsed, symbol).is_exported
    }

    /// In the last block of its namespace, or in a new one. A definition that no header declares goes above its first use.
    fn arrival(&self) -> Arrival<'_> {
        let (parsed, is_shared) = (&*self.destination.parsed, self.roles[1].is_shared());
        let (outline, path) = (parsed.outline(), self.around.namespace_path());
        let is_use = |range: &Range<usize>| {
            parsed.text()[range.clone()] == self.symbol.name
                && outline.symbols().iter().all(|it| it.name_range != *range || !it.kind.is_callable())
                && self.symbol.owner.is_empty()
                && self.around.classes.is_empty()
        };
        let user = parsed.identifiers().filter(is_use).find_map(|range| {
            std::iter::successors(outline.enclosing(range.start), |it| outline.parent(it))
                .take_while(|it| it.kind != Kind::Module)
                .last()
        });
        let user = user.filter(|_| is_shared || !self.symbol.kind.is_callable() || self.around.is_internal);
        // What was not exported does not become so by its place.
        let is_fit = |block: Option<&Symbol>| {
            Some(block.map(|it| outline.path(it)).unwrap_or_default()) == path
                && (self.stays_exported() || !block.is_some_and(|it| self.is_exported(it)))
        };
        let has_usings = self.around.usings.iter().any(|(_, line)| self.lacks(line));
        let is_home = |it: &&Symbol| {
            it.kind == Kind::Module && is_fit(Some(it)) && Surroundings::of(parsed, it).condition.is_none()
        };
        match user {
            Some(user) if is_fit(outline.parent(user)) => Arrival::Beside(user),
            Some(user) => Arrival::Above(user),
            None => {
                outline.symbols().iter().rfind(is_home).filter(|_| !has_usings).map_or(Arrival::Last, Arrival::Inside)
            }
        }
    }

    /// No `using` line is copied to where other files would get it.
    fn lacks(&self, using: &str) -> bool {
        !self.roles[1].is_shared() && !self.destination.parsed.text().contains(using)
    }

    fn wrapped(&self, text: &str) -> String {
        self.around.wrapped(&fitted_definition(&self.source.parsed, &self.around.margin, text), |it| self.lacks(it))
    }
}
