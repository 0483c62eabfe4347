//! Replacing each match of a structural pattern.

use std::ops::Range;

use super::editor::{Editor, refuse, splice};
use super::layout::fit::Place;
use super::layout::lines;
use super::{OpError, Step};
use crate::syntax::{Parsed, Pattern, PatternMatch, encloses, needs_parentheses, pattern_variables, without_variables};
use crate::text::{Splice, indentation, offset_in, take_spliced, with_line_feeds};

pub fn rewrite(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.file_if(|language| !language.data, "use replace_value or replace_text")?;
    let (pattern, template) = (with_line_feeds(step.snippet()), step.content());
    let is_bound = |name: &str| !name.is_empty() && pattern_variables(&pattern).any(|(_, own)| own == name);
    let is_lost = |name: &str| name.is_empty() || name.starts_with('_') || !is_bound(name);
    if let Some((range, _)) = pattern_variables(template).find(|(_, name)| is_lost(name)) {
        let variable = &template[range];
        return refuse(format!("the content holds {variable}, which the pattern does not capture; name it in both"));
    }
    let found = Pattern::new(file.language(), &pattern)?.matches(&file);
    if found.is_empty() {
        return Err(OpError::NoMatch);
    }
    let (mut splices, mut removed) = (Vec::<Splice>::new(), Vec::<Range<usize>>::new());
    // Inner matches come first, so that an outer one carries them rewritten.
    for each in found.iter().rev() {
        let replacement = filled(&file, template, each, &mut splices);
        splices.retain(|inner| !encloses(&each.range, &inner.range));
        removed.retain(|inner| !encloses(&each.range, inner));
        for line in lost_comments(&file, template, each) {
            editor.note(format!("the rewrite drops the comment of line {line}"));
        }
        let mut statement =
            each.range.start..each.range.end + usize::from(file.text()[each.range.end..].starts_with(';'));
        if replacement.is_empty() && lines::is_alone(&file, &statement) {
            // Neighbours go as one, which leaves one gap.
            let next = removed.pop_if(|next| next.start == file.source().text_after(statement.end));
            statement.end = next.map_or(statement.end, |next| next.end);
            removed.push(statement);
        } else {
            splices.push(splice(each.range.clone(), as_operand(&file, &each.range, replacement)));
        }
    }
    editor.count_matches(found.len());
    editor.apply_freely(splices.into_iter().chain(removed.into_iter().map(|it| lines::remove_statement(&file, it))))
}

/// In parentheses, where an operator beside the match would take a part of it.
fn as_operand(file: &Parsed, range: &Range<usize>, code: String) -> String {
    let is_cut = file.operation_around(range).is_some_and(|around| {
        let (before, after) = (&file.text()[around.start..range.start], &file.text()[range.end..around.end]);
        needs_parentheses(file.language(), [before, &code, after])
    });
    if is_cut { format!("({code})") } else { code }
}

/// The template at the match's indentation, with each variable's text at that of its line.
fn filled(file: &Parsed, template: &str, found: &PatternMatch, inner: &mut Vec<Splice>) -> String {
    let template = Place::at(file, found.range.start).value(template);
    let (mut text, mut done, mut captured) = (String::new(), 0, Vec::<(&str, String)>::new());
    for (range, name) in pattern_variables(&template) {
        let source = &found.captures[name];
        if captured.iter().all(|(known, _)| *known != name) {
            captured.push((name, take_spliced(file.text(), source.clone(), inner)));
        }
        let code = captured.iter().find(|(known, _)| *known == name).map_or("", |(_, code)| code);
        text += &template[done..range.start];
        done = range.end;
        let is_cut = !template[range].starts_with("$$$")
            && needs_parentheses(file.language(), [&text, code, &without_variables(&template[done..])]);
        let code = &if is_cut { format!("({code})") } else { code.to_owned() };
        let old = file.source().indentation_at(source.start);
        let new =
            text.rsplit_once('\n').map_or(file.source().indentation_at(found.range.start), |it| indentation(it.1));
        let has_long_string = || {
            let starts = file.text()[source.clone()].lines().skip(1).map(|line| offset_in(file.text(), line));
            starts.into_iter().any(|start| file.string_around(start).is_some())
        };
        if code.is_empty() {
            // An empty list takes one of its commas along.
            match (text.trim_end().strip_suffix(','), template[done..].strip_prefix(',')) {
                (Some(before), _) => text.truncate(before.len()),
                (None, Some(after)) => done = template.len() - after.trim_start_matches(' ').len(),
                (None, None) => {}
            }
        } else if old == new || has_long_string() {
            text += code;
        } else {
            let moved = |line: &str| match line.strip_prefix(old).filter(|rest| !rest.trim().is_empty()) {
                Some(rest) => format!("\n{new}{rest}"),
                None => format!("\n{line}"),
            };
            let mut lines = code.lines();
            let first = lines.next().unwrap_or_default().to_owned();
            text += &lines.map(moved).fold(first, |all, line| all + &line);
        }
    }
    text + &template[done..]
}

/// The lines, from 1, of the comments in a match that none of the template's variables carries.
fn lost_comments(file: &Parsed, template: &str, found: &PatternMatch) -> Vec<usize> {
    let is_kept = |comment: &Range<usize>| {
        pattern_variables(template).any(|(_, name)| encloses(&found.captures[name], comment))
            || template.contains(&file.text()[comment.clone()])
    };
    let lost = file.comments_in(found.range.clone()).into_iter().filter(|comment| !is_kept(comment));
    lost.map(|comment| file.source().line_of(comment.start) + 1).collect()
}
