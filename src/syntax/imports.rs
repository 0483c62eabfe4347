//! What a file imports.

use std::ops::Range;

use tree_sitter::Node;

use super::literal::unquoted;
use super::nodes::walk;
use super::{List, Parsed};

/// One module that a statement imports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The whole statement, which the entries of `import a, b` or of a Go group share.
    pub range: Range<usize>,
    /// This module's part of the statement; all of it where a statement imports only one.
    pub entry: Range<usize>,
    /// As written, without quotes: `..pkg.mod`, `sub/a.hpp`, `:units`.
    pub module: String,
    /// The names that it takes from the module, as they are called there; `*` too.
    pub names: Vec<String>,
    /// Where each of them stands, with its alias.
    pub name_ranges: Vec<Range<usize>>,
    pub kind: ImportKind,
    /// Inside a function, a type or a namespace.
    pub nested: bool,
    /// Under an `if`, a `try` or an `#if`.
    pub conditional: bool,
}

/// Imports of one kind stand together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportKind {
    Module,
    /// `#include`
    Include,
    /// `export ... from`, which binds no name in its own file.
    Reexport,
}

/// What sorts an import before its module's name does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ImportRank {
    pub origin: Origin,
    /// In a group, statements of a lower form come first.
    pub form: u8,
}

/// Each often has a group of its own, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Standard,
    Package,
    Local,
}

impl Import {
    pub(super) fn new(
        parsed: &Parsed,
        statement: Node,
        from: Node,
        entry: Option<Node>,
        ancestors: &[Node],
        nested: bool,
    ) -> Self {
        let mut name_ranges = Vec::new();
        let mut names = Vec::new();
        if entry.is_none() {
            walk(statement, |node| {
                let is_name = node != from && parsed.language().nodes.imported.has(node);
                if is_name {
                    name_ranges.push(node.byte_range());
                    let original = node.child_by_field_name("name").or_else(|| node.child_by_field_name("key"));
                    names.push(parsed.text_of(original.unwrap_or(node)).to_owned());
                }
                !is_name && node != from
            });
        }
        Self {
            range: statement.byte_range(),
            entry: entry.unwrap_or(statement).byte_range(),
            module: unquoted(parsed.text_of(from)).into_owned(),
            names,
            name_ranges,
            kind: if parsed.language().nodes.reexports.has(statement) {
                ImportKind::Reexport
            } else {
                ImportKind::Module
            },
            nested,
            conditional: !nested && ancestors.len() > 1,
        }
    }

    /// Whether it takes effect for the whole file.
    pub fn is_top_level(&self) -> bool {
        !self.nested && !self.conditional
    }

    pub(super) fn ranges_mut(&mut self) -> impl Iterator<Item = &mut Range<usize>> {
        [&mut self.range, &mut self.entry].into_iter().chain(&mut self.name_ranges)
    }
}

impl Parsed {
    /// Whether an attribute stands before the statement, which must not be parted from it.
    pub fn is_decorated(&self, statement: &Range<usize>) -> bool {
        let end = self.code_before(statement.start);
        self.nodes_around(end.saturating_sub(1)..end).any(|node| self.language().nodes.decorators.has(node))
    }

    /// The list of names in an import, where it has one.
    pub fn imported_names(&self, import: &Import) -> Option<List> {
        let statement = self.nodes_around(import.range.clone()).last()?;
        let (mut open, mut close) = (None, None);
        walk(statement, |node| {
            match node.kind() {
                "(" | "{" => open = open.or(Some(node.end_byte())),
                ")" | "}" => close = close.or(Some(node.start_byte())),
                _ => {}
            }
            // A call's parentheses, and the braces of import attributes, hold no names.
            !matches!(node.kind(), "import_attribute" | "arguments" | "import_require_clause")
        });
        let items = import.name_ranges.clone();
        let brackets = open.zip(close).map(|(open, close)| open..close);
        let inside = brackets.clone().or_else(|| Some(items.first()?.start..items.last()?.end))?;
        Some(List { inside, bracketed: brackets.is_some(), items, is_tuple: false })
    }
}
