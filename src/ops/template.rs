//! Filling a rewrite's template with the code that its pattern captured.

use std::collections::HashMap;
use std::ops::Range;

use super::layout::fit::Place;
use crate::syntax::{Parsed, PatternMatch, needs_parentheses, pattern_variables, without_variables};
use crate::text::{Splice, indentation, offset_in, take_spliced, with_line_feeds};

/// The template at the match's indentation, with each variable's text at that of its line.
pub fn filled(file: &Parsed, template: &str, found: &PatternMatch, inner: &mut Vec<Splice>) -> String {
    let (template, margin) =
        (Place::at(file, found.range.start).value(template), file.source().indentation_at(found.range.start));
    let (mut text, mut done, mut captured) = (String::new(), 0, HashMap::new());
    for (range, name) in pattern_variables(&template) {
        let (source, is_list) = (&found.captures[name], template[range.clone()].starts_with("$$$"));
        let code = &*captured.entry(name).or_insert_with(|| take_spliced(file.text(), source.clone(), inner));
        text += &template[done..range.start];
        let mut rest = &template[range.end..];
        if code.is_empty() {
            // An empty list takes one of its commas along.
            match (text.trim_end().strip_suffix(','), rest.strip_prefix(',')) {
                (Some(before), _) => text.truncate(before.len()),
                (None, Some(after)) => rest = after.trim_start_matches(' '),
                (None, None) => {}
            }
        } else if let Some([above, below]) = line_breaks(file, source).filter(|_| is_list && brackets(&text, rest)) {
            text += &[&*with_line_feeds(above), code, &with_line_feeds(below)].concat();
        } else {
            let is_cut = !is_list && needs_parentheses(file.language(), [&text, code, &without_variables(rest)]);
            let margin_there = text.rsplit_once('\n').map_or(margin, |it| indentation(it.1));
            let code = indented(file, source, code, margin_there);
            text += &if is_cut { format!("({code})") } else { code };
            if file.text()[..file.code_before(source.end).max(source.start)].ends_with(',') && is_list {
                rest = rest.strip_prefix(',').unwrap_or(rest);
            }
            if ends_in_line_comment(file, source) && !rest.is_empty() && !rest.starts_with('\n') {
                text += &format!("\n{margin}");
            }
        }
        done = template.len() - rest.len();
    }
    text + &template[done..]
}

fn brackets(before: &str, after: &str) -> bool {
    before.ends_with(['(', '[']) && after.starts_with([')', ']'])
}

/// The white space between a list and its brackets, where the list starts on a line of its own.
fn line_breaks<'f>(file: &'f Parsed, list: &Range<usize>) -> Option<[&'f str; 2]> {
    let (before, after) = (&file.text()[..list.start], &file.text()[list.end..]);
    let gaps = [&before[before.trim_end().len()..], &after[..after.len() - after.trim_start().len()]];
    (brackets(before.trim_end(), after.trim_start()) && gaps[0].contains('\n')).then_some(gaps)
}

pub fn ends_in_line_comment(file: &Parsed, code: &Range<usize>) -> bool {
    let comment = file.comment_at(code.end.saturating_sub(1));
    comment.is_some_and(|it| file.text()[it].starts_with(file.language().conventions.line_comment))
}

/// The `code` from `source`, with its further lines below a line of this margin. A string keeps its lines as they are.
fn indented(file: &Parsed, source: &Range<usize>, code: &str, new: &str) -> String {
    let old = file.source().indentation_at(source.start);
    let mut starts = file.text()[source.clone()].lines().skip(1).map(|line| offset_in(file.text(), line));
    if old == new || starts.any(|start| file.string_around(start).is_some()) {
        return code.to_owned();
    }
    let moved = |line: &str| match line.strip_prefix(old).filter(|rest| !rest.trim().is_empty()) {
        Some(rest) => format!("\n{new}{rest}"),
        None => format!("\n{line}"),
    };
    let mut lines = code.lines();
    let first = lines.next().unwrap_or_default().to_owned();
    lines.map(moved).fold(first, |all, line| all + &line)
}
