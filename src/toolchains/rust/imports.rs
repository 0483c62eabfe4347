//! What a file's `use` statements bring in.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::check::Exposure;
use crate::syntax::{Parsed, walk};
use crate::text::words_in;

static USE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\buse\s+(?:::)?(\w+)([\w\s:{},*#]*);").expect("a valid pattern"));
static PUBLIC_GLOB: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bpub(\([^)]*\))?\s+use\s[^;*]*\*[^;]*;").expect("a valid pattern"));
static RELATIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\bsuper\b|\bself(::|")|\bpub\s*\("#).expect("a valid pattern"));

/// The paths of each `use` of these crates.
pub fn from<'a>(text: &'a str, crates: &'a [String]) -> impl Iterator<Item = &'a str> {
    let all = USE.captures_iter(text).map(|found| found.extract().1);
    all.filter_map(|[root, paths]| crates.iter().any(|name| name == root).then_some(paths))
}

/// The text, with the path by which the file imports each of its words, and the globs that may bring the rest.
/// `None` if a path or a visibility in all that is relative.
pub fn with_origins(file: &Parsed, text: &str) -> Option<String> {
    let (spelt, mut origins) = (HashSet::<_>::from_iter(words_in(text)), BTreeSet::new());
    let root = file.tree().root_node();
    for statement in root.children(&mut root.walk()).filter(|it| it.kind() == "use_declaration") {
        walk(statement, |node| {
            let ways =
                || std::iter::successors(node.parent(), Node::parent).filter_map(|it| it.child_by_field_name("path"));
            let brings_spelt = match node.kind() {
                "use_wildcard" => true,
                "identifier" => spelt.contains(file.text_of(node)) && !file.text()[node.end_byte()..].starts_with("::"),
                "self" => ways().take(1).flat_map(|it| words_in(file.text_of(it))).any(|it| spelt.contains(it)),
                _ => false,
            };
            if brings_spelt {
                origins.insert(Vec::from_iter([node].into_iter().chain(ways()).map(|it| file.text_of(it))).join(" "));
            }
            true
        });
    }
    let meaning = format!("{text} {origins:?}");
    (!RELATIVE.is_match(&meaning)).then_some(meaning)
}

/// Who is served by an import that goes, and need not spell it: a glob, or a name that stood nowhere else, as a trait's
/// does whose methods are called.
pub fn lose_unspelt(before: &str, after: &str) -> Option<Exposure> {
    if PUBLIC_GLOB.find_iter(before).any(|glob| !after.contains(glob.as_str())) {
        return Some(Exposure::Public);
    }
    let (rest, kept) = (USE.replace_all(before, ""), brought(after));
    let spelt = HashSet::<_>::from_iter(words_in(&rest));
    brought(before).difference(&kept).any(|lost| !spelt.contains(lost)).then_some(Exposure::File)
}

/// Each name that may be a trait's, and each statement that has a glob.
fn brought(text: &str) -> HashSet<&str> {
    let statements = Vec::from_iter(USE.find_iter(text).map(|found| found.as_str()));
    let names = statements.iter().flat_map(|it| words_in(it)).filter(|word| word.starts_with(char::is_uppercase));
    names.chain(statements.iter().copied().filter(|it| it.contains('*'))).collect()
}
