//! Values and the items of arrays, in data files and in literals in code.

use std::ops::Range;

use super::editor::{Editor, find_again, refuse, splice};
use super::keys::{self, keyed, place_of};
use super::layout::fit::{Place, tidy};
use super::layout::{lines, list};
use super::{OpError, Step, block_scalars};
use crate::syntax::{self, Blocks, Collection, Fragment, Holds, Intent, Parsed, Surprise, Symbol, same_code, unquoted};
use crate::text::{Splice, indentation, offset_in, with_line_feeds};

/// Whether collections can be written as indented blocks.
pub fn has_blocks(file: &Parsed) -> bool {
    file.language().is_data() && file.language().conventions.blocks == Blocks::Indented
}

/// What content holds, if it is an indented block.
fn block_of(file: &Parsed, content: &str) -> Option<Holds> {
    let fragment = Fragment::value(file.language(), content);
    let root = fragment.parsed().root_collections().pop().filter(|_| !content.trim_start().starts_with(['&', '!']));
    root.filter(|root| !root.list.bracketed).map(|root| root.holds)
}

/// A value that starts on the line of its key or dash at `place`, and may go on below it.
fn hanging(place: &Place, content: &str) -> String {
    let content = tidy(content);
    let (first, rest) = content.split_once('\n').unwrap_or((&content, ""));
    let first = first.trim_start();
    let margin =
        rest.lines().filter(|line| !line.trim().is_empty()).map(|line| indentation(line).len()).min().unwrap_or(0);
    // A block scalar can state its own indentation.
    let stated =
        first.strip_prefix(['|', '>']).and_then(|header| header.chars().take(2).find_map(|digit| digit.to_digit(10)));
    let (margin, step) = stated.map_or((margin, place.unit), |_| (0, ""));
    let moved = |line: &str| match line.get(margin..) {
        Some(rest) if !rest.is_empty() => format!("\n{}{step}{rest}", place.indent),
        _ => "\n".to_owned(),
    };
    first.to_owned() + &rest.lines().map(moved).collect::<String>()
}

/// A value as it follows the colon of a key at `place`.
pub fn after_colon(file: &Parsed, place: &Place, content: &str) -> String {
    let nested = place.deeper().definition(content);
    match block_of(file, &nested) {
        Some(_) => format!("\n{nested}"),
        None => format!(" {}", hanging(place, content)),
    }
}

/// A value as it follows a dash at `place`, with `width` columns from the dash to the value.
fn after_dash(file: &Parsed, place: &Place, width: usize, content: &str) -> String {
    let nested = place.with_indent(place.indent.clone() + &" ".repeat(width)).definition(content);
    if block_of(file, &nested).is_some() { nested.trim_start().to_owned() } else { hanging(place, content) }
}

pub fn at_end(file: &Parsed, text: &str) -> Splice {
    match file.source().text_before(file.text().len()) {
        0 => splice(0..0, format!("{text}\n")),
        end => lines::below(file, end, 0, text),
    }
}

/// Starts a block under a key that has no value yet, or in an empty file.
pub fn first_entry(
    file: &Parsed,
    parent: Option<&Symbol>,
    entry: impl Fn(&Place) -> String,
) -> Result<Splice, OpError> {
    match parent {
        Some(parent) if has_blocks(file) && file.value(parent).is_none() && file.list_around(parent).is_none() => {
            let place = place_of(file, parent).deeper();
            Ok(lines::below(file, parent.range.end, 0, &(place.indent.clone() + &entry(&place))))
        }
        None if has_blocks(file) && file.text()[file.skip_trivia(0)..].trim_matches(['-', '\r', '\n']).is_empty() => {
            Ok(at_end(file, &entry(&Place::at(file, 0).with_indent(""))))
        }
        Some(parent) => refuse(format!(
            "the value of `{}` is not a literal with keys or items; use replace_value",
            file.outline().target(parent)
        )),
        None => refuse("the file holds no object or array; use replace_text"),
    }
}

fn is_block(file: &Parsed, content: &str) -> bool {
    has_blocks(file) && (content.trim_start().starts_with(['|', '>']) || block_of(file, content).is_some())
}

/// Whether the content cannot stand between the brackets of `parent`, while a block could take their place.
pub fn needs_block(file: &Parsed, parent: &Symbol, content: &str) -> bool {
    is_block(file, content) && file.list_around(parent).is_none()
}

/// The content in a form that can stand between brackets.
pub fn for_brackets(file: &Parsed, content: &str) -> String {
    let line = is_block(file, content).then(|| file.on_one_line(&block_scalars::whole(content)));
    line.flatten().unwrap_or_else(|| tidy(content))
}

/// Makes a block with one entry of an empty pair of brackets.
pub fn as_block(file: &Parsed, parent: &Symbol, entry: impl Fn(&Place) -> String) -> Vec<Splice> {
    in_block_replacement(file, parent, &entry(&Place::at(file, 0).with_indent("")))
}

