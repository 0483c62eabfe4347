//! Whether an edit bears on code that its judge skips in the configuration at hand.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::reach::Reach;
use crate::files::WorkspacePath;
use crate::ops::File;
use crate::syntax::Parsed;
use crate::text::{Words, offset_in, words_in};

const WRITES_SKIPPED: &str = "the edit touches code that is switched off in this configuration, which the judge skips";
const NAMES_SKIPPED: &str =
    "code that is switched off in this configuration spells a changed name; check it in a build that has it on";

/// `written` are the lines that the edit wrote in the file, in order.
pub fn gap(
    reach: &Reach<'_>,
    (path, file): (&WorkspacePath, &File),
    switched_off: &[RangeInclusive<u32>],
    written: &[usize],
) -> Option<&'static str> {
    let lines = || switched_off.iter().cloned().flatten().map(|line| line as usize);
    if lines().any(|line| written.binary_search(&line).is_ok() && has_code(file, line)) {
        return Some(WRITES_SKIPPED);
    }
    let code = Words::of(lines().flat_map(|line| code_in(file, line)));
    sees_any(reach, path, &code).then_some(NAMES_SKIPPED)
}

/// Whether one of the words is a changed name that the file can see.
pub fn sees_any(reach: &Reach<'_>, path: &WorkspacePath, words: &Words) -> bool {
    // Only the old graph knows who saw a file that is deleted.
    let sees = |graph| reach.names.are_in_sight_among(graph, path, words);
    reach.sight.as_ref().is_some_and(|it| sees(&it.after) || (!Arc::ptr_eq(&it.before, &it.after) && sees(&it.before)))
}

/// The words of a line that lie in no comment or string.
pub fn code_in(file: &File, line: usize) -> impl Iterator<Item = &str> {
    let text = file.source().text();
    let is_code = move |word: &&str| file.parsed().is_none_or(|parsed| parsed.is_code_at(offset_in(text, word)));
    words_in(file.source().line(line)).filter(is_code)
}

fn has_code(file: &File, line: usize) -> bool {
    let (range, text) = (file.source().line_range(line), file.source().line(line).trim_start());
    let is_comment = |parsed: &Arc<Parsed>| parsed.is_comment_at(range.end - text.len());
    !text.is_empty() && !file.parsed().is_some_and(is_comment)
}
