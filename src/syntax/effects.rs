//! Whether code does more than give a value.

use std::ops::Range;

use tree_sitter::Node;

use super::language::NodeKinds;
use super::nodes::{named_parts, walk};
use super::{Parsed, encloses, touches};

/// In any of the grammars.
const ACTIONS: NodeKinds = NodeKinds(&[
    "assignment_expression",
    "augmented_assignment_expression",
    "await",
    "await_expression",
    "call",
    "call_expression",
    "macro_invocation",
    "named_expression",
    "new_expression",
    "try_expression",
    "update_expression",
    "yield",
    "yield_expression",
]);

impl Parsed {
    pub(super) fn may_have_effects(&self, expression: Node) -> bool {
        let mut found = false;
        walk(expression, |node| {
            let is_cast = self.text_of(node).split('<').next().is_some_and(|callee| callee.ends_with("_cast"));
            found |= ACTIONS.has(node) && !is_cast;
            !self.language().nodes.closures.has(node)
        });
        found
    }

    /// Whether the definitions at `range` call something as they are made: a decorator, or a function for a value.
    pub fn runs_code(&self, range: &Range<usize>) -> bool {
        self.outline().members(None).into_iter().filter(|it| encloses(range, &it.range)).any(|symbol| {
            let value = symbol.value.as_ref().and_then(|value| self.node(value));
            symbol.kind.is_callable() && self.text()[symbol.range.clone()].starts_with('@')
                || value.is_some_and(|value| self.may_have_effects(value))
        })
    }

    /// The first top-level statement that defines nothing, and calls something or gives a part of `name` a value.
    pub fn first_effect(&self, name: &str) -> Option<Range<usize>> {
        let fills = |statement: Node| {
            let mut found = false;
            walk(statement, |node| {
                let target = node.child_by_field_name("left").filter(|_| node.kind().contains("assignment"));
                let rest = target.and_then(|it| self.text_of(it).strip_prefix(name));
                found |= rest.is_some_and(|it| it.starts_with(['.', '[']));
                !self.language().nodes.closures.has(node)
            });
            found
        };
        let defined = Vec::from_iter(self.outline().members(None).into_iter().map(|it| &it.range));
        let is_effect = |statement: &Node| {
            let is_call = named_parts(*statement).next().is_some_and(|it| it.kind().starts_with("call"));
            let inside = statement.start_byte() + 1..statement.end_byte() - 1;
            (statement.kind() == "call" || statement.kind() == "expression_statement" && is_call || fills(*statement))
                && !defined.iter().any(|range| touches(range, &inside))
        };
        named_parts(self.tree().root_node()).find(is_effect).map(|it| it.byte_range())
    }
}