/// Refuses a value that parses, but adds more entries to `parent` than it should, as `1, "b": 2` would.
pub fn apply_counted(
    editor: &mut Editor,
    parent: Option<&Symbol>,
    splices: Vec<Splice>,
    added: usize,
) -> Result<(), OpError> {
    let before = editor.file()?;
    editor.apply(splices)?;
    // In a sound data file, its real parser counts.
    if before.language().is_data() && before.problems().is_empty() {
        return Ok(());
    }
    let after = editor.file()?;
    let count = after.outline().members(parent.and_then(|parent| find_again(&after, parent))).len();
    let old_count = before.outline().members(parent).len();
    if !(old_count..=old_count + added).contains(&count) && syntax::gate(Some(&before), &after).is_empty() {
        return match count > old_count {
            true => Err(Surprise::SeveralValues.into()),
            false => refuse("the content would swallow what follows it; send the value without a comment"),
        };
    }
    Ok(())
}

pub fn replace_value(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    const WANTED: &str = "a key or a variable with a value; use replace_symbol, or name one of its keys";
    let (file, _) = keyed(editor)?;
    let in_block = |symbol: &Symbol| has_blocks(&file) && file.list_around(symbol).is_none();
    let symbol =
        file.outline().resolve_among(step.target(), WANTED, |own| file.value(own).is_some() || has_blocks(&file))?;
    editor.intend(Intent::ReplaceValue(symbol.clone()));
    let (old, content) = (file.value(symbol), tidy(step.content()));
    let splices = match old {
        Some(old) if with_line_feeds(&file.text()[old.clone()]) == content.trim_start() => Vec::new(),
        _ if in_block(symbol) => in_block_replacement(&file, symbol, &content),
        Some(old) => {
            let start = anchor_end(&file, &old, &content).map_or(old.start, |end| file.skip_trivia(end).min(old.end));
            vec![splice(start..old.end, Place::at(&file, start).value(&for_brackets(&file, step.content())))]
        }
        None => {
            let (end, colon) = (symbol.range.end, if lacks_colon(symbol) { ":" } else { "" });
            vec![splice(end..end, format!("{colon} {}", for_brackets(&file, step.content())))]
        }
    };
    apply_counted(editor, file.outline().parent(symbol), splices, 0)
}

/// As after `? key`, which needs no value.
fn lacks_colon(entry: &Symbol) -> bool {
    !entry.is_element() && entry.range.end == entry.name_range.end
}

/// The end of the anchor that starts an old value, unless the content has its own. Aliases elsewhere still need it.
fn anchor_end(file: &Parsed, old: &Range<usize>, content: &str) -> Option<usize> {
    let text = &file.text()[old.clone()];
    let anchor = text.split_whitespace().take(2).find(|word| !word.starts_with('!'))?;
    let is_kept = has_blocks(file) && anchor.starts_with('&') && !content.trim_start().starts_with('&');
    is_kept.then(|| old.start + offset_in(text, anchor) + anchor.len())
}

fn in_block_replacement(file: &Parsed, entry: &Symbol, content: &str) -> Vec<Splice> {
    let (source, place) = (file.source(), place_of(file, entry));
    if lacks_colon(entry) {
        let value = format!("{}:{}", place.indent, after_colon(file, &place, content));
        return vec![lines::below(file, entry.range.end, 0, &value)];
    }
    let mut old = file.value(entry).unwrap_or(entry.range.end..entry.range.end);
    let mut opener = file.code_before(old.start);
    // A tag before the anchor spoke of the old value.
    let mut old_tag = None;
    if let Some(end) = anchor_end(file, &old, content) {
        old_tag = file.text()[..end]
            .rfind(char::is_whitespace)
            .filter(|&space| space > old.start)
            .map(|space| splice(old.start..space + 1, ""));
        (opener, old.start) = (end, file.skip_trivia(end).min(old.end));
    }
    let old_block =
        file.collection(entry).filter(|old| !old.list.bracketed && source.starts_line(old.list.inside.start));
    let text = match old_block {
        Some(old) if block_of(file, &place.definition(content)) == Some(old.holds) => {
            format!("\n{}", Place::at(file, old.list.inside.start).definition(content))
        }
        _ if entry.is_element() && opener == entry.range.start + 1 => {
            format!(" {}", after_dash(file, &place, 2, content))
        }
        _ => after_colon(file, &place, content),
    };
    let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    let line_end = source.line_end(opener);
    // The comment on the key's line stays on that line.
    let on_first_line = match file.ends_code_line(opener) {
        true => opener..opener,
        false => opener..if old.end <= line_end { old.end } else { file.code_before(line_end).max(old.start) },
    };
    let spacing = if on_first_line.is_empty() || first.is_empty() { "" } else { &file.text()[opener..old.start] };
    let first = if spacing.is_empty() { first.to_owned() } else { format!("{spacing}{}", first.trim_start()) };
    let below = line_end..lines::end_of(file, old.end.max(line_end));
    old_tag.into_iter().chain([splice(on_first_line, first), splice(below, rest)]).collect()
}

