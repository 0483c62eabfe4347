//! Adding and deleting the keys of data files, and of literals in code.

use std::ops::Range;
use std::sync::Arc;

use super::editor::{Editor, refuse, splice};
use super::layout::fit::Place;
use super::layout::{lines, list};
use super::{OpError, Step, values};
use crate::syntax::{Collection, Holds, Intent, Keys, Kind, Parsed, Symbol, is_index, is_quoted, quoted, unquoted};
use crate::text::Splice;

/// The file, if its language has keys.
pub fn keyed(editor: &Editor) -> Result<(Arc<Parsed>, Keys), OpError> {
    let file = editor.file_if(|language| language.keys.is_some(), "use replace_symbol or replace_text")?;
    let keys = file.language().conventions.keys.ok_or(super::NoTree::NoGrammar)?;
    Ok((file, keys))
}

/// Where a symbol's siblings stand.
pub fn place_of<'f>(file: &'f Parsed, symbol: &Symbol) -> Place<'f> {
    past_marks(file, Place::of(file, symbol), symbol.range.start)
}

/// Adds an entry below the last one of a block.
pub fn in_block(file: &Parsed, last: &Range<usize>, entry: impl Fn(&Place) -> String) -> Splice {
    let place = past_marks(file, Place::at(file, last.start), last.start);
    lines::below(file, last.end, 0, &(place.indent.clone() + &entry(&place)))
}

/// An entry after a mark such as a dash has its siblings below itself, not below the mark.
fn past_marks<'f>(file: &Parsed, place: Place<'f>, start: usize) -> Place<'f> {
    let before = &file.text()[file.source().line_start(start)..start];
    if before.trim_matches([' ', '-', '?', ':']).is_empty() {
        place.with_indent(" ".repeat(before.len()))
    } else {
        place
    }
}

pub fn is_root(target: &str) -> bool {
    matches!(target.trim(), "" | "." | "$")
}

/// The collection at the root of a data file. None where the file has none yet.
pub fn root(file: &Parsed) -> Result<Option<Collection>, OpError> {
    let mut roots = file.root_collections();
    match roots.len() {
        _ if !file.language().is_data() => refuse("code has no root value; name the variable that holds the literal"),
        0 | 1 => Ok(roots.pop()),
        count => {
            refuse(format!("the file has {count} documents, each with a root; use insert_after with a key of one"))
        }
    }
}

pub fn add_key(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let (file, keys) = keyed(editor)?;
    let (outline, given) = (file.outline(), step.key.as_deref().unwrap_or_default().trim());
    let implied = outline.implying(step.target());
    let parent = match outline.resolve_among(step.target(), "a variable or a key", |symbol| symbol.kind.is_value()) {
        _ if is_root(step.target()) => None,
        Err(_) if !implied.is_empty() => {
            editor.intend(Intent::AddToImplied);
            return editor.apply([in_implied_table(&file, keys, &implied, given, step)?]);
        }
        parent => Some(parent?),
    };
    editor.intend(Intent::AddValue(parent.cloned()));
    let siblings = outline.members(parent);
    let name = unquoted(given);
    // A table's subtables stand outside it.
    let is_taken = |(old, kept): (&Symbol, usize)| next_segment(old, kept) == name;
    if siblings.iter().map(|old| (*old, 0)).chain(implied).any(is_taken) {
        return refuse_existing(&name);
    }
    let key = spell(&file, keys, given, &siblings);
    if file.language().conventions.tables && parent.is_none_or(|parent| file.value(parent).is_none()) {
        let pair = pair(&file, keys, &key, step.content(), &siblings);
        return editor.apply([in_table(&file, parent, &siblings, &pair)]);
    }
    let collection = match parent {
        Some(parent) => file.collection(parent),
        None => root(&file)?,
    };
    let entry = |place: &Place| format!("{key}:{}", values::after_colon(&file, place, step.content()));
    let splices = match (&collection, siblings.last()) {
        (Some(Collection { holds: Holds::Items, .. }), _) => return refuse("that is an array; use append_to_array"),
        (Some(_), None) if let Some(parent) = parent.filter(|own| values::needs_block(&file, own, step.content())) => {
            values::as_block(&file, parent, entry)
        }
        (Some(Collection { list, .. }), _) if list.bracketed => {
            let value = values::for_brackets(&file, step.content());
            list::insert(&file, list, list.items.len(), &pair(&file, keys, &key, &value, &siblings))
        }
        (Some(Collection { list, .. }), _) if let Some(last) = list.items.last() => vec![in_block(&file, last, entry)],
        _ => vec![values::first_entry(&file, parent, entry)?],
    };
    values::apply_counted(editor, parent, splices, 1)
}

