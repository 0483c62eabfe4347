//! Replacing and deleting whole definitions, and their signatures.

use super::editor::{Editor, ensure_bounds, refuse, splice};
use super::layout::fit::{Place, tidy};
use super::layout::{lines, list};
use super::{OpError, Step, keys};
use crate::syntax::{BodyForm, Fragment, Intent, Kind, Parsed, Symbol, gate, tokens};
use crate::text::with_line_feeds;

pub fn replace_function(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.code()?;
    let outline = file.outline();
    let function = outline.resolve_among(step.target(), "a function; use replace_symbol", |own| own.kind.is_callable());
    // Content with a body is meant for the function that has one, and not for its prototype.
    let function = function.or_else(|error| {
        let implemented = outline.resolve_among(step.target(), "a function", |own| file.is_implemented(own)).ok();
        implemented.filter(|own| starts_with_body(&file, own, step.content())).ok_or(error)
    })?;
    replace(editor, &file, function, step.content())?;
    let after = editor.file()?;
    let new = function.range.start..(function.range.end + after.text().len()).saturating_sub(file.text().len());
    let is_new =
        |own: &Symbol| new.contains(&own.name_range.start) && (own.kind.is_callable() || own.name == function.name);
    if !after.outline().targets().any(is_new) && gate(Some(&file), &after).is_empty() {
        return refuse("the content defines no function; use replace_function_body for statements, or replace_symbol");
    }
    Ok(())
}

fn starts_with_body(file: &Parsed, function: &Symbol, content: &str) -> bool {
    let fragment = Fragment::new(file.language(), content, function.kind == Kind::Method);
    fragment.definitions().first().is_some_and(|first| fragment.parsed().is_implemented(first))
}

pub fn replace_symbol(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.file()?;
    replace(editor, &file, file.outline().resolve(step.target())?, step.content())
}

fn replace(editor: &mut Editor, file: &Parsed, symbol: &Symbol, content: &str) -> Result<(), OpError> {
    let (content, mut range) = (tidy(content), symbol.range.clone());
    if with_line_feeds(&file.text()[range.clone()]) == content.trim_start() {
        editor.note("the definition is already so");
        return Ok(());
    }
    ensure_bounds(file, symbol, &range)?;
    editor.intend(Intent::ReplaceEntry(symbol.clone()));
    let text = keys::place_of(file, symbol).definition(&content);
    let mut text = text.trim_start();
    if let Some(rest) = file.group_keyword(symbol).and_then(|keyword| text.strip_prefix(keyword)?.strip_prefix(' ')) {
        text = rest;
    }
    if file.text()[range.end..].starts_with(',') {
        text = text.trim_end_matches(',');
    }
    if let Some(comment) = file.leading_comment(range.start) {
        // Content that repeats the leading comment does not double it.
        if text.starts_with(&*with_line_feeds(&file.text()[comment.clone()])) {
            range.start = comment.start;
        } else if file.language().starts_comment(text) {
            editor.note("the old comment stays above the new one; replace_leading_comment replaces both");
        }
    }
    range.end = file.skip_kept_lines(range.end);
    let old_end = file.skip_trailing_comments(range.end);
    if old_end > range.end && Fragment::new(file.language(), text, false).code_length() < text.len() {
        range.end = old_end;
    }
    for prefix in file.prefixes(symbol) {
        let written = &file.text()[prefix.range];
        let name = written.split(['(', '<', '\r', '\n']).next().unwrap_or(written).trim_end();
        if !text.contains(name) {
            editor.note(format!("dropped {}{name}", if prefix.is_decorator { "decorator " } else { "" }));
        }
    }
    editor.apply([splice(range, text)])?;
    let (outline, after) = (file.outline(), editor.file()?);
    for other in file.declared_with(symbol).into_iter().filter(|other| *other != symbol) {
        let is_kept = |later: &Symbol| later.name == other.name && after.outline().path(later) == outline.path(other);
        if !after.outline().targets().any(is_kept) {
            editor.lose(outline.target(other));
        }
    }
    Ok(())
}

