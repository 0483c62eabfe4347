//! Where a literal piece of text occurs, and which of its occurrences a step means.

use std::ops::Range;

use super::editor::{Editor, refuse, splice};
use super::{OpError, Step, mismatch};
use crate::text::{Source, with_line_feeds};

const LINES_SHOWN: usize = 10;

/// The first `limit` of them in a part of the file, whatever the line ends of either. They may overlap, as those of `aa`
/// in `aaa` do.
fn find(
    source: &Source,
    within: Range<usize>,
    (snippet, scope): (&str, &str),
    limit: usize,
) -> Result<Vec<Range<usize>>, OpError> {
    let original = &source.text()[within.clone()];
    let (text, snippet) = (with_line_feeds(original), with_line_feeds(snippet));
    // Where each line feed that lost its carriage return stands in `text`.
    let shortened: Vec<usize> = original.match_indices("\r\n").enumerate().map(|(count, (at, _))| at - count).collect();
    let restore = |at: usize| within.start + at + shortened.partition_point(|&feed| feed < at);
    let finder = memchr::memmem::Finder::new(snippet.as_bytes());
    let next = |from: usize| finder.find(text.as_bytes().get(from..)?).map(|at| from + at);
    let starts = std::iter::successors(next(0), |at| next(at + 1)).take(limit);
    let found = Vec::from_iter(starts.map(|start| restore(start)..restore(start + snippet.len())));
    if found.is_empty() {
        let complaint = format!("the text to match does not occur in {scope}");
        return Err(mismatch::not_found(source, within, &snippet, &complaint));
    }
    Ok(found)
}

fn times(source: &Source, found: &[Range<usize>], scope: &str) -> String {
    let lines = Vec::from_iter(found.iter().take(LINES_SHOWN).map(|it| (source.line_of(it.start) + 1).to_string()));
    match found.len() {
        1 => format!("the text to match occurs once in {scope} (line {})", lines[0]),
        count @ ..=LINES_SHOWN => {
            format!("the text to match occurs {count} times in {scope} (lines {})", lines.join(", "))
        }
        _ => format!("the text to match occurs more than {LINES_SHOWN} times in {scope} (lines {})", lines.join(", ")),
    }
}

pub fn find_once(source: &Source, within: Range<usize>, snippet: &str, scope: &str) -> Result<Range<usize>, OpError> {
    match &find(source, within, (snippet, scope), LINES_SHOWN + 1)?[..] {
        [only] => Ok(only.clone()),
        several => refuse(format!("{}; send more of what surrounds it", times(source, several, scope))),
    }
}

pub fn replace_text(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let source = editor.source();
    let is_picked = step.all || step.line.is_some() || step.occurrence.is_some();
    let limit = if is_picked { usize::MAX } else { LINES_SHOWN + 1 };
    let everywhere = find(source, 0..source.text().len(), (step.snippet(), "the file"), limit)?;
    let (mut found, scope) = match step.line {
        Some(line) => (on_line(source, &everywhere, line)?, format!("line {line}")),
        None => (everywhere, "the file".to_owned()),
    };
    match (step.all, step.occurrence) {
        (true, Some(_)) => return refuse("`all` takes every match, and `occurrence` one; send only one of the two"),
        (true, None) => found.dedup_by(|next, kept| next.start < kept.end),
        (false, Some(number)) if (1..=found.len()).contains(&number) => found = vec![found[number - 1].clone()],
        (false, Some(number)) => {
            return refuse(format!("{}, so there is no occurrence {number}", times(source, &found, &scope)));
        }
        (false, None) if found.len() > 1 => {
            let choices = if step.line.is_some() { "`occurrence`" } else { "`line`, `occurrence`" };
            let advice = format!("send more of what surrounds it, or {choices} or `all`");
            return refuse(format!("{}; {advice}", times(source, &found, &scope)));
        }
        (false, None) => {}
    }
    if step.all {
        editor.count_matches(found.len());
    }
    editor.apply_freely(found.into_iter().map(|range| splice(range, step.content())))
}

/// Those that start on the line, or else those that reach over it.
fn on_line(source: &Source, found: &[Range<usize>], line: usize) -> Result<Vec<Range<usize>>, OpError> {
    let first = |range: &Range<usize>| source.line_of(range.start) + 1;
    let mut kept = Vec::from_iter(found.iter().filter(|range| first(range) == line).cloned());
    if kept.is_empty() {
        kept.extend(found.iter().filter(|it| (first(it)..=source.line_of(it.end - 1) + 1).contains(&line)).cloned());
    }
    if kept.is_empty() {
        return refuse(format!("{}, but not on line {line}", times(source, found, "the file")));
    }
    Ok(kept)
}
