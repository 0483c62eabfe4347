//! A named thing in a file, and where its parts lie.

use std::ops::Range;
use std::str::FromStr;

use tree_sitter::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Function,
    Method,
    Class,
    Struct,
    Enum,
    Interface,
    Type,
    Module,
    Variable,
    Field,
    Key,
}

impl Kind {
    pub const ALL: [Kind; 11] = {
        use Kind::*;
        [Function, Method, Class, Struct, Enum, Interface, Type, Module, Variable, Field, Key]
    };
    pub const NAMES: [&'static str; 11] =
        ["function", "method", "class", "struct", "enum", "interface", "type", "module", "variable", "field", "key"];

    pub fn as_str(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Struct | Self::Enum | Self::Interface | Self::Type)
    }

    /// Whether it only names a value.
    pub fn is_value(self) -> bool {
        matches!(self, Self::Variable | Self::Field | Self::Key)
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.as_str())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a kind of symbol; use one of {kinds}", kinds = Kind::NAMES.join(", "))]
pub struct UnknownKind(String);

impl FromStr for Kind {
    type Err = UnknownKind;

    fn from_str(name: &str) -> Result<Self, UnknownKind> {
        Self::ALL.into_iter().find(|kind| kind.as_str() == name).ok_or_else(|| UnknownKind(name.to_owned()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// An item of an array is named by its place, as in `[2]`.
    pub name: String,
    pub kind: Kind,
    /// The definition: with decorators, `export` and the closing semicolon, without the leading comment.
    pub range: Range<usize>,
    pub name_range: Range<usize>,
    pub body: Option<Body>,
    /// The symbol around this one, as an index into the outline.
    pub parent: Option<usize>,
    /// Path segments between the parent and the name: a receiver, a qualifier, the start of a dotted key.
    pub owner: Vec<String>,
    /// The name that its members' paths use in place of its own: the type, for Rust's `impl`.
    pub scope: Option<String>,
    pub(super) role: Role,
    pub(super) node: NodeRef,
    pub(super) parameters: Option<NodeRef>,
    pub(super) value: Option<NodeRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Listed,
    /// A key of a literal in code: a target, but listed only when it leads to a function.
    Entry,
    /// An item of an array: a target, but listed only when it leads to something listed.
    Element,
    /// An item of an array that has a header of its own, and is always listed.
    Table,
    /// A local value: a symbol only when it leads to a function.
    Local,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    /// What lies between the delimiters.
    pub range: Range<usize>,
    pub form: BodyForm,
    pub(super) node: NodeRef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyForm {
    /// Closed by a brace or a word.
    Delimited,
    Indented,
    Expression,
}

/// Finds a node again without borrowing its tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct NodeRef {
    pub range: Range<usize>,
    pub kind: u16,
}

impl From<Node<'_>> for NodeRef {
    fn from(node: Node) -> Self {
        Self { range: node.byte_range(), kind: node.kind_id() }
    }
}

impl Symbol {
    pub fn is_element(&self) -> bool {
        matches!(self.role, Role::Element | Role::Table)
    }

    /// It is a function, or a field whose type is that of one.
    pub fn has_parameters(&self) -> bool {
        self.kind.is_callable() || self.kind == Kind::Field && self.parameters.is_some()
    }

    /// Where its members lie.
    pub(super) fn inside(&self) -> Range<usize> {
        match (&self.body, &self.value) {
            (Some(body), _) => body.range.start..body.range.end.max(body.node.range.end),
            (None, Some(value)) => value.range.clone(),
            (None, None) if self.kind == Kind::Key => self.name_range.end..self.node.range.end,
            (None, None) => self.range.end..self.range.end,
        }
    }

    pub(super) fn ranges_mut(&mut self) -> impl Iterator<Item = &mut Range<usize>> {
        let body = self.body.iter_mut().flat_map(|body| [&mut body.range, &mut body.node.range]);
        let parts = self.parameters.iter_mut().chain(&mut self.value).map(|part| &mut part.range);
        [&mut self.range, &mut self.name_range, &mut self.node.range].into_iter().chain(body).chain(parts)
    }
}

pub fn encloses(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Whether the ranges overlap or meet.
pub fn touches(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start <= right.end && right.start <= left.end
}
