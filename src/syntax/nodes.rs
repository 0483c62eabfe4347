//! Ways through a tree. None recurses, so no nesting can overflow the stack.

use std::ops::Range;

use tree_sitter::Node;

use super::Parsed;
use super::symbol::{NodeRef, encloses};

pub fn is_comment(node: Node) -> bool {
    node.is_extra() && node.kind().contains("comment")
}

pub fn children<'t>(node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let mut cursor = node.walk();
    let mut started = false;
    std::iter::from_fn(move || {
        let moved =
            if std::mem::replace(&mut started, true) { cursor.goto_next_sibling() } else { cursor.goto_first_child() };
        moved.then(|| cursor.node())
    })
}

/// The children that are not comments.
pub fn parts<'t>(node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    children(node).filter(|child| !is_comment(*child))
}

pub fn named_parts<'t>(node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    parts(node).filter(Node::is_named)
}

/// Visits `top` and what lies below it in file order, entering the nodes for which `visit` says so.
pub fn walk<'t>(top: Node<'t>, mut visit: impl FnMut(Node<'t>) -> bool) {
    walk_with_depth(top, |node, _| visit(node));
}

pub(super) fn walk_with_depth<'t>(top: Node<'t>, mut visit: impl FnMut(Node<'t>, usize) -> bool) {
    let (mut cursor, mut depth) = (top.walk(), 0);
    loop {
        if visit(cursor.node(), depth) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}

impl Parsed {
    pub fn text_of(&self, node: Node) -> &str {
        self.text().get(node.byte_range()).unwrap_or_default()
    }

    /// The nodes that hold all of `range`, from the root down.
    pub(super) fn nodes_around(&self, range: Range<usize>) -> impl Iterator<Item = Node<'_>> {
        let root = self.tree().root_node();
        let smallest = root.descendant_for_byte_range(range.start, range.end).unwrap_or(root);
        let inward = move |node: &Node<'_>| node.id() != smallest.id();
        std::iter::successors(Some(root), move |node| inward(node).then(|| node.child_with_descendant(smallest))?)
            .filter(move |node| encloses(&node.byte_range(), &range))
    }

    pub(super) fn node(&self, wanted: &NodeRef) -> Option<Node<'_>> {
        self.nodes_around(wanted.range.clone()).find(|node| NodeRef::from(*node) == *wanted)
    }

    /// The closure or collection that a value stands for, behind parentheses, casts and the like.
    pub(super) fn peel<'t>(&self, value: Node<'t>) -> Option<Node<'t>> {
        let nodes = &self.language().nodes;
        let is_collection = |node| nodes.mappings.has(node) || nodes.sequences.has(node);
        let is_layer = |node| nodes.transparent.has(node) || nodes.calls.has(node);
        let (mut node, mut called) = (value, false);
        while is_layer(node) {
            called |= nodes.calls.has(node);
            let has_several = |comma: Node| comma.kind() == "," && comma.next_named_sibling().is_some();
            if parts(node).any(has_several) {
                return None;
            }
            node =
                parts(node).filter(|&part| is_layer(part) || is_collection(part) || nodes.closures.has(part)).last()?;
        }
        (is_collection(node) || (nodes.closures.has(node) && !called)).then_some(node)
    }

    /// Where a node's own text ends. Some grammars let a node swallow the comments and blank lines after it.
    pub(super) fn content_end(&self, mut node: Node) -> usize {
        let nodes = &self.language().nodes;
        while !nodes.strings.has(node)
            && !nodes.indented_strings.has(node)
            && let Some(last) = (0..node.child_count()).rev().filter_map(|at| node.child(at)).find(|c| !is_comment(*c))
        {
            node = last;
        }
        self.source().text_before(self.text().floor_char_boundary(node.end_byte()))
    }
}
