//! The places in which other code would parse as something else than the code that stands there.

use std::ops::Range;

use tree_sitter::Node;

use super::nodes::is_comment;
use super::precedence::is_operation;
use super::{Blocks, Parsed, tokens};

impl Parsed {
    /// The statement that is the code at `range`, where it is the whole body of an `if` or a loop and has no block.
    pub fn unbraced_body_at(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let is_it = |node: &Node| {
            node.start_byte() == range.start
                && self.text()[range.end.min(node.end_byte())..node.end_byte()].trim_matches([' ', ';']).is_empty()
        };
        let statement = self.nodes_around(range.clone()).find(is_it)?;
        let is_prefix = |node: &Node| ["attributed_statement", "labeled_statement"].contains(&node.kind());
        let whole = std::iter::successors(Some(statement), |it| it.parent().filter(is_prefix)).last()?;
        let parent = whole.parent()?;
        let is_body = match self.language().conventions.blocks {
            Blocks::Braces => {
                let is_field = |field| parent.child_by_field_name(field) == Some(whole);
                let is_inner = parent.kind() == "else_clause" || ["consequence", "body"].into_iter().any(is_field);
                is_inner && statement.kind().ends_with("_statement") && !parent.kind().starts_with("switch_")
            }
            _ => statement.kind() == "block" && !self.source().starts_line(range.start),
        };
        (is_body && !self.text_of(statement).starts_with('{')).then(|| statement.byte_range())
    }

    /// Whether the code at `range` is a part of a statement, and gives that a value.
    pub fn is_operand(&self, range: &Range<usize>) -> bool {
        const TAKERS: [&str; 9] =
            ["_declarator", "_spec", "assert", "assignment", "let_", "raise", "return", "short_var", "throw"];
        let is_it = |node: Node| node.byte_range() == *range && self.language().nodes.blocks.has(node);
        let is_block = self.nodes_around(range.clone()).any(is_it);
        let parent = self.nodes_around(range.clone()).filter(|node| node.byte_range() != *range).last();
        parent.filter(|_| !is_block).is_some_and(|it| {
            is_operation(it)
                || self.language().nodes.closures.has(it)
                || TAKERS.iter().any(|word| it.kind().contains(word))
        })
    }

    /// Whether a brace at the offset would open the block of a closure, whose body is an expression.
    pub fn starts_closure_value(&self, offset: usize) -> bool {
        let starts_body = |node: Node| {
            let body = node.child_by_field_name("body").filter(|it| it.start_byte() == offset);
            self.language().nodes.closures.has(node) && body.is_some_and(|it| !self.language().nodes.blocks.has(it))
        };
        self.nodes_around(offset..offset + 1).any(starts_body)
    }

    /// Whether a statement starts at the offset, below one that has no semicolon to end it.
    pub fn follows_open_statement(&self, offset: usize) -> bool {
        let is_it = |node: &Node| node.start_byte() == offset && node.kind() == "expression_statement";
        let statement = self.nodes_around(offset..offset + 1).find(is_it);
        let mut above = std::iter::successors(statement, Node::prev_named_sibling).skip(1);
        let above = above.find(|it| !is_comment(*it));
        above.is_some_and(|it| {
            !self.text_of(it).ends_with(';')
                && self.unbraced_body_at(&statement.map_or(0..0, |own| own.byte_range())).is_none()
        })
    }
}

/// Whether it goes on after a semicolon or a line end outside all its brackets.
pub fn has_several_statements(code: &str) -> bool {
    const JOINTS: [char; 14] = ['.', ',', '?', ':', '+', '-', '*', '/', '&', '|', '=', '<', '{', '\\'];
    let (mut depth, mut has_ended, mut is_open) = (0, false, true);
    code.lines().map(str::trim).filter(|line| !line.is_empty()).any(|line| {
        has_ended |= depth == 0 && !is_open && !line.starts_with(JOINTS);
        is_open = line.ends_with(JOINTS) && !line.ends_with("++") || line.ends_with("=>");
        tokens(line).any(|token| {
            depth += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
            std::mem::replace(&mut has_ended, depth == 0 && token == ";")
        })
    })
}
