//! What a C or C++ file names of others.

use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::{CxxLexer, Directive, scan_cxx};
use crate::text::Source;

#[derive(Debug)]
pub struct Includes {
    pub directives: Vec<Directive>,
    /// It includes a macro's value, which may be any header.
    pub has_computed: bool,
    /// Some of its code may be switched off: by an `#if` other than its include guard, or as an `assert`.
    pub has_conditions: bool,
    /// It has such an `#if`.
    pub has_branches: bool,
}

impl Includes {
    pub fn of(source: &Source) -> Self {
        static COMPUTED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"#[ \t]*include[ \t]+[A-Za-z_]").expect("a valid pattern"));
        let text = source.text();
        let keywords = Vec::from_iter(CxxLexer::new(text).map(|token| token.keyword()).filter(|word| !word.is_empty()));
        let guards = usize::from(keywords.starts_with(&["ifndef", "define"]));
        let conditions = keywords.iter().filter(|keyword| keyword.starts_with("if")).count();
        let has_branches = conditions > guards || keywords.contains(&"else");
        let has_conditions = has_branches || text.contains("assert(");
        Self { directives: scan_cxx(text), has_computed: COMPUTED.is_match(text), has_conditions, has_branches }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let kinds = |includes: &Self| Vec::from_iter(includes.directives.iter().map(|it| it.kind.clone()));
        (kinds(self), self.has_computed, self.has_conditions)
            == (kinds(other), other.has_computed, other.has_conditions)
    }
}
