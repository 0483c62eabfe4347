//! The nodes at which a query's patterns can start. Running it at only those is twice as fast as over the whole tree.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Language, Query};

/// By the id of a kind of node.
pub(super) struct Starts(Vec<bool>);

impl Starts {
    /// `None` where a pattern can start at any node, or is not one tree.
    pub fn of(grammar: &Language, query: &Query, text: &str) -> Option<Self> {
        let kinds = outermost_kinds(text)?;
        let name = |id| grammar.node_kind_for_id(id as u16).unwrap_or_default();
        let is_concrete = |kind: &&str| {
            let id = grammar.id_for_node_kind(kind, true);
            name(usize::from(id)) == *kind && id != u16::MAX && grammar.node_kind_is_visible(id)
        };
        let is_known =
            kinds.iter().all(is_concrete) && (0..query.pattern_count()).all(|at| query.is_pattern_rooted(at));
        is_known.then(|| Self((0..grammar.node_kind_count()).map(|id| kinds.contains(&name(id))).collect()))
    }

    pub fn has(&self, kind: u16) -> bool {
        self.0.get(usize::from(kind)) == Some(&true)
    }
}

/// Those of the nodes that lie in no other node's pattern.
fn outermost_kinds(query: &str) -> Option<Vec<&str>> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#";.*|"(?:[^"\\]|\\.)*"|\(\s*(#?[\w/]*)|\)|@?[\w.]+"#).expect("a valid pattern"));
    // For each open bracket, whether it is a node or a predicate rather than a group.
    let (mut open, mut kinds) = (Vec::new(), Vec::new());
    for token in TOKEN.captures_iter(query) {
        let is_outermost = !open.contains(&true);
        match token.get(1).map(|kind| kind.as_str()) {
            Some(kind) => {
                open.push(!kind.is_empty());
                kinds.extend((is_outermost && !kind.is_empty() && !kind.starts_with('#')).then_some(kind));
            }
            None if &token[0] == ")" => drop(open.pop()),
            None if is_outermost && !token[0].starts_with([';', '@']) => return None,
            None => {}
        }
    }
    Some(kinds)
}

#[cfg(test)]
mod tests {
    use super::outermost_kinds;

    #[test]
    fn groups_choices_and_predicates_hide_no_start() {
        let query = "; (no)\n(a (b) \"(\") @x\n([(c (d)) (e)] @y (#eq? @y \"(f\"))";
        assert_eq!(outermost_kinds(query), Some(vec!["a", "c", "e"]));
        assert_eq!(outermost_kinds("(a) \"if\" @x"), None);
    }
}