/// The segment of a key's path that follows the first `kept` of its owner.
fn next_segment(key: &Symbol, kept: usize) -> &str {
    key.owner.get(kept).unwrap_or(&key.name)
}

fn refuse_existing<T>(key: &str) -> Result<T, OpError> {
    refuse(format!("the key `{key}` already exists; use replace_value to change it"))
}

/// The key as the language and its siblings write it.
fn spell(file: &Parsed, keys: Keys, given: &str, siblings: &[&Symbol]) -> String {
    let quotes = || {
        siblings
            .iter()
            .map(|sibling| &file.text()[sibling.name_range.clone()])
            .map(|key| key.chars().next().filter(|_| is_quoted(key)))
    };
    let is_expression = keys.evaluated
        && (given.parse::<f64>().is_ok() || given.ends_with([')', '"', '\'']) || quotes().any(|quote| quote.is_none()));
    let accepts_quotes = is_quoted(given) && (given.starts_with('"') || (keys.is_bare)("a") || keys.evaluated);
    if accepts_quotes || is_expression || (keys.is_bare)(given) {
        return given.to_owned();
    }
    let prefers_single = quotes().flatten().next_back() == Some('\'') && !given.contains(['\'', '\\', '\n']);
    if prefers_single { format!("'{given}'") } else { quoted(given) }
}

/// A key and its value, spaced as the last sibling is. The value's lines are measured from the margin.
fn pair(file: &Parsed, keys: Keys, key: &str, value: &str, siblings: &[&Symbol]) -> String {
    let written = |sibling: &&Symbol| file.text().get(sibling.name_range.end..file.value(sibling)?.start);
    let is_plain =
        |written: &&str| written.trim() == keys.separator.trim() && !written.contains("  ") && !written.contains('\n');
    // In YAML, only a quoted key ends at a colon without a space.
    let suits = |written: &&str| written.ends_with(' ') || is_quoted(key) || !values::has_blocks(file);
    let separator = siblings.iter().rev().find_map(written).filter(is_plain).filter(suits).unwrap_or(keys.separator);
    format!("{key}{separator}{}", Place::at(file, 0).with_indent("").value(value))
}

/// After the last pair of a table. Those of the root stand above the first table.
fn in_table(file: &Parsed, table: Option<&Symbol>, members: &[&Symbol], pair: &str) -> Splice {
    let last_pair = members.iter().rfind(|member| file.value(member).is_some());
    match (last_pair.copied().or(table), members.first()) {
        (Some(last), _) => lines::below(file, last.range.end, 0, &Place::at(file, last.range.start).statements(pair)),
        (None, Some(first_table)) => lines::above(file, file.with_leading_comment(first_table.range.start), pair, 1),
        (None, None) => values::at_end(file, pair),
    }
}

