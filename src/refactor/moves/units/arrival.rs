//! Where a C or C++ definition stands in its new file.

use std::ops::Range;

use super::Move;
use crate::ops::{File, OpError, fitted_definition};
use crate::syntax::{Kind, Symbol};
use crate::toolchains::cpp::moving::Surroundings;

impl Move<'_> {
    /// In the last block of its namespace, or in a new one. A definition that no header declares goes above its first use.
    pub(super) fn arrived(&self, text: &str) -> Result<File, OpError> {
        let (file, parsed, is_shared) = (self.destination.file(), &*self.destination.parsed, self.roles[1].is_shared());
        let is_wanted = |line: &str| !is_shared && !parsed.text().contains(line);
        let (outline, path) = (parsed.outline(), self.around.namespace_path());
        let is_use = |range: &Range<usize>| {
            parsed.text()[range.clone()] == self.symbol.name
                && self.symbol.owner.is_empty()
                && self.around.classes.is_empty()
        };
        let user = parsed.identifiers().filter(is_use).find_map(|range| {
            std::iter::successors(outline.enclosing(range.start), |it| outline.parent(it))
                .take_while(|it| it.kind != Kind::Module)
                .last()
        });
        let user = user.filter(|_| is_shared || !self.symbol.kind.is_callable() || self.around.is_internal);
        let path_of = |symbol: Option<&Symbol>| Some(symbol.map(|it| outline.path(it)).unwrap_or_default());
        let has_usings = self.around.usings.iter().any(|(_, line)| is_wanted(line));
        let is_home = |it: &&Symbol| {
            it.kind == Kind::Module && path_of(Some(it)) == path && Surroundings::of(parsed, it).condition.is_none()
        };
        match (user, outline.symbols().iter().rfind(is_home).filter(|_| !has_usings)) {
            (Some(user), _) if path_of(outline.parent(user)) == path => {
                file.with_definition_before(user.range.start, text)
            }
            (Some(user), _) => file.with_definition_before(
                parsed.top_level_statement(user.range.clone()).start,
                &self.wrapped(text, is_wanted),
            ),
            (None, Some(block)) => file.with_definition(Some(&outline.target(block)), text),
            (None, None) => file.with_definition(None, &self.wrapped(text, is_wanted)),
        }
    }

    fn wrapped(&self, text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
        self.around.wrapped(&fitted_definition(&self.source.parsed, &self.around.margin, text), is_wanted)
    }
}
