//! Operations that find their place in a body by a literal piece of text.

use std::ops::Range;

use super::body::function;
use super::editor::{Editor, ensure_bounds, splice};
use super::layout::fit::{Place, tidy};
use super::layout::interior::Interior;
use super::layout::lines;
use super::occurrences::find_once;
use super::{OpError, Step};
use crate::syntax::{BodyForm, Parsed, Symbol};
use crate::text::{Lines, Source, Splice, columns, indentation, opens_block, with_line_feeds};

pub fn find_in_body(file: &Parsed, symbol: &Symbol, snippet: &str) -> Result<Range<usize>, OpError> {
    let body = symbol.body.as_ref().ok_or_else(|| OpError::InDoubt(symbol.name.clone()))?;
    ensure_bounds(file, symbol, &body.range)?;
    let (source, mut within) = (file.source(), body.range.clone());
    if body.form == BodyForm::Indented {
        within.end = source.next_line(within.end);
    }
    // The last line of a file may have no line end to match.
    let is_cut = within.end == file.text().len() && !file.text().ends_with('\n');
    let bare = snippet.trim_end_matches(['\r', '\n']);
    let ends_file =
        is_cut && !bare.is_empty() && with_line_feeds(&file.text()[within.clone()]).ends_with(&*with_line_feeds(bare));
    find_once(
        source,
        within,
        if ends_file { bare } else { snippet },
        &format!("the body of `{}`", file.outline().path(symbol)),
    )
}

/// Without the white space at its ends, unless that is all of it.
pub fn trimmed(source: &Source, range: &Range<usize>) -> Range<usize> {
    let inner = source.text_after(range.start)..source.text_before(range.end);
    if inner.start < inner.end { inner } else { range.clone() }
}

pub fn replace_in_body(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    if step.content().is_empty() {
        return delete_in_body(editor, step);
    }
    let file = editor.code()?;
    let symbol = function(&file, step)?;
    let found = find_in_body(&file, symbol, step.snippet())?;
    let start = file.source().text_after(found.start);
    let starts_body = symbol.body.as_ref().is_some_and(|body| {
        body.form != BodyForm::Expression
            && file.block(body).statements.iter().any(|statement| statement.start == start)
    });
    if starts_body && !file.source().starts_line(start) && step.content().trim().contains('\n') {
        let Interior { file, symbol, .. } = Interior::open(editor, symbol)?;
        let found = find_in_body(&file, &symbol, step.snippet().trim())?;
        return editor.apply_inside(&symbol, [replacement(&file, &symbol, &found, step.content())]);
    }
    editor.apply_inside(symbol, [replacement(&file, symbol, &found, step.content())])
}

fn replacement(file: &Parsed, symbol: &Symbol, found: &Range<usize>, content: &str) -> Splice {
    let (source, old) = (file.source(), trimmed(file.source(), found));
    let is_in_text = file.string_around(old.start).is_some()
        || file.comment_at(old.start).is_some_and(|comment| comment.start < old.start);
    let starts_line = source.starts_line(old.start);
    let content = with_line_feeds(content);
    if is_in_text
        || content.trim().is_empty()
        || file.text()[old.clone()].trim().is_empty()
        || !starts_line && !content.contains('\n')
    {
        return splice(found.clone(), content);
    }
    let place = Place::of(file, symbol).with_indent(source.indentation_at(old.start));
    let code = tidy(&content);
    let roles = if starts_line {
        place.roles(&code)
    } else {
        crate::syntax::Fragment::value(file.language(), &code).line_roles()
    };
    let mut lines = Lines::new(&code, &roles);
    let old_margin = file.text()[old.clone()].lines().skip(1).filter(|line| !line.trim().is_empty()).map(indentation);
    let old_margin = old_margin.chain([place.indent.as_str()]).min_by_key(|indent| indent.len()).unwrap_or_default();
    // As in search and replace, the later lines may have the file's indentation while the first continues its line.
    let second = code.lines().skip(1).find(|line| !line.trim().is_empty()).map_or("", indentation);
    let is_first_deeper = code.lines().next().is_some_and(opens_block) && columns(second) <= columns(&place.indent);
    let is_in_place = lines.later_margin().is_none_or(|margin| margin.starts_with(old_margin)) && !is_first_deeper;
    if !starts_line || indentation(&code).is_empty() {
        lines.set_first_indent(if is_in_place && lines.later_margin().is_some() { &place.indent } else { "" });
    }
    let text = lines.fitted(&place.indent, place.unit);
    // Line ends and spaces at the edges only count where the content has more of them than the match.
    let (old_tail, new_tail) = (&file.text()[old.end..found.end], &content[content.trim_end().len()..]);
    let (end, tail) = match source.ends_line(old.end) {
        true => {
            (old.end, "\n".repeat(new_tail.matches('\n').count().saturating_sub(old_tail.matches('\n').count().max(1))))
        }
        false => (found.end, new_tail.to_owned()),
    };
    match starts_line {
        true => splice(source.line_start(old.start)..end, text + &tail),
        false => splice(
            found.start..end,
            format!("{}{}{tail}", &content[..content.len() - content.trim_start().len()], text.trim_start()),
        ),
    }
}

pub fn delete_in_body(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.code()?;
    let (source, symbol) = (file.source(), function(&file, step)?);
    let found = find_in_body(&file, symbol, step.snippet())?;
    let code = trimmed(source, &found);
    let is_statement = source.starts_line(code.start) && !file.text()[code.clone()].trim().is_empty();
    let removal = match (is_statement && file.string_around(code.start).is_none(), source.ends_line(code.end)) {
        (true, true) => lines::remove(&file, code),
        (true, false) => splice(code.start..source.text_after(code.end), ""),
        // A comment leaves no space at the end of its line.
        (false, true)
            if found.end == code.end && file.comment_at(code.start).is_some_and(|own| own.start == code.start) =>
        {
            splice(source.text_before(code.start)..code.end, "")
        }
        (false, _) => splice(found, ""),
    };
    editor.apply_inside(symbol, [removal])
}
