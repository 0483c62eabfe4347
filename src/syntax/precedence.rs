//! Whether code that is put among operators must have parentheses to stay whole.

use std::ops::Range;

use tree_sitter::Node;

use super::language::NodeKinds;
use super::pattern::lacks_only_semicolons;
use super::{Fragment, Language, Parsed, is_quoted, is_word, tokens};

/// Beside the kinds that end in `_expression` or `_operator`.
const OPERATIONS: NodeKinds = NodeKinds(&[
    "attribute",
    "await",
    "binary",
    "call",
    "conditional",
    "field_access",
    "lambda",
    "method_invocation",
    "subscript",
    "unary",
]);

pub(super) fn is_operation(node: Node) -> bool {
    let is_list = ["parenthesized", "tuple", "array"].iter().any(|word| node.kind().starts_with(word));
    OPERATIONS.has(node) || !is_list && (node.kind().ends_with("_expression") || node.kind().ends_with("_operator"))
}

/// Whether it has more outside its brackets than a path, such as `a.b(c + 1)->d`.
fn has_operator(code: &str) -> bool {
    let (path, mut depth) = (code.replace("->", ".").replace("::", ".").replace("?.", "."), 0);
    let mut after_word = false;
    tokens(&path).any(|token| {
        let is_outside = depth == 0;
        depth += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
        let is_value = token.starts_with(is_word) || is_quoted(token);
        let follows_word = std::mem::replace(&mut after_word, is_value || ")]".contains(token));
        is_outside && if is_value { follows_word } else { !"([{.".contains(token) }
    })
}

/// Whether an operator before or after the code would take a part of it.
pub fn needs_parentheses(language: &'static Language, [before, code, after]: [&str; 3]) -> bool {
    let is_cut = |code: &str| {
        let within = |context: &&str| {
            let fragment = Fragment::within(language, context, &format!("{before}{code}{after}"));
            let (root, start) = (fragment.parsed().tree().root_node(), context.find("{}")? + before.len());
            let holder = root.descendant_for_byte_range(start, start + code.len())?;
            lacks_only_semicolons(root).then(|| holder.byte_range().len() > code.len() && is_operation(holder))
        };
        // Only between parentheses may Python's expression have several lines.
        language.conventions.pattern_contexts.iter().chain(&["({})"]).find_map(within)
    };
    has_operator(code) && is_cut(code).unwrap_or_else(|| is_cut(&format!("({code})")).is_some())
}

impl Parsed {
    /// The operation that has the node at `range` as an operand.
    pub fn operation_around(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let parent = self.nodes_around(range.clone()).filter(|node| node.byte_range() != *range).last()?;
        is_operation(parent).then(|| parent.byte_range())
    }
}
