//! The code that `#[cfg]` takes out of a build and out of its tests. Pure.

use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::syntax::Parsed;
use crate::text::Source;

static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"#(!?)\[\s*cfg\s*\(([^\]]*)\)\s*\]").expect("a valid pattern"));
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(\w+)\s*(?:=\s*("[^"]*")|(\())?|\)"#).expect("a valid pattern"));

/// Takes a condition as `rustc --print cfg` spells it.
type IsSet<'a> = &'a dyn Fn(&str) -> bool;

pub fn switched_off(path: &Path, source: &Source, is_set: IsSet<'_>) -> Vec<RangeInclusive<u32>> {
    let settled = ATTRIBUTE.captures_iter(source.text()).filter_map(|found| {
        let (whole, [in_build, in_tests]) = (found.get(0)?, [false, true].map(|it| holds(&found[2], is_set, it)));
        let may_have_else = source.text()[..whole.start()].trim_end().ends_with("if");
        (in_build == in_tests && (!in_build || may_have_else)).then_some((whole.range(), in_build))
    });
    let settled = Vec::from_iter(settled);
    let file = (!settled.is_empty()).then(|| Parsed::new(path, source.clone())).flatten();
    let lines = |(attribute, is_on): (Range<usize>, bool)| {
        let file = file.as_ref()?;
        let node = file.tree().root_node().named_descendant_for_byte_range(attribute.start, attribute.end)?;
        let off = match node.kind() {
            "token_tree" | "token_repetition" => off_in_macro(file, node, attribute.end, is_on)?,
            _ => subject_of(node).filter(|_| !is_on)?.byte_range(),
        };
        Some(source.line_of(off.start) as u32..=source.line_of(off.end.saturating_sub(1)) as u32)
    };
    settled.into_iter().filter_map(lines).collect()
}

fn subject_of(attribute: Node<'_>) -> Option<Node<'_>> {
    let subject = match attribute.kind() {
        "inner_attribute_item" => attribute.parent()?,
        "attribute_item" => past_preface(attribute)?,
        _ => return None,
    };
    // These hold their attributes.
    attribute.parent().filter(|it| ["match_arm", "field_initializer"].contains(&it.kind())).or(Some(subject))
}

/// A macro's tokens have no grammar, so an item ends with its block or its `;`. In `cfg_if!`, a condition that holds
/// switches off each `else` behind it.
fn off_in_macro(file: &Parsed, tokens: Node, from: usize, is_on: bool) -> Option<Range<usize>> {
    let mut cursor = tokens.walk();
    let is_next = |token: &Node| token.start_byte() >= from && !token.kind().ends_with("comment");
    let rest = Vec::from_iter(tokens.children(&mut cursor).filter(is_next));
    let mut items = rest.split_inclusive(|token| file.text_of(*token).starts_with(['{', ';']));
    let subject = items.next()?;
    let others = items.take_while(|item| file.text_of(item[0]) == "else");
    let off = if is_on { others.flatten().copied().collect() } else { subject.to_vec() };
    Some(off.first()?.start_byte()..off.last()?.end_byte())
}

/// The node itself, or for an attribute or a comment the item that it stands before.
pub fn past_preface(node: Node<'_>) -> Option<Node<'_>> {
    let is_preface = |node: &Node| node.kind() == "attribute_item" || node.kind().ends_with("comment");
    std::iter::successors(Some(node), Node::next_named_sibling).find(|node| !is_preface(node))
}

fn holds(condition: &str, is_set: IsSet<'_>, is_test: bool) -> bool {
    let mut open = vec![("all", Vec::new())];
    for token in TOKEN.captures_iter(condition) {
        let value = match (token.get(1).map(|name| name.as_str()), token.get(2), token.get(3)) {
            (Some(operator), _, Some(_)) => {
                open.push((operator, Vec::new()));
                continue;
            }
            (Some(name), Some(value), _) => is_set(&format!("{name}={}", value.as_str())),
            (Some(name), ..) => name == "true" || (name == "test" && is_test) || is_set(name),
            (None, ..) => match open.pop() {
                Some(("all", values)) => !values.contains(&false),
                Some(("not", values)) => values.contains(&false),
                other => other.is_some_and(|(_, values)| values.contains(&true)),
            },
        };
        open.last_mut().into_iter().for_each(|(_, values)| values.push(value));
    }
    open.first().is_some_and(|(_, values)| !values.contains(&false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_neither_the_build_nor_its_tests_compile_is_off() {
        let text = "#[cfg(test)]\nfn a() {}\n#[cfg(not(test))]\nfn b() {}\n#[cfg(all(unix, feature = \"x\"))]\nfn c() {}\n\
            #[cfg(any(windows, not(unix)))]\n#[inline]\nfn d() {\n}\n// #[cfg(windows)]\nfn e() {\n#[cfg(feature=\"y\")]\nf();\n}\n";
        let is_set = |condition: &str| ["unix", "feature=\"x\""].contains(&condition);
        assert_eq!(switched_off(Path::new("a.rs"), &Source::new(text), &is_set), [8..=9, 13..=13]);
    }

    #[test]
    fn a_condition_counts_inside_a_macro_too() {
        let text = "cfg_if! {\nif #[cfg(windows)] {\na!();\n}\nelse if #[cfg(unix)] {\nb!();\n}\nelse {\nc!();\n}\n}\n\
            items! {\n#[cfg(windows)]\nuse d;\nuse e;\n#[cfg(unix)]\nuse f;\n}\n";
        assert_eq!(switched_off(Path::new("a.rs"), &Source::new(text), &|it| it == "unix"), [1..=3, 7..=9, 13..=13]);
    }
}