pub fn replace_signature(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.code()?;
    let has_signature = |symbol: &Symbol| symbol.kind.is_callable() || symbol.body.is_some();
    let symbol =
        file.outline().resolve_among(step.target(), "a function or a type; use replace_symbol", has_signature)?;
    let mut range = file.signature(symbol);
    ensure_bounds(&file, symbol, &range)?;
    let text = Place::of(&file, symbol).definition(step.content());
    let mut text = text.trim_start();
    // What stands before the signature stays, unless the content has its own.
    for prefix in file.prefixes(symbol) {
        let written = with_line_feeds(&file.text()[prefix.range.clone()]);
        if prefix.is_decorator {
            text = text
                .strip_prefix(&*written)
                .filter(|rest| rest.starts_with(char::is_whitespace))
                .map_or(text, str::trim_start);
        } else if tokens(text).next() == tokens(&written).next() {
            range.start = prefix.range.start;
            break;
        }
    }
    if let Some(closure) = file.closure_start(symbol) {
        let named =
            tokens(text).take_while(|token| !matches!(*token, "(" | "|")).position(|token| token == symbol.name);
        match named {
            None if !text.split('(').next().is_some_and(|head| head.replace("=>", "").contains(['=', ':'])) => {
                range.start = closure
            }
            Some(0) => range.start = symbol.name_range.start,
            _ => {}
        }
    }
    let (old, mut text) = (&file.text()[range.clone()], text.trim_end_matches(['{', ';', ' ', '\n']).to_owned());
    let is_expression = symbol.body.as_ref().is_some_and(|body| body.form == BodyForm::Expression);
    let joints = [(":", ":"), ("=>", " =>"), ("->", " ->"), ("=", if is_expression { " =" } else { "" })];
    if let Some((mark, joint)) = joints.iter().find(|(mark, _)| old.ends_with(mark))
        && !text.lines().last().is_some_and(|last| last.ends_with(mark) || last.contains(&format!("{mark}  #")))
    {
        text += joint;
    }
    if let Some(initializers) = file.initializers(symbol).filter(|_| has_initializers(&text)) {
        range.end = initializers.end;
    }
    editor.apply([splice(range, text)])
}

fn has_initializers(signature: &str) -> bool {
    signature.replace("::", "").split_once(')').is_some_and(|(_, rest)| rest.contains(':'))
}

pub fn delete_symbol(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.file()?;
    let with_comment = step.include_leading_comments.unwrap_or(true);
    if file.language().is_data() {
        return keys::delete(editor, step.target(), with_comment);
    }
    let symbol = file.outline().resolve(step.target())?;
    ensure_bounds(&file, symbol, &symbol.range)?;
    let declared = file.declared_with(symbol);
    if let Some(index) = declared.iter().position(|own| *own == symbol) {
        let Some(declarators) = file.declarators(&declared).filter(|_| !symbol.kind.is_type()) else {
            let names: Vec<_> = declared.iter().map(|own| own.name.as_str()).collect();
            return refuse(format!(
                "one statement declares {}; rewrite it with replace_symbol or replace_text",
                names.join(", ")
            ));
        };
        return editor.apply(list::remove(&file, &declarators, index, declarators.items[index].start));
    }
    let start = if with_comment { file.with_leading_comment(symbol.range.start) } else { symbol.range.start };
    match file.list_around(symbol) {
        Some((items, index)) => editor.apply(list::remove(&file, &items, index, start)),
        None if symbol.kind == Kind::Key => Err(OpError::InDoubt(file.outline().target(symbol))),
        None => {
            let comma = usize::from(file.text()[symbol.range.end..].starts_with(','));
            editor.apply([lines::remove_statement(&file, start..symbol.range.end + comma)])
        }
    }
}
