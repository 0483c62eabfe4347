//! Directives that the compiler refuses where they stand.

use std::iter::successors;
use std::ops::Range;

use tree_sitter::Node;

use crate::syntax::{Parsed, is_comment, walk};

const OF_FUNCTIONS: [&str; 6] = ["nocheckptr", "noescape", "noinline", "norace", "nosplit", "uintptrescapes"];

pub fn misplaced(file: &Parsed) -> Vec<(Range<usize>, String)> {
    let mut faults = Vec::new();
    walk(file.tree().root_node(), |node| {
        let directive = file.text_of(node).strip_prefix("//go:").filter(|_| is_comment(node));
        if let Some(verb) = directive.and_then(|rest| rest.split(char::is_whitespace).next())
            && let Some((kinds, place)) = place_of(verb)
            && !precedes(node, kinds)
        {
            faults.push((node.byte_range(), format!("go:{verb} must stand above {place}")));
        }
        file.text_of(node).contains("//go:")
    });
    faults
}

fn place_of(verb: &str) -> Option<(&'static [&'static str], &'static str)> {
    match verb {
        "build" => Some((&["package_clause"], "the package clause")),
        "embed" => Some((&["var_declaration", "var_spec"], "a variable of the package")),
        _ => OF_FUNCTIONS.contains(&verb).then_some((&["function_declaration", "method_declaration"], "a function")),
    }
}

fn precedes(comment: Node<'_>, kinds: &[&str]) -> bool {
    let next = successors(Some(comment), Node::next_named_sibling).find(|node| !is_comment(*node));
    next.is_some_and(|node| kinds.contains(&node.kind()))
        && successors(Some(comment), Node::parent).all(|node| node.kind() != "block")
}
