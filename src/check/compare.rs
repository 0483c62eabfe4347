//! Which findings are new: an old one may move, but neither multiply nor lend its place to another.

use std::collections::HashMap;
use std::ops::Range;

use similar::DiffTag;

use super::finding::Finding;
use crate::files::{Draft, WorkspacePath, line_diff};
use crate::ops::File;

pub(super) struct Comparison {
    pub introduced: Vec<Finding>,
    /// The errors that were there before, as they are now.
    pub old: Vec<Finding>,
    /// The errors that are no more.
    pub gone: Vec<Finding>,
}

/// How the lines of a draft's files relate to their earlier selves. Diffs are made at first need.
pub(super) struct Lines<'a> {
    draft: &'a Draft,
    hunks: HashMap<WorkspacePath, Vec<Hunk>>,
}

#[derive(Clone)]
struct Hunk {
    is_equal: bool,
    old: Range<usize>,
    new: Range<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(draft: &'a Draft) -> Self {
        Self { draft, hunks: HashMap::new() }
    }

    /// Whether the finding stands on a line that the edit wrote.
    pub fn is_new(&mut self, finding: &Finding) -> bool {
        let line = finding.range.start.line as usize;
        self.hunks(&finding.path).iter().any(|hunk| !hunk.is_equal && hunk.new.contains(&line))
    }

    /// The lines that the edit wrote in a file.
    pub fn written(&mut self, path: &WorkspacePath) -> Vec<usize> {
        self.hunks(path).iter().filter(|hunk| !hunk.is_equal).flat_map(|hunk| hunk.new.clone()).collect()
    }

    fn hunks(&mut self, path: &WorkspacePath) -> &[Hunk] {
        let draft = self.draft;
        self.hunks.entry(path.clone()).or_insert_with(|| {
            let Some(after) = draft.candidate(path) else {
                return vec![Hunk { is_equal: true, old: 0..usize::MAX, new: 0..usize::MAX }];
            };
            let before = draft.earlier_self(path).map_or("", |file| file.source().text());
            let diff = line_diff(before, after.source().text());
            let hunks = diff.ops().iter().map(|op| op.as_tag_tuple());
            hunks.map(|(tag, old, new)| Hunk { is_equal: tag == DiffTag::Equal, old, new }).collect()
        })
    }

    /// How surely `new` is `old` again: 0 is certain, and `None` means that it is another finding.
    fn distance(&mut self, old: &Finding, new: &Finding) -> Option<u8> {
        let (old_line, new_line) = (old.range.start.line as usize, new.range.start.line as usize);
        let hunks = self.hunks(&old.path);
        // A finding at the very end of the text lies in no hunk.
        let hunk = hunks.iter().find(|hunk| hunk.old.contains(&old_line)).or(hunks.last())?.clone();
        let same_file = old.path == new.path;
        let same_line = same_file && hunk.is_equal && old_line - hunk.old.start + hunk.new.start == new_line;
        let same_hunk = same_file && !hunk.is_equal && hunk.new.contains(&new_line);
        let same_text = old.line == new.line;
        let mended_in_place = !hunk.is_equal && hunk.old.len() == hunk.new.len();
        if same_file && symbol_path(old) == symbol_path(new) {
            return match () {
                () if same_line => Some(0),
                () if same_text => Some(1),
                () if same_hunk => Some(2),
                () if old.symbol.is_some() && !hunk.is_equal && !mended_in_place => Some(3),
                () => None,
            };
        }
        // Between two symbols that both exist before and after, an error has not moved: one was mended, one made.
        let was_restructured = !has_symbol(self.draft.files.get(&old.path)?.after.as_ref(), old)
            || !has_symbol(self.draft.earlier_self(&new.path), new);
        let moved = same_line || same_hunk || (same_text && !hunk.is_equal && self.is_new(new));
        (was_restructured && moved).then_some(4)
    }
}

/// Without the ordinal, which shifts when an overload comes or goes.
fn symbol_path(finding: &Finding) -> Option<&str> {
    let target = finding.symbol.as_deref()?;
    Some(target.rsplit_once('#').filter(|(_, ordinal)| ordinal.parse::<u32>().is_ok()).map_or(target, |(path, _)| path))
}

fn has_symbol(file: Option<&File>, finding: &Finding) -> bool {
    let outline = file.and_then(File::parsed).map(|parsed| parsed.outline());
    outline.zip(finding.symbol.as_ref()).is_some_and(|(outline, target)| outline.resolve(target).is_ok())
}

