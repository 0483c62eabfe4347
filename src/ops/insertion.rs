//! New definitions beside old ones, and at the top level of a file.

use std::ops::Range;

use super::editor::{Editor, ensure_bounds, refuse, splice};
use super::layout::fit::Place;
use super::layout::interior::Interior;
use super::layout::spacing::{Size, gap};
use super::layout::{lines, list};
use super::{OpError, Step, imports, keys, tables};
use crate::syntax::{Fragment, Intent, Kind, Parsed, Symbol};
use crate::text::Splice;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Before,
    After,
}

pub fn insert_before(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    insert(editor, step, Side::Before)
}

pub fn insert_after(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    insert(editor, step, Side::After)
}

pub fn insert_sibling(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    insert(editor, step, if step.is_at("before") { Side::Before } else { Side::After })
}

fn insert(editor: &mut Editor, step: &Step, side: Side) -> Result<(), OpError> {
    let file = editor.file()?;
    let anchor = file.outline().resolve(step.target())?;
    editor.intend(Intent::InsertBeside(anchor.clone()));
    if let Some((items, index)) = file.list_around(anchor) {
        return editor.apply(list::insert(&file, &items, index + usize::from(side == Side::After), step.content()));
    }
    if let Some(parent) =
        file.outline().parent(anchor).filter(|parent| parent.body.is_some() && !lines::is_alone(&file, &anchor.range))
    {
        Interior::open(editor, parent)?;
    }
    let file = editor.file()?;
    let (anchor, side) = tables::slot(&file, file.outline().resolve(step.target())?, side, step.content());
    ensure_bounds(&file, anchor, &anchor.range)?;
    let mut range = anchor.range.clone();
    range.end += usize::from(file.text()[range.end..].starts_with(','));
    // Only another line of a group can join the group.
    if file.group_keyword(anchor).is_some() && Fragment::new(file.language(), step.content(), false).stands_alone() {
        range = file.top_level_statement(anchor.range.clone());
    }
    editor.apply(beside(&file, anchor, range, side, step.content())?)
}

/// `content` on lines of its own next to `range`, which is or holds `anchor`.
pub fn beside(
    file: &Parsed,
    anchor: &Symbol,
    range: Range<usize>,
    side: Side,
    content: &str,
) -> Result<Vec<Splice>, OpError> {
    let (source, parent) = (file.source(), file.outline().parent(anchor));
    let own = Size::of(file, anchor);
    let new = Size::of_content(file, content, parent.is_some_and(|parent| parent.kind.is_type())).unwrap_or(own);
    let place =
        if range.start == anchor.range.start { keys::place_of(file, anchor) } else { Place::at(file, range.start) };
    let text = place.definition(content);
    // The lines of a group say nothing of the space around it.
    let least = usize::from(range.start != anchor.range.start);
    let range = file.with_leading_comment(range.start)..range.end;
    let near = gap(file, parent, if side == Side::Before { range.start } else { range.end }, [own, new]).max(least);
    // On its other side, it needs a gap only where the anchor had too small a one.
    let wanted = if new > own { gap(file, parent, range.end, [new, new]) } else { 0 };
    let is_data = file.language().is_data();
    match side {
        Side::Before if source.starts_line(range.start) || is_data => {
            let existing = source.blank_lines(source.text_before(range.start), range.start);
            let more = if lines::is_first(file, range.start) { 0 } else { wanted.saturating_sub(existing) };
            Ok(vec![match source.starts_line(range.start) {
                true => lines::above(file, range.start, &("\n".repeat(more) + &text), near),
                false => splice(range.start..range.start, format!("{}\n{}", text.trim_start(), place.indent)),
            }])
        }
        Side::After if file.ends_code_line(range.end) => {
            let end = lines::end_of(file, range.end);
            let existing = source.blank_lines(end, source.text_after(end));
            let more = if lines::is_last(file, &range) { 0 } else { wanted.saturating_sub(existing) };
            Ok(vec![lines::below(file, end, near, &(text + &"\n".repeat(more)))])
        }
        _ => refuse(format!("`{}` shares its line with other code; use replace_text", file.outline().target(anchor))),
    }
}

pub fn add_top_level(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let file = editor.code()?;
    if !step.target().trim().is_empty() {
        return add_to_namespace(editor, &file, step);
    }
    let (source, landmarks) = (file.source(), file.landmarks());
    let text = Place::at(&file, 0).with_indent("").definition(step.content());
    let new = Size::of_content(&file, &text, false).unwrap_or(Size::Definition);
    let bottom = source.text_before(landmarks.epilogue.unwrap_or(file.text().len()));
    let above = if step.is_at("top") { imports::header_end(&file).unwrap_or(0).min(bottom) } else { bottom };
    let next = source.text_after(if above == 0 { 0 } else { lines::end_of(&file, above) });
    let members = file.outline().members(None);
    let gap_to = |neighbour: Option<&&Symbol>| match neighbour {
        Some(neighbour) => gap(&file, None, above, [new, Size::of(&file, neighbour)]),
        None => gap(&file, None, above, [new, Size::Definition]).max(1),
    };
    let gap_above = gap_to(members.iter().find(|last| file.skip_trailing_comments(last.range.end) == above));
    let gap_below = gap_to(members.iter().find(|first| first.range.start == file.skip_trivia(next)));
    let insertion = match (above, next < bottom) {
        (0, _) if next == file.text().len() => splice(0..0, text + "\n"),
        (0, _) => lines::above(&file, next, &text, gap_below),
        (_, false) => lines::below(&file, above, gap_above, &text),
        // The gap below the imports stays there.
        (_, true) => {
            let existing = source.blank_lines(above, next);
            let least = if new == Size::Value { 1 } else { gap_above.max(1) };
            lines::above(&file, next, &("\n".repeat(least.saturating_sub(existing)) + &text), gap_below)
        }
    };
    editor.apply([insertion])
}

fn add_to_namespace(editor: &mut Editor, file: &Parsed, step: &Step) -> Result<(), OpError> {
    let is_namespace = |symbol: &Symbol| symbol.kind == Kind::Module && symbol.body.is_some();
    let namespace =
        file.outline().resolve_among(step.target(), "a namespace; use add_method for a type", is_namespace)?;
    let interior = Interior::open(editor, namespace)?;
    let (file, text) = (&*interior.file, interior.place().definition(step.content()));
    let members = file.outline().members(Some(&interior.symbol));
    let new = Size::of_content(file, &text, false).unwrap_or(Size::Definition);
    let gap_to = |member: &Symbol| gap(file, Some(&interior.symbol), member.range.end, [new, Size::of(file, member)]);
    let insertion = match (members.first(), members.last()) {
        (Some(first), _) if step.is_at("top") => {
            lines::above(file, file.with_leading_comment(first.range.start), &text, gap_to(first))
        }
        (_, Some(last)) => lines::below(file, interior.bottom(), gap_to(last), &text),
        _ => lines::below(file, interior.bottom(), usize::from(interior.content().is_some()), &text),
    };
    editor.apply_inside(&interior.symbol, [insertion])
}