/// In a table that only dotted keys or the headers of its subtables speak of.
fn in_implied_table(
    file: &Parsed,
    keys: Keys,
    implied: &[(&Symbol, usize)],
    given: &str,
    step: &Step,
) -> Result<Splice, OpError> {
    let mut next_segments = implied.iter().map(|(symbol, kept)| next_segment(symbol, *kept));
    if next_segments.clone().any(|segment| segment == unquoted(given)) {
        return refuse_existing(given);
    }
    if next_segments.any(is_index) {
        return refuse("that is an array of tables; use append_to_array, or name one of them by its index");
    }
    let prefix = |(symbol, kept): (&Symbol, usize)| {
        let named = symbol.owner[..kept].iter().filter(|segment| !is_index(segment));
        named.map(|segment| spell(file, keys, segment, &[])).collect::<Vec<_>>().join(".")
    };
    let key = spell(file, keys, given, &[]);
    let Some(&(last, kept)) = implied.iter().rfind(|(symbol, _)| file.value(symbol).is_some()) else {
        let table = format!("[{}]\n{}", prefix(implied[0]), pair(file, keys, &key, step.content(), &[]));
        return Ok(lines::above(file, file.with_leading_comment(implied[0].0.range.start), &table, 1));
    };
    let pair = pair(file, keys, &format!("{}.{key}", prefix((last, kept))), step.content(), &[last]);
    Ok(match file.list_around(last) {
        Some(_) => splice(last.range.end..last.range.end, format!(", {pair}")),
        None => lines::below(file, last.range.end, 0, &Place::at(file, last.range.start).statements(&pair)),
    })
}

pub fn delete_key(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    delete(editor, step.target(), false)
}

pub fn delete(editor: &mut Editor, target: &str, with_comment: bool) -> Result<(), OpError> {
    let (file, _) = keyed(editor)?;
    let is_key = |symbol: &Symbol| symbol.kind == Kind::Key || file.list_around(symbol).is_some();
    let found = file.outline().resolve_among(target, "a key; use delete_symbol", is_key);
    let mut doomed: Vec<&Symbol> = file.outline().implying(target).into_iter().map(|(symbol, _)| symbol).collect();
    if doomed.is_empty() || found.is_ok() {
        doomed.push(found?);
    }
    editor.intend(Intent::Delete(doomed.iter().copied().cloned().collect()));
    // From the last to the first, so that those still to go stay where they are.
    doomed.sort_by_key(|symbol| std::cmp::Reverse(symbol.range.start));
    for symbol in doomed {
        let file = editor.file()?;
        let symbol = super::editor::find_again(&file, symbol).ok_or_else(|| OpError::InDoubt(target.to_owned()))?;
        editor.apply(removal(&file, symbol, with_comment))?;
    }
    Ok(())
}

/// Removes a key or an item from whatever holds it.
pub fn removal(file: &Parsed, entry: &Symbol, with_comment: bool) -> Vec<Splice> {
    let (source, outline) = (file.source(), file.outline());
    // A table's comment would otherwise come to describe the next one.
    let is_table = file.language().conventions.tables && file.value(entry).is_none();
    let start = if with_comment || is_table { file.with_leading_comment(entry.range.start) } else { entry.range.start };
    if let Some((items, index)) = file.list_around(entry) {
        return list::remove(file, &items, index, start);
    }
    let range = start..entry.range.end;
    let holder = match outline.parent(entry) {
        Some(parent) => file.collection(parent),
        None => file.root_collections().into_iter().find(|root| root.list.inside.contains(&entry.range.start)),
    };
    match holder.map(|holder| (holder.holds, holder.list.items)) {
        // Without entries, a block would be null rather than empty.
        Some((holds, items)) if items.len() == 1 => {
            let empty = if holds == Holds::Keys { "{}" } else { "[]" };
            let opener = file.code_before(start);
            match source.starts_line(start) && entry.parent.is_some() {
                true => vec![
                    splice(opener..opener, format!(" {empty}")),
                    splice(source.line_end(source.text_before(start))..lines::end_of(file, range.end), ""),
                ],
                false => vec![splice(start..lines::end_of(file, range.end), empty)],
            }
        }
        Some(_) if !source.starts_line(start) => {
            vec![splice(start..source.text_after(lines::end_of(file, range.end)), "")]
        }
        _ => vec![lines::remove(file, range)],
    }
}
