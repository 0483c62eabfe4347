//! Keeps an edit from changing a block scalar through what it leaves below it: blank lines, a comment, or nothing.

use super::editor::splice;
use super::layout::fit::tidy;
use crate::syntax::{BlockScalar, Chomping, Parsed};
use crate::text::{Splice, TextEdit, with_line_feeds};

/// With line feeds, one of them after its last line, and just the white space there that a block scalar could hold.
pub fn whole(content: &str) -> String {
    let tail = tail_of(content, Chomping::Keep);
    tidy(content) + &tail + if tail.ends_with('\n') { "" } else { "\n" }
}

/// The same, but content that comes to end a file without a final line end is not given one.
pub fn as_placed(content: &str, edit: &TextEdit, after: &Parsed) -> String {
    let ends_file = content_end(edit, after) == Some(after.text().len());
    if ends_file { tidy(content) + &tail_of(content, Chomping::Keep) } else { whole(content) }
}

/// The white space that ends `content`, as a block scalar there would hold it.
fn tail_of(content: &str, chomping: Chomping) -> String {
    let space = with_line_feeds(&content[content.trim_end().len()..]);
    let line_ends = space.matches('\n').take(if chomping == Chomping::Keep { usize::MAX } else { 1 });
    space.split('\n').take(1).chain(line_ends).collect()
}

fn content_end(edit: &TextEdit, after: &Parsed) -> Option<usize> {
    let last = edit.written().filter(|written| !after.text()[written.clone()].trim().is_empty()).last()?;
    Some(after.source().text_before(last.end))
}

/// What gives each block scalar of `after` the value that it had, or that `content` gives it.
pub fn repairs(before: &Parsed, edit: &TextEdit, after: &Parsed, content: &str) -> Vec<Splice> {
    let old_scalars = before.block_scalars();
    let mut survivors = old_scalars.iter().filter_map(|old| Some((edit.map(old.header.start)?, old))).peekable();
    let content_end = content_end(edit, after);
    let mut repairs = Vec::new();
    for scalar in after.block_scalars() {
        while survivors.next_if(|(start, _)| *start < scalar.header.start).is_some() {}
        let wanted = match content_end.filter(|end| (scalar.header.end..=scalar.end).contains(end)) {
            Some(end) => Some((end, tail_of(content, scalar.chomping))),
            None => survivors.next_if(|(start, _)| *start == scalar.header.start).and_then(|(_, old)| {
                let tail = with_line_feeds(&before.text()[old.end..before.tail_end(old, old.end)]);
                Some((edit.map(old.end - 1)? + 1, tail.into_owned()))
            }),
        };
        repairs.extend(wanted.into_iter().flat_map(|(end, tail)| ending(after, &scalar, end, &tail)));
    }
    repairs
}

/// Makes the scalar's words end at `end`, with `tail` as the white space that belongs to it.
fn ending(file: &Parsed, scalar: &BlockScalar, end: usize, tail: &str) -> Vec<Splice> {
    let (source, text, mut repairs) = (file.source(), file.text(), Vec::new());
    let (found, next) = (end..file.tail_end(scalar, end), source.text_after(end));
    let is_equal = |found: &str| match scalar.chomping {
        Chomping::Strip => found.trim_end_matches('\n') == tail.trim_end_matches('\n'),
        _ => found == tail,
    };
    if !is_equal(&with_line_feeds(&text[found.clone()])) {
        repairs.push(match tail.ends_with('\n') || next == text.len() {
            true => splice(found, tail),
            // It ended the file without a line end, and now needs one.
            false => splice(scalar.header.clone(), text[scalar.header.clone()].replace('+', "") + "-"),
        });
    }
    // A comment as deep as the scalar's lines would be one of them.
    if next < scalar.end && file.language().starts_comment(&text[next..]) && source.starts_line(next) {
        let code = file.skip_trivia(next);
        let indent = if code < text.len() { source.indentation_at(code) } else { "" };
        let lines = std::iter::successors(Some(next), |&at| Some(source.text_after(source.line_end(at))));
        repairs.extend(lines.take_while(|&at| at < scalar.end).map(|at| splice(source.line_start(at)..at, indent)));
    }
    repairs
}
