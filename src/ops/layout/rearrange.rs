//! A comma-separated list with other items, or its own in another order. Comments go with their items.

use super::fit::Place;
use crate::ops::editor::splice;
use crate::syntax::{List, Parsed};
use crate::text::Splice;

pub struct Item {
    /// The index of the old item that it stands for.
    pub origin: Option<usize>,
    pub text: String,
}

/// What surrounds an old item.
#[derive(Default)]
struct Setting<'f> {
    /// The white space before it and its comments.
    space: &'f str,
    before: &'f str,
    /// Comments before its comma.
    after: &'f str,
    /// The comment that ends its line.
    remark: &'f str,
    has_comma: bool,
}

/// The list's new inside. It keeps its line breaks and its trailing comma.
pub fn rearranged(file: &Parsed, list: &List, items: &[Item]) -> Splice {
    let (settings, closing) = settings(file, list);
    let Some(last) = settings.last().filter(|_| !items.is_empty()) else {
        return splice(list.inside.clone(), Vec::from_iter(items.iter().map(|it| it.text.as_str())).join(", "));
    };
    let (first_space, indent) = (settings[0].space, Place::at(file, list.items[list.items.len() - 1].start).indent);
    let is_vertical = settings.iter().skip(usize::from(settings.len() > 1)).all(|it| it.space.contains('\n'));
    let broken = format!("\n{indent}");
    let is_kept = |index: &usize| items.iter().any(|item| item.origin == Some(*index));
    let mut spaces =
        (1..settings.len()).filter(is_kept).map(|index| settings[index].space).skip(usize::from(!is_kept(&0)));
    let (mut text, plain, mut remark) = (String::new(), Setting::default(), "");
    for (index, item) in items.iter().enumerate() {
        let own = item.origin.map_or(&plain, |origin| &settings[origin]);
        let space =
            if index == 0 { first_space } else { spaces.next().unwrap_or(if is_vertical { &broken } else { " " }) };
        text += if remark.is_empty() || space.contains('\n') { space } else { &broken };
        let ends_bare = index + 1 == items.len() && !last.has_comma;
        text += &[own.before, &item.text, own.after, if ends_bare { "" } else { "," }, own.remark].concat();
        remark = own.remark;
    }
    text += if remark.is_empty() || closing.contains('\n') { closing } else { &broken };
    splice(list.inside.clone(), text)
}

/// With what stands between the last one and the list's end.
fn settings<'f>(file: &'f Parsed, list: &List) -> (Vec<Setting<'f>>, &'f str) {
    let (text, source, mut done) = (file.text(), file.source(), list.inside.start);
    let mut settings = Vec::new();
    for (index, item) in list.items.iter().enumerate() {
        // A comment on the line of the opening bracket is the list's.
        let opening = if index == 0 && file.ends_code_line(done) { file.skip_trailing_comments(done) } else { done };
        let start = source.text_after(opening).min(item.start);
        let next = file.skip_trivia(item.end).min(list.inside.end);
        let has_comma = text[next..list.inside.end].starts_with(',');
        let ends_line = file.ends_code_line(if has_comma { next + 1 } else { item.end });
        let code_end = if has_comma || !ends_line { source.text_before(next) } else { item.end };
        let remark = if has_comma { next + 1 } else { code_end };
        let end = if ends_line { file.skip_trailing_comments(remark).min(list.inside.end) } else { remark };
        settings.push(Setting {
            space: &text[done..start],
            before: &text[start..item.start],
            after: &text[item.end..code_end],
            remark: &text[remark..end],
            has_comma,
        });
        done = end;
    }
    (settings, &text[done..list.inside.end])
}
