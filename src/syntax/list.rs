//! Comma-separated lists, and the mappings and sequences of data.

use std::ops::Range;

use tree_sitter::Node;

use super::nodes::{named_parts, parts};
use super::symbol::encloses;
use super::{Parsed, Symbol};

#[derive(Clone, Debug)]
pub struct List {
    /// Between the brackets; or from the first item to the last, where there are none.
    pub inside: Range<usize>,
    pub bracketed: bool,
    pub items: Vec<Range<usize>>,
    /// Whether an only item needs a comma after it.
    pub is_tuple: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Keys,
    Items,
}

#[derive(Clone, Debug)]
pub struct Collection {
    pub holds: Holds,
    /// One without brackets has an entry on each line, and no commas.
    pub list: List,
}

impl Parsed {
    /// The runs of a node's children between commas. Anything from a semicolon on is no part of the list.
    pub(super) fn list(&self, node: Node) -> List {
        let mut children: Vec<Node> = parts(node).collect();
        let is_bracket = |child: &Node, brackets: &[&str]| !child.is_named() && brackets.contains(&child.kind());
        let mut inside = node.byte_range();
        let bracketed = matches!(&children[..], [first, .., last]
            if is_bracket(first, &["(", "[", "{", "|"]) && is_bracket(last, &[")", "]", "}", "|"]));
        if bracketed && let Some(close) = children.pop() {
            inside = children.remove(0).end_byte()..close.start_byte();
        }
        let is_end = |child: &Node| self.text_of(*child).starts_with(';');
        children.truncate(children.iter().position(is_end).unwrap_or(children.len()));
        let range = |run: &[Node]| Some(self.with_attached(run.first()?.start_byte())..run.last()?.end_byte());
        let items = children.split(|child| child.kind() == ",").filter_map(range).collect();
        List { inside, bracketed, items, is_tuple: self.language().nodes.tuples.has(node) }
    }

    /// The comma-separated list of which a symbol is an item, as a variant of an enum is, with its place there.
    pub fn list_around(&self, symbol: &Symbol) -> Option<(List, usize)> {
        let parent = self.nodes_around(symbol.range.clone()).filter(|node| node.byte_range() != symbol.range).last()?;
        let list = self.list(parent);
        let index = list.items.iter().position(|item| *item == symbol.range)?;
        let nodes = &self.language().nodes;
        let is_separated = [nodes.mappings, nodes.sequences, nodes.comma_bodies].iter().any(|kinds| kinds.has(parent))
            || parts(parent).any(|child| child.kind() == ",");
        (list.bracketed && is_separated).then_some((list, index))
    }

    /// The list in brackets of which `range` is an item, with its place there.
    pub fn list_holding(&self, range: Range<usize>) -> Option<(List, usize)> {
        let list = self.list(self.nodes_around(range.clone()).filter(|node| node.byte_range() != range).last()?);
        let index = list.items.iter().position(|item| *item == range)?;
        list.bracketed.then_some((list, index))
    }

    /// The symbols that one statement declares, as `int a, b;` does, when there are several.
    pub fn declared_with(&self, symbol: &Symbol) -> Vec<&Symbol> {
        let shares = |other: &&Symbol| other.range == symbol.range && other.parent == symbol.parent;
        let is_alias = |other: &&Symbol| *other != symbol && other.body.is_some() && other.body == symbol.body;
        let all: Vec<_> = self.outline().targets().filter(shares).filter(|other| !is_alias(other)).collect();
        if all.len() > 1 { all } else { Vec::new() }
    }

    /// The part of such a statement that belongs to each symbol, if the parts can be removed one by one.
    pub fn declarators(&self, symbols: &[&Symbol]) -> Option<List> {
        let names = symbols.first()?.name_range.start..symbols.last()?.name_range.end;
        // In `enum Kind {} kind;` the variable's node comes first, and its name last.
        let statement = self.nodes_around(Some(names).filter(|names| !names.is_empty())?).last()?;
        let own = |symbol: &&Symbol| parts(statement).find(|part| encloses(&part.byte_range(), &symbol.name_range));
        let items: Vec<_> = symbols.iter().map(|symbol| Some(own(symbol)?.byte_range())).collect::<Option<_>>()?;
        let inside = items.first()?.start..items.last()?.end;
        let only_commas = items.windows(2).all(|pair| self.text()[self.skip_trivia(pair[0].end)..].starts_with(','));
        let shares_values = self.text().get(inside.end..symbols[0].range.end)?.contains('=');
        (only_commas && !shares_values).then_some(List { inside, bracketed: false, items, is_tuple: false })
    }

    /// Where a key's or a variable's value stands.
    pub fn value(&self, symbol: &Symbol) -> Option<Range<usize>> {
        let value = self.node(symbol.value.as_ref()?)?;
        Some(value.start_byte()..self.content_end(value).max(value.start_byte()))
    }

    /// The literal that is a symbol's value.
    pub fn collection(&self, symbol: &Symbol) -> Option<Collection> {
        self.collection_at(self.node(symbol.value.as_ref()?)?)
    }

    /// The top-level collection of each document in a data file that has one.
    pub fn root_collections(&self) -> Vec<Collection> {
        named_parts(self.tree().root_node()).filter_map(|document| self.collection_at(document)).collect()
    }

    fn collection_at(&self, value: Node) -> Option<Collection> {
        let (nodes, node) = (&self.language().nodes, self.peel(value)?);
        let holds =
            if nodes.mappings.has(node) { Holds::Keys } else { nodes.sequences.has(node).then_some(Holds::Items)? };
        let mut list = self.list(node);
        if !list.bracketed {
            list.items = named_parts(node).map(|entry| entry.start_byte()..self.content_end(entry)).collect();
            list.inside.end = self.content_end(node);
        }
        Some(Collection { holds, list })
    }
}
