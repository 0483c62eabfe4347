//! The code that `#[cfg]` takes out of a build and out of its tests. Pure.

use std::collections::HashSet;
use std::ops::RangeInclusive;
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

/// `holding` has each condition as `rustc --print cfg` spells it.
pub fn switched_off(path: &Path, source: &Source, holding: &HashSet<String>) -> Vec<RangeInclusive<u32>> {
    let is_off = |found: &regex::Captures| [false, true].iter().all(|is_test| !holds(&found[2], holding, *is_test));
    let off = Vec::from_iter(ATTRIBUTE.captures_iter(source.text()).filter(is_off));
    let Some(file) = (!off.is_empty()).then(|| Parsed::new(path, source.clone())).flatten() else { return Vec::new() };
    let lines = |found: regex::Captures| {
        let whole = found.get(0)?;
        let attribute = file.tree().root_node().named_descendant_for_byte_range(whole.start(), whole.end())?;
        let subject = match attribute.kind() {
            "inner_attribute_item" => attribute.parent()?,
            "attribute_item" => past_preface(attribute)?,
            _ => return None,
        };
        // These hold their attributes.
        let holder = attribute.parent().filter(|it| ["match_arm", "field_initializer"].contains(&it.kind()));
        let subject = holder.unwrap_or(subject);
        Some(source.line_of(subject.start_byte()) as u32..=source.line_of(subject.end_byte().saturating_sub(1)) as u32)
    };
    off.into_iter().filter_map(lines).collect()
}

/// The node itself, or for an attribute or a comment the item that it stands before.
pub fn past_preface(node: Node<'_>) -> Option<Node<'_>> {
    let is_preface = |node: &Node| node.kind() == "attribute_item" || node.kind().ends_with("comment");
    std::iter::successors(Some(node), Node::next_named_sibling).find(|node| !is_preface(node))
}

fn holds(condition: &str, holding: &HashSet<String>, is_test: bool) -> bool {
    let mut open = vec![("all", Vec::new())];
    for token in TOKEN.captures_iter(condition) {
        let value = match (token.get(1).map(|name| name.as_str()), token.get(2), token.get(3)) {
            (Some(operator), _, Some(_)) => {
                open.push((operator, Vec::new()));
                continue;
            }
            (Some(name), Some(value), _) => holding.contains(&format!("{name}={}", value.as_str())),
            (Some(name), ..) => name == "true" || (name == "test" && is_test) || holding.contains(name),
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
        let holding = ["unix", "feature=\"x\""].map(String::from).into();
        assert_eq!(switched_off(Path::new("a.rs"), &Source::new(text), &holding), [8..=9, 13..=13]);
    }
}
