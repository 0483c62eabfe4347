//! Predeclared names that a test takes for its own. The package's other files then mean those when they are compiled
//! with it, and gopls judges them only without.

use std::path::Path;

use super::graph::is_test;
use crate::files::{FileChange, Texts, line_diff};
use crate::text::words_in;

const PREDECLARED: &str = "any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 \
    int64 rune string uint uint8 uint16 uint32 uint64 uintptr true false iota nil append cap clear close complex copy \
    delete imag len make max min new panic print println real recover";

/// Whether the change to this file spells a name that a test beside it shadows.
pub fn are_touched(texts: Texts<'_>, path: &Path, change: &FileChange) -> bool {
    let beside = path.parent().into_iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let drafted = texts.overlays.keys().filter(|other| other.parent() == path.parent()).cloned();
    let tests = beside.chain(drafted).filter(|other| is_test(other));
    let shadowed =
        Vec::from_iter(tests.filter_map(|test| texts.source(&test).ok()).flat_map(|it| shadowed_in(it.text())));
    let [old, new] = [&change.before, &change.after].map(|file| file.as_ref().map_or("", |it| it.source().text()));
    !shadowed.is_empty()
        && line_diff(old, new)
            .iter_all_changes()
            .filter(|line| line.tag() == similar::ChangeTag::Insert)
            .any(|line| words_in(line.value()).any(|word| shadowed.contains(&word)))
}

/// At the top level of a test that is a part of the package.
fn shadowed_in(test: &str) -> Vec<&'static str> {
    let (mut is_in_group, mut names) = (false, Vec::new());
    for line in test.lines() {
        let (keyword, rest) = line.trim_start_matches('\u{feff}').split_once(' ').unwrap_or((line, ""));
        let declared = match keyword {
            "package" if words_in(rest).next().is_some_and(|name| name.ends_with("_test")) => break,
            "var" | "const" | "type" | "func" => {
                is_in_group = rest.trim() == "(";
                rest
            }
            _ => {
                is_in_group &= !line.starts_with(')');
                line.strip_prefix('\t').filter(|_| is_in_group).unwrap_or_default()
            }
        };
        let list = declared.split(['=', '(', '[']).next().unwrap_or_default();
        let own = list.split(", ").filter_map(|part| part.split(' ').next());
        names.extend(own.filter_map(|name| PREDECLARED.split(' ').find(|known| *known == name)));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::shadowed_in;

    #[test]
    fn only_a_test_s_own_top_level_names_shadow() {
        let test = "package a\r\nfunc min(a, len int) int {\n\tcap := 1\n}\nfunc (copy T) new() {}\nvar x, max int\n\
                    type (\n\tT struct {\n\t\treal int\n\t}\n\tany = int\n)\n";
        assert_eq!(shadowed_in(test), ["min", "max", "any"]);
        assert!(shadowed_in(&test.replace("package a", "package a_test")).is_empty());
    }
}
