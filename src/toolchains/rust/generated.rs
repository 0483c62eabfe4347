//! Errors that may only show that procedural macros and build scripts were not run.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::check::{Suspect, Weight};

/// A name, a member or an implementation that was not found.
const NOT_FOUND: [&str; 6] = ["E0277", "E0412", "E0425", "E0432", "E0433", "E0599"];
/// The compiler's own attributes and derives, and its tools', which rust-analyzer needs no macro for.
const BUILT_IN: &str = "derive Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd \
    allow cfg deny deprecated doc expect forbid must_use non_exhaustive repr rustfmt warn";

pub fn weigh(suspect: &Suspect<'_>, files: impl FnOnce() -> Vec<Arc<Path>>) -> Weight {
    let error = suspect.error;
    if !error.code.as_deref().is_some_and(|code| NOT_FOUND.contains(&code)) {
        return Weight::Rejects;
    }
    // Generated names often only begin with that of their type, as `OrderBuilder` does.
    let is_named = |name: &str| error.message.contains(name) || error.line.contains(name);
    for source in files().iter().filter_map(|file| suspect.texts.source(file).ok()) {
        if let Some(name) = expanded_items(source.text()).find(|name| is_named(name)) {
            return Weight::Blind(format!("\"{}\" may be wrong: a procedural macro adds to `{name}`", error.message));
        }
        if suspect.is_written && source.text().contains("env!(\"OUT_DIR\")") {
            return Weight::Blind(format!("\"{}\" may be wrong: a build script generates code", error.message));
        }
    }
    Weight::Rejects
}

/// The types and traits that a procedural macro stands on.
fn expanded_items(text: &str) -> impl Iterator<Item = &str> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"((?:#\[[^\]]*\]\s*(?://.*\s*)*)+)(?:pub\b(?:\([^)]*\))?\s*)?(?:struct|enum|union|trait)\s+(\w+)")
            .expect("a valid pattern")
    });
    static MACRO: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"#\[\s*(?:derive\(([^)]*)\)|(\w+))").expect("a valid pattern"));
    let is_foreign = |name: &str| !name.is_empty() && BUILT_IN.split(' ').all(|known| known != name);
    let has_macro = move |attributes: &str| {
        let mut lists = MACRO.captures_iter(attributes).filter_map(|found| found.get(1).or(found.get(2)));
        lists.any(|list| list.as_str().split(',').map(str::trim).any(is_foreign))
    };
    ITEM.captures_iter(text)
        .map(|found| found.extract().1)
        .filter_map(move |[above, name]| has_macro(above).then_some(name))
}

#[cfg(test)]
mod tests {
    use super::expanded_items;

    #[test]
    fn only_items_under_a_procedural_macro_are_expanded() {
        let text = "#[derive(Clone, Debug,)]\n#[repr(C)]\nstruct Plain;\n\
                    #[derive(Clone, serde::Serialize)]\n/// Kept.\n#[repr(u8)]\npub(crate) enum Derived {}\n\
                    #[automock]\npub trait Mocked {}\nstruct Bare;";
        assert_eq!(Vec::from_iter(expanded_items(text)), ["Derived", "Mocked"]);
    }
}
