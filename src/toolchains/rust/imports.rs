//! What a file's `use` statements bring in.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::check::Exposure;
use crate::text::words_in;

static USE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\buse\s+(?:::)?(\w+)([\w\s:{},*#]*);").expect("a valid pattern"));
static PUBLIC_GLOB: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bpub(\([^)]*\))?\s+use\s[^;*]*\*[^;]*;").expect("a valid pattern"));

/// The paths of each `use` of these crates.
pub fn from<'a>(text: &'a str, crates: &'a [String]) -> impl Iterator<Item = &'a str> {
    let all = USE.captures_iter(text).map(|found| found.extract().1);
    all.filter_map(|[root, paths]| crates.iter().any(|name| name == root).then_some(paths))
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