/// The array that a step names, with its symbol unless it is the root.
fn array<'f>(file: &'f Parsed, step: &Step) -> Result<(Option<&'f Symbol>, Option<Collection>), OpError> {
    let (parent, collection) = if keys::is_root(step.target()) {
        (None, keys::root(file)?)
    } else {
        let parent =
            file.outline().resolve_among(step.target(), "a variable or a key", |symbol| symbol.kind.is_value())?;
        (Some(parent), file.collection(parent))
    };
    if collection.as_ref().is_some_and(|collection| collection.holds == Holds::Keys) {
        return refuse("that has keys, and is not an array; use add_key or delete_key");
    }
    Ok((parent, collection))
}

pub fn append_to_array(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let (file, _) = keyed(editor)?;
    let (source, content) = (file.source(), tidy(step.content()));
    let tables = file.outline().implying(step.target());
    if let Some(((first, _), (last, _))) =
        tables.first().zip(tables.last()).filter(|((first, kept), _)| first.is_element() && first.owner.len() == *kept)
    {
        editor.intend(Intent::AddToImplied);
        let header = &file.text()[first.range.start..file.code_before(source.line_end(first.range.start))];
        let value = Fragment::value(file.language(), &content);
        let table = match value.pairs() {
            _ if content.trim_start().starts_with("[[") && !value.is_sound() => content,
            Some(pairs) => format!("{header}\n{pairs}"),
            None if value.is_sound() => return refuse("that is an array of tables; send a table, or its pairs"),
            None => format!("{header}\n{content}"),
        };
        return editor.apply([lines::below(
            &file,
            last.range.end,
            1,
            &Place::at(&file, first.range.start).statements(&table),
        )]);
    }
    let (parent, collection) = array(&file, step)?;
    editor.intend(Intent::AddValue(parent.cloned()));
    // A dash of its own is not meant to start a sequence inside the item.
    let is_one_item =
        has_blocks(&file) && Fragment::value(file.language(), &content).parsed().outline().members(None).len() == 1;
    let has_dash = content.trim_start().starts_with("- ") && is_one_item;
    let item = |place: &Place, width: usize| match has_dash {
        true => place.definition(&content).trim_start().to_owned(),
        false => format!("{:width$}{}", "-", after_dash(&file, place, width, &content)),
    };
    let splices = match (&collection, file.outline().members(parent).last()) {
        (Some(_), None) if let Some(parent) = parent.filter(|own| needs_block(&file, own, &content)) => {
            as_block(&file, parent, |place| item(place, 2))
        }
        (Some(Collection { list, .. }), _) if list.bracketed => {
            let line = for_brackets(&file, step.content());
            let inner = line.strip_prefix('[').and_then(|items| items.strip_suffix(']')).filter(|_| has_dash);
            list::insert(&file, list, list.items.len(), inner.unwrap_or(&line))
        }
        (Some(Collection { list, .. }), _) if let Some(last) = list.items.last() => {
            let value = file.skip_trivia(last.start + 1);
            let width = if value < last.end.min(source.line_end(last.start)) { value - last.start } else { 2 };
            vec![keys::in_block(&file, last, |place| item(place, width))]
        }
        _ => vec![first_entry(&file, parent, |place| item(place, 2))?],
    };
    apply_counted(editor, parent, splices, 1)
}

pub fn remove_from_array(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    const SHOWN: usize = 12;
    let (file, _) = keyed(editor)?;
    if file.outline().implying(step.target()).iter().any(|(table, _)| table.is_element()) {
        return refuse(format!(
            "that is an array of tables; use delete_key with an index, as in `{}[0]`",
            step.target()
        ));
    }
    let (parent, collection) = array(&file, step)?;
    if collection.is_none() {
        return refuse("the value is not an array literal; use replace_value, or delete_key with an index");
    }
    let (items, wanted) = (file.outline().members(parent), step.snippet().trim());
    let text = |item: &Symbol| file.value(item).map_or("", |value| &file.text()[value]);
    // Within a plain scalar, white space counts.
    let is_equal = |own: &str| {
        own == wanted
            || same_code(own, wanted) && (!has_blocks(&file) || own.contains(['\n', '"', '\'', '[', '{', ':']))
    };
    let is_plain_word = has_blocks(&file) && unquoted(wanted).starts_with(char::is_alphabetic);
    let is_unquoted =
        |own: &str| unquoted(own) == unquoted(wanted) && (has_blocks(&file) || !syntax::is_quoted(wanted));
    // `2` is not `"2"`, but finds it where nothing else is equal.
    let equal = items.iter().find(|item| is_equal(text(item)) || is_plain_word && is_unquoted(text(item)));
    match equal.or_else(|| items.iter().find(|item| is_unquoted(text(item)))) {
        Some(&item) => {
            editor.intend(Intent::Delete(vec![item.clone()]));
            editor.apply(keys::removal(&file, item, false))
        }
        None => {
            let shown: Vec<_> = items.iter().take(SHOWN).map(|item| file.summary(item)).collect();
            refuse(format!(
                "no item equals `{wanted}`; the array holds [{}{}]",
                shown.join(", "),
                if items.len() > SHOWN { ", ..." } else { "" }
            ))
        }
    }
}