/// A finding of `before` carries its file's path in the draft.
pub(super) fn compare(before: Vec<Finding>, after: Vec<Finding>, lines: &mut Lines<'_>) -> Comparison {
    let renames = &lines.draft.renames;
    let kind = |finding: &Finding| (finding.severity, finding.code.clone(), gist(&finding.message, renames));
    let mut unmatched: HashMap<_, Vec<Finding>> = HashMap::new();
    before.into_iter().for_each(|old| unmatched.entry(kind(&old)).or_default().push(old));
    let mut introduced: Vec<_> = after.into_iter().map(|new| (kind(&new), new)).collect();
    // The surest pairs first, so that of two alike the one that the edit added is left over.
    let mut old = Vec::new();
    for wanted in 0..=4 {
        let paired = introduced.extract_if(.., |(kind, new)| {
            let Some(alike) = unmatched.get_mut(kind) else { return false };
            let twin = alike.iter().position(|old| lines.distance(old, new) == Some(wanted));
            twin.map(|twin| alike.remove(twin)).is_some()
        });
        old.extend(paired.map(|(_, new)| new).filter(Finding::is_error));
    }
    let gone = unmatched.into_values().flatten().filter(Finding::is_error).collect();
    Comparison { introduced: introduced.into_iter().map(|(_, new)| new).collect(), old, gone }
}

/// A message without what an edit changes in passing: renamed words, the `:line:column` of places, and the order of
/// a union, which is that in which a checker met its types.
fn gist(message: &str, renames: &[(String, String)]) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut gist = String::new();
    for piece in message.split_inclusive(|character| !is_word(character)) {
        let word = piece.trim_end_matches(|character| !is_word(character));
        if !(gist.ends_with(':') && word.bytes().all(|byte| byte.is_ascii_digit())) {
            gist += renames.iter().find(|(old, _)| old == word).map_or(word, |(_, new)| new);
        }
        gist += &piece[word.len()..];
    }
    let in_order = |quoted: &str| {
        let mut words = Vec::from_iter(quoted.split(|character| !is_word(character)).filter(|word| !word.is_empty()));
        words.sort_unstable();
        if quoted.contains(" | ") { words.join("|") } else { quoted.to_owned() }
    };
    Vec::from_iter(gist.split(['\'', '"']).map(in_order)).join("'")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Boundary;
    use crate::files::FileChange;
    use crate::text::Source;

    /// The lines of `after` with a new error, and the number of errors fixed. Each `bad` is one error.
    fn judge(before: &str, after: &str) -> (Vec<u32>, usize) {
        let path = Boundary::new(&std::env::temp_dir(), &[]).unwrap().resolve("a.py").unwrap();
        let [before, after] = [before, after].map(|text| File::new(&path, Source::new(text)));
        let errors = |file: &File| {
            file.source()
                .text()
                .match_indices("bad")
                .map(|(at, _)| Finding::error(&path, file, at..at, "bad"))
                .collect()
        };
        let mut draft = Draft::default();
        let change = FileChange { before: Some(before.clone()), after: Some(after.clone()), ..FileChange::default() };
        draft.files.insert(path.clone(), change);
        let comparison = compare(errors(&before), errors(&after), &mut Lines::new(&draft));
        (comparison.introduced.iter().map(|finding| finding.range.start.line + 1).collect(), comparison.gone.len())
    }

    const TWO: &str = "def f():\n    return 1\ndef g():\n    return bad\n";

    #[test]
    fn an_old_error_may_move() {
        assert_eq!(judge(TWO, &format!("x = 1\n{TWO}")), (vec![], 0));
        assert_eq!(judge(TWO, "def g():\n    return bad\ndef f():\n    return 1\n"), (vec![], 0));
        assert_eq!(judge(TWO, &TWO.replace("bad", "bad + 1")), (vec![], 0));
    }

    #[test]
    fn an_old_error_follows_a_renamed_or_extracted_function() {
        assert_eq!(judge(TWO, &TWO.replace("g()", "h()")), (vec![], 0));
        assert_eq!(judge(TWO, &format!("def h():\n    return bad\n{}", TWO.replace("bad", "h()"))), (vec![], 0));
    }

    #[test]
    fn one_more_of_the_same_is_new() {
        assert_eq!(judge(TWO, &TWO.replace('1', "bad")), (vec![2], 0));
        assert_eq!(judge("def f():\n    bad\n", "def f():\n    x = bad\n    bad\n"), (vec![2], 0));
    }

    #[test]
    fn an_error_that_takes_the_place_of_another_is_new() {
        assert_eq!(judge(TWO, "def f():\n    return bad\ndef g():\n    return 1\n"), (vec![2], 1));
        let lines = |a, b| format!("def f():\n    a = {a}\n    pass\n    b = {b}\n");
        assert_eq!(judge(&lines("bad", "1"), &lines("1", "bad")), (vec![4], 1));
    }

    #[test]
    fn messages_match_across_renames_and_moved_places() {
        let renames = [("Box".to_owned(), "Crate".to_owned())];
        assert_eq!(gist("'Box' (lambda at a.cpp:3:14)", &renames), gist("'Crate' (lambda at a.cpp:9:2)", &renames));
        assert_eq!(gist("no 'x' in 'Set<A | B>'", &[]), gist("no 'x' in 'Set<B | A>'", &[]));
        assert_ne!(gist("'A | B' is no 'C'", &[]), gist("'C' is no 'A | B'", &[]));
        assert_ne!(gist("Boxes: expected 2", &renames), gist("Boxes: expected 3", &renames));
    }
}
