//! Where a template makes an object without spelling its class before the arguments.

use std::ops::Range;

use tree_sitter::Node;

use crate::syntax::{Parsed, encloses, is_word};

impl Parsed {
    /// For the type at `range` inside a template or a generic lambda: each place that gives arguments to the variable
    /// that it declares, or returns some from its function. Each ends with its opening bracket.
    pub fn generic_initialisers_after(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        let takes_auto = |node: &Node| {
            let list = node.child_by_field_name("declarator").and_then(|it| it.child_by_field_name("parameters"));
            list.is_some_and(|it| self.text_of(it).contains("auto"))
        };
        let is_generic = |node: &Node| node.kind() == "template_declaration" || takes_auto(node);
        let (text, Some(scope)) = (self.text(), self.nodes_around(range.clone()).find(is_generic)) else {
            return Vec::new();
        };
        let rest = text[range.end..].trim_start();
        let name = text.len() - rest.len()..text.len() - rest.trim_start_matches(is_word).len();
        let function = self.outline().symbols().iter().find(|it| it.name_range == name && it.kind.is_callable());
        let (word, scope) = match function.map(|it| it.body.as_ref()) {
            Some(None) => return Vec::new(),
            Some(Some(body)) => ("return", body.range.clone()),
            None => (&text[name], scope.byte_range()),
        };
        let with_bracket = |(at, _): (usize, &str)| {
            let after = text[at + word.len()..].trim_start();
            let list = after.strip_prefix('=').map_or(after, str::trim_start);
            let opens = list.starts_with('{') || list.starts_with('(') && list == after && word != "return";
            let has_arguments = opens && !list[1..].trim_start().starts_with([')', '}']);
            (has_arguments && !text[..at].ends_with(is_word)).then(|| at..text.len() - list.len() + 1)
        };
        let found = text[..scope.end].match_indices(word).filter(|_| !word.is_empty()).filter_map(with_bracket);
        found.filter(|it| encloses(&scope, it)).collect()
    }
}
