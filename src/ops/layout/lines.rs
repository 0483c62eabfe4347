//! Things that stand on lines of their own.
//!
//! New lines go in before a line end, never after one, so a file that lacks its last line end goes on lacking it.

use std::ops::Range;

use crate::ops::editor::splice;
use crate::syntax::Parsed;
use crate::text::{Splice, columns};

pub fn breaks(blank_lines: usize) -> String {
    "\n".repeat(blank_lines + 1)
}

/// The end of the line on which the code at `offset` ends, with the comments and the lines that belong to it.
pub fn end_of(file: &Parsed, offset: usize) -> usize {
    file.source().line_end(file.skip_kept_lines(file.skip_trailing_comments(offset)))
}

pub fn below(file: &Parsed, offset: usize, blank_lines: usize, text: &str) -> Splice {
    let end = end_of(file, offset);
    splice(end..end, breaks(blank_lines) + text)
}

pub fn above(file: &Parsed, offset: usize, text: &str, blank_lines: usize) -> Splice {
    let start = file.source().line_start(offset);
    splice(start..start, text.to_owned() + &breaks(blank_lines))
}

pub fn is_alone(file: &Parsed, range: &Range<usize>) -> bool {
    file.source().starts_line(range.start) && file.ends_code_line(range.end)
}

/// Whether nothing of the same block stands above the line at `start`.
pub fn is_first(file: &Parsed, start: usize) -> bool {
    let (source, previous) = (file.source(), file.source().text_before(start));
    let line = source.line_at(previous).trim_start();
    if file.language().conventions.preprocessor && line.starts_with('#') {
        return ["if", "el"].iter().any(|word| line[1..].trim_start().starts_with(word));
    }
    previous == 0 || is_shallower(file, previous, start) || file.text()[..previous].ends_with(['{', '(', '[', ':'])
}

/// Whether nothing of the same block stands below `range`.
pub fn is_last(file: &Parsed, range: &Range<usize>) -> bool {
    let next = file.source().text_after(end_of(file, range.end));
    let rest = &file.text()[next..];
    if file.language().conventions.preprocessor && rest.starts_with('#') {
        return ["endif", "el"].iter().any(|word| rest[1..].trim_start().starts_with(word));
    }
    rest.is_empty() || is_shallower(file, next, range.start) || rest.starts_with(['}', ')', ']'])
}

fn is_shallower(file: &Parsed, offset: usize, than: usize) -> bool {
    columns(file.source().indentation_at(offset)) < columns(file.source().indentation_at(than))
}

/// Removes a statement or a definition, and leaves a filler in a block that would be empty.
pub fn remove_statement(file: &Parsed, range: Range<usize>) -> Splice {
    match file.language().conventions.filler.filter(|_| file.needs_filler(&range)) {
        Some(filler) => splice(range.start..file.skip_trailing_comments(range.end), filler),
        None => remove(file, range),
    }
}

/// Removes `range` with its lines and the comment that ends them, leaving one gap where there were two.
pub fn remove(file: &Parsed, range: Range<usize>) -> Splice {
    let source = file.source();
    if !is_alone(file, &range) {
        return remove_within_line(file, range);
    }
    let (start, end) = (source.line_start(range.start), end_of(file, range.end));
    let (previous, next) = (source.text_before(start), source.text_after(end));
    let with_gap_above = source.line_end(previous)..end;
    let with_gap_below = start..if next == file.text().len() { next } else { source.line_start(next) };
    let takes_gap_above = previous > 0
        && (is_last(file, &range)
            || !is_first(file, range.start) && source.blank_lines(previous, start) <= source.blank_lines(end, next));
    splice(if takes_gap_above { with_gap_above } else { with_gap_below }, "")
}

/// A semicolon that only parted it from another statement goes too.
fn remove_within_line(file: &Parsed, range: Range<usize>) -> Splice {
    let (source, text) = (file.source(), file.text());
    let is_blank = |character| character == ' ' || character == '\t';
    let is_terminated = text[range.clone()].ends_with(';') || file.language().conventions.semicolons;
    let is_separator = |character| is_blank(character) || character == ';' && !is_terminated;
    if file.ends_code_line(range.end) && !source.starts_line(range.start) {
        return splice(text[..range.start].trim_end_matches(is_separator).len()..range.end, "");
    }
    splice(range.start..text.len() - text[range.end..].trim_start_matches(is_separator).len(), "")
}
