//! The part of some code that another file can observe: all but its sealed bodies and the comments that nothing reads.

use std::hash::{DefaultHasher, Hash, Hasher};

use tree_sitter::Node;

use super::nodes::{is_comment, named_parts};
use super::{LeadingStrings, Parsed, Symbol};

/// A function's body of which no other file learns anything, but for this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Seal {
    pub is_generator: bool,
}

impl Seal {
    pub const PLAIN: Self = Self { is_generator: false };
}

impl Parsed {
    /// A hash of the visible code in `top`, which no change of layout alters. `visit` gets each visible token.
    pub fn visible_shape<'t>(
        &'t self,
        top: Node<'t>,
        is_read: impl Fn(&str) -> bool,
        mut visit: impl FnMut(Node<'t>),
    ) -> u64 {
        let (mut shape, mut cursor) = (DefaultHasher::new(), top.walk());
        let mut around: Vec<Node> = Vec::new();
        let mut done = self.with_attached(top.start_byte());
        loop {
            let node = cursor.node();
            // What a mask has blanked lies between the nodes.
            self.masked_in(done..node.start_byte()).for_each(|byte| byte.hash(&mut shape));
            done = node.start_byte();
            let function = around.last().filter(|_| cursor.field_name() == Some("body"));
            if let Some(seal) = function.and_then(|function| self.seal(*function)) {
                seal.is_generator.hash(&mut shape);
            } else if is_comment(node) {
                Some(self.text_of(node)).filter(|comment| is_read(comment)).iter().for_each(|it| it.hash(&mut shape));
            } else if self.is_docstring(node) {
                node.kind_id().hash(&mut shape);
            } else if node.child_count() == 0 || self.language().nodes.strings.has(node) {
                (around.len(), self.text_of(node)).hash(&mut shape);
                visit(node);
            } else if cursor.goto_first_child() {
                (around.len(), node.kind_id()).hash(&mut shape);
                around.push(node);
                continue;
            }
            done = node.end_byte();
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return shape.finish();
                }
                around.pop();
            }
        }
    }

    /// Where the grammar misreads one declaration, it may take parts of that for others.
    pub fn has_error(&self) -> bool {
        self.tree().root_node().has_error()
    }

    /// Whether other files may learn something from the function's body.
    pub fn exposes_body(&self, function: &Symbol) -> bool {
        let node = function.value.as_ref().unwrap_or(&function.node);
        self.language().hooks.seal.is_some() && self.node(node).is_none_or(|node| self.seal(node).is_none())
    }

    pub(super) fn seal(&self, function: Node) -> Option<Seal> {
        self.language().hooks.seal.filter(|_| !function.has_error())?(self, function)
    }

    pub fn is_docstring(&self, node: Node) -> bool {
        matches!(self.language().conventions.leading_strings, LeadingStrings::Docstring)
            && node.kind() == "expression_statement"
            && named_parts(node).all(|part| self.language().nodes.strings.has(part))
    }

    /// Whether the byte lies in a closure whose result no declaration keeps, such as the block of a test.
    pub fn is_in_callback(&self, offset: usize) -> bool {
        let mut around = self.nodes_around(offset..offset + 1).skip(1);
        around.next().is_some_and(|top| top.kind() == "expression_statement")
            && around.any(|node| self.language().nodes.closures.has(node))
    }

    pub fn is_comment_at(&self, offset: usize) -> bool {
        self.nodes_around(offset..offset + 1).any(|node| is_comment(node) || self.is_docstring(node))
    }

    /// Whether the byte lies in neither a string nor a comment.
    pub fn is_code_at(&self, offset: usize) -> bool {
        let is_text = |node: Node| is_comment(node) || self.language().nodes.strings.has(node);
        !self.nodes_around(offset..offset + 1).any(is_text)
    }
}
