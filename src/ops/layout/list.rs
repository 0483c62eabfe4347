//! Comma-separated lists. They keep their layout, their trailing comma and their comments.

use std::ops::Range;

use super::fit::Place;
use super::lines;
use crate::ops::editor::splice;
use crate::syntax::{Fragment, List, Parsed};
use crate::text::Splice;

/// The end of the comma after an item.
fn comma_after(file: &Parsed, item: &Range<usize>) -> Option<usize> {
    let next = file.skip_trivia(item.end);
    file.text()[next..].starts_with(',').then_some(next + 1)
}

fn starts_line(file: &Parsed, item: &Range<usize>) -> bool {
    file.source().starts_line(file.with_leading_comment(item.start))
}

/// Whether each item has a line of its own.
fn is_vertical(file: &Parsed, list: &List) -> bool {
    let skipped = usize::from(list.items.len() > 1);
    let is_continued = !list.bracketed && file.text()[list.inside.clone()].contains('\\');
    !is_continued && list.items.iter().skip(skipped).all(|item| starts_line(file, item))
}

/// Makes `content` the item at `index`.
pub fn insert(file: &Parsed, list: &List, index: usize, content: &str) -> Vec<Splice> {
    let content = content.trim_end().trim_end_matches(',');
    let Some(last) = list.items.last() else { return vec![first_item(file, list, content)] };
    if !is_vertical(file, list) {
        let is_packed = match &list.items[..] {
            [first, second, ..] => &file.text()[first.end..second.start] == ",",
            _ => file.text()[last.clone()].contains("\":") && !file.text()[list.inside.clone()].contains(' '),
        };
        let comma = if is_packed { "," } else { ", " };
        return vec![match list.items.get(index) {
            Some(next) => splice(next.start..next.start, Place::at(file, next.start).value(content) + comma),
            None => splice(last.end..last.end, comma.to_owned() + &Place::at(file, last.start).value(content)),
        }];
    }
    let place = Place::at(file, last.start);
    let text = place.value(content);
    let (code, comment) = split_comment(file, &text);
    let gap = match &list.items[..] {
        [.., previous, last] if code.contains('\n') => {
            let start = file.with_leading_comment(last.start).max(previous.end);
            file.source().blank_lines(file.source().text_before(start), start)
        }
        _ => 0,
    };
    let (indent, breaks) = (&place.indent, lines::breaks(gap));
    if let Some(next) = list.items.get(index) {
        let start = if starts_line(file, next) { file.with_leading_comment(next.start) } else { next.start };
        return vec![splice(start..start, format!("{code},{comment}{breaks}{indent}"))];
    }
    let comma = comma_after(file, last);
    let line = format!("{indent}{code}{}{comment}", if comma.is_some() { "," } else { "" });
    let end = comma.unwrap_or(last.end);
    let at = if file.ends_code_line(end) { lines::end_of(file, end) } else { end };
    let separator = comma.is_none().then(|| splice(end..end, ","));
    separator.into_iter().chain([splice(at..at, breaks + &line)]).collect()
}

/// An item's code, and the comment after it, before which its comma must go.
fn split_comment<'t>(file: &Parsed, text: &'t str) -> (&'t str, &'t str) {
    let has_mark = text.contains(file.language().conventions.line_comment);
    let (code, comment) =
        text.split_at(if has_mark { Fragment::value(file.language(), text).code_length() } else { text.len() });
    (code.trim_end_matches(','), comment)
}

fn first_item(file: &Parsed, list: &List, content: &str) -> Splice {
    let (Range { start, end }, outer) = (list.inside.clone(), Place::at(file, list.inside.start));
    let (inside, inner) = (&file.text()[start..end], outer.deeper());
    let last = file.source().text_before(end).max(start);
    // Line ends between the braces of a table are too new for many of its readers.
    let may_break = !(file.language().conventions.tables && file.text()[..start].ends_with('{'));
    if inside.contains('\n') || may_break && content.trim().contains('\n') {
        let closer = if inside.contains('\n') { "" } else { &format!("\n{}", outer.indent) };
        let at = if inside.contains('\n') { last..last } else { last..end };
        return splice(at, format!("\n{}{}{closer}", inner.indent, inner.value(content)));
    }
    let is_padded =
        inside.starts_with(' ') || file.language().conventions.padded_braces && file.text()[..start].ends_with('{');
    let (pad, comma) = (if is_padded { " " } else { "" }, if list.is_tuple { "," } else { "" });
    splice(last..end, format!("{}{}{comma}{pad}", if last > start { " " } else { pad }, content.trim()))
}

/// Removes the item at `index`, from `start` on: that is where it starts, or where its leading comment does.
pub fn remove(file: &Parsed, list: &List, index: usize, start: usize) -> Vec<Splice> {
    let (source, item) = (file.source(), &list.items[index]);
    let comma = comma_after(file, item);
    let end = comma.unwrap_or(item.end);
    let previous = index.checked_sub(1).map(|previous| &list.items[previous]);
    let is_blank = |range: Range<usize>| file.text().get(range).is_none_or(|text| text.trim().is_empty());
    let own_end = if source.starts_line(start) { file.skip_trailing_comments(end) } else { end };
    if list.items.len() == 1 && is_blank(list.inside.start..start) && is_blank(own_end..list.inside.end) {
        return vec![splice(list.inside.clone(), "")];
    }
    let keeps_comma = list.is_tuple && list.items.len() == 2 && comma.is_none();
    let previous_comma = previous.and_then(|previous| comma_after(file, previous));
    let spare_comma = previous_comma.filter(|_| comma.is_none() && !keeps_comma).map(|end| splice(end - 1..end, ""));
    let removal = match (previous_comma, list.items.get(index + 1)) {
        _ if lines::is_alone(file, &(start..end)) && list.bracketed => lines::remove(file, start..end),
        // It ends its line, or the list: the white space before it goes, unless a comment would swallow the rest.
        (Some(_), next) if next.is_none() || file.ends_code_line(end) => {
            let before = file.text()[..start].trim_end_matches([' ', '\t', '\r', '\n', '\\']).len();
            splice(if Some(before) == previous_comma || !source.starts_line(start) { before } else { start }..end, "")
        }
        (_, Some(next)) if is_blank(end..next.start) => splice(start..next.start, ""),
        _ => splice(start..if source.ends_line(end) { end } else { source.text_after(end) }, ""),
    };
    let only_left = list
        .items
        .last()
        .filter(|last| list.is_tuple && list.items.len() == 2 && index == 0 && comma_after(file, last).is_none());
    spare_comma.into_iter().chain([removal]).chain(only_left.map(|last| splice(last.end..last.end, ","))).collect()
}
