//! Replacing each match of a structural pattern.

use std::ops::Range;

use super::editor::{Editor, refuse, splice};
use super::layout::lines;
use super::template::{ends_in_line_comment, filled};
use super::{OpError, Step};
use crate::syntax::{
    Fragment, Parsed, Pattern, PatternMatch, encloses, has_several_statements, needs_parentheses, pattern_variables,
};
use crate::text::{Splice, with_line_feeds};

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
        ensure_fit(&file, &each.range, &replacement)?;
        let is_one = !replacement.is_empty()
            && !has_several_statements(&replacement)
            && !replacement.contains('\n')
            && !replacement.starts_with("if");
        if let Some(body) = file.unbraced_body_at(&each.range).filter(|_| !is_one) {
            splices.push(as_block(&file, body, &each.range, &replacement)?);
        } else if replacement.is_empty() && lines::is_alone(&file, &statement) {
            // Neighbours go as one, which leaves one gap.
            let next = removed.pop_if(|next| next.start == file.source().text_after(statement.end));
            statement.end = next.map_or(statement.end, |next| next.end);
            removed.push(statement);
        } else {
            splices.push(splice(each.range.clone(), kept_whole(&file, &each.range, template, replacement)));
        }
    }
    editor.count_matches(found.len());
    editor.apply_freely(splices.into_iter().chain(removed.into_iter().map(|it| lines::remove_statement(&file, it))))
}

/// Refuses code that would still parse in the match's place, and take the code around it apart.
fn ensure_fit(file: &Parsed, range: &Range<usize>, code: &str) -> Result<(), OpError> {
    let (line, language) = (file.source().line_of(range.start) + 1, file.language());
    let ends_in_comment = || {
        let has_mark = code.lines().last().is_some_and(|last| last.contains(language.conventions.line_comment));
        has_mark && ends_in_line_comment(Fragment::within(language, "{}", code).parsed(), &(0..code.len()))
    };
    let rest = file.text()[range.end..].lines().next().unwrap_or_default().trim();
    if has_several_statements(code) && file.is_operand(range) {
        refuse(format!("the content is several statements, and the match in line {line} is only a part of one"))
    } else if !rest.is_empty() && !language.starts_comment(rest) && ends_in_comment() {
        refuse(format!("the comment that ends the content would take in the rest of line {line}"))
    } else {
        Ok(())
    }
}

/// For the body of an `if` or a loop, which without a block takes exactly one statement.
fn as_block(file: &Parsed, body: Range<usize>, found: &Range<usize>, code: &str) -> Result<Splice, OpError> {
    let (conventions, source) = (&file.language().conventions, file.source());
    let margin = source.indentation_at(file.code_before(body.start).saturating_sub(1));
    let (old, inner) =
        (source.indentation_at(found.start), format!("{margin}{}", source.indent_unit().unwrap_or(conventions.indent)));
    let ending = Some(&file.text()[found.end..body.end]).filter(|_| !code.ends_with([';', '}'])).unwrap_or_default();
    let lines = String::from_iter(code.lines().map(|it| format!("\n{inner}{}", it.strip_prefix(old).unwrap_or(it))));
    let text = match (conventions.filler, code.is_empty()) {
        (Some(filler), true) => format!(" {filler}"),
        (Some(_), false) => lines,
        (None, true) => " {}".to_owned(),
        (None, false) => format!(" {{{lines}{ending}\n{margin}}}"),
    };
    match file.comments_in(file.code_before(body.start)..body.start).is_empty() {
        true => Ok(splice(file.code_before(body.start)..body.end, text)),
        false => {
            refuse(format!("line {} is a body without a block; give it one first", source.line_of(body.start) + 1))
        }
    }
}

/// So that no operator beside the match takes a part of it, no object becomes a block, and no line joins the one above.
fn kept_whole(file: &Parsed, range: &Range<usize>, template: &str, code: String) -> String {
    let is_cut = file.operation_around(range).is_some_and(|around| {
        let (before, after) = (&file.text()[around.start..range.start], &file.text()[range.end..around.end]);
        needs_parentheses(file.language(), [before, &code, after])
    });
    let joins_lines = file.language().conventions.joins_lines;
    let is_object = joins_lines && code.starts_with('{') && !template.starts_with('{');
    let code = if is_cut || is_object && file.starts_closure_value(range.start) { format!("({code})") } else { code };
    let goes_on =
        joins_lines && code.starts_with(['(', '[', '`', '+', '-', '/']) && !file.language().starts_comment(&code);
    if goes_on && file.follows_open_statement(range.start) { format!(";{code}") } else { code }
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
